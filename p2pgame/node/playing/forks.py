"""The other forks of the game: which rounds a node may take unasked, and which side of a split should give way."""

from collections import Counter
from typing import NamedTuple

from p2pgame.node.context import Context
from p2pgame.node.playing.log import Log
from p2pgame.node.playing.peers import Peers
from p2pgame.node.playing.seat_wishes import SeatWishes
from p2pgame.record.history import FIRST_RELEASE_BOTS, History
from p2pgame_protocol.messages import Drop, Round, is_signed_by, recall_round, round_hash


class Fork(NamedTuple):
    """The first round of a peer's log that this node has not taken. It has been checked, and is sound.

    Either this node has another round with that number, or the round follows its head and was made without it.
    """

    number: int
    hash: bytes
    messages: Round
    signed_after: frozenset[bytes] = frozenset()  # The keys that are known to have signed the round after it.


class Rival(NamedTuple):
    """A fork, the peers who are on it, and whether this node's side should give way to them."""

    fork: Fork
    peers: frozenset[bytes]
    should_give_way: bool


class Forks:
    def __init__(self, context: Context, log: Log, peers: Peers, wishes: SeatWishes) -> None:
        self._wishes = wishes
        self.by_peer: dict[bytes, Fork] = {}
        self._context = context
        self._log = log
        self._peers = peers
        self._unproved: dict[bytes, set[bytes]] = {}  # The keys that each peer's fork has closed without a proof.

    @property
    def suspects(self) -> set[bytes]:
        """Returns the keys that a proof is wanted against, even if they have no seat on this fork."""
        return set().union(*self._unproved.values())

    def may_follow(self, messages: Round) -> bool:
        """Says whether to take a sound round that follows the head, without a review."""
        if not self._log.stands_behind:
            return False
        if is_signed_by(messages, self._context.me):
            return True
        if self._log.is_playing(self._log.seating):
            return False
        hand_over = self._log.chain.hand_over_in(messages)
        if hand_over and hand_over.signer == self._context.me:  # Someone may have kept it until it was unwanted.
            return self._wishes.wants(hand_over)
        first = messages[0].body
        if not isinstance(first, Drop):
            return True
        is_by_cheats = self._log.replica.convictions.keys() >= set(first.roster)
        is_by_smaller_side = self._outnumbers(set(first.roster), self._log.chain.height)
        return not (is_by_cheats or is_by_smaller_side or self.closed_without_proof(self._log.history, messages))

    def height_of_larger_side(self) -> int | None:
        """Returns where more players have stayed than sign on this fork, if a spectator has followed their drop.

        They have made no round of their own there, so there is no other fork to find.
        """
        log = self._log
        if self._context.me in log.seating.owners:
            return None
        stayed: Counter[int] = Counter()
        for key, stretch in log.history.standing.unconfirmed.items():
            status = self._peers.statuses.get(key)
            if status and status.height == stretch.first and key in status.signers and self._has_stayed(key):
                stayed[status.height] += 1
        return min((height for height, count in stayed.items() if count > len(log.seating.signers)), default=None)

    def closed_without_proof(self, history: History, messages: Round) -> set[bytes]:
        """Returns the keys whose seats the history's next round closes for no cheating that this node knows of."""
        first = messages[0].body
        if not isinstance(first, Drop):
            return set()
        # Release 0.1.0 needed no proof. But a fork from before an upgrade must not bring that back.
        versions = self._log.history.bots_versions
        has_upgraded = {key for key in first.closed if versions.get(key, 0) > FIRST_RELEASE_BOTS}
        closed = {key for key in first.closed if key in has_upgraded or not history.plays_first_release(key)}
        return closed - self._log.replica.convictions.keys()

    def add(self, peer: bytes, number: int, messages: Round, following: Round) -> None:
        """Notes a peer's first round that this node has not taken. Raises Unsound if it could not have been played."""
        head = round_hash(message.raw for message in messages)
        fork = Fork(number, head, messages, frozenset(body.signer for _, body in following if body.parent == head))
        if not any(known.hash == fork.hash for known in self.by_peer.values()):
            chain = self._log.chain
            if number < chain.height:
                chain = self._log.history_at(number).chain
            chain.check(messages)
            for message in messages:
                self._log.replica.receive(message)  # Two forks may be the work of someone who signed twice.
        self.by_peer[peer] = fork

    def shun(self, peer: bytes, closed: set[bytes]) -> None:
        """Passes over a peer's fork until there are proofs against the keys that it has closed."""
        self._unproved[peer] = closed

    def forget(self, peer: bytes) -> None:
        self.by_peer.pop(peer, None)
        self._unproved.pop(peer, None)

    def forget_all(self) -> None:
        self.by_peer.clear()
        self._unproved.clear()

    def best(self) -> Rival | None:
        """Returns the other fork that is most worth joining."""
        convicted = self._log.replica.convictions.keys()
        peers_by_fork: dict[bytes, set[bytes]] = {}
        for peer, fork in self.by_peer.items():
            is_joinable = peer not in convicted and convicted >= self._unproved.get(peer, set())
            if is_joinable and peer in self._peers.statuses and not self._peers.is_on_my_fork(peer):
                peers_by_fork.setdefault(fork.hash, set()).add(peer)
        rivals = [rival for peers in peers_by_fork.values() if (rival := self._rival(peers))]
        return max(rivals, key=lambda rival: (rival.should_give_way, len(rival.peers)), default=None)

    def _rival(self, peers: set[bytes]) -> Rival | None:
        fork = self.by_peer[min(peers)]
        players = self._speakers(peers)
        if fork.number == self._log.chain.height:
            # Their fork only goes on from this one. A spectator can hand it over as well as a player can.
            first_signers = _signers(fork.messages) - self._log.replica.convictions.keys()
            theirs = players or first_signers
            should_give_way = not self._outnumbers(theirs, fork.number)
        else:
            theirs = players
            should_give_way = bool(theirs) and self._should_give_up_rounds(theirs, peers, fork)
        if not theirs:
            return None
        return Rival(fork, frozenset(peers), should_give_way)

    def _speakers(self, peers: set[bytes]) -> set[bytes]:
        """Returns the peers who count for their fork. Each vouches only for itself, so none can pose as a crowd."""
        me, seating, statuses = self._context.me, self._log.seating, self._peers.statuses
        signers = {peer for peer in peers if peer in statuses[peer].signers}
        if signers or self._log.is_playing(seating):
            return signers
        waiting = {peer for peer in peers if me in statuses[peer].signers}  # They wait there for this very node.
        if any(map(self._peers.is_on_my_fork, seating.signers)):
            return {peer for peer in waiting if not statuses[peer].is_reading}  # The rest are about to come here.
        if me in seating.owners or self._log.chain.is_over:
            return waiting
        # This node is stranded. Any owner could go on alone there, and seat it. One with no seat has accepted that.
        return waiting | {peer for peer in peers if peer in seating.owners or peer in dict(statuses[peer].accepted)}

    def _early_owners(self, parted_at: int) -> set[bytes | None]:
        """Returns the keys that were owners where the forks part."""
        log = self._log
        receivers = {each.receiver for each in log.history.transfers if each.round < parted_at}
        return {seat.key for seat in log.genesis.charter.seats} | receivers

    def _countable(self, players: set[bytes], parted_at: int) -> set[bytes]:
        """Keys that were owners where the forks part count one each. Later ones count as one, if there is no other.

        Both sides must count alike, and neither can check the keys that the other has seated since.
        """
        return (players & self._early_owners(parted_at)) or set(sorted(players)[:1])

    def _should_give_up_rounds(self, theirs: set[bytes], all_there: set[bytes], fork: Fork) -> bool:
        """Says whether this side should give way, when both sides have rounds of their own.

        Both sides work this out from the same facts, so that exactly one gives way. The facts must not change when
        that side is given its seats back, so they are about who stands behind each fork, and not who signs on it.
        Nor may the verdict turn while that side comes over, one computer at a time.
        """
        log, chain, statuses = self._log, self._log.chain, self._peers.statuses
        convicted = log.replica.convictions.keys()
        unconfirmed = log.history.standing.unconfirmed.keys() - convicted
        ours = set(chain.seating.signers) - all_there - unconfirmed - log.replica.cheats_at_table()
        if chain.is_over and not unconfirmed:
            return False
        is_spectator = self._context.me not in chain.seating.owners
        if is_spectator and not chain.is_over and statuses.keys().isdisjoint(set(chain.seating.signers) - theirs):
            return True  # There is nobody left to watch here, or to ask for a seat.
        rounds = log.journal.rounds(fork.number)
        our_first, our_second = (_signers(recall_round(next(rounds, ()))) for _ in range(2))
        our_size, their_size = (len(self._countable(side, fork.number)) for side in (ours, theirs))

        # A side that signed the second round of the other fork too has gone back on its own moves. If each has, as
        # when both gave way at once, that decides nothing.
        they_went_back = theirs <= our_second and their_size <= our_size
        we_went_back = bool(ours) and ours <= fork.signed_after and our_size <= their_size
        if we_went_back != they_went_back:
            return we_went_back

        early_owners = self._early_owners(fork.number)
        all_here = {self._context.me, *ours, *filter(self._peers.is_on_my_fork, statuses)}
        they_are_left_behind = theirs.isdisjoint(early_owners) and not all_here.isdisjoint(fork.signed_after)
        we_are_left_behind = ours.isdisjoint(early_owners) and not all_there.isdisjoint(our_second)
        if we_are_left_behind != they_are_left_behind:
            return we_are_left_behind

        our_first, their_first = our_first - convicted, _signers(fork.messages) - convicted
        their_unconfirmed = {key for peer in theirs for key in statuses[peer].unconfirmed}
        we_went_on = not their_first <= our_first - unconfirmed
        they_went_on = not our_first <= their_first - their_unconfirmed
        if they_went_on and not we_went_on:
            return not self._outnumbers(theirs, fork.number)
        if we_went_on and not they_went_on:  # This is the same case, seen from the other side.
            return our_size < their_size and not any(statuses[peer].is_reading for peer in theirs)
        # Both went on, or neither did. The smaller side gives way, and between equals the hashes decide.
        return (our_size, chain.heads[fork.number + 1]) < (their_size, fork.hash)

    def _outnumbers(self, theirs: set[bytes], parted_at: int) -> bool:
        """Says whether more signers have stayed together on this fork than went off on theirs."""
        together = {key for key in self._log.seating.signers if key not in theirs and self._has_stayed(key)}
        return len(self._countable(together, parted_at)) > len(self._countable(theirs, parted_at))

    def _has_stayed(self, key: bytes) -> bool:
        """Two who open their lids again at the same time have not stayed. Their link is newer than their last round.

        A spectator's links tell nothing of that, so it goes by what the players say.
        """
        if key == self._context.me:
            return True
        if key in self._log.replica.convictions or not self._peers.is_on_my_fork(key):
            return False
        if self._peers.statuses[key].is_reading:
            return False
        is_spectator = self._context.me not in self._log.seating.owners
        return is_spectator or self._context.links[key].since <= self._log.advanced_at


def _signers(messages: Round) -> set[bytes]:
    return {message.body.signer for message in messages}
