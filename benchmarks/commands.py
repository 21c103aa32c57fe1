"""Times the command line, each command in a process of its own."""

import json
import os
import statistics
import subprocess
import sys
import time
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from benchmarks import workload

COMMAND = Path(sys.executable).with_name("auto-csr")


@dataclass
class Run:
    home: Path
    ms_per_email: float
    first_result_ms: float
    peak_mb: float
    outcomes: Counter[str]
    case: str


def process(folder: Path, *, emails: int, orders: int = 0) -> Run:
    """The time per email runs from the first result to the last, so it leaves out loading the model."""
    home, inbox = folder / "home", folder / "in"
    source = workload.write_shop(workload.shop(orders=orders, emails=emails), folder / "shop")
    inbox.mkdir()
    for number, raw in enumerate(workload.emails(emails)):
        (inbox / f"{number:06}.eml").write_bytes(raw)
    subprocess.run([COMMAND, "init", "--from", source], env=_on(home), check=True, stdout=subprocess.DEVNULL)
    started, times, outcomes = time.perf_counter(), [], Counter[str]()
    with subprocess.Popen([COMMAND, "process", inbox, "--json"], env=_on(home), stdout=subprocess.PIPE) as running:
        assert running.stdout
        for result in map(json.loads, running.stdout):
            times.append(time.perf_counter())
            outcomes[result["outcome"]] += 1
            if len(times) == emails - 1:
                peak_mb = _peak_mb(running.pid)
    per_email = (times[-1] - times[0]) / (emails - 1)
    return Run(home, 1000 * per_email, 1000 * (times[0] - started), peak_mb, outcomes, result["case"])


def milliseconds(home: Path, *command: str | Path) -> float:
    def once() -> float:
        started = time.perf_counter()
        subprocess.run(command, env=_on(home), check=True, stdout=subprocess.DEVNULL)
        return 1000 * (time.perf_counter() - started)

    return statistics.median(once() for _ in range(5))


def _peak_mb(pid: int) -> float:
    """From Linux's own record. `getrusage` would count what this process held when it forked."""
    status = Path(f"/proc/{pid}/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) / 1024


def _on(home: Path) -> dict[str, str]:
    return os.environ | {"AUTO_CSR_HOME": str(home)}
