"""One deck, shuffled afresh for each round. An exposed card can be thrown out of its deal."""

from collections import Counter
from collections.abc import Iterator, Sequence

from controller.errors import Refusal
from controller.games.declaring.game import Game
from controller.games.declaring.places import DISCARD, EXTRA
from controller.poker.cards import UNREAD
from controller.table.cards.stock import Left, Stock
from controller.table.inputs import Rule, Ruling, ShoeInput
from controller.table.irregularities import Flag, Kind, usual_rulings
from controller.table.round import Round


class FreshDeck(Stock):
    def __init__(self, game: Game) -> None:
        self._game = game
        self.most_cards = self.shown_size = len(game.deck)

    @property
    def after_a_slip(self) -> str:
        return "Wash and reshuffle the deck."

    def take(self, input: ShoeInput, round: Round | None) -> None:
        raise Refusal(
            "not_offered", f"{self._game.title} is dealt from one deck, which is shuffled each round."
        )

    def faults(self, round: Round, position: int, deck: str | None) -> Iterator[Flag]:
        cards = round.cards
        card, named = cards.drawn[position].card, cards.describe(position)
        if card == UNREAD:
            yield Flag(Kind.MISREAD, f"{named} could not be read.", position=position)
            return
        cards.deck = cards.deck or deck
        # Its twin is not named: if that one is face up, so in effect would this one be.
        if cards.is_doubled(position):
            yield Flag(Kind.DUPLICATE_CARD, f"{named} appears twice in this round.")
        if card not in self._game.cards or deck not in (None, cards.deck):
            yield Flag(Kind.FOREIGN_CARD, f"{named} does not belong to this deck.")

    def rulings(self, round: Round, kind: Kind) -> Sequence[Ruling]:
        # A payout's cards are all in place, so one more cannot have shifted them.
        is_harmless = kind is Kind.EXTRA_CARD and round.ledger.in_hand
        usual = (Ruling.RESUME, Ruling.VOID) if is_harmless else usual_rulings(kind, from_shoe=False)
        chosen = round.opening.rules.rulings.get(kind, usual)
        may_discard = round.deal_is_open and round.version.has_procedures
        return [each for each in Ruling if each in chosen and (may_discard or each is not Ruling.DISCARD)]

    def answered_by(self, round: Round, ruling: Ruling) -> list[Flag]:
        """The oldest exposed card, and the extra card that fills its gap if the dealer had dealt on.

        There are none in a round that another flag leaves no way but to void.
        """
        exposed = [flag for flag in round.flags.of_kind(Kind.EXPOSED_CARD) if ruling in flag.rulings]
        others = [flag for flag in round.flags.open if flag.kind is not Kind.EXTRA_CARD]
        if not (exposed and self.discardable(round)) or any(len(flag.rulings) == 1 for flag in others):
            return []
        return [exposed[0], *round.flags.of_kind(Kind.EXTRA_CARD)[:1]]

    def discardable(self, round: Round) -> dict[int, int]:
        cards = round.cards
        if not (round.deal_is_open and cards.has_card_to_spare):
            return {}
        numbered = enumerate(cards.positions_in_deal, start=1)
        return {number: at for number, at in numbered if cards.drawn[at].place not in (DISCARD, EXTRA)}

    def set_aside(self, round: Round, rule: Rule) -> None:
        """With no number, it is the newest card that has a place."""
        choices = self.discardable(round)
        if rule.number is not None and rule.number not in choices:
            raise Refusal("bad_entry", f"This deal has no card {rule.number} to discard.")
        round.cards.discard(choices[rule.number or max(choices)])
        if round.sightings:
            round.sightings.forget_moved_cards()

    def left(self, round: Round | None) -> Left:
        drawn = [drawn.card for drawn in round.cards.drawn] if round else []
        return Left(
            Counter(self._game.deck) - Counter(drawn), len(self._game.deck) - len(drawn), is_one_deck=True
        )

    def can_count_by_hand(self, round: Round | None) -> bool:
        return round is not None and bool(round.cards.drawn) and not round.cards.short

    def has_stub(self, round: Round | None) -> bool:
        return round is not None and len(round.cards.drawn) < self.most_cards and super().has_stub(round)
