from datetime import timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from auto_csr.console.paging import MOST_READ, PAGE_SIZE, page_of
from csr_agent.authority.audit import read_audit
from csr_agent.cases.case import Case, State
from csr_agent.cases.files import latest_cases
from csr_agent.cases.report import build_report
from csr_agent.config.controls import Mode
from csr_agent.store.records import Store
from csr_agent.store.sqlite import SqliteTable
from csr_agent.store.table import Index
from tests.standins.world import BIG_REFUND, COMPLAINT, QUESTION, REFUND, RETURN, TRACKING

SUBJECTS = ".subject strong"


def add_cases(store, now, count, **fields):
    """The first is the newest."""
    times = {number: now - timedelta(minutes=number + 1) for number in range(count)}
    usual = {"origin": "file", "thread": "", "customer": "many@mail.example", "verified": True} | fields
    store.commit(*(Case(id=f"c_{n:x}", subject=f"n{n}.", opened_at=t, updated_at=t, **usual) for n, t in times.items()))


def test_the_queue_holds_what_waits_with_the_most_urgent_first(world, staff):
    for message in (REFUND, TRACKING, ("hana@mail.example", "Lawyer", "I will sue you. My lawyer will be in touch.")):
        world.receive(*message)
    queue = staff().open("/")
    assert queue.texts(SUBJECTS) == ["Lawyer", "Refund"]
    assert all(part in queue.texts(".case-row")[1] for part in (REFUND[0], "$32.00", "waits for approval", "Due in"))


def test_trials_are_marked_and_can_be_filtered_out(world, staff):
    world.receive(*REFUND)
    add_cases(world.store, world.now, 1, state=State.HANDED_OFF)
    sam = staff()
    assert sam.open("/").texts(".case-row:has(.trial) strong") == ["n0."]
    assert sam.open("/?mail=real").texts(SUBJECTS) == sam.open("/?about=refund").texts(SUBJECTS) == ["Refund"]
    assert "no mail is sent" in sam.open("/cases/c_0").text


def test_search_finds_a_case_by_id_reference_address_order_and_words(world, staff):
    returned, refund, sam = world.receive(*RETURN), world.receive(*REFUND), staff()
    for search in (returned.case, f"{returned.case.upper()}-1", returned.plan.actions[0].reference):
        assert sam.open(f"/?q={search}").path == f"/cases/{returned.case}"
    for search in (" Dev@Mail.example ", "ord-1004", "#1004", "BROKEN mugs"):
        rows = sam.open("/", query_string={"q": search}).html.select(".case-row")
        assert [row["href"] for row in rows] == [f"/cases/{refund.case}"]
    assert "No cases found" in sam.open("/?q=broken+sweater").text


def test_paging_shows_every_case_once(world, staff):
    add_cases(world.store, world.now, 2 * PAGE_SIZE, state=State.ANSWERED)
    first = staff().open("/?view=answered")
    second = first.follow("Next page")
    assert first.texts(SUBJECTS) + second.texts(SUBJECTS) == [f"n{number}." for number in range(2 * PAGE_SIZE)]
    assert "Next page" not in second.text


def test_a_search_stops_at_its_bound_says_so_and_can_go_on(world, staff):
    add_cases(world.store, world.now, MOST_READ + 1)
    stopped = staff().open(f"/?q=n{MOST_READ}.")
    assert (stopped.texts(SUBJECTS), f"Looked through {MOST_READ}" in stopped.text) == ([], True)
    assert stopped.follow("Keep looking").texts(SUBJECTS) == [f"n{MOST_READ}."]


def test_pages_together_hold_exactly_the_matches(world):
    store = Store(SqliteTable())
    add_cases(store, world.now, 70)

    @given(st.sets(st.integers(0, 69)))
    def check(skipped):
        wanted, found, after = [f"c_{number:x}" for number in range(70) if number not in skipped], [], None
        while after != "":
            page = page_of(latest_cases(store, after=after or ""), Index.TIME, lambda case: case.id in wanted)
            found, after = found + [case.id for case in page.records], page.after
        assert found == wanted

    check()


def test_no_page_reads_more_of_a_larger_table(world, staff):
    case_id, table, read = world.receive(*REFUND).case, world.store.table, []

    class Counting:
        get, commit = staticmethod(table.get), staticmethod(table.commit)

        def list(self, *where, **how):
            read.extend(rows := table.list(*where, **how))
            return rows

    def rows_read():
        read.clear()
        paths = ("/", "/?q=nothing", "/?q=many@mail.example", "/next", f"/cases/{case_id}", "/overview", "/audit")
        assert {sam.open(path).status for path in paths} == {200}
        return len(read)

    world.store.table, sam = Counting(), staff()
    add_cases(world.store, world.now, 700, state=State.HANDED_OFF)
    before = rows_read()
    older = [case.model_copy(update={"id": f"{case.id}_", "version": 0}) for case in latest_cases(world.store)]
    world.store.commit(*(case for case in older if not case.real))
    assert rows_read() == before


def test_the_next_case_is_one_that_the_persons_tier_can_settle(world, staff):
    big, small = world.receive(*BIG_REFUND).case, world.receive(*REFUND).case
    assert staff("elevated").open("/next").path == f"/cases/{small}"
    assert staff("elevated").open(f"/next?done={small}").path == "/"
    assert staff("admin").open(f"/next?done={small}").path == f"/cases/{big}"


def test_the_overview_shows_the_reports_figures(world, staff):
    for message in (TRACKING, COMPLAINT, REFUND):
        world.receive(*message)
    world.decide("approve")
    report, screen = build_report(world.store, world.now.date(), world.now.date(), world.now), staff().open("/overview")
    assert screen.texts(".figure")[:3] == ["3", "0%", "67%"]
    assert screen.texts("[aria-label=Topics] td:last-child") == [str(count) for count in report.topics.values()]
    assert "$32.00 in the mock shop" in screen.text


def test_the_overview_says_when_polling_has_stopped(world, staff):
    world.poll()
    assert "Running in send mode" in staff().open("/overview").text
    world.now += timedelta(hours=2)
    assert (
        f"not being polled Last successful poll of {world.gmail.address}: 2 hours ago" in staff().open("/overview").text
    )


def test_pausing_holds_mail_until_it_is_resumed(world, staff):
    sam = staff()
    paused = sam.open("/overview").press("Pause")
    held = world.receive(*TRACKING)
    assert (held.outcome, "The agent is paused" in sam.open("/").text) == ("deferred", True)
    paused.press("Resume")
    assert world.turn(held.id).outcome == "replied"


def test_the_audit_log_names_who_was_denied(open_case):
    screen = open_case(BIG_REFUND, tier="elevated", who="kim")
    screen.press("Approve")
    [entry] = screen.visitor.open("/audit?verdict=denied&who=kim").texts(".audit-row")
    assert "case_approve by kim (elevated)" in entry
    assert entry in screen.follow("in the audit log").texts(".audit-row")


def test_try_it_shows_the_reply_and_changes_nothing(world, staff):
    form = staff().open("/try")
    tried = form.press("See what", **dict(zip(("from", "subject", "body"), RETURN, strict=True)))
    assert "Your return of Lighthouse Sweater" in tried.texts("#result")[0]
    assert [*latest_cases(world.store), *read_audit(world.store), *world.blobs.list("outbox/")] == []
    for wrong in ({"body": "Hello"}, {"from": RETURN[0]}, {"from": RETURN[0], "body": "x" * 20_001}):
        assert form.press("See what", **wrong).status == 400


def test_every_kind_of_case_can_be_shown(world, staff):
    answered, sam = world.receive(*TRACKING), staff()
    world.gmail.staff_reply(world.gmail.thread_of(answered.id), "I will take this one.")
    world.receive("news@list.example", "Offers", "Buy now", headers={"List-Id": "<offers.list.example>"})
    world.receive("", "", "")
    world.call("admin", "send_customer_email", customer_id="CUST-001", subject="Hello", body="From the shop.")
    world.receive("elsa@mail.example", "Address", "Please ship ORD-1005 to 4 Elm Road, Springfield, IL 62704 instead.")
    for mode in ("draft", "shadow"):
        world.agent.desk.set_mode(Mode(mode), [])
        world.receive(*RETURN)
        world.receive(*QUESTION)
    screens = [sam.open(row["href"]) for row in sam.open("/?view=all").html.select(".case-row")]
    assert [screen.status for screen in screens] == [200] * 9
    told = ("I will take this one.", "Machine mail", "No address", "From the shop.", "4 Elm Road", "Gmail draft")
    assert [words for words in told if not any(words in screen.text for screen in screens)] == []


def test_a_wrong_address_gets_a_page_that_says_so(staff):
    statuses = {"/cases/c_0": 404, "/nowhere": 404, "/?view=odd": 400, "/overview?days=5": 400, f"/?q={'x' * 999}": 414}
    screens = {path: staff().open(path) for path in statuses}
    assert {path: screen.status for path, screen in screens.items()} == statuses
    assert all(screen.texts("h1") for screen in screens.values())


@pytest.mark.parametrize("path", ["/", "/audit", "/returns"])
def test_any_search_or_cursor_is_answered(staff, path):
    sam = staff()

    @given(st.text(max_size=20), st.text(max_size=20))
    def check(search, after):
        assert sam.request(path, query_string={"q": search, "who": search, "after": after}).status_code == 200

    check()
