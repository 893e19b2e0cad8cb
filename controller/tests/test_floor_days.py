"""One gaming day for the report, the chart and the export, through changes of clock, flags and pruning."""

import shutil
from collections import Counter
from datetime import date, datetime, time
from zoneinfo import ZoneInfo

import pytest

from controller.floor.clocks import HOUR_MS, parse_ms
from controller.floor.edges import Edges
from controller.floor.gaming_days import DAY, DayRule, GamingDays, each_day
from controller.floor.messages import Arrival, Head, decode
from controller.floor.site import downloads
from controller.floor.store import alerts, gaps, queries, tables
from controller.floor.store.connection import Damage
from controller.floor.store.database import Database
from controller.floor.store.events import EVENTS
from controller.floor.store.following import EVENTS_IN_A_STEP
from controller.floor.store.prune import Pruner, prune_some
from controller.floor.store.update import Update
from controller.messages.envelope import wall_ms
from controller.table.events import CardsShown, ControllerStarted, RoundCorrected
from controller.tests.floor_site import Office, cents, office
from controller.tests.floor_tables import WIN, PaperTable, catch_up, finished, updating, wager
from controller.tests.journals import run
from controller.tests.release_files import RELEASED
from controller.tests.test_floor_histories import Card
from controller.tests.test_floor_records import correction
from controller.tests.test_released import rows_in

ADELAIDE = DayRule("Australia/Adelaide", time(6))
FIGURES = ("rounds", "wagered_cents", "win_cents")
FIRST, CHANGE, LAST = each_day(date(2025, 4, 4), date(2025, 4, 6))


def four_days(first):
    """A round every 50 minutes, each with its own amounts."""
    table, start = PaperTable(), parse_ms(str(first))
    moments = range(start, start + 96 * HOUR_MS, 50 * 60_000)
    for number, at_ms in enumerate(moments, 1):
        table.seal(finished(number, wager(stake=100 + number, net=50 - number)), at_ms=at_ms)
    table.seal(RoundCorrected(40, 1, "ante", 7000, "Paid short", "maria", 900), at_ms=moments[-1])
    return table, moments


def figures(floor, day):
    """The day as the report, the charts and the export have it."""
    found = [floor.report(f"day={day}", *FIGURES).get("pit1-07", (0, 0, 0))]
    start = floor.database.read(lambda files: queries.summary(files, "pit1-07", day, day))
    week = floor.database.read(lambda files: queries.summary(files, "pit1-07", day - 3 * DAY, day + 3 * DAY))
    assert {row["at_ms"] for row in start["sums"]} <= {column["at_ms"] for column in start["columns"]}
    for sums in (start["sums"], [row for row in week["sums"] if row["at_ms"] == week["columns"][3]["at_ms"]]):
        found.append(
            tuple(sum(row[name] for row in sums) for name in ("rounds", "wagered_cents", "house_cents"))
        )
    rows = floor.get(f"/api/wagers.csv?day={day}")
    assert {row["gaming_day"] for row in rows} <= {str(day)}
    return [*found, (len(rows), cents(rows, "wagered"), -cents(rows, "net"))]


@pytest.mark.parametrize(
    ("zone", "starts", "change", "hours"),
    [
        ("Australia/Adelaide", "00:00", "2025-04-06", 25),
        ("Australia/Adelaide", "06:00", "2025-10-04", 23),
        ("Asia/Kathmandu", "05:20", "2025-06-01", 24),
        ("Australia/Lord_Howe", "04:00", "2025-04-05", 24.5),
        ("America/New_York", "02:30", "2025-03-09", 23.5),
        ("America/New_York", "01:30", "2025-11-02", 25),
    ],
    ids=[
        "half-hour zone",
        "clocks forward",
        "odd minutes",
        "half-hour change",
        "start skipped",
        "start repeated",
    ],
)
def test_report_chart_and_export_agree_on_every_day(tmp_path, zone, starts, change, hours):
    rule, change = DayRule(zone, time.fromisoformat(starts)), date.fromisoformat(change)
    table, moments = four_days(change - 2 * DAY)
    # By the clock on the wall, except that a day which has begun does not end when the clock goes back.
    expected, day = Counter(), date.min
    for ms in range(moments[0], moments[-1] + 1, 600_000):
        local = datetime.fromtimestamp(ms / 1000, ZoneInfo(zone))
        day = max(day, local.date() - DAY * (local.time() < rule.starts))
        expected[day] += ms in moments
    with office(tmp_path, rule) as floor:
        floor.add(table.bodies)
        for day, rounds in expected.items():
            report, *others = figures(floor, day)
            assert (report[0], others) == (rounds, [report] * 3)
        (line,) = floor.get(f"/api/report?day={change}")
    assert parse_ms(line["ends"]) - parse_ms(line["starts"]) == hours * HOUR_MS


def test_new_flags_give_the_totals_that_they_would_have_given_from_the_start(tmp_path):
    table, _ = four_days(FIRST)
    for folder, rule in (("changed", DayRule()), ("always", ADELAIDE)):
        with office(tmp_path / folder, rule) as floor:
            floor.add(table.bodies)
    with office(tmp_path / "changed", ADELAIDE) as changed, office(tmp_path / "always") as always:
        assert figures(changed, CHANGE) == figures(always, CHANGE)
        assert changed.report(f"day={CHANGE}", "starts") == {"pit1-07": ("2025-04-05T06:00:00+10:30",)}


def test_a_monitor_that_is_rebuilding_stores_and_alerts_and_says_that_its_report_is_incomplete(tmp_path):
    table, query = PaperTable(), "/api/report?from=2025-01-01"
    with office(tmp_path) as floor:
        floor.add(table.seal(*map(finished, range(1, 2 * EVENTS_IN_A_STEP + 2))))
    with Database(tmp_path, ADELAIDE) as database:
        floor, update = Office(database, Edges({})), Update(database.files.record, wall_ms())
        assert (floor.get(query), floor.headers["report-incomplete"]) == ([], "rebuilding")
        (body,) = table.seal(finished(5000, status="void"))
        with update.record.transaction():
            update.add(Arrival(table.id, decode(body, Head), body, False))
        assert database.catch_up(update)
        assert [alert.kind for alert in alerts.newest_open(update.record)] == ["void"]
        assert (floor.get(query)[0]["rounds"], floor.get("/_ui/report")["rebuilding"]) == (
            EVENTS_IN_A_STEP,
            True,
        )
        assert [floor.request(path)[0] for path in ("/api/wagers.csv", "/_ui/report.xlsx")] == [503, 503]
        catch_up(database)
        assert (floor.get(query)[0]["rounds"], floor.headers.get("report-incomplete")) == (
            len(table.bodies),
            None,
        )


def test_a_database_of_the_first_release_has_its_history_in_the_reports(tmp_path):
    shutil.copyfile(RELEASED / "1.0.0/floor.sqlite", tmp_path / "floor.sqlite")
    then = rows_in((RELEASED / "1.0.0/floor.csv").read_bytes())
    with office(tmp_path, ADELAIDE) as floor:
        for by in ("table", "dealer", "game", "spot"):
            groups = {key: [row for row in then if row[by] == key] for key in {row[by] for row in then}}
            assert floor.report(f"from=2020-01-01&to=2099-01-01&by={by}", *FIGURES) == {
                key: (len({row["round_id"] for row in rows}), cents(rows, "wagered"), -cents(rows, "net"))
                for key, rows in groups.items()
            }
        assert floor.report("from=2020-01-01&to=2099-01-01&by=spot", "unrated_cents")["runner_runner"] == (0,)
        void = next(alert for alert in alerts.newest_open(floor.files.record) if alert.kind == "void")
        assert (
            floor.get(f"/_ui/round?table={void.table_id}&round={void.round_id}")["round"]["status"] == "void"
        )


def test_the_downloaded_report_has_the_day_its_month_and_its_year(tmp_path):
    table = PaperTable()
    for number, day in enumerate(["2024-12-31", "2025-01-01", "2025-04-01", "2025-04-05", "2025-04-06"], 1):
        table.seal(finished(number, wager(), wager(spot="play"), dealer="=Ana"), at_ms=parse_ms(day))
    with office(tmp_path) as floor:
        floor.add(table.bodies)
        rows = floor.get("/_ui/report.xlsx?day=2025-04-05&by=spot")
        assert [
            (row["period"], row["from"], row["rounds"], row["win"]) for row in rows if row["line"] == "total"
        ] == [
            ("day", "2025-04-05", 1, 20),
            ("month to date", "2025-04-01", 2, 40),
            ("year to date", "2025-01-01", 3, 60),
        ]
        assert floor.get("/_ui/report.xlsx?day=2025-04-05&by=dealer")[0]["dealer"] == "=Ana"


@pytest.mark.parametrize(
    ("query", "words"),
    [
        ("report?day=24/12/2026", "like 2026-12-24"),
        ("report?day=9999-12-31", "not a gaming day"),
        ("report?by=tabel", "Did you mean"),
        ("report?from=2026-12-24&to=2026-12-23", "before it starts"),
        ("report?to=2026-12-23", "needs"),
        ("wagers.csv?day=2026-12-24&from=2026-12-24", "not both"),
    ],
)
def test_a_period_that_cannot_be_read_is_explained(tmp_path, query, words):
    with office(tmp_path) as floor:
        status, body = floor.request(f"/api/{query}")
    assert (status, words in body.decode()) == (400, True)


@pytest.mark.parametrize(
    ("flag", "words"),
    [
        ("--timezone=adelaide", "like Australia/Adelaide"),
        ("--timezone=../../etc/passwd", "not a time zone"),
        ("--day-starts=24:00", "00:00 to 23:59"),
        ("--edge=paigow=2.7", 'Did you mean "pai-gow"'),
        ("--edge=2.7", "a game and a percentage"),
    ],
)
def test_a_flag_that_cannot_be_read_is_explained(tmp_path, monkeypatch, flag, words):
    monkeypatch.setattr("controller.cli.floor.watch_floor", lambda *_: pytest.fail("It was started."))
    assert words in run("floor", "--mqtt", "mqtt://127.0.0.1", "--data-dir", tmp_path, flag).err


def prune(floor, first_kept):
    with updating(floor.files):
        while prune_some(floor.files, tables.stream(floor.files.record, 1), first_kept):
            pass


@pytest.mark.parametrize(
    "rule", [ADELAIDE, DayRule("Pacific/Honolulu", time(23)), DayRule("Pacific/Kiritimati")]
)
def test_a_pruned_day_keeps_its_totals_and_bounds_through_new_flags_and_a_salvage(tmp_path, rule):
    table, moments = four_days(FIRST)
    pruned, everything = f"/api/report?from=2025-01-01&to={CHANGE}&by=spot", "from=2025-01-01&to=2025-12-31"
    with office(tmp_path, ADELAIDE) as floor:
        floor.add(table.bodies)
        before = floor.get(f"/api/report?day={CHANGE}"), floor.report(everything, *FIGURES), floor.get(pruned)
        prune(floor, LAST)
        assert {row["gaming_day"] for row in floor.get("/api/wagers.csv")} == {
            "2025-04-06",
            "2025-04-07",
            "2025-04-08",
        }
        assert floor.request(f"/api/wagers.csv?day={CHANGE}")[0] == 410
    with office(tmp_path, rule) as floor:
        for _ in range(2):
            assert floor.add(table.bodies, replayed=True) == {"duplicate": len(table.bodies)}
            assert (
                floor.get(f"/api/report?day={CHANGE}"),
                floor.report(everything, *FIGURES),
                floor.get(pruned),
            ) == before
            assert (
                queries.tally(floor.files, table.id)[:2],
                gaps.next_request(floor.files.record, table.id),
            ) == (
                (len(moments), 0),
                None,
            )
            for day in each_day(LAST, LAST + 3 * DAY):
                assert len(set(figures(floor, day))) == 1
            floor.database.note(Damage(floor.files.record, "a test"))
            floor.database.mend()
            catch_up(floor.database)


def test_pruning_spares_the_start_of_a_kept_round_and_waits_for_a_gap(tmp_path):
    table, midnight = PaperTable(), parse_ms(str(LAST))
    old = [table.play(WIN, at_ms=midnight - hours * HOUR_MS) for hours in (3, 2)]
    opening, ending = WIN.split("; cards")
    table.play(opening, at_ms=midnight - 1000)
    table.play(f"cards{ending}", at_ms=midnight)
    with office(tmp_path) as floor:
        floor.add([body for body in table.bodies if body != old[1][-1]])
        prune(floor, LAST)
        floor.add(old[1], replayed=True)
        prune(floor, LAST)
        assert floor.report(f"day={CHANGE}", "rounds") == {table.id: (2,)}
        assert floor.request(f"/_ui/round?table={table.id}&round=2")[0] == 404
        assert floor.get(f"/_ui/round?table={table.id}&round=3")["steps"][0]["name"] == "round-started"


def test_a_card_put_back_to_a_pruned_day_still_has_its_new_rounds_counted(tmp_path):
    table = Card()
    table.seal(ControllerStarted("1", ""), finished(1), at_ms=parse_ms(str(FIRST)))
    image = table.image()
    table.seal(*map(finished, (2, 3, 4)), at_ms=parse_ms(str(CHANGE)))
    with office(tmp_path) as floor:
        floor.add(table.bodies)
        prune(floor, LAST)
        image.start(), image.seal(*map(finished, (2, 3, 4)))
        floor.add(image.bodies[2:] + image.bodies)
        assert floor.report("from=2025-01-01", "rounds") == {table.id: (7,)}
        assert queries.tally(floor.files, table.id) == (7, 0, 0, 0, 0)


def test_a_correction_of_a_later_history_is_never_pruned_before_its_round(tmp_path):
    """The round was open on the image, and the result that counts has a higher `seq` than the correction."""
    card, old = Card(), parse_ms(str(FIRST))
    card.seal(ControllerStarted("1", ""), CardsShown(1, {}), at_ms=old)
    image = card.image()
    card.seal(*[CardsShown(1, {})] * 5, finished(1), at_ms=old)
    image.start(old + 1), image.seal(finished(1), correction(1, -300), at_ms=old + 1)
    image.seal(finished(2), at_ms=parse_ms(str(LAST)))
    with office(tmp_path) as floor:
        floor.add(card.bodies + image.bodies)
        for first_kept in (LAST, LAST + DAY):
            prune(floor, first_kept)
            floor.database.note(Damage(floor.files.derived, "a test"))
            floor.database.mend()
            catch_up(floor.database)
            assert floor.report("from=2025-01-01", "win_cents") == {card.id: (1300,)}
        assert floor.files.record.value("SELECT count(*) FROM events") == 0


def test_two_histories_whose_rounds_always_overlap_are_pruned_in_whole_rounds(tmp_path, monkeypatch):
    monkeypatch.setattr("controller.floor.store.prune._EVENTS_IN_A_STEP", 8)
    card, old = Card(), parse_ms(str(FIRST))
    card.start(old)
    image = card.image()
    image.played, _ = PaperTable().played, image.start(old + 1)
    for each in (card, image) * 3:
        each.play(WIN, at_ms=old + 1)
    with office(tmp_path) as floor:
        floor.add(card.bodies + image.bodies)
        while floor.files.record.value("SELECT count(*) FROM events"):
            names = [event.head.name for event in EVENTS.select(floor.files.record)]
            assert names.count("round-started") == names.count("round-finished")
            with updating(floor.files):
                assert prune_some(floor.files, tables.stream(floor.files.record, 1), LAST)


def test_the_pruner_keeps_today_and_the_days_that_it_was_told_to(tmp_path):
    table, now_ms, pruner = PaperTable(), wall_ms(), Pruner(keep_days=2)
    for ago in range(5, -1, -1):
        table.seal(finished(6 - ago), at_ms=now_ms - ago * 24 * HOUR_MS)
    with office(tmp_path) as floor:
        floor.add(table.bodies)
        with updating(floor.files):
            assert [pruner.step(floor.files, now_ms) for _ in range(2)] == [{table.id}, set()]
        today = GamingDays().day_of(now_ms)
        assert [row["gaming_day"] for row in floor.get("/api/wagers.csv")] == list(
            map(str, each_day(today - 2 * DAY, today))
        )
        assert floor.files.record.value("SELECT count(*) FROM events") == 3


def test_a_workbook_goes_on_in_another_sheet_when_one_is_full(tmp_path, monkeypatch):
    monkeypatch.setattr(downloads, "ROWS_IN_A_SHEET", 2)
    with office(tmp_path) as floor:
        assert floor.get("/_ui/wagers.xlsx") == []
        floor.add(PaperTable().seal(*map(finished, range(1, 6))))
        assert [row["round"] for row in floor.get("/_ui/wagers.xlsx")] == [1, 2, 3, 4, 5]


def test_a_report_by_hour_keeps_the_hour_that_repeats_and_adds_up_the_tables(tmp_path):
    with office(tmp_path, DayRule("Europe/Berlin")) as floor:
        for name, times in {"a": ["00:10", "00:50", "01:10"], "b": ["01:59", "22:59", "23:00"]}.items():
            table = PaperTable(name)
            for number, when in enumerate(times, 1):
                floor.add(table.seal(finished(number), at_ms=parse_ms(f"2025-10-26T{when}")))
        assert list(floor.report("day=2025-10-26&by=hour", "rounds", "win_cents").items()) == [
            ("2025-10-26T02:00:00+02:00", (2, 2000)),
            ("2025-10-26T02:00:00+01:00", (2, 2000)),
            ("2025-10-26T23:00:00+01:00", (1, 1000)),
        ]
        status, body = floor.request("/api/report?from=2025-10-20&to=2025-10-27&by=hour")
        assert (status, b"at most 7 gaming days" in body) == (400, True)
