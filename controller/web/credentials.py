"""What the console's PINs and the monitor's passwords share: their hash, and the file that lists them."""

import fcntl
import hashlib
import os
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import ClassVar, Generic, Protocol, TypeVar

import msgspec
from msgspec import Struct

from controller.errors import UserError, suggest
from controller.files.text import read_text, replace_file

# Stored hashes depend on these. They take 4 MiB, which a table can spare, and make up the work in passes.
_COST, _BLOCK_SIZE, _PASSES = 2**12, 8, 20
_VERSION = 1


class _Named(Protocol):
    @property
    def name(self) -> str: ...


_Someone = TypeVar("_Someone", bound=_Named)


class _Versioned(Struct):
    version: int


class PeopleFile(Generic[_Someone]):
    """A file of names and hashed secrets. It is read at each use, so a change needs no restart."""

    entry: type[_Someone]
    role: ClassVar[str]
    most_names: ClassVar[int]
    longest_name: ClassVar[int]
    largest_file: ClassVar[int]
    cure_if_newer: ClassVar[str]
    cure_if_damaged: ClassVar[str]

    def __init__(self, data_dir: Path) -> None:
        self.path = data_dir / f"{self.role}s.json"

    @classmethod
    def checked_name(cls, name: str) -> str:
        name = tidy_name(name)
        if len(name) > cls.longest_name or not name.isprintable() or not any(map(str.isalpha, name)):
            raise UserError(f"A name has a letter in it, and at most {cls.longest_name} plain characters.")
        return name

    def all(self) -> list[_Someone]:
        try:
            self.path.lstat()
        except (FileNotFoundError, NotADirectoryError):
            return []
        except OSError:
            pass  # Reading it names the cause.
        text = read_text(self.path, self.largest_file)
        try:
            if msgspec.json.decode(text, type=_Versioned).version != _VERSION:
                raise UserError(f"{self.path} was written by a newer release. {self.cure_if_newer}.")
            entries = msgspec.convert(msgspec.json.decode(text)[f"{self.role}s"], list[object])
            return [msgspec.convert(entry, self.entry) for entry in entries]
        except (msgspec.DecodeError, KeyError, RecursionError):
            raise UserError(
                f"{self.path} is damaged. {self.cure_if_damaged}, or delete it and add everyone again."
            ) from None

    def remove(self, name: str) -> None:
        with self._editing() as people:
            known = find(people, name)
            if known is None:
                cure = suggest(name, [person.name for person in people]) if people else "There are none."
                raise UserError(f'No {self.role} is called "{name[: self.longest_name]}". {cure}')
            people.remove(known)

    def _put(self, person: _Someone) -> bool:
        """Add a person, or replace their entry, and say whether the name is new."""
        with self._editing() as people:
            if known := find(people, person.name):
                people.remove(known)
            if len(people) >= self.most_names:
                raise UserError(f"There are {self.most_names} {self.role}s, which is the most. Remove one.")
            people.append(person)
        return known is None

    @contextmanager
    def _editing(self) -> Iterator[list[_Someone]]:
        with editing_alone(self.path):
            people = self.all()
            yield people
            people.sort(key=lambda person: person.name.casefold())
            listed = msgspec.json.encode({"version": _VERSION, f"{self.role}s": people})
            replace_file(self.path, msgspec.json.format(listed) + b"\n", private=True)


def find(people: list[_Someone], name: str) -> _Someone | None:
    wanted = name_key(name)
    return next((person for person in people if person.name.casefold() == wanted), None)


def hash_secret(secret: str, salt: bytes) -> bytes:
    return hashlib.scrypt(secret.encode(), salt=salt, n=_COST, r=_BLOCK_SIZE, p=_PASSES, dklen=32)


def tidy_name(name: str) -> str:
    return unicodedata.normalize("NFC", " ".join(name.split()))


def name_key(name: str) -> str:
    """Gives what all spellings of one person's name have in common."""
    return tidy_name(name).casefold()


@contextmanager
def editing_alone(path: Path) -> Iterator[None]:
    """Lock a file against other editors, so that two commands at once do not lose a name."""
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        lock = os.open(path.parent, os.O_RDONLY | os.O_DIRECTORY)
        try:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield
        finally:
            os.close(lock)
    except OSError as error:
        raise UserError(
            f"{path} cannot be written: {error.strerror}. Run this as root or the folder's owner."
        ) from None
