"""A table's commands, routes and pages, on a short journal and on a long one that spans a year."""

import os
import resource
import shlex
from collections import Counter
from contextlib import ExitStack
from datetime import datetime
from random import Random, randrange
from unittest.mock import patch

from controller.messages.envelope import wall_ms
from controller.poker.cards import DECK
from controller.table.script import parse_line
from controller.tests.journals import Recorded
from controller.tests.scripts import play, round_script
from hil_tests.bench.stage import FullTable, stage
from hil_tests.bench.waits.pages import time_page
from hil_tests.bench.waits.timing import compare, growth, run_to_end, run_until, time_request
from hil_tests.rigs.browser import chromium
from hil_tests.rigs.dealer import PIN, add_supervisor
from hil_tests.rigs.table import to_toml

LARGE = int(os.environ.get("TABLE_ROUNDS", 20_000))
SIZES = (LARGE // 10, LARGE)
_DAY_MS = 86_400_000
_ROUNDS_A_COMMIT = 100
_CONFIG = "--config {folder}/table.toml"

# Each is timed to its end, with what is typed into it. They run in this order, as often as each other.
COMMANDS = {
    f"check {_CONFIG}": "",
    f"checksum {_CONFIG}": "",
    f"paytables {_CONFIG}": "",
    f"recall {_CONFIG}": "",
    f"recall {{number}} {_CONFIG}": "",
    f"recall {{number}} --script {_CONFIG}": "",
    f"recall --from {{minute}} --to {{minute}} {_CONFIG}": "",
    f"supervisor add Sue{{turn}} {_CONFIG}": PIN,
    f"supervisor list {_CONFIG}": "",
    f"supervisor remove Sue{{turn}} {_CONFIG}": "",
    f"dealer add Dan{{turn}} {_CONFIG}": PIN,
    f"dealer list {_CONFIG}": "",
    f"dealer remove Dan{{turn}} {_CONFIG}": "",
    "demo --game baccarat --rounds 1 --fast": "",
}
# Each is timed until it says these words. `setup` is never answered, so it changes nothing.
PROMPTS = {
    f"run {_CONFIG}": "controller-started",
    "sim --config {folder}/spare.toml": "plugged in",
    f"listen {_CONFIG}": "Listening",
    "deck enrol --config {folder}/spare.toml": "Enrolling",
    f"wiring {_CONFIG}": "Start with an empty table",
    "setup": "Find the shoe|is missing|cannot be written",
}
WHOLE_JOURNAL = (
    f"verify {_CONFIG}",
    f"recall --csv {_CONFIG}",
    f"recall --json {_CONFIG}",
    f"backup {{folder}}/backup.sqlite {_CONFIG}",
    "restore {folder}/backup.sqlite --config {folder}/spare.toml",
)
# These read no journal, so each is given so many rounds or hands on standard input.
FILTERS, _FILTERED = ("play -", "house-way"), (1000, 10_000)
ROUTES = {
    "/api/state": None,
    "/api/commands": {"command": "dealer Ana{turn}"},
    "/_ui/dry-run": {"command": "correct {number} 1 ante 10 miscounted"},
    "/_ui/feed": None,
    "/_ui/following": None,
    "/_ui/supervisors": None,
    "/_ui/dealers": None,
    "/_ui/rounds": None,
    "/_ui/rounds/{number}": None,
    "/_ui/enrolment": {"command": "undo"},
}
PAGES = ("/", "/scoreboard")


def waits():
    print(f"A table with {SIZES[0]:,} and with {SIZES[1]:,} six-seat rounds of Three Card Poker", flush=True)
    with stage() as (folder, broker), ExitStack() as stack:
        sites = [stack.enter_context(_Site(folder / str(size), broker, size)) for size in SIZES]
        for site in sites:
            site.fill()
        yield from _commands(sites)
        for site in sites:
            site.start()
        for path, body in ROUTES.items():
            yield compare(f"console {path}", lambda site, p=path, b=body: site.time_route(p, b), sites, 21)
        with chromium() as browser:
            for path in PAGES:
                yield compare(
                    f"console page {path}", lambda s, p=path: time_page(browser, s.url + p), sites, 5
                )


def _commands(sites):
    for line, typed in COMMANDS.items():
        yield compare(_name(line), lambda s, a=line, t=typed: run_to_end(s.arguments(a), t)[0], sites, 3)
    for line, words in PROMPTS.items():
        yield compare(_name(line), lambda s, a=line, w=words: run_until(s.arguments(a), w), sites, 3)
    for line in WHOLE_JOURNAL:
        yield from growth(_name(line), [_work(site.arguments(line)) for site in sites], SIZES)
    for line, lines in zip(FILTERS, (_script, _hands), strict=True):
        runs = [_work(line.split(), "\n".join(lines(count))) for count in _FILTERED]
        time, memory = growth(_name(line), runs, _FILTERED)
        # A script is held whole, so that nothing runs if a line does not parse. Its size has a limit.
        yield from [time] if lines is _script else [time, memory]


def _work(arguments, typed=""):
    """Gives processor time, which other work disturbs least, and peak memory.

    The time to start is left out, since it would flatter the small input's time for each round.
    """
    before = _children_ms()
    run_to_end([arguments[0], "--help"])
    started = _children_ms()
    _, peak = run_to_end(arguments, typed)
    return (_children_ms() - started) - (started - before), peak


def _children_ms():
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return (used.ru_utime + used.ru_stime) * 1000


def _name(line):
    return "tablectl " + line.partition(" --config")[0].replace("{folder}/", "").replace("{turn}", "")


def _script(rounds):
    played, random = play(""), Random()
    for _ in range(rounds):
        for line in round_script(played.table, 6, random):
            played.then(line).events.clear()
            yield line


def _hands(count):
    return (" ".join(Random().sample(DECK, 7)) for _ in range(count))


class _Site(FullTable):
    def __init__(self, folder, broker, rounds):
        super().__init__(folder, broker, start=False, table={"id": f"t{rounds}"}, journal={"keep_days": 400})
        self._rounds, self._turns = rounds, Counter()
        spare = {
            "table": self.sections["table"] | {"data_dir": "spare"},
            "shoe": self.sections["shoe"] | {"port": "spare-shoe", "deck": "deck.csv"},
            "sensors": self.sections["sensors"] | {"port": "spare-sensors"},
        }
        (folder / "spare.toml").write_text(to_toml(self.sections | spare))
        (folder / "deck.csv").write_text("".join(["id,card\n", *(f"{n},{c}\n" for n, c in enumerate(DECK))]))

    def fill(self):
        """Deal the rounds at even steps over the past year, and mark their events as delivered."""
        random, began_ms, self._times = Random(), wall_ms() - 365 * _DAY_MS, []
        with (
            Recorded(self.folder, self.config.rules, self.config.table_id) as year,
            patch("controller.journal.recorder.wall_ms", lambda: self._times[-1]),
        ):
            for number in range(self._rounds):
                self._times.append(began_ms + number * 365 * _DAY_MS // self._rounds)
                for line in round_script(year.table, 6, random):
                    for input in parse_line(line, "ana"):
                        year.recorder.apply(input, "ana", 0)
                if number % _ROUNDS_A_COMMIT == 0:
                    year.recorder.commit()
            year.recorder.commit()
            year.journal.mark_delivered(year.journal.last_seq)
            year.journal.save_deliveries()
        add_supervisor(self)

    def arguments(self, line):
        return shlex.split(self._filled(line))

    def time_route(self, path, body):
        body = body and {"command": self._filled(body["command"])}
        # With no deck being enrolled, a step goes all the way to the service, which refuses it.
        return time_request(self, self._filled(path), body, 409 if path == "/_ui/enrolment" else 200)

    def _filled(self, text):
        self._turns[text] += 1
        number = randrange(self._rounds)
        minute = datetime.fromtimestamp(self._times[number] // 1000).strftime("'%Y-%m-%d %H:%M'")
        return text.format(folder=self.folder, number=number + 1, minute=minute, turn=self._turns[text])
