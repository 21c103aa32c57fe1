"""Reads header values: encoded words, addresses, message ids and dates."""

import re
from contextlib import suppress
from datetime import UTC, datetime
from email.errors import HeaderParseError
from email.header import decode_header
from email.utils import parsedate_to_datetime
from typing import NamedTuple

from email_poller.mime.text import clean, decode

LONGEST_VALUE = 4000

_ENCODED_WORDS = re.compile(r"(?:=\?[^?\s]+\?[bq]\?[^?]*\?=(?:\s+(?==\?))?)+", re.I)
_TOKENS = re.compile(r'"(?:[^"\\]|\\.)*"|\((?:[^()\\]|\\.)*\)|<[^<>]*>|[,;]|[^"(<,;]+|.', re.S)
_ADDRESS = re.compile(r"[\w.!#$%&'*+/=?^`{|}~-]{1,128}@[\w-]+(?:\.[\w-]+)*")
_MESSAGE_ID = re.compile(r"<[!-;=?-~]{1,900}>")


class Mailbox(NamedTuple):
    name: str
    address: str

    def __str__(self) -> str:
        name = re.sub(r'["\\]', "", self.name)
        if re.search(r"[(),;:<>@]", name):
            name = f'"{name}"'
        return f"{name} <{self.address}>" if name and self.address else name or self.address


def one_line(text: str) -> str:
    return " ".join(clean(text).split())


def decoded(value: str) -> str:
    return one_line(_ENCODED_WORDS.sub(_decode_words, value[:LONGEST_VALUE]))


def _decode_words(words: re.Match[str]) -> str:
    with suppress(HeaderParseError, ValueError):
        pieces = decode_header(one_line(words[0]))
        return "".join(decode(data, charset) if isinstance(data, bytes) else data for data, charset in pieces)
    return words[0]


def mailboxes(header: str) -> list[Mailbox]:
    """Splits before it decodes, so that a display name can never pose as an address.

    The standard library's reader differs between patch releases, and drops the whole header for one stray comma.
    """
    found: list[Mailbox] = []
    words: list[str] = []
    for token in [*_TOKENS.findall(header[:LONGEST_VALUE]), ","]:
        if token not in ",;":
            words.append(token)
            continue
        bare = [word for text in words if text[0] not in '"(<' for word in re.split(r"[\s:\[\]]+", text)]
        angled = [word.strip("<> ").removeprefix("mailto:") for word in words if word[0] == "<"]
        addresses = [
            word for word in angled or bare if len(word) <= 254 and _ADDRESS.fullmatch(word) and "=?" not in word
        ]
        name = decoded("".join(word.strip('"') for word in words if word[0] != "<")) if angled else ""
        found += [Mailbox(name, address) for address in addresses]
        words = []
    return found


def mailbox_of(header: str) -> Mailbox:
    return next(iter(mailboxes(header)), Mailbox("", ""))


def address_of(header: str) -> str:
    return mailbox_of(header).address.lower()


def readable_addresses(header: str) -> str:
    return ", ".join(map(str, mailboxes(header))) or str(Mailbox(decoded(header), ""))


def domain_of(address: str) -> str:
    return address.rpartition("@")[2].lower()


def message_ids(header: str) -> list[str]:
    return _MESSAGE_ID.findall(header)


def date_of(header: str) -> datetime | None:
    try:
        date = parsedate_to_datetime(header[:LONGEST_VALUE])
        return (date if date.tzinfo else date.replace(tzinfo=UTC)).astimezone(UTC)
    except (ValueError, OverflowError, IndexError):
        return None
