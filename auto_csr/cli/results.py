"""Prints what became of a message or a decision."""

import textwrap
from typing import Any

from auto_csr.cli.common import print_json, say

COLOURS = {
    "replied": "green",
    "awaiting_approval": "yellow",
    "handed_off": "yellow",
    "failed": "red",
    "deferred": "red",
}


def print_result(result: dict[str, Any], *, as_json: bool, command: str | None = "auto-csr") -> None:
    if as_json:
        return print_json(result)
    say(f"{result['source']}  {result['from']}  {result['subject']}", bold=True)
    if result["text"]:
        field("wrote", textwrap.shorten(result["text"][:2000], 300))
    if result["category"]:
        details = [*result["topics"], *(f"flag {flag}" for flag in result["flags"])]
        field("understood", ", ".join([f"{result['category']} ({result['confidence']:.0%})", *details]))
    field("decided", f"{result['outcome'].replace('_', ' ')}: {result['reason']}", fg=COLOURS.get(result["outcome"]))
    for action in result["actions"]:
        field("action", describe(action))
    for reply in result["replies"]:
        field("reply", reply["path"])
        quote(reply["text"])
    if command and result["outcome"] == "awaiting_approval":
        tier = next((action["needs_tier"] for action in result["actions"] if "needs_tier" in action), "elevated")
        field("approve", f"{command} cases approve {result['case']} --tier {tier}", bold=True)
    return say()


def describe(action: dict[str, Any]) -> str:
    details = [f"{name} {_plain(value)}" for name, value in action.items() if name not in ("tool", "status")]
    return f"{action['tool']} {action['status']}: {', '.join(details)}"


def field(name: str, text: str, **style: Any) -> None:
    say(f"  {name:<11}{text}", **style)


def quote(text: str) -> None:
    for paragraph in text.strip().splitlines():
        for line in textwrap.wrap(paragraph, 96) or [""]:
            say(f"{'':13}| {line}".rstrip())


def _plain(value: object) -> str:
    return " + ".join(value) if isinstance(value, list) else str(value)
