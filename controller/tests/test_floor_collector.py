"""The collector's turns, with no broker."""

import json
import sqlite3
from contextlib import closing

from controller.floor.ingest.collector import Collector
from controller.floor.live import LiveState
from controller.floor.store import alerts, tables
from controller.floor.store.database import Database
from controller.floor.store.schema import RECORD_FILE
from controller.mqtt.settings import MqttSettings
from controller.tests.test_floor_live_state import OFFLINE, hear


def test_what_tables_say_does_not_pile_up_while_the_disk_fails(tmp_path, monkeypatch):
    monkeypatch.setattr("controller.floor.ingest.collector._IDLE_S", 0)
    floor = LiveState()
    with Database(tmp_path) as database, closing(sqlite3.connect(tmp_path / RECORD_FILE)) as other:
        collector = Collector(database, MqttSettings(url="mqtt://127.0.0.1"), floor, None)
        record = database.files.record
        record.run("PRAGMA busy_timeout = 0")
        other.execute("BEGIN IMMEDIATE")
        for version in range(50):
            hear(floor, "health", json.dumps({"journal": "a", "seq": 0, "version": str(version)}).encode())
            assert not collector._attempt(collector._turn)
        hear(floor, "status", OFFLINE)
        assert len(collector._news) == 1

        other.rollback()
        for _ in range(2):
            assert collector._attempt(collector._turn)
        assert tables.reports(record)["pit1-07"].version == "49"
        assert [alert.kind for alert in alerts.newest_open(record)] == ["offline"]
