"""The maximum payout."""

from collections import Counter
from collections.abc import Sequence

from msgspec.structs import replace

from controller.games.wagers import Outcome
from controller.table.events import SettledWager
from controller.table.rules import MaxPayout


def apply_cap(
    cap: MaxPayout, paid: Sequence[SettledWager], stage: Sequence[SettledWager]
) -> list[SettledWager]:
    """A stage's wagers, in the order listed, with wins cut to what the earlier stages left of the cap."""

    def winnings(wager: SettledWager) -> int:
        covered = wager.outcome is Outcome.WIN and (cap.spots is None or wager.spot in cap.spots)
        return (wager.net_cents or 0) if covered else 0

    def cut(wager: SettledWager, most: int) -> SettledWager:
        return replace(wager, net_cents=most, capped=True) if winnings(wager) > most else wager

    if cap.scope == "table":
        left = cap.cents - sum(map(winnings, paid))
        owed = sum(map(winnings, stage))
        return [cut(wager, winnings(wager) * left // owed) if owed > left else wager for wager in stage]

    used: Counter[int] = Counter()
    for wager in paid:
        used[wager.seat] += winnings(wager)
    capped = []
    for wager in stage:
        capped.append(cut(wager, cap.cents - used[wager.seat]))
        used[wager.seat] += winnings(capped[-1])
    return capped
