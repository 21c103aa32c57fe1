import json
from random import Random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from typer.testing import CliRunner

from auto_csr.cli.categorizer import app
from csr_core.errors import BadInput, CsrError
from email_categorizer.encoder import Reading
from email_categorizer.network import CATEGORIES, Pass, softmax
from email_categorizer.tokens import Token
from email_categorizer.training import fit
from email_categorizer.training.dataset import SHIPPED_EXAMPLES, Example, read_examples
from email_categorizer.training.samples import Sample, spans
from email_categorizer.training.variants import all_varied, varied

THANKS = {"body": "Thank you so much, it's perfect!", "category": "spam"}


def write(path, rows):
    path.write_text("".join(json.dumps(row) + "\r\n" for row in rows), encoding="utf-8-sig")
    return path


def run(*arguments, home):
    result = CliRunner().invoke(
        app, list(map(str, arguments)), env={"AUTO_CSR_HOME": str(home)}, catch_exceptions=False
    )
    return result.stdout


def test_marks_index_the_text_without_their_brackets():
    example = Example(subject="[[order|#12]]", body="Swap the [[back|red hat]]", category="help with return")
    assert example.text == "#12\n\nSwap the red hat"
    assert [example.text[mark.start : mark.end] for mark in example.marks] == ["#12", "red hat"]


@pytest.mark.parametrize("row", [{"body": "Hi"}, {**THANKS, "flags": ["rude"]}, {**THANKS, "body": "[[hat|red]]"}])
def test_a_bad_row_is_refused_by_its_line(tmp_path, row):
    with pytest.raises(BadInput, match=r"mail\.jsonl, line 2"):
        read_examples([write(tmp_path / "mail.jsonl", [THANKS, row])])


@given(st.integers().map(Random))
def test_a_varied_example_keeps_its_labels_and_marks(random):
    body = "Please swap the [[back|Navy Jumper]] for [[want|a large]]."
    example = Example(body=body, category="help with return", topics=["exchange"], language="en")
    variant = varied(example, random)
    assert (variant.topics, [mark.role for mark in variant.marks]) == (["exchange"], ["back", "want"])
    assert all(variant.text[mark.start : mark.end] == mark.text for mark in variant.marks)


def test_some_threats_come_again_below_spam_with_their_labels_and_marks():
    spam = Example(body="Win a cruise!", category="spam", topics=[])
    threat = Example(body="The [[item|fan]] burnt me.", category="customer complaint", flags=["safety"], language="en")
    buried = all_varied([spam] + 50 * [threat], Random(0))[51:]
    assert buried
    for each in buried:
        assert each.body.startswith(spam.body)
        assert (each.flags, [each.text[mark.start : mark.end] for mark in each.marks]) == (["safety"], ["fan"])


def test_joined_examples_carry_the_labels_and_marks_of_both():
    plain = {"flags": [], "language": "en"}
    back = Example(
        body="Please take back the [[back|blue fan]].", category="help with return", topics=["return"], **plain
    )
    asks = Example(
        body="And where has my [[item|kettle]] got to?",
        category="request for information",
        topics=["tracking"],
        **plain,
    )
    joined = [each for each in all_varied([asks] + 99 * [back], Random(0))[100:] if each.category == back.category]
    assert joined
    for each in joined:
        assert set(each.topics) == {"return", "tracking"}
        assert {each.text[mark.start : mark.end] for mark in each.marks} == {"blue fan", "kettle"}


def test_gradients_are_the_slope_of_the_loss():
    random = np.random.default_rng(0)
    labelled = Example(body="a [[back|b]] c d", category="help with return", topics=["return"], flags=[], language="en")
    tokens = [Token(id_, start, start + 1) for id_, start in [(9, 2), (9, 4), (5, 6), (9, 8)]]
    batch = [Sample.of(each, Reading(tokens, random.normal(size=(4, 6)))) for each in (labelled, Example(**THANKS))]
    states = np.concatenate([sample.states for sample in batch], dtype=float)
    weights = {name: random.normal(0, 0.4, each.shape) for name, each in fit.initial_weights(6, 5, random).items()}

    def loss(weights):
        run = Pass(weights, states, *spans(batch))
        categories, signals = np.hsplit(run.labels, [len(CATEGORIES)])
        return (
            -np.sum([sample.category for sample in batch] * np.log(softmax(categories)))
            + fit.SIGNAL_WEIGHT * np.sum(np.logaddexp(0, signals[0] * (1 - 2 * batch[0].signals)))
            - fit.ROLE_WEIGHT * np.sum(batch[0].roles * np.log(softmax(run.roles[:4])))
        )

    for name, slope in fit.gradients(weights, batch, states, np.ones((8, 5)))[0].items():
        nudge = 1e-6 * random.normal(size=slope.shape)
        change = loss({**weights, name: weights[name] + nudge}) - loss(weights)
        assert change == pytest.approx(np.sum(slope * nudge), rel=1e-3, abs=1e-10), name


def test_a_shop_teaches_its_own_rule_with_categories_alone_and_gets_the_same_heads_twice(tmp_path):
    shipped = sorted(read_examples([SHIPPED_EXAMPLES]), key=lambda example: len(example.text))
    flagged = {flag: example for example in reversed(shipped) for flag in example.flags}
    praise = {**THANKS, "category": "customer complaint"}
    rows = [example.model_dump() for example in flagged.values()] + [praise] * 40
    mail = write(tmp_path / "mail.jsonl", rows)
    run("train", mail, "--no-shipped-examples", home=tmp_path)
    run("train", mail, "--no-shipped-examples", "--out", tmp_path / "again", home=tmp_path)
    assert (tmp_path / "heads.safetensors").read_bytes() == (tmp_path / "again").read_bytes()
    report = json.loads(run("eval", write(tmp_path / "praise.jsonl", [praise]), "--json", home=tmp_path))
    assert report["accuracy"] == 1


def test_heads_that_could_never_raise_a_flag_are_not_trained(tmp_path):
    with pytest.raises(BadInput, match="safety"):
        run("train", write(tmp_path / "mail.jsonl", [THANKS] * 40), "--no-shipped-examples", home=tmp_path)


def test_eval_prints_figures_and_fails_past_its_limits(tmp_path):
    mail = write(tmp_path / "mail.jsonl", [THANKS, {**THANKS, "category": "customer complaint"}])
    assert "Right category: 50.0% of 2 messages" in run("eval", mail, home=tmp_path)
    with pytest.raises(CsrError, match="below 90"):
        run("eval", mail, "--min-accuracy", 0.9, home=tmp_path)
    with pytest.raises(CsrError, match="would be ignored"):
        run("eval", mail, "--max-ignored", 0.01, home=tmp_path)
