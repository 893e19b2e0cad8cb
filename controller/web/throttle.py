"""Slows the guessing of PINs and passwords, one name at a time, so that nobody can lock everyone out."""

from contextlib import suppress
from pathlib import Path
from typing import Literal

import msgspec
import structlog

from controller.errors import UserError
from controller.files.text import read_bytes, replace_file
from controller.web.credentials import name_key

_FREE_TRIES = 5
_FIRST_WAIT_S, _LONGEST_WAIT_S = 30.0, 300.0
_FORGOTTEN_AFTER_S = 3600.0
_MOST_BYTES = 1024 * 1024
# It is longer than any name that can be on file.
_LONGEST_NAME = 200


class _Tally(msgspec.Struct):
    wrong: int = 0
    last_at: float = 0.0

    def age(self, now: float) -> None:
        # A clock that is set back must not stretch the wait.
        self.last_at = min(self.last_at, now)
        if now - self.last_at > _FORGOTTEN_AFTER_S:
            self.wrong = 0


class _Saved(msgspec.Struct):
    version: Literal[1] = 1
    names: dict[str, _Tally] = {}


class Throttle:
    """A name that is nobody's waits just as a real one does, so the answers do not tell them apart.

    Only a real name's count is on disk, where a restart does not clear it. Any other may be a secret.
    """

    def __init__(self, path: Path) -> None:
        self._path = path
        self._known: dict[str, _Tally] = {}
        self._unknown: dict[str, _Tally] = {}
        with suppress(UserError, ValueError, msgspec.DecodeError):
            saved = msgspec.json.decode(read_bytes(path, _MOST_BYTES), type=_Saved)
            self._known = {_key(name): tally for name, tally in saved.names.items()}

    def wait_s(self, typed_name: str, now: float) -> float:
        """Gives how long it is until a guess for this name will be looked at."""
        tally = self._known.get(_key(typed_name)) or self._unknown.get(_key(typed_name), _Tally())
        tally.age(now)
        if tally.wrong < _FREE_TRIES:
            return 0.0
        doubled = _FIRST_WAIT_S * 2.0 ** min(tally.wrong - _FREE_TRIES, 10)
        return max(0.0, tally.last_at + min(doubled, _LONGEST_WAIT_S) - now)

    def note_wrong(self, typed_name: str, now: float, *, is_on_file: bool) -> None:
        self._unknown = {key: t for key, t in self._unknown.items() if now - t.last_at <= _FORGOTTEN_AFTER_S}
        key = _key(typed_name)
        tally = self._known.get(key) or (self._known if is_on_file else self._unknown).setdefault(
            key, _Tally()
        )
        tally.age(now)
        tally.wrong += 1
        tally.last_at = now
        self._save()  # It is written for any name, so that the answer takes as long.

    def note_right(self, name: str) -> None:
        self._unknown.pop(_key(name), None)
        if self._known.pop(_key(name), None):
            self._save()

    def _save(self) -> None:
        try:
            replace_file(self._path, msgspec.json.encode(_Saved(names=self._known)), private=True)
        except UserError as error:
            structlog.get_logger().warning("wrong guesses are counted in memory only", cause=str(error))


def _key(typed_name: str) -> str:
    return name_key(typed_name)[:_LONGEST_NAME]
