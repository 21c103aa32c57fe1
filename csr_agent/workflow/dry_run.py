"""Shows what the agent would do, keeping nothing and changing nothing."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from csr_agent.cases.files import load_turn
from csr_agent.services import Services
from csr_agent.store.records import Store
from csr_agent.store.sqlite import SqliteTable
from csr_agent.workflow.agent import Agent
from csr_core.blobs import FolderBlobs
from csr_core.email import Email, Origin


@contextmanager
def scratch_agent(services: Services) -> Iterator[Agent]:
    """Reads the same shop, but keeps its cases and replies in a folder that is then removed."""
    with TemporaryDirectory() as folder:
        store, blobs = Store(SqliteTable(Path(folder, "cases.db"))), FolderBlobs(Path(folder))
        yield Agent(replace(services, store=store, blobs=blobs, notify=None, dry_run=True))


def try_out(agent: Agent, email: Email) -> dict[str, Any]:
    for case_id in agent.take_in(email.model_copy(update={"origin": Origin.FILE})):
        agent.work(case_id, force=True)
    return load_turn(agent.services.store, email.id).result()


def dry_run(services: Services, email: Email) -> dict[str, Any]:
    with scratch_agent(services) as agent:
        return try_out(agent, email)
