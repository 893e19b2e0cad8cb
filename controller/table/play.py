"""Plays a script on a table, with a clock that only `wait` moves."""

from collections.abc import Callable, Iterator, Sequence

from controller.games.forms import Dice
from controller.table.corrections import correct
from controller.table.events import Event, RoundFinished
from controller.table.inputs import Command, Correct, Wait
from controller.table.table import Table


class Player:
    def __init__(self, table: Table, draw_lot: Callable[[int], int]) -> None:
        self.table = table
        self.now = 0
        self._draw_lot = draw_lot
        self._finished: dict[int, RoundFinished] = {}

    def play(self, commands: Sequence[Command]) -> Iterator[Event]:
        for command in commands:
            # A recalled script carries the lot that was drawn.
            if (lot := self.table.lot) and not isinstance(command, Dice):
                yield from self._apply(Dice(self._draw_lot(lot)))
            yield from self._apply(command)

    def _apply(self, command: Command) -> Iterator[Event]:
        if isinstance(command, Correct):
            yield correct(command, self._finished.get(command.round))
            return
        if isinstance(command, Wait):
            self.now += command.ms
        for event in self.table.apply(command, self.now):
            if isinstance(event, RoundFinished):
                self._finished[event.round] = event
            yield event
