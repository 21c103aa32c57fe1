from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import timedelta

import pytest

from csr_core.blobs import FolderBlobs
from csr_core.errors import MustWait, Unavailable
from csr_core.secrets import GMAIL_TOKEN
from email_poller.gmail.client import TokenRevoked
from email_poller.inbox import Inbox
from email_poller.poll import last_poll, poll, start_now
from tests.standins.gmail import mail


@pytest.fixture
def deliver(server):
    return lambda **how: server.deliver(mail("ada@mail.example", "tee", "Where is it?"), **how)


@pytest.fixture
def next_poll(gmail, blobs, clock, deliver):
    """Connects a mailbox that has a backlog, and gives a function that polls a minute later."""
    deliver(at=clock() - timedelta(minutes=1))
    start_now(gmail, blobs, clock)

    def next_poll():
        clock.advance(minutes=1)
        return poll(gmail, blobs, clock)

    return next_poll


def test_every_page_is_stored_once_and_the_backlog_never(next_poll, deliver, server, blobs):
    server.page_size = 2
    ids = [deliver() for _ in range(5)]
    assert [next_poll(), next_poll()] == [ids, []]
    assert Inbox(blobs).get(ids[0]).body == "Where is it?"
    assert Inbox(blobs).raw(ids[0]) == server.messages[ids[0]].raw


def test_archived_and_rescued_mail_counts_but_spam_trash_drafts_and_imports_do_not(next_poll, deliver, server, clock):
    archived, trashed, deleted, spam = deliver(), deliver(), deliver(), deliver(labels=["SPAM"])
    deliver(labels=["DRAFT"])
    deliver(at=clock() - timedelta(days=90))
    server.relabel(archived, remove=["INBOX", "UNREAD"])
    server.relabel(trashed, add=["TRASH"])
    server.delete(deleted)
    assert next_poll() == [archived]
    server.relabel(spam, add=["INBOX"], remove=["SPAM"])
    assert next_poll() == [spam]


def test_sent_mail_is_stored_as_ids_without_a_fetch(next_poll, deliver, server, blobs):
    thread = deliver()
    reply = server.staff_reply(thread, "Shipped")
    next_poll()
    stub = Inbox(blobs).get(reply)
    assert (stub.sent, stub.thread_id, stub.body, server.calls["messages.get"]) == (True, thread, "", 1)


def test_expired_history_resyncs_without_repeats_erased_mail_or_backlog(next_poll, deliver, server, blobs):
    _, erased = deliver(), deliver()
    next_poll()
    Inbox(blobs).erase(erased)
    missed = [deliver(), deliver(), server.staff_reply(erased, "Done")]
    server.expire_history()
    assert next_poll() == missed
    assert server.calls["messages.get"] == 4
    later = deliver()
    assert next_poll() == [later]


def test_overlapping_polls_fetch_each_message_once(next_poll, deliver, server, gmail, blobs, clock):
    ids = [deliver() for _ in range(10)]
    with ThreadPoolExecutor(4) as pool:
        stored = [id for found in pool.map(lambda _: poll(gmail, blobs, clock), range(4)) for id in found]
    assert (stored, server.calls["messages.get"]) == (ids, 10)


def test_a_revoked_token_is_reported_and_reconnecting_catches_up(
    next_poll, deliver, server, secrets, gmail, blobs, clock
):
    server.revoke()
    missed = deliver()
    with pytest.raises(TokenRevoked):
        next_poll()
    assert "gmail connect" in last_poll(blobs).last_error
    secrets.put(GMAIL_TOKEN, server.reconnect())
    start_now(gmail, blobs, clock)
    assert next_poll() == [missed]
    assert last_poll(blobs) == (server.address, clock(), "", 0)


def test_another_mailbox_starts_from_now(next_poll, deliver, server):
    deliver()
    server.address = "other@shop.example"
    assert next_poll() == []
    later = deliver()
    assert next_poll() == [later]


def test_progress_survives_running_out_of_time_or_quota(next_poll, deliver, server, gmail, blobs, clock):
    server.page_size, server.quota = 2, 150
    ids = [deliver() for _ in range(4)]
    assert poll(gmail, blobs, clock, deadline=clock()) == []
    assert next_poll() == ids[:2]
    with pytest.raises(MustWait):
        poll(gmail, blobs, clock)
    assert next_poll() == ids[2:]


def test_a_message_that_cannot_be_fetched_blocks_nothing_and_ends_with_a_person(next_poll, deliver, server, blobs):
    broken, fine = deliver(), deliver()
    server.broken.add(broken)
    assert next_poll() == [fine]
    assert [id for _ in range(31) for id in next_poll()] == [broken]
    assert Inbox(blobs).get(broken).unreadable


def test_a_message_that_kills_the_poller_ends_with_a_person(next_poll, deliver, gmail, blobs, clock):
    poison, fine = deliver(), deliver()

    class KilledByPoison(FolderBlobs):
        def put(self, key, data):
            if key == f"mime/{poison}.eml":
                raise MemoryError
            super().put(key, data)

    for _ in range(12):
        clock.advance(minutes=4)
        with suppress(MemoryError):
            poll(gmail, KilledByPoison(blobs.root), clock)
    assert Inbox(blobs).get(fine).body
    assert Inbox(blobs).get(poison).unreadable


def test_nothing_is_lost_or_repeated_when_a_fifth_of_calls_fail(next_poll, deliver, server, blobs):
    server.fault_rate, server.page_size = 0.2, 7
    ids, stored = [deliver() for _ in range(40)], []
    for _ in range(25):
        with suppress(Unavailable):
            stored += next_poll()
    assert sorted(stored) == ids
    assert not any(Inbox(blobs).get(id).unreadable for id in ids)


def test_a_burst_leaves_quota_for_24_replies_a_minute(next_poll, deliver, server, gmail):
    server.quota = 6000
    for _ in range(60):
        deliver()
    for _ in range(2):
        threads = [id for id in next_poll() if "INBOX" in server.messages[id].labels]
        for thread in threads:
            gmail.thread(thread)
            gmail.send_draft(gmail.create_draft(mail(server.address, "Re: tee", "Shipped"), thread))
            gmail.label(thread, "replied")
        assert len(threads) >= 24
