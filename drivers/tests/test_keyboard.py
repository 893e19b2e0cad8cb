"""A scanner that types. The codes here are those of the kernel's input-event-codes.h."""

import subprocess
import sys
from pathlib import Path

import pytest

from drivers.shoes.keyboard import EVENT, KeyDecoder
from drivers.tests.rig import PATIENCE_S, Running, shoe_settings

KEY_1, KEY_0, KEY_MINUS, KEY_ENTER, KEY_A, KEY_J, KEY_Z, KEY_KP7, KEY_KP0 = 2, 11, 12, 28, 30, 36, 44, 71, 82
LEFT_CTRL, LEFT_SHIFT, RIGHT_SHIFT, LEFT_ALT, CAPS_LOCK, F1, KP_ENTER = 29, 42, 54, 56, 58, 59, 96
SCAN_CODE, REPORT, DROPPED = (4, 4, 0x70027), (0, 0, 0), (0, 3, 0)


def tap(*keys):
    """Press the keys in turn, and let them all go."""
    changes = [*((key, 1) for key in keys), *((key, 0) for key in reversed(keys))]
    return [event for key, value in changes for event in (SCAN_CODE, (1, key, value), REPORT)]


@pytest.mark.parametrize(
    ("events", "typed"),
    [
        (tap(KEY_1) + tap(KEY_0) + tap(KEY_Z) + tap(KEY_ENTER), b"10z\n"),
        (tap(LEFT_SHIFT, KEY_A) + tap(KEY_A) + tap(RIGHT_SHIFT, KEY_MINUS), b"Aa_"),
        (tap(KEY_KP7) + tap(KEY_KP0) + tap(KP_ENTER), b"70\n"),
        (tap(CAPS_LOCK) + tap(LEFT_CTRL, KEY_J), b"\n"),
        ([(1, KEY_1, 1), (1, KEY_1, 2), (1, KEY_1, 0)], b"1"),
        (tap(F1) + tap(LEFT_ALT, KEY_KP7), b"\xff\xff"),
        ([(1, LEFT_SHIFT, 1), DROPPED, *tap(KEY_1)], b"\xff1"),
    ],
)
def test_what_keys_type(events, typed):
    assert KeyDecoder().feed(b"".join(EVENT.pack(0, 0, *event) for event in events)) == typed


@pytest.mark.parametrize("make", [Path.touch, lambda path: path.symlink_to(path)], ids=["file", "loop"])
def test_a_device_that_cannot_be_grabbed_is_not_read(port, make):
    make(port)
    with Running(shoe_settings("keyboard", port).driver()) as running:
        assert "is not a keyboard's input device" in running.next().cause


def test_it_grabs_and_reads_an_input_device_that_umockdev_plays(tmp_path):
    node = "/dev/input/event5"
    (tmp_path / "device").write_text(
        f"P: /devices/virtual/input/input5/event5\nN: input/event5\nE: SUBSYSTEM=input\nE: DEVNAME={node}\n"
        "A: dev=13:69\n"
    )
    (tmp_path / "ioctls").write_text(f"@DEV {node}\nEVIOCGVERSION 0 01000100\n")
    scan = tap(KEY_0) + tap(LEFT_SHIFT, KEY_A) + tap(KEY_1) + tap(KEY_ENTER)
    # It scans again and again, since what comes as the device is opened is passed over.
    (tmp_path / "events").write_text(
        "".join(
            f"E: {turn // 2}.{turn % 2 * 500_000:06} {kind:04x} {code:04x} {value}\n"
            for turn in range(2 * PATIENCE_S)
            for kind, code, value in scan
        )
    )
    program = f"""
import os
from drivers.readings import Online
from drivers.shoes.keyboard import KeyboardSettings

def show(reading):
    if reading != Online():
        print(getattr(reading, "id", reading), flush=True)
        os._exit(0)

KeyboardSettings(port="{node}").driver().run(show)
"""
    mocks = ["-d", tmp_path / "device", "-i", f"{node}={tmp_path}/ioctls", "-e", f"{node}={tmp_path}/events"]
    command = ["env", "UMOCKDEV_DEBUG=ioctl", "umockdev-run", *mocks, "--", sys.executable, "-c", program]
    done = subprocess.run(command, capture_output=True, text=True, timeout=2 * PATIENCE_S)
    assert done.stdout == "0A1\n", done.stderr
    assert "request 40044590" in done.stderr
