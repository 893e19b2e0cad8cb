"""The live side of the monitor, on a clock that the tests turn."""

import json

import pytest

from controller.envelope import wall_ms
from controller.floor import board as board_module
from controller.floor.board import Board
from controller.floor.chaser import ANSWER_S, GRACE_S, MOST_AWAITED, Chaser
from controller.floor.messages import Rejected, address, read_event
from controller.floor.presence import SILENCE_S
from controller.mqtt.resend import MOST_EVENTS, Resend
from controller.tests.floor_tables import SHORT_DEAL, PaperTable, finished

OFFLINE, ONLINE = b'{"online": false}', b'{"online": true}'


@pytest.fixture
def board():
    return Board()


def hear(board, leaf, payload, at=0.0, retained=False, table_id="pit1-07"):
    topic = address("casino", f"casino/v1/tables/{table_id}/{leaf}", payload)
    board.hear(topic, payload, at, wall_ms(), retained=retained)
    return next(tile for tile in board.tiles() if tile.id == table_id)


def alarms(board):
    return [alarm.kind for news in board.take_news() for alarm in news.alarms]


def test_a_tile_tells_how_the_table_stands(board):
    table = PaperTable(more="[limits]\npair_plus = [1, 50]\nante = [5, 500]")
    table.play(f"dealer Ana; bet 3 ante 5; {SHORT_DEAL}")
    tile = hear(board, "state", table.state())
    assert (tile.title, tile.phase, tile.dealer) == ("Three Card Poker", "dealing", "Ana")
    assert (tile.players, tile.limits, tile.held, tile.closed) == ([1, 3], (500, 50000), True, False)
    assert tile.flag.startswith("The deal stopped")


@pytest.mark.parametrize("display", [{"seats": "six"}, {"seats": 10**9}, None])
def test_a_display_that_cannot_be_read_still_leaves_a_tile(board, display):
    state = {"phase": "dealing", "held": True, "game": "new-game", "display": display}
    tile = hear(board, "state", json.dumps(state).encode())
    assert (tile.title, tile.held, board.picture("pit1-07")) == ("new-game", True, None)


def test_only_changes_are_sent_to_a_page(board):
    table = PaperTable()
    for table_id in ("a", "b", "c"):
        hear(board, "state", table.state(), table_id=table_id)
    version, changes = board.changes(0)
    assert (changes.whole, len(changes.tiles)) == (True, 3)
    hear(board, "state", table.state(), table_id="a")
    assert board.changes(version) == (version, None)
    hear(board, "status", OFFLINE, table_id="b")
    changes = board.changes(version)[1]
    assert (changes.whole, [tile.id for tile in changes.tiles], changes.alerts) == (False, ["b"], None)


def test_a_retained_state_does_not_make_a_table_online_and_a_live_health_does(board):
    table = PaperTable()
    assert hear(board, "state", table.state(), retained=True).online is None
    assert hear(board, "health", table.health()).online is True


def test_a_blink_offline_is_one_alarm(board):
    for status in (ONLINE, OFFLINE, OFFLINE, ONLINE):
        hear(board, "status", status)
    assert (alarms(board), alarms(board)) == (["offline"], [])


def test_a_table_that_was_already_offline_is_no_news_after_a_restart(board):
    board.recall("pit1-07", "Pai Gow Poker", False, 0.0)
    assert hear(board, "status", OFFLINE, retained=True).title == "Pai Gow Poker"
    assert alarms(board) == []


def test_silence_counts_only_while_the_monitor_can_hear(board):
    hear(board, "status", ONLINE)
    board.check_silence(100.0, listening=False)
    board.check_silence(99.0 + SILENCE_S, listening=True)
    assert (board.tiles()[0].online, alarms(board)) == (True, [])
    board.check_silence(101.0 + SILENCE_S, listening=True)
    assert (board.tiles()[0].online, alarms(board)) == (False, ["offline"])


@pytest.mark.parametrize(
    ("journals", "pause", "expected"),
    [("aabbb", 10, []), ("ababab", 5, ["two_controllers"]), ("aba", 3600, [])],
)
def test_two_controllers_are_told_from_a_replaced_one(board, journals, pause, expected):
    raised = []
    for index, journal in enumerate(journals):
        hear(board, "health", PaperTable(journal=journal).health(), at=index * pause)
        raised += alarms(board)
    assert raised == expected


@pytest.mark.parametrize(
    ("url", "linked"),
    [
        ("http://127.0.0.1:8080/", True),
        ("https://[::1]/", True),
        ("javascript:alert(1)", False),
        ("javascript://host/%0aalert(1)", False),
        ("//host/", False),
        ("http://[", False),
    ],
)
def test_a_tile_links_only_to_the_web(board, url, linked):
    assert hear(board, "health", PaperTable().health(console_url=url)).console_url == (
        url if linked else None
    )


def test_the_number_of_tables_is_bounded(board, monkeypatch):
    monkeypatch.setattr(board_module, "MOST_TABLES", 1)
    hear(board, "status", ONLINE)
    with pytest.raises(Rejected, match="too_many_tables"):
        hear(board, "status", ONLINE, table_id="another")
    assert hear(board, "status", OFFLINE).online is False


def two_ranges(after):
    return next((Resend("a", first, first + 1) for first in (1, 3) if first > after), None)


def arrivals(leaf, *numbers):
    table = PaperTable()
    bodies = table.seal(*(finished(1) for _ in range(max(numbers))))
    return [read_event(address("casino", table.topic(leaf), b""), bodies[seq - 1]) for seq in numbers]


def test_a_gap_is_not_asked_for_while_live_events_are_filling_it():
    chaser = Chaser()
    chaser.note_missing("pit1-07", 4, 0.0)
    chaser.note_found(arrivals("events/round-finished", 1), 1.0)
    assert (chaser.due(GRACE_S), chaser.due(1.0 + GRACE_S)) == ([], ["pit1-07"])


def test_the_next_range_is_asked_for_as_soon_as_the_last_has_come():
    chaser = Chaser()
    chaser.note_missing("pit1-07", 4, 0.0)
    assert chaser.ask("pit1-07", two_ranges, 2.0).first == 1
    chaser.note_found(arrivals("replay", 1), 2.1)
    assert chaser.due(2.1) == []
    chaser.note_found(arrivals("replay", 2), 2.2)
    assert chaser.due(2.2) == ["pit1-07"]
    assert chaser.ask("pit1-07", two_ranges, 2.2).first == 3


def test_a_table_that_never_answers_is_asked_ever_less_often_and_for_each_range():
    chaser, asked = Chaser(), []
    chaser.note_missing("pit1-07", 4, 0.0)
    for now in range(600):
        asked += [chaser.ask(table_id, two_ranges, now).first for table_id in chaser.due(now)]
    assert asked[:4] == [1, 3, 1, 3]
    assert 15 < len(asked) < 25


def test_only_so_many_events_are_awaited_at_once_and_every_table_has_its_turn():
    chaser, asked = Chaser(), []
    for number in range(8):
        chaser.note_missing(f"t{number}", 10**6, 0.0)
    for now in (2.0, 2.0 + ANSWER_S):
        for table_id in chaser.due(now):
            if chaser.has_room():
                chaser.ask(table_id, lambda _: Resend("a", 1, MOST_EVENTS), now)
                asked.append((now, table_id))
    assert sum(now == 2.0 for now, _ in asked) == MOST_AWAITED // MOST_EVENTS
    assert len({table_id for _, table_id in asked}) == 8
