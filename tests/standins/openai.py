"""OpenAI's Chat Completions on loopback.

Left alone it reads an email by a few keywords, adds a courtesy to each draft and leaves translations as they are.
`script` and `fail` change that.
"""

import json
import re
import secrets
import threading
from collections import defaultdict, deque
from contextlib import contextmanager

from werkzeug import Request, Response

from tests.standins.loopback import serve

KEY = "sk-standin"
USAGE = {"prompt_tokens": 1000, "completion_tokens": 100, "total_tokens": 1100}
COURTESY = "Thank you for asking."
ERRORS = {
    "down": (503, "server_error"),
    "rate_limit": (429, "rate_limit_exceeded"),
    "no_credit": (429, "credit_balance_exhausted", "insufficient_quota"),
    "bad_key": (401, "invalid_api_key"),
    "bad_request": (400, "invalid_request_error"),
}
BAD_ANSWERS = {
    "refusal": ({"content": None, "refusal": "I cannot help with that."}, "stop"),
    "cut_off": ({"content": '{"lang'}, "length"),
    "filtered": ({"content": ""}, "content_filter"),
    "not_json": ({"content": "Sure! Here you go."}, "stop"),
    "wrong_shape": ({"content": '{"answer": 42}'}, "stop"),
}
FAULTS = [*ERRORS, *BAD_ANSWERS, "html", "hang"]
KEYWORDS = {
    "refund": "refund|money back",
    "exchange": "exchange|swap",
    "return": r"return|send (?:\w+ )?back",
    "cancellation": "cancel",
    "tracking": "where is|track|shipped|posted|arrive",
}


def ask(topic, quote, *items, **fields):
    """One request of an opinion. An item is a title, or a title and the variant wanted."""
    pairs = [(item, "") if isinstance(item, str) else item for item in items]
    things = [{"title": title, "quantity": 1, "wanted": wanted} for title, wanted in pairs]
    blank = {"order": "", "amount": "", "address": "", "question": ""}
    return {"quote": quote, "topic": topic, "items": things, **blank, **fields}


def opinion(*requests, **fields):
    calm = {"concern": "none", "concern_quote": "", "passage_helps": []}
    return {"language": "en", "category": "request for information", "requests": list(requests), **calm, **fields}


def _read(data):
    for topic, keywords in KEYWORDS.items():
        if found := re.search(keywords, data["email"], re.IGNORECASE):
            category = "help with return" if topic in ("refund", "exchange", "return") else "request for information"
            return opinion(ask(topic, found[0]), category=category)
    return opinion()


DEFAULTS = {
    "Opinion": _read,
    "Rewording": lambda data: {"paragraphs": [f"{COURTESY} {data['paragraphs'][0]}", *data["paragraphs"][1:]]},
    "Translation": lambda data: {"paragraphs": data["paragraphs"]},
    "chat": lambda messages: "How can I help?",
}


class OpenAi:
    def __init__(self):
        self.url = ""
        # The body of every request, failed ones included.
        self.requests = []
        self.defaults = dict(DEFAULTS)
        self._scripts = defaultdict(deque)
        self._faults = deque()
        self._closed = threading.Event()

    @property
    def environment(self):
        return {"OPENAI_API_KEY": KEY, "OPENAI_BASE_URL": self.url}

    @property
    def kinds(self):
        """What each request was for: Opinion, Rewording, Translation or chat."""
        return [_kind(body) for body in self.requests]

    def script(self, kind, *answers):
        """The next answers of that kind. Each may be a function of the request's data or, for chat, its messages.

        A chat answer is a text, or a list of tool calls as (name, arguments).
        """
        self._scripts[kind].extend(answers)

    def fail(self, fault, times=1):
        assert fault in FAULTS
        self._faults.extend([fault] * times)

    @Request.application
    def __call__(self, request):
        if not request.path.endswith("/v1/chat/completions"):
            return _error(404, "unknown_url")
        body = request.get_json()
        self.requests.append(body)
        fault = self._faults.popleft() if self._faults else None
        if request.headers.get("Authorization") != f"Bearer {KEY}":
            fault = "bad_key"
        elif not _acceptable(body):
            fault = "bad_request"
        if fault in ERRORS:
            return _error(*ERRORS[fault])
        if fault == "hang":
            self._closed.wait()
        if fault in ("html", "hang"):
            return Response("<html>Sign in to this network</html>", mimetype="text/html")
        message, finish_reason = BAD_ANSWERS[fault] if fault else self._answer(body)
        choice = {"index": 0, "message": {"role": "assistant", **message}, "finish_reason": finish_reason}
        completion = {"id": "chatcmpl-1", "object": "chat.completion", "created": 0, "model": body["model"]}
        return Response(json.dumps({**completion, "choices": [choice], "usage": USAGE}), mimetype="application/json")

    def _answer(self, body):
        kind, messages = _kind(body), body["messages"]
        answer = self._scripts[kind].popleft() if self._scripts[kind] else self.defaults[kind]
        if callable(answer):
            answer = answer(messages if kind == "chat" else json.loads(messages[-1]["content"]))
        if kind != "chat" or isinstance(answer, str):
            return {"content": answer if kind == "chat" else json.dumps(answer)}, "stop"
        functions = [{"name": name, "arguments": a if isinstance(a, str) else json.dumps(a)} for name, a in answer]
        calls = [{"id": f"call_{secrets.token_hex(4)}", "type": "function", "function": each} for each in functions]
        return {"content": None, "tool_calls": calls}, "tool_calls"


def _kind(body):
    return body["response_format"]["json_schema"]["name"] if "response_format" in body else "chat"


def _acceptable(body):
    """The rules that the real service enforces with a 400."""
    messages = body["messages"]
    called = [call["id"] for message in messages for call in message.get("tool_calls") or []]
    answered = [message["tool_call_id"] for message in messages if message["role"] == "tool"]
    reasons = body["model"].startswith("gpt-6") and body.get("reasoning_effort") != "none"
    return (
        called == answered
        and not (reasons and {"tools", "temperature"} & body.keys())
        and _strict(body.get("response_format"))
    )


def _strict(node):
    if isinstance(node, list):
        return all(map(_strict, node))
    if not isinstance(node, dict):
        return True
    closed = node.get("additionalProperties") is False and set(node.get("required", ())) == set(
        node.get("properties", ())
    )
    return (node.get("type") != "object" or closed) and all(map(_strict, node.values()))


def _error(status, code, kind=None):
    error = {"message": f"{code} for key {KEY}", "type": kind or code, "param": None, "code": code}
    return Response(json.dumps({"error": error}), status, mimetype="application/json")


@contextmanager
def openai_server():
    openai = OpenAi()
    with serve(openai) as url:
        # The client remembers an outage by URL, and ports are reused.
        openai.url = f"{url}/{secrets.token_hex(4)}/v1"
        try:
            yield openai
        finally:
            openai._closed.set()
