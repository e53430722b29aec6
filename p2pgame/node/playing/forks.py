"""The other forks of a split game: whether to follow one without asking, and which side should give way."""

from bisect import bisect_left
from typing import NamedTuple

from p2pgame.node.context import Context
from p2pgame.node.notices import Split
from p2pgame.node.playing.log import Log
from p2pgame.node.playing.peers import Peers
from p2pgame_protocol.messages import Drop, Round, recall_round, round_hash

STEADY_LINK = 5.0  # seconds after which a link counts as having stayed up


class Fork(NamedTuple):
    """The first round in which a peer's log differs from this node's. It has been checked, and is sound."""

    number: int
    hash: bytes
    messages: Round


class Forks:
    def __init__(self, context: Context, log: Log, peers: Peers) -> None:
        self.by_peer: dict[bytes, Fork] = {}
        self._context = context
        self._log = log
        self._peers = peers

    def may_follow(self, messages: Round) -> bool:
        """Says whether to take a sound round that follows the head, without asking the player."""
        drop, me = messages[0].body, self._context.me
        if not isinstance(drop, Drop) or me in drop.roster:
            return True
        if self._log.replica.convictions.keys() >= set(drop.roster):
            return False
        if not self._log.replica.is_signer:
            return True
        return me not in drop.closed and not self._outnumbers(set(drop.roster))

    def add(self, peer: bytes, number: int, messages: Round) -> None:
        """Notes that a peer has another round at this number. Raises Unsound if it could not have been played."""
        fork = Fork(number, round_hash(message.raw for message in messages), messages)
        if not any(known.hash == fork.hash for known in self.by_peer.values()):
            self._log.chain_at(number).check(messages)
            for message in messages:
                self._log.replica.receive(message)  # Two forks may be the work of someone who signed twice.
        self.by_peer[peer] = fork

    def best(self) -> tuple[Fork, Split] | None:
        """Returns the other fork that is most worth joining."""
        found = [(fork, split) for fork in self.by_peer.values() if (split := self._split(fork))]
        return max(found, key=lambda pair: (pair[1].advised, len(pair[1].others)), default=None)

    def _split(self, fork: Fork) -> Split | None:
        theirs = {peer for peer, known in self.by_peer.items() if known.hash == fork.hash and self._plays_apart(peer)}
        if not theirs:
            return None
        drop, chain, events = fork.messages[0].body, self._log.chain, self._log.history.log
        return Split(
            others=tuple(name for peer in sorted(theirs) for name in self._peers.names_of(peer)),
            round=fork.number,
            events_lost=len(events) - bisect_left(events, fork.number, key=lambda happened: happened.round),
            draw_lost=chain.is_drawing and fork.number < chain.height,
            seat_closed=isinstance(drop, Drop) and self._context.me in drop.closed,
            advised=self._should_give_way(theirs, fork),
        )

    def _plays_apart(self, peer: bytes) -> bool:
        """Says whether the peer signs on another fork. Each vouches only for itself, so a cheat cannot be a crowd."""
        status = self._peers.statuses.get(peer)
        if status is None or peer in self._log.replica.convictions:
            return False
        return peer in status.signers and not self._peers.is_on_my_fork(peer)

    def _should_give_way(self, claimants: set[bytes], fork: Fork) -> bool:
        """Says whether this side should join the other.

        Both sides work this out from the same facts, so that exactly one gives way and they do not swap forks.
        """
        chain, seating = self._log.chain, self._log.seating
        # Only keys that could sign on their fork count one each. Any others, such as a newcomer whom this fork has
        # never seated, count as one in all.
        could_sign = {*seating.signers, *seating.away, *_signers(fork.messages)}
        theirs = (claimants & could_sign) or {min(claimants)}
        ours = set(seating.signers) - theirs - self._log.replica.cheats_at_table()

        if fork.number == chain.height:  # Their fork only goes on from this one, so nothing is lost by joining.
            return not self._outnumbers(theirs)
        if chain.is_over:  # Nobody is advised to give up a result.
            return False
        # If they signed the round after the fork on this side too, they have gone back on their own moves.
        after_fork = recall_round(next(self._log.journal.rounds(fork.number + 1), ()))
        if theirs <= _signers(after_fork) and len(theirs) <= len(ours):
            return False

        we_wait_for_them = not theirs.isdisjoint(seating.signers)
        they_wait_for_us = any(not ours.isdisjoint(self._peers.statuses[peer].signers) for peer in theirs)
        if we_wait_for_them and not they_wait_for_us:  # They went on, and this side never did.
            return not self._outnumbers(theirs)
        if they_wait_for_us and not we_wait_for_them:  # This is the same case, seen from the other side.
            return len(ours) < len(theirs)
        # Both went on, or neither. The smaller side gives way, and between equals the hashes decide.
        return (len(ours), chain.heads[fork.number + 1]) < (len(theirs), fork.hash)

    def _outnumbers(self, theirs: set[bytes]) -> bool:
        """Says whether more signers have stayed together on this fork than went off on theirs."""
        together = [key for key in self._log.seating.signers if key not in theirs and self._has_stayed(key)]
        return len(together) > len(theirs)

    def _has_stayed(self, key: bytes) -> bool:
        context = self._context
        if key == context.me:
            return True
        return self._peers.is_on_my_fork(key) and context.now - context.links[key].since > STEADY_LINK


def _signers(messages: Round) -> set[bytes]:
    return {message.body.signer for message in messages}
