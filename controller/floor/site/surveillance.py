"""Surveillance's routes: the findings, and the list of exceptions."""

import asyncio
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any, NamedTuple

import msgspec
from msgspec import Struct
from starlette.requests import Request
from starlette.responses import Response, StreamingResponse

from controller.errors import Refusal, suggest
from controller.floor.gaming_days import GamingDays
from controller.floor.messages import MOST_SEQ, Number, decode
from controller.floor.site import periods
from controller.floor.site.downloads import download
from controller.floor.store.database import Read
from controller.floor.store.monitor import gaming_days
from controller.floor.surveillance.exceptions import Kind
from controller.floor.surveillance.findings import Closing, Finding, Mark
from controller.floor.surveillance.store import Listed
from controller.floor.surveillance.watcher import Watcher
from controller.messages.envelope import timestamp, wall_ms
from controller.web.answers import json_response
from controller.web.callers import caller_of

_COLUMNS = {"table": "table_id", "dealer": "dealer", "kind": "kind"}
_KEYS = ("day", "from", "to", *_COLUMNS)
_ON_A_PAGE = 50
_READ_AT_ONCE = 500
_MOST_CLOSED_SHOWN = 50
_LONGEST_NOTE = 500


class _Row(NamedTuple):
    kind: str
    table: str
    time: str
    local_time: str
    gaming_day: str
    round: int | None
    round_id: str | None
    seat: int | None
    dealer: str | None
    by: str | None
    detail: str


class _Search(NamedTuple):
    days: GamingDays
    equal: Mapping[str, str]
    from_ms: int
    before: tuple[int, int]


class _Note(Struct):
    id: Number
    note: str


class Surveillance:
    def __init__(self, watcher: Watcher, read: Read) -> None:
        self._watcher, self._store, self._read = watcher, watcher.store, read

    async def findings(self, request: Request) -> Response:
        found = await asyncio.to_thread(self._store.findings)
        return json_response([_published(id, finding) for id, finding in found.items()])

    async def exceptions(self, request: Request) -> Response:
        rows = await self._every_row(request)

        def chunks() -> Iterator[bytes]:
            lead = b"["
            while some := [row._asdict() for row in islice(rows, _READ_AT_ONCE)]:
                yield lead + msgspec.json.encode(some)[1:-1]
                lead = b","
            yield b"[]" if lead == b"[" else b"]"

        return StreamingResponse(chunks(), media_type="application/json")

    async def export(self, request: Request) -> Response:
        return await download(request, "exceptions", _Row._fields, await self._every_row(request))

    async def page(self, request: Request) -> Response:
        """All that the page shows. `before` is the `older` of an earlier answer."""
        query = dict(request.query_params)
        older = query.pop("before", "")
        before = msgspec.convert(older.split("."), tuple[Number, Number], strict=False) if older else None
        return json_response(await asyncio.to_thread(self._page, query, before))

    async def close(self, request: Request) -> Response:
        id, note = msgspec.structs.astuple(decode(await request.body(), _Note))
        if not 0 < len(note.strip()) <= _LONGEST_NOTE:
            raise Refusal(
                "malformed", f"Write a note of what was found, in at most {_LONGEST_NOTE} characters."
            )
        closing = Closing(wall_ms(), caller_of(request).name, note.strip())
        await asyncio.to_thread(self._store.close_finding, id, closing)
        return json_response({})

    def _page(self, query: Mapping[str, str], before: tuple[int, int] | None) -> dict[str, Any]:
        search, findings = self._search(query), self._store.findings(_MOST_CLOSED_SHOWN)
        found = self._store.exceptions(search.equal, search.from_ms, before or search.before, _ON_A_PAGE + 1)
        shown = found[:_ON_A_PAGE]
        return {
            "findings": [_published(id, each) | _drawn(each) for id, each in findings.items()],
            "exceptions": [_row(search.days, listed)._asdict() for _, listed in shown],
            "older": f"{shown[-1][1].at_ms}.{shown[-1][0]}" if found[_ON_A_PAGE:] else None,
            "kinds": list(Kind),
            "dealers": self._store.dealers(),
            "has_tax_threshold": self._watcher.tax is not None,
            "journals_behind": self._watcher.journals_behind,
            "fault": self._watcher.fault,
        }

    def _search(self, query: Mapping[str, str]) -> _Search:
        periods.check_keys(query, _KEYS)
        if (kind := query.get("kind")) and kind not in list(Kind):
            raise Refusal("malformed", f'"{kind[:40]}" is not a kind of exception. {suggest(kind, Kind)}')
        days, (from_ms, until_ms) = self._read(lambda files: gaming_days(files.record)), (0, MOST_SEQ)
        if any(map(query.get, ("day", "from", "to"))):
            from_ms, until_ms = days.bounds(*periods.read_days(query, days.day_of(wall_ms())))
        equal = {column: query[key] for key, column in _COLUMNS.items() if query.get(key)}
        return _Search(days, equal, from_ms, (until_ms, 0))

    async def _every_row(self, request: Request) -> Iterator[_Row]:
        """The first are read at once, so that a fault is answered as one and not as a list cut short."""
        days, equal, from_ms, before = await asyncio.to_thread(self._search, request.query_params)
        first = await asyncio.to_thread(self._store.exceptions, equal, from_ms, before, _READ_AT_ONCE)

        def rows(found: list[tuple[int, Listed]]) -> Iterator[_Row]:
            while found:
                yield from (_row(days, listed) for _, listed in found)
                id, last = found[-1]
                found = self._store.exceptions(equal, from_ms, (last.at_ms, id), _READ_AT_ONCE)

        return rows(first)


def _row(days: GamingDays, listed: Listed) -> _Row:
    at_ms, table, dealer, kind, number, round_id, seat, by, detail = listed
    times = (timestamp(at_ms), periods.local_time(days, at_ms), days.day_of(at_ms).isoformat())
    return _Row(kind, table, *times, number, round_id, seat, dealer, by, detail)


def _published(id: int, finding: Finding) -> dict[str, Any]:
    shown, closed = finding.shown, finding.closed
    return {
        "id": id,
        "kind": finding.bet.pattern,
        "table": finding.table,
        **(
            {"card": finding.claim.card, "deck": finding.bet.test or None}
            if finding.claim.card
            else {"seat": finding.seat}
        ),
        "summary": finding.sentence,
        "rounds": shown.rounds,
        "first": _round(shown.first),
        "last": _round(shown.last),
        "heaviest": [_round(mark) for _, mark in shown.heaviest],
        "dealers": [name for name in sorted(shown.dealers, key=lambda name: -shown.dealers[name]) if name],
        "log_evidence": round(shown.evidence, 1),
        "closed": closed and {"time": timestamp(closed.at_ms), "by": closed.by, "note": closed.note},
    }


def _drawn(finding: Finding) -> dict[str, Any]:
    cases = zip(finding.claim.cases, finding.shown.cases, strict=True)
    return {
        "fact": finding.claim.fact,
        "cases": [{"where": where, **msgspec.structs.asdict(case)} for where, case in cases if case.rounds],
        "dealt": finding.shown.dealers,
    }


def _round(mark: Mark) -> dict[str, Any]:
    return {"round": mark.round, "round_id": mark.round_id, "time": timestamp(mark.at_ms)}
