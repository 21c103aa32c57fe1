import logging
import socket
from datetime import UTC, date, datetime
from decimal import Decimal

import pytest

from csr_agent.services import connect_model
from csr_agent.spend import Budget, spend_between
from csr_agent.store.records import Store
from csr_agent.workflow.dry_run import dry_run
from csr_core.errors import BadInput, Unavailable
from csr_core.secrets import OPENAI_KEY
from email_writer.client import Model
from email_writer.opinion import Opinion
from email_writer.settings import OpenAiSettings
from tests.standins.openai import FAULTS, KEY
from tests.standins.world import TRACKING
from tests.writer.trial import email, send

# The stand-in's 1,000 tokens in and 100 out, at the default model's prices.
ONE_CALL = Decimal("0.00015")


def spent(world):
    today = datetime.now(UTC).date()
    return spend_between(world.store, today, today)


def test_a_routine_email_costs_two_unstored_calls_that_are_priced(shop, openai):
    assert send(shop, *TRACKING)["replies"][0]["by_model"]
    assert openai.kinds == ["Opinion", "Rewording"]
    assert all(request["store"] is False for request in openai.requests)
    assert spent(shop) == 2 * ONE_CALL
    assert shop.model_calls <= 2


@pytest.mark.parametrize("fault", FAULTS)
def test_whatever_fails_the_customer_is_answered_and_nothing_private_is_logged(fault, open_shop, openai, caplog):
    caplog.set_level(logging.DEBUG, "email_writer")
    openai.fail(fault, times=3)
    result = send(open_shop(timeout=0.3 if fault == "hang" else 20), *TRACKING)
    assert (result["outcome"], result["replies"][0]["by_model"]) == ("replied", False)
    assert "1Z5A00000000001002" in result["reply"]
    assert "Going on without it" in caplog.text
    assert KEY not in caplog.text
    assert "ORD-1002" not in caplog.text


@pytest.mark.parametrize("fault", ["down", "no_credit", "bad_key"])
def test_an_outage_is_not_tried_again_for_every_mail_even_by_a_rewired_agent(fault, open_shop, openai):
    openai.fail(fault)
    send(open_shop(), *TRACKING)
    send(open_shop(), *TRACKING)
    assert len(openai.requests) == 1


def test_one_rejected_request_does_not_stop_the_next(shop, openai):
    openai.fail("bad_request")
    assert send(shop, *TRACKING)["replies"][0]["by_model"]


def test_a_closed_port_is_an_outage():
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        model = Model(OpenAiSettings(base_url=f"http://127.0.0.1:{unheard.getsockname()[1]}/v1"), KEY)
        with pytest.raises(Unavailable, match="cannot be reached"):
            model.ask(Opinion, "", {})


def test_a_cut_off_answer_is_still_paid_for(shop, openai):
    openai.fail("cut_off")
    send(shop, *TRACKING)
    assert spent(shop) == 2 * ONE_CALL


def test_past_the_monthly_cap_the_templates_serve(shop, openai):
    shop.agent.services.model.meter.charge(0, 0, shop.config.settings.openai_monthly_cap - 2 * ONE_CALL)
    assert [send(shop, *TRACKING)["replies"][0]["by_model"] for _ in range(2)] == [True, False]
    assert len(openai.requests) == 2


def test_a_dry_run_counts_against_the_real_spend(shop):
    dry_run(shop.agent.services, email(*TRACKING))
    assert spent(shop) == 2 * ONE_CALL


def test_spend_is_kept_by_day_and_the_cap_starts_afresh_each_month(new_table):
    store = Store(new_table("spend"))

    def budget(*day):
        return Budget(store, Decimal(3), lambda: datetime(*day, tzinfo=UTC))

    for day in [(2029, 12, 30), (2029, 12, 31), (2029, 12, 31), (2030, 1, 1)]:
        budget(*day).charge(10, 1, Decimal(1))
    assert (budget(2029, 12, 31).has_room(), budget(2030, 1, 1).has_room()) == (False, True)
    assert spend_between(store, date(2029, 12, 31), date(2030, 1, 1)) == 3


def test_an_unknown_model_is_priced_dearly_unless_its_prices_are_set():
    assert OpenAiSettings(model="other").cost(10**6, 10**6) == 30
    assert OpenAiSettings(model="other", input_price=0, output_price=1).cost(10**6, 10**6) == 1


@pytest.mark.parametrize(
    ("variable", "dotenv", "key"),
    [
        ("sk-env", "OPENAI_API_KEY=sk-file", "sk-env"),
        (None, "\ufeffOPENAI_API_KEY = sk-file \r\nOPENAI_MODEL=\r\nOPENAI_BASE_URL=\r\nLOG_LEVEL=INFO\r\n", "sk-file"),
        (None, "", "sk-secret"),
        ("", "OPENAI_API_KEY=sk-file", None),
    ],
)
def test_the_key_comes_from_the_environment_then_dotenv_then_the_secret(variable, dotenv, key, shop, monkeypatch):
    shop.secrets.put(OPENAI_KEY, {"OPENAI_API_KEY": "sk-secret"})
    (shop.home / ".env").write_text(dotenv, encoding="utf-8")
    monkeypatch.chdir(shop.home)
    monkeypatch.delenv("OPENAI_API_KEY")
    if variable is not None:
        monkeypatch.setenv("OPENAI_API_KEY", variable)
    model = connect_model(OpenAiSettings.read(), shop.store, shop.secrets, shop.config)
    assert (model and model.key) == key


@pytest.mark.parametrize("name", ["TIMEOUT", "BASE_URL", "API_KEY"])
def test_a_wrong_setting_is_named_without_its_value(name, monkeypatch):
    monkeypatch.setenv(f"OPENAI_{name}", "sk-a b")
    with pytest.raises(BadInput, match=name.lower()) as refusal:
        OpenAiSettings.read()
    assert "sk-a" not in str(refusal.value)
