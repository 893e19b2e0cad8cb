"""The far end of a serial cable: a pty, and a link to it under the port's name."""

import os
import select
import threading
import time
import tty
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Self

from drivers.port import Stopped, StopSignal, in_use

_PATIENCE_S = 2.0
_BEAT_S = 0.25


class SimulatedDevice:
    def __init__(self, port: str) -> None:
        self._link = Path(port)
        self._cable: _Cable | None = None
        self._silent = False
        # Guards a subclass's state as well as the cable, so that what is sent is sent in order.
        self._changed = threading.Condition()

    def __enter__(self) -> Self:
        self.plug()
        return self

    def __exit__(self, *_: object) -> None:
        self.unplug()

    def plug(self) -> None:
        with self._changed:
            if self._cable is None:
                self._cable = _Cable(self._link, self._serve)

    def unplug(self) -> None:
        with self._changed:
            cable, self._cable = self._cable, None
        if cable:
            cable.pull()

    def hang(self, hung: bool = True) -> None:
        """Stay plugged in but send nothing, like a device that has crashed or lost power."""
        self._silent = hung

    def write(self, raw: bytes) -> None:
        """Send bytes. As on a wire, they are lost if nobody listens."""
        with self._changed:
            if self._cable and not self._silent:
                self._cable.send(raw)

    def noise(self) -> None:
        self.write(b"\xfe\x80\xf3\x9c\r\n")

    def _hear(self, data: bytes) -> None:
        """The driver sent `data`."""

    def _beat(self) -> None:
        """Nothing has come from the driver for a while."""

    def _serve(self, data: bytes) -> None:
        with self._changed:
            if data:
                self._hear(data)
            else:
                self._beat()
            self._changed.notify_all()

    def _await_driver(self, done: Callable[[], bool]) -> None:
        """Give a polling driver time to see something, unless there is none. Call with `_changed` held."""
        if self._cable and not self._silent and in_use(self._link):
            self._changed.wait_for(done, _PATIENCE_S)


class _Cable:
    def __init__(self, link: Path, serve: Callable[[bytes], None]) -> None:
        _clear_stale(link)
        self._link = link
        # The driver's end stays open here too, or the far end would hang up whenever the driver does.
        self._far_end, self._near_end = os.openpty()
        tty.setraw(self._near_end)
        os.set_blocking(self._far_end, False)
        self._target = Path(os.ttyname(self._near_end))
        try:
            link.parent.mkdir(parents=True, exist_ok=True)
            link.symlink_to(self._target)
        except OSError as error:
            self._close()
            raise OSError(
                f"Cannot put a simulated device at {link}: {error.strerror}. "
                "Set the port to a path in a folder that you can write to."
            ) from None
        self._overrun = False
        self._stop = StopSignal()
        self._thread = threading.Thread(target=self._listen, args=(serve,), name=link.name, daemon=True)
        self._thread.start()

    def send(self, data: bytes) -> None:
        rest = memoryview(data)
        while rest:
            try:
                rest = rest[os.write(self._far_end, rest) :]
                self._overrun = False
            except BlockingIOError:
                if self._overrun or not in_use(self._target):
                    return
                self._overrun = not select.select([], [self._far_end], [], _PATIENCE_S)[1]

    def pull(self) -> None:
        self._stop.give()
        self._thread.join()
        # Closing a pty discards what is unread, whereas bytes that have crossed a wire have arrived.
        give_up = time.monotonic() + _PATIENCE_S
        while self._unread() and time.monotonic() < give_up and in_use(self._target):
            time.sleep(0.005)
        with suppress(OSError):
            if self._link.readlink() == self._target:
                self._link.unlink()
        self._close()

    def _unread(self) -> bool:
        return bool(select.select([self._near_end], [], [], 0)[0])

    def _listen(self, serve: Callable[[bytes], None]) -> None:
        with suppress(Stopped):
            while True:
                with suppress(BlockingIOError):
                    serve(os.read(self._far_end, 4096) if self._stop.wait(_BEAT_S, self._far_end) else b"")

    def _close(self) -> None:
        os.close(self._far_end)
        os.close(self._near_end)


def _clear_stale(link: Path) -> None:
    """Remove the link that a killed simulator left, and nothing else."""
    if link.is_symlink() and link.readlink().parent == Path("/dev/pts"):
        # Pty numbers are used again, so one that is younger than the link belongs to someone else.
        if link.exists() and link.stat().st_ctime_ns <= link.lstat().st_ctime_ns:
            raise FileExistsError(f"A simulator is already running at {link}. Stop it first.")
        link.unlink()
    elif os.path.lexists(link):
        raise FileExistsError(
            f"{link} exists and is not a simulator's, so it is left alone. Set the port to an unused path."
        )
