"""Lays a reply out as text and HTML, in the templates' words."""

from html import escape

from csr_core.vocabulary import AI_NOTICE
from email_writer.brief import Brief, Draft, Point, Voice, point
from email_writer.templates import Templates, translation

REFERENCE_LABEL = "Reference:"


class Writer:
    def __init__(self, templates: Templates, voice: Voice) -> None:
        self.templates = templates
        self.voice = voice

    def write(self, brief: Brief) -> Draft:
        return self.lay_out(brief, self.paragraphs(brief.points, brief.language))

    def paragraphs(self, points: list[Point], language: str = "en") -> list[str]:
        return list(dict.fromkeys(filter(None, (self.templates.render(each, language) for each in points))))

    def lay_out(self, brief: Brief, body: list[str]) -> Draft:
        greeting = self.templates.render(point("greeting", first_name=brief.first_name), brief.language)
        signature = self.voice.signature or self.templates.render(
            point("signature", shop=self.voice.shop), brief.language
        )
        # A translation points to the opt-out word without holding it, so that quoting one opts nobody out.
        notice = "\n".join(filter(None, [AI_NOTICE, translation(brief.language).get("ai_notice")]))
        top, bottom = [notice] if brief.automatic else [], [f"{REFERENCE_LABEL} {brief.reference}"]
        letter = [greeting, *body, signature]
        html = [*map(_small_print, top), *(f"<p>{_html(paragraph)}</p>" for paragraph in letter)]
        return Draft("\n\n".join([*top, *letter, *bottom]) + "\n", "\n".join([*html, *map(_small_print, bottom)]))


def _html(text: str) -> str:
    return escape(text).replace("\n", "<br>")


def _small_print(text: str) -> str:
    return f'<p style="color:#555;font-size:13px">{_html(text)}</p>'
