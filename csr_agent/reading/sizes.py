"""Standard sizes: their spellings and their order."""

import re

from csr_agent.reading.numbers import NUMERALS
from csr_agent.reading.words import fold, words

_LADDER = ["xxxs", "xxs", "xs", "s", "m", "l", "xl", "xxl", "xxxl", "xxxxl"]
_SPELLINGS = [
    (re.compile(pattern), short)
    for pattern, short in [
        (r"\b(?:extra|xtra)[- ]?(?=small|large|extra)", "x"),
        (r"\b([2-4])x-?(?=l\b|s\b|large|small)", lambda found: "x" * int(found[1])),
        (r"\b(x*)[- ]?(?:(s)malls?|(m)ed(?:iums?)?|(l)(?:arges?|ge?))\b", r" \1\2\3\4"),
        (r"(?<=\d)(?:'?s)\b", ""),
        (r"\b(?:an? )?(?:kilo(?:gram)?s?|kgs)\b", "kg"),
        (r"(?<=\d) ?(?:lit(?:re|er)s?|ltr?|l)\b", " litre"),
        (r"(?<=\d) ?(?:grams?|gms?)\b", " g"),
        (r"(?<=\d) ?(?:ounces?)\b", " oz"),
        (r'(?<=\d) ?(?:inch(?:es)?\b|")', " in"),
        (r"(?<=\d),(?=\d\b)", "."),
        (r"(?<=\d)(?: and a half| 1[/⁄]2)", ".5"),
    ]
]
_THOUSANDFOLD = {"kg", "litre", "tb"}
_BIGGER = "up|bigger|larger|longer|wider"
_SMALLER = "down|smaller|shorter|narrower"
_UP, _DOWN = (re.compile(rf"\b({way})\b(?! than)") for way in (_BIGGER, _SMALLER))
_ENDS = {0: re.compile(r"\b(?:small|short|narrow)est\b"), -1: re.compile(r"\b(?:bigg|larg|long|wid)est\b")}
_SIZE = rf"x*-?(?:small|medium|large|[sml])|\d+(?:\.\d+)?|{_BIGGER}|{_SMALLER}"
_BEFORE_A_SIZE = r"\b(?:an?|the|in|to|for|size|one|extra|something) |(?=(?:up|down) (?:a|one) size)"
_SIZE_IN_PROSE = re.compile(rf"({_BEFORE_A_SIZE})?(?<![\w'])(?:{_SIZE})(?![a-z])")


def size_words(text: str) -> list[str]:
    """Its words, with each size and unit in one spelling."""
    text = fold(text)
    for pattern, short in _SPELLINGS:
        text = pattern.sub(short, text)  # type: ignore[call-overload]
    return [str(NUMERALS[word]) if word in NUMERALS and word != "one" else word for word in words(text)]


def magnitude(value: str) -> float | None:
    """Orders the values of one option. None for a value that is no size."""
    parts = size_words(value)
    for part in parts:
        if part[0].isdecimal():
            return float(part) * (1000 if _THOUSANDFOLD.intersection(parts) else 1)
        if part in _LADDER:
            return _LADDER.index(part)
    return None


def steps_in(text: str) -> int:
    """How many sizes up (or, below zero, down) a phrase such as "next size up" asks for."""
    text = fold(text)
    direction = bool(_UP.search(text)) - bool(_DOWN.search(text))
    return direction * (2 if re.search(r"\b(two|2) (sizes|up|down)", text) else 1)


def end_in(text: str) -> int | None:
    """Where "the smallest" or "the longest" stands in a list of sizes."""
    return next((place for place, pattern in _ENDS.items() if pattern.search(fold(text))), None)


def without_stray_sizes(prose: str) -> str:
    """Keeps "a small" and "size 10", and drops "too small" and "10 days"."""
    return _SIZE_IN_PROSE.sub(lambda found: "|" if found[1] is None else found[0], fold(prose))
