"""Turns HTML mail into plain text, with quoted blocks behind `>` as they are in plain mail."""

import re
from collections.abc import Mapping
from xml.etree.ElementTree import Element, TreeBuilder

from email_poller.mime.limits import Limit
from email_poller.mime.text import clean

_HIDDEN = re.compile(r"display\s*:\s*none", re.I)
# Gmail indents the writer's own text with a blockquote that has no border.
_INDENT = re.compile(r"border\s*:\s*none\s*;\s*padding\s*:\s*0", re.I)
# Laying out columns and margins can cost far more than the page's size, and tears sentences apart.
_FLATTENED = {"table": "div", "tr": "div", "td": "span", "th": "span", "ul": "div", "ol": "div", "blockquote": "div"}
_QUOTE_START, _QUOTE_END = "\ue000", "\ue001"


class _PlainTree:
    """A parser target that builds the page without its layout."""

    def __init__(self) -> None:
        self._tree = TreeBuilder()
        self._tree.start("div", {})
        self._open: list[tuple[str, bool]] = []
        self._tags = 0

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        self._tags += 1
        Limit.HTML_TAGS.check(self._tags)
        Limit.HTML_DEPTH.check(len(self._open))
        style = attributes.get("style", "")
        quote = tag == "blockquote" and not _INDENT.search(style)
        if quote:
            self._line(_QUOTE_START)
        plain = "style" if _HIDDEN.search(style) else _FLATTENED.get(tag, tag)
        self._open.append((plain, quote))
        self._tree.start(plain, {})

    def end(self, tag: str) -> None:
        plain, quote = self._open.pop()
        self._tree.end(plain)
        if quote:
            self._line(_QUOTE_END)
        elif tag in ("td", "th"):
            self._tree.data(" ")

    def data(self, text: str) -> None:
        self._tree.data(text)

    def close(self) -> Element:
        while self._open:
            self.end("")
        return self._tree.end("div")

    def _line(self, text: str) -> None:
        self._tree.start("div", {})
        self._tree.data(text)
        self._tree.end("div")


def html_to_text(html: str) -> str:
    from inscriptis.html_engine import Inscriptis
    from lxml import etree

    # Some clients write on after the end of the page.
    source = html.replace("</html>", "").replace("</body>", "").encode()
    tree = etree.fromstring(source or b" ", etree.HTMLParser(encoding="utf-8", target=_PlainTree()))
    lines, depth = [], 0
    for line in map(str.strip, clean(Inscriptis(tree).get_text()).split("\n")):
        if line in (_QUOTE_START, _QUOTE_END):
            depth += 1 if line == _QUOTE_START else -1
        else:
            lines.append(f"> {line}" if depth > 0 else line)
    return re.sub(r"\n{3,}", "\n\n", "\n".join(lines))
