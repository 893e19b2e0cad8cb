"""Exceptions: the plain facts in an event that surveillance would want to look at."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from enum import StrEnum
from itertools import groupby
from typing import Any, NamedTuple

import msgspec
from msgspec import Struct

from controller.floor.accounts import Line
from controller.floor.messages import (
    Correction,
    Finished,
    Head,
    Name,
    Net,
    Number,
    Position,
    RulingMade,
    Wager,
    decode,
)
from controller.floor.surveillance.rounds import PlayedRound, Rulings, hand_of, hands_as_set
from controller.games.declaring.places import DEALER, SEAT, seat_place
from controller.games.declaring.steps import Withdraw
from controller.games.declaring.wagers import BANK, Outcome
from controller.games.paying.prizes import Fixed, MeterShare, Odds, read_prize
from controller.games.registry import GAMES
from controller.messages.narration import staff_words
from controller.money import format_money
from controller.poker.ranking import RANK_OF, Hand, describe
from controller.table.events import SupervisorsChanged
from controller.table.inputs import Ruling
from controller.table.irregularities import Kind as FlagKind

_BY_KEY = "key"

# A corrected round, and its wagers as they stood before the correction. None if it has not finished.
Before = tuple[Finished, list[Line]] | None


class Kind(StrEnum):
    LATE_STAKE = "late_stake"
    RESTAKE = "restake"
    OUTSIDE_LIMITS = "outside_limits"
    KEYED_IN_OUTAGE = "keyed_in_outage"
    CORRECTION = "correction"
    VOID = "void"
    IDENTIFIED_CARD = "identified_card"
    DISCARDED_CARD = "discarded_card"
    CARRIED_CARD = "carried_card"
    UNSHUFFLED = "unshuffled"
    ENTRY_CHANGED = "entry_changed"
    KEY_RULING = "key_ruling"
    DEALER_HAND_RESET = "dealer_hand_reset"
    FOUL = "foul"
    STRONG_HAND_FOLDED = "strong_hand_folded"
    UNCONFIRMED_CARDS = "unconfirmed_cards"
    SETTINGS_CHANGED = "settings_changed"
    SUPERVISORS_CHANGED = "supervisors_changed"
    PRIZE_AWARDED = "prize_awarded"
    REPORTABLE_WIN = "reportable_win"


_RULINGS_ON_CARDS: dict[str, tuple[Kind, str]] = {
    Ruling.IDENTIFY: (Kind.IDENTIFIED_CARD, "A card that the shoe could not read was identified by hand."),
    Ruling.DISCARD: (Kind.DISCARDED_CARD, "A card that had been drawn was discarded."),
    Ruling.CARRY: (Kind.CARRIED_CARD, "A card that was drawn after the coup was kept for the next one."),
}


class Fact(NamedTuple):
    """An event has at most one of each kind for each seat."""

    kind: Kind
    detail: str
    round: int | None = None
    seat: int | None = None
    by: str | None = None


class TaxThreshold(Struct, frozen=True):
    cents: int
    multiple: int = 0

    def is_reached(self, net: int | None, stake: int | None) -> bool:
        return net is not None and net >= max(self.cents, self.multiple * (stake or 0), 1)

    def may_be_reached(self, wager: Wager) -> bool:
        """For a win of unknown amount, by what it pays."""
        with suppress(ValueError):
            match read_prize(wager.prize or wager.odds or ""):
                case Odds(pays, per):
                    return pays >= self.multiple * per
                case Fixed(cents):
                    return cents >= self.cents
                case MeterShare():
                    return True
        return False


class _Act(Struct, frozen=True):
    """What someone did at a table. Each kind of event has some of these."""

    by: str = ""
    round: Number | None = None
    seat: Number | None = None
    spot: Name = ""
    ruling: Name = ""
    reason: str | None = None
    old: Any = None
    new: Any = None
    prize_cents: Net | None = None


class _StaffChange(SupervisorsChanged, frozen=True):
    old: list[str]
    new: list[str]


def in_round(
    round: PlayedRound, sensors_offline: bool, rulings: Callable[[], Rulings], tax: TaxThreshold | None
) -> Iterator[Fact]:
    """`sensors_offline` is as of the lock. A table too old to give a stake's source does not tell of that."""
    finished, unvalued = round.finished, round.unvalued
    is_old = not any(wager.stake_source for wager in finished.wagers)

    def is_late(wager: Wager) -> bool:
        if wager.stake_source == "implied":
            return wager.position in unvalued and not _follows_timely_stake(finished, wager, unvalued)
        return wager.stake_source == "late" or (
            is_old and wager.position in unvalued and bool(wager.stake_cents)
        )

    def is_in_outage(wager: Wager) -> bool:
        return wager.during_outage or (is_old and wager.keyed and sensors_offline)

    def is_reportable(wager: Wager) -> bool:
        if tax and wager.outcome == Outcome.WIN and wager.net_cents is None:
            return tax.may_be_reached(wager)
        return tax is not None and tax.is_reached(wager.net_cents, _stake_behind(finished, wager))

    for kind, what, applies in (
        (Kind.LATE_STAKE, "Keyed after the first card", is_late),
        (Kind.OUTSIDE_LIMITS, "Outside the limits", lambda wager: wager.outside_limits),
        (Kind.KEYED_IN_OUTAGE, "Keyed while the sensors were offline", is_in_outage),
        (Kind.REPORTABLE_WIN, "At or over the reporting threshold", is_reportable),
    ):
        listed = sorted(filter(applies, finished.wagers), key=lambda wager: wager.seat)
        for seat, wagers in groupby(listed, lambda wager: wager.seat):
            told = "; ".join(_tell_wager(round, wager) for wager in wagers)
            yield Fact(kind, f"{what}: {told}.", finished.round, seat)
    if finished.status != "complete" or any(f.ruling == Ruling.VOID_SEAT for f in finished.irregularities):
        yield from _voids(finished, rulings())
    yield from _hands_as_set(finished)
    yield from _strong_folds(finished)
    if flag := next((each for each in finished.irregularities if each.kind == FlagKind.UNSHUFFLED), None):
        detail = "Cards came in the order of an earlier shoe or a new deck."
        yield Fact(Kind.UNSHUFFLED, detail, finished.round, by=flag.by)
    if finished.cards_confirmed is False:
        yield Fact(Kind.UNCONFIRMED_CARDS, "The antennas did not confirm every card.", finished.round)


def in_event(head: Head, round_before: Callable[[], Before], tax: TaxThreshold | None) -> Iterator[Fact]:
    """Yields the facts in any event but a round's finish."""
    if head.name == "settings-changed":
        act = decode(head.data, _Act)
        yield Fact(Kind.SETTINGS_CHANGED, _tell_change(act.old, act.new), by=act.by)
    elif head.name == SupervisorsChanged.name:
        change = decode(head.data, _StaffChange)
        yield Fact(Kind.SUPERVISORS_CHANGED, staff_words(change), by=change.by)
    elif head.name == "round-corrected":
        correction = decode(head.data, Correction)
        for kind, detail in _correction(correction, round_before(), tax):
            detail += _because(correction.reason)
            yield Fact(kind, detail, correction.round, correction.seat, correction.by)
    elif head.name in ("ruling-made", "stake-changed", "prize-awarded", "entry-changed"):
        act = decode(head.data, _Act)
        for kind, detail in _in_play(head.name, act):
            yield Fact(kind, detail + _because(act.reason), act.round, act.seat, act.by)


def _in_play(name: str, act: _Act) -> Iterator[tuple[Kind, str]]:
    spot = act.spot.replace("_", " ")
    if name == "stake-changed":
        yield Kind.RESTAKE, f"The stake on {spot} was changed from {_amount(act.old)} to {_amount(act.new)}."
    elif name == "prize-awarded":
        yield Kind.PRIZE_AWARDED, f"A prize of {_amount(act.prize_cents)} was awarded on {spot}."
    elif name == "entry-changed":
        yield Kind.ENTRY_CHANGED, _tell_change(act.old, act.new)
    elif act.ruling in _RULINGS_ON_CARDS:
        yield _RULINGS_ON_CARDS[act.ruling]
    if act.ruling and act.by == _BY_KEY:
        yield Kind.KEY_RULING, f"The key switch ruled {act.ruling}, so no supervisor is named."


def _correction(
    correction: Correction, before: Before, tax: TaxThreshold | None
) -> Iterator[tuple[Kind, str]]:
    finished, lines = before or (None, [])
    stood = {line.wager.position: line for line in lines}
    was, stake = stood.get((correction.seat, correction.spot)), correction.stake_cents
    currency, spot = finished.currency if finished else "", correction.spot.replace("_", " ")
    net = _money(correction.net_cents, currency)
    if correction.outcome == Outcome.VOID:
        told = f"The wager on {spot} was taken back."
        if was:
            staked, netted = _money(was.stake_cents, currency), _money(was.net_cents, currency)
            told += f" Its stake was {staked}, and its net {netted}."
    elif finished and not was and stake is not None:
        told = f"A wager of {_money(stake, currency)} on {spot} was added, with a net of {net}."
    else:
        old_stake, old_net = (was.stake_cents, was.net_cents) if was else (None, None)
        told = _tell_figure(f"The net of {spot}", old_net, correction.net_cents, currency)
        if stake is not None:
            told = f"{_tell_figure(f'The stake on {spot}', old_stake, stake, currency)} {told}"
    yield Kind.CORRECTION, told
    stake = was.stake_cents if stake is None and was else stake
    # A bonus is paid on the ante.
    if stake == 0 and finished and (game := GAMES.get(finished.game)) and game.antes:
        stake = ante.stake_cents if (ante := stood.get((correction.seat, game.antes[0]))) else None
    if tax and tax.is_reached(correction.net_cents, stake):
        yield Kind.REPORTABLE_WIN, f"At or over the reporting threshold as corrected: {spot} won {net}."


def _voids(finished: Finished, rulings: Rulings) -> Iterator[Fact]:
    """Yields a round's voids. Where a ruling's event may be missing, the round's finish tells of them."""
    number = finished.round
    made = {(each.ruling, each.seat): each for each in rulings.made if each.round == number}

    def told(what: str, ruling: RulingMade) -> Fact:
        causes = ", ".join(
            dict.fromkeys(
                flag.kind.replace("_", " ")
                for flag in finished.irregularities
                if flag.ruling == ruling.ruling
                and (ruling.seat is None or flag.seat in (None, ruling.seat))
                and (None in (flag.by, ruling.by) or flag.by == ruling.by)
            )
        )
        detail = f"{what}: {causes or 'nothing was flagged'}.{_because(ruling.reason)}"
        return Fact(Kind.VOID, detail, number, ruling.seat, ruling.by)

    withdrawn = _withdrawn(finished)
    returned = (w for w in finished.wagers if w.outcome == Outcome.VOID and w not in withdrawn)
    for seat in sorted({wager.seat for wager in returned}):
        ruling = made.get((Ruling.VOID_SEAT, seat))
        if ruling or (finished.status == "complete" and not rulings.whole):
            yield told(
                "The seat's wagers were returned", ruling or RulingMade(number, Ruling.VOID_SEAT, seat)
            )
    if finished.status == "complete":
        return
    ruling = made.get((Ruling.VOID, None))
    if not ruling and rulings.whole and not finished.cards:
        yield Fact(Kind.VOID, "The dealer reopened the betting before the first card.", number)
    else:
        by = next((flag.by for flag in finished.irregularities if flag.ruling == Ruling.VOID), None)
        what = f"The round is {finished.status.replace('_', ' ')}"
        yield told(what, ruling or RulingMade(number, Ruling.VOID, by=by))


def _hands_as_set(finished: Finished) -> Iterator[Fact]:
    hands = hands_as_set(finished)
    if DEALER in hands and (by := hands[DEALER].by):
        yield Fact(Kind.DEALER_HAND_RESET, "The dealer's hand was set again by hand.", finished.round, by=by)
    for seat in sorted({wager.seat for wager in finished.wagers}):
        if (hand := hands.get(seat_place(seat))) and hand.foul:
            yield Fact(Kind.FOUL, "The low hand beat the high hand.", finished.round, seat)


def _withdrawn(finished: Finished) -> list[Wager]:
    """Gives the wagers that their players took back, as the game allows, at seats that played on."""
    steps = GAMES[finished.game].steps if finished.game in GAMES else ()
    spots = {step.spot for step in steps if isinstance(step, Withdraw)}
    playing = {wager.seat for wager in finished.wagers if wager.outcome != Outcome.VOID}
    return [w for w in finished.wagers if w.spot in spots and w.outcome == Outcome.VOID and w.seat in playing]


def _strong_folds(finished: Finished) -> Iterator[Fact]:
    if not (game := GAMES.get(finished.game)):
        return
    acts = {wager.seat: "Took a wager back on" for wager in _withdrawn(finished)}
    acts |= {wager.seat: "Folded" for wager in finished.wagers if wager.outcome == Outcome.FOLD}
    for seat, act in sorted(acts.items()):
        if not ((cards := hand_of(finished, game, [SEAT], seat)) and RANK_OF.keys() >= set(cards)):
            continue
        hand = game.ranking(cards)
        is_weak = hand.hand is Hand.HIGH_CARD or (hand.hand is Hand.PAIR and hand.ranks[0] < game.strong_pair)
        if not is_weak:
            detail = f"{act} {' '.join(cards)}: {describe(hand)}."
            yield Fact(Kind.STRONG_HAND_FOLDED, detail, finished.round, seat)


def _follows_timely_stake(finished: Finished, wager: Wager, unvalued: set[Position]) -> bool:
    """Whether it must equal a stake that was keyed between the lock and the first card."""
    spots = GAMES[finished.game].spot if finished.game in GAMES else {}
    equals = {name: spot.equals or name for name, spot in spots.items()}
    return any(
        other.seat == wager.seat and equals.get(other.spot) == equals.get(wager.spot, wager.spot)
        for other in finished.wagers
        if other.stake_source == "keyed" and other.position in unvalued
    )


def _stake_behind(finished: Finished, wager: Wager) -> int | None:
    """Gives the stake that a win is measured against: the ante for a bonus, and every ante for a banker."""
    game = GAMES.get(finished.game)
    if game and wager.spot == BANK:
        return sum(each.stake_cents or 0 for each in finished.wagers if each.spot in (BANK, *game.antes))
    if wager.stake_cents != 0 or not (game and game.antes):
        return wager.stake_cents
    return next((w.stake_cents for w in finished.wagers if w.position == (wager.seat, game.antes[0])), None)


def _tell_wager(round: PlayedRound, wager: Wager) -> str:
    currency = round.finished.currency
    stake = f" {_money(wager.stake_cents, currency)}" if wager.stake_cents else ""
    ends = {"win": f"won {_money(wager.net_cents, currency)}", "lose": "lost", "fold": "folded"}
    return f"{round.label(wager.spot)}{stake}, {ends.get(wager.outcome, wager.outcome)}"


def _tell_figure(what: str, old: int | None, new: int, currency: str) -> str:
    if old == new:
        return f"{what} stays at {_money(new, currency)}."
    was = "" if old is None else f" from {_money(old, currency)}"
    return f"{what} was corrected{was} to {_money(new, currency)}."


def _because(reason: str | None) -> str:
    return f" Reason: {reason}" if reason else ""


def _tell_change(old: Any, new: Any) -> str:
    def show(value: Any) -> str:
        return (
            "nothing" if value is None else msgspec.json.format(msgspec.json.encode(value), indent=0).decode()
        )

    if isinstance(old, dict) and isinstance(new, dict):
        return (
            "; ".join(f"{key} from {show(old.get(key))} to {show(new.get(key))}" for key in old | new) + "."
        )
    return f"From {show(old)} to {show(new)}."


def _money(cents: int | None, currency: str) -> str:
    return "an unknown amount" if cents is None else format_money(cents, currency).strip()


def _amount(cents: object) -> str:
    """For an event that does not name its currency."""
    return _money(cents, "") if isinstance(cents, int) else "unknown"
