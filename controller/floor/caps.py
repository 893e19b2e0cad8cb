"""Finds a round's wagers whose wins the maximum payout could cut, so that their exact odds do not hold."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from math import inf

from msgspec import json

from controller.floor.accounts import Line
from controller.floor.bet_terms import BetTerms, game_with, is_main_wager, terms_of
from controller.floor.messages import MaxPayout, Started
from controller.games.declaring.old_rules import RulesVersion
from controller.games.paying.paytables import PayLine
from controller.games.paying.prizes import Fixed, Odds
from controller.games.registry import GAMES

# The highest odds, and the highest fixed prize in cents.
_Top = tuple[float, int]
# No main wager in a game of points pays more, and counting its own odds would take seconds.
_TOP_IN_POINTS: _Top = (9, 0)


def spots_under_cap(started: Started | None, lines: Sequence[Line]) -> set[str]:
    """Gives the spots that a cap could cut, as their top prizes together are more than it."""
    if started is None or started.game not in GAMES or (cap := _cap_of(started)) is None:
        return set()
    covered = [line for line in lines if cap.spots is None or line.wager.spot in cap.spots]
    most = Counter[int]()
    for line in covered:
        terms = terms_of(started, line.wager.spot)
        odds, fixed = _top_of_terms(json.encode(terms)) if terms else _top_of_main_game(started.game)
        if stake := line.wagered_cents:
            most[line.wager.seat] += round(min(max(stake * odds, fixed), 2**62))
    seat_cents, table_cents = (None, cap.cents) if cap.scope == "table" else (cap.cents, cap.table_cents)
    over_table = table_cents is not None and most.total() > table_cents
    return {
        line.wager.spot
        for line in covered
        if over_table or (seat_cents is not None and most[line.wager.seat] > seat_cents)
    }


def _cap_of(started: Started) -> MaxPayout | None:
    """Gives a round's cap. One under older rules does not state it, and is given its game's usual cap."""
    usual = GAMES[started.game].max_payout_cents
    if usual and not RulesVersion(started.rules_version).tells_cap:
        return MaxPayout(usual)
    return started.max_payout


@lru_cache(maxsize=256)
def _top_of_terms(encoded: bytes) -> _Top:
    try:
        terms = json.decode(encoded, type=BetTerms)
        if is_main_wager(terms.game, terms.spot):
            return _TOP_IN_POINTS
        game = game_with(terms)
        return _top(game.side_bets[terms.spot].lines) if game else (inf, 0)
    except Exception:  # The terms are a table's word, and no fault in them may stop the booking.
        return inf, 0


@cache
def _top_of_main_game(name: str) -> _Top:
    """Gives the best line of any of a game's own pay tables, which errs on the high side."""
    game = GAMES[name]
    families = (family for key, family in game.paytables.items() if key not in game.side_bets)
    return _top([line for family in families for table in family.tables.values() for line in table.lines])


def _top(lines: Iterable[PayLine]) -> _Top:
    prizes = [line.prize for line in lines]
    return (
        max((prize.pays / prize.per for prize in prizes if isinstance(prize, Odds)), default=1),
        max((prize.cents for prize in prizes if isinstance(prize, Fixed)), default=0),
    )
