"""Answers a question with a passage from the shop's help pages."""

from csr_agent.reading.meaning import Meaning
from csr_agent.reading.passages import sections, sentences
from csr_agent.reading.requests import Passage
from csr_agent.reading.words import Index

_SHORTLIST = 400


class HelpPages:
    def __init__(self, pages: dict[str, str]) -> None:
        self._facts = [
            (f"{section.heading}: {line.lead} {sentence}", section)
            for source, markdown in pages.items()
            for section in sections(source, markdown)
            for line in section.lines
            for sentence in sentences(line.text)
        ]
        self._index = Index([text for text, _ in self._facts])

    def answer(self, question: str, products: list[str], meaning: Meaning, subject: str = "") -> list[Passage]:
        query = " ".join([question, *products])
        facts = [self._facts[place] for place in self._index.shortlist(query, _SHORTLIST)]
        hits = meaning.search(query, [text for text, _ in facts], answering=True)
        found = [facts[hit.place][1] for hit in hits[:1] if hit.score > -7]
        return [Passage(source=s.source, text="\n".join(line.text for line in s.lines)) for s in found]
