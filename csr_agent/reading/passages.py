"""Splits Markdown help pages into passages that read well in a plain-text email."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

MAX_WORDS = 110
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+(?=[A-Z0-9\"“])")
_MARKDOWN = MarkdownIt("commonmark").enable("table")


class Line(NamedTuple):
    """A paragraph, a list item or a table row."""

    text: str
    # The sentence that opens its list, without which it cannot be understood.
    lead: str = ""


class Section(NamedTuple):
    source: str
    heading: str
    lines: tuple[Line, ...]


def sections(source: str, markdown: str) -> Iterator[Section]:
    heading = ""
    lines: list[Line] = []
    for node in SyntaxTreeNode(_MARKDOWN.parse(markdown.lstrip("\ufeff"))).children:
        if node.type == "heading":
            if lines:
                yield Section(source, heading, tuple(lines))
            heading, lines = _plain(node), []
        else:
            lead = lines.pop().text if lines and lines[-1].text.endswith(":") else ""
            lines += [Line(text, lead) for text in _lines(node) if text]
    if lines:
        yield Section(source, heading, tuple(lines))


def sentences(text: str) -> list[str]:
    return _SENTENCE_END.split(text)


def _lines(node: SyntaxTreeNode) -> list[str]:
    if node.type == "table":
        head, *rows = [[_plain(cell) for cell in row.children] for part in node.children for row in part.children]
        return [_row(head, row) for row in rows]
    if node.type in ("bullet_list", "ordered_list"):
        return [f"{item.info}{item.markup if item.info else '-'} {_plain(item)}" for item in node.children]
    return [_plain(node)]


def _row(head: list[str], row: list[str]) -> str:
    cells = [f"{title}: {cell}" if title else cell for title, cell in zip(head[1:], row[1:], strict=True) if cell]
    # "M" or "32" means nothing without its column's title.
    label = f"{head[0]} {row[0]}" if len(row[0]) < 5 or not row[0][0].isalpha() else row[0]
    return f"- {label} – {'; '.join(cells)}"


def _plain(node: SyntaxTreeNode) -> str:
    if node.type in ("softbreak", "hardbreak"):
        return " "
    if node.type in ("html_block", "html_inline", "image"):
        return ""
    if not node.children:
        return node.content
    text = ("" if node.type in ("inline", "link", "strong", "em") else " ").join(map(_plain, node.children))
    address = str(node.attrs.get("href", ""))
    if address.startswith("http") and text not in address:
        text = f"{text} ({address})"
    return " ".join(text.split())
