"""The rules for alerts: which events raise one, which end one, and the words for each."""

import msgspec

from controller.floor.accounts import void_kind
from controller.floor.messages import (
    Change,
    Correction,
    DeckCount,
    DeviceChange,
    Finished,
    Flag,
    Head,
    Health,
    InRound,
    RulingMade,
    StaffChange,
    Started,
    decode,
)
from controller.floor.store.alerts import EACH_APART, Alarm, Ending
from controller.floor.store.rule_changes import changes_of_rules
from controller.games.declaring.wagers import Outcome
from controller.messages.narration import staff_words
from controller.money import format_money, to_units
from controller.table import events
from controller.table.inputs import Ruling
from controller.table.irregularities import Kind

_HOLDS = ("hold", "large_win")
_RULINGS: dict[str, str] = {
    Ruling.RESUME: "Play resumed",
    Ruling.VOID: "The round was voided",
    Ruling.VOID_SEAT: "A seat was voided",
    Ruling.IDENTIFY: "The card was identified",
    Ruling.DISCARD: "The card was discarded",
    Ruling.CARRY: "The card was kept for the next round",
}
# The alerts that last as long as `health` names a fault in some part.
_FAULTS = {
    "disk": Ending(("disk_low",), "The disk has room again"),
    "journal": Ending(("journal_fault",), "The journal is being written again"),
    "config": Ending(("reload_failed",), "The configuration was read"),
}
# The kinds that can end in a later journal than the one that raised them.
OUTLASTING_A_JOURNAL = ("device_offline", "deck_count", *(ending.kinds[0] for ending in _FAULTS.values()))
TABLE_IS_BACK = Ending(("offline",), "The table came back")


def alarm_for(head: Head, round_id: str, currency: str | None) -> Alarm | None:
    """Raises Rejected if the event cannot be read. `currency` is a corrected round's, if that is known."""
    own = f"{head.journal}-{head.start}-{head.seq}"
    match head.name:
        case events.RoundStarted.name:
            decode(head.data, Started)
        case events.RoundFinished.name:
            if kind := void_kind(finished := decode(head.data, Finished)):
                message = f"Round {finished.round} is {finished.status}: {kind}.".replace("_", " ")
                return Alarm("void", message, round_id, round_id)
        case events.RoundCorrected.name:
            return Alarm(
                "correction", _correction_words(decode(head.data, Correction), currency), own, round_id
            )
        case events.IrregularityFlagged.name:
            flag = decode(head.data, Flag)
            if flag.round is not None:  # A card outside any round holds nothing.
                kind = "large_win" if flag.kind == Kind.LARGE_WIN else "hold"
                message = f"Round {flag.round}: {flag.message or flag.kind}"
                return Alarm(kind, message, round_id, round_id)
        case events.DeviceChanged.name:
            change = decode(head.data, DeviceChange)
            if not change.online:
                return Alarm("device_offline", f"The {change.device} went offline.", change.device)
        case events.DeckCounted.name:
            count = decode(head.data, DeckCount)
            if not count.correct and count.round is None:  # In a round it is flagged as well.
                return Alarm("deck_count", f"The deck counted wrong: {count.actual} of {count.expected}.")
        case events.SettingsChanged.name:
            if changes := "\n".join(changes_of_rules(decode(head.data, Change))):
                return Alarm("rules_changed", changes, own)
        case events.SupervisorsChanged.name:
            staff = events.SupervisorsChanged(**msgspec.structs.asdict(decode(head.data, StaffChange)))
            return Alarm("staff_changed", staff_words(staff), own)
        case events.AlertRaised.name:
            raised = decode(head.data, Flag)
            subject = own if raised.kind in EACH_APART else ""
            return Alarm(raised.kind, raised.message, subject)
    return None


def ending_for(head: Head, round_id: str) -> Ending | None:
    match head.name:
        case events.RulingMade.name:
            made = decode(head.data, RulingMade)
            how = _RULINGS.get(made.ruling, made.ruling) + (f": {made.reason}" if made.reason else "")
            # A discard or a carry may leave other flags open, and the event does not say which.
            sets_aside = made.ruling in (Ruling.DISCARD, Ruling.CARRY)
            return Ending(_HOLDS, how, made.by, round_id, made.ruling == Ruling.IDENTIFY, sets_aside)
        case events.RoundFinished.name:
            return Ending(_HOLDS, "The round finished", subject=round_id)
        case events.DeviceChanged.name:
            change = decode(head.data, DeviceChange)
            if change.online:
                return Ending(("device_offline",), f"The {change.device} came back", subject=change.device)
        case events.DeckCounted.name:
            count = decode(head.data, DeckCount)
            if count.correct and count.round is None:
                return Ending(("deck_count",), "The deck counted right")
        case events.SettingsChanged.name:
            if (setting := decode(head.data, Change)).new.get("deck_count") == "cleared":
                return Ending(("deck_count",), "The warning was cleared", setting.by)
    return None


def endings_for_health(health: Health) -> list[Ending]:
    return [ending for part, ending in _FAULTS.items() if part not in health.faults]


def unreadable(head: Head) -> Alarm:
    event = _event(head.journal, head.seq)
    message = f"{event}, a {head.name}, is stored but cannot be read, so it is in no total."
    return Alarm("unreadable_event", message)


def two_forms(head: Head, named: InRound | None) -> Alarm:
    """Gives the alarm for two events with one ID. Each round that goes uncounted has its own alert."""
    message = (
        f"{_event(head.journal, head.seq)} has come in two different forms. Both are kept, and only the "
        "first is counted. Look for a copied journal, and run tablectl verify at the table."
    )
    if named and head.name in (events.RoundFinished.name, events.RoundCorrected.name):
        what = "a result" if head.name == events.RoundFinished.name else "a correction"
        message += f" The second is {what} of round {named.round}, which is in no total."
        return Alarm("conflict", message, named.round_id)
    return Alarm("conflict", message)


def finished_again(head: Head, number: int, round_id: str) -> Alarm:
    message = f"{_event(head.journal, head.seq)} finishes round {number} again. Only the first is counted."
    return Alarm("conflict", message, round_id, round_id)


def broken_chain(journal: str, seq: int) -> Alarm:
    message = (
        f"{_event(journal, seq)} does not follow from the one before: one of them was altered. "
        "Run tablectl verify at the table."
    )
    return Alarm("chain_broken", message)


def beyond_journal(seq: int, end: int) -> Alarm:
    message = (
        f"A message spoke of events up to {seq}, but the table's journal ends at {end}. "
        "It was forged, or the journal was put back to an older copy."
    )
    return Alarm("beyond_journal", message)


def new_journal(journal: str, known: str) -> Alarm:
    message = (
        f"The table has spoken from journal {journal[:8]} as well as {known[:8]}. "
        "Check that its controller or its storage was meant to be replaced."
    )
    return Alarm("new_journal", message)


def _event(journal: str, seq: int) -> str:
    return f"Event {seq} of journal {journal[:8]}"


def _correction_words(correction: Correction, currency: str | None) -> str:
    def money(cents: int) -> str:
        return to_units(cents) if currency is None else format_money(cents, currency)

    wager = f"seat {correction.seat} {correction.spot.replace('_', ' ')}"
    stake = "" if correction.stake_cents is None else f" on a stake of {money(correction.stake_cents)}"
    act = f"corrected {wager} to a net of {money(correction.net_cents)}{stake}"
    if correction.outcome == Outcome.VOID:
        act = f"took back {wager}"
    return f"Round {correction.round}: {correction.by} {act}. {correction.reason}"
