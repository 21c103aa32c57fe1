"""The lines that mail clients write above quoted or forwarded text, in their many languages."""

import re

LONGEST_MARKER = 400

_FORWARDED = (
    "forwarded|weitergeleitete|transféré|réexpédié|reenviado|inoltrato|encaminhada|reencaminhada|doorgestuurd"
    "|vidarebefordrat|videresendt|välitetty|edelleenlähetetty|przekazan|přeposlan|továbbított|iletilen"
    "|пересылаемое|пересланное|перенаправленное|переадресованного|переслане|転送|转发|轉寄|전달"
)
_ORIGINAL = (
    "original|reply message|replied message|ursprüngliche|d'origine|d’origine|oorspronkelijk|origineel|oprindelig"
    "|opprinnelig|ursprungligt|alkuperäinen|oryginaln|původní|eredeti|orijinal|исходное|元のメッセージ|原始|原邮件|원본"
)
_WROTE = re.compile(
    r"\b(?:wrote|writes|schrieb|a écrit|escribió|escreveu|ha scritto|schreef|skrev|kirjoitti|napisał|pisze|napsal"
    r"|napísal|írta|yazdı|a scris|va escriure|έγραψε|написал|пишет|пише|menulis|đã viết|كتب|כתב)"
    r"|写道|寫道|작성|書きました",
    re.I,
)
_DATE = re.compile(r"\b(?:19|20)\d\d(?!\d)|\b\d\d?[./-]\d\d?[./-]\d\d\b")
_TIME = re.compile(r"(?<!\d)\d\d?[:.h]\d\d(?!\d)")
_ADDRESS = re.compile(r"\w@[\w-]+\.\w")
_BANNER = re.compile(rf"[-_=]{{2,}}+ ?[^-_=]{{0,30}}(?:{_FORWARDED}|{_ORIGINAL}).{{0,80}}[-_=]{{2}}", re.I)
_APPLE_BANNER = re.compile(
    r"(?:begin|anfang|début|inicio|inizio|início|start|начало)\b.{0,30}" rf"(?:{_FORWARDED}).{{0,20}}:", re.I
)
_FORWARD_WORD = re.compile(_FORWARDED, re.I)
_FORWARD_SUBJECT = re.compile(r"(?:\[[^\]]*\] *)?\[?(?:fwd?|wg|tr|rv|enc|i|vb|vl|pd|doorst|転送|转发) ?[:：]", re.I)
_FIELD = re.compile(r"\*?([^\W\d][\w -]{0,24}?) ?\*?[:：]\*?\s*(.*)")
_FIELD_NAMES = {
    "from": "from|von|de|da|van|fra|från|lähettäjä|od|feladó|kimden|de la|от|від|差出人|送信元|发件人|寄件者|보낸 사람",
    "date": "date|sent|gesendet|datum|envoyé|enviado|enviado el|enviada em|enviada|fecha|data|inviato|verzonden|sendt"
    "|dato|skickat|lähetetty|päivämäärä|wysłano|odesláno|dátum|tarih|дата|отправлено|日付|送信日時|发送时间|日期|날짜",
    "subject": "subject|betreff|objet|sujet|asunto|oggetto|assunto|onderwerp|emne|ämne|aihe|temat|předmět|tárgy|konu"
    "|subiect|тема|件名|主题|主旨|제목",
    "to": "to|an|à|a|para|pour|aan|til|till|vastaanottaja|do|komu|címzett|kime|кому|宛先|送信先|收件人|받는 사람",
}
_FIELDS = {name: field for field, names in _FIELD_NAMES.items() for name in names.split("|")}


def is_banner(line: str) -> bool:
    """Such as `----- Original Message -----`."""
    return len(line) < LONGEST_MARKER and bool(_BANNER.fullmatch(line) or _APPLE_BANNER.fullmatch(line))


def announces_forward(banner: str) -> bool:
    return bool(_FORWARD_WORD.search(banner))


def is_forward_subject(subject: str) -> bool:
    return bool(_FORWARD_SUBJECT.match(subject))


def is_attribution(text: str, *, above_quote: bool) -> bool:
    """Such as `On 2 May 2026, Ada wrote:`. With no `>` below it, it must be unmistakable: all that follows is cut."""
    if len(text) > LONGEST_MARKER or not text.endswith((":", "：", "--")):
        return False
    wrote, date, time, address = (bool(sign.search(text)) for sign in (_WROTE, _DATE, _TIME, _ADDRESS))
    if above_quote:
        # "Ada Park wrote:" is a marker, but a whole sentence that ends in "as you wrote:" is the sender's own.
        return wrote + date + time + address >= 2 or (wrote and len(text.split()) <= 4) or text.endswith(">:")
    return (wrote and date + time + address >= 2) or (date and time and text.endswith(">:"))


def starts_attribution(line: str) -> bool:
    """Whether a wrapped attribution could begin here, rather than on a later line."""
    return bool(_DATE.search(line) and _TIME.search(line)) and not line.endswith((".", "!", "?"))


def field_of(line: str) -> tuple[str, str] | None:
    """A copied header line as its English name (empty if unknown) and its value."""
    found = _FIELD.fullmatch(line[:LONGEST_MARKER])
    return (_FIELDS.get(found[1].lower(), ""), found[2]) if found else None


def is_header_block(fields: dict[str, str]) -> bool:
    """A customer's own `From:` and `To:` lines, about sizes or addresses, are not enough."""
    sender = fields.get("from")
    if sender is None:
        return False
    date, time = (bool(sign.search(fields.get("date", ""))) for sign in (_DATE, _TIME))
    signs = (date or time, date and time and "to" in fields, "subject" in fields, bool(_ADDRESS.search(sender)))
    return sum(signs) >= 2
