"""Journals that were set aside or archived. Each goes on sending, under its own ID, what SQLite can read."""

from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec

from controller.errors import UserError
from controller.files.salvage import open_damaged
from controller.files.text import read_bytes, replace_file
from controller.journal import records
from controller.journal.faults import JournalFault, as_journal_faults, unless_damaged
from controller.journal.folder import require_working_disk, retired_files
from controller.journal.outbox import Outbox, name_rounds
from controller.journal.records import JournalHead
from controller.journal.witnesses import Bookmark, newest_in_log, read_bookmark
from controller.messages.envelope import Envelope, digest
from controller.messages.health import EventRange
from controller.table.events import AlertRaised, RoundCorrected, RoundFinished

# A journal's name and its last round are looked for among this many of its last events.
_ENDING = 50
_MOST_SENT_BYTES = 1024 * 1024


class RetiredJournal(Outbox):
    """A journal that is only read, however damaged it is. A `JournalFault` means that its disk is failing."""

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self.head: JournalHead | None = None
        self.next_round = 1
        self._last_digest = ""
        # The rounds that it leaves without a result, in a sentence for the floor.
        self.loss: str | None = None
        try:
            with as_journal_faults():
                self._db = open_damaged(path)
                self._find_ends()
        except JournalFault:
            self.close()
            raise

    @property
    def event_range(self) -> EventRange:
        """What it can send. The floor waits for the hash that is offered, so only a proved one is given."""
        return msgspec.structs.replace(super().event_range, digest=self._last_digest)

    def close(self) -> None:
        if self._db:
            self._db.close()

    def _row(self, query: str) -> tuple[Any, ...]:
        with unless_damaged():
            return tuple(self._connection.execute(query).fetchone() or ())
        require_working_disk(self.path)
        return ()

    def _find_ends(self) -> None:
        """Find the journal's ID, events and last round, from whichever of its records can be read."""
        mark = read_bookmark(self.path)
        self._row("PRAGMA cache_size = -64")
        with suppress(msgspec.ValidationError):
            self.head = msgspec.convert(self._row(records.READ_HEAD), JournalHead, builtin_types=[bytes])
        head = self.head or JournalHead(
            mark.journal, mark.table, mark.seq, "", 0, mark.first_seq, 1, b"", None
        )
        self.id, self.table_id, self.digest = head.journal, head.table_id, head.digest
        oldest = self._row("SELECT seq FROM events ORDER BY seq LIMIT 1")
        newest = self._row("SELECT seq, CAST(body AS BLOB) FROM events ORDER BY seq DESC LIMIT 1")
        self.first_seq = max(min((head.first_seq, *oldest)), 1)
        is_last = newest and digest(newest[1] or b"") == head.digest
        self.last_seq = newest[0] if is_last else max((head.seq, *newest[:1]))
        self._take_name_from_events()
        logged = newest_in_log(self.path, self.id)
        self.last_seq = max(self.last_seq, logged.seq)
        self.delivered = max(head.delivered if head.delivered <= self.last_seq else 0, self.first_seq - 1)
        self._last_digest = self.digest if digest(self._stored(self.last_seq)) == self.digest else ""
        self._find_loss(mark, logged.round)
        if self.last_seq and not (oldest or newest or self._row("SELECT number FROM rounds LIMIT 1")):
            # Sending could name no round that `loss` does not, so it need not try each event.
            self.lost = [range(self.first_seq, self.last_seq + 1)]

    def _find_loss(self, mark: Bookmark, logged_round: int) -> None:
        """Find the next round's number, and name the rounds that the journal leaves without a result."""
        number, is_open = self._last_round()
        first_round = self.head.first_round if self.head else mark.first_round
        self.next_round = max(number + 1, logged_round + 1, mark.next_round, first_round)
        if number == 0 and not self._row("SELECT max(number) FROM rounds"):
            held = f" It held {name_rounds(first_round, self.next_round - 1)}, and perhaps an open round."
            known = held if self.next_round > first_round else ""
            self.loss = (
                f"The journal in {self.path.parent} cannot be read.{known} "
                "Any round that the floor lacks is lost, unless `sqlite3 .recover` finds it there."
            )
        elif is_open or logged_round > number:
            self.loss = (
                f"Round {max(number, logged_round)} has no result in journal {self.id[:8]}, which is no "
                "longer in use. Unless the floor has one, it is in no total: settle it by hand."
            )

    def _take_name_from_events(self) -> None:
        """Take the journal's and the table's ID from a sound event, since no hash covers the head."""
        for seq in range(self.last_seq, max(self.last_seq - _ENDING, self.first_seq - 1), -1):
            if self._is_chained(self._stored, seq):
                envelope = msgspec.json.decode(self._stored(seq), type=Envelope)
                self.id, self.table_id = envelope.journal, envelope.source.removeprefix("/tables/")
                return

    def _last_round(self) -> tuple[int, bool]:
        """Give the last round that began, or 0, and whether it is unfinished."""
        for seq in range(self.last_seq, max(self.last_seq - _ENDING, self.first_seq - 1), -1):
            if not self._is_chained(self._stored, seq):
                break
            envelope = msgspec.json.decode(self._stored(seq), type=Envelope)
            if envelope.data.get("round") and not envelope.type.endswith(RoundCorrected.name):
                return envelope.data["round"], not envelope.type.endswith(RoundFinished.name)
        row = self._row("SELECT number, last_seq IS NULL FROM rounds ORDER BY number DESC LIMIT 1")
        return (row[0], bool(row[1])) if row else (0, False)


class _Sent(msgspec.Struct):
    """The contents of `sent.json`. If that file is lost, events and alerts are only sent twice."""

    delivered: dict[str, int] = {}
    endings_told: list[str] = []


class RetiredJournals:
    """All the retired journals beside the one at `live`, and what the floor has had of each."""

    def __init__(self, live: Path, table_id: str) -> None:
        self._table_id = table_id
        self._journals: dict[Path, RetiredJournal] = {}
        self._unopened: list[Path] = []
        with suppress(OSError):
            self._unopened = retired_files(live)
        self._sent_path, self._sent = live.with_name("sent.json"), _Sent()
        with suppress(UserError, ValueError, msgspec.DecodeError):
            self._sent = msgspec.json.decode(read_bytes(self._sent_path, _MOST_SENT_BYTES), type=_Sent)
        self._saved = msgspec.json.encode(self._sent)
        self._unannounced: list[RetiredJournal] = []

    @property
    def served(self) -> list[RetiredJournal]:
        """This table's journals that have events."""
        return [each for each in self._journals.values() if each.last_seq and each.table_id == self._table_id]

    def add(self, path: Path, in_use: Outbox) -> RetiredJournal | None:
        """Serve the file to which `in_use` has just been moved. None means that it cannot be opened yet."""
        self._note_deliveries(in_use)
        self._unopened.append(path)
        self._open_the_rest()
        if journal := self._journals.get(path):
            journal.lost = journal.lost or list(in_use.lost)
        return journal

    def take_alerts(self) -> list[AlertRaised]:
        """Give what the floor has yet to hear: rounds that were left without a result, and damage."""
        self._open_the_rest()
        alerts = [journal.take_alert() for journal in self.served]
        while self._unannounced:
            journal = self._unannounced.pop(0)
            # A backup's open round may have been finished in its original.
            went_on = any(each.id == journal.id and each.last_seq > journal.last_seq for each in self.served)
            if journal.loss and not went_on and _key(journal) not in self._sent.endings_told:
                self._sent.endings_told.append(_key(journal))
                alerts.append(AlertRaised("round_lost", journal.loss))
        return [alert for alert in alerts if alert]

    def save(self) -> None:
        for journal in self.served:
            self._note_deliveries(journal)
        if (content := msgspec.json.encode(self._sent)) != self._saved:
            with suppress(UserError):
                replace_file(self._sent_path, content, private=True)
                self._saved = content

    def close(self) -> None:
        for journal in self._journals.values():
            journal.close()

    def _open_the_rest(self) -> None:
        """A file on a failing disk is left for the next call."""
        for path in list(self._unopened):
            with suppress(JournalFault):
                journal = self._journals[path] = RetiredJournal(path)
                self._unopened.remove(path)
                if (
                    journal.delivered
                    < (sent := self._sent.delivered.get(_key(journal), 0))
                    <= journal.last_seq
                ):
                    journal.delivered = sent
                if journal.table_id in (self._table_id, ""):
                    self._unannounced.append(journal)

    def _note_deliveries(self, journal: Outbox) -> None:
        if journal.id:
            key = _key(journal)
            self._sent.delivered[key] = max(journal.delivered, self._sent.delivered.get(key, 0))


def _key(journal: Outbox) -> str:
    """Name a journal in `sent.json`. A backup and its original share an ID, but may end differently."""
    return f"{journal.id or journal.path.parent.name}-{journal.last_seq}"
