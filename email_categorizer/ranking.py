"""Ranks product names and help-page sentences against a customer's words, with MiniLM as published and as tuned."""

from collections.abc import Callable
from functools import cached_property, lru_cache
from pathlib import Path

import numpy as np
import onnxruntime
import tokenizers

from email_categorizer.encoder import Floats
from email_categorizer.labels import Hit, Search

RANKER_VERSION = "minilm-2"
EMBEDDER = "embedder.onnx"
MATCHER = "matcher.onnx"
VOCABULARY = "wordpiece.json"
MAX_TOKENS = 224
HITS = 6
PASSAGES_READ = 12
# The matcher was tuned so that this mix of cosines gives the log-odds that a passage answers.
WORD_WEIGHT = 22
GIST_WEIGHT = 6.6
EVEN_ODDS = 11.4


def asked(query: str, context: str) -> str:
    return f"{query} ({context})" if context else query


class Ranker:
    def __init__(self, folder: Callable[[], Path]) -> None:
        """`folder` is called, and a model loaded, only when a search first needs it."""
        self._folder = folder
        self._embed = lru_cache(maxsize=20_000)(lambda text: _unit(self._run(self._embedder, text).mean(axis=0)))
        self._read = lru_cache(maxsize=200)(lambda text: self._run(self._matcher, text))

    def rank(self, search: Search) -> list[Hit]:
        hits = self._most_alike(search)
        if search.passages:
            question = self._run(self._matcher, asked(search.query, search.context))
            passages = {hit.place: search.passages[search.candidates[hit.place].group] for hit in hits[:PASSAGES_READ]}
            hits = [Hit(place=place, score=_odds(question, self._read(text))) for place, text in passages.items()]
        return sorted(hits, key=lambda hit: -hit.score)[:HITS]

    def tokens(self, text: str) -> list[int]:
        return list(self._tokenizer.encode(text, padding=None, truncation=tokenizers.Truncation(MAX_TOKENS)).ids)

    def _most_alike(self, search: Search) -> list[Hit]:
        """The best candidate of each group, best first."""
        if not search.candidates:
            return []
        texts, groups, head_starts = zip(*search.candidates, strict=True)
        query = self._embed(search.query)
        if search.context:
            query = query + self._embed(f"{search.context} {search.query}")
        scores = np.stack([self._embed(text) for text in texts]) @ _unit(query) + head_starts
        best: dict[int, int] = {}
        for place in np.argsort(-scores).tolist():
            best.setdefault(groups[place], place)
        return [Hit(place=place, score=scores[place]) for place in best.values()]

    def _run(self, model: onnxruntime.InferenceSession, text: str) -> Floats:
        # One text at a time: in an int8 batch, each state would depend on its neighbours.
        return np.asarray(model.run(None, {"ids": np.array([self.tokens(text)], np.int64)})[0][0])

    @cached_property
    def _tokenizer(self) -> tokenizers.CompiledTokenizer:
        return tokenizers.Tokenizer.from_file(str(self._folder() / VOCABULARY)).compile()

    @cached_property
    def _embedder(self) -> onnxruntime.InferenceSession:
        return self._load(EMBEDDER)

    @cached_property
    def _matcher(self) -> onnxruntime.InferenceSession:
        return self._load(MATCHER)

    def _load(self, file: str) -> onnxruntime.InferenceSession:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # On so few tokens, a second thread mostly spins.
        return onnxruntime.InferenceSession(self._folder() / file, options)


def _odds(question: Floats, passage: Floats) -> float:
    """Each token of the question looks for its like in the passage. One with a long state counts for more."""
    likeness = (_unit(question) @ _unit(passage).T).max(axis=1)
    words = np.average(likeness, weights=np.square(question).sum(axis=1))
    gist = _unit(question.mean(axis=0)) @ _unit(passage.mean(axis=0))
    return float(WORD_WEIGHT * words + GIST_WEIGHT * gist - EVEN_ODDS)


def _unit(rows: Floats) -> Floats:
    return np.asarray(rows / np.linalg.norm(rows, axis=-1, keepdims=True))
