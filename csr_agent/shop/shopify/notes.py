"""Our idempotency keys, kept in Shopify's own notes so that a change can be recognised for good."""

from urllib.parse import quote, unquote

_PREFIX = "auto-csr:"


def write_note(key: str, text: str = "") -> str:
    """The key comes first, where no customer's words can pose as one."""
    return f"{_PREFIX}{quote(key, safe=':/')} {text}".strip()


def key_in(note: str | None) -> str | None:
    return unquote(note.split()[0].removeprefix(_PREFIX)) if note and note.startswith(_PREFIX) else None
