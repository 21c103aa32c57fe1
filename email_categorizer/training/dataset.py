"""Labelled mail, in the format that examples/README.md describes."""

import re
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel, model_validator

from csr_core.errors import BadInput
from csr_core.files import parse_json, read_text
from csr_core.vocabulary import Category, Flag, Topic
from email_categorizer.labels import MAX_CHARACTERS, Mark, Role, passage

SHIPPED_EXAMPLES = Path(__file__).parent.parent / "examples"
NEIGHBOURS = 8  # Contrasting rows sit together, so they are held out together.
FOLDS = 10
_MARK = re.compile(r"\[\[(\w+)\|(.+?)\]\]", re.DOTALL)


class Example(BaseModel, frozen=True):
    """What a row leaves out is unknown, not absent: it is neither trained on nor scored."""

    subject: str = ""
    body: str
    category: Category
    topics: list[Topic] | None = None
    flags: list[Flag] | None = None
    language: str | None = None
    source: str = ""

    @property
    def unmarked(self) -> tuple[str, str]:
        return _unmarked(self.subject), _unmarked(self.body)

    @cached_property
    def text(self) -> str:
        return passage(*self.unmarked)

    @cached_property
    def marks(self) -> list[Mark]:
        marked, marks = passage(self.subject, self.body), []
        for found in _MARK.finditer(marked):
            start = len(_unmarked(marked[: found.start()]))
            marks.append(Mark(role=Role(found[1]), text=found[2], start=start, end=start + len(found[2]), confidence=1))
        return marks

    @property
    def marks_known(self) -> bool:
        return bool(self.marks) or (self.language == "en" and self.category != Category.SPAM)

    def but(self, **changes: Any) -> "Example":
        """Unlike `model_copy`, it forgets the text and marks that were worked out before."""
        return self.model_construct(**self.model_dump() | changes)

    @model_validator(mode="after")
    def _check(self) -> Self:
        if len(self.text) > MAX_CHARACTERS:
            raise ValueError(f"the message is longer than {MAX_CHARACTERS:,} characters")
        _ = self.marks  # Refuses an unknown role.
        return self


def read_examples(paths: Iterable[Path]) -> list[Example]:
    """Reads JSON Lines files, and folders of them."""
    files = [file for path in paths for file in (sorted(path.glob("*.jsonl")) if path.is_dir() else [path])]
    examples = [
        parse_json(Example, line, f"{file}, line {number}")
        for file in files
        for number, line in enumerate(read_text(file).split("\n"), 1)
        if line.strip()
    ]
    if not examples:
        raise BadInput("No labelled mail found: give JSON Lines with `body` and `category`")
    return examples


def split(examples: list[Example]) -> tuple[list[Example], list[Example]]:
    """A tenth to hold out, and the rest."""
    held_out = [example for place, example in enumerate(examples) if place // NEIGHBOURS % FOLDS == 0]
    return held_out, [example for place, example in enumerate(examples) if place // NEIGHBOURS % FOLDS]


def _unmarked(text: str) -> str:
    return _MARK.sub(r"\2", text)
