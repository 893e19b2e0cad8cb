"""The monitor's two connections to the broker.

Events come through a persistent session, which the broker queues for. `state`, `status` and `health` come
through a plain one: they are worthless once stale, would crowd events out of that queue, and must keep the
page live while a backlog or a failed disk holds events up.
"""

import dataclasses
import queue
import time
from functools import partial
from typing import NamedTuple

import structlog

from controller.floor.live import LiveState
from controller.floor.messages import Arrival, Rejected, address, read_event
from controller.messages.envelope import wall_ms
from controller.messages.resend import Resend
from controller.mqtt import faults, topics
from controller.mqtt.link import Connection, Link, Message, Receipt
from controller.mqtt.settings import MqttSettings

_MOST_WAITING = 2000
_COMPLAINT_S = 60.0
_log = structlog.get_logger()


class Delivery(NamedTuple):
    """A message to acknowledge. One that was rejected has no arrival, but MQTT wants it in its turn."""

    message: Message
    arrival: Arrival | None


class Listener:
    def __init__(self, settings: MqttSettings, monitor_id: str, floor: LiveState) -> None:
        # None only wakes whoever is waiting.
        self.deliveries: queue.Queue[Delivery | None] = queue.Queue(_MOST_WAITING)
        self._prefix = settings.prefix
        self._floor = floor
        self._resend_denial: str | None = None
        self._complain_at: dict[str, float] = {}
        self._record = Link(
            settings,
            f"tablectl-floor-{monitor_id}",
            on_connect=partial(self._subscribe, (f"{topics.EVENTS}/+", topics.REPLAY)),
            on_message=self._on_event,
            persistent=True,
        )
        self._live = Link(
            settings,
            f"tablectl-floor-{monitor_id}-live",
            # A retained `status` comes last, since what it means depends on whether the table was closed.
            on_connect=partial(self._subscribe, (topics.STATE, topics.HEALTH, topics.STATUS)),
            on_disconnect=self._forget_denial,
            on_message=self._on_live,
            on_receipt=self._on_receipt,
        )

    @property
    def connected(self) -> bool:
        return self._record.connected and self._live.connected

    @property
    def fault(self) -> str | None:
        return self._record.fault or self._live.fault or self._resend_denial

    def start(self) -> None:
        self._record.start()
        self._live.start()

    def stop(self) -> None:
        self._live.stop()
        self._record.stop()

    def ask(self, table_id: str, request: Resend) -> None:
        self._live.publish(topics.topic(self._prefix, table_id, topics.RESEND), request.encode())

    # The rest runs on the links' threads.

    def _subscribe(self, leaves: tuple[str, ...], connection: Connection) -> None:
        for leaf in leaves:
            connection.subscribe(topics.every_table(self._prefix, leaf))

    def _on_event(self, message: Message) -> None:
        try:
            topic = address(self._prefix, message.topic, message.payload)
            arrival = read_event(topic, message.payload)
            self._floor.admit(topic.table_id, time.monotonic())
        except Rejected as rejected:
            self._reject(message, rejected.reason)
            self.deliveries.put(Delivery(dataclasses.replace(message, payload=b""), None))
        else:
            self._floor.count("messages", topic.leaf)
            self.deliveries.put(Delivery(message, arrival))

    def _on_live(self, message: Message) -> None:
        if not message.payload:
            return  # Someone cleared a retained message.
        try:
            topic = address(self._prefix, message.topic, message.payload)
            self._floor.hear(topic, message.payload, time.monotonic(), wall_ms(), retained=message.retain)
        except Rejected as rejected:
            self._reject(message, rejected.reason)
        else:
            self._floor.count("messages", topic.leaf)

    def _on_receipt(self, receipt: Receipt) -> None:
        resend = topics.every_table(self._prefix, topics.RESEND)
        self._resend_denial = receipt.refusal and faults.denied("publish to", resend, receipt.refusal)

    def _forget_denial(self, _: Connection) -> None:
        """Clear the fault of a denied request, since the next broker may have another ACL."""
        self._resend_denial = None

    def _reject(self, message: Message, reason: str) -> None:
        self._floor.count("rejected", reason)
        if (now := time.monotonic()) >= self._complain_at.get(reason, 0.0):
            self._complain_at[reason] = now + _COMPLAINT_S
            _log.warning("message rejected", reason=reason, topic=message.topic[:200])
