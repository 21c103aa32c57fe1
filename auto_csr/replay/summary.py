"""A replay's totals, kept as it goes."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import Any

from auto_csr.replay.exchanges import Exchange, Verdict
from csr_agent.cases.questions import Questions

QUESTIONS_SHOWN = 50


@dataclass
class Summary:
    """Conversations are judged by their opening message, because what followed was said to staff and not to us."""

    messages: Counter[Verdict] = field(default_factory=Counter)
    conversations: Counter[Verdict] = field(default_factory=Counter)
    topics: defaultdict[str, Counter[Verdict]] = field(default_factory=lambda: defaultdict(Counter))
    answered_by_staff: int = 0
    questions: Questions = field(default_factory=Questions)
    last_failure: str = ""

    def add(self, exchange: Exchange) -> None:
        self.messages[exchange.verdict] += 1
        self.answered_by_staff += exchange.staff_reply is not None
        for question in exchange.unanswered:
            self.questions.add(question)
        if exchange.verdict == Verdict.FAILED:
            self.last_failure = exchange.reason
        elif exchange.opens:
            for counts in (self.conversations, *(self.topics[topic] for topic in exchange.topics)):
                counts[exchange.verdict] += 1

    def figures(self) -> dict[str, Any]:
        busiest = sorted(self.topics.items(), key=lambda entry: -entry[1].total())
        return {
            "messages": self.messages.total(),
            "verdicts": dict(self.messages),
            "answered_by_staff": self.answered_by_staff,
            **_shares(self.conversations),
            "topics": {topic: _shares(counts) for topic, counts in busiest},
            "unanswered": self.questions.commonest(QUESTIONS_SHOWN),
            "failed": self.messages[Verdict.FAILED],
            "last_failure": self.last_failure,
        }


def _shares(counts: Counter[Verdict]) -> dict[str, float]:
    shown = (Verdict.SETTLED, Verdict.ASKED, Verdict.AWAITING_APPROVAL, Verdict.HANDED_OFF)
    return {
        "conversations": counts.total(),
        **{verdict: counts[verdict] for verdict in shown},
        "settled_share": round(counts[Verdict.SETTLED] / (counts.total() or 1), 4),
    }
