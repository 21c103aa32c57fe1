"""What the console is wired to, and who is using it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple, cast

from flask import g

from csr_agent.cases.desk import Desk
from csr_agent.config.bundle import Config
from csr_agent.store.records import Store
from csr_core.blobs import Blobs
from csr_core.clock import Clock
from csr_core.email import Email


@dataclass(frozen=True)
class Backend:
    """No shop, model or mailbox: the console stores decisions, and the agent carries them out."""

    store: Store
    blobs: Blobs
    config: Config
    clock: Clock
    wake: Callable[[str], None]
    dry_run: Callable[[Email], dict[str, Any]]
    # Where responses are limited in size: a short-lived link to a blob, given its key and Content-Disposition.
    link_to: Callable[[str, str], str] | None = None

    @property
    def desk(self) -> Desk:
        return Desk(self.store, self.config.policy, self.clock, self.wake)


class Staff(NamedTuple):
    who: str
    tier: str


def backend() -> Backend:
    return cast(Backend, g.backend)


def staff() -> Staff:
    return cast(Staff, g.staff)
