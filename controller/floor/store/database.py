"""The monitor's two SQLite files: one writer, any number of readers, and a new file for a damaged one."""

import errno
import fcntl
import os
import secrets
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import Protocol, Self, TypeVar

import structlog

from controller.errors import UserError
from controller.files.migrations import apply_steps, known_format, stated_format
from controller.files.salvage import SQLITE_ERRORS, set_aside
from controller.files.text import sync_folder
from controller.floor.gaming_days import DayRule, GamingDays
from controller.floor.store import alerts, monitor, salvage
from controller.floor.store.alerts import Alarm
from controller.floor.store.connection import Connection, Damage, Files, is_damage
from controller.floor.store.events import EVENTS
from controller.floor.store.following import follow
from controller.floor.store.monitor import MONITOR, PROGRESS, Monitor, Progress
from controller.floor.store.salvage import COPYING, Copier
from controller.floor.store.schema import (
    DERIVED,
    DERIVED_FILE,
    DERIVED_FORMAT,
    FIRST_KEPT_FORMAT,
    MIGRATIONS,
    RECORD_FILE,
)
from controller.floor.store.seals import SEALS
from controller.floor.store.update import Update
from controller.messages.envelope import wall_ms

_WAL_KEPT_BYTES = 64_000_000
_LONGEST_PAUSE_S = 3600.0
_DAMAGED, _UPGRADED = "floor-damaged", "floor-upgraded"
_log = structlog.get_logger()

_T = TypeVar("_T")


class Read(Protocol):
    def __call__(self, query: Callable[[Files], _T], /) -> _T: ...


class Database:
    """The writer's hold on the folder, taken by `with`. The kernel lets go of it however the process ends."""

    files: Files
    _copier: Copier

    def __init__(self, data_dir: Path, rule: DayRule | None = None) -> None:
        """With no `rule`, the gaming day stays as it was."""
        self.data_dir = data_dir
        # Damage that was met before the files were last opened is in a file that has been replaced.
        self._openings = 0
        self._rule = rule
        self._path = data_dir / RECORD_FILE
        # It stands from before a record is set aside until the new one knows where that went.
        self._marker = data_dir / "floor.replacing"
        self._connections = ExitStack()
        self._damage: Damage | None = None
        self._is_open = False
        self._pause = self._mend_at = 0.0

    def __enter__(self) -> Self:
        data_dir = self.data_dir
        with ExitStack() as stack:
            try:
                data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
                lock = os.open(data_dir / "floor.lock", os.O_RDWR | os.O_CREAT, 0o600)
                stack.callback(os.close, lock)
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                stack.callback(self._connections.close)
                self._open(None)
            except BlockingIOError:
                raise UserError(
                    f"Another monitor is using {data_dir}. "
                    "Stop it first, or give this one its own --data-dir."
                ) from None
            except OSError as error:
                raise UserError(
                    f"The monitor cannot keep its records in {data_dir}: {error.strerror}. "
                    "Check the disk, or set --data-dir to a folder that this user can write."
                ) from None
            except SQLITE_ERRORS as error:
                raise UserError(f"{self._path} cannot be used: {error}. Check the disk.") from None
            self._held = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._held.close()

    def read(self, query: Callable[[Files], _T]) -> _T:
        """Run a query on a snapshot, from any thread. Damage that it meets is left for the writer to mend."""
        openings = self._openings
        try:
            with reading(self.data_dir) as files:
                return query(files)
        except Damage as damage:
            if openings == self._openings:
                self.note(damage)
            raise

    def note(self, error: Exception) -> None:
        if isinstance(error, Damage) and not (self._damage and error.in_derived):
            self._damage = error

    def catch_up(self, update: Update, just_stored: int = 0) -> bool:
        """Take one step of copying, booking and alerting. Says whether there is more to do."""
        copier, self._copier = self._copier, Copier(self.data_dir)
        with self.files.record.transaction():
            is_copying = copier.step(update)
        self._copier = copier  # Had the step failed, the copier would be ahead of the record.
        return follow(
            self.files, update, just_stored + is_copying * salvage.ROWS_IN_A_STEP, more_to_come=is_copying
        )

    @property
    def needs_mending(self) -> bool:
        is_due = self._damage is not None and time.monotonic() >= self._mend_at
        return is_due or not (self._is_open and (self.data_dir / DERIVED_FILE).exists())

    def mend(self) -> None:
        """Replace the file that is damaged or gone. If that fails, it can be called again."""
        if damage := self._damage:
            # Each damaged record is kept, so a fault that this does not cure may not repeat it quickly.
            is_repeat = time.monotonic() < self._mend_at + _LONGEST_PAUSE_S
            self._pause = min(2 * self._pause * is_repeat + 1, _LONGEST_PAUSE_S)
            self._mend_at = time.monotonic() + self._pause
        self._open(damage)

    def _open(self, damage: Damage | None) -> None:
        with _folder_locked(self.data_dir, fcntl.LOCK_EX):
            if damage and not damage.in_derived:
                self._set_aside(_DAMAGED, damage)
            elif damage:
                _log.error("totals are damaged, and are being rebuilt", cause=str(damage))
                self._delete_derived()
            self._openings, self._damage, self._is_open = self._openings + 1, None, False
            self._connections.close()
            try:
                self._open_files()
            except SQLITE_ERRORS as error:
                if not is_damage(error):
                    raise
                self._set_aside(_DAMAGED, error)
                self._open_files()

    def _open_files(self) -> None:
        record = self._open_record()
        self.files, self._copier = Files(record, self._open_derived(record)), Copier(self.data_dir)
        self._is_open = True

    def _open_record(self) -> Connection:
        record = self._connect(RECORD_FILE)
        found = known_format(record, self._path, MIGRATIONS)
        if found < FIRST_KEPT_FORMAT and record.run("SELECT 1 FROM sqlite_schema"):
            self._set_aside(_UPGRADED, f"it has format {found}")
            return self._open_record()
        _configure(record)
        apply_steps(record, MIGRATIONS, found)
        with record.transaction():
            if not MONITOR.first(record):
                self._begin(record)
            if self._rule:
                monitor.set_gaming_days(record, GamingDays(self._rule, monitor.gaming_days(record).eras))
        self._marker.unlink(missing_ok=True)
        return record

    def _begin(self, record: Connection) -> None:
        fresh, now_ms = Monitor(secrets.token_hex(6), secrets.token_hex(8), b"{}"), wall_ms()
        if record.run("SELECT 1 FROM tables LIMIT 1"):
            raise Damage(record, "the monitor's own row is missing")
        kept = [path.parent for path in self.data_dir.glob(f"floor-*/{RECORD_FILE}")]
        if not (kept and self._marker.exists()):
            MONITOR.put(record, fresh)
            return
        folder = max(kept, key=lambda each: each.stat().st_mtime_ns)
        salvage.begin(record, folder, fresh, now_ms)
        if folder.name.startswith(_DAMAGED):
            message = (
                f"The monitor's records were damaged, and are kept in {folder.name}. It copies all that it "
                "can read from them, and asks the tables for the rest. Check the monitor's disk."
            )
            alerts.ring(record, alerts.NO_TABLE, Alarm("records_rebuilt", message), now_ms)

    def _set_aside(self, label: str, cause: object) -> None:
        if shutil.disk_usage(self.data_dir).free < self._path.stat().st_size:
            raise OSError(errno.ENOSPC, f"There is no room to copy {RECORD_FILE} into a new file")
        self._marker.touch()
        folder = set_aside(self._path, label)
        self._connections.close()
        _log.warning("records were set aside, and are being copied", folder=str(folder), cause=str(cause))

    def _open_derived(self, record: Connection) -> Connection:
        rule, last = (
            monitor.gaming_days(record).rule,
            max(EVENTS.last_id(record), MONITOR.one(record).alerted),
        )
        source = f"{MONITOR.one(record).file_id} {rule.zone} {rule.starts}"
        last_seal = SEALS.last_id(record)
        with suppress(Damage), ExitStack() as stack:
            derived = stack.enter_context(closing(_connect(self.data_dir / DERIVED_FILE, "rwc")))
            _configure(derived)
            known = PROGRESS.one(derived)
            # A record that ends before the cursor is a backup, or has lost the end of its log.
            is_whole = known.event <= last and known.seal <= last_seal
            if is_whole and (known.source, stated_format(derived)) == (source, DERIVED_FORMAT):
                self._connections.push(stack.pop_all())
                return derived
        self._delete_derived()
        derived = self._connect(DERIVED_FILE)
        _configure(derived)
        derived.executescript(f"BEGIN; {DERIVED}; PRAGMA user_version = {DERIVED_FORMAT}")
        behind = bool(last or last_seal or COPYING.first(record))
        PROGRESS.put(derived, Progress(secrets.token_hex(8), source, behind=behind))
        derived.commit()
        return derived

    def _delete_derived(self) -> None:
        for suffix in ("-wal", "-shm", ""):
            (self.data_dir / f"{DERIVED_FILE}{suffix}").unlink(missing_ok=True)

    def _connect(self, name: str) -> Connection:
        if not (path := self.data_dir / name).exists():
            path.touch(mode=0o600)
            sync_folder(self.data_dir)
        return self._connections.enter_context(closing(_connect(path, "rw")))


@contextmanager
def reading(data_dir: Path) -> Iterator[Files]:
    """Gives one snapshot of both files. Keep it short: their logs cannot be folded in while it lasts."""
    with ExitStack() as stack:
        with _folder_locked(data_dir, fcntl.LOCK_SH):
            # The derived file comes first, so that it refers to no event that the record does not have yet.
            derived, record = (
                stack.enter_context(closing(_connect(data_dir / name, "ro")))
                for name in (DERIVED_FILE, RECORD_FILE)
            )
            for db in (derived, record):
                db.run("BEGIN")
                db.run("PRAGMA schema_version")
        yield Files(record, derived)


def _connect(path: Path, mode: str) -> Connection:
    return Connection(f"{path.resolve().as_uri()}?mode={mode}", is_derived=path.name == DERIVED_FILE)


def _configure(db: Connection) -> None:
    db.run("PRAGMA journal_mode = WAL")
    db.run("PRAGMA cell_size_check = ON")
    db.run("PRAGMA cache_size = -8000")
    db.run(f"PRAGMA journal_size_limit = {_WAL_KEPT_BYTES}")


@contextmanager
def _folder_locked(data_dir: Path, kind: int) -> Iterator[None]:
    """Lock the folder while files are opened, so that no reader pairs a new file with an old one's log."""
    folder = os.open(data_dir, os.O_RDONLY)
    try:
        fcntl.flock(folder, kind)
        yield
    finally:
        os.close(folder)
