"""Order numbers, sums and counts, however they are typed."""

import re
from collections.abc import Sequence
from decimal import Decimal

from csr_agent.reading.words import fold, words
from csr_agent.shop.model import Order

_PART = re.compile(r"\d+|[a-z]+")
_JOINT = r"[-_/.# ]{0,2}"
# Not the tail of a longer number, nor a price, a measure or a date.
_BEFORE = r"(?<![a-z\d$£€¥₹+])(?<!\d[-/.,:])"
_AFTER = r"(?![a-z\d%°]|[-/.,:]\d)"
# As in "20 495", but no part of a longer telephone number.
_GROUPED = re.compile(r"(?<![\d+] )(?<![\d+])(\d{1,4}) (\d{3,4})\b(?! \d)")
_LAST_DIGITS = re.compile(r"\D*(\d{4,})\W*")
_SUM = re.compile(r"(\d{1,3}(?:[,. ]\d{2,3})*[,. ]\d{3}|\d{1,9})(?:[.,](\d{1,2}))?(?!\d)")
_NUMERALS = "one two three four five six seven eight nine ten eleven twelve"
NUMERALS = {word: value for value, word in enumerate(_NUMERALS.split(), 1)}
_EVERYTHING = (
    r"(?<!with )(?<!thanks for )everything(?! else| is (?!going|coming)| was | came| \w+ed\b)"
    r"|(?:whole|entire) (?:order|lot|box|parcel|package)|the lot"
    r"|all of (?:it|them)|(?:it|them) all|all (?:\w+ )?(?:items|things)"
)
_ALL = rf"{_EVERYTHING}|all|both|every|whole|entire|n?either"
_THE_REST = r"the others?|the rest|everything else"


def orders_in(text: str, orders: Sequence[Order], shortest: int = 3) -> list[Order]:
    """The orders whose id is in the text, whole or as its last `shortest` or more characters."""
    text = _GROUPED.sub(r"\g<0> | \1\2", fold(text))
    found = []
    for order in orders:
        parts = _PART.findall(fold(order.id))
        # People also leave off a short suffix, as in 100234-UK.
        forms = [parts, parts[:-1]] if len(parts) > 1 and len(parts[-1]) < 3 < len(parts[-2]) - 1 else [parts]
        if any(form and form[-1].lstrip("0") in text and re.search(_pattern(form, shortest), text) for form in forms):
            found.append(order)
    return found


def orders_numbered(number: str, orders: Sequence[Order]) -> list[Order]:
    """The orders meant by what is known to be an order number, which may be the last digits alone."""
    last = _LAST_DIGITS.fullmatch(number)
    return orders_in(number, orders, shortest=1) or [order for order in orders if last and order.id.endswith(last[1])]


def _pattern(parts: list[str], shortest: int) -> str:
    loose = [f"0*{part.lstrip('0') or 0}" if part.isdigit() else part for part in parts]
    tails = [
        rf"(?=[-\w/.]{{{shortest}}}|[a-z]){_JOINT.join(loose[start:])}"
        for start in range(len(parts))
        if any(part.isdigit() for part in parts[start:])
    ]
    return f"{_BEFORE}(?:{'|'.join([_JOINT.join(parts), *tails])}){_AFTER}"


def ids_in(text: str, orders: Sequence[Order]) -> list[str]:
    """Whatever has the shape of this shop's order ids, whoever's they are."""
    shapes = set()
    for order in orders:
        parts = _PART.findall(fold(order.id))
        shape = _JOINT.join(rf"\d{{{len(part)}}}" if part.isdigit() else part for part in parts)
        if len(parts) > 1 or order.id.startswith("#"):
            shapes.add(shape if len(parts) > 1 else f"#{shape}")
    return re.findall(f"{_BEFORE}(?:{'|'.join(sorted(shapes))}){_AFTER}", fold(text)) if shapes else []


def is_strange(number: str, orders: Sequence[Order]) -> bool:
    """Whether it could be an order number, yet is nowhere in the records of these orders."""
    if not re.search(r"\d{3}", number) or orders_numbered(number, orders):
        return False
    known = [shipment.tracking or "" for order in orders for shipment in order.shipments]
    known += [refund.id for order in orders for refund in order.refunds]
    typed = "".join(_PART.findall(fold(number)))
    return not any(len(typed) > 6 and typed in "".join(_PART.findall(fold(text))) for text in known)


def amount_in(text: str) -> Decimal | None:
    """Reads 1,250.50 and 1.250,50 alike."""
    if not (found := _SUM.search(text)):
        return None
    units = re.sub(r"\D", "", found[1])
    return Decimal(f"{units}.{found[2] or ''}") or None


def count_in(text: str) -> int | None:
    """The count that opens a phrase, as in "two of the mugs" but not in "the blue one"."""
    match [word for word in words(text) if word not in ("the", "my", "just", "only", "x")]:
        case [first, *_] if first in NUMERALS:
            return NUMERALS[first]
        case [first, _, *_] if first.isdecimal() and len(first) < 4:
            return int(first)
    return None


def means_all(text: str) -> bool:
    """As in "both mugs"."""
    return _says(_ALL, text)


def means_everything(text: str) -> bool:
    """As in "the whole order"."""
    return _says(_EVERYTHING, text)


def means_the_rest(text: str) -> bool:
    return _says(_THE_REST, text)


def means_latest(text: str) -> bool:
    return _says(r"most recent|latest|newest|(?:last|newer|later) (?:order|purchase)", text)


def makes_exceptions(text: str) -> bool:
    return _says("except|apart from|other than|but|bar|minus|not", text)


def _says(pattern: str, text: str) -> bool:
    return bool(re.search(rf"\b(?:{pattern})\b", fold(text)))
