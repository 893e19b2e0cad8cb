"""A shoe of several decks, which lasts for many rounds.

What it remembers is part of the shift, so it outlasts a restart and goes into each round's opening. Its
burned, discarded and carried cards stay hidden until it ends, since they tell what is left.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import permutations, product
from typing import Any

from msgspec.structs import replace

from controller.errors import Refusal
from controller.games.declaring.game import Game, ShoeRules
from controller.games.declaring.places import BURN, CARRIED, DISCARD, EXTRA, FIRST
from controller.poker.cards import SUITS, UNREAD, Card
from controller.table import events as e
from controller.table import inputs as i
from controller.table.cards.deal import MOST_CARDS
from controller.table.cards.stock import Left, Stock
from controller.table.felt import Felt
from controller.table.inputs import Draw, Ruling
from controller.table.irregularities import Flag, Kind, usual_rulings
from controller.table.round import Round
from controller.table.screen.view import ShoeView
from controller.table.shift import ShoeState

# So many cards running in a known order are no accident: chance gives it about once in 10^11 shoes.
_TELLTALE_RUN = 10
_SHOES_REMEMBERED = 2
_RANK_ORDERS = ("A23456789TJQK", "KQJT98765432A")
# Makers differ in the order of the suits, and in which way each suit runs. A run spans at most two.
_NEW_DECKS = " ".join(
    "".join(rank + suit for suit, ranks in zip(suits, orders, strict=True) for rank in ranks)
    for suits in permutations(SUITS, 2)
    for orders in product(_RANK_ORDERS, repeat=2)
)
_NO_SHOE = Refusal("no_shoe", "Shuffle a shoe, and start it with New shoe.")


class Shoe(Stock):
    to_start = "Draw the first card, or advance to lock the bets."
    most_cards = MOST_CARDS

    def __init__(self, game: Game, rules: ShoeRules, felt: Felt, emit: Callable[[e.Event], None]) -> None:
        self._game, self._rules, self._felt, self._emit = game, rules, felt, emit

    @property
    def _state(self) -> ShoeState:
        return self._felt.shift.shoe

    def _note(self, **changes: Any) -> None:
        self._felt.shift.shoe = replace(self._state, **changes)

    # Between rounds.

    @property
    def after_a_slip(self) -> str:
        if self._burns_by_eye:
            return "The first card was not read. Burn as many as it shows."
        return "Leave the shoe as it is."

    @property
    def _burns_by_eye(self) -> bool:
        """With its first card unread, only the dealer knows the burn, so it lasts until the first coup."""
        state = self._state
        return state.first_card == UNREAD and state.drawn[2:] == state.burned and not state.over

    @property
    def bar_to_starting(self) -> Refusal | None:
        state = self._state
        if state.over:
            return _NO_SHOE
        if state.to_burn is None:
            return Refusal("burning", "Draw the shoe's first card, and turn it face up.")
        if state.to_burn:
            return Refusal("burning", f"Burn {state.to_burn} more, face down.")
        return None

    def take(self, input: i.ShoeInput, round: Round | None) -> None:
        match input:
            case i.NewShoe():
                self._begin(self._rules.opening_burn)
            case i.CutCard() | i.NextCoup() if self._state.over:
                raise _NO_SHOE
            case i.CutCard():
                self._note(cut=True)
            case i.NextCoup() if round is None:
                self._note(to_burn=0)
                self._felt.reshuffle = False
            case i.NextCoup() if round and round.cards.short:
                _differ(round, "The shoe began another coup before this one was complete.")
            case i.ShoeResult(winner) if round and round.reported_winner is None:
                round.reported_winner = winner
                if round.cards.next_place and not round.flags.of_kind(Kind.MISREAD):
                    _differ(round, "The shoe ended the coup while a card was still due.")
                round.compare_winners()

    def _begin(self, burn: int | None) -> None:
        self._end()
        last = self._state
        # A shoe that was begun by mistake must not push a real one out of memory.
        orders = (*last.earlier, last.drawn) if len(last.drawn) >= 2 * _TELLTALE_RUN else last.earlier
        decks, earlier = self._rules.decks, orders[-_SHOES_REMEMBERED:]
        self._felt.shift.shoe = ShoeState(last.number + 1, decks, over=False, to_burn=burn, earlier=earlier)
        self._felt.reshuffle = False
        if burn is not None:
            self._emit(e.ShoeStarted(self._state.number, decks, None, burn))

    def _end(self) -> None:
        state = self._state
        if not state.over:
            self._note(over=True, drawn=state.drawn + state.carried, carried="")
            discarded = _cards(state.discarded + state.carried)
            self._emit(e.ShoeFinished(state.number, len(state.coups), _cards(state.burned), discarded))

    def take_idle_card(self, draw: Draw) -> bool:
        # A shoe that says so begins itself, unless the dealer has just done that.
        if draw.place == FIRST and (self._state.over or self._state.drawn):
            self._begin(burn=None)
        state, card, by_eye = self._state, draw.card, self._burns_by_eye
        if state.over:
            return False
        self._note(drawn=state.drawn + card)
        if state.to_burn is None:
            first = card if card in self._game.cards else None
            burn = self._rules.burn_for(first) if first else 0
            # A shoe that follows the game counts its own burn, whether or not it read the first card.
            self._note(to_burn=burn, first_card=first or (None if draw.place else UNREAD))
            self._emit(e.ShoeStarted(state.number, state.decks, first, burn))
        elif state.to_burn or by_eye or draw.place in (FIRST, BURN):
            self._note(burned=state.burned + card, to_burn=max(state.to_burn - 1, 0))
        else:
            self._note(discarded=state.discarded + card)
            self._end_if_spent()
            return False
        self._felt.reshuffle = self._burns_by_eye
        self._end_if_spent()
        return True

    # In a round.

    def cards_for(self, round: Round, draw: Draw) -> Sequence[Draw]:
        """A carried card goes first. A shoe that names places reports that card itself."""
        if self._is_kept_out(round, draw):
            return []
        carried = self._state.carried
        if round.cards.drawn or not carried:
            return [draw]
        self._note(carried="")
        if draw.place is None:
            return [Draw(Card(carried)), draw]
        if carried not in (draw.card, UNREAD):
            _differ(round, "The shoe did not begin with the card that was carried.")
        return [draw]

    def _is_kept_out(self, round: Round, draw: Draw) -> bool:
        """A card that the shoe says is of no coup must not take a place in one, where it would be shown."""
        state, is_dealing = self._state, round.cards.next_place is not None
        if draw.place == FIRST or (draw.place == BURN and 0 < len(state.next_burn) < 2 * MOST_CARDS):
            self._note(next_burn=state.next_burn * (draw.place == BURN) + draw.card)
        elif draw.place in (BURN, EXTRA) and is_dealing:
            self._note(drawn=state.drawn + draw.card, discarded=state.discarded + draw.card)
        else:
            return False
        if is_dealing:
            _differ(round, "The shoe burned a card while the coup still needed one.")
        return True

    def next_place(self, round: Round) -> str | None:
        return round.cards.upcoming[1] if self._state.carried else round.cards.next_place

    def faults(self, round: Round, position: int, deck: str | None) -> Iterator[Flag]:
        drawn, named = round.cards.drawn[position], round.cards.describe(position)
        if drawn.place == EXTRA:
            return  # It is checked if it is carried into a coup.
        if drawn.card == UNREAD:
            yield Flag(Kind.MISREAD, f"{named} could not be read.", position=position)
            return
        if drawn.card not in self._game.cards:
            yield Flag(Kind.FOREIGN_CARD, f"{named} does not belong to this shoe.")
        order = self._state.drawn + _text(each.card for each in round.cards.drawn)
        if order.count(drawn.card) > self._state.decks:
            yield Flag(Kind.DUPLICATE_CARD, f"{named} has come more often than the shoe holds it.")
        was_flagged = self._state.in_known_order
        self._note(in_known_order=self._is_known(order[: len(self._state.drawn) + 2 * (position + 1)]))
        if self._state.in_known_order and not was_flagged:
            known = "in the order of an earlier shoe or a new deck"
            yield Flag(Kind.UNSHUFFLED, f"The last {_TELLTALE_RUN} cards came {known}. Check the shuffle.")

    def _is_known(self, order: str) -> bool:
        """Whether the cards end with a run from a known order, forwards or backwards."""
        run = _cards(order[-2 * _TELLTALE_RUN :])
        if len(run) < _TELLTALE_RUN or UNREAD in run:
            return False
        ways = _text(run), _text(reversed(run))
        return any(way in known for known in (*self._state.earlier, _NEW_DECKS) for way in ways)

    def rulings(self, round: Round, kind: Kind) -> Sequence[Ruling]:
        chosen = round.opening.rules.rulings.get(kind, usual_rulings(kind, from_shoe=True))
        if kind is Kind.EXPOSED_CARD and round.cards.counts[CARRIED]:
            return Ruling.DISCARD, Ruling.VOID  # It is the only card that lies face down.
        return [each for each in Ruling if each in chosen and self._may_rule(round, each)]

    def _may_rule(self, round: Round, ruling: Ruling) -> bool:
        spare = [drawn for drawn in round.cards.drawn if drawn.place in (EXTRA, CARRIED)]
        if ruling is Ruling.CARRY:
            return len(spare) == 1 and not _was_exposed(round) and not round.opening.shift.shoe.cut
        return ruling is not Ruling.DISCARD or bool(spare)

    def answered_by(self, round: Round, ruling: Ruling) -> list[Flag]:
        """Only a card that was drawn after the coup can be set aside, and one ruling takes all of those."""
        extras, exposed = round.flags.of_kind(Kind.EXTRA_CARD), round.flags.of_kind(Kind.EXPOSED_CARD)
        allowed = self._may_rule(round, ruling) and all(ruling in flag.rulings for flag in extras or exposed)
        return extras + exposed if allowed else []

    def set_aside(self, round: Round, rule: i.Rule) -> None:
        if rule.number is not None:
            raise Refusal(
                "bad_entry", "Only the cards drawn after the coup are discarded, so give no number."
            )
        round.cards.move_all((EXTRA, CARRIED), CARRIED if rule.ruling is Ruling.CARRY else DISCARD)

    def public_cards(self, round: Round) -> e.Cards:
        return {place: cards for place, cards in round.cards.by_place().items() if place in self._game.place}

    def finish(self, round: Round, *, void: bool) -> None:
        if round.cards.drawn:
            self._add_cards_of(round, void=void)
        next_burn = _cards(self._state.next_burn)
        for number, card in enumerate(next_burn):
            self.take_idle_card(Draw(card, place=BURN if number else FIRST))
        self._note(next_burn="")

    def _add_cards_of(self, round: Round, *, void: bool) -> None:
        if _was_exposed(round):
            round.cards.move_all([CARRIED], DISCARD)
        state, drawn = self._state, round.cards.drawn
        carried = [each.card for each in drawn if each.place == CARRIED]
        spent = [each for each in drawn if each.place != CARRIED]
        self._note(
            drawn=state.drawn + _text(each.card for each in spent),
            discarded=state.discarded
            + _text(each.card for each in spent if each.place not in self._game.place),
            carried=_text(carried),
        )
        if not void:
            hands = self.public_cards(round)
            self._note(coups=(*state.coups, self._rules.score(hands)), last_coup=hands)
        if round.opening.shift.shoe.cut or state.emptied:
            self._end()
        self._end_if_spent()

    def _end_if_spent(self) -> None:
        """End a shoe whose cut card was never reported, before a coup could run out of cards."""
        if len(self._whole) - len(self._state.drawn) // 2 < self._game.cards_in(self._game.place):
            self._end()

    # Counts, and the screen.

    def left(self, round: Round | None) -> Left:
        state = self._state
        drawn = _cards(state.drawn + state.carried)
        drawn += [each.card for each in round.cards.drawn] if round else []
        return Left(Counter(self._whole) - Counter(drawn), len(self._whole) - len(drawn), is_one_deck=False)

    @property
    def _whole(self) -> Sequence[Card]:
        return self._game.deck * (self._state.decks or self._rules.decks)

    def can_count_by_hand(self, round: Round | None) -> bool:
        return bool(self._state.number) and not (round and round.cards.short)

    def counted_through_shoe(self, round: Round | None) -> None:
        if round:
            self._note(emptied=True)
        else:
            self._end()

    def view(self, round: Round | None) -> ShoeView:
        state = self._state
        coups, last_coup = state.coups, state.last_coup
        if round and round.winner and not round.held:
            last_coup = self.public_cards(round)
            coups += (self._rules.score(last_coup),)
        is_last = round.opening.shift.shoe.cut if round else state.cut
        stage: Any = "over" if state.over else "burn" if state.to_burn != 0 else "last" if is_last else "play"
        return ShoeView(
            state.number,
            stage,
            state.first_card,
            state.to_burn,
            state.cut,
            bool(state.carried),
            coups,
            last_coup,
        )


def _was_exposed(round: Round) -> bool:
    return any(flag.kind is Kind.EXPOSED_CARD for flag in round.flags.raised)


def _differ(round: Round, message: str) -> None:
    if not round.flags.of_kind(Kind.CARDS_DIFFER):
        round.flag(Flag(Kind.CARDS_DIFFER, message))


def _cards(text: str) -> list[Card]:
    return [Card(text[at : at + 2]) for at in range(0, len(text), 2)]


def _text(cards: Iterable[Card]) -> str:
    return "".join(cards)
