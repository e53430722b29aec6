"""The moves and events that are about the table, and not about the board. The engine knows nothing of them."""

from dataclasses import dataclass
from typing import TypeAlias

from msgspec import Struct

from p2pgame.engine import Action
from p2pgame_protocol.seating import Change


class BaseTableMove(Struct, frozen=True, array_like=True, forbid_unknown_fields=True, tag=str.lower):
    pass


class Away(BaseTableMove, frozen=True):
    """The player's own node plays the seat from now on. It still signs, so what it plays counts as the player's."""


class Back(BaseTableMove, frozen=True):
    pass


class Stop(BaseTableMove, frozen=True):
    """The last vote to finish among those who sign. It ends the game without the votes of the absent."""


TableMove: TypeAlias = Away | Back | Stop
AnyMove: TypeAlias = Action | TableMove


@dataclass(frozen=True, slots=True)
class SeatsChanged:
    """A key has stopped signing, or has begun to."""

    kind: Change
    players: tuple[int, ...]


@dataclass(frozen=True, slots=True)
class WentAway:
    player: int


@dataclass(frozen=True, slots=True)
class CameBack:
    player: int


@dataclass(frozen=True, slots=True)
class GameStopped:
    """The game has ended by a vote that these players were absent from. It takes the place of `GameEnded`."""

    winners: tuple[int, ...]
    players: tuple[int, ...]


TableEvent: TypeAlias = SeatsChanged | WentAway | CameBack | GameStopped
