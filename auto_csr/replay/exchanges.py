"""What the agent would have made of each past message."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import datetime
from enum import StrEnum
from itertools import groupby

from pydantic import BaseModel

from auto_csr.replay.archive import Pair
from csr_agent.cases.files import load_turn
from csr_agent.cases.turn import Outcome, Turn
from csr_agent.services import Services
from csr_agent.store.records import Store
from csr_agent.store.sqlite import SqliteTable
from csr_agent.workflow.agent import Agent
from csr_agent.workflow.dry_run import scratch_agent, try_out
from csr_core.email import Email
from csr_core.vocabulary import Topic
from email_poller.mime.compose import reply_subject
from email_poller.mime.quotes import unquoted

SHOWN_CHARACTERS = 4000


class Verdict(StrEnum):
    SETTLED = "settled"
    ASKED = "asked"
    AWAITING_APPROVAL = "awaiting_approval"
    HANDED_OFF = "handed_off"
    IGNORED = "ignored"
    FAILED = "failed"


class Exchange(BaseModel):
    sender: str
    subject: str
    at: datetime | None
    text: str
    # The first message of a sender in a thread that needs a response.
    opens: bool
    topics: list[Topic]
    verdict: Verdict
    reason: str
    actions: list[str]
    unanswered: list[str]
    agent_reply: str
    staff_reply: str | None
    staff_replied_at: datetime | None


def replay_pairs(services: Services, pairs: Iterable[Pair], fixed_time: datetime | None) -> Iterator[Exchange]:
    now = services.clock()
    # As for a real mailbox, sample pages answer nothing. Today's notice says nothing of the past.
    settings = services.config.settings.model_copy(update={"notice": None})
    config = replace(services.config, settings=settings, pages=services.config.own_pages())
    with scratch_agent(replace(services, config=config)) as agent:
        for _, thread in groupby(pairs, key=lambda pair: pair.thread):
            subjects: dict[str, str] = {}
            for pair in thread:
                email, subject = pair.email, reply_subject(pair.email.subject).casefold()
                if subjects.get(pair.customer) == subject:
                    # A follow-up only repeats the subject, which would ask for the same thing again.
                    email = email.model_copy(update={"subject": ""})
                turn = _judge(agent, email, fixed_time or min(email.received_at or now, now))
                opens = pair.customer not in subjects and turn.outcome != Outcome.IGNORED
                if opens:
                    subjects[pair.customer] = subject
                yield _exchange(pair, turn, opens=opens)


def _judge(agent: Agent, email: Email, moment: datetime) -> Turn:
    """On an empty store: the customer never saw our earlier replies, and no cap or pretended return should count."""
    services = agent.services
    services.store, services.clock = Store(SqliteTable()), lambda: moment
    try_out(agent, email)
    turn = load_turn(services.store, email.id)
    if turn.reply:
        services.blobs.delete(turn.reply.path)
    return turn


def _exchange(pair: Pair, turn: Turn, *, opens: bool) -> Exchange:
    plan, staff = turn.plan, pair.staff_reply
    return Exchange(
        sender=pair.customer or pair.email.sender,
        subject=pair.email.subject[:300],
        at=pair.email.received_at,
        text=_clipped(turn.text),
        opens=opens,
        topics=(turn.understanding and turn.understanding.topics) or [Topic.OTHER],
        verdict=_verdict(turn),
        reason=turn.reason,
        actions=[f"{action.tool} {action.arguments['order_id']}" for action in plan.actions] if plan else [],
        unanswered=plan.unanswered if plan else [],
        agent_reply=turn.reply.text if turn.reply else "",
        staff_reply=_clipped(unquoted(staff.body)) if staff else None,
        staff_replied_at=staff.received_at if staff else None,
    )


def _verdict(turn: Turn) -> Verdict:
    if turn.outcome == Outcome.REPLIED:
        return Verdict.ASKED if turn.plan and turn.plan.asked else Verdict.SETTLED
    return Verdict(turn.outcome) if turn.outcome and turn.finished else Verdict.FAILED


def _clipped(text: str) -> str:
    return text if len(text) <= SHOWN_CHARACTERS else f"{text[:SHOWN_CHARACTERS]} […]"
