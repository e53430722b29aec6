"""Another fork, fetched and checked in memory, so that a player can see it before they accept it."""

from collections.abc import Iterable
from typing import NamedTuple

from p2pgame.node.context import Context
from p2pgame.node.frames import Fetch, Rounds
from p2pgame.node.playing.forks import Fork, Forks
from p2pgame.node.playing.log import Log
from p2pgame.node.playing.peers import Peers
from p2pgame.record.absence import Absence
from p2pgame_protocol.messages import Round, read_message, round_hash

REFETCH = 1.0  # seconds after which an unanswered fetch is sent again


class Premises(NamedTuple):
    """All that a preview takes for granted about this node's own log."""

    has_parent: bool  # The log has the head that the fork goes on from.
    has_fork: bool  # It has the fork's first round too, as only a save of release 0.1.0 can.
    stands_behind: bool
    is_playing: bool
    seats_out: frozenset[int]

    @classmethod
    def of(cls, log: Log, fork: Fork, me: bytes) -> "Premises":
        players = log.history.game.players
        return cls(
            has_parent=log.chain.has(fork.number, fork.messages[0].body.parent),
            has_fork=log.chain.has(fork.number + 1, fork.hash),
            stands_behind=log.stands_behind,
            is_playing=log.is_playing(log.seating),
            seats_out=frozenset(seat for seat in log.seating.seats_of(me) if players[seat].out),
        )


class Preview:
    """Nothing in a preview is stored, shown as an event, or signed."""

    def __init__(self, context: Context, log: Log, peers: Peers, forks: Forks, fork: Fork) -> None:
        self.fork = fork
        self.premises = premises = Premises.of(log, fork, context.me)
        self.history = log.history_at(fork.number)
        self.absence = Absence(self.history, context.me, is_playing=premises.is_playing, seats_out=premises.seats_out)
        self.rounds: list[Round] = []
        self.is_caught_up = False
        self.diverged: set[bytes] = set()  # These peers began on this fork, and have gone another way since.
        self._context = context
        self._peers = peers
        self._forks = forks
        self._asked_at: dict[bytes, float] = {}
        self._asked_about: dict[bytes, bytes] = {}  # The head that each peer had reported when it was last asked.

    def add(self, messages: Round) -> None:
        """Appends a round. Raises Unsound if it may not follow."""
        self.history.chain.check(messages)
        self.absence.add_round(messages)
        self.rounds.append(messages)

    def fetch(self, peers: Iterable[bytes]) -> None:
        """Asks each of these peers that has something new."""
        chain, now = self.history.chain, self._context.now
        for peer in sorted(peers):
            status = self._peers.statuses[peer]
            if status.height > self.fork.number and chain.has(status.height, status.head):
                self.diverged.discard(peer)
            elif status.head != self._asked_about.get(peer) or now >= self._asked_at.get(peer, 0) + REFETCH:
                self._asked_about[peer] = status.head
                self._ask(peer)

    def take(self, peer: bytes, answer: Rounds) -> None:
        """Takes the rounds that carry this fork on. Raises Malformed at the first that is not sound."""
        chain = self.history.chain
        height = chain.height
        if peer not in self._asked_at or answer.start > height:
            return
        for number, raws in enumerate(answer.rounds, answer.start):
            if chain.has(number + 1, round_hash(raws)):
                continue
            messages = tuple(map(read_message, raws))
            is_other_fork = number == self.fork.number and round_hash(raws) != self.fork.hash
            if is_other_fork or number < chain.height or messages[0].body.parent != chain.head:
                self.diverged.add(peer)
                return
            if closed := self._forks.closed_without_proof(self.history, messages):
                self._forks.shun(peer, closed)
                return
            self.add(messages)
        if answer.more and chain.height > height:
            self._ask(peer)
        elif self.rounds and answer.start + len(answer.rounds) >= height:
            self.is_caught_up = True

    def _ask(self, peer: bytes) -> None:
        chain = self.history.chain
        self._asked_at[peer] = self._context.now
        self._context.outbox.send([peer], Fetch.below(chain.heads, chain.height))
