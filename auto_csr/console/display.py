"""How records read on a page, in the shop's own locale and time zone."""

from collections import Counter
from collections.abc import Callable
from datetime import date, datetime
from decimal import Decimal
from urllib.parse import urlencode

from babel.dates import format_skeleton, format_time, format_timedelta
from flask import request

from auto_csr.console.backend import backend
from csr_agent.authority.rules import Denied
from csr_agent.cases.desk import OutOfDate
from csr_agent.cases.turn import Action
from csr_agent.planning.wording import items_of
from csr_agent.shop.model import Order
from csr_core.errors import BadInput, CsrError, NotFound
from csr_core.money import format_money

STATUSES = {BadInput: 400, Denied: 403, NotFound: 404, OutOfDate: 409}
LABELS = {
    "process_refund": "Refund",
    "create_return": "Return",
    "create_exchange": "Exchange",
    "change_shipping_address": "New address",
    "wants_human": "Wants a person",
    "awaiting_approval": "Needs approval",
    "handed_off": "Needs a person",
}


def status_of(error: CsrError) -> int:
    return next((status for kind, status in STATUSES.items() if isinstance(error, kind)), 503)


def url_with(**changes: str | int | None) -> str:
    """This page's address with some of its query changed."""
    query = {name: value for name, value in (request.args.to_dict() | changes).items() if value}
    return f"{request.path}?{urlencode(query)}".removesuffix("?")


def label(name: str) -> str:
    return LABELS.get(name) or name.replace("_", " ").capitalize()


def concerns(action: Action, orders: list[Order]) -> str:
    """The address or the items that a proposed action is about."""
    if told := [action.wording[name] for name in ("address", "items", "new_items") if action.wording.get(name)]:
        return " for ".join(told)
    skus = Counter(action.arguments.get("skus", []))
    return next((items_of(order, skus) for order in orders if skus and order.id == action.arguments["order_id"]), "")


def money(amount: Decimal | str, currency: str | None = None) -> str:
    settings = backend().config.settings
    return format_money(amount, currency or settings.currency, settings.locale)


def day(when: date) -> str:
    skeleton = "MMMd" if when.year == backend().clock().year else "yMMMd"
    return format_skeleton(skeleton, datetime.combine(when, datetime.min.time()), locale=_locale())


def moment(when: datetime) -> str:
    local = when.astimezone(backend().config.settings.time_zone)
    return f"{day(local.date())}, {format_time(local, 'short', locale=_locale())}"


def relative(when: datetime) -> str:
    ahead = when - backend().clock()
    if abs(ahead.total_seconds()) < 60:
        return "just now"
    return format_timedelta(ahead, threshold=1, add_direction=True, locale=_locale())


def past(when: datetime) -> bool:
    return when < backend().clock()


def _locale() -> str:
    return backend().config.settings.locale


FILTERS: dict[str, Callable[..., object]] = {
    f.__name__: f for f in (label, concerns, money, day, moment, relative, past)
}
