"""A round's money. Each locked wager ends exactly once: in a stage that stands, or returned."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from controller.games.steps import Game, Settle
from controller.games.wagers import Outcome, Verdict
from controller.table.caps import apply_cap
from controller.table.events import SettledWager
from controller.table.felt import Position
from controller.table.rules import MaxPayout
from controller.table.shift import Chip

_TAKEN = (Outcome.LOSE, Outcome.FOLD)


@dataclass
class Wager:
    chip: Chip
    stage: str
    stake: int | None
    state: Literal["live", "folded", "returned"] = "live"

    def matches(self, chip: Chip | None) -> bool:
        """Whether `chip` is this wager as it was locked."""
        if chip is None:
            return False
        value_was_unseen = self.chip.cents is None or self.chip.valued
        return chip.cents == self.stake or (chip.cents is None and value_was_unseen)


class Ledger:
    def __init__(self, game: Game, cap: MaxPayout | None) -> None:
        self._game = game
        self._cap = cap
        self._order = {name: index for index, name in enumerate(game.spot)}
        self.wagers: dict[Position, Wager] = {}
        self.voided_seats: set[int] = set()
        # Stages that the dealer has paid and advanced past, and their wagers.
        self.closed_stages: set[str] = set()
        self.paid: list[SettledWager] = []
        # The stage being paid, which a void can still undo.
        self.in_hand: Settle | None = None
        self.paying: list[SettledWager] = []
        self._verdicts: Mapping[int, Sequence[Verdict]] = {}

    def lock(self, chip: Chip) -> None:
        self.wagers[chip.seat, chip.spot] = Wager(chip, self._game.spot[chip.spot].stage, chip.cents)

    def live(self) -> list[Wager]:
        return [w for w in self.wagers.values() if w.state == "live" and w.stage not in self.closed_stages]

    def live_seats(self) -> list[int]:
        return sorted({wager.chip.seat for wager in self.live()})

    def seats_in_hand(self) -> list[int]:
        return sorted({wager.chip.seat for wager in self.live() if wager.chip.spot in self._game.antes})

    def stakes(self, seat: int) -> dict[str, int | None]:
        return {
            spot: w.stake for (at, spot), w in self.wagers.items() if at == seat and w.state != "returned"
        }

    def forfeits(self, seat: int) -> list[Wager]:
        """What the seat would lose by folding."""
        return [
            w for w in self.live() if w.chip.seat == seat and not self._game.spot[w.chip.spot].survives_fold
        ]

    def is_settled(self, stage: str) -> bool:
        return stage in self.closed_stages or (self.in_hand is not None and self.in_hand.stage == stage)

    def fold(self, seat: int) -> None:
        for wager in self.forfeits(seat):
            wager.state = "folded"

    def give_back(self, seat: int, spots: Iterable[str]) -> None:
        for spot in spots:
            wager = self.wagers[seat, spot]
            if wager.stage not in self.closed_stages:
                wager.state = "returned"

    def void_seat(self, seat: int) -> None:
        self.voided_seats.add(seat)
        self.give_back(seat, self.stakes(seat))

    def settle(self, step: Settle, verdicts: Mapping[int, Sequence[Verdict]]) -> None:
        self.in_hand, self._verdicts = step, verdicts
        self.reprice()

    def reprice(self) -> bool:
        """Work out the stage in hand from the stakes as they are now, and say whether it changed."""
        if self.in_hand is None:
            return False
        ended = [w for w in self.wagers.values() if w.stage == self.in_hand.stage and w.state != "live"]
        lines = [_unplayed(w, Outcome.FOLD if w.state == "folded" else Outcome.VOID) for w in ended]
        for seat, verdicts in self._verdicts.items():
            for verdict in verdicts:
                wager = self.wagers[seat, verdict.paid_on or verdict.spot]
                if wager.state == "live":
                    lines.append(_priced(wager, verdict))
        lines = self._working_order(lines, all_takes_first=self.in_hand.all_takes_first)
        before, self.paying = self.paying, apply_cap(self._cap, self.paid, lines) if self._cap else lines
        return self.paying != before

    def close_stage(self) -> None:
        assert self.in_hand is not None
        self.closed_stages.add(self.in_hand.stage)
        self.paid += self.paying
        self.in_hand, self.paying, self._verdicts = None, [], {}

    def final_account(self) -> list[SettledWager]:
        """The stages that stand, and every other wager returned."""
        open_wagers = [w for w in self.wagers.values() if w.stage not in self.closed_stages]
        return self.paid + self._working_order([_unplayed(wager, Outcome.VOID) for wager in open_wagers])

    def _working_order(
        self, lines: list[SettledWager], *, all_takes_first: bool = False
    ) -> list[SettledWager]:
        def key(line: SettledWager) -> tuple[int, ...]:
            stays = line.outcome not in _TAKEN
            # A bonus has no spot, and comes after those that do.
            return all_takes_first and stays, -line.seat, stays, self._order.get(line.spot, len(self._order))

        return sorted(lines, key=key)


def _unplayed(wager: Wager, outcome: Outcome) -> SettledWager:
    return _priced(wager, Verdict(wager.chip.spot, outcome))


def _priced(wager: Wager, verdict: Verdict) -> SettledWager:
    stake, commission = wager.stake, 0
    if stake is None or verdict.outcome is Outcome.MANUAL:
        net = None
    elif verdict.outcome is Outcome.WIN:
        assert verdict.odds is not None
        commission = verdict.commission.on(stake * verdict.odds) if verdict.commission else 0
        net = stake * verdict.odds - commission
    else:
        net = -stake if verdict.outcome in _TAKEN else 0
    return SettledWager(
        seat=wager.chip.seat,
        spot=verdict.spot,
        stake_cents=0 if verdict.paid_on else stake,
        outcome=verdict.outcome,
        odds=verdict.odds,
        hand=verdict.hand.hand if verdict.hand else None,
        net_cents=net,
        dealer_hand=verdict.dealer_hand.hand if verdict.dealer_hand else None,
        commission_cents=commission,
        keyed=wager.chip.keyed,
    )
