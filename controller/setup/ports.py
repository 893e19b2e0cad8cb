"""The USB serial ports that are plugged in, as udev knows them."""

import subprocess
import time
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from controller.errors import UserError

_TTYS = Path("/sys/class/tty")
_APPEARS_WITHIN_S = 5.0
_POLL_S = 0.2


@dataclass(frozen=True)
class UsbPort:
    name: str
    model: str
    vendor_id: str
    model_id: str
    # Empty for an adapter that has none, such as the CH340.
    serial: str
    # Which of its ports, for an adapter that has several.
    interface: str
    socket: str


def udevadm(*arguments: str) -> str | None:
    """What it printed, or None if it failed."""
    try:
        done = subprocess.run(["udevadm", *arguments], capture_output=True, text=True, errors="replace")
    except FileNotFoundError:
        raise UserError("udevadm is missing. Install the udev package.") from None
    return None if done.returncode else done.stdout


def plugged_in() -> list[UsbPort]:
    """A port is left out until udev has finished with it."""
    ports = []
    for tty in sorted((*_TTYS.glob("ttyUSB*"), *_TTYS.glob("ttyACM*"))):
        lines = (udevadm("info", "--query=property", f"--path={tty}") or "").splitlines()
        known = {key: value for key, _, value in (line.partition("=") for line in lines)}
        if {"ID_PATH", "ID_VENDOR_ID", "ID_MODEL_ID"} <= known.keys():
            ports.append(
                UsbPort(
                    name=tty.name,
                    model=known.get("ID_MODEL", "").replace("_", " "),
                    vendor_id=known["ID_VENDOR_ID"],
                    model_id=known["ID_MODEL_ID"],
                    serial=known.get("ID_SERIAL_SHORT", ""),
                    interface=known.get("ID_USB_INTERFACE_NUM", ""),
                    socket=known["ID_PATH"],
                )
            )
    return ports


def await_new(before: Collection[UsbPort]) -> list[UsbPort]:
    """The ports of the next device to appear, or none if none does."""
    give_up = time.monotonic() + _APPEARS_WITHIN_S
    seen: list[UsbPort] = []
    while True:
        new = [port for port in plugged_in() if port not in before]
        # Twice the same, because the ports of one adapter appear one by one.
        if (new and new == seen) or time.monotonic() > give_up:
            return new
        seen = new
        time.sleep(_POLL_S)
