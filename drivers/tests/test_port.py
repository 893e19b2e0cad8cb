"""The traps in serial ports, and the simulator's care for what is at a port's path."""

import errno
import fcntl
import os
import struct
import termios
import time
from pathlib import Path

import pytest
import serial

from drivers.port import DeviceFault, Port, StopSignal, in_use
from drivers.readings import CardRead, Offline, Online
from drivers.sim import simulate_shoe
from drivers.tests.rig import PATIENCE_S, Running, online_shoe, shoe_settings, wait_until

TIOCGEXCL = 0x80045440


@pytest.fixture
def shoe(port):
    with simulate_shoe(shoe_settings("line", port)) as shoe:
        yield shoe


def test_every_use_of_a_vanished_device_is_one_kind_of_fault(shoe, port):
    with Port(str(port), 9600, StopSignal()) as opened:
        shoe.unplug()
        for use in (lambda: opened.read(1), lambda: opened.write(b"x"), lambda: opened.skip_to_silence(1)):
            with pytest.raises(DeviceFault, match="Nothing is plugged in"):
                use()


@pytest.mark.parametrize(
    ("error", "cause"),
    [
        (termios.error(errno.EIO, "gone while flushing"), "not a serial port"),
        (serial.SerialException(errno.EACCES, "denied"), "No permission"),
        (serial.SerialException(errno.EBUSY, "busy"), "another controller or program"),
    ],
)
def test_a_failed_open_is_offline_with_its_cause(shoe, port, monkeypatch, error, cause):
    def fail(*_):
        raise error

    monkeypatch.setattr(termios, "tcflush", fail)
    with Running(shoe_settings("line", port).driver()) as running:
        assert cause in running.next().cause
        monkeypatch.undo()
        running.expect(Online())


def test_a_new_cause_is_logged_but_is_not_a_second_offline(port, caplog):
    port.write_text("a file")
    settings = shoe_settings("line", port)
    with Running(settings.driver()) as running:
        assert "not a serial port" in running.next().cause
        port.unlink()
        wait_until(lambda: "Nothing is plugged in" in caplog.text)
        with simulate_shoe(settings):
            running.expect(Online())


def test_a_port_that_comes_back_under_another_name_is_followed(port, tmp_path):
    other = tmp_path / "other"
    with (
        online_shoe(shoe_settings("line", port)) as (_, running),
        simulate_shoe(shoe_settings("line", other)) as replugged,
    ):
        port.unlink()
        port.symlink_to(other.readlink())
        assert isinstance(running.next(), Offline)
        running.expect(Online())
        replugged.draw("As")
        running.expect(CardRead("As"))


def test_asking_whether_a_port_is_in_use_disturbs_nothing(shoe, port):
    with Port(str(port), 9600, StopSignal()) as opened, serial_end(port) as end:
        before = termios.tcgetattr(end)
        shoe.draw("As")
        assert in_use(port)
        assert termios.tcgetattr(end) == before
        assert opened.read(PATIENCE_S) == b"As\r\n"
    assert not in_use(port.with_name("absent"))


def serial_end(port):
    return os.fdopen(os.open(port, os.O_RDONLY | os.O_NOCTTY), "rb", buffering=0)


@pytest.mark.parametrize("real", [True, False])
def test_a_real_port_shuts_out_programs_that_ignore_locks(shoe, port, monkeypatch, real):
    monkeypatch.setattr("drivers.port.is_pty", lambda _: not real)
    with serial_end(port) as end, Port(str(port), 9600, StopSignal()):
        assert struct.unpack("i", fcntl.ioctl(end, TIOCGEXCL, bytes(4))) == (real,)


@pytest.mark.parametrize(
    "make", [Path.touch, Path.mkdir, lambda path: path.symlink_to(path.with_name("usb"))]
)
def test_the_simulator_replaces_nothing_of_anyone_elses(port, make):
    make(port)
    before = port.lstat()
    with pytest.raises(FileExistsError, match="left alone"):
        simulate_shoe(shoe_settings("line", port)).plug()
    assert port.lstat().st_ino == before.st_ino


def test_a_second_simulator_is_refused(shoe, port):
    with pytest.raises(FileExistsError, match="already running"):
        simulate_shoe(shoe_settings("line", port)).plug()


@pytest.mark.parametrize("number_reused", [False, True])
def test_a_killed_simulators_link_is_replaced_and_removed_at_the_end(port, number_reused):
    far_end, near_end = os.openpty()
    port.symlink_to(os.ttyname(near_end) if number_reused else "/dev/pts/999999")

    def pty_is_younger():
        time.sleep(0.01)
        os.fchmod(near_end, 0o600)
        return os.fstat(near_end).st_ctime_ns > port.lstat().st_ctime_ns

    wait_until(pty_is_younger)
    with simulate_shoe(shoe_settings("line", port)):
        assert port.is_char_device()
        assert str(port.readlink()) != os.ttyname(near_end)
    assert not port.is_symlink()
    os.close(far_end)
    os.close(near_end)
