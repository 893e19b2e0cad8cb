"""Ranks Pai Gow hands, in which the joker is an ace unless it completes a straight or a flush."""

from collections.abc import Sequence
from typing import Literal

from controller.poker.cards import JOKER, Card
from controller.poker.ranking import ACE, RANK_OF, Hand, Ranking, rank_groups, ranked

# Where A-2-3-4-5 stands among the straights, and among the straight flushes.
Wheel = Literal["second", "lowest"]

_BROADWAY, *_KING_TO_SIX_HIGH = (tuple(range(top, top - 5, -1)) for top in range(ACE, 5, -1))
# Best first, so that the joker takes the best straight it can.
_STRAIGHTS: dict[Wheel, tuple[tuple[int, ...], ...]] = {
    "second": (_BROADWAY, (ACE, 5, 4, 3, 2), *_KING_TO_SIX_HIGH),
    "lowest": (_BROADWAY, *_KING_TO_SIX_HIGH, (5, 4, 3, 2, ACE)),
}


def rank_pai_gow(cards: Sequence[Card], wheel: Wheel) -> Ranking:
    """A low hand of two cards or a high hand of five. A setting is foul if its low hand ranks greater."""
    naturals = [card for card in cards if card != JOKER]
    ranks = {RANK_OF[card] for card in naturals}
    if len(cards) == 5 and len(ranks) == len(naturals):
        suited = len({card[1] for card in naturals}) == 1
        straight = next(filter(ranks.issubset, _STRAIGHTS[wheel]), None)
        if straight and suited:
            return ranked(Hand.ROYAL_FLUSH if straight == _BROADWAY else Hand.STRAIGHT_FLUSH, straight)
        if straight:
            return ranked(Hand.STRAIGHT, straight)
        if suited:
            if JOKER in cards:
                ranks.add(max(set(_BROADWAY) - ranks))
            return ranked(Hand.FLUSH, sorted(ranks, reverse=True))
    return rank_groups(sorted(map(grouping_rank, cards), reverse=True))


def grouping_rank(card: Card) -> int:
    """The rank that a card has in a pair or as a high card."""
    return ACE if card == JOKER else RANK_OF[card]
