"""The campaign's dealer and supervisor.

The demo's dealer puts each card where the screen says. This one deals by the rules of the game and its own
count, so that the screen can be wrong about the felt.
"""

from collections import deque
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from controller.games.house_way import house_way
from hil_tests.soak import felt as f
from hil_tests.soak import slips
from hil_tests.soak.witness import Breach, require

_MOST_TRIES = 25
_FOLD_CHANCE = 0.25
# Of a fault at each key press or entry. A deal, whatever its length, gets about one.
_FAULT_CHANCE = 0.3
# A supervisor may void a round that could have gone on.
_CAUTION = 0.08
_DECISIONS = {
    f.THREE_CARD: {"play": (1,)},
    f.CARIBBEAN: {"raise": (2,)},
    f.FIVE_STAR: {"raise": (1, 2, 5)},
    f.CRISS_CROSS: dict.fromkeys(("across", "down", "middle"), (1, 2, 3)),
}


class Step(NamedTuple):
    """Something done at the table, and how to tell from a view that the table has taken it in."""

    do: Callable[[], None]
    answered: Callable[[dict], bool]


class _Voided(Exception):
    pass


class Dealer:
    """Each of `faults` strikes once, during a step, and has been mended by the time that it returns."""

    def __init__(self, table, random, faults=()):
        self.faults = list(faults)
        self._table = table
        self._random = random
        self._tally = table.witness.tally
        self._last_read = deque(maxlen=4)

    @property
    def _view(self):
        return self._table.view

    def play_round(self, slip=None):
        self._felt = felt = f.Felt(self._table.game, self._table.packets, self._random)
        self._slip = slip
        self._random.shuffle(felt.stub)
        # Rounds follow each other faster than any shuffle, and a first card must not pass for a re-read.
        while set(felt.stub[-2:]) & set(self._last_read):
            self._random.shuffle(felt.stub)
        try:
            self._advance(dict.fromkeys(self._table.chips, 0) | felt.wagers)
            felt.round_id = self._view["round_id"]
            self._table.witness.follow(felt)
            self._play(felt)
        except _Voided:
            felt.void = True
        require(self._view["round"] is None, f"Wrong: the round is over, and the table shows {self._view}.")

    def _play(self, felt):
        has_runner = bool(felt.seats_with(f.RUNNER))
        # Every card of the round is as likely as any other to be the one that slips.
        slips_late = has_runner and self._random.randrange(len(felt.plan) + 2) < 2
        if felt.game == f.PAI_GOW:
            self._enter(f"dice {felt.dice}", lambda view: view["phase"] != "starting")
        self._deal(felt.plan, None if slips_late else self._slip, upcard=felt.game in f.STUDS)
        if felt.game == f.PAI_GOW:
            self._set_hands(felt)
        for spot, multiples in _DECISIONS.get(felt.game, {}).items():
            self._decide(felt, spot, multiples)
        if felt.game == f.CRISS_CROSS:
            self._pay("main", turning=["bonus", *f.hands_of(felt.seats_with(f.SIX_CARD))])
            self._pay(f.SIX_CARD, last=True)
            return
        self._pay("main", last=not has_runner)
        if has_runner:
            self._deal(["community"] * 2, self._slip if slips_late else None)
            self._advance(turning=["community", *f.hands_of(felt.seats_with(f.RUNNER))])
            self._pay(f.RUNNER, last=True)

    def _deal(self, places, slip, *, upcard=False):
        felt = self._felt
        if slip:
            self._deal_with_a_slip(places, slip, upcard)
            return
        for left, place in zip(range(len(places), 0, -1), places, strict=True):
            self._have_it_ruled()
            card = felt.draw(place)
            if upcard and left == 1:
                felt.turn_up([card])
            self._scan(card, fault_chance=1 / max(len(places), 4))
        self._have_it_ruled()
        require(
            self._view["next"] is None, f"Unflagged: a fault took a card, and the table shows {self._view}."
        )

    def _scan(self, card, fault_chance=0):
        self._last_read.append(card)
        dealt, held = self._view["dealt"], self._view["held"]
        step = Step(
            partial(self._table.scan, card), lambda view: view["dealt"] > dealt or view["held"] > held
        )
        self._take(step, fault_chance)

    def _deal_with_a_slip(self, places, slip, upcard):
        """Nobody notices: the dealer deals on and presses on, and the supervisor tries to resume."""
        felt, table = self._felt, self._table
        cards = [felt.draw(place) for place in places]
        reads = slips.SLIPS[slip](felt, cards, self._last_read, self._random)
        self._tally[f"deals with a card {slip}"] += 1
        if upcard and len(reads) >= len(places):
            # The table shows the last card that it expects, and cannot know yet that another will follow.
            turned = reads[len(places) - 1] if slip in (slips.ADDED, slips.MADE_UP) else cards[-1]
            felt.turn_up([turned])
            self._tally["wrong stud card shown before the flag"] += turned != cards[-1]
        for card in reads:
            if self._last_read and card == self._last_read[-1]:
                table.scan(card)
            else:
                self._scan(card)
        if slip in (slips.REREAD, slips.MADE_UP):
            return
        felt.upset = felt.miscounted = True
        for key in ("advance", "resume", "advance"):
            turn = self._view["station"]["turn"]
            table.press(key)
            if key == "advance":
                table.wait(lambda view, turn=turn: view["station"]["turn"] != turn)
        require(table.look()["held"], f"Unflagged: a card was {slip}, and the table shows {self._view}.")
        self._void()

    def _decide(self, felt, spot, multiples):
        ante = "ante_across" if felt.game == f.CRISS_CROSS else "ante"
        in_hand = [seat for seat in felt.seats_with(ante) if seat not in felt.folded]
        folds = {seat for seat in in_hand if self._random.random() < _FOLD_CHANCE}
        bets = {
            (seat, spot): felt.wagers[seat, ante] * self._random.choice(multiples)
            for seat in in_hand
            if seat not in folds
        }
        taken = {at: 0 for seat in sorted(folds) if self._random.random() < 0.7 for at in felt.forfeits(seat)}
        showing = f.hands_of(
            seat for seat in felt.seats if felt.forfeits(seat) and seat not in felt.folded | folds
        )
        turning = {"across": [spot], "down": [spot], "middle": [spot, *showing]}.get(
            spot, ["dealer", *showing]
        )
        self._advance(bets | taken, turning)
        felt.wagers |= bets
        felt.folded |= folds

    def _set_hands(self, felt):
        self._advance(turning=["dealer", *f.hands_of(felt.seats)])
        for seat, place in zip(felt.seats, f.hands_of(felt.seats), strict=True):
            hand, by_house_way = felt.cards[place], self._random.random() < 0.5
            low = felt.low_hands[seat] = house_way(hand).low if by_house_way else self._random.sample(hand, 2)
            self._enter(
                f"set {seat} {'house-way' if by_house_way else ' '.join(low)}",
                lambda view, place=place: place in view["display"]["entries"]["hands"],
            )
        self._advance()

    def _pay(self, stage, turning=(), *, last=False):
        self._advance({at: 0 for at in self._table.chips if f.stage_of(at[1]) == stage}, turning, last=last)
        self._felt.paid_stages.append(stage)

    def _advance(self, chips=None, turning=(), *, last=False):
        phase = self._view["phase"]

        def press():
            self._table.move(chips or {})
            self._felt.turn_up_places(turning)
            if last:
                self._felt.sweep()
            self._table.press("advance")

        self._insist(press, lambda view: view["phase"] != phase)

    def _enter(self, line, done):
        self._insist(partial(self._table.enter, line), done)

    def _insist(self, do, done, *, ruling=False):
        """A press that was refused or lost is made again."""
        for _ in range(_MOST_TRIES):
            if not ruling:
                self._have_it_ruled()
            turn = self._view["station"]["turn"]
            self._take(Step(do, lambda view, turn=turn: done(view) or view["station"]["turn"] != turn))
            if done(self._view):
                return
        raise Breach(f"Stuck: the table will not move on from {self._view}.")

    def _take(self, step, fault_chance=_FAULT_CHANCE):
        felt = self._felt
        if not self.faults or self._slip or self._random.random() >= fault_chance:
            step.do()
            self._table.wait(step.answered)
            return
        fault = self.faults.pop()
        self._tally[f"fault: {fault.name}"] += 1
        felt.upset |= fault.may_flag
        was_open = self._view["round_id"]
        fault.strike(self._table, step, self._random)
        view = self._table.look()
        may_be_over = view["round"] is None and felt.was_swept
        require(
            was_open in (None, view["round_id"]) or may_be_over,
            f"Lost: {was_open} was open before the fault ({fault.name}), and the table now shows {view}.",
        )

    def _have_it_ruled(self):
        """Name a card that could not be read. Then count the felt, and void if it differs."""
        felt = self._felt
        while self._view["held"]:
            display = self._view["display"]
            kinds = _open_flags(self._view)
            counts = {place: drawn for place, (_, drawn) in display["places"].items() if drawn}
            felt.miscounted = counts != {place: len(cards) for place, cards in felt.cards.items()}
            if "misread" in kinds and not felt.miscounted:
                identify = partial(self._table.enter, f"rule identify {felt.drawn[-1]}")
                self._insist(identify, lambda view: "misread" not in _open_flags(view), ruling=True)
            elif felt.miscounted or kinds != {"interrupted"} or self._random.random() < _CAUTION:
                self._void()
            else:
                self._take(Step(partial(self._table.press, "resume"), lambda view: not view["held"]))

    def _void(self):
        self._felt.sweep()
        self._insist(partial(self._table.press, "void"), lambda view: view["round"] is None, ruling=True)
        raise _Voided


def _open_flags(view):
    return {flag["kind"] for flag in view["display"]["flags"]}
