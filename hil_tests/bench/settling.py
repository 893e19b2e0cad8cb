"""Advance to `wagers-settled`, and what a round adds to the journal."""

import sqlite3
import time
from contextlib import closing
from statistics import median

from controller.games.registry import GAMES
from controller.journal.schema import journal_path
from hil_tests.bench.stage import CARD_GAP_S, FullTable, Relay, stage, time_until

ROUNDS = 20
ADVANCE = 0


def measure():
    print(f"Advance to wagers-settled, and journal growth: {ROUNDS} rounds, six seats on every spot")
    for game in GAMES:
        with (
            stage() as (folder, broker),
            Relay(folder, broker) as relay,
            FullTable(folder, broker, game) as table,
        ):
            ours, bare, size = [], [], journal_bytes(table)
            for _ in range(ROUNDS):
                table.play_round(settle=lambda ours=ours, table=table: ours.append(time_advance(table)))
                bare += [relay.time_card() for _ in range(3)]
            growth = (journal_bytes(table) - size) / ROUNDS / 1024
        times = f"{median(ours):.2f} ms, relay {median(bare):.2f} ms: {median(ours) / median(bare):.1f} times"
        print(f"  {game:17} {times}; {growth:.1f} KiB a round")
    print("  The targets are at most 4 times, and 32 KiB")


def time_advance(table):
    time.sleep(CARD_GAP_S)
    taken = time_until(table.floor, "/wagers-settled", lambda: table.sensors.place(ADVANCE, None))
    table.sensors.clear(ADVANCE)
    return taken


def journal_bytes(table):
    with closing(sqlite3.connect(f"file:{journal_path(table.config.data_dir)}?mode=ro", uri=True)) as db:
        return db.execute(
            "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
        ).fetchone()[0]
