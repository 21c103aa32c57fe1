"""`auto-csr categorizer`: serve, train and score the model."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from auto_csr.cli.common import Json
from csr_core.errors import BadInput, CsrError

if TYPE_CHECKING:
    from email_categorizer.training.evaluation import Report

app = typer.Typer(help="Serve, train and score the FLAN-T5 categorizer.", no_args_is_help=True)

Mail = Annotated[list[Path], typer.Argument(help="Labelled JSON Lines files, or folders of them.")]
HeadsFile = Annotated[Path | None, typer.Option(help="By default the shop's own heads, or else the shipped ones.")]


@app.command()
def serve(port: Annotated[int, typer.Option(min=1, max=65535)] = 8080, heads: HeadsFile = None) -> None:
    """Answer SageMaker's /ping and /invocations on loopback."""
    from waitress.server import create_server

    from email_categorizer.prepare import local_handler
    from email_categorizer.server import create_app

    handler = local_handler(heads or _own_heads())
    try:
        server = create_server(create_app(handler), host="127.0.0.1", port=port)
    except OSError as error:
        raise BadInput(f"Cannot listen on port {port}: {error.strerror}") from error
    typer.echo(f"Serving http://127.0.0.1:{port}/invocations", err=True)
    server.run()


@app.command()
def train(
    mail: Mail,
    out: Annotated[Path | None, typer.Option(help="Where to write the heads. By default, the shop's home.")] = None,
    shipped_examples: Annotated[bool, typer.Option(help="Also learn from the mail that ships with auto-csr.")] = True,
    epochs: Annotated[int, typer.Option(min=1, help="Passes over the mail.")] = 5,
    as_json: Json = False,
) -> None:
    """Train heads on labelled mail, and print their figures on a held-out tenth."""
    from auto_csr.site import Environment
    from csr_core.files import write_private
    from email_categorizer.training.dataset import SHIPPED_EXAMPLES, read_examples
    from email_categorizer.training.train import train_heads

    own, shipped = read_examples(mail), read_examples([SHIPPED_EXAMPLES]) if shipped_examples else []
    out = out or Environment.read().heads
    heads, report = train_heads(own, shipped, epochs)
    try:
        write_private(out, heads.to_bytes())
    except OSError as error:
        raise BadInput(f"Cannot write {out}: {error.strerror}") from error
    _print(report, as_json)
    typer.echo(f"Wrote {out}", err=True)


@app.command("eval")
def score(
    mail: Mail,
    heads: HeadsFile = None,
    min_accuracy: Annotated[float, typer.Option(min=0, max=1, help="Fail below this share of right categories.")] = 0,
    max_ignored: Annotated[float, typer.Option(min=0, max=1, help="Fail above this share of customers ignored.")] = 1,
    as_json: Json = False,
) -> None:
    """Score the model on labelled mail."""
    from email_categorizer.client import Categorizer
    from email_categorizer.training.dataset import read_examples
    from email_categorizer.training.evaluation import evaluate

    categorizer = Categorizer.in_process(heads or _own_heads())
    report = evaluate([(each, categorizer.categorize(*each.unmarked)) for each in read_examples(mail)])
    _print(report, as_json)
    if report.accuracy < min_accuracy:
        raise CsrError(f"Accuracy is {report.accuracy:.1%}, below {min_accuracy:.1%}")
    if (report.customers_ignored or 0) > max_ignored:
        raise CsrError(f"{report.customers_ignored:.1%} of customers would be ignored, above {max_ignored:.1%}")


def _own_heads() -> Path | None:
    from auto_csr.site import Environment

    return Environment.read().own_heads


def _print(report: "Report", as_json: bool) -> None:
    from rich.console import Console
    from rich.table import Table

    if as_json:
        typer.echo(report.model_dump_json())
        return
    console = Console(highlight=False)
    kinds = {"Category": report.categories, "Topic": report.topics, "Flag": report.flags, "Mark": report.marks}
    for kind, labels in kinds.items():
        table = Table(kind, "Examples", "Precision", "Recall")
        for name, figures in labels.items():
            table.add_row(name, str(figures.examples), _percent(figures.precision), _percent(figures.recall))
        if labels:
            console.print(table)
    confusion = Table("Labelled ↓  Predicted →", *report.confusion)
    for due, given in report.confusion.items():
        confusion.add_row(due, *map(str, given.values()))
    console.print(confusion)
    console.print(f"Right category: {_percent(report.accuracy)} of {report.messages:,} messages")
    console.print(f"Customers ignored: {_percent(report.customers_ignored)}")
    console.print(f"Customers doubtful: {_percent(report.customers_doubtful)}")
    console.print(f"Spam ignored: {_percent(report.spam_ignored)}")


def _percent(share: float | None) -> str:
    return "-" if share is None else f"{share:.1%}"
