"""Follows the record with a cursor, and books each event to its round and each round to the totals.

A rebuild is the same work, with a cursor that starts from nothing.
"""

from contextlib import suppress

from msgspec import json

from controller.floor.accounts import void_kind
from controller.floor.messages import Finished, Head, InRound, Rejected, Started, decode
from controller.floor.store import alert_rules, events, monitor, rounds, shoes, tables, totals
from controller.floor.store.alerts import Alarm
from controller.floor.store.connection import Damage, Files
from controller.floor.store.events import EVENTS, Origin, Stored
from controller.floor.store.monitor import PROGRESS, Progress
from controller.floor.store.rounds import ROUNDS, RoundRow, ids_in
from controller.floor.store.seals import SEALS, Seal
from controller.table.events import RoundCorrected, RoundFinished, RoundStarted

# Nothing is stored during a step, so this keeps it short.
_SEALS_IN_A_STEP = 20
# The round's page shows no more than this.
_MOST_EVENTS_IN_A_ROUND = 300
# It bounds the work that one event can cause, and is about five hours of play.
_MOST_MOVED = 200
_IN_ORDER = "INDEXED BY rounds_in_order WHERE stream = ? AND start = ? AND at_ms IS NOT NULL"
_NEIGHBOUR = {
    -1: f"{_IN_ORDER} AND number < ? ORDER BY number DESC",
    1: f"{_IN_ORDER} AND number > ? ORDER BY number",
}


class Booking:
    """One step of the cursor. Make it in a transaction of the derived file."""

    def __init__(self, files: Files) -> None:
        self._files = files
        self._days = monitor.gaming_days(files.record)
        self._postings = totals.Postings(self._days)
        self.touched: set[str] = set()
        # Each with its table. A rebuild finds them again.
        self.alarms: list[tuple[str, Alarm]] = []

    def step(self, most_events: int, *, more_to_come: bool) -> Progress:
        """Book the next few seals and events. `more_to_come` says that the record itself is not yet whole."""
        record, derived = self._files
        before = PROGRESS.one(derived)
        seals = SEALS.select(record, "WHERE id > ? ORDER BY id LIMIT ?", before.seal, _SEALS_IN_A_STEP)
        for row in seals:
            if not row.spare:
                self._book_seal(row.seal, before)
        batch = EVENTS.select(record, "WHERE id > ? ORDER BY id LIMIT ?", before.event, most_events)
        for event in batch:
            head = event.head
            if named := event.round(head):
                with suppress(Rejected):  # The rules for alerts tell of an event that cannot be read.
                    self._book(event, head, named)
        after = before._replace(
            event=batch[-1].id if batch else before.event,
            seal=seals[-1].id if seals else before.seal,
            series=before.series + self._postings.save(derived),
            behind=more_to_come or len(seals) == _SEALS_IN_A_STEP or len(batch) == most_events,
        )
        return after if after == before else PROGRESS.put(derived, after)

    def _book_seal(self, seal: Seal, progress: Progress) -> None:
        derived = self._files.derived
        if seal.booked_in != progress.id:
            for day, entries in seal.days.items():
                self._postings.add(seal.table_id, self._days.bounds(day)[0], entries)
            self.touched.add(seal.table_id)
        elif progress.event < seal.booked_to:
            raise Damage(derived, "the totals have lost rounds that were pruned since")
        else:
            for round_id in seal.round_ids:
                derived.run("DELETE FROM rounds WHERE table_id = ? AND round_id = ?", seal.table_id, round_id)

    def _book(self, event: Stored, head: Head, named: InRound) -> None:
        table_id = tables.stream(self._files.record, event.stream).table_id
        before = rounds.find(self._files, table_id, named.round_id) or RoundRow(
            event.id, table_id, named.round_id, named.round, event.stream, event.start, event.seq
        )
        after = self._with_event(before, event, head)
        if after.finished and head.name in (RoundStarted.name, RoundFinished.name, RoundCorrected.name):
            self._change(before, after)
        else:
            ROUNDS.put(self._files.derived, after)

    def _with_event(self, row: RoundRow, event: Stored, head: Head) -> RoundRow:
        if head.name == RoundCorrected.name:
            return rounds.with_correction(self._files, row, event)
        own = [*ids_in(row.events), event.id][-_MOST_EVENTS_IN_A_ROUND:]
        row = row._replace(events=json.encode(own), awaited=not row.finished)
        if head.name == RoundStarted.name and not row.started:
            decode(head.data, Started)
            return row._replace(started=event.id)
        if head.name != RoundFinished.name:
            return row
        finished, (at_ms, estimated) = decode(head.data, Finished), event.moment(head)
        if row.finished:
            first = events.get(self._files.record, row.finished)
            if first and first.digest != event.digest and event.origin != Origin.COPIED:
                self.alarms.append((row.table_id, alert_rules.finished_again(head, row.number, row.round_id)))
            return row
        row = row._replace(stream=event.stream, start=event.start, seq=event.seq, finished=event.id)
        row = row._replace(shoe=finished.shoe, coup=shoes.coup_of(finished))
        at_ms = self._keep_order(row, at_ms, estimated)
        return row._replace(at_ms=at_ms, estimated=estimated, voided=bool(void_kind(finished)), awaited=False)

    def _change(self, before: RoundRow, after: RoundRow) -> None:
        """Take a round out of the totals as it stood, and put it in as it stands."""
        if old := rounds.read(self._files, before):
            self._postings.add(before.table_id, old.sort_key.at_ms, totals.negated(old.entries))
        if new := rounds.read(self._files, ROUNDS.put(self._files.derived, after)):
            self._postings.add(after.table_id, new.sort_key.at_ms, new.entries)
        self.touched.add(after.table_id)

    def _keep_order(self, row: RoundRow, at_ms: int, estimated: bool) -> int:
        """Gives the time at which to file a round. No estimate may contradict the order of play.

        Estimates err on the late side, as when events have waited at the broker, so the earlier one stands.
        """
        if estimated and (later := self._neighbour(row, 1)):
            at_ms = min(at_ms, later[0])
        earliest = self._make_way(row, at_ms, -1)
        at_ms = earliest if estimated else at_ms
        self._make_way(row, at_ms, 1)
        return at_ms

    def _make_way(self, row: RoundRow, at_ms: int, side: int) -> int:
        """Move the estimates on one side of a round that lie beyond its time. Gives how far they could go."""
        misplaced, limit = list[RoundRow](), at_ms
        while (found := self._neighbour(row, side)) and (at_ms - found[0]) * side > 0:
            if not (row := found[1]).estimated or len(misplaced) == _MOST_MOVED:
                limit = found[0]
                break
            misplaced.append(row)
        for each in misplaced:
            self._change(each, each._replace(at_ms=limit))
        return limit

    def _neighbour(self, row: RoundRow, side: int) -> tuple[int, RoundRow] | None:
        found = ROUNDS.first(self._files.derived, _NEIGHBOUR[side], row.stream, row.start, row.number)
        return (found.at_ms, found) if found and found.at_ms is not None else None
