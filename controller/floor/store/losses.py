"""Names the events and the rounds that the monitor lacks and that their table can no longer send."""

from collections.abc import Iterator

from controller.floor.messages import Health
from controller.floor.store import events, gaps, rounds, tables
from controller.floor.store.alerts import ROUND_LOST, Alarm
from controller.floor.store.connection import Files
from controller.floor.store.events import EVENTS
from controller.floor.store.gaps import GAPS, Gap
from controller.floor.store.rounds import ROUNDS, RoundRow
from controller.floor.store.tables import STREAMS, inside
from controller.floor.store.update import Update
from controller.table.events import RoundCorrected

# One review looks at this many of the newest gaps, and names this many rounds in each.
_MOST = 20


def tell_of_lost_events(update: Update, table_id: str) -> None:
    """Raise an alert for each journal that has lost more than was last told."""
    clauses = "INDEXED BY untold_losses WHERE table_id = ? AND lost > told_lost"
    for stream in STREAMS.select(update.record, clauses, table_id):
        STREAMS.put(update.record, stream._replace(told_lost=stream.lost))
        first, last = gaps.lost_span(update.record, stream)
        message = (
            f"The table no longer holds {stream.lost:,} of events {first} to {last} of "
            f"journal {stream.journal[:8]}, which the monitor lacks. Any rounds among them are in no total."
        )
        update.ring(table_id, Alarm("events_lost", message, stream.journal))


def name_lost_rounds(files: Files, update: Update, table_id: str, health: Health, heard_ms: int) -> None:
    """Name each round whose result can never come. Nothing is said while the table has more to send.

    Call it when everything is booked, in a transaction of each file. `health` came live at `heard_ms`.
    """
    counts = tables.counts(files.record, table_id)
    if counts.missing > counts.lost:
        return
    tell_of_lost_events(update, table_id)
    for row in _abandoned(files, table_id, health, heard_ms):
        ROUNDS.put(files.derived, row._replace(awaited=False))
        journal = tables.stream(files.record, row.stream).journal
        update.ring_once(table_id, _alarm(journal, row.number, row.round_id))
    for gap in GAPS.select(
        files.record, f"WHERE table_id = ? ORDER BY noted_ms DESC LIMIT {_MOST}", table_id
    ):
        for number in _wholly_within(files, table_id, gap):
            update.ring_once(table_id, _alarm(gap.journal, number, f"{gap.journal}-r{number}"))


def _abandoned(files: Files, table_id: str, health: Health, heard_ms: int) -> Iterator[RoundRow]:
    record, offered = files.record, tables.offers_in(health)
    in_use = tables.ensure_stream(record, table_id, health.journal)
    in_play = events.round_in_play(record, events.with_hash(record, in_use.id, health.seq, health.digest))
    for row in ROUNDS.select(
        files.derived, "INDEXED BY awaited_rounds WHERE table_id = ? AND awaited", table_id
    ):
        last = events.get(record, rounds.ids_in(row.events)[-1])
        if not last or (in_play and in_play.round_id == row.round_id):
            continue
        stream = tables.stream(record, row.stream)
        overtook = (last.stream, last.start) == (in_use.id, health.start) and last.seq > health.seq
        # The table itself names the last round of an earlier journal that it holds to the end.
        is_whole = stream.journal != health.journal and not stream.lost
        end = EVENTS.one(record, "WHERE stream = ? ORDER BY seq DESC", row.stream)
        is_told = is_whole and inside((end.seq, end.seq), offered.get(stream.journal, []))
        if (
            is_told
            and (last_round := events.round_in_play(record, end))
            and last_round.round_id == row.round_id
        ):
            continue
        if not overtook and last.received_ms < heard_ms:
            yield row


def _wholly_within(files: Files, table_id: str, gap: Gap) -> Iterator[int]:
    """Yields the numbers of the rounds that lay wholly in a gap, going by the rounds on either side."""
    record, stream = files.record, tables.ensure_stream(files.record, table_id, gap.journal)
    before = events.round_in_play(record, events.with_hash(record, stream.id, gap.first - 1, ""))
    for event in EVENTS.select(
        record, f"WHERE stream = ? AND seq > ? ORDER BY seq LIMIT {_MOST}", stream.id, gap.last
    ):
        head = event.head
        if before and head.name != RoundCorrected.name and (after := event.round(head)):
            clauses = "INDEXED BY rounds_by_number WHERE table_id = ? AND number = ? AND stream = ?"
            for number in range(before.round + 1, after.round)[:_MOST]:
                if not ROUNDS.first(files.derived, clauses, table_id, number, stream.id):
                    yield number
            return


def _alarm(journal: str, number: int, subject: str) -> Alarm:
    message = (
        f"Round {number} of journal {journal[:8]} has no result here, and the table cannot send one. "
        "It is in no total: settle it by hand."
    )
    return Alarm(ROUND_LOST, message, subject)
