"""The stored events, in the order of their arrival. Each is the very bytes that came, compressed."""

import zlib
from contextlib import suppress
from enum import IntEnum
from typing import NamedTuple

from controller.floor.clocks import Moment, moment_of
from controller.floor.messages import Head, InRound, Rejected, decode
from controller.floor.store.connection import Connection, Table
from controller.messages.envelope import round_id
from controller.table.events import RoundCorrected


class Origin(IntEnum):
    LIVE = 0
    RESENT = 1
    # It came from an older file of the monitor's, and its alerts came with it.
    COPIED = 2


class Stored(NamedTuple):
    id: int
    stream: int
    seq: int
    # The start of the table's process. It is empty before release 2.0.0, and `~2` or so in a later history
    # that the monitor of 1.1.0 stored.
    start: str
    digest: str
    origin: int
    received_ms: int
    # When it happened, if the table's clock could not be trusted. The bytes alone cannot tell that later.
    estimate_ms: int | None
    # The ID that the monitor of 1.1.0 gave to its round, in a later history.
    old_round_id: str | None
    packed: bytes

    @property
    def body(self) -> bytes:
        return zlib.decompress(self.packed)

    @property
    def head(self) -> Head:
        return decode(self.body, Head)

    def moment(self, head: Head) -> Moment:
        if self.estimate_ms is None:
            return moment_of(head, self.received_ms, None)
        return Moment(self.estimate_ms, estimated=True)

    def round(self, head: Head) -> InRound | None:
        """Gives the number and the ID of the round that the event names, if it names one."""
        with suppress(Rejected):
            told = decode(head.data, InRound)
            id = self.old_round_id or told.round_id or round_id(head.journal, told.round, head.start)
            return InRound(told.round, str(id))
        return None


# A rival has the ID of an event that came before it, and other bytes. It is kept, and nothing reads it.
EVENTS, RIVALS = Table("events", Stored), Table("rivals", Stored)
# This bounds a search for the round in play.
_LONGEST_WALK = 500


def get(record: Connection, id: int | None) -> Stored | None:
    return EVENTS.first(record, "WHERE id = ?", id)


def numbered(record: Connection, stream: int, seq: int) -> list[Stored]:
    """Gives one event for each history of the journal that has this number, in the order of arrival."""
    return EVENTS.select(record, "WHERE stream = ? AND seq = ? ORDER BY id", stream, seq)


def with_hash(record: Connection, stream: int, seq: int, digest: str) -> Stored | None:
    """Finds an event by its number and hash. An empty hash, as in the `health` of 1.0.0, matches any."""
    return next((each for each in numbered(record, stream, seq) if digest in ("", each.digest)), None)


def round_in_play(record: Connection, event: Stored | None) -> InRound | None:
    """Gives the last round that had begun by this event, as far back as the chain is whole."""
    for _ in range(_LONGEST_WALK):
        if event is None:
            break
        head = event.head
        if head.name != RoundCorrected.name and (round := event.round(head)):
            return round
        event = with_hash(record, event.stream, event.seq - 1, head.prev)
    return None
