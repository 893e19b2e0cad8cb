"""The console's taps in every game, each beside the same tap in 1.1.0's Three Card Poker."""

from collections import defaultdict
from contextlib import ExitStack
from statistics import median

from hil_tests.bench.stage import FullTable, chosen_games, stage
from hil_tests.bench.waits.pages import timed_page
from hil_tests.bench.waits.timing import TAP, Wait
from hil_tests.rigs.browser import PI_SCREEN, chromium
from hil_tests.rigs.dealer import PIN, add_supervisor
from hil_tests.rigs.release import released_tablectl

ROUNDS = 7
_LOCK, _SETTLE, _FINISH = "Advance", "Advance to the payout", "Advance from the payout"
_HOME, _COMMAND, _FIGURE = "Back to the felt", "a supervisor's command", "Correct, until its figure"
# The taps of a walk through the sheets. A pair is a row's name and what is tapped.
_MENUS = (
    "Menu", "Change dealer", ("a letter", "A"), "Back",
    "Recall", "Correct", "Back", "Find a round", ("a digit", "1"), "Back", "Back",
    "Supervisor", "Limits", "Back", "Seats", (_COMMAND, "Seat 1"), "Back", "Back", "Back",
    (_HOME, "Back"), ("a seat", "#felt .seat"), (_HOME, "Back"),
)  # fmt: skip
_MISDEAL = ("Misdeal", "Exposed card", "Void round")
# A tap that 1.1.0's Three Card Poker lacks is set beside the one that does the most similar work.
_LIKE = {"dice": _LOCK, "set": _LOCK, "Cut card": "Misdeal", "Bank": "Misdeal", _FIGURE: _COMMAND}
_OPTIONS = {"pai-gow": {"banking": True}}


def waits():
    with stage() as (folder, broker), chromium() as browser, ExitStack() as stack:

        def sit_down(name, game, **how):
            table = FullTable(folder / name, broker, game, start=False, table={"id": name}, **_options(game))
            add_supervisor(stack.enter_context(table))
            table.start(**how)
            table.warm_up()
            for _ in range(10):  # As many as Recall lists.
                table.play_round()
            return _Dealer(table, stack.enter_context(timed_page(browser, table.url, PI_SCREEN)))

        old = sit_down("released", "three-card-poker", command=released_tablectl("1.1.0", folder))
        dealers = {game: sit_down(game, game) for game in chosen_games()}
        for _ in range(ROUNDS):
            for dealer in (old, *dealers.values()):
                dealer.work_a_round()
    return [
        Wait(f"tap {name}, {game}", median(times), median(old.times[_LIKE.get(name, name)]), TAP)
        for game, dealer in dealers.items()
        for name, times in dealer.times.items()
    ]


def _options(game):
    return {"game": _OPTIONS[game]} if game in _OPTIONS else {}


class _Dealer:
    def __init__(self, table, page):
        self._table, self._page = table, page
        self.times = defaultdict(list)

    def work_a_round(self):
        table = self._table
        table.play_round(settle=self._settle, advance=self._advance, enter=self._enter)
        self._walk(*_MENUS)
        if table.config.game.shoe:
            self._walk("Cut card", (_HOME, "Back"))
        if table.config.game.banking:
            self._walk("Bank", (_HOME, "Back"))
        table.place_bets()
        self._tap(_LOCK, "Advance")
        self._walk(*_MISDEAL)
        assert table.command("rule void", supervisor="Ana", pin=PIN) == 200
        table.floor.wait_for_state(round=None)
        table.place_bets(0)
        if table.floor.state["display"].get("action") == "Returned":
            self._tap(_LOCK, "Advance")

    def _advance(self, _):
        is_payout = self._table.floor.state["display"]["step"] == "settle"
        self._tap(_FINISH if is_payout else _LOCK, "Advance")

    def _settle(self, act):
        if self._table.floor.state["display"]["step"] == "deal":
            act()
        else:
            self._tap(_SETTLE, "Advance")

    def _enter(self, command):
        verb, value, *_ = command.split()
        self._tap(verb, value if verb == "dice" else "House way")

    def _walk(self, *taps):
        for tap in taps:
            self._tap(*((tap, tap) if isinstance(tap, str) else tap))

    def _tap(self, name, target):
        first, last = self._page.evaluate("target => timeTap(target)", target)
        if name == "Correct":  # Its sheet takes keys at once. What the rules would pay is asked of the table.
            self.times[_FIGURE].append(last)
        self.times[name].append(first if name == "Correct" else last)
