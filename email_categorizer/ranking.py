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
MAX_TOKENS = 160
HITS = 6
# The cross-encoder is slow, so it reads only the first few, and only if their cosine is near the best.
READ = 3
WORTH_READING = 0.12
# Nor does it read a lone candidate above the first of these cosines, or any below the second.
PLAIN = 0.55
HOPELESS = 0.33
# Its logit runs from about -11 to 10, and is added to the cosine.
IRRELEVANT = -11
RELEVANCE_WEIGHT = 0.02

Vector = NDArray[np.float32]


class Ranker:
    def __init__(self, folder: Callable[[], Path]) -> None:
        """`folder` is called, and a model loaded, only when a search first needs it."""
        self._folder = folder
        self._embed = lru_cache(maxsize=20_000)(self._embedding)
        self._relevance = lru_cache(maxsize=256)(self._cross_encode)

    def rank(self, search: Search) -> list[Hit]:
        if not search.candidates:
            return []
        texts, groups, head_starts = zip(*search.candidates, strict=True)
        query = self._embed(search.query)
        if search.context:
            query = query + self._embed(search.context)
        scores = np.stack([self._embed(text) for text in texts]) @ (query / np.linalg.norm(query)) + head_starts
        best: dict[int, int] = {}
        for place in np.argsort(-scores).tolist():
            best.setdefault(groups[place], place)
        places = list(best.values())[:HITS]
        close = [place for place in places[:READ] if scores[place] > max(scores[places[0]] - WORTH_READING, HOPELESS)]
        if search.context is not None and (len(close) > 1 or scores[places[0]] < PLAIN):
            for place in places:
                relevance = self._relevance(search.query, texts[place]) if place in close else IRRELEVANT
                scores[place] += RELEVANCE_WEIGHT * relevance
        return [Hit(place=place, score=scores[place]) for place in sorted(places, key=lambda place: -scores[place])]

    def _embedding(self, text: str) -> Vector:
        mean = self._run(self._embedder, text).mean(axis=0)
        return np.asarray(mean / np.linalg.norm(mean))

    def _cross_encode(self, question: str, text: str) -> float:
        return float(self._run(self._cross_encoder, (question, text))[0, 0])

    def _run(self, model: onnxruntime.InferenceSession, text: str | tuple[str, str]) -> Vector:
        # One text at a time: in an int8 batch, each score would depend on its neighbours.
        tokens = self._tokenizer.encode(text, padding=None, truncation=tokenizers.Truncation(MAX_TOKENS))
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
