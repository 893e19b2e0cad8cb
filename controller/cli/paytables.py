"""`tablectl paytables`."""

import json
from pathlib import Path

import click

from controller.cli.options import optional_config_file
from controller.games.odds import Odds, exact_odds, house_edge
from controller.games.paytables import PayTable, built_in, default_paytable, families


@click.command("paytables")
@optional_config_file
@click.option("--json", "as_json", is_flag=True, help="Print one list of {family, name, pays, house_edge}.")
def command(config_path: Path | None, as_json: bool) -> None:
    """Show pay tables with their exact odds.

    Shows every built-in table or, with --config, those that the table uses.
    """
    if config_path is None:
        paytables = [paytable for family in families() for paytable in built_in(family).values()]
    else:
        from controller.config import load_rules

        paytables = list(load_rules(config_path).paytables.values())
    if as_json:
        click.echo(json.dumps([_as_json(paytable) for paytable in paytables]))
    else:
        click.echo("\n\n".join(map(_as_text, paytables)) or "This game has no pay tables.")


def _as_json(paytable: PayTable) -> dict[str, object]:
    edge = house_edge(paytable)
    return {
        "family": paytable.family,
        "name": paytable.name,
        "pays": paytable.pays,
        "house_edge": None if edge is None else float(edge),
    }


def _as_text(paytable: PayTable) -> str:
    default = " (default)" if paytable == default_paytable(paytable.family) else ""
    title = click.style(f"{paytable.family} {paytable.name}{default}", bold=True)
    odds = exact_odds(paytable)
    return "\n  ".join([title, *(_main_wager_rows(paytable) if odds is None else _side_bet_rows(odds))])


def _main_wager_rows(paytable: PayTable) -> list[str]:
    return [
        _row("Hand", "Pays"),
        *(_row(line, f"{pays:,}") for line, pays in paytable.pays.items()),
        "Part of the main game, so the edge depends on how the player plays.",
    ]


def _side_bet_rows(odds: Odds) -> list[str]:
    return [
        _row("Hand", "Pays", "Combinations", "Probability", "Return"),
        *(
            _row(
                outcome.line or "any other hand",
                f"{outcome.net:,}" if outcome.line else "loses",
                f"{outcome.combinations:,}",
                f"{float(outcome.probability):.9f}",
                f"{float(outcome.expected_net):.6f}",
            )
            for outcome in odds.outcomes
        ),
        _row("Total", "", f"{odds.combinations:,}", "", f"{float(-odds.house_edge):.6f}"),
        f"Hit rate {float(odds.hit_rate):.2%}, house edge {float(odds.house_edge):.2%}",
    ]


def _row(hand: str, pays: str, *figures: str) -> str:
    return f"{hand:<25}{pays:>10}" + "".join(f"{figure:>14}" for figure in figures)
