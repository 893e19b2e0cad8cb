"""Reads a record of release 1.0.0 or 1.1.0, which are formats 1 and 2, as the rows of today's.

Only the events, the alerts and the sealed totals are taken. The rest is derived again.
"""

import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from functools import cached_property
from typing import Any

import msgspec
from msgspec import json

from controller.files.salvage import SQLITE_ERRORS, readable_rows
from controller.floor.messages import Head, InRound, Rejected, decode
from controller.floor.store.alerts import AlertRow, Cause
from controller.floor.store.events import Origin, Stored
from controller.floor.store.gaps import Gap
from controller.floor.store.monitor import Monitor
from controller.floor.store.seals import NamedSeal, Seal
from controller.floor.store.tables import Stream, TableRow
from controller.floor.store.totals import Key, Kind, Sums
from controller.messages.envelope import digest

# What a damaged row may raise. Few of these rows have checksums.
_UNREADABLE = (TypeError, ValueError, LookupError, AttributeError, msgspec.MsgspecError, Rejected)
_SealedEntries = list[tuple[tuple[str, str, str, str, str, str], Sums]]


class LegacyRecord:
    def __init__(self, db: sqlite3.Connection) -> None:
        self.db = db

    def monitor(self) -> Iterator[Monitor]:
        for (id,) in self._select("SELECT id FROM monitor WHERE id NOT GLOB '*[^0-9a-f]*'"):
            yield Monitor(id, "", self._kept("calendar").get("calendar", b"{}"))

    def tables(self) -> Iterator[TableRow]:
        reports = self._kept("inventory/")
        later = self._select("SELECT id, closed, offline_ms, retired FROM tables")
        more = {id: fields for id, *fields in later}
        for id, journal, title, online in self._select("SELECT id, journal, title, online FROM tables"):
            with suppress(*_UNREADABLE):
                row = (id, journal, b"{}", reports.get(f"inventory/{id}"), title, online, *more.get(id, ()))
                yield msgspec.convert(row, TableRow, strict=False)

    def streams(self) -> Iterator[Stream]:
        kept_from = self._kept("kept-from/")
        for id, (table_id, name, _, told_lost) in self._streams.items():
            journal, start = self._journal_and_start(id)
            cut = kept_from.get(f"kept-from/{table_id}/{name}")
            yield Stream(
                id, table_id, journal, json.encode({start: (int(cut) - 1, "")} if cut else {}), told_lost
            )

    def alerts(self) -> Iterator[AlertRow]:
        for row in readable_rows(self.db, "alerts"):
            with suppress(*_UNREADABLE):
                yield _alert(row)

    def seals(self) -> Iterator[NamedSeal]:
        terms = self._kept("terms/")
        for name, body in self._each_kept("day/"):
            _, day, table_id = name.split("/", 2)
            entries = [
                (
                    Key(dealer, voided, Kind(currency, game, spot, terms.get(f"terms/{bet}", b"").decode())),
                    sums,
                )
                for (currency, game, dealer, voided, spot, bet), sums in json.decode(
                    body, type=_SealedEntries
                )
            ]
            yield NamedSeal(name, Seal(table_id, {date.fromisoformat(day): entries}))

    def events(self) -> Iterator[Stored]:
        for id, stream, seq, received_ms, body, *more in readable_rows(self.db, "events"):
            with suppress(*_UNREADABLE):
                estimate_ms, checksum = more or (self._estimate_of(id), None)
                fields = repr((stream, seq, received_ms, estimate_ms)).encode()
                if checksum == zlib.crc32(body, zlib.crc32(fields)) or (
                    checksum is None and not self._is_contradicted(stream, seq, body)
                ):
                    yield self._event(stream, received_ms, estimate_ms, body)

    def rivals(self) -> Iterator[Stored]:
        for stream, _, hashed, received_ms, body in readable_rows(self.db, "rivals"):
            with suppress(*_UNREADABLE):
                if digest(body) == hashed:
                    yield self._event(stream, received_ms, None, body)

    def gaps(self) -> Iterator[Gap]:
        """Gives the gap that may end each journal. The events themselves show all the others."""
        for id, (table_id, _, top, _) in self._streams.items():
            yield Gap(table_id, self._journal_and_start(id)[0], top, "", top, None, 0)

    def _event(self, stream: int, received_ms: int, estimate_ms: int | None, body: bytes) -> Stored:
        head, start, round_id = decode(body, Head), "", None
        if stream in self._branches:
            start = self._journal_and_start(stream)[1]
            with suppress(Rejected):
                number = decode(head.data, InRound).round
                while stream in self._branches and number <= self._branches[stream][1]:
                    stream = self._branches[stream][0]
                round_id = f"{self._streams[stream][1]}-r{number}"
        named, times = (head.seq, head.start or start, digest(body)), (int(received_ms), estimate_ms)
        return Stored(0, 0, *named, Origin.COPIED, *times, round_id, zlib.compress(body))

    def _estimate_of(self, event: int) -> int | None:
        rows = self._select("SELECT at_ms FROM rounds WHERE event = ? AND estimated", event)
        return next((int(at_ms) for (at_ms,) in rows), None)

    def _is_contradicted(self, stream: int, seq: int, body: bytes) -> bool:
        """Says whether the next event's hash shows this one to be damaged. Format 1 has no checksums."""
        query = "SELECT body FROM events WHERE stream = ? AND seq BETWEEN ?2 + 1 AND ?2 + 2 ORDER BY seq"
        earlier, broken = body, []
        for step, (later,) in enumerate(self._select(query, stream, seq), 1):
            with suppress(*_UNREADABLE):
                if (head := decode(later, Head)).seq == seq + step:
                    broken.append(head.prev != digest(earlier))
            earlier = later
        # If the next event is contradicted too, the damage is in its `prev`. A chain that was broken when it
        # arrived has had its alert, and its events stay counted.
        alerted = "SELECT 1 FROM alerts WHERE kind = 'chain_broken' AND table_id = ?"
        return broken in ([True], [True, False]) and not self._select(alerted, self._streams[stream][0])

    def _journal_and_start(self, stream: int) -> tuple[str, str]:
        """Gives a stream's journal and start. A later history's stream was named like `<journal>~2`."""
        name = self._streams[stream][1]
        journal, mark, ordinal = name.rpartition("~")
        return (journal, mark + ordinal) if stream in self._branches else (name, "")

    @cached_property
    def _streams(self) -> dict[int, tuple[str, str, int, int]]:
        found = {}
        for id, *row in readable_rows(self.db, "streams", "id, table_id, journal, top, told_lost"):
            with suppress(*_UNREADABLE):
                found[id] = msgspec.convert(row, tuple[str, str, int, int])
        return found

    @cached_property
    def _branches(self) -> dict[int, tuple[int, int]]:
        """Gives, for each later history, its parent stream and the last round that the two share."""
        rows = self._select("SELECT stream, parent, shared_rounds FROM branches WHERE parent < stream")
        return {stream: (parent, shared) for stream, parent, shared in rows if stream in self._streams}

    def _kept(self, prefix: str) -> dict[str, bytes]:
        return dict(self._each_kept(prefix))

    def _each_kept(self, prefix: str) -> Iterator[tuple[str, bytes]]:
        """Yields format 2's sound key-value rows under a prefix. It kept two copies, so a name may repeat."""
        for table in ("keepsakes", "keepsakes_copy"):
            query = f"SELECT name, body, checksum FROM {table} WHERE name BETWEEN ? AND ?"
            with suppress(*SQLITE_ERRORS):
                for name, body, checksum in self.db.execute(query, (prefix, prefix + chr(0x10FFFF))):
                    with suppress(*_UNREADABLE):
                        if checksum == zlib.crc32(body, zlib.crc32(name.encode())):
                            yield name, body

    def _select(self, query: str, *values: object) -> list[Any]:
        """Gives nothing if the table is damaged, or is not in this format."""
        with suppress(*SQLITE_ERRORS):
            return self.db.execute(query, values).fetchall()
        return []


def _alert(row: tuple[Any, ...]) -> AlertRow:
    id, table_id, kind, subject, recovered, at_ms, times, message, seen_ms, seen_by, *more = row
    round_id, causes, seq, lasting, _ = more or (None, None, 0, seen_ms is None and not recovered, None)
    if kind in ("hold", "large_win", "void") and subject:
        subject = "-r".join(subject.rsplit("-", 1))
        round_id = round_id or subject
    try:
        json.decode(causes or b"", type=list[Cause])[-1]
    except _UNREADABLE:
        causes = json.encode([msgspec.convert({"at_ms": at_ms, "message": message}, Cause)])
    fields = (id, table_id, kind, subject, recovered, round_id, seq, times, message, causes, lasting)
    return msgspec.convert((*fields, seen_ms, seen_by), AlertRow, strict=False)
