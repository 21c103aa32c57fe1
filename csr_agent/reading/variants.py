"""Finds the sizes, colours and other options that a customer's words name."""

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

from csr_agent.reading.meaning import Meaning
from csr_agent.reading.sizes import end_in, magnitude, size_words, steps_in, without_stray_sizes
from csr_agent.reading.words import alike, fold
from csr_agent.shop.model import Product, Variant

_LIKE_AN_OPTION = 0.55
_CLEAR_LEAD = 0.12
_REFUSED = re.compile(r"(?:\bnot?|n't)(?: (?:want|like|the|a|in))* \w+")
_ANOTHER = re.compile(r"\b(?:different|another|other) (\w+)")
_PARTS = re.compile(r", | in | and | but ")
_BESIDE = re.compile(r"(?:\w+ ){0,2}\|+(?: \w+){0,3}")


class Choice(NamedTuple):
    variants: list[Product]
    # Whether the customer's words pointed to them at all. If not, they are merely all the others.
    asked_for: bool = False
    sure: bool = False


def options_of(variants: Iterable[Variant]) -> dict[str, list[str]]:
    options: dict[str, list[str]] = {}
    for variant in variants:
        for option, value in variant.options.items():
            if value not in options.setdefault(option, []):
                options[option].append(value)
    return options


def values_in(text: str, values: Sequence[str]) -> list[str]:
    """The values that the text names. Part of a value is enough when no other value shares that part."""
    typed = set(size_words(text))
    parts = {value: size_words(value) for value in values}
    said = {value: {part for part in parts[value] if any(alike(word, part) for word in typed)} for value in values}
    named = []
    for value in values:
        others = [other for other in values if other != value]
        whole = len(said[value]) == len(set(parts[value]))
        numbers = {part for part in parts[value] if part[0].isdecimal()}
        # Of a measure, the number says which. A unit alone does so only in "the kilo bag".
        telling = said[value] - {part for other in others for part in parts[other]} - {"one", "size"}
        if numbers - {"1"}:
            telling -= {unit for number, unit in pairwise(parts[value]) if number in numbers} - numbers
            telling = {part for part in telling if part in numbers or len(part) > 3}
        if said[value] and (whole or telling) and not any(said[value] < said[other] for other in others):
            named.append(value)
    return named


def narrow(variants: Sequence[Product], text: str) -> list[Product]:
    """The variants that agree with every option that the text names."""
    named = {option: values_in(text, values) for option, values in options_of(variants).items()}
    return [v for v in variants if all(v.options.get(option) in values for option, values in named.items() if values)]


def replacement(
    owned: Variant, variants: Sequence[Product], wanted: str, around: str, meaning: Meaning, answering: bool = False
) -> Choice:
    """The variants that `wanted` asks for instead. An option that it does not name stays as it is.

    `around` is the rest of the message, which may name an option that `wanted` lacks. In an answer to our question,
    any size there counts.
    """
    options = options_of(variants)
    marked = _extreme(owned, options, wanted) | _changes(owned, options, wanted)
    prose = _REFUSED.sub("|", fold(around))
    changes = _changes(owned, options, prose if answering else without_stray_sizes(prose)) | marked
    # Half of a wish that was otherwise marked is suspect, unless it stands right beside the mark.
    sure = (
        not marked
        or changes == marked
        or changes == _changes(owned, options, " ".join(_BESIDE.findall(prose))) | marked
    )
    changes = changes if sure else marked
    # With every colour settled, a word that is not understood cannot be the colour wanted.
    settled = all(option in changes or None not in map(magnitude, values) for option, values in options.items())
    sure &= all(_is_understood(part, options, settled) for part in _PARTS.split(fold(wanted)))
    if not changes:
        changes = _paraphrased(owned, options, wanted, meaning)
        sure &= not changes
    # "Another colour" asks for any colour but this one.
    for word in _ANOTHER.findall(fold(f"{wanted} | {prose}")):
        for option in (option for option in options.keys() - changes.keys() if alike(word, fold(option))):
            changes[option] = [value for value in options[option] if value != owned.options.get(option)]
    others = [variant for variant in variants if variant.sku != owned.sku]
    if not changes:
        return Choice(others)
    fits = {option: changes.get(option, [value]) for option, value in owned.options.items()}
    return Choice([v for v in others if all(v.options.get(option) in fits[option] for option in fits)], True, sure)


def _changes(owned: Variant, options: dict[str, list[str]], text: str) -> dict[str, list[str]]:
    changes = {}
    for option, values in options.items():
        if named := [value for value in values_in(text, values) if value != owned.options.get(option)]:
            changes[option] = named
    sizes = {option: values for option, values in options.items() if None not in map(magnitude, values)}
    if (steps := steps_in(text)) and not changes.keys() & sizes.keys():
        for option in sizes.keys() & owned.options.keys():
            ladder = sorted(sizes[option], key=lambda value: magnitude(value) or 0)
            if owned.options[option] in ladder and 0 <= (rung := ladder.index(owned.options[option]) + steps) < len(
                ladder
            ):
                changes[option] = [ladder[rung]]
    return changes


def _extreme(owned: Variant, options: dict[str, list[str]], wanted: str) -> dict[str, list[str]]:
    """Reads "the longest" when the product has only one kind of size."""
    sizes = [option for option, values in options.items() if None not in map(magnitude, values)]
    if len(sizes) != 1 or (end := end_in(wanted)) is None:
        return {}
    size = sorted(options[sizes[0]], key=lambda value: magnitude(value) or 0)[end]
    return {} if size == owned.options.get(sizes[0]) else {sizes[0]: [size]}


def _is_understood(wanted: str, options: dict[str, list[str]], settled: bool) -> bool:
    """False for "purple" or "size 12" when there is no such thing, so that the rest of the wish is not half met."""
    values = [value for values in options.values() for value in values]
    typed, known = size_words(wanted), {word for value in values for word in size_words(value)}
    if steps_in(wanted) or end_in(wanted) is not None:
        return True
    if any(magnitude(word) is not None and word not in known for word in typed):
        return False
    empty = "same" in typed or all(len(word) < 4 for word in typed)
    return settled or empty or bool(values_in(wanted, values) or set(typed) & known)


def _paraphrased(owned: Variant, options: dict[str, list[str]], wanted: str, meaning: Meaning) -> dict[str, list[str]]:
    """Reads "the grey" as charcoal."""
    option_of = {
        value: option
        for option, values in options.items()
        for value in values
        if magnitude(value) is None and value != owned.options.get(option)
    }
    closest = (
        meaning.closest(wanted, list(option_of), _LIKE_AN_OPTION) if wanted and not _ANOTHER.search(wanted) else None
    )
    return {option_of[closest[0]]: [closest[0]]} if closest and closest[1] >= _CLEAR_LEAD else {}
