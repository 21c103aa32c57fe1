"""Moves a mailbox from this machine to a deployment. It is moved, not copied, so that only one of them answers."""

from datetime import timedelta

from auto_csr.deploy.changes import Report
from auto_csr.deploy.contents import is_newer, secret_file
from auto_csr.site import Site
from csr_agent.cases.case import WAITING, State
from csr_agent.cases.files import latest_cases
from csr_agent.config.controls import Controls
from csr_agent.deployment import Deployment
from csr_agent.store.records import until_committed
from csr_core.errors import Conflict
from csr_core.secrets import GMAIL_CLIENT, GMAIL_TOKEN
from email_poller.cursor import CURSOR_KEY, CursorFile

# The token's name once this machine has let go of it and until the deployment has it.
IN_TRANSIT = f"{GMAIL_TOKEN}.moving"
# Outlasts a round of `auto-csr run` that read the token just before it went.
LEASE = timedelta(minutes=10)
UNSETTLED = {*WAITING, State.NEW, State.DEFERRED}


def move_gmail(local: Site, deployment: Deployment, report: Report) -> None:
    """If it is interrupted, neither side polls until the next deploy finishes it."""
    if local.secrets.get(GMAIL_TOKEN):
        if obstacle := _obstacle(local, deployment) or _stop_polling(local):
            report(f"Gmail stays on this machine: {obstacle}")
            return
        secret_file(local, GMAIL_TOKEN).replace(secret_file(local, IN_TRANSIT))
    token = local.secrets.get(IN_TRANSIT)
    if not token:
        return
    cursor, theirs = CursorFile(local.blobs).load(), CursorFile(deployment.blobs)
    if cursor and theirs.load() is None:
        theirs.save(cursor.model_copy(update={"leased_until": None}))
    until_committed(lambda: _copy_controls(local, deployment))
    # The token comes last, because the deployment's poller starts as soon as there is one.
    if is_newer(secret_file(local, IN_TRANSIT), deployment, GMAIL_TOKEN):
        if client := local.secrets.get(GMAIL_CLIENT):
            deployment.secrets.put(GMAIL_CLIENT, client)
        deployment.secrets.put(GMAIL_TOKEN, token)
    local.blobs.delete(CURSOR_KEY)
    local.desk.set_mailbox("")
    secret_file(local, IN_TRANSIT).unlink()
    controls = Controls.load(deployment.store)
    report(f"Moved {controls.mailbox} to AWS in {controls.mode} mode. `auto-csr run` no longer serves it.")


def _obstacle(local: Site, deployment: Deployment) -> str | None:
    theirs = Controls.load(deployment.store).mailbox
    if theirs not in ("", Controls.load(local.store).mailbox):
        return f"the deployment serves another mailbox, {theirs}"
    unsettled = sum(case.real and (case.status in UNSETTLED or bool(case.queue)) for case in latest_cases(local.store))
    if unsettled:
        return f"{unsettled} of its cases here are open. Settle or close them (`auto-csr cases list`) and deploy again"
    return None


def _stop_polling(local: Site) -> str | None:
    file, busy = CursorFile(local.blobs), "it is being polled. Stop `auto-csr run` and deploy again"
    if cursor := file.load():
        if cursor.leased_until and cursor.leased_until > local.clock():
            return busy
        try:
            file.save(cursor.model_copy(update={"leased_until": local.clock() + LEASE}))
        except Conflict:
            return busy
    return None


def _copy_controls(local: Site, deployment: Deployment) -> None:
    """A deployment that has the mailbox already keeps its own mode."""
    ours, theirs = Controls.load(local.store), Controls.load(deployment.store)
    if not theirs.mailbox:
        deployment.store.commit(
            ours.model_copy(update={"version": theirs.version, "paused": ours.paused or theirs.paused})
        )
