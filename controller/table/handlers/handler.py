"""What the table asks of the step that it is in."""

from abc import abstractmethod
from typing import ClassVar, NamedTuple

from controller.games.steps import Settle
from controller.table.counting import Count
from controller.table.inputs import Draw
from controller.table.view import StepKind


class Prompt(NamedTuple):
    text: str
    # What advance would do, in a word or two; None if it would do nothing useful.
    action: str | None = None


class Handler:
    """It is no `ABC`, whose slow `isinstance` every input would pay for. mypy checks what is abstract."""

    kind: ClassVar[StepKind]
    # While there is a count, cards go to it.
    count: Count | None = None

    @abstractmethod
    def take_card(self, draw: Draw) -> None: ...

    @property
    def is_complete(self) -> bool:
        """Whether the step can end with no advance."""
        return False

    def check_advance(self) -> None:
        """Stop an advance that must not happen, by raising a Refusal or by flagging the round."""

    def judge_ahead(self, payout: Settle) -> None:
        """Do now what can be done for the payout that comes next."""

    def take_pairs(self) -> None:
        """The antennas may have read another low hand."""

    def leave(self) -> None:
        """The step's last work. A void skips it."""

    @abstractmethod
    def prompt(self) -> Prompt: ...
