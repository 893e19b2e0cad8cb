"""The drivers, each on its own thread, and what the table is told of their state."""

import threading
from collections import deque
from collections.abc import Callable
from functools import partial

from controller.config import Config
from controller.errors import UserError
from controller.service.inbox import Inbox
from controller.table.inputs import Device
from drivers.driver import Driver
from drivers.port import in_use

# A device that has dropped this often in a minute must stay up a while before a round hears that it is back.
_FLAPS = 5
_FLAP_WINDOW_S = 60.0
_PROBATION_S = 3.0


def refuse_shared_ports(config: Config) -> None:
    for section, port in (("shoe", config.shoe.settings.port), ("sensors", config.sensors.settings.port)):
        if in_use(port):
            raise UserError(f"Another controller is using {port}. Stop it first, or change [{section}] port.")


class Devices:
    def __init__(self, inbox: Inbox) -> None:
        self._inbox = inbox
        self._running: dict[Device, tuple[object, Driver, threading.Thread]] = {}
        self._drops: dict[Device, deque[float]] = {device: deque(maxlen=_FLAPS) for device in Device}
        self._probation: dict[Device, float] = {}
        # Why each device that is offline is.
        self.faults = dict.fromkeys(Device, "It has not answered yet.")

    def run(self, config: Config) -> None:
        """Start each driver, or restart it if its settings have changed."""
        shoe, sensors = config.shoe.settings, config.sensors
        wanted: dict[Device, tuple[object, Callable[[], Driver]]] = {
            Device.SHOE: (shoe, shoe.driver),
            Device.SENSORS: (
                (sensors.settings, sensors.channels),
                partial(sensors.settings.driver, sensors.channels),
            ),
        }
        changed = [d for d in Device if d not in self._running or self._running[d][0] != wanted[d][0]]
        self._stop(changed)
        for device in changed:
            settings, make_driver = wanted[device]
            driver = make_driver()
            hear = partial(self._inbox.hear, device)
            thread = threading.Thread(target=driver.run, args=(hear,), name=device, daemon=True)
            self._running[device] = (settings, driver, thread)
            thread.start()

    def stop(self) -> None:
        self._stop(list(Device))

    def _stop(self, devices: list[Device]) -> None:
        for device in devices:
            if running := self._running.pop(device, None):
                _, driver, thread = running
                driver.stop()
                thread.join(timeout=2)

    def dropped(self, device: Device, cause: str, now: float) -> None:
        self.faults[device] = cause
        self._drops[device].append(now)
        self._probation.pop(device, None)

    def came_up(self, device: Device, now: float, *, in_round: bool) -> bool:
        """Whether the table may be told at once. If not, `trusted_again` names the device later."""
        self.faults.pop(device, None)
        drops = self._drops[device]
        if in_round and len(drops) == _FLAPS and now - drops[0] < _FLAP_WINDOW_S:
            self._probation[device] = now + _PROBATION_S
        return device not in self._probation

    @property
    def deadline(self) -> float | None:
        return min(self._probation.values(), default=None)

    def trusted_again(self, now: float) -> list[Device]:
        due = [device for device, at in self._probation.items() if at <= now]
        for device in due:
            del self._probation[device]
        return due
