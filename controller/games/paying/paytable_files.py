"""A house's own pay table, from a file."""

import re
from contextlib import suppress
from fractions import Fraction
from itertools import pairwise
from pathlib import Path
from typing import Any

from controller.errors import UserError, suggest
from controller.files.text import read_toml
from controller.games.paying.paytables import Family, PayTable
from controller.games.paying.prizes import HIGHEST_ODDS, PUSH, Odds, Push, read_prize

_LONGEST_NAME = 60


def read_paytable(path: Path, family: Family) -> PayTable:
    """The table must have the lines of its family."""
    document = read_toml(path)
    try:
        return _parse(document, family)
    except UserError as error:
        raise UserError(f"{path}: {error}") from None


def _parse(document: dict[str, Any], family: Family) -> PayTable:
    pays = document.get("pays")
    if pays is None and "line" in document:
        raise UserError("this is a side bet, with [[line]]. Name it under [side_bets], not [paytables].")
    if not isinstance(pays, dict):
        raise UserError("there is no [pays] section. Add one, with a line like flush = 5 for each hand.")
    for key in document:
        if key not in ("name", "pays"):
            raise UserError(f'"{key[:40]}" is not a key of a pay table. {suggest(key, ["name", "pays"])}')
    lines = list(family.default.pays)
    _check_hands(pays, lines, family.name)
    in_order = {line: pays[line] for line in lines}
    _check_odds(in_order, family)
    return PayTable(family.name, read_name(document.get("name"), "pay table", "[pays]"), in_order)


def read_name(value: object, of: str, first_section: str) -> str:
    name = " ".join(value.split()) if isinstance(value, str) else ""
    # The name is shown on terminals, which would act on control characters.
    if not 1 <= len(name) <= _LONGEST_NAME or re.search(r"[\x00-\x1f\x7f-\x9f]", name):
        raise UserError(
            f"the {of} needs a name of 1 to {_LONGEST_NAME} visible characters, in quotes. "
            f'Put a line like name = "House A" above {first_section}.'
        )
    return name


def _check_hands(pays: dict[str, Any], lines: list[str], family: str) -> None:
    missing = [line for line in lines if line not in pays]
    for hand in pays:
        if hand not in lines:
            raise UserError(f'"{hand[:40]}" is not a hand that {family} pays. {suggest(hand, missing)}')
    if missing:
        raise UserError(f"[pays] is missing {', '.join(missing)}. Give odds for every hand of {family}.")


def _check_odds(pays: dict[str, Any], family: Family) -> None:
    worth = {hand: _worth(hand, odds, family) for hand, odds in pays.items()}
    for better, worse in pairwise(pays):
        if worth[better] < worth[worse]:
            raise UserError(
                f"{better} pays {pays[better]}, less than the {pays[worse]} of {worse}, a worse hand. "
                "Correct one of them."
            )


def _worth(hand: str, odds: object, family: Family) -> Fraction:
    """What a line pays to 1. It may be text, like "3 to 2" or "push", if the family's own table has any."""
    # Not isinstance: true would pass for 1.
    if type(odds) is int and 1 <= odds <= HIGHEST_ODDS:
        return Fraction(odds)
    texts = [f'"{each}"' for each in family.default.pays.values() if isinstance(each, str)]
    if texts and isinstance(odds, str):
        with suppress(ValueError):
            match read_prize(odds):
                case Odds(to_one=worth):
                    return worth
                case Push() if family.default.pays[hand] == str(PUSH):
                    return Fraction()
    raise UserError(
        f"the odds for {hand} must be a whole number from 1 to {HIGHEST_ODDS:,}, without quotes"
        f"{f', or text like {texts[0]}' if texts else ''}. For 5 to 1, write {hand} = 5."
    )
