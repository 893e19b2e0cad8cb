"""Pay tables: the built-in ones, and a house's own from a file."""

import re
import tomllib
from collections.abc import Container, Mapping
from functools import cache
from itertools import pairwise
from pathlib import Path
from types import MappingProxyType
from typing import Any

from msgspec import Struct

from controller.errors import UserError, suggest
from controller.files import read_toml
from controller.poker.ranking import JACK, Hand, Ranking

_LOWEST_PAYING_PAIR = {"jacks_or_better": JACK, "sixes_or_better": 6}
_HIGHEST_ODDS = 1_000_000
_LONGEST_NAME = 60


class PayTable(Struct, frozen=True):
    family: str
    name: str
    pays: dict[str, int]

    def odds(self, ranking: Ranking) -> int | None:
        """What the hand pays, to 1, or None if it is on no line."""
        line = paying_line(ranking, self.pays)
        return None if line is None else self.pays[line]


class _Family(Struct, frozen=True):
    default: PayTable
    tables: Mapping[str, PayTable]


def paying_line(ranking: Ranking, lines: Container[str]) -> str | None:
    if ranking.hand in lines:
        return ranking.hand.value
    if ranking.hand is Hand.PAIR:
        for line, lowest in _LOWEST_PAYING_PAIR.items():
            if line in lines and ranking.ranks[0] >= lowest:
                return line
    return None


def families() -> list[str]:
    return list(_families())


def built_in(family: str) -> Mapping[str, PayTable]:
    """The family's tables, by name."""
    return _families()[family].tables


def default_paytable(family: str) -> PayTable:
    return _families()[family].default


def read_paytable(path: Path, family: str, *, player_edge_allowed: bool) -> PayTable:
    """A house's own table, which must have the lines of its family."""
    document = read_toml(path)
    try:
        paytable = _parse(document, family)
        if not player_edge_allowed:
            _check_edge(paytable)
    except UserError as error:
        raise UserError(f"{path}: {error}") from None
    return paytable


@cache
def _families() -> dict[str, _Family]:
    found = {}
    for family, entry in tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8")).items():
        tables = {
            name: PayTable(family, name, dict(zip(entry["lines"], odds, strict=True)))
            for name, odds in entry["tables"].items()
        }
        found[family] = _Family(tables[entry["default"]], MappingProxyType(tables))
    return found


def _parse(document: dict[str, Any], family: str) -> PayTable:
    pays = document.get("pays")
    if not isinstance(pays, dict):
        raise UserError("there is no [pays] section. Add one, with a line like flush = 5 for each hand.")
    for key in document:
        if key not in ("name", "pays"):
            raise UserError(f'"{key[:40]}" is not a key of a pay table. {suggest(key, ["name", "pays"])}')
    lines = list(default_paytable(family).pays)
    _check_hands(pays, lines, family)
    in_order = {line: pays[line] for line in lines}
    _check_odds(in_order)
    return PayTable(family, _parse_name(document.get("name")), in_order)


def _parse_name(value: object) -> str:
    name = " ".join(value.split()) if isinstance(value, str) else ""
    # The name is shown on terminals, which would act on control characters.
    if not 1 <= len(name) <= _LONGEST_NAME or re.search(r"[\x00-\x1f\x7f-\x9f]", name):
        raise UserError(
            f"the pay table needs a name of 1 to {_LONGEST_NAME} visible characters, in quotes. "
            'Put a line like name = "House A" above [pays].'
        )
    return name


def _check_hands(pays: dict[str, Any], lines: list[str], family: str) -> None:
    missing = [line for line in lines if line not in pays]
    for hand in pays:
        if hand not in lines:
            raise UserError(f'"{hand[:40]}" is not a hand that {family} pays. {suggest(hand, missing)}')
    if missing:
        raise UserError(f"[pays] is missing {', '.join(missing)}. Give odds for every hand of {family}.")


def _check_odds(pays: dict[str, Any]) -> None:
    for hand, odds in pays.items():
        # Not isinstance: true would pass for 1.
        if type(odds) is not int or not 1 <= odds <= _HIGHEST_ODDS:
            raise UserError(
                f"the odds for {hand} must be a whole number from 1 to {_HIGHEST_ODDS:,}, without quotes. "
                f"For 5 to 1, write {hand} = 5."
            )
    for better, worse in pairwise(pays):
        if pays[better] < pays[worse]:
            raise UserError(
                f"{better} pays {pays[better]}, less than the {pays[worse]} of {worse}, a worse hand. "
                "Correct one of them."
            )


def _check_edge(paytable: PayTable) -> None:
    from controller.games.odds import house_edge  # Only a house's own table pays for the counting.

    edge = house_edge(paytable)
    if edge is not None and edge < 0:
        raise UserError(
            f"this {paytable.family} table favours the player: its house edge is {float(edge):.4%}. "
            "Lower the odds or, if that is meant, set allow_player_edge = true under [paytables]."
        )
