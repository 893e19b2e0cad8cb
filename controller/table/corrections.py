"""Corrections to a finished round. They stand beside it, and it is never edited."""

from controller.table.events import InputRefused, RoundCorrected, RoundFinished
from controller.table.inputs import Correct


def correct(command: Correct, finished: RoundFinished | None) -> RoundCorrected | InputRefused:
    """`finished` is the record of the round that the command names, if there is one."""
    if finished is None:
        return InputRefused("no_such_round", f"This table has no finished round {command.round}.")
    if not any((wager.seat, wager.spot) == (command.seat, command.spot) for wager in finished.wagers):
        where = f'"{command.spot[:40]}" at seat {command.seat}'
        return InputRefused("no_wager", f"Round {command.round} has no wager on {where}.")
    return RoundCorrected(
        command.round, command.seat, command.spot, command.net_cents, command.reason, command.by
    )
