"""The moves of the bot that `--autoplay` names, when nobody is watching them one by one."""

from p2pgame.bots import decide
from p2pgame.bots.bot import movers
from p2pgame.engine import End, Game, Roll
from p2pgame.record.adapter import EngineAdapter
from p2pgame.record.automatic import in_one_go
from p2pgame_protocol.messages import MAX_MOVES, Move


def moves_in_a_row(adapter: EngineAdapter, seat: int, level: str) -> list[Move]:
    """Returns the bot's next move, and those that it would make after it before a draw or anyone else's move.

    They all go into one message, so that buying a deed and ending the turn take one round and not two.
    """
    game = adapter.game
    moves: list[Move] = []
    while action := in_one_go(game, seat, lambda state: decide(level, state, seat)):
        moves.append(adapter.move(seat, action, adapter.subject_in(game, seat, action)))
        if isinstance(action, (Roll, End)) or len(moves) == MAX_MOVES or not _is_only_mover(game, seat):
            break
        game = game.copy()
        game.apply(seat, action)
        if not _is_only_mover(game, seat):
            break
    return moves


def _is_only_mover(game: Game, seat: int) -> bool:
    """A player with rent to claim counts as a mover, so a run of moves never takes a claim away."""
    return tuple(movers(game)) == (seat,) and not game.claims
