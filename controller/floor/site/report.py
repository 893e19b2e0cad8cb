"""The report's lines: what was wagered and won, beside what the house could expect to win."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, fields
from datetime import datetime
from decimal import Decimal
from fractions import Fraction
from math import lcm
from typing import Any

from controller.files.spreadsheet import Cell
from controller.floor.edges import Edge
from controller.floor.store.queries import By, Part
from controller.floor.store.totals import Kind, Sums
from controller.money import smallest_unit


@dataclass
class ReportLine:
    key: str
    currency: str
    rounds: int = 0
    wagered_cents: int = 0
    win_cents: int = 0
    # None if no wager has a known edge. It leaves out `unrated_cents` of the amount wagered.
    theoretical_cents: int | None = None
    unrated_cents: int = 0
    voids: int = 0
    corrections: int = 0
    unknown_stakes: int = 0
    unknown_results: int = 0
    damaged: int = 0


_SUMS = [field.name for field in fields(ReportLine)][2:]


def lines_of(parts: Iterable[Part], by: By, edges: Mapping[Kind, Edge]) -> list[ReportLine]:
    """`edges` has each kind of wager whose edge is known."""
    # Whole numbers over one denominator are as exact as fractions, and many times quicker to add.
    denominator = lcm(*(share.denominator for edge in edges.values() for share in edge))
    numerators = {kind: [int(share * denominator) for share in edge] for kind, edge in edges.items()}
    grouped = defaultdict[tuple[str, str], list[Sums]](list)
    expected, rated = defaultdict[tuple[str, str], int](int), defaultdict[tuple[str, str], int](int)
    for name, totals in parts:
        for kind, sums in totals.items():
            if by == "spot" and not (kind.spot or sums.damaged):
                continue
            grouped[key := (name, kind.currency)].append(sums)
            if edge := numerators.get(kind):
                on_cent, on_wager, on_envy = edge
                expected[key] += (
                    on_cent * sums.wagered_cents + on_wager * sums.staked + on_envy * sums.envy_chances
                )
                rated[key] += sums.wagered_cents
    lines = {}
    for key, each in grouped.items():
        sums, unit = Sums._make(map(sum, zip(*each, strict=True))), smallest_unit(key[1])
        lines[key] = ReportLine(
            *key,
            rounds=sums.spot_rounds if by == "spot" else sums.rounds,
            wagered_cents=sums.wagered_cents,
            win_cents=sums.house_cents,
            theoretical_cents=round(Fraction(expected[key], denominator * unit)) * unit
            if key in expected
            else None,
            unrated_cents=sums.wagered_cents - rated[key],
            voids=sums.spot_voids if by == "spot" else sums.voids,
            corrections=sums.corrections,
            unknown_stakes=sums.unknown_stakes,
            unknown_results=sums.unknown_results + sums.manual,
            damaged=sums.damaged,
        )
    if by == "hour":  # When the clocks go back, the order of the text is not that of the time.
        return sorted(lines.values(), key=lambda line: (datetime.fromisoformat(line.key), line.currency))
    return [lines[key] for key in sorted(lines)]


def floor_totals(by_table: Iterable[ReportLine]) -> list[ReportLine]:
    """Adds up lines for each currency. Do not give it spots, whose sum would count rounds twice."""
    totals: dict[str, ReportLine] = {}
    for line in by_table:
        total = totals.setdefault(line.currency, ReportLine("", line.currency))
        for name in _SUMS:
            if (amount := getattr(line, name)) is not None:
                setattr(total, name, (getattr(total, name) or 0) + amount)
    return [totals[currency] for currency in sorted(totals)]


def header_of(by: By, stated: Iterable[str]) -> list[str]:
    return ["period", *stated, "line", by, "currency", *(name.removesuffix("_cents") for name in _SUMS)]


def rows_of(by: By, periods: Sequence[Mapping[str, Any]]) -> Iterator[list[Cell]]:
    """Gives the rows of the download. Each period has a `name`, `stated` days, `lines` and `totals`."""
    for period in periods:
        for kind, lines in ((by, period["lines"]), ("total", period["totals"])):
            for line in lines:
                cells = (
                    Decimal(value).scaleb(-2) if name.endswith("_cents") and value is not None else value
                    for name, value in asdict(line).items()
                )
                yield [period["name"], *period["stated"].values(), kind, *cells]
