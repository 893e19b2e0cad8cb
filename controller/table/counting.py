"""Counting the deck between rounds, or the stub in a round's last payout."""

from collections import Counter
from collections.abc import Iterable

from controller.errors import Refusal
from controller.poker.cards import UNREAD, Card
from controller.table.deal import MOST_CARDS
from controller.table.events import DeckCounted
from controller.table.inputs import Draw
from controller.table.irregularities import Flag, Kind
from controller.table.round import Round


class Count:
    def __init__(self, deck: Iterable[Card], round: Round | None) -> None:
        """With a round, only the cards that it left are expected."""
        drawn = {drawn.card for drawn in round.cards.drawn} if round else ()
        self._expected = [card for card in deck if card not in drawn]
        self._deck = round.cards.deck if round else None
        self._round = round
        self._seen: Counter[Card] = Counter()
        self._counted = 0

    @property
    def progress(self) -> tuple[int, int]:
        return self._counted, len(self._expected)

    def add(self, draw: Draw) -> None:
        if draw.card == UNREAD:
            raise Refusal("scan_again", "The shoe could not read that card. Put it through again.")
        if self._counted >= MOST_CARDS:
            raise Refusal("too_many_cards", "That is more than two decks. Advance to end the count.")
        self._counted += 1
        self._deck = self._deck or draw.deck
        # A card from another deck cannot stand in for this deck's.
        if draw.deck in (None, self._deck):
            self._seen[draw.card] += 1

    def result(self) -> DeckCounted | None:
        """None if no card was counted, so that a count begun by mistake costs nothing."""
        actual, expected = self.progress
        if expected and not actual:
            return None
        missing = [card for card in self._expected if card not in self._seen]
        correct = actual == expected and not missing
        if self._round:
            return DeckCounted(self._round.number, expected, actual, correct, missing=None, doubled=None)
        doubled = [card for card in self._expected if self._seen[card] > 1]
        return DeckCounted(None, expected, actual, correct, missing, doubled)


def flag_wrong_stub(round: Round, count: DeckCounted) -> None:
    message = f"The stub does not complete the deck: {count.actual} counted, {count.expected} expected."
    round.flag(Flag(Kind.WRONG_COUNT, message), count.expected, count.actual)
