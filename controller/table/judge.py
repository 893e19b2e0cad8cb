"""What the cards and a payout's wagers come to."""

from collections.abc import Collection
from typing import NamedTuple

from controller.games.game import Game
from controller.games.places import seat_place
from controller.games.showdown import Setup, Showdown
from controller.games.steps import Settle
from controller.games.wagers import Verdict
from controller.table.deal import DealtCards
from controller.table.ledger import Envied, Ledger, Settlement


class Judgement(NamedTuple):
    # The places whose cards were read, and what the display says beside each.
    places: list[str]
    captions: dict[str, str]
    settlement: Settlement


class Judge:
    """It changes nothing, so it can judge ahead. That stands only for the same wagers, cards and entries."""

    def __init__(self, game: Game, setup: Setup, cards: DealtCards) -> None:
        self._game, self._setup, self._cards = game, setup, cards
        self._ahead: tuple[object, Judgement] | None = None

    def judge_ahead(self, step: Settle, ledger_to_be: Ledger) -> None:
        self._ahead = self._case(step, ledger_to_be), self.judge(step, ledger_to_be)

    def judge(self, step: Settle, ledger: Ledger) -> Judgement:
        if self._ahead and self._ahead[0] == self._case(step, ledger):
            return self._ahead[1]
        spots: dict[int, list[str]] = {}
        for chip in ledger.live_chips(step.stage):
            spots.setdefault(chip.seat, []).append(chip.spot)
        showdown = Showdown(self._setup, self._cards.by_place())
        verdicts = {seat: self._verdicts(step, showdown, seat, live) for seat, live in spots.items()}
        envied = self._envied(showdown, set[str]().union(*spots.values()))
        return Judgement(showdown.used, showdown.captions, ledger.settlement(step, verdicts, envied))

    def _case(self, step: Settle, ledger: Ledger) -> object:
        cards, entries = self._cards, [form.summary() for form in self._setup.forms.values()]
        return step, list(ledger.wagers.values()), cards.by_place(), self._seats_in(cards.face_up), entries

    def _seats_in(self, places: Collection[str]) -> list[int]:
        return [seat for seat in self._setup.seats if seat_place(seat) in places]

    def _verdicts(self, step: Settle, showdown: Showdown, seat: int, spots: list[str]) -> list[Verdict]:
        side_bets = self._game.side_bets
        main_game = [spot for spot in spots if spot not in side_bets]
        verdicts = step.settle(showdown, seat, main_game) if main_game and step.settle else ()
        return [*verdicts, *[side_bets[spot].judge(showdown, seat) for spot in spots if spot in side_bets]]

    def _envied(self, showdown: Showdown, spots: Collection[str]) -> Envied:
        """Only a hand that is face up at this payout earns envy, so envy gives no hidden card away."""
        envied, face_up = {}, {*self._cards.face_up, *showdown.used}
        for bet in self._game.side_bets.values():
            if bet.has_envy and bet.name in spots:
                lines = {seat: bet.line_for(showdown, seat) for seat in self._seats_in(face_up)}
                envied[bet.name] = {seat: line.envy for seat, line in lines.items() if line and line.envy}
        return envied
