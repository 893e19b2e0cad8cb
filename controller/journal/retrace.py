"""A finished round, played again from its record."""

from collections.abc import Iterator
from typing import NamedTuple

import msgspec

from controller.errors import UserError
from controller.journal.records import RoundRecord
from controller.journal.recovery import matches_record
from controller.table.events import Event
from controller.table.inputs import Correct, Input
from controller.table.replay import RecordedInput, replay
from controller.table.script import parse_line
from controller.table.table import Table

# What a record from other rules, or an altered one, can make the table raise.
UNPLAYABLE = (msgspec.MsgspecError, UserError, LookupError, TypeError, ValueError, AttributeError)


class Move(NamedTuple):
    recorded: RecordedInput
    input: Input
    events: list[Event]
    # As the move left it, until the next move is taken.
    table: Table


def replays_as_recorded(record: RoundRecord, journal_id: str) -> bool:
    try:
        return matches_record(record, replay(record.opening, record.inputs)[1], journal_id)
    except UNPLAYABLE:
        return False


def moves(record: RoundRecord) -> Iterator[Move]:
    """The replay, one input at a time."""
    table = Table(record.opening)
    for recorded in record.inputs:
        for input in parse_line(recorded.line, recorded.by):
            if not isinstance(input, Correct):
                yield Move(recorded, input, table.apply(input, recorded.at_ms), table)
