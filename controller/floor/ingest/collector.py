"""The one writer. It stores what has arrived and acknowledges it, and then books, totals and alerts."""

import queue
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from typing import NamedTuple

import structlog

from controller.files.salvage import SQLITE_ERRORS
from controller.floor.ingest.listener import Delivery, Listener
from controller.floor.ingest.resend import ResendScheduler
from controller.floor.live import Condition, LiveState, News
from controller.floor.messages import Health
from controller.floor.store import alerts, gaps, losses, queries, tables
from controller.floor.store.database import Database
from controller.floor.store.monitor import MONITOR
from controller.floor.store.prune import Pruner
from controller.floor.store.salvage import COPYING
from controller.floor.store.update import Update
from controller.messages.envelope import wall_ms
from controller.mqtt.settings import MqttSettings

_MOST_IN_A_BATCH = 500
_IDLE_S = 0.1
# A commit costs about the same for one event as for fifty, so the first waits a moment for company.
_GATHER_S = 0.01
_RETRY_S = 1.0
_SILENCE_CHECK_S = 1.0
_REVIEW_S = 10.0
# No event is stored meanwhile, so a large floor is reviewed a little at a time.
_REVIEWS_AT_ONCE = 10
_log = structlog.get_logger()


class _Errand(NamedTuple):
    work: Callable[[Update], None]
    saved: Future[bool]


class Collector:
    def __init__(
        self, database: Database, settings: MqttSettings, floor: LiveState, keep_days: int | None
    ) -> None:
        self._database = database
        self._floor = floor
        self._listener = Listener(settings, MONITOR.one(database.files.record).id, floor)
        self._resends = ResendScheduler()
        self._pruner = Pruner(keep_days) if keep_days else None
        # These three wait to be stored.
        self._deliveries: list[Delivery] = []
        self._news: list[News] = []
        self._errands: deque[_Errand] = deque()
        self._is_behind = True
        # What the tiles have yet to show.
        self._touched: set[str] = set()
        self._alerts_changed = False
        self._disk_fault: str | None = None
        self._silence_check_at = 0.0
        # Each table's last live `health` and when it came, until the table is reviewed for lost rounds.
        self._to_review: dict[str, tuple[Health, int]] = {}
        self._under_review: set[str] = set()
        self._review_at = 0.0
        self._attempt(self._recall)

    def write(self, work: Callable[[Update], None]) -> Future[bool]:
        """Add work to the next commit, from any thread. The future says whether that succeeded."""
        saved: Future[bool] = Future()
        saved.set_running_or_notify_cancel()
        self._errands.append(_Errand(work, saved))
        with suppress(queue.Full):
            self._listener.deliveries.put_nowait(None)
        return saved

    def run(self, until: Callable[[], bool]) -> None:
        self._listener.start()
        try:
            while not until():
                if not self._attempt(self._turn):
                    time.sleep(_RETRY_S)
                self._watch()
        finally:
            self._listener.stop()

    def _turn(self) -> None:
        if self._database.needs_mending:
            self._database.mend()
            self._recall()
        files, changes = self._database.files, self._changes()
        self._deliveries = self._deliveries or self._gather()
        # While the disk fails, later news waits in the live state, which keeps only each table's newest.
        self._news = self._news or self._floor.take_news()
        just_stored = len(self._deliveries)
        self._store()
        update = Update(files.record, wall_ms())
        self._is_behind = self._database.catch_up(update, just_stored)
        if not self._is_behind:
            self._review(update)
        self._show(update)
        self._chase()
        if self._disk_fault and self._changes() > changes:
            _log.info("records are being written again")
            self._disk_fault = None

    def _attempt(self, work: Callable[[], None]) -> bool:
        try:
            work()
        except (*SQLITE_ERRORS, OSError) as error:
            self._database.note(error)
            for _ in range(len(self._errands)):
                self._errands.popleft().saved.set_result(False)
            if not self._disk_fault:
                _log.error("records cannot be written", cause=str(error))
            self._disk_fault = (
                f"The monitor cannot write its records ({error}). What it cannot store, it does not "
                "acknowledge, so events wait at the broker and the tables. Free some space, or mend the disk."
            )
            return False
        return True

    def _changes(self) -> int:
        return sum(db.total_changes for db in self._database.files)

    def _recall(self) -> None:
        known, now = tables.known_tables(self._database.files.record), time.monotonic()
        for table_id, last in known.items():
            self._floor.recall(table_id, last, now)
        self._touched, self._alerts_changed, self._disk_fault = set(known), True, None
        self._show_records()

    def _gather(self) -> list[Delivery]:
        waiting, deliveries = self._listener.deliveries, []
        # A rebuild would take the interpreter from the threads that are connecting, so it gives way to them.
        is_connecting = not (self._listener.connected or self._listener.fault)
        with suppress(queue.Empty):
            deliveries.append(waiting.get(block=is_connecting or not self._is_behind, timeout=_IDLE_S))
            if waiting.qsize() < _MOST_IN_A_BATCH and not (self._is_behind or self._errands):
                time.sleep(_GATHER_S)
            while len(deliveries) < _MOST_IN_A_BATCH:
                deliveries.append(waiting.get_nowait())
        return list(filter(None, deliveries))

    def _store(self) -> None:
        update, errands = Update(self._database.files.record, wall_ms()), list(self._errands)
        with update.record.transaction():
            for _, arrival in self._deliveries:
                if arrival:
                    update.add(arrival, self._floor.clock_error_ms(arrival.table_id))
            for table_id, last, health, retained, alarms in self._news:
                for alarm in alarms:
                    update.ring(table_id, alarm)
                update.note_table(table_id, last)
                if health:
                    update.note_health(table_id, health, live=not retained)
                    if not retained:
                        self._to_review[table_id] = (health, update.now_ms)
            for errand in errands:
                errand.work(update)
        for delivery in self._deliveries:
            delivery.message.ack()
        self._deliveries, self._news = [], []
        self._resends.note_found(update.found, time.monotonic())
        self._note(update)
        for _ in errands:
            self._errands.popleft().saved.set_result(True)

    def _review(self, update: Update) -> None:
        """Name lost rounds and prune old ones, which is right only when everything is booked."""
        files, now = self._database.files, time.monotonic()
        if now >= self._review_at and not self._under_review:
            self._under_review, self._review_at = set(self._to_review), now + _REVIEW_S
        with files.derived.transaction(synced=False), files.record.transaction():
            for _ in range(min(len(self._under_review), _REVIEWS_AT_ONCE)):
                table_id = self._under_review.pop()
                losses.name_lost_rounds(files, update, table_id, *self._to_review.pop(table_id))
            if self._pruner:
                update.touched |= self._pruner.step(files, update.now_ms)

    def _chase(self) -> None:
        """Ask tables for missing events, unless an older file that may have them is being copied."""
        update, now = Update(self._database.files.record, wall_ms()), time.monotonic()
        if not self._listener.connected or COPYING.first(update.record):
            return
        with update.record.transaction():
            for table_id in self._resends.due(now):
                if self._floor.is_offline(table_id):
                    self._resends.put_off(table_id, now)
                    continue
                if not self._resends.has_room():
                    break
                losses.tell_of_lost_events(update, table_id)
                if request := self._resends.ask(
                    table_id, partial(gaps.next_request, update.record, table_id), now
                ):
                    self._listener.ask(table_id, request)
                    self._floor.count("requests", "resend")
        self._show(update)

    def _note(self, update: Update) -> None:
        self._touched |= update.touched
        self._alerts_changed |= update.alerts_changed
        for outcome, count in update.outcomes.items():
            self._floor.count("events", outcome, count)

    def _show(self, update: Update) -> None:
        self._note(update)
        self._show_records()

    def _show_records(self) -> None:
        files, now = self._database.files, time.monotonic()
        tallies = {table_id: queries.tally(files, table_id) for table_id in self._touched}
        for table_id, tally in tallies.items():
            self._resends.note_missing(table_id, tally.missing, now)
        self._floor.show_records(
            tallies, alerts.newest_open(files.record) if self._alerts_changed else None, now
        )
        self._touched, self._alerts_changed = set(), False

    def _watch(self) -> None:
        listener = self._listener
        self._floor.show_condition(Condition(listener.connected, listener.fault, self._disk_fault))
        if (now := time.monotonic()) >= self._silence_check_at:
            self._silence_check_at = now + _SILENCE_CHECK_S
            self._floor.check_silence(now, wall_ms(), listening=listener.connected)
