"""Money is whole cents. People write and read it in currency units."""

import re
from decimal import Decimal

from controller.errors import UserError

MOST_CENTS = 100_000_000_000
_AMOUNT = re.compile(r"-?[$€£]?([0-9]{1,15}(\.[0-9]{0,15})?|\.[0-9]{1,15})")
_SYMBOLS = {"USD": "$", "EUR": "€", "GBP": "£"}


def to_cents(amount: str | int | float, *, signed: bool = False) -> int:
    """An amount in currency units, such as 2.5 or "$10", in cents."""
    text = str(amount).strip()
    if not _AMOUNT.fullmatch(text):
        raise UserError(f'"{text[:20]}" is not an amount. Write it like 25 or 2.50.')
    cents = Decimal(re.sub("[$€£]", "", text)) * 100
    if cents != cents.to_integral_value():
        raise UserError(f"{text} has a fraction of a cent. Use at most two decimal places.")
    if cents < 0 and not signed:
        raise UserError(f"{text} is negative. Write an amount like 25 or 2.50.")
    if abs(cents) > MOST_CENTS:
        raise UserError(f"{text} is too large. The most is {MOST_CENTS // 100:,}.")
    return int(cents)


def to_units(cents: int) -> str:
    """The shortest text that `to_cents` reads back as `cents`."""
    whole, rest = divmod(abs(cents), 100)
    return f"{'-' if cents < 0 else ''}{whole}{f'.{rest:02}' if rest else ''}"


def format_money(cents: int, currency: str) -> str:
    whole, rest = divmod(abs(cents), 100)
    return f"{'-' if cents < 0 else ''}{_SYMBOLS.get(currency, currency + ' ')}{whole:,}.{rest:02}"
