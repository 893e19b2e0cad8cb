"""What the dealer enters in a round because no device can see it."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from controller.poker.cards import Card


@dataclass(frozen=True)
class Dice:
    total: int


@dataclass(frozen=True)
class SetHand:
    seat: int | None  # None is the dealer.
    low: tuple[Card, ...] | None  # None is the house way.
    by: str


Entry = Dice | SetHand


@dataclass(frozen=True)
class Sight:
    """All that a form may know. It has no hidden card, so neither has any refusal."""

    live_seats: Sequence[int]
    face_up: Mapping[str, Sequence[Card]]


class Form(ABC):
    takes: ClassVar[type[Entry]]

    def __init__(self, options: Any) -> None:
        self.options = options

    @abstractmethod
    def enter(self, entry: Any, sight: Sight) -> None:
        """Record an entry of the type that the form `takes`, or raise a Refusal."""

    @abstractmethod
    def missing(self, sight: Sight) -> str | None:
        """What the dealer has yet to enter, as a prompt."""

    @abstractmethod
    def summary(self, sight: Sight) -> dict[str, Any]:
        """What has been entered, for the screen and the round's record."""

    @property
    def lot(self) -> int | None:
        """The highest number to draw at random, if the form waits for a draw and not for the dealer."""
        return None
