"""The floor as it is now, in memory. The links, the collector and the web server share it under one lock."""

import threading
from collections import Counter
from collections.abc import Callable, Mapping
from typing import NamedTuple

from msgspec import Struct

from controller.errors import Refusal
from controller.floor.messages import Health, Rejected, State, Status, decode
from controller.floor.store.alerts import Alarm, Alert
from controller.floor.store.queries import Tally
from controller.floor.store.tables import LastHeard
from controller.floor.table_status import TableStatus, Tile
from controller.mqtt import topics

MOST_TABLES = 10_000


class News(NamedTuple):
    """What a table's live messages have said that belongs on disk."""

    table_id: str
    last: LastHeard
    health: Health | None
    health_retained: bool
    alarms: list[Alarm]


class Condition(Struct, frozen=True):
    """Says whether the monitor itself can reach the broker and write to its disk."""

    connected: bool = False
    broker_fault: str | None = None
    disk_fault: str | None = None


class Changes(Struct, omit_defaults=True):
    """What a page has yet to be told."""

    condition: Condition
    whole: bool
    tiles: list[Tile] = []
    alerts: list[Alert] | None = None


class LiveState:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._tables: dict[str, TableStatus] = {}
        # Each with the version at which it last changed, and in that order.
        self._tiles: dict[str, tuple[int, Tile]] = {}
        self._alerts: tuple[int, list[Alert]] = (1, [])
        self._version = 1
        self._unsaved: dict[str, Health | None] = {}
        self._counts: Counter[tuple[str, str]] = Counter()
        self.condition = Condition()
        # Called under the lock at each change, so it may not wait.
        self.on_change: Callable[[], None] = lambda: None

    def recall(self, table_id: str, last: LastHeard, now: float) -> None:
        """List a table that an earlier run knew."""
        with self._lock:
            self._redraw(self._tables.setdefault(table_id, TableStatus(table_id, now, last)))

    def admit(self, table_id: str, now: float) -> None:
        with self._lock:
            self._table(table_id, now)

    def hear(self, topic: topics.Topic, payload: bytes, now: float, now_ms: int, *, retained: bool) -> None:
        message: State | Health | Status
        match topic.leaf:
            case topics.STATE:
                message = decode(payload, State)
            case topics.HEALTH:
                message = decode(payload, Health)
            case _:
                message = decode(payload, Status)
        with self._lock:
            table = self._table(topic.table_id, now)
            before = table.last
            match message:
                case State():
                    table.take_state(message, payload, now, retained=retained)
                case Health():
                    if message != table.health:  # A table repeats its last one on each connection.
                        self._unsaved[table.id] = message
                    table.take_health(message, now, now_ms, retained=retained)
                case Status():
                    table.take_status(message, now, now_ms, retained=retained)
            if table.alarms or before != table.last:
                self._unsaved.setdefault(table.id, None)
            self._redraw(table)

    def check_silence(self, now: float, now_ms: int, *, listening: bool) -> None:
        """Mark silent tables as offline. Silence counts only while the monitor could have heard them."""
        with self._lock:
            for table in self._tables.values():
                if not listening:
                    table.heard_at = now
                elif table.check_silence(now, now_ms):
                    self._unsaved.setdefault(table.id, None)
                    self._redraw(table)

    def retire(self, table_id: str) -> bool:
        """Take a table off the floor until it is heard again. False if it is online."""
        with self._lock:
            table = self._tables[table_id]
            if not table.online:
                table.last = table.last._replace(retired=True)
                self._unsaved.setdefault(table_id, None)
                self._redraw(table)
            return not table.online

    def take_news(self) -> list[News]:
        news = []
        with self._lock:
            for table_id, health in self._unsaved.items():
                table = self._tables[table_id]
                alarms = list(table.alarms.values())
                news.append(News(table_id, table.last, health, table.health_retained, alarms))
                table.alarms.clear()
            self._unsaved.clear()
        return news

    def show_records(self, tallies: Mapping[str, Tally], alerts: list[Alert] | None, now: float) -> None:
        with self._lock:
            for table_id, tally in tallies.items():
                table = self._tables.setdefault(table_id, TableStatus(table_id, now))
                table.tally = tally
                self._redraw(table)
            if alerts is not None:
                self._note_change()
                self._alerts = (self._version, alerts)

    def show_condition(self, condition: Condition) -> None:
        with self._lock:
            if condition != self.condition:
                self.condition = condition
                self._note_change()

    def count(self, family: str, label: str, amount: int = 1) -> None:
        with self._lock:
            self._counts[family, label] += amount

    def counts(self, family: str) -> dict[str, int]:
        with self._lock:
            return {label: count for (name, label), count in self._counts.items() if name == family}

    def knows(self, table_id: str) -> bool:
        return table_id in self._tables

    def known(self, table_id: str) -> str:
        if not self.knows(table_id):
            raise Refusal(
                "no_such_table", f'There is no table "{table_id[:40]}". See /api/tables for the IDs.'
            )
        return table_id

    def is_offline(self, table_id: str) -> bool:
        return not self.knows(table_id) or self._tables[table_id].online is False

    def clock_error_ms(self, table_id: str) -> int | None:
        return self._tables[table_id].clock_error_ms

    def picture(self, table_id: str) -> bytes | None:
        return self._tables[table_id].picture

    def healths(self) -> dict[str, Health]:
        with self._lock:
            return {table.id: table.health for table in self._tables.values() if table.health}

    def tiles(self) -> list[Tile]:
        with self._lock:
            tiles = [self._tiles[table_id][1] for table_id in sorted(self._tiles)]
        return [tile for tile in tiles if not tile.retired]

    def changes(self, since: int) -> tuple[int, Changes | None]:
        """The version now, and all that changed after version `since`. From 0, that is the whole floor."""
        with self._lock:
            if since == self._version:
                return since, None
            changes = Changes(self.condition, whole=since == 0)
            for version, tile in reversed(self._tiles.values()):
                if version <= since:
                    break
                changes.tiles.append(tile)
            if self._alerts[0] > since:
                changes.alerts = self._alerts[1]
            return self._version, changes

    def _table(self, table_id: str, now: float) -> TableStatus:
        if table_id not in self._tables:
            if len(self._tables) >= MOST_TABLES:
                raise Rejected("too_many_tables")
            self._tables[table_id] = TableStatus(table_id, now)
            self._redraw(self._tables[table_id])
        return self._tables[table_id]

    def _note_change(self) -> None:
        self._version += 1
        self.on_change()

    def _redraw(self, table: TableStatus) -> None:
        tile = table.tile()
        if table.id not in self._tiles or self._tiles[table.id][1] != tile:
            self._note_change()
            self._tiles.pop(table.id, None)
            self._tiles[table.id] = (self._version, tile)
