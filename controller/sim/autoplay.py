"""Puts the automatic dealer to work on a running table."""

import threading
from collections.abc import Callable
from contextlib import suppress
from random import Random

from controller.sim.console_client import ConsoleLost
from controller.sim.dealer import Dealer
from controller.sim.shoe_dealer import dealer_for
from controller.sim.table import SimulatedTable
from controller.sim.watch import Watch
from controller.table.inputs import Bet
from controller.table.irregularities import CALLED_BY_DEALER
from controller.table.screen.view import View

# Seconds before the dealer acts, at a human pace.
_PAUSES = {"bet": 2.0, "deal": 0.5, "counting": 0.2, "decide": 3.0, "pause": 3.0, "enter": 1.5, "settle": 5.0}
_FACE_UP_S = 1.0
_CHIP_S = 0.25
_HELD_S = 6.0
# Someone at the console called the misdeal, and may want to rule on it too.
_CALLED_S = 60.0
_IDLE_S = 0.2
_ANSWER_S = 15.0


class Autoplay:
    def __init__(
        self,
        table: SimulatedTable,
        watch: Watch,
        random: Random,
        *,
        fast: bool,
        say: Callable[[str], None] = lambda _: None,
        cheat: type[Dealer] | None = None,
    ) -> None:
        self._table = table
        self._watch = watch
        rules, can, follows = table.config.rules, table.reach.can, table.reach.shoe_follows
        self._dealer = (
            cheat(random, rules, can=can)
            if cheat
            else dealer_for(random, rules, shoe_follows=follows, can=can)
        )
        self._fast = fast
        self._say = say
        self._said = ""
        self._stopping = threading.Event()

    def stop(self) -> None:
        self._stopping.set()

    def slow_down(self) -> None:
        self._fast = False

    def run(self, last_round: int | None = None) -> None:
        """Deal until stopped, or until the round with that number is over."""
        latest_round = 0
        while not self._stopping.is_set():
            view = self._watch.wait_for(lambda _: True, _ANSWER_S)
            if view is None:
                self._tell(
                    "No state has come from the table. Check that it and its console or broker are up."
                )
                continue
            latest_round = view.round or latest_round
            self._dealer.is_leaving = last_round is not None and latest_round >= last_round
            if self._dealer.is_leaving and view.round is None:
                return
            if self._fast or not self._watch.moved_on(view, _pause(view, self._dealer)):
                self._act(view if self._fast else self._watch.view or view)

    def _act(self, view: View) -> None:
        # A retained state outlives its controller.
        is_own_game = view.game == self._table.config.rules.game
        commands = self._dealer.next(view) if self._table.has_controller and is_own_game else []
        if not commands:
            if not is_own_game:
                cure = "Restart the table with this configuration, and void any round that is open."
                self._tell(f"The table is still playing {view.display.title}. {cure}")
            elif view.held or view.display.step == "closed":
                self._tell(f"The dealer is waiting. {view.prompt}")
            self._stopping.wait(_IDLE_S)
            return
        self._said = ""
        with suppress(ConsoleLost):  # The controller stopped, and will show where it stands when it is back.
            for command in commands:
                self._table.perform(command)
                if isinstance(command, Bet) and not self._fast and self._stopping.wait(_CHIP_S):
                    return
        if self._watch.moved_on(view, _ANSWER_S):
            self._watch.wait_for(self._dealer.has_been_followed, _ANSWER_S)

    def _tell(self, news: str) -> None:
        if news != self._said:
            self._said = news
            self._say(news)


def _pause(view: View, dealer: Dealer) -> float:
    display = view.display
    if view.held:
        is_called = any(flag.kind in CALLED_BY_DEALER for flag in display.flags)
        return _CALLED_S if is_called and not dealer.has_called else _HELD_S
    if display.shoe and display.step == "deal":
        return _FACE_UP_S
    if display.shoe and display.shoe.stage == "burn":
        return _PAUSES["deal"]
    return _PAUSES.get("counting" if display.count else display.step, _IDLE_S)
