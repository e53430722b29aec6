"""Asking for a seat at a player's computer that has never heard of this one.

Whoever let this node in may have died before telling the others, or they may have been seated while it was off.
They then take it for a stranger, and heed only a knock.
"""

from p2pgame.node.context import Context
from p2pgame.node.frames import JoinRequest
from p2pgame.node.playing.log import Log
from p2pgame.node.playing.peers import Peers
from p2pgame.node.playing.seat_wishes import SeatWishes

STATUS_WAIT = 2.0  # seconds in which a node sends its status to a peer that it knows


class Knocks:
    def __init__(self, context: Context, log: Log, peers: Peers, wishes: SeatWishes) -> None:
        self.waiting_at: set[bytes] = set()  # The peers who have had a knock on their present link.
        self._context = context
        self._log = log
        self._peers = peers
        self._wishes = wishes

    def update(self, arrival: JoinRequest | None) -> None:
        """`arrival` is what the players came for, if the node has not yet caught up and asked for it."""
        context = self._context
        if have_let_in := self.waiting_at.intersection(self._peers.statuses):
            self.waiting_at -= have_let_in
            if arrival is None:  # Otherwise there are no wishes yet, and a note would withdraw the knock.
                self._wishes.tell_the_others_soon()
        request = arrival or self._first_wish()
        if request is None or context.me in self._log.seating.owners:
            return
        for key, link in context.links.items():
            is_unaware = key not in self._peers.statuses and context.now > link.since + STATUS_WAIT
            if is_unaware and key not in self.waiting_at:
                self.waiting_at.add(key)
                context.outbox.send([key], request)

    def _first_wish(self) -> JoinRequest | None:
        """A knock names one seat. The other wishes follow once this node is in."""
        wish = next(iter(self._wishes.open), None)
        return wish and JoinRequest((wish.name,), wants_seat=True, seat=wish.seat)
