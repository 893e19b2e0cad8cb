"""The `[journal]` section of the configuration."""

from typing import Annotated

from msgspec import Meta, Struct


class JournalSettings(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    keep_days: Annotated[int, Meta(ge=1, le=36_500)] = 90
    reserve_mb: Annotated[int, Meta(ge=1, le=1_000_000_000)] = 100
