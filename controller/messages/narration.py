"""Events in plain words, for a person at a terminal."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import msgspec

from controller.games.declaring.places import place_name
from controller.games.declaring.wagers import BANK, Outcome
from controller.games.registry import GAMES
from controller.money import format_money
from controller.table import events as e

_VERBS = {
    Outcome.WIN: "pay",
    Outcome.LOSE: "take",
    Outcome.FOLD: "take (folded)",
    Outcome.PUSH: "push",
    Outcome.VOID: "return",
    Outcome.MANUAL: "settle by hand",
}


class Narrator:
    """Tells one table's events in order: it remembers the labels and currency of the round in play."""

    def __init__(self, collected: Collection[str] = ()) -> None:
        """`collected` names the spots whose chips are collected, which events of old rules do not say."""
        self._collected = collected
        self._labels: Mapping[str, str] = {}
        self._currency = "USD"

    def tell(self, name: str, data: Mapping[str, Any]) -> str:
        event = msgspec.convert(data, e.EVENTS[name])
        if isinstance(event, e.RoundStarted | e.RoundFinished):
            self._currency = event.currency
        if isinstance(event, e.RoundStarted):
            self._labels = labels_of(event)
        return self._words(event)

    def _words(self, event: e.Event) -> str:
        match event:
            case e.RoundStarted():
                return self._started(event)
            case e.CardsShown():
                return "\n".join(f"  {line}" for line in card_lines(event.cards))
            case e.WagersSettled():
                wagers = mark_collected(event.wagers, self._collected)
                lines = wager_lines(wagers, self._labels, self._currency) or ["no wagers"]
                return "\n    ".join([f"  {_label(self._labels, event.stage)} stage:", *lines])
            case e.IrregularityFlagged():
                rulings = f" Rulings: {', '.join(event.rulings)}." if event.rulings else ""
                return f"  FLAGGED {event.kind}: {event.message}{rulings}"
            case e.RulingMade():
                seat = f" {event.seat or event.number}" if event.seat or event.number else ""
                return f"  Ruling by {event.by}: {event.ruling}{seat}. {event.reason or ''}".rstrip()
            case e.StakeChanged():
                wager = f"Seat {event.seat} {_label(self._labels, event.spot)}"
                change = restake_words(event.old, event.new, self._currency)
                return f"  {wager} {change} by {event.by}. {event.reason}"
            case e.PrizeAwarded():
                wager = f"Seat {event.seat} {_label(self._labels, event.spot)}"
                return (
                    f"  {wager} is awarded {format_money(event.prize_cents, self._currency)} by {event.by}."
                )
            case e.EntryChanged():
                return f"  {entry_words(event)}"
            case e.InputRefused():
                return f"  Refused: {event.message}"
            case e.RoundFinished():
                return self._finished(event)
            case e.RoundCorrected():
                wager = f"seat {event.seat} {_label(self._labels, event.spot)}"
                net = correction_words(event.net_cents, event.stake_cents, self._currency)
                return f"Round {event.round} corrected by {event.by}: {wager} {net}. {event.reason}"
        return _shift_words(event)

    def _started(self, event: e.RoundStarted) -> str:
        lines = [f"Round {event.round}, {GAMES[event.game].title}"]
        for seat in event.seats:
            wagers = [
                f"{_label(self._labels, wager.spot)} {_amount(wager.stake_cents, event.currency)}"
                for wager in event.wagers
                if wager.seat == seat
            ]
            lines.append(f"  Seat {seat} bets {', '.join(wagers)}")
        return "\n".join(lines)

    def _finished(self, event: e.RoundFinished) -> str:
        nets = [wager.net_cents for wager in event.wagers]
        house = -sum(net for net in nets if net is not None)
        result = f"the house {'wins' if house >= 0 else 'loses'} {format_money(abs(house), event.currency)}"
        if not house:
            result = "the house is even"
        if not nets:
            result = "no wager was recorded"
        elif event.status == "void":
            result = "every wager is returned"
        elif unknown := nets.count(None):
            result += f", apart from {unknown} of unknown result"
        winner = f" ({event.winner})" if event.winner else ""
        return f"Round {event.round} {_spoken(event.status)}{winner}: {result}."


def _shift_words(event: e.Event) -> str:
    match event:
        case e.ControllerStarted():
            return f"The controller started, version {event.version}."
        case e.DeviceChanged():
            return f"{event.device.capitalize()} {'online' if event.online else 'OFFLINE'}."
        case e.TableOpened() | e.TableClosed():
            return f"The table is now {event.new} ({event.by})."
        case e.DealerChanged():
            return f"{event.new} is dealing."
        case e.SettingsChanged():
            changes = "; ".join(f"{name} from {event.old[name]} to {new}" for name, new in event.new.items())
            return f"Settings changed by {event.by}: {changes}."
        case e.SupervisorsChanged():
            return staff_words(event)
        case e.ShoeStarted():
            first = f" Its first card is {event.first_card}." if event.first_card else ""
            return f"Shoe {event.shoe} begins, with {event.decks} decks.{first} Burn {event.burn}."
        case e.ShoeFinished():
            burned, discarded = (" ".join(cards) or "none" for cards in (event.burned, event.discarded))
            return (
                f"Shoe {event.shoe} ends after {event.coups} coups. Burned: {burned}. Discarded: {discarded}."
            )
        case e.DeckCounted():
            faults = {"missing": event.missing, "doubled": event.doubled}
            detail = "".join(f"; {word} {' '.join(cards)}" for word, cards in faults.items() if cards)
            what, verdict = "Stub" if event.round else "Deck", "correct" if event.correct else "WRONG"
            return f"{what} count {verdict}: {event.actual} of {event.expected}{detail}."
    assert isinstance(event, e.AlertRaised)
    return f"ALERT: {event.message}"


def staff_words(event: e.SupervisorsChanged) -> str:
    changes = {
        "added": [name for name in event.new if name not in event.old],
        "new PIN for": event.pins_reset,
        "removed": [name for name in event.old if name not in event.new],
    }
    told = "; ".join(f"{what} {', '.join(names)}" for what, names in changes.items() if names)
    by = "in their file" if event.by == "configuration" else f"by {event.by}"
    unlisted = f" The list is too long, and {event.left_out} names are left out." if event.left_out else ""
    return f"{event.role.capitalize()}s changed {by}: {told or 'no name is new'}.{unlisted}"


def correction_words(net_cents: int, stake_cents: int | None, currency: str) -> str:
    if stake_cents == net_cents == 0:
        return "is taken back"
    stake = f" on a stake of {format_money(stake_cents, currency)}" if stake_cents else ""
    return f"nets {format_money(net_cents, currency)}{stake}"


def entry_words(event: e.EntryChanged) -> str:
    changes = (f"{key} from {event.old.get(key)} to {new}" for key, new in event.new.items())
    return f"Changed by {event.by}: {', '.join(changes)}."


def restake_words(old: int | None, new: int, currency: str) -> str:
    return f"restaked from {_amount(old, currency)} to {_amount(new, currency)}"


def card_lines(cards: e.Cards) -> list[str]:
    return [f"{place_name(place).capitalize():<10} {' '.join(hand)}" for place, hand in cards.items()]


def mark_collected(wagers: Sequence[e.SettledWager], spots: Collection[str]) -> list[e.SettledWager]:
    return [msgspec.structs.replace(each, collected=True) if each.spot in spots else each for each in wagers]


def wager_lines(wagers: Sequence[e.SettledWager], labels: Mapping[str, str], currency: str) -> list[str]:
    lines = []
    for wager in wagers:
        action = _VERBS[wager.outcome]
        if wager.outcome is Outcome.WIN:
            action += _win_words(wager, currency)
        elif wager.spot == BANK and wager.net_cents:
            action += f" {format_money(-wager.net_cents, currency)}"
        if wager.commission_cents:
            action += f", after {format_money(wager.commission_cents, currency)} commission"
        hands = " against ".join(_spoken(hand) for hand in (wager.hand, wager.dealer_hand) if hand)
        stake = _amount(wager.stake_cents, currency) if wager.stake_cents != 0 else ""
        line = f"Seat {wager.seat}  {_label(labels, wager.spot):<14}{stake:>10}  {action}"
        source = f"{wager.stake_source} stake" if wager.stake_source not in (None, "sensor") else ""
        notes = "; ".join(filter(None, [hands, source, "OUTSIDE THE LIMITS" * wager.outside_limits]))
        lines.append(f"{line} ({notes})" if notes else line)
    return lines


def _win_words(wager: e.SettledWager, currency: str) -> str:
    # A banker's win has no odds.
    rate = f" at {wager.prize or f'{wager.odds} to 1'}" if wager.prize or wager.odds else ""
    if (handed_over := wager.handed_over_cents) is None:
        # With a known stake and odds, only the cap can be in doubt.
        return f"{rate}, up to the cap" if wager.stake_cents and wager.odds else rate
    return f" {format_money(handed_over, currency)}{rate}{', CAPPED' if wager.capped else ''}"


def labels_of(started: e.RoundStarted) -> dict[str, str]:
    """Rounds stored by 1.0.0 carry no labels, and can have only their game's own spots."""
    return started.labels or (GAMES[started.game].labels if started.game in GAMES else {})


def _label(labels: Mapping[str, str], spot: str) -> str:
    return labels.get(spot) or _spoken(spot).title()


def _amount(cents: int | None, currency: str) -> str:
    return "?" if cents is None else format_money(cents, currency)


def _spoken(name: str) -> str:
    return name.replace("_", " ")
