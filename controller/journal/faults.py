"""Tells a journal that is damaged from a disk that cannot be used just now."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec

from controller.files.salvage import SQLITE_ERRORS

# SQLITE_ERROR is what a damaged table definition gives, as "no such column".
# SQLITE_CONSTRAINT is what a damaged number gives, when its turn comes round again.
_DAMAGE = (
    sqlite3.SQLITE_CORRUPT,
    sqlite3.SQLITE_NOTADB,
    sqlite3.SQLITE_TOOBIG,
    sqlite3.SQLITE_ERROR,
    sqlite3.SQLITE_CONSTRAINT,
)
# From "The Database Header" in SQLite's "Database File Format".
_WRITE_VERSION_AT, _NEWEST_WRITE_VERSION = 18, b"\2"


class JournalFault(Exception):
    """The disk cannot be used just now. The message says why."""


class JournalDamaged(JournalFault):
    """What is on the disk is not a whole journal."""


def damage_in(error: Exception) -> str | None:
    """Give the cause in words that are safe to show, or None if the file itself may be sound."""
    code = getattr(error, "sqlite_errorcode", None)
    # Only the errors that Python adds can quote a row, and a row may hold a hidden card.
    if code is None:
        return "a record cannot be read"
    return str(error) if code & 0xFF in _DAMAGE else None


@contextmanager
def as_journal_faults() -> Iterator[None]:
    try:
        yield
    except (*SQLITE_ERRORS, msgspec.DecodeError) as error:
        cause = damage_in(error)
        raise JournalDamaged(cause) if cause else JournalFault(str(error)) from None
    except OSError as error:
        raise JournalFault(error.strerror) from None


@contextmanager
def blaming_header(path: Path) -> Iterator[None]:
    """Tell a file that is read-only from one whose damaged header makes SQLite treat it so."""
    try:
        yield
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode == sqlite3.SQLITE_READONLY:
            with path.open("rb") as file:
                if file.read(_WRITE_VERSION_AT + 1)[_WRITE_VERSION_AT:] > _NEWEST_WRITE_VERSION:
                    raise JournalDamaged("its header forbids writing") from None
        raise


@contextmanager
def unless_damaged() -> Iterator[None]:
    """Leave the block quietly if it meets damage. A disk that cannot be used is still a `JournalFault`."""
    with suppress(JournalDamaged), as_journal_faults():
        yield
