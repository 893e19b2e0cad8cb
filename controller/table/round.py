"""One round, from the lock to its last payout: all that outlasts a single step."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace
from typing import Any

import msgspec
from msgspec import to_builtins

from controller.errors import Refusal
from controller.games.declaring.forms import Entry, Form, Sight
from controller.games.declaring.game import Game
from controller.games.declaring.places import BURN, SEAT, seat_place
from controller.games.declaring.showdown import Setup, Showdown
from controller.games.declaring.steps import Deal, FaceUpDeal, Settle
from controller.games.declaring.wagers import Outcome
from controller.games.paying.side_bets import SideBet
from controller.table import events
from controller.table.cards.deal import DealtCards
from controller.table.cards.old_upcard import Upcard
from controller.table.cards.sightings import Sightings
from controller.table.cards.stock import Stock
from controller.table.felt import Felt
from controller.table.inputs import Award, Fold
from controller.table.irregularities import Flag, Irregularities, Kind
from controller.table.opening import Opening
from controller.table.rules import own_terms
from controller.table.shift import Chip
from controller.table.wagers.chip_watch import ChipWatch
from controller.table.wagers.large_wins import LargeWins
from controller.table.wagers.ledger import Ledger
from controller.table.wagers.wager_rules import WagerRules


class Round:
    def __init__(
        self,
        game: Game,
        opening: Opening,
        felt: Felt,
        stock: Stock,
        chips: Sequence[Chip],
        wager_rules: WagerRules,
        emit: Callable[[events.Event], None],
        now: int,
    ) -> None:
        rules = opening.rules
        self.game = game
        self.opening = opening
        self.version = opening.version
        self.step = game.steps[0]
        self.number = opening.next_round
        self.felt = felt
        self.stock = stock
        self.emit = emit
        bank = opening.shift.bank
        self.seats = sorted({each.seat for each in (*chips, bank) if each})
        # Where no seat is dealt a hand, any could still bet on the round.
        self.watched_seats = self.seats if game.antes else range(1, rules.seats + 1)
        self.wager_rules = wager_rules
        self.ledger = Ledger(game, wager_rules, rules.max_payout, bank)
        self.cards = DealtCards(stock.most_cards)
        self._last_deal: Deal | None = None
        # From the start of a deal until the dealer advances past it.
        self.deal_is_open = False
        self.flags = Irregularities()
        self.sightings = (
            Sightings(game, rules, felt, self.ledger, self.cards, self.flags) if rules.antennas else None
        )
        # The shoe may have missed a card, and no count of the stub has shown otherwise.
        self.needs_count = False
        # Whether the hands of the seats that play have been turned up together.
        self.seats_are_up = False
        # For a game with one result: what the cards say, and what a shoe that follows the game says.
        self.winner: str | None = None
        self.reported_winner: str | None = None
        # Only under old rules: from the start of its deal until it is shown.
        self.upcard: Upcard | None = None
        self.forms: dict[type[Form], Form] = {}
        self.large_wins = LargeWins(game, rules, self.ledger)
        # In milliseconds: the time of the input in hand, and of the last card or ruling.
        self.now = self.last_card = now
        options = msgspec.convert(rules.options, game.options)
        packets, ledger = rules.deal == "packets", self.ledger
        self.setup = Setup(
            self.seats, packets, options, rules.paytables, self.forms, ledger.banker, ledger.given_up
        )

        for chip in chips:
            self.ledger.lock(chip)
        self.chip_watch = ChipWatch(game, felt, self.ledger, rules.currency)
        brief_options = {key: value for key, value in rules.options.items() if key not in game.option_files}
        emit(
            events.RoundStarted(
                round=self.number,
                game=game.name,
                rules_version=opening.rules_version,
                currency=rules.currency,
                dealer=opening.shift.dealer,
                seats=self.seats,
                wagers=self.ledger.as_locked(),
                paytables=rules.paytable_names,
                labels=game.labels,
                terms=own_terms(rules, {chip.spot for chip in chips}) if self.version.tells_terms else {},
                options=brief_options if self.version.tells_options else {},
                max_payout=to_builtins(rules.max_payout) if self.version.tells_cap else None,
            )
        )

    @property
    def held(self) -> bool:
        return bool(self.flags.open)

    @property
    def sight(self) -> Sight:
        ledger = self.ledger
        contenders = [
            seat for seat in ledger.live_seats() if seat == ledger.banker or ledger.is_in_hand(seat)
        ]
        return Sight(ledger.live_seats(), contenders, ledger.banker, self.cards.face_up, self.version)

    def showdown(self) -> Showdown:
        return Showdown(self.setup, self.cards.by_place())

    def has_live(self, stage: str) -> bool:
        return self.ledger.has_live(stage)

    def entries(self) -> dict[str, Any]:
        return {key: value for form in self.forms.values() for key, value in form.summary().items()}

    def flag(self, flag: Flag, expected: int | None = None, actual: int | None = None) -> None:
        self.flags.add(flag, self.stock.rulings(self, flag.kind))
        rulings = [str(ruling) for ruling in flag.rulings]
        message = f"{flag.message} {self.cards.tally()}" if flag.needs_tally else flag.message
        self.emit(
            events.IrregularityFlagged(self.number, flag.kind, message, rulings, flag.seat, expected, actual)
        )

    def begin_deal(self, step: Deal) -> None:
        if step is self._last_deal:
            return  # A discard has brought the round back to it.
        self._last_deal, self.deal_is_open = step, True
        if step.upcard and not self.version.holds_cards_back:
            self.upcard = Upcard(step.upcard, self.felt, self.sightings)
        self.cards.follow(self._plan(step))
        if self.needs_count:
            self.doubt_deal()  # Only now is it known whether the deal takes the whole deck.

    def place_cards_again(self) -> None:
        """An entry may change whose the last deal's cards are, until any card is face up."""
        if self._last_deal and not self.cards.face_up:
            self.cards.replan(self._plan(self._last_deal))

    def follow_cards(self) -> None:
        """In a face-up deal, the cards that have come decide the rest of the plan."""
        if isinstance(self.step, FaceUpDeal):
            self.cards.replan(self.step.places_for([drawn.card for drawn in self.cards.drawn]))
            self.cards.mark_to_turn(self.step.shows)

    def compare_winners(self) -> None:
        if self.winner and self.reported_winner not in (None, self.winner):
            self.flag(Flag(Kind.CARDS_DIFFER, f"The cards give {self.winner}, but the shoe says otherwise."))

    def _plan(self, step: Deal) -> list[str]:
        return [BURN] * self.setup.options.burn.get(step.burn, 0) + step.plan(self.setup)

    def turn_up(self, places: Iterable[str]) -> None:
        for place in places:
            self.seats_are_up |= place == SEAT
            self.cards.mark_to_turn(map(seat_place, self.ledger.live_seats()) if place == SEAT else [place])
        self.show_cards()

    def show_cards(self) -> None:
        """A slip in the deal puts cards in the wrong places, so the card to show may be a hole card.

        None is shown while the round is held, or while anybody could still bet on what they saw.
        """
        if self.held or (self.version.holds_cards_back and self.game.may_decide_from(self.step)):
            return
        upcard = self.upcard
        if upcard and upcard.is_dealt and not upcard.withheld:
            self.cards.mark_last_to_turn(upcard.place)
            self.upcard = None
        if turned := self.cards.turn_marked():
            self.emit(events.CardsShown(self.number, turned))

    def judged_places(self, step: Settle, folding: Collection[int] = ()) -> list[str]:
        """The places whose cards a payout would judge, once the seats that are `folding` have."""
        game, places = self.game, list[str]()
        up_by_then = game.steps[: game.steps.index(step) + 1]
        shared = [
            each.name
            for each in game.places
            if each.name != SEAT and game.step[each.hidden_until] in up_by_then
        ]
        for wager in self.ledger.live():
            seat, spot = wager.chip.seat, game.spot[wager.chip.spot]
            if wager.stage == step.stage and (spot.survives_fold or seat not in folding):
                places += spot.places(seat) if isinstance(spot, SideBet) else [seat_place(seat), *shared]
        if self.setup.banker:
            places += [seat_place(self.setup.banker), *shared]
        return list(dict.fromkeys(places))

    def give_back(self, seat: int, spots: Iterable[str]) -> None:
        for wager in self.ledger.give_back(seat, spots):
            self.felt.hand_back(wager.position, wager.stake)

    def void_seat(self, seat: int) -> None:
        self.ledger.voided_seats.add(seat)
        self.give_back(seat, self.ledger.stakes(seat).given)
        # The chips of a decision that has not closed are no wagers, but they must go back too.
        for spot in self.game.decisions:
            if (chip := self.felt.chip(seat, spot)) and (seat, spot) not in self.ledger.wagers:
                self.felt.hand_back((seat, spot), chip.cents)

    def void(self) -> None:
        for seat in self.seats:
            if seat not in self.ledger.voided_seats:
                self.void_seat(seat)

    def fold(self, command: Fold) -> None:
        seat, ledger = command.seat, self.ledger
        if not self.folds_by_command:
            raise Refusal("wrong_phase", "A seat cannot fold that way now.")
        if seat == ledger.banker:
            raise Refusal("bad_entry", f"Seat {seat} is the banker, and cannot fold.")
        if not ledger.is_in_hand(seat):
            raise Refusal("no_wager", f"Seat {seat} has no ante in this round.")
        if command.folds == (seat in ledger.given_up):
            raise Refusal("no_change", f"Seat {seat} has {'already' if command.folds else 'not'} folded.")
        ledger.given_up ^= {seat}
        if self.seats_are_up:
            self.turn_up([SEAT])

    def enter(self, form: Form, entry: Entry) -> None:
        """An entry that plays a folded hand takes the fold back, unless it is refused."""
        seat, sight = entry.for_seat, self.sight
        if not (seat and seat in self.ledger.given_up and self.seats_are_up):
            form.enter(entry, sight)
            return
        hand = {seat_place(seat): self.cards.by_place()[seat_place(seat)]}
        try:
            form.enter(entry, replace(sight, live_seats=[seat], face_up={**sight.face_up, **hand}))
        except Refusal:
            # The form's own refusal would name the cards.
            raise Refusal("bad_entry", f"Seat {seat} has folded, and those are not its cards.") from None
        self.fold(Fold(seat, folds=False))

    @property
    def folds_by_command(self) -> bool:
        return self.game.folds_by_command and self.version.has_procedures and not self.ledger.in_hand

    def doubt_deal(self) -> None:
        """The shoe may have missed a card. A deal of the whole deck, or a face-up one, shows that."""
        takes_whole_deck = self.cards.planned.total() == len(self.game.deck)
        proves_itself = takes_whole_deck or isinstance(self.step, FaceUpDeal)
        self.needs_count = self.version.proves_deals and not proves_itself

    def settle_again(self) -> None:
        if self.ledger.reprice() and self.ledger.in_hand:
            self.emit(events.WagersSettled(self.number, self.ledger.in_hand.stage, self.ledger.paying))
            self.flag_large_amounts()

    def flag_large_amounts(self) -> None:
        late = self.large_wins.by_late_stake() if self.version.verifies_wins else ()
        for flag in (*self.large_wins.by_amount(), *late):
            # A seat whose win already waits to be verified is not flagged twice.
            if not any(other.seat == flag.seat for other in self.flags.of_kind(Kind.LARGE_WIN)):
                self.flag(flag)

    def award(self, command: Award) -> None:
        seat, spot = command.seat, command.spot
        if not any(
            (line.seat, line.spot) == (seat, spot) and self.ledger.is_jackpot(line)
            for line in self.ledger.paying
        ):
            raise Refusal(
                "no_wager", f'Seat {seat} has won no share of a meter on "{spot[:40]}" in this payout.'
            )
        if not command.cents:
            raise Refusal("bad_entry", "A prize must be more than 0.")
        self.wager_rules.check_whole(command.cents)
        self.ledger.wagers[seat, spot].award = command.cents
        self.emit(events.PrizeAwarded(self.number, seat, spot, command.cents, command.by))
        self.settle_again()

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
            cards=self.stock.public_cards(self),
            wagers=self.ledger.final_account(),
            irregularities=self.flags.summary(bounded=self.version.bounds_flags),
            entries=self.entries() or None,
            cards_confirmed=self.sightings.all_judged_were_seen if self.sightings else None,
            winner=None if void else self.winner,
            shoe=self.opening.shift.shoe.number if self.game.shoe else None,
        )
