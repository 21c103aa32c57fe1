"""pyop, an OpenID provider, on loopback. It checks clients, redirects and PKCE, and takes a person's name on trust."""

from contextlib import contextmanager

from Cryptodome.PublicKey import RSA
from flask import Flask, redirect, request
from jwkest.jwk import RSAKey
from pyop.authz_state import AuthorizationState
from pyop.exceptions import OAuthError
from pyop.provider import Provider
from pyop.subject_identifier import HashBasedSubjectIdentifierFactory
from pyop.userinfo import Userinfo

from tests.standins.loopback import serve


@contextmanager
def oidc_server(people, clients):
    """`people` maps a name to the claims of its ID token. Posting `person` to the authorization URL signs in."""
    app = Flask(__name__)

    @app.get("/.well-known/openid-configuration")
    def configuration():
        return provider.provider_configuration.to_dict()

    @app.get("/jwks")
    def keys():
        return provider.jwks

    @app.post("/authorize")
    def authorize():
        asked = provider.parse_authentication_request(request.query_string.decode())
        return redirect(provider.authorize(asked, request.form["person"]).request(asked["redirect_uri"]))

    @app.post("/token")
    def token():
        form = request.get_data(as_text=True)
        return provider.handle_token_request(form, request.headers, lambda name, _: dict(people[name])).to_dict()

    app.register_error_handler(OAuthError, lambda error: ({"error": error.oauth_error}, 400))
    with serve(app) as url:
        provider = Provider(
            RSAKey(key=RSA.generate(2048), alg="RS256", use="sig", kid="1"),
            {
                "issuer": url.replace("http", "https"),
                "authorization_endpoint": f"{url}/authorize",
                "token_endpoint": f"{url}/token",
                "jwks_uri": f"{url}/jwks",
                "scopes_supported": ["openid", "email"],
            },
            AuthorizationState(HashBasedSubjectIdentifierFactory("salt")),
            clients,
            Userinfo(people),
        )
        # pyop is only built with an https issuer, and loopback has no TLS.
        provider.configuration_information["issuer"] = url
        yield url
