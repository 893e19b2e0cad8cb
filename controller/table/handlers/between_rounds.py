"""The table with no round open: taking bets, counting its deck, or closed."""

from collections.abc import Callable

from controller.errors import Refusal
from controller.games.declaring.places import name_seats
from controller.table.cards.counting import Count
from controller.table.cards.stock import Stock
from controller.table.events import Event, IrregularityFlagged
from controller.table.felt import Felt
from controller.table.handlers.handler import Handler, Prompt
from controller.table.inputs import Device, Draw
from controller.table.irregularities import STRAY_CARD
from controller.table.rules import Rules

_SIGN_IN = "No dealer has signed in. Sign in from the menu."


class Betting(Handler):
    kind = "bet"

    def __init__(self, felt: Felt, stock: Stock, rules: Rules, emit: Callable[[Event], None]) -> None:
        self._felt, self._stock, self._rules, self._emit = felt, stock, rules, emit
        self._shift = felt.shift
        self._stray_told = False

    def take_card(self, draw: Draw) -> None:
        """A card that could start a round has already locked the wagers, so this is burned or a stray."""
        if self._stock.take_idle_card(draw):
            return
        self._felt.reshuffle = True
        if not self._stray_told:
            self._stray_told = True
            message = f"A card was drawn when no round could start. {self._stock.after_a_slip}"
            self._emit(IrregularityFlagged(None, STRAY_CARD, message, rulings=[]))

    def check_advance(self) -> None:
        felt = self._felt
        if self._shift.awaits_sign_in(self._rules):
            raise Refusal("no_dealer", _SIGN_IN)
        felt.require_shoe()
        if bar := self._stock.bar_to_starting:
            raise Refusal(bar.reason, bar.message)
        chips = felt.wagers_down()
        if Device.SENSORS not in felt.offline:
            felt.require_settled()
        elif self._awaits_sensors():
            raise Refusal("device_offline", "The sensors are offline. Check their cable, or key the wagers.")
        elif unkeyed := sorted({chip.seat for chip in chips if not chip.keyed}):
            # Left out, they might be real wagers that never settle. Locked, they might be long gone.
            cure = "Key each of those wagers, or 0 if it is gone."
            raise Refusal(
                "device_offline", f"The sensors went offline with chips at {name_seats(unkeyed)}. {cure}"
            )
        if not felt.can_open_round:
            raise Refusal("no_wager", "There is no wager on the table.")
        felt.wager_rules().check_lock(chips)

    def _awaits_sensors(self) -> bool:
        """Whether nothing says what is bet. A round that needs no wager can start over an empty felt."""
        felt, chips = self._felt, self._felt.wagers_down()
        is_blind = Device.SENSORS in felt.offline and not any(chip.keyed for chip in chips)
        return is_blind and (bool(chips) or not felt.can_open_round)

    def prompt(self) -> Prompt:
        felt = self._felt
        if Device.SHOE in felt.offline:
            text = "The shoe is offline. Check its cable."
        elif self._shift.awaits_sign_in(self._rules):
            text = _SIGN_IN
        elif bar := self._stock.bar_to_starting:
            return Prompt(bar.message)
        elif self._shift.deck_wrong:
            text = "The last count was wrong. Count again, or call a supervisor."
        elif self._awaits_sensors():
            text = "The sensors are offline. Check their cable, or key the wagers."
        elif felt.reshuffle:
            text = f"{self._stock.after_a_slip} Advance when the bets are down."
        else:
            text = self._stock.to_start if felt.can_open_round else "Waiting for bets."
        return Prompt(text, "Lock bets")


class Counting(Handler):
    kind = "counting"
    count: Count

    def take_card(self, draw: Draw) -> None:
        self.count.add(draw)

    def prompt(self) -> Prompt:
        return Prompt("Put every card through the shoe, then advance.", "End count")


class Closed(Handler):
    kind = "closed"

    def take_card(self, draw: Draw) -> None:
        """Decks are enrolled and tried while the table is closed, so a card means nothing."""

    def prompt(self) -> Prompt:
        return Prompt("The table is closed.")
