"""The moves of the bot that `--autoplay` names, when nobody is watching them one by one."""

from collections.abc import Sequence

from p2pgame.bots import decide
from p2pgame.bots.bot import movers
from p2pgame.engine import End, Game, Refused, Roll
from p2pgame.record.adapter import EngineAdapter, read_move
from p2pgame.record.automatic import in_one_go
from p2pgame.record.table_moves import TableMove
from p2pgame_protocol.messages import MAX_MOVES, Move
from p2pgame_protocol.wire import Malformed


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


def roll_after(adapter: EngineAdapter, moves: Sequence[Move], seat: int, level: str) -> Move | None:
    """Returns an early roll, if these moves hand the turn to the seat and the bot would then roll at once.

    A turn then takes two rounds and not three. The moves are another node's, so they may be anything.
    """
    roll = adapter.early_roll(seat)
    if roll is None or any(move.seat != adapter.game.active for move in moves):
        return None
    game = adapter.game.copy()
    for move in moves:
        try:
            subject, action = read_move(move)
            if isinstance(action, TableMove) or subject != adapter.subject_in(game, move.seat, action):
                return None
            game.apply(move.seat, action)
        except (Malformed, Refused):
            return None
    if game.active == seat and _is_only_mover(game, seat) and decide(level, game, seat) == Roll():
        return roll
    return None


def _is_only_mover(game: Game, seat: int) -> bool:
    """A player with rent to claim counts as a mover, so a run of moves never takes a claim away."""
    return tuple(movers(game)) == (seat,) and not game.claims
