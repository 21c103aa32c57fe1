import pytest

from csr_agent.store.records import Record, Store
from csr_agent.store.table import Index, Place, Row, Write
from csr_core.aws import client
from csr_core.blobs import FolderBlobs, S3Blobs
from csr_core.errors import BadInput, Conflict, CsrError


class Note(Record):
    KIND = "note"
    rank: str = ""

    def places(self):
        return {Index.TIME: Place("", self.rank)} if self.rank else {}


@pytest.fixture
def store(new_table):
    return Store(new_table("records"))


@pytest.fixture(params=["folder", "s3"])
def blobs(request, tmp_path):
    if request.param == "folder":
        return FolderBlobs(tmp_path)
    request.getfixturevalue("aws")
    client("s3").create_bucket(Bucket="mail")
    return S3Blobs("mail")


def test_a_commit_with_one_stale_record_writes_nothing(store):
    store.commit(Note(id="a"))
    stale = store.get(Note, "a")
    store.commit(store.get(Note, "a"))
    with pytest.raises(Conflict):
        store.commit(Note(id="b"), stale)
    with pytest.raises(Conflict):
        store.commit(Note(id="b"), delete=[stale])
    assert store.get(Note, "b") is None


def test_listing_pages_in_order_both_ways_and_follows_changes(store):
    notes = [Note(id=f"n{number}", rank=str(number // 2)) for number in range(8)]
    store.commit(*notes)
    notes[0].rank = ""
    store.commit(notes[0], delete=[notes[7]])
    ids = [note.id for note in notes[1:7]]
    assert [note.id for note in store.list(Note, Index.TIME, page=2)] == ids
    assert [note.id for note in store.list(Note, Index.TIME, page=1, descending=True)] == ids[::-1]
    assert [note.id for note in store.list(Note, Index.TIME, after=notes[4].cursor(Index.TIME))] == ids[4:]


def test_a_record_from_a_newer_release_is_refused_not_misread(store):
    store.table.commit([Write(Row("note#a", 0, '{"format": 2, "id": "a"}'), {})], [])
    with pytest.raises(CsrError, match="newer release"):
        store.get(Note, "a")


def test_a_blob_is_swapped_only_over_the_version_that_was_read(blobs):
    first = blobs.swap("poller/cursor", b"1", None)
    blobs.swap("poller/cursor", b"2", first)
    for version in (None, first):
        with pytest.raises(Conflict):
            blobs.swap("poller/cursor", b"3", version)
    assert blobs.get("poller/cursor").data == b"2"
    assert list(blobs.list("poller/")) == ["poller/cursor"]


def test_a_blob_cannot_leave_its_folder(tmp_path):
    with pytest.raises(BadInput):
        FolderBlobs(tmp_path / "home").put("emails/../../escaped", b"")
