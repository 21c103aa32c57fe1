"""The words that code puts around a supervisor's own."""

from typing import NamedTuple

from csr_agent.cases.case import Case
from csr_agent.config.bundle import Config
from csr_agent.planning.wording import Wording
from email_writer.brief import point


class Letter(NamedTuple):
    greeting: str
    # What the customer is told of each proposed action, once it has been done.
    added: list[str]
    rejection: str


def letter_for(case: Case, config: Config) -> Letter:
    wording, render = Wording(config.settings), config.templates.render
    proposed = case.proposal.actions if case.proposal else []
    done = (action.model_copy(update={"status": "done", "reference": "…"}) for action in proposed)
    return Letter(
        greeting=render(point("greeting", first_name=case.first_name)),
        added=[render(wording.action(action)) for action in done],
        rejection=render(point("rejected")),
    )
