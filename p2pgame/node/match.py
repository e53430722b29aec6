"""The engine, in the shape that the protocol drives."""

from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

import msgpack

from p2pgame.engine import Accept, Action, BadRules, Event, Game, Offer, Refused, Resign
from p2pgame.node.notices import Hindered, Hindrance
from p2pgame.node.setup import read_setup
from p2pgame_protocol.chain import Chain
from p2pgame_protocol.charter import game_id, read_charter
from p2pgame_protocol.messages import Move
from p2pgame_protocol.wire import Malformed, pack, reader

NOT_FOR_STAND_INS = (Offer, Accept, Resign)

_read = reader(tuple[int, Action])


class Played(NamedTuple):
    """A move's place came."""

    move: Move
    refusal: Refused | Hindered | None


Step: TypeAlias = Played | Event


def read_move(move: Move) -> tuple[int, Action]:
    """What the move answers, and the action."""
    found: tuple[int, Action] = _read(move.data)
    return found


class Match:
    def __init__(self, game: Game) -> None:
        self.game = game

    def move(self, seat: int, action: Action, subject: int | None = None) -> Move:
        return Move(seat, pack((self.game.subject(seat, action) if subject is None else subject, action)))

    def refusal(self, move: Move) -> Refused | Hindered | None:
        try:
            return self.game.refusal(move.seat, self._action(move, stand_in=False))
        except (Refused, Hindered) as refusal:
            return refusal

    def play(self, move: Move, *, stand_in: bool) -> Sequence[Step]:
        try:
            return [Played(move, None), *self.game.apply(move.seat, self._action(move, stand_in=stand_in))]
        except (Refused, Hindered) as refusal:
            return [Played(move, refusal)]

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
            raise Hindered(Hindrance.CHANGED) from None
        if stand_in and isinstance(action, NOT_FOR_STAND_INS):
            raise Hindered(Hindrance.AWAY)
        if subject != self.game.subject(move.seat, action):
            raise self.game.refusal(move.seat, action) or Hindered(Hindrance.CHANGED)
        return action


class Founding:
    """A charter, read and checked, from which the game can be started any number of times."""

    def __init__(self, raw: bytes) -> None:
        self.raw = raw
        self.id = game_id(raw)
        self.charter = read_charter(raw)
        self.setup = read_setup(self.charter.setup)
        try:
            self.setup.rules.check_players(len(self.charter.seats))
        except BadRules:
            raise Malformed("the rules cannot be played by this many") from None

    def new_chain(self) -> Chain[Step]:
        return Chain(self.id, self.charter, Match(Game(self.setup.rules, len(self.charter.seats))))
