"""The journal's one writer, and the publisher's outbox."""

import os
import secrets
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec

from controller.errors import Refusal, UserError
from controller.files.migrations import stated_format
from controller.files.text import sync_folder
from controller.journal import records
from controller.journal.faults import (
    JournalDamaged,
    JournalFault,
    as_journal_faults,
    blaming_header,
    unless_damaged,
)
from controller.journal.outbox import Outbox
from controller.journal.prune import Pruner
from controller.journal.records import JournalHead, RoundRecord, StoredEvent
from controller.journal.schema import migrate
from controller.journal.witnesses import Bookmark, newest_in_log, write_bookmark
from controller.messages.envelope import Envelope, digest, new_start, wall_ms
from controller.table.events import RoundCorrected, RoundFinished, RoundStarted
from controller.table.replay import RecordedInput
from controller.table.shift import Shift
from controller.table.wagers.corrections import Finished

_UPDATE_HEAD = f"UPDATE head SET {', '.join(f'{name} = ?' for name in JournalHead._fields)}"
_ADD_INPUT = """INSERT INTO inputs
    VALUES (?1, (SELECT coalesce(max(n), 0) + 1 FROM inputs WHERE round = ?1), ?2, ?3, ?4, ?5, ?6)"""


class Batch(msgspec.Struct):
    """What one transaction writes."""

    events: list[StoredEvent] = []
    # Number, start time, first event and opening.
    started: list[tuple[int, int, int, bytes]] = []
    inputs: list[tuple[int, RecordedInput]] = []
    # Number, finish time and last event.
    finished: list[tuple[int, int, int]] = []


class Journal(Outbox):
    """The journal in use. `head` is always as it is on disk, and only a commit changes it."""

    def __init__(self, path: Path, table_id: str) -> None:
        super().__init__(path)
        self.start = new_start()
        self._take(JournalHead("", table_id, 0, "", 0, 1, 1, b"{}", None))
        # The events of the last commit, as they were hashed. They need not be read back to be sent.
        self.just_written: list[StoredEvent] = []
        self._next_round = 1
        self._pruner = Pruner()
        # The journal and next round that the bookmark names.
        self._bookmarked = ("", 0)

    def open(self) -> None:
        """Open the file, or open it afresh after a fault. If there is none, a new journal begins."""
        self.close()
        with as_journal_faults():
            if not self.path.exists():
                os.close(os.open(self.path, os.O_CREAT | os.O_WRONLY, 0o600))
                sync_folder(self.path.parent)
            db = self._db = sqlite3.connect(self.path, isolation_level=None, timeout=1)
            # Hashes and checksums judge what is read, so a flipped bit need not fail the whole query.
            db.text_factory = lambda text: text.decode(errors="replace")
            db.execute("PRAGMA journal_mode = WAL")
            # Anything less loses commits when the power goes.
            db.execute("PRAGMA synchronous = FULL")
            # In KiB. Writing touches only the end of each table.
            db.execute("PRAGMA cache_size = -128")
            migrate(db, self.path)
            head = records.read_head(db) or self._begin(db)
            # Before it becomes this object's, from where a journal that replaces this one would take it.
            _check_head(db, head, self.path)
        if head.table_id != self.table_id:
            raise UserError(
                f'{self.path} is the journal of table "{head.table_id}", and this is "{self.table_id}". '
                "Put [table] id back, or give this table its own [table] data_dir."
            )
        with as_journal_faults():
            # A commit whose sync failed can still be read back, from memory. Nothing may be sent until it
            # has been written afresh, since syncing the same pages again would prove nothing.
            db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        if head.journal != self.id:
            super().__init__(self.path)
            self._db, self._pruner = db, Pruner()
        self._take(head)
        self.delivered = max(self.delivered, head.first_seq - 1, min(head.delivered, head.seq))

    def _begin(self, db: sqlite3.Connection) -> JournalHead:
        """Write a new journal's head. After another journal, the shift and the count of rounds go on."""
        if db.execute("SELECT 1 FROM events LIMIT 1").fetchone():
            raise JournalDamaged("it has events and no head")
        journal = secrets.token_hex(16)
        head = JournalHead(journal, self.table_id, 0, "", 0, 1, self._next_round, self.head.shift, None)
        db.execute(f"INSERT INTO head ({', '.join(JournalHead._fields)}) VALUES (?,?,?,?,?,?,?,?,?)", head)
        return head

    def _take(self, head: JournalHead) -> None:
        self.head = head
        self.id, self.table_id, self.digest = head.journal, head.table_id, head.digest
        self.first_seq, self.last_seq = head.first_seq, head.seq

    def go_on_from(self, head: JournalHead | None, next_round: int) -> None:
        """Have the next journal that begins take over another's round numbers, and its shift if need be."""
        self._next_round = max(self._next_round, next_round)
        if head and not self.id:
            with unless_damaged():
                shift = msgspec.json.decode(head.shift, type=Shift)
                shift.keyed, shift.returns = [], ()  # Those chips have left the felt.
                shift.shoe = msgspec.structs.replace(shift.shoe, over=True)  # Its count of cards is stale.
                self.head = self.head._replace(shift=msgspec.json.encode(shift))

    def checkpoint(self) -> None:
        """Between rounds, move each finished round out of the log, where one bad frame would hide it."""
        if self._bookmarked == (self.id, self._next_round):
            return
        with as_journal_faults():
            db = self._connection
            db.execute("PRAGMA wal_checkpoint(PASSIVE)")
            # A write starts the log afresh. Until then, part of the old one could be read over the file.
            db.execute(f"PRAGMA user_version = {stated_format(db)}")
        ends = self.first_seq, self.last_seq, self.head.first_round, self._next_round
        write_bookmark(self.path, Bookmark(self.id, self.table_id, *ends))
        self._bookmarked = self.id, self._next_round

    def close(self) -> None:
        db, self._db, self.just_written = self._db, None, []
        if db:
            with suppress(sqlite3.Error):
                db.close()

    @contextmanager
    def _transaction(self, head: JournalHead) -> Iterator[sqlite3.Connection]:
        """Commit the block with the head and the deliveries. After a fault, open the journal again."""
        db, head = self._connection, head._replace(delivered=self.delivered)
        with as_journal_faults(), blaming_header(self.path):
            db.execute("BEGIN")
            yield db
            if head != self.head:
                db.execute(_UPDATE_HEAD, head)
            db.execute("COMMIT")
        self._take(head)

    def write(self, batch: Batch, head: JournalHead) -> None:
        if len(batch.inputs) == 1 and head == self.head and head.delivered == self.delivered:
            # Most cards change nothing else, and one statement is a transaction by itself.
            with as_journal_faults():
                _add_input(self._connection, *batch.inputs[0])
            return
        with self._transaction(head) as db:
            for number, started_ms, first_seq, opening in batch.started:
                query = (
                    "INSERT INTO rounds (number, started_ms, first_seq, opening, digest) VALUES (?,?,?,?,?)"
                )
                db.execute(
                    query, (number, started_ms, first_seq, opening, records.record_digest(opening, ()))
                )
            for number, recorded in batch.inputs:
                _add_input(db, number, recorded)
            for event in batch.events:
                db.execute("INSERT INTO events VALUES (?,?,?,?)", event)
            for number, finished_ms, last_seq in batch.finished:
                query = "SELECT CAST(opening AS BLOB) FROM rounds WHERE number = ?"
                (opening,) = db.execute(query, (number,)).fetchone() or [None]
                if opening is None:
                    raise JournalDamaged("its open round is missing")
                sealed = records.record_digest(opening, records.read_inputs(db, number))
                query = "UPDATE rounds SET finished_ms = ?, last_seq = ?, digest = ? WHERE number = ?"
                db.execute(query, (finished_ms, last_seq, sealed, number))
        self.just_written = batch.events
        if batch.started:
            self._next_round = batch.started[-1][0] + 1

    def save_deliveries(self) -> None:
        """Record how far the broker has acknowledged. If that fails, a few events are only sent twice."""
        if self.delivered != self.head.delivered:
            with suppress(JournalFault):
                self.write(Batch(), self.head)

    def newest_round(self) -> RoundRecord | None:
        """Give the last round that began. An open one is checked first, because play goes on from it."""
        with as_journal_faults():
            db = self._connection
            (number,) = db.execute("SELECT max(number) FROM rounds").fetchone()
            record = None if number is None else records.read_round(db, number)
            began = record.events[0].seq if record and record.events else 0
            query = "SELECT 1 FROM events WHERE seq > ? AND name = ?"
            if db.execute(query, (began, RoundStarted.name)).fetchone() or began > self.last_seq:
                raise JournalDamaged("its newest round is missing")
            if record and not (began and (record.finished_ms is not None or records.is_whole(db, record))):
                raise JournalDamaged("its newest round is not as it was written")
        self._next_round = record.number + 1 if record else self.head.first_round
        if record and record.finished_ms is None:
            return replace(record, events=self._checked_events(record))
        return record

    def _checked_events(self, open_round: RoundRecord) -> list[StoredEvent]:
        """Give an open round's events, checked against the chain, since they say what it has paid."""
        checked = self.events(open_round.events[0].seq, self.last_seq)
        if not checked:
            raise JournalFault("disk I/O error")
        return [
            StoredEvent(seq, name, open_round.number, body)
            for seq, name, body in checked
            if body and msgspec.json.decode(body, type=Envelope).data.get("round") == open_round.number
        ]

    def finished(self, number: int) -> Finished | None:
        """Give a finished round's result and corrections, or None. A round that is damaged is a `Refusal`."""
        with self._refusing_damage(number):
            if (result := self._finish_of(number)) is None:
                return None
            stored = records.read_corrections(self._connection, number)
            corrections = [self._data_of(event.seq, RoundCorrected.name, number) for event in stored]
            told = msgspec.convert(result, RoundFinished), msgspec.convert(corrections, list[RoundCorrected])
        record = self.past_round(number)
        return Finished(*told, record.opening.rules if record else None)

    def past_round(self, number: int) -> RoundRecord | None:
        """None for a round that cannot be read. Damage there must not stop the table."""
        with suppress(JournalFault), self._reading_the_past():
            return records.read_round(self._connection, number)
        return None

    def finished_round_id(self, number: int) -> str | None:
        with self._refusing_damage(number):
            result = self._finish_of(number)
        return None if result is None else str(result["round_id"])

    def _finish_of(self, number: int) -> dict[str, Any] | None:
        query = "SELECT CAST(last_seq AS INTEGER) FROM rounds WHERE number = ?"
        (seq,) = self._connection.execute(query, (number,)).fetchone() or [None]
        return None if seq is None else self._data_of(seq, RoundFinished.name, number)

    def _data_of(self, seq: int, name: str, number: int) -> dict[str, Any]:
        for event in self.events(seq, seq):
            data = msgspec.json.decode(event.body, type=Envelope).data if event.name == name else {}
            if data.get("round") == number:
                return data
        raise JournalFault("the event is lost")

    @contextmanager
    def _refusing_damage(self, number: int) -> Iterator[None]:
        try:
            with self._reading_the_past():
                yield
        except JournalFault:
            message = f"Round {number} cannot be read from the journal. Record the correction by hand."
            raise Refusal("journal_fault", message) from None

    def prune(self, before_ms: int) -> bool:
        """Drop a few of the oldest rounds, and say whether any went. The chain is only cut from its start."""
        cut = None
        with suppress(JournalFault), self._reading_the_past():
            cut = self._pruner.next_cut(self._connection, before_ms, wall_ms(), self.delivered)
        if cut is None:
            return False
        number, last_seq = cut
        with self._transaction(self.head._replace(first_seq=last_seq + 1, first_round=number + 1)) as db:
            db.execute("DELETE FROM events WHERE seq <= ?", (last_seq,))
            db.execute("DELETE FROM inputs WHERE round <= ?", (number,))
            db.execute("DELETE FROM rounds WHERE number <= ?", (number,))
        return True

    @contextmanager
    def _reading_the_past(self) -> Iterator[None]:
        """Let damage fail only the read that meets it. The journal is then replaced between rounds."""
        try:
            with as_journal_faults():
                yield
        except JournalDamaged as damage:
            self._note_damage(damage)
            raise

    def _note_damage(self, damage: JournalDamaged) -> None:
        if self.damage is None:
            super()._note_damage(damage)
            self.news.append(f"Part of it cannot be read ({damage}), so it will be replaced between rounds.")


def _add_input(db: sqlite3.Connection, round: int, recorded: RecordedInput) -> None:
    db.execute(_ADD_INPUT, (round, *recorded, records.input_crc(recorded)))


def _check_head(db: sqlite3.Connection, head: JournalHead, path: Path) -> None:
    msgspec.convert(tuple(head), JournalHead, builtin_types=[bytes])
    msgspec.json.decode(head.shift, type=Shift)
    msgspec.json.decode(head.settings or b"{}", type=dict)
    query = "SELECT seq, CAST(body AS BLOB) FROM events ORDER BY seq DESC LIMIT 1"
    seq, body = db.execute(query).fetchone() or (0, b"")
    if seq != head.seq or newest_in_log(path, head.journal).seq > seq:
        raise JournalDamaged("its newest events are missing")
    named = msgspec.json.decode(body, type=Envelope) if body and digest(body) == head.digest else None
    if named and (named.journal, named.source) != (head.journal, f"/tables/{head.table_id}"):
        raise JournalDamaged("its head names another journal or table than its events do")
    if not 1 <= head.first_seq <= seq + 1:
        raise JournalDamaged("its head disowns events that it holds")
    with suppress(sqlite3.DatabaseError):  # Damage so far back can wait until it is met.
        if db.execute("SELECT 1 FROM events WHERE seq = ?", (head.first_seq - 1,)).fetchone():
            raise JournalDamaged("its head disowns events that it holds")
