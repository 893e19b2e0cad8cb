"""The monitor's commands, routes and pages, on a small record and on a large one that spans a year."""

import json
import os
import shlex
import time
from collections import Counter
from contextlib import ExitStack, closing
from http.client import HTTPConnection
from pathlib import Path
from random import Random, randint

from controller.floor.surveillance.scanner import Scanner
from controller.floor.surveillance.store import SurveillanceStore
from controller.messages.envelope import timestamp, wall_ms
from controller.poker.cards import DECK
from controller.table.events import AlertRaised
from controller.tests.floor_tables import PaperTable, store, writing
from controller.tests.processes import free_port
from controller.tests.watched_floor import dealt, flat
from hil_tests.bench.dealing import deal_every_game, table_id
from hil_tests.bench.million import FEW, TABLES, fill
from hil_tests.bench.stage import SEATS, resident_mib, stage
from hil_tests.bench.waits.pages import time_page
from hil_tests.bench.waits.timing import compare, growth, run_to_end, run_until, since, time_request
from hil_tests.rigs.broker import Subscriber
from hil_tests.rigs.browser import chromium
from hil_tests.rigs.monitor import Monitor

LARGE = int(os.environ.get("FLOOR_ROUNDS", 100_000))
_DAY_MS = 86_400_000
_REQUESTS, _CHEATING_ROUNDS = 15, 150
_SHOES, _COUPS = 7, 60
# With fewer rounds in its year, a table might have none in the month that is exported.
_FEWEST_EACH = 24
_DAYS_AGO = {"day": 3, "eve": 4, "month_ago": 33, "year_ago": 365}
_PASSWORD = "a long password"

COMMANDS = {
    "user add Uma{turn} --role pit --data-dir {data}": _PASSWORD,
    "user list --data-dir {data}": "",
    "user remove Uma{turn} --data-dir {data}": "",
}
PROMPTS = {"floor --data-dir {data} --mqtt {broker} --port {port} --timezone UTC": "floor monitor started"}
# The busy table has the same last thousand rounds on both floors, and every table played on `day`.
ROUTES = {
    "/api/tables": None,
    "/api/fleet": None,
    "/metrics": None,
    **{f"/api/report?day={{day}}&by={by}": None for by in ("table", "dealer", "game", "spot", "hour")},
    **{f"/_ui/report?day={{day}}&by={by}": None for by in ("table", "dealer", "game", "spot", "hour")},
    "/api/report?from={year_ago}&to={day}": None,
    "/_ui/report.xlsx?day={day}": None,
    "/_ui/span?from={day}&to={day}": None,
    "/_ui/today": None,
    "/_ui/feed": None,
    "/_ui/state?table={table}": None,
    "/_ui/summary?table={table}": None,
    "/_ui/summary?table={table}&days=30": None,
    "/_ui/rounds?table={table}": None,
    "/_ui/rounds?table={table}&voids=true": None,
    "/_ui/round?table={table}&round={number}": None,
    "/api/wagers.csv?table={table}&from={hour_ago}": None,
    "/_ui/wagers.xlsx?table={table}&from={hour_ago}": None,
    "/_ui/shoes?table=baccarat": None,
    "/_ui/shoe?table=baccarat&round={coup}": None,
    "/api/findings": None,
    "/api/exceptions?table={table}": None,
    "/api/exceptions.csv?table={table}": None,
    "/_ui/exceptions.xlsx?table={table}": None,
    "/_ui/surveillance": None,
    "/_ui/surveillance?table={table}": None,
    "/_ui/close-finding": {"note": "Seen on the cameras."},
    "/_ui/acknowledge": {"ids": [1]},
    "/_ui/retire": {"table": table_id(TABLES - 1)},
    "/_ui/session": None,
    "/_ui/sign-out": {},
    # It comes last, since it needs a user, and then every other route needs a login.
    "/_ui/sign-in": {"name": "Uma", "password": _PASSWORD},
}
_ONCE = ("/_ui/close-finding",)
WHOLE_RECORD = ("/api/wagers.csv", "/_ui/wagers.xlsx?from={month_ago}&to={day}", "/api/exceptions.csv")
PAGES = (
    "/",
    "/#table={table}",
    "/#round={number}&table={table}",
    *(f"/#report&from={{day}}&to={{day}}&by={by}" for by in ("table", "dealer", "spot")),
    "/#table=baccarat",
    "/#shoe={coup}&table=baccarat",
    "/#fleet",
    "/#surveillance",
)


def waits():
    now_ms = wall_ms()
    games = [
        [[e for move in moves for e in move.events] for moves in each]
        for each in deal_every_game(seed=now_ms)
    ]
    with stage() as (folder, broker), ExitStack() as stack:
        sites = [_Site(folder / str(size), broker, size, games, now_ms) for size in (LARGE // 10, LARGE)]
        sizes = [site.rounds for site in sites]
        print(
            f"A floor of {TABLES} tables with {sizes[0]:,} and with {sizes[1]:,} six-seat rounds", flush=True
        )
        for line, typed in COMMANDS.items():
            yield compare(
                _name(line), lambda s, a=line, t=typed: run_to_end(s.arguments_of(a), t)[0], sites, 3
            )
        for line, words in PROMPTS.items():
            yield compare(_name(line), lambda s, a=line, w=words: run_until(s.arguments_of(a), w), sites, 3)
        with Subscriber(broker.url, "unused") as client:
            busy = PaperTable(table_id(0))
            client.publish(busy.topic("state"), busy.state(), retain=True)
        for site in sites:
            assert not stack.enter_context(site).is_rebuilding()
        with chromium() as browser:
            for path in PAGES:
                yield compare(
                    f"floor page {path}", lambda s, p=path: time_page(browser, s.url + s.filled(p)), sites, 3
                )
        for path in WHOLE_RECORD:
            rounds = [site.rounds_in_month() for site in sites] if "{month_ago}" in path else sizes
            yield from growth(f"floor {path}", [site.time_export(path) for site in sites], rounds)
        yield from growth("a rebuild of the floor's totals", [site.time_rebuild() for site in sites], sizes)
        for path, body in ROUTES.items():
            for site in sites if path == "/_ui/sign-in" else ():
                run_to_end(site.arguments_of("user add Uma --role pit --data-dir {data}"), _PASSWORD)
            times = 1 if path in _ONCE else _REQUESTS
            yield compare(f"floor {path}", lambda s, p=path, b=body: s.time_route(p, b), sites, times)


def _name(line):
    return "tablectl " + line.partition(" --")[0].replace("{turn}", "")


def _shoes():
    paper = PaperTable("baccarat", "c" * 32, "baccarat")
    table = paper.played.table
    paper.play("; ".join(f"bet {seat} banker 25" for seat in SEATS))
    for _ in range(_SHOES):
        cards = Random().sample(DECK * 8, 8 * len(DECK))
        paper.play("new-shoe")
        while table.stock.bar_to_starting:
            paper.play(f"cards {cards.pop()}")
        for _ in range(_COUPS):
            paper.play("advance")
            while paper.played.phase == "dealing":
                paper.play(f"cards {cards.pop()}")
            paper.play("advance")
    return paper.bodies


class _Site(Monitor):
    def __init__(self, folder, broker, rounds, games, now_ms):
        super().__init__(folder, broker.url)
        each = max(_FEWEST_EACH, (rounds - FEW) // (TABLES - 1))
        self.rounds = FEW + each * (TABLES - 1) + _CHEATING_ROUNDS + _SHOES * _COUPS
        self._broker, self._now_ms, self._turns = broker, now_ms, Counter()
        fill(self.data_dir, games, each, now_ms)
        self._examine()

    def _examine(self):
        """Add an alert, a cheat and a page of whole shoes, and have surveillance examine the year."""
        for path in self.data_dir.glob("surveillance.*"):
            path.unlink()
        with writing(self.data_dir) as files, closing(SurveillanceStore(self.data_dir)) as findings:
            store(files, PaperTable("low-disk", "b" * 32).seal(AlertRaised("disk_low", "The card is full.")))
            store(files, flat(dealt("missing_card", _CHEATING_ROUNDS)))
            store(files, shoes := _shoes())
            self._coup = json.loads(shoes[-1])["data"]["round_id"]
            scanner = Scanner(findings, None)
            while scanner.step(files):
                pass
            # The year's tables repeat a few dealt rounds, which makes patterns that no real table would.
            for id, finding in findings.findings().items():
                if finding.journal != PaperTable().journal:
                    findings.drop_finding(id)
            (self._finding,) = findings.findings()

    def arguments_of(self, line):
        self._turns[line] += 1
        return shlex.split(self.filled(line, turn=self._turns[line], port=free_port()))

    def filled(self, text, **more):
        days = {name: timestamp(self._now_ms - ago * _DAY_MS)[:10] for name, ago in _DAYS_AGO.items()}
        names = {"data": self.data_dir, "broker": self._broker.url, "table": table_id(0)}
        days["hour_ago"] = timestamp(self._now_ms - _DAY_MS // 24)
        return text.format(coup=self._coup, **days, number=randint(1, FEW), **names, **more)

    def time_route(self, path, body):
        return time_request(self, self.filled(path), body | {"id": self._finding} if path in _ONCE else body)

    def rounds_in_month(self):
        return sum(line["rounds"] for line in self.get(self.filled("/api/report?from={month_ago}&to={eve}")))

    def time_export(self, path):
        # This clears the peak that the kernel keeps for the process.
        Path(f"/proc/{self.process.pid}/clear_refs").write_text("5")
        began = time.perf_counter()
        # It has no time limit, since nothing comes until the whole of a workbook has been written.
        with closing(HTTPConnection("127.0.0.1", self.port)) as connection:
            connection.request("GET", self.filled(path))
            answer = connection.getresponse()
            assert answer.status == 200, answer.read()
            while answer.read(2**20):
                pass
        return since(began), resident_mib(self.process.pid, "VmHWM")

    def is_rebuilding(self):
        return self.get(f"/_ui/summary?table={table_id(1)}")["rebuilding"]

    def time_rebuild(self):
        self.stop()
        self.arguments += ["--day-starts=00:01"]
        self.start()
        began = time.perf_counter()
        while self.is_rebuilding():
            time.sleep(0.25)
        return since(began), resident_mib(self.process.pid, "VmHWM")
