"""Compares the words that a customer typed with the words in the shop's records."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher
from functools import lru_cache

from snowballstemmer.english_stemmer import EnglishStemmer

# A number is a word of its own, so "26cm" reads like "26 cm". An apostrophe stays inside its word.
_WORD = re.compile(r"\d+(?:\.\d+)?|[^\W\d_]+(?:'[^\W\d_]+)?")


def fold(text: str) -> str:
    """Lower case, without accents."""
    letters = unicodedata.normalize("NFKD", text.replace("’", "'").casefold())
    return letters if letters.isascii() else "".join(c for c in letters if not unicodedata.combining(c))


def words(text: str) -> list[str]:
    return _WORD.findall(fold(text))


@lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    return str(EnglishStemmer().stemWord(word))


def stems(text: str) -> list[str]:
    return [stem(word) for word in words(text)]


@lru_cache(maxsize=20_000)
def name_words(name: str) -> tuple[str, ...]:
    """The words of a product's name that can tell it from another."""
    return tuple(word for word in words(name) if len(word) > 2 and word not in ("the", "and", "for", "with"))


@lru_cache(maxsize=50_000)
def alike(typed: str, word: str) -> bool:
    """The same word, allowing for its ending, a slip of the finger or another country's spelling."""
    if stem(typed) == stem(word):
        return True
    shorter, longer = sorted((len(typed), len(word)))
    if shorter < 4 or longer - shorter > 2 or typed[0] != word[0] or not word.isalpha():
        return False
    return typed.replace("e", "a") == word.replace("e", "a") or (
        shorter > 4 and SequenceMatcher(None, typed, word).ratio() > 0.82
    )


def overlaps(typed: str, word: str) -> bool:
    """They share a root, as "coat" and "overcoat" or "scratcher" and "scratching" do."""
    part, whole = sorted((typed.removesuffix("s"), word.removesuffix("s")), key=len)
    if len(part) > 6 and whole.startswith(part[:6]):
        return True
    return len(part) >= 4 and len(whole) - len(part) >= 3 and (whole.startswith(part) or whole.endswith(part))


class Index:
    """Narrows many texts to those that share the rarest words with a query, so that the model sees few."""

    def __init__(self, texts: Sequence[str]) -> None:
        self._size = len(texts)
        self._holders: dict[str, list[int]] = defaultdict(list)
        for place, text in enumerate(texts):
            for key in self._keys(text):
                self._holders[key].append(place)

    def shortlist(self, query: str, limit: int) -> list[int]:
        if self._size <= limit:
            return list(range(self._size))
        weights: dict[int, float] = defaultdict(float)
        for key in self._keys(query):
            holders = self._holders.get(key, [])
            for place in holders:
                weights[place] += 1 / len(holders)
        return sorted(place for place, _ in Counter(weights).most_common(limit))

    @staticmethod
    def _keys(text: str) -> Iterable[str]:
        # The opening letters still match when the rest is misspelt.
        return sorted({key for word in stems(text) for key in (word, word[:4] + "*")})
