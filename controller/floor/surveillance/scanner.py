"""Takes each journal's stored events through the tests, in the order of play, however they arrived.

A player may act on the last round's cards, so a bet is fair only on rounds that are taken in order. One
reader therefore waits at a gap until it is filled. A second reads on beyond it with evidence of its own, so
that a gap blinds nobody. Neither takes a round twice.
"""

import time
from collections import OrderedDict
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property, partial
from itertools import permutations

from controller.floor.messages import DeviceChange, Head, Rejected, Started, decode
from controller.floor.store.connection import Files
from controller.floor.store.events import EVENTS, Origin, Stored
from controller.floor.store.monitor import PROGRESS, gaming_days
from controller.floor.store.tables import STREAMS
from controller.floor.surveillance import exceptions
from controller.floor.surveillance.exceptions import Fact, TaxThreshold
from controller.floor.surveillance.findings import Finding, MarkedRound, subject_of
from controller.floor.surveillance.history import History
from controller.floor.surveillance.patterns.evidence import Bet, Evidence
from controller.floor.surveillance.rounds import DealerChange
from controller.floor.surveillance.store import Bookmark, Listed, SurveillanceStore
from controller.table import events
from controller.table.inputs import Device

_STEP_S = 0.02
_EVENTS_AT_ONCE = 150
_ARRIVALS_AT_ONCE = 2000
_LONGEST_DETAIL = 1000


class Scanner:
    """Examines new events a step at a time. After a step that fails, make another scanner."""

    def __init__(self, store: SurveillanceStore, tax: TaxThreshold | None) -> None:
        self._store, self._tax = store, tax
        # The streams that may have events to examine.
        self._waiting: OrderedDict[int, None] = OrderedDict()
        self._begun = False

    @property
    def journals_waiting(self) -> int:
        return len(self._waiting)

    def step(self, files: Files) -> bool:
        """Examine events for a moment, in one transaction. Gives whether there are more."""
        with self._store.transaction():
            if not self._begun:
                self._store.set_tax(self._tax)
                self._waiting = OrderedDict.fromkeys(each.id for each in STREAMS.select(files.record))
                self._begun = True
            if (days := gaming_days(files.record)).eras:
                self._store.prune(days.bounds(days.eras[-1].last_day)[1])
            more = self._take_arrivals(files)
            give_way = time.monotonic() + _STEP_S
            # No reader may pass an event whose arrival is still to be taken, or it would be weighed twice.
            while not more and self._waiting and time.monotonic() < give_way:
                stream, _ = self._waiting.popitem(last=False)
                if self._read_on(History(files, stream)):
                    self._waiting[stream] = None
        return more or bool(self._waiting)

    def _take_arrivals(self, files: Files) -> bool:
        """Note which journals have new events, and examine any that are behind their reader."""
        store = self._store
        booked, taken = PROGRESS.one(files.derived).event, store.last_arrival()
        clauses = f"WHERE id > ? AND id <= ? ORDER BY id LIMIT {_ARRIVALS_AT_ONCE}"
        rows = EVENTS.select(files.record, clauses, booked if taken is None else taken, booked)
        reached: dict[int, tuple[History, int]] = {}
        for event in rows:
            if (stream := event.stream) not in reached:
                history = History(files, stream)
                reached[stream] = history, store.furthest(history.table, history.journal)
            history, furthest = reached[stream]
            if event.seq <= furthest and event.origin != Origin.COPIED:
                past_gap = event.seq > store.bookmark((history.table, history.journal, False)).seq
                _Reader(history, store, self._tax, past_gap=past_gap).look_back(event)
            if stream not in self._waiting:
                self._waiting[stream] = None
                self._waiting.move_to_end(stream, last=False)
        if (last := rows[-1].id if rows else booked) != taken:
            store.set_last_arrival(last)
        return len(rows) == _ARRIVALS_AT_ONCE

    def _read_on(self, history: History) -> bool:
        reader = _Reader(history, self._store, self._tax, past_gap=False)
        more = reader.read_on()
        if not reader.at_gap:
            return more
        scout = _Reader(history, self._store, self._tax, past_gap=True)
        if scout.place.seq <= reader.place.seq:
            scout.place = reader.place
        return scout.read_on()


class _Reader:
    def __init__(
        self, history: History, store: SurveillanceStore, tax: TaxThreshold | None, *, past_gap: bool
    ) -> None:
        self._history, self._store, self._tax, self._past_gap = history, store, tax, past_gap
        self._key = (history.table, history.journal, past_gap)
        self._evidence: Evidence | None = None
        self.place = store.bookmark(self._key)
        self.at_gap = False

    def read_on(self) -> bool:
        """Gives whether there may be more to read."""
        place, began_at = self.place, self.place.seq
        seqs = self._history.after(place.seq, _EVENTS_AT_ONCE)
        for seq in seqs:
            if not (found := self._history.numbered(seq)):
                seqs = []  # It is not booked yet, and its arrival will be noticed when it is.
                break
            if not self._past_gap and self._history.awaits_any(place.seq + 1, seq - 1):
                self.at_gap = True
                break
            place.seq = seq
            for overwritten in found[:-1]:
                self._glance(overwritten)
            self._take(found[-1])
        if place.seq != began_at:
            self._save()
        return len(seqs) == _EVENTS_AT_ONCE

    def look_back(self, event: Stored) -> None:
        """Examine an event behind the reader. A live one that uses a number again is the next in play."""
        if event.origin == Origin.LIVE and self._history.numbered(event.seq)[0].id != event.id:
            self._take(event)
            self._save()
        else:
            self._glance(event)

    def _take(self, event: Stored) -> None:
        with suppress(Rejected):
            if round := self._examine(event, self.place, sure=not self._past_gap):
                self._weigh(round)

    def _save(self) -> None:
        self._store.save_reading(self._key, self.place, self._evidence)
        if self._evidence:
            for id, finding in self._followed.items():
                self._store.save_finding(finding, id)

    def _glance(self, event: Stored) -> None:
        with suppress(Rejected):
            self._examine(event, Bookmark(), sure=False)

    def _examine(self, event: Stored, place: Bookmark, *, sure: bool) -> MarkedRound | None:
        """List an event's exceptions. They are `sure` if every event before it has been read."""
        head, round = event.head, None
        facts: Iterable[Fact] = ()
        match head.name:
            case events.RoundStarted.name:
                place.started = decode(head.data, Started)
                place.dealer, place.offline_at_lock = place.started.dealer, place.sensors_offline
            case events.DealerChanged.name:
                place.dealer = decode(head.data, DealerChange).new
            case events.DeviceChanged.name:
                if (change := decode(head.data, DeviceChange)).device == Device.SENSORS:
                    place.sensors_offline = not change.online
            case events.RoundFinished.name:
                if round := self._history.round(event, head, place.started):
                    rulings = partial(self._history.rulings, event)
                    facts = exceptions.in_round(round.played, place.offline_at_lock, rulings, self._tax)
            case _:
                facts = exceptions.in_event(head, partial(self._history.before, event, head), self._tax)
        if facts := list(facts):
            dealer = round.played.finished.dealer if round else self._dealer_of(event, head, place)
            self._store.list_exceptions(event.digest, self._listed(event, head, facts, dealer), sure=sure)
        return round

    def _dealer_of(self, event: Stored, head: Head, place: Bookmark) -> str | None:
        if (named := event.round(head)) is None:
            return place.dealer
        if place.started and place.started.round == named.round:
            return place.started.dealer
        finished = self._history.finished(event, head)
        return finished.dealer if finished else None

    def _listed(self, event: Stored, head: Head, facts: list[Fact], dealer: str | None) -> list[Listed]:
        number, at_ms, table = facts[0].round, event.moment(head).at_ms, self._history.table
        round_id = named.round_id if (named := event.round(head)) else None
        return [
            Listed(at_ms, table, dealer, f.kind, number, round_id, f.seat, f.by, f.detail[:_LONGEST_DETAIL])
            for f in facts
        ]

    @cached_property
    def _followed(self) -> dict[int, Finding]:
        found = self._store.open_findings(self._history.table, self._history.journal)
        return {id: finding for id, finding in found.items() if finding.past_gap or not self._past_gap}

    def _weigh(self, round: MarkedRound) -> None:
        self._evidence = self._evidence or self._store.evidence(self._key)
        for finding in self._followed.values():
            finding.follow(round)
        for bet in self._evidence.weigh(round.played):
            self._explain(bet, round)
        self._join(round.mark.seq)

    def _join(self, seq: int) -> None:
        """Merge findings that a gap had split. The higher ID is kept, so that none is given out twice."""
        for (id, finding), (other_id, other) in permutations(self._followed.items(), 2):
            if {id, other_id} <= self._followed.keys() and finding.takes_in(other, seq):
                dropped, kept = sorted((id, other_id))
                self._store.drop_finding(dropped)
                del self._followed[dropped]
                self._followed[kept] = finding

    def _explain(self, bet: Bet, round: MarkedRound) -> None:
        """Make a finding of the rounds behind an alarm, leaving out those that an earlier one covers."""
        history, seq, trial = self._history, round.mark.seq, bet.trial_in(round.played)
        assert trial
        stored = self._store.findings_about(history.table, history.journal, subject_of(bet, trial.seat))
        earlier = {id: self._followed.get(id, finding) for id, finding in stored.items()}
        # What was found beyond a gap is told afresh once the gap is filled.
        beyond = (
            id for id, f in earlier.items() if f.past_gap and not f.closed and seq <= f.running.last.seq
        )
        replaced = None if self._past_gap else next(beyond, None)
        told = (f.shown.last.seq for id, f in earlier.items() if id != replaced and f.shown.first.seq <= seq)
        rounds = history.rounds_back(seq, after=max(told, default=0))
        if finding := Finding.behind(history.table, history.journal, bet, rounds):
            finding.past_gap = self._past_gap
            self._followed[self._store.save_finding(finding, replaced)] = finding
