from decimal import Decimal

from csr_core.errors import BadInput


def format_money(amount: Decimal | str, currency: str, locale: str = "en_US") -> str:
    from babel.numbers import format_currency

    return format_currency(Decimal(amount), currency, locale=locale)


def smallest_unit(currency: str) -> Decimal:
    from babel.numbers import get_currency_precision

    return Decimal(10) ** -get_currency_precision(currency)


def per_unit(total: Decimal, quantity: int, currency: str) -> Decimal:
    """Rounded down, so that the units never come to more than was paid."""
    return (total / quantity).quantize(smallest_unit(currency), "ROUND_DOWN")


def in_units(amount: Decimal, currency: str) -> Decimal:
    """The same amount, written with the currency's decimal places. It is never rounded."""
    if not amount.is_finite() or abs(amount) >= 10**12 or amount != amount.quantize(smallest_unit(currency)):
        raise BadInput(f"{amount} is not an amount that can be paid in {currency}")
    return amount.quantize(smallest_unit(currency))
