"""The changes that one transaction makes to the record: events, alerts, and what tables say of themselves."""

import zlib
from collections import Counter
from collections.abc import Iterable

from msgspec import json

from controller.floor.clocks import moment_of, parse_ms
from controller.floor.messages import Arrival, Head, Health
from controller.floor.store import alert_rules, alerts, events, gaps, tables
from controller.floor.store.alerts import Alarm, Ending
from controller.floor.store.connection import Connection
from controller.floor.store.events import EVENTS, RIVALS, Origin, Stored
from controller.floor.store.monitor import MONITOR
from controller.floor.store.tables import TABLES, LastHeard, Stream
from controller.messages.envelope import digest
from controller.table.events import ControllerStarted

# A table that reconnects sends its last health, which events may have overtaken by this long.
OLDEST_HEALTH_MS = 15_000
_MOST_RIVALS = 8


class Update:
    """Writes one transaction, and notes what changed so that the page can be told afterwards."""

    def __init__(self, record: Connection, now_ms: int) -> None:
        self.record = record
        self.now_ms = now_ms
        self.touched: set[str] = set()
        self.alerts_changed = False
        # How each event ended: stored, duplicate, rival, unknown_type or unreadable.
        self.outcomes: Counter[str] = Counter()
        # Events that were known to be missing until now.
        self.found: list[Arrival] = []

    def add(self, arrival: Arrival, clock_error_ms: int | None = None) -> None:
        head, stream = arrival.head, self._stream(arrival.table_id, arrival.head.journal)
        if clock_error_ms is None and not head.clocksynced:
            clock_error_ms = self._error_of_event_before(stream, head)
        at_ms, estimated = moment_of(head, self.now_ms, clock_error_ms)
        origin = Origin.RESENT if arrival.replayed else Origin.LIVE
        times = (self.now_ms, at_ms if estimated else None)
        name = (stream.id, head.seq, head.start, digest(arrival.body))
        if self.store(stream, Stored(0, *name, origin, *times, None, zlib.compress(arrival.body)), head):
            self.found.append(arrival)

    def store(self, stream: Stream, event: Stored, head: Head) -> bool:
        """Store an event unless it is a repeat, and give it its `id`. Says whether it was in a gap."""
        record, others = self.record, events.numbered(self.record, stream.id, event.seq)
        self.touched.add(stream.table_id)
        was_missing = gaps.fill(record, stream, event.seq, event.digest)
        if stream.has_pruned(event.start, event.seq) or any(each.digest == event.digest for each in others):
            self.outcomes["duplicate"] += 1
        elif any(each.start == event.start for each in others):
            self.keep_rival(stream, event)
        else:
            id = max(EVENTS.last_id(record), MONITOR.one(record).alerted) + 1
            EVENTS.put(record, event._replace(id=id))
            self._link_back(stream, event, head)
        # What is still awaited under this number is another event.
        for gap in gaps.between(record, stream, event.seq, event.seq):
            if gap.start == event.start:
                gaps.close(record, gap)
                self._alarm(stream, event, alert_rules.broken_chain(stream.journal, event.seq + 1))
            elif event.origin == Origin.RESENT:
                gaps.keep(record, gap._replace(overwritten=True))
        return was_missing

    def keep_rival(self, stream: Stream, event: Stored) -> None:
        kept = RIVALS.select(self.record, "WHERE stream = ? AND seq = ?", stream.id, event.seq)
        if any(each.digest == event.digest for each in kept):
            self.outcomes["duplicate"] += 1
            return
        if len(kept) < _MOST_RIVALS:
            RIVALS.put(self.record, event._replace(id=RIVALS.last_id(self.record) + 1))
        self.outcomes["rival"] += 1
        head = event.head
        self._alarm(stream, event, alert_rules.two_forms(head, event.round(head)))

    def note_health(self, table_id: str, health: Health, *, live: bool) -> None:
        """Store what a table says that it holds. A `health` that is not `live` may be of any age."""
        record, stream = self.record, self._stream(table_id, health.journal)
        for index, held in enumerate(health.ranges):
            start = None if index else health.start
            each = self._stream(table_id, held.journal)
            if gaps.expect(record, each, held.seq, held.digest, start, self.now_ms):
                self.touched.add(table_id)
        before, offers = tables.table(record, table_id), json.encode(tables.offers_in(health))
        report = tables.report_to_keep(before.report, health.report)
        if (row := before._replace(journal=health.journal, offers=offers, report=report)) != before:
            gaps.change_offers(record, before, row)
            self.touched.add(table_id)
        if live:
            self._compare_with_health(stream, health)
            for ending in alert_rules.endings_for_health(health):
                self.end(table_id, ending, after_seq=health.seq)

    def note_table(self, table_id: str, heard: LastHeard) -> None:
        before = TABLES.first(self.record, "WHERE id = ?", table_id)
        if before is None or before.last_heard != heard:
            TABLES.put(self.record, tables.table(self.record, table_id)._replace(**heard._asdict()))
        if heard.online:
            self.end(table_id, alert_rules.TABLE_IS_BACK)

    def note_retirement(self, table_id: str, by: str | None) -> None:
        self.end(table_id, Ending(("offline",), "The table was retired", by))
        self.ring(table_id, Alarm("retired", f"{by or 'Someone'} retired the table. Its records stay."))

    def ring(self, table_id: str, alarm: Alarm) -> None:
        alerts.ring(self.record, table_id, alarm, self.now_ms)
        self.note_alerts_changed({table_id})

    def ring_once(self, table_id: str, alarm: Alarm) -> None:
        """Raise an alert unless it has ever been raised, since a rebuild finds its cause again."""
        if not alerts.was_raised(self.record, table_id, alarm):
            self.ring(table_id, alarm)

    def end(self, table_id: str, ending: Ending, at_ms: int | None = None, after_seq: int = 0) -> None:
        if alerts.end(self.record, table_id, ending, self.now_ms if at_ms is None else at_ms, after_seq):
            self.note_alerts_changed({table_id})

    def acknowledge(self, ids: Iterable[int], by: str | None) -> None:
        self.note_alerts_changed(alerts.acknowledge(self.record, ids, by, self.now_ms))

    def reopen(self, ids: Iterable[int], by: str | None) -> None:
        self.note_alerts_changed(alerts.reopen(self.record, ids, by, self.now_ms))

    def note_alerts_changed(self, table_ids: set[str]) -> None:
        self.touched |= table_ids - {alerts.NO_TABLE}
        self.alerts_changed = True

    def _stream(self, table_id: str, journal: str) -> Stream:
        if stream := tables.find_stream(self.record, table_id, journal):
            return stream
        known = tables.table(self.record, table_id)
        gaps.change_offers(self.record, known, known._replace(journal=journal))
        self.touched.add(table_id)
        if known.journal:
            self.ring(table_id, alert_rules.new_journal(journal, known.journal))
        return tables.ensure_stream(self.record, table_id, journal)

    def _link_back(self, stream: Stream, event: Stored, head: Head) -> None:
        before = events.numbered(self.record, stream.id, event.seq - 1)
        if any(each.digest == head.prev for each in before) or (event.seq, head.prev) == (1, ""):
            return
        if event.seq == 1 or any(each.start == event.start for each in before):
            self._alarm(stream, event, alert_rules.broken_chain(stream.journal, event.seq))
        else:
            gaps.expect(self.record, stream, event.seq - 1, head.prev, event.start, self.now_ms)

    def _compare_with_health(self, stream: Stream, health: Health) -> None:
        """Give up the gaps that lie beyond the journal's end, if they were known well before this."""
        for gap in gaps.between(self.record, stream, health.seq):
            is_denied = gap.last > health.seq and gap.noted_ms <= self.now_ms - OLDEST_HEALTH_MS
            is_held = (gap.last, gap.digest) == (health.seq, health.digest)
            if is_denied and gap.start == health.start:
                gaps.close(self.record, gap)
                self.ring(stream.table_id, alert_rules.beyond_journal(gap.last, health.seq))
            elif is_held if gap.overwritten else is_denied:
                gaps.keep(self.record, gap._replace(overwritten=is_denied))
                self.touched.add(stream.table_id)

    def _error_of_event_before(self, stream: Stream, head: Head) -> int | None:
        """Gives how far an unset clock was ahead at the event before, unless its machine has restarted."""
        before = events.with_hash(self.record, stream.id, head.seq - 1, head.prev)
        if before is None or before.estimate_ms is None or head.name == ControllerStarted.name:
            return None
        told = parse_ms(before.head.time)
        return None if told is None else told - before.estimate_ms

    def _alarm(self, stream: Stream, event: Stored, alarm: Alarm) -> None:
        if event.origin != Origin.COPIED:
            self.ring(stream.table_id, alarm)
