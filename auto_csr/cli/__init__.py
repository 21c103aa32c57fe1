"""The `auto-csr` command. Each command imports what it needs when it runs, so that the others start quickly."""

import sys

import typer

from auto_csr.cli import aws, cases, categorizer, chat, console, mail, report, shop, staff
from auto_csr.cli.common import say
from csr_core.errors import CsrError

app = typer.Typer(
    help="An AI customer-service agent for a shop's support inbox.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
app.add_typer(mail.app)
app.add_typer(console.app)
app.add_typer(staff.app)
app.add_typer(chat.app)
app.add_typer(report.app)
app.add_typer(aws.app)
app.add_typer(cases.app, name="cases")
app.add_typer(mail.gmail_app, name="gmail")
app.add_typer(shop.app, name="shop")
app.add_typer(categorizer.app, name="categorizer")


def main() -> None:
    try:
        app()
    except (CsrError, OSError) as error:
        choices = getattr(error, "choices", None)
        say(f"Error: {error}" + (f". You can choose {', or '.join(choices)}" if choices else ""), err=True)
        sys.exit(1)
