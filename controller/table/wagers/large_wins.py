"""Which wins a supervisor must verify before they are paid."""

from collections import Counter
from collections.abc import Iterator

from controller.games.declaring.game import Game
from controller.games.declaring.wagers import Outcome, Verdict
from controller.games.paying.prizes import Fixed, MeterShare, Odds
from controller.money import format_money
from controller.table.felt import Position
from controller.table.irregularities import Flag, Kind
from controller.table.rules import Rules
from controller.table.wagers.ledger import Ledger, Wager
from controller.table.wagers.pricing import TAKEN

_VERIFY = "Verify it before paying."


class LargeWins:
    def __init__(self, game: Game, rules: Rules, ledger: Ledger) -> None:
        self._game, self._rules, self._ledger = game, rules, ledger
        # By stage and seat: what its wins came to when they were last put to a supervisor.
        self._verified = Counter[tuple[str, int]]()
        self._verified_stakes: set[Position] = set()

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
            return prize.to_one >= threshold
        if threshold and isinstance(prize, Fixed):
            stake = self._ledger.wagers[seat, verdict.paid_on or verdict.spot].stake
            return prize.cents >= threshold * (stake or 0)
        return isinstance(prize, MeterShare)

    def by_amount(self) -> Iterator[Flag]:
        """Each seat with `verify_amount` or more of wins in the stage in hand that nobody has verified."""
        threshold, ledger = self._rules.verify_cents, self._ledger
        if not (threshold and ledger.in_hand):
            return
        won = Counter[int]()
        for line, uncapped in zip(ledger.paying, ledger.uncapped, strict=True):
            if line.outcome is Outcome.WIN and not ledger.is_jackpot(line):
                won[line.seat] += (uncapped if line.net_cents is None else line).net_cents or 0
        for seat, cents in won.items():
            if cents - self._verified[ledger.in_hand.stage, seat] >= threshold:
                self._verified[ledger.in_hand.stage, seat] = cents
                amount = format_money(cents, self._rules.currency)
                yield Flag(Kind.LARGE_WIN, f"Seat {seat} wins {amount}. {_VERIFY}", seat)

    def by_late_stake(self) -> Iterator[Flag]:
        """Each stake that a dealer alone gave after the first card, if it wins and nothing bounds the win."""
        for line in () if self._rules.verify_cents else self._ledger.paying:
            verdict = self._ledger.verdict_on(line.seat, line.spot)
            wins = verdict and isinstance(verdict.prize, Odds) and line.outcome is Outcome.WIN
            banker_wins = self._ledger.banker and line.spot in self._game.antes and line.outcome in TAKEN
            if not (verdict and (wins or banker_wins)):
                continue
            late = self._unbounded_late_stake(line.seat, verdict.paid_on or line.spot)
            is_capped = self._ledger.cap and self._ledger.cap.covers(line)
            if late and late.stake and not is_capped and late.position not in self._verified_stakes:
                self._verified_stakes.add(late.position)
                stake, spot = format_money(late.stake, self._rules.currency), self._game.spot[late.chip.spot]
                message = f"Seat {line.seat}: {spot.label} was keyed as {stake} after the first card."
                yield Flag(Kind.LARGE_WIN, f"{message} {_VERIFY}", line.seat, (spot.name,))

    def _unbounded_late_stake(self, seat: int, spot: str) -> Wager | None:
        """The wager on the spot, or one that its stake follows from."""
        ledger = self._ledger
        stakes = ledger.stakes(seat)
        linked = ledger.rules.linked(stakes, spot)
        for name in sorted(linked):
            wager = ledger.wagers[seat, name]
            if wager.source == "late" and not wager.restaked and not ledger.rules.has_maximum(stakes, linked):
                return wager
        return None
