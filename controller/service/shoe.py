"""Shoe readings into inputs."""

from controller.decks import Decks, KnownCard
from controller.poker.cards import UNREAD
from controller.table.inputs import Draw, Input, Interrupt, Rescan, Upset
from drivers import readings


class CardReader:
    def __init__(self, decks: Decks, repeat_ms: int) -> None:
        self._decks = decks
        self._repeat_s = repeat_ms / 1000
        # Only a good read replaces it, so a garbled one between two reads of a resting card hides nothing.
        self._last: KnownCard | None = None
        self._last_seen = 0.0

    def read(self, reading: readings.Reading, at: float) -> Input | None:
        match reading:
            case readings.CardRead():
                return self._card(reading.id, at)
            case readings.Misread():
                return Draw(UNREAD)
            case readings.Rescan():
                return Rescan()
            case readings.Noise():
                return Interrupt(Upset.NOISE)
        return None

    def _card(self, card_id: str, at: float) -> Input | None:
        known = self._decks.look_up(card_id)
        if known is None:
            return Draw(UNREAD)
        if known.card is None:
            return None  # The cut card.
        resting = known == self._last and at - self._last_seen < self._repeat_s
        self._last, self._last_seen = known, at
        return None if resting else Draw(known.card, known.deck)
