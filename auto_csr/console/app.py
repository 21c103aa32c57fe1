"""The console as a Flask app. Every route needs a session unless it is named here as open."""

import logging
import time
import traceback
from collections.abc import Callable
from functools import lru_cache
from urllib.parse import urlsplit

from flask import Blueprint, Flask, abort, g, redirect, render_template, request, session, url_for
from flask_wtf.csrf import CSRFError, CSRFProtect
from jinja2 import StrictUndefined
from werkzeug import Response
from werkzeug.exceptions import HTTPException, SecurityError

from auto_csr.console import display
from auto_csr.console.backend import Backend
from auto_csr.console.pages import audit, case, downloads, overview, queue, returns, trial
from auto_csr.console.sessions import SignIn, signed_in
from csr_core.errors import CsrError

OPEN = {"static", "health", "auth.callback", "auth.signed_out", "auth.sign_out"}
# Edited settings take effect within this time.
REWIRE_SECONDS = 60
# Less than DynamoDB's longest key, which ids and cursors end up in.
LONGEST_URL = 900

log = logging.getLogger(__name__)


def create_app(wire: Callable[[], Backend], sign_in: SignIn) -> Flask:
    app = Flask(__name__)
    app.config.update(
        MAX_CONTENT_LENGTH=500_000,
        SEND_FILE_MAX_AGE_DEFAULT=600,
        SESSION_COOKIE_SAMESITE="Lax",
        WTF_CSRF_TIME_LIMIT=None,
    )
    app.jinja_options = {"undefined": StrictUndefined, "trim_blocks": True, "lstrip_blocks": True}
    app.jinja_env.filters.update(display.FILTERS)
    app.jinja_env.globals.update(url_with=display.url_with)
    wired = lru_cache(maxsize=1)(lambda _period: wire())
    headers = _headers(sign_in)
    sign_in.install(app)

    @app.before_request
    def admit() -> Response | None:
        if len(request.full_path.encode()) > LONGEST_URL:
            abort(414, f"An address or a search may have at most {LONGEST_URL} characters.")
        person = signed_in()
        if person is None and request.endpoint not in OPEN:
            if request.url_rule is None or request.method != "GET":
                abort(401, "You are not signed in, so nothing was done.")
            return sign_in.challenge()
        if request.endpoint not in OPEN or request.endpoint == "auth.callback":
            g.backend, g.staff = wired(time.time() // REWIRE_SECONDS), person
        if request.endpoint not in OPEN and g.staff.tier not in g.backend.config.policy.tiers:
            abort(403, "The policy no longer has your tier.")
        return None

    @app.after_request
    def protect(response: Response) -> Response:
        response.headers.update(headers)
        if request.endpoint != "static":
            response.headers["Cache-Control"] = "no-store"
        return response

    CSRFProtect(app)
    app.register_error_handler(Exception, _error_page)
    app.add_url_rule("/health", "health", lambda: {"status": "ok"})
    app.register_blueprint(_signing_out(sign_in))
    for page in (queue, case, downloads, returns, overview, audit, trial):
        app.register_blueprint(page.routes)
    return app


def _signing_out(sign_in: SignIn) -> Blueprint:
    routes = Blueprint("auth", __name__, url_prefix="/auth")

    @routes.post("/sign-out")
    def sign_out() -> Response:
        session.clear()
        return redirect(sign_in.farewell(url_for("auth.signed_out", _external=True)), 303)

    @routes.get("/signed-out")
    def signed_out() -> str:
        return render_template("message.html", title="Signed out", message="You have left the console.", status=200)

    return routes


def _headers(sign_in: SignIn) -> dict[str, str]:
    # Browsers apply form-action to the redirect that follows signing out.
    provider = "{0.scheme}://{0.netloc}".format(urlsplit(sign_in.logout_url)) if sign_in.logout_url else ""
    return {
        "Content-Security-Policy": "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; "
        f"base-uri 'none'; frame-ancestors 'none'; form-action 'self' {provider}".strip(),
        "Referrer-Policy": "same-origin",
        "X-Content-Type-Options": "nosniff",
    }


def _error_page(error: Exception) -> tuple[str, int]:
    if isinstance(request.routing_exception, SecurityError):
        # No page can be built for a host that is not ours.
        return "The console does not answer under this name.", 400
    if isinstance(error, CSRFError):
        status, message = 400, "That form is from an earlier sign-in, so nothing was done. Open the page again."
    elif isinstance(error, HTTPException):
        status, message = error.code or 500, error.description or ""
    elif isinstance(error, CsrError):
        status, message = display.status_of(error), f"{error}."
    else:
        # The frames alone: an exception's own text can hold a customer's.
        log.error("%s in %s\n%s", type(error), request.endpoint, "".join(traceback.format_tb(error.__traceback__)))
        status, message = 500, "Something went wrong. Look at the case before you try again."
    title = {401: "Sign in", 403: "No access", 404: "Not found"}.get(status, "That did not work")
    return render_template("message.html", title=title, message=message, status=status), status
