"""Where a web server listens, and whom it lets in."""

import ipaddress
from dataclasses import dataclass

LOOPBACK = "127.0.0.1"


@dataclass(frozen=True, kw_only=True)
class Access:
    port: int
    host: str = LOOPBACK
    # What browsers may call the server, besides localhost and its own address.
    names: tuple[str, ...] = ()
    cert_file: str | None = None
    key_file: str | None = None
    token_file: str | None = None


def is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False
