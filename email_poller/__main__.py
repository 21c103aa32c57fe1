"""Tries the poller alone: polls the last week of Gmail into moto's S3 and prints what it stored."""

import argparse
import os
import sys
from datetime import timedelta
from pathlib import Path

from csr_core.aws import client
from csr_core.blobs import S3Blobs
from csr_core.clock import system_clock
from csr_core.email import email_key
from csr_core.errors import BadInput, CsrError
from csr_core.secrets import FolderSecrets
from email_poller.gmail.client import Gmail
from email_poller.inbox import Inbox
from email_poller.poll import poll, start_now

BUCKET = "inbound-email"


def show_recent_mail(gmail: Gmail) -> None:
    try:
        from moto import mock_aws
    except ImportError as error:
        raise BadInput("This trial needs moto. Run `pip install moto`") from error
    # No real account or endpoint may be reached, whatever the shell has set.
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        del os.environ[name]
    os.environ.update(AWS_DEFAULT_REGION="us-east-1", AWS_EC2_METADATA_DISABLED="true")
    with mock_aws():
        client("s3").create_bucket(Bucket=BUCKET)
        blobs = S3Blobs(BUCKET)
        start_now(gmail, blobs, system_clock, look_back=timedelta(days=7))
        stored = poll(gmail, blobs, system_clock)
        for email in filter(None, map(Inbox(blobs).get, stored)):
            summary = "(sent)" if email.sent else f"{email.sender}  {email.subject}\n    {email.snippet}"
            print(f"s3://{BUCKET}/{email_key(email.id)}  {summary}")
    print(f"Stored {len(stored)} from the last week of {gmail.address()}. Nothing was sent or changed.")


def main() -> None:
    argparse.ArgumentParser(prog="python -m email_poller", description=__doc__).parse_args()
    home = Path(os.environ.get("AUTO_CSR_HOME") or "~/.auto-csr").expanduser()
    try:
        show_recent_mail(Gmail.connect(FolderSecrets(home / "secrets"), api_url=os.environ.get("GMAIL_API_URL")))
    except CsrError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
