"""A player's signed word that they accept a head, and so the rounds before it that were played without them."""

from typing import Annotated

from msgspec import Meta

from p2pgame_protocol.keys import Authored, Signed, unseal
from p2pgame_protocol.wire import Hash, Number, reader

RawAcceptance = Annotated[bytes, Meta(max_length=256)]


class Acceptance(Authored, frozen=True):
    game: Hash
    height: Number
    head: Hash


_read = reader(Acceptance)


def read_acceptance(raw: bytes) -> Signed[Acceptance]:
    return unseal(raw, "acceptance", _read)
