"""Teaching a table its decks and its wiring."""
