"""Try it: what the agent would do with an email."""

import json
import secrets

from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue

from auto_csr.console.backend import backend
from auto_csr.console.display import status_of
from csr_agent.cases.desk import LONGEST_TEXT
from csr_core.email import Email, Origin
from csr_core.errors import BadInput, CsrError
from email_poller.mime.author import address_of
from email_poller.mime.parse import parse_json

routes = Blueprint("trial", __name__)


@routes.route("/try", methods=["GET", "POST"])
def show() -> ResponseReturnValue:
    try:
        result = backend().dry_run(_typed_email()) if request.method == "POST" else None
    except CsrError as error:
        return render_template("trial.html", result=None, error=error), status_of(error)
    return render_template("trial.html", result=result, error=None)


def _typed_email() -> Email:
    typed = {name: request.form.get(name, "").strip() for name in ("from", "subject", "body")}
    if sum(map(len, typed.values())) > LONGEST_TEXT:
        raise BadInput(f"The email may have at most {LONGEST_TEXT:,} characters")
    if not address_of(typed["from"]):
        raise BadInput("Give the customer's email address")
    if not (typed["subject"] or typed["body"]):
        raise BadInput("Write the email first")
    return parse_json(json.dumps(typed | {"id": secrets.token_hex(8)}), "The email", origin=Origin.FILE)
