"""Brings back the round that was open when the controller stopped."""

from collections.abc import Sequence

import msgspec

from controller.envelope import Envelope, event_data
from controller.errors import UserError
from controller.journal.faults import JournalDamaged
from controller.journal.records import RoundRecord
from controller.table.events import Event, RoundCorrected, WagersSettled
from controller.table.replay import replay
from controller.table.table import Table


def matches_record(record: RoundRecord, events: Sequence[Event], journal_id: str) -> bool:
    """Whether a replay says what was said at the time. The wording of messages is free to change."""

    def said(name: str, data: dict[str, object]) -> bytes:
        return msgspec.json.encode([name, data | {"message": None}], order="sorted")

    stored = [
        said(event.name, msgspec.json.decode(event.body, type=Envelope).data)
        for event in record.events
        if event.name != RoundCorrected.name
    ]
    return stored == [said(event.name, event_data(event, journal_id)) for event in events]


def reopen(record: RoundRecord, journal_id: str) -> tuple[Table, bool]:
    """A table in the middle of the round, and whether this code plays it just as it was recorded."""
    try:
        opening, inputs = record.opening, record.inputs
        table, events = replay(opening, inputs)
        if table.round and matches_record(record, events, journal_id):
            return table, True
        while inputs and (table.round is None or table.round.number != record.number):
            inputs = inputs[:-1]
            table, _ = replay(opening, inputs)
        if table.round is None:
            raise JournalDamaged("its open round has no start")
        _keep_what_was_paid(table, record)
    except (msgspec.DecodeError, UserError):
        raise JournalDamaged("its open round cannot be read") from None
    return table, False


def _keep_what_was_paid(table: Table, record: RoundRecord) -> None:
    """A stage that the dealer has paid stands as it was paid, whatever this code makes of it."""
    assert table.round is not None
    stages = {}
    for event in record.events:
        if event.name == WagersSettled.name:
            settled = msgspec.convert(msgspec.json.decode(event.body, type=Envelope).data, WagersSettled)
            stages[settled.stage] = settled.wagers
    ledger = table.round.ledger
    ledger.closed_stages &= set(stages)
    ledger.paid = [
        wager for stage, wagers in stages.items() if stage in ledger.closed_stages for wager in wagers
    ]
