"""Runs mail files through the agent, one after another."""

import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from csr_agent.cases.files import load_case, load_turn
from csr_agent.cases.turn import Outcome, Turn
from csr_agent.workflow.agent import Agent
from csr_core.errors import CsrError
from email_categorizer.labels import MAX_CHARACTERS
from email_poller.files import BadFile, MailFile, read_mail
from email_poller.mime.author import address_of
from email_poller.mime.quotes import split_quotes

# How long another process may hold a case before it is taken to have been killed.
PATIENCE_SECONDS = 10


def process_files(agent: Agent, paths: Iterable[Path]) -> Iterator[dict[str, Any]]:
    for mail in read_mail(paths):
        try:
            turn = _failure(mail.error) if isinstance(mail, BadFile) else _process(agent, mail)
        except CsrError as error:
            turn = _failure(f"{mail.source}: {error}")
        if isinstance(mail, MailFile) and len(turn.text) > MAX_CHARACTERS:
            # A turn keeps only as much as the model reads.
            turn.text = split_quotes(mail.email.body).new
        yield result_of(turn, mail.source)


def result_of(turn: Turn, source: str) -> dict[str, Any]:
    sender, subject = (address_of(turn.email.sender), turn.email.subject) if turn.email else ("", "")
    return {"source": source, "from": sender, "subject": subject, "text": turn.text, **turn.result()}


def _process(agent: Agent, mail: MailFile) -> Turn:
    email, store = mail.email, agent.services.store
    if email.sent:
        return Turn(id=email.id, email=email, outcome=Outcome.IGNORED, reason="Sent by the shop")
    agent.services.inbox.add(email, mail.raw)
    for case_id in agent.take_in(email):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while load_case(store, case_id).worker and time.monotonic() < deadline:
            time.sleep(0.1)
        agent.work(case_id, force=True)
    return load_turn(store, email.id)


def _failure(reason: str) -> Turn:
    return Turn(id="", outcome=Outcome.FAILED, reason=reason)
