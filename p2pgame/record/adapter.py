"""Adapts the engine to the protocol, which knows a move only as bytes and a game only as a `Machine`."""

from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

import msgpack

from p2pgame.engine import Accept, Action, Event, Game, Offer, Refused, Resign
from p2pgame.errors import TableCode, TableError
from p2pgame_protocol.messages import Move
from p2pgame_protocol.wire import Malformed, pack, reader

NOT_FOR_STAND_INS = (Offer, Accept, Resign)

_read = reader(tuple[int, Action])


class Played(NamedTuple):
    """A move was reached in its round, and was either applied or refused."""

    move: Move
    refusal: Refused | TableError | None


Step: TypeAlias = Played | Event


def read_move(move: Move) -> tuple[int, Action]:
    """Returns the move's subject and its action. Raises Malformed."""
    found: tuple[int, Action] = _read(move.data)
    return found


class EngineAdapter:
    """The protocol's `Machine` for this game.

    A move carries a subject beside its action: the number of the roll, offer, debt or auction that it answers. A move
    that arrives late is then refused, and cannot answer something that its player never saw.
    """

    def __init__(self, game: Game) -> None:
        self.game = game

    def move(self, seat: int, action: Action, subject: int | None = None) -> Move:
        """Encodes an action. Without a subject, it answers whatever is open now."""
        if subject is None:
            subject = self.game.subject(seat, action)
        return Move(seat, pack((subject, action)))

    def refusal(self, move: Move) -> Refused | TableError | None:
        """Says why a player's move would do nothing now, or returns None if it is legal."""
        try:
            return self.game.refusal(move.seat, self._action(move, stand_in=False))
        except (Refused, TableError) as refusal:
            return refusal

    def play(self, move: Move, *, stand_in: bool) -> Sequence[Step]:
        try:
            events = self.game.apply(move.seat, self._action(move, stand_in=stand_in))
        except (Refused, TableError) as refusal:
            return [Played(move, refusal)]
        return [Played(move, None), *events]

    def chance(self) -> Sequence[int]:
        return self.game.chance

    def resolve(self, values: Sequence[int]) -> Sequence[Step]:
        return self.game.resolve(tuple(values))

    def is_over(self) -> bool:
        return bool(self.game.winners)

    def in_game(self, seat: int) -> bool:
        return not self.game.players[seat].out

    def active(self) -> int:
        return self.game.active

    def encode(self) -> bytes:
        return msgpack.packb(self.game.snapshot())

    def _action(self, move: Move, *, stand_in: bool) -> Action:
        try:
            subject, action = read_move(move)
        except Malformed:
            raise TableError(TableCode.CHANGED) from None
        if stand_in and isinstance(action, NOT_FOR_STAND_INS):
            raise TableError(TableCode.AWAY)
        if subject != self.game.subject(move.seat, action):
            raise self.game.refusal(move.seat, action) or TableError(TableCode.CHANGED)
        return action
