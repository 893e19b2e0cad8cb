"""Ranking seven cards, beside treys on the same hands."""

import random
from collections.abc import Callable, Sequence
from time import process_time
from typing import TypeVar

import treys

from controller.poker.cards import DECK
from controller.poker.ranking import rank

_HANDS = 20_000
_PASSES = 5

_Hand = TypeVar("_Hand")


def measure() -> None:
    shuffler = random.Random(7)
    hands = [shuffler.sample(DECK, 7) for _ in range(_HANDS)]
    # treys gets its tables built and its cards encoded off the clock. Ours starts from the cards' names.
    evaluator = treys.Evaluator()
    encoded = [[treys.Card.new(card) for card in hand] for hand in hands]
    passes = [
        (_microseconds(rank, hands), _microseconds(lambda hand: evaluator.evaluate(hand, []), encoded))
        for _ in range(_PASSES)
    ]
    ours, theirs = map(min, zip(*passes, strict=True))
    print(f"Ranking seven cards: {_HANDS:,} random hands, best of {_PASSES} passes, CPU time")
    print(f"  tablectl  {ours:5.1f} µs a hand")
    print(f"  treys     {theirs:5.1f} µs a hand")
    print(f"  tablectl is {theirs / ours:.1f} times as fast; the target is 2")


def _microseconds(ranker: Callable[[_Hand], object], hands: Sequence[_Hand]) -> float:
    start = process_time()
    for hand in hands:
        ranker(hand)
    return (process_time() - start) / len(hands) * 1e6


if __name__ == "__main__":
    measure()
