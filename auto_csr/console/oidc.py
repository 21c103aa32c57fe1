"""Sign-in through an OpenID Connect provider. Groups are named after tiers, and a person's highest counts."""

import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from authlib.common.errors import AuthlibBaseError
from authlib.common.urls import add_params_to_uri
from authlib.integrations.flask_client import OAuth
from flask import Flask, abort, redirect, request, session, url_for
from requests import RequestException
from werkzeug import Response

from auto_csr.console.backend import Staff, backend
from auto_csr.console.sessions import start_session
from csr_core.errors import Unavailable

# Someone taken out of a group keeps their tier for at most this long.
SESSION_LENGTH = timedelta(hours=1)

log = logging.getLogger(__name__)


@dataclass
class OidcSignIn:
    issuer: str
    client_id: str
    client_secret: str | None
    session_key: str
    groups_claim: str
    logout_url: str | None

    def install(self, app: Flask) -> None:
        app.config.update(SESSION_COOKIE_NAME="__Host-console", SESSION_COOKIE_SECURE=True)
        app.secret_key = self.session_key
        app.add_url_rule("/auth/callback", "auth.callback", self._callback)
        self._provider: Any = OAuth(app).register(
            "provider",
            client_id=self.client_id,
            client_secret=self.client_secret,
            server_metadata_url=f"{self.issuer.rstrip('/')}/.well-known/openid-configuration",
            client_kwargs={"scope": "openid email", "code_challenge_method": "S256", "default_timeout": 10},
        )

    def challenge(self) -> Response:
        session["wanted"] = request.full_path.removesuffix("?")
        with _provider_errors():
            response: Response = self._provider.authorize_redirect(url_for("auth.callback", _external=True))
        return response

    def farewell(self, back: str) -> str:
        # Cognito has its own name for the standard parameter.
        query = {"client_id": self.client_id, "post_logout_redirect_uri": back, "logout_uri": back}
        return add_params_to_uri(self.logout_url, query) if self.logout_url else back

    def _callback(self) -> Response:
        with _provider_errors():
            claims = self._provider.authorize_access_token().get("userinfo") or {}
        wanted, tier = session.get("wanted", url_for("queue.show")), self._tier(claims)
        if tier is None:
            session.clear()
            abort(403, "Your account is in no staff group. Ask the shop's owner to add you to one.")
        start_session(Staff(claims.get("email") or claims["sub"], tier), SESSION_LENGTH)
        return redirect(wanted)

    def _tier(self, claims: Mapping[str, Any]) -> str | None:
        claimed = claims.get(self.groups_claim)
        groups = claimed if isinstance(claimed, list) else [claimed]
        return next((tier for tier in reversed(backend().config.policy.tiers) if tier in groups), None)


@contextmanager
def _provider_errors() -> Iterator[None]:
    try:
        yield
    except AuthlibBaseError as error:
        log.warning("A sign-in failed with %s", type(error).__name__)
        abort(401, "The sign-in did not succeed. Try again.")
    except RequestException as error:
        raise Unavailable(f"Cannot reach the sign-in provider: {type(error).__name__}") from error
