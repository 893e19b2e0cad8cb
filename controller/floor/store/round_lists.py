"""Rounds for the page and the export, in order of time or one at a time. Every query follows an index."""

import re
from typing import Any, NamedTuple

from msgspec.structs import asdict

from controller.floor.accounts import Line, account_of, void_kind
from controller.floor.bet_terms import paytable_of
from controller.floor.messages import MOST_SEQ
from controller.floor.store import events, rounds
from controller.floor.store.connection import Files
from controller.floor.store.events import EVENTS, Stored
from controller.floor.store.rounds import ROUNDS, Round, RoundRow, SortKey
from controller.games.declaring.steps import Withdraw
from controller.games.declaring.wagers import Outcome
from controller.games.registry import GAMES

ROUNDS_ON_A_PAGE = 20
_MOST_CORRECTIONS = 200
_MOST_EVENTS = 300
_MOST_OF_A_NUMBER = 100
_PLACE = "at_ms, stream, seq, id"


class Found(NamedTuple):
    id: str
    number: int
    # None until it has finished.
    described: dict[str, Any] | None
    events: list[Stored]


def rounds_after(files: Files, table_id: str | None, after: SortKey, until_ms: int, most: int) -> list[Round]:
    index, which = (
        ("rounds_by_time", "?1 IS NULL") if table_id is None else ("rounds_by_table", "table_id = ?1")
    )
    clauses = f"""INDEXED BY {index} WHERE {which} AND ({_PLACE}) > (?2, ?3, ?4, ?5) AND at_ms < ?6
                  ORDER BY {_PLACE} LIMIT ?7"""
    return rounds.select(files, clauses, table_id, *after, until_ms, most)


def page_of_rounds(files: Files, table_id: str, before: SortKey, voids_only: bool) -> dict[str, Any]:
    """Gives the rounds before a place, newest first, and the places that the pages beside it go on from."""
    index, which = ("voids_by_table", "AND voided") if voids_only else ("rounds_by_table", "")
    where, most = f"INDEXED BY {index} WHERE table_id = ? {which} AND ({_PLACE})", ROUNDS_ON_A_PAGE + 1
    older = f"{where} < (?, ?, ?, ?) ORDER BY at_ms DESC, stream DESC, seq DESC, id DESC LIMIT {most}"
    found = rounds.select(files, older, table_id, *before)
    query = f"SELECT {_PLACE} FROM rounds {where} >= (?, ?, ?, ?) ORDER BY {_PLACE} LIMIT {most}"
    page, newer = found[:ROUNDS_ON_A_PAGE], files.derived.run(query, table_id, *before)
    after_newer = SortKey(*newer[-1]) if len(newer) == most else SortKey(MOST_SEQ)
    return {
        "rounds": [_describe(files, round) for round in page],
        "older": page[-1].sort_key._asdict() if len(found) == most else None,
        "newer": after_newer._asdict() if newer else None,
    }


def after_all_begun(files: Files, table_id: str, until_ms: int) -> SortKey:
    """Gives the place after the last round that began before a moment, which may then have been in play."""
    for round in rounds_after(files, table_id, SortKey(until_ms), MOST_SEQ, 1):
        if (start := events.get(files.record, round.row.started)) and start.moment(
            start.head
        ).at_ms < until_ms:
            return round.sort_key._replace(id=round.sort_key.id + 1)
    return SortKey(until_ms)


def find_round(files: Files, table_id: str, wanted: str) -> Found | None:
    """Find a round by its ID or its number. Numbers can be used again, so one means its latest round."""
    if number := re.fullmatch(r"(?i)(?:round)? *#? *([0-9]{1,15})", wanted):
        clauses = "INDEXED BY rounds_by_number WHERE table_id = ? AND number = ? ORDER BY id DESC LIMIT ?"
        rows = ROUNDS.select(files.derived, clauses, table_id, int(number[1]), _MOST_OF_A_NUMBER)
    else:
        rows = list(filter(None, [rounds.find(files, table_id, wanted)]))
    return max(filter(None, (_found(files, row) for row in rows)), key=_time_of, default=None)


def _found(files: Files, row: RoundRow) -> Found | None:
    """Gives a round with its events, and with those among them that name no round, such as an outage."""
    if not (own := sorted(rounds.events_in(files, row.events), key=lambda event: event.seq)):
        return None
    clauses = f"WHERE stream = ? AND seq > ? AND seq < ? ORDER BY seq LIMIT {_MOST_EVENTS}"
    starts = {event.start for event in own}
    among = EVENTS.select(files.record, clauses, row.stream, own[0].seq, own[-1].seq)
    own += [event for event in among if event.start in starts and not event.round(event.head)]
    round = rounds.read(files, row)
    return Found(
        row.round_id, row.number, round and _describe(files, round), sorted(own, key=lambda event: event.seq)
    )


def _time_of(found: Found) -> int:
    if found.described:
        return int(found.described["at_ms"])
    return max(event.moment(event.head).at_ms for event in found.events)


def _describe(files: Files, round: Round) -> dict[str, Any]:
    corrections = rounds.ids_in(round.row.corrections)[-_MOST_CORRECTIONS:]
    return asdict(round.finished) | {
        "id": round.row.round_id,
        "at_ms": round.sort_key.at_ms,
        "estimated": bool(round.row.estimated),
        "void_kind": void_kind(round.finished),
        "coup": round.row.coup,
        "labels": round.started.labels if round.started else {},
        "wagers": [_describe_line(round, line) for line in round.lines],
        "corrections": [rounds.correction_in(files, id) for id in corrections],
        "account": account_of(round.lines)._asdict(),
    }


def _describe_line(round: Round, line: Line) -> dict[str, Any]:
    return asdict(line.wager) | {
        "outcome": line.outcome,
        "booked_cents": line.net_cents,
        "booked_stake_cents": line.stake_cents,
        "stake_source": line.stake_source,
        "corrected": line.correction is not None,
        "added": line.added,
        "withdrawn": _was_withdrawn(round, line),
        "paytable": paytable_of(round.started, line.wager.spot),
    }


def _was_withdrawn(round: Round, line: Line) -> bool:
    """Says whether the player took a wager back, which the result records as void."""
    game = GAMES.get(round.finished.game)
    if not game or round.row.voided or line.correction or line.outcome != Outcome.VOID:
        return False
    return any(isinstance(step, Withdraw) and step.spot == line.wager.spot for step in game.steps)
