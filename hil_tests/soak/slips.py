"""Ways in which what a shoe reads can differ from what is dealt. Each gives the reads of one deal."""

DROPPED, ADDED, REPEATED, REREAD, MADE_UP = "dropped", "added", "repeated", "read twice at once", "made up"


def _dropped(_felt, cards, _last_read, random):
    missed = random.choice(cards)
    return [card for card in cards if card != missed]


def _added(felt, cards, last_read, random):
    """One too many leaves the shoe. Pai Gow has none to spare, so there it is a 54th card in the deck."""
    at = random.randint(0, len(cards))
    neighbours = [*last_read, *cards[max(at - 1, 0) : at + 1]]
    spare = random.choice([card for card in felt.stub or cards if card not in neighbours])
    return [*cards[:at], spare, *cards[at:]]


def _repeated(felt, cards, _last_read, random):
    """An earlier card of the round is read again, with at least one other in between."""
    before = len(felt.drawn) - len(cards)
    at = random.randint(max(2 - before, 0), len(cards))
    return [*cards[:at], random.choice(felt.drawn[: before + at - 1]), *cards[at:]]


def _reread(_felt, cards, _last_read, random):
    at = random.randrange(len(cards))
    return [*cards[: at + 1], *cards[at:]]


def _made_up(felt, cards, last_read, random):
    """The shoe misses a card, and the dealer draws another to satisfy it. No shoe can see this."""
    return [*_dropped(felt, cards, last_read, random), felt.stub[-1]]


SLIPS = {DROPPED: _dropped, ADDED: _added, REPEATED: _repeated, REREAD: _reread, MADE_UP: _made_up}
