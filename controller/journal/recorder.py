"""Keeps a table and its journal in step. Nothing may be shown of the table until `commit` returns."""

import time
from collections.abc import Iterable
from typing import Any, Protocol

import msgspec

from controller.journal.records import StoredEvent, stored_opening
from controller.journal.replay import reopen
from controller.journal.store import Batch, Journal
from controller.messages.envelope import Chain, round_id, wall_ms
from controller.table import inputs as i
from controller.table.events import Event, InputRefused, RoundFinished, RoundStarted
from controller.table.opening import Opening
from controller.table.replay import RecordedInput, round_of
from controller.table.rules import Rules
from controller.table.screen.display import view_of
from controller.table.screen.view import View
from controller.table.script import to_line
from controller.table.shift import Shift
from controller.table.table import Table


class Throttle(Protocol):
    def keeps(self, event: Event, now: float) -> bool: ...


class Recorder:
    """Applies inputs to a table and records them. After a fault it is made anew from the disk."""

    def __init__(
        self, journal: Journal, rules: Rules, interruption: i.Interruption, throttle: Throttle | None = None
    ) -> None:
        self.journal = journal
        self.clock_synced = False
        self._throttle = throttle
        head = journal.head
        self._chain = Chain(head.table_id, head.journal, head.seq, head.digest, self.journal.start)
        self._settings = head.settings
        self._batch = Batch()
        self._events: list[Event] = []
        # Those who may deal, in lower case, once the list has been read.
        self._dealers: set[str] | None = None
        # The last view, for as long as no input has come since.
        self._view: View | None = None

        # The ID of the open round, or of the last one to finish, by its number.
        self._round_ids: dict[int, str | None] = {}

        newest, differs, resume_ms = journal.newest_round(), None, 0
        if newest and newest.finished_ms is None:
            self.table, differs = reopen(newest, journal.id)
            if _layout(self.table.rules) != _layout(rules):
                interruption = i.Interruption.REPLAY_DIFFERS
            self._round_ids = {newest.number: newest.round_id(journal.id)}
            resume_ms = newest.inputs[-1].at_ms
        else:
            next_round = newest.number + 1 if newest else head.first_round
            shift = msgspec.json.decode(head.shift, type=Shift)
            self.table = Table(Opening(rules=rules, next_round=next_round, shift=shift))
        # The table's clock goes on from the round's last input, since the monotonic one may have restarted.
        self._zero = time.monotonic() - resume_ms / 1000
        self._last_ms = resume_ms
        self._interrupt = differs or i.Interrupt(interruption)

    def follow_journal(self) -> None:
        """Go on with the same table in a journal that has just begun, between rounds and after a commit."""
        head = self.journal.head
        self._chain = Chain(head.table_id, head.journal, head.seq, head.digest, self.journal.start)

    def hold_open_round(self) -> None:
        self.apply(self._interrupt, by="controller")

    @property
    def now_ms(self) -> int:
        return self.ms_at(time.monotonic())

    def ms_at(self, moment: float) -> int:
        """Convert a moment of the monotonic clock to the table's clock, which never runs backwards."""
        return max(self._last_ms, round((moment - self._zero) * 1000))

    @property
    def deadline(self) -> float | None:
        """The table's deadline, on the monotonic clock."""
        deadline = self.table.deadline
        return None if deadline is None else self._zero + deadline / 1000

    @property
    def settings(self) -> dict[str, Any] | None:
        """The settings that the floor was last told of."""
        return None if self._settings is None else msgspec.json.decode(self._settings, type=dict[str, Any])

    def note_settings(self, settings: dict[str, Any]) -> None:
        self._settings = msgspec.json.encode(settings)

    def note_dealers(self, names: Iterable[str]) -> None:
        """Take the list of dealers. One who is not on it is signed out as soon as no round is open."""
        self._dealers = {name.casefold() for name in names}
        self._sign_out_if_removed()

    def _sign_out_if_removed(self) -> None:
        shift, dealers = self.table.shift, self._dealers
        if not shift.signed_in or dealers is None or self.table.round:
            return
        if (shift.dealer or "").casefold() not in dealers:
            shift.signed_in, self._view = False, None

    def change_rules(self, rules: Rules) -> None:
        """Put the table under other rules. Call it only between rounds."""
        opening = msgspec.structs.replace(self.table.opening(), rules=rules)
        if _layout(self.table.rules) != _layout(rules):
            opening.shift.keyed = []
            opening = msgspec.structs.replace(opening, sensed=(), reshuffle=True)
        self.table, self._view = Table(opening), None

    def apply(self, input: i.Input, by: str, now_ms: int | None = None) -> InputRefused | None:
        """Apply and record an input. Expand it as of `now_ms` first, or it could span two rounds."""
        table, now_ms = self.table, self.now_ms if now_ms is None else now_ms
        self._last_ms = now_ms
        before = table.round
        events, mattered = table.apply(input, now_ms)
        self._view = None
        self._sign_out_if_removed()
        kept = list(filter(self._keeps, events))

        epoch_ms = wall_ms()
        for event in kept:
            self.announce(event, epoch_ms)
            if isinstance(event, RoundStarted) and table.round:
                opening = stored_opening(table.round.opening, self.journal.start)
                self._batch.started.append((event.round, epoch_ms, self._chain.seq, opening))
            elif isinstance(event, RoundFinished):
                self._batch.finished.append((event.round, epoch_ms, self._chain.seq))
        # A refused input changes nothing, so it is stored only to go with its event.
        if (mattered or kept) and (in_round := before or table.round):
            self._batch.inputs.append((in_round.number, RecordedInput(now_ms, epoch_ms, to_line(input), by)))
        return next((event for event in events if isinstance(event, InputRefused)), None) if events else None

    def view(self) -> View:
        """Give the table's view, which may be shown once it has been committed."""
        if self._view is None:
            view = view_of(self.table)
            self._view = msgspec.structs.replace(view, round_id=self.round_id(view.round))
        return self._view

    def round_id(self, number: int | None) -> str | None:
        """Give the ID that a round got when it began, which may have been in an earlier start."""
        return (
            None if number is None else self._round_ids.get(number) or self.journal.finished_round_id(number)
        )

    def _keeps(self, event: Event) -> bool:
        """Say whether to record an event. A round's own events are never throttled."""
        throttle = self._throttle
        return throttle is None or round_of(event) is not None or throttle.keeps(event, time.monotonic())

    def announce(self, event: Event, epoch_ms: int | None = None) -> None:
        if isinstance(event, RoundStarted):
            self._round_ids = {event.round: round_id(self.journal.id, event.round, self.journal.start)}
        of_round = self.round_id(round_of(event))
        body = self._chain.seal(
            event, epoch_ms or wall_ms(), clock_synced=self.clock_synced, of_round=of_round
        )
        self._batch.events.append(StoredEvent(self._chain.seq, event.name, round_of(event), body))
        self._events.append(event)

    def commit(self, *, even_if_idle: bool = False) -> list[Event]:
        """Write whatever is new in one synced transaction, and give the events that it held."""
        batch, events, stored = self._batch, self._events, self.journal.head
        shift = msgspec.json.encode(self.table.shift)
        head = stored._replace(
            seq=self._chain.seq, digest=self._chain.head, shift=shift, settings=self._settings
        )
        if batch.inputs or head != stored or (even_if_idle and self.journal.delivered != stored.delivered):
            self._batch, self._events = Batch(), []
            self.journal.write(batch, head)
        return events


def _layout(rules: Rules) -> object:
    """Give the rules that must stay the same for the chips on the felt to keep their meaning."""
    return rules.game, rules.seats, rules.wired
