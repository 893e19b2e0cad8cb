"""Lists what a table is made of, for the part of `health` by which the floor compares tables.

The digests of its software and rules show drift and mistakes, and are no defence against root.
"""

import hashlib
import os
import re
import ssl
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path

import msgspec

import controller
import drivers
from controller.config import Config
from controller.errors import UserError
from controller.files.text import read_bytes
from controller.messages.envelope import timestamp
from controller.messages.health import Inventory
from controller.service.staff import StaffWatch
from controller.table.rules import Rules, game_of
from controller.table.shift import Shift

_READ_EVERY_S = 3600.0
_DIGITS = 16
_NOT_SOFTWARE = ("__pycache__", "tests")
_LARGEST_PEM = 2 * 1024 * 1024
_PEM = re.compile("-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----")
_SEQUENCE, _UTC_TIME = 0x30, 0x17


class InventoryKeeper:
    def __init__(self, staff: StaffWatch) -> None:
        self._staff = staff
        # Empty until the files have been read.
        self.software: dict[str, str] = {}
        self._rules: Rules | None = None
        self._rule_digests: dict[str, str] = {}
        self._stopped = threading.Event()

    def start(self, wake: Callable[[], None]) -> None:
        """Begin taking the software's digests, on a thread, so that a slow SD card delays nothing."""

        def read() -> None:
            while not self._stopped.is_set():
                self.software = software_digests()
                wake()
                self._stopped.wait(_READ_EVERY_S)

        threading.Thread(target=read, name="checksum", daemon=True).start()

    def stop(self) -> None:
        self._stopped.set()

    def take(self, config: Config, stored_shift: bytes) -> Inventory:
        rules = config.rules
        if rules is not self._rules:
            self._rules, self._rule_digests = rules, rule_digests(rules)
        return Inventory(
            game=rules.game,
            currency=rules.currency,
            paytables=rules.paytable_names,
            digests=self.software | self._rule_digests,
            table_limits=msgspec.json.decode(stored_shift, type=Shift).limits,
            supervisors=self._staff.names("supervisor"),
            dealers=self._staff.names("dealer"),
            certificates=expiries(config),
        )


def software_digests() -> dict[str, str]:
    """Take the digests of the software.

    They cover our own files byte for byte, and the libraries by name and version, which a Pi and a PC share.
    """
    ours = hashlib.sha256()
    for package in (controller, drivers):
        folder = Path(package.__path__[0])
        for path in _files_in(folder):
            ours.update(os.fsencode(path.relative_to(folder.parent)) + b"\0" + _digest_of_file(path))
    installed = Path(msgspec.__path__[0]).parent.glob("*.dist-info")
    libraries = sorted(each.stem for each in installed if not each.stem.startswith("table_controller-"))
    return {"software": ours.hexdigest()[:_DIGITS], "libraries": _digest(libraries)}


def rule_digests(rules: Rules) -> dict[str, str]:
    """Take a digest of each rule, under the key that sets it. A file's layout makes no difference."""
    game = game_of(rules)
    options = msgspec.structs.asdict(msgspec.convert(rules.options, game.options))
    offered = {key: table for key, table in rules.paytables.items() if key not in rules.not_offered}
    parts: dict[str, object] = {
        **{f"paytables.{key}": table.pays for key, table in offered.items()},
        **{f"side_bets.{bet.spot}": bet.terms for bet in rules.side_bets},
        **{f"game.{key}": options.pop(key) for key in game.option_files},
        "game": options,
        "max_payout": rules.max_payout,
        "rulings": {kind: sorted(set(rulings)) for kind, rulings in rules.rulings.items()},
        "deal": rules.deal,
        "currency": rules.currency,
        "verify_odds": rules.verify_odds,
        "verify_amount": rules.verify_cents,
        "count_every": rules.count_every,
        "dealer_sign_in": rules.dealer_sign_in,
    }
    return {key: _digest(part) for key, part in parts.items()}


def _files_in(top: Path) -> Iterator[Path]:
    for folder, inner, names in os.walk(top):
        inner[:] = sorted(name for name in inner if name not in _NOT_SOFTWARE)
        yield from (Path(folder, name) for name in sorted(names))


def _digest_of_file(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").digest()
    except OSError:
        return b"unreadable"  # That is drift too, and must not stop a table.


def _digest(value: object) -> str:
    return hashlib.sha256(msgspec.json.encode(value, order="sorted")).hexdigest()[:_DIGITS]


def expiries(config: Config) -> dict[str, str]:
    """When each of the table's certificates runs out.

    Each is under the key that names its file. One that cannot be read is left out, and its user reports it.
    """
    files = {
        "mqtt.cert_file": config.mqtt.cert_file,
        "mqtt.ca_file": config.mqtt.ca_file,
        "console.cert_file": config.console.cert_file if config.console else None,
    }
    found = {}
    for key, name in files.items():
        with suppress(OSError, UserError, ValueError, IndexError):
            if name:
                # A chain needs every one of its links, but any one of several CAs may do.
                deciding = max if key == "mqtt.ca_file" else min
                found[key] = deciding(_ends_in(name, Path(name).stat().st_ctime_ns))
    return found


@lru_cache(maxsize=3)
def _ends_in(name: str, _changed_ns: int) -> list[str]:
    text = read_bytes(Path(name), _LARGEST_PEM).decode("latin-1")
    return [_not_after(ssl.PEM_cert_to_DER_cert(pem)) for pem in _PEM.findall(text)]


def _not_after(der: bytes) -> str:
    """Read the end of a certificate's validity.

    `ssl` gives the dates only of a peer or a CA, and a library for this would take megabytes.
    """
    signed = _der_values(_der_values(der)[0][1])[0][1]
    # By RFC 5280, 4.1, the sequences in it are the algorithm, the issuer and then the validity.
    validity = [content for tag, content in _der_values(signed) if tag == _SEQUENCE][2]
    tag, digits = _der_values(validity)[1]
    century = "" if tag != _UTC_TIME else "20" if digits < b"50" else "19"
    moment = datetime.fromisoformat(re.sub(r"^(\d{8})", r"\1T", century + digits.decode()))
    return timestamp(1000 * int(moment.astimezone(UTC).timestamp()))


def _der_values(der: bytes) -> list[tuple[int, bytes]]:
    """The tag and the content of each DER value in a row of them."""
    parts, at = [], 0
    while at < len(der):
        tag, length, at = der[at], der[at + 1], at + 2
        if length > 0x7F:
            end = at + length - 0x80
            length, at = int.from_bytes(der[at:end]), end
        parts.append((tag, der[at : at + length]))
        at += length
    return parts
