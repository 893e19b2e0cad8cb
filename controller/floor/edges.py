"""The theoretical win: exact for a wager with no decisions, and otherwise from the house's stated edge.

Counting a side bet's hands can take seconds, and a thread that did it would starve the one that stores
events. So this module runs itself as a process, once for each bet of the house's own that a report meets.
"""

import subprocess
import sys
from collections.abc import Iterable, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from fractions import Fraction
from typing import NamedTuple

import msgspec
import structlog

from controller.floor.bet_terms import BetTerms, game_with, is_main_wager
from controller.games.paying.known_odds import known_odds
from controller.games.paying.odds import exact_odds
from controller.games.paying.prizes import Fixed, MeterShare, Odds
from controller.games.registry import GAMES

_LONGEST_COUNT_S = 120


class Edge(NamedTuple):
    """What the house expects to win, in cents."""

    on_each_cent: Fraction
    # Fixed prizes and envy do not grow with the stake.
    on_each_wager: Fraction = Fraction()
    on_each_chance_of_envy: Fraction = Fraction()


class Edges:
    """Gives each wager's edge. `stated` has the share of each main game's antes that the house expects."""

    def __init__(self, stated: Mapping[str, Fraction]) -> None:
        self._stated = stated
        self._counter = ThreadPoolExecutor(1, "odds")
        self._counts: dict[str, Future[Edge | None]] = {}

    def of_main_wager(self, game: str, spot: str) -> Edge | None:
        """Gives a main wager's edge. The stated edge is all on the antes, so any other wager adds nothing."""
        if game not in self._stated or not is_main_wager(game, spot) or not GAMES[game].antes:
            return None
        is_ante = "ante" in (spot, GAMES[game].spot[spot].limit_group)
        return Edge(self._stated[game] if is_ante else Fraction())

    def of_side_bets(self, encoded: Iterable[str]) -> dict[str, Future[Edge | None]]:
        """Start to count these bets, each a `BetTerms` as JSON. Only one thread may call it."""
        wanted = set(encoded)
        for terms in wanted - self._counts.keys():
            self._counts[terms] = self._counter.submit(_count_apart, terms)
        return {terms: self._counts[terms] for terms in wanted}

    def stop(self) -> None:
        self._counter.shutdown(wait=False, cancel_futures=True)


def count(bet_terms: BetTerms) -> Edge | None:
    """Counts a bet's edge, unless it has a meter or too many cards, or is known only by name."""
    game = game_with(bet_terms)
    odds = (known_odds if bet_terms.is_built_in else exact_odds)(game, bet_terms.spot) if game else None
    if odds is None or any(isinstance(line.prize, MeterShare) for line in odds.bet.lines):
        return None
    on_cent = on_wager = Fraction()
    for outcome in odds.outcomes:
        chance, line = outcome.probability, outcome.line
        prize = line and line.prize
        if line is None or (odds.bet.collected and isinstance(prize, Odds | Fixed)):
            on_cent += chance
        if isinstance(prize, Odds):
            on_cent -= chance * prize.to_one
        if isinstance(prize, Fixed):
            on_wager -= chance * prize.cents
    return Edge(on_cent, on_wager, -odds.envy)


def _count_apart(terms: str) -> Edge | None:
    bet_terms = msgspec.json.decode(terms, type=BetTerms)
    if bet_terms.is_built_in and not bet_terms.options:
        return count(bet_terms)  # Their hands were counted before the release.
    command = [sys.executable, "-P", "-m", __name__]
    try:
        counted = subprocess.run(
            command, input=terms, text=True, capture_output=True, check=True, timeout=_LONGEST_COUNT_S
        )
    except (OSError, subprocess.SubprocessError) as error:
        structlog.get_logger().warning(
            "a side bet's odds cannot be counted", bet=terms[:200], cause=str(error)
        )
        return None
    parts = [Fraction(part) for part in counted.stdout.split()]
    return Edge(*parts) if parts else None


if __name__ == "__main__":
    sys.stdout.write(
        " ".join(map(str, count(msgspec.json.decode(sys.stdin.buffer.read(), type=BetTerms)) or ()))
    )
