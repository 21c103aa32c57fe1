"""Finds the sizes, colours and other options that a customer's words name."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from csr_agent.reading.meaning import Meaning
from csr_agent.reading.sizes import magnitude, size_words, steps_in, without_stray_sizes
from csr_agent.reading.words import alike, fold, words
from csr_agent.shop.model import Product, Variant

_LIKE_AN_OPTION = 0.55
_CLEAR_LEAD = 0.12
_REFUSED = re.compile(r"(?:\bnot?|n't)(?: (?:want|like|the|a|in))* \w+")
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
            telling &= numbers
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
    marked = _changes(owned, options, wanted)
    prose = _REFUSED.sub("|", fold(around))
    changes = _changes(owned, options, prose if answering else without_stray_sizes(prose)) | marked
    # Half of a wish that was otherwise marked is suspect, unless it stands right beside the mark.
    sure = (
        not marked
        or changes == marked
        or changes == _changes(owned, options, " ".join(_BESIDE.findall(prose))) | marked
    )
    if not changes:
        changes, sure = _paraphrased(owned, options, wanted, around, meaning)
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


def _paraphrased(
    owned: Variant, options: dict[str, list[str]], wanted: str, around: str, meaning: Meaning
) -> tuple[dict[str, list[str]], bool]:
    """Reads "the grey" as charcoal, and "another colour" as every other colour."""
    others = {option: [v for v in values if v != owned.options.get(option)] for option, values in options.items()}
    option_of = {value: option for option, values in others.items() for value in values if magnitude(value) is None}
    closest = meaning.closest(wanted, list(option_of), _LIKE_AN_OPTION) if wanted else None
    typed = words(wanted or around)
    asked = [option for option in options if others[option] and any(alike(word, fold(option)) for word in typed)]
    if closest and closest[1] >= _CLEAR_LEAD and not asked:
        return {option_of[closest[0]]: [closest[0]]}, False
    if len(asked) == 1 and len(others[asked[0]]) > 1:
        return {asked[0]: others[asked[0]]}, False
    return {}, False
