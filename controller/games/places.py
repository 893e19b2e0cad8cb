"""Where cards go on the felt."""

from collections.abc import Sequence

DEALER = "dealer"
COMMUNITY = "community"
STUB = "stub"
BURN = "burn"
EXTRA = "extra"
# Stands for the place of every seat that still has a live wager.
LIVE_SEATS = "live_seats"


def seat_place(seat: int) -> str:
    return f"seat{seat}"


def place_name(place: str) -> str:
    """A place as a dealer would say it."""
    return f"seat {place.removeprefix('seat')}" if place.startswith("seat") else place


def name_seats(seats: Sequence[int]) -> str:
    """Such as "seat 2" or "seats 2, 3 and 5"."""
    *others, last = seats
    return f"seats {', '.join(map(str, others))} and {last}" if others else f"seat {last}"
