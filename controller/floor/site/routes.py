"""The monitor's routes. Those under `/_ui/` are for its own page alone."""

import asyncio
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from pathlib import Path
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct
from starlette.requests import Request
from starlette.responses import Response

from controller.errors import Refusal
from controller.floor.edges import Edges
from controller.floor.fleet import Member, fleet_of
from controller.floor.live import LiveState
from controller.floor.messages import MOST_SEQ, Number, decode
from controller.floor.site import metrics, periods, recap
from controller.floor.site.logins import Logins
from controller.floor.site.reporting import Reporting
from controller.floor.site.roles import ANYONE, MANAGERS, PROGRAMS, STAFF, SURVEILLANCE, Gated, route
from controller.floor.site.surveillance import Surveillance
from controller.floor.store import alerts, round_lists, shoes, tables
from controller.floor.store.alerts import MOST_LISTED
from controller.floor.store.connection import Files
from controller.floor.store.database import Read
from controller.floor.store.monitor import gaming_days
from controller.floor.store.rounds import SortKey
from controller.floor.store.update import Update
from controller.floor.surveillance.watcher import Watcher
from controller.web.answers import json_response
from controller.web.assets import page_routes
from controller.web.callers import caller_of
from controller.web.feed import EventStream

Write = Callable[[Callable[[Update], None]], Future[bool]]

# Each message makes the browser paint the whole wall.
_BETWEEN_CHANGES_S = 0.2
_MINUTE_MS = 60_000
_STATIC = Path(__file__).parent.with_name("static")


class _RoundsQuery(Struct):
    table: str
    at_ms: Number = MOST_SEQ
    stream: Number = 0
    seq: Number = 0
    id: Number = 0
    voids: bool = False
    # A minute by the floor's clock, in place of the four numbers.
    until: str = ""

    @property
    def sort_key(self) -> SortKey:
        return SortKey(self.at_ms, self.stream, self.seq, self.id)


class _Seen(Struct):
    ids: Annotated[list[Number], Meta(max_length=MOST_LISTED)]
    undo: bool = False


class _Chosen(Struct):
    table: str


class Site:
    def __init__(
        self, floor: LiveState, read: Read, write: Write, logins: Logins, edges: Edges, watcher: Watcher
    ) -> None:
        self._floor = floor
        self._read = read
        self._write = write
        self._logins = logins
        self._reporting = Reporting(floor, read, edges)
        self._surveillance = Surveillance(watcher, read)
        self._feed = EventStream(self._changes, _BETWEEN_CHANGES_S)
        floor.on_change = self._feed.wake

    def routes(self) -> list[Gated]:
        logins, reporting, surveillance = self._logins, self._reporting, self._surveillance
        return [
            route("/api/tables", self._tables, STAFF | PROGRAMS),
            route("/api/report", reporting.lines, MANAGERS | PROGRAMS),
            route("/api/wagers.csv", reporting.export, MANAGERS | PROGRAMS),
            route("/api/fleet", self._fleet, MANAGERS | PROGRAMS),
            route("/metrics", self._metrics, STAFF | PROGRAMS),
            route("/_ui/state", self._state, STAFF),
            route("/_ui/today", reporting.today, STAFF),
            route("/_ui/summary", reporting.summary, STAFF),
            route("/_ui/rounds", self._rounds, STAFF),
            route("/_ui/round", self._round, STAFF),
            route("/_ui/shoes", self._shoes, STAFF),
            route("/_ui/shoe", self._shoe, STAFF),
            route("/_ui/acknowledge", self._acknowledge, STAFF, "POST"),
            route("/_ui/report", reporting.page, MANAGERS),
            route("/_ui/report.xlsx", reporting.download, MANAGERS),
            route("/_ui/wagers.xlsx", reporting.export, MANAGERS),
            route("/_ui/span", reporting.span, MANAGERS),
            route("/_ui/retire", self._retire, MANAGERS, "POST"),
            route("/api/findings", surveillance.findings, SURVEILLANCE),
            route("/api/exceptions", surveillance.exceptions, SURVEILLANCE),
            route("/api/exceptions.csv", surveillance.export, SURVEILLANCE),
            route("/_ui/surveillance", surveillance.page, SURVEILLANCE),
            route("/_ui/exceptions.xlsx", surveillance.export, SURVEILLANCE),
            route("/_ui/close-finding", surveillance.close, SURVEILLANCE, "POST"),
            Gated("/_ui/feed", self._feed, STAFF),
            route("/_ui/session", logins.session, ANYONE),
            route("/_ui/sign-in", logins.sign_in, ANYONE, "POST"),
            route("/_ui/sign-out", logins.sign_out, ANYONE, "POST"),
            *(Gated(file.path, file.endpoint, ANYONE) for file in page_routes(_STATIC)),
        ]

    async def _tables(self, _: Request) -> Response:
        return json_response(
            [
                {
                    "id": t.id,
                    "online": bool(t.online),
                    "held": t.held,
                    "rounds": t.rounds,
                    "missing": t.missing,
                }
                for t in self._floor.tiles()
            ]
        )

    async def _fleet(self, _: Request) -> Response:
        def read(files: Files) -> list[Member]:
            heard = {table_id: health.report for table_id, health in self._floor.healths().items()}
            return fleet_of(self._floor.tiles(), tables.reports(files.record) | heard)

        return await self._answer(read)

    async def _metrics(self, _: Request) -> Response:
        text = await asyncio.to_thread(metrics.metrics_text, self._floor)
        return Response(text, media_type=metrics.MEDIA_TYPE)

    async def _state(self, request: Request) -> Response:
        return json_response(self._floor.picture(self._floor.known(request.query_params.get("table", ""))))

    def _changes(self) -> Iterator[bytes]:
        """The whole floor, then what changes. A slow browser gets fewer, larger messages."""
        version = 0
        while True:
            version, changes = self._floor.changes(version)
            yield msgspec.json.encode(changes) if changes else b""

    async def _rounds(self, request: Request) -> Response:
        query = msgspec.convert(dict(request.query_params), _RoundsQuery, strict=False)

        def read(files: Files) -> dict[str, Any]:
            before = query.sort_key
            if query.until:
                until_ms = periods.read_local_time(gaming_days(files.record), query.until) + _MINUTE_MS
                before = round_lists.after_all_begun(files, query.table, until_ms)
            return round_lists.page_of_rounds(files, query.table, before, query.voids)

        return await self._answer(read)

    async def _round(self, request: Request) -> Response:
        table_id, wanted = (request.query_params.get(key, "") for key in ("table", "round"))

        def read(files: Files) -> dict[str, Any]:
            if not (found := round_lists.find_round(files, table_id, wanted.strip())):
                raise Refusal(
                    "no_such_round",
                    f'The monitor has no round "{wanted[:60]}" of this table. '
                    "It has not been played or fetched yet, or it has been pruned.",
                )
            steps = list(recap.steps_of(found.events))
            return {"id": found.id, "number": found.number, "round": found.described, "steps": steps}

        return await self._answer(read)

    async def _shoes(self, request: Request) -> Response:
        query = msgspec.convert(dict(request.query_params), _RoundsQuery, strict=False)
        return await self._answer(lambda files: shoes.page_of_shoes(files, query.table, query.sort_key))

    async def _shoe(self, request: Request) -> Response:
        table_id, round_id = (request.query_params.get(key, "") for key in ("table", "round"))
        if found := await asyncio.to_thread(
            self._read, lambda files: shoes.find_shoe(files, table_id, round_id)
        ):
            return json_response(found)
        raise Refusal("no_such_round", "The monitor has no such shoe of this table. It may have been pruned.")

    async def _acknowledge(self, request: Request) -> Response:
        """Answers with the alerts that this request changed, and with who had acknowledged any before it."""
        seen, name = decode(await request.body(), _Seen), caller_of(request).name
        answer: dict[str, object] = {}

        def change(update: Update) -> None:
            before = alerts.acknowledgers(update.record, seen.ids)
            (update.reopen if seen.undo else update.acknowledge)(seen.ids, name)
            after = alerts.acknowledgers(update.record, seen.ids)
            answer.update(changed=before.keys() ^ after.keys(), earlier=set(before.values()))

        await self._save(change)
        return json_response(answer)

    async def _retire(self, request: Request) -> Response:
        table_id = self._floor.known(decode(await request.body(), _Chosen).table)
        if not self._floor.retire(table_id):
            raise Refusal("online", "The table is online. Shut it down first, and then retire it.")
        await self._save(lambda update: update.note_retirement(table_id, caller_of(request).name))
        return json_response({})

    async def _save(self, work: Callable[[Update], None]) -> None:
        if not await asyncio.wrap_future(self._write(work)):
            raise Refusal("disk_fault", "The monitor cannot write its records, so that was not saved.")

    async def _answer(self, read: Callable[[Files], object]) -> Response:
        return await asyncio.to_thread(lambda: json_response(self._read(read)))
