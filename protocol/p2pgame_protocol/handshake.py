"""What the two ends of a link say once TLS has shown the listener's key: a Greeting, an Answer, and a nonce."""

from typing import Annotated

import msgspec
from msgspec import Meta

from p2pgame_protocol.keys import SIGNATURE_SIZE, Identity, check_signature
from p2pgame_protocol.wire import Hash, Key, Malformed, Packed, TableId, digest, pack, reader

Count = Annotated[int, Meta(ge=0, lt=2**32)]
Port = Annotated[int, Meta(ge=0, le=65535)]


class Version(msgspec.Struct, frozen=True):
    """The first frame from each end. Every release must be able to read it, so it is a map that may gain keys."""

    protocol: Count
    bots: Count
    release: Annotated[str, Meta(pattern=r"^[0-9a-z.+]{1,32}\Z")]

    @property
    def level(self) -> tuple[int, int]:
        """Nodes play together when this is equal. Otherwise the lower one must update."""
        return self.protocol, self.bots


class Greeting(Packed, frozen=True):
    table: TableId
    challenge: Hash  # commits to the listener's nonce
    info: bytes  # What anyone may know of the table.


class Answer(Packed, frozen=True):
    key: Key
    nonce: Hash
    port: Port  # where the dialer listens
    signature: Annotated[bytes, Meta(min_length=SIGNATURE_SIZE, max_length=SIGNATURE_SIZE)]


read_version = reader(Version)
read_greeting = reader(Greeting)
read_answer = reader(Answer)


def greet(table: bytes, nonce: bytes, info: bytes) -> Greeting:
    return Greeting(table, digest("challenge", nonce), info)


def answer(identity: Identity, listener: bytes, greeting: Greeting, nonce: bytes, port: int) -> Answer:
    return Answer(
        identity.key, nonce, port, identity.sign("link", _transcript(listener, greeting, identity.key, nonce))
    )


def check_answer(listener: bytes, greeting: Greeting, reply: Answer) -> None:
    check_signature(reply.key, "link", _transcript(listener, greeting, reply.key, reply.nonce), reply.signature)


def check_code(listener: bytes, greeting: Greeting, reply: Answer, opening: bytes) -> str:
    """Four digits that are the same at both ends unless someone is in between. Neither end can choose them."""
    if digest("challenge", opening) != greeting.challenge:
        raise Malformed("the listener's nonce does not open its challenge")
    code = digest("code", _transcript(listener, greeting, reply.key, reply.nonce), opening)
    return f"{int.from_bytes(code[:8], 'big') % 10_000:04}"


def _transcript(listener: bytes, greeting: Greeting, dialer: bytes, nonce: bytes) -> bytes:
    return pack((greeting.table, listener, dialer, greeting.challenge, nonce))
