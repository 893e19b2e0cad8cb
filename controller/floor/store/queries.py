"""What the tiles, the report and a table's charts read. None of it reads a round."""

from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import date
from functools import cache, partial
from itertools import pairwise
from typing import Any, Literal, NamedTuple

from controller.floor.clocks import HOUR_MS
from controller.floor.gaming_days import each_day
from controller.floor.store import alerts, gaps, monitor, tables, totals
from controller.floor.store.connection import Damage, Files
from controller.floor.store.monitor import PROGRESS
from controller.floor.store.totals import DEALER, DEALT, TABLE, Dealt, Totals
from controller.web.credentials import tidy_name

By = Literal["table", "dealer", "game", "spot", "hour"]

_MOST_GAPS = 20
_MOST_BARS = 12
_MOST_DAYS_BY_HOUR = 2
_CHARTED = ("rounds", "voids", "wagered_cents", "house_cents", "unknown_stakes", "unknown_results", "manual")


class Tally(NamedTuple):
    """What is on disk for one table."""

    rounds: int = 0
    missing: int = 0
    lost: int = 0
    alerts: int = 0
    troubles: int = 0


class Part(NamedTuple):
    """Totals that belong on the report's lines with this key."""

    key: str
    totals: Totals


def is_rebuilding(files: Files) -> bool:
    """Says whether the rounds and the totals lack some of what the monitor has stored."""
    return bool(PROGRESS.one(files.derived).behind)


def tally(files: Files, table_id: str) -> Tally:
    ever = totals.before(files.derived, TABLE + table_id, totals.END)
    rounds = sum(sums.rounds + sums.damaged for sums in ever.values())
    return Tally(rounds, *tables.counts(files.record, table_id)[1:])


def parts(files: Files, wanted: Sequence[tuple[date, date, By]]) -> list[list[Part]]:
    """Gives the parts of each period, which is a first and a last gaming day and what to divide it by."""
    days, found = monitor.gaming_days(files.record), []
    row_before = cache(partial(totals.last_before, files.derived))
    every, sums_in = cache(partial(totals.every_series, files.derived)), cache(totals.sums_in)
    for first, last, by in wanted:
        prefix, (from_ms, until_ms) = DEALER if by == "dealer" else TABLE, days.bounds(first, last)
        names = {series: series.removeprefix(prefix) for series in every(prefix)}
        spelt = _one_spelling(names.values()) if by == "dealer" else {}
        if by == "hour":
            each = [
                Part(days.rule.local(hour_ms).isoformat(timespec="seconds"), own)
                for series in names
                for hour_ms, own in totals.each_period(files.derived, series, from_ms, until_ms)
            ]
        else:
            each = [
                Part(
                    spelt.get(name, name),
                    totals.between(sums_in(row_before(series, from_ms)), sums_in(newest)),
                )
                for series, name in names.items()
                if (newest := row_before(series, until_ms)) and newest.since_ms >= from_ms
            ]
        if by in ("game", "spot"):
            floor = totals.merged(*(own.items() for _, own in each))
            each = [Part(getattr(kind, by), {kind: sums}) for kind, sums in floor.items()]
        found.append(each)
    return found


def summary(files: Files, table_id: str, first: date, last: date) -> dict[str, Any]:
    """Gives a table's gaming days, with a column for each hour or each day. Money is under its currency."""
    days = monitor.gaming_days(files.record)
    each = {str(day): days.bounds(day) for day in each_day(first, last)}
    columns: list[dict[str, Any]] = [{"at_ms": bounds[0], "day": day} for day, bounds in each.items()]
    if len(each) <= _MOST_DAYS_BY_HOUR and not days.is_pruned(first):
        columns = [{"at_ms": ms} for bounds in each.values() for ms in range(*bounds, HOUR_MS)]
    edges = [*(column["at_ms"] for column in columns), days.bounds(last)[1]]
    running = [(ms, totals.before(files.derived, TABLE + table_id, ms)) for ms in edges]
    rows = totals.merged(
        ((at_ms, kind.currency), sums)
        for (at_ms, earlier), (_, later) in pairwise(running)
        if earlier != later
        for kind, sums in totals.between(earlier, later).items()
    )
    dealt = DEALT.select(
        files.derived, "WHERE table_id = ? AND day BETWEEN ? AND ?", table_id, str(first), str(last)
    )
    if sum(row.rounds for row in dealt) != sum(sums.rounds for sums in rows.values()):
        raise Damage(files.derived, "the dealers' rounds do not add up to the table's")
    return {
        "columns": columns,
        "sums": [
            {"at_ms": at_ms, "currency": currency} | {name: getattr(sums, name) for name in _CHARTED}
            for (at_ms, currency), sums in sorted(rows.items())
            if sums.rounds
        ],
        "damaged": sum(sums.damaged for sums in rows.values()),
        **_voids(dealt),
        "gaps": [span._asdict() for span in gaps.missing(files.record, table_id, _MOST_GAPS)],
        "alerts": alerts.history(files.record, table_id),
    }


def _one_spelling(typed: Iterable[str]) -> dict[str, str]:
    """Gives one name for all that differ only in case or spacing, and prefers one with capitals."""
    tidied, chosen = {name: tidy_name(name) for name in typed}, dict[str, str]()
    for name in sorted(tidied.values(), key=lambda name: (not name.istitle(), name.isupper(), name)):
        chosen.setdefault(name.casefold(), name)
    return {name: chosen[tidy.casefold()] for name, tidy in tidied.items()}


def _voids(rows: list[Dealt]) -> dict[str, Any]:
    kinds, dealt, voided = Counter[str](), Counter[str](), Counter[str]()
    names = _one_spelling(row.dealer for row in rows)
    for row in rows:
        dealt[names[row.dealer]] += row.rounds
        if row.void_kind:
            voided[names[row.dealer]] += row.rounds
            kinds[row.void_kind] += row.rounds
    commonest = sorted(+kinds, key=lambda kind: (-kinds[kind], kind))[:_MOST_BARS]
    dealers = sorted(+dealt, key=lambda dealer: (-voided[dealer] / dealt[dealer], dealer))
    return {
        "void_kinds": [{"name": kind, "voids": kinds[kind]} for kind in commonest],
        "dealers": [{"name": d, "voids": voided[d], "rounds": dealt[d]} for d in dealers[:_MOST_BARS]],
    }
