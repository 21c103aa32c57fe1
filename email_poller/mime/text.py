"""Turns a part's bytes, or its HTML, into plain text."""

import re

import webencodings

_CONTROLS = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f\u200b\u200e\u200f\u202a-\u202e\ufeff\ud800-\udfff]")
_HIDDEN = re.compile(r"display\s*:\s*none", re.I)
# Gmail indents the writer's own text with a blockquote that has no border.
_INDENT = re.compile(r"border\s*:\s*none\s*;\s*padding\s*:\s*0", re.I)
_QUOTE_START, _QUOTE_END = "\ue000", "\ue001"


def decode(data: bytes, charset: str | None) -> str:
    """Labels are often wrong, so 8-bit text that is valid UTF-8 is read as UTF-8 whatever its label says."""
    from bs4.dammit import UnicodeDammit

    if b"\x1b$B" in data:
        # Japanese mail announces itself, and uses circled digits that only the 2004 character set has.
        return clean(
            data.replace(b"\x1b$B", b"\x1b$(Q").replace(b"\x1b(J", b"\x1b(B").decode("iso2022_jp_2004", "replace")
        )
    labelled = (webencodings.lookup(charset or "") or webencodings.UTF8).codec_info.name
    charsets = [labelled] if data.isascii() else ["utf-8", labelled, "windows-1252"]
    return clean(UnicodeDammit(data, charsets).unicode_markup or "")


def clean(text: str) -> str:
    return _CONTROLS.sub("", text.replace("\r\n", "\n").replace("\r", "\n").replace("\xa0", " "))


def html_to_text(html: str) -> str:
    """Quoted blocks come out behind `>`, as they do in plain mail."""
    import lxml.html
    from inscriptis.html_engine import Inscriptis

    source = f"<div></div>{html}".replace("</html>", "").replace("</body>", "")
    root = lxml.html.document_fromstring(source.encode(), lxml.html.HTMLParser(encoding="utf-8", huge_tree=True))
    for element in list(root.iter("*")):
        style = element.get("style", "")
        # Laying out margins and columns can cost far more than the page's size, and tears sentences apart.
        element.attrib.clear()
        if _HIDDEN.search(style):
            element.tag = "style"
        elif element.tag in ("td", "th"):
            element.tag = "span"
            element.insert(len(element), root.makeelement("span"))
            element[-1].text = " "
        elif element.tag in ("table", "tr"):
            element.tag = "div"
        elif element.tag == "blockquote" and not _INDENT.search(style):
            for place, mark in ((element.addprevious, _QUOTE_START), (element.append, _QUOTE_END)):
                marker = root.makeelement("div")
                marker.text = mark
                place(marker)
    return _prefix_quotes(clean(Inscriptis(root).get_text()))


def _prefix_quotes(text: str) -> str:
    lines, depth = [], 0
    for line in map(str.strip, text.split("\n")):
        if line in (_QUOTE_START, _QUOTE_END):
            depth += 1 if line == _QUOTE_START else -1
        else:
            lines.append(f"> {line}" if depth > 0 else line)
    return re.sub(r"\n{3,}", "\n\n", "\n".join(lines))
