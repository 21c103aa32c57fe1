"""The console in real Chromium. Run with `make test-browser`."""

import shutil
from contextlib import ExitStack
from email.message import EmailMessage

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright
from werkzeug import Request, Response

from tests.console.visitor import TOKEN, console_of, receive_raw, with_attachment
from tests.standins.loopback import serve
from tests.standins.world import BIG_REFUND, COMPLAINT, REFUND, RETURN, TRACKING

PHONE, DESKTOP = {"width": 360, "height": 780}, {"width": 1280, "height": 800}

pytestmark = pytest.mark.browser
expect.set_options(timeout=20_000)


@pytest.fixture(scope="module")
def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    assert path, "These tests need `chromium` on PATH"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-quic"])


@pytest.fixture
def phone(browser, world):
    """Opens the printed link."""
    with ExitStack() as stack:

        def open_console(tier="admin", wake=None, **screen):
            url = stack.enter_context(serve(console_of(world, tier, wake=wake)))
            page = stack.enter_context(browser.new_context(base_url=url, **{"viewport": PHONE} | screen)).new_page()
            page.goto(f"/?token={TOKEN}")
            return page

        yield open_console


def first_case(page):
    page.locator(".case-row").first.click()
    page.wait_for_url("**/cases/*")
    return page


def press(page, name):
    with page.expect_navigation():
        page.get_by_role("button", name=name).click()


def test_a_refund_is_approved_in_two_taps_without_scrolling(world, phone):
    world.receive(*REFUND)
    page = first_case(phone())
    expect(page.get_by_role("button", name="Approve")).to_be_in_viewport(ratio=1)
    press(page, "Approve")
    expect(page.get_by_role("status")).to_contain_text("Approved by sam")
    assert world.refunds("ORD-1004") == ["32.00"]


def test_an_edited_amount_and_draft_reach_the_customer_as_previewed(world, phone):
    world.receive(*REFUND)
    page = first_case(phone())
    page.get_by_label("Reply sent with the approval").fill("One mug can be glued.")
    page.reload()
    page.get_by_label("Amount in USD").fill("16")
    previewed = page.locator("[data-amount]").inner_text()
    press(page, "Approve")
    assert (world.refunds("ORD-1004"), "$16.00" in previewed) == (["16.00"], True)
    assert f"One mug can be glued.\n\n{previewed}" in world.turn(world.case().turns[-1]).reply.text


def test_rejecting_tells_the_customer_and_pays_nothing(world, phone):
    world.receive(*REFUND)
    page = first_case(phone(java_script_enabled=False))
    page.get_by_text("Reject", exact=True).click()
    press(page, "Reject and send")
    expect(page.locator(".message.ours").last).to_contain_text("we cannot go ahead")
    assert (world.refunds("ORD-1004"), world.case().proposal) == ([], None)


def test_taking_over_keeps_the_agent_quiet(world, phone):
    first = world.receive(*COMPLAINT)
    press(first_case(phone()), "Take over")
    assert world.case().keeper == "staff"
    assert world.receive(COMPLAINT[0], "Re: Tote", "Where is my order ORD-1019?", after=first.id).reply is None


def test_a_denial_by_tier_comes_into_view_with_its_choices(world, phone):
    world.receive(*BIG_REFUND)
    page = first_case(phone("elevated"))
    press(page, "Approve")
    expect(page.get_by_role("alert")).to_contain_text("over the elevated tier's $50.00")
    expect(page.get_by_role("button", name="Refund $50.00 instead")).to_be_in_viewport()
    assert world.refunds("ORD-1006") == []


def test_closing_asks_before_it_drops_a_proposal(world, phone):
    world.receive(*REFUND)
    page = first_case(phone())
    page.once("dialog", lambda dialog: dialog.dismiss())
    page.get_by_role("button", name="Close").click()
    page.once("dialog", lambda dialog: dialog.accept())
    press(page, "Close")
    assert (world.case().state, world.case().revision) == ("closed", 2)
    expect(page.get_by_role("alert")).to_have_count(0)


def test_a_stored_decision_refreshes_into_its_result(world, phone):
    case_id = world.receive(*REFUND).case
    page = first_case(phone(wake=lambda _: None))
    press(page, "Approve")
    expect(page.get_by_role("status")).to_contain_text("Decision stored")
    world.agent.work(case_id)
    expect(page.get_by_role("status")).to_contain_text("Approved by sam")


def test_remote_images_never_load_and_an_attached_page_only_downloads(world, phone):
    fetched = []
    with serve(Request.application(lambda sent: fetched.append(sent.path) or Response())) as tracker:
        markup, message = f'<img src="{tracker}/pixel">', EmailMessage()
        message["From"], message["Subject"] = COMPLAINT[0], markup
        message.set_content(f"<p>{COMPLAINT[2]}</p>{markup}", subtype="html")
        message.add_attachment(markup, subtype="html", filename="receipt.html")
        receive_raw(world, message.as_bytes())
        page = first_case(phone())
        expect(page.get_by_role("heading", level=1)).to_have_text(markup)
        with page.expect_download() as download:
            page.get_by_role("link", name="receipt.html").click()
        page.wait_for_load_state("networkidle")
    assert (download.value.suggested_filename, fetched) == ("receipt.html", [])


@pytest.mark.parametrize(("viewport", "scheme"), [(PHONE, "light"), (PHONE, "dark"), (DESKTOP, "light")])
def test_every_page_fits_the_screen_and_axe_finds_no_fault(world, phone, viewport, scheme):
    long = (f"{'x' * 60}@mail.example", "W" * 200, f"{COMPLAINT[2]} {'y' * 300}")
    turns = [world.receive(*message) for message in (TRACKING, RETURN, REFUND, BIG_REFUND)]
    turns.append(receive_raw(world, with_attachment(long, f"{'z' * 100}.html", b"Hello")))
    page, faults = phone("elevated", viewport=viewport, color_scheme=scheme), {}

    def check(name):
        found = [(fault["id"], fault["nodes"][0]["html"]) for fault in Axe().run(page).response["violations"]]
        if page.evaluate("document.documentElement.scrollWidth") > viewport["width"]:
            found.append("too wide")
        faults.update({name: found} if found else {})

    cases = [f"/cases/{turn.case}" for turn in turns]
    for path in ("/", "/?q=none", *cases[1:], "/returns", "/overview?questions=1", "/audit", "/nowhere"):
        page.goto(path)
        page.evaluate("document.querySelectorAll('details').forEach(fold => fold.open = true)")
        check(path)
    page.goto(cases[3])
    press(page, "Approve")
    check("denied")
    page.goto("/try")
    page.get_by_label("From").fill(RETURN[0])
    page.get_by_label("Message").fill(RETURN[2])
    press(page, "See what")
    check("tried")
    assert faults == {}
