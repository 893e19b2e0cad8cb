"""Pai Gow Poker, banked by the house."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from msgspec import Meta

from controller.errors import Refusal, UserError
from controller.games.forms import Dice, Form, SetHand, Sight
from controller.games.house_way import house_way
from controller.games.places import DEALER, LIVE_SEATS, STUB, name_seats, place_name, seat_place
from controller.games.steps import Bet, Deal, Enter, Game, Options, Pause, Settle, Setup, Showdown
from controller.games.wagers import MAIN, Commission, Outcome, Spot, Verdict
from controller.money import to_cents
from controller.poker.cards import DECK_WITH_JOKER, Card
from controller.poker.pai_gow import Wheel, rank_pai_gow
from controller.poker.ranking import Ranking, describe

_CLOCKWISE = [DEALER, *map(seat_place, range(1, 7))]
_HIGHEST_DICE = 18
_LEFT_OVER = 4


class _Options(Options, frozen=True, kw_only=True):
    start: Literal["dice", "random"] = "dice"
    direction: Literal["clockwise", "counterclockwise"] = "clockwise"
    wheel: Wheel = "second"
    commission_step: Annotated[float, Meta(ge=0)] = 0

    def __post_init__(self) -> None:
        try:
            to_cents(self.commission_step)
        except UserError as error:
            raise ValueError(f"commission_step: {error}") from None


class _StartingPlace(Form):
    takes = Dice
    total: int | None = None

    @property
    def lot(self) -> int | None:
        return len(_CLOCKWISE) if self.options.start == "random" and self.total is None else None

    @property
    def first(self) -> int:
        """The count runs against the clock from the dealer, who is 1."""
        assert self.total is not None
        return (1 - self.total) % len(_CLOCKWISE)

    def enter(self, entry: Dice, sight: Sight) -> None:
        if self.options.start == "random" and self.total is not None:
            raise Refusal("wrong_phase", "This table draws its start at random, and it has been drawn.")
        if not 1 <= entry.total <= _HIGHEST_DICE:
            raise Refusal("bad_entry", f"The dice cannot total {entry.total}. Enter 1 to {_HIGHEST_DICE}.")
        self.total = entry.total

    def missing(self, sight: Sight) -> str | None:
        return "Shake the dice and enter their total." if self.total is None else None

    def summary(self, sight: Sight) -> dict[str, Any]:
        return {} if self.total is None else {"dice": self.total, "start": _CLOCKWISE[self.first]}


@dataclass(frozen=True)
class _SetHand:
    low: Sequence[Card]
    high: Sequence[Card]
    low_rank: Ranking
    high_rank: Ranking
    rule: str | None
    by: str | None

    @property
    def foul(self) -> bool:
        return self.low_rank > self.high_rank

    @property
    def caption(self) -> str:
        return f"{'foul: ' if self.foul else ''}{describe(self.high_rank)} / {describe(self.low_rank)}"


class _LowHands(Form):
    takes = SetHand

    def __init__(self, options: _Options) -> None:
        super().__init__(options)
        self.hands: dict[str, _SetHand] = {}

    def _set(self, cards: Sequence[Card], low: Sequence[Card] | None, by: str | None = None) -> _SetHand:
        wheel, rule = self.options.wheel, None
        if low is None:
            setting = house_way(cards, wheel)
            low, high, rule = setting.low, setting.high, setting.rule
        else:
            high = tuple(card for card in cards if card not in low)
        return _SetHand(low, high, rank_pai_gow(low, wheel), rank_pai_gow(high, wheel), rule, by)

    def dealer(self, cards: Sequence[Card]) -> _SetHand:
        if DEALER not in self.hands:
            self.hands[DEALER] = self._set(cards, None)
        return self.hands[DEALER]

    def enter(self, entry: SetHand, sight: Sight) -> None:
        if entry.seat is not None and entry.seat not in sight.live_seats:
            raise Refusal("bad_entry", f"Seat {entry.seat} is not playing this round.")
        place = DEALER if entry.seat is None else seat_place(entry.seat)
        cards = sight.face_up[place]
        if entry.low is not None and len(set(entry.low) & set(cards)) != 2:
            whose = place_name(place).capitalize()
            raise Refusal("bad_entry", f"{whose}: the low hand must be two of {' '.join(cards)}.")
        hand = self._set(cards, entry.low, entry.by if place == DEALER else None)
        if place == DEALER and hand.foul:
            raise Refusal("bad_entry", "That would foul the dealer's hand: the low must not beat the high.")
        self.hands[place] = hand

    def missing(self, sight: Sight) -> str | None:
        unset = [seat for seat in sight.live_seats if seat_place(seat) not in self.hands]
        return f"Enter the low hand of {name_seats(unset)}, or pick house way." if unset else None

    def summary(self, sight: Sight) -> dict[str, Any]:
        self.dealer(sight.face_up[DEALER])
        return {
            "hands": {
                place: {
                    "low": list(hand.low),
                    "high": list(hand.high),
                    "foul": hand.foul,
                    "rule": hand.rule,
                    "by": hand.by,
                }
                for place, hand in self.hands.items()
            }
        }


def _seven_hands_and_stub(setup: Setup) -> list[str]:
    first = setup.form(_StartingPlace).first
    turn = 1 if setup.options.direction == "clockwise" else -1
    places = [_CLOCKWISE[(first + turn * step) % len(_CLOCKWISE)] for step in range(len(_CLOCKWISE))]
    return setup.hands(places, 7) + [STUB] * (_LEFT_OVER - setup.options.burn.get("deal", 0))


def _settle(showdown: Showdown, seat: int, _spots: Collection[str]) -> Iterator[Verdict]:
    form = showdown.setup.form(_LowHands)
    player, dealer = form.hands[seat_place(seat)], form.dealer(showdown.cards(DEALER))
    showdown.captions |= {seat_place(seat): player.caption, DEALER: dealer.caption}
    # Copies go to the dealer, so only a strictly better hand counts.
    hands_won = (player.low_rank > dealer.low_rank) + (player.high_rank > dealer.high_rank)
    if player.foul or hands_won == 0:
        yield Verdict("ante", Outcome.LOSE, player.high_rank)
    elif hands_won == 1:
        yield Verdict("ante", Outcome.PUSH, player.high_rank)
    else:
        commission = Commission(5, to_cents(showdown.setup.options.commission_step))
        yield Verdict("ante", Outcome.WIN, player.high_rank, 1, commission=commission)


PAI_GOW = Game(
    name="pai-gow",
    title="Pai Gow Poker",
    spots=(Spot("ante", "Ante"),),
    antes=("ante",),
    options=_Options,
    deck=DECK_WITH_JOKER,
    most_seats=6,
    steps=(
        Bet("betting"),
        Enter("starting", _StartingPlace, closes_itself=True),
        Deal("dealing", _seven_hands_and_stub),
        Pause(
            "decision",
            "Show hands",
            prompt="Players set their hands. Advance when all are set.",
            shows=(DEALER, LIVE_SEATS),
        ),
        Enter("setting", _LowHands),
        Settle("payout", MAIN, _settle),
    ),
)
