import json
import os
from contextlib import chdir, redirect_stderr, redirect_stdout
from dataclasses import dataclass
from io import StringIO
from pathlib import Path
from typing import NamedTuple
from unittest import mock

from auto_csr.cli import main


class Ran(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def records(self):
        return [json.loads(line) for line in self.out.splitlines()]


@dataclass
class Cli:
    """Runs `auto-csr` in this process, on one home."""

    home: Path

    def __call__(self, *arguments, stdin="", **environment):
        out, err, code = StringIO(), StringIO(), 0
        with (
            mock.patch.dict(os.environ, AUTO_CSR_HOME=str(self.home), **environment),
            mock.patch("sys.argv", ["auto-csr", *map(str, arguments)]),
            mock.patch("sys.stdin", StringIO(stdin)),
            chdir(self.home.parent),
            redirect_stdout(out),
            redirect_stderr(err),
        ):
            try:
                main()
            except SystemExit as stop:
                code = stop.code or 0
        return Ran(code, out.getvalue(), err.getvalue())

    def json(self, *arguments, **environment):
        ran = self(*arguments, "--json", **environment)
        assert ran.code == 0, ran.err
        return ran.records
