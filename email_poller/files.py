"""Reads mail from .eml, .json and .mbox files and from folders of them."""

import hashlib
import re
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import BinaryIO, NamedTuple

from csr_core.email import Email, Origin
from csr_core.errors import BadInput
from csr_core.files import decode
from email_poller.mime.headers import decoded
from email_poller.mime.limits import Limit
from email_poller.mime.parse import parse_json, parse_mime
from email_poller.mime.tree import parse_head

SUFFIXES = (".eml", ".json", ".mbox")
_SKIPPED_LABELS = {"spam", "trash", "draft", "drafts", "chat"}
# A body line may begin with "From " too, so a separator must also carry a time.
_SEPARATOR = re.compile(rb"(?:\xef\xbb\xbf)?From \S* .{0,60}\d:\d\d")
_ESCAPED_FROM = re.compile(rb">+From ")


class MailFile(NamedTuple):
    source: str
    email: Email
    raw: bytes | None


class BadFile(NamedTuple):
    source: str
    error: str


def read_mail(paths: Iterable[Path]) -> Iterator[MailFile | BadFile]:
    for path in paths:
        try:
            yield from _read_folder(path) if path.is_dir() else _read_file(path)
        except OSError as error:
            yield BadFile(str(path), f"Cannot read {path}: {error.strerror}")
        except BadInput as error:
            yield BadFile(str(path), str(error))


def _read_folder(folder: Path) -> Iterator[MailFile | BadFile]:
    found = sorted(path for path in folder.rglob("[!.]*") if path.suffix.lower() in SUFFIXES and not path.is_dir())
    if not found:
        raise BadInput(f"{folder} holds no .eml, .json or .mbox file")
    return read_mail(found)


def _read_file(path: Path) -> Iterator[MailFile]:
    suffix = path.suffix.lower()
    with path.open("rb") as file:
        if suffix not in SUFFIXES:
            raise BadInput(f"{path} is not an .eml, .json or .mbox file")
        if suffix == ".mbox":
            yield from _read_mbox(file, path)
            return
        data = file.read(Limit.BYTES.most + 1)
    if not data.strip():
        raise BadInput(f"{path} is empty")
    if suffix == ".eml":
        yield MailFile(str(path), parse_mime(data, email_id=_content_id(data), origin=Origin.FILE), data)
        return
    email = parse_json(decode(data, str(path)), str(path), origin=Origin.FILE)
    # Hashing what was read makes a file saved with other spacing or line ends the same message.
    email.id = _content_id(email.model_dump_json(exclude_defaults=True).encode())
    yield MailFile(str(path), email, None)


def _read_mbox(file: BinaryIO, path: Path) -> Iterator[MailFile]:
    for number, raw in enumerate(_mbox_messages(file, path), 1):
        head = parse_head(raw)
        labels = {label.strip().lower() for label in decoded(head.get("x-gmail-labels", "")).split(",")}
        if labels & _SKIPPED_LABELS:
            continue
        email = parse_mime(raw, email_id=_content_id(raw), origin=Origin.FILE)
        email.thread_id = decoded(head.get("x-gm-thrid", ""))
        email.sent = "sent" in labels
        yield MailFile(f"{path}#{number}", email, raw)


def _mbox_messages(file: BinaryIO, path: Path) -> Iterator[bytes]:
    """The standard library's mbox indexes the whole file first, so its memory grows with the file."""
    message: bytearray | None = None
    for line in iter(partial(file.readline, Limit.BYTES.most), b""):
        if _SEPARATOR.match(line):
            if message:
                yield bytes(message)
            message = bytearray()
        elif message is None:
            if line.strip():
                break
        elif len(message) <= Limit.BYTES.most:
            message += line[1:] if _ESCAPED_FROM.match(line) else line
    if message is None:
        raise BadInput(f"{path} is not an mbox: it does not begin with a From line")
    if message:
        yield bytes(message)


def _content_id(data: bytes) -> str:
    return hashlib.sha256(data.replace(b"\r\n", b"\n").strip()).hexdigest()[:32]
