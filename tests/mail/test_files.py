import tracemalloc

from csr_core.email import Email, Origin
from email_poller.files import BadFile, MailFile, read_mail
from email_poller.inbox import Inbox

MAIL = b"From: ada@mail.example\nSubject: tee\n\nWhere is it?\n"


def takeout(labels, text="hi"):
    separator = "From 1@xxx Mon May 04 09:00:00 +0000 2026"
    return f"{separator}\nX-GM-THRID: 77\nX-Gmail-Labels: {labels}\nFrom: a@b.c\n\n{text}\n\n"


def test_one_bad_file_never_stops_the_others(tmp_path):
    for name, data in {"1.eml": b"", "2.json": b"{", "3.mbox": MAIL, "4.eml": MAIL, "notes.txt": b"x"}.items():
        (tmp_path / name).write_bytes(data)
    found = list(read_mail([tmp_path / "missing.eml", tmp_path]))
    assert [type(file) for file in found] == [BadFile] * 4 + [MailFile]
    assert all(file.source in file.error for file in found[:4])


def test_a_files_identity_is_its_content(tmp_path):
    for name, data in {"a.eml": MAIL, "b.eml": MAIL.replace(b"\n", b"\r\n"), "c.eml": MAIL + b"Now?"}.items():
        (tmp_path / name).write_bytes(data)
    same, resaved, other = (file.email.id for file in read_mail([tmp_path]))
    assert same == resaved != other


def test_takeout_labels_mark_sent_mail_and_skip_spam(tmp_path):
    path = tmp_path / "all.mbox"
    path.write_text(takeout("Inbox", ">From here\nFrom there") + takeout("Spam") + takeout("Opened,Sent", "Shipped"))
    emails = [(file.email.thread_id, file.email.sent, file.email.body) for file in read_mail([path])]
    assert emails == [("77", False, "From here\nFrom there"), ("77", True, "Shipped")]


def test_an_mbox_is_not_held_in_memory(tmp_path):
    path = tmp_path / "all.mbox"
    path.write_text(takeout("Inbox", "x" * 20_000) * 300)
    next(read_mail([path]))
    tracemalloc.start()
    count = sum(1 for _ in read_mail([path]))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert count == 300
    assert peak < path.stat().st_size / 3


def test_mail_is_stored_once_and_never_again_after_erasure(blobs):
    inbox, email = Inbox(blobs), Email(id="m1", sender="ada@mail.example", origin=Origin.GMAIL, body="hi")
    assert [inbox.add(email, MAIL), inbox.add(email, MAIL)] == [True, False]
    assert (inbox.get("m1"), inbox.raw("m1")) == (email, MAIL)
    inbox.erase("m1")
    assert (inbox.add(email, MAIL), inbox.get("m1"), inbox.raw("m1")) == (False, None, None)


def test_an_upload_takes_its_keys_id(blobs):
    blobs.put("emails/m1.json", b'{"id": "other", "subject": "tee", "from": "a@b.example", "snippet": "hi"}')
    email = Inbox(blobs).get("m1")
    assert (email.id, email.origin, email.body) == ("m1", Origin.UPLOAD, "hi")
