"""One node's copy of the log. It gathers messages, signs its own exactly once, and keeps both in a journal."""

from collections.abc import Callable, Container, Iterator, Sequence
from typing import Generic, NamedTuple

from p2pgame_protocol.acceptance import RawAcceptance
from p2pgame_protocol.chain import Chain, Step
from p2pgame_protocol.chance import commitment
from p2pgame_protocol.journal import Journal
from p2pgame_protocol.keys import Identity
from p2pgame_protocol.messages import Act, Drop, Message, Move, Reveal, Round, drop_slot, recall_round, slot
from p2pgame_protocol.pool import Pool
from p2pgame_protocol.proofs import Conviction, Proof, false_reveal, judge, signed_twice
from p2pgame_protocol.replay import Diverged, replay
from p2pgame_protocol.seating import SeatChange
from p2pgame_protocol.wire import MAX_OWNERS, MAX_SEATS, pack, reader

MAX_CONVICTIONS = MAX_OWNERS + MAX_SEATS  # Those of the owners, and some of keys that are seated on other forks.

_read_proofs = reader(list[Proof])
_read_acceptances = reader(list[RawAcceptance])


def saved_proofs(journal: Journal) -> list[Proof]:
    proofs: list[Proof] = _read_proofs(journal.get("proofs") or pack([]))
    return proofs


def saved_acceptances(journal: Journal) -> list[bytes]:
    acceptances: list[bytes] = _read_acceptances(journal.get("acceptances") or pack([]))
    return acceptances


class ActionContent(NamedTuple):
    """What an action says, beside where it stands."""

    moves: Sequence[Move] = ()
    bots: Sequence[Move] = ()
    requests: Sequence[bytes] = ()
    leaving: bool = False
    hand_over: bytes | None = None


class NextRound(Generic[Step]):
    """The round after a chain's head: the messages that are held for it, and the signing of this node's own.

    It begins with whatever this node has signed for that head before, so it never signs a second body for a slot.
    """

    def __init__(self, identity: Identity, journal: Journal, chain: Chain[Step]) -> None:
        self.pool = Pool(chain)
        self._identity = identity
        self._me = identity.key
        self._journal = journal
        self._chain = chain
        self.secret_is_spent = False
        if stored := journal.signed(chain.height):
            self._take_stored(recall_round(stored))

    @property
    def has_answered(self) -> bool:
        return self.pool.has_answer_from(self._me)

    def act(self, content: ActionContent, bots_version: int) -> Message:
        moves, bots, requests, leaving, hand_over = content
        heading = self._heading(self._chain.head)
        return self._sign(Act(*heading, tuple(moves), tuple(bots), tuple(requests), leaving, bots_version, hand_over))

    def reveal(self) -> Message | None:
        """A reveal is the same bytes however often it is made, so even a stale folder can sign one.

        There is none for a secret that is spent. Only a drop can then follow.
        """
        if self.secret_is_spent:
            return None
        return self._sign(Reveal(*self._heading(self._chain.head), self._secret()))

    def drop(self, roster: tuple[bytes, ...], closed: tuple[bytes, ...]) -> Message | None:
        """Signs a drop, unless the pool has it already."""
        place = drop_slot(self._chain.head, roster, closed)
        if place in self.pool.drops.get(self._me, ()):
            return None
        return self._sign(Drop(*self._heading(place), roster, closed))

    def _take_stored(self, stored: Round) -> None:
        chain = self._chain
        for message in stored:
            self.pool.add(message)
        # Someone who signs the round before twice can ask for one secret under two heads, and knows it the second time.
        shown = [body.secret for _, body in stored if isinstance(body, Reveal) and body.parent != chain.head]
        is_shared_draw = chain.is_drawing and self._me in chain.seating.signers and len(chain.seating.signers) > 1
        self.secret_is_spent = bool(shown) and is_shared_draw and not self.has_answered and self._secret() in shown

    def _secret(self) -> bytes:
        """Returns the secret that this node committed to in the last round."""
        committed = next(body for _, body in self._chain.last if body.signer == self._me)
        return self._identity.secret(slot(committed))

    def _heading(self, place: bytes) -> tuple[bytes, bytes, int, bytes, bytes, bytes]:
        chain = self._chain
        promise = commitment(chain.game, self._me, chain.height, self._identity.secret(place))
        return self._me, chain.game, chain.height, chain.head, chain.state, promise

    def _sign(self, body: Act | Reveal | Drop) -> Message:
        if self.has_answered and not isinstance(body, Drop):
            raise RuntimeError("this round is signed already")
        message = self._identity.seal("message", body)
        self._journal.remember(body.number, message.raw)
        self.pool.add(message)
        return message


class Replica(Generic[Step]):
    """Nothing that a replica returns may be sent or shown before its journal is committed."""

    chain: Chain[Step]
    next_round: NextRound[Step]
    pool: Pool  # That of the next round.
    is_signer: bool

    def __init__(self, identity: Identity, journal: Journal) -> None:
        self.identity = identity
        self.me = identity.key
        self.journal = journal
        self.is_stale = bool(journal.get("stale"))  # Others hold a message by this key that the journal lacked.
        self.convictions: dict[bytes, Conviction] = {}
        self._last_raws: list[bytes] = []
        self._given_up: Round = ()  # The messages of the abandoned rounds with the next round's number.

    def load(self, chain: Chain[Step]) -> Iterator[list[Step | SeatChange]]:
        """Replays the journal on a new chain, and yields what happened in each round. Raises Diverged."""
        self.chain = chain
        yield from replay(chain, self.journal.rounds())
        own = recall_round(self.journal.signed(chain.height))  # These are the only word on the last round's effect.
        signed_states = {body.state for _, body in own if body.parent == chain.head}
        if signed_states and chain.state not in signed_states:
            raise Diverged(chain.height)
        for proof in saved_proofs(self.journal):
            conviction = judge(chain.game, proof)
            self.convictions[conviction.key] = conviction
        self._open_round()

    @property
    def has_answered(self) -> bool:
        return self.pool.has_answer_from(self.me)

    def holds(self, raw: bytes) -> bool:
        """Says whether a message is known already, so that its signature need not be checked."""
        return raw in self.pool.raws or raw in self._last_raws

    def receive(self, message: Message) -> bool:
        """Takes a message with a good signature. Says whether it is a new one for the next round."""
        body, chain = message.body, self.chain
        if not chain.has(body.number, body.parent):
            return False
        if body.signer == self.me:
            self._notice_own(message)
        if body.number < chain.height:
            self._look_for_double(message, recall_round(next(self.journal.rounds(body.number))))
            return False
        if self._given_up or self.pool.has_heard_from(body.signer):
            self._look_for_double(message, (*self.pool, *self._given_up))
        is_new = not chain.is_over and self.pool.add(message)
        if is_new and body.signer in self.pool.faulty and (proof := false_reveal(message, chain.last)):
            self.convict(proof)
        return is_new

    def convict(self, proof: Proof, suspects: Container[bytes] = ()) -> None:
        """Keeps the first proof against each owner, and each of the suspects. Raises Malformed if it proves nothing.

        A cheat can make any number of keys on forks of its own. So the oldest proof against such a key makes room.
        """
        conviction = judge(self.chain.game, proof)
        key, owners = conviction.key, self.chain.seating.owners
        if key in self.convictions or not (key in owners or key in suspects):
            return
        if len(self.convictions) >= MAX_CONVICTIONS:
            del self.convictions[next(known for known in self.convictions if known not in owners)]
        self.convictions[key] = conviction
        self.journal.put("proofs", pack([known.proof for known in self.convictions.values()]))

    def cheats_at_table(self) -> set[bytes]:
        return self.convictions.keys() & self.chain.seating.signers

    def complete(self, may_follow: Callable[[Round], bool]) -> Round | None:
        """Returns the next round, if the pool has all of one that this node may take.

        With a cheat at the table, that can only be a drop. This node's own drop comes before anyone else's.
        """
        ordinary = self.pool.whole_round()
        if ordinary and not self.cheats_at_table() and may_follow(ordinary):
            return ordinary
        if not self.pool.drops:
            return None
        for key in sorted(self.pool.drops, key=lambda key: key != self.me):
            if (drop := self.pool.whole_drop(key)) and may_follow(drop):
                return drop
        return None

    def advance(self, messages: Round) -> list[Step | SeatChange]:
        """Appends a round from the pool, or one that has passed the chain's check."""
        for message in messages:
            if message.body.signer == self.me and self.pool.answers.get(self.me) != message:
                self._notice_own(message)
            if self._given_up:
                self._look_for_double(message, self._given_up)
        self.journal.append(self.chain.height, [message.raw for message in messages])
        steps = self.chain.apply(messages)
        self._open_round()
        if self.is_stale and not self.is_signer:
            self._set_stale(False)
        return steps

    def trust_folder(self) -> None:
        """Clears the stale flag.

        After a drop that this node signed alone, no other copy of its save can have signed on this fork.
        """
        self._set_stale(False)

    def _open_round(self) -> None:
        """Begins the next round.

        If this node has been at this head before, it sends the message that it stored then, whose secret may be
        known by now. Someone who signed a new message beside it could choose the draw. So the rounds that were given
        up are kept at hand, as evidence that they have signed twice.
        """
        self.next_round = NextRound(self.identity, self.journal, self.chain)
        self.pool = self.next_round.pool
        self.is_signer = self.me in self.chain.seating.signers
        self._last_raws = [message.raw for message in self.chain.last]
        given_up = self.journal.abandoned(self.chain.height)
        self._given_up = recall_round(given_up) if given_up else ()

    def _look_for_double(self, message: Message, others: Round) -> None:
        if message.body.game == self.chain.game and (proof := signed_twice(message, others)):
            self.convict(proof)

    def _notice_own(self, message: Message) -> None:
        body = message.body
        if message.raw not in self.journal.signed(body.number):
            self.journal.remember(body.number, message.raw)
            self._set_stale(True)

    def _set_stale(self, is_stale: bool) -> None:
        if is_stale != self.is_stale:
            self.is_stale = is_stale
            self.journal.put("stale", bytes(is_stale))
