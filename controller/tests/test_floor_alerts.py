"""Alerts that end, tables that are closed or retired, and the order of rounds under a wrong clock."""

from itertools import permutations

import pytest

from controller.floor.clocks import HOUR_MS
from controller.floor.live import LiveState
from controller.floor.messages import MOST_SEQ
from controller.floor.store import alerts, round_lists
from controller.floor.store.rounds import SortKey
from controller.messages.envelope import timestamp
from controller.messages.health import Clock
from controller.table.events import (
    AlertRaised,
    ControllerStarted,
    DeckCounted,
    DeviceChanged,
    RoundCorrected,
    SettingsChanged,
)
from controller.tests.floor_tables import NEW_SHOE, SHORT_DEAL, PaperTable, finished
from controller.tests.test_floor_live_state import OFFLINE, ONLINE, alarms, hear
from controller.tests.test_floor_records import NOW, Books


@pytest.fixture
def books():
    return Books()


def endings(books):
    history = alerts.history(books.db, books.table.id)
    return {alert.kind: [cause.end and cause.end.how for cause in alert.causes] for alert in history}


@pytest.mark.parametrize("acknowledged", [False, True])
def test_a_ruling_ends_a_hold_with_when_how_and_who(books, acknowledged):
    books.add(*books.table.play(SHORT_DEAL, at_ms=NOW - 9000))
    books.acknowledge([1] * acknowledged, "ben")
    assert endings(books) == {"hold": [None]}
    books.add(*books.table.play("rule void", at_ms=NOW))
    hold = alerts.history(books.db, books.table.id)[-1]
    by = books.table.played.result.irregularities[0].by
    assert hold.causes[0].end == alerts.End(NOW, "The round was voided", by)
    assert (hold.round_id, books.tally.alerts, books.tally.troubles) == (
        "a" * 32 + "-r1",
        2 - acknowledged,
        0,
    )


def test_a_fault_that_one_journal_raised_ends_in_the_next(books):
    books.record(*map(finished, range(1, 6)), DeviceChanged("shoe", False), AlertRaised("disk_low", "Full."))
    books.table = PaperTable(journal="b" * 32)
    books.record(ControllerStarted("2.0.0", ""), DeviceChanged("shoe", True))
    books.health(live=True)
    assert endings(books)["device_offline"] == ["The shoe came back"]
    assert endings(books)["disk_low"] == ["The disk has room again"]


def test_identifying_one_card_of_two_leaves_the_hold_standing(books):
    books.add(*books.table.play("bet 1 ante 10; advance; misread; misread; rule identify As"))
    assert endings(books) == {"hold": ["The card was identified", None]}


@pytest.mark.parametrize("ruling", ["discard", "carry"])
def test_setting_a_card_aside_leaves_the_hold_standing_for_another_flag(books, ruling):
    books.table = table = PaperTable(game="baccarat")
    books.add(*table.play(f"{NEW_SHOE}; cards 9s 3d; call other; cards Kh 4c 8d; rule {ruling}"))
    assert endings(books) == {"hold": [None, None]}
    books.add(*table.play("rule resume"))
    assert endings(books) == {"hold": ["Play resumed"] * 2}


def test_a_repeat_keeps_the_earlier_reason_time_and_ending(books):
    books.add(*books.table.play("offline shoe; online shoe", at_ms=NOW - 9000))
    books.add(*books.table.play("offline shoe; offline sensors; online sensors", at_ms=NOW))
    shoe = alerts.newest_open(books.db)[-1]
    assert [(cause.at_ms, bool(cause.end)) for cause in shoe.causes] == [(NOW - 9000, True), (NOW, False)]
    books.record(*(AlertRaised("wrong_pins", f"Guess {n}") for n in range(50)))
    causes = alerts.newest_open(books.db)[0].causes
    assert (causes[0].message, causes[-1].message, len(causes)) == ("Guess 0", "Guess 49", 21)


def test_a_return_that_is_fetched_late_does_not_end_a_later_outage(books):
    bodies = books.table.play("offline shoe; online shoe; offline shoe")
    books.add(bodies[2])
    books.add(*bodies[:2], replayed=True)
    assert alerts.newest_open(books.db)[0].causes[0].end is None


def test_a_table_is_in_trouble_until_the_cause_ends_or_the_alert_is_acknowledged(books):
    books.record(DeckCounted(None, 52, 51, False, ["As"], []), AlertRaised("wrong_pins", "Five wrong PINs."))
    assert books.tally[3:] == (2, 2)
    books.record(DeckCounted(None, 52, 52, True, [], []))
    assert books.tally[3:] == (2, 1)
    books.acknowledge([1, 2], "ben")
    assert books.tally[3:] == (0, 0)


def test_only_health_from_after_an_alert_ends_it(books):
    books.record(AlertRaised("disk_low", "The disk is nearly full."))
    for fields, end in [
        ({"seq": 0}, None),
        ({"faults": {"disk": "Low"}}, None),
        ({}, "The disk has room again"),
    ]:
        books.health(live=True, **fields)
        assert endings(books) == {"disk_low": [end]}


def test_only_its_owner_can_undo_an_acknowledgement_and_only_soon(books):
    books.record(AlertRaised("wrong_pins", "Five wrong PINs."))
    books.acknowledge([1], "ben")
    books.acknowledge([1], "maria", undo=True)
    books.now_ms += 2 * alerts.UNDO_WITHIN_MS
    books.acknowledge([1], "ben", undo=True)
    books.now_ms = NOW + 1000
    assert books.alerts == []
    books.acknowledge([1], "ben", undo=True)
    assert books.tally[3:] == (1, 1)
    books.acknowledge([1], "ben")
    books.record(AlertRaised("wrong_pins", "Ten wrong PINs."))
    books.acknowledge([1], "ben", undo=True)
    assert books.alerts == ["wrong_pins"]


@pytest.mark.parametrize(
    ("name", "old", "new", "words"),
    [
        ("paytables.raise", "a", "b", "Raise pay table: from a to b."),
        (
            "paytables.x.pays",
            {"flush": 4, "pair": 1},
            {"flush": 3, "pair": 1},
            "X pay table, flush: from 4 to 3.",
        ),
        ("max_payout.amount", None, 5000, "Maximum payout amount: from none to 5000."),
        (
            "side_bets.x.terms",
            {"line": [{"hand": "flush", "pays": 9}, {"hand": "pair", "pays": 1}]},
            {"line": [{"hand": "flush", "pays": 9}, {"hand": "pair", "pays": 2}]},
            "X side bet, pair: from 1 to 2.",
        ),
        ("game.house_way.holds", ["a", "b"], ["b", "a"], "House way, holds: from a, b to b, a."),
        ("side_bets.x.terms", None, {"line": [{"hand": "pair", "pays": 1}]}, "X side bet: new terms."),
        ("game.banking", False, True, "Banking: from no to yes."),
        ("limits.ante", [5, 50], [5, 100], None),
    ],
)
def test_a_change_of_what_is_paid_raises_an_alert_with_old_and_new(books, name, old, new, words):
    books.record(SettingsChanged("configuration", {name: old}, {name: new}))
    assert [alert.message for alert in alerts.newest_open(books.db)] == [words] * bool(words)


def test_a_corrections_alert_gives_the_amounts(books):
    books.record(finished(1), RoundCorrected(1, 2, "pair_plus", -500, "Not sensed", "maria", 500))
    assert "to a net of -$5.00 on a stake of $5.00" in alerts.newest_open(books.db)[0].message


@pytest.mark.parametrize(("script", "raised"), [("close", []), ("close; open", ["offline"])])
def test_a_closed_table_that_is_shut_down_is_no_outage(script, raised):
    floor, table = LiveState(), PaperTable()
    table.play(script)
    hear(floor, "state", table.state())
    tile = hear(floor, "status", OFFLINE)
    assert (tile.closed, tile.offline_ms >= NOW, alarms(floor)) == (not raised, True, raised)


def test_a_table_that_went_while_the_monitor_was_away_is_offline_since_its_last_health():
    floor = LiveState()
    hear(floor, "health", PaperTable().health(clock=Clock(timestamp(NOW - HOUR_MS), True)), retained=True)
    assert hear(floor, "status", OFFLINE, retained=True).offline_ms == NOW - HOUR_MS


def test_a_retired_table_returns_only_when_it_is_heard_live():
    floor = LiveState()
    hear(floor, "status", ONLINE)
    assert not floor.retire("pit1-07")
    hear(floor, "status", OFFLINE)
    assert floor.retire("pit1-07")
    with pytest.raises(StopIteration):
        hear(floor, "status", ONLINE, retained=True)
    assert hear(floor, "status", ONLINE).online


def filed(books):
    return [
        (round.row.number, round.sort_key.at_ms)
        for round in round_lists.rounds_after(books.files, None, SortKey(0), MOST_SEQ, 9)
    ]


def test_a_restart_of_the_monitor_shifts_no_round_of_a_table_with_no_clock(books):
    floor, error = LiveState(), HOUR_MS - NOW
    bodies = [
        books.table.seal(finished(n), at_ms=NOW + error - (4 - n) * 60_000, synced=False)[0]
        for n in (1, 2, 3)
    ]
    books.add(bodies[0], clock_error_ms=error)
    hear(floor, "status", ONLINE, retained=True)
    hear(floor, "health", books.table.health(clock=Clock(timestamp(1000), False)), retained=True)
    books.add(*bodies[1:], clock_error_ms=floor.clock_error_ms(books.table.id))
    assert filed(books) == [(n, NOW - (4 - n) * 60_000) for n in (1, 2, 3)]


@pytest.mark.parametrize("order", list(permutations(range(4))))
def test_estimates_never_reorder_a_tables_rounds(books, order):
    for number, synced in enumerate([True, False, False, True], 1):
        books.table.seal(
            finished(number), at_ms=NOW - (9 - number) * HOUR_MS if synced else number, synced=synced
        )
    for index in order:
        books.add(books.table.bodies[index], clock_error_ms=[None, None, 20 * HOUR_MS - NOW, None][index])
    live, sums = filed(books), books.summary()["sums"]
    assert [number for number, _ in live] == [1, 2, 3, 4]
    books.rebuild()
    assert (filed(books), books.summary()["sums"]) == (live, sums)
