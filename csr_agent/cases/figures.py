"""Running totals for each day, kept in step with the cases so that no report reads them all."""

from collections import Counter
from datetime import UTC, datetime

from csr_agent.cases.case import QUIET_PERIOD, WAITING, Case, State
from csr_agent.cases.threads import Sender, sender_id
from csr_agent.store.records import Record, Store
from csr_agent.store.table import Index, Place
from csr_core.vocabulary import Topic

# Upper ends, in seconds.
REPLY_TIMES = (60, 120, 300, 900, 3600, 4 * 3600, 24 * 3600)


class DayFigures(Record):
    """The tallies of the cases opened on one UTC day. Its id is the scope and the day."""

    KIND = "day-figures"
    counts: dict[str, int] = {}

    def places(self) -> dict[Index, Place]:
        scope, _, day = self.id.partition(" ")
        return {Index.TIME: Place(scope, day)}


class Unanswered(Record):
    """Questions that no help page answered. Its id is the turn's."""

    KIND = "unanswered"
    scope: str
    at: datetime
    questions: list[str]

    def places(self) -> dict[Index, Place]:
        return {Index.TIME: Place(self.scope, self.at.astimezone(UTC).date().isoformat())}


def hour_of(moment: datetime) -> str:
    return f"{moment.astimezone(UTC):%Y-%m-%dT%H}"


def tally(case: Case) -> dict[str, int]:
    if case.status == State.NEW and not case.counted:
        return {}
    if case.state == State.IGNORED:
        return {"ignored": 1}
    if case.via == "outbound" and not case.last_message:
        return {}
    marks = ["conversations", f"state:{case.status}", *(f"topic:{topic}" for topic in case.topics)]
    alone = case.status == State.ANSWERED and not (case.staff_touched or case.cause or case.asked)
    if case.wrote_again:
        marks.append("wrote_again")
    elif alone and case.last_reply_at:
        # Nothing happens to a case that stays quiet, so its mark says when it will have been quiet for long enough.
        marks.append(f"settles:{hour_of(case.last_reply_at + QUIET_PERIOD)}")
    if case.status in WAITING or case.status == State.DEFERRED:
        marks.append("waiting")
    if case.cause:
        marks += ["handed_over", f"cause:{case.cause}"]
    if case.draft_fate:
        marks += [f"draft_{case.draft_fate}:{topic}" for topic in case.topics or [Topic.OTHER]]
    if not case.first_reply_at:
        return dict.fromkeys(marks, 1)
    seconds = max(int((case.first_reply_at - case.opened_at).total_seconds()), 0)
    within = next((limit for limit in REPLY_TIMES if seconds <= limit), "longer")
    return dict.fromkeys([*marks, "first_replies", f"first_reply_within:{within}"], 1) | {
        "first_reply_seconds": seconds
    }


def note_contact(store: Store, case: Case, at: datetime) -> list[Record]:
    """Writing again within a week, even in another thread, means that the sender's last case was not settled."""
    sender = store.get_or_new(Sender, sender_id(case.scope, case.customer))
    if not case.customer or sender.last_case == case.id:
        return []
    earlier = store.get(Case, sender.last_case) if sender.last_case else None
    sender.last_case = case.id
    if earlier is None or earlier.last_reply_at is None or at - earlier.last_reply_at > QUIET_PERIOD:
        return [sender]
    earlier.wrote_again = True
    return [sender, earlier]


def recount(store: Store, *records: Record) -> list[Record]:
    """The days whose figures change because these cases now count differently."""
    days: dict[str, DayFigures] = {}
    for case in (record for record in records if isinstance(record, Case)):
        if (now := tally(case)) != case.counted:
            day_id = f"{case.scope} {case.opened_at.astimezone(UTC).date()}"
            day = days[day_id] = days.get(day_id) or store.get_or_new(DayFigures, day_id)
            counts = Counter(day.counts)
            counts.update(now)
            counts.subtract(case.counted)
            day.counts, case.counted = dict(+counts), now
    return list(days.values())
