"""Splits Markdown help pages into facts to search, each with a passage that reads well in a plain-text email."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

MAX_WORDS = 110
_DASH = " – "  # After a row's first cell.
# A question stays with its answer's first sentence.
_SENTENCE_END = re.compile(r"(?<=[^\d][.!])\s+(?=[A-Z0-9\"“])|(?<=\d\d\.)\s+(?=[A-Z])")
_MARKDOWN = MarkdownIt("commonmark").enable("table")


class Fact(NamedTuple):
    source: str
    # Its heading and, in a table, its row's first cell.
    label: str
    # One sentence, list item, table row or cell, after its heading.
    text: str
    # As much of its section as is short enough to quote.
    passage: str
    # The table's rows that have this first cell, under their heading. Empty for anything else.
    row: str
    # Whether it comes before the page's first subheading, where the general rule tends to be.
    opening: bool


class _Block(NamedTuple):
    """A paragraph, list or table. `lead` is the sentence ending in a colon that opens it."""

    lead: str
    lines: list[str]
    table: bool = False


def facts_in(source: str, markdown: str) -> Iterator[Fact]:
    for place, (heading, blocks) in enumerate(_sections(markdown)):
        whole = _joined(heading, *(line for block in blocks for line in (block.lead, *block.lines)))
        # A list of questions and answers is not about one thing.
        section = [] if sum("?" in block.lead + block.lines[0] for block in blocks) > 1 else [whole]
        for lead, lines, table in blocks:
            block = _joined(heading, lead, *lines)
            rows = _rows_by_first_cell(_joined(heading, lead), lines) if table else {}
            for line in lines:
                alone, first = _joined(heading, lead, line), line.partition(_DASH)[0]
                label = f"{heading} {first}" if table else heading
                for part, near in _cells(line) if table else _sentences(line):
                    quotes = [*section, block, alone, _joined(heading, near)]
                    passage = next(filter(_short, quotes), " ".join(part.split()[:MAX_WORDS]))
                    text = " ".join(f"{heading} {lead} {part.removeprefix('- ')}".split())
                    yield Fact(source, label, text, passage, rows.get(first, ""), place == 0)


def _rows_by_first_cell(title: str, rows: list[str]) -> dict[str, str]:
    """A product may have a row for each size, and any one alone would mislead."""
    alike: dict[str, list[str]] = {}
    for row in rows:
        alike.setdefault(row.partition(_DASH)[0], []).append(row)
    return {first: text for first, each in alike.items() if _short(text := _joined(title, *each))}


def _sentences(line: str) -> list[tuple[str, str]]:
    """Each sentence, alone and with its neighbours."""
    parts = _SENTENCE_END.split(line)
    return [(part, " ".join(parts[max(place - 1, 0) : place + 2])) for place, part in enumerate(parts)]


def _cells(row: str) -> list[tuple[str, str]]:
    """The row and each of its cells, since one cell's meaning is lost in a wide row."""
    label, _, cells = row.partition(_DASH)
    parts = [row, *(label + _DASH + cell for cell in cells.split("; ") if cell != cells)]
    return [(part, part) for part in parts]


def _short(text: str) -> bool:
    return len(text.split(maxsplit=MAX_WORDS)) <= MAX_WORDS


def _joined(*lines: str) -> str:
    return "\n".join(filter(None, lines))


def _sections(markdown: str) -> list[tuple[str, list[_Block]]]:
    sections: list[tuple[str, list[_Block]]] = [("", [])]
    for node in SyntaxTreeNode(_MARKDOWN.parse(markdown.lstrip("\ufeff"))).children:
        blocks = sections[-1][1]
        if node.type == "heading":
            heading = _plain(node)
            sections.append((heading if heading.endswith(("?", ":")) else f"{heading}:", []))
        elif lines := list(filter(None, _lines(node))):
            led = blocks and len(blocks[-1].lines) == 1 and blocks[-1].lines[0].endswith((":", "?"))
            lead = " ".join([blocks[-1].lead, *blocks.pop().lines]).strip() if led else ""
            blocks.append(_Block(lead, lines, node.type == "table"))
    return [(heading, blocks) for heading, blocks in sections if blocks]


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
    return f"- {label}{_DASH}{'; '.join(cells)}" if cells else f"- {label}"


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
