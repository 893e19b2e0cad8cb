"""Builds a table's public view. Of the cards, it reads only counts and those that are face up."""

from controller.games.forms import Dice, SetHand
from controller.games.places import name_seats, place_name
from controller.games.steps import Bet, Deal, Decide, Enter, Pause, Settle
from controller.table import referee
from controller.table.inputs import Device
from controller.table.round import Round
from controller.table.table import Table
from controller.table.view import ChipView, Display, FlagView, Payout, SpotView, StepKind, View

_STEP_KINDS: dict[type, StepKind] = {
    Bet: "bet",
    Deal: "deal",
    Decide: "decide",
    Pause: "pause",
    Enter: "enter",
    Settle: "settle",
}
_VERBS = {Dice: "dice", SetHand: "set"}


def view_of(table: Table) -> View:
    round = table.round
    prompt, action = _what_to_do(table)
    return View(
        game=table.game.name,
        phase=table.phases.phase,
        round=round.number if round else None,
        held=round.held if round else False,
        dealt=len(round.cards.drawn) if round else 0,
        next=round.cards.next_place if round else None,
        prompt="Scan that card again." if table.rescan and not (round and round.held) else prompt,
        cards=round.cards.face_up if round else {},
        devices={device.value: device not in table.felt.offline for device in Device},
        display=_display(table, action),
    )


def _display(table: Table, action: str | None) -> Display:
    game, rules, shift, round = table.game, table.rules, table.shift, table.round
    step, form, count = table.phases.step, table.open_form, table.count
    held = round is not None and round.held
    stage = round.ledger.in_hand if round else None
    uncounted = shift.rounds_since_count + (round is not None)
    return Display(
        title=game.title,
        currency=rules.currency,
        step=_STEP_KINDS[type(step)] if step else "closed" if shift.closed else "counting",
        action=action,
        seats=rules.seats,
        spots=[
            SpotView(
                spot.name,
                spot.label,
                spot.name in game.decisions,
                spot.name in rules.wired,
                spot.limit_group or spot.name,
            )
            for spot in game.spots
            if spot.name not in rules.not_offered
        ],
        limits=round.wager_rules.limits if round else shift.limits_under(rules, game),
        chips=[] if shift.closed else _chips(table),
        dealer=shift.dealer,
        seats_off=shift.seats_off,
        dealt_in=round.seats if round else [],
        places=_places(round) if round else {},
        captions=round.captions if round else {},
        flags=[FlagView(flag.kind, flag.message, flag.seat) for flag in round.flags.open] if round else [],
        rulings=list(referee.allowed_rulings(round)) if round and held else [],
        entries=round.entries() if round else {},
        takes=_VERBS[form.form.takes] if form else None,
        deciding=step.spot if isinstance(step, Decide) else None,
        payout=Payout(stage.stage, round.ledger.paying) if round and stage else None,
        large_win_odds=rules.verify_odds,
        refusal=table.refusal,
        can_reopen=round is not None and not round.cards.drawn,
        can_count=not held and (table.in_last_payout if round else not shift.closed),
        count=count.progress if count else None,
        counted=table.counted,
        count_due=rules.count_every is not None and uncounted >= rules.count_every and _count_helps(table),
        reshuffle=table.reshuffle,
    )


def _count_helps(table: Table) -> bool:
    if table.round is None:
        return True
    return table.in_last_payout and len(table.round.cards.drawn) < len(table.game.deck)


def _places(round: Round) -> dict[str, tuple[int, int]]:
    planned, counts = round.cards.planned, round.cards.counts
    return {place: (planned[place], counts[place]) for place in {**planned, **counts}}


def _chips(table: Table) -> list[ChipView]:
    wagers = table.round.ledger.wagers if table.round else {}
    paid = table.round.ledger.closed_stages if table.round else ()
    locked = [
        ChipView(seat, spot, wager.stake, "paid" if wager.stage in paid else wager.state, wager.chip.keyed)
        for (seat, spot), wager in wagers.items()
    ]
    placed = [chip for position, chip in table.felt.chips().items() if position not in wagers]
    return locked + [ChipView(chip.seat, chip.spot, chip.cents, "placed", chip.keyed) for chip in placed]


def _what_to_do(table: Table) -> tuple[str, str | None]:
    """The prompt, and what advance would do."""
    round = table.round
    if table.shift.closed:
        return "The table is closed.", None
    if round and round.held:
        bar = referee.bar_to_playing_on(round)
        return f"Stop and call a supervisor. {bar.message if bar else ''}".strip(), None
    if table.count:
        what = "stub" if round else "whole deck"
        return f"Put the {what} through the shoe, then advance.", "End count"
    return _in_round(table, round) if round else _between_rounds(table)


def _between_rounds(table: Table) -> tuple[str, str | None]:
    action = "Lock bets"
    if Device.SHOE in table.felt.offline:
        return "The shoe is offline. Check its cable.", action
    if Device.SENSORS in table.felt.offline and not any(chip.cents != 0 for chip in table.shift.keyed):
        return "The sensors are offline. Check their cable, or key the wagers.", action
    if table.reshuffle:
        return "Wash and reshuffle the deck. Advance when the bets are down.", action
    return ("Advance to lock the bets." if table.felt.wagers_down() else "Waiting for bets."), action


def _in_round(table: Table, round: Round) -> tuple[str, str | None]:
    step = table.phases.step
    match step:
        case Deal():
            place = place_name(round.cards.next_place or "")
            if round.cards.drawn:
                return f"Next card: {place}.", None
            return f"Dealing to {name_seats(round.seats)}. First card: {place}.", None
        case Decide() if round.decision:
            if question := round.decision.question:
                return question, "Confirm folds"
            label = table.game.spot[step.spot].label
            ask = f"Each seat bets {label} or folds. Then advance."
            if not round.ledger.seats_in_hand():
                ask = "No seat has a decision to make. Advance."
            return f"{step.prompt} {ask}".strip(), f"Close {label}"
        case Pause():
            return step.prompt, step.action
        case Enter():
            missing = round.forms[step.form].missing(round.sight)
            return (missing, None) if missing else ("All is entered. Advance to settle.", "Settle")
    following = table.phases.next_step
    action = "Finish round" if isinstance(following, Bet) else "Paid"
    return "Compare the screen with the felt. Take and pay, then advance.", action
