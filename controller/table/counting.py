"""Counting the deck between rounds, or the stub in a round's last payout."""

from collections import Counter
from collections.abc import Iterable

from controller.errors import Refusal
from controller.poker.cards import UNREAD, Card
from controller.table.deal import MOST_CARDS
from controller.table.events import DeckCounted
from controller.table.inputs import Draw


class Count:
    def __init__(
        self, expected: Iterable[Card], *, deck: str | None = None, round: int | None = None
    ) -> None:
        self._expected = list(expected)
        self._deck = deck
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
        if self._round is not None:
            return DeckCounted(self._round, expected, actual, correct, missing=None, doubled=None)
        doubled = [card for card in self._expected if self._seen[card] > 1]
        return DeckCounted(None, expected, actual, correct, missing, doubled)
