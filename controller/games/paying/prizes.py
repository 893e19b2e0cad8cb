"""What a winning wager is paid."""

import re
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction

from controller.errors import UserError
from controller.money import to_cents, to_units

HIGHEST_ODDS = 1_000_000


@dataclass(frozen=True)
class Odds:
    """A win of `pays` for every `per` staked."""

    pays: int
    per: int = 1

    def __post_init__(self) -> None:
        # Not isinstance: true would pass for 1.
        if not all(type(number) is int and number > 0 for number in (self.pays, self.per)):
            raise ValueError(f'Odds are whole numbers above 0, not {self}. For 1.5, write "3 to 2".')

    def __str__(self) -> str:
        return f"{self.pays} to {self.per}"

    @property
    def to_one(self) -> Fraction:
        return Fraction(self.pays, self.per)

    @property
    def whole(self) -> int | None:
        """The odds to 1, if they are a whole number."""
        return None if self.pays % self.per else self.pays // self.per

    def on(self, stake: int) -> int:
        """Rounded down to the cent."""
        return stake * self.pays // self.per


@dataclass(frozen=True)
class Fixed:
    """The same amount, whatever was staked."""

    cents: int

    def __str__(self) -> str:
        return f"{to_units(self.cents)} fixed"

    @classmethod
    def named(cls, prize: str | None) -> "Fixed | None":
        """The fixed prize, if it is one, that an event gives in these words."""
        found = re.fullmatch(r"([0-9]{1,15}(?:\.[0-9]{1,2})?) fixed", prize or "")
        return cls(int(Decimal(found[1]) * 100)) if found else None


@dataclass(frozen=True)
class MeterShare:
    """Part of a jackpot. The meter is the house's own equipment, so the amount is not known here."""

    percent: Decimal

    def __str__(self) -> str:
        return f"{self.percent.normalize():f}% of meter"


@dataclass(frozen=True)
class Push:
    """What a line gives that neither wins nor loses."""

    def __str__(self) -> str:
        return "push"


Prize = Odds | Fixed | MeterShare
EVEN = Odds(1)
PUSH = Push()


def read_prize(pays: int | str) -> Prize | Push:
    """Whole odds, or the words that `str` gives."""
    text = " ".join(str(pays).lower().split())
    if text == str(PUSH):
        return PUSH
    if odds := re.fullmatch(r"([0-9]{1,9})(?: to ([0-9]{1,9}))?", text):
        prize = Odds(int(odds[1]), int(odds[2] or 1))
        if max(prize.pays, prize.per) > HIGHEST_ODDS:
            raise ValueError(f"{prize} is too large. The most on either side is {HIGHEST_ODDS:,}.")
        return prize
    if re.fullmatch(r"[0-9]+\.[0-9]+( to [0-9]+)?", text):
        raise ValueError(f'Odds are whole numbers, not {text[:20]}. For 1.5, write "3 to 2".')
    if share := re.fullmatch(r"([0-9]{1,3}(?:\.[0-9]{1,4})?) ?% of meter", text):
        if not 0 < Decimal(share[1]) <= 100:
            raise ValueError(f"A share of the meter is above 0% and at most 100%, not {share[1]}%.")
        return MeterShare(Decimal(share[1]))
    if text.endswith(" fixed"):
        try:
            if cents := to_cents(text.removesuffix(" fixed")):
                return Fixed(cents)
        except UserError as error:
            raise ValueError(str(error)) from None
    raise ValueError(
        f'"{text[:40]}" is not a prize. Write it like 5, "3 to 2", "push", "500 fixed" or "10% of meter".'
    )
