"""Caribbean Stud, with Runner-Runner Version 2."""

from collections.abc import Collection, Iterator

from controller.games.places import DEALER, seat_place
from controller.games.runner_runner import RUNNER_RUNNER, runner_spot, runner_steps
from controller.games.steps import Bet, Deal, Decide, Game, Settle, Setup, Showdown
from controller.games.wagers import MAIN, Spot, Verdict, against_dealer, dealer_unqualified
from controller.poker.ranking import ACE, KING, Hand, rank, rank_runner_seven


def _five_each(setup: Setup) -> list[str]:
    return setup.hands([*setup.seat_places, DEALER], 5)


def _settle(showdown: Showdown, seat: int, _spots: Collection[str]) -> Iterator[Verdict]:
    hand = showdown.rank(rank, seat_place(seat))
    dealer = showdown.rank(rank, DEALER)
    if dealer.hand is Hand.HIGH_CARD and dealer.ranks[:2] != (ACE, KING):
        showdown.captions[DEALER] += ", does not qualify"
        yield from dealer_unqualified("ante", "raise", hand)
    else:
        yield against_dealer("ante", hand, dealer)
        yield against_dealer("raise", hand, dealer, showdown.setup.paytables["raise"].odds(hand))


CARIBBEAN_STUD = Game(
    name="caribbean-stud",
    title="Caribbean Stud",
    spots=(Spot("ante", "Ante"), Spot("raise", "Raise"), runner_spot()),
    antes=("ante",),
    paytables={"raise": "raise", RUNNER_RUNNER: "runner_runner_v2"},
    steps=(
        Bet("betting"),
        Deal("dealing", _five_each, upcard=DEALER),
        Decide("decision", "raise", times_ante=(2, 2)),
        Settle("payout", MAIN, _settle),
        *runner_steps(rank_runner_seven),
    ),
)
