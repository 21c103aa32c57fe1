import os
import time
from datetime import timedelta

import pytest

from auto_csr.deploy import contents
from auto_csr.deploy.handover import IN_TRANSIT, move_gmail
from csr_agent.cases.case import Case, State
from csr_agent.config.bundle import Bundle
from csr_agent.config.controls import Controls, Mode
from csr_core.email import Origin
from csr_core.secrets import GMAIL_TOKEN, OPENAI_KEY, WEBHOOK
from email_poller.cursor import Cursor, CursorFile

MAILBOX = "support@shop.example"
TOKEN = {"refresh_token": "ours"}


def date_secret(local, name, *, hours):
    moment = time.time() + hours * 3600
    os.utime(contents.secret_file(local, name), (moment, moment))


def test_a_push_names_what_changed_and_a_repeat_does_nothing(cli, stage):
    assert "policy.yaml" in cli("config", "push").out
    (cli.home / "knowledge/payment.md").unlink()

    assert cli("config", "push").out == "Pushed knowledge/payment.md (removed)\n"
    assert cli("config", "push").out == "Settings: no change\n"


def test_an_invalid_file_is_not_pushed(cli, stage):
    cli("config", "push")
    good = Bundle.pushed(stage.deployment.blobs)
    (cli.home / "policy.yaml").write_text("tiers: [")

    ran = cli("config", "push")

    assert (ran.code, "policy.yaml" in ran.err) == (1, True)
    assert Bundle.pushed(stage.deployment.blobs) == good


def test_the_mock_shop_is_copied_once_and_then_left_alone(cli, stage):
    def orders(*where):
        return cli.json("tool", "lookup_order", "order_id=ORD-1001", *where)

    cli("config", "push")
    contents.seed_shop(cli.home, stage.deployment)
    assert orders("--stage", "prod") == orders()
    assert cli("erase", "ada@mail.example", "--yes", "--stage", "prod").code == 0

    contents.seed_shop(cli.home, stage.deployment)

    assert cli("tool", "lookup_customer", "email_or_phone=ada@mail.example", "--stage", "prod").code == 1
    assert cli("tool", "lookup_customer", "email_or_phone=ada@mail.example").code == 0


@pytest.mark.parametrize(("hours", "kept"), [(-1, "theirs"), (1, "ours")])
def test_the_newer_of_two_secrets_wins(local, stage, hours, kept):
    stage.deployment.secrets.put(WEBHOOK, {"url": "theirs"})
    local.secrets.put(WEBHOOK, {"url": "ours"})
    date_secret(local, WEBHOOK, hours=hours)

    contents.store_secrets(local, stage.deployment, print)

    assert stage.deployment.secrets.get(WEBHOOK) == {"url": kept}


def test_a_stored_openai_key_is_replaced_only_on_request(stage):
    for key, replace, stored in [("first", False, "first"), ("second", False, "first"), ("third", True, "third")]:
        contents.store_openai_key(key, stage.deployment, print, replace=replace)
        assert stage.deployment.secrets.get(OPENAI_KEY) == {"OPENAI_API_KEY": stored}


@pytest.fixture
def connected(local):
    local.secrets.put(GMAIL_TOKEN, TOKEN)
    local.desk.set_mailbox(MAILBOX)
    local.desk.set_mode(Mode.SEND, [])
    place(local.blobs, local, "7")
    return local


def place(blobs, local, history_id, **fields):
    file, now = CursorFile(blobs), local.clock()
    file.load()
    file.save(Cursor(address=MAILBOX, connected_at=now, listed_at=now, history_id=history_id, **fields))


@pytest.mark.parametrize("interrupted", [False, True])
def test_a_mailbox_moves_with_its_mode_and_its_place(connected, stage, interrupted):
    there = stage.deployment
    if interrupted:
        contents.secret_file(connected, GMAIL_TOKEN).replace(contents.secret_file(connected, IN_TRANSIT))

    move_gmail(connected, there, print)

    controls, cursor = Controls.load(there.store), CursorFile(there.blobs).load()
    assert (there.secrets.get(GMAIL_TOKEN), controls.mailbox, controls.mode) == (TOKEN, MAILBOX, Mode.SEND)
    assert (cursor.history_id, cursor.leased_until) == ("7", None)
    assert not list(connected.blobs.list("secrets/"))
    assert CursorFile(connected.blobs).load() is None


def test_a_deployment_that_has_the_mailbox_keeps_its_place_mode_and_newer_token(connected, stage):
    there = stage.deployment
    there.store.commit(Controls(id="shop", mailbox=MAILBOX, mode=Mode.SHADOW))
    there.secrets.put(GMAIL_TOKEN, {"refresh_token": "theirs"})
    place(there.blobs, connected, "99")
    date_secret(connected, GMAIL_TOKEN, hours=-1)

    move_gmail(connected, there, print)

    assert there.secrets.get(GMAIL_TOKEN) == {"refresh_token": "theirs"}
    assert (CursorFile(there.blobs).load().history_id, Controls.load(there.store).mode) == ("99", Mode.SHADOW)
    assert connected.secrets.get(GMAIL_TOKEN) is None


@pytest.mark.parametrize("obstacle", ["are open", "being polled", "another mailbox"])
def test_a_mailbox_stays_while_it_is_not_safe_to_move(connected, stage, obstacle):
    now, said = connected.clock(), []
    if obstacle == "are open":
        details = {"thread": "t", "customer": "ada@mail.example", "verified": True, "via": "direct", "subject": ""}
        waiting = Case(
            id="c_1", origin=Origin.GMAIL, state=State.AWAITING_APPROVAL, opened_at=now, updated_at=now, **details
        )
        connected.store.commit(waiting)
    elif obstacle == "being polled":
        place(connected.blobs, connected, "7", leased_until=now + timedelta(minutes=1))
    else:
        stage.deployment.store.commit(Controls(id="shop", mailbox="other@shop.example"))

    move_gmail(connected, stage.deployment, said.append)

    assert obstacle in said[0]
    assert (connected.secrets.get(GMAIL_TOKEN), stage.deployment.secrets.get(GMAIL_TOKEN)) == (TOKEN, None)
