"""Before the first turn: the throws for who begins, then any dealt deeds."""

from collections.abc import Sequence

from p2pgame.engine.contest import take_throw
from p2pgame.engine.deeds import set_owner
from p2pgame.engine.events import Dealt
from p2pgame.engine.state import Phase, State
from p2pgame.engine.turns import start_turn


def resolve_opening(game: State, values: Sequence[int]) -> None:
    if (first := take_throw(game, values)) is not None:
        game.active = first
        _deal_or_start(game)


def free_deeds(game: State) -> list[int]:
    """Returns the bank's deeds in board order. The value that is drawn for a deal is an index into this list."""
    return [square for square in game.board.deeds if game.owner[square] is None]


def resolve_deal(game: State, values: Sequence[int]) -> None:
    seat = (game.active + _dealt(game)) % len(game.players)
    square = free_deeds(game)[values[0]]
    game.events.append(Dealt(seat, square))
    set_owner(game, square, seat)
    _deal_or_start(game)


def _dealt(game: State) -> int:
    return len(game.board.deeds) - game.free_deeds


def _deal_or_start(game: State) -> None:
    if _dealt(game) < game.switches.dealt_deeds * len(game.players):
        game.ask(Phase.DEAL, (game.free_deeds,))
    else:
        start_turn(game, game.active)
