"""A period's figures, from the running totals. The `report` command and the console's overview both show these."""

from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import date, datetime, timedelta
from decimal import Decimal
from itertools import islice
from typing import TypeVar

from pydantic import BaseModel

from csr_agent.authority.ledger import ZERO, DayLedger
from csr_agent.cases.case import Scope
from csr_agent.cases.figures import REPLY_TIMES, DayFigures, Unanswered, hour_of
from csr_agent.cases.questions import Question, Questions
from csr_agent.spend import spend_between
from csr_agent.store.records import Record, Store
from csr_agent.store.table import Index
from csr_core.errors import BadInput

LONGEST_PERIOD = 3660
MOST_UNANSWERED_READ = 1000
QUESTIONS_SHOWN = 10

R = TypeVar("R", bound=Record)


class Day(BaseModel):
    day: date
    conversations: int
    settled: int
    too_recent: int
    handed_over: int
    refunded: Decimal


class Drafts(BaseModel):
    """What became of each conversation's latest draft."""

    unchanged: int
    edited: int
    unsent: int


class ReplyTime(BaseModel):
    label: str
    # None for the replies that took longer than every limit.
    within_seconds: int | None
    count: int


class Refunds(BaseModel):
    count: int
    amount: Decimal


class Report(BaseModel):
    """Of the conversations opened from `first` to `last`, as they stand now. Rankings start with the commonest."""

    first: date
    last: date
    scope: Scope
    conversations: int
    # Answered by the agent alone, and followed by seven quiet days.
    settled: int
    # Answered by the agent alone, less than seven days ago.
    too_recent: int
    wrote_again: int
    handed_over: int
    # For a person, a pause or a quota.
    waiting: int
    # Spam and machine mail, which are not conversations.
    ignored: int
    outcomes: dict[str, int]
    topics: dict[str, int]
    causes: dict[str, int]
    drafts: dict[str, Drafts]
    first_replies: int
    mean_first_reply_seconds: int | None
    median_first_reply: str | None
    reply_times: list[ReplyTime]
    # Real money in a report on real mail, and pretended in one on trials.
    refunds: Refunds
    # The mock shop's books cannot tell real mail from trials, so a report on real mail keeps them apart.
    mock_refunds: Refunds | None
    # US dollars, for real mail and trials together.
    model_spend: Decimal
    unanswered: list[Question]
    days: list[Day]


def build_report(store: Store, first: date, last: date, now: datetime, *, questions: bool = True) -> Report:
    """`questions` are the one part that takes longer with more mail."""
    if first > last:
        raise BadInput(f"The period starts on {first}, after it ends on {last}")
    if (last - first).days >= LONGEST_PERIOD:
        raise BadInput(f"A report covers at most {LONGEST_PERIOD:,} days")

    def during(kind: type[R], group: str) -> Iterator[R]:
        return store.list(kind, Index.TIME, group, low=str(first), high=f"{last}~", descending=True)

    scope: Scope = "real" if next(store.list(DayFigures, Index.TIME, "real", page=1), None) else "trial"
    by_day = {day.id.partition(" ")[2]: _as_of(now, day) for day in during(DayFigures, scope)}
    total = sum(by_day.values(), Counter[str]())
    mock = list(during(DayLedger, "mock"))
    ledgers = list(during(DayLedger, "real")) if scope == "real" else [*mock, *during(DayLedger, "trial")]
    reply_times, replies = _reply_times(total), total["first_replies"]
    dates = (first + timedelta(days=offset) for offset in range((last - first).days + 1))
    return Report(
        first=first,
        last=last,
        scope=scope,
        conversations=total["conversations"],
        settled=total["settled"],
        too_recent=total["too_recent"],
        wrote_again=total["wrote_again"],
        handed_over=total["handed_over"],
        waiting=total["waiting"],
        ignored=total["ignored"],
        outcomes=_under("state", total),
        topics=_under("topic", total),
        causes=_under("cause", total),
        drafts=_drafts(total),
        first_replies=replies,
        mean_first_reply_seconds=total["first_reply_seconds"] // replies if replies else None,
        median_first_reply=_median(reply_times),
        reply_times=reply_times,
        refunds=_refunds(ledgers),
        mock_refunds=_refunds(mock) if mock and scope == "real" else None,
        model_spend=spend_between(store, first, last),
        unanswered=_commonest(during(Unanswered, scope)) if questions else [],
        days=[_day(day, by_day.get(str(day), Counter()), ledgers) for day in dates],
    )


def _as_of(now: datetime, day: DayFigures) -> Counter[str]:
    counts = Counter(day.counts)
    for hour, count in _under("settles", counts).items():
        counts["settled" if hour < hour_of(now) else "too_recent"] += count
    return counts


def _under(heading: str, counts: Counter[str]) -> dict[str, int]:
    marks = ((mark.partition(":"), count) for mark, count in counts.most_common())
    return {name: count for (kind, _, name), count in marks if kind == heading}


def _day(day: date, counts: Counter[str], ledgers: list[DayLedger]) -> Day:
    return Day(
        day=day,
        conversations=counts["conversations"],
        settled=counts["settled"],
        too_recent=counts["too_recent"],
        handed_over=counts["handed_over"],
        refunded=_refunds([ledger for ledger in ledgers if ledger.id.endswith(str(day))]).amount,
    )


def _drafts(counts: Counter[str]) -> dict[str, Drafts]:
    unchanged, edited, unsent = (Counter(_under(f"draft_{fate}", counts)) for fate in ("unchanged", "edited", "left"))
    return {
        topic: Drafts(unchanged=unchanged[topic], edited=edited[topic], unsent=unsent[topic])
        for topic, _ in (unchanged + edited + unsent).most_common()
    }


def _reply_times(counts: Counter[str]) -> list[ReplyTime]:
    within = [
        ReplyTime(label=f"within {span(limit)}", within_seconds=limit, count=counts[f"first_reply_within:{limit}"])
        for limit in REPLY_TIMES
    ]
    longer = counts["first_reply_within:longer"]
    return [*within, ReplyTime(label=f"over {span(REPLY_TIMES[-1])}", within_seconds=None, count=longer)]


def span(seconds: int) -> str:
    if seconds >= 3600:
        return f"{round(seconds / 3600, 1):g} h"
    return f"{round(seconds / 60)} min" if seconds >= 60 else f"{seconds} s"


def _median(reply_times: list[ReplyTime]) -> str | None:
    left = sum(bucket.count for bucket in reply_times) / 2
    for bucket in reply_times:
        left -= bucket.count
        if bucket.count and left <= 0:
            return bucket.label
    return None


def _refunds(ledgers: list[DayLedger]) -> Refunds:
    amounts = (amount for ledger in ledgers for amount in ledger.by_tier.values())
    return Refunds(count=sum(ledger.refunds for ledger in ledgers), amount=sum(amounts, ZERO))


def _commonest(latest_first: Iterable[Unanswered]) -> list[Question]:
    questions = Questions()
    for record in islice(latest_first, MOST_UNANSWERED_READ):
        for text in record.questions:
            questions.add(text)
    return questions.commonest(QUESTIONS_SHOWN)
