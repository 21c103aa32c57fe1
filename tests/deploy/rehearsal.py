"""A deployment's life, in order, from the installed wheel. `make rehearse` sets it up and runs it."""

import hashlib
import json
import os
import re
import subprocess
import sys
import time
import zipfile
from datetime import timedelta

import pytest
import requests
from flask import Flask

from auto_csr.deploy.package import FILE_NAMES, FUNCTIONS
from auto_csr.deploy.stacks import PARTS, ROOT, Stage
from auto_csr.site import Environment, Site
from csr_agent.cases.case import Case
from csr_agent.cases.files import change_case
from csr_agent.config.controls import Mode
from csr_core.aws import client
from csr_core.secrets import GMAIL_TOKEN, FolderSecrets
from tests.standins.cloud import CACHE, cloud, invoke
from tests.standins.gmail import gmail_server, mail
from tests.standins.openai import openai_server

PYTHON = CACHE / "python3.13/bin"
ADA, DEV = "Ada Park <ada@mail.example>", "Dev Anand <dev@mail.example>"
PROD = Stage("prod")


class Rehearsal:
    def __init__(self, folder, gmail, openai):
        self.folder, self.home, self.gmail, self.openai = folder, folder / "home", gmail, openai
        self.cloud = None

    def run(self, *command, code=0):
        environment = os.environ | self.openai.environment | {"GMAIL_API_URL": self.gmail.url}
        environment |= {"AUTO_CSR_HOME": str(self.home), "PYTHONPATH": str(CACHE / "wheel")}
        environment["PATH"] = f"{PYTHON}:{environment['PATH']}"
        ran = subprocess.run(command, env=environment, cwd=self.folder, capture_output=True, text=True, timeout=900)
        print(ran.stdout, ran.stderr)
        assert ran.returncode == code
        return ran.stdout + ran.stderr if code else ran.stdout

    def cli(self, *arguments, code=0):
        return self.run(sys.executable, CACHE / "wheel/bin/auto-csr", *arguments, code=code)

    def json(self, *arguments, code=0):
        return [json.loads(line) for line in self.cli(*arguments, "--stage", "prod", "--json", code=code).splitlines()]

    def until(self, condition):
        deadline = time.monotonic() + 120
        while not (result := condition()):
            assert [call[1:4] for call in self.cloud.calls if call.denied] == []
            assert time.monotonic() < deadline, f"See {self.folder / 'ministack.log'}"
            time.sleep(1)
        return result

    def fire(self, schedule):
        """What the schedule does when its time comes."""
        (target,) = client("events").list_targets_by_rule(Rule=PROD.named(schedule))["Targets"]
        return invoke(target["Arn"], json.loads(target["Input"]))

    def receive(self, raw):
        """Returns the case of a message that the deployment has polled and answered."""
        message_id = self.gmail.deliver(raw)
        self.until(lambda: self.fire("poll") and self.replies(message_id))
        (reference,) = re.findall(r"Reference: (c_[0-9a-f]+)", self.replies(message_id)[0].text)
        return self.until(lambda: not (case := case_of(reference)).queue and case)

    def replies(self, message_id):
        return [sent for sent in self.gmail.sent if sent.thread_id == self.gmail.thread_of(message_id)]


class Browser:
    """An admin who has signed in. The sign-in itself is tested with the console."""

    def __init__(self):
        app = Flask(__name__)
        app.secret_key = PROD.deployment.secrets.get("console/session")["session_key"]
        session = {"who": "kim@shop.example", "tier": "admin", "ends": time.time() + 600}
        self.cookie = "__Host-console=" + app.session_interface.get_signing_serializer(app).dumps(session)
        self.url, self.token = PROD.outputs("console")["ConsoleUrl"], ""

    def open(self, path, **form):
        answer = requests.request(
            "POST" if form else "GET",
            self.url + path,
            data=form and form | {"csrf_token": self.token},
            headers={"Cookie": self.cookie, "Referer": self.url.replace("http:", "https:")},
            allow_redirects=False,
            timeout=120,
        )
        assert answer.status_code < 400, answer.text
        self.cookie = answer.headers.get("Set-Cookie", self.cookie).partition(";")[0]
        if found := re.search(r'name="csrf_token" value="([^"]+)"', answer.text):
            self.token = found[1]
        return answer


def case_of(case_id):
    return PROD.deployment.store.get(Case, case_id)


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    folder = tmp_path_factory.mktemp("rehearsal")
    with gmail_server() as gmail, openai_server() as openai:
        shop = Rehearsal(folder, gmail, openai)
        # Before the cloud becomes the proxy, because this downloads.
        shop.cli("package", "--out", "dist")
        with cloud(folder, GMAIL_API_URL=gmail.url) as shop.cloud:
            yield shop


@pytest.mark.parametrize("function", FUNCTIONS)
def test_a_zip_is_small_and_its_handler_imports_no_sdk_before_it_needs_one(shop, function):
    archive, code = shop.folder / "dist" / FILE_NAMES[function], shop.folder / function
    with zipfile.ZipFile(archive) as zipped:
        zipped.extractall(code)
        assert not [name for name in zipped.namelist() if re.match("numpy|onnx|sagemaker|.*/examples/.*jsonl", name)]
    package = {"poller": "email_poller", "agent": "csr_agent", "console": "auto_csr.console"}[function]
    script = f"import sys, {package}.handler; print(*sys.modules)"
    loaded = subprocess.check_output([PYTHON / "python", "-SE", "-c", script], cwd=code, text=True).split()

    assert archive.stat().st_size < 30_000_000
    assert not {"boto3", "botocore.session", "openai", "googleapiclient", "reportlab"} & set(loaded)


def test_one_command_deploys_and_takes_over_the_mailbox_of_this_machine(shop):
    shop.cli("init")
    FolderSecrets(shop.home / "secrets").put(GMAIL_TOKEN, shop.gmail.token)
    desk = Site(Environment(auto_csr_home=shop.home)).desk
    desk.set_mailbox(shop.gmail.address)
    desk.set_mode(Mode.SEND, [])
    shop.cli("run", "--once")
    shop.meanwhile = shop.gmail.deliver(mail("Ben <ben@mail.example>", "Order 1002", "Where is my order?"))

    printed = shop.cli("deploy", "--set", "AlarmEmail=owner@shop.example", "--set", "PollInterval=10")

    assert all(PROD.describe(part)["StackStatus"] == "CREATE_COMPLETE" for part in PARTS)
    assert "Next: `auto-csr staff add" in printed
    assert "Gmail is not connected" in shop.cli("run", "--once", code=1)


def test_mail_that_came_during_the_move_is_answered_once(shop):
    shop.until(lambda: shop.fire("poll") and shop.replies(shop.meanwhile))

    assert len(shop.replies(shop.meanwhile)) == 1
    assert shop.openai.requests


def test_a_return_is_answered_with_its_label(shop):
    case = shop.receive(mail(ADA, "my tee", "I'd like to send back the navy tee, it doesn't suit me."))

    (label,) = shop.gmail.sent[-1].message.iter_attachments()
    assert case.status == "answered"
    assert label.get_content().startswith(b"%PDF")


def test_a_refund_waits_until_it_is_approved_from_the_command_line(shop):
    case = shop.receive(mail(DEV, "Chipped mugs", "Both mugs arrived chipped. Please refund the $32."))
    assert case.status == "awaiting_approval"
    assert shop.json("status")[0]["waiting"] == 1

    (result,) = shop.json("cases", "approve", case.id, "--tier", "admin")

    assert [(action["tool"], action["status"]) for action in result["actions"]] == [("process_refund", "done")]
    assert "$32.00" in shop.gmail.sent[-1].text


def test_the_script_posts_a_trial_from_any_folder_and_sends_nothing(shop):
    script, sent = ROOT / "csr_agent/post-test-email.sh", len(shop.gmail.sent)
    (shop.folder / "own.eml").write_bytes(mail(ADA, "Delivery", "How long does delivery take?"))

    printed = shop.run(script)
    result = json.loads(shop.run(script, "own.eml", "--json"))

    assert all(words in printed for words in ("request for information", "replied", "Ben"))
    assert result["outcome"] == "replied"
    assert len(shop.gmail.sent) == sent


def test_staff_work_in_the_deployed_console(shop):
    shop.cli("staff", "add", "kim@shop.example", "--tier", "admin")
    raw = mail("Eve <eve@mail.example>", "Lawyer", "My lawyer will sue you over this.")
    case, browser = shop.receive(raw), Browser()
    # Too large for a Lambda's response.
    PROD.deployment.blobs.put(f"mime/{case.turns[0]}.eml", raw + b"\n" * 4_100_000)

    for page in ("/", "/overview", "/audit", "/returns", f"/cases/{case.id}"):
        assert browser.open(page).status_code == 200
    assert browser.open(f"/cases/{case.id}/messages/1/original").is_redirect
    assert "Ben" in browser.open("/try", **{"from": "ben@mail.example", "body": "Where is order 1002?"}).text
    browser.open("/pause", now="1")
    browser.open("/resume", now="1")
    browser.open(f"/cases/{case.id}/category", seen=case.revision, category="customer complaint")
    browser.open(f"/cases/{case.id}/decide", seen=case.revision, choice="reply", text="Kim will call you today.")

    assert shop.until(lambda: "Kim will call you today." in shop.gmail.sent[-1].text)


def test_the_sweep_erases_what_a_pushed_retention_has_outlived(shop):
    with (shop.home / "settings.yaml").open("a") as settings:
        settings.write("\nretention_days: 30\n")
    assert shop.cli("config", "push") == "Pushed settings.yaml\n"
    (old,) = [case["case"] for case in shop.json("cases", "list") if "Chipped" in case["subject"]]
    aged = case_of(old).updated_at - timedelta(days=31)
    change_case(PROD.deployment.store, old, lambda case: setattr(case, "updated_at", aged))

    assert shop.until(lambda: shop.fire("sweep") == {} and case_of(old) is None)


def test_the_doctor_finds_nothing_broken_and_the_logs_hold_no_address(shop):
    findings = {finding["check"]: finding["verdict"] for finding in shop.json("doctor")}
    logged = shop.cli("logs", "poller") + shop.cli("logs", "agent")

    assert {check for check, verdict in findings.items() if verdict != "ok"} <= {"shop", "alarms"}
    assert "PollSucceeded" in logged
    assert "OverdueCases" in logged
    assert "mail.example" not in logged


def test_each_role_allowed_every_call_that_its_function_made(shop):
    """ministack checks each call against the role. The endpoint is not its own, so it is asked about that one."""
    made = {}
    for function in FUNCTIONS:
        found = client("lambda").get_function_configuration(FunctionName=PROD.named(function))
        key = "ASIA" + hashlib.sha256(f"{found['FunctionArn']}:{found['Role']}".encode()).hexdigest()[:16].upper()
        calls = [call for call in shop.cloud.calls if call.key == key]
        made[function] = {call.service for call in calls}
        assert [call[1:4] for call in calls if call.denied] == []
        for name in {call.path.split("/")[2] for call in calls if call.service == "sagemaker"}:
            endpoint = re.sub(":lambda:(.*):function:.*", rf":sagemaker:\1:endpoint/{name}", found["FunctionArn"])
            assert allows(function, "sagemaker:InvokeEndpoint", endpoint)

    assert made == {
        "poller": {"s3", "secretsmanager"},
        "agent": {"s3", "secretsmanager", "dynamodb", "sagemaker", "sns"},
        "console": {"s3", "secretsmanager", "dynamodb", "sqs", "lambda"},
    }


def test_the_console_cannot_read_the_secrets_that_send_mail_or_cost_money(shop):
    for name in (GMAIL_TOKEN, "openai/api_key"):
        secret = client("secretsmanager").describe_secret(SecretId=name)["ARN"]
        assert allows("agent", "secretsmanager:GetSecretValue", secret)
        assert not allows("console", "secretsmanager:GetSecretValue", secret)


def allows(function, action, resource):
    role = client("lambda").get_function_configuration(FunctionName=PROD.named(function))["Role"]
    found = client("iam").simulate_principal_policy(PolicySourceArn=role, ActionNames=[action], ResourceArns=[resource])
    return found["EvaluationResults"][0]["EvalDecision"] == "allowed"


def test_a_deploy_of_another_build_of_the_same_code_changes_nothing(shop):
    printed = shop.cli("deploy", "--from", "dist")

    assert printed.count("no change") == len(PARTS) + 1
    assert "Uploading" not in printed
    assert "Stored" not in printed


def test_new_code_keeps_every_case_the_shop_and_the_choices(shop):
    def state():
        return shop.json("cases", "list"), shop.json("tool", "lookup_order", "order_id=ORD-1004", "--tier", "admin")

    before = state()
    with zipfile.ZipFile(shop.folder / "dist/agent.zip", "a") as zipped:
        zipped.writestr("news.txt", "A new release")

    printed = shop.cli("deploy", "--from", "dist")

    assert re.search(r"Modify +Agent ", printed)
    assert state() == before
    assert PROD.parameters("pipeline")["PollInterval"] == "10"
    assert client("s3").list_objects_v2(Bucket=PROD.data["CodeBucket"])["KeyCount"] == len(FILE_NAMES)


def test_destroy_keeps_the_data_unless_it_is_told_otherwise(shop):
    cases = shop.json("cases", "list")

    shop.cli("destroy", "--yes")
    assert [part for part in PARTS if PROD.outputs(part)] == ["data"]
    assert shop.json("cases", "list") == cases

    shop.cli("destroy", "--yes", "--delete-data")
    assert client("s3").list_buckets()["Buckets"] == []
    assert client("dynamodb").list_tables()["TableNames"] == []
    assert client("secretsmanager").list_secrets()["SecretList"] == []


def test_a_failure_names_its_cause_and_a_dry_run_makes_nothing(shop):
    previewed = shop.cli("deploy", "--stage", "test", "--from", "dist", "--dry-run")
    assert re.search(r"Add +Table", previewed)
    assert client("s3").list_buckets()["Buckets"] == []

    client("s3").create_bucket(Bucket=PROD.data["MailBucket"].replace("prod", "test"))
    failed = shop.cli("deploy", "--stage", "test", "--from", "dist", code=1)
    assert re.search("Error: auto-csr-test-data failed: MailBucket: .*already exists", failed)
