"""Attachments and original messages. They only ever download, whatever type they claim to be."""

from io import BytesIO

from flask import Blueprint, redirect, send_file
from werkzeug import Response

from auto_csr.console.backend import backend
from csr_agent.cases.files import load_case, load_turn
from csr_core.email import downloads_folder
from csr_core.errors import NotFound
from email_poller.inbox import Inbox
from email_poller.mime.parse import attachment

# A Lambda's response holds 6 MB, and base64 adds a third.
LARGEST_RESPONSE = 4_000_000

routes = Blueprint("downloads", __name__, url_prefix="/cases/<case_id>/messages/<int:number>")


@routes.get("/original")
def original(case_id: str, number: int) -> Response:
    email_id, raw = _message(case_id, number)
    return _download(raw, f"{case_id}-{number}.eml", f"{downloads_folder(email_id)}original")


@routes.get("/attachments/<int:index>")
def attached(case_id: str, number: int, index: int) -> Response:
    email_id, raw = _message(case_id, number)
    described, data = attachment(raw, index)
    return _download(data, described.name, f"{downloads_folder(email_id)}{index}")


def _message(case_id: str, number: int) -> tuple[str, bytes]:
    store = backend().store
    turn_id = dict(enumerate(load_case(store, case_id).turns, 1)).get(number)
    email = load_turn(store, turn_id).email if turn_id else None
    raw = Inbox(backend().blobs).raw(email.id) if email else None
    if email is None or raw is None:
        raise NotFound("The original of that message is not stored")
    return email.id, raw


def _download(data: bytes, name: str, key: str) -> Response:
    name = "".join(filter(str.isprintable, name))[-150:] or "attachment"
    response = send_file(BytesIO(data), "application/octet-stream", as_attachment=True, download_name=name)
    link_to = backend().link_to
    if link_to is None or len(data) <= LARGEST_RESPONSE:
        return response
    backend().blobs.put(key, data)
    return redirect(link_to(key, response.headers["Content-Disposition"]))
