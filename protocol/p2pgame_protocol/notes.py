"""Signed remarks that stay outside the log. They name the table, so they work in the lobby too."""

from typing import Annotated, TypeAlias

from msgspec import Meta

from p2pgame_protocol.keys import Authored, Signed, unseal
from p2pgame_protocol.wire import MAX_SEATS, Number, TableId, reader

MAX_CHAT = 400  # characters
MAX_HOLD = 10  # seconds

RawNote = Annotated[bytes, Meta(max_length=2048)]


class Remark(Authored, frozen=True):
    table: TableId
    serial: Annotated[int, Meta(ge=0, le=2**62)]  # only ever grows, so that a note cannot be played again
    number: Number  # the signer's height


class Chat(Remark, frozen=True, tag="chat"):
    speaker: Annotated[int, Meta(ge=0, lt=MAX_SEATS)]  # among those at the signer's keyboard
    text: Annotated[str, Meta(min_length=1, max_length=MAX_CHAT)]


class Hold(Remark, frozen=True, tag="hold"):
    """The signer will answer this round late, to give its player time for a claim."""

    seconds: Annotated[int, Meta(ge=1, le=MAX_HOLD)]


Note: TypeAlias = Signed[Chat | Hold]

_read = reader(Chat | Hold)


def read_note(raw: bytes) -> Note:
    return unseal(raw, "note", _read)
