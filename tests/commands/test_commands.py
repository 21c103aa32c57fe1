import json
import re
import shlex
import subprocess
import sys
from datetime import UTC, datetime, timedelta

import pytest

from tests.standins.commands import Cli
from tests.standins.gmail import mail
from tests.standins.world import REFUND, RETURN, TRACKING


def write(cli, name, content):
    path = cli.home.parent / name
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(content)
    return path


def test_the_demo_prints_a_command_that_approves_its_critical_case_in_a_new_process(tmp_path):
    ran = Cli(tmp_path / "unused")("demo")
    assert ran.code == 0 and "console" in ran.out.splitlines()[-1]
    command = re.search(r"approve +(AUTO_CSR_HOME=\S+) auto-csr (.* --tier admin)", ran.out)
    program = [sys.executable, "-c", "from auto_csr.cli import main; main()"]
    approved = subprocess.run(
        ["env", command[1], *program, *shlex.split(command[2])], cwd=tmp_path, capture_output=True
    )
    assert b"We have refunded $150.00" in approved.stdout
    assert len(list((tmp_path / ".demo/outbox").glob("*.eml"))) == ran.out.count("Reference:") + 1


def test_the_demo_never_clears_a_folder_that_is_not_its_own(cli):
    assert cli("demo", "--home", cli.home).code == 1
    assert (cli.home / "policy.yaml").exists()


def test_a_message_seen_before_prints_its_stored_result(cli):
    path = write(cli, "return.eml", mail(*RETURN))
    [first] = cli.json("process", path)
    assert (first["from"], first["text"], first["outcome"]) == (RETURN[0], RETURN[2], "replied")
    assert cli.json("process", path) == [first]
    assert list((cli.home / "outbox").iterdir()) == [cli.home / first["replies"][0]["path"]]


def test_a_reply_to_our_saved_reply_joins_its_case_but_never_for_another_sender(cli):
    [first] = cli.json("process", write(cli, "1.eml", mail(*TRACKING)))
    ours = re.search(r"Message-ID: (\S+)", (cli.home / first["replies"][0]["path"]).read_text())[1]
    for sender, joins in [(TRACKING[0], True), ("eve@evil.example", False)]:
        [later] = cli.json(
            "process", write(cli, "2.eml", mail(sender, "Re", "Any news?", headers={"In-Reply-To": ours}))
        )
        assert (later["case"] == first["case"]) == joins


def test_one_bad_file_gets_one_line_and_never_stops_the_others(cli):
    write(cli, "in/1.json", b"{broken")
    write(cli, "in/2.json", json.dumps({"id": 2, "from": TRACKING[0], "subject": "", "snippet": TRACKING[2]}).encode())
    ran = cli("process", "in", "missing.eml", "--json")
    assert (ran.code, [record["outcome"] for record in ran.records]) == (1, ["failed", "replied", "failed"])
    broken, missing = ran.err.splitlines()
    assert "1.json" in broken and "missing.eml" in missing


@pytest.mark.parametrize(
    ("arguments", "environment", "cause"),
    [
        (["run", "--once"], {}, "gmail connect"),
        (["cases", "show", "c_0"], {}, "no case c_0"),
        (["cases", "list"], {"LOG_LEVEL": "loud"}, "log_level"),
        (["cases", "list", "--state", "lost"], {}, "Unknown state"),
        (["tool", "lookup_order", "order_id=ORD-1001"], {"PERMISSION_TIER": "root"}, "Unknown tier 'root'"),
        (["tool", "lookup_ordr"], {}, "lookup_ordr"),
        (["tool", "lookup_order", "order=1"], {}, "order: unknown key"),
        (["tool", "lookup_order", "order_id=1", "--now", "noon"], {}, "not a time"),
        (
            ["tool", "process_refund", "--tier=elevated", "order_id=ORD-1006", "amount=150", "reason=x"],
            {},
            "admin tier",
        ),
    ],
)
def test_a_mistake_gets_one_clear_line_and_a_failing_exit(cli, arguments, environment, cause):
    ran = cli(*arguments, **environment)
    assert (ran.code, ran.out, len(ran.err.splitlines())) == (1, "", 1)
    assert cause in ran.err


def test_a_case_is_listed_shown_approved_and_audited(cli):
    [waiting] = cli.json("process", write(cli, "refund.eml", mail(*REFUND)))
    assert [case["id"] for case in cli.json("cases", "list", "--waiting")] == [waiting["case"]]
    assert "ORD-1004" in cli("cases", "show", waiting["case"]).out
    assert cli("cases", "approve", waiting["case"]).code == 1
    later = (datetime.now(UTC) + timedelta(days=2)).isoformat()
    [approved] = cli.json("cases", "approve", waiting["case"], "--tier", "elevated", "--amount", "16", "--now", later)
    assert (approved["outcome"], approved["actions"][0]["amount"]) == ("replied", "16.00")
    assert cli("cases", "approve", waiting["case"], "--tier", "admin").code == 1
    assert [entry["verdict"] for entry in cli.json("audit", "--order", "ORD-1004")] == ["done", "approved"]
    assert cli.json("cases", "list", "--waiting") == []


def test_mail_cannot_drive_the_terminal(cli):
    email = {"id": "1", "from": "eve@evil.example", "subject": "\x1b]0;x\x07[red]", "snippet": "\x9b2J Do you ship?"}
    shown = cli("process", write(cli, "1.json", json.dumps(email).encode())).out + cli("cases", "list").out
    assert not re.search("[\x1b\x07\x9b]", shown) and shown.count("[red]") == 2


@pytest.mark.parametrize("arguments", [["--help"], ["cases", "list"]])
def test_quick_commands_load_no_model_and_no_sdk(cli, arguments):
    program = [sys.executable, "-X", "importtime", "-c", "from auto_csr.cli import main; main()", *arguments]
    ran = subprocess.run(["env", f"AUTO_CSR_HOME={cli.home}", *program], capture_output=True, text=True, check=True)
    loaded = {line.rpartition("|")[2].strip() for line in ran.stderr.splitlines()}
    assert "typer" in loaded
    assert not loaded & {"boto3", "openai", "numpy", "onnxruntime", "googleapiclient", "flask", "reportlab"}


def test_erasing_leaves_no_trace_but_the_money_and_never_answers_that_mail_again(cli):
    secret = "my door code is quixotic"
    path = write(cli, "refund.eml", mail(f"Dev Anand <{REFUND[0]}>", REFUND[1], f"{REFUND[2]} PS {secret}"))
    [waiting, other] = cli.json("process", path, write(cli, "other.eml", mail(*TRACKING)))
    cli("cases", "correct", waiting["case"], "customer complaint")
    cli.json("cases", "approve", waiting["case"], "--tier", "admin")
    cli("tool", "lookup_customer", "email_or_phone=+1-555-0104")
    cli("tool", "update_customer_account", "customer_id=CUST-004", "name=Dev Quixotic")
    cli("tool", "send_customer_email", "--tier=admin", "customer_id=CUST-004", "subject=Hi", f"body={secret}")
    assert cli("erase", REFUND[0].upper(), "--yes").code == 0

    assert cli.json("process", path)[0]["replies"] == []
    stored = b"".join(file.read_bytes() for file in cli.home.rglob("*") if file.is_file()).lower()
    assert not [trace for trace in (b"dev@mail", b"anand", b"quixotic", b"555-0104", b"hi dev") if trace in stored]
    assert [entry["arguments"]["amount"] for entry in cli.json("audit", "--order=ORD-1004")] == ["32.00"] * 2
    assert [case["id"] for case in cli.json("cases", "list")] == [other["case"]]


def test_files_that_hold_mail_or_tokens_are_private(cli):
    cli.json("process", write(cli, "1.eml", mail(*RETURN)))
    cli("webhook", stdin="http://127.0.0.1/hook\n")
    files = [path for path in cli.home.rglob("*") if path.is_file() and path.stat().st_size]
    assert len(files) > 10 and not [path for path in [cli.home, *files] if path.stat().st_mode & 0o077]


def test_a_note_for_review_waits_in_the_queue_and_sends_nothing(cli):
    [noted] = cli.json("cases", "note", "ORD-1006", "Asks for 150, over my cap")
    [waiting] = cli.json("cases", "list", "--waiting")
    assert (noted["replies"], waiting["customer"]) == ([], "femi@mail.example")
    assert "over my cap" in waiting["reason"]


@pytest.mark.parametrize("sender", ["zoë@mail.example", "nobody", ""])
def test_mail_that_no_reply_can_reach_goes_to_a_person(cli, sender):
    email = {"id": "1", "from": sender, "subject": "Stock", "snippet": "Is the Canvas Tote in stock?"}
    [result] = cli.json("process", write(cli, "1.json", json.dumps(email).encode()))
    assert (result["outcome"], result["replies"]) == ("handed_off", [])
