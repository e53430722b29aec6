"""Leaving what a player asked for, because the others turn out to be in a game that this home has a key for.

The player has not chosen that game. So this only opens what is stored, as `resume` does, and asks for no seat.
"""

from collections.abc import Iterable
from contextlib import closing
from typing import NamedTuple

from p2pgame.net.finder import Listing
from p2pgame.store.home import Home
from p2pgame.store.pending import PendingFile, PendingSeat


class MissedStart(NamedTuple):
    """A game that started with a seat for a stored key, while its player was away."""

    listing: Listing
    seat: PendingSeat

    def open(self, home: Home) -> PendingFile | None:
        """Returns None if another window has the key."""
        return PendingFile.find(home.lobbies, self.seat)


def missed_start(home: Home, listing: Listing, seats: Iterable[PendingSeat]) -> MissedStart | None:
    """Says which of these seats, if any, this window could come back to in a game under way."""
    if listing.game is None or listing.is_over:
        return None
    for seat in seats:
        if seat.table == listing.table and seat.key in listing.first_keys:
            missed = MissedStart(listing, seat)
            if pending := missed.open(home):
                with closing(pending):
                    return missed
    return None
