"""A publisher with an outbox in memory, driven as the service drives it."""

import json
import threading
import time
from typing import NamedTuple

from controller.mqtt.publisher import Publisher
from controller.mqtt.settings import MqttSettings
from controller.tests.processes import PATIENCE_S


class Stored(NamedTuple):
    seq: int
    name: str
    body: bytes


class MemoryOutbox:
    def __init__(self, journal_id):
        self.id = journal_id
        self.last_seq = 0
        self.delivered = 0
        self.stored = {}
        self.readable = True

    def add(self, count=1, name="cards-shown"):
        for seq in range(self.last_seq + 1, self.last_seq + count + 1):
            body = json.dumps({"journal": self.id, "seq": seq, "data": "x" * 500}).encode()
            self.stored[seq] = Stored(seq, name, body)
        self.last_seq += count

    def events(self, first, last):
        return [self.stored[seq] for seq in range(first, last + 1) if seq in self.stored and self.readable]

    def mark_delivered(self, seq):
        assert self.delivered < seq <= self.last_seq
        self.delivered = seq


class BareTable:
    def __init__(self, url, table_id="t1", journal_id="j1", **settings):
        self.outbox = MemoryOutbox(journal_id)
        self._woken = threading.Event()
        self.publisher = Publisher(MqttSettings(url=url, **settings), table_id, self.outbox, self._woken.set)

    def __enter__(self):
        self.publisher.start()
        return self

    def __exit__(self, *_):
        self.publisher.stop()

    def commit(self, count=1, name="cards-shown"):
        self.outbox.add(count, name)
        self.publisher.pump(time.monotonic())

    def run_until(self, done, timeout=PATIENCE_S):
        """Pumps only when woken or at the deadline, so a missing wake-up fails the test."""
        give_up = time.monotonic() + timeout
        while not done():
            assert time.monotonic() < give_up, (
                f"Gave up with {self.outbox.delivered} of {self.outbox.last_seq} delivered, "
                f"connected={self.publisher.connected}, fault={self.publisher.fault}"
            )
            deadline = self.publisher.deadline
            if self._woken.wait(0.01) or (deadline is not None and deadline <= time.monotonic()):
                self._woken.clear()
                self.publisher.pump(time.monotonic())

    def await_fault(self, words):
        self.run_until(lambda: self.publisher.connected and words in (self.publisher.fault or ""))

    def deliver(self, timeout=PATIENCE_S):
        self.run_until(lambda: self.outbox.delivered == self.outbox.last_seq, timeout)
