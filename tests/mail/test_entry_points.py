import json
import subprocess
import sys
from types import SimpleNamespace

from csr_core.aws import client
from csr_core.blobs import S3Blobs
from csr_core.secrets import GMAIL_TOKEN, AwsSecrets, FolderSecrets
from email_poller.handler import handler
from email_poller.inbox import Inbox
from tests.standins.gmail import gmail_server, mail

CONTEXT = SimpleNamespace(get_remaining_time_in_millis=lambda: 60_000)


def test_the_handler_waits_for_a_token_then_polls_into_s3_and_reports_revocation(aws, monkeypatch, capsys):
    def metrics():
        last = json.loads(capsys.readouterr().out.splitlines()[-1])
        assert last["_aws"]["CloudWatchMetrics"][0]["Dimensions"] == [["stage"]]
        return last["PollSucceeded"], last["TokenRevoked"]

    client("s3").create_bucket(Bucket="mail")
    with gmail_server() as server:
        for name, value in {"INBOUND_EMAIL_BUCKET": "mail", "SECRET_PREFIX": "t/", "GMAIL_API_URL": server.url}.items():
            monkeypatch.setenv(name, value)
        assert handler({}, CONTEXT) == {"connected": False, "stored": []}
        AwsSecrets("t/").put(GMAIL_TOKEN, server.token)
        handler({}, CONTEXT)
        id = server.deliver(mail("ada@mail.example", "tee", "Where is it?"))
        assert handler({}, CONTEXT)["stored"] == [id]
        assert Inbox(S3Blobs("mail")).get(id).verified
        assert metrics() == ([1], [0])
        server.revoke()
        handler({}, CONTEXT)
        assert metrics() == ([0], [1])


def test_the_module_shows_recent_mail_or_one_clear_line(tmp_path, monkeypatch):
    def run():
        return subprocess.run([sys.executable, "-m", "email_poller"], capture_output=True, text=True)

    with gmail_server() as server:
        monkeypatch.setenv("AUTO_CSR_HOME", str(tmp_path))
        monkeypatch.setenv("GMAIL_API_URL", server.url)
        refused = run()
        assert (refused.returncode, refused.stderr) == (1, "Gmail is not connected. Run `auto-csr gmail connect`\n")
        FolderSecrets(tmp_path / "secrets").put(GMAIL_TOKEN, server.token)
        server.deliver(mail("ada@mail.example", "tee", "Where is it?"))
        assert "Where is it?" in run().stdout
