"""One journal's events, as far as the monitor has stored and booked them."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property

from controller.floor.accounts import Line, lines_of
from controller.floor.messages import Correction, Finished, Head, Rejected, RulingMade, Started, decode
from controller.floor.store import events, gaps, rounds, tables
from controller.floor.store.connection import Files
from controller.floor.store.events import Stored
from controller.floor.store.gaps import Missing
from controller.floor.store.monitor import PROGRESS
from controller.floor.store.rounds import RoundRow
from controller.floor.surveillance.findings import Mark, MarkedRound
from controller.floor.surveillance.rounds import PlayedRound, Rulings
from controller.table.events import RoundFinished, RoundStarted

# This bounds the work of explaining an alarm, to about 3,000 rounds.
_MOST_EVENTS_BACK = 15_000
_MOST_EVENTS_IN_ROUND = 1000


class History:
    def __init__(self, files: Files, stream: int) -> None:
        self._files, self._stream = files, stream
        self._booked = PROGRESS.one(files.derived).event
        _, self.table, self.journal, *_ = tables.stream(files.record, stream)

    def after(self, seq: int, most: int) -> list[int]:
        query = "SELECT DISTINCT seq FROM events WHERE stream = ? AND seq > ? ORDER BY seq LIMIT ?"
        return [found for (found,) in self._files.record.run(query, self._stream, seq, most)]

    def numbered(self, seq: int) -> list[Stored]:
        """Gives the booked events with this number, in order of arrival: one for each history."""
        return [
            each for each in events.numbered(self._files.record, self._stream, seq) if each.id <= self._booked
        ]

    def awaits_any(self, first: int, last: int) -> bool:
        """Says whether one of these events is missing, and the table can still send it."""
        return first <= last and any(span.first <= last and first <= span.last for span in self._awaited)

    def finished(self, event: Stored, head: Head) -> Finished | None:
        """Gives the result of the round that an event names."""
        finish = events.get(self._files.record, row.finished) if (row := self._row(event, head)) else None
        return decode(finish.head.data, Finished) if finish else None

    def before(self, event: Stored, head: Head) -> tuple[Finished, list[Line]] | None:
        """Gives the round that this event corrects, with its wagers as they stood just before."""
        if not ((row := self._row(event, head)) and (finished := self.finished(event, head))):
            return None
        made = rounds.corrections_of(self._files, row)
        earlier = made[: made.index(event)] if event in made else made
        return finished, lines_of(finished, (decode(each.head.data, Correction) for each in earlier))

    def rulings(self, finish: Stored) -> Rulings:
        """Gives those of the round that this event finishes."""
        made: list[RulingMade] = []
        whole = True
        for seq in range(finish.seq - 1, max(finish.seq - _MOST_EVENTS_IN_ROUND, 0), -1):
            found = self.numbered(seq)
            if not (
                event := next((each for each in found if each.start == finish.start), found and found[-1])
            ):
                whole = False
            elif (head := event.head).name == "ruling-made":
                with suppress(Rejected):
                    made.append(decode(head.data, RulingMade))
            elif head.name in (RoundStarted.name, RoundFinished.name):
                return Rulings(made, whole)
        return Rulings(made, whole=False)

    def round(self, event: Stored, head: Head, started: Started | None) -> MarkedRound | None:
        """Gives the round that an event finishes, or None for a second finish, which is not counted."""
        finished, row = decode(head.data, Finished), self._row(event, head)
        if not row or row.finished != event.id:
            return None
        mark = Mark(event.seq, finished.round, row.round_id, event.moment(head).at_ms)
        return MarkedRound(
            mark, PlayedRound(finished, started if started and started.round == mark.round else None)
        )

    def rounds_back(self, seq: int, after: int) -> Iterator[MarkedRound]:
        """Yields the round that this event finishes, and then earlier ones."""
        query = """SELECT DISTINCT seq FROM events WHERE stream = ? AND seq > ? AND seq <= ?
                   ORDER BY seq DESC LIMIT ?"""
        finish: tuple[Stored, Head] | None = None
        for (found,) in self._files.record.run(query, self._stream, after, seq, _MOST_EVENTS_BACK):
            for event in self.numbered(found)[-1:]:
                head = event.head
                if head.name in (RoundStarted.name, RoundFinished.name):
                    yield from self._rounds(finish, head if head.name == RoundStarted.name else None)
                    finish = (event, head) if head.name == RoundFinished.name else None
        yield from self._rounds(finish, None)

    @cached_property
    def _awaited(self) -> list[Missing]:
        missing = gaps.missing(self._files.record, self.table)
        return [span for span in missing if span.journal == self.journal and not span.lost]

    def _row(self, event: Stored, head: Head) -> RoundRow | None:
        named = event.round(head)
        return rounds.find(self._files, self.table, named.round_id) if named else None

    def _rounds(self, finish: tuple[Stored, Head] | None, start: Head | None) -> Iterator[MarkedRound]:
        with suppress(Rejected):
            if finish and (round := self.round(*finish, decode(start.data, Started) if start else None)):
                yield round
