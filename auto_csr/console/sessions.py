"""Who is signed in. A session is a signed cookie with a fixed end."""

import secrets
import time
from dataclasses import dataclass
from datetime import timedelta
from typing import Protocol

from flask import Flask, abort, redirect, request, session, url_for
from werkzeug import Response

from auto_csr.console.backend import Staff


class SignIn(Protocol):
    # Ends the provider's own session.
    logout_url: str | None

    def install(self, app: Flask) -> None:
        """Sets the session cookie up, and adds any routes under the `auth` blueprint's name."""

    def challenge(self) -> Response:
        """Answers a request for a page that came without a session."""

    def farewell(self, back: str) -> str:
        """Where to send someone who has signed out, so that they end up at `back`."""


def start_session(staff: Staff, length: timedelta) -> None:
    session.clear()
    session.update(who=staff.who, tier=staff.tier, ends=time.time() + length.total_seconds())


def signed_in() -> Staff | None:
    return Staff(session["who"], session["tier"]) if session.get("ends", 0) > time.time() else None


@dataclass
class LinkSignIn:
    """For one person on one machine: whoever has the printed link."""

    staff: Staff
    token: str
    port: int
    logout_url: str | None = None

    def install(self, app: Flask) -> None:
        # Browsers share cookies between ports, and another site's name can be pointed at loopback.
        app.config.update(SESSION_COOKIE_NAME=f"console-{self.port}", TRUSTED_HOSTS=["127.0.0.1", "localhost"])
        app.secret_key = secrets.token_bytes(32)
        app.before_request(self._take_token)

    def challenge(self) -> Response:
        abort(401, "Open the link that `auto-csr console` printed.")

    def farewell(self, back: str) -> str:
        return back

    def _take_token(self) -> Response | None:
        if request.url_rule is None or not secrets.compare_digest(
            request.args.get("token", "").encode(), self.token.encode()
        ):
            return None
        if not signed_in():
            start_session(self.staff, timedelta(hours=12))
        return redirect(request.path if request.method == "GET" else url_for("queue.show"), 303)
