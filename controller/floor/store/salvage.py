"""Copies a record that was set aside into the one in use, a step at a time, while the monitor is live.

A row that cannot be read, or that fails its checksum, is left behind. An event among those is then a gap like
any other, and its table is asked for it.
"""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple, TypeVar

from controller.files.salvage import SQLITE_ERRORS, open_damaged, readable_rows
from controller.floor.store import alerts, gaps, seals, tables
from controller.floor.store.alerts import ALERTS, NO_TABLE, Alarm, AlertRow
from controller.floor.store.connection import Connection, Table
from controller.floor.store.events import EVENTS, RIVALS, Origin, Stored
from controller.floor.store.gaps import GAPS, Gap
from controller.floor.store.legacy import LegacyRecord
from controller.floor.store.monitor import MONITOR, Monitor
from controller.floor.store.schema import RECORD_FILE
from controller.floor.store.seals import SEALS, NamedSeal
from controller.floor.store.tables import STREAMS, TABLES, Stream, TableRow
from controller.floor.store.update import Update

# The parts of a file that grow with its history. Seals come before events, and say which to pass over.
_PARTS = ("alerts", "seals", "events", "rivals", "gaps")
ROWS_IN_A_STEP = 50

_Row = TypeVar("_Row", bound=NamedTuple)
_Found = AlertRow | NamedSeal | Stored | Gap | Alarm


class Pending(NamedTuple):
    """A part that is still to be copied. After a restart it begins again, and what it repeats is ignored."""

    id: int
    folder: str
    part: str


COPYING = Table("copying", Pending)


def begin(record: Connection, folder: Path, fresh: Monitor, now_ms: int) -> None:
    """Copy into an empty record the little that the monitor needs at once, and list the rest as pending."""
    with _opened(folder) as old:
        known, last_alert = next(old.monitor(), fresh), now_ms
        with suppress(*SQLITE_ERRORS):
            last_alert = old.db.execute("SELECT max(id) FROM alerts").fetchone()[0] or 0
        last_alert = max(last_alert, known.last_old_alert)
        MONITOR.put(record, fresh._replace(id=known.id, calendar=known.calendar, last_old_alert=last_alert))
        for row in old.tables():
            TABLES.put(record, row)
        for each in old.streams():
            stream = tables.ensure_stream(record, each.table_id, each.journal)
            stream = stream._replace(told_lost=stream.told_lost + each.told_lost)
            tables.note_pruned(record, stream, each.last_pruned)
        pending = [(folder.name, part) for part in _PARTS]
        if isinstance(old, _DamagedRecord):
            pending = [row[1:] for row in _rows(old.db, COPYING)] + pending
    for id, (name, part) in enumerate(sorted(pending, key=lambda each: _PARTS.index(each[1])), 1):
        COPYING.put(record, Pending(id, name, part))


class Copier:
    """Works through what is pending. After a step that fails, make another."""

    def __init__(self, data_dir: Path) -> None:
        self._data_dir = data_dir
        self._found: Iterator[_Found] | None = None

    def step(self, update: Update) -> bool:
        """Call it in a transaction of the record. Says whether there was anything to do."""
        if (pending := COPYING.first(update.record, "ORDER BY id")) is None:
            return False
        self._found = self._found or self._read(pending)
        batch, outcomes = list(islice(self._found, ROWS_IN_A_STEP)), update.outcomes.copy()
        for found in batch:
            _copy(update, found, is_rival=pending.part == "rivals")
        update.outcomes = outcomes  # The metrics count only what comes from the broker.
        if len(batch) < ROWS_IN_A_STEP:
            update.record.run("DELETE FROM copying WHERE id = ?", pending.id)
            update.note_alerts_changed(set(tables.known_tables(update.record)))
            self._found = None
        return True

    def _read(self, pending: Pending) -> Iterator[_Found]:
        if not (self._data_dir / pending.folder / RECORD_FILE).exists():
            message = f"{pending.folder} was removed before the monitor had copied its {pending.part}."
            yield Alarm("records_rebuilt", message)
            return
        with _opened(self._data_dir / pending.folder) as old:
            yield from getattr(old, pending.part)()


class _DamagedRecord:
    """The sound rows of a record in today's format."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self.db = db

    def monitor(self) -> Iterator[Monitor]:
        return _rows(self.db, MONITOR)

    def tables(self) -> Iterator[TableRow]:
        return _rows(self.db, TABLES)

    def streams(self) -> Iterator[Stream]:
        return _rows(self.db, STREAMS)

    def alerts(self) -> Iterator[AlertRow]:
        return _rows(self.db, ALERTS)

    def seals(self) -> Iterator[NamedSeal | Alarm]:
        """Yields the sound seals, and an alarm if the IDs show that a seal and its spare are both gone."""
        pairs, last = set(), 0
        for row in _rows(self.db, SEALS):
            pairs.add(last := (row.id + 1) // 2)
            yield NamedSeal(row.name, row.seal)
        with suppress(*SQLITE_ERRORS):
            last = max(last, (self.db.execute("SELECT max(id) FROM seals").fetchone()[0] or 0) // 2)
        if len(pairs) < last:
            message = "Some totals of pruned days could not be read. Reports of those days may be too low."
            yield Alarm("totals_lost", message)

    def events(self) -> Iterator[Stored]:
        """Yields the sound events. Any that had yet to raise its alerts is left to raise them."""
        alerted = next((row.alerted for row in self.monitor()), None)
        for event in _rows(self.db, EVENTS):
            yield event._replace(origin=Origin.COPIED) if alerted is None or event.id <= alerted else event

    def rivals(self) -> Iterator[Stored]:
        return (event._replace(origin=Origin.COPIED) for event in _rows(self.db, RIVALS))

    def gaps(self) -> Iterator[Gap]:
        return _rows(self.db, GAPS)


@contextmanager
def _opened(folder: Path) -> Iterator[_DamagedRecord | LegacyRecord]:
    """Open a record that was set aside. Its tables tell its format, since the number may be damaged."""
    try:
        db = open_damaged(folder / RECORD_FILE)
    except SQLITE_ERRORS:
        db = sqlite3.connect(":memory:")
    with closing(db):
        is_legacy = False
        with suppress(*SQLITE_ERRORS):
            is_legacy = bool(db.execute("SELECT 1 FROM sqlite_schema WHERE name = 'holes'").fetchone())
        yield LegacyRecord(db) if is_legacy else _DamagedRecord(db)


def _rows(db: sqlite3.Connection, table: Table[_Row]) -> Iterator[_Row]:
    with suppress(*SQLITE_ERRORS):
        db.execute(f"SELECT * FROM {table.name} LIMIT 0")  # Without its definition, no search finds a row.
        yield from filter(None, map(table.tested, readable_rows(db, table.name)))


def _copy(update: Update, found: _Found, *, is_rival: bool) -> None:
    record = update.record
    match found:
        case Alarm():
            update.ring(NO_TABLE, found)
        case AlertRow():
            if not ALERTS.first(record, "WHERE id = ?", found.id):
                alerts.keep(record, found)
        case NamedSeal():
            seals.keep(record, *found)
        case Gap():
            stream = tables.ensure_stream(record, found.table_id, found.journal)
            gaps.expect(record, stream, found.last, found.digest, found.start, found.noted_ms)
        case Stored():
            head = found.head
            stream = tables.ensure_stream(record, head.source.removeprefix("/tables/"), head.journal)
            if is_rival:
                update.keep_rival(stream, found._replace(stream=stream.id))
            else:
                update.store(stream, found._replace(stream=stream.id), head)
