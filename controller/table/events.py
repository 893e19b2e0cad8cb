"""What a table tells the floor. Field names are the wire format: add to them, never rename."""

from typing import Any, ClassVar, Literal

from msgspec import Struct, field

from controller.games.declaring.wagers import Outcome
from controller.poker.cards import Card
from controller.poker.ranking import Hand

Cards = dict[str, list[Card]]
Status = Literal["complete", "void", "partly_void"]
# Who gave a stake: a sensor, a person before the cards or after the first of them, or another stake.
StakeSource = Literal["sensor", "keyed", "late", "implied"]


class LockedWager(Struct, frozen=True, omit_defaults=True):
    seat: int
    spot: str
    stake_cents: int | None
    keyed: bool = False
    stake_source: StakeSource | None = None
    outside_limits: bool = False


class SettledWager(Struct, frozen=True, omit_defaults=True):
    seat: int
    spot: str
    stake_cents: int | None
    outcome: Outcome
    odds: int | None
    hand: Hand | None
    net_cents: int | None
    dealer_hand: Hand | None = None
    commission_cents: int = 0
    capped: bool = False
    keyed: bool = False
    # In words, such as "3 to 2", where `odds` cannot say it.
    prize: str | None = None
    stake_source: StakeSource | None = None
    outside_limits: bool = False
    # It was keyed while its sensor was offline or turned off.
    during_outage: bool = False
    # Its chip was taken after the lock, so the dealer hands over the net and the stake.
    collected: bool = False

    @property
    def handed_over_cents(self) -> int | None:
        """What the dealer pays for a win. A collected stake is in the tray, and is not kept back twice."""
        return None if self.net_cents is None else self.net_cents + (self.stake_cents or 0) * self.collected


class Irregularity(Struct, frozen=True, omit_defaults=True):
    kind: str
    seat: int | None
    ruling: str | None
    by: str | None
    count: int = 1


class Event(Struct, frozen=True, omit_defaults=True):
    name: ClassVar[str]


class ControllerStarted(Event, frozen=True):
    name = "controller-started"
    version: str
    config_digest: str


class DeviceChanged(Event, frozen=True):
    name = "device-changed"
    device: str
    online: bool
    count: int = 1


class RoundStarted(Event, frozen=True):
    name = "round-started"
    round: int
    game: str
    rules_version: int
    currency: str
    dealer: str | None
    seats: list[int]
    wagers: list[LockedWager]
    paytables: dict[str, str]
    # What the felt calls each spot.
    labels: dict[str, str] = field(default_factory=dict)
    # For each side bet in play that is not built in, its file, from which the floor counts its odds.
    terms: dict[str, Any] = field(default_factory=dict)
    # The `[game]` keys, apart from those that name a file.
    options: dict[str, Any] = field(default_factory=dict)
    # The maximum payout, if there is one, since a side bet's odds do not hold where it could cut a win.
    max_payout: dict[str, Any] | None = None


class CardsShown(Event, frozen=True):
    name = "cards-shown"
    round: int
    cards: Cards


class WagersSettled(Event, frozen=True):
    name = "wagers-settled"
    round: int
    stage: str
    wagers: list[SettledWager]


class IrregularityFlagged(Event, frozen=True):
    name = "irregularity-flagged"
    round: int | None
    kind: str
    message: str
    rulings: list[str]
    seat: int | None = None
    expected: int | None = None
    actual: int | None = None


class RulingMade(Event, frozen=True):
    name = "ruling-made"
    round: int
    ruling: str
    seat: int | None
    by: str
    reason: str | None
    # Which card of its deal was discarded, if the ruling named one.
    number: int | None = None


class StakeChanged(Event, frozen=True):
    """`old` and `new` are in cents."""

    name = "stake-changed"
    round: int
    seat: int
    spot: str
    old: int | None
    new: int
    by: str
    reason: str


class PrizeAwarded(Event, frozen=True):
    name = "prize-awarded"
    round: int
    seat: int
    spot: str
    prize_cents: int
    by: str


class EntryChanged(Event, frozen=True):
    """`old` and `new` are as in the `entries` of a finished round."""

    name = "entry-changed"
    round: int
    old: dict[str, Any]
    new: dict[str, Any]
    by: str


class InputRefused(Event, frozen=True):
    name = "input-refused"
    reason: str
    message: str
    count: int = 1


class _Change(Event, frozen=True):
    by: str
    old: Any
    new: Any


class TableOpened(_Change, frozen=True):
    name = "table-opened"


class TableClosed(_Change, frozen=True):
    name = "table-closed"


class DealerChanged(_Change, frozen=True):
    name = "dealer-changed"


class SettingsChanged(_Change, frozen=True):
    """`old` and `new` map the dotted name of each changed setting to its value."""

    name = "settings-changed"
    # Limits in the file that are not in force, because others were set at the table.
    overridden: list[str] = field(default_factory=list)


class SupervisorsChanged(_Change, frozen=True):
    """`old` and `new` list the names of the supervisors, or of the dealers, as `role` says."""

    name = "supervisors-changed"
    role: str
    pins_reset: list[str]
    # How many names the longer list had no room for.
    left_out: int = 0


class DeckCounted(Event, frozen=True):
    """A stub count names its round and no card: the cards that it lacks are that round's hidden ones."""

    name = "deck-counted"
    round: int | None
    expected: int
    actual: int
    correct: bool
    missing: list[Card] | None
    doubled: list[Card] | None


class RoundCorrected(Event, frozen=True):
    name = "round-corrected"
    round: int
    seat: int
    spot: str
    net_cents: int
    reason: str
    by: str
    # The true stake. With it, the wager may be one that the round lacks.
    stake_cents: int | None = None
    # `void` takes the wager back, as one that was never made.
    outcome: Outcome | None = None


class RoundFinished(Event, frozen=True):
    name = "round-finished"
    round: int
    game: str
    status: Status
    currency: str
    dealer: str | None
    deck: str | None
    cards: Cards
    wagers: list[SettledWager]
    irregularities: list[Irregularity]
    entries: dict[str, Any] | None = None
    # Only from a table with antennas: whether every card that was judged was seen at its place.
    cards_confirmed: bool | None = None
    # Only from a game that is dealt from a shoe. A void round has no winner.
    winner: str | None = None
    shoe: int | None = None


class ShoeStarted(Event, frozen=True):
    """`burn` is how many cards are to be burned, face down."""

    name = "shoe-started"
    shoe: int
    decks: int
    first_card: Card | None
    burn: int


class ShoeFinished(Event, frozen=True):
    """It gives the cards that were hidden while the shoe lasted."""

    name = "shoe-finished"
    shoe: int
    coups: int
    burned: list[Card]
    discarded: list[Card]


class AlertRaised(Event, frozen=True):
    """Trouble with the controller itself, outside any round."""

    name = "alert-raised"
    kind: Literal[
        "wrong_pins",
        "disk_low",
        "journal_fault",
        "journal_damaged",
        "journal_replaced",
        "round_lost",
        "reload_failed",
    ]
    message: str


EVENTS: dict[str, type[Event]] = {
    kind.name: kind
    for kind in (
        ControllerStarted,
        DeviceChanged,
        RoundStarted,
        CardsShown,
        WagersSettled,
        IrregularityFlagged,
        RulingMade,
        StakeChanged,
        PrizeAwarded,
        EntryChanged,
        InputRefused,
        TableOpened,
        TableClosed,
        DealerChanged,
        SettingsChanged,
        SupervisorsChanged,
        DeckCounted,
        RoundCorrected,
        RoundFinished,
        ShoeStarted,
        ShoeFinished,
        AlertRaised,
    )
}
