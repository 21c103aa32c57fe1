"""Staff's commands beside the queue: tools, the audit log, erasure and the switches."""

from itertools import islice
from typing import Annotated

import typer

from auto_csr.cli.common import Json, Now, Stage, Tier, open_site, parse_time, print_json, print_table, say, who
from csr_core.errors import BadInput
from csr_core.vocabulary import Topic

app = typer.Typer()


@app.command()
def tool(
    name: Annotated[str, typer.Argument(help="Such as lookup_order or process_refund.")],
    pairs: Annotated[list[str] | None, typer.Argument(metavar="KEY=VALUE...")] = None,
    tier: Tier = None,
    key: Annotated[str | None, typer.Option(help="Makes a repeat of this change return its first result.")] = None,
    now: Now = None,
    stage: Stage = None,
    as_json: Json = False,
) -> None:
    """Call one governed tool."""
    from csr_agent.authority.audit import Caller
    from csr_agent.authority.rules import Denied
    from csr_agent.cases.threads import digest
    from csr_agent.config.controls import Controls

    arguments = _arguments(pairs or [])
    site = open_site(stage, now)
    if now and name == "send_customer_email" and Controls.load(site.store).mailbox:
        raise BadInput("--now is only for trials, and this would send real mail")
    caller = Caller(who=who(site), tier=tier or site.environment.permission_tier)
    try:
        result = site.agent.gate().call(
            caller, name, arguments, key=key and digest(key, name, sorted(arguments.items()))
        )
    except Denied as denial:
        if as_json:
            print_json({"tool": name, "status": "denied", "reason": str(denial), "choices": denial.choices})
        raise
    print_json(result, indent=None if as_json else 2)


@app.command()
def audit(
    who_: Annotated[str | None, typer.Option("--who")] = None,
    tier: str | None = None,
    tool: str | None = None,
    verdict: Annotated[str | None, typer.Option(help="allowed, approved, denied, done or refused.")] = None,
    order: str | None = None,
    case: str | None = None,
    since: Annotated[str | None, typer.Option(metavar="TIME")] = None,
    limit: Annotated[int | None, typer.Option(min=1, help="By default 50, or all with --json.")] = None,
    stage: Stage = None,
    as_json: Json = False,
) -> None:
    """Show the calls at the gate, newest first."""
    from csr_agent.authority.audit import read_audit

    logged = read_audit(open_site(stage).store, since=parse_time(since) if since else None)
    wanted = {"who": who_, "tier": tier, "tool": tool, "verdict": verdict, "order_id": order, "case": case}
    entries = islice((entry for entry in logged if entry.matches(wanted)), limit or (None if as_json else 50))
    if as_json:
        for entry in entries:
            print_json(entry)
        return
    rows = (
        (
            f"{e.at:%Y-%m-%d %H:%M}",
            e.who,
            e.tier,
            e.tool,
            " ".join(map("=".join, e.arguments.items())),
            e.verdict,
            e.result,
        )
        for e in entries
    )
    print_table(["Time", "Who", "Tier", "Tool", "Arguments", "Verdict", "Result"], rows, empty="No calls.")


@app.command()
def erase(
    address: str, yes: Annotated[bool, typer.Option("--yes", help="Do not ask.")] = False, stage: Stage = None
) -> None:
    """Remove a customer's mail, cases, replies and details, for good."""
    from csr_agent.cases.erasure import erase_customer

    if "@" not in address:
        raise BadInput(f"{address!r} is not an email address")
    site = open_site(stage)
    if not yes:
        typer.confirm(f"Erase everything stored about {address}?", abort=True)
    count = erase_customer(site.store, site.blobs, address)
    say(f"Erased the customer and {count} of their cases. Gmail and a connected shop keep their own copies.")


@app.command()
def mode(
    new: Annotated[str | None, typer.Argument(metavar="[shadow|draft|send]")] = None,
    topic: Annotated[list[Topic] | None, typer.Option(help="Only for this topic. Repeat it for more.")] = None,
    stage: Stage = None,
    as_json: Json = False,
) -> None:
    """Show or set how far the agent goes alone with real mail."""
    from csr_agent.config.controls import Controls, Mode

    site = open_site(stage)
    if new is not None:
        if new not in list(Mode):
            raise BadInput(f"The mode must be shadow, draft or send, not {new!r}")
        site.desk.set_mode(Mode(new), topic or [])
    controls = Controls.load(site.store)
    if as_json:
        return print_json(controls.model_dump(include={"paused", "mode", "topic_modes", "mailbox"}))
    rows = [*controls.topic_modes.items(), ("other topics" if controls.topic_modes else "every topic", controls.mode)]
    print_table(["Topic", "Mode"], rows, empty="")
    return say("Paused: run `auto-csr resume`.") if controls.paused else None


@app.command()
def pause(stage: Stage = None) -> None:
    """Stop all sending and acting at once. Mail is still stored."""
    open_site(stage).desk.pause()
    say("Paused.")


@app.command()
def resume(stage: Stage = None) -> None:
    """Carry on, starting with the mail that came meanwhile."""
    say(f"Resumed, with {open_site(stage).desk.resume()} cases to catch up on.")


@app.command()
def webhook(off: Annotated[bool, typer.Option("--off", help="Stop posting.")] = False, stage: Stage = None) -> None:
    """Post notices of waiting cases to a Slack-style webhook. Asks for its URL, which is a secret."""
    from csr_core.secrets import WEBHOOK

    secrets = open_site(stage).secrets
    url = "" if off else typer.prompt("Webhook URL", hide_input=True).strip()
    if not off and not url.startswith(("https://", "http://")):
        raise BadInput("The webhook's URL must start with https://")
    secrets.put(WEBHOOK, {"url": url} if url else {})
    say("Notices will go to the webhook." if url else "The webhook is off.")


def _arguments(pairs: list[str]) -> dict[str, str]:
    arguments: dict[str, str] = {}
    for name, equals, value in (pair.partition("=") for pair in pairs):
        if not equals:
            raise BadInput(f"Write {name!r} as KEY=VALUE")
        if name in arguments:
            raise BadInput(f"{name} is given twice")
        arguments[name] = value
    return arguments
