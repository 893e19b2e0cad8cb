"""Turns what the devices and the console say into the table's inputs, in their order of arrival."""

import secrets
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass

import structlog

from controller.config import Config
from controller.console.requests import Request
from controller.games.forms import Dice
from controller.journal.recorder import Recorder
from controller.service.devices import Devices
from controller.service.inbox import Heard
from controller.service.repeats import Repeats
from controller.service.sensors import BY_KEY, SensorReader, unsettled_seats
from controller.service.shoe import CardReader
from controller.service.vitals import Vitals
from controller.table import inputs as i
from controller.table.corrections import correct
from controller.table.events import AlertRaised, DeviceChanged, Event, InputRefused
from controller.table.inputs import Device
from controller.table.table import Table
from drivers.readings import Offline, Online, Snapshot

_WAIT_FOR_CHIPS_S = 1.0
_MOST_IN_LINE = 512
_STALE = InputRefused("stale", "The table has moved on since that was pressed. Look again.")
_log = structlog.get_logger()


@dataclass
class _InLine:
    command: i.Command | AlertRaised
    by: str
    at: float
    request: Request | None = None


class Intake:
    def __init__(self, config: Config, devices: Devices, vitals: Vitals) -> None:
        self._devices = devices
        self._vitals = vitals
        self._config = config
        self._cards = CardReader(config.decks, config.shoe.repeat_ms)
        self._sensors = SensorReader(config.sensors)
        self._repeats = Repeats()
        self._line: deque[_InLine] = deque()
        # Requests whose answers wait for the commit.
        self.answers: list[tuple[Request, InputRefused | None]] = []
        # Random, so that a page left open across a restart cannot hit the same turn.
        self.turn = secrets.randbelow(2**30)
        self._standing: object = None

    @property
    def deadlines(self) -> tuple[float | None, ...]:
        first = self._line[0].at + _WAIT_FOR_CHIPS_S if self._line else None
        return first, self._sensors.deadline, self._repeats.deadline, self._devices.deadline

    def reconfigure(self, config: Config, now: float) -> None:
        if config.settings != self._config.settings:
            self._cards = CardReader(config.decks, config.shoe.repeat_ms)
        self._config = config
        self._sensors.rewire(config.sensors, now)

    def admit(self, event: Event, now: float) -> bool:
        """Device changes are announced from the drivers' own reports, not from the table's."""
        return not isinstance(event, DeviceChanged) and self._repeats.admit(event, now)

    def brief(self, recorder: Recorder, now: float) -> None:
        """Tell a table that has come from the journal how the devices and chips are now."""
        for device in Device:
            recorder.apply(i.DeviceState(device, device not in self._devices.faults), by=device)
        if recorder.table.felt.unsettled:
            recorder.apply(i.Unsettled(()), by=Device.SENSORS)
        self._sensors.look_again(now)

    def hear(self, heard: Heard, recorder: Recorder | None) -> None:
        """With no recorder the table is down: states are followed, and cards and keys are dropped."""
        device, reading, at = heard.device, heard.reading, heard.at
        commands: list[i.Input] = []
        if isinstance(reading, Online | Offline):
            commands = self._device_changed(device, reading, at, recorder)
        elif isinstance(reading, Snapshot):
            if (
                recorder
            ):  # A spot that was steady long enough before this snapshot counts, however late we are.
                self._settle_chips(recorder, at)
            commands = self._sensors.read(reading.channels, at)
        elif card := self._cards.read(reading, at):
            commands = [card]
        by = BY_KEY if isinstance(reading, Snapshot) else device
        if recorder:
            self._line += (_InLine(command, by, at) for command in commands)

    def _device_changed(
        self, device: Device, reading: Online | Offline, at: float, recorder: Recorder | None
    ) -> list[i.Input]:
        online = isinstance(reading, Online)
        if isinstance(reading, Offline):
            self._devices.dropped(device, reading.cause, at)
            if device is Device.SENSORS:
                self._sensors.lose()
        event = DeviceChanged(device, online)
        if recorder and self._repeats.admit(event, at):
            recorder.announce(event)
            if isinstance(reading, Offline):
                _log.warning("device offline", device=device.value, cause=reading.cause)
        in_round = recorder is not None and recorder.table.round is not None
        if online and not self._devices.came_up(device, at, in_round=in_round):
            return []
        return [i.DeviceState(device, online)]

    def ask(self, request: Request, command: i.Command | AlertRaised, now: float) -> None:
        self._line.append(_InLine(command, getattr(command, "by", "console"), now, request))

    def abandon(self, refusal: InputRefused) -> None:
        """Nothing in hand reached the disk, or will."""
        requests = [request for request, _ in self.answers] + [w.request for w in self._line if w.request]
        self.answers = [(request, refusal) for request in requests]
        self._line.clear()

    def work(self, recorder: Recorder, now: float, between_rounds: Callable[[], None]) -> None:
        """Apply all that is due. `between_rounds` is called in the gap between one round and the next."""
        if (deadline := recorder.deadline) is not None and now >= deadline:
            recorder.apply(i.Wait(), by="clock")
        for event in self._repeats.sums(now):
            recorder.announce(event)
        self._line += (_InLine(i.DeviceState(d, True), d, now) for d in self._devices.trusted_again(now))
        self._settle_chips(recorder, now)
        while self._line and self._serve(recorder, now):
            if lot := recorder.table.lot:
                recorder.apply(Dice(secrets.randbelow(lot) + 1), by="controller")
            if recorder.table.round is None:
                between_rounds()
        self._keep_turn(recorder.table)

    def _keep_turn(self, table: Table) -> None:
        """A new phase, flag or ruling is a new turn, whatever brought it about."""
        round = table.round
        flags = (round.number, len(round.flags.raised), len(round.flags.open)) if round else None
        before, self._standing = self._standing, (table.phases.phase, flags)
        self.turn += before != self._standing

    def _settle_chips(self, recorder: Recorder, now: float) -> None:
        for bet in self._sensors.steady_bets(recorder.table, now):
            recorder.apply(bet, by=Device.SENSORS)

    def _serve(self, recorder: Recorder, now: float) -> bool:
        """Take the first in line a step further, unless it must wait for chips to settle."""
        first, table, now_ms = self._line[0], recorder.table, recorder.now_ms
        command = first.command
        refusal: InputRefused | None = None
        if first.request and self._is_stale(first.request, recorder):
            refusal = _STALE
        elif isinstance(command, AlertRaised):
            recorder.announce(command)
        elif isinstance(command, i.Correct):
            refusal = self._announce(recorder, correct(command, recorder.journal.result(command.round)), now)
        else:
            command, *rest = table.spell_out(command, now_ms)
            unsettled = unsettled_seats(table, command, self._sensors.moving)
            if unsettled and now < first.at + _WAIT_FOR_CHIPS_S and len(self._line) < _MOST_IN_LINE:
                return False
            refusal = self._apply(recorder, command, first.by, unsettled, now, now_ms)
            if rest:
                return True
        self._line.popleft()
        if first.request:
            self.answers.append((first.request, refusal))
        return True

    def _apply(
        self, recorder: Recorder, input: i.Input, by: str, unsettled: tuple[int, ...], now: float, now_ms: int
    ) -> InputRefused | None:
        table = recorder.table
        if self._vitals.below_reserve and table.may_lock(input):
            if isinstance(input, i.Advance):
                return self._announce(
                    recorder, InputRefused("disk_low", self._vitals.disk_warning or ""), now
                )
            table.reshuffle = True  # The card is then a stray.
        if unsettled:
            recorder.apply(i.Unsettled(unsettled), Device.SENSORS, now_ms)
        refusal = recorder.apply(input, by, now_ms)
        if unsettled:
            recorder.apply(i.Unsettled(()), Device.SENSORS, now_ms)
        self.turn += isinstance(input, i.Advance)
        return refusal

    def _announce(self, recorder: Recorder, event: Event, now: float) -> InputRefused | None:
        if self._repeats.admit(event, now):
            recorder.announce(event)
        return event if isinstance(event, InputRefused) else None

    def _is_stale(self, request: Request, recorder: Recorder) -> bool:
        table = recorder.table
        self._keep_turn(table)
        showing = {
            "round": table.round and table.round.number,
            "phase": table.phases.phase,
            "turn": self.turn,
        }
        return any(showing[name] != value for name, value in request.aim.items())
