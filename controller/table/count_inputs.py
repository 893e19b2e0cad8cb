"""Starts and ends a table's counts, and acts on their results."""

from controller.errors import Refusal
from controller.table.cards.counting import Count, count_by_hand
from controller.table.events import DeckCounted
from controller.table.handlers.between_rounds import Betting
from controller.table.irregularities import Flag, Kind
from controller.table.state import TableState


def start(table: TableState) -> None:
    """Begin a count through the shoe. Asked for during a count, it starts again."""
    table.require_open()
    table.felt.require_shoe()
    table.require_not_held()
    if table.round and not table.in_last_payout:
        raise Refusal("wrong_phase", "Count between rounds, or in a round's last payout.")
    if isinstance(table.handler, Betting) and table.felt.chips():
        raise Refusal("chips_down", "Clear every spot before a count.")
    table.phases.tell("count")
    table.handler.count = Count(table.stock.left(table.round), table.round)


def end(table: TableState, count: Count) -> None:
    if table.round:
        table.handler.count = None
    else:
        table.phases.tell("advance")
    table.counted = None
    if counted := count.result():
        table.felt.reshuffle = True
        _take(table, counted)


def by_hand(table: TableState, cards: int) -> None:
    if table.count:
        raise Refusal("wrong_phase", "Finish the count first.")
    _take(table, count_by_hand(table.stock, table.round, cards))


def _take(table: TableState, counted: DeckCounted) -> None:
    round = table.round
    table.emit(counted)
    table.counted, table.shift.deck_wrong = counted, not counted.correct
    if counted.correct:
        # A stub count covers its own round, which is added when it finishes.
        table.shift.rounds_since_count = -1 if round else 0
        if round and round.cards.complete:
            round.needs_count = False
    elif round and not round.flags.of_kind(Kind.WRONG_COUNT):
        # It leaves out the number expected, which a dealer must never be able to copy.
        part, whole = ("count", "shoe") if round.game.shoe else ("stub", "deck")
        message = f"A {part} of {counted.actual} does not complete the {whole}."
        round.flag(Flag(Kind.WRONG_COUNT, message), counted.expected, counted.actual)
