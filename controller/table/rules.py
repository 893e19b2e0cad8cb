"""The house's choices for a table, as plain data that a round's record can carry."""

from typing import Any, Literal

from msgspec import Struct

from controller.games.paytables import PayTable

# Raise it with any change that makes a stored round replay to other events.
RULES_VERSION = 1

Limits = dict[str, tuple[int, int]]


class MaxPayout(Struct, frozen=True):
    cents: int
    scope: Literal["seat", "table"] = "seat"
    spots: tuple[str, ...] | None = None


class Rules(Struct, frozen=True, kw_only=True):
    game: str
    seats: int
    deal: Literal["singly", "packets"]
    currency: str
    paytables: dict[str, PayTable]
    limits: Limits
    max_payout: MaxPayout | None
    options: dict[str, Any]
    rulings: dict[str, tuple[str, ...]]
    verify_odds: int | None
    count_every: int | None
    # Spots that have sensors, and side bets that cannot be keyed because no pay table was chosen.
    wired: tuple[str, ...]
    not_offered: tuple[str, ...]
