"""Plays a stored round again. Recovery, `verify` and `recall` all go through here."""

from collections.abc import Iterable
from typing import NamedTuple

from controller.table.events import Event
from controller.table.inputs import Correct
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


def replay(opening: Opening, inputs: Iterable[RecordedInput]) -> tuple[Table, list[Event]]:
    """The table after the inputs, and the events that belong to the round."""
    table = Table(opening)
    events = []
    for recorded in inputs:
        for command in parse_line(recorded.line, recorded.by):
            if not isinstance(command, Correct):
                events += table.apply(command, recorded.at_ms)
    return table, [event for event in events if round_of(event) == opening.next_round]


def round_of(event: Event) -> int | None:
    """The round that an event is about, if any."""
    return getattr(event, "round", None)
