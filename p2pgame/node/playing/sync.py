"""Fetches the rounds that a peer has and this node lacks, and serves them in turn."""

from collections.abc import Callable, Iterable
from itertools import islice
from math import inf

from p2pgame.node.context import Context
from p2pgame.node.frames import Fetch, Rounds
from p2pgame.node.limits import BATCH_BYTES, BATCH_ROUNDS
from p2pgame.node.playing.forks import Forks
from p2pgame.node.playing.log import Log
from p2pgame.node.playing.peers import UNNAMED, Peers
from p2pgame_protocol.messages import Round, read_message, round_hash

TIMEOUT = 3.0  # seconds to wait for an answer
GRACE = 2.0  # seconds that a restarted node waits for more peers, once it has compared logs with one
RECHECK = 5.0  # seconds between looks at another fork, since each may cost a replay


def is_full_batch(answer: Rounds, height: int) -> bool:
    """Says whether an answer holds as much beyond this height as an honest peer with more to send would give."""
    return 2 * sum(len(raw) for raws in answer.rounds[height - answer.start :] for raw in raws) > BATCH_BYTES


class Sync:
    def __init__(
        self, context: Context, log: Log, peers: Peers, forks: Forks, advance: Callable[[Round], None], *, resumed: bool
    ) -> None:
        self._context = context
        self._log = log
        self._peers = peers
        self._forks = forks
        self._advance = advance
        self._trusts_journal = not resumed
        self._asked_at: dict[bytes, float] = {}  # The fetches that are unanswered.
        self._has_more: set[bytes] = set()  # The peers that have sent new rounds, and said that more follow.
        self._source: bytes | None = None  # The peer that is sending full batches. The others would send the same.
        self._deferred: set[bytes] = set()  # They are asked when that peer has finished.
        self._compared_at: dict[bytes, float] = {}  # When each owner last answered, or was given up on.
        self._first_compared_at = inf
        self._paused_until: dict[bytes, float] = {}

    @property
    def is_behind(self) -> bool:
        """Says whether new rounds are coming in, with more to follow. Only sound rounds can keep this true."""
        return bool(self._deferred) or any(peer in self._asked_at for peer in self._has_more)

    def has_compared(self, peers: Iterable[bytes], since: float) -> bool:
        """Says whether these peers have answered a fetch since then, or have had the time to.

        Only full batches can put that time off, so that nobody can do so by sending a round now and then.
        """
        all_answered = all(self._compared_at.get(peer, -inf) >= since for peer in peers)
        has_waited = self._context.now > since + TIMEOUT and self._source is None
        return has_waited or (all_answered and not self.is_behind)

    def trusts_journal(self) -> bool:
        """Says whether this node can be sure that its journal holds all that it has signed.

        A disk can lose its last writes without any sign of it. A node that then signed a new action for the same
        round would convict itself. So after a restart it first compares logs with the others, who would send it any
        message of its own that it lacks.
        """
        if not self._trusts_journal and not self.is_behind:
            has_waited = self._context.now > self._first_compared_at + GRACE
            self._trusts_journal = has_waited or all(key in self._compared_at for key in self._log.other_signers)
        return self._trusts_journal

    def trust_journal(self) -> None:
        self._trusts_journal = True

    def fetch(self, peer: bytes) -> None:
        if peer in self._asked_at or self._is_paused(peer) or self._defers(peer):
            return
        self._asked_at[peer] = self._context.now
        if fork := self._forks.by_peer.get(peer):
            self._send_fetch(peer, min(fork.number, self._log.chain.height), is_brief=True)
        else:
            self._send_fetch(peer, self._log.chain.height)

    def fetch_from_all(self) -> None:
        for peer in self._peers.linked():
            self.fetch(peer)

    def start_over(self) -> None:
        """Compares with everyone again. After a change of fork, what peers have said no longer holds."""
        self._forks.forget_all()
        self._paused_until.clear()
        self.fetch_from_all()

    def forget(self, peer: bytes) -> None:
        self._asked_at.pop(peer, None)
        self._has_more.discard(peer)
        self._deferred.discard(peer)
        if self._source == peer:
            self._source = None

    def expire(self) -> None:
        now = self._context.now
        for peer in [peer for peer, at in self._asked_at.items() if now - at > TIMEOUT]:
            self._finish(peer, has_answered=False)
        self._paused_until = {peer: at for peer, at in self._paused_until.items() if at > now}
        if not self._trusts_journal:  # A peer that was only a guest when it last answered may be a signer by now.
            for key in self._log.other_signers:
                if key in self._context.links and key not in self._compared_at:
                    self.fetch(key)
        if self._source is None:
            deferred, self._deferred = self._deferred, set()
            self._has_more |= deferred
            for peer in sorted(deferred):
                self.fetch(peer)

    def serve(self, peer: bytes, fetch: Fetch) -> None:
        """Answers with one batch of rounds, from the highest of the peer's heads that this node has too."""
        chain = self._log.chain
        start = max((height for height, head in fetch.landmarks if chain.has(height, head)), default=0)
        batch, size = [], 0
        for raws in islice(self._log.journal.rounds(start), 2 if fetch.is_brief else BATCH_ROUNDS):
            batch.append(raws)
            size += sum(map(len, raws))
            if size > BATCH_BYTES:
                break
        more = start + len(batch) < chain.height
        if not more:
            self._peers.send_pool(peer)
        self._context.outbox.send([peer], Rounds(start, tuple(batch), more, fetch.is_brief))

    def take(self, peer: bytes, answer: Rounds) -> None:
        """Checks each new round in full, and applies it. Raises Malformed at the first that is not sound."""
        height = self._log.chain.height
        if answer.start > height or (peer not in self._asked_at and self._is_paused(peer)):
            return
        if not self._take_rounds(peer, answer):
            self._finish(peer, has_answered=True)
            return
        self._forks.forget(peer)
        if not (answer.more and answer.rounds):
            self._finish(peer, has_answered=True)
            return
        if self._log.chain.height > height:  # Otherwise a peer could stall this node by repeating old rounds.
            self._asked_at[peer] = self._context.now
            self._has_more.add(peer)
            if self._source in (None, peer):
                self._source = peer if is_full_batch(answer, height) else None
        if not self._defers(peer):
            self._send_fetch(peer, answer.start + len(answer.rounds))

    def _take_rounds(self, peer: bytes, answer: Rounds) -> bool:
        """Applies the rounds up to the first that belongs to another fork. Says whether all were taken."""
        chain = self._log.chain
        for number, raws in enumerate(answer.rounds, answer.start):
            if chain.has(number + 1, round_hash(raws)):
                continue
            messages = tuple(map(read_message, raws))
            if messages[0].body.parent != chain.heads[number]:
                return False  # This answers a fetch from before a change of fork.
            if number < chain.height or not self._forks.may_follow(messages):
                self._paused_until[peer] = self._context.now + RECHECK
                following = next(iter(answer.rounds[number + 1 - answer.start :]), ())
                self._note_fork(peer, number, messages, following)
                return False
            chain.check(messages)
            self._advance(messages)
        return True

    def _note_fork(self, peer: bytes, number: int, messages: Round, following: Iterable[bytes]) -> None:
        """A stranger who has a sound round of another fork was let in there, and may be its only player by now."""
        is_member = self._peers.is_member(peer)
        is_by_owners = all(body.signer in self._log.seating.owners for _, body in messages)
        if not (is_member or is_by_owners):  # Checking a fork costs a replay, which not just anyone may ask for.
            return
        self._forks.add(peer, number, messages, tuple(map(read_message, following)))
        if not is_member:
            self._peers.admit(peer, UNNAMED)
            self._peers.send_status()

    def _is_paused(self, peer: bytes) -> bool:
        return self._context.now < self._paused_until.get(peer, 0)

    def _defers(self, peer: bytes) -> bool:
        """Puts a peer off while another sends full batches, and says whether it did."""
        if self._source in (None, peer):
            return False
        self.forget(peer)
        self._deferred.add(peer)
        return True

    def _send_fetch(self, peer: bytes, top: int, *, is_brief: bool = False) -> None:
        self._context.outbox.send([peer], Fetch.below(self._log.chain.heads, top, is_brief=is_brief))

    def _finish(self, peer: bytes, *, has_answered: bool) -> None:
        """Ends a comparison.

        A signer counts even if it did not answer, since it must not be able to keep this node silent. Anyone else
        counts only if it answered and is linked to a signer, whose messages it then holds.
        """
        self.forget(peer)
        now = self._context.now
        if peer in self._log.seating.owners:
            self._compared_at[peer] = now
        signers = set(self._log.other_signers)
        status = self._peers.statuses.get(peer)
        relays_for_signer = status is not None and not signers.isdisjoint(status.links)
        if peer in signers or (has_answered and relays_for_signer):
            self._first_compared_at = min(self._first_compared_at, now)
