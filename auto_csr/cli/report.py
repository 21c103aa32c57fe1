"""Commands that show how the agent has done, and how it would have done."""

from datetime import date, timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from auto_csr.cli.common import Json, Now, Stage, open_site, print_json, print_table, say
from csr_core.errors import BadInput, CsrError

if TYPE_CHECKING:
    from csr_agent.cases.report import Refunds, Report
    from csr_agent.config.settings import Settings

DEFAULT_DAYS = 30
DEFAULT_THREADS = 100

app = typer.Typer()


@app.command()
def report(
    days: Annotated[int | None, typer.Option(min=1, max=3660, help=f"Up to today. By default {DEFAULT_DAYS}.")] = None,
    since: Annotated[str | None, typer.Option(metavar="DATE", help="The first day, such as 2030-01-01.")] = None,
    until: Annotated[str | None, typer.Option(metavar="DATE", help="The last day. By default today.")] = None,
    stage: Stage = None,
    as_json: Json = False,
) -> None:
    """Show a period's figures: of real mail when there is any, or else of trials."""
    from csr_agent.cases.report import build_report

    if days and since:
        raise BadInput("Give --days or --since, not both")
    site = open_site(stage)
    last = _parse_date(until) if until else site.clock().date()
    first = _parse_date(since) if since else last - min(timedelta((days or DEFAULT_DAYS) - 1), last - date.min)
    figures = build_report(site.store, first, last, site.clock())
    if as_json:
        return print_json(figures)
    _print_totals(figures, site.config.settings)
    return _print_rankings(figures)


@app.command()
def replay(
    out: Annotated[Path, typer.Option(metavar="FILE", help="Where to write the HTML report.")],
    mbox: Annotated[Path | None, typer.Argument(help="Such as a Takeout export. By default Gmail is read.")] = None,
    threads: Annotated[
        int | None, typer.Option(min=1, help=f"Only the last so many. By default {DEFAULT_THREADS}, or a whole mbox.")
    ] = None,
    now: Now = None,
    stage: Stage = None,
    as_json: Json = False,
) -> None:
    """Run past mail through the agent, sending and changing nothing, and report its answers beside staff's."""
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    from auto_csr.replay import run

    if now and not mbox:
        raise BadInput("--now is only for trials, and this would read real mail")
    site, terminal = open_site(stage, now), Console(stderr=True)
    threads = threads or (None if mbox else DEFAULT_THREADS)
    with Progress(*Progress.get_default_columns(), MofNCompleteColumn(), console=terminal) as progress:
        figures = run.replay(site.agent.services, mbox, threads, out, site.clock() if now else None, progress)
    if as_json:
        print_json({"report": out, **figures})
    else:
        settled = f"{figures['settled']} of {figures['conversations']} conversations ({figures['settled_share']:.0%})"
        say(f"The agent would have settled {settled}. Nothing was sent or changed. The report is in {out}")
    if figures["failed"]:
        raise CsrError(f"{figures['failed']} messages could not be replayed: {figures['last_failure']}")


def _parse_date(text: str) -> date:
    try:
        return date.fromisoformat(text.strip())
    except ValueError:
        raise BadInput(f"{text!r} is not a date: write it like 2030-01-31") from None


def _print_totals(figures: "Report", settings: "Settings") -> None:
    from csr_agent.cases.report import span
    from csr_core.money import format_money

    def share(count: int) -> str:
        return f"{count} ({count / figures.conversations:.0%})" if count else "0"

    def paid(refunds: "Refunds") -> str:
        return f"{refunds.count}, for {format_money(refunds.amount, settings.currency, settings.locale)}"

    real, mean = figures.scope == "real", figures.mean_first_reply_seconds
    lines = {
        "Conversations": str(figures.conversations),
        "Settled": f"{share(figures.settled)}: no staff touch, then seven quiet days",
        "Too recent to tell": f"{share(figures.too_recent)}: answered alone in the last seven days",
        "Wrote again": share(figures.wrote_again),
        "Handed over": share(figures.handed_over),
        "Still waiting": share(figures.waiting),
        "Ignored": f"{figures.ignored}, not counted as conversations",
        "First reply": "none" if mean is None else f"half {figures.median_first_reply}, {span(mean)} on average",
        "Refunds": paid(figures.refunds) + ("" if real else " (no real money)"),
        "Mock shop refunds": f"{paid(figures.mock_refunds)} (trials included)" if figures.mock_refunds else "",
        "Model spend": format_money(figures.model_spend, "USD", settings.locale),
    }
    say(f"{'Real mail' if real else 'Trials (no real mail yet)'}, {figures.first} to {figures.last}", bold=True)
    for name, text in lines.items():
        if text:
            say(f" {name:<20}{text}")


def _print_rankings(figures: "Report") -> None:
    tables: dict[tuple[str, ...], list[tuple[object, ...]]] = {
        ("Now", "Conversations"): list(figures.outcomes.items()),
        ("Topic", "Conversations"): list(figures.topics.items()),
        ("Handed over for", "Conversations"): list(figures.causes.items()),
        ("Drafts on", "Sent unchanged", "Sent edited", "Not sent"): [
            (topic, drafts.unchanged, drafts.edited, drafts.unsent) for topic, drafts in figures.drafts.items()
        ],
        ("Asked", "Question that no help page answers"): [(each.count, each.text) for each in figures.unanswered],
    }
    for headers, rows in tables.items():
        if rows:
            say()
            print_table(headers, rows, empty="")
