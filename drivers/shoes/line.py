"""Barcode scanners and RFID readers that send one ID a line."""

from typing import Annotated

from msgspec import Meta

from drivers.driver import Driver
from drivers.parser import TextParser
from drivers.readings import CardRead, Noise, Reading, Rescan
from drivers.shoes.shoe import ListeningShoe, ShoeSettings

_STX = 0x02
_FRAMING = b"\r\n\x02\x03"


class LineShoeSettings(ShoeSettings, frozen=True, kw_only=True):
    prefix: Annotated[str, Meta(max_length=16)] = ""
    suffix: Annotated[str, Meta(max_length=16)] = ""

    def __post_init__(self) -> None:
        for name, mark in (("prefix", self.prefix), ("suffix", self.suffix)):
            if not mark.isascii() or set(_bare(mark)) & set(_FRAMING):
                raise ValueError(f"The {name} must be ASCII, with no line end in the middle of it.")

    def driver(self) -> Driver:
        return ListeningShoe(self, lambda: LineParser(self.prefix, self.suffix))


class LineParser(TextParser):
    """A configured prefix or suffix is required: an ID without it has lost bytes."""

    def __init__(self, prefix: str = "", suffix: str = "") -> None:
        super().__init__()
        self._prefix = _bare(prefix)
        self._suffix = _bare(suffix)
        # A prefix of letters or digits may also occur inside an ID, so it cannot mark a fresh start.
        self._prefix_restarts = bool(self._prefix) and not self._prefix.isalnum()

    def _take(self, byte: int) -> None:
        if byte in _FRAMING:
            if byte == _STX or self._suffix:
                self._abandon()
            else:
                self._end_line()
            return
        self._keep(byte)
        if self._suffix and self._at_suffix():
            self._end_line()
        elif self._prefix_restarts and self._text.endswith(self._prefix):
            del self._text[-len(self._prefix) :]
            self._abandon()
            self._text += self._prefix

    def _at_suffix(self) -> bool:
        # The two marks may look alike: the one that opens an ID must not also close it.
        opened = self._text.startswith(self._prefix) or not self._prefix_restarts
        return opened and self._text.endswith(self._suffix, len(self._prefix))

    def _end_line(self) -> None:
        line = self._finish()
        if line is None or line.strip(b" "):
            self._readings.append(self._read(line))

    def _read(self, line: bytes | None) -> Reading:
        if line is None:
            return Noise()
        framed = line.removesuffix(self._suffix)
        text = framed.removeprefix(self._prefix).strip(b" ").decode("latin-1")
        if text.upper() == "NOREAD":
            return Rescan()
        if text and framed.startswith(self._prefix) and text.isascii() and text.isprintable():
            return CardRead(text)
        return Noise()


def _bare(mark: str) -> bytes:
    """Line ends, STX and ETX are understood with or without being configured."""
    return mark.encode().strip(_FRAMING)
