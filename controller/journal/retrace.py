"""A finished round, played again from its record."""

from collections.abc import Iterator

import msgspec

from controller.errors import UserError
from controller.journal.records import RoundRecord
from controller.journal.recovery import matches_record
from controller.table.replay import Move, moves, replay
from controller.table.table import Table

# What a record from other rules, or an altered one, can make the table raise.
UNPLAYABLE = (msgspec.MsgspecError, UserError, LookupError, TypeError, ValueError, AttributeError)


def replays_as_recorded(record: RoundRecord, journal_id: str) -> bool:
    try:
        return matches_record(record, replay(record.opening, record.inputs)[1], journal_id)
    except UNPLAYABLE:
        return False


def retrace(record: RoundRecord) -> Iterator[Move]:
    """The replay, one input at a time."""
    return moves(Table(record.opening), record.inputs)
