"""Cards, by their two-letter names."""

from typing import NewType

from controller.errors import UserError

Card = NewType("Card", str)

RANKS = "23456789TJQKA"
SUITS = "cdhs"
JOKER = Card("Jk")
UNREAD = Card("??")
DECK = tuple(Card(rank + suit) for rank in RANKS for suit in SUITS)
DECK_WITH_JOKER = (*DECK, JOKER)

_BY_SPELLING = {card.lower(): card for card in DECK_WITH_JOKER} | {"joker": JOKER}
# Phones follow a suit symbol with a variation selector.
_SUIT_SYMBOLS = str.maketrans("♣♦♥♠♧♢♡♤", SUITS * 2, "\ufe0e\ufe0f")


def find_card(text: str) -> Card | None:
    """The card that `text` names, in any letter case, with `10` or `T`, and a suit letter or symbol."""
    return _BY_SPELLING.get(text.strip().lower().translate(_SUIT_SYMBOLS).replace("10", "t"))


def parse_cards(text: str) -> list[Card]:
    """Cards parted by spaces or commas."""
    cards = []
    for word in text.replace(",", " ").split():
        card = find_card(word)
        if card is None:
            raise UserError(f'"{word[:20]}" is not a card. Write rank then suit, like As, Td or 2c, or Jk.')
        cards.append(card)
    return cards
