"""The poller's place in the mailbox and its lease, in one blob that is only written conditionally."""

from typing import Literal

from pydantic import AwareDatetime, BaseModel

from csr_core.blobs import Blobs
from csr_core.files import decode, parse_json

CURSOR_KEY = "poller/cursor.json"


class Pending(BaseModel):
    """A message that Gmail has listed and that is not stored yet."""

    thread_id: str
    sent: bool
    attempts: int = 0
    first_attempt: AwareDatetime | None = None


class Cursor(BaseModel):
    format: Literal[1] = 1
    address: str
    connected_at: AwareDatetime
    # None asks for a search by date in place of history.
    history_id: str | None
    # Everything that arrived before this is stored or pending.
    listed_at: AwareDatetime
    pending: dict[str, Pending] = {}
    leased_until: AwareDatetime | None = None
    # Makes each lease a different version, even when two polls read the same time.
    lease_id: str = ""
    last_success: AwareDatetime | None = None
    last_error: str = ""


class CursorFile:
    def __init__(self, blobs: Blobs) -> None:
        self._blobs = blobs
        self._version: str | None = None

    def load(self) -> Cursor | None:
        blob = self._blobs.get(CURSOR_KEY)
        self._version = blob.version if blob else None
        return parse_json(Cursor, decode(blob.data, CURSOR_KEY), CURSOR_KEY) if blob else None

    def save(self, cursor: Cursor) -> None:
        """Raises Conflict if another poll has written since this one last read or wrote."""
        self._version = self._blobs.swap(CURSOR_KEY, cursor.model_dump_json().encode(), self._version)
