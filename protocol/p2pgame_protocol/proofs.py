"""Evidence of cheating. A proof holds only signed messages, and can be checked without the log."""

from collections.abc import Iterable
from enum import StrEnum
from typing import Annotated, NamedTuple

from msgspec import Meta

from p2pgame_protocol.chance import commitment
from p2pgame_protocol.messages import Message, RawMessage, Reveal, Round, read_message, round_hash, slot
from p2pgame_protocol.wire import MAX_SEATS, Malformed, Packed, reader


class Offence(StrEnum):
    SIGNED_TWICE = "signed-twice"
    FALSE_REVEAL = "false-reveal"


class Proof(Packed, frozen=True):
    """The offending message, then the other one for its slot, or the whole round that holds its commitment."""

    offence: Offence
    messages: Annotated[tuple[RawMessage, ...], Meta(min_length=2, max_length=1 + MAX_SEATS)]


class Conviction(NamedTuple):
    key: bytes
    number: int
    proof: Proof


read_proof = reader(Proof)


def signed_twice(message: Message, others: Iterable[Message]) -> Proof | None:
    for other in others:
        same_place = other.body.signer == message.body.signer and slot(other.body) == slot(message.body)
        if same_place and other.content != message.content:
            return Proof(Offence.SIGNED_TWICE, (message.raw, other.raw))
    return None


def false_reveal(message: Message, parent: Round) -> Proof | None:
    reveal = message.body
    raws = [other.raw for other in parent]
    if not isinstance(reveal, Reveal) or reveal.parent != round_hash(raws):
        return None
    own = [body for _, body in parent if body.signer == reveal.signer]
    if len(own) == 1 and own[0].commitment != commitment(reveal.game, reveal.signer, own[0].number, reveal.secret):
        return Proof(Offence.FALSE_REVEAL, (message.raw, *raws))
    return None


def judge(game: bytes, proof: Proof) -> Conviction:
    """Raises Malformed unless the proof shows its offence in this game."""
    accused, *rest = messages = [read_message(raw) for raw in proof.messages]
    find = signed_twice if proof.offence is Offence.SIGNED_TWICE else false_reveal
    if any(message.body.game != game for message in messages) or find(accused, tuple(rest)) != proof:
        raise Malformed("a proof does not show what it claims")
    return Conviction(accused.body.signer, accused.body.number, proof)
