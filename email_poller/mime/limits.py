"""Limits far above real use. A message past one is not read, and goes to a person."""

from enum import Enum

from csr_core.errors import BadInput


class Limit(Enum):
    BYTES = 100_000_000, "bytes"
    LINES = 2_000_000, "lines"
    PARTS = 1000, "parts"
    DEPTH = 30, "levels of nesting"
    HEADER_BYTES = 500_000, "bytes of headers"
    TEXT_BYTES = 2_000_000, "bytes of text"
    TEXT_LINES = 50_000, "lines of text"
    HTML_TAGS = 50_000, "HTML tags"
    HTML_DEPTH = 300, "levels of HTML"

    def __init__(self, most: int, unit: str) -> None:
        self.most, self.unit = most, unit

    def check(self, count: int) -> None:
        if count > self.most:
            raise BadInput(f"The message has more than {self.most:,} {self.unit}")
