"""The main thread: wait, apply, commit, and only then publish."""

import signal
import threading
import time

import msgspec
import structlog

from controller import VERSION, logs
from controller.config import Config
from controller.console.requests import Enrol, Request
from controller.envelope import round_id, wall_ms
from controller.errors import Refusal, UserError
from controller.journal.faults import JournalFault
from controller.journal.folder import hold_folder
from controller.journal.recorder import Recorder
from controller.journal.store import Journal
from controller.service.devices import Devices, refuse_shared_ports
from controller.service.enrolling import Enrolling
from controller.service.host import Systemd
from controller.service.inbox import Heard, Inbox, Message, Signal
from controller.service.intake import Intake
from controller.service.keeper import Keeper
from controller.service.outlets import Outlets, log_events
from controller.service.reloading import BY_CONFIGURATION, load_again, settings_changed
from controller.service.vitals import Vitals
from controller.table.display import view_of
from controller.table.events import AlertRaised, ControllerStarted, Event, InputRefused
from controller.table.inputs import Device
from controller.table.opening import Opening
from controller.table.table import Table
from controller.table.view import Station, View

_DAY_MS = 86_400_000
_NOT_TAKING_INPUT = InputRefused("journal_fault", "The table was not taking input. Try again.")
_log = structlog.get_logger()


def serve(config: Config) -> bool:
    """Run the table until it is told to stop. False means that it broke down."""
    logs.bind(table=config.table_id, round=None)
    inbox = Inbox()

    def thread_died(death: threading.ExceptHookArgs) -> None:
        _log.error("a thread died", thread=death.thread and death.thread.name, exc_info=death.exc_value)
        inbox.signal(Signal.THREAD_DIED)

    threading.excepthook = thread_died
    signal.signal(signal.SIGHUP, lambda *_: inbox.signal(Signal.RELOAD))
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: inbox.signal(Signal.STOP))
    with hold_folder(config.data_dir) as path:
        refuse_shared_ports(config)
        return Service(config, Journal(path, config.table_id), inbox).run()


class Service:
    def __init__(self, config: Config, journal: Journal, inbox: Inbox) -> None:
        self._config = config
        self._journal = journal
        self._inbox = inbox
        self._systemd = Systemd()
        self._vitals = Vitals()
        self._devices = Devices(inbox)
        self._intake = Intake(config, self._devices, self._vitals)
        self._keeper = Keeper(journal, self._intake.admit)
        self._enrolling = Enrolling()
        self._outlets = Outlets(config, journal, inbox)
        # The configuration that waits for the end of the round.
        self._pending: Config | None = None
        self._pending_by = BY_CONFIGURATION
        self._reload_fault: str | None = None
        self._disk_told: str | None = None
        self._started = False
        # The last view that was on disk, and what was last said to be wrong.
        self._view: View = view_of(Table(Opening(rules=config.rules, offline=tuple(Device))))
        self._faults: dict[str, str] | None = None

    def run(self) -> bool:
        try:
            self._outlets.start_console()
            self._turn(Signal.WAKE)
            self._devices.run(self._config)
            self._systemd.notify("READY=1")
            while (message := self._inbox.take(self._deadline())) not in (Signal.STOP, Signal.THREAD_DIED):
                self._turn(message)
            self._systemd.notify("STOPPING=1")
            return message is Signal.STOP
        finally:
            self._stop()

    def _deadline(self) -> float:
        recorder, publisher = self._keeper.recorder, self._outlets.publisher
        if recorder and self._journal.damage:
            return 0.0
        deadlines = [self._vitals.deadline, self._systemd.deadline, publisher.deadline if publisher else None]
        deadlines += (*self._intake.deadlines, recorder.deadline) if recorder else (self._keeper.retry_at,)
        return min(deadline for deadline in deadlines if deadline is not None)

    def _turn(self, message: Message) -> None:
        now = time.monotonic()
        checkup = now >= self._vitals.deadline
        if checkup:
            self._vitals.check(self._config, now)
        events: list[Event] = []
        try:
            events = self._work(message, now, checkup=checkup)
        except JournalFault as fault:
            self._keeper.fail(fault, now)
        if fault_message := self._keeper.fault:
            self._intake.abandon(InputRefused("journal_fault", fault_message))
        self._publish(now, checkup=checkup)
        log_events(events, self._view.round)
        while self._intake.answers:
            request, refusal = self._intake.answers.pop()
            if request.refusal.set_running_or_notify_cancel():
                request.refusal.set_result(refusal)
        self._systemd.feed_watchdog(now)

    def _work(self, message: Message, now: float, *, checkup: bool) -> list[Event]:
        """Everything that may change the table, ending with the commit."""
        recorder, heard_until = self._keeper.recorder, self._inbox.heard_until(now)
        if recorder:
            recorder.clock_synced = self._vitals.clock_synced
        if isinstance(message, Heard):
            self._intake.hear(message, recorder)
            if message.device is Device.SHOE:
                self._enrolling.hear(message.reading)
        elif isinstance(message, Request):
            self._ask(message, recorder, heard_until)
        elif message is Signal.RELOAD:
            self._reload(recorder)

        if recorder is None:
            if now < (self._keeper.retry_at or 0):
                return []
            self._intake.abandon(_NOT_TAKING_INPUT)
            recorder = self._recover(now)
        elif self._journal.damage:
            raise self._journal.damage

        self._take_up_pending(recorder, now)
        self._intake.work(recorder, heard_until, between_rounds=lambda: self._take_up_pending(recorder, now))
        self._enrolling.end_unless_closed(recorder.table)
        if self._vitals.disk_warning != self._disk_told and self._vitals.disk_warning:
            recorder.announce(AlertRaised("disk_low", self._vitals.disk_warning))
        events = recorder.commit(even_if_idle=checkup)
        self._keeper.confirm()
        self._started, self._disk_told = True, self._vitals.disk_warning
        self._view = view_of(recorder.table)
        if checkup and recorder.table.round is None:
            self._journal.prune(wall_ms() - self._config.journal.keep_days * _DAY_MS)
        return events

    def _ask(self, request: Request, recorder: Recorder | None, now: float) -> None:
        command = request.command
        if not isinstance(command, Enrol):
            self._intake.ask(request, command, now)
            return
        refusal = _NOT_TAKING_INPUT if recorder is None else self._enrol(command, recorder)
        self._intake.answers.append((request, refusal))

    def _enrol(self, command: Enrol, recorder: Recorder) -> InputRefused | None:
        try:
            self._enrolling.ask(command, self._config, recorder.table)
            if command.action == "save":
                # Only the decks: whatever else was edited in the file is not this supervisor's doing.
                self._pending, self._pending_by = self._config.with_decks_read_again(), command.by
        except Refusal as refusal:
            return InputRefused(refusal.reason, refusal.message)
        except UserError as error:
            return InputRefused("deck_file", str(error))
        return None

    def _recover(self, now: float) -> Recorder:
        self._pending = self._pending or self._config
        recorder = self._keeper.reopen(self._pending.rules)
        recorder.clock_synced = self._vitals.clock_synced
        if not self._started or not self._journal.last_seq:
            recorder.announce(ControllerStarted(VERSION, self._config.digest))
        for alert in self._keeper.owed_alerts():
            recorder.announce(alert)
        recorder.hold_open_round()
        self._intake.brief(recorder, now)
        return recorder

    def _reload(self, recorder: Recorder | None) -> None:
        try:
            self._pending, self._reload_fault = load_again(self._config), None
            self._pending_by = BY_CONFIGURATION
            _log.info("configuration read, and takes effect between rounds", digest=self._pending.digest)
        except (UserError, OSError) as error:
            self._reload_fault = f"The configuration was not reloaded. {error}"
            if recorder:
                recorder.announce(AlertRaised("reload_failed", self._reload_fault))

    def _take_up_pending(self, recorder: Recorder, now: float) -> None:
        config = self._pending
        if config is None or recorder.table.round or recorder.table.count:
            return
        settings = dict(config.settings)
        if change := settings_changed(
            recorder.settings or settings, settings, self._pending_by, recorder.table.shift
        ):
            recorder.announce(change)
        recorder.note_settings(settings)
        if config.rules != recorder.table.rules:
            recorder.change_rules(config.rules)
        self._intake.reconfigure(config, now)
        if config is not self._config:
            self._devices.run(config)
            self._vitals.deadline = now
        self._config, self._pending = config, None

    def _publish(self, now: float, *, checkup: bool) -> None:
        relinked = self._outlets.link(self._config)
        publisher, fault = self._outlets.publisher, self._keeper.fault
        if publisher:
            publisher.pump(now)
        station = Station(
            table=self._config.table_id,
            turn=self._intake.turn,
            broker=publisher is not None and publisher.connected,
            fault=fault,
            warnings=[warning for warning in (self._vitals.disk_warning, self._reload_fault) if warning],
            decks=[path.stem for path in self._config.shoe.deck_files],
            enrolment=self._enrolling.view,
        )
        view = self._view
        self._outlets.show(
            msgspec.structs.replace(
                view,
                round_id=round_id(self._journal.id, view.round),
                prompt=fault or view.prompt,
                station=station,
            )
        )
        parts: dict[str, str | None] = {
            **{device.value: cause for device, cause in self._devices.faults.items()},
            "journal": fault,
            "broker": publisher.fault if publisher else None,
            "disk": self._vitals.disk_warning,
            "config": self._reload_fault,
        }
        faults = {part: cause for part, cause in parts.items() if cause}
        if checkup or relinked or faults != self._faults:
            self._faults = faults
            devices = {device.value: device not in self._devices.faults for device in Device}
            self._outlets.show_health(
                self._vitals.health(self._config, self._journal, devices, faults), held=view.held
            )

    def _stop(self) -> None:
        self._inbox.close()
        self._devices.stop()
        self._outlets.stop()
        self._journal.save_deliveries()
        self._journal.close()
