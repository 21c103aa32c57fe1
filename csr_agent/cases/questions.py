"""Counts the questions that no help page answered, with those in like words as one."""

from collections import Counter
from dataclasses import dataclass, field

from pydantic import BaseModel

from csr_agent.reading.words import stem, words

MOST_GROUPS = 500
MOST_WORDINGS = 20
# The share of their words that two questions must have in common.
ALIKE = 0.5
# Shorter words are mostly grammar, as are these. A report calls no model.
SHORTEST_WORD = 4
GRAMMAR = frozenset(
    words("what when where which does have your there this that them they with much could would please")
)


class Question(BaseModel):
    text: str
    count: int
    also_asked_as: list[str]


@dataclass
class _Group:
    stems: set[str]
    count: int = 0
    wordings: Counter[str] = field(default_factory=Counter)

    def likeness(self, stems: set[str]) -> float:
        return len(self.stems & stems) / len(self.stems | stems)


class Questions:
    """Its memory is bounded: when it is full, the rarest group makes way."""

    def __init__(self) -> None:
        self._groups: list[_Group] = []

    def add(self, text: str) -> None:
        text = " ".join(text.split())
        # A question may be led by its subject line, which counts only when the question says too little.
        asked = _stems(text.rpartition(": ")[2])
        stems = asked if len(asked) > 1 else _stems(text) or {text.casefold()}
        group = max(self._groups, key=lambda group: group.likeness(stems), default=None)
        if group is None or group.likeness(stems) < ALIKE:
            if len(self._groups) == MOST_GROUPS:
                self._groups.remove(min(self._groups, key=lambda group: group.count))
            self._groups.append(group := _Group(stems))
        group.count += 1
        if text in group.wordings or len(group.wordings) < MOST_WORDINGS:
            group.wordings[text] += 1

    def commonest(self, limit: int) -> list[Question]:
        found = []
        for group in sorted(self._groups, key=lambda group: -group.count)[:limit]:
            text, *others = (wording for wording, _ in group.wordings.most_common(4))
            found.append(Question(text=text, count=group.count, also_asked_as=others))
        return found


def _stems(text: str) -> set[str]:
    return {stem(word) for word in words(text) if len(word) >= SHORTEST_WORD and word not in GRAMMAR}
