"""The rounds, which are derived from the stored events in whatever order those came.

A row says only which events are a round's, and when it finished. Its money is read from the events.
"""

from bisect import bisect
from collections.abc import Sequence
from typing import NamedTuple

from msgspec import json

from controller.floor.accounts import Line, lines_of
from controller.floor.messages import Correction, Finished, Started, decode
from controller.floor.store import events, tables, totals
from controller.floor.store.connection import Damage, Files, Table
from controller.floor.store.events import Stored


class SortKey(NamedTuple):
    """Where a round stands in order of time. A page goes on from one, so it costs the same at any depth."""

    at_ms: int
    stream: int = 0
    seq: int = 0
    id: int = 0


class RoundRow(NamedTuple):
    id: int
    table_id: str
    round_id: str
    number: int
    # These are of its finish, or until then of its first event.
    stream: int
    start: str
    seq: int
    at_ms: int | None = None
    estimated: bool = False
    voided: bool = False
    # It has begun, and has neither finished nor been named as lost.
    awaited: bool = False
    # In baccarat: the shoe's number in its journal, and the round as the roads score it.
    shoe: int | None = None
    coup: str | None = None
    # The rest are the IDs of events. The last three are lists, as JSON.
    started: int | None = None
    finished: int | None = None
    events: bytes = b"[]"
    # In the order in which they were made, and those of them that no later one has wholly replaced.
    corrections: bytes = b"[]"
    standing: bytes = b"[]"


class Round(NamedTuple):
    """A finished round, as it stands after its corrections."""

    row: RoundRow
    sort_key: SortKey
    finished: Finished
    started: Started | None
    lines: Sequence[Line]

    @property
    def entries(self) -> totals.Entries:
        return totals.entries_of(self.finished, self.started, self.lines)


ROUNDS = Table("rounds", RoundRow)


def find(files: Files, table_id: str, round_id: str) -> RoundRow | None:
    clauses = "INDEXED BY rounds_by_id WHERE table_id = ? AND round_id = ?"
    return ROUNDS.first(files.derived, clauses, table_id, round_id)


def read(files: Files, row: RoundRow) -> Round | None:
    """Gives None for a round that has not finished, or that has just been pruned."""
    if row.at_ms is None:
        return None
    if (finish := events.get(files.record, row.finished)) is None:
        if tables.stream(files.record, row.stream).has_pruned(row.start, row.seq):
            return None
        raise Damage(files.record, "the result of a round is missing")
    finished, start = decode(finish.head.data, Finished), events.get(files.record, row.started)
    started = decode(start.head.data, Started) if start else None
    standing = (correction_in(files, id) for id in ids_in(row.standing))
    sort_key = SortKey(row.at_ms, row.stream, row.seq, row.id)
    return Round(row, sort_key, finished, started, lines_of(finished, standing))


def select(files: Files, clauses: str, *values: object) -> list[Round]:
    return [round for row in ROUNDS.select(files.derived, clauses, *values) if (round := read(files, row))]


def corrections_of(files: Files, row: RoundRow) -> list[Stored]:
    """Gives them in the order in which they were made."""
    return [_correction(files, id) for id in ids_in(row.corrections)]


def correction_in(files: Files, id: int) -> Correction:
    return decode(_correction(files, id).head.data, Correction)


def with_correction(files: Files, row: RoundRow, new: Stored) -> RoundRow:
    """Puts a correction in its place among a round's others. That place never changes."""
    made = ids_in(row.corrections)
    made.insert(
        bisect(made, False, key=lambda id: _was_made_after(files, _correction(files, id), new)), new.id
    )
    candidates, standing = {*ids_in(row.standing), new.id}, {}
    for id in filter(candidates.__contains__, made):
        correction = correction_in(files, id)
        for field in ("net_cents", "stake_cents", "outcome"):
            if getattr(correction, field) is not None:
                standing[correction.seat, correction.spot, field] = id
    kept = set(standing.values())
    return row._replace(
        corrections=json.encode(made), standing=json.encode([id for id in made if id in kept])
    )


def events_in(files: Files, ids: bytes) -> list[Stored]:
    return [event for id in ids_in(ids) if (event := events.get(files.record, id))]


def ids_in(ids: bytes) -> list[int]:
    return json.decode(ids, type=list[int])


def _was_made_after(files: Files, known: Stored, new: Stored) -> bool:
    """Orders two corrections: by `seq` within a start, else by time, as an older image sets `seq` back."""
    if known.start != new.start:
        if known.estimate_ms is None and new.estimate_ms is None:
            return (known.moment(known.head).at_ms, known.seq) > (new.moment(new.head).at_ms, new.seq)
        # A table sends nothing of an overwritten history, so what uses a number again is the later.
        if events.numbered(files.record, new.stream, new.seq)[0].id != new.id:
            return False
    return known.seq > new.seq


def _correction(files: Files, id: int) -> Stored:
    if (event := events.get(files.record, id)) is None:
        raise Damage(files.record, "a correction is missing")
    return event
