"""Criss Cross Poker, with the 5 Card Bonus and the 6 Card Bonus."""

from collections.abc import Collection, Iterator

from controller.games.places import seat_place
from controller.games.steps import Bet, Deal, Decide, Game, Settle, Setup, Showdown
from controller.games.wagers import MAIN, Outcome, Spot, Verdict, by_paytable
from controller.poker.ranking import Hand, Ranking, describe, rank

_ACROSS, _DOWN, _MIDDLE, _BONUS = "across", "down", "middle", "bonus"
_FIVE_CARD, _SIX_CARD = "five_card_bonus", "six_card_bonus"
_THE_CROSS = [_DOWN, _BONUS, _ACROSS, _BONUS, _DOWN, _BONUS, _ACROSS, _BONUS, _MIDDLE]
_LOWEST_PAIR_THAT_PUSHES = 6


def _two_each_then_the_cross(setup: Setup) -> list[str]:
    return setup.hands(setup.seat_places, 2) + _THE_CROSS


def _settle_cross(showdown: Showdown, seat: int, spots: Collection[str]) -> Iterator[Verdict]:
    paytables = showdown.setup.paytables

    def judge(spot: str, hand: Ranking, flat_odds: int | None = None) -> Verdict:
        if odds := paytables["criss_cross"].odds(hand):
            return Verdict(spot, Outcome.WIN, hand, flat_odds or odds)
        pushes = hand.hand is Hand.PAIR and hand.ranks[0] >= _LOWEST_PAIR_THAT_PUSHES
        return Verdict(spot, Outcome.PUSH if pushes else Outcome.LOSE, hand)

    if _MIDDLE in spots:
        place = seat_place(seat)
        across = rank(showdown.cards(place, _ACROSS, _MIDDLE))
        down = rank(showdown.cards(place, _DOWN, _MIDDLE))
        showdown.captions[place] = f"across {describe(across)}; down {describe(down)}"
        yield judge("ante_across", across, flat_odds=1)
        yield judge("ante_down", down, flat_odds=1)
        yield judge(_ACROSS, across)
        yield judge(_DOWN, down)
        yield judge(_MIDDLE, max(across, down))
    if _FIVE_CARD in spots:
        yield by_paytable(_FIVE_CARD, paytables[_FIVE_CARD], showdown.rank(rank, _MIDDLE, _ACROSS, _DOWN))


def _settle_six_card_bonus(showdown: Showdown, seat: int, _spots: Collection[str]) -> Iterator[Verdict]:
    hand = showdown.rank(rank, seat_place(seat), _BONUS)
    yield by_paytable(_SIX_CARD, showdown.setup.paytables[_SIX_CARD], hand)


CRISS_CROSS = Game(
    name="criss-cross",
    title="Criss Cross Poker",
    spots=(
        Spot("ante_across", "Ante Across", needs_one_of=("ante_down",), limit_group="ante"),
        Spot("ante_down", "Ante Down", MAIN, ("ante_across",), equals="ante_across", limit_group="ante"),
        Spot(_ACROSS, "Across"),
        Spot(_DOWN, "Down"),
        Spot(_MIDDLE, "Middle"),
        Spot(_FIVE_CARD, "5 Card Bonus", MAIN, ("ante_across",), survives_fold=True),
        Spot(_SIX_CARD, "6 Card Bonus", _SIX_CARD, (_FIVE_CARD,), equals=_FIVE_CARD, survives_fold=True),
    ),
    antes=("ante_across", "ante_down"),
    paytables={key: key for key in ("criss_cross", _FIVE_CARD, _SIX_CARD)},
    most_seats=6,
    max_payout_cents=300_000,
    steps=(
        Bet("betting"),
        Deal("dealing", _two_each_then_the_cross),
        Decide(
            _ACROSS, _ACROSS, (1, 3), shows=(_ACROSS,), prompt="Muck the stub before players touch cards."
        ),
        Decide(_DOWN, _DOWN, (1, 3), shows=(_DOWN,)),
        Decide(_MIDDLE, _MIDDLE, (1, 3), shows=(_MIDDLE,)),
        Settle("payout", MAIN, _settle_cross),
        Settle("six_card_payout", _SIX_CARD, _settle_six_card_bonus, all_takes_first=True, shows=(_BONUS,)),
    ),
)
