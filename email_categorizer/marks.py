"""Joins the roles of single tokens into marked phrases."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import groupby

import numpy as np

from email_categorizer.encoder import Floats
from email_categorizer.labels import Mark, Role
from email_categorizer.network import ROLES
from email_categorizer.tokens import Token

SWITCH_COST = 1.0  # In log-odds: a phrase is not broken for one unsure word.
# A word keeps its inner punctuation, as in #WEB-88213 or £4.50. Other punctuation stands alone.
_WORD = re.compile(r"[#$£€₹¥]?\w+(?:(?:[-/'’]|(?<=\d)[.,](?=\d))\w+)*|\S|\n+")


def find_marks(text: str, tokens: list[Token], roles: Floats) -> list[Mark]:
    words = list(_WORD.finditer(text))
    if not words:
        return []
    chances = np.array(list(_word_chances(words, tokens, roles)))
    marks = []
    for (label, _), run in groupby(enumerate(zip(_best_path(chances), _sentences(words), strict=True)), _phrase):
        if role := ROLES[label]:
            places = [place for place, _ in run]
            marks += _mark(role, text, [words[place] for place in places], float(chances[places, label].mean()))
    return marks


def _phrase(word: tuple[int, tuple[int, int]]) -> tuple[int, int]:
    label, sentence = word[1]
    return label, 0 if ROLES[label] == Role.ADDRESS else sentence  # Only an address runs over several lines.


def _sentences(words: list[re.Match[str]]) -> Iterator[int]:
    number = 0
    for word in words:
        yield number
        number += word[0][0] in "?\n"


def _word_chances(words: list[re.Match[str]], tokens: list[Token], roles: Floats) -> Iterator[Floats]:
    ends = [token.end for token in tokens]
    for word in words:
        first = min(bisect_right(ends, word.start() - word[0].isspace()), len(ends) - 1)
        if word[0].isspace():
            yield np.full(len(ROLES), 1 / len(ROLES), np.float32)
        else:
            yield roles[first : bisect_right(ends, word.end() - 1) + 1].mean(axis=0)


def _best_path(chances: Floats) -> list[int]:
    """The likeliest role for each word, by Viterbi's method."""
    totals = np.log(chances + 1e-9)
    for place in range(1, len(totals)):
        totals[place] += np.maximum(totals[place - 1], totals[place - 1].max() - SWITCH_COST)
    path = [int(totals[-1].argmax())]
    for row in totals[-2::-1]:
        path.append(path[-1] if row[path[-1]] >= row.max() - SWITCH_COST else int(row.argmax()))
    return path[::-1]


def _mark(role: Role, text: str, words: list[re.Match[str]], confidence: float) -> Iterator[Mark]:
    """Yields the phrase without the punctuation at its edges, or nothing if it is only punctuation."""
    solid = [word for word in words if word[0][-1].isalnum()]
    if solid:
        last = words[-1] if role == Role.ASK and words[-1][0] == "?" else solid[-1]
        start, end = solid[0].start(), last.end()
        yield Mark(role=role, text=text[start:end], start=start, end=end, confidence=round(confidence, 4))
