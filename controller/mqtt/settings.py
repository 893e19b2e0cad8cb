"""The `[mqtt]` section of the configuration."""

from typing import Literal, NamedTuple
from urllib.parse import urlsplit

import msgspec

from controller.mqtt.topics import is_level

_DEFAULT_PORTS = {"mqtt": 1883, "mqtts": 8883}
_LONGEST_PREFIX = 200
_URL_CURE = 'Write it like "mqtts://broker.example:8883", or with mqtt:// for no TLS.'


class Address(NamedTuple):
    url: str
    host: str
    port: int
    tls: bool


class MqttSettings(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    url: str | list[str]
    prefix: str = "casino"
    ca_file: str | None = None
    cert_file: str | None = None
    key_file: str | None = None
    username: str | None = None
    password_file: str | None = None
    protocol: Literal["5", "3.1.1"] = "5"

    def __post_init__(self) -> None:
        addresses = self.addresses
        if not addresses:
            raise ValueError("The list in url is empty. Give at least one broker's URL.")
        _check_prefix(self.prefix)
        if self.key_file and not self.cert_file:
            raise ValueError("key_file is set without cert_file. Add the certificate that goes with the key.")
        if self.password_file and not self.username:
            raise ValueError("password_file is set without username. Add the name to log in with.")
        plain = [address.url for address in addresses if not address.tls]
        if plain and (self.ca_file or self.cert_file):
            raise ValueError(
                f"{plain[0]} does not use TLS, so the certificates would be ignored. "
                "Start it with mqtts://, or remove ca_file, cert_file and key_file."
            )

    @property
    def addresses(self) -> list[Address]:
        """The brokers, in the order to try them."""
        return [_address(url) for url in ([self.url] if isinstance(self.url, str) else self.url)]


def _address(url: str) -> Address:
    # Either may hold a password, so these two refusals do not quote the URL.
    if "@" in url:
        raise ValueError("The URL holds a login, which logs would show. Use username and password_file.")
    if "?" in url:
        raise ValueError(f"The URL has options after a question mark, which are not read. {_URL_CURE}")
    url = url.strip()
    try:
        parts = urlsplit(url)
        host, port = parts.hostname or "", parts.port
        host.encode("idna")
    except ValueError:
        raise ValueError(f"The URL {url!r} has a bad host or port. {_URL_CURE}") from None
    if parts.scheme not in _DEFAULT_PORTS:
        raise ValueError(f"The URL {url!r} does not start with mqtts:// or mqtt://. {_URL_CURE}")
    if not host or port == 0 or not url.isprintable() or any(mark in host for mark in " ,;"):
        raise ValueError(f"The URL {url!r} has a bad host or port. {_URL_CURE}")
    if parts.path not in ("", "/") or parts.fragment:
        raise ValueError(f"The URL {url!r} has a path. End it at the port; topics start with prefix.")
    return Address(url, host, port or _DEFAULT_PORTS[parts.scheme], parts.scheme == "mqtts")


def _check_prefix(prefix: str) -> None:
    if len(prefix) > _LONGEST_PREFIX:
        raise ValueError(f"The prefix is too long. Keep it to {_LONGEST_PREFIX} characters.")
    if prefix.startswith("$") or not all(is_level(level) for level in prefix.split("/")):
        raise ValueError(
            f'The prefix {prefix!r} cannot start a topic. Write it like "casino" or "group/casino", '
            "with no + or #, no $ at the start and no slash at either end."
        )
