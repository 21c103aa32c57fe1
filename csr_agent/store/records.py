"""Typed, versioned records over a table."""

import random
import time
from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, datetime
from typing import ClassVar, Literal, TypeVar

from pydantic import BaseModel, Field, ValidationError

from csr_agent.store.table import Index, Place, Row, Table, Write
from csr_core.errors import Conflict, CsrError, Unavailable, explain

LAST = "\uffff"
ATTEMPTS = 30


class Record(BaseModel):
    KIND: ClassVar[str]

    format: Literal[1] = 1
    id: str
    version: int = Field(default=0, exclude=True)

    def places(self) -> dict[Index, Place]:
        """Where this record is listed."""
        return {}

    def cursor(self, index: Index) -> str:
        """Pass it as `after` to list what follows this record."""
        return f"{self.places()[index].rank} {self.id}"


R = TypeVar("R", bound=Record)
T = TypeVar("T")


def stamp(moment: datetime) -> str:
    """A time as text that sorts."""
    return moment.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%S.%f")


class Store:
    def __init__(self, table: Table) -> None:
        self.table = table

    def get(self, kind: type[R], record_id: str) -> R | None:
        row = self.table.get(f"{kind.KIND}#{record_id}")
        return _load(kind, row) if row else None

    def get_or_new(self, kind: type[R], record_id: str) -> R:
        return self.get(kind, record_id) or kind(id=record_id)

    def list(
        self,
        kind: type[R],
        index: Index,
        group: str = "",
        *,
        low: str = " ",
        high: str = LAST,
        after: str = "",
        descending: bool = False,
        page: int = 100,
    ) -> Iterator[R]:
        """Reads a page at a time, so take only what you need."""
        while True:
            if after:
                low, high = (low, after) if descending else (after, high)
            if low > high:
                return
            rows = self.table.list(index, f"{kind.KIND}#{group}", low, high, descending=descending, limit=page + 1)
            records = [_load(kind, row) for row in rows]
            cursors = [record.cursor(index) for record in records]
            yield from (record for record, cursor in zip(records, cursors, strict=True) if cursor != after)
            if len(rows) <= page:
                return
            after = cursors[-1]

    def commit(self, *records: Record, delete: Sequence[Record] = ()) -> None:
        writes = [Write(_row(record), _places(record)) for record in records]
        self.table.commit(writes, [_row(record) for record in delete])
        for record in records:
            record.version += 1


def until_committed(attempt: Callable[[], T]) -> T:
    """Repeats a read-then-commit for as long as other writers get in between."""
    for tries in range(ATTEMPTS):
        try:
            return attempt()
        except Conflict:
            time.sleep(random.uniform(0, min(0.5, 0.005 * 2**tries)))
    raise Unavailable("The store is too busy: try again")


def _row(record: Record) -> Row:
    return Row(f"{record.KIND}#{record.id}", record.version, record.model_dump_json())


def _places(record: Record) -> dict[Index, Place]:
    return {
        index: Place(f"{record.KIND}#{place.group}", f"{place.rank} {record.id}")
        for index, place in record.places().items()
    }


def _load(kind: type[R], row: Row) -> R:
    try:
        record = kind.model_validate_json(row.data)
    except ValidationError as error:
        raise CsrError(f"Cannot read a stored {kind.KIND} ({explain(error)}): is it from a newer release?") from error
    record.version = row.version
    return record
