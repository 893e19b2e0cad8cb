"""Rounds dealt on the real table, and kept so that a thousand tables can repeat them cheaply."""

from random import Random
from typing import NamedTuple

from msgspec.structs import replace

from controller.games.registry import GAMES
from controller.table.display import view_of
from controller.table.events import Event
from controller.table.view import View
from controller.tests.scripts import play

ROUNDS_AN_HOUR = 40
_KEPT_ROUNDS = 24


class Move(NamedTuple):
    """What one chip, card or key makes a table say."""

    events: list[Event]
    view: View


def round_script(table, players, random, *, void=False):
    """A command at a time, each to be played on `table` before the next. Players bet every spot."""
    game, seats = GAMES[table.rules.game], range(1, players + 1)
    deck = random.sample(game.deck, len(game.deck))
    stake = random.choice((5, 10, 25))
    for spot in game.spots:
        if spot.name not in game.decisions:
            yield from (f"bet {seat} {spot.name} {stake}" for seat in seats)
    yield "advance"
    if void:
        yield from ("misread", "rule void")
    while table.round:
        display = view_of(table).display
        assert not display.flags, display.flags
        if display.step == "deal":
            for _ in range(sum(planned - drawn for planned, drawn in display.places.values())):
                yield f"cards {deck.pop()}"
        elif display.takes == "dice":
            yield "dice 3"
        else:
            if display.takes == "set":
                yield from (f"set {seat} house-way" for seat in seats)
            if spot := display.deciding:
                times = (game.decisions[spot].times_ante or (2, 2))[0]
                yield from (f"bet {seat} {spot} {stake * times}" for seat in seats)
            yield "advance"
    yield from (f"bet {chip.seat} {chip.spot} 0" for chip in view_of(table).display.chips)


def deal_rounds(game, players=(6,)):
    """Each round is a list of moves, and one round is void. `players` are the numbers to take in turn."""
    played, random, rounds = play("dealer Ana", game), Random(game), []
    for number in range(_KEPT_ROUNDS):
        moves = []
        for command in round_script(played.table, players[number % len(players)], random, void=number == 5):
            before = len(played.events)
            moves.append(Move(played.then(command).events[before:], played.view))
        rounds.append(moves)
    assert not played.refusals, played.message
    return rounds


def deal_every_game(players=(6,)):
    return [deal_rounds(game, players) for game in GAMES]


def renumbered(event_or_view, number):
    in_round = getattr(event_or_view, "round", None) is not None
    return replace(event_or_view, round=number) if in_round else event_or_view


def table_id(index):
    return f"pit{index // 20 + 1}-{index % 20 + 1:02}"
