"""Exact odds of the side bets, counted through the ranking that settles them."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from functools import cache

from msgspec import Struct

from controller.games.paytables import PayTable, paying_line
from controller.poker.cards import Card
from controller.poker.counting import hand_classes
from controller.poker.ranking import Ranking, rank, rank_runner_seven, rank_three

# How many cards decide each side bet, and how they rank. The other families pay on a main wager,
# whose edge depends on how the player plays.
_SIDE_BETS: dict[str, tuple[int, Callable[[Sequence[Card]], Ranking]]] = {
    "pair_plus": (3, rank_three),
    "runner_runner": (5, rank),
    "five_card_bonus": (5, rank),
    "six_card_bonus": (6, rank),
    "runner_runner_v2": (7, rank_runner_seven),
}


class Outcome(Struct, frozen=True):
    """A line of a pay table or, with no line, all the hands that lose."""

    line: str | None
    net: int
    combinations: int
    probability: Fraction

    @property
    def expected_net(self) -> Fraction:
        return self.net * self.probability


class Odds(Struct, frozen=True):
    outcomes: tuple[Outcome, ...]

    @property
    def combinations(self) -> int:
        return sum(outcome.combinations for outcome in self.outcomes)

    @property
    def hit_rate(self) -> Fraction:
        return sum((outcome.probability for outcome in self.outcomes if outcome.line), Fraction())

    @property
    def house_edge(self) -> Fraction:
        return -sum((outcome.expected_net for outcome in self.outcomes), Fraction())


def exact_odds(paytable: PayTable) -> Odds | None:
    """None unless the table is a side bet's."""
    if paytable.family not in _SIDE_BETS:
        return None
    counts = _count_lines(paytable.family, frozenset(paytable.pays))
    total = sum(counts.values())
    nets = [*paytable.pays.items(), (None, -1)]
    return Odds(tuple(Outcome(line, net, counts[line], Fraction(counts[line], total)) for line, net in nets))


def house_edge(paytable: PayTable) -> Fraction | None:
    """The share of each stake that the house keeps in the long run. None unless the table is a side bet's."""
    odds = exact_odds(paytable)
    return None if odds is None else odds.house_edge


@cache  # One entry a family: its tables all have the same lines.
def _count_lines(family: str, lines: frozenset[str]) -> Mapping[str | None, int]:
    size, ranker = _SIDE_BETS[family]
    counts: Counter[str | None] = Counter()
    for cards, hands in hand_classes(size):
        counts[paying_line(ranker(cards), lines)] += hands
    return counts
