"""The export's rows, which are read a few rounds at a time so that any number of them take little memory."""

from collections.abc import Iterator
from decimal import Decimal
from functools import partial

from controller.errors import Refusal
from controller.files.spreadsheet import Cell
from controller.floor.accounts import void_kind
from controller.floor.bet_terms import paytable_of
from controller.floor.gaming_days import GamingDays
from controller.floor.site.periods import local_time
from controller.floor.store.connection import Files
from controller.floor.store.database import Read
from controller.floor.store.monitor import PROGRESS, gaming_days
from controller.floor.store.round_lists import rounds_after
from controller.floor.store.rounds import Round, SortKey
from controller.messages.envelope import timestamp

_ROUNDS_AT_ONCE = 200
HEADER = (
    "table",
    "time",
    "time_estimated",
    "round_id",
    "round",
    "game",
    "dealer",
    "status",
    "void_kind",
    "currency",
    "seat",
    "spot",
    "outcome",
    "hand",
    "odds",
    "stake",
    "wagered",
    "net",
    "settled_net",
    "corrected_by",
    "correction_reason",
    "local_time",
    "gaming_day",
    "pay_table",
    "prize",
    "outside_limits",
    "stake_source",
)


def wager_rows(read: Read, table_id: str | None, from_ms: int, until_ms: int) -> Iterator[list[Cell]]:
    """Gives a row for each wager. A rebuild refuses them or breaks them off, as some would be missing."""
    days, progress = read(lambda files: (gaming_days(files.record), PROGRESS.one(files.derived)))
    if progress.behind:
        raise _rebuilding()

    def following(after: SortKey, files: Files) -> list[Round]:
        if PROGRESS.one(files.derived).id != progress.id:
            raise _rebuilding()
        return rounds_after(files, table_id, after, until_ms, _ROUNDS_AT_ONCE)

    # The first are read at once, so that a fault is answered as one and not as a file cut short.
    first = read(partial(following, SortKey(from_ms)))

    def rows(rounds: list[Round]) -> Iterator[list[Cell]]:
        while rounds:
            yield from (row for round in rounds for row in _rows(round, days))
            rounds = read(partial(following, rounds[-1].sort_key))

    return rows(first)


def _rebuilding() -> Refusal:
    return Refusal(
        "rebuilding", "The monitor is rebuilding its list of rounds. Ask again when it has finished."
    )


def _rows(round: Round, days: GamingDays) -> Iterator[list[Cell]]:
    row, finished, at_ms = round.row, round.finished, round.sort_key.at_ms
    shared: list[Cell] = [
        *(row.table_id, timestamp(at_ms), "yes" if row.estimated else "no", row.round_id, row.number),
        *(finished.game, finished.dealer, finished.status, void_kind(finished), finished.currency),
    ]
    local: list[Cell] = [local_time(days, at_ms), str(days.day_of(at_ms))]
    if not round.lines:
        cells = shared + [None] * (HEADER.index("local_time") - len(shared)) + local
        yield cells + [None] * (len(HEADER) - len(cells))
    for line in round.lines:
        wager, correction = line.wager, line.correction
        amounts = (line.stake_cents, line.wagered_cents, line.net_cents, wager.net_cents)
        yield [
            *shared,
            *(wager.seat, wager.spot, line.outcome, wager.hand, wager.odds),
            *(None if cents is None else Decimal(cents).scaleb(-2) for cents in amounts),
            *((correction.by, correction.reason) if correction else (None, None)),
            *local,
            *(paytable_of(round.started, wager.spot), wager.prize),
            *("yes" if wager.outside_limits else "no", line.stake_source),
        ]
