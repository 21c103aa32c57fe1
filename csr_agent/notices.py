"""Alerts staff to a waiting case. A notice has a link and never any of the customer's words."""

import logging
from dataclasses import dataclass

from csr_agent.cases.case import Case
from csr_core.aws import aws_errors, client
from csr_core.errors import CsrError
from csr_core.secrets import WEBHOOK, Secrets

log = logging.getLogger(__name__)


@dataclass
class Notices:
    secrets: Secrets
    console_url: str = ""
    topic_arn: str = ""

    def __call__(self, case: Case, overdue: bool) -> None:
        """A trial alerts nobody. A notice that fails is only logged, because the case is in the queue anyway."""
        if not case.real:
            return
        headline = f"Case {case.id} is {'overdue' if overdue else case.status.replace('_', ' ')}"
        link = (
            f"{self.console_url.rstrip('/')}/cases/{case.id}" if self.console_url else f"auto-csr cases show {case.id}"
        )
        text = f"{headline}{''.join(f', flagged {flag}' for flag in case.flags)}: {link}"
        for send in (self._email, self._post):
            try:
                send(headline, text)
            except (CsrError, OSError) as error:
                log.warning("A notice for case %s failed with %s", case.id, type(error).__name__)

    def _email(self, headline: str, text: str) -> None:
        if self.topic_arn:
            with aws_errors("publish a notice"):
                client("sns").publish(TopicArn=self.topic_arn, Subject=headline, Message=text)

    def _post(self, headline: str, text: str) -> None:
        if webhook := self.secrets.get(WEBHOOK):
            import requests

            requests.post(webhook["url"], json={"text": text}, timeout=5).raise_for_status()
