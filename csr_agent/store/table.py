"""The narrow port that SQLite and DynamoDB both fit."""

from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple, Protocol


class Index(StrEnum):
    """Listings may lag behind commits, so no rule about sending or paying rests on one."""

    STATE = "by_state"
    OWNER = "by_owner"
    TIME = "by_time"
    DUE = "by_due"


class Place(NamedTuple):
    group: str
    rank: str


class Row(NamedTuple):
    key: str
    # The version that is stored now, or 0 for a row that must not exist yet.
    version: int
    data: str


class Write(NamedTuple):
    row: Row
    places: dict[Index, Place]


class Table(Protocol):
    def get(self, key: str) -> Row | None: ...

    def list(self, index: Index, group: str, low: str, high: str, *, descending: bool, limit: int) -> Sequence[Row]:
        """At most `limit` rows ranked from `low` to `high` inclusive. Fewer means that there are no more."""

    def commit(self, writes: Sequence[Write], deletes: Sequence[Row]) -> None:
        """Applies all or none, and raises Conflict if any row is not at its version."""

    def forget_deleted(self) -> None:
        """Drops any copies of old rows that the storage still holds, as far as it can."""
