"""Plays a stored round again. Recovery, `verify` and `recall` all go through here."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from controller.table.events import Event
from controller.table.inputs import Correct, Input
from controller.table.opening import Opening
from controller.table.script import parse_line
from controller.table.table import Table


class RecordedInput(NamedTuple):
    # On the table's clock, which orders and times the round.
    at_ms: int
    # On the wall clock, which is only for people.
    epoch_ms: int
    line: str
    by: str


class Move(NamedTuple):
    recorded: RecordedInput
    input: Input
    events: list[Event]
    # As the move left it, until the next move is taken.
    table: Table


def moves(table: Table, inputs: Iterable[RecordedInput]) -> Iterator[Move]:
    for recorded in inputs:
        for input in parse_line(recorded.line, recorded.by):
            if not isinstance(input, Correct):
                yield Move(recorded, input, table.apply(input, recorded.at_ms), table)


def replay(opening: Opening, inputs: Iterable[RecordedInput]) -> tuple[Table, list[Event]]:
    """The table after the inputs, and the events that belong to the round."""
    table = Table(opening)
    events = [event for move in moves(table, inputs) for event in move.events]
    return table, [event for event in events if round_of(event) == opening.next_round]


def round_of(event: Event) -> int | None:
    """The round that an event is about, if any."""
    return getattr(event, "round", None)
