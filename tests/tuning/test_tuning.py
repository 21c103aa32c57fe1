import numpy as np
import pytest
from safetensors.numpy import load_file

from email_categorizer.changes import tuned
from email_categorizer.encoder import Encoder
from email_categorizer.graph import read_embeddings, read_weights
from email_categorizer.heads import SHIPPED_HEADS, Heads
from email_categorizer.labels import Candidate, Search
from email_categorizer.model import Model
from email_categorizer.prepare import (
    CHECKPOINT_FILE,
    RANKER_TUNING,
    REPOSITORY,
    REVISION,
    download,
    encoder_folder,
    ranker_folder,
    ranker_weights,
)
from email_categorizer.ranking import Ranker
from email_categorizer.training.dataset import SHIPPED_EXAMPLES, read_examples

pytest.importorskip("torch", reason="runs in `make test-tuning`")

from tuning import encoder, ranker
from tuning.adaptable import Batch
from tuning.bert import Matcher
from tuning.questions import Enquiry, Shop
from tuning.t5 import T5

TEXTS = ["Where is my parcel?", "The blue mug came cracked, so I would like to send it back. Thanks, Jo"]


def test_the_encoder_that_learns_is_the_one_that_serves():
    heads, checkpoint = Heads.load(SHIPPED_HEADS), download(REPOSITORY, CHECKPOINT_FILE, REVISION)
    readings = [Encoder(encoder_folder(heads)).read(text) for text in TEXTS]
    model = T5(read_embeddings(checkpoint), tuned(read_weights(checkpoint), heads.tuning))
    states = model.states(Batch([[token.id for token in reading.tokens] for reading in readings])).numpy()
    assert np.mean((states - np.concatenate([reading.states for reading in readings])) ** 2) < 0.02


def test_a_tuned_encoder_serves_what_it_was_taught(tmp_path, monkeypatch):
    examples = [example for example in read_examples([SHIPPED_EXAMPLES]) if len(example.text) < 50][::60]
    heads = encoder.tuned_heads(examples, epochs=12)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    model = Model(Encoder(encoder_folder(heads)), heads)
    assert np.mean([model.categorize(example.text).category == example.category for example in examples]) > 0.9


def test_the_matcher_that_learns_is_the_one_that_serves():
    served = Ranker(ranker_folder)
    candidates = [Candidate(text, place) for place, text in enumerate(TEXTS)]
    hits = served.rank(Search(query="Has it been posted?", candidates=candidates, passages=TEXTS))
    model = Matcher(tuned(ranker_weights(), load_file(RANKER_TUNING)))
    odds = model.odds([served.tokens("Has it been posted?")], [served.tokens(TEXTS[hit.place]) for hit in hits])
    assert odds[0].tolist() == pytest.approx([hit.score for hit in hits], abs=0.7)


def test_the_matcher_learns_which_passage_answers():
    enquiry = Enquiry(subject="", body="Do you sell gift cards?", answer=["Mondays"])
    shop = Shop(pages={"a.md": "Gift cards last a year.", "b.md": "Parcels leave on Mondays."}, enquiries=[enquiry] * 2)
    tuning, tokens = ranker.tune([shop], epochs=20), Ranker(ranker_folder).tokens
    texts = [tokens(enquiry.question)], list(map(tokens, shop.passages))
    before, after = (Matcher(tuned(ranker_weights(), each)).odds(*texts) for each in ({}, tuning))
    assert (before.argmax(), after.argmax()) == (0, 1)
