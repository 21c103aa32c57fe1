"""The stored mail: `emails/<id>.json`, whose arrival wakes the agent, and the original MIME beside it."""

from csr_core.blobs import Blobs
from csr_core.email import Email, email_key, mime_key
from csr_core.errors import Conflict
from csr_core.files import decode
from email_poller.mime.parse import parse_json


class Inbox:
    def __init__(self, blobs: Blobs) -> None:
        self._blobs = blobs

    def has(self, email_id: str) -> bool:
        """True for erased mail too."""
        return any(self._blobs.get(key(email_id)) for key in (email_key, _erased_key))

    def add(self, email: Email, raw: bytes | None) -> bool:
        """Stores a message once. False if it is there already, or was erased."""
        if self._blobs.get(_erased_key(email.id)):
            return False
        if raw is not None:
            # First, so that it is there when the agent wakes.
            self._blobs.put(mime_key(email.id), raw)
        try:
            self._blobs.swap(email_key(email.id), email.model_dump_json().encode(), None)
        except Conflict:
            return False
        return True

    def get(self, email_id: str) -> Email | None:
        key = email_key(email_id)
        blob = self._blobs.get(key)
        if blob is None:
            return None
        email = parse_json(decode(blob.data, key), key, origin=None)
        email.id = email_id
        return email

    def raw(self, email_id: str) -> bytes | None:
        blob = self._blobs.get(mime_key(email_id))
        return blob.data if blob else None

    def erase(self, email_id: str) -> None:
        # The marker lies outside emails/, where writing it wakes nothing.
        self._blobs.put(_erased_key(email_id), b'{"format": 1}')
        self._blobs.delete(mime_key(email_id))
        self._blobs.delete(email_key(email_id))


def _erased_key(email_id: str) -> str:
    return f"erased/{email_id}.json"
