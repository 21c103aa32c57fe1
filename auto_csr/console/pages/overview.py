"""The period's figures, the mailbox's state and the pause switch."""

from datetime import timedelta

from flask import Blueprint, flash, redirect, render_template, request, url_for
from werkzeug import Response

from auto_csr.console.backend import backend
from csr_agent.cases.report import build_report
from csr_agent.config.controls import Controls
from csr_core.errors import BadInput
from email_poller.cursor import CursorFile

PERIODS = (7, 30, 90)
# Mail is polled every minute.
POLL_LATE_AFTER = timedelta(minutes=10)

routes = Blueprint("overview", __name__)


@routes.get("/overview")
def show() -> str:
    store, now, days = backend().store, backend().clock(), request.args.get("days", 30, int)
    if days not in PERIODS:
        raise BadInput(f"Choose a period of {', '.join(map(str, PERIODS))} days")
    questions, cursor = "questions" in request.args, CursorFile(backend().blobs).load()
    report = build_report(store, now.date() - timedelta(days - 1), now.date(), now, questions=questions)
    return render_template(
        "overview.html",
        report=report,
        reply_times={bucket.label: bucket.count for bucket in report.reply_times},
        days=days,
        periods=PERIODS,
        questions=questions,
        controls=Controls.load(store),
        cursor=cursor,
        polling=bool(cursor and cursor.last_success and now - cursor.last_success < POLL_LATE_AFTER),
    )


@routes.post("/pause")
def pause() -> Response:
    backend().desk.pause()
    return redirect(url_for("overview.show"), 303)


@routes.post("/resume")
def resume() -> Response:
    flash(f"Resumed. Cases to catch up on: {backend().desk.resume()}.")
    return redirect(url_for("overview.show"), 303)
