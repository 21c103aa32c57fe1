"""Options and output that the commands share."""

import getpass
import json
import logging
import re
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Annotated, Any

import typer

from csr_core.errors import BadInput

if TYPE_CHECKING:
    from auto_csr.site import Site

Json = Annotated[bool, typer.Option("--json", help="Print only JSON Lines.")]
Tier = Annotated[str | None, typer.Option(help="Your tier. By default PERMISSION_TIER, or basic.")]
Now = Annotated[str | None, typer.Option(metavar="TIME", help="The clock of a trial, such as 2030-01-31T12:00:00Z.")]
Stage = Annotated[str | None, typer.Option(help="Work on this AWS deployment. By default AUTO_CSR_STAGE, or none.")]

# Mail must not be able to drive the terminal.
CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def open_site(stage: str | None = None, now: str | None = None, *, local: bool = False) -> "Site":
    from auto_csr.site import Environment, Site
    from csr_core.secrets import SHOPIFY

    site = Site(Environment.read())
    logging.basicConfig(level=logging.ERROR, format="%(levelname)s %(message)s")
    # Ours alone: at DEBUG the SDKs would log mail and tokens.
    for package in ("auto_csr", "csr_agent", "email_categorizer", "email_poller", "email_writer"):
        logging.getLogger(package).setLevel(site.environment.log_level)
    if (stage := stage or site.environment.auto_csr_stage) and not local:
        from auto_csr.deploy.stacks import find_deployment

        site.deployment = find_deployment(stage)
    if now:
        if site.deployment or site.secrets.get(SHOPIFY):
            raise BadInput("--now is only for trials on this machine's mock shop")
        moment = parse_time(now)
        site.clock = lambda: moment
    return site


def parse_time(text: str) -> datetime:
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        raise BadInput(f"{text!r} is not a time: write it like 2030-01-31T12:00:00Z") from None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def parse_address(text: str) -> str:
    from pydantic import TypeAdapter, ValidationError

    from csr_agent.config.settings import Address

    try:
        return TypeAdapter(Address).validate_python(text.strip())
    except ValidationError:
        raise BadInput(f"{text!r} is not an email address") from None


def who(site: "Site") -> str:
    if site.deployment:
        from csr_core.aws import aws_errors, client

        with aws_errors("find out who you are"):
            return str(client("sts").get_caller_identity()["Arn"])
    return getpass.getuser()


def say(text: str = "", **style: Any) -> None:
    typer.secho(CONTROL_CHARACTERS.sub("", text), **style)


def print_json(record: object, *, indent: int | None = None) -> None:
    from pydantic_core import to_jsonable_python

    print(json.dumps(to_jsonable_python(record), indent=indent), flush=True)


def print_table(headers: Sequence[str], rows: Iterable[Sequence[object]], *, empty: str) -> None:
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    first, *others = headers
    table = Table(Column(first, no_wrap=True), *(Column(name, overflow="fold") for name in others), box=None)
    for row in rows:
        table.add_row(*(Text(CONTROL_CHARACTERS.sub("", str(cell))) for cell in row))
    console = Console()
    console.width = console.width if console.is_terminal else 200
    console.print(table if table.rows else empty)
