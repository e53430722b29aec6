"""Other lines of a split game: whether to follow the others without asking, and which side should give way."""

from bisect import bisect_left
from typing import NamedTuple

from p2pgame.node.ledger import Ledger
from p2pgame.node.notices import Split
from p2pgame.node.peers import Peers
from p2pgame.node.post import Post
from p2pgame_protocol.messages import Drop, Round, recall_round, round_hash

STEADY_LINK = 5.0  # seconds after which a link counts as having stayed up


class Branch(NamedTuple):
    """The first round in which a peer's line differs from this one. It has been checked."""

    number: int
    hash: bytes
    messages: Round


class Lines:
    def __init__(self, post: Post, ledger: Ledger, peers: Peers) -> None:
        self.branches: dict[bytes, Branch] = {}  # by peer
        self._post = post
        self._ledger = ledger
        self._peers = peers

    def may_follow(self, messages: Round) -> bool:
        """Whether to take a sound round that follows the head, without asking the player."""
        drop, me = messages[0].body, self._post.me
        if not isinstance(drop, Drop) or me in drop.roster:
            return True
        if self._ledger.replica.convictions.keys() >= set(drop.roster):
            return False
        return not self._ledger.replica.is_signer or (me not in drop.closed and not self._outnumbers(set(drop.roster)))

    def add(self, peer: bytes, number: int, messages: Round) -> None:
        """Raises Unsound if the round could not have been played."""
        branch = Branch(number, round_hash(message.raw for message in messages), messages)
        if not any(known.hash == branch.hash for known in self.branches.values()):
            self._ledger.chain_at(number).check(messages)
            for message in messages:
                self._ledger.replica.receive(message)  # two lines may be the work of someone who signed twice
        self.branches[peer] = branch

    def best(self) -> tuple[Branch, Split] | None:
        """The other line that is most worth joining."""
        found = [(branch, split) for branch in self.branches.values() if (split := self._split(branch))]
        return max(found, key=lambda pair: (pair[1].advised, len(pair[1].others)), default=None)

    def _split(self, branch: Branch) -> Split | None:
        ledger, statuses = self._ledger, self._peers.statuses
        theirs = {  # each vouches only for itself, so that one cheat cannot pose as a crowd
            peer
            for peer, known in self.branches.items()
            if known.hash == branch.hash and peer in statuses and peer in statuses[peer].signers
            if not self._peers.is_on_my_line(peer) and peer not in ledger.replica.convictions
        }
        if not theirs:
            return None
        drop, log = branch.messages[0].body, ledger.story.log
        return Split(
            others=tuple(name for peer in sorted(theirs) for name in self._peers.names_of(peer)),
            round=branch.number,
            events_lost=len(log) - bisect_left(log, branch.number, key=lambda happened: happened.round),
            draw_lost=ledger.chain.is_drawing and branch.number < ledger.chain.height,
            seat_closed=isinstance(drop, Drop) and self._post.me in drop.closed,
            advised=self._should_yield(theirs, branch),
        )

    def _should_yield(self, claimants: set[bytes], branch: Branch) -> bool:
        """Both sides work this out from the same facts, so that they do not swap lines."""
        chain, seating = self._ledger.chain, self._ledger.seating
        could_sign = {*seating.signers, *seating.away, *_signers(branch.messages)}
        theirs = claimants & could_sign or {min(claimants)}  # those who cannot be placed count as one in all
        mine = set(seating.signers) - theirs - self._ledger.replica.cheats_at_table()
        if branch.number == chain.height:  # their line only goes on from this one
            return not self._outnumbers(theirs)
        after = recall_round(next(self._ledger.replica.journal.rounds(branch.number + 1), ()))
        if chain.is_over or (theirs <= _signers(after) and len(theirs) <= len(mine)):
            return False  # nobody is told to give up a result, or to follow those who went back on their own moves
        waits_for_them = not theirs.isdisjoint(seating.signers)
        they_wait = any(not mine.isdisjoint(self._peers.statuses[peer].signers) for peer in theirs)
        if waits_for_them and not they_wait:  # they went on, and this side never did
            return not self._outnumbers(theirs)
        if they_wait and not waits_for_them:  # the same, seen from the other side
            return len(mine) < len(theirs)
        return (len(mine), chain.heads[branch.number + 1]) < (len(theirs), branch.hash)

    def _outnumbers(self, theirs: set[bytes]) -> bool:
        """Whether more signers have stayed together on this line than went off on theirs."""
        post = self._post
        together = [
            key
            for key in self._ledger.seating.signers
            if key not in theirs
            and (key == post.me or (self._peers.is_on_my_line(key) and post.now - post.links[key].since > STEADY_LINK))
        ]
        return len(together) > len(theirs)


def _signers(messages: Round) -> set[bytes]:
    return {message.body.signer for message in messages}
