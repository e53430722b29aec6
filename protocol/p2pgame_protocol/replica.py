"""One node's copy of the log: it gathers messages, signs its own exactly once, and keeps both in a journal."""

from collections.abc import Iterator, Sequence
from typing import Generic

from p2pgame_protocol.chain import Chain, Step
from p2pgame_protocol.chance import commitment
from p2pgame_protocol.journal import Journal
from p2pgame_protocol.keys import Identity
from p2pgame_protocol.messages import Act, Drop, Message, Move, Reveal, Round, drop_slot, recall_round, slot
from p2pgame_protocol.pool import Pool
from p2pgame_protocol.proofs import Conviction, Proof, false_reveal, judge, signed_twice
from p2pgame_protocol.replay import Diverged, replay
from p2pgame_protocol.seating import SeatChange
from p2pgame_protocol.wire import pack, reader

_read_proofs = reader(list[Proof])


def saved_proofs(journal: Journal) -> list[Proof]:
    raw = journal.get("proofs")
    return _read_proofs(raw) if raw else []


class Replica(Generic[Step]):
    """Nothing that it returns may be sent or shown before the journal is committed."""

    chain: Chain[Step]
    pool: Pool

    def __init__(self, identity: Identity, journal: Journal) -> None:
        self.identity = identity
        self.me = identity.key
        self.journal = journal
        self.is_stale = bool(journal.get("stale"))  # others hold a message of mine that I lack
        self.convictions: dict[bytes, Conviction] = {}

    def load(self, chain: Chain[Step]) -> Iterator[list[Step | SeatChange]]:
        """Replays the journal on a new chain, and yields what happened in each round. Raises Diverged."""
        self.chain = chain
        yield from replay(chain, self.journal.rounds())
        own = recall_round(self.journal.signed(chain.height))  # These are the only word on the last round's effect.
        signed_states = {body.state for _, body in own if body.parent == chain.head}
        if signed_states and chain.state not in signed_states:
            raise Diverged(chain.height)
        for proof in saved_proofs(self.journal):
            self.convict(proof)
        self._open_round()

    @property
    def is_signer(self) -> bool:
        return self.me in self.chain.seating.signers

    @property
    def has_answered(self) -> bool:
        return self.me in self.pool.answers or self.me in self.pool.faulty

    def holds(self, raw: bytes) -> bool:
        """Whether a message is old news, so that its signature need not be checked."""
        return raw in [message.raw for message in (*self.pool, *self.chain.last)]

    def receive(self, message: Message) -> bool:
        """Takes a message with a good signature. Says whether it is a new one for the next round."""
        body, chain = message.body, self.chain
        if not chain.has(body.number, body.parent):
            return False
        self._notice_own(message)
        if body.number < chain.height:
            proof = signed_twice(message, recall_round(next(self.journal.rounds(body.number))))
            is_new = False
        else:
            proof = signed_twice(message, self.pool)
            is_new = not chain.is_over and self.pool.add(message)
            if is_new and body.signer in self.pool.faulty:
                proof = proof or false_reveal(message, chain.last)
        if proof and body.game == chain.game:
            self.convict(proof)
        return is_new

    def convict(self, proof: Proof) -> None:
        """Keeps the first proof against each seat's key. Raises Malformed if it proves nothing."""
        conviction = judge(self.chain.game, proof)
        if conviction.key in self.chain.seating.owners and conviction.key not in self.convictions:
            self.convictions[conviction.key] = conviction
            self.journal.put("proofs", pack([known.proof for known in self.convictions.values()]))

    def cheats_at_table(self) -> set[bytes]:
        return self.convictions.keys() & self.chain.seating.signers

    def complete(self) -> Round | None:
        """The next round, if the pool has all of one. With a cheat at the table, that can only be a drop.

        A signer takes only a drop that it has signed. Anyone else prefers its own, and takes any but a cheat's.
        """
        if not self.cheats_at_table() and (ordinary := self.pool.whole_round()):
            return ordinary
        others = [] if self.is_signer else [key for key in self.pool.drops if key not in self.convictions]
        return next(filter(None, map(self.pool.whole_drop, [self.me, *others])), None)

    def advance(self, messages: Round) -> list[Step | SeatChange]:
        """Appends a round from the pool, or one that has passed the chain's check."""
        for message in messages:
            if message.body.signer == self.me and self.pool.answers.get(self.me) != message:
                self._notice_own(message)
        self.journal.append(self.chain.height, [message.raw for message in messages])
        steps = self.chain.apply(messages)
        if self.is_stale and not self.is_signer:
            self._set_stale(False)
        self._open_round()
        return steps

    def act(self, moves: Sequence[Move], bots: Sequence[Move], requests: Sequence[bytes], leaving: bool) -> Message:
        return self._sign(Act(*self._heading(self.chain.head), tuple(moves), tuple(bots), tuple(requests), leaving))

    def reveal(self) -> Message:
        """A reveal is the same bytes however often it is made, so even a stale folder can sign one."""
        committed = next(body for _, body in self.chain.last if body.signer == self.me)
        return self._sign(Reveal(*self._heading(self.chain.head), self.identity.secret(slot(committed))))

    def drop(self, roster: tuple[bytes, ...], closed: tuple[bytes, ...]) -> Message | None:
        """Signs a drop, unless the pool has it already."""
        place = drop_slot(self.chain.head, roster, closed)
        if place in self.pool.drops.get(self.me, ()):
            return None
        return self._sign(Drop(*self._heading(place), roster, closed))

    def trust_folder(self) -> None:
        """Clears the stale flag.

        After a drop that this node signed alone, no other copy of its save can have signed on this fork.
        """
        self._set_stale(False)

    def _heading(self, place: bytes) -> tuple[bytes, bytes, int, bytes, bytes, bytes]:
        chain = self.chain
        promise = commitment(chain.game, self.me, chain.height, self.identity.secret(place))
        return self.me, chain.game, chain.height, chain.head, chain.state, promise

    def _sign(self, body: Act | Reveal | Drop) -> Message:
        if self.has_answered and not isinstance(body, Drop):
            raise RuntimeError("this round is signed already")
        message = self.identity.seal("message", body)
        self.journal.remember(body.number, message.raw)
        self.pool.add(message)
        return message

    def _open_round(self) -> None:
        self.pool = Pool(self.chain)
        for message in recall_round(self.journal.signed(self.chain.height)):
            self.pool.add(message)

    def _notice_own(self, message: Message) -> None:
        body = message.body
        if body.signer == self.me and message.raw not in self.journal.signed(body.number):
            self.journal.remember(body.number, message.raw)
            self._set_stale(True)

    def _set_stale(self, is_stale: bool) -> None:
        if is_stale != self.is_stale:
            self.is_stale = is_stale
            self.journal.put("stale", bytes(is_stale))
