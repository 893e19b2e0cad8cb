"""The monitor's records: every event once, and totals that do not depend on how the events came."""

import csv
import io
import json
import sqlite3
from collections import Counter
from contextlib import contextmanager

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from controller.errors import UserError
from controller.floor.clocks import HOUR_MS
from controller.floor.gaming_days import DAY, GamingDays
from controller.floor.messages import MOST_SEQ, Health, Rejected, address, decode, read_event
from controller.floor.store import alerts, database, gaps, losses, queries, round_lists
from controller.floor.store.events import RIVALS
from controller.floor.store.gaps import Missing
from controller.floor.store.rounds import SortKey
from controller.floor.store.schema import MIGRATIONS
from controller.floor.store.update import OLDEST_HEALTH_MS
from controller.messages.envelope import wall_ms
from controller.messages.resend import Resend
from controller.table.events import AlertRaised, DeckCounted, Irregularity, RoundCorrected
from controller.tests.floor_tables import (
    SHORT_DEAL,
    VOID,
    WIN,
    PaperTable,
    empty_derived,
    empty_files,
    export,
    finished,
    updating,
    wager,
    writing,
)

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=60)
NOW = wall_ms()
TODAY = GamingDays().day_of(NOW)


class Books:
    """A monitor's files and one table, on a clock that the tests turn."""

    def __init__(self, files=None):
        self.files = files or empty_files()
        self.db = self.files.record
        self.table = PaperTable()
        self.now_ms = NOW + 1000
        self.outcomes = Counter()

    @contextmanager
    def updating(self):
        with updating(self.files, self.now_ms) as update:
            yield update
        self.outcomes += update.outcomes

    def add(self, *bodies, replayed=False, table=None, clock_error_ms=None):
        table = table or self.table
        with self.updating() as update:
            for body in bodies:
                topic = table.topic("replay") if replayed else table.event_topic(body)
                update.add(read_event(address("casino", topic, body), body), clock_error_ms)

    def record(self, *events, **when):
        self.add(*self.table.seal(*events, **{"at_ms": NOW} | when))

    def health(self, live=False, table=None, **fields):
        health = decode((table or self.table).health(**fields), Health)
        with self.updating() as update:
            update.note_health(self.table.id, health, live=live)
        return health

    def acknowledge(self, ids, by, undo=False):
        with self.updating() as update:
            (update.reopen if undo else update.acknowledge)(ids, by)

    def tell_of_lost(self):
        with self.updating() as update:
            losses.tell_of_lost_events(update, self.table.id)

    def request(self, after=0):
        return gaps.next_request(
            self.db, self.table.id, Resend(self.table.journal, 1, after) if after else None
        )

    def rebuild(self):
        self.files = self.files._replace(derived=empty_derived("rebuilt"))
        self.add()

    def summary(self):
        return queries.summary(self.files, self.table.id, TODAY - DAY, TODAY)

    def sums(self, *names):
        return [tuple(hour[name] for name in names) for hour in self.summary()["sums"]]

    @property
    def tally(self):
        return queries.tally(self.files, self.table.id)

    @property
    def alerts(self):
        return sorted(alert.kind for alert in alerts.newest_open(self.db))


@pytest.fixture
def books():
    return Books()


def correction(number, net, seat=1):
    return RoundCorrected(number, seat, "ante", net, "miscounted", "maria")


def altered(body, **fields):
    return json.dumps(json.loads(body) | fields).encode()


def a_shift():
    table = PaperTable()
    table.play(f"{WIN}; {VOID}", at_ms=NOW)
    table.seal(
        finished(3, wager("manual", 500, None), wager("lose", None, None, seat=2)),
        correction(3, 700),
        correction(1, 0),
        correction(3, 900),
        finished(4, currency="EUR"),
        at_ms=NOW,
    )
    return table.bodies


SHIFT = a_shift()


@seeded
@given(st.permutations(SHIFT + SHIFT[::2]), st.randoms(use_true_random=False))
def test_order_repeats_and_replays_change_no_total(bodies, random):
    books = Books()
    for body in bodies:
        books.add(body, replayed=random.random() < 0.5)
    assert books.tally[:3] == (4, 0, 0)
    names = (
        "currency",
        "rounds",
        "wagered_cents",
        "house_cents",
        "unknown_stakes",
        "unknown_results",
        "manual",
    )
    assert books.sums(*names) == [("EUR", 1, 1000, 1000, 0, 0, 0), ("USD", 3, 2500, -1900, 1, 1, 0)]
    assert set(books.alerts) == {"hold", "void", "correction"}
    assert books.outcomes == {"stored": len(SHIFT), "duplicate": len(SHIFT[::2])}


@seeded
@given(st.sets(st.sampled_from(range(1, len(SHIFT) + 1)), min_size=1), st.randoms(use_true_random=False))
def test_the_gaps_are_exactly_what_did_not_come(heard, random):
    books = Books()
    books.add(*(SHIFT[seq - 1] for seq in random.sample(sorted(heard), len(heard))))
    books.health(seq=len(SHIFT))
    absent = [seq for seq in range(1, len(SHIFT) + 1) if seq not in heard]
    assert [
        seq for gap in gaps.missing(books.db, "pit1-07") for seq in range(gap.first, gap.last + 1)
    ] == absent
    assert books.tally.missing == len(absent)
    assert books.request() == (Resend("a" * 32, absent[0], absent[-1]) if absent else None)


@pytest.mark.parametrize(
    ("line", "account"),
    [
        (wager("win", 1000, 3000), (1000, -3000, 0, 0, 0)),
        (wager("win", 0, 4000, spot="ante_bonus"), (0, -4000, 0, 0, 0)),
        (wager("fold", 1000, -1000), (1000, 1000, 0, 0, 0)),
        (wager("push", 1000, 0), (1000, 0, 0, 0, 0)),
        (wager("void", 1000, 0), (0, 0, 0, 0, 0)),
        (wager("void", None, None), (0, 0, 0, 0, 0)),
        (wager("push", None, None), (0, 0, 1, 0, 0)),
        (wager("win", None, None), (0, 0, 1, 1, 0)),
        (wager("manual", 1000, None), (1000, 0, 0, 0, 1)),
        (wager("manual", None, None), (0, 0, 1, 0, 1)),
    ],
)
def test_what_a_wager_adds_to_the_totals(books, line, account):
    books.record(finished(1, line))
    assert books.sums("wagered_cents", "house_cents", "unknown_stakes", "unknown_results", "manual") == [
        account
    ]


def test_a_provisional_settlement_is_in_no_total(books):
    books.add(*books.table.play(WIN.split("; advance; bet 1 play 0")[0]))
    assert b"wagers-settled" in books.table.bodies[-1]
    assert (books.tally.rounds, books.sums("rounds")) == (0, [])


def test_a_correction_changes_the_hour_of_its_round_and_no_other_journal(books):
    other = PaperTable(journal="b" * 32)
    books.record(finished(1), at_ms=NOW - 3 * HOUR_MS)
    books.add(*other.seal(finished(1), at_ms=NOW))
    books.record(correction(1, 250))
    assert books.sums("house_cents") == [(-250,), (1000,)]
    assert books.alerts == ["correction", "new_journal"]


def test_voids_are_counted_by_kind_and_dealer(books):
    flags = [
        Irregularity("bet_changed", 1, "resume", "maria"),
        Irregularity("misread", None, "void", "maria"),
    ]
    one_seat = [Irregularity("exposed_card", 2, "void-seat", "maria")]
    books.record(
        finished(1),
        finished(2, status="void", irregularities=flags),
        finished(3, status="partly_void", irregularities=one_seat, dealer="Ben"),
        finished(4, status="void", dealer="Ben"),
    )
    summary = books.summary()
    assert {kind["name"] for kind in summary["void_kinds"]} == {"misread", "exposed_card", "unflagged"}
    assert summary["dealers"] == [
        {"name": "Ben", "voids": 2, "rounds": 2},
        {"name": "Ana", "voids": 1, "rounds": 2},
    ]


def test_two_events_with_one_seq_are_both_kept_and_one_is_counted(books):
    books.record(finished(1))
    (rival,) = PaperTable().seal(finished(1, wager("win", 1000, 99000)))
    books.add(rival, rival)
    assert [kept.body for kept in RIVALS.select(books.db)] == [rival]
    assert books.sums("rounds", "house_cents") == [(1, 1000)]
    assert [(alert.kind, alert.count) for alert in alerts.newest_open(books.db)] == [("conflict", 1)]


def test_a_round_that_finishes_twice_is_counted_once(books):
    books.record(finished(1), finished(1))
    assert (books.tally.rounds, books.alerts) == (1, ["conflict"])


@pytest.mark.parametrize("order", [(0, 1, 2), (2, 0, 1), (1, 2, 0)])
def test_an_altered_event_breaks_the_chain_in_any_order(books, order):
    bodies = books.table.seal(finished(1), finished(2), finished(3))
    bodies[1] = bodies[1].replace(b"-1000", b"-9000")
    books.add(*(bodies[index] for index in order))
    assert books.alerts == ["chain_broken"]


def test_a_first_event_may_follow_nothing(books):
    books.add(altered(books.table.seal(finished(1))[0], prev="ab"))
    assert books.alerts == ["chain_broken"]


def test_a_forged_seq_asks_for_one_range_and_is_forgotten_when_health_denies_it(books):
    books.record(finished(1))
    books.add(altered(books.table.bodies[0], seq=MOST_SEQ, type="casino.table.table-opened"))
    assert (books.tally.missing, books.request()) == (MOST_SEQ - 2, Resend("a" * 32, 2, 501))
    books.health(live=True)
    assert books.alerts == []
    books.now_ms += OLDEST_HEALTH_MS
    books.health(live=True)
    assert (books.tally.missing, books.request(), books.alerts) == (0, None, ["beyond_journal"])


def test_events_that_overtake_health_are_no_forgery(books):
    books.add(*books.table.seal(finished(1), finished(2), finished(3))[::2])
    books.health(live=True, seq=1)
    assert (books.tally[1:3], books.alerts) == ((1, 0), [])


def test_pruned_events_are_told_of_once_and_not_asked_for(books):
    books.health(seq=900, first_seq=101)
    for _ in range(2):
        books.tell_of_lost()
    (alert,) = alerts.newest_open(books.db)
    assert (alert.kind, alert.count) == ("events_lost", 1)
    assert "100 of events 1 to 100" in alert.message
    assert books.tally[1:3] == (900, 100)
    assert [books.request(after) for after in (0, 600, 900)] == [
        Resend("a" * 32, 101, 600),
        Resend("a" * 32, 601, 900),
        None,
    ]


def test_what_a_replaced_journal_owed_is_lost(books):
    books.health(seq=7)
    books.health(journal="b" * 32, seq=0)
    assert gaps.missing(books.db, "pit1-07") == [Missing("a" * 32, 1, 7, lost=True)]
    assert (books.request(), books.alerts) == (None, ["new_journal"])


def test_each_cause_of_an_alert(books):
    books.table = PaperTable(more="verify_odds = 5")
    books.add(*books.table.play("offline shoe; online shoe; cards As; advance"))
    books.record(AlertRaised("wrong_pins", "Five wrong PINs."), DeckCounted(None, 52, 51, False, ["As"], []))
    assert books.alerts == ["deck_count", "device_offline", "wrong_pins"]
    books.add(*books.table.play("bet 1 ante 10; advance; cards As Ks Qs 2d 3d 9h; bet 1 play 10; advance"))
    assert "large_win" in books.alerts


def test_recovered_alarms_are_kept_apart_as_one_of_each_kind(books):
    old = books.table.play(f"{VOID}; {VOID}; {VOID}", at_ms=NOW - HOUR_MS)
    books.add(*books.table.play(SHORT_DEAL))
    books.add(*books.table.bodies, replayed=True)
    listed = [(alert.kind, alert.recovered, alert.count) for alert in alerts.newest_open(books.db)]
    assert listed == [("hold", 0, 1), ("void", 1, 3), ("hold", 1, 3)]
    assert alerts.newest_open(books.db)[1].at_ms == NOW - HOUR_MS
    books.add(*old)
    assert books.tally.alerts == 3


def test_an_acknowledgement_does_not_cover_a_repeat_that_was_not_seen(books):
    books.record(AlertRaised("wrong_pins", "Five wrong PINs."))
    (seen,) = alerts.newest_open(books.db)
    books.record(AlertRaised("wrong_pins", "Ten wrong PINs."))
    books.acknowledge([seen.id], "pit")
    (again,) = alerts.newest_open(books.db)
    assert (again.count, again.message) == (2, "Ten wrong PINs.")
    books.acknowledge([again.id], "pit")
    assert books.alerts == []
    assert [alert.acknowledged_by for alert in books.summary()["alerts"]] == ["pit"]


@pytest.mark.parametrize(
    ("told_ms", "synced", "clock_error_ms", "filed"),
    [
        (NOW - 5000, True, None, (NOW - 5000, False)),
        (NOW + 9 * HOUR_MS, True, None, (NOW + 1000, True)),
        (86_400_000, False, None, (NOW + 1000, True)),
        (86_400_000, False, 86_400_000 + HOUR_MS - NOW, (NOW - HOUR_MS, True)),
        (86_400_000, False, 0, (NOW + 1000, True)),
    ],
    ids=["right", "in the future", "never set", "off by a known amount", "set since"],
)
def test_a_wrong_clock_does_not_misfile_a_round(books, told_ms, synced, clock_error_ms, filed):
    books.add(*books.table.seal(finished(1), at_ms=told_ms, synced=synced), clock_error_ms=clock_error_ms)
    (round,) = round_lists.rounds_after(books.files, None, SortKey(0), MOST_SEQ, 10)
    assert (round.sort_key.at_ms, round.row.estimated) == filed


def test_unknown_and_unreadable_events_keep_their_place_in_the_stream(books):
    first, second = books.table.seal(finished(1), finished(2))
    books.add(altered(first, type="casino.table.from-the-future"), altered(second, data={"round": "two"}))
    assert books.outcomes == {"unknown_type": 1, "unreadable": 1}
    assert books.tally[:2] == (0, 0)
    assert "unreadable_event" in books.alerts


ODD_VALUES = st.sampled_from(
    [
        *(None, True, -1, 0, 2**53 - 1, 2**63, 10**16, 1.5, [], {}, [[]], [None]),
        *("", "\0", "\ud800", "x" * 999, "0001-01-01T00:00+23:59", "9999-12-31T23:59:59-23:59"),
    ]
)


@settings(seeded, max_examples=300)
@given(st.sampled_from(SHIFT), st.data())
def test_no_value_in_any_field_stops_the_monitor(body, data):
    books, envelope = Books(), json.loads(body)
    holder = data.draw(st.sampled_from([envelope, envelope["data"], *envelope["data"].get("wagers", [])]))
    holder[data.draw(st.sampled_from(sorted(holder)))] = data.draw(ODD_VALUES)
    try:
        books.add(json.dumps(envelope).encode(), replayed=True)
    except Rejected:
        assert books.db.execute("SELECT count(*) FROM events").fetchone() == (0,)
    books.add(*SHIFT)
    page = round_lists.page_of_rounds(books.files, "pit1-07", SortKey(MOST_SEQ, 0), voids_only=False)
    assert len(page["rounds"]) == books.tally.rounds >= 3


def test_pages_of_rounds_skip_and_repeat_none_when_times_are_equal(books):
    books.record(
        *(finished(number, status="void" if number % 9 == 0 else "complete") for number in range(1, 46))
    )
    newest, numbers = SortKey(MOST_SEQ, 0), []
    before = newest._asdict()
    while before:
        page = round_lists.page_of_rounds(books.files, "pit1-07", SortKey(**before), voids_only=False)
        numbers += [round["round"] for round in page["rounds"]]
        before = page["older"]
    assert numbers == list(range(45, 0, -1))
    voids = round_lists.page_of_rounds(books.files, "pit1-07", newest, voids_only=True)["rounds"]
    assert [round["round"] for round in voids] == [45, 36, 27, 18, 9]


def test_the_work_of_a_page_does_not_grow_with_the_records(books):
    def steps_to_show_everything():
        steps = []
        for db in books.files:
            db.set_progress_handler(lambda: steps.append(1), 1)
        books.summary()
        queries.tally(books.files, "pit1-07")
        queries.parts(books.files, [(TODAY - 300 * DAY, TODAY, by) for by in ("table", "dealer")])
        for voids_only in (False, True):
            round_lists.page_of_rounds(books.files, "pit1-07", SortKey(NOW, 0), voids_only)
        for table_id in ("pit1-07", None):
            round_lists.rounds_after(books.files, table_id, SortKey(NOW - 40 * HOUR_MS, 0), MOST_SEQ, 10)
        for db in books.files:
            db.set_progress_handler(None, 1)
        return len(steps)

    def add_rounds(numbers):
        for number in numbers:
            books.record(finished(number), at_ms=NOW - number * HOUR_MS)

    add_rounds(range(49, 0, -1))
    few = steps_to_show_everything()
    add_rounds(range(999, 49, -1))
    assert steps_to_show_everything() < 1.1 * few


def test_the_export_has_each_wager_once_and_text_stays_text(tmp_path):
    with writing(tmp_path) as files:
        books, other = Books(files), PaperTable("pit2-01")
        books.record(finished(1, wager("win", None, None), dealer="=cmd()"), at_ms=NOW - HOUR_MS)
        books.record(*(finished(number) for number in range(2, 452)), correction(2, -1250))
        books.add(*other.seal(finished(1), at_ms=NOW), table=other)

    def exported(*choice):
        return list(csv.DictReader(io.StringIO(export(tmp_path, *choice).decode())))

    rows = exported("pit1-07", 0, MOST_SEQ)
    assert [int(row["round"]) for row in rows] == list(range(1, 452))
    assert [rows[0][name] for name in ("dealer", "stake", "wagered", "net")] == ["'=cmd()", "", "", ""]
    assert [rows[1][name] for name in ("net", "settled_net", "corrected_by")] == ["-12.50", "-10.00", "maria"]
    assert (len(exported(None, NOW, NOW + 1)), len(exported(None, NOW - HOUR_MS, NOW))) == (451, 1)


def test_a_commit_of_events_is_synced_and_a_failed_one_leaves_nothing(tmp_path):
    def fail_half_way(books, body):
        with books.updating() as update:
            update.add(read_event(address("casino", books.table.event_topic(body), body), body))
            assert books.db.value("PRAGMA synchronous") == 2
            books.db.execute("INSERT INTO nowhere VALUES (1)")

    with writing(tmp_path) as files:
        with pytest.raises(sqlite3.Error):
            fail_half_way(Books(files), SHIFT[0])
        assert files.record.value("SELECT count(*) FROM events") == 0


def test_an_older_database_is_migrated_and_a_newer_one_refused(tmp_path, monkeypatch):
    with writing(tmp_path) as files:
        Books(files).record(finished(1))
    with monkeypatch.context() as newer:
        newer.setattr(database, "MIGRATIONS", (*MIGRATIONS, "CREATE TABLE pits (name)"))
        with writing(tmp_path) as files:
            assert (Books(files).tally.rounds, files.record.run("SELECT * FROM pits")) == (1, [])
    with pytest.raises(UserError, match="from a newer tablectl"), writing(tmp_path):
        pass
