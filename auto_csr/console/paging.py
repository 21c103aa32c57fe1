"""A page of a listing. However rare the matches, a page reads a bounded number of records."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Generic

from csr_agent.store.records import R
from csr_agent.store.table import Index

PAGE_SIZE = 25
MOST_READ = 500


@dataclass
class Page(Generic[R]):
    records: list[R]
    # Where the next page starts, if there is one.
    after: str = ""

    @property
    def cut_short(self) -> bool:
        return bool(self.after) and len(self.records) < PAGE_SIZE


def page_of(listing: Iterator[R], index: Index, wanted: Callable[[R], bool] = lambda _: True) -> Page[R]:
    records: list[R] = []
    for read, record in enumerate(listing, 1):
        if wanted(record):
            records.append(record)
        if len(records) == PAGE_SIZE or read == MOST_READ:
            return Page(records, record.cursor(index) if next(listing, None) else "")
    return Page(records)
