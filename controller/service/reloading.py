"""Reading the configuration again while the table runs."""

from collections.abc import Mapping
from typing import Any

from controller.config import Config, load_config
from controller.errors import UserError
from controller.mqtt.credentials import unusable
from controller.table.events import SettingsChanged
from controller.table.shift import Shift

BY_CONFIGURATION = "configuration"


def load_again(running: Config) -> Config:
    config = load_config(running.path)
    fixed = {
        "[table] id": (running.table_id, config.table_id),
        "[table] data_dir": (running.data_dir, config.data_dir),
        "[console]": (running.console, config.console),
    }
    for name, (old, new) in fixed.items():
        if old != new:
            raise UserError(
                f"{running.path}: {name} cannot change while the table runs. Restart the service."
            )
    if config.mqtt != running.mqtt and (cause := unusable(config.mqtt)):
        raise UserError(f"{running.path}: [mqtt]: {cause}")
    return config


def settings_changed(
    old: Mapping[str, Any], new: Mapping[str, Any], by: str, shift: Shift
) -> SettingsChanged | None:
    names = sorted(name for name in {*old, *new} if old.get(name) != new.get(name))
    if not names:
        return None
    overridden = [name for name in names if name.removeprefix("limits.") in shift.limits]
    return SettingsChanged(by, {n: old.get(n) for n in names}, {n: new.get(n) for n in names}, overridden)
