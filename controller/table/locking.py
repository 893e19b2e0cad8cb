"""What must be true before advance locks the wagers."""

from controller.errors import Refusal
from controller.games.places import name_seats
from controller.table.felt import Felt
from controller.table.inputs import Device
from controller.table.wager_rules import WagerRules


def check_before_lock(felt: Felt, rules: WagerRules) -> None:
    felt.require_shoe()
    chips = felt.wagers_down()
    if Device.SENSORS not in felt.offline:
        felt.require_settled()
    elif not any(chip.keyed for chip in chips):
        raise Refusal("device_offline", "The sensors are offline. Check their cable, or key the wagers.")
    elif unkeyed := sorted({chip.seat for chip in chips if not chip.keyed}):
        # Left out, they might be real wagers that never settle. Locked, they might be long gone.
        cure = "Key each of those wagers, or 0 if it is gone."
        raise Refusal(
            "device_offline", f"The sensors went offline with chips at {name_seats(unkeyed)}. {cure}"
        )
    if not chips:
        raise Refusal("no_wager", "There is no wager on the table.")
    for seat in sorted({chip.seat for chip in chips}):
        rules.check(seat, {chip.spot: chip.cents for chip in chips if chip.seat == seat})
    for chip in chips:
        rules.check_limits(chip)
