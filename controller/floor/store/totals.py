"""Running totals of each table by the hour, and of each dealer by the gaming day.

A row has all that its series had come to by the end of its period. Any span of time is then the difference
of two rows, so a year costs a report as much as a day. Each row also says where the next begins, so one that
damage has hidden is missed.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from operator import add, neg, sub
from typing import NamedTuple, TypeVar

from msgspec import json

from controller.floor.accounts import Line, account_of, void_kind
from controller.floor.bet_terms import banked_terms, terms_of
from controller.floor.caps import spots_under_cap
from controller.floor.gaming_days import GamingDays
from controller.floor.messages import Finished, Started
from controller.floor.store.connection import Connection, Damage, Table
from controller.floor.store.monitor import PROGRESS
from controller.games.declaring.wagers import BANK, Outcome
from controller.games.registry import GAMES

# A series is named by one of these and a table's ID or a dealer's name.
TABLE, DEALER = "table/", "dealer/"
# Stands for the terms of a main wager to which the house's stated edge does not apply.
UNRATED = "unrated"
_BEGINNING, END = -(2**62), 2**62


class Kind(NamedTuple):
    """A round is counted under no spot, and its money under each spot."""

    currency: str = ""
    game: str = ""
    spot: str = ""
    # A side bet's `BetTerms`, as JSON. It is empty if the bet's edge is not known.
    terms: str = ""


class Sums(NamedTuple):
    rounds: int = 0
    voids: int = 0
    # Rounds that release 1.1.0 pruned while their records were damaged.
    damaged: int = 0
    # The rounds in which the spot was played, and those in which it was returned.
    spot_rounds: int = 0
    spot_voids: int = 0
    # Wagers that were corrected.
    corrections: int = 0
    # Wagers with a stake, and the other seats' hands on which they could earn envy.
    staked: int = 0
    envy_chances: int = 0
    # The rest is an `Account`.
    wagered_cents: int = 0
    house_cents: int = 0
    unknown_stakes: int = 0
    unknown_results: int = 0
    manual: int = 0


class Key(NamedTuple):
    dealer: str
    void_kind: str
    kind: Kind


class Running(NamedTuple):
    series: str
    since_ms: int
    until_ms: int
    sums: bytes


class Dealt(NamedTuple):
    """How many rounds a dealer dealt at a table on one day, for the charts of voids."""

    table_id: str
    day: str
    dealer: str
    void_kind: str
    rounds: int


Entries = list[tuple[Key, Sums]]
Totals = dict[Kind, Sums]
TOTALS, DEALT = Table("totals", Running), Table("dealt", Dealt)

_SUMS = json.Decoder(list[tuple[Kind, Sums]])
_NOTHING = Sums()
_K = TypeVar("_K")


def entries_of(finished: Finished, started: Started | None, lines: Sequence[Line]) -> Entries:
    """Gives what a round adds to the totals."""
    kind, dealer, voided = Kind(finished.currency, finished.game), finished.dealer or "", void_kind(finished)
    entries = [(Key(dealer, voided, kind), Sums(rounds=1, voids=int(bool(voided))))]
    by_spot = defaultdict(list)
    for line in lines:
        by_spot[line.wager.spot].append(line)
    playing = {wager.seat for wager in finished.wagers if wager.outcome != Outcome.VOID}
    capped = spots_under_cap(started, lines)
    # Where a player banks, the antes are not played against the house.
    banked = (BANK, *GAMES[finished.game].antes) if BANK in by_spot and finished.game in GAMES else ()
    for spot, own in by_spot.items():
        terms = banked_terms(finished, spot) or (None if spot in capped else terms_of(started, spot))
        staked = [(line.wager.seat, cents) for line in own if (cents := line.wagered_cents)]
        least = terms.envy_from_cents if terms else None
        sums = Sums(
            spot_rounds=1,
            spot_voids=int(any(line.outcome == Outcome.VOID for line in own)),
            corrections=sum(line.correction is not None for line in own),
            staked=len(staked),
            envy_chances=sum(
                len(playing - {seat}) for seat, cents in staked if least is not None and cents >= least
            ),
            **account_of(own)._asdict(),
        )
        told = UNRATED if spot in banked else json.encode(terms).decode() if terms else ""
        entries.append((Key(dealer, "", kind._replace(spot=spot or "?", terms=told)), sums))
    return entries


def merged(*each: Iterable[tuple[_K, Sums]]) -> dict[_K, Sums]:
    """Adds up the sums that have the same key, and leaves out those that come to nothing."""
    found: dict[_K, Sums] = {}
    for entries in each:
        for key, sums in entries:
            found[key] = Sums._make(map(add, found[key], sums)) if key in found else sums
    return {key: sums for key, sums in found.items() if any(sums)}


def negated(entries: Iterable[tuple[_K, Sums]]) -> list[tuple[_K, Sums]]:
    return [(key, Sums._make(map(neg, sums))) for key, sums in entries]


class Postings:
    """Gathers the changes that a batch of events makes to the totals, so that each row is written once."""

    def __init__(self, days: GamingDays) -> None:
        self._days = days
        self._hours: defaultdict[tuple[str, int], Entries] = defaultdict(list)

    def add(self, table_id: str, at_ms: int, entries: Entries) -> None:
        self._hours[table_id, self._days.hour_of(at_ms)].extend(entries)

    def save(self, derived: Connection) -> int:
        """Write the changes to the totals, and give the number of series that are new."""
        changes = defaultdict[str, defaultdict[int, list[tuple[Kind, Sums]]]](lambda: defaultdict(list))
        for (table_id, hour_ms), entries in self._hours.items():
            day = self._days.day_of(hour_ms)
            for (dealer, voided, kind), sums in merged(entries).items():
                changes[TABLE + table_id][hour_ms].append((kind, sums))
                changes[DEALER + dealer][self._days.bounds(day)[0]].append((kind, sums))
                if sums.rounds:
                    _count_dealt(derived, Dealt(table_id, str(day), dealer, voided, sums.rounds))
        return sum(_post(derived, series, periods) for series, periods in changes.items())


def before(derived: Connection, series: str, at_ms: int) -> Totals:
    """Gives what a series had come to before a moment, which is the start of one of its periods."""
    return sums_in(last_before(derived, series, at_ms))


def sums_in(row: Running | None) -> Totals:
    return dict(_SUMS.decode(row.sums)) if row else {}


def between(earlier: Totals, later: Totals) -> Totals:
    """Gives the difference of two running totals, and leaves out the kinds that did not change."""
    changed = later.copy()
    for kind, was in earlier.items():
        if (now := changed.pop(kind, _NOTHING)) != was:
            changed[kind] = Sums._make(map(sub, now, was))
    return changed


def each_period(
    derived: Connection, series: str, from_ms: int, until_ms: int
) -> Iterator[tuple[int, Totals]]:
    """Gives the start and the own totals of each period in a span that has any, newest first."""
    row = last_before(derived, series, until_ms)
    later = sums_in(row)
    while row and row.since_ms >= from_ms:
        since_ms, row = row.since_ms, last_before(derived, series, row.since_ms)
        earlier = sums_in(row)
        yield since_ms, between(earlier, later)
        later = earlier


def every_series(derived: Connection, prefix: str) -> list[str]:
    names = [row.series for row in TOTALS.select(derived, "WHERE since_ms < -(1 << 61)")]
    if len(names) != PROGRESS.one(derived).series:
        raise Damage(derived, "a series of totals is missing")
    return [name for name in names if name.startswith(prefix)]


def last_before(derived: Connection, series: str, at_ms: int) -> Running | None:
    row = TOTALS.first(derived, "WHERE series = ? AND since_ms < ? ORDER BY since_ms DESC", series, at_ms)
    if row and not (row.series == series and row.since_ms < at_ms <= row.until_ms):
        raise Damage(derived, "a row of totals is missing")
    return row


def _post(derived: Connection, series: str, changes: dict[int, list[tuple[Kind, Sums]]]) -> bool:
    """Add to some periods, and so to every later one. Says whether the series is new."""
    first = last_before(derived, series, min(changes) + 1)
    rows = [first or Running(series, _BEGINNING, END, b"[]")]
    rows += TOTALS.select(derived, "WHERE series = ? AND since_ms > ? ORDER BY since_ms", *rows[0][:2])
    if [row.until_ms for row in rows] != [*(row.since_ms for row in rows[1:]), END]:
        raise Damage(derived, "a row of totals is missing")
    stood, standing, added = {row.since_ms: sums_in(row) for row in rows}, Totals(), Totals()
    for since_ms, until_ms in pairwise([*sorted({*stood, *changes}), END]):
        standing, added = stood.get(since_ms, standing), merged(added.items(), changes.get(since_ms, ()))
        sums = json.encode(list(merged(standing.items(), added.items()).items()))
        TOTALS.put(derived, Running(series, since_ms, until_ms, sums))
    return first is None


def _count_dealt(derived: Connection, more: Dealt) -> None:
    known = DEALT.first(derived, "WHERE table_id = ? AND day = ? AND dealer = ? AND void_kind = ?", *more[:4])
    DEALT.put(derived, more._replace(rounds=more.rounds + (known.rounds if known else 0)))
