"""Serves the supervisor's console on this machine."""

import secrets
import socket
from dataclasses import replace
from functools import partial
from typing import Annotated

import typer

from auto_csr.cli.common import Stage, Tier, open_site, say, who
from csr_core.errors import BadInput

app = typer.Typer()


@app.command()
def console(
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 8765,
    tier: Tier = None,
    stage: Stage = None,
) -> None:
    """Decide cases in your browser. Only this machine can connect, and only with the printed link."""
    from waitress import serve

    from auto_csr.console.app import create_app
    from auto_csr.console.backend import Backend, Staff
    from auto_csr.console.sessions import LinkSignIn
    from auto_csr.serving import reloaded
    from csr_agent.workflow.dry_run import dry_run

    site = open_site(stage)
    staff = Staff(who(site), tier or site.environment.permission_tier)
    site.desk.policy.tier(staff.tier)

    def wire() -> Backend:
        nonlocal site
        site = reloaded(site, partial(replace, site), partial(say, err=True))
        try_out = partial(dry_run, site.agent.services)
        return Backend(site.store, site.blobs, site.config, site.clock, site.desk.wake, try_out)

    with _listen(port) as listener:
        sign_in = LinkSignIn(staff, secrets.token_urlsafe(24), listener.getsockname()[1])
        web = create_app(wire, sign_in)
        say(f"The console is open to the {staff.tier} tier until you press Ctrl-C:")
        say(f"  http://127.0.0.1:{sign_in.port}/?token={sign_in.token}", bold=True)
        # One thread, because the agent that carries decisions out runs in it.
        serve(web, sockets=[listener], threads=1, max_request_body_size=2 * web.config["MAX_CONTENT_LENGTH"])


def _listen(port: int) -> socket.socket:
    try:
        return socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise BadInput(f"Port {port} is in use or closed to you: choose another with --port") from error
