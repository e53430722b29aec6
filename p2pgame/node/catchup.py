"""Fetching the rounds that a peer has and this node lacks, and serving them in turn."""

from collections.abc import Callable, Iterable
from math import inf

from p2pgame.node.frames import Fetch, Rounds
from p2pgame.node.ledger import Ledger
from p2pgame.node.limits import BATCH_BYTES, BATCH_ROUNDS
from p2pgame.node.lines import Lines
from p2pgame.node.peers import Peers
from p2pgame.node.post import Post
from p2pgame_protocol.messages import Round, read_message, round_hash

PATIENCE = 3.0  # seconds to wait for an answer
GRACE = 2.0  # seconds that a restarted node waits for more peers, once it has compared with one
RECHECK = 5.0  # seconds between looks at another line, since each may cost a replay


class CatchUp:
    def __init__(
        self, post: Post, ledger: Ledger, peers: Peers, lines: Lines, advance: Callable[[Round], None], *, resumed: bool
    ) -> None:
        self._post = post
        self._ledger = ledger
        self._peers = peers
        self._lines = lines
        self._advance = advance
        self._is_sure = not resumed
        self._asked: dict[bytes, float] = {}
        self._feeding: set[bytes] = set()
        self._compared: dict[bytes, float] = {}  # when each owner last answered, or was given up on
        self._first_compared = inf
        self._not_before: dict[bytes, float] = {}

    @property
    def is_behind(self) -> bool:
        """Whether new rounds are coming in, with more to follow. Only sound rounds can keep this true."""
        return any(peer in self._asked for peer in self._feeding)

    def has_compared(self, peers: Iterable[bytes], since: float) -> bool:
        """Whether these have answered a fetch since then, or have had the time to."""
        has_all = all(self._compared.get(peer, -inf) >= since for peer in peers)
        return not self.is_behind and (has_all or self._post.now > since + PATIENCE)

    def is_sure(self) -> bool:
        """Whether this node knows all that it has signed. A disk can lose its last writes without a sign."""
        if not self._is_sure and not self.is_behind:
            has_waited = self._post.now > self._first_compared + GRACE
            self._is_sure = has_waited or all(key in self._compared for key in self._ledger.other_signers)
        return self._is_sure

    def make_sure(self) -> None:
        self._is_sure = True

    def fetch(self, peer: bytes) -> None:
        if peer not in self._asked and self._post.now >= self._not_before.get(peer, 0):
            self._asked[peer] = self._post.now
            self._ask(peer, self._ledger.chain.height)

    def fetch_from_all(self) -> None:
        for peer in self._peers.linked():
            self.fetch(peer)

    def start_over(self) -> None:
        """After a change of line, what peers have said no longer holds."""
        self._lines.branches.clear()
        self._not_before.clear()
        self.fetch_from_all()

    def forget(self, peer: bytes) -> None:
        self._asked.pop(peer, None)
        self._feeding.discard(peer)

    def expire(self) -> None:
        now = self._post.now
        for peer in [peer for peer, at in self._asked.items() if now - at > PATIENCE]:
            self._settle(peer, has_answered=False)
        self._not_before = {peer: at for peer, at in self._not_before.items() if at > now}

    def serve(self, peer: bytes, fetch: Fetch) -> None:
        chain = self._ledger.chain
        start = max((height for height, head in fetch.landmarks if chain.has(height, head)), default=0)
        batch, size = [], 0
        for raws in self._ledger.replica.journal.rounds(start):
            batch.append(raws)
            size += sum(map(len, raws))
            if len(batch) == BATCH_ROUNDS or size > BATCH_BYTES:
                break
        more = start + len(batch) < chain.height
        if not more:
            self._peers.send_pool(peer)
        self._post.send([peer], Rounds(start, tuple(batch), more))

    def take(self, peer: bytes, answer: Rounds) -> None:
        """Checks each new round in full. Raises Malformed at the first that is not sound."""
        chain = self._ledger.chain
        height = chain.height
        if answer.start > chain.height or (peer not in self._asked and self._post.now < self._not_before.get(peer, 0)):
            return
        for number, raws in enumerate(answer.rounds, answer.start):
            if chain.has(number + 1, round_hash(raws)):
                continue
            messages = tuple(map(read_message, raws))
            if messages[0].body.parent != chain.heads[number]:
                break  # an answer to a question from before a change of line
            if number < chain.height or not self._lines.may_follow(messages):
                self._not_before[peer] = self._post.now + RECHECK
                if self._peers.is_member(peer):
                    self._lines.add(peer, number, messages)
                break
            chain.check(messages)
            self._advance(messages)
        else:
            self._lines.branches.pop(peer, None)
            if answer.more and answer.rounds:
                if chain.height > height:  # else a peer could hold this node up by repeating what it has
                    self._asked[peer] = self._post.now
                    self._feeding.add(peer)
                self._ask(peer, answer.start + len(answer.rounds))
                return
        self._settle(peer, has_answered=True)

    def _ask(self, peer: bytes, top: int) -> None:
        """Names heads ever further back, so that the peer can find the last one that both have."""
        heads = self._ledger.chain.heads
        heights = [top - 2**power + 1 for power in range((top + 1).bit_length())]
        self._post.send([peer], Fetch(tuple((height, heads[height]) for height in heights)))

    def _settle(self, peer: bytes, *, has_answered: bool) -> None:
        """A signer that will not answer must not keep this node silent. Anyone else counts by relaying for one."""
        self.forget(peer)
        others, status = set(self._ledger.other_signers), self._peers.statuses.get(peer)
        if peer in self._ledger.seating.owners:
            self._compared[peer] = self._post.now
        if peer in others or (has_answered and status and others.intersection(status.links)):
            self._first_compared = min(self._first_compared, self._post.now)
