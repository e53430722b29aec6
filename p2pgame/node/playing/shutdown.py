"""Says when a node may stop, after the game has ended or its player has left."""

from p2pgame.node.context import Context
from p2pgame.node.playing.log import Log
from p2pgame.node.playing.peers import Peers
from p2pgame.node.playing.presence import Presence
from p2pgame.node.playing.seat import OwnSeat

LINGER = 5.0  # seconds that peers have to acknowledge the last round


class Shutdown:
    def __init__(self, context: Context, log: Log, peers: Peers, presence: Presence, seat: OwnSeat) -> None:
        self._context = context
        self._log = log
        self._peers = peers
        self._presence = presence
        self._seat = seat
        self._was_over_at_start = log.chain.is_over
        self._began_at: float | None = None

    def is_done(self) -> bool:
        """Says whether this node has nothing left to do. It stays a little, to serve the peers that lag behind."""
        if not (self._log.chain.is_over or self._has_left()):
            return False
        if self._began_at is None:
            self._began_at = self._context.now
            self._peers.send_status()
        return self._context.now >= self._began_at + LINGER or self._is_acknowledged()

    def cancel(self) -> None:
        self._began_at = None

    def _has_left(self) -> bool:
        """A player need not wait to leave a table that cannot complete the round in which they would."""
        can_leave_in_a_round = self._log.seating.may_leave(self._context.me) and not self._presence.missing
        return self._seat.state.is_leaving and not can_leave_in_a_round

    def _is_acknowledged(self) -> bool:
        chain, statuses, me = self._log.chain, self._peers.statuses, self._context.me
        owed = set(self._peers.linked())
        if self._was_over_at_start:  # A finished game is opened in order to hand it to whoever missed the end.
            owed.update(key for key in chain.seating.owners if key != me)
        if not owed <= statuses.keys():
            return False
        if chain.is_over:
            return all(statuses[key].head == chain.head for key in owed)
        return all(me not in statuses[key].signers for key in owed)
