"""Simulated shoes."""

import itertools
import time
from abc import ABC, abstractmethod

from drivers.shoes import ShoeSettings
from drivers.shoes.line import LineShoeSettings
from drivers.shoes.pn532 import ABSENT_S
from drivers.shoes.pn532_frames import ACK, FrameParser, frame
from drivers.sim.device import SimulatedDevice


class SimulatedShoe(SimulatedDevice, ABC):
    def __init__(self, settings: ShoeSettings) -> None:
        super().__init__(settings.port)
        # Each unreadable card differs from the last, or it would pass for a repeat.
        self._unreadable = itertools.count(1)

    @abstractmethod
    def draw(self, card_id: str) -> None: ...

    @abstractmethod
    def misread(self) -> None:
        """Draw a card that takes a place but cannot be told."""


class SimulatedLineShoe(SimulatedShoe):
    def __init__(self, settings: LineShoeSettings) -> None:
        super().__init__(settings)
        self._prefix = settings.prefix
        self._suffix = settings.suffix or "\r\n"

    def draw(self, card_id: str) -> None:
        self.write(f"{self._prefix}{card_id}{self._suffix}".encode())

    def misread(self) -> None:
        self.draw(f"UNREADABLE{next(self._unreadable)}")


class SimulatedBeeTek(SimulatedShoe):
    def draw(self, card_id: str) -> None:
        self.write(f"[Game]<Card:{card_id.upper()}>\r\n".encode())

    def misread(self) -> None:
        self.write(b"[GameAlarm]<Alarm:E3 Card Not Read>\r\n")


class SimulatedPn532(SimulatedShoe):
    """Sleeps until woken, acknowledges each command, and answers a poll once a tag is in the field."""

    def __init__(self, settings: ShoeSettings) -> None:
        super().__init__(settings)
        self._parser = FrameParser()
        self._awake = False
        self._polling = False
        self._tag: bytes | None = None
        self._reads = 0
        self._lifted: dict[bytes, float] = {}

    def unplug(self) -> None:
        super().unplug()
        self._awake = self._polling = False

    def draw(self, card_id: str) -> None:
        # The same card twice is two cards only if it stays away in between.
        back_at = self._lifted.get(_uid(card_id), 0) + 2 * ABSENT_S
        time.sleep(max(0, back_at - time.monotonic()))
        self.rest(card_id)
        self.lift()

    def misread(self) -> None:
        self.draw(f"08FF{next(self._unreadable) % 65536:04X}")

    def rest(self, card_id: str, reads: int = 1) -> None:
        """Leave a card on the reader, and return once it has been read so many times."""
        with self._changed:
            self._tag, self._reads = _uid(card_id), 0
            self._answer_poll()
            self._await_driver(lambda: self._reads >= reads)

    def lift(self) -> None:
        with self._changed:
            if self._tag:
                self._lifted[self._tag] = time.monotonic()
            self._tag = None

    def _hear(self, data: bytes) -> None:
        for command in self._parser.feed(data):
            if command == b"\xd4\x14\x01":
                self._awake, self._polling = True, False
                self.write(ACK + frame(b"\xd5\x15"))
            elif command == b"\xd4\x4a\x01\x00" and self._awake:
                self._polling = True
                self.write(ACK)
                self._answer_poll()

    def _answer_poll(self) -> None:
        if self._polling and self._tag:
            self._polling = False
            self._reads += 1
            self.write(frame(b"\xd5\x4b\x01\x01\x00\x04\x08" + bytes([len(self._tag)]) + self._tag))


def _uid(card_id: str) -> bytes:
    try:
        uid = bytes.fromhex(card_id.replace(":", ""))
    except ValueError:
        uid = b""
    if len(uid) not in (4, 7, 10):
        raise ValueError("An NFC card's ID is 8, 14 or 20 hex digits. Use a deck file with such IDs.")
    return uid
