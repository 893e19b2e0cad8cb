"""Deletes old events. Their rounds' totals are sealed first, and their numbers are never missing again."""

import time
from collections import defaultdict
from datetime import date
from typing import NamedTuple

from controller.floor.gaming_days import DAY
from controller.floor.messages import Head
from controller.floor.store import gaps, monitor, rounds, seals, totals
from controller.floor.store.connection import Files
from controller.floor.store.events import EVENTS, Stored
from controller.floor.store.monitor import PROGRESS
from controller.floor.store.seals import Seal
from controller.floor.store.tables import STREAMS, Stream
from controller.table.events import RoundCorrected, RoundFinished, RoundStarted

# These keep each step short, since nothing is stored meanwhile.
_STREAMS_IN_A_STEP = 20
_EVENTS_IN_A_STEP = 500
_BETWEEN_PASSES_S = 30.0


class _Cut(NamedTuple):
    events: list[Stored]
    newest_ms: int


class Pruner:
    """Keeps today, and the `keep_days` gaming days before it."""

    def __init__(self, keep_days: int) -> None:
        self._keep_days = keep_days
        self._next_stream = 0
        self._pass_at = 0.0

    def step(self, files: Files, now_ms: int) -> set[str]:
        """Call it in a transaction of the record, when all is booked. Gives the tables that it pruned."""
        if time.monotonic() < self._pass_at:
            return set()
        first_kept = monitor.gaming_days(files.record).day_of(now_ms) - self._keep_days * DAY
        clauses = f"WHERE id >= ? ORDER BY id LIMIT {_STREAMS_IN_A_STEP}"
        streams = STREAMS.select(files.record, clauses, self._next_stream)
        for stream in streams:
            if prune_some(files, stream, first_kept):
                self._next_stream = stream.id
                return {stream.table_id}
            self._next_stream = stream.id + 1
        if not streams:
            self._next_stream, self._pass_at = 0, time.monotonic() + _BETWEEN_PASSES_S
        return set()


def prune_some(files: Files, stream: Stream, first_kept: date) -> bool:
    """Prune the oldest of a stream's events, in whole rounds. Says whether there were any."""
    record, days = files.record, monitor.gaming_days(files.record)
    old, newest_ms = _cut(files, stream, days.bounds(first_kept)[0], _EVENTS_IN_A_STEP)
    if not old:
        return False
    ids, round_ids, by_day = {event.id for event in old}, [], defaultdict[date, totals.Entries](list)
    for round_id in {named.round_id for event in old if (named := event.round(event.head))}:
        if (row := rounds.find(files, stream.table_id, round_id)) and (
            row.finished in ids or not row.finished
        ):
            round_ids.append(round_id)
            if round := rounds.read(files, row):
                by_day[days.day_of(round.sort_key.at_ms)] += round.entries
    sealed = {day: list(totals.merged(entries).items()) for day, entries in by_day.items()}
    marks, progress = {event.start: (event.seq, event.digest) for event in old}, PROGRESS.one(files.derived)
    seal = Seal(stream.table_id, sealed, stream.journal, marks, round_ids, progress.id, progress.event)
    monitor.set_gaming_days(record, days.pruned_through(days.day_of(newest_ms)))
    seals.keep(record, old[-1].digest, seal)
    for id in ids:
        record.run("DELETE FROM events WHERE id = ?", id)
    given_up = gaps.between(record, stream, 1, old[-1].seq - 1)
    for gap in given_up:
        gaps.close(record, gap)
    if given_up:
        STREAMS.put(record, STREAMS.one(record, "WHERE id = ?", stream.id)._replace(told_lost=0))
    return True


def _cut(files: Files, stream: Stream, horizon_ms: int, most: int) -> _Cut:
    """Gives the events to prune, which never end in the middle of a round, and the latest time among them."""
    record, oldest = files.record, "WHERE stream = ? ORDER BY seq"
    if not (first := EVENTS.first(record, oldest, stream.id)) or first.moment(first.head).at_ms >= horizon_ms:
        return _Cut([], 0)
    found = EVENTS.select(record, f"{oldest} LIMIT {most}", stream.id)
    among = gaps.divided(record, gaps.between(record, stream, 1, found[-1].seq))
    awaited = {span.last + 1 for span in among if not span.lost}
    cut, in_round, newest_ms = (0, 0), False, 0
    # After an older image two histories alternate, so a round's result can lie beyond another's.
    results_ahead = set[int]()
    for count, event in enumerate(found):
        # A gap holds pruning up while the table may fill it, but for no longer than events are kept.
        if event.seq in awaited and event.received_ms >= horizon_ms:
            break
        head = event.head
        if head.name == RoundStarted.name and in_round and not results_ahead:
            cut = count, newest_ms  # The last round was never finished.
        if (at_ms := event.moment(head).at_ms) >= horizon_ms:
            break
        newest_ms = max(newest_ms, at_ms)
        in_round = head.name == RoundStarted.name or (in_round and head.name != RoundFinished.name)
        results_ahead = (results_ahead | _result_ahead(files, stream, event, head)) - {event.id}
        if not results_ahead and (not in_round or (count + 1 == most and not cut[0])):
            cut = count + 1, newest_ms
    else:
        if not cut[0] and len(found) == most:
            return _cut(files, stream, horizon_ms, 2 * most)
    return _Cut(found[: cut[0]], cut[1])


def _result_ahead(files: Files, stream: Stream, event: Stored, head: Head) -> set[int]:
    """Gives the ID of a later event that finishes this one's round, if the totals are read from both."""
    named = head.name in (RoundStarted.name, RoundCorrected.name) and event.round(head)
    row = named and rounds.find(files, stream.table_id, named.round_id)
    return (
        {row.finished} if row and row.finished and (row.seq, row.finished) > (event.seq, event.id) else set()
    )
