"""The switches that take effect at once, with no push or redeploy. They govern real mail, not trials."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from enum import StrEnum

from csr_agent.store.records import Record, Store
from csr_core.errors import MustWait
from csr_core.vocabulary import Topic

PAUSE_RECHECK = timedelta(minutes=30)


class Mode(StrEnum):
    """From the most cautious to the least."""

    SHADOW = "shadow"
    DRAFT = "draft"
    SEND = "send"


class Controls(Record):
    KIND = "controls"

    paused: bool = False
    mode: Mode = Mode.DRAFT
    topic_modes: dict[Topic, Mode] = {}
    # The connected Gmail address.
    mailbox: str = ""

    @classmethod
    def load(cls, store: Store) -> "Controls":
        return store.get_or_new(cls, "shop")

    def require_running(self, now: datetime) -> None:
        if self.paused:
            raise MustWait("Paused: nothing is sent or changed until `auto-csr resume`", now + PAUSE_RECHECK)

    def mode_for(self, topics: Sequence[Topic]) -> Mode:
        modes = [self.topic_modes.get(topic, self.mode) for topic in topics]
        return min(modes, key=list(Mode).index, default=self.mode)
