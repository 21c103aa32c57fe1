"""Commands that deploy to AWS and look after a deployment."""

from datetime import timedelta
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from auto_csr.cli.common import Json, open_site, parse_address, print_json, print_table, say
from auto_csr.cli.results import print_result

if TYPE_CHECKING:
    from auto_csr.deploy.stacks import Stage

StageName = Annotated[str | None, typer.Option("--stage", help="The deployment. By default AUTO_CSR_STAGE, or prod.")]

app = typer.Typer()
config_app = typer.Typer(help="Change a deployment's settings without a redeploy.", no_args_is_help=True)
staff_app = typer.Typer(help="Say who may sign in to a deployment's console.", no_args_is_help=True)
app.add_typer(config_app, name="config")
app.add_typer(staff_app, name="staff")


class Part(StrEnum):
    AGENT = "agent"
    POLLER = "poller"
    CONSOLE = "console"
    CATEGORIZER = "categorizer"


@app.command()
def package(out: Annotated[Path, typer.Option(metavar="DIR")] = Path("dist")) -> None:
    """Build the Lambdas' zips and the model archive."""
    from auto_csr.deploy.deploying import build_artifacts

    build_artifacts(open_site(local=True), out, say)


@app.command()
def deploy(
    stage: StageName = None,
    choices: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="NAME=VALUE", help="Such as AlarmEmail, PollInterval or InstanceType. Kept."),
    ] = None,
    artifacts: Annotated[Path | None, typer.Option("--from", metavar="DIR", help="What `package` built.")] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show the change sets and stop.")] = False,
    replace_openai_key: Annotated[
        bool, typer.Option("--replace-openai-key", help="Store OPENAI_API_KEY over the deployment's key.")
    ] = False,
) -> None:
    """Create or update the deployment on AWS, from the home."""
    from auto_csr.deploy.deploying import Deploy
    from auto_csr.deploy.rollout import parse_choices

    chosen = parse_choices(choices or [])
    Deploy(open_site(local=True), _stage(stage), say, chosen, artifacts, dry_run, replace_openai_key).run()


@app.command()
def destroy(
    stage: StageName = None,
    delete_data: Annotated[bool, typer.Option("--delete-data", help="Also the mail, cases and secrets.")] = False,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask.")] = False,
) -> None:
    """Remove the functions, the endpoint and the console. The data stays, for a later deploy."""
    from auto_csr.deploy import rollout

    target = _stage(stage)
    bucket = target.data["MailBucket"]
    if not yes:
        extent = ", with all its mail, cases and secrets, for good" if delete_data else ""
        typer.confirm(f"Remove the deployment {target.name}{extent}?", abort=True)
    rollout.destroy(target, say, with_data=delete_data)
    say("Removed." if delete_data else f"Removed. The mail in {bucket}, the cases and the secrets are kept.")


@config_app.command()
def push(stage: StageName = None) -> None:
    """Send the home's settings, policy, help pages and templates. They apply within a minute."""
    from auto_csr.deploy.contents import checked_bundle, push_config

    push_config(checked_bundle(open_site(local=True).home), _stage(stage).deployment, say)


@app.command()
def doctor(stage: StageName = None, as_json: Json = False) -> None:
    """Check a deployment's connections and permissions, and name each fix."""
    from auto_csr.deploy.doctor import Doctor

    failed = False
    for finding in Doctor(open_site(local=True), _stage(stage)).examine():
        failed |= finding.verdict == "failed"
        if as_json:
            print_json(finding._asdict())
        else:
            colour = {"advice": "yellow", "failed": "red"}.get(finding.verdict)
            say(f"{finding.verdict:<8}{finding.check:<11}{finding.detail}", fg=colour)
    raise typer.Exit(1 if failed else 0)


@app.command()
def status(stage: StageName = None, as_json: Json = False) -> None:
    """Show a deployment's last poll, its queue and the waiting cases."""
    from auto_csr.deploy import running

    facts = running.status(_stage(stage))
    if as_json:
        return print_json(facts)
    polled = facts["last_poll"] and f"{facts['last_poll']:%Y-%m-%d %H:%M %Z}"
    facts |= {"last_poll": polled, "paused": "yes" if facts["paused"] else "no", "alarms": ", ".join(facts["alarms"])}
    for name, value in facts.items():
        say(f"{name.replace('_', ' '):<14}{'none' if value in (None, '') else value}")
    return None


@app.command()
def logs(
    part: Annotated[Part, typer.Argument()] = Part.AGENT,
    minutes: Annotated[int, typer.Option(min=1, max=10**6, help="How far back to start.")] = 30,
    follow: Annotated[bool, typer.Option("--follow", "-f", help="Keep printing new lines.")] = False,
    stage: StageName = None,
    as_json: Json = False,
) -> None:
    """Print the log of one part of a deployment."""
    from auto_csr.deploy.running import read_logs
    from csr_core.clock import system_clock

    for at, line in read_logs(_stage(stage), part, system_clock() - timedelta(minutes=minutes), follow=follow):
        if as_json:
            print_json({"at": at, "message": line})
        else:
            say(f"{at:%Y-%m-%d %H:%M:%S}  {line}")


@app.command()
def redrive(stage: StageName = None) -> None:
    """Give the dead letters to the agent again."""
    from auto_csr.deploy import running

    say(f"Queued {running.redrive(_stage(stage))} again.")


@app.command()
def post_test_email(
    path: Annotated[Path | None, typer.Argument(metavar="[FILE]", help="A .json or .eml file.")] = None,
    stage: StageName = None,
    as_json: Json = False,
) -> None:
    """Upload a test email to a deployment and print what the agent made of it. Nothing is sent."""
    from auto_csr.deploy.running import TEST_EMAIL, post_email
    from auto_csr.trials import result_of

    target, path = _stage(stage), path or TEST_EMAIL
    result = result_of(post_email(target, path), path.name)
    print_result(result, as_json=as_json, command=f"AUTO_CSR_STAGE={target.name} auto-csr")
    raise typer.Exit(1 if result["outcome"] in ("failed", "deferred") else 0)


@staff_app.command()
def add(
    address: str, tier: Annotated[str, typer.Option(help="One of the policy's.")] = "basic", stage: StageName = None
) -> None:
    """Invite someone by email, or change their tier."""
    from auto_csr.deploy.staff import Roster

    address = parse_address(address)
    invited = Roster(_stage(stage)).add(address, tier)
    say(f"{address} is {tier}. " + ("An invitation is on its way." if invited else "It applies within an hour."))


@staff_app.command()
def remove(address: str, stage: StageName = None) -> None:
    """Take someone off the staff."""
    from auto_csr.deploy.staff import Roster

    Roster(_stage(stage)).remove(parse_address(address))
    say("Removed. A session that is open ends within an hour.")


@staff_app.command("list")
def list_staff(stage: StageName = None, as_json: Json = False) -> None:
    """List the staff and their tiers."""
    from auto_csr.deploy.staff import Roster

    members = Roster(_stage(stage)).members()
    if as_json:
        for member in members:
            print_json(member._asdict())
    else:
        rows = [(address, tier, "active" if signed_in else "invited") for address, tier, signed_in in members]
        print_table(["Address", "Tier", "State"], rows, empty="Nobody yet: run `auto-csr staff add ADDRESS`.")


def _stage(name: str | None) -> "Stage":
    from auto_csr.deploy.stacks import PROD, Stage
    from auto_csr.site import Environment

    return Stage(name if name is not None else Environment.read().auto_csr_stage or PROD)
