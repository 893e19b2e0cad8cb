"""The alerts. One stays open until someone acknowledges it, and says so if its cause ends."""

from collections.abc import Iterable
from typing import NamedTuple

from msgspec import Struct, json
from msgspec.structs import replace

from controller.floor.store.connection import Connection, Table
from controller.floor.store.monitor import MONITOR
from controller.floor.store.tables import Counts, add_to_counts

MOST_LISTED = 100
# Stands for the table's ID in an alert about the monitor itself.
NO_TABLE = ""
ROUND_LOST = "round_lost"
# These name what is lost, so one must never be counted into another.
EACH_APART = (ROUND_LOST, "journal_damaged")
UNDO_WITHIN_MS = 600_000
_LONGEST_MESSAGE = 2000
_MOST_EARLIER = 20
# These never put a table in Trouble: they are over as they happen, or its tile shows them while they last.
_NO_TROUBLE = (
    *("void", "correction", "rules_changed", "staff_changed", "retired"),
    *("hold", "large_win", "offline", "device_offline", "disk_low", "journal_fault", "reload_failed"),
)
_ABOUT = "WHERE table_id = ? AND kind = ? AND subject = ?"
_OPEN_LIKE = f"INDEXED BY alerts_by_subject {_ABOUT} AND recovered = ? AND acknowledged_ms IS NULL"


class Alarm(NamedTuple):
    """A cause for an alert. One with the kind and subject of an open alert is counted into that."""

    kind: str
    message: str
    subject: str = ""
    round_id: str | None = None


class Ending(NamedTuple):
    kinds: tuple[str, ...]
    how: str
    by: str | None = None
    subject: str = ""
    # It answers only the oldest of the causes that stand.
    only_one: bool = False
    # It answers a cause only if no other stands.
    only_alone: bool = False


class End(Struct, frozen=True):
    at_ms: int
    how: str
    by: str | None


class Cause(Struct, frozen=True):
    at_ms: int
    message: str
    end: End | None = None


class AlertRow(NamedTuple):
    id: int
    table_id: str
    kind: str
    subject: str
    # It was learnt of through a resend.
    recovered: bool
    round_id: str | None
    # The event that raised it, or 0.
    seq: int
    times: int
    message: str
    causes: bytes
    # Its cause has not been seen to end.
    lasting: bool
    acknowledged_ms: int | None = None
    acknowledged_by: str | None = None

    @property
    def each_cause(self) -> list[Cause]:
        return json.decode(self.causes, type=list[Cause])


class Alert(Struct, frozen=True):
    """An alert as the page shows it."""

    id: int
    table_id: str
    kind: str
    recovered: int
    at_ms: int
    count: int
    message: str
    acknowledged_ms: int | None
    acknowledged_by: str | None
    round_id: str | None
    # The first and the latest few, oldest first. The last is the one in `at_ms` and `message`.
    causes: list[Cause]


ALERTS = Table("alerts", AlertRow)


def ring(
    record: Connection, table_id: str, alarm: Alarm, at_ms: int, *, recovered: bool = False, seq: int = 0
) -> None:
    """Raise an alert. A repeat gets a new ID, so that nobody acknowledges it without having seen it.

    What is recovered is history, and there may be months of it, so it makes one alert of each kind.
    """
    subject = "" if recovered and alarm.kind not in EACH_APART else alarm.subject
    key, id = (table_id, alarm.kind, subject, recovered), _next_id(record)
    times, causes, round_id = 1, [Cause(at_ms, alarm.message[:_LONGEST_MESSAGE])], alarm.round_id
    for earlier in ALERTS.select(record, _OPEN_LIKE, *key):
        record.run("DELETE FROM alerts WHERE id = ?", earlier.id)
        _count(record, earlier, -1)
        times, causes = times + earlier.times, sorted(earlier.each_cause + causes, key=lambda c: c.at_ms)
        del causes[1:-_MOST_EARLIER]
        round_id = earlier.round_id if causes[-1].at_ms > at_ms else round_id
    told = (round_id, seq, times, causes[-1].message, json.encode(causes))
    keep(record, AlertRow._make((id, *key, *told, not recovered, None, None)))


def keep(record: Connection, alert: AlertRow) -> None:
    """Add an alert, or replace the one with its ID."""
    if before := ALERTS.first(record, "WHERE id = ?", alert.id):
        _count(record, before, -1)
    _count(record, ALERTS.put(record, alert), 1)


def was_raised(record: Connection, table_id: str, alarm: Alarm) -> bool:
    return ALERTS.first(record, _ABOUT, table_id, alarm.kind, alarm.subject) is not None


def end(record: Connection, table_id: str, ending: Ending, at_ms: int, after_seq: int) -> bool:
    """End the causes that were raised up to `after_seq`, and say whether there were any."""
    clauses = f"INDEXED BY lasting_alerts {_ABOUT} AND lasting AND seq <= ?"
    found = [
        alert
        for kind in ending.kinds
        for alert in ALERTS.select(record, clauses, table_id, kind, ending.subject, after_seq)
    ]
    if ending.only_alone and sum(cause.end is None for alert in found for cause in alert.each_cause) > 1:
        return False
    ended = End(at_ms, ending.how[:_LONGEST_MESSAGE], ending.by and ending.by[:_LONGEST_MESSAGE])
    for alert in found[:1] if ending.only_one else found:
        causes = alert.each_cause
        standing = [index for index, cause in enumerate(causes) if cause.end is None]
        answered = standing[:1] if ending.only_one else standing
        causes = [replace(cause, end=ended) if n in answered else cause for n, cause in enumerate(causes)]
        keep(record, alert._replace(causes=json.encode(causes), lasting=answered != standing))
    return bool(found)


def let_any_event_end(record: Connection, table_id: str, kinds: Iterable[str]) -> None:
    """Forget which events raised the causes that stand, since a table's `seq` may have gone back."""
    clauses = "INDEXED BY lasting_alerts WHERE table_id = ? AND kind = ? AND lasting AND seq"
    for kind in kinds:
        for alert in ALERTS.select(record, clauses, table_id, kind):
            ALERTS.put(record, alert._replace(seq=0))


def acknowledge(record: Connection, ids: Iterable[int], by: str | None, now_ms: int) -> set[str]:
    """Gives the tables whose alerts changed."""
    changed = set()
    for id in ids:
        if alert := ALERTS.first(record, "WHERE id = ? AND acknowledged_ms IS NULL", id):
            keep(record, alert._replace(acknowledged_ms=now_ms, acknowledged_by=by))
            changed.add(alert.table_id)
    return changed


def reopen(record: Connection, ids: Iterable[int], by: str | None, now_ms: int) -> set[str]:
    """Undo someone's own recent acknowledgements. One whose repeat is open already stays as it is."""
    changed, own = set(), "WHERE id = ? AND acknowledged_by IS ? AND acknowledged_ms > ?"
    for id in ids:
        alert = ALERTS.first(record, own, id, by, now_ms - UNDO_WITHIN_MS)
        if alert and not ALERTS.first(record, _OPEN_LIKE, *alert[1:5]):
            keep(record, alert._replace(acknowledged_ms=None, acknowledged_by=None))
            changed.add(alert.table_id)
    return changed


def acknowledgers(record: Connection, ids: Iterable[int]) -> dict[int, str | None]:
    """Gives who acknowledged each of these alerts, and leaves out those that are open or gone."""
    found = (ALERTS.first(record, "WHERE id = ? AND acknowledged_ms IS NOT NULL", id) for id in ids)
    return {alert.id: alert.acknowledged_by for alert in found if alert}


def newest_open(record: Connection) -> list[Alert]:
    return _listed(record, "WHERE acknowledged_ms IS NULL ORDER BY recovered, id DESC")


def history(record: Connection, table_id: str) -> list[Alert]:
    return _listed(record, "WHERE table_id = ? ORDER BY id DESC", table_id)


def _count(record: Connection, alert: AlertRow, sign: int) -> None:
    if alert.acknowledged_ms is None:
        is_trouble = bool(alert.lasting) and alert.kind not in _NO_TROUBLE
        add_to_counts(record, Counts(alert.table_id, alerts=sign, troubles=sign * is_trouble))


def _listed(record: Connection, clauses: str, *values: object) -> list[Alert]:
    return list(map(_shown, ALERTS.select(record, f"{clauses} LIMIT {MOST_LISTED}", *values)))


def _shown(row: AlertRow) -> Alert:
    causes, seen = row.each_cause, (row.acknowledged_ms, row.acknowledged_by)
    told = (causes[-1].at_ms, row.times, row.message)
    return Alert(row.id, row.table_id, row.kind, row.recovered, *told, *seen, row.round_id, causes)


def _next_id(record: Connection) -> int:
    return max(ALERTS.last_id(record), MONITOR.one(record).last_old_alert) + 1
