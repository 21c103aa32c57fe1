import re
import signal
import subprocess
import sys
from contextlib import closing
from pathlib import Path
from socket import create_server

import requests

from tests.console.visitor import TOKEN, Visitor, console_of, receive_raw, with_attachment
from tests.standins.world import COMPLAINT, REFUND

MARKUP = "</textarea></title>'><img id=planted src=x><script id=planted>1</script>{{7*7}}"
OPEN = {"/health", "/auth/signed-out", "/static/base.css"}


def routes(app, case_id):
    values = {"case_id": case_id, "number": 1, "index": 0, "filename": "base.css"}
    for rule in app.url_map.iter_rules():
        path = rule.build({name: values[name] for name in rule.arguments})[1]
        yield from ((method, path) for method in rule.methods & {"GET", "POST"})


def test_only_health_static_files_and_the_signed_out_page_answer_without_a_session(world):
    app = console_of(world)
    answers = {route: Visitor(app).request(*route[::-1]) for route in routes(app, world.receive(*REFUND).case)}
    assert {path for (_, path), answer in answers.items() if answer.status_code < 400} == OPEN
    assert not any("Harbor" in answer.text or REFUND[0] in answer.text for answer in answers.values())


def test_no_change_is_made_without_the_sessions_own_csrf_token(world, staff):
    case_id, sam = world.receive(*REFUND).case, staff()
    anothers = staff().open("/").html.select_one("[name=csrf_token]")["value"]
    sam.open("/")
    for path in (path for method, path in routes(sam.client.application, case_id) if method == "POST"):
        for token in ({}, {"csrf_token": anothers}):
            refused = sam.open(path, "POST", data={"choice": "approve", "seen": 1} | token)
            assert (refused.status, "earlier sign-in" in refused.text) == (400, True)
    assert world.case().revision == 1


def test_only_the_printed_token_signs_in_and_it_leaves_the_address_bar(world):
    visitor = Visitor(console_of(world))
    assert {visitor.open(f"/?token={token}").status for token in ("", "é", TOKEN[:-1])} == {401}
    queue = visitor.open(f"/?token={TOKEN}")
    assert (queue.status, queue.path) == (200, "/")
    assert "Signed out" in queue.press("Sign out").text
    assert visitor.open("/").status == 401


def test_another_sites_name_for_this_machine_is_refused(world):
    assert Visitor(console_of(world), "http://elsewhere.example").open(f"/?token={TOKEN}").status == 400


def test_markup_in_any_field_of_an_email_stays_text(world, staff):
    message = (f'"{MARKUP}" <gus@mail.example>', MARKUP, f"{COMPLAINT[2]} {MARKUP}\n\nOn Monday, Al wrote:\n> {MARKUP}")
    case_id, sam = receive_raw(world, with_attachment(message, MARKUP, b"<p>Hello</p>")).case, staff()
    case = sam.open(f"/cases/{case_id}")
    screens = [
        case,
        case.press("Send reply", text=MARKUP),
        case.press("Send reply", text=MARKUP),
        sam.open("/", query_string={"q": MARKUP}),
        sam.open("/try").press("See what", **{"from": message[0], "subject": MARKUP, "body": MARKUP}),
    ]
    for screen in screens:
        assert (screen.html.select("#planted"), MARKUP in screen.text) == ([], True)
        assert "default-src 'none'" in screen.response.headers["Content-Security-Policy"]
        assert screen.response.headers["Cache-Control"] == "no-store"


def test_attachments_only_download(world, staff):
    case_id = receive_raw(world, with_attachment(COMPLAINT, "reçu.html", b"<p>Hello</p>")).case
    screen = staff().open(f"/cases/{case_id}")
    attached, original = (screen.visitor.request(screen.link(name)) for name in ("reçu.html", "Original"))
    assert (attached.data, COMPLAINT[0] in original.text) == (b"<p>Hello</p>", True)
    for download in (attached, original):
        assert download.mimetype == "application/octet-stream"
        assert download.headers["Content-Disposition"].startswith("attachment;")
        assert download.headers["X-Content-Type-Options"] == "nosniff"
    for missing in ("1/attachments/1", "0/original", "2/original"):
        assert screen.visitor.open(f"/cases/{case_id}/messages/{missing}").status == 404


def test_the_command_serves_the_link_that_it_prints_until_it_is_interrupted(cli, monkeypatch):
    monkeypatch.setenv("AUTO_CSR_HOME", str(cli.home))
    command = [Path(sys.executable).with_name("auto-csr"), "console", "--port", "0", "--tier", "elevated"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, cwd=cli.home) as server:
        try:
            link = re.search(r"http://127\.0\.0\.1:\S+", server.stdout.readline() + server.stdout.readline())[0]
            assert "All clear" in requests.get(link, timeout=60).text
            assert requests.get(link.partition("?")[0], timeout=60).status_code == 401
            server.send_signal(signal.SIGINT)
            assert server.wait(30) == 0
        finally:
            server.kill()


def test_the_command_names_a_busy_port_and_an_unknown_tier(cli):
    with closing(create_server(("127.0.0.1", 0))) as busy:
        assert "choose another with --port" in cli("console", "--port", busy.getsockname()[1]).err
    assert "Unknown tier 'boss'" in cli("console", "--tier", "boss").err
