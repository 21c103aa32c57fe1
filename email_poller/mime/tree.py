"""The standard library's MIME parser, held to limits, and the parts that it finds."""

import re
from collections.abc import Iterator
from email.feedparser import BytesFeedParser
from email.message import Message
from email.parser import BytesHeaderParser
from email.policy import Compat32

from email_poller.mime.headers import LONGEST_VALUE
from email_poller.mime.limits import Limit
from email_poller.mime.text import decode

_CHUNK = 1 << 16
_BLANK_LINE = re.compile(rb"\n\r?\n|\r\r")


class _PlainHeaders(Compat32):
    """Gives headers as unfolded text. The modern policy is several times slower and raises on broken mail."""

    def header_fetch_parse(self, name: str, value: str) -> str:
        if name.lower().startswith("content-"):
            # Splitting parameters takes quadratic time.
            value = value[:LONGEST_VALUE]
        if not value.isascii() or "\x1b" in value:
            value = decode(value.encode("utf-8", "surrogateescape"), None)
        return value.replace("\r", "").replace("\n", "").strip()


def parse_tree(raw: bytes) -> Message:
    """Raises BadInput as soon as a limit is passed."""
    Limit.BYTES.check(len(raw))
    Limit.LINES.check(max(raw.count(b"\n"), raw.count(b"\r")))
    parts = header_bytes = 0

    class Part(Message):
        depth = 0

        def attach(self, payload: "Part") -> None:  # type: ignore[override]
            nonlocal parts
            parts += 1
            payload.depth = self.depth + 1
            Limit.PARTS.check(parts)
            Limit.DEPTH.check(payload.depth)
            super().attach(payload)

        def set_raw(self, name: str, value: str) -> None:
            nonlocal header_bytes
            header_bytes += len(name) + len(value)
            Limit.HEADER_BYTES.check(header_bytes)
            super().set_raw(name, value)

    parser = BytesFeedParser(policy=_PlainHeaders(message_factory=Part))
    raw = _trimmed(raw)
    for start in range(0, len(raw), _CHUNK):
        parser.feed(raw[start : start + _CHUNK])
    return parser.close()


def parse_head(raw: bytes) -> Message:
    """The top headers alone, which can be read even when the rest is past a limit."""
    head = _BLANK_LINE.split(_trimmed(raw[: Limit.HEADER_BYTES.most]), maxsplit=1)[0]
    return BytesHeaderParser(policy=_PlainHeaders()).parsebytes(head)


def children(part: Message) -> list[Message]:
    payload = part.get_payload() if part.is_multipart() else []
    return [child for child in payload if isinstance(child, Message)]


def leaves(part: Message) -> Iterator[Message]:
    """An attached message counts as one leaf."""
    if part.get_content_maintype() == "multipart" and part.is_multipart():
        for child in children(part):
            yield from leaves(child)
    else:
        yield part


def content(part: Message) -> bytes:
    if part.is_multipart():
        return b"".join(child.as_bytes(policy=Compat32(max_line_length=None)) for child in children(part))
    data = part.get_payload(decode=True)
    return data if isinstance(data, bytes) else b""


def _trimmed(raw: bytes) -> bytes:
    return raw.removeprefix(b"\xef\xbb\xbf").lstrip()
