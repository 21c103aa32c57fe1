"""Estimates the categories' accuracy on unfamiliar mail, by training a network without each source in turn.

python -m benchmarks.sources MAIL.jsonl
"""

import argparse
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from email_categorizer.encoder import Encoder
from email_categorizer.heads import SHIPPED_HEADS, Heads
from email_categorizer.model import Model
from email_categorizer.prepare import encoder_folder
from email_categorizer.training.dataset import SHIPPED_EXAMPLES, read_examples, split
from email_categorizer.training.evaluation import Judged, evaluate
from email_categorizer.training.fit import fit
from email_categorizer.training.train import OWN_WEIGHT, calibrate, read_samples, read_varied

EPOCHS = 2


def show(name: str, judged: Judged) -> None:
    report = evaluate(judged)
    print(f"{name:20} {report.messages:9} {report.accuracy:9.1%} {report.customers_ignored or 0:18.1%}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mail", type=Path, help="JSON Lines with body, category and source")
    mail, heads = read_examples([parser.parse_args().mail]), Heads.load(SHIPPED_HEADS)
    encoder = Encoder(encoder_folder(heads))
    held_out, rest = split(read_examples([SHIPPED_EXAMPLES]))
    unseen, taught = read_samples(held_out, encoder), read_varied(rest, encoder)
    own = list(zip(mail, read_samples(mail, encoder), strict=True))

    def without(source: str) -> Judged:
        others = [sample for example, sample in own if example.source != source]
        networks = [fit(taught + OWN_WEIGHT * others, EPOCHS, np.random.default_rng(0))]
        calibrate(networks, unseen)
        model = Model(encoder, Heads(networks, heads.tuning))
        return [(example, model.categorize(example.text)) for example in mail if example.source == source]

    sources, everything = sorted({example.source for example in mail}), []
    print(f"{'source left out':20} {'messages':>9} {'right':>9} {'customers ignored':>18}")
    with ThreadPoolExecutor(2) as pool:
        for source, judged in zip(sources, pool.map(without, sources), strict=True):
            show(source, judged)
            everything += judged
    show("all", everything)


if __name__ == "__main__":
    main()
