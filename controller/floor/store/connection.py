"""Reads and writes the rows of the monitor's files. SQLite checks no content, so each row has a checksum."""

import sqlite3
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Generic, NamedTuple, TypeVar

import msgspec

from controller.files.salvage import SQLITE_ERRORS

_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_CONSTRAINT)
# A damaged header or table definition can make a file seem to be read-only, or to lack a column.
_DAMAGE_EXACTLY = (sqlite3.SQLITE_ERROR, sqlite3.SQLITE_READONLY, sqlite3.SQLITE_IOERR_READ)

_Row = TypeVar("_Row", bound=NamedTuple)


class Damage(sqlite3.DatabaseError):
    """One of the monitor's files cannot be trusted."""

    def __init__(self, db: "Connection", cause: object) -> None:
        super().__init__(str(cause))
        self.in_derived = db.is_derived


def is_damage(error: Exception) -> bool:
    """Says whether the file is at fault, and not a full, busy or absent disk."""
    if (code := getattr(error, "sqlite_errorcode", None)) is None:
        # Python itself raises an OperationalError for text that is not UTF-8.
        return isinstance(error, Damage | UnicodeDecodeError | sqlite3.OperationalError)
    return code & 0xFF in _DAMAGE or code in _DAMAGE_EXACTLY


class Connection(sqlite3.Connection):
    def __init__(self, address: str, *, is_derived: bool = False) -> None:
        """`address` is a `file:` URI, or `:memory:`."""
        super().__init__(address, uri=True, isolation_level=None, timeout=1)
        self.is_derived = is_derived

    def run(self, query: str, *values: object) -> list[Any]:
        try:
            return self.execute(query, values).fetchall()
        except SQLITE_ERRORS as error:
            raise (Damage(self, error) if is_damage(error) else error) from None

    def value(self, query: str, *values: object) -> Any:
        return self.run(query, *values)[0][0]

    @contextmanager
    def transaction(self, *, synced: bool = True) -> Iterator[None]:
        """Commit the block. Unless it is `synced` a power cut may undo it, which suits a cursor's work."""
        self.run(f"PRAGMA synchronous = {'FULL' if synced else 'NORMAL'}")
        self.run("BEGIN")
        try:
            yield
            self.run("COMMIT")
        finally:
            self.rollback()


class Files(NamedTuple):
    """A connection to each of the monitor's files."""

    record: Connection
    derived: Connection


class Table(Generic[_Row]):
    """A table whose rows are tested whenever they are read. A row's fields are its columns, in order."""

    def __init__(self, name: str, row: type[_Row]) -> None:
        self.name, self._row = name, row
        self._replace = f"REPLACE INTO {name} VALUES ({'?,' * len(row._fields)}?)"

    def select(self, db: Connection, clauses: str = "", *values: object) -> list[_Row]:
        rows = []
        for columns in db.run(f"SELECT * FROM {self.name} {clauses}", *values):
            if (row := self.tested(columns)) is None:
                raise Damage(db, f"a row of {self.name} fails its checksum")
            rows.append(row)
        return rows

    def first(self, db: Connection, clauses: str = "", *values: object) -> _Row | None:
        return next(iter(self.select(db, f"{clauses} LIMIT 1", *values)), None)

    def one(self, db: Connection, clauses: str = "", *values: object) -> _Row:
        if (row := self.first(db, clauses, *values)) is None:
            raise Damage(db, f"a row of {self.name} is missing")
        return row

    def tested(self, columns: Sequence[Any]) -> _Row | None:
        return self._row._make(columns[:-1]) if _checksum(columns[:-1]) == columns[-1] else None

    def put(self, db: Connection, row: _Row) -> _Row:
        """Add the row, or replace the one with its key."""
        columns = [int(each) if isinstance(each, bool) else each for each in row]
        db.run(self._replace, *columns, _checksum(columns))
        return row

    def last_id(self, db: Connection) -> int:
        newest = self.first(db, "ORDER BY id DESC")
        return int(newest[0]) if newest else 0


def _checksum(columns: Sequence[Any]) -> int:
    return zlib.crc32(msgspec.msgpack.encode(columns))
