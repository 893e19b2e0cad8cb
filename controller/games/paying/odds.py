"""The odds of a side bet: what its lines return, and the house's edge."""

from collections import Counter
from collections.abc import Sequence
from fractions import Fraction
from math import ceil, sqrt

from msgspec import Struct
from msgspec.structs import replace

from controller.games.declaring.game import Game
from controller.games.declaring.showdown import Setup, Showdown
from controller.games.declaring.steps import Settle
from controller.games.declaring.wagers import Outcome, Verdict
from controller.games.paying.deals import every_deal
from controller.games.paying.line_counts import count_lines, is_exact
from controller.games.paying.paytables import PayLine
from controller.games.paying.prizes import PUSH, Fixed, MeterShare, Odds, Push
from controller.games.paying.side_bets import SideBet
from controller.money import to_units


class LineOdds(Struct, frozen=True):
    """The hands that take one line or, with no line, all those that lose."""

    line: PayLine | None
    combinations: int
    probability: Fraction
    # On a stake of 1. None if the prize is a meter's, or is fixed and the stake is not known.
    net: Fraction | None

    @property
    def expected_net(self) -> Fraction | None:
        return None if self.net is None else self.probability * self.net


class BetOdds(Struct, frozen=True):
    """`stake` is the cents against which fixed prizes were weighed."""

    bet: SideBet
    stake: int | None
    outcomes: tuple[LineOdds, ...]
    # The combinations are then those of a sample.
    is_estimate: bool = False
    # The cents at which shares of the meter were weighed, if they were.
    meter: int | None = None

    @property
    def combinations(self) -> int:
        return sum(outcome.combinations for outcome in self.outcomes)

    @property
    def hit_rate(self) -> Fraction:
        won = (each for each in self.outcomes if each.line and not isinstance(each.line.prize, Push))
        return sum((outcome.probability for outcome in won), Fraction())

    @property
    def house_edge(self) -> Fraction | None:
        """The share of each stake that the house keeps in the long run, before envy."""
        return None if any(each.expected_net is None for each in self.outcomes) else self.edge_at_most

    @property
    def edge_at_most(self) -> Fraction:
        """The edge if every prize of unknown worth were nothing."""
        return -sum((each.probability * self._least_net(each) for each in self.outcomes), Fraction())

    @property
    def standard_error(self) -> float:
        """That of an estimate's edge."""
        square = sum(each.probability * self._least_net(each) ** 2 for each in self.outcomes)
        return sqrt((square - self.edge_at_most**2) / self.combinations) if self.is_estimate else 0

    def _least_net(self, outcome: LineOdds) -> Fraction:
        return Fraction(-self.bet.collected) if outcome.net is None else outcome.net

    def at_meter(self, cents: int) -> "BetOdds":
        """The odds with so much on the meter. A share of it can be weighed only against a known stake."""
        if not (self.stake and self.pays(MeterShare)):
            return self
        outcomes = tuple(
            replace(each, net=share * cents / self.stake - self.bet.collected)
            if (share := _share(each))
            else each
            for each in self.outcomes
        )
        return replace(self, outcomes=outcomes, meter=cents)

    @property
    def break_even_meter(self) -> int | None:
        """The least cents on the meter at which the house has no edge, before envy."""
        share = sum(each.probability * _share(each) for each in self.outcomes)
        return (
            max(0, ceil(self.at_meter(0).edge_at_most * self.stake / share)) if self.stake and share else None
        )

    @property
    def envy(self) -> Fraction:
        """The cents that one other seat's hand earns, on average."""
        return sum((each.probability * each.line.envy for each in self.outcomes if each.line), Fraction())

    @property
    def depends_on_stake(self) -> bool:
        return self.stake is None and self.pays(Fixed)

    def edge_in_words(self) -> str:
        words = f"house edge {float(self.edge_at_most):.2%}"
        if self.is_estimate:
            words = f"estimated {words} (standard error {self.standard_error:.2%})"
        if self.stake and (self.pays(Fixed) or self.meter is not None):
            words += f" at a stake of {to_units(self.stake)}"
        if self.meter is not None:
            words += f" and a meter of {to_units(self.meter)}"
        apart = {
            "fixed prizes": self.depends_on_stake,
            "the meter": self.pays(MeterShare) and self.meter is None,
            "envy": self.envy,
        }
        left_out = " and ".join(name for name, applies in apart.items() if applies)
        return f"{words}, before {left_out}" if left_out else words

    def pays(self, kind: type) -> bool:
        return any(isinstance(line.prize, kind) for line in self.bet.lines)


def odds_of(game: Game, key: str, least_stake: int | None = None) -> BetOdds | None:
    """The odds of a spot or a pay table. None if its edge depends on how the player plays."""
    if key in counted_main_wagers(game):
        return _main_wager(game, key)
    bet = game.side_bets.get(key)
    return priced(game, bet, count_lines(game, bet), least_stake) if bet else None


def exact_odds(game: Game, key: str) -> BetOdds | None:
    """As `odds_of`, but None too for a bet whose odds could only be estimated."""
    bet = game.side_bets.get(key)
    return odds_of(game, key) if bet is None or is_exact(game, bet) else None


def counted_main_wagers(game: Game) -> list[str]:
    """In a game of points nobody decides anything, so its own wagers have exact odds too."""
    return [spot for spot in game.spot if game.points and spot not in game.side_bets]


def _main_wager(game: Game, spot: str) -> BetOdds:
    """Lets the game settle every deal, and makes a line of each prize that it gives."""
    (settle,) = (step.settle for step in game.steps if isinstance(step, Settle) and step.settle)
    setup = Setup([1], False, game.chosen or game.options(), {}, {})
    counts: Counter[Odds | Push | None] = Counter()
    for cards, deals in every_deal(game, ()):
        (verdict,) = settle(Showdown(setup, cards), 1, [spot])
        counts[_net_prize(verdict)] += deals
    prizes = sorted(filter(None, counts), key=lambda prize: (prize == PUSH, -counts[prize]))
    names = [
        "push" if prize == PUSH else "other win" if index else "win" for index, prize in enumerate(prizes)
    ]
    lines = tuple(PayLine(name, (), prize) for name, prize in zip(names, prizes, strict=True))
    bet = SideBet(spot, game.spot[spot].label, cards=(), lines=lines)
    return priced(game, bet, [counts[prize] for prize in (*prizes, None)])


def _net_prize(verdict: Verdict) -> Odds | Push | None:
    """After commission, but before that is rounded. None is a loss."""
    if not isinstance(verdict.prize, Odds):
        return PUSH if verdict.outcome is Outcome.PUSH else None
    kept = 1 - verdict.commission.percent / 100 if verdict.commission else 1
    net = verdict.prize.to_one * kept
    return Odds(*net.as_integer_ratio()) if net else PUSH


def priced(game: Game, bet: SideBet, counts: Sequence[int], least_stake: int | None = None) -> BetOdds:
    """`counts` has the deals that take each line, and then those that lose."""
    stake = bet.stake or least_stake
    outcomes = tuple(
        LineOdds(line, count, Fraction(count, sum(counts)), _net(bet, line, stake))
        for line, count in zip((*bet.lines, None), counts, strict=True)
    )
    return BetOdds(bet, stake, outcomes, is_estimate=not is_exact(game, bet))


def _share(outcome: LineOdds) -> Fraction:
    """The part of the meter that the outcome wins."""
    prize = outcome.line and outcome.line.prize
    return Fraction(prize.percent) / 100 if isinstance(prize, MeterShare) else Fraction()


def _net(bet: SideBet, line: PayLine | None, stake: int | None) -> Fraction | None:
    match line and line.prize:
        case Odds(pays, per):
            # With one stake allowed, the rounding down to the cent is known too.
            won = Fraction(Odds(pays, per).on(bet.stake), bet.stake) if bet.stake else Fraction(pays, per)
            return won - bet.collected
        case Fixed(cents):
            return Fraction(cents, stake) - bet.collected if stake else None
        case MeterShare():
            return None
        case Push():
            return Fraction()
    return Fraction(-1)
