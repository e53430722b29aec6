"""Says when a node may stop, after the game has ended or its player has left."""

from p2pgame.node.context import Context
from p2pgame.node.playing.log import Log
from p2pgame.node.playing.peers import Peers
from p2pgame.node.playing.presence import Presence
from p2pgame.node.playing.seat import OwnSeat

LINGER = 5.0  # seconds that peers have to acknowledge the last round
READING_TIME = 120.0  # seconds that the node stays for a player who is reading how the game ended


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
        if self._is_owed_an_answer():
            return False
        return self._context.now >= self._began_at + LINGER or self._is_acknowledged()

    def note_status(self, peer: bytes, head: bytes) -> None:
        """Remembers who has seen the end, so that the game is no longer offered to them."""
        chain = self._log.chain
        if chain.is_over and head == chain.head and peer in chain.seating.owners:
            self._log.journal.put(_seen_fact(peer), head)

    def unaware(self) -> list[bytes]:
        """Returns the players who have not confirmed the end of the game, or are not known to have seen it."""
        log = self._log
        others = [key for key in log.seating.owners if key != self._context.me and key not in log.replica.convictions]
        has_seen = {key for key in others if log.journal.get(_seen_fact(key)) == log.chain.head}
        standing = log.history.standing
        has_seen |= {key for key, (_, accepted) in standing.acceptances.items() if accepted.head == log.chain.head}
        return [key for key in others if key not in has_seen or key in log.history.unconfirmed_keys()]

    def cancel(self) -> None:
        self._began_at = None

    def _is_owed_an_answer(self) -> bool:
        """Says whether a player who missed the end has yet to accept it, and is here or is being waited for."""
        log = self._log
        if not log.chain.is_over or self._seat.state.is_leaving:
            return False
        unconfirmed = log.history.unconfirmed_keys() - log.replica.convictions.keys() - log.seating.closed
        if self._was_over_at_start:
            return bool(unconfirmed)
        is_early = self._began_at is not None and self._context.now < self._began_at + READING_TIME
        return is_early and any(
            self._peers.statuses[key].is_reading for key in unconfirmed & self._peers.statuses.keys()
        )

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


def _seen_fact(key: bytes) -> str:
    return f"end seen by {key.hex()}"
