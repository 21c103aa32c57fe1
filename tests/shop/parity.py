"""Sends a scenario set's mail through the CLI on the mock shop and on the Shopify stand-in, and compares the results.

    python -m tests.shop.parity FOLDER...

A folder holds `shop.json`, `knowledge/` and `scenarios.jsonl`.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from datetime import date
from email.utils import format_datetime
from pathlib import Path

from csr_agent.shop.seed import Seed
from csr_core.clock import system_clock
from tests.standins.gmail import mail
from tests.standins.shopify import shopify_server

COMMAND = Path(sys.executable).with_name("auto-csr")
# The day on which every scenario set takes place.
SCENARIO_DAY = date(2026, 11, 20)
ACTION_FIELDS = ("tool", "order_id", "status", "skus", "new_skus", "amount")


def shifted(value, span):
    if isinstance(value, dict):
        return {name: shifted(field, span) for name, field in value.items()}
    if isinstance(value, list):
        return [shifted(item, span) for item in value]
    return value + span if isinstance(value, date) else value


def write_shop(folder, target):
    """A real shop refuses `--now`, so the records move to today instead."""
    written = Seed.model_validate_json((folder / "shop.json").read_bytes())
    seed = Seed.model_validate(shifted(written.model_dump(), system_clock().date() - SCENARIO_DAY))
    shutil.copytree(folder / "knowledge", target / "knowledge")
    (target / "shop.json").write_text(seed.model_dump_json(), "utf-8")
    return seed


def write_mail(folder, to, inbox):
    inbox.mkdir()
    for line in (folder / "scenarios.jsonl").read_bytes().splitlines():
        scenario = json.loads(line)
        ids = [f"<{scenario['id']}.{turn}@mail.example>" for turn in range(len(scenario["emails"]))]
        for turn, email in enumerate(scenario["emails"]):
            headers = {"Message-ID": ids[turn], "Date": format_datetime(system_clock()), **email.get("headers", {})}
            if turn:
                headers |= {"In-Reply-To": ids[turn - 1], "References": " ".join(ids[:turn])}
            raw = mail(email["from"], email["subject"], email["body"], to=to, auth=email["auth"], headers=headers)
            (inbox / f"{scenario['id']}.{turn}.eml").write_bytes(raw)


def run(home, *arguments, **variables):
    own = {"AUTO_CSR_HOME": str(home), "OPENAI_API_KEY": "", "AWS_EC2_METADATA_DISABLED": "true", **variables}
    done = subprocess.run([COMMAND, *arguments], env=os.environ | own, capture_output=True, encoding="utf-8")
    if done.returncode and not done.stdout:
        sys.exit(f"auto-csr {arguments[0]} failed: {done.stderr.strip()[-500:]}")
    return done.stdout


def trial(home, shop, inbox, shopify=None):
    """Each message's outcome and actions, by its file's name."""
    run(home, "init", "--from", shop)
    with (home / "settings.yaml").open("a") as settings:
        settings.write("\nreturn_address: Returns Desk, 1 Quay Street\n")
    if shopify:
        secret = {f"SHOPIFY_{name.upper()}": str(value) for name, value in shopify.secret().items()}
        run(home, "shop", "connect", shopify.domain, "--writes", **secret)
        shopify.requests.clear()
    results = map(json.loads, filter(None, run(home, "process", inbox, "--json").split("\n")))
    return {
        Path(result["source"]).name: (
            result["outcome"],
            [{name: action[name] for name in ACTION_FIELDS if name in action} for action in result["actions"]],
        )
        for result in results
    }


def compare(folder, scratch):
    shop, inbox = scratch / "shop", scratch / "in"
    seed = write_shop(folder, shop)
    write_mail(folder, seed.address, inbox)
    on_mock = trial(scratch / "mock", shop, inbox)
    with shopify_server(seed) as shopify:
        before = shopify.store.snapshot()
        on_shopify = trial(scratch / "shopify", shop, inbox, shopify)
        untouched = shopify.store.snapshot() == before and not shopify.mutations

    names = sorted(path.name for path in inbox.iterdir())
    different = [name for name in names if name not in on_mock or on_mock[name] != on_shopify.get(name)]
    for name in different:
        print(f"{name}\n  mock:    {on_mock.get(name)}\n  Shopify: {on_shopify.get(name)}")
    outcomes = Counter(outcome for outcome, _ in on_shopify.values())
    print(f"{folder.name}: {len(names) - len(different)}/{len(names)} the same, {dict(outcomes)}")
    print(f"  Shopify: {len(shopify.calls)} calls, {len(shopify.mutations)} mutations, records unchanged: {untouched}")
    return not different and untouched and bool(shopify.calls) and "failed" not in outcomes


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    with tempfile.TemporaryDirectory() as scratch:
        same = [compare(folder, Path(scratch, str(place))) for place, folder in enumerate(parser.parse_args().folders)]
    return int(not all(same))


if __name__ == "__main__":
    sys.exit(main())
