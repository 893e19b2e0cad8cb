"""Five Star Stud, with Runner-Runner Version 2. Its base wagers are the dealer's to settle."""

from collections.abc import Collection, Iterator

from controller.games.places import DEALER, seat_place
from controller.games.runner_runner import RUNNER_RUNNER, runner_spot, runner_steps
from controller.games.steps import Bet, Deal, Decide, Game, Options, Settle, Setup, Showdown
from controller.games.wagers import MAIN, Outcome, Spot, Verdict
from controller.poker.ranking import rank, rank_runner_seven


class _Options(Options, frozen=True, kw_only=True):
    dealer_hand: bool = True


def _five_each(setup: Setup) -> list[str]:
    return setup.hands(setup.seat_places + ([DEALER] if setup.options.dealer_hand else []), 5)


def _name_the_hands(showdown: Showdown, seat: int, spots: Collection[str]) -> Iterator[Verdict]:
    hand = showdown.rank(rank, seat_place(seat))
    dealer = showdown.rank(rank, DEALER) if showdown.setup.options.dealer_hand else None
    for spot in spots:
        yield Verdict(spot, Outcome.MANUAL, hand, dealer_hand=dealer)


FIVE_STAR_STUD = Game(
    name="five-star-stud",
    title="Five Star Stud",
    spots=(Spot("ante", "Ante"), Spot("raise", "Raise"), runner_spot()),
    antes=("ante",),
    paytables={RUNNER_RUNNER: "runner_runner_v2"},
    options=_Options,
    steps=(
        Bet("betting"),
        Deal("dealing", _five_each, upcard=DEALER),
        Decide("decision", "raise", times_ante=None),
        Settle("payout", MAIN, _name_the_hands),
        *runner_steps(rank_runner_seven),
    ),
)
