"""Times each feature through each interface, on a small and a larger input, and prints one table."""

import argparse
import json
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import tests.conftest  # noqa: F401  Sets the dummy AWS keys, and unsets OpenAI's.
from benchmarks import commands, console, handlers, workload
from benchmarks.baseline import measure
from benchmarks.categorizer import measure_baseline
from email_categorizer.client import Categorizer
from tests.standins.sagemaker import sagemaker_server


class Row(NamedTuple):
    what: str
    sizes: str
    small: float
    large: float


def categorizer_rows(folder: Path, baseline_python: str) -> Iterator[Row]:
    files = []
    for repeats in (1, 10):
        emails = [json.loads(line)["emails"][0] for line in workload.SCENARIO_LINES[::4]]
        rows = ({"subject": e["subject"], "body": "\n".join([e["body"]] * repeats), "category": ""} for e in emails)
        files.append(folder / f"{repeats}.jsonl")
        files[-1].write_text("\n".join(map(json.dumps, rows)))
    sizes = "1x, 10x the text"
    yield Row("baseline, ms an email", sizes, *(measure_baseline(file, baseline_python)["mean_ms"] for file in files))
    with sagemaker_server():
        for name, model in (("in process", Categorizer.in_process()), ("endpoint", Categorizer.endpoint("bench"))):
            timed = (measure(lambda *mail, model=model: model.categorize(*mail).category, file) for file in files)
            yield Row(f"categorizer {name}, ms an email", sizes, *(each["mean_ms"] for each in timed))


def command_rows(folder: Path, emails: int) -> Iterator[Row]:
    runs = [commands.process(folder / f"mail{number}", emails=number) for number in (emails, 10 * emails)]
    sizes = f"{emails:,}, {10 * emails:,} emails"
    yield Row("process, ms an email", sizes, *(run.ms_per_email for run in runs))
    yield Row("process, ms to the first result", sizes, *(run.first_result_ms for run in runs))
    yield Row("process, peak MB", sizes, *(run.peak_mb for run in runs))
    for outcome in runs[1].outcomes:
        yield Row(f"  % {outcome}", sizes, *(100 * run.outcomes[outcome] / run.outcomes.total() for run in runs))
    shops = [commands.process(folder / f"shop{orders}", emails=129, orders=orders) for orders in (100, 100_000)]
    yield Row("process, ms an email", "100, 100,000 orders", *(run.ms_per_email for run in shops))
    yield Row("python doing nothing, ms", "", *(commands.milliseconds(r.home, sys.executable, "-c", "") for r in runs))
    lookup = f"tool lookup_order order_id={workload.shop().orders[0].id}"
    for words in ("--help", "cases list", "cases show ID", "audit", "report", lookup):
        timed = (commands.milliseconds(r.home, commands.COMMAND, *words.replace("ID", r.case).split()) for r in runs)
        yield Row(f"{words.partition(' order_id')[0]}, ms", sizes, *timed)


def handler_rows(folder: Path) -> Iterator[Row]:
    # The first run only pays for the imports.
    _, *runs = (handlers.handle(folder / f"lambda{emails}", emails) for emails in (5, 13, 130))
    sizes = "13, 130 emails"
    yield Row("poller Lambda, CPU ms an email", sizes, *(run.poller_ms for run in runs))
    yield Row("agent Lambda, CPU ms an email", sizes, *(run.agent_ms for run in runs))
    for service in runs[1].calls:
        yield Row(f"  {service} an email", sizes, *(run.calls.get(service, 0) for run in runs))


def all_rows(folder: Path, baseline_python: str, emails: int) -> Iterator[Row]:
    yield from categorizer_rows(folder, baseline_python)
    yield from command_rows(folder, emails)
    yield from handler_rows(folder)
    for row in console.measure(emails, 100 * emails):
        yield Row(f"console {row.page}, CPU ms", f"{emails:,}, {100 * emails:,} cases", row.small_ms, row.large_ms)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--baseline-python", default=sys.executable, help="a Python with the `baseline` extra")
    parser.add_argument("--emails", type=int, default=1000, help="the small input")
    options = parser.parse_args()
    print("| What | Sizes | Small | Large | Large / small |\n|---|---|---|---|---|")
    with TemporaryDirectory() as folder:
        for what, sizes, small, large in all_rows(Path(folder), options.baseline_python, options.emails):
            ratio = f"{large / small:.2f}" if small else ""
            print(f"| {what} | {sizes} | {small:.1f} | {large:.1f} | {ratio} |", flush=True)


if __name__ == "__main__":
    main()
