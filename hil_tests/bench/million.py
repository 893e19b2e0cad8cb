"""The monitor with a year of 100 tables stored: its disk, its routes, and a start that must rebuild.

The year's six-seat rounds are spread over its tables and days, and only their starts and results are stored.
A second floor with a thousand rounds is the baseline. The table that is looked at has the same last thousand
rounds on both, and the others last played three days ago, so today's report says the same on both.
"""

import os
import sqlite3
import time
from contextlib import closing
from statistics import median

from msgspec.structs import replace

from controller.floor.clocks import HOUR_MS
from controller.floor.store.schema import DERIVED_FILE, RECORD_FILE
from controller.floor.store.tables import STREAMS, LastHeard
from controller.floor.surveillance.store import Bookmark, SurveillanceStore
from controller.messages.envelope import Chain, new_start, timestamp, wall_ms
from controller.table.events import RoundFinished, RoundStarted
from controller.tests.floor_tables import PaperTable, finished, store, updating, writing
from hil_tests.bench.crowd import load
from hil_tests.bench.dealing import ROUNDS_AN_HOUR, deal_every_game, renumbered, table_id
from hil_tests.bench.stage import resident_mib, stage
from hil_tests.rigs.broker import Subscriber
from hil_tests.rigs.monitor import Monitor

FEW, TABLES, DEALERS = 1000, 100, 300
MANY = int(os.environ.get("ROUNDS", 1_000_000))
_ROUND_MS, _DAY_MS = HOUR_MS // ROUNDS_AN_HOUR, 24 * HOUR_MS
_OTHERS_AGO_MS = 3 * _DAY_MS
_REQUESTS, _STARTS = 40, 5


def measure():
    now_ms = wall_ms()
    games = [
        [[event for move in moves for event in move.events] for moves in each] for each in deal_every_game()
    ]
    with stage() as (folder, broker):
        _disk(folder / "disk", games)
        fill(folder / "few/data", games, 1, now_ms)
        began = time.process_time()
        fill(folder / "many/data", games, (MANY - FEW) // (TABLES - 1), now_ms)
        print(f"Making and storing the year took {time.process_time() - began:.0f} s of CPU; {load()}")
        with Monitor(folder / "few", broker.url) as few, Monitor(folder / "many", broker.url) as many:
            _routes(few, many, now_ms)
            _report_page(many, timestamp(now_ms - _OTHERS_AGO_MS - _DAY_MS)[:10])
            few.kill()
            with Subscriber(broker.url, "casino/v1/tables/+/resend") as client:
                _starts(many, client)


def _disk(data_dir, games):
    with writing(data_dir) as files:
        bodies = []
        for index, rounds in enumerate(games):
            chain = _chain(index)
            for number in range(1, FEW // len(games) + 1):
                bodies += _sealed(
                    chain, rounds[number % len(rounds)], number, wall_ms() - (FEW - number) * _ROUND_MS
                )
        store(files, bodies)
    count = FEW // len(games) * len(games)
    sent, kept = sum(map(len, bodies)) / count, _size(data_dir) / count
    print(f"A round takes {kept / 1024:.1f} KiB of disk, for {sent / 1024:.1f} KiB sent: {kept / sent:.2f}")
    print("  The target is at most 0.5")


def fill(data_dir, games, each, now_ms):
    """The first table gets a thousand rounds at a real pace, and every other one `each` over a year."""
    games = [
        [[e for e in events if isinstance(e, RoundStarted | RoundFinished)] for events in g] for g in games
    ]
    chains = list(map(_chain, range(TABLES)))

    def dealt(index, number, at_ms):
        rounds, dealer = games[index % len(games)], f"Dealer {(index + at_ms // _DAY_MS) % DEALERS}"
        events = [replace(event, dealer=dealer) for event in rounds[number % len(rounds)]]
        return _sealed(chains[index], events, number, at_ms)

    with writing(data_dir) as files:
        with updating(files) as update:
            for chain in chains:
                update.note_table(chain.table, LastHeard(online=False))
        for number in range(1, each + 1):
            at_ms = now_ms - _OTHERS_AGO_MS - (each - number) * 365 * _DAY_MS // each
            store(files, [body for index in range(1, TABLES) for body in dealt(index, number, at_ms)])
        store(
            files,
            [body for n in range(1, FEW + 1) for body in dealt(0, n, now_ms - (FEW + 1 - n) * _ROUND_MS)],
        )
        # As on a floor that has been running, surveillance has no history left to work through.
        with closing(SurveillanceStore(data_dir)) as findings, findings.transaction():
            for stream in STREAMS.select(files.record):
                findings.save_reading(
                    (stream.table_id, stream.journal, False), Bookmark(2 * max(each, FEW)), None
                )


def _routes(few, many, now_ms):
    held = [sum(table["rounds"] for table in monitor.get("/api/tables")) for monitor in (few, many)]
    print(f"{held[0]:,} and {held[1]:,} rounds on {TABLES} tables, in {_size(many.data_dir) / 1e9:.2f} GB")
    table, today = table_id(0), timestamp(now_ms)[:10]
    for name, path in {
        "the tables": "/api/tables",
        "metrics": "/metrics",
        "newest rounds": f"/_ui/rounds?table={table}",
        "void rounds": f"/_ui/rounds?table={table}&voids=true",
        "a day's report": f"/api/report?day={today}&by=table",
        "a round by number": f"/_ui/round?table={table}&round={FEW // 2}",
        "a round by time": f"/_ui/rounds?table={table}&until={timestamp(now_ms - 9 * HOUR_MS)[:16]}",
        "charts of a day": f"/_ui/summary?table={table}",
        "charts of 30 days": f"/_ui/summary?table={table}&days=30",
        "an hour's export": f"/api/wagers.csv?table={table}&from={timestamp(now_ms - HOUR_MS)}",
    }.items():
        small, large = _in_turn((few, path), (many, path))
        print(f"  {name:21} {small:6.2f} ms and {large:6.2f} ms: {large / small:.2f} times")
    small, large = (resident_mib(monitor.process.pid) for monitor in (few, many))
    print(f"  {'resident memory':21} {small:5.1f} MiB and {large:5.1f} MiB")
    print("  The targets are flat memory, and at most 2 times")


def _report_page(monitor, day):
    print(f"The Report page for {day}, with its month and year, beside the day alone")
    for by in ("table", "dealer", "spot"):
        alone, page = _in_turn(*((monitor, f"/{route}/report?day={day}&by={by}") for route in ("api", "_ui")))
        lines = [len(period["lines"]) for period in monitor.get(f"/_ui/report?day={day}&by={by}")["periods"]]
        figures = f"{page:6.1f} ms and {alone:6.1f} ms: {page / alone:.2f} times"
        print(f"  by {by:7} {figures}, for {sum(lines) / lines[0]:.1f} times the lines")
    print("  The target is at most 3 times")


def _starts(monitor, client):
    """The clock runs from the launch until the tiles are served and a new event has been stored."""
    table, query = PaperTable("late"), "SELECT id FROM streams WHERE table_id = 'late'"

    def start(prepare):
        monitor.stop()
        prepare()
        (body,) = table.seal(finished(len(table.bodies) + 1))
        client.publish(table.event_topic(body), body)
        began = time.monotonic()
        monitor.start()
        stored = f"SELECT 1 FROM events WHERE stream IN ({query}) AND seq = {len(table.bodies)}"
        monitor.wait_for(
            lambda: monitor.query(stored) and len(monitor.get("/api/tables")) > TABLES, "the event"
        )
        return time.monotonic() - began

    hours = iter(range(1, 10))

    def new_flags():
        monitor.arguments += [f"--day-starts=0{next(hours)}:00"]

    def damage():
        """Every start reads the newest event, so this is found at once."""
        with closing(sqlite3.connect(monitor.data_dir / RECORD_FILE)) as db, db:
            db.execute("UPDATE events SET checksum = checksum + 1 WHERE id = (SELECT max(id) FROM events)")

    def is_complete():
        return not monitor.get("/_ui/summary?table=late")["rebuilding"]

    plain = median(start(lambda: None) for _ in range(_STARTS))
    print(f"A plain start takes {plain:.2f} s")
    for name, prepare, times in (
        ("new gaming-day flags", new_flags, _STARTS),
        ("a damaged record", damage, 1),
    ):
        took, began = median(start(prepare) for _ in range(times)), time.monotonic()
        print(f"  With {name}, {took:.2f} s: {took / plain:.2f} times; {load()}", flush=True)
        assert not is_complete(), "Nothing is being rebuilt."
        while not is_complete():
            time.sleep(1)
        rounds = sum(rounds for rounds, _, _ in monitor.totals().values())
        print(f"    The report was complete {time.monotonic() - began:.0f} s later, with {rounds:,} rounds")
    print("  The target is at most 1.5 times")


def _chain(index):
    return Chain(table_id(index), f"{index:032x}", start=new_start())


def _sealed(chain, events, number, at_ms):
    return [chain.seal(renumbered(event, number), at_ms, clock_synced=True) for event in events]


def _size(data_dir):
    return sum((data_dir / name).stat().st_size for name in (RECORD_FILE, DERIVED_FILE))


def _in_turn(*requests):
    """Gives the median time of each, in milliseconds."""
    return map(median, zip(*([_time(*each) for each in requests] for _ in range(_REQUESTS)), strict=True))


def _time(monitor, path):
    began = time.perf_counter()
    status, answer = monitor.request(path)
    assert status == 200, answer
    return (time.perf_counter() - began) * 1000
