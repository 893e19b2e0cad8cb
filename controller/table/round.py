"""One round, from the lock to its last payout: the work of each step."""

from collections.abc import Callable
from typing import Any

import msgspec

from controller.games.forms import Form, Sight
from controller.games.places import BURN, LIVE_SEATS, seat_place
from controller.games.steps import Deal, Decide, Enter, Game, Settle, Setup, Showdown, Step
from controller.games.wagers import Outcome
from controller.table import events
from controller.table.deal import DealtCards
from controller.table.decision import Decision
from controller.table.felt import Felt
from controller.table.irregularities import Flag, Irregularities, Kind
from controller.table.ledger import Ledger
from controller.table.opening import Opening
from controller.table.rules import RULES_VERSION
from controller.table.wager_rules import WagerRules
from controller.table.watch import ChipWatch


class Round:
    def __init__(
        self, game: Game, opening: Opening, felt: Felt, emit: Callable[[events.Event], None], now: int
    ) -> None:
        rules, chips = opening.rules, felt.wagers_down()
        self.game = game
        self.opening = opening
        self.number = opening.next_round
        self.felt = felt
        self.emit = emit
        self.seats = sorted({chip.seat for chip in chips})
        self.wager_rules = WagerRules(game, opening.shift.limits_under(rules, game), rules.currency)
        self.ledger = Ledger(game, rules.max_payout)
        self.watch = ChipWatch(game, felt, self.ledger, rules.currency)
        self.cards = DealtCards()
        self.flags = Irregularities(rules.rulings)
        self.forms: dict[type[Form], Form] = {}
        self.captions: dict[str, str] = {}
        self.decision: Decision | None = None
        # In milliseconds: the time of the input in hand, the step's start, and the last card or ruling.
        self.now = self.step_began = self.last_card = now
        options = msgspec.convert(rules.options, game.options)
        self._setup = Setup(self.seats, rules.deal == "packets", options, rules.paytables, self.forms)

        for chip in chips:
            self.ledger.lock(chip)
        emit(
            events.RoundStarted(
                round=self.number,
                game=game.name,
                rules_version=RULES_VERSION,
                currency=rules.currency,
                dealer=opening.shift.dealer,
                seats=self.seats,
                wagers=[events.LockedWager(chip.seat, chip.spot, chip.cents, chip.keyed) for chip in chips],
                paytables={key: paytable.name for key, paytable in rules.paytables.items()},
            )
        )

    @property
    def held(self) -> bool:
        return bool(self.flags.open)

    @property
    def sight(self) -> Sight:
        return Sight(self.ledger.live_seats(), self.cards.face_up)

    def has_live(self, stage: str) -> bool:
        return any(wager.stage == stage for wager in self.ledger.live())

    def entries(self) -> dict[str, Any]:
        return {key: value for form in self.forms.values() for key, value in form.summary(self.sight).items()}

    def flag(self, flag: Flag, expected: int | None = None, actual: int | None = None) -> None:
        self.flags.add(flag, in_payout=self.ledger.in_hand is not None)
        rulings = [str(ruling) for ruling in flag.rulings]
        self.emit(
            events.IrregularityFlagged(
                self.number, flag.kind, flag.message, rulings, flag.seat, expected, actual
            )
        )

    def enter(self, step: Step) -> None:
        self.step_began = self.now
        match step:
            case Deal():
                self.plan(step)
            case Decide():
                self.decision = Decision(step, self.game, self.felt, self.ledger)
            case Enter():
                self.forms[step.form] = step.form(self._setup.options)
            case Settle():
                self._settle(step)

    def leave(self, step: Step) -> None:
        if isinstance(step, Settle):
            self.ledger.close_stage()
            self.captions = {}
            return
        if self.decision:
            self.decision.close()
            self.decision = None
        if isinstance(step, Deal) and step.upcard:
            self.cards.mark_to_turn([step.upcard], last_only=True)
        self._mark_to_turn(step.shows)
        self.show_cards()

    def plan(self, step: Deal) -> None:
        self.cards.follow([BURN] * self._setup.options.burn.get(step.burn, 0) + step.plan(self._setup))

    def _mark_to_turn(self, places: tuple[str, ...]) -> None:
        for place in places:
            live = map(seat_place, self.ledger.live_seats())
            self.cards.mark_to_turn(live if place == LIVE_SEATS else [place])

    def show_cards(self) -> None:
        """In a held round the places may be wrong, and the card to show may be someone's hole card."""
        if not self.held and (turned := self.cards.turn_marked()):
            self.emit(events.CardsShown(self.number, turned))

    def _settle(self, step: Settle) -> None:
        spots: dict[int, list[str]] = {}
        for wager in self.ledger.live():
            if wager.stage == step.stage:
                spots.setdefault(wager.chip.seat, []).append(wager.chip.spot)
        showdown = Showdown(self._setup, self.cards.by_place())
        verdicts = {seat: list(step.settle(showdown, seat, live)) for seat, live in spots.items()}
        self.ledger.settle(step, verdicts)
        self.captions = showdown.captions
        self._mark_to_turn((*showdown.used, *step.shows))
        self.show_cards()
        self.emit(events.WagersSettled(self.number, step.stage, self.ledger.paying))

        threshold = self.opening.rules.verify_odds
        for seat in sorted(verdicts, reverse=True):
            for win in verdicts[seat]:
                if threshold and win.outcome is Outcome.WIN and (win.odds or 0) >= threshold:
                    spot = win.paid_on or win.spot
                    message = f"Seat {seat}: {self.game.spot[spot].label} wins {win.odds} to 1."
                    self.flag(Flag(Kind.LARGE_WIN, f"{message} Verify it before paying.", seat, (spot,)))

    def settle_again(self) -> None:
        if self.ledger.reprice() and self.ledger.in_hand:
            self.emit(events.WagersSettled(self.number, self.ledger.in_hand.stage, self.ledger.paying))

    def finished(self, *, void: bool) -> events.RoundFinished:
        status: events.Status = "complete"
        if void:
            any_stands = any(wager.outcome is not Outcome.VOID for wager in self.ledger.paid)
            status = "partly_void" if any_stands else "void"
        return events.RoundFinished(
            round=self.number,
            game=self.game.name,
            status=status,
            currency=self.opening.rules.currency,
            dealer=self.opening.shift.dealer,
            deck=self.cards.deck,
            cards=self.cards.by_place(),
            wagers=self.ledger.final_account(),
            irregularities=[events.Irregularity(f.kind, f.seat, f.ruling, f.by) for f in self.flags.raised],
            entries=self.entries() or None,
        )
