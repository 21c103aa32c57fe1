"""Cuts text into FLAN-T5's tokens, remembering the characters that each came from."""

import re
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from pathlib import Path

import tokenizers

END = 1
UNKNOWN = 2
FULL_STOP = 5
_CLAUSE_ENDS = {FULL_STOP, 6, 55, 58, 117}  # . , ! ? ;
_LONG_WORD = re.compile(r"\W*[A-Z'’]{4,}\W*")
_PLAIN_WORD = re.compile(r"([A-Za-z][a-z]{4,11})([.,!?]*)")
_WORD_OR_BREAK = re.compile(r"\S+|\n")


@dataclass(frozen=True)
class Token:
    id: int
    start: int
    end: int


def clause_lengths(tokens: list[Token]) -> list[int]:
    ends = [place for place, token in enumerate(tokens[:-1], 1) if token.id in _CLAUSE_ENDS]
    return [end - start for start, end in pairwise([0, *ends, len(tokens)])]


class Tokenizer:
    def __init__(self, file: Path) -> None:
        self._tokenizer = tokenizers.Tokenizer.from_file(str(file)).compile()
        self._spelling = lru_cache(maxsize=20_000)(self._unswapped)

    def split(self, text: str) -> list[Token]:
        """The last token is always END."""
        tokens: list[Token] = []
        # A lone surrogate becomes one "?", which keeps the offsets.
        for word in _WORD_OR_BREAK.finditer(text.encode(errors="replace").decode()):
            if word[0] != "\n":
                tokens += self._split_word(word[0], word.start())
            elif tokens and tokens[-1].id != FULL_STOP and text[tokens[-1].end - 1].isalnum():
                # FLAN-T5 has no line break, and would run a subject or a list item into the next line.
                tokens.append(Token(FULL_STOP, tokens[-1].end, tokens[-1].end))
        return [*tokens, Token(END, len(text), len(text))]

    def _split_word(self, word: str, offset: int) -> list[Token]:
        if word.isupper() and _LONG_WORD.fullmatch(word):
            word = word.lower()  # Capitals shatter into tokens that mean little. Sizes and ids keep theirs.
        ids = self._ids(word)
        if len(ids) > 1 and (plain := _PLAIN_WORD.fullmatch(word)):
            ids = self._ids(self._spelling(plain[1]) + plain[2])
        pieces = [piece.removeprefix("▁") for piece in self._tokenizer.decode_tokens(ids)]
        tokens, start = [], 0
        for place, (id_, piece) in enumerate(zip(ids, pieces, strict=True), 1):
            # The library gives no offsets. These are exact unless it normalized or did not know a character.
            end = len(word) if place == len(ids) else min(start + (1 if id_ == UNKNOWN else len(piece)), len(word))
            tokens.append(Token(id_, offset + start, offset + end))
            start = end
        return tokens

    def _ids(self, word: str) -> list[int]:
        return list(self._tokenizer.encode(word, add_special_tokens=False).ids)

    def _unswapped(self, word: str) -> str:
        """Two swapped letters shatter a common word, so "retrun" is read as the one token that it nearly is."""
        swaps = (word[:at] + word[at + 1] + word[at] + word[at + 2 :] for at in range(1, len(word) - 1))
        return next((spelling for spelling in (word, *swaps) if len(self._ids(spelling)) == 1), word)
