"""The gaming day, which every page, report and export shares. Each moment is in exactly one."""

from bisect import bisect_left
from datetime import date, datetime, time, timedelta
from functools import lru_cache
from zoneinfo import ZoneInfo

from msgspec import Struct

from controller.floor.clocks import HOUR_MS

DAY = timedelta(days=1)


class DayRule(Struct, frozen=True):
    """Says when each gaming day starts. A day is named after the date on which it does."""

    zone: str = "UTC"
    starts: time = time()

    def local(self, ms: int) -> datetime:
        return datetime.fromtimestamp(ms / 1000, ZoneInfo(self.zone))

    def first_ms(self, reading: datetime) -> int:
        """Gives when the local clock first shows this or later, since it may repeat or skip a reading."""
        zoned = reading.replace(tzinfo=ZoneInfo(self.zone))
        first, other = (int(zoned.replace(fold=fold).timestamp()) for fold in (0, 1))
        if first <= other:
            return first * 1000
        skipped = range(other * 1000, first * 1000 + 1, 1000)
        return skipped[bisect_left(skipped, reading, key=lambda ms: self.local(ms).replace(tzinfo=None))]


class Era(Struct, frozen=True):
    """Days that were pruned under one rule. They cannot be counted again, so they keep it."""

    last_day: date
    rule: DayRule


class GamingDays(Struct, frozen=True):
    rule: DayRule = DayRule()
    # Oldest first.
    eras: tuple[Era, ...] = ()

    def bounds(self, first: date, last: date | None = None) -> tuple[int, int]:
        """The start of the first day, and the moment after the last."""
        return _end_ms(self, first - DAY), _end_ms(self, last or first)

    def day_of(self, ms: int) -> date:
        day = self.rule.local(ms).date()
        while ms < _end_ms(self, day - DAY):
            day -= DAY
        while ms >= _end_ms(self, day):
            day += DAY
        return day

    def hour_of(self, ms: int) -> int:
        """Gives the start of a moment's hour. Hours count from the day's start, so none is in two days."""
        return ms - (ms - self.bounds(self.day_of(ms))[0]) % HOUR_MS

    def rule_of(self, day: date) -> DayRule:
        return next((era.rule for era in self.eras if day <= era.last_day), self.rule)

    def is_pruned(self, day: date) -> bool:
        return bool(self.eras) and day <= self.eras[-1].last_day

    def pruned_through(self, day: date) -> "GamingDays":
        if self.is_pruned(day):
            return self
        older = self.eras[:-1] if self.eras and self.eras[-1].rule == self.rule else self.eras
        return GamingDays(self.rule, (*older, Era(day, self.rule)))


def each_day(first: date, last: date) -> list[date]:
    return [first + DAY * step for step in range((last - first).days + 1)]


@lru_cache(maxsize=1024)
def _end_ms(days: GamingDays, day: date) -> int:
    """Gives the moment at which a day ends. A new rule cannot move it back into a pruned day."""
    ends = [(days.rule_of(day), day), *((era.rule, era.last_day) for era in days.eras if era.last_day < day)]
    return max(rule.first_ms(datetime.combine(day + DAY, rule.starts)) for rule, day in ends)
