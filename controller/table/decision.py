"""Who plays and who folds when a decision closes."""

from controller.errors import Refusal
from controller.games.places import name_seats
from controller.games.steps import Decide, Game
from controller.table.felt import Felt
from controller.table.inputs import Device
from controller.table.ledger import Ledger
from controller.table.shift import Chip
from controller.table.wager_rules import WagerRules


class Decision:
    def __init__(self, step: Decide, game: Game, felt: Felt, ledger: Ledger) -> None:
        self._spot = game.spot[step.spot]
        self._antes = game.antes
        self._felt = felt
        self._ledger = ledger
        self._asked_about: list[int] | None = None

    def plays(self) -> list[Chip]:
        on_felt, sensed = self._felt.chips(), Device.SENSORS not in self._felt.offline
        chips = [on_felt.get((seat, self._spot.name)) for seat in self._ledger.seats_in_hand()]
        return [chip for chip in chips if chip and (sensed or chip.keyed)]

    def depends_on(self, seat: int, spot: str) -> bool:
        spots = [self._spot.name, *(wager.chip.spot for wager in self._ledger.forfeits(seat))]
        return seat in self._ledger.seats_in_hand() and spot in spots

    def folds(self) -> list[int]:
        playing = {chip.seat for chip in self.plays()}
        return [seat for seat in self._ledger.seats_in_hand() if seat not in playing]

    @property
    def question(self) -> str | None:
        """What the dealer has been asked to confirm, while it is still true."""
        if self._asked_about is None or self._asked_about != self.folds():
            return None
        verb = "folds" if len(self._asked_about) == 1 else "fold"
        return f"{name_seats(self._asked_about).capitalize()} {verb}? Press again."

    def check(self, rules: WagerRules) -> None:
        self._check_sensors()
        for chip in self.plays():
            rules.check(chip.seat, self._ledger.stakes(chip.seat) | {chip.spot: chip.cents})
            rules.check_limits(chip)

    def _check_sensors(self) -> None:
        seats = self._ledger.seats_in_hand()
        if seats and Device.SENSORS not in self._felt.offline:
            self._felt.require_settled()
            return
        spots = (self._spot.name, *self._antes)
        if unseen := [seat for seat in seats if not any(self._felt.keyed(seat, spot) for spot in spots)]:
            cure = f"Check their cable, or key {self._spot.label} for {name_seats(unseen)} (0 folds)."
            raise Refusal("device_offline", f"The sensors are offline. {cure}")

    def confirm_folds(self) -> None:
        """Refuse once, if the folds could be a slip of the key."""
        folds = self.folds()
        antes_down = any(self._felt.chip(seat, ante) for seat in folds for ante in self._antes)
        if folds and (antes_down or not self.plays()) and folds != self._asked_about:
            self._asked_about = folds
            raise Refusal("confirm_folds", self.question or "")

    def close(self) -> None:
        plays, folds = self.plays(), self.folds()
        for chip in plays:
            self._ledger.lock(chip)
        for seat in folds:
            self._ledger.fold(seat)
