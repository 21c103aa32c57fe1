"""Translates Gmail's errors into ours, by what the caller should do next."""

import re
from datetime import datetime, timedelta

from csr_core.errors import Conflict, CsrError, MustWait, NotFound, Unavailable

_RATE_LIMIT_WAIT = timedelta(minutes=1)
_DAILY_LIMIT_WAIT = timedelta(hours=1)
_REVOKED_WAIT = timedelta(minutes=15)
_LIMIT_REASON = re.compile(r"(?:rate|daily)_?limit_?exceeded|quotaExceeded", re.I)
_RETRY_TIME = re.compile(r"Retry after (\d{4}-\d\d-\d\dT[\d:.]+Z)")


class TokenRevoked(MustWait):
    def __init__(self, now: datetime) -> None:
        super().__init__("Gmail's token was revoked or has expired. Run `auto-csr gmail connect`", now + _REVOKED_WAIT)


class Rejected(CsrError):
    """Gmail called the request invalid."""


def failure_of(status: int, body: str, doing: str, now: datetime) -> CsrError:
    """Gmail's own message can hold an address, so it is never repeated."""
    message = f"Cannot {doing}: Gmail answered {status}"
    if status == 429 or (status == 403 and _LIMIT_REASON.search(body)):
        daily = "dailyLimitExceeded" in body or "Mail sending" in body
        until = now + (_DAILY_LIMIT_WAIT if daily else _RATE_LIMIT_WAIT)
        if stated := _RETRY_TIME.search(body):
            until = max(datetime.fromisoformat(stated[1]), now + timedelta(seconds=1))
        return MustWait(f"Cannot {doing}: Gmail's {'daily' if daily else 'rate'} limit was reached", until)
    if status == 401:
        return TokenRevoked(now)
    if status >= 500 or status == 408 or "failedPrecondition" in body:
        return Unavailable(message)
    if status == 403:
        return CsrError(f"{message}. Enable the Gmail API for the OAuth client, then run `auto-csr gmail connect`")
    return {400: Rejected, 404: NotFound, 409: Conflict}.get(status, CsrError)(message)
