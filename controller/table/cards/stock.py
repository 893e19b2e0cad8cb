"""Where a table's cards come from, and what that asks of play.

Poker takes a freshly shuffled deck for each round, and baccarat a shoe that lasts for many. All that differs
between the two is behind this interface, so the rest of the table need not know which it has.
"""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, ClassVar, NamedTuple

from controller.errors import Refusal
from controller.poker.cards import Card
from controller.table.events import Cards
from controller.table.inputs import Draw, Rule, Ruling, ShoeInput
from controller.table.irregularities import Flag, Kind
from controller.table.screen.view import ShoeView

if TYPE_CHECKING:
    from controller.table.round import Round


class Left(NamedTuple):
    """The cards that have not been drawn. If a drawn one was never read, `cards` has more than `size`."""

    cards: Counter[Card]
    size: int
    is_one_deck: bool


class Stock(ABC):
    to_start: ClassVar[str] = "Advance to lock the bets."
    # The most cards that one round can draw.
    most_cards: int
    # What a count between rounds should come to, if the screen may say so.
    shown_size: int | None = None

    @property
    @abstractmethod
    def after_a_slip(self) -> str:
        """What the dealer does about the cards after a void or a stray card, as a sentence."""

    @property
    def bar_to_starting(self) -> Refusal | None:
        return None

    @abstractmethod
    def take(self, input: ShoeInput, round: "Round | None") -> None: ...

    def take_idle_card(self, draw: Draw) -> bool:
        """A card that starts no round. False if it should not have been drawn."""
        return False

    def cards_for(self, round: "Round", draw: Draw) -> Sequence[Draw]:
        """What a draw adds to the round."""
        return [draw]

    def next_place(self, round: "Round") -> str | None:
        """Where the next card that is drawn goes."""
        return round.cards.next_place

    @abstractmethod
    def faults(self, round: "Round", position: int, deck: str | None) -> Iterator[Flag]:
        """What is wrong with the card at that position, which has just been drawn or identified."""

    @abstractmethod
    def rulings(self, round: "Round", kind: Kind) -> Sequence[Ruling]:
        """What may answer a flag that is raised now."""

    @abstractmethod
    def answered_by(self, round: "Round", ruling: Ruling) -> list[Flag]:
        """The flags that `discard` or `carry` would answer. With none, that ruling is not allowed."""

    @abstractmethod
    def set_aside(self, round: "Round", rule: Rule) -> None:
        """Carry out `discard` or `carry`."""

    def discardable(self, round: "Round") -> dict[int, int]:
        """If `discard` can choose, each card's number in its deal gives its position in the round."""
        return {}

    @abstractmethod
    def left(self, round: "Round | None") -> Left: ...

    @abstractmethod
    def can_count_by_hand(self, round: "Round | None") -> bool: ...

    def has_stub(self, round: "Round | None") -> bool:
        """Whether there are undrawn cards that the dealer could count now."""
        return self.can_count_by_hand(round)

    def counted_through_shoe(self, round: "Round | None") -> None:  # noqa: B027
        """A card has been drawn for a count."""

    def public_cards(self, round: "Round") -> Cards:
        """What the round's result gives."""
        return round.cards.by_place()

    def finish(self, round: "Round", *, void: bool) -> None:  # noqa: B027
        """The round's result has been told."""

    def view(self, round: "Round | None") -> ShoeView | None:
        return None
