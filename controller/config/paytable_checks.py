"""The checks of each pay table and side bet. `tablectl check` reports them, and a table refuses a failure."""

from collections.abc import Callable, Iterator, Mapping
from fractions import Fraction

from controller.config.findings import Finding, Grade
from controller.config.rules import ALLOW_PLAYER_EDGE
from controller.games.declaring.game import Game
from controller.games.declaring.places import SEAT
from controller.games.paying.odds import BetOdds, odds_of
from controller.games.paying.paytables import PayTable
from controller.games.paying.prizes import Odds
from controller.games.paying.side_bet_terms import built_in_bets
from controller.games.registry import GAMES
from controller.money import format_money, to_units
from controller.table.rules import Rules, game_of

_Remark = tuple[Grade, str]
# An estimate is taken to favour the player only if it does so by this many standard errors.
_CLEARLY = 3


def check_paytables(
    rules: Rules,
    chosen: Mapping[str, object],
    find_odds: Callable[[Game, str, int | None], BetOdds | None] = odds_of,
) -> Iterator[Finding]:
    """Give the findings on each pay table and side bet that is offered.

    `chosen` is the `[paytables]` section. By default, every hand is counted afresh.
    """
    game = game_of(rules)
    if cap := cap_in_words(rules):
        yield Finding(Grade.OK, "pay table", cap)
    meant = bool(chosen.get(ALLOW_PLAYER_EDGE))
    if edge := game.chosen and game.chosen.player_edge():
        grade, words = _player_edge(edge, "Change [game]", meant)
        yield Finding(grade, "game", words)
    for key, name in rules.paytable_names.items():
        if key in rules.not_offered:
            continue
        odds = find_odds(game, key, rules.least_stake(key))
        if odds is None:
            remarks = [_main_game(rules.paytables[key], GAMES[rules.game].paytables[key].default)]
        else:
            remarks = [_edge(odds, meant), *_lines_that_never_pay(odds), *_envy(odds, rules)]
            if _passes_for_built_in(rules, key, name):
                cause = "a built-in table has this name, so the floor cannot tell the two apart."
                remarks.append((Grade.WARNING, f"{cause} Give the file a name of its own."))
            if key in chosen and key not in rules.paytables:
                remarks.append((Grade.WARNING, f"it replaces the bet, so [paytables] {key} is not used."))
        yield from (Finding(grade, "pay table", f"{key} {name}: {words}") for grade, words in remarks)


def cap_in_words(rules: Rules) -> str | None:
    """Which maximum payout is in force. None if neither the table nor its game has one."""
    cap = rules.max_payout
    if cap is None:
        return "There is no maximum payout." if GAMES[rules.game].max_payout_cents else None
    words = f"The maximum payout is {format_money(cap.cents, rules.currency)} a {cap.scope}"
    if cap.table_cents:
        words += f" and {format_money(cap.table_cents, rules.currency)} a table"
    if cap.spots:
        words += f", on {', '.join(cap.spots)}"
    return f"{words}. The edges leave this cap out."


def _main_game(table: PayTable, usual: PayTable) -> _Remark:
    """Its edge depends on how people play, so a slip of the keys is found only beside the usual table."""
    higher = [
        f"{ours.name} pays {ours.prize}, not {theirs.prize}"
        for ours, theirs in zip(table.lines, usual.lines, strict=True)
        if isinstance(ours.prize, Odds) and isinstance(theirs.prize, Odds)
        if ours.prize.to_one > theirs.prize.to_one
    ]
    if not higher:
        return Grade.OK, "part of the main game."
    cure = "A main game's edge is not counted, so compare it with the maker's sheet."
    return Grade.WARNING, f"it pays more than the built-in table: {'; '.join(higher)}. {cure}"


def _edge(odds: BetOdds, meant: bool) -> _Remark:
    words = odds.edge_in_words()
    if -_CLEARLY * odds.standard_error <= odds.edge_at_most < 0:
        return Grade.WARNING, f"{words}. It may favour the player. Compare it with the maker's sheet."
    if odds.edge_at_most < 0:
        return _player_edge(f"{words}. It favours the player.", "Lower the prizes", meant)
    if odds.depends_on_stake:
        cure = "Give the bet a stake in its file, or a minimum under [limits]."
        return Grade.WARNING, f"{words}. A fixed prize favours a small enough stake. {cure}"
    return Grade.OK, f"{words}."


def _player_edge(cause: str, cure: str, meant: bool) -> _Remark:
    if meant:
        return Grade.WARNING, cause
    allow = f"set {ALLOW_PLAYER_EDGE} = true under [paytables]"
    return Grade.FAILED, f"{cause} {cure} or, if that is meant, {allow}."


def _lines_that_never_pay(odds: BetOdds) -> Iterator[_Remark]:
    for number, outcome in enumerate(odds.outcomes, start=1):
        if outcome.line and not outcome.combinations and odds.is_estimate:
            cause = f"took none of {odds.combinations:,} deals, so the estimate leaves out its prize."
            cure = "Check that it is only rare, and that no earlier line takes its hands."
            yield Grade.WARNING, f"[[line]] {number}, {outcome.line.name}, {cause} {cure}"
        elif outcome.line and not outcome.combinations:
            cause = "No hand holds it, or every one that does takes an earlier line."
            cure = "Correct it, move it up, or remove it."
            yield Grade.FAILED, f"[[line]] {number}, {outcome.line.name}, can never pay. {cause} {cure}"


def _envy(odds: BetOdds, rules: Rules) -> Iterator[_Remark]:
    bet = odds.bet
    if not any(line.envy for line in bet.lines):
        return
    most = bet.stake or rules.limits.get(bet.name, (0, bet.envy_from))[1]
    least = max(bet.envy_from, odds.stake or 0)
    if SEAT not in bet.cards:
        yield Grade.FAILED, 'its envy can never pay, since cards has no "seat". Remove the envy.'
    elif most < bet.envy_from:
        yield (
            Grade.FAILED,
            f"its envy can never pay, since no stake is over {to_units(most)}. Lower envy_from.",
        )
    elif not least:
        yield Grade.WARNING, "any stake earns its envy, however small. Set envy_from."
    elif odds.edge_at_most >= 0 > (edge := odds.edge_at_most - odds.envy * Fraction(rules.seats - 1, least)):
        kind = "an estimated" if odds.is_estimate else "a"
        cause = f"with envy, a stake of {to_units(least)} at a full table has {kind} house edge"
        cause += f" of {float(edge):.2%}."
        yield Grade.WARNING, f"{cause} Raise envy_from, or lower the envy."


def _passes_for_built_in(rules: Rules, key: str, name: str) -> bool:
    family = GAMES[rules.game].paytables.get(key)
    built_in = family.tables if family else built_in_bets().get(rules.game, {}).get(key, {})
    ours = rules.paytables.get(key) or next(bet.terms for bet in rules.side_bets if bet.spot == key)
    return name in built_in and built_in[name] != ours
