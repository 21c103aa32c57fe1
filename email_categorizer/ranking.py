"""Ranks product names and help-page sentences against a customer's words, with two small MiniLM models."""

from collections.abc import Callable
from functools import cached_property, lru_cache
from pathlib import Path

import numpy as np
import onnxruntime
import tokenizers
from numpy.typing import NDArray

from email_categorizer.labels import Hit, Search

RANKER_VERSION = "minilm-1"
EMBEDDER = "embedder.onnx"
CROSS_ENCODER = "cross-encoder.onnx"
VOCABULARY = "wordpiece.json"
MAX_TOKENS = 224
HITS = 6  # The cross-encoder is slow, so it reads only this many passages: those most like the question.
PRIOR_WEIGHT = 2  # On shops that it was not tuned on, the cross-encoder is surer than it should be.

Vector = NDArray[np.float32]


def pair(search: Search, hit: Hit) -> tuple[str, str]:
    """What the cross-encoder reads."""
    question = f"{search.query} ({search.context})" if search.context else search.query
    return question, search.passages[search.candidates[hit.place].group]


def prior(search: Search, hit: Hit) -> float:
    """The log-odds from the cosine alone. The cross-encoder was tuned to add to them."""
    return 8 * (hit.score - search.candidates[hit.place].head_start - 0.4)


class Ranker:
    def __init__(self, folder: Callable[[], Path]) -> None:
        """`folder` is called, and a model loaded, only when a search first needs it."""
        self._folder = folder
        self._embed = lru_cache(maxsize=20_000)(self._embedding)
        self._relevance = lru_cache(maxsize=256)(self._cross_encode)

    def rank(self, search: Search) -> list[Hit]:
        hits = self.most_alike(search)
        if not search.passages:
            return hits
        judged = [
            Hit(place=hit.place, score=self._relevance(*pair(search, hit)) + PRIOR_WEIGHT * prior(search, hit))
            for hit in hits
        ]
        return sorted(judged, key=lambda hit: -hit.score)

    def most_alike(self, search: Search) -> list[Hit]:
        if not search.candidates:
            return []
        texts, groups, head_starts = zip(*search.candidates, strict=True)
        query = self._embed(search.query)
        if search.context:
            query = query + self._embed(f"{search.context} {search.query}")
        scores = np.stack([self._embed(text) for text in texts]) @ (query / np.linalg.norm(query)) + head_starts
        best: dict[int, int] = {}
        for place in np.argsort(-scores).tolist():
            best.setdefault(groups[place], place)
        return [Hit(place=place, score=scores[place]) for place in list(best.values())[:HITS]]

    def tokens(self, text: str | tuple[str, str]) -> tokenizers.Encoding:
        return self._tokenizer.encode(text, padding=None, truncation=tokenizers.Truncation(MAX_TOKENS))

    def _embedding(self, text: str) -> Vector:
        mean = self._run(self._embedder, text).mean(axis=0)
        return np.asarray(mean / np.linalg.norm(mean))

    def _cross_encode(self, question: str, text: str) -> float:
        return float(self._run(self._cross_encoder, (question, text))[0, 0])

    def _run(self, model: onnxruntime.InferenceSession, text: str | tuple[str, str]) -> Vector:
        # One text at a time: in an int8 batch, each score would depend on its neighbours.
        tokens = self.tokens(text)
        inputs = {"ids": np.array([tokens.ids], np.int64), "segments": np.array([tokens.type_ids], np.int64)}
        return np.asarray(model.run(None, inputs)[0][0])

    @cached_property
    def _tokenizer(self) -> tokenizers.CompiledTokenizer:
        return tokenizers.Tokenizer.from_file(str(self._folder() / VOCABULARY)).compile()

    @cached_property
    def _embedder(self) -> onnxruntime.InferenceSession:
        return self._load(EMBEDDER)

    @cached_property
    def _cross_encoder(self) -> onnxruntime.InferenceSession:
        return self._load(CROSS_ENCODER)

    def _load(self, file: str) -> onnxruntime.InferenceSession:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # On so few tokens, a second thread mostly spins.
        return onnxruntime.InferenceSession(self._folder() / file, options)
