"""The `[console]` section of the configuration."""

from typing import Annotated

from msgspec import Meta, Struct, structs

from controller.web.access import LOOPBACK, Access


class ConsoleSettings(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    port: Annotated[int, Meta(ge=1, le=65535)] = 8080
    host: str = LOOPBACK
    names: tuple[str, ...] = ()
    cert_file: str | None = None
    key_file: str | None = None
    token_file: str | None = None

    def __post_init__(self) -> None:
        self.access.check()

    @property
    def access(self) -> Access:
        return Access(**structs.asdict(self))
