"""The people waiting at a table's door, in the lobby and during the game."""

from collections.abc import Iterable

from p2pgame.node import limits
from p2pgame.node.frames import Applicant, Knock, Rebuff, TurnAway
from p2pgame.node.names import MAX_NAME, distinct
from p2pgame.node.post import Post

LOITERING = 10.0  # seconds that a stranger may stay connected without knocking


class Applicants:
    def __init__(self, post: Post) -> None:
        self.waiting: dict[bytes, Applicant] = {}
        self._post = post
        self._knocks = limits.knocks()

    def add(self, peer: bytes, knock: Knock, taken: Iterable[str]) -> Applicant | None:
        """Puts someone in the queue under a name of their own, unless they are in it, or too many are asking."""
        if peer in self.waiting:
            return None
        if len(self.waiting) >= limits.MAX_APPLICANTS or not self._knocks.spend(self._post.now):
            self.turn_away(peer, Rebuff.BUSY)
            return None
        [name] = distinct([" & ".join(knock.names)[: 8 * MAX_NAME]], [*taken, *(a.name for a in self.waiting.values())])
        link = self._post.links.get(peer)
        self.waiting[peer] = Applicant(peer, name, link.code if link else "", knock.wants_seat)
        return self.waiting[peer]

    def turn_away(self, peer: bytes, why: Rebuff) -> None:
        self.waiting.pop(peer, None)
        self._post.send([peer], TurnAway(why))
        self._post.cut(peer)

    def sweep(self, members: Iterable[bytes]) -> None:
        known = {*members, *self.waiting}
        for peer, link in self._post.links.items():
            if peer not in known and self._post.now - link.since > LOITERING:
                self._post.cut(peer)
