"""A baccarat table's shoes, which are read from its rounds. Every query follows an index.

A shoe is named by any of its rounds, since its own number starts again in each journal.
"""

from collections import defaultdict
from contextlib import suppress
from typing import Any

from controller.floor.messages import Finished, Rejected, ShoeEnd, decode
from controller.floor.store import events, rounds
from controller.floor.store.connection import Files
from controller.floor.store.events import EVENTS
from controller.floor.store.rounds import ROUNDS, RoundRow, SortKey
from controller.games.registry import GAMES
from controller.table.events import ShoeFinished

SHOES_ON_A_PAGE = 6
# Far more than the largest shoe can deal, even in several histories.
_MOST_ROUNDS = 400
# A shoe's end is looked for among so many events after its last round.
_MOST_EVENTS_AFTER = 200
_NEWEST_BEFORE = """INDEXED BY coups_by_table WHERE shoe AND table_id = ?
                    AND (at_ms, stream, seq, id) < (?, ?, ?, ?)
                    ORDER BY at_ms DESC, stream DESC, seq DESC, id DESC"""


def coup_of(finished: Finished) -> str | None:
    """Scores a round for the roads. A void round has no score, and nor has one whose cards make none."""
    game = GAMES.get(finished.game)
    if finished.winner and game and game.shoe:
        with suppress(LookupError):
            return game.shoe.score(finished.cards)
    return None


def page_of_shoes(files: Files, table_id: str, before: SortKey) -> dict[str, Any]:
    """Gives the shoes before a place, newest first, and the place that the next page goes on from."""
    found: list[dict[str, Any]] = []
    while newest := ROUNDS.first(files.derived, _NEWEST_BEFORE, table_id, *before):
        if len(found) == SHOES_ON_A_PAGE:
            return {"shoes": found, "older": before._asdict()}
        own = _rounds_of(files, newest)
        found.append(_describe(own))
        before = min(SortKey(row.at_ms or 0, row.stream, row.seq, row.id) for row in (newest, *own))
    return {"shoes": found, "older": None}


def find_shoe(files: Files, table_id: str, round_id: str) -> dict[str, Any] | None:
    """Gives the shoe that dealt a round, with its hidden cards if it has ended."""
    if not (row := rounds.find(files, table_id, round_id)) or not row.shoe:
        return None
    own = _rounds_of(files, row)
    listed = [{"id": each.round_id, "number": each.number, "coup": each.coup} for each in own]
    return _describe(own) | {"rounds": listed, "end": _end_after(files, own[-1])}


def _rounds_of(files: Files, row: RoundRow) -> list[RoundRow]:
    """Gives the rounds of a round's shoe. After an older image, each history makes a shoe of its own."""
    clauses = "INDEXED BY coups_by_shoe WHERE shoe AND stream = ? AND shoe = ? ORDER BY seq LIMIT ?"
    by_start, found = defaultdict[str, list[RoundRow]](list), list[list[RoundRow]]()
    for each in ROUNDS.select(files.derived, clauses, row.stream, row.shoe, _MOST_ROUNDS):
        by_start[each.start].append(each)
    for run in by_start.values():
        if earlier := next((shoe for shoe in reversed(found) if _follows(files, run[0], shoe[-1])), None):
            earlier.extend(run)
        else:
            found.append(run)
    return next((shoe for shoe in found if row in shoe), [row])


def _follows(files: Files, row: RoundRow, last: RoundRow) -> bool:
    """Says whether a round's start began after another round, as it does after a plain restart."""
    beside = events.numbered(files.record, last.stream, last.seq)
    return row.seq > last.seq and all(event.start != row.start for event in beside)


def _describe(own: list[RoundRow]) -> dict[str, Any]:
    first, last = own[0], own[-1]
    coups = [row.coup for row in own if row.coup]
    return {
        "id": first.round_id,
        "number": first.shoe,
        "from_ms": first.at_ms,
        "to_ms": last.at_ms,
        "coups": coups,
    }


def _end_after(files: Files, last: RoundRow) -> ShoeEnd | None:
    clauses = "WHERE stream = ? AND seq >= ? ORDER BY seq LIMIT ?"
    starts, digests = {last.start}, set[str]()
    for event in EVENTS.select(files.record, clauses, last.stream, last.seq, _MOST_EVENTS_AFTER):
        if (head := event.head).prev not in digests and event.start not in starts:
            continue  # It is of another history.
        starts.add(event.start)
        digests.add(event.digest)
        if head.name == ShoeFinished.name:
            with suppress(Rejected):
                if (end := decode(head.data, ShoeEnd)).shoe == last.shoe:
                    return end
    return None
