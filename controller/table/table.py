"""The table: inputs in, events out. It has no port, clock, thread or random source."""

from copy import deepcopy

from controller.errors import Refusal
from controller.games.forms import Dice, Entry, SetHand
from controller.games.registry import GAMES
from controller.games.steps import Bet, Deal, Enter, Settle
from controller.table import events as e
from controller.table import inputs as i
from controller.table import keying, referee
from controller.table.counting import Count, flag_wrong_stub
from controller.table.felt import Felt
from controller.table.inputs import Device, Input, Ruling, Upset
from controller.table.irregularities import STRAY_CARD
from controller.table.locking import check_before_lock
from controller.table.machine import CLOSED, Phases
from controller.table.opening import Opening
from controller.table.round import Round
from controller.table.wager_rules import WagerRules

# Sooner than this into the last payout, a card is a slip and not the next deal.
NEXT_DEAL_MS = 10_000


class Table:
    """Times are milliseconds on any clock that never runs backwards."""

    def __init__(self, opening: Opening) -> None:
        self.rules = opening.rules
        self.game = GAMES[opening.rules.game]
        self.shift = deepcopy(opening.shift)
        self.felt = Felt(self.game, opening, self.shift)
        self.phases = Phases(self.game, self._open_round, closed=self.shift.closed)
        self.round: Round | None = None
        self.count: Count | None = None
        self.counted: e.DeckCounted | None = None
        self.reshuffle = opening.reshuffle
        self.refusal: str | None = None
        self.rescan = False
        self._next_round = opening.next_round
        self._stray_told = False
        self._events: list[e.Event] = []

    def opening(self) -> Opening:
        """What a round would open with now. It holds nothing of a round in play."""
        return Opening(
            rules=self.rules,
            next_round=self._next_round,
            shift=deepcopy(self.shift),
            sensed=tuple(self.felt.sensed.values()),
            offline=tuple(sorted(self.felt.offline)),
            unsettled=self.felt.unsettled,
            reshuffle=self.reshuffle,
        )

    @property
    def deadline(self) -> int | None:
        """When the table needs a `Wait` if nothing else comes."""
        return referee.short_deal_deadline(self.round) if self.round else None

    @property
    def lot(self) -> int | None:
        """If the table waits for `Dice` drawn at random, the highest number to draw."""
        step = self.phases.step
        if self.round and not self.round.held and isinstance(step, Enter):
            return self.round.forms[step.form].lot
        return None

    @property
    def in_last_payout(self) -> bool:
        return isinstance(self.phases.step, Settle) and isinstance(self.phases.next_step, Bet)

    def watches(self, seat: int) -> bool:
        """Whether a chip moved at `seat` could bear on the open round."""
        return self.round is not None and seat in self.round.seats and not self.in_last_payout

    def may_lock(self, input: Input) -> bool:
        """Whether `input` would start a round, given wagers to lock."""
        starts = isinstance(input, i.Advance) or (isinstance(input, i.Draw) and not self.reshuffle)
        return starts and isinstance(self.phases.step, Bet)

    def spell_out(self, input: Input, now: int) -> list[Input]:
        """`input` as inputs that each belong to at most one round."""
        round = self.round
        if isinstance(input, i.Draw) and round and self.in_last_payout:
            at_rest = not round.held and not self.count
            if at_rest and now - round.step_began >= NEXT_DEAL_MS:
                return [i.Advance(), input]
        return [input]

    def apply(self, input: Input, now: int) -> list[e.Event]:
        self._events = []
        if self.round:
            self.round.now = now
            if self.deadline is not None and now >= self.deadline:
                referee.flag_short_deal(self.round)
        for single in self.spell_out(input, now):
            try:
                self._route(single, now)
            except Refusal as refusal:
                self.refusal = refusal.message
                self._emit(e.InputRefused(refusal.reason, refusal.message))
            else:
                if not isinstance(single, i.Wait | i.Unsettled):
                    self.refusal = None
        return self._events

    def _emit(self, event: e.Event) -> None:
        self._events.append(event)

    def _open_round(self) -> Round:
        if self.round is None:
            raise Refusal("no_round", "No round is open.")
        return self.round

    def _route(self, input: Input, now: int) -> None:
        match input:
            case i.Draw():
                self._draw(input, now)
            case i.Bet():
                self._chip_moved(input)
            case i.Advance():
                self._advance(now)
            case i.KeyedBet():
                self._require_open()
                keying.key_wager(self.felt, self.round, input)
            case i.Stake():
                self._require_open()
                keying.key_stake(self.felt, self.round, input)
            case i.Unsettled(seats):
                self.felt.unsettled = seats
            case i.Rescan():
                self.rescan = self.phases.phase != CLOSED
            case i.DeviceState():
                self._device_changed(input)
            case i.Interrupt(upset):
                self._interrupt(upset)
            case Dice() | SetHand():
                self._enter(input)
            case i.Call():
                referee.take_call(self._open_round(), input)
            case i.Rule():
                referee.take_ruling(self._open_round(), input)
                if input.ruling is Ruling.VOID:
                    self._void()
            case i.Reopen():
                if self._open_round().cards.drawn:
                    raise Refusal(
                        "cards_drawn", "A card has been drawn. Only a supervisor can void the round."
                    )
                self._void()
            case i.StartCount():
                self._start_count()
            case i.SetOpen():
                self._open_or_close(input)
            case i.SetDealer():
                self._emit(self.shift.change_dealer(input))
            case i.SetLimits():
                self._emit(self.shift.change_limits(input, self.rules, self.game))
            case i.SetSeat():
                self._require_between_rounds()
                self.felt.check_seat(input.seat)
                self._emit(self.shift.switch_seat(input))

    def _draw(self, draw: i.Draw, now: int) -> None:
        self.rescan = False
        if self.phases.phase == CLOSED:
            return
        if self.count:
            self.count.add(draw)
            return
        locks = self.round is None
        if locks and (self.reshuffle or not self.felt.wagers_down()):
            self._stray_card()
            return
        if locks:
            self._lock(now)
        round = self._open_round()
        if (
            isinstance(self.phases.step, Settle)
            and isinstance(self.phases.next_step, Deal)
            and not round.held
        ):
            self.phases.fire("advance")
        if locks:
            referee.check_lock_by_card(round)
        referee.take_card(round, draw)
        if isinstance(self.phases.step, Deal) and round.cards.next_place is None:
            self.phases.fire("dealt")

    def _stray_card(self) -> None:
        self.reshuffle = True
        if not self._stray_told:
            self._stray_told = True
            message = "A card was drawn when no round could start. Wash and reshuffle the whole deck."
            self._emit(e.IrregularityFlagged(None, STRAY_CARD, message, rulings=[]))

    def _chip_moved(self, bet: i.Bet) -> None:
        self.felt.sense(bet)
        if self.round and self.watches(bet.seat):
            flag = self.round.watch.judge(bet.seat, bet.spot, deciding=self.round.decision is not None)
            if flag:
                referee.flag_chip(self.round, flag)

    def _advance(self, now: int) -> None:
        self._require_open()
        if self.round:
            self._require_not_held()
        if self.count:
            self._end_count(self.count)
        elif self.round is None:
            limits = self.shift.limits_under(self.rules, self.game)
            check_before_lock(self.felt, WagerRules(self.game, limits, self.rules.currency))
            self._lock(now)
            self.reshuffle = False
        elif self._ready_to_leave_step(self.round):
            self.rescan = False
            self.phases.fire("advance")
            if isinstance(self.phases.step, Bet):
                self._finish(void=False)

    def _lock(self, now: int) -> None:
        self.round = Round(self.game, self.opening(), self.felt, self._emit, now)
        self._next_round += 1
        self.counted = None
        self._stray_told = False
        self.phases.fire("advance")

    def _ready_to_leave_step(self, round: Round) -> bool:
        step = self.phases.step
        if isinstance(step, Deal):
            if round.cards.short:
                referee.flag_short_deal(round)
            return False
        if isinstance(step, Enter) and (missing := round.forms[step.form].missing(round.sight)):
            raise Refusal("entry_missing", missing)
        if isinstance(self.phases.next_step, Deal):
            self.felt.require_shoe()
        if round.decision:
            round.decision.check(round.wager_rules)
            for chip in round.decision.plays():
                for flag in round.watch.taken_from(chip.seat):
                    round.flag(flag)
            if not round.held:
                round.decision.confirm_folds()
        return not round.held

    @property
    def open_form(self) -> Enter | None:
        """The step that takes entries now. One that closed itself can be mended until the first card."""
        step = self.phases.step
        if isinstance(step, Deal) and self.round and not self.round.cards.drawn:
            step = self.game.steps[self.game.steps.index(step) - 1]
        return step if isinstance(step, Enter) else None

    def _enter(self, entry: Entry) -> None:
        round, step = self._open_round(), self.open_form
        if step is None or not isinstance(entry, step.form.takes):
            raise Refusal("wrong_phase", f"That cannot be entered in {self.phases.phase}.")
        self._require_not_held()
        form = round.forms[step.form]
        form.enter(entry, round.sight)
        if isinstance(self.phases.step, Deal):
            round.plan(self.phases.step)
        elif step.closes_itself and not form.missing(round.sight):
            self.phases.fire("advance")

    def _void(self) -> None:
        self.phases.fire("void")
        self._finish(void=True)
        self.reshuffle = True

    def _finish(self, *, void: bool) -> None:
        round = self._open_round()
        self._emit(round.finished(void=void))
        whole_deck_dealt = not void and len(round.cards.drawn) == len(self.game.deck)
        self.shift.rounds_since_count = 0 if whole_deck_dealt else self.shift.rounds_since_count + 1
        self.felt.forget_keying()
        self.round = self.count = self.counted = None
        self.rescan = False

    def _device_changed(self, state: i.DeviceState) -> None:
        if state.online == (state.device not in self.felt.offline):
            return
        self.felt.set_online(state.device, state.online)
        self._emit(e.DeviceChanged(state.device, state.online))
        if self.round and state.device is Device.SHOE and not state.online:
            referee.interrupt(self.round, "The shoe went offline during the round.")

    def _interrupt(self, upset: Upset) -> None:
        # Noise over waiting wagers may have been the deal's first card.
        if upset is not Upset.NOISE or (isinstance(self.phases.step, Bet) and self.felt.wagers_down()):
            self.reshuffle = True
        if self.round:
            referee.take_upset(self.round, upset)
        elif self.count and upset is not Upset.NOISE:
            self.count = None
            self.phases.fire("advance")

    def _start_count(self) -> None:
        """Asked for during a count, it starts again."""
        self._require_open()
        self.felt.require_shoe()
        if self.round:
            self._require_not_held()
            if not self.in_last_payout:
                raise Refusal("wrong_phase", "Count between rounds, or in a round's last payout.")
        elif self.count is None:
            if self.felt.chips():
                raise Refusal("chips_down", "Clear every spot before counting the deck.")
            self.phases.fire("count")
        self.count = Count(self.game.deck, self.round)

    def _end_count(self, count: Count) -> None:
        self.count, self.counted = None, count.result()
        if self.round is None:
            self.phases.fire("advance")
        if self.counted is None:
            return
        self._emit(self.counted)
        self.reshuffle = True
        if self.counted.correct:
            # A stub count covers its own round, which is added when it finishes.
            self.shift.rounds_since_count = -1 if self.round else 0
        elif self.round:
            flag_wrong_stub(self.round, self.counted)

    def _open_or_close(self, command: i.SetOpen) -> None:
        if command.open != self.shift.closed:
            raise Refusal("no_change", f"The table is already {'open' if command.open else 'closed'}.")
        self._require_between_rounds()
        self.phases.fire("open" if command.open else "close")
        self.shift.closed = not command.open
        self.felt.forget_keying()
        opened, closed = e.TableOpened(command.by, CLOSED, "open"), e.TableClosed(command.by, "open", CLOSED)
        self._emit(opened if command.open else closed)

    def _require_open(self) -> None:
        if self.shift.closed:
            raise Refusal("table_closed", "The table is closed. A supervisor can open it.")

    def _require_between_rounds(self) -> None:
        if self.round or self.count:
            raise Refusal("wrong_phase", f"Finish the {'round' if self.round else 'count'} first.")

    def _require_not_held(self) -> None:
        if self._open_round().held:
            raise Refusal("held", "The round is held until a supervisor rules.")
