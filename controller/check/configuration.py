"""What `tablectl check` finds in a configuration and its journal. Nothing here changes either."""

from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from controller.check.devices import try_devices
from controller.check.staff import check_roster
from controller.config import Config, load_config, load_rules
from controller.config.document import Document
from controller.config.findings import Finding, Grade
from controller.config.load import needed_to_run, use_of_console
from controller.config.paytable_checks import check_paytables
from controller.console.staff import Dealers, Supervisors
from controller.errors import UserError
from controller.journal.audit.read import DamagedFile, JournalFile, Unreadable, journal_files
from controller.journal.schema import MIGRATIONS, journal_path
from controller.mqtt.credentials import unusable
from controller.table.rules import Rules, game_of
from controller.table.shift import Shift, limit_conflicts


def check_up(path: Path, *, devices: bool, staff: bool = True) -> Iterator[Finding]:
    try:
        document = Document(path)
        for_a_table = devices or "shoe" in document.values or "sensors" in document.values
        config = load_config(path) if for_a_table else None
        rules = config.rules if config else load_rules(path)
    except UserError as error:
        yield Finding(Grade.FAILED, "configuration", str(error))
        return

    game = game_of(rules)
    table = f"{game.title}, {rules.seats} seats"
    yield Finding(Grade.OK, "configuration", f"{config.table_id}: {table}." if config else f"{table}.")
    yield from check_paytables(rules, document.raw("paytables"))
    for _, conflict in limit_conflicts(game, Shift().limits_under(rules, game), rules.currency):
        yield Finding(Grade.WARNING, "limits", conflict)
    if config is None:
        needs = ", ".join(_still_needed(document, rules))
        yield Finding(Grade.WARNING, "configuration", f"It will do for `play`. `run` also needs {needs}.")
    if "console" not in document.values:
        message = "There is no [console], so the dealer has no screen. Add [console] with port = 8080."
        yield Finding(Grade.WARNING, "console", message)
    if config:
        yield _journal(config)
        if staff:
            for kind in (Supervisors, Dealers):
                yield from check_roster(kind(config.data_dir), rules)
        if devices:
            yield from try_devices(config)
        elif cause := unusable(config.mqtt):
            # Only a warning: the service may be given credentials that this user cannot see.
            yield Finding(Grade.WARNING, "broker", cause)


def _still_needed(document: Document, rules: Rules) -> Iterator[str]:
    game = game_of(rules)
    keys, sections = needed_to_run(game)
    yield from (f"[table] {key}" for key in keys if key not in document.raw("table"))
    sections += ["console"] * bool(use_of_console(document, game, shoe=None))
    yield from (f"[{section}]" for section in sections if section not in document.values)


def _journal(config: Config) -> Finding:
    path = journal_path(config.data_dir)
    unbegun = Finding(Grade.OK, "journal", f"None yet. It will begin in {path.parent}.")
    try:
        if path not in journal_files(config.data_dir):
            return unbegun
        with closing(JournalFile(path)) as file:
            if not file.begun:
                return unbegun
            if file.version < len(MIGRATIONS):
                return Finding(Grade.OK, "journal", f"Format {file.version}, which `run` will upgrade.")
            head = file.head
    except DamagedFile as damage:
        return Finding(Grade.WARNING, "journal", f"{damage} Otherwise `run` begins a new journal.")
    except Unreadable as error:
        return Finding(Grade.WARNING, "journal", f"Not checked. {error}")
    except UserError as too_new:
        return Finding(Grade.FAILED, "journal", str(too_new))
    if head.table_id != config.table_id:
        cause = f'{path} belongs to table "{head.table_id}", not "{config.table_id}".'
        return Finding(Grade.FAILED, "journal", f"{cause} Change [table] id back, or use another data_dir.")
    return Finding(Grade.OK, "journal", f"Format {file.version}, up to event {head.seq:,}.")
