"""What the monitor reads of a table's messages.

Only the fields that it uses are decoded, and others are ignored, so that a newer table can add some. Every
number has bounds, so that nothing which decodes can overflow the database.
"""

from typing import Annotated, Any, NamedTuple, TypeVar

import msgspec
from msgspec import Meta, Raw, Struct

from controller.messages.envelope import TYPE_PREFIX
from controller.money import MOST_CENTS
from controller.mqtt import topics
from controller.poker.cards import Card

LONGEST_MESSAGE = 128 * 1024
LONGEST_TABLE_ID = 128
# The largest whole number that every JSON reader keeps exactly.
MOST_SEQ = 2**53 - 1
_MOST_EARLIER = 100
_MOST_LOST = 20
# The lists of people, as both `inventory` and `faults` name them.
ROSTERS = ("supervisors", "dealers")

Name = Annotated[str, Meta(max_length=200)]
JournalId = Annotated[str, Meta(min_length=1, max_length=128)]
Number = Annotated[int, Meta(ge=0, le=MOST_SEQ)]
# The first and the last of some events.
Span = tuple[Number, Number]
# What the page draws one by one.
Few = Annotated[int, Meta(ge=0, le=120)]
Stake = Annotated[int, Meta(ge=0, le=MOST_CENTS)]
Net = Annotated[int, Meta(ge=-(10**16), le=10**16)]

# A seat and a spot.
Position = tuple[int, str]

_SHORT = Meta(max_length=100)

_T = TypeVar("_T")


class Rejected(Exception):
    """A message that cannot be used. `reason` is the label under which it is counted."""

    def __init__(self, reason: str) -> None:
        super().__init__(reason)
        self.reason = reason


class Head(Struct, frozen=True):
    """An envelope, with its data left as bytes."""

    source: str
    type: Name
    time: Name
    journal: JournalId
    seq: Annotated[int, Meta(ge=1, le=MOST_SEQ)]
    prev: Name
    data: Raw
    clocksynced: bool = False
    # A table from before release 2.0.0 sends none.
    start: Name = ""

    @property
    def name(self) -> str:
        return self.type.removeprefix(TYPE_PREFIX)


class Arrival(NamedTuple):
    table_id: str
    head: Head
    body: bytes
    replayed: bool


class Wager(Struct, frozen=True):
    seat: Number
    spot: Name
    stake_cents: Stake | None
    outcome: Name
    net_cents: Net | None
    odds: Number | None = None
    hand: Name | None = None
    commission_cents: Net = 0
    capped: bool = False
    prize: Name | None = None
    stake_source: Name | None = None
    outside_limits: bool = False
    keyed: bool = False
    during_outage: bool = False

    @property
    def position(self) -> Position:
        return self.seat, self.spot


class LockedWager(Struct, frozen=True):
    seat: Number
    spot: Name
    stake_cents: Stake | None


class Irregularity(Struct, frozen=True):
    kind: Name
    seat: Number | None = None
    ruling: Name | None = None
    by: str | None = None


class MaxPayout(Struct, frozen=True):
    cents: Number
    scope: Name = "seat"
    # None if it covers every wager.
    spots: list[Name] | None = None
    table_cents: Number | None = None


class Started(Struct, frozen=True):
    round: Number
    game: Name = ""
    dealer: str | None = None
    wagers: Annotated[list[LockedWager], Meta(max_length=200)] = []
    paytables: dict[Name, Name] = {}
    labels: dict[Name, Name] = {}
    terms: dict[Name, Raw] = {}
    options: dict[Name, Raw] = {}
    rules_version: Number = 1
    max_payout: MaxPayout | None = None


class Finished(Struct, frozen=True):
    round: Number
    game: Name
    status: Name
    currency: Name
    wagers: Annotated[list[Wager], Meta(max_length=200)]
    cards: dict[str, list[Card]] = {}
    irregularities: list[Irregularity] = []
    dealer: str | None = None
    deck: str | None = None
    # Whatever the game's forms took, such as dice.
    entries: Raw = Raw(b"null")
    cards_confirmed: bool | None = None
    winner: Name | None = None
    shoe: Number | None = None

    @property
    def never_began(self) -> bool:
        """Whether the round ended before any card can have left the shoe."""
        return not (self.cards or self.irregularities)

    def wager(self, position: Position) -> Wager | None:
        return next((wager for wager in self.wagers if wager.position == position), None)

    def flagged(self, *kinds: str) -> bool:
        return any(flag.kind in kinds for flag in self.irregularities)


class Correction(Struct, frozen=True):
    round: Number
    seat: Number
    spot: Name
    net_cents: Net
    reason: str = ""
    by: str = ""
    stake_cents: Stake | None = None
    outcome: Name | None = None


class RulingMade(Struct, frozen=True):
    round: Number
    ruling: Name
    seat: Number | None = None
    by: str | None = None
    reason: str | None = None


class Change(Struct, frozen=True):
    old: dict[str, Any]
    new: dict[str, Any]
    by: str | None = None


class InRound(Struct, frozen=True):
    round: Number
    round_id: Annotated[str, Meta(max_length=400)] = ""


class Flag(Struct, frozen=True):
    kind: Name
    message: str = ""
    round: Number | None = None


class DeviceChange(Struct, frozen=True):
    device: Name
    online: bool


class DeckCount(Struct, frozen=True):
    expected: Number
    actual: Number
    correct: bool = True
    round: Number | None = None


class ShoeEnd(Struct, frozen=True):
    shoe: Number
    coups: Number = 0
    burned: Annotated[list[Card], Meta(max_length=1000)] = []
    discarded: Annotated[list[Card], Meta(max_length=1000)] = []


class StaffChange(Struct, frozen=True):
    by: Name
    old: Annotated[list[Name], Meta(max_length=1000)]
    new: Annotated[list[Name], Meta(max_length=1000)]
    role: Name = "supervisor"
    pins_reset: list[Name] = []
    left_out: Number = 0


class Status(Struct, frozen=True):
    online: bool


class Clock(Struct, frozen=True):
    time: Name = ""
    synced: bool = True


class EventRange(Struct, frozen=True):
    """The events of one journal that a table can send again."""

    journal: JournalId
    seq: Number
    first_seq: Number = 1
    lost: list[Span] = []
    digest: Name = ""


class Disk(Struct, frozen=True):
    free_bytes: Number
    low: bool = False


class Inventory(Struct, frozen=True):
    game: Name
    currency: Name = ""
    paytables: Annotated[dict[Name, str], _SHORT] = {}
    digests: Annotated[dict[Name, Name], _SHORT] = {}
    table_limits: Annotated[dict[Name, tuple[Number, Number]], _SHORT] = {}
    supervisors: list[Name] = []
    dealers: list[Name] = []
    certificates: Annotated[dict[Name, Name], _SHORT] = {}


class Report(Struct, frozen=True):
    """The part of `health` that the fleet shows."""

    version: Name
    clock: Clock
    disk: Disk | None
    inventory: Inventory | None
    # Why a list of people cannot be read.
    faults: dict[Name, str] = {}


class Health(Struct, frozen=True):
    journal: JournalId
    seq: Number
    first_seq: Number = 1
    start: Name = ""
    version: Name = ""
    devices: dict[Name, bool] = {}
    clock: Clock = Clock()
    faults: dict[Name, str] = {}
    console_url: str | None = None
    digest: Name = ""
    lost: list[Span] = []
    earlier: list[EventRange] = []
    # These are read apart, so that a fault in them cannot stop the search for missing events.
    disk: Raw = Raw(b"null")
    inventory: Raw = Raw(b"null")

    @property
    def report(self) -> Report:
        disk, inventory = _or_none(self.disk, Disk), _or_none(self.inventory, Inventory)
        faults = {part: cause for part, cause in self.faults.items() if part in ROSTERS}
        return Report(self.version, self.clock, disk, inventory, faults)

    @property
    def ranges(self) -> list[EventRange]:
        """The journal in use, and then the earlier ones."""
        told = (
            EventRange(self.journal, self.seq, self.first_seq, self.lost, self.digest),
            *self.earlier[-_MOST_EARLIER:],
        )
        return [msgspec.structs.replace(each, lost=each.lost[-_MOST_LOST:]) for each in told]


class Chip(Struct, frozen=True):
    seat: int


class Shoe(Struct, frozen=True):
    number: Number
    coups: list[Name] = []


class Display(Struct, frozen=True):
    title: Name = ""
    currency: Name = ""
    step: Name = ""
    seats: Few = 0
    places: dict[Name, tuple[Few, Few]] = {}
    limits: dict[Name, tuple[Number, Number]] = {}
    chips: list[Chip] = []
    dealer: str | None = None
    flags: list[Flag] = []
    shoe: Shoe | None = None


class State(Struct, frozen=True):
    phase: Name
    held: bool
    game: Name = ""
    round: Number | None = None
    devices: dict[Name, bool] = {}
    # It is private to each release, so a table of another version still gets a tile without it.
    display: Raw = Raw(b"{}")


def decode(payload: bytes | Raw, kind: type[_T]) -> _T:
    try:
        return msgspec.json.decode(payload, type=kind)
    except (ValueError, msgspec.DecodeError, RecursionError):
        raise Rejected("malformed") from None


def _or_none(payload: Raw, kind: type[_T]) -> _T | None:
    try:
        return decode(payload, kind)
    except Rejected:
        return None


def address(prefix: str, topic: str, payload: bytes) -> topics.Topic:
    parts = topics.parse(prefix, topic)
    if parts is None or len(parts.table_id) > LONGEST_TABLE_ID:
        raise Rejected("unknown_topic")
    if len(payload) > LONGEST_MESSAGE:
        raise Rejected("oversized")
    return parts


def read_event(topic: topics.Topic, body: bytes) -> Arrival:
    """Decodes an event. It must agree with its topic, since that is all that the broker's ACL checks."""
    head = decode(body, Head)
    replayed = topic.leaf == topics.REPLAY
    if head.source != f"/tables/{topic.table_id}":
        raise Rejected("misaddressed")
    if not head.type.startswith(TYPE_PREFIX) or not (replayed or head.name == topic.event):
        raise Rejected("misaddressed")
    return Arrival(topic.table_id, head, body, replayed)
