"""Targets for the devices' parsers. However the bytes are cut up, they must read the same."""

import re
from binascii import crc_hqx

from controller.poker.cards import find_card
from drivers.readings import MAX_CENTS, CardRead, Snapshot
from drivers.sensors.line import SnapshotParser
from drivers.shoes import pn532
from drivers.shoes.bee_tek import BeeTekParser
from drivers.shoes.line import LineParser
from drivers.shoes.pn532_frames import ACK, FrameParser, frame
from drivers.sim.sensors import snapshot_line

_TAG = bytes.fromhex("d54b0101000408049eb36e66")
_MARKS = (("", ""), ("]", ""), ("", "#"), ("<", ">"), ("*", "*"), ("ID", "END"))


def _read(new_parser, data, good_message):
    whole, by_byte = new_parser(), new_parser()
    readings = whole.feed(data) + whole.expire()
    assert readings == [r for byte in data for r in by_byte.feed(bytes([byte]))] + by_byte.expire()
    assert whole.feed(good_message) == new_parser().feed(good_message) != [], "It has not recovered."
    return readings


def shoes(data, _folder):
    prefix, suffix = _MARKS[len(data) % len(_MARKS)]
    lines = _ids(_read(lambda: LineParser(prefix, suffix), data, f"{prefix}As{suffix}\r\n".encode()))
    assert all(card_id.isprintable() and card_id.encode("ascii") in data for card_id in lines)
    cards = _ids(_read(BeeTekParser, data, b"[Game]<Card:4S>"))
    assert all(map(find_card, cards))
    # A fuzzer would seldom get a checksum right, so the bytes are also tried inside a good frame.
    bodies = _read(FrameParser, data + frame(data[:60] or b"\xd5"), frame(_TAG))
    uids = [uid for body in bodies if isinstance(body, bytes) and (uid := pn532._uid(body))]
    assert all(bytes.fromhex(uid) in data + frame(data[:60]) for uid in uids)
    return bool(lines or cards or uids)


def _ids(readings):
    return [reading.id for reading in readings if isinstance(reading, CardRead)]


def shoe_seeds():
    every_style = b"As\r\n\x02Kd\x03NOREAD\n]04A1B2\r9c#<7h>*2c*\nIDQsEND"
    lines = [every_style + b"x" * (125 + extra) for extra in range(len(_MARKS))]
    bee_tek = b"[Manual Burn Cards]<Card:10S> [Game]<Game>\r\n[GameAlarm]<Alarm:E3 Card Not Read><W0x01>"
    return [*lines, bee_tek, ACK + frame(_TAG), _TAG]


def sensors(data, _folder):
    checked = re.sub(rb"\$([^$*]*)\*", lambda line: b"%b%04X\n" % (line[0], crc_hqx(line[1], 0)), data)
    readings = _read(SnapshotParser, data + checked, snapshot_line({1: 500}))
    snapshots = [reading for reading in readings if isinstance(reading, Snapshot)]
    for snapshot in snapshots:
        assert all(cents is None or 0 < cents <= MAX_CENTS for cents in snapshot.channels.values())
        assert SnapshotParser().feed(snapshot_line(snapshot.channels)) == [snapshot]
    return bool(snapshots)


def sensor_seeds():
    return [snapshot_line({}), snapshot_line({1: 1000, 7: None, 0: None}) * 2]
