import re
import shlex
import subprocess
import sys
from pathlib import Path

import typer

from auto_csr.cli import app
from tests.standins.commands import Cli

ROOT = Path(__file__).parents[2]
COMMANDS = (ROOT / "docs/commands.md").read_text(encoding="utf-8")


def test_the_documented_commands_run(tmp_path):
    (tmp_path / "auto_csr").symlink_to(ROOT / "auto_csr")
    cli = Cli(tmp_path / "home")
    for line in re.search(r"```sh\n(.*?)```", COMMANDS, re.DOTALL)[1].splitlines():
        program, *arguments = shlex.split(line, comments=True)
        if program == "python":
            assert subprocess.run([sys.executable, *arguments], capture_output=True, check=True).stdout
        else:
            ran = cli(*arguments)
            assert (ran.code, bool(ran.out)) == (0, True), (line, ran.err)


def test_every_command_is_documented():
    top = typer.main.get_command(app).commands
    names = [name for group, command in top.items() for name in (group, *getattr(command, "commands", []))]
    manual = "".join(page.read_text(encoding="utf-8") for page in ROOT.glob("docs/*.md"))
    assert [name for name in names if not re.search(rf"[` ]{name}[` \n|]", manual)] == []


def test_links_between_pages_lead_somewhere():
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text(encoding="utf-8")):
            assert (page.parent / target).exists(), (page.name, target)
