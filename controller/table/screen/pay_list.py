"""A payout as a dealer works it: each line with the amount that changes hands."""

from collections.abc import Collection, Iterable, Mapping
from types import MappingProxyType

from msgspec.structs import asdict, replace

from controller.games.declaring.wagers import BANK, Outcome
from controller.games.paying.prizes import Fixed
from controller.table.events import SettledWager
from controller.table.screen.view import PayLine, Payout


def pay_list(
    stage: str,
    wagers: Iterable[SettledWager],
    collected: Collection[str] = (),
    awards: Mapping[tuple[int, str], int | None] = MappingProxyType({}),
) -> Payout:
    """`collected` names the spots whose chips were taken, which a wager under old rules does not say."""
    return Payout(
        stage, [_line(each, each.spot in collected, awards.get((each.seat, each.spot))) for each in wagers]
    )


def _line(wager: SettledWager, collected: bool, award: int | None) -> PayLine:
    wager, fixed = replace(wager, collected=collected or wager.collected), Fixed.named(wager.prize)
    if wager.spot == BANK:
        cents = abs(wager.net_cents) if wager.net_cents else None
    elif wager.outcome is not Outcome.WIN:
        cents = wager.stake_cents
    elif wager.net_cents is None:
        cents = fixed.cents if fixed else award
    else:
        cents = wager.handed_over_cents
    return PayLine(**asdict(wager), cents=cents, fixed=fixed is not None)
