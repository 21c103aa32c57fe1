from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from csr_agent.config.settings import Notice, Settings
from csr_agent.planning.wording import Wording
from tests.standins.world import COMPLAINT, QUESTION, TRACKING, World

SHIPPING = ("noor@mail.example", "Shipping", "How much does express shipping cost?")
SAMPLE_SHOP = "no real order or money has changed"
NEW_YORK = Settings(name="Shop", address="help@shop.example", time_zone="America/New_York")


def test_replies_carry_the_owners_name_signature_and_time_zone(owner):
    path = owner.cli.home / "settings.yaml"
    settings = path.read_text().replace("Harbor Goods", "Café Zoë").replace("time_zone: UTC", "time_zone: Asia/Tokyo")
    path.write_text(f"{settings}signature: Zoë & <the crew>\n", encoding="utf-8-sig", newline="\r\n")
    owner.receive(COMPLAINT)
    [sent] = owner.gmail.sent
    assert sent.message["From"] == f"Café Zoë <{owner.gmail.address}>"
    assert "Zoë & <the crew>" in sent.text and " JST on " in sent.text
    assert "Zoë &amp; &lt;the crew&gt;" in sent.message.get_body(("html",)).get_content()


@pytest.mark.parametrize(
    ("written", "promised"),
    [
        ("2030-03-05T15:30Z", "10:30 AM EST on Wednesday, March 6, 2030"),
        ("2030-03-05T03:00Z", "5:00 PM EST on Tuesday, March 5, 2030"),
        ("2030-03-02T15:00Z", "5:00 PM EST on Monday, March 4, 2030"),
        # Fridays before the clocks go forward, and back.
        ("2030-03-08T20:00Z", "3:00 PM EDT on Monday, March 11, 2030"),
        ("2030-11-01T19:00Z", "3:00 PM EST on Monday, November 4, 2030"),
    ],
)
def test_the_promised_time_counts_business_hours_on_the_shops_clock(written, promised):
    assert Wording(NEW_YORK).moment(NEW_YORK.response_due(datetime.fromisoformat(written))) == promised


@given(st.integers(0, 366 * 24 * 60))
def test_the_promised_time_is_always_ahead_and_within_business_hours(minutes):
    now = datetime.fromisoformat("2030-01-01T00:00Z") + timedelta(minutes=minutes)
    due = NEW_YORK.response_due(now)
    assert timedelta(hours=8) <= due - now < timedelta(days=4)
    assert due.weekday() < 5 and NEW_YORK.business_hours[0] <= due.time() <= NEW_YORK.business_hours[1]


def test_a_notice_is_given_through_its_last_day_in_the_shops_time_zone(world):
    world.config.settings.time_zone = ZoneInfo("America/Los_Angeles")
    world.config.settings.notice = Notice(text="Snow is delaying deliveries.", until="2030-03-05")
    world.now = datetime.fromisoformat("2030-03-06T07:30Z")
    assert "Snow is delaying" in world.receive(*TRACKING).reply.text
    world.now += timedelta(hours=1)
    assert "Snow is delaying" not in world.receive(*QUESTION).reply.text


def test_listed_senders_and_domains_are_never_answered(tmp_path):
    settings = 'never_answer: [Ben@Mail.example, "@supplier.example"]\n'
    with World(tmp_path / "home", settings=settings).connected() as world:
        for sender in ("BEN@mail.example", "sales@supplier.example", "sales@not-supplier.example"):
            world.receive(sender, *QUESTION[1:])
        assert [sent.to for sent in world.gmail.sent] == ["sales@not-supplier.example"]


def test_a_real_mailbox_is_quoted_the_owners_help_pages_and_never_the_samples(owner):
    page = owner.cli.home / "knowledge/shipping.md"
    # Saving a sample in another editor does not make it the owner's.
    page.write_text(page.read_text(), encoding="utf-8-sig", newline="\r\n")
    owner.receive(SHIPPING)
    page.write_text("# Shipping\n\nExpress shipping costs $19.50 and takes one business day.\n")
    owner.receive(SHIPPING)
    unanswered, answered = owner.gmail.sent
    assert "$" not in unanswered.text and "A person on our team" in unanswered.text
    assert "$19.50" in answered.text


def test_only_a_real_mailbox_is_told_that_the_shop_is_a_sample(owner, tmp_path):
    owner.receive(TRACKING)
    (tmp_path / "trial.eml").write_bytes(next(iter(owner.gmail.messages.values())).raw)
    [trial] = owner.cli.json("process", "trial.eml")
    [sent] = owner.gmail.sent
    assert SAMPLE_SHOP in sent.text and SAMPLE_SHOP not in trial["replies"][0]["text"]
