"""What a supervisor's command would come to in money, for a screen to show before it asks for a PIN.

A correction is judged on a finished round, whose cards are all public. A restake reads no card at all.
"""

from collections.abc import Iterator, Mapping

from msgspec import Struct
from msgspec.structs import replace

from controller.games.declaring.wagers import BANK, Outcome, Verdict
from controller.games.paying.side_bets import SideBet
from controller.table.events import SettledWager
from controller.table.inputs import Correct, Restake
from controller.table.round import Round
from controller.table.table import Table
from controller.table.wagers.cap import Cap
from controller.table.wagers.corrections import Finished
from controller.table.wagers.pricing import price
from controller.table.wagers.wager_rules import Stakes, WagerRules


class Due(Struct, frozen=True):
    """What a round's own rules pay on one wager."""

    outcome: Outcome
    # For a bonus, the stake of the wager that it is paid on.
    stake_cents: int
    net_cents: int
    commission_cents: int
    # What the dealer hands over for a win, if the stake was collected. It is then more than the net.
    prize_cents: int | None


class MovedStake(Struct, frozen=True):
    spot: str
    old: int | None
    new: int | None


class Restaked(Struct, frozen=True):
    """The seat's other stakes that a restake changes, and each ratio or limit that it leaves broken."""

    moved: list[MovedStake]
    broken: list[str]


Preview = Due | Restaked


def due(command: Correct, finished: Finished, round: Round) -> Due | None:
    """Price the wager on its true stake. `round` is the finished round, played again.

    There is no figure if the stake is unknown, if the cards cannot say, or if a cap could bind.
    """
    seat, spot, ledger = command.seat, command.spot, round.ledger
    verdict = _verdict(seat, spot, finished, round)
    # A banker's net follows from every ante, and not from one stake.
    if verdict is None or spot == BANK:
        return None
    stake = command.stake_cents or finished.stake(seat, verdict.paid_on or spot)
    if not stake:
        return None
    collected, wager = ledger.is_collected(spot), ledger.wagers.get((seat, spot))
    award = wager.award if wager else None
    net, commission = price(stake, verdict, unit=ledger.rules.unit, collected=collected, award=award)
    line = SettledWager(seat, spot, stake, verdict.outcome, None, None, net, collected=collected)
    if net is None or _cap_could_bind(line, finished, round):
        return None
    prize = line.handed_over_cents if collected and verdict.outcome is Outcome.WIN else None
    return Due(verdict.outcome, stake, net, commission, prize)


def _verdict(seat: int, spot: str, finished: Finished, round: Round) -> Verdict | None:
    game, ledger, recorded = round.game, round.ledger, finished.recorded(seat, spot)
    if recorded:
        is_unplayed = recorded.outcome in (Outcome.FOLD, Outcome.VOID)
        return Verdict(spot, recorded.outcome) if is_unplayed else ledger.verdict_on(seat, spot)
    # The cards of a void round may not be those that lay on the felt.
    if finished.result.status != "complete" or seat in ledger.voided_seats:
        return None
    if spot in game.bonuses and ledger.verdict_on(seat, game.antes[0]):
        return Verdict(spot, Outcome.PUSH, paid_on=game.antes[0])  # The hand was judged, and earned none.
    return _missed_side_bet(game.side_bets[spot], seat, round) if spot in game.side_bets else None


def _missed_side_bet(bet: SideBet, seat: int, round: Round) -> Verdict | None:
    if not (bet.lines and seat in round.seats and all(map(round.cards.counts.get, bet.places(seat)))):
        return None
    folded = any(wager.state == "folded" for at, wager in round.ledger.wagers.items() if at[0] == seat)
    if (folded or seat in round.ledger.given_up) and not bet.survives_fold:
        return Verdict(bet.name, Outcome.FOLD)
    return bet.judge(round.showdown(), seat)


def _cap_could_bind(line: SettledWager, finished: Finished, round: Round) -> bool:
    most, ledger = round.opening.rules.max_payout, round.ledger
    if most is None:
        return False
    # A win that was cut may have been of any size, so it counts as unknown.
    standing = {
        (each.seat, each.spot): replace(each, net_cents=None) if each.capped else each
        for each in finished.result.wagers
    }
    for each in finished.corrections:
        standing[each.seat, each.spot] = replace(
            line, seat=each.seat, spot=each.spot, outcome=Outcome.WIN, net_cents=each.net_cents
        )
    standing.pop((line.seat, line.spot), None)
    cap = Cap(most, ledger.rules.unit, ledger.is_uncapped, doubts=True)
    return cap.apply([], [*standing.values(), line])[-1] != line


def restaked(command: Restake, before: Table, after: Table) -> Restaked:
    """Compare a table with a copy of it that has taken the restake."""
    rules = after.wager_rules()
    stakes = _stakes(after, command.seat)
    old, new = rules.known(_stakes(before, command.seat)), rules.known(stakes)
    changed = {spot: cents for spot, cents in new.items() if cents != old.get(spot)}
    moved = [MovedStake(spot, old.get(spot), new[spot]) for spot in changed if spot != command.spot]
    broken = [message.partition(": ")[2] for message in rules.broken(stakes).values()]
    return Restaked(moved, [*broken, *_outside_limits(changed, rules, after)])


def _stakes(table: Table, seat: int) -> Stakes:
    """The seat's wagers, with its chip on a decision that has not closed."""
    assert table.round
    stakes, step = table.round.ledger.stakes(seat), table.decision.step if table.decision else None
    if step and step.spot not in stakes.given and (chip := table.felt.chip(seat, step.spot)):
        return stakes.plus(step.spot, chip.cents, step)
    return stakes


def _outside_limits(stakes: Mapping[str, int | None], rules: WagerRules, table: Table) -> Iterator[str]:
    for spot, cents in stakes.items():
        if rules.is_outside(spot, cents):
            least, most = map(rules.money, rules.limits[spot])
            yield f"{table.game.spot[spot].label} is outside its limits, {least} to {most}."
