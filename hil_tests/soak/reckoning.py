"""What each wager on a felt is owed, worked out without the controller's ranking, pay tables or ledger.

Only the dealer's Pai Gow setting is borrowed: the house way has worked cases of its own.
"""

import json
from bisect import bisect_left
from collections import Counter
from importlib.resources import files

from phevaluator import evaluate_cards

from controller.games.house_way import house_way
from hil_tests.soak import felt as f

_RANKS = "..23456789TJQKA"
# phevaluator numbers hands from the best. These are the last of each kind.
_LAST_OF = {
    "royal_flush": 1,
    "straight_flush": 10,
    "four_of_a_kind": 166,
    "full_house": 322,
    "flush": 1599,
    "straight": 1609,
    "three_of_a_kind": 2467,
    "two_pair": 3325,
    "pair": 6185,
    "high_card": 7462,
}
_LOWEST_PAIR = {"jacks_or_better": evaluate_cards("Js", "Jd", "4c", "3c", "2h")}
_LOWEST_PAIR["sixes_or_better"] = evaluate_cards("6s", "6d", "4c", "3c", "2h")
_LOWEST_ACE_KING = evaluate_cards("As", "Kd", "4c", "3c", "2h")
_WHEELS = (_LAST_OF["straight_flush"], _LAST_OF["straight"])
_THREE_CARD_HANDS = ("high_card", "pair", "flush", "straight", "three_of_a_kind", "straight_flush")
_CRISS_CROSS_SPOTS = ("ante_across", "ante_down", "across", "down", "middle", f.FIVE_CARD, f.SIX_CARD)
_CRISS_CROSS_CAP = 300_000
_PRINTED = map(json.loads, (files("controller.tests") / "cases/paytables.jsonl").read_text().splitlines())
_PAYS = {table["family"]: table["pays"] for table in _PRINTED if table["default"]}
# A result is the odds of a win, or one of these.
LOSE, PUSH, FOLD, VOID, MANUAL = "lose", "push", "fold", "void", "manual"


def owed(felt):
    """A sorted list of (seat, spot, stake, outcome, net)."""
    lines = []
    for seat in felt.seats:
        stakes = {spot: cents for (at, spot), cents in felt.wagers.items() if at == seat}
        results = _results(felt, seat, stakes)
        cap_left = _CRISS_CROSS_CAP
        for spot in sorted(results, key=_CRISS_CROSS_SPOTS.index) if felt.game == f.CRISS_CROSS else results:
            result, stake = results[spot], stakes.get(spot, 0)
            if isinstance(result, str):
                net = {LOSE: -stake, FOLD: -stake, MANUAL: None}.get(result, 0)
                lines.append((seat, spot, stake, result, net))
                continue
            net = result * (stakes["ante"] if spot == "ante_bonus" else stake)
            if felt.game == f.PAI_GOW:
                net -= net // 20
            if felt.game == f.CRISS_CROSS:
                net = min(net, cap_left)
                cap_left -= net
            lines.append((seat, spot, stake, "win", net))
    return sorted(lines)


def _results(felt, seat, stakes):
    results = {spot: VOID for spot in stakes if f.stage_of(spot) not in felt.paid_stages}
    if "main" not in felt.paid_stages:
        return results
    hand, cards = felt.cards[f"seat{seat}"], felt.cards
    if seat in felt.folded:
        results |= {spot: FOLD for _, spot in felt.forfeits(seat)}
    elif felt.forfeits(seat):
        results |= _MAIN_GAME[felt.game](felt, seat, hand, stakes)
    for spot in stakes.keys() - results.keys():
        if spot == f.FIVE_CARD:
            results[spot] = _by_table(spot, cards["across"] + cards["down"] + cards["middle"])
        elif spot == f.SIX_CARD:
            results[spot] = _by_table(spot, hand + cards["bonus"])
        else:
            family = f.RUNNER if felt.game == f.THREE_CARD else "runner_runner_v2"
            results[spot] = _by_table(family, hand + cards["community"])
    return results


def _by_table(family, cards):
    pays, number = _PAYS[family], evaluate_cards(*cards)
    ranks = {_RANKS.index(card[0]) for card in cards}
    in_a_row = max(ranks) - min(ranks) == 6 or ranks == {14, 2, 3, 4, 5, 6, 7}
    if len(ranks) == 7 and in_a_row and len({card[1] for card in cards}) == 1:
        return pays["seven_card_straight_flush"]
    kind = list(_LAST_OF)[bisect_left(list(_LAST_OF.values()), number)]
    pairs = (odds for line, odds in pays.items() if number <= _LOWEST_PAIR.get(line, 0))
    return pays.get(kind) or next(pairs, LOSE)


def _versus(player, dealer, odds=1):
    return odds if player > dealer else PUSH if player == dealer else LOSE


def _three_card_strength(cards):
    counts = Counter(_RANKS.index(card[0]) for card in cards)
    ranks = sorted(counts, key=lambda rank: (counts[rank], rank), reverse=True)
    ranks = [3, 2, 1] if ranks == [14, 3, 2] else ranks
    flush = len({card[1] for card in cards}) == 1
    if len(ranks) < 3:
        kind = "pair" if len(ranks) == 2 else "three_of_a_kind"
    elif ranks[0] - ranks[2] == 2:
        kind = "straight_flush" if flush else "straight"
    else:
        kind = "flush" if flush else "high_card"
    return _THREE_CARD_HANDS.index(kind), ranks


def _three_card(felt, _seat, hand, stakes):
    player, dealer = _three_card_strength(hand), _three_card_strength(felt.cards["dealer"])
    kind, results = _THREE_CARD_HANDS[player[0]], {}
    if "pair_plus" in stakes:
        results["pair_plus"] = _PAYS["pair_plus"].get(kind, LOSE)
    if "ante" in stakes:
        qualifies = dealer >= (0, [12])
        results["ante"], results["play"] = [_versus(player, dealer)] * 2 if qualifies else (1, PUSH)
        if kind in _PAYS["ante_bonus"]:
            results["ante_bonus"] = _PAYS["ante_bonus"][kind]
    return results


def _caribbean(felt, _seat, hand, _stakes):
    player, dealer = -evaluate_cards(*hand), -evaluate_cards(*felt.cards["dealer"])
    if dealer < -_LOWEST_ACE_KING:
        return {"ante": 1, "raise": PUSH}
    return {"ante": _versus(player, dealer), "raise": _versus(player, dealer, _by_table("raise", hand))}


def _criss_cross(felt, _seat, hand, _stakes):
    def judge(cards):
        result = _by_table("criss_cross", cards)
        return (
            PUSH if result == LOSE and evaluate_cards(*cards) <= _LOWEST_PAIR["sixes_or_better"] else result
        )

    arms = {arm: hand + felt.cards[arm] + felt.cards["middle"] for arm in ("across", "down")}
    bets = {arm: judge(cards) for arm, cards in arms.items()}
    antes = {f"ante_{arm}": result if result in (LOSE, PUSH) else 1 for arm, result in bets.items()}
    return antes | bets | {"middle": judge(min(arms.values(), key=lambda cards: evaluate_cards(*cards)))}


def _groups(cards):
    """Orders hands by pairs and high cards alone, which is all that two cards can hold."""
    counts = Counter(14 if card == "Jk" else _RANKS.index(card[0]) for card in cards)
    ranks = sorted(counts, key=lambda rank: (counts[rank], rank), reverse=True)
    return [counts[rank] for rank in ranks if counts[rank] > 1], ranks


def _high_hand(cards):
    """Lower is better. The joker is tried as every card that it may stand for."""
    if "Jk" not in cards:
        number = evaluate_cards(*cards)
        return number - 8.5 if number in _WHEELS else number  # Just below ace high.
    rest = [card for card in cards if card != "Jk"]
    if all(card[0] == "A" for card in rest):
        return 0
    tries = {rank + suit for rank in _RANKS[2:] for suit in "cdhs"} - set(rest)
    numbers = ((card, _high_hand([*rest, card])) for card in tries)
    return min(
        number
        for card, number in numbers
        if card[0] == "A"
        or number <= _LAST_OF["straight_flush"]
        or _LAST_OF["full_house"] < number <= _LAST_OF["straight"]
    )


def _pai_gow(felt, seat, hand, _stakes):
    low, dealer = felt.low_hands[seat], house_way(felt.cards["dealer"])
    high = [card for card in hand if card not in low]
    number = _high_hand(high)
    if number > _LAST_OF["two_pair"] and _groups(low) > _groups(high):
        return {"ante": LOSE}
    won = (_groups(low) > _groups(dealer.low)) + (number < _high_hand(dealer.high))
    return {"ante": (LOSE, PUSH, 1)[won]}


_MAIN_GAME = {
    f.THREE_CARD: _three_card,
    f.CARIBBEAN: _caribbean,
    f.FIVE_STAR: lambda *_: {"ante": MANUAL, "raise": MANUAL},
    f.CRISS_CROSS: _criss_cross,
    f.PAI_GOW: _pai_gow,
}
