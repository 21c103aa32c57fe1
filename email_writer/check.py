"""The draft check. A model's paragraph is compared with the one that code rendered from the facts.

A list of forbidden words could never be complete, so the check lists what is allowed instead.
"""

import re
from collections import Counter
from functools import cache
from pathlib import Path

from pydantic import BaseModel

from csr_core.files import parse_yaml, read_text

MOST_ADDED_WORDS = 30
# Of a paragraph's words, the share that must survive the trip into another language and back.
LEAST_RECALLED = 0.6

_PUNCTUATION = '.,;:!?()"“”'
_FIGURE = re.compile(r"[\d@/]|[a-z]\.[a-z]{2}", re.IGNORECASE)
# These have no script of their own, so they can be found in text that has no spaces.
_NUMBER_OR_LINK = re.compile(
    r"\d+|(?:https?://|[\w.+-]+@)?(?:[a-z0-9-]+\.)+[a-z]{2,}(?:/[!-~]*[\w/])?", re.ASCII | re.I
)
_NEGATION = re.compile(r"\b(?:not?|never|cannot|without|out of)\b|n't", re.IGNORECASE)
_COMMITMENT = re.compile(
    r"\b(?:refund|reimburs|money|credit|free|discount|voucher|coupon|gift|compensat|cancel|replac|exchang|return"
    r"|approv|guarantee|promis|today|tomorrow|deliver|(?:we|i)(?: have|'ve) \w+ed)",
    re.IGNORECASE,
)


class Vocabulary(BaseModel):
    linking: list[str]
    courtesy: list[str]
    alike: list[list[str]]


@cache
def vocabulary() -> Vocabulary:
    path = Path(__file__).with_name("vocabulary.yaml")
    return parse_yaml(Vocabulary, read_text(path), path.name)


def fault_in_rewording(draft: str, facts: str) -> str | None:
    """Without their linking words and courtesies, the two must say the same things in the same order."""
    said, true = _statements(draft), _statements(facts)
    if added := Counter(said) - Counter(true):
        return f"These are not in the facts: {', '.join(added)}"
    if lost := Counter(true) - Counter(said):
        return f"These are missing: {', '.join(lost)}"
    if said != true:
        return "The facts are in another order"
    if ("?" in draft) != ("?" in facts):
        return "A question must stay a question, and a statement a statement"
    if len(draft.split()) > len(facts.split()) + MOST_ADDED_WORDS:
        return "It is too long"
    return None


def fault_in_translation(draft: str, facts: str) -> str | None:
    """What can be seen without knowing the language."""
    if _figures(draft) != _figures(facts):
        return "Its numbers or links are not those of the facts"
    if any(word not in draft for word in _words(facts) if re.search(r"[A-Z].*\d|\d.*[A-Z]", word)):
        return "An id was changed"
    if len(draft) > 1.6 * len(facts) + 20:
        return "It is too long"
    return None


def fault_in_back_translation(back: str, facts: str) -> str | None:
    """`back` was made by a model that saw only the translation, so it shows what the customer would read."""
    back, facts = back.replace("’", "'").lower(), facts.replace("’", "'").lower()
    if set(_COMMITMENT.findall(back)) - set(_COMMITMENT.findall(facts)):
        return "It promises or reports something that the facts do not"
    if len(_NEGATION.findall(back)) != len(_NEGATION.findall(facts)):
        return "It denies something else than the facts do"
    if re.findall(r"\d+", back) != re.findall(r"\d+", facts):
        return "Its numbers are in another order"
    said, true = ({word[:4] for word in _statements(text)} for text in (back, facts))
    if len(said & true) < LEAST_RECALLED * max(len(said), len(true)):
        return "It says something else"
    return None


def _figures(text: str) -> Counter[str]:
    return Counter([*_NUMBER_OR_LINK.findall(text), *re.findall(r"[$£€¥₹%]", text)])


def _words(text: str) -> list[str]:
    words = (word.strip(_PUNCTUATION) for word in text.replace("’", "'").replace("—", " ").split())
    return [word if _FIGURE.search(word) else word.lower() for word in words if word.strip("-–")]


def _statements(text: str) -> list[str]:
    pattern, meanings = _phrases()
    return pattern.sub(lambda phrase: meanings[phrase[0]], " ".join(_words(text))).split()


@cache
def _phrases() -> tuple[re.Pattern[str], dict[str, str]]:
    known = vocabulary()
    meanings = {phrase.lower(): "" for phrase in (*known.linking, *known.courtesy)}
    meanings |= {phrase: row[0].replace(" ", "_") for row in known.alike for phrase in row}
    longest_first = "|".join(map(re.escape, sorted(meanings, key=len, reverse=True)))
    return re.compile(rf"(?<!\S)(?:{longest_first})(?!\S)"), meanings
