"""Joins the roles of single tokens into marked phrases."""

import re
from collections.abc import Iterator

import numpy as np

from email_categorizer.encoder import Floats
from email_categorizer.labels import Mark, Role
from email_categorizer.network import ROLES
from email_categorizer.tokens import Token

SWITCH_COST = 0.5  # In log-odds: a phrase is not broken for one unsure word.
# A word keeps its inner punctuation, as in #WEB-88213 or £4.50. Other punctuation stands alone.
_WORD = re.compile(r"[#$£€₹¥]?\w+(?:(?:[-/'’]|(?<=\d)[.,](?=\d))\w+)*|\S")


def find_marks(text: str, tokens: list[Token], roles: Floats) -> list[Mark]:
    words = list(_WORD.finditer(text))
    if not words or not roles.argmax(axis=1).any():
        return []
    chances = _of_words(words, tokens, roles)
    marks = []
    for role, places in _phrases(text, words, _best_path(chances)):
        if solid := [place for place in places if words[place][0][-1].isalnum()]:
            start, end = words[solid[0]].start(), words[solid[-1]].end()
            end += role == Role.ASK and text.startswith("?", end)
            confidence = round(float(chances[solid, ROLES.index(role)].mean()), 4)
            marks.append(Mark(role=role, text=text[start:end], start=start, end=end, confidence=confidence))
    return marks


def _of_words(words: list[re.Match[str]], tokens: list[Token], roles: Floats) -> Floats:
    """The mean of each word's tokens."""
    characters = [(word.start(), word.end() - 1) for word in words]
    first, last = np.searchsorted([token.end for token in tokens], characters, side="right").T
    sums = roles.cumsum(axis=0, dtype=np.float64)
    return np.asarray((sums[last] - sums[first] + roles[first]) / (last - first + 1)[:, None])


def _best_path(chances: Floats) -> list[Role | None]:
    """The likeliest role for each word, by Viterbi's method."""
    totals = np.log(chances + 1e-9)
    for place in range(1, len(totals)):
        totals[place] += np.maximum(totals[place - 1], totals[place - 1].max() - SWITCH_COST)
    path = [int(totals[-1].argmax())]
    for row in reversed(totals[:-1]):
        path.append(path[-1] if row[path[-1]] >= row.max() - SWITCH_COST else int(row.argmax()))
    return [ROLES[column] for column in reversed(path)]


def _phrases(text: str, words: list[re.Match[str]], roles: list[Role | None]) -> Iterator[tuple[Role, range]]:
    """Runs of one role. A question mark ends one, and so does a line's end, but an address or question may wrap."""
    first = 0
    for place, (word, role) in enumerate(zip(words, roles, strict=True), 1):
        if place < len(words) and roles[place] == role and word[0] != "?":
            gap = text[word.end() : words[place].start()]
            if gap.count("\n") <= (1 if role in (Role.ADDRESS, Role.ASK) else 0):
                continue
        if role:
            yield role, range(first, place)
        first = place
