import json
from datetime import date

import pytest

from csr_agent.config.bundle import Bundle
from csr_agent.shop.samples import sample_shop
from csr_core.errors import BadInput
from tests.standins.commands import Cli

SAVED_AS = {
    "with a byte-order mark": lambda text: "\ufeff" + text,
    "with Windows line ends": lambda text: text.replace("\n", "\r\n"),
    "with stray spaces": lambda text: text.replace("\n", " \n") + "\n \n",
}


def shop_answers(folder, save):
    def write(name, text):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(save(text).encode())

    seed = sample_shop(date(2030, 3, 5))
    seed.name, seed.customers[1].name = "Café Zoë: №1", "Björn Okoro"
    write("shop/shop.json", seed.model_dump_json(indent=1))
    write("shop/knowledge/pay.md", "# Payment\n\nWe accept Visa, PayPal and chèques.\n")
    write(".env", "PERMISSION_TIER=elevated\n")
    email = {"id": "1", "from": "ben@mail.example", "subject": "Payment", "body": "Do you accept PayPal?"}
    write("1.json", json.dumps(email, indent=1))
    cli = Cli(folder / "home")
    assert cli("init", "--from", "shop").code == 0
    for name in ("policy.yaml", "settings.yaml", "templates.yaml"):
        write(f"home/{name}", (cli.home / name).read_text(encoding="utf-8"))
    now = ["--now", "2030-03-05T10:00:00Z"]
    reply = cli.json("process", "1.json", *now)[0]["replies"][0]["text"].partition("Reference")[0]
    return reply, cli.json("tool", "check_refund_eligibility", "order_id=ORD-1001", *now)


@pytest.mark.parametrize("saved", SAVED_AS)
def test_files_read_the_same_however_they_were_saved(tmp_path, saved):
    reply, eligibility = shop_answers(tmp_path / "saved", SAVED_AS[saved])
    assert (reply, eligibility) == shop_answers(tmp_path / "clean", str)
    assert all(words in reply for words in ("Björn", "chèques", "Café Zoë: №1")) and eligibility[0]["eligible"]


@pytest.mark.parametrize(
    ("file", "old", "new", "named"),
    [
        ("policy", "refund_per_order: 50", "refund_per_ordr: 50", "refund_per_ordr: unknown key"),
        ("policy", "- cancel_order", "- cancel_ordr", "unknown tool 'cancel_ordr'"),
        ("policy", "- anger", "- angr", "unknown trigger 'angr'"),
        ("policy", "  basic:\n", "  basic:\n    inherits: admin\n", "cycle: basic -> admin -> elevated -> basic"),
        ("policy", "inherits: basic", "inherits: basik", "unknown tier 'basik'"),
        ("policy", "order: 50.00", "order: -1", "refund_per_order"),
        ("policy", "order: 50.00", "order: .inf", "refund_per_order"),
        ("policy", "order: 50.00", "order: 50\n      refund_per_order: 5000", "refund_per_order"),
        ("policy", "tiers:", "tiers: [", "not valid YAML"),
        ("settings", "time_zone: UTC", "time_zone: Mars/Olympus", "time_zone"),
        ("settings", "09:00-17:00", "9 to 5", "09:00-17:00"),
        ("templates", "{{ tracking }}", "{{ trackng }}", "no value 'trackng'"),
        ("templates", "sorry:", "sory:", "unknown template 'sory'"),
    ],
)
def test_a_mistake_in_a_file_is_named(cli, file, old, new, named):
    bundle = Bundle.from_home(cli.home)
    setattr(bundle, file, getattr(bundle, file).replace(old, new))
    with pytest.raises(BadInput) as error:
        bundle.parse()
    assert str(error.value).startswith(f"{file}.yaml") and named in str(error.value)


def test_init_again_keeps_the_owners_edits_and_the_shops_state(cli):
    cli.json("tool", "cancel_order", "--tier=admin", "order_id=ORD-1005")
    (cli.home / "templates.yaml").write_text("sorry: Oh no.\n")
    assert cli("init").code == 0
    assert (cli.home / "templates.yaml").read_text() == "sorry: Oh no.\n"
    assert cli.json("tool", "get_order_status", "order_id=ORD-1005")[0]["status"] == "cancelled"
