"""Events as CloudEvents bytes, each chained to the one before by its hash."""

import hashlib
import time
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any

import msgspec

from controller.table.events import Event

TYPE_PREFIX = "casino.table."
_LONGEST_WORDS = 2000


class Envelope(msgspec.Struct, frozen=True, kw_only=True):
    specversion: str = "1.0"
    id: str
    source: str
    type: str
    time: str
    journal: str
    seq: int
    prev: str
    clocksynced: bool
    data: dict[str, Any]


class _Sealed(Envelope, frozen=True, kw_only=True):
    data: msgspec.Raw  # type: ignore[assignment]


def digest(body: bytes) -> str:
    return hashlib.sha256(body).hexdigest()


def round_id(journal: str, number: int | None) -> str | None:
    return None if number is None else f"{journal}-r{number}"


def wall_ms() -> int:
    return time.time_ns() // 1_000_000


@lru_cache(maxsize=1)  # The events of one input share their time.
def timestamp(epoch_ms: int) -> str:
    moment = datetime.fromtimestamp(epoch_ms / 1000, UTC)
    return moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")


def event_data(event: Event, journal: str) -> dict[str, Any]:
    data: dict[str, Any] = msgspec.to_builtins(event)
    if "message" in data:  # It may quote a file, a path or a library's complaint.
        data["message"] = data["message"][:_LONGEST_WORDS].encode(errors="replace").decode()
    if "round" in data:
        return {"round": data["round"], "round_id": round_id(journal, data["round"]), **data}
    return data


def event_json(event: Event, journal: str) -> bytes:
    """`event_data` as JSON. A round's cards and wagers are many, so they are not copied on the way."""
    number = getattr(event, "round", None)
    if number is None or hasattr(event, "message"):
        return msgspec.json.encode(event_data(event, journal))
    # Every event that has a round has it as its first field.
    first, comma, rest = msgspec.json.encode(event).partition(b",")
    return b'%b,"round_id":%b%b%b' % (first, msgspec.json.encode(round_id(journal, number)), comma, rest)


class Chain(msgspec.Struct):
    """The end of a journal's chain: `seq` and `head` are its last event's number and digest."""

    table: str
    journal: str
    seq: int = 0
    head: str = ""

    def seal(self, event: Event, epoch_ms: int, *, clock_synced: bool) -> bytes:
        self.seq += 1
        body = msgspec.json.encode(
            _Sealed(
                id=f"{self.journal}-{self.seq}",
                source=f"/tables/{self.table}",
                type=TYPE_PREFIX + event.name,
                time=timestamp(epoch_ms),
                journal=self.journal,
                seq=self.seq,
                prev=self.head,
                clocksynced=clock_synced,
                data=msgspec.Raw(event_json(event, self.journal)),
            )
        )
        self.head = digest(body)
        return body
