"""The routes that deal in gaming days: the report, the export and a table's charts."""

import asyncio
from datetime import date
from typing import Annotated, Any, cast, get_args

import msgspec
from msgspec import Meta, Struct
from starlette.requests import Request
from starlette.responses import Response

from controller.errors import Refusal, suggest
from controller.floor.edges import Edge, Edges
from controller.floor.gaming_days import DAY, GamingDays
from controller.floor.live import LiveState
from controller.floor.messages import MOST_SEQ
from controller.floor.site import export, periods, report
from controller.floor.site.downloads import download
from controller.floor.site.report import ReportLine
from controller.floor.store import queries
from controller.floor.store.connection import Files
from controller.floor.store.database import Read
from controller.floor.store.monitor import gaming_days
from controller.floor.store.queries import By
from controller.floor.store.totals import UNRATED, Kind
from controller.messages.envelope import wall_ms
from controller.web.answers import json_response

# A table that invents one side bet after another must not hold up every report.
_PATIENCE_S = 60
# Each hour of each table is read, where any other report reads two rows for a table.
_MOST_DAYS_BY_HOUR = 7
_INCOMPLETE = "Report-Incomplete"


class _SummaryQuery(Struct):
    table: str
    days: Annotated[int, Meta(ge=1, le=31)] = 1
    # How many days before today the last one is.
    ago: Annotated[int, Meta(ge=0, le=31)] = 0


class Reporting:
    def __init__(self, floor: LiveState, read: Read, edges: Edges) -> None:
        self._floor = floor
        self._read = read
        self._edges = edges

    async def lines(self, request: Request) -> Response:
        days, first, last, by = await self._asked(request)
        (lines,), rebuilding = await self._lines_of([(first, last, by)])
        stated = periods.stated(days, first, last)
        answer = json_response([vars(line) | stated for line in lines])
        awaits = any(tile.missing > tile.lost for tile in self._floor.tiles())
        if reasons := ["rebuilding"] * rebuilding + ["missing-events"] * awaits:
            answer.headers[_INCOMPLETE] = ", ".join(reasons)
        return answer

    async def page(self, request: Request) -> Response:
        _, found, rebuilding = await self._with_month_and_year(request)
        return json_response({"periods": found, "rebuilding": rebuilding})

    async def download(self, request: Request) -> Response:
        by, found, rebuilding = await self._with_month_and_year(request)
        if rebuilding:
            raise Refusal(
                "rebuilding", "The monitor is rebuilding its totals. Ask again when it has finished."
            )
        header = report.header_of(by, found[0]["stated"])
        return await download(request, "report", header, report.rows_of(by, found))

    async def export(self, request: Request) -> Response:
        query = request.query_params
        periods.check_keys(query, ("table", "day", "from", "to"))
        table_id = self._floor.known(query["table"]) if query.get("table") else None
        days = await self._days()
        from_ms, until_ms = (
            periods.read_time(query.get("from"), 0),
            periods.read_time(query.get("to"), MOST_SEQ),
        )
        if query.get("day"):
            day = periods.read_day(query["day"])
            _refuse_if_pruned(days, day)
            from_ms, until_ms = days.bounds(day)
        if until_ms <= from_ms and not query.get("day"):
            raise Refusal("malformed", '"to" is not later than "from". The export stops just before "to".')
        rows = await asyncio.to_thread(export.wager_rows, self._read, table_id, from_ms, until_ms)
        return await download(request, "wagers", export.HEADER, rows)

    async def span(self, request: Request) -> Response:
        """What the export should be asked for, given gaming days or the floor's own times."""
        days, query = await self._days(), request.query_params
        if "T" in query.get("from", ""):
            span = [periods.read_local_time(days, query.get(key, "")) for key in ("from", "to")]
        else:
            span = list(days.bounds(*periods.read_days(query, days.day_of(wall_ms()))))
        _refuse_if_pruned(days, days.day_of(span[0]))
        return json_response(
            {key: periods.local_time(days, ms) for key, ms in zip(("from", "to"), span, strict=True)}
        )

    async def today(self, _: Request) -> Response:
        days = await self._days()
        return json_response({"today": days.day_of(wall_ms()), "zone": days.rule.zone})

    async def summary(self, request: Request) -> Response:
        query = msgspec.convert(dict(request.query_params), _SummaryQuery, strict=False)

        def read(files: Files) -> dict[str, Any]:
            days = gaming_days(files.record)
            last = days.day_of(wall_ms()) - query.ago * DAY
            first = last - (query.days - 1) * DAY
            return queries.summary(files, query.table, first, last) | {
                "stated": periods.stated(days, first, last),
                "rebuilding": queries.is_rebuilding(files),
            }

        return json_response(await asyncio.to_thread(self._read, read))

    async def _days(self) -> GamingDays:
        return await asyncio.to_thread(self._read, lambda files: gaming_days(files.record))

    async def _asked(self, request: Request) -> tuple[GamingDays, date, date, By]:
        query = request.query_params
        periods.check_keys(query, ("day", "from", "to", "by"))
        if (by := query.get("by") or "table") not in get_args(By):
            raise Refusal("malformed", f'A report cannot be by "{by[:40]}". {suggest(by, get_args(By))}')
        days = await self._days()
        first, last = periods.read_days(query, days.day_of(wall_ms()))
        if by == "hour":
            _refuse_if_pruned(days, first)
            if (last - first).days >= _MOST_DAYS_BY_HOUR:
                most = f"A report by hour covers at most {_MOST_DAYS_BY_HOUR} gaming days."
                raise Refusal("malformed", f"{most} Choose a shorter period.")
        return days, first, last, cast(By, by)

    async def _with_month_and_year(self, request: Request) -> tuple[By, list[dict[str, Any]], bool]:
        days, first, last, by = await self._asked(request)
        starts = {
            "day" if first == last else "period": first,
            "month to date": last.replace(day=1),
            "year to date": last.replace(month=1, day=1),
        }
        whole: By = "game" if by in ("spot", "hour") else by
        # By hour, the month and the year have only their totals.
        listed = list(starts)[:1] if by == "hour" else list(starts)
        asked = [(starts[name], last, by) for name in listed]
        wanted = list(dict.fromkeys([*asked, *((start, last, whole) for start in starts.values())]))
        each, rebuilding = await self._lines_of(wanted)
        lines = dict(zip(wanted, each, strict=True))
        found = [
            {
                "name": name,
                "stated": periods.stated(days, start, last),
                "lines": lines[start, last, by] if name in listed else [],
                "totals": report.floor_totals(lines[start, last, whole]),
            }
            for name, start in starts.items()
        ]
        return by, found, rebuilding

    async def _lines_of(self, wanted: list[tuple[date, date, By]]) -> tuple[list[list[ReportLine]], bool]:
        """Gives the lines of each period, all as of one moment, and whether a rebuild was under way then."""
        found, rebuilding = await asyncio.to_thread(
            self._read, lambda files: (queries.parts(files, wanted), queries.is_rebuilding(files))
        )
        edges = await self._edges_of(set().union(*(part.totals for parts in found for part in parts)))
        lines = await asyncio.to_thread(
            lambda: [
                report.lines_of(parts, by, edges) for parts, (_, _, by) in zip(found, wanted, strict=True)
            ]
        )
        return lines, rebuilding

    async def _edges_of(self, kinds: set[Kind]) -> dict[Kind, Edge]:
        counts = self._edges.of_side_bets({kind.terms for kind in kinds} - {"", UNRATED})
        if pending := [asyncio.wrap_future(count) for count in counts.values() if not count.done()]:
            await asyncio.wait(pending, timeout=_PATIENCE_S)
        counted = {terms: count.result() for terms, count in counts.items() if count.done()}
        edges = {
            kind: counted.get(kind.terms) if kind.terms else self._edges.of_main_wager(kind.game, kind.spot)
            for kind in kinds
        }
        return {kind: edge for kind, edge in edges.items() if edge}


def _refuse_if_pruned(days: GamingDays, day: date) -> None:
    if days.is_pruned(day):
        raise Refusal(
            "pruned",
            f"The wagers up to {days.eras[-1].last_day} have been pruned. The report has each day's totals.",
        )
