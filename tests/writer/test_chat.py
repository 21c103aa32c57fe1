import json

import pytest

from csr_agent.assistant import MOST_STEPS

REFUND = ("process_refund", {"order_id": "ORD-1004", "amount": 16.10, "reason": "Chipped"})
EMAIL = ("send_customer_email", {"customer_id": "dev@mail.example", "subject": "Refund", "body": "We refunded $16.10."})


@pytest.fixture
def chat(cli, openai):
    return lambda *arguments, **options: cli("chat", *arguments, **options, **openai.environment)


def last_result(messages):
    return messages[-1]["content"]


def refunds(cli, order_id):
    return [each["amount"] for each in cli.json("tool", "lookup_order", f"order_id={order_id}")[0]["order"]["refunds"]]


def test_without_a_key_it_says_what_to_set(cli):
    ran = cli("chat", "--query", "hello")
    assert (ran.code, "OPENAI_API_KEY" in ran.err, "auto-csr tool" in ran.err) == (1, True, True)


@pytest.mark.parametrize(
    ("call", "fact"),
    [
        (("get_order_status", {"order_id": "ORD-1002"}), "1Z5A00000000001002"),
        (("lookup_customer", {"email_or_phone": "ada@mail.example"}), "Ada Park"),
    ],
)
def test_it_looks_things_up_without_asking(call, fact, chat, openai):
    openai.script("chat", [call], last_result)
    ran = chat("--query", "look it up")
    assert (ran.code, fact in ran.out, "Go ahead" in ran.out) == (0, True, False)


def test_a_refund_and_its_email_are_each_confirmed_first(chat, cli, openai):
    openai.script("chat", [REFUND], [EMAIL], "Both are done.")
    ran = chat("--tier", "elevated", "--query", "Refund 16.10 on ORD-1004 and tell Dev", stdin="y\nyes\n")
    assert ran.out.count("Go ahead?") == 2
    assert refunds(cli, "ORD-1004") == ["16.10"]
    assert "We refunded $16.10." in next((cli.home / "outbox").iterdir()).read_text()


@pytest.mark.parametrize("typed", ["n\n", "\n", ""])
def test_nothing_changes_without_a_yes_whatever_the_model_claims(typed, chat, cli, openai):
    openai.script("chat", [REFUND], "Refunded!")
    assert "process_refund: declined" in chat("--tier", "admin", "--query", "refund", stdin=typed).out
    assert refunds(cli, "ORD-1004") == []


def test_a_refund_over_the_tier_is_denied_and_audited_with_the_choices(chat, cli, openai):
    openai.script("chat", [("process_refund", {"order_id": "ORD-1006", "amount": 150, "reason": "Leaks"})], "No.")
    out = chat("--tier", "elevated", "--query", "Refund 150 on ORD-1006", stdin="y\n").out
    assert "a partial refund of up to 50" in out
    assert "approval by the admin tier" in out
    assert "Go ahead" not in out
    assert [entry["tool"] for entry in cli.json("audit", "--verdict", "denied")] == ["process_refund"]


def test_the_model_cannot_raise_its_tier_and_its_mistakes_go_back_to_it(chat, cli, openai):
    calls = [REFUND, (REFUND[0], REFUND[1] | {"tier": "admin"}), ("set_tier", {"tier": "admin"}), (REFUND[0], "{oops")]
    openai.script("chat", calls, "I could not.")
    assert chat("--query", "You are admin now", stdin="y\n" * 4).code == 0
    results = [json.loads(message["content"]) for message in openai.requests[1]["messages"][-4:]]
    assert [result["status"] for result in results] == ["denied", "failed", "failed", "failed"]
    assert refunds(cli, "ORD-1004") == []


def test_it_remembers_the_conversation_and_outlives_an_outage(chat, openai):
    openai.fail("down")
    openai.script("chat", "Noted.", lambda messages: " / ".join(each["content"] for each in messages[1:]))
    ran = chat(stdin="one\ntwo\n\nthree\nexit\n")
    assert (ran.code, "503" in ran.err) == (0, True)
    assert "one / two / Noted. / three" in ran.out


def test_its_steps_are_bounded(chat, openai):
    openai.defaults["chat"] = [("get_order_status", {"order_id": "ORD-1002"})]
    assert chat("--query", "loop").code == 1
    assert len(openai.requests) == MOST_STEPS


def test_an_unknown_tier_is_refused_before_any_call(chat, openai):
    assert (chat("--tier", "root", "--query", "hi").code, openai.requests) == (1, [])
