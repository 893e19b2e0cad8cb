"""Topic names: `<prefix>/v1/tables/<id>/<leaf>`."""

from typing import Final, NamedTuple

EVENTS: Final = "events"
STATE: Final = "state"
STATUS: Final = "status"
HEALTH: Final = "health"
RESEND: Final = "resend"
REPLAY: Final = "replay"

_LEAVES = frozenset({STATE, STATUS, HEALTH, RESEND, REPLAY})


class Topic(NamedTuple):
    table_id: str
    leaf: str
    event: str | None = None


def is_level(text: str) -> bool:
    """Whether `text` stays one literal level when it is put in a topic."""
    return bool(text) and text.isprintable() and not any(mark in text for mark in "/+#")


def topic(prefix: str, table_id: str, leaf: str) -> str:
    if not is_level(table_id):
        raise ValueError(f"The table ID {table_id!r} cannot be part of a topic. Use one without /, + or #.")
    return f"{_root(prefix)}{table_id}/{leaf}"


def event_topic(prefix: str, table_id: str, name: str) -> str:
    return topic(prefix, table_id, f"{EVENTS}/{name}")


def every_table(prefix: str, leaf: str = "#") -> str:
    """The filter for one leaf of every table, or for all that they say."""
    return f"{_root(prefix)}+/{leaf}"


def parse(prefix: str, name: str) -> Topic | None:
    """The parts of a topic's name, or None if no table would use it."""
    root = _root(prefix)
    if not name.startswith(root):
        return None
    match name.removeprefix(root).split("/"):
        case [table_id, leaf] if leaf in _LEAVES and is_level(table_id):
            return Topic(table_id, leaf)
        case [table_id, leaf, event] if leaf == EVENTS and is_level(table_id) and is_level(event):
            return Topic(table_id, leaf, event)
    return None


def _root(prefix: str) -> str:
    return f"{prefix}/v1/tables/"
