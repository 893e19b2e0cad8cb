"""Runner-Runner: a side wager on the seat's own cards plus two community cards, drawn after the main game."""

from collections.abc import Callable, Collection, Iterator, Sequence

from controller.games.places import COMMUNITY, seat_place
from controller.games.steps import Deal, Pause, Settle, Showdown, Step
from controller.games.wagers import Spot, Verdict, by_paytable
from controller.poker.cards import Card
from controller.poker.ranking import Ranking

RUNNER_RUNNER = "runner_runner"


def runner_spot(*needs_one_of: str) -> Spot:
    return Spot(RUNNER_RUNNER, "Runner-Runner", RUNNER_RUNNER, needs_one_of, survives_fold=True)


def runner_steps(ranker: Callable[[Sequence[Card]], Ranking]) -> tuple[Step, ...]:
    def settle(showdown: Showdown, seat: int, _spots: Collection[str]) -> Iterator[Verdict]:
        hand = showdown.rank(ranker, seat_place(seat), COMMUNITY)
        yield by_paytable(RUNNER_RUNNER, showdown.setup.paytables[RUNNER_RUNNER], hand)

    return (
        Deal("runner_dealing", lambda _: [COMMUNITY] * 2, burn="community", only_for=RUNNER_RUNNER),
        Pause(
            "runner_ready",
            "Settle Runner-Runner",
            prompt="Turn the community cards over, then advance.",
            only_for=RUNNER_RUNNER,
        ),
        Settle("runner_payout", RUNNER_RUNNER, settle, shows=(COMMUNITY,), only_for=RUNNER_RUNNER),
    )
