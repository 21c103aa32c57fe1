"""The Lambda behind an HTTP API, with moto and a real OpenID provider on loopback."""

import base64
import json
import time
from urllib.parse import parse_qsl, urlsplit

import pytest
import requests
from werkzeug import Request, Response

from auto_csr.console.handler import handler
from csr_agent import handler as agent_lambda
from csr_agent.cases.erasure import erase_customer
from csr_agent.cases.files import latest_cases
from csr_agent.shop.samples import sample_shop
from csr_core.aws import client
from csr_core.clock import system_clock
from csr_core.email import Origin, email_key
from csr_core.errors import BadInput
from email_poller.inbox import Inbox
from email_poller.mime.parse import parse_mime
from tests.console.visitor import Visitor, with_attachment
from tests.standins.gmail import gmail_server, mail
from tests.standins.lambdas import Context, lambda_environment, s3_event, sqs_event
from tests.standins.loopback import serve
from tests.standins.oidc import oidc_server
from tests.standins.sagemaker import sagemaker_server
from tests.standins.world import COMPLAINT, REFUND, TRACKING

ORIGIN = "https://console.example"
PEOPLE = {
    "boss": {"email": "boss@shop.example", "cognito:groups": ["basic", "admin", "elevated"]},
    "stranger": {"cognito:groups": ["administrators"]},
    "loner": {"roles": "elevated"},
}
CLIENT = {"redirect_uris": [f"{ORIGIN}/auth/callback"], "response_types": ["code"]}
CLIENTS = {"console": CLIENT | {"client_secret": "shh"}, "public": CLIENT | {"token_endpoint_auth_method": "none"}}


@Request.application
def http_api(sent):
    """API Gateway's payload format 2.0."""
    event = {
        "version": "2.0",
        "rawPath": sent.path,
        "rawQueryString": sent.query_string.decode(),
        "cookies": sent.headers.get("Cookie", "").split("; "),
        "headers": {name.lower(): value for name, value in sent.headers if name != "Cookie"}
        | {"x-forwarded-proto": "https"},
        "requestContext": {"http": {"method": sent.method, "sourceIp": "127.0.0.1", "protocol": "HTTP/1.1"}},
        "body": base64.b64encode(sent.get_data()).decode(),
        "isBase64Encoded": True,
    }
    answer = handler(event, Context())
    assert len(json.dumps(answer)) < 6 * 2**20
    body = base64.b64decode(answer["body"]) if answer["isBase64Encoded"] else answer["body"]
    cookies = [("Set-Cookie", cookie) for cookie in answer["cookies"]]
    return Response(body, answer["statusCode"], [*answer["headers"].items(), *cookies])


@Request.application
def lambda_api(sent):
    return Response(json.dumps(agent_lambda.handler(json.loads(sent.get_data()), Context())))


@pytest.fixture(scope="module")
def provider():
    with oidc_server(PEOPLE, CLIENTS) as url:
        yield url


@pytest.fixture
def deployment(aws, provider, tmp_path, monkeypatch):
    variables = {
        "OIDC_ISSUER": provider,
        "OIDC_CLIENT_ID": "console",
        "OIDC_LOGOUT_URL": f"{provider}/logout",
        "CONSOLE_SECRET": "console/session",
        "AGENT_FUNCTION": "agent",
    }
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    with (
        gmail_server(clock=system_clock) as gmail,
        sagemaker_server(),
        lambda_environment(tmp_path / "home", gmail, sample_shop(system_clock().date())) as deployment,
    ):
        deployment.secrets.put("console/session", {"session_key": "k" * 40, "client_secret": "shh"})
        yield deployment


def consent(location, person):
    """Returns where the provider sends the browser back to."""
    answer = requests.post(location, data={"person": person}, allow_redirects=False, timeout=10)
    return answer.headers["Location"].removeprefix(ORIGIN)


def sign_in(person, path="/"):
    visitor = Visitor(http_api, ORIGIN)
    return visitor.open(consent(visitor.request(path).location, person))


def upload(deployment, raw):
    Inbox(deployment.blobs).add(parse_mime(raw, email_id="m1", origin=Origin.UPLOAD), raw)
    agent_lambda.handler(s3_event(email_key("m1")), Context())
    return f"/cases/{next(latest_cases(deployment.store)).id}"


def test_a_link_to_a_case_leads_through_sign_in_and_the_agent_carries_the_decision_out(deployment):
    path = upload(deployment, mail(*REFUND))
    screen = sign_in("boss", path)
    assert (screen.path, screen.texts(".me span")) == (path, ["boss@shop.example", "admin"])
    stored = screen.press("Approve")
    assert "Decision stored" in stored.text
    [woken] = client("sqs").receive_message(QueueUrl=deployment.queue_url)["Messages"]
    agent_lambda.handler(sqs_event(json.loads(woken["Body"])), Context())
    assert "Approved by boss@shop.example" in stored.follow("Refresh").text


def test_no_group_means_no_access_and_the_claim_can_be_renamed(deployment, monkeypatch):
    for person in ("stranger", "loner"):
        refused = sign_in(person)
        assert (refused.status, refused.visitor.request("/").status_code) == (403, 302)
    monkeypatch.setenv("OIDC_GROUPS_CLAIM", "roles")
    assert sign_in("loner").texts(".me .tag") == ["elevated"]


def test_a_sign_in_that_was_declined_altered_or_begun_elsewhere_gives_no_session(deployment):
    visitor = Visitor(http_api, ORIGIN)

    def begin():
        return visitor.request("/").location

    callbacks = [
        "/auth/callback",
        "/auth/callback?error=access_denied",
        consent(begin().replace("nonce=", "nonce=other"), "boss"),
        consent(Visitor(http_api, ORIGIN).request("/").location, "boss"),
    ]
    assert [visitor.open(callback).status for callback in callbacks] == [401] * 4
    assert (visitor.request("/").status_code, visitor.request("/health").json) == (302, {"status": "ok"})


def test_a_client_with_no_secret_proves_itself_with_pkce(deployment, monkeypatch):
    monkeypatch.setenv("OIDC_CLIENT_ID", "public")
    deployment.secrets.put("console/session", {"session_key": "k" * 40})
    visitor = Visitor(http_api, ORIGIN)
    another_challenge = visitor.request("/").location.replace("code_challenge=", "code_challenge=other")
    assert visitor.open(consent(another_challenge, "boss")).status == 401
    assert sign_in("boss").status == 200


def test_a_session_ends_after_an_hour_or_on_signing_out(deployment, provider, monkeypatch):
    screen, now = sign_in("boss", "/overview"), time.time()
    cookie = screen.visitor.client.get_cookie("__Host-console", "console.example")
    assert (cookie.secure, cookie.http_only, cookie.same_site) == (True, True, "Lax")
    with monkeypatch.context() as later:
        later.setattr(time, "time", lambda: now + 3601)
        assert screen.press("Pause").status == 401
    left = urlsplit(screen.press("Sign out").response.location)
    assert (left.path, dict(parse_qsl(left.query))["logout_uri"]) == (
        "/logout",
        f"{ORIGIN}/auth/signed-out",
    )
    assert screen.visitor.request("/").location.startswith(provider)


def test_try_it_asks_the_agents_lambda(deployment, monkeypatch):
    with serve(lambda_api) as url:
        monkeypatch.setenv("AWS_ENDPOINT_URL_LAMBDA", url)
        tried = sign_in("boss", "/try").press("See what", **{"from": TRACKING[0], "body": TRACKING[2]})
    assert "Your order ORD-1002" in tried.text
    assert list(latest_cases(deployment.store)) == []


def test_a_large_attachment_comes_by_a_short_lived_link_and_is_erased_with_its_case(deployment):
    data = b"photo" * 1_000_000
    screen = sign_in("boss", upload(deployment, with_attachment(COMPLAINT, "tote.jpg", data, "image/jpeg")))
    link = screen.visitor.request(screen.link("tote.jpg")).location
    query = dict(parse_qsl(urlsplit(link).query))
    assert (query["X-Amz-Expires"], query["response-content-disposition"]) == ("60", "attachment; filename=tote.jpg")
    assert urlsplit(link).hostname == "127.0.0.1"
    assert requests.get(link, timeout=10).content == data
    assert list(deployment.blobs.list("downloads/")) == ["downloads/m1/0"]
    erase_customer(deployment.store, deployment.blobs, COMPLAINT[0])
    assert list(deployment.blobs.list("downloads/")) == []


def test_the_console_never_starts_without_a_session_key(deployment):
    deployment.secrets.put("console/session", {})
    with pytest.raises(BadInput, match="has no session_key"):
        Visitor(http_api, ORIGIN).request("/")
