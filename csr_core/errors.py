"""Every expected failure. A message is one line that names the cause and, where there is one, the fix."""

from datetime import datetime
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pydantic import ValidationError


class CsrError(Exception):
    """Trying again will not help."""


class BadInput(CsrError):
    """A file, setting or argument is wrong."""


class NotFound(CsrError):
    """The thing asked for does not exist."""


class Conflict(CsrError):
    """A conditional write lost to another writer: read again."""


class Unavailable(CsrError):
    """An outside service failed in a way that may pass. A write may have taken effect all the same."""


class MustWait(Unavailable):
    """A quota or a revoked token blocks the call, which took no effect. Waiting is not a failed attempt."""

    def __init__(self, message: str, until: datetime) -> None:
        super().__init__(message)
        self.until = until


def explain(error: "ValidationError") -> str:
    """Names each wrong field on one line, without echoing values, which may be private."""
    faults = []
    for fault in error.errors()[:5]:
        field = ".".join(str(part) for part in fault["loc"])
        cause = "unknown key" if fault["type"] == "extra_forbidden" else fault["msg"].removeprefix("Value error, ")
        faults.append(f"{field}: {cause}" if field else cause)
    return "; ".join(faults)
