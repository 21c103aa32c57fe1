import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from urllib.parse import parse_qs, urlsplit

import pytest
import requests

from csr_core.errors import BadInput, MustWait, NotFound, Unavailable
from csr_core.secrets import GMAIL_TOKEN, FolderSecrets
from csr_core.vocabulary import AI_NOTICE
from email_poller.gmail.client import Gmail, TokenRevoked
from email_poller.mime.compose import compose, reply_subject
from tests.standins.gmail import mail


@pytest.fixture
def email(gmail, server):
    return gmail.fetch(server.deliver(mail("Ada <ada@mail.example>", "my tée", "Where is it?")))[0]


@pytest.fixture
def draft(gmail, email, clock):
    raw = compose(
        parent=email,
        sender=gmail.address(),
        sender_name="Shop",
        to="ada@mail.example",
        subject=reply_subject(email.subject),
        text=f"{AI_NOTICE}\n\nOn its way.\n\nRef: c_1-10",
        html="<p>On its way.</p>",
        message_id="<ours@shop.example>",
        date=clock(),
        automatic=True,
    )
    return gmail.create_draft(raw, email.thread_id)


def test_without_a_token_the_error_names_the_command(tmp_path):
    with pytest.raises(BadInput, match="auto-csr gmail connect"):
        Gmail.connect(FolderSecrets(tmp_path))


def test_a_draft_is_sent_once_in_its_thread(gmail, email, draft):
    assert gmail.find_draft(email.thread_id, "c_1-10") == draft
    assert len(gmail.thread(email.thread_id)) == 1
    sent = gmail.send_draft(draft)
    for _ in range(6):
        with pytest.raises(NotFound):
            gmail.send_draft(draft)
    gmail.delete_draft(draft)
    seen = [(message.id, message.sent, message.sender, message.machine) for message in gmail.thread(email.thread_id)]
    assert seen == [(email.id, False, "ada@mail.example", False), (sent, True, "support@shop.example", True)]


@pytest.mark.parametrize("fault", ["after", "drop"])
def test_a_send_that_fails_after_taking_effect_is_not_repeated_and_can_be_found(gmail, server, email, draft, fault):
    server.fail("drafts.send", fault)
    with pytest.raises(Unavailable):
        gmail.send_draft(draft)
    assert server.calls["drafts.send"] == 1
    assert gmail.find_sent(email.thread_id, "c_1-10") == gmail.find_sent("", "c_1-10") == server.sent[0].id
    assert gmail.find_sent(email.thread_id, "c_1-1") is None


def test_a_quoted_reference_proves_no_send(gmail, server, email):
    server.staff_reply(email.thread_id, "Taking over.\n\n> Ref: c_1-10")
    assert gmail.find_sent(email.thread_id, "c_1-10") is None


@pytest.mark.parametrize("status", [403, 429])
def test_a_rate_limit_means_waiting_a_minute(gmail, server, clock, status):
    server.fail("getProfile", status)
    with pytest.raises(MustWait) as caught:
        gmail.address()
    assert caught.value.until == clock() + timedelta(minutes=1)


def test_the_daily_limit_keeps_the_draft_until_the_stated_time(gmail, server, clock, draft):
    server.daily_limit = 0
    with pytest.raises(MustWait) as caught:
        gmail.send_draft(draft)
    assert caught.value.until > clock() + timedelta(hours=23)
    assert draft in server.drafts


def test_a_running_client_picks_up_the_token_that_replaces_a_revoked_one(gmail, server, secrets, email):
    server.revoke()
    with pytest.raises(TokenRevoked):
        gmail.thread(email.thread_id)
    secrets.put(GMAIL_TOKEN, server.reconnect())
    assert gmail.thread(email.thread_id)


def test_a_thread_has_one_label_of_ours(gmail, server, email):
    gmail.label(email.thread_id, "waiting")
    gmail.label(email.thread_id, "replied")
    assert server.labels_of(email.thread_id) == {"auto-csr/replied"}


def test_a_deleted_thread_is_empty(gmail, server, email):
    server.delete(email.id)
    gmail.label(email.thread_id, "replied")
    assert gmail.thread(email.thread_id) == []


def test_threads_can_share_a_client(gmail, server):
    ids = [server.deliver(mail("ada@mail.example", "tee", str(number))) for number in range(24)]
    with ThreadPoolExecutor(8) as pool:
        assert [email.body for email, _ in pool.map(gmail.fetch, ids)] == [str(number) for number in range(24)]


def test_replay_reads_whole_threads_and_waits_out_the_quota(gmail, server, clock):
    for number in range(4):
        server.staff_reply(server.deliver(mail("ada@mail.example", "tee", f"Q{number}")), f"A{number}")
    server.quota = 200
    threads = gmail.recent_threads(2, sleep=lambda seconds: clock.advance(seconds=seconds))
    assert [[email.body for email in thread] for thread in threads] == [["Q3", "A3"], ["Q2", "A2"]]


def test_the_desktop_flow_stores_a_token_that_works(server, tmp_path, monkeypatch):
    monkeypatch.setenv("OAUTHLIB_INSECURE_TRANSPORT", "1")
    (tmp_path / "client.json").write_text(json.dumps({"installed": server.token | {"auth_uri": f"{server.url}/auth"}}))
    script = (
        "from pathlib import Path; from csr_core.secrets import FolderSecrets; from email_poller.gmail import oauth;"
        "oauth.authorize(FolderSecrets(Path('new')), Path('client.json'), open_browser=False)"
    )
    with subprocess.Popen([sys.executable, "-uc", script], cwd=tmp_path, stdout=subprocess.PIPE, text=True) as flow:
        asked = parse_qs(urlsplit(flow.stdout.readline().split()[-1]).query)
        requests.get(asked["redirect_uri"][0], {"code": "approved", "state": asked["state"][0]}, timeout=10)
    assert Gmail.connect(FolderSecrets(tmp_path / "new"), api_url=server.url).address() == server.address


def test_in_a_thread_mail_through_a_group_is_not_machine_mail(gmail, server):
    headers = {"List-Id": "<support.shop.example>", "X-Original-Sender": "ada@mail.example"}
    assert not gmail.thread(server.deliver(mail("ada@mail.example", "tee", "hi", headers=headers)))[0].machine
