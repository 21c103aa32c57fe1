import numpy as np
import pytest

from email_categorizer.changes import tuned
from email_categorizer.encoder import Encoder
from email_categorizer.graph import read_embeddings, read_weights
from email_categorizer.heads import SHIPPED_HEADS, Heads
from email_categorizer.model import Model
from email_categorizer.prepare import (
    CHECKPOINT_FILE,
    REPOSITORY,
    REVISION,
    download,
    encoder_folder,
    ranker_folder,
    ranker_weights,
)
from email_categorizer.ranking import CROSS_ENCODER, Ranker
from email_categorizer.training.dataset import SHIPPED_EXAMPLES, read_examples

pytest.importorskip("torch", reason="runs in `make test-tuning`")

from tuning import encoder, ranker
from tuning.adaptable import Batch
from tuning.bert import CrossEncoder
from tuning.questions import Choice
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


def test_the_cross_encoder_learns_which_passage_answers():
    passages = ["Gift cards last a year.", "Parcels leave on Mondays."]
    choices = [Choice(("Do you sell gift cards?", text), 0, answers=text == passages[1]) for text in passages]
    tokenizer = Ranker(ranker_folder)
    tuning = ranker.tune([choices] * ranker.BATCH, tokenizer, epochs=20)
    pairs = [tokenizer.tokens(choice.pair) for choice in choices]
    before, after = (CrossEncoder(tuned(ranker_weights(CROSS_ENCODER), each)).scores(pairs) for each in ({}, tuning))
    assert (before.argmax(), after.argmax()) == (0, 1)
