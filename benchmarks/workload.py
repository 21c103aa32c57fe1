"""Mail and shops of any size, multiplied from a scenario set that nothing was tuned on."""

import json
import shutil
from collections.abc import Iterator
from datetime import date
from email.utils import parseaddr
from itertools import count, islice
from pathlib import Path

from csr_agent.shop.seed import Seed
from tests.shop.parity import SCENARIO_DAY, shifted
from tests.standins.gmail import mail

SCENARIOS = Path(__file__).with_name("scenarios") / "outdoor"
SCENARIO_LINES = (SCENARIOS / "scenarios.jsonl").read_bytes().splitlines()


def shop(*, orders: int = 0, emails: int = 0) -> Seed:
    """Today's shop, with its customers copied until there are that many orders, and a sender for each email."""
    written = Seed.model_validate_json((SCENARIOS / "shop.json").read_bytes())
    seed = Seed.model_validate(shifted(written.model_dump(), date.today() - SCENARIO_DAY))  # noqa: DTZ011
    customers, originals = list(seed.customers), list(seed.orders)
    for copy in range(1, max(orders // len(originals), emails // len(SCENARIO_LINES)) + 1):
        tag = _tag(copy)
        seed.customers += [c.model_copy(update={"id": tag + c.id, "email": tag + c.email}) for c in customers]
        seed.orders += [o.model_copy(update={"id": tag + o.id, "customer_id": tag + o.customer_id}) for o in originals]
    return seed


def write_shop(seed: Seed, folder: Path) -> Path:
    shutil.copytree(SCENARIOS / "knowledge", folder / "knowledge")
    (folder / "shop.json").write_text(seed.model_dump_json(), "utf-8")
    return folder


def emails(number: int) -> Iterator[bytes]:
    return islice((raw for copy in count() for raw in _copy_of_mail(_tag(copy))), number)


def _copy_of_mail(tag: str) -> Iterator[bytes]:
    for scenario in map(json.loads, SCENARIO_LINES):
        for turn, email in enumerate(scenario["emails"]):
            ids = [f"<{tag}{scenario['id']}.{place}@mail.example>" for place in (turn, turn - 1)]
            headers = {"Message-ID": ids[0], **({"In-Reply-To": ids[1]} if turn else {}), **email.get("headers", {})}
            sender = tag + parseaddr(email["from"])[1]
            yield mail(sender, email["subject"], email["body"], auth=email["auth"], headers=headers)


def _tag(copy: int) -> str:
    """Letters only, so that an order keeps the number that its emails give."""
    return "".join(chr(ord("a") + int(digit)) for digit in str(copy)) + "-" if copy else ""
