"""paho's client, with less work for each packet.

paho reads the socket three or four times for each packet, and writes each packet by itself. Every call lets
the program's other threads go first, so a busy monitor that had fallen behind would never catch up.
These methods extend private ones, which is why paho's version is pinned closely.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from paho.mqtt import client as paho
from paho.mqtt.enums import MQTTErrorCode
from paho.mqtt.packettypes import PacketTypes
from paho.mqtt.properties import Properties
from paho.mqtt.reasoncodes import ReasonCode

# More than a TLS record, so that no decrypted bytes stay where `poll` cannot see them.
_READ_BYTES = 32 * 1024
_FIRST_FAILURE = 0x80


class Client(paho.Client):
    _unread = memoryview(b"")
    _unwritten: bytearray | None = None
    # Told of each message's ID when the broker answers it, with the reason if it was refused.
    on_answer: Callable[[int, str | None], None]

    def send_message(self, topic: str, payload: bytes, retain: bool, properties: Properties | None) -> int:
        """Publish at QoS 1, and give the message's ID. Unlike `publish`, it keeps no copy to send again."""
        mid = self._mid_generate()
        self._send_publish(mid, topic.encode(), payload, 1, retain, properties=properties)
        return mid

    def read_all(self) -> None:
        """Take in every packet that has arrived."""
        status = self.loop_read()
        if status == paho.MQTT_ERR_SUCCESS and self._unread:
            with self.one_write():
                while self.loop_read() == paho.MQTT_ERR_SUCCESS and self._unread:
                    pass

    @contextmanager
    def one_write(self) -> Iterator[None]:
        """The packets that are sent meanwhile leave together at its end."""
        packets = self._unwritten = bytearray()
        try:
            yield
        finally:
            self._unwritten = None
            if packets:
                # Queued as one packet, so that paho keeps what the socket does not take at once.
                self._packet_queue(command=0, packet=packets, mid=0, qos=0)

    def _handle_pubackcomp(self, cmd: str) -> MQTTErrorCode:
        # Two bytes of ID, and then a reason unless all is well.
        packet = self._in_packet["packet"]
        refused = len(packet) > 2 and packet[2] >= _FIRST_FAILURE
        refusal = str(ReasonCode(PacketTypes.PUBACK, identifier=packet[2])) if refused else None
        self.on_answer(int.from_bytes(packet[:2]), refusal)
        return paho.MQTT_ERR_SUCCESS

    def _sock_recv(self, bufsize: int) -> bytes:
        unread = self._unread or memoryview(super()._sock_recv(_READ_BYTES))
        self._unread = unread[bufsize:]
        return bytes(unread[:bufsize])

    def _packet_queue(
        self,
        command: int,
        packet: bytes | bytearray,
        mid: int,
        qos: int,
        info: paho.MQTTMessageInfo | None = None,
    ) -> MQTTErrorCode:
        if self._unwritten is None:
            return super()._packet_queue(command, packet, mid, qos, info)
        self._unwritten += packet
        return paho.MQTT_ERR_SUCCESS
