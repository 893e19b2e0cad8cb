"""Targets for what arrives over MQTT. It is either used or rejected, and stops nothing."""

from contextlib import suppress

import msgspec

from controller.floor.gaming_days import GamingDays
from controller.floor.live import LiveState
from controller.floor.messages import Rejected, address, read_event
from controller.floor.store import queries, round_lists
from controller.floor.store.rounds import SortKey
from controller.messages.resend import MOST_EVENTS, Resend, read_request
from controller.tests.floor_tables import VOID, WIN, PaperTable, empty_files, updating

_NOW_MS = 1_800_000_000_000
_TABLE = "pit1-07"


def resend(data, _folder):
    try:
        request = read_request(data, "journal")
    except ValueError:
        return False
    assert 0 <= request.last - request.first < MOST_EVENTS
    assert read_request(request.encode(), "journal") == request
    return True


def resend_seeds():
    return [Resend("journal", 40, 55).encode()]


def floor(data, _folder):
    """Each line is a topic's last part, a space and a payload. What is stored must be fit to report."""
    live = LiveState()
    live.admit(_TABLE, 0)
    files = empty_files()
    with updating(files, _NOW_MS) as update:
        for line in data.split(b"\n"):
            leaf, _, payload = line.partition(b" ")
            with suppress(Rejected):
                topic = address("casino", f"casino/v1/tables/{_TABLE}/{leaf.decode('latin-1')}", payload)
                if leaf in (b"state", b"health", b"status"):
                    live.hear(topic, payload, 0, _NOW_MS, retained=False)
                else:
                    update.add(read_event(topic, payload), live.clock_error_ms(_TABLE))
            for news in live.take_news():
                update.note_table(_TABLE, news.last)
                if news.health:
                    update.note_health(_TABLE, news.health, live=True)
                for alarm in news.alarms:
                    update.ring(_TABLE, alarm)
    live.show_records({table_id: queries.tally(files, table_id) for table_id in update.touched}, None, 0)
    today = GamingDays().day_of(_NOW_MS)
    page = round_lists.page_of_rounds(files, _TABLE, SortKey(2**62), voids_only=False)
    msgspec.json.encode([live.tiles(), page, queries.summary(files, _TABLE, today, today)])
    return bool(update.touched)


def floor_seeds():
    seeds = []
    for script in (f"{WIN}; correct 1 1 ante 20 Paid short", VOID, "offline shoe; count; online shoe; count"):
        table = PaperTable(_TABLE)
        events = [b"replay " + body for body in table.play(script, at_ms=_NOW_MS)]
        live = [b"health " + table.health(), b"state " + table.state(), b'status {"online":true}']
        seeds += [b"\n".join(events[-2:]), b"\n".join([*live, events[-1]])]
    return seeds
