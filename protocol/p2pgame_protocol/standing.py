"""Who stands behind a log.

Every message signs its parent, so a player who signs vouches for all the rounds before. That leaves only the rounds
that were made without a player, while they were in the game, and after the last thing that they signed.
"""

from collections.abc import Iterable
from typing import NamedTuple

from p2pgame_protocol.acceptance import Acceptance
from p2pgame_protocol.keys import Signed


class Stretch(NamedTuple):
    """The numbers of the first and the last round that a player has not vouched for."""

    first: int
    last: int


class Standing:
    def __init__(self) -> None:
        self.unconfirmed: dict[bytes, Stretch] = {}
        self.acceptances: dict[bytes, Signed[Acceptance]] = {}  # The highest from each key.

    def add_round(self, number: int, signers: Iterable[bytes], absent: Iterable[bytes]) -> None:
        """`absent` are the owners who were in the game as the round began, and did not sign it."""
        for key in signers:
            self.unconfirmed.pop(key, None)
        for key in absent:
            first = self.unconfirmed[key].first if key in self.unconfirmed else number
            self.unconfirmed[key] = Stretch(first, number)

    def add_acceptance(self, acceptance: Signed[Acceptance]) -> bool:
        """Takes an acceptance of a head in this log, and says whether it was news."""
        key, height = acceptance.body.signer, acceptance.body.height
        if key in self.acceptances and self.acceptances[key].body.height >= height:
            return False
        self.acceptances[key] = acceptance
        if stretch := self.unconfirmed.get(key):
            if height > stretch.last:
                del self.unconfirmed[key]
            else:
                self.unconfirmed[key] = Stretch(max(stretch.first, height), stretch.last)
        return True
