"""The first record of a game: its rules and its seats. Its hash is the game's id, so every message signs it."""

from typing import Annotated

from msgspec import Meta

from p2pgame_protocol.keys import check_key
from p2pgame_protocol.wire import MAX_SEATS, Key, Malformed, Name, Packed, TableId, digest, reader

MAX_SETUP = 132 * 1024

SetupBytes = Annotated[bytes, Meta(max_length=MAX_SETUP)]


class Seat(Packed, frozen=True):
    """A person's seat has a key, and a bot's seat has a level."""

    name: Name
    key: Key | None
    bot: Name | None


class Charter(Packed, frozen=True):
    table: TableId
    setup: SetupBytes  # the game's own business
    seats: Annotated[tuple[Seat, ...], Meta(min_length=2, max_length=MAX_SEATS)]


_read = reader(Charter)


def read_charter(raw: bytes) -> Charter:
    charter: Charter = _read(raw)
    for seat in charter.seats:
        if (seat.key is None) == (seat.bot is None):
            raise Malformed("a seat must have either a key or a bot")
        if seat.key:
            check_key(seat.key)
    if not any(seat.key for seat in charter.seats):
        raise Malformed("nobody signs for the game")
    return charter


def game_id(raw_charter: bytes) -> bytes:
    return digest("game", raw_charter)
