"""The staff assistant's command."""

import json
from typing import TYPE_CHECKING, Annotated, Any

import typer

from auto_csr.cli.common import Stage, Tier, open_site, say, who
from csr_core.errors import BadInput, Unavailable

if TYPE_CHECKING:
    from csr_agent.authority.tools import Call

app = typer.Typer()


@app.command()
def chat(
    query: Annotated[str | None, typer.Option(metavar="TEXT", help="Ask this one thing, then stop.")] = None,
    tier: Tier = None,
    stage: Stage = None,
) -> None:
    """Look things up and make changes in plain words. Needs an OpenAI key, and asks before any change."""
    from csr_agent.assistant import Assistant
    from csr_agent.authority.audit import Caller
    from email_writer.settings import HOW_TO_SET_A_KEY

    site = open_site(stage)
    caller = Caller(who=who(site), tier=tier or site.environment.permission_tier)
    site.config.policy.tier(caller.tier)
    if (model := site.agent.services.model) is None:
        raise BadInput(f"The assistant needs OpenAI: {HOW_TO_SET_A_KEY}. `auto-csr tool` reaches every tool without it")
    assistant = Assistant(model, site.agent.gate(), caller, _confirm, _show)
    if query is not None:
        say(assistant.answer(query))
        return
    say(f"You have the {caller.tier} tier. Type exit to leave.")
    while (question := _line("> ")) not in (None, "exit", "quit"):
        try:
            if question:
                say(assistant.answer(question))
        except Unavailable as error:
            say(f"Error: {error}", err=True)


def _confirm(call: "Call") -> bool:
    say(f"About to {call.tool}:", bold=True)
    for name, value in call.model_dump(mode="json", exclude_defaults=True).items():
        # Quoted, so that one value cannot pass for further lines.
        say(f"  {name}: {json.dumps(value, ensure_ascii=False)}")
    return (_line("Go ahead? [y/N] ") or "").lower() in ("y", "yes")


def _show(tool: str, result: dict[str, Any]) -> None:
    if "tool" in result:
        say(f"[{tool}: done, {result['reference']}]", fg="green")
    elif result.get("status") in ("denied", "declined", "failed"):
        choices = f". You can choose {', or '.join(result['choices'])}" if result.get("choices") else ""
        say(f"[{tool}: {result['status']}. {result['reason']}{choices}]", fg="yellow")
    else:
        say(f"[{tool}]", dim=True)


def _line(prompt: str) -> str | None:
    """None at the end of the input."""
    try:
        return input(prompt).strip()
    except EOFError:
        say()
        return None
