"""Serves a Gmail inbox from one machine: poll, answer, sweep, repeat."""

import time
from collections.abc import Callable, Iterable

from auto_csr.site import Site
from csr_agent.cases.files import load_case
from csr_agent.cases.turn import Turn
from csr_agent.workflow.sweep import sweep
from csr_core.email import email_id_in
from csr_core.errors import CsrError, Unavailable
from email_poller.poll import poll


def serve_inbox(open_site: Callable[[], Site], interval: float, *, once: bool, report: Callable[[str], None]) -> None:
    site = open_site()
    report(f"Serving {site.agent.services.gmail.address()}")
    caught_up = False
    while True:
        try:
            # No event wakes the agent here, so mail stored just before a stop or an error is looked for.
            if not caught_up:
                _answer(site, _unfiled(site), report)
            caught_up = False
            sweep(site.agent)
            _answer(site, poll(site.agent.services.gmail, site.blobs, site.clock), report)
            caught_up = True
        except Unavailable as error:
            if once:
                raise
            report(f"{error}. Trying again in {interval:g} s")
        if once:
            return
        time.sleep(interval)
        site = reloaded(site, open_site, report)


def _answer(site: Site, email_ids: Iterable[str], report: Callable[[str], None]) -> None:
    cases = dict.fromkeys(case_id for email_id in email_ids for case_id in site.agent.take_in_stored(email_id))
    for case_id in cases:
        site.agent.work(case_id)
        report(f"{case_id}  {load_case(site.store, case_id).status}")


def _unfiled(site: Site) -> list[str]:
    stored = filter(None, map(email_id_in, site.blobs.list("emails/")))
    return [email_id for email_id in stored if site.store.get(Turn, email_id) is None]


def reloaded(site: Site, open_site: Callable[[], Site], report: Callable[[str], None]) -> Site:
    """Picks up edited settings and secrets, and keeps the loaded model."""
    fresh = open_site()
    try:
        fresh.agent.services.categorizer = site.agent.services.categorizer
    except CsrError as error:
        report(f"{error}. The earlier settings stay in use")
        return site
    return fresh
