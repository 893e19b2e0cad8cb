"""Tells the floor of each change to the supervisors and dealers, and of who made it.

A command that changes a list leaves a note beside it. The running table compares each list with what it last
told the floor, and keeps a change until a commit holds its event.
"""

import getpass
import hashlib
import os
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeVar

import msgspec
from msgspec import Struct

from controller.console.staff import MOST_NAMES, Dealers, Roster, Supervisors
from controller.errors import UserError
from controller.files.text import read_bytes, replace_file
from controller.journal.recorder import Recorder
from controller.table.events import SupervisorsChanged
from controller.table.script import LONGEST_NAME
from controller.web.credentials import editing_alone

# Each name, with a mark that changes with its PIN. The mark stays on the table, and without the salt,
# which it does not give away, no PIN can be tried against it.
Marks = dict[str, str]
_T = TypeVar("_T")

_BY_FILE = "configuration"
_LARGEST_RECORD = 2 * 1024 * 1024


class Note(Struct, frozen=True):
    by: str
    before: Marks
    after: Marks


def marks_of(roster: Roster) -> Marks:
    people = roster.all()
    # A file that was edited by hand may hold a name twice, and then their order decides whose PIN counts.
    secrets: defaultdict[str, list[bytes]] = defaultdict(list)
    for person in people:
        secrets[person.name.casefold()] += person.salt, person.scrypt
    marks = {
        name: hashlib.sha256(msgspec.json.encode(each)).hexdigest()[:16] for name, each in secrets.items()
    }
    return {person.name: marks[person.name.casefold()] for person in people}


def notes_of(roster: Roster) -> list[Path]:
    """The notes that commands have left beside a list.

    They come oldest first. They are numbered because a clock may jump, and hidden so that no copy takes them.
    """
    return sorted(roster.path.parent.glob(f".{roster.role}s.change-{'[0-9]' * 6}"))


def login() -> str:
    """The Linux login of the person at the keyboard, as far as the system knows."""
    try:
        return os.environ.get("SUDO_USER") or getpass.getuser()
    except (KeyError, OSError):
        return str(os.getuid())


@contextmanager
def noting(roster: Roster, login: str) -> Iterator[None]:
    """Leave a note of what the block changes in a list, and of who did it.

    A note that cannot be left is no failure: the table still finds the change, but not who made it.
    """
    before = None
    with suppress(UserError):
        before = marks_of(roster)
    yield
    with suppress(UserError), editing_alone(roster.path):
        if before is not None and before != (after := marks_of(roster)):
            number = max((int(path.name[-6:]) for path in notes_of(roster)), default=0) + 1
            note = Note(f"login {plain_name(login)}", before, after)
            path = roster.path.with_name(f".{roster.role}s.change-{number:06}")
            replace_file(path, msgspec.json.encode(note), private=True)


def plain_name(name: str) -> str:
    """Make a name safe to print. A file from elsewhere may hold one that would garble a log."""
    return "".join(letter if letter.isprintable() else "?" for letter in name[:LONGEST_NAME])


class StaffWatch:
    def __init__(self, data_dir: Path) -> None:
        self._watches = {kind.role: _RosterWatch(kind(data_dir)) for kind in (Supervisors, Dealers)}
        self._recorder: Recorder | None = None
        # A new table has no record of either list, and nor has one that comes from a release that kept none.
        self._is_first_look = not any(watch.record.exists() for watch in self._watches.values())

    def announce(self, recorder: Recorder, *, checkup: bool, asked: bool) -> None:
        """Record any change to either list, and tell the table who may deal.

        A request may bear a new name, so when the table is `asked`, the floor hears of that first.
        """
        # A recorder is made anew after a failed commit, which may have held a change.
        due, self._recorder = checkup or recorder is not self._recorder, recorder
        for watch in self._watches.values():
            if due or (asked and watch.touched):
                for event in watch.look(self._is_first_look):
                    recorder.announce(event)
        if found := self._watches[Dealers.role].found:
            recorder.note_dealers(found[0])
        self._is_first_look = False

    def confirm(self) -> None:
        for watch in self._watches.values():
            watch.confirm()

    def names(self, role: str) -> list[str]:
        return _listed(self._watches[role].told or {}, set())

    @property
    def faults(self) -> dict[str, str | None]:
        return {f"{role}s": watch.fault for role, watch in self._watches.items()}


class _RosterWatch:
    """Watches one list. What the floor was last told is kept beside it, so it outlasts a journal."""

    def __init__(self, roster: Roster) -> None:
        self._roster = roster
        self.record = roster.path.with_suffix(".told")
        self.told = self._saved = _read(self.record, Marks)
        self.fault: str | None = None
        self._stamp: object = None
        # The list as it was last found, and the notes that led there.
        self.found: tuple[Marks, list[Path]] | None = None

    @property
    def touched(self) -> bool:
        return self._stamp != _stamp_of(self._roster.path)

    def look(self, is_first_look: bool) -> list[SupervisorsChanged]:
        self._stamp = _stamp_of(self._roster.path)
        paths = notes_of(self._roster)
        notes = [note for path in paths if (note := _read(path, Note))]
        try:
            now, self.fault = marks_of(self._roster), None
        except UserError as error:
            # Nobody can sign meanwhile. Once it is mended, it is compared with the last good list.
            self.fault, self.found = str(error), None
            return []
        if self.told is None and is_first_look:
            self.told = notes[0].before if notes else now
        events, told = [], self.told or {}
        for note in notes:
            if told != note.after:  # The list may have been read just before its note was left.
                events += self._change(_BY_FILE, told, note.before)
                events += self._change(note.by, note.before, note.after)
                told = note.after
        self.found = now, paths
        return events + self._change(_BY_FILE, told, now)

    def confirm(self) -> None:
        """Note that the changes are committed. After a power cut before this, they are told again."""
        if self.found is None:
            return
        (self.told, notes), self.found = self.found, None
        with suppress(OSError, UserError):  # The next look tries again.
            for path in notes:
                path.unlink()
        with suppress(UserError):
            if self.told != self._saved:
                replace_file(self.record, msgspec.json.encode(self.told), private=True)
                self._saved = self.told

    def _change(self, by: str, old: Marks, new: Marks) -> list[SupervisorsChanged]:
        if old == new:
            return []
        # The case of a name does not matter, so one that stays is spelt in both lists as it is now.
        spelt = {name.casefold(): name for name in new}
        old = {name if name in new else spelt.get(name.casefold(), name): mark for name, mark in old.items()}
        reset = {name: mark for name, mark in new.items() if old.get(name, mark) != mark}
        changed = old.keys() ^ new.keys()
        return [
            SupervisorsChanged(
                by,
                _listed(old, changed),
                _listed(new, changed),
                role=self._roster.role,
                pins_reset=_listed(reset, set()),
                left_out=max(0, len(old) - MOST_NAMES, len(new) - MOST_NAMES),
            )
        ]


def _listed(marks: Marks, changed: set[str]) -> list[str]:
    """The names for an event. If there are too many, those that changed are kept first."""
    kept = sorted(marks, key=lambda name: (name not in changed, name))[:MOST_NAMES]
    return sorted(map(plain_name, kept), key=str.casefold)


def _stamp_of(path: Path) -> object:
    with suppress(OSError):
        found = path.stat()
        return found.st_ino, found.st_ctime_ns, found.st_size
    return None


def _read(path: Path, kind: type[_T]) -> _T | None:
    try:
        return msgspec.json.decode(read_bytes(path, _LARGEST_RECORD), type=kind)
    except (UserError, ValueError, msgspec.DecodeError, RecursionError):
        return None
