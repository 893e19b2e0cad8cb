"""What the record says of each table, and of each of its journals."""

from collections.abc import Iterable, Sequence
from operator import add
from typing import NamedTuple

from msgspec import json

from controller.floor.messages import MOST_SEQ, Health, Report, Span
from controller.floor.store.connection import Connection, Table

# By start, the `seq` and the hash of the last event that the monitor has pruned.
Pruned = dict[str, tuple[int, str]]
# By journal, the spans of events that a table can send again.
Offers = dict[str, list[Span]]

_THROUGH_THE_HOUR = len("2026-01-31T23")


class LastHeard(NamedTuple):
    """How a table stood when it was last heard, so that a restart repeats no alert."""

    title: str | None = None
    online: bool | None = None
    closed: bool = False
    offline_ms: int | None = None
    retired: bool = False


class TableRow(NamedTuple):
    id: str
    # The one in use.
    journal: str | None = None
    offers: bytes = b"{}"
    # What it last said of itself, for the fleet's page.
    report: bytes | None = None
    title: str | None = None
    online: bool | None = None
    closed: bool = False
    offline_ms: int | None = None
    retired: bool = False

    @property
    def last_heard(self) -> LastHeard:
        online = None if self.online is None else bool(self.online)
        return LastHeard(self.title, online, bool(self.closed), self.offline_ms, bool(self.retired))

    @property
    def offered(self) -> Offers:
        """What the table can send again. That includes all of a new journal that `health` has yet to name."""
        unannounced = {self.journal: [(1, MOST_SEQ)]} if self.journal else {}
        return unannounced | json.decode(self.offers, type=Offers)


class Stream(NamedTuple):
    """One journal of one table."""

    id: int
    table_id: str
    journal: str
    pruned: bytes = b"{}"
    # How many lost events an alert has told of, and how many there are.
    told_lost: int = 0
    lost: int = 0

    @property
    def last_pruned(self) -> Pruned:
        return json.decode(self.pruned, type=Pruned)

    def has_pruned(self, start: str, seq: int) -> bool:
        return seq <= self.last_pruned.get(start, (0,))[0]


class Counts(NamedTuple):
    """What a table's tile shows of its gaps and its alerts. It changes whenever one of them does."""

    table_id: str
    missing: int = 0
    lost: int = 0
    alerts: int = 0
    # The open alerts that put it in Trouble.
    troubles: int = 0


TABLES, STREAMS, COUNTS = Table("tables", TableRow), Table("streams", Stream), Table("counts", Counts)


def counts(record: Connection, table_id: str) -> Counts:
    return COUNTS.first(record, "WHERE table_id = ?", table_id) or Counts(table_id)


def add_to_counts(record: Connection, more: Counts) -> None:
    if any(more[1:]):
        COUNTS.put(record, Counts(more.table_id, *map(add, counts(record, more.table_id)[1:], more[1:])))


def table(record: Connection, table_id: str) -> TableRow:
    return TABLES.first(record, "WHERE id = ?", table_id) or TableRow(table_id)


def known_tables(record: Connection) -> dict[str, LastHeard]:
    return {row.id: row.last_heard for row in TABLES.select(record)}


def reports(record: Connection) -> dict[str, Report]:
    return {row.id: json.decode(row.report, type=Report) for row in TABLES.select(record) if row.report}


def report_to_keep(stored: bytes | None, report: Report) -> bytes:
    """Gives the report to store. A change in only the clock or the free space is stored once an hour."""
    if stored and _lasting(json.decode(stored, type=Report)) == _lasting(report):
        return stored
    return json.encode(report)


def stream(record: Connection, id: int) -> Stream:
    return STREAMS.one(record, "WHERE id = ?", id)


def find_stream(record: Connection, table_id: str, journal: str) -> Stream | None:
    return STREAMS.first(record, "WHERE table_id = ? AND journal = ?", table_id, journal)


def ensure_stream(record: Connection, table_id: str, journal: str) -> Stream:
    if found := find_stream(record, table_id, journal):
        return found
    TABLES.put(record, table(record, table_id))
    return STREAMS.put(record, Stream(STREAMS.last_id(record) + 1, table_id, journal))


def note_pruned(record: Connection, stream: Stream, pruned: Pruned) -> Stream:
    marks = stream.last_pruned
    marks |= {start: max(mark, marks.get(start, mark)) for start, mark in pruned.items()}
    return STREAMS.put(record, stream._replace(pruned=json.encode(marks)))


def offers_in(health: Health) -> Offers:
    """Gives the events that a table can send again. A backup and its original are listed under one ID."""
    in_use, *earlier = health.ranges
    offers = {in_use.journal: outside((in_use.first_seq, MOST_SEQ), in_use.lost)}
    for each in earlier:
        offers.setdefault(each.journal, []).extend(outside((each.first_seq, each.seq), each.lost))
    return {journal: inside((1, MOST_SEQ), spans) for journal, spans in offers.items()}


def outside(whole: Span, spans: Iterable[Span]) -> list[Span]:
    """Gives the parts of a range that are in none of the spans."""
    (first, last), parts = whole, []
    for low, high in sorted(span for span in spans if span[0] <= span[1]):
        if first <= (end := min(low - 1, last)):
            parts.append((first, end))
        first = max(first, high + 1)
    return [*parts, (first, last)] if first <= last else parts


def inside(whole: Span, spans: Sequence[Span]) -> list[Span]:
    return outside(whole, outside(whole, spans))


def _lasting(report: Report) -> object:
    clock, low = report.clock, report.disk and report.disk.low
    return report.version, report.inventory, report.faults, low, clock.synced, clock.time[:_THROUGH_THE_HOUR]
