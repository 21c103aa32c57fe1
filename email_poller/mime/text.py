"""Turns a part's bytes into plain text."""

import re

import webencodings

_CONTROLS = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f\u200b\u200e\u200f\u202a-\u202e\ufeff\ud800-\udfff]")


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
