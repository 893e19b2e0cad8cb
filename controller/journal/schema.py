"""The journal's tables, and the steps that bring an older journal up to date."""

import sqlite3
from collections.abc import Sequence
from pathlib import Path

from controller.errors import UserError
from controller.files.migrations import apply_steps, known_format, stated_format
from controller.journal.faults import JournalDamaged, JournalFault

ARCHIVE = "archive"
# No release will have so many formats, so a larger number is damage.
_MOST_FORMATS = 255

# Step n takes a journal from version n to n + 1. A released step is never edited: add another.
MIGRATIONS: Sequence[str] = (
    """
    CREATE TABLE head (             -- one row
        journal TEXT NOT NULL,
        table_id TEXT NOT NULL,
        seq INTEGER NOT NULL,       -- the newest event
        digest TEXT NOT NULL,       -- of that event, so that a journal cut short is noticed
        delivered INTEGER NOT NULL, -- the broker has acknowledged every event up to here
        first_seq INTEGER NOT NULL, -- what came before these two was pruned
        first_round INTEGER NOT NULL,
        shift BLOB NOT NULL,
        settings BLOB
    );
    CREATE TABLE events (
        seq INTEGER PRIMARY KEY,
        name TEXT NOT NULL,
        round INTEGER,
        body BLOB NOT NULL          -- the very bytes that are published
    );
    CREATE INDEX corrections ON events (round) WHERE name = 'round-corrected';
    CREATE TABLE rounds (
        number INTEGER PRIMARY KEY,
        started_ms INTEGER NOT NULL,
        first_seq INTEGER NOT NULL,
        finished_ms INTEGER,        -- these two are null while the round is open
        last_seq INTEGER,
        digest TEXT NOT NULL,       -- of the opening, and once the round is over of its inputs too
        opening BLOB NOT NULL
    );
    CREATE TABLE inputs (
        round INTEGER NOT NULL,
        n INTEGER NOT NULL,
        at_ms INTEGER NOT NULL,
        epoch_ms INTEGER NOT NULL,
        line TEXT NOT NULL,         -- in the script language
        by TEXT NOT NULL,
        crc INTEGER NOT NULL,       -- of the four columns above
        PRIMARY KEY (round, n)
    ) WITHOUT ROWID;
    """,
)


def journal_path(data_dir: Path) -> Path:
    """Give the journal's file. It has a folder of its own, which can be private whatever `data_dir` is."""
    return data_dir / "journal" / "journal.sqlite"


def version_of(db: sqlite3.Connection, path: Path) -> int:
    try:
        return known_format(db, path, MIGRATIONS)
    except UserError as too_new:
        # One flipped bit looks the same, and only a person knows whether a newer release has run here.
        cure = f"run sqlite3 on it, as its owner, with 'PRAGMA user_version = {len(MIGRATIONS)}'"
        raise UserError(f"{too_new} If there was none, its header is damaged: {cure}.") from None


def migrate(db: sqlite3.Connection, path: Path) -> None:
    stated = stated_format(db)
    has_tables = db.execute("SELECT 1 FROM sqlite_master").fetchone() is not None
    if not has_tables <= stated <= _MOST_FORMATS:
        raise JournalDamaged("the number of its format cannot be right")
    found = version_of(db, path)
    try:
        apply_steps(db, MIGRATIONS, found)
    except sqlite3.OperationalError as error:
        # Not damage: a faulty step must never have a sound journal set aside.
        raise JournalFault(str(error)) from None
