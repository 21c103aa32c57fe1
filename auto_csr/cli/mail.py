"""Commands that set a shop up and run mail through it."""

import shlex
import sys
from pathlib import Path
from typing import Annotated

import typer

from auto_csr.cli.common import Json, Now, Stage, open_site, say
from auto_csr.cli.results import print_result

SAMPLES = Path(__file__).parent.parent / "samples"

app = typer.Typer()
gmail_app = typer.Typer(help="Connect the support inbox.", no_args_is_help=True)


@app.command()
def init(
    source: Annotated[
        Path | None, typer.Option("--from", metavar="DIR", help="A folder with shop.json and knowledge/.")
    ] = None,
) -> None:
    """Create the shop's home: settings, policy, help pages, templates and a mock shop."""
    from auto_csr.home import create_home

    site = open_site(local=True)
    create_home(site.environment.home, source, site.clock().date())
    say(f"{site.config.settings.name} is ready in {site.home}")


@app.command()
def process(
    paths: Annotated[list[Path], typer.Argument(help=".eml, .json and .mbox files, or folders of them.")],
    now: Now = None,
    as_json: Json = False,
) -> None:
    """Run mail files through the whole pipeline. Replies go to the home's outbox, never to a mailbox."""
    from auto_csr.trials import process_files

    failures = 0
    for result in process_files(open_site(now=now, local=True).agent, paths):
        if result["outcome"] in ("failed", "deferred"):
            failures += 1
            say(f"Error: {result['reason']}" + (f" ({result['source']})" if result["case"] else ""), err=True)
        if result["case"] or as_json or result["outcome"] != "failed":
            print_result(result, as_json=as_json)
    raise typer.Exit(1 if failures else 0)


@app.command()
def demo(
    home: Annotated[Path, typer.Option(help="The demo's own home, made afresh each time.")] = Path(".demo"),
) -> None:
    """Answer the sample emails in a sample shop."""
    from auto_csr.home import create_demo_home
    from auto_csr.trials import process_files

    site = open_site(local=True)
    site.environment.auto_csr_home = home
    create_demo_home(home, site.clock().date())
    command = f"AUTO_CSR_HOME={shlex.quote(str(home))} {shlex.quote(sys.argv[0])}"
    for result in process_files(site.agent, [SAMPLES]):
        if result["outcome"] in ("failed", "deferred"):
            say(f"Error: {result['reason']}", err=True)
            raise typer.Exit(1)
        print_result(result | {"source": Path(result["source"]).name}, as_json=False, command=command)
    say(f"The replies are in {home / 'outbox'}. To decide the waiting cases in your browser:")
    say(f"  {command} console --tier admin", bold=True)


@app.command()
def run(
    interval: Annotated[float, typer.Option(min=1, help="Seconds between polls.")] = 60,
    once: Annotated[bool, typer.Option("--once", help="Poll and answer once, then stop.")] = False,
) -> None:
    """Serve the connected Gmail inbox from this machine."""
    from auto_csr.serving import serve_inbox

    serve_inbox(lambda: open_site(local=True), interval, once=once, report=say)


@gmail_app.command()
def connect(
    client: Annotated[Path | None, typer.Option(help="The desktop OAuth client's JSON, from Google Cloud.")] = None,
    mode: Annotated[str | None, typer.Option(help="send or draft. Asked if not given.")] = None,
    browser: Annotated[bool, typer.Option(help="Open the consent page in a browser.")] = True,
    stage: Stage = None,
) -> None:
    """Sign in to Gmail. The agent starts from now and leaves earlier mail alone."""
    from csr_agent.config.controls import Mode
    from csr_core.errors import BadInput
    from email_poller.gmail.oauth import authorize
    from email_poller.poll import start_now

    site = open_site(stage)
    desk, services = site.desk, site.agent.services
    mode = mode or typer.prompt("Should replies be sent, or left as Gmail drafts? (send/draft)", default="draft")
    if mode not in (Mode.SEND, Mode.DRAFT):
        raise BadInput(f"The mode must be send or draft, not {mode!r}")
    authorize(site.secrets, client, open_browser=browser)
    desk.set_mode(Mode(mode), [])
    desk.set_mailbox(services.gmail.address())
    start_now(services.gmail, site.blobs, site.clock)
    say(f"Connected {services.gmail.address()} in {mode} mode.")
    if not site.deployment:
        say("Start answering with `auto-csr run`.")
