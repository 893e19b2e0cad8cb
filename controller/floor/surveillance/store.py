"""Surveillance's own file. It is apart from the monitor's record, so that it never holds that writer up.

Only the notes on closed findings cannot be worked out again from the stored events.
"""

import sqlite3
import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import msgspec
from msgspec import Struct

from controller.errors import Refusal, UserError
from controller.files.migrations import apply_steps, known_format
from controller.files.salvage import SQLITE_ERRORS, open_damaged, readable_rows, set_aside
from controller.floor.messages import Started
from controller.floor.store.connection import is_damage
from controller.floor.surveillance.exceptions import Kind, TaxThreshold
from controller.floor.surveillance.findings import Closing, Finding
from controller.floor.surveillance.patterns.evidence import Evidence
from controller.web.credentials import name_key

# Step n takes the file from format n to n + 1. A released step is never edited: add another.
MIGRATIONS: Sequence[str] = (
    """
    CREATE TABLE progress (last_arrival INTEGER, tax BLOB);  -- one row
    INSERT INTO progress VALUES (NULL, NULL);
    CREATE TABLE bookmarks (
        table_id TEXT, journal TEXT, past_gap INTEGER, seq INTEGER NOT NULL, body BLOB NOT NULL,
        PRIMARY KEY (table_id, journal, past_gap)
    );
    CREATE TABLE evidence (
        table_id TEXT, journal TEXT, past_gap INTEGER, body BLOB NOT NULL,
        PRIMARY KEY (table_id, journal, past_gap)
    );
    CREATE TABLE findings (
        id INTEGER PRIMARY KEY, table_id TEXT, journal TEXT, subject TEXT, closed INTEGER, body BLOB NOT NULL
    );
    CREATE INDEX findings_by_table ON findings (table_id, journal, closed);
    CREATE TABLE exceptions (
        id INTEGER PRIMARY KEY,
        fact TEXT NOT NULL UNIQUE,            -- the event's digest, the kind and the seat
        at_ms INTEGER NOT NULL, table_id TEXT NOT NULL, dealer TEXT, kind TEXT NOT NULL,
        round INTEGER, round_id TEXT, seat INTEGER, by TEXT, detail TEXT NOT NULL
    );
    CREATE INDEX exceptions_by_time ON exceptions (at_ms);
    CREATE INDEX exceptions_by_table ON exceptions (table_id, at_ms);
    CREATE INDEX exceptions_by_dealer ON exceptions (dealer, at_ms);
    CREATE INDEX exceptions_by_kind ON exceptions (kind, at_ms);
    """,
)
_READER = "WHERE table_id = ? AND journal = ? AND past_gap = ?"
_PRUNED_AT_ONCE = 1000
_MOST_DEALERS = 2000

# A table, its journal, and whether the reader goes past gaps.
Reader = tuple[str, str, bool]
_T = TypeVar("_T")


class Fault(Refusal):
    """Surveillance cannot use its file. The monitor's own record may be sound."""

    def __init__(self, cause: Exception, *, damaged: bool) -> None:
        cure = "They are being rebuilt. Ask again later" if damaged else "Check the disk"
        super().__init__("disk_fault", f"Surveillance cannot use its records ({cause}). {cure}.")


class Bookmark(Struct):
    """How far a reader has come, and what it knows of the table there."""

    seq: int = 0
    started: Started | None = None
    dealer: str | None = None
    sensors_offline: bool = False
    offline_at_lock: bool = False


class Listed(NamedTuple):
    at_ms: int
    table_id: str
    dealer: str | None
    kind: str
    round: int | None
    round_id: str | None
    seat: int | None
    by: str | None
    detail: str


class SurveillanceStore:
    """Keeps findings, exceptions and bookmarks for any thread. Its file is opened when first needed."""

    def __init__(self, data_dir: Path) -> None:
        self._path = data_dir / "surveillance.sqlite"
        self._lock = threading.RLock()
        self._db: sqlite3.Connection | None = None
        self.damaged = False

    def close(self) -> None:
        with self._lock:
            if self._db:
                self._db.close()
            self._db = None

    @contextmanager
    def transaction(self) -> Iterator[None]:
        with self._lock:
            self._run("BEGIN")
            try:
                yield
                self._run("COMMIT")
            finally:
                if self._db and self._db.in_transaction:
                    self._run("ROLLBACK")

    def start_afresh(self) -> Path:
        """Set a damaged file aside, and keep each finding that can still be read. Gives where it is."""
        with self._lock:
            kept = set_aside(self._path, "surveillance-damaged")
            self.close()
            self.damaged = False
            with suppress(*SQLITE_ERRORS), closing(open_damaged(kept / self._path.name)) as old:
                for id, body in readable_rows(old, "findings", "id, body"):
                    with suppress(msgspec.DecodeError, TypeError, ValueError):
                        self.save_finding(msgspec.json.decode(body, type=Finding), id)
        return kept

    def set_tax(self, tax: TaxThreshold | None) -> None:
        """Store the tax threshold. If it has changed, every event is examined again."""
        if self._run(
            "UPDATE progress SET tax = ?1 WHERE tax IS NOT ?1 RETURNING 1", tax and msgspec.json.encode(tax)
        ):
            self._run("DELETE FROM exceptions WHERE kind = ?", Kind.REPORTABLE_WIN)
            self._run("DELETE FROM bookmarks")
            self._run("DELETE FROM evidence")

    def last_arrival(self) -> int | None:
        """The row of the monitor's events up to which arrivals have been taken."""
        return next((row for (row,) in self._run("SELECT last_arrival FROM progress")), None)

    def set_last_arrival(self, row: int) -> None:
        self._run("UPDATE progress SET last_arrival = ?", row)

    def bookmark(self, reader: Reader) -> Bookmark:
        rows = self._run(f"SELECT body FROM bookmarks {_READER}", *reader)
        return self._decode(rows[0][0], Bookmark) if rows else Bookmark()

    def furthest(self, table: str, journal: str) -> int:
        query = "SELECT coalesce(max(seq), 0) FROM bookmarks WHERE table_id = ? AND journal = ?"
        return int(self._run(query, table, journal)[0][0])

    def evidence(self, reader: Reader) -> Evidence:
        rows = self._run(f"SELECT body FROM evidence {_READER}", *reader)
        return self._decode(rows[0][0], Evidence, msgspec.msgpack) if rows else Evidence()

    def save_reading(self, reader: Reader, place: Bookmark, evidence: Evidence | None) -> None:
        self._run("REPLACE INTO bookmarks VALUES (?,?,?,?,?)", *reader, place.seq, msgspec.json.encode(place))
        if evidence:
            self._run("REPLACE INTO evidence VALUES (?,?,?,?)", *reader, msgspec.msgpack.encode(evidence))

    def save_finding(self, finding: Finding, id: int | None) -> int:
        subject, body = finding.subject, msgspec.json.encode(finding)
        row = (id, finding.table, finding.journal, subject, bool(finding.closed), body)
        return int(self._run("REPLACE INTO findings VALUES (?,?,?,?,?,?) RETURNING id", *row)[0][0])

    def drop_finding(self, id: int) -> None:
        self._run("DELETE FROM findings WHERE id = ?", id)

    def findings(self, most_closed: int = -1) -> dict[int, Finding]:
        """Gives the open ones and then the closed, each newest first. With no limit, it gives them all."""
        with self._lock:
            still_open = self._findings("WHERE NOT closed ORDER BY id DESC")
            return still_open | self._findings("WHERE closed ORDER BY id DESC LIMIT ?", most_closed)

    def open_findings(self, table: str, journal: str) -> dict[int, Finding]:
        """The newest about each seat or card, and the newest that was not found beyond a gap."""
        found = self._findings(
            "WHERE table_id = ? AND journal = ? AND closed = 0 ORDER BY id", table, journal
        )
        newest = {finding.subject: id for id, finding in found.items()}
        in_order = {finding.subject: id for id, finding in found.items() if not finding.past_gap}
        return {id: found[id] for id in (*in_order.values(), *newest.values())}

    def findings_about(self, table: str, journal: str, subject: str) -> dict[int, Finding]:
        return self._findings("WHERE table_id = ? AND journal = ? AND subject = ?", table, journal, subject)

    def close_finding(self, id: int, closing: Closing) -> None:
        with self._lock:
            if not (finding := self._findings("WHERE id = ?", id).get(id)):
                raise Refusal("no_such_finding", "There is no such finding. Reload the page.")
            if finding.closed:
                raise Refusal("closed", f"{finding.closed.by or 'Someone'} has already closed this finding.")
            finding.closed = closing
            self._run("PRAGMA synchronous = FULL")
            try:
                self.save_finding(finding, id)
            finally:
                self._run("PRAGMA synchronous = NORMAL")

    def list_exceptions(self, event: str, exceptions: Iterable[Listed], *, sure: bool) -> None:
        """Store an event's exceptions. If they are `sure`, they replace any that it had."""
        if sure:
            self._run("DELETE FROM exceptions WHERE fact BETWEEN ?1 AND ?1 || '~'", event[:24])
        query = "INSERT OR IGNORE INTO exceptions VALUES (NULL,?,?,?,?,?,?,?,?,?,?)"
        for listed in exceptions:
            self._run(query, f"{event[:24]} {listed.kind} {listed.seat}", *listed)

    def exceptions(
        self, equal: Mapping[str, str], from_ms: int, before: tuple[int, int], most: int
    ) -> list[tuple[int, Listed]]:
        """Newest first, each with its ID. `equal` is by column, and `before` is a time and an ID."""
        among = {column: [value] for column, value in equal.items()}
        if "dealer" in equal:
            among["dealer"] = self._spellings().get(name_key(equal["dealer"]), among["dealer"])
        filters = "".join(f" AND {column} IN ({','.join('?' * len(among[column]))})" for column in among)
        query = f"""SELECT id, {", ".join(Listed._fields)} FROM exceptions
                    WHERE at_ms >= ? AND (at_ms, id) < (?, ?) {filters}
                    ORDER BY at_ms DESC, id DESC LIMIT ?"""
        rows = self._run(query, from_ms, *before, *chain(*among.values()), most)
        return [(id, Listed(*row)) for id, *row in rows]

    def dealers(self) -> list[str]:
        """Lists each dealer with any exception once, and prefers a spelling with capitals."""
        return [max(names, key=str.istitle) for names in self._spellings().values()]

    def _spellings(self) -> dict[str, list[str]]:
        """Gives the ways in which each dealer was typed, by skipping through the index from name to name."""
        query = f"""WITH RECURSIVE names (name) AS (
                        SELECT '' UNION ALL SELECT (SELECT min(dealer) FROM exceptions WHERE dealer > name)
                        FROM names WHERE name IS NOT NULL LIMIT {_MOST_DEALERS})
                    SELECT name FROM names WHERE name > ''"""
        found: dict[str, list[str]] = {}
        for (name,) in self._run(query):
            found.setdefault(name_key(name), []).append(name)
        return found

    def prune(self, before_ms: int) -> None:
        """Delete some of the exceptions from before then. Findings stay."""
        old = f"SELECT id FROM exceptions WHERE at_ms < ? LIMIT {_PRUNED_AT_ONCE}"
        self._run(f"DELETE FROM exceptions WHERE id IN ({old})", before_ms)

    def _findings(self, clauses: str, *values: object) -> dict[int, Finding]:
        rows = self._run(f"SELECT id, body FROM findings {clauses}", *values)
        return {id: self._decode(body, Finding) for id, body in rows}

    def _decode(self, body: bytes, kind: type[_T], codec: Any = msgspec.json) -> _T:
        try:
            decoded: _T = codec.decode(body, type=kind)
        except (msgspec.DecodeError, TypeError, ValueError) as error:
            self.damaged = True
            raise Fault(error, damaged=True) from None
        return decoded

    def _run(self, query: str, *values: object) -> list[Any]:
        with self._lock:
            try:
                self._db = self._db or self._open()
                return self._db.execute(query, values).fetchall()
            except (*SQLITE_ERRORS, OSError, UserError) as error:
                self.damaged |= is_damage(error)
                raise Fault(error, damaged=self.damaged) from None

    def _open(self) -> sqlite3.Connection:
        if not self._path.exists():
            self._path.touch(mode=0o600)
        db = sqlite3.connect(self._path, isolation_level=None, check_same_thread=False)
        try:
            db.execute("PRAGMA journal_mode = WAL")
            db.execute("PRAGMA synchronous = NORMAL")  # What a power cut takes is examined again.
            apply_steps(db, MIGRATIONS, known_format(db, self._path, MIGRATIONS))
        except BaseException:
            db.close()
            raise
        return db
