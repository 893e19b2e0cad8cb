"""Loads a whole table's configuration. A running table must name what decides its money."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import msgspec

from controller.config.antennas import Antennas, read_antennas
from controller.config.decks import Deck, Decks
from controller.config.devices import Sensors, Shoe, read_sensors, read_shoe
from controller.config.document import Document, flatten
from controller.config.rules import TableSection, read_rules
from controller.console.settings import ConsoleSettings
from controller.games.declaring.game import Game
from controller.games.paying.prizes import MeterShare
from controller.journal.settings import JournalSettings
from controller.mqtt.settings import MqttSettings
from controller.table.rules import Rules, game_of


@dataclass(frozen=True)
class Config:
    path: Path
    table_id: str
    data_dir: Path
    rules: Rules
    # The `[paytables]` section, as it was written.
    paytable_choices: Mapping[str, object]
    shoe: Shoe
    decks: Decks
    sensors: Sensors
    antennas: Antennas | None
    mqtt: MqttSettings
    console: ConsoleSettings | None
    journal: JournalSettings
    # Every setting by its dotted name, with what the files that it names hold.
    settings: Mapping[str, Any]

    @property
    def game(self) -> Game:
        return game_of(self.rules)

    @property
    def digest(self) -> str:
        return _digest(self.settings)

    def with_decks_read_again(self) -> "Config":
        decks = self.shoe.read_decks(self.game)
        return replace(self, decks=Decks(decks), settings={**self.settings, **_deck_settings(decks)})


def load_rules(path: Path) -> Rules:
    return rules_in(Document(path, may_wait=True))


def load_offered_rules(path: Path) -> Rules:
    """Read the rules as a running table has them, which offers only the optional side bets that it names."""
    rules = rules_in(document := Document(path, may_wait=True))
    return msgspec.structs.replace(rules, not_offered=_not_offered(document, game_of(rules), ()))


def rules_in(document: Document) -> Rules:
    """Read the rules for a command that needs no devices. The other sections must still be right."""
    rules = read_rules(document)
    game = game_of(rules)
    if "shoe" in document.values:
        read_shoe(document, game)
    if "sensors" in document.values:
        rules = msgspec.structs.replace(
            rules, unwired=_unwired(game, read_sensors(document, game, rules.seats))
        )
    for name, kind in (("mqtt", MqttSettings), ("console", ConsoleSettings), ("journal", JournalSettings)):
        if name in document.values:
            document.section(name, kind)
    return _with_antennas(document, rules)[0]


def load_data_dir(path: Path) -> Path:
    return _data_dir(Document(path, may_wait=True))


def load_config(path: Path) -> Config:
    document = Document(path)
    rules = read_rules(document)
    game = game_of(rules)
    _check_nothing_is_missing(document, game)
    shoe = read_shoe(document, game)
    sensors = read_sensors(document, game, rules.seats)
    unwired = _unwired(game, sensors)
    wired = tuple(name for name in game.spot if name not in unwired)
    console = document.section("console", ConsoleSettings) if "console" in document.values else None
    if console is None:
        _check_playable_without_console(document, game, shoe, {*wired, *sensors.keys.values()})
    rules, antennas = _with_antennas(document, rules)
    if antennas:
        antennas.check_beside(document, shoe, sensors)
    decks = shoe.read_decks(game)
    return Config(
        path=path,
        table_id=document.section("table", TableSection).id,
        data_dir=_data_dir(document),
        rules=msgspec.structs.replace(
            rules,
            wired=wired,
            unwired=unwired,
            has_sensors=sensors.settings is not None,
            not_offered=_not_offered(document, game, wired),
        ),
        paytable_choices=document.raw("paytables"),
        shoe=shoe,
        decks=Decks(decks),
        sensors=sensors,
        antennas=antennas,
        mqtt=document.section("mqtt", MqttSettings),
        console=console,
        journal=document.section("journal", JournalSettings),
        settings=_settings(document, rules, game) | _deck_settings(decks),
    )


def needed_to_run(game: Game) -> tuple[dict[str, str], list[str]]:
    """The keys of `[table]`, each with an example, and the sections. Only hands need a deal and sensors."""
    keys = {"id": 'id = "pit1-07"'}
    if not game.antes:
        return keys, ["shoe", "mqtt"]
    return keys | {"deal": 'deal = "singly", or "packets" from a shuffler'}, ["shoe", "sensors", "mqtt"]


def _check_nothing_is_missing(document: Document, game: Game) -> None:
    keys, sections = needed_to_run(game)
    for key, example in keys.items():
        if key not in document.raw("table"):
            raise document.error(f"table.{key}", f"is missing. Add {example}.")
    for section in sections:
        if section not in document.values:
            needed = ", ".join(f"[{name}]" for name in sections[:-1])
            raise document.error(section, f"is missing. A running table needs {needed} and [mqtt].")


def _with_antennas(document: Document, rules: Rules) -> tuple[Rules, Antennas | None]:
    if "antennas" not in document.values:
        return rules, None
    antennas = read_antennas(document, game_of(rules), rules.seats)
    return msgspec.structs.replace(rules, antennas=antennas.covered), antennas


def _unwired(game: Game, sensors: Sensors) -> tuple[str, ...]:
    wired = {spot for _, spot in sensors.spots.values()}
    return tuple(name for name in game.spot if name not in wired)


def _data_dir(document: Document) -> Path:
    return document.path_of("table.data_dir", document.section("table", TableSection).data_dir)


def use_of_console(document: Document, game: Game, shoe: Shoe | None) -> str | None:
    """Say what only a console can do at this table, whatever is wired. None if there is nothing."""
    if game.forms or (game.shoe and not (shoe and shoe.settings.FOLLOWS_BACCARAT)):
        return f"the dealer makes entries on it in {game.title}"
    if document.section("table", TableSection).dealer_sign_in:
        return "dealers sign in on it"
    for bet in game.side_bets.values():
        if any(isinstance(line.prize, MeterShare) for line in bet.lines):
            return f"a jackpot on {bet.label} is awarded on it"
    return None


def _check_playable_without_console(document: Document, game: Game, shoe: Shoe, wired: set[str]) -> None:
    if use := use_of_console(document, game, shoe):
        raise document.error("console", f"is missing, and {use}. Add [console] with port = 8080.")
    for name in () if game.shoe else ("advance", *game.antes, *game.decisions):
        if name not in wired:
            cure = "Wire it, or add [console] so that the dealer can use the screen."
            raise document.error(f"sensors.wiring.{name}", f"is missing. {cure}")


def _not_offered(document: Document, game: Game, wired: tuple[str, ...]) -> tuple[str, ...]:
    """The optional side bets for which no pay table is named."""
    chosen = document.raw("paytables")
    unchosen = [key for key, bet in game.side_bets.items() if bet.optional and key not in chosen]
    for key in unchosen:
        if key in wired:
            names = ", ".join(game.paytables[key].tables)
            raise document.error(
                f"paytables.{key}", f"is missing, and its spots are wired. Name one of {names}."
            )
    return tuple(unchosen)


def _settings(document: Document, rules: Rules, game: Game) -> dict[str, Any]:
    settings = dict(flatten(document.values))
    for key, paytable in rules.paytables.items():
        if paytable not in game.paytables[key].tables.values():
            settings[f"paytables.{key}.pays"] = paytable.pays
    for bet in rules.side_bets:
        settings[f"side_bets.{bet.spot}.terms"] = msgspec.json.decode(msgspec.json.encode(bet.terms))
    for key in game.option_files.keys() & document.raw("game"):
        settings[f"game.{key}.holds"] = rules.options[key]
    return settings


def _deck_settings(decks: list[Deck]) -> dict[str, str]:
    return {f"shoe.deck.{deck.name}": _digest([dict(deck.cards), sorted(deck.cut)]) for deck in decks}


def _digest(value: object) -> str:
    return hashlib.sha256(msgspec.json.encode(value, order="sorted")).hexdigest()[:16]
