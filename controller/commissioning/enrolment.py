"""Learning a deck's IDs, one card at a time."""

import os
from collections.abc import Sequence
from pathlib import Path

from controller.config.devices import Shoe
from controller.decks import Deck, Decks, id_fault, normalise_id, read_deck, write_deck
from controller.errors import Refusal, UserError
from controller.games.steps import Game
from controller.poker.cards import JOKER, RANKS, Card
from drivers.readings import CardRead, Misread, Noise, Offline, Reading, Rescan

CUT = Card("cut")
_RANK_NAMES = {"A": "ace", "T": "10", "J": "jack", "Q": "queen", "K": "king"}
_SUIT_NAMES = {"s": "spades", "h": "hearts", "d": "diamonds", "c": "clubs"}
_ACE_TO_KING = [Card(rank + suit) for suit in _SUIT_NAMES for rank in "A" + RANKS[:-1]]


def spoken(card: Card) -> str:
    if card in (JOKER, CUT):
        return "the joker" if card == JOKER else "the cut card"
    return f"the {_RANK_NAMES.get(card[0], card[0])} of {_SUIT_NAMES[card[1]]}"


class Enrolment:
    """The old file, if there is one, is untouched until `save`."""

    def __init__(self, path: Path, shoe: Shoe, game: Game, *, with_cut: bool) -> None:
        if not os.access(path.parent, os.W_OK | os.X_OK):
            cure = "Make that folder, or run this as a user who can write in it, such as with sudo."
            raise UserError(f"The deck could not be saved in {path.parent}. {cure}")
        self.path = path
        self.cards: Sequence[Card] = [*_ACE_TO_KING, *[JOKER] * (JOKER in game.deck), *[CUT] * with_cut]
        others = [other for other in shoe.deck_files if other.exists() and other.resolve() != path.resolve()]
        self._other_decks = Decks([read_deck(other, joker=False) for other in others]) if others else None
        self._ids: list[str] = []

    @property
    def done(self) -> int:
        return len(self._ids)

    @property
    def wanted(self) -> Card | None:
        return self.cards[self.done] if self.done < len(self.cards) else None

    def hear(self, reading: Reading) -> None:
        """Raises a Refusal for whatever the person at the shoe should know."""
        if isinstance(reading, Offline):
            raise Refusal("device_offline", f"The shoe is offline. {reading.cause}")
        if isinstance(reading, Misread | Rescan | Noise):
            raise Refusal("scan_again", "The shoe could not read that card. Put it through again.")
        if isinstance(reading, CardRead) and self.wanted:
            self._ids.append(self._new_id(reading.id, self.wanted))

    def _new_id(self, text: str, wanted: Card) -> str:
        card_id = normalise_id(text)
        if fault := id_fault(card_id):
            raise Refusal("bad_entry", f"That cannot be enrolled: {fault}")
        if card_id in self._ids:
            earlier = spoken(self.cards[self._ids.index(card_id)])
            raise Refusal(
                "repeated_id", f"That ID is already enrolled, as {earlier}. Use the card asked for."
            )
        other = self._other_decks.look_up(card_id) if self._other_decks else None
        if other and (other.card or wanted != CUT):
            raise Refusal(
                "repeated_id", f'That card belongs to the deck "{other.deck}". Use this deck\'s own.'
            )
        return card_id

    def undo(self) -> None:
        if not self._ids:
            raise Refusal("no_change", "No card has been enrolled yet.")
        self._ids.pop()

    def save(self) -> None:
        if self.wanted:
            raise Refusal("entry_missing", f"The deck is not complete: {spoken(self.wanted)} is next.")
        cards = {card_id: card for card_id, card in zip(self._ids, self.cards, strict=True) if card != CUT}
        write_deck(self.path, Deck(self.path.stem, cards, frozenset(self._ids) - cards.keys()))
