"""The `[console]` section of the configuration."""

import ipaddress
from typing import Annotated

from msgspec import Meta, Struct, structs

from controller.web.access import LOOPBACK, Access, is_loopback


class ConsoleSettings(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    port: Annotated[int, Meta(ge=1, le=65535)] = 8080
    host: str = LOOPBACK
    names: tuple[str, ...] = ()
    cert_file: str | None = None
    key_file: str | None = None
    token_file: str | None = None

    def __post_init__(self) -> None:
        if bool(self.cert_file) != bool(self.key_file):
            raise ValueError("cert_file and key_file go together. Set both or neither.")
        if is_loopback(self.host):
            return
        try:
            ipaddress.ip_address(self.host)
        except ValueError:
            raise ValueError('The host is not an IP address. Write it like "127.0.0.1".') from None
        if not (self.cert_file and self.token_file):
            raise ValueError(
                f"The host {self.host} would open the console to the network, which needs TLS and a token. "
                "Set cert_file, key_file and token_file, or remove host."
            )

    @property
    def access(self) -> Access:
        return Access(**structs.asdict(self))
