"""Builds a table's public view. Of the cards, it reads only counts and those that are face up."""

from collections.abc import Iterator

from controller.games.declaring.game import Game
from controller.games.declaring.places import name_seats
from controller.games.declaring.steps import Decide, Withdraw
from controller.games.declaring.wagers import Outcome
from controller.money import smallest_unit
from controller.poker.cards import JOKER
from controller.table import referee
from controller.table.events import Cards, DeckCounted
from controller.table.handlers.handler import Prompt
from controller.table.handlers.paying import Paying
from controller.table.inputs import Ruling
from controller.table.round import Round
from controller.table.rules import devices_of
from controller.table.screen.pay_list import pay_list
from controller.table.screen.view import (
    Amount,
    ChipView,
    CountView,
    CoupView,
    Display,
    FlagView,
    Payout,
    SpotView,
    View,
)
from controller.table.table import Table


def view_of(table: Table) -> View:
    round = table.round
    chips = [] if table.closed else _chips(table)
    prompt, action = _what_to_do(table, chips)
    return View(
        game=table.game.name,
        phase=table.phases.phase,
        round=round.number if round else None,
        held=round.held if round else False,
        dealt=len(round.cards.drawn) if round else 0,
        next=table.stock.next_place(round) if round else None,
        prompt="Scan that card again." if table.rescan and not (round and round.held) else prompt,
        cards=round.cards.face_up if round else {},
        devices={device.value: device not in table.felt.offline for device in devices_of(table.rules)},
        display=_display(table, chips, action),
    )


def _display(table: Table, chips: list[ChipView], action: str | None) -> Display:
    game, rules, shift, round = table.game, table.rules, table.shift, table.round
    handler, decision, form, count = table.handler, table.decision, table.open_form, table.count
    held = table.is_held()
    stage = round.ledger.in_hand if round else None
    uncounted = shift.rounds_since_count + (round is not None)
    next_dealer = None if shift.awaits_sign_in(rules) else shift.dealer
    dealer = round.opening.shift.dealer if round else next_dealer
    withdrawing = isinstance(table.phases.step, Withdraw)
    limits, coming = table.wager_rules().limits, shift.limits_under(rules, game)
    flags = round.flags.open if round else []
    unread = next((flag.position for flag in flags if flag.position is not None), None)
    repeatable = table.keying().repeatable() if handler.kind == "bet" else ()
    returns = shift.returns if round or table.felt.awaits_returns else ()
    return Display(
        title=game.title,
        currency=rules.currency,
        unit=smallest_unit(rules.currency),
        step=handler.kind,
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
        limits=limits,
        chips=chips,
        dealer=dealer,
        seats_off=shift.seats_off,
        dealt_in=round.seats if round else [],
        places=_places(round) if round else {},
        captions=handler.captions if isinstance(handler, Paying) else {},
        figure=game.figure,
        flags=[FlagView(flag.kind, flag.message, flag.seat, flag.spots) for flag in flags],
        rulings=list(referee.allowed_rulings(round)) if round and held else [],
        entries=round.entries() if round else {},
        takes=form.takes.verb() if form else None,
        deciding=decision.step.spot if decision else None,
        may_check=isinstance(table.phases.step, Decide) and table.phases.step.may_check,
        withdrawing=withdrawing,
        taking_back=decision.without_chip() if decision and withdrawing else [],
        payout=_to_take_and_pay(round, stage.stage) if round and stage else None,
        large_win_odds=rules.verify_odds,
        refusal=table.refusal,
        can_reopen=round is not None and not round.cards.drawn,
        can_count=not held and (table.in_last_payout if round else not table.closed),
        can_count_stub=table.stock.has_stub(round) and not (count or table.closed),
        count_needed=round is not None and round.needs_count and round.cards.complete,
        count=(count.counted, None if round else table.stock.shown_size) if count else None,
        counted=_count_view(table.counted) if table.counted else None,
        count_due=rules.count_every is not None
        and uncounted >= rules.count_every
        and (not round or table.stock.has_stub(round)),
        reshuffle=table.felt.reshuffle,
        confirmed=round.sightings.complete() if round and round.sightings else [],
        deck_wrong=shift.deck_wrong,
        joker=JOKER in game.deck,
        sign_in=rules.dealer_sign_in,
        next_dealer=None if next_dealer == dealer else next_dealer,
        next_limits={
            spot: coming.get(spot) for spot in limits | coming if coming.get(spot) != limits.get(spot)
        },
        same_bets=[Amount(chip.seat, chip.spot, chip.cents) for chip in repeatable],
        returns=[Amount(each.seat, each.spot, each.cents) for each in returns],
        keyed_folds=decision.keyed_out() if decision else [],
        bonuses=game.bonuses,
        bonus_labels={name: label for name, label in game.labels.items() if name not in game.spot},
        terms=round.ledger.terms() if round and stage else {},
        tally=round.cards.tally() if round and any(flag.needs_tally for flag in flags) else None,
        unread=round.cards.describe(unread) if round and unread is not None else None,
        discardable=_discardable(round) if round and table.stock.answered_by(round, Ruling.DISCARD) else {},
        can_fold=round is not None and round.folds_by_command and round.cards.complete,
        given_up=sorted(round.ledger.given_up) if round else [],
        banking=game.banking,
        bank=shift.bank,
        shoe=table.stock.view(round),
        coup=coup_of(game, round.cards.face_up, round.winner) if round else coup_of(game, {}, None),
        seats_to_void=referee.seats_to_void(round) if round and held else [],
    )


def coup_of(game: Game, face_up: Cards, winner: str | None) -> CoupView | None:
    if game.points is None:
        return None
    hands = {place: face_up.get(place, []) for place, *_ in game.sides}
    totals = {
        place: game.points(cards) if cards and game.cards.issuperset(cards) else None
        for place, cards in hands.items()
    }
    return CoupView(totals, winner)


def _discardable(round: Round) -> dict[int, tuple[str, int]]:
    places = [drawn.place for drawn in round.cards.drawn]
    positions = round.stock.discardable(round).items()
    return {number: (places[at], places[: at + 1].count(places[at])) for number, at in positions}


def _count_view(counted: DeckCounted) -> CountView:
    expected = None if counted.missing is None else counted.expected
    return CountView(counted.correct, counted.actual, expected, counted.missing, counted.doubled)


def _to_take_and_pay(round: Round, stage: str) -> Payout:
    """A wager that was returned has been listed already."""
    lines = [line for line in round.ledger.paying if line.outcome is not Outcome.VOID]
    awards = {at: wager.award for at, wager in round.ledger.wagers.items() if wager.award}
    return pay_list(stage, lines, round.game.collected, awards)


def _places(round: Round) -> dict[str, tuple[int, int]]:
    planned, counts = round.cards.planned, round.cards.counts
    return {place: (planned.get(place, 0), counts.get(place, 0)) for place in {**planned, **counts}}


def _chips(table: Table) -> list[ChipView]:
    wagers = table.round.ledger.wagers if table.round else {}
    paid = table.round.ledger.closed_stages if table.round else ()
    locked = [
        ChipView(
            seat,
            spot,
            wager.stake,
            "paid" if wager.stage in paid else wager.state,
            wager.chip.keyed,
            wager.source,
        )
        for (seat, spot), wager in wagers.items()
    ]
    keying = table.keying()
    return locked + [
        ChipView(*at, chip.cents, "stray" if keying.is_stray(chip) else "placed", chip.keyed, chip.source)
        for at, chip in table.felt.chips().items()
        if at not in wagers
    ]


def _what_to_do(table: Table, chips: list[ChipView]) -> Prompt:
    round = table.round
    if round and round.held:
        bar = referee.bar_to_playing_on(round)
        return Prompt(f"Stop and call a supervisor. {bar.message if bar else ''}".strip())
    if table.handler.kind == "bet" and table.felt.awaits_returns:
        return Prompt(f"Return every wager shown. {table.stock.after_a_slip}", "Returned")
    text, action = table.handler.prompt()
    if table.in_last_payout and not table.count:
        action = "Finish round"
    return Prompt(" ".join([*_chores(table, chips), text]), action)


def _chores(table: Table, chips: list[ChipView]) -> Iterator[str]:
    """What the dealer should do before the step's own work."""
    game, round = table.game, table.round
    if round and table.shift.returns:
        yield f"Return the wagers shown at {name_seats(sorted({each.seat for each in table.shift.returns}))}."
    if table.handler.kind in ("bet", "deal", "decide"):
        listed = {(each.seat, each.spot) for each in table.shift.returns}
        for seat, spot in sorted(
            {(chip.seat, chip.spot) for chip in chips if chip.state == "stray"} - listed
        ):
            yield f"Seat {seat} has no ante: hand back the chip on {game.spot[spot].label}."
    for wager in round.ledger.wagers.values() if round else ():
        if wager.withdrawn and wager.position in table.felt.sensed and not table.felt.keyed(*wager.position):
            label = game.spot[wager.chip.spot].label
            yield f"Seat {wager.chip.seat} took back {label}: the chip there is no wager."
    for spot in sorted(game.collected) if round and not round.ledger.in_hand else ():
        if seats := _seats_to_collect(table, spot):
            yield f"Collect {game.spot[spot].label} from {name_seats(seats)}."
    if round and round.needs_count and round.cards.complete:
        yield referee.COUNT_THE_STUB


def _seats_to_collect(table: Table, spot: str) -> list[int]:
    """No sensor says when a keyed chip has gone, so that is asked for until the first card."""
    assert table.round
    round = table.round
    return [
        wager.chip.seat
        for wager in round.ledger.live()
        if wager.chip.spot == spot
        and wager.position in round.chip_watch.uncollected
        and not (wager.chip.keyed and round.cards.drawn)
    ]
