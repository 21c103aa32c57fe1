"""Separates what a sender just wrote from the history that they quoted, in one pass over the lines."""

import re
from typing import NamedTuple

from csr_core.email import Forward
from csr_core.vocabulary import AI_NOTICE
from email_poller.mime import markers
from email_poller.mime.headers import readable_addresses

_NESTED_FORWARDS = 3
_HEADER_LINES = 12
_RULE = re.compile(r"[-_=*—]{5,}")
# Clients rewrap the notice, prefix its lines and mark its bold words, but keep the words in order.
_NOTICE = re.compile(r"[\W_]{1,40}".join(re.findall(r"\w+", AI_NOTICE)), re.I)


class Parts(NamedTuple):
    new: str
    quoted: str


class _Copy(NamedTuple):
    """An earlier message pasted under a banner or a block of its headers."""

    banner: str
    fields: dict[str, str]
    text: str


def split_quotes(body: str) -> Parts:
    parts = _split(body)
    for _ in range(_NESTED_FORWARDS):
        if parts.new or not (copy := _first_copy(parts.quoted)):
            break
        parts = _split(copy.text)
    return parts


def unquoted(body: str) -> str:
    """For mail that the shop sent, where our notice is the message's own text and not a quote."""
    return _split(body, ours=True).new


def forward_in(body: str, subject: str) -> Forward | None:
    copy = _first_copy(body) if markers.is_forward_subject(subject) or markers.announces_forward(body) else None
    if not copy or not (markers.is_forward_subject(subject) or markers.announces_forward(copy.banner)):
        return None
    sender = re.sub(r"\[mailto:([^\]]*)\]", r"<\1>", re.sub(r"<mailto:[^>]*>", "", copy.fields.get("from", "")))
    return Forward(sender=readable_addresses(sender), subject=copy.fields.get("subject", ""), text=copy.text)


def _split(body: str, *, ours: bool = False) -> Parts:
    lines = body.replace("\r\n", "\n").split("\n")
    bare = [line.strip() for line in lines]
    quoted = [line.startswith(">") for line in bare]
    end = len(lines) if ours else _mark_notices("\n".join(bare), quoted)
    for number in range(end):
        if quoted[number] or not bare[number]:
            continue
        if markers.is_banner(bare[number]) or _header_block(bare, number):
            end = number
            break
        above_quote = _next_text(bare, number).startswith(">")
        start = _attribution_start(bare, number, above_quote=above_quote)
        if start is None:
            continue
        quoted[start : number + 1] = [True] * (number + 1 - start)
        if not above_quote:
            end = start
            break
    while 0 < end < len(lines) and (not bare[end - 1] or _RULE.fullmatch(bare[end - 1])):
        end -= 1
    quoted[end:] = [True] * (len(lines) - end)
    new = "\n".join(line.rstrip() for line, old in zip(lines, quoted, strict=True) if not old)
    history = "\n".join(line for line, old in zip(lines, quoted, strict=True) if old)
    return Parts(re.sub(r"\n{3,}", "\n\n", new).strip(), history.strip())


def _mark_notices(text: str, quoted: list[bool]) -> int:
    """Marks our own notice as quoted. Returns the line where a copy of our reply begins with no `>`, or the end."""
    line = seen = 0
    for notice in _NOTICE.finditer(text):
        line += text.count("\n", seen, notice.start())
        seen = notice.start()
        if not quoted[line]:
            return line
        span = notice[0].count("\n") + 1
        quoted[line : line + span] = [True] * span
    return len(quoted)


def _next_text(lines: list[str], number: int) -> str:
    return next(filter(None, lines[number + 1 : number + 6]), "")


def _attribution_start(lines: list[str], last: int, *, above_quote: bool) -> int | None:
    """Clients wrap an attribution over as many as three lines."""
    if not lines[last].endswith((":", "：", "--")):
        return None
    for start in range(last, max(last - 3, -1), -1):
        if not lines[start] or lines[start].startswith(">"):
            break
        text = " ".join(lines[start : last + 1])
        if markers.starts_attribution(lines[start]) and markers.is_attribution(text, above_quote=above_quote):
            return start
    return last if markers.is_attribution(lines[last], above_quote=above_quote) else None


def _header_block(lines: list[str], start: int) -> tuple[dict[str, str], int] | None:
    """The copied headers that begin at this line, and the line after them."""
    first = markers.field_of(lines[start])
    if not first or not first[0]:
        return None
    fields: dict[str, str] = {}
    end = start
    for number, line in enumerate(lines[start : start + _HEADER_LINES], start):
        name, value = markers.field_of(line) or (None, "")
        adjacent = number == end
        # Blank lines may separate known fields. Unknown fields, and wrapped lists of recipients, follow directly.
        if name or (adjacent and (name is not None or "@" in line)):
            fields.setdefault(name or "", value)
            end = number + 1
        elif line and (not adjacent or markers.is_header_block(fields)):
            break
    return (fields, end) if markers.is_header_block(fields) else None


def _first_copy(text: str) -> _Copy | None:
    lines = text.split("\n")
    bare = [line.strip().removeprefix(">").strip() for line in lines]
    banner, start = "", None
    for number, line in enumerate(bare):
        if block := _header_block(bare, number):
            return _Copy(banner, block[0], _unquoted(lines[block[1] :], lines[number]))
        if start is not None and line:
            break
        if markers.is_banner(line):
            banner, start = line, number + 1
        elif markers.is_attribution(line, above_quote=False):
            return None
    return None if start is None else _Copy(banner, {}, _unquoted(lines[start:], lines[start - 1]))


def _unquoted(lines: list[str], marker: str) -> str:
    if marker.lstrip().startswith(">"):
        lines = [line.lstrip().removeprefix(">").removeprefix(" ") for line in lines]
    return "\n".join(lines).strip()
