"""Runs past mail through the agent, sending and changing nothing, and writes the report."""

from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from datetime import datetime
from pathlib import Path
from tempfile import NamedTemporaryFile, TemporaryFile
from typing import IO, Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from rich.progress import Progress

from auto_csr.replay.archive import Archive
from auto_csr.replay.exchanges import Exchange, Verdict, replay_pairs
from auto_csr.replay.summary import Summary
from csr_agent.services import Services
from csr_agent.workflow.intake import known_senders
from csr_core.email import Email
from csr_core.errors import BadInput
from email_poller.files import BadFile, read_mail
from email_poller.mime.tree import parse_head

# So many failures in a row mean that the shop or the model is down.
MOST_FAILURES = 10


def replay(
    services: Services,
    mbox: Path | None,
    threads: int | None,
    out: Path,
    fixed_time: datetime | None,
    progress: Progress,
) -> dict[str, Any]:
    """With no mbox, reads the last `threads` of the connected mailbox. Returns the report's figures."""
    if out.exists() and (not out.is_file() or (mbox and mbox.exists() and out.samefile(mbox))):
        raise BadInput(f"The report cannot replace {out}: name another file")
    summary, failures = Summary(), 0
    archive = Archive(known_senders(services), services.clock())
    with closing(archive), _private_file(out) as page, TemporaryFile("w+", encoding="utf-8") as spool:
        for email, delivered_to in progress.track(_past_mail(services, mbox, threads), description="Reading"):
            archive.add(email, delivered_to)
        archive.sort()
        total = archive.count(threads)
        exchanges = replay_pairs(services, archive.pairs(threads), fixed_time)
        for exchange in progress.track(exchanges, total, description="Replaying"):
            summary.add(exchange)
            print(exchange.model_dump_json(), file=spool)
            failures = failures + 1 if exchange.verdict == Verdict.FAILED else 0
            if failures == MOST_FAILURES:
                break
        figures = summary.figures() | {"not_reached": total - summary.messages.total()}
        spool.seek(0)
        source = mbox.name if mbox else f"The last {threads} Gmail threads"
        page.writelines(_render(services, source, fixed_time, figures, map(Exchange.model_validate_json, spool)))
    return figures


def _past_mail(services: Services, mbox: Path | None, threads: int | None) -> Iterator[tuple[Email, str]]:
    """Each message, and the mailbox that it was delivered to."""
    if mbox is None:
        address = services.gmail.address()
        yield from ((email, address) for thread in services.gmail.recent_threads(threads or 0) for email in thread)
        return
    for mail in read_mail([mbox]):
        if isinstance(mail, BadFile):
            raise BadInput(mail.error)
        yield mail.email, parse_head(mail.raw or b"").get("delivered-to", "")


def _render(
    services: Services, source: str, fixed_time: datetime | None, figures: dict[str, Any], exchanges: Iterable[Exchange]
) -> Iterator[str]:
    pages = Environment(loader=FileSystemLoader(Path(__file__).parent), autoescape=True, undefined=StrictUndefined)
    config = services.config
    return pages.get_template("report.html").generate(
        shop=config.settings.name,
        real_shop=services.shop.real,
        read_only=not services.shop.writable,
        sample_pages=len(config.pages) - len(config.own_pages()),
        source=source,
        made=services.clock(),
        fixed_time=fixed_time,
        figures=figures,
        exchanges=exchanges,
    )


@contextmanager
def _private_file(path: Path) -> Iterator[IO[str]]:
    """Opened before the work, so that a bad path fails at once. It appears whole or not at all."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = NamedTemporaryFile("w", encoding="utf-8", dir=path.parent, prefix=".", delete=False)  # noqa: SIM115
    except OSError as error:
        raise BadInput(f"Cannot write {path}: {error.strerror}") from error
    try:
        with draft:
            yield draft.file
        Path(draft.name).replace(path)
    finally:
        Path(draft.name).unlink(missing_ok=True)
