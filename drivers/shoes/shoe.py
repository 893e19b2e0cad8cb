"""What shoes share."""

from collections.abc import Callable, Iterator
from typing import ClassVar

from msgspec import Struct

from drivers.driver import Driver
from drivers.parser import TextParser
from drivers.port import Baud, DeviceFault, Port, PortPath
from drivers.readings import Noise, Online, Reading

# Far longer than any gap inside a message, and shorter than a dealer's gap between two cards.
HALF_MESSAGE_S = 0.2
_OPENING_SILENCE_S = 0.05
_IDLE_S = 1.0


class ShoeSettings(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """A subclass's fields are its driver's configuration keys."""

    REPEAT_MS: ClassVar[int] = 5000
    READS_JOKER: ClassVar[bool] = True
    NEEDS_DECK: ClassVar[bool] = False

    port: PortPath
    baud: Baud = 115200

    def driver(self) -> Driver:
        raise NotImplementedError


class ListeningShoe(Driver):
    """Drives a shoe that speaks unasked, and only when a card is drawn."""

    def __init__(self, settings: ShoeSettings, new_parser: Callable[[], TextParser]) -> None:
        super().__init__()
        self._settings = settings
        self._new_parser = new_parser

    def _connect_and_read(self) -> Iterator[Reading]:
        parser = self._new_parser()
        with Port(self._settings.port, self._settings.baud, self._stop) as port:
            # Opening may cut a message in two, and its tail could pass for an ID.
            self.dropped += port.skip_to_silence(_OPENING_SILENCE_S)
            yield Online()
            while True:
                try:
                    data = port.read(HALF_MESSAGE_S if parser.mid_message else _IDLE_S)
                except DeviceFault:
                    yield from self._counted(parser.expire())
                    raise
                yield from self._counted(parser.feed(data) if data else parser.expire())

    def _counted(self, readings: list[Reading]) -> list[Reading]:
        self.dropped += readings.count(Noise())
        return readings
