"""Runs the built artifacts on the sample mail, and measures their CPU time and their calls.

    make rehearse                  # once, for the two Pythons
    auto-csr package --out dist
    python -m benchmarks.cold_starts dist

CPU time, because the services are stand-ins whose delays say nothing of the real ones.
"""

import json
import os
import statistics
import subprocess
import sys
import zipfile
from collections import Counter, defaultdict
from contextlib import ExitStack, contextmanager
from math import ceil
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest import mock

from werkzeug import Request

import tests.conftest  # noqa: F401  Sets the dummy AWS keys.
from auto_csr.cli.mail import SAMPLES
from csr_agent.shop.samples import sample_shop
from csr_agent.store.table import Index
from csr_core.aws import client
from csr_core.email import email_key
from csr_core.secrets import OPENAI_KEY
from tests.standins.aws import moto_server
from tests.standins.cloud import CACHE, container, describe, forward, process
from tests.standins.gmail import gmail_server, mail
from tests.standins.lambdas import lambda_environment, s3_event, sqs_event
from tests.standins.loopback import serve
from tests.standins.openai import KEY, openai_server

STARTS = 5
HANDLERS = {"poller": "email_poller.handler", "agent": "csr_agent.handler", "console": "auto_csr.console.handler"}
HEALTH = {
    "version": "2.0",
    "rawPath": "/health",
    "rawQueryString": "",
    "headers": {},
    "requestContext": {"http": {"method": "GET", "path": "/health", "protocol": "HTTP/1.1", "sourceIp": "127.0.0.1"}},
}
RUNTIME = """
import importlib, io, json, sys, time
answers, sys.stdout = sys.stdout, io.StringIO()
module = importlib.import_module(sys.argv[1])
print(time.process_time(), file=answers, flush=True)
for line in sys.stdin:
    # Mail comes minutes apart, so the agent is wired afresh for each.
    if hasattr(module, "_agent"):
        module._agent.cache_clear()
    cpu, logged = time.process_time(), sys.stdout.tell()
    result = module.handler(json.loads(line), None)
    used = {"cpu": time.process_time() - cpu, "log_bytes": sys.stdout.tell() - logged}
    print(json.dumps([result, used]), file=answers, flush=True)
"""


class Meter:
    """Stands before moto and the model, and counts what AWS would bill."""

    def __init__(self, moto, model):
        self.moto, self.model, self.counts, self.items = moto, model, Counter(), {}

    @Request.application
    def __call__(self, request):
        body, to_model = request.get_data(), request.path.endswith("/invocations")
        if to_model:
            request.environ["RAW_URI"] = "/invocations"
        response = forward(request, self.model if to_model else self.moto)
        call = describe(request, response)
        self.counts.update(["aws_calls", f"s3_{call.operation}" if call.service == "s3" else call.service])
        if call.operation == "TransactWriteItems":
            puts = (action["Put"]["Item"] for action in json.loads(body)["TransactItems"] if "Put" in action)
            self.counts["write_units"] += sum(map(self._write_units, puts))
        elif call.service == "dynamodb":
            self.counts["read_units"] += ceil(len(response.get_data()) / 4096)
        return response

    def _write_units(self, item):
        """A transaction pays twice. Each index pays for the item leaving one place and for taking another."""
        size = sum(len(name) + len(*value.values()) for name, value in item.items())
        old, self.items[item["key"]["S"]] = self.items.get(item["key"]["S"], {}), item | {"size": size}
        self.counts["stored_bytes"] += _stored(item | {"size": size}) - _stored(old)
        places = sum(len({_place(version, index) for version in (old, item)} - {None}) for index in Index)
        return ceil(max(size, old.get("size", 0)) / 1024) * (2 + places)


def _place(item, index):
    return (item[f"{index}_group"]["S"], item[f"{index}_rank"]["S"]) if f"{index}_group" in item else None


def _stored(item):
    return item.get("size", 0) * (1 + sum(_place(item, index) is not None for index in Index))


def cpu_of(pid):
    ticks = Path(f"/proc/{pid}/stat").read_text().split()[13:15]
    return sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK")


def megabytes_of(pid):
    return int(Path(f"/proc/{pid}/status").read_text().partition("VmHWM:")[2].split()[0]) // 1024


class Bench:
    def __init__(self, artifacts, folder, stack):
        self.folder, self.samples, self.memory = folder, defaultdict(list), {}
        for name in HANDLERS:
            with zipfile.ZipFile(artifacts / f"{name}.zip") as zipped:
                zipped.extractall(folder / name)
        model_url, self.model = stack.enter_context(container(artifacts / "model.tar.gz", folder / "model"))
        self.samples["model import"].append({"cpu": cpu_of(self.model.pid)})
        self.gmail, openai = stack.enter_context(gmail_server()), stack.enter_context(openai_server())
        self.meter = Meter(stack.enter_context(moto_server()), model_url)
        seed = sample_shop(self.gmail.clock().date())
        deployment = stack.enter_context(lambda_environment(folder / "home", self.gmail, seed))
        deployment.secrets.put(OPENAI_KEY, {"OPENAI_API_KEY": KEY})
        deployment.secrets.put("console", {"session_key": "benchmark"})
        variables = {
            "AWS_ENDPOINT_URL": stack.enter_context(serve(self.meter)),
            "OPENAI_BASE_URL": openai.url,
            "TOPIC_ARN": client("sns").create_topic(Name="notices")["TopicArn"],
            **dict.fromkeys(["CONSOLE_SECRET", "OIDC_ISSUER", "OIDC_CLIENT_ID", "AGENT_FUNCTION"], "console"),
        }
        stack.enter_context(mock.patch.dict(os.environ, variables))
        del os.environ["OPENAI_API_KEY"]

    @contextmanager
    def start(self, name):
        """Yields a call that records what an event used. As on Lambda, the process cannot save bytecode."""
        command = [CACHE / "python3.13/bin/python", "-SEB", "-c", RUNTIME, HANDLERS[name]]
        with process(command, cwd=self.folder / name, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as running:
            self.samples[f"{name} import"].append({"cpu": float(running.stdout.readline())})

            def call(what, event):
                before = self._totals()
                running.stdin.write(json.dumps(event).encode() + b"\n")
                running.stdin.flush()
                result, used = json.loads(running.stdout.readline())
                self.samples[f"{name} {what}"].append(dict(self._totals() - before) | used)
                return result

            yield call
            self.memory[name] = max(self.memory.get(name, 0), megabytes_of(running.pid))

    def run(self):
        letters = [json.loads(path.read_text()) for path in sorted(SAMPLES.glob("*.json"))]
        with self.start("poller") as poller, self.start("agent") as agent:
            for number, letter in enumerate(letters):
                what = "email" if number else "first"
                self.gmail.deliver(mail(letter["from"], letter["subject"], letter["body"]))
                agent(what, _events(poller(what, {})))
                # The reply comes back through the poller too.
                agent("echo", _events(poller("echo", {})))
                poller("idle", {})
                agent("idle", {"sweep": True})
        for _ in range(STARTS - 1):
            self.gmail.deliver(mail(letters[1]["from"], letters[1]["subject"], letters[1]["body"]))
            with self.start("poller") as poller, self.start("agent") as agent:
                agent("first", _events(poller("first", {})))
        for _ in range(STARTS):
            with self.start("console") as console:
                assert console("first", HEALTH)["statusCode"] == 200
        self.memory["model"] = megabytes_of(self.model.pid)
        assert self.gmail.sent

    def mean(self, what):
        samples = self.samples[what]
        names = sorted({name for sample in samples for name in sample})
        return Counter({name: statistics.mean(sample.get(name, 0) for sample in samples) for name in names})

    def median_cpu(self, what):
        return statistics.median(sample["cpu"] for sample in self.samples[what])

    def _totals(self):
        outside = {"gmail_calls": self.gmail.calls.total(), "gmail_units": self.gmail.units}
        return self.meter.counts + Counter(outside, model_cpu=cpu_of(self.model.pid))


def _events(polled):
    return sqs_event(*(s3_event(email_key(email_id)) for email_id in polled["stored"]))


def measure(artifacts):
    with TemporaryDirectory() as folder, ExitStack() as stack:
        bench = Bench(artifacts, Path(folder), stack)
        bench.run()
    return bench


def print_starts(bench, artifacts):
    print("| Artifact | MB | Import, CPU s | First call, CPU s | Peak memory, MB |\n|---|---|---|---|---|")
    for name in [*HANDLERS, "model"]:
        (file,) = artifacts.glob(f"{name}.*")
        first = f"{bench.median_cpu(f'{name} first'):.2f}" if name in HANDLERS else ""
        size, imported = file.stat().st_size / 1e6, bench.median_cpu(f"{name} import")
        print(f"| {file.name} | {size:.1f} | {imported:.2f} | {first} | {bench.memory[name]} |")


if __name__ == "__main__":
    print_starts(measure(Path(sys.argv[1])), Path(sys.argv[1]))
