"""Sorts all the deals of some piles of cards into classes, so that one deal can stand for millions.

Every deal of a class passes the same tests, so they all take the same line of a side bet. Ranks and suits
are sorted apart, and joined by a deal's *pattern*, which says which of its cards are of equal rank:

- The ways to give suits to a pattern differ only in which cards make a flush, and in their colours.
- The ways to give it ranks differ only in their groups and runs, and in what each such flush would be.
"""

from collections import Counter
from collections.abc import Callable, Container, Hashable, Iterable, Iterator, Sequence
from functools import cache
from itertools import combinations, cycle, permutations
from math import factorial, prod
from operator import itemgetter
from typing import Any, NamedTuple

from controller.poker.cards import JOKER, RANKS, SUITS, Card
from controller.poker.holding import COLOUR, GROUPS, RED_SUITS, SUITED_HANDS, HandTest, Holding
from controller.poker.ranking import Hand

# A card of a pattern: which of the pattern's ranks it has, and its pile.
_Slot = tuple[int, int]
# For each suit, the slots that have it.
_Suits = tuple[tuple[_Slot, ...], ...]
# A question about ranks, and which of a pattern's ranks it is asked of.
_Question = tuple[Callable[[str], Hashable], tuple[int, ...]]


class View(NamedTuple):
    """Piles that are tested together. `length` is that of a run or a flush, where a test gives none."""

    piles: tuple[int, ...]
    length: int
    tests: tuple[HandTest, ...]


class Comparison(NamedTuple):
    """A fact that takes several hands: `outcome` of the `worth` of each. Suits play no part in it."""

    hands: tuple[tuple[int, ...], ...]
    worth: Callable[[Sequence[Card]], Any]
    outcome: Callable[..., Hashable]


class DealClass(NamedTuple):
    piles: list[list[Card]]
    deals: int


class _Tally(dict[Any, tuple[Any, int]]):
    """For each key, the first example that had it, and the ways of all that did."""

    def add(self, key: Hashable, example: object, ways: int) -> None:
        first, before = self.get(key, (example, 0))
        self[key] = first, before + ways


def deal_classes(
    sizes: Sequence[int],
    views: Sequence[View],
    comparison: Comparison | None = None,
    *,
    joker: bool = False,
    decks: int = 1,
) -> Iterator[DealClass]:
    """One deal from each class, and how many the class holds. The order within a pile does not count."""
    for wild in [None, *range(len(sizes))] if joker else [None]:
        sorter = _Sorter(views, comparison, wild, decks)
        naturals = [size - (pile == wild) for pile, size in enumerate(sizes)]
        orders = prod(map(factorial, naturals))
        for pattern in _patterns(naturals, decks):
            sorter.add(pattern, orders)
        for (suits, ranks), ordered_deals in sorter.classes.values():
            piles = [[JOKER] * (pile == wild) for pile in range(len(sizes))]
            for suit, slots in zip(SUITS, suits, strict=True):
                for rank, pile in slots:
                    piles[pile].append(Card(ranks[rank] + suit))
            yield DealClass(piles, ordered_deals // orders)


def _patterns(sizes: Sequence[int], decks: int) -> list[tuple[tuple[int, ...], ...]]:
    """Each pattern lists, for each of its ranks, the piles of the cards that have that rank."""
    patterns: set[tuple[tuple[int, ...], ...]] = {()}
    for pile, size in enumerate(sizes):
        for _ in range(size):
            patterns = {
                tuple(sorted([*pattern[:index], (*equal, pile), *pattern[index + 1 :]]))
                for pattern in patterns
                for index, equal in enumerate([*pattern, ()])
                if len(equal) < decks * len(SUITS)
            }
    return sorted(patterns)


class _Questioner:
    """Asks what a view's tests need to know of the ranks in it."""

    def __init__(self, view: View, wild: int | None) -> None:
        self.view, self.joker = view, [JOKER] * (wild in view.piles)
        tests, hands = list(view.tests), {test.hand for test in view.tests}
        if Hand.HIGH_CARD in hands:
            tests += [HandTest(Hand.PAIR), HandTest(Hand.FLUSH)]
        if Hand.ROYAL_MATCH in hands:
            tests.append(HandTest(Hand.ROYAL_FLUSH))
        self._royal_match, self._colours = Hand.ROYAL_MATCH in hands, COLOUR in hands
        lengths = [test.length or view.length for test in tests if test.hand in SUITED_HANDS]
        self._shortest_flush = min(lengths, default=len(RANKS)) - len(self.joker)
        self.groups = self._asking(tests, GROUPS, SUITS)
        self.runs = self._asking(tests, (Hand.STRAIGHT, Hand.HIGH_CARD), SUITS)
        self.flush = self._asking(tests, SUITED_HANDS, SUITS[0])

    def _asking(
        self, tests: list[HandTest], hands: Container[object], suits: str
    ) -> Callable[[str], Hashable]:
        asked = {(Hand(test.hand), test.length, test.ranks) for test in tests if test.hand in hands}
        numbers: dict[Hashable, int] = {}

        @cache
        def answer(ranks: str) -> int:
            holding = Holding([*_spread(ranks, suits), *self.joker], self.view.length)
            tops = [(holding.rank_of(hand, None, length) or 0, wanted) for hand, length, wanted in asked]
            # Of two flushes the higher counts, so one above a test's ranks differs from one below them.
            facts = [(top >= wanted.start) + (top >= wanted.stop) for top, wanted in tops]
            matches = self._royal_match and len(suits) == 1 and "QK" in ranks
            return numbers.setdefault((matches, *facts), len(numbers))

        return answer

    def ranks_in(self, slots: Iterable[_Slot]) -> tuple[int, ...]:
        return tuple([rank for rank, pile in slots if pile in self.view.piles])

    def of_ranks(self, slots: Sequence[_Slot]) -> list[_Question]:
        held = self.ranks_in(slots)
        grouped = tuple(rank for rank in held if self.joker or held.count(rank) > 1)
        return [(self.groups, grouped), (self.runs, tuple(set(held)))]

    def of_suits(self, suits: _Suits) -> tuple[list[tuple[str, _Question]], int]:
        """Each suit that matters, with the question that it raises, and the most cards of one colour."""
        held = dict(zip(SUITS, map(self.ranks_in, suits), strict=True))
        least = self._shortest_flush
        if self._royal_match and max(map(len, held.values())) >= least:
            least = min(least, len("KQ"))
        flushes = [(suit, (self.flush, ranks)) for suit, ranks in held.items() if len(ranks) >= least]
        if not self._colours:
            return flushes, 0
        red = sum(len(held[suit]) for suit in RED_SUITS)
        return flushes, max(red, sum(map(len, held.values())) - red)


class _Sorter:
    """Gathers the classes of the deals that have the joker in the pile `wild`."""

    def __init__(self, views: Sequence[View], comparison: Comparison | None, wild: int | None, decks: int):
        self.classes = _Tally()
        self._questioners = [_Questioner(view, wild) for view in views]
        self._comparison, self._decks = comparison, decks
        self._worth = cache(lambda ranks: comparison and comparison.worth(_spread(ranks, SUITS)))
        self._answers = cache(_answers)
        tests = [test for view in views for test in view.tests]
        self._named = {test.suit: test.suit for test in tests}
        by_colour = any(test.hand == COLOUR for test in tests)
        kinds = [(self._named.get(suit), by_colour and suit in RED_SUITS) for suit in SUITS]
        # For each suit, the earlier ones that no test can tell from it.
        self._alike = [[each for each in range(n) if kinds[each] == kind] for n, kind in enumerate(kinds)]

    def add(self, pattern: Sequence[tuple[int, ...]], orders: int) -> None:
        """Counts each deal once for each of the `orders` in which its piles can lie."""
        slots = [(rank, pile) for rank, piles in enumerate(pattern) for pile in piles]
        # Giving suits to equal slots, one after another, counts their orders already.
        orders //= prod(map(factorial, Counter(slots).values()))
        flushes: dict[_Question, int] = {}
        by_suits = _Tally()
        for suits, ways in self._every_suits(slots).items():
            found = [questioner.of_suits(suits) for questioner in self._questioners]
            made = frozenset(
                (view, self._named.get(suit), flushes.setdefault(question, len(flushes)))
                for view, (questions, _) in enumerate(found)
                for suit, question in questions
            )
            by_suits.add((made, *(colour for _, colour in found)), suits, ways * orders)

        @cache
        def suited(answers: tuple[int, ...]) -> _Tally:
            tally = _Tally()
            for (made, *colours), (suits, ways) in by_suits.items():
                facts = frozenset([(view, suit, answers[flush]) for view, suit, flush in made])
                tally.add((facts, *colours), suits, ways)
            return tally

        questions = [
            *flushes,
            *(each for questioner in self._questioners for each in questioner.of_ranks(slots)),
        ]
        hands = self._comparison.hands if self._comparison else ()
        compared = [tuple(rank for rank, pile in slots if pile in hand) for hand in hands]
        for answers, (ranks, ways) in self._every_ranks(pattern, questions, compared).items():
            for facts, (suits, suit_ways) in suited(answers[: len(flushes)]).items():
                self.classes.add((answers[len(flushes) :], facts), (suits, ranks), ways * suit_ways)

    def _every_suits(self, slots: Sequence[_Slot]) -> dict[_Suits, int]:
        """The ways to give suits to the slots. Of suits that are alike, the first is the first to be used."""
        ways: dict[_Suits, int] = {((),) * len(SUITS): 1}
        for slot in slots:
            before, ways = ways, Counter()
            for suits, count in before.items():
                for index, held in enumerate(suits):
                    if left := self._decks - [rank for rank, _ in held].count(slot[0]):
                        twins = (each for each in self._alike[index] if suits[each] == held)
                        first = next(twins, index)
                        ways[(*suits[:first], (*held, slot), *suits[first + 1 :])] += count * left
        return ways

    def _every_ranks(
        self,
        pattern: Sequence[tuple[int, ...]],
        questions: Sequence[_Question],
        compared: Sequence[tuple[int, ...]],
    ) -> _Tally:
        """The ways to give ranks to the pattern, by their answers to the questions and the comparison."""
        size, answers = len(pattern), self._answers
        every = _every_set(size)
        ways: Counter[Hashable] = Counter()
        examples: dict[Hashable, str] = {}
        equal = [rank for rank in range(size - 1) if pattern[rank] == pattern[rank + 1]]
        # An order says where each of the pattern's ranks stands among them, from the lowest.
        for order in permutations(range(size)):
            if any(order[rank] > order[rank + 1] for rank in equal):
                continue
            columns: list[Iterable[Hashable]] = [
                answers(question, size, tuple(sorted([order[rank] for rank in ranks])))
                for question, ranks in (*questions, *((self._worth, hand) for hand in compared))
            ]
            if self._comparison:
                columns[len(questions) :] = [map(self._comparison.outcome, *columns[len(questions) :])]
            keys = list(zip(*columns, strict=True))
            ways.update(keys)
            if len(examples) < len(ways):
                for key, ranks in zip(keys, every, strict=True):
                    if key not in examples:
                        examples[key] = "".join([ranks[position] for position in order])
        return _Tally({key: (examples[key], count) for key, count in ways.items()})


@cache
def _every_set(size: int) -> list[str]:
    return list(map("".join, combinations(RANKS, size)))


def _answers(question: Callable[[str], Hashable], size: int, positions: tuple[int, ...]) -> list[Hashable]:
    """The answer for each set of so many ranks, when the question is asked of those at the positions."""
    if not positions:
        return [question("")] * len(_every_set(size))
    return list(map(question, map("".join, map(itemgetter(*positions), _every_set(size)))))


def _spread(ranks: Iterable[str], suits: str) -> list[Card]:
    """Taking the suits in turn keeps the cards of a group apart and, with all four, makes no flush."""
    return [Card(rank + suit) for rank, suit in zip(ranks, cycle(suits))]
