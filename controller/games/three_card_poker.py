"""Three Card Poker, with the ante bonus, Pair Plus and Runner-Runner."""

from collections.abc import Collection, Iterator

from controller.games.places import DEALER, seat_place
from controller.games.runner_runner import RUNNER_RUNNER, runner_spot, runner_steps
from controller.games.steps import Bet, Deal, Decide, Game, Settle, Setup, Showdown
from controller.games.wagers import (
    MAIN,
    Outcome,
    Spot,
    Verdict,
    against_dealer,
    by_paytable,
    dealer_unqualified,
)
from controller.poker.ranking import QUEEN, Hand, rank, rank_three


def _three_each(setup: Setup) -> list[str]:
    return setup.hands([*setup.seat_places, DEALER], 3)


def _settle(showdown: Showdown, seat: int, spots: Collection[str]) -> Iterator[Verdict]:
    paytables = showdown.setup.paytables
    hand = showdown.rank(rank_three, seat_place(seat))
    if "pair_plus" in spots:
        yield by_paytable("pair_plus", paytables["pair_plus"], hand)
    if "play" not in spots:
        return

    dealer = showdown.rank(rank_three, DEALER)
    if dealer.hand is Hand.HIGH_CARD and dealer.ranks[0] < QUEEN:
        showdown.captions[DEALER] += ", does not qualify"
        yield from dealer_unqualified("ante", "play", hand)
    else:
        yield against_dealer("ante", hand, dealer)
        yield against_dealer("play", hand, dealer)
    if odds := paytables["ante_bonus"].odds(hand):
        yield Verdict("ante_bonus", Outcome.WIN, hand, odds, paid_on="ante")


THREE_CARD_POKER = Game(
    name="three-card-poker",
    title="Three Card Poker",
    spots=(
        Spot("pair_plus", "Pair Plus"),
        Spot("ante", "Ante"),
        Spot("play", "Play"),
        runner_spot("ante", "pair_plus"),
    ),
    antes=("ante",),
    bonuses=("ante_bonus",),
    paytables={"pair_plus": "pair_plus", "ante_bonus": "ante_bonus", RUNNER_RUNNER: "runner_runner"},
    steps=(
        Bet("betting"),
        Deal("dealing", _three_each),
        Decide("decision", "play", times_ante=(1, 1)),
        Settle("payout", MAIN, _settle),
        *runner_steps(rank),
    ),
)
