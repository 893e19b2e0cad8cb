"""Reads both files through at each start and daily, to find damage while the tables hold the events."""

import threading
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import Any, Self

from controller.files.salvage import SQLITE_ERRORS
from controller.floor.store.alerts import ALERTS
from controller.floor.store.connection import Damage, Files, Table
from controller.floor.store.database import Database, Read
from controller.floor.store.events import EVENTS
from controller.floor.store.seals import SEALS

_ROWS_IN_A_STEP = 2000
_BETWEEN_STEPS_S = 1.0
_BETWEEN_PATROLS_S = 24 * 3600.0


class Patrol:
    """A thread, started by `with`. What it finds, the database notes and the collector mends."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._stopping = threading.Event()

    def __enter__(self) -> Self:
        threading.Thread(target=self._run, name="patrol", daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stopping.set()

    def _run(self) -> None:
        while True:
            with suppress(*SQLITE_ERRORS, OSError):
                for _ in steps(self._database.read):
                    if self._stopping.wait(_BETWEEN_STEPS_S):
                        return
            if self._stopping.wait(_BETWEEN_PATROLS_S):
                return


def steps(read: Read) -> Iterator[None]:
    """Make one patrol, newest rows first. It yields wherever it could rest."""
    read(_check_structure)
    tables: tuple[Table[Any], ...] = (EVENTS, SEALS, ALERTS)
    for table in tables:
        before = 2**63 - 1
        while len(rows := read(partial(_rows_before, table, before))) == _ROWS_IN_A_STEP:
            before = rows[-1].id
            yield


def _check_structure(files: Files) -> None:
    """Look for rows that a damaged page or index hides, which no checksum can show."""
    for db in files:
        if (verdict := db.value("PRAGMA integrity_check(1)")) != "ok":
            raise Damage(db, verdict)


def _rows_before(table: Table[Any], id: int, files: Files) -> list[Any]:
    return table.select(files.record, f"WHERE id < ? ORDER BY id DESC LIMIT {_ROWS_IN_A_STEP}", id)
