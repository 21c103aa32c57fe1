"""Times the console's pages with 1,000 cases and with 100,000, in one run.

python -m benchmarks.console
"""

import time
from collections.abc import Callable, Iterator
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import NamedTuple

from auto_csr.console.app import create_app
from auto_csr.console.backend import Backend, Staff
from auto_csr.console.sessions import LinkSignIn
from auto_csr.home import create_home
from auto_csr.site import Environment, Site
from auto_csr.trials import process_files
from csr_agent.authority.audit import read_audit
from csr_agent.cases.case import Case
from csr_agent.cases.figures import Unanswered, recount
from csr_agent.cases.files import latest_cases, load_turn
from csr_agent.store.records import Record
from csr_agent.workflow.dry_run import dry_run

SAMPLES = Path(__file__).parent.parent / "auto_csr" / "samples"
NOW = datetime(2030, 3, 5, 12, tzinfo=UTC)
# Both stores cover the overview's whole period, so the larger has a hundred times the mail on every day.
PERIOD = timedelta(days=30)
CASES_PER_CUSTOMER = 4
BATCH = 1000
PAGES = {
    "queue": "/",
    "case": "/cases/c_1f4",
    "overview": "/overview",
    "search by address": "/?q=customer7@mail.example",
    "search by words, no match": "/?q=zeppelin",
    "audit": "/audit",
}


class Row(NamedTuple):
    page: str
    small_ms: float
    large_ms: float

    @property
    def ratio(self) -> float:
        return self.large_ms / self.small_ms


def measure(small: int = 1000, large: int = 100_000, repeats: int = 31) -> list[Row]:
    """Each figure is the median CPU time of a whole request on SQLite. The two stores take turns."""
    with TemporaryDirectory() as folder:
        consoles = [_console(_filled(Path(folder, name), size)) for name, size in (("small", small), ("large", large))]
        rows = []
        for page, path in PAGES.items():
            turns = [[time_request(path) for time_request in consoles] for _ in range(repeats)]
            rows.append(Row(page, *map(median, zip(*turns, strict=True))))
        return rows


def _filled(home: Path, size: int) -> Site:
    """Runs the sample emails through the agent, then copies their cases with their turns and audit entries."""
    create_home(home, None, NOW.date())
    site = Site(Environment(auto_csr_home=home), lambda: NOW)
    list(process_files(site.agent, [SAMPLES]))
    samples = sorted(latest_cases(site.store), key=lambda case: case.subject)
    parts = {case.id: _parts_of(site, case) for case in samples}
    for start in range(len(samples), size, BATCH):
        records: list[Record] = []
        for number in range(start, min(start + BATCH, size)):
            sample = samples[number % len(samples)]
            records += _copy(sample, parts[sample.id], number, NOW - PERIOD * number / size)
        site.store.commit(*records, *recount(site.store, *records))
    return site


def _parts_of(site: Site, case: Case) -> list[Record]:
    questions = filter(None, (site.store.get(Unanswered, turn_id) for turn_id in case.turns))
    entries = (entry for entry in read_audit(site.store) if entry.case == case.id)
    return [*(load_turn(site.store, turn_id) for turn_id in case.turns), *questions, *entries]


def _copy(sample: Case, parts: list[Record], number: int, at: datetime) -> Iterator[Record]:
    case_id, customer = f"c_{number:x}", f"customer{number // CASES_PER_CUSTOMER}@mail.example"
    turns = [f"{turn_id}-{number}" for turn_id in sample.turns]
    times = ("opened_at", "updated_at", "first_reply_at", "last_reply_at", "due_at", "remind_at")
    moved = {name: was + (at - NOW) for name in times if (was := getattr(sample, name))}
    fresh = {"id": case_id, "customer": customer, "turns": turns, "last_message": turns[-1], "counted": {}}
    yield sample.model_copy(update=moved | fresh | {"version": 0})
    for part in parts:
        yield part.model_copy(update={"id": f"{part.id}-{number}", "case": case_id, "at": at, "version": 0})


def _console(site: Site) -> Callable[[str], float]:
    try_out = partial(dry_run, site.agent.services)
    backend = Backend(site.store, site.blobs, site.config, site.clock, site.desk.wake, try_out)
    client = create_app(lambda: backend, LinkSignIn(Staff("sam", "admin"), "token", 0)).test_client()
    client.get("/?token=token")

    def time_request(path: str) -> float:
        started = time.thread_time()
        status = client.get(path).status_code
        assert status == 200, f"{path} answered {status}"
        return 1000 * (time.thread_time() - started)

    return time_request


if __name__ == "__main__":
    print(f"{'page':26}{'1,000 (ms)':>12}{'100,000 (ms)':>14}{'ratio':>7}")
    for row in measure():
        print(f"{row.page:26}{row.small_ms:12.1f}{row.large_ms:14.1f}{row.ratio:7.2f}")
