"""Which wins a supervisor must verify before they are paid."""

from collections import Counter
from collections.abc import Iterator

from controller.games.game import Game
from controller.games.prizes import Fixed, MeterShare, Odds
from controller.games.wagers import Outcome, Verdict
from controller.money import format_money
from controller.table.irregularities import Flag, Kind
from controller.table.ledger import Ledger
from controller.table.pricing import is_jackpot
from controller.table.rules import Rules

_VERIFY = "Verify it before paying."


class LargeWins:
    def __init__(self, game: Game, rules: Rules, ledger: Ledger) -> None:
        self._game, self._rules, self._ledger = game, rules, ledger
        # By stage and seat: what its wins came to when they were last put to a supervisor.
        self._verified = Counter[tuple[str, int]]()

    def by_prize(self) -> Iterator[Flag]:
        """As a payout begins: each share of a meter, and each win at `verify_odds` or more."""
        wins = [
            (seat, verdict)
            for seat, verdicts in self._ledger.verdicts.items()
            for verdict in verdicts
            if verdict.prize and self._is_large_win(seat, verdict)
        ]
        for seat, verdict in sorted(wins, key=lambda win: (-win[0], self._game.paid_in_turn(win[1].spot))):
            spot = verdict.paid_on or verdict.spot
            message = f"Seat {seat}: {self._game.spot[spot].label} wins {verdict.prize}. {_VERIFY}"
            yield Flag(Kind.LARGE_WIN, message, seat, (spot,))

    def _is_large_win(self, seat: int, verdict: Verdict) -> bool:
        prize, threshold = verdict.prize, self._rules.verify_odds
        if verdict.outcome is not Outcome.WIN:
            return False
        if threshold and isinstance(prize, Odds):
            return prize.pays >= threshold * prize.per
        if threshold and isinstance(prize, Fixed):
            stake = self._ledger.wagers[seat, verdict.paid_on or verdict.spot].stake
            return prize.cents >= threshold * (stake or 0)
        return isinstance(prize, MeterShare)

    def by_amount(self) -> Iterator[Flag]:
        """Each seat with `verify_amount` or more of wins in the stage in hand that nobody has verified."""
        threshold, step = self._rules.verify_cents, self._ledger.in_hand
        if not (threshold and step):
            return
        won = Counter[int]()
        for line in self._ledger.paying:
            if line.outcome is Outcome.WIN and not is_jackpot(line):
                won[line.seat] += line.net_cents or 0
        for seat, cents in won.items():
            if cents - self._verified[step.stage, seat] >= threshold:
                self._verified[step.stage, seat] = cents
                amount = format_money(cents, self._rules.currency)
                yield Flag(Kind.LARGE_WIN, f"Seat {seat} wins {amount}. {_VERIFY}", seat)
