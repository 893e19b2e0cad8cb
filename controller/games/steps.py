"""The parts that a game is made of. One step is one phase of a round."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from functools import cached_property
from typing import Annotated, Any, TypeVar

from msgspec import Meta, Struct

from controller.games.forms import Form
from controller.games.paytables import PayTable
from controller.games.places import seat_place
from controller.games.wagers import Spot, Verdict
from controller.poker.cards import DECK, Card
from controller.poker.ranking import Ranking, describe

_Form = TypeVar("_Form", bound=Form)


class Options(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """The `[game]` keys that every game has. A game with more subclasses it."""

    burn: dict[str, Annotated[int, Meta(ge=0, le=4)]] = {}


@dataclass(frozen=True)
class Setup:
    """What a deal plan or a settlement knows of its round, apart from the cards."""

    seats: Sequence[int]
    packets: bool
    options: Any
    paytables: Mapping[str, PayTable]
    forms: Mapping[type[Form], Form]

    def form(self, kind: type[_Form]) -> _Form:
        form = self.forms[kind]
        assert isinstance(form, kind)
        return form

    @property
    def seat_places(self) -> list[str]:
        return [seat_place(seat) for seat in self.seats]

    def hands(self, places: Sequence[str], size: int) -> list[str]:
        """The plan that gives `size` cards to each place, in the table's deal style."""
        return [place for place in places for _ in range(size)] if self.packets else list(places) * size


class Showdown:
    """The cards, as a settlement reads them. Exactly the places that it reads are turned face up."""

    def __init__(self, setup: Setup, cards: Mapping[str, Sequence[Card]]) -> None:
        self.setup = setup
        self.used: list[str] = []
        self.captions: dict[str, str] = {}
        self._cards = cards

    def cards(self, *places: str) -> list[Card]:
        self.used += [place for place in places if place not in self.used]
        return [card for place in places for card in self._cards[place]]

    def rank(self, ranker: Callable[[Sequence[Card]], Ranking], place: str, *shared: str) -> Ranking:
        """Rank a place's cards with any shared ones, and caption the place with its hand."""
        ranking = ranker(self.cards(place, *shared))
        self.captions[place] = describe(ranking)
        return ranking


@dataclass(frozen=True)
class Step:
    phase: str
    _: KW_ONLY
    # Turned face up on leaving the step; for a Settle, on entering it.
    shows: tuple[str, ...] = ()
    # A run of steps with the same stage here is skipped whole if no wager of that stage is live.
    only_for: str | None = None
    prompt: str = ""


@dataclass(frozen=True)
class Bet(Step):
    pass


@dataclass(frozen=True)
class Deal(Step):
    plan: Callable[[Setup], list[str]]
    burn: str = "deal"
    upcard: str | None = None


@dataclass(frozen=True)
class Decide(Step):
    spot: str
    times_ante: tuple[int, int] | None


@dataclass(frozen=True)
class Pause(Step):
    action: str


@dataclass(frozen=True)
class Enter(Step):
    form: type[Form]
    closes_itself: bool = False


@dataclass(frozen=True)
class Settle(Step):
    stage: str
    # Called for each seat, with the spots on which it has live wagers of this stage.
    settle: Callable[[Showdown, int, Collection[str]], Iterable[Verdict]]
    all_takes_first: bool = False


@dataclass(frozen=True, kw_only=True)
class Game:
    name: str
    title: str
    # From the player outwards, which is the order in which they are paid.
    spots: tuple[Spot, ...]
    antes: tuple[str, ...]
    steps: tuple[Step, ...]
    # The family of each key under `[paytables]`.
    paytables: Mapping[str, str] = field(default_factory=dict)
    # Lines that pay with no spot of their own.
    bonuses: tuple[str, ...] = ()
    options: type[Options] = Options
    deck: tuple[Card, ...] = DECK
    most_seats: int = 7
    max_payout_cents: int | None = None

    @cached_property
    def spot(self) -> Mapping[str, Spot]:
        return {spot.name: spot for spot in self.spots}

    @cached_property
    def decisions(self) -> Mapping[str, Decide]:
        return {step.spot: step for step in self.steps if isinstance(step, Decide)}

    @cached_property
    def limit_keys(self) -> Sequence[str]:
        return list(dict.fromkeys(key for spot in self.spots for key in (spot.limit_group, spot.name) if key))
