"""The one queue into the main thread."""

import queue
import time
from dataclasses import dataclass
from enum import Enum, auto

from controller.console.requests import Request
from controller.table.events import InputRefused
from controller.table.inputs import Device
from drivers.readings import Reading

_MOST_WAITING = 256
_BUSY = InputRefused("busy", "The table is busy. Try again.")


@dataclass(frozen=True, slots=True)
class Heard:
    device: Device
    reading: Reading
    at: float


class Signal(Enum):
    WAKE = auto()
    RELOAD = auto()
    STOP = auto()
    THREAD_DIED = auto()


Message = Heard | Request | Signal


class Inbox:
    def __init__(self) -> None:
        # Unlike Queue, it is safe to use from a signal handler.
        self._queue: queue.SimpleQueue[Message] = queue.SimpleQueue()
        self._closed = False
        self._heard_until = 0.0

    def hear(self, device: Device, reading: Reading) -> None:
        """A babbling device is made to wait, and its port's own buffer does the bounding."""
        heard = Heard(device, reading, time.monotonic())
        while self._queue.qsize() >= _MOST_WAITING and not self._closed:
            time.sleep(0.01)
        self._queue.put(heard)

    def submit(self, request: Request) -> None:
        if self._closed or self._queue.qsize() >= 2 * _MOST_WAITING:
            request.refusal.set_result(_BUSY)
        else:
            self._queue.put(request)

    def signal(self, signal: Signal) -> None:
        self._queue.put(signal)

    def close(self) -> None:
        self._closed = True

    def take(self, until: float) -> Message:
        try:
            message = self._queue.get(timeout=max(0.0, until - time.monotonic()))
        except queue.Empty:
            return Signal.WAKE
        if isinstance(message, Heard):
            self._heard_until = max(self._heard_until, message.at)
        return message

    def heard_until(self, now: float) -> float:
        """The time up to which nothing is still unread. A spot has not been steady past it for certain."""
        if self._queue.empty():
            self._heard_until = now
        return self._heard_until
