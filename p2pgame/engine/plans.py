"""What building or selling would cost and bring, worked out before the move is made."""

from typing import NamedTuple

from p2pgame.engine.actions import MAX_BUILDINGS, Build, BuildMany, SellMany
from p2pgame.engine.game import Game
from p2pgame.engine.refusals import Refused
from p2pgame.engine.several import even_move


class BuildingPlan(NamedTuple):
    """What a move would do to a group. `levels` and `rents` have an entry for each of its streets, by square."""

    action: Build | BuildMany | SellMany
    cost: int  # negative for a sale
    levels: dict[int, int]
    rents: dict[int, int]


def plan_buildings(game: Game, seat: int, square: int, count: int) -> BuildingPlan | Refused:
    """Plans `count` buildings on the square's group, or off it if `count` is negative. The game is not changed."""
    if not 0 < abs(count) <= MAX_BUILDINGS:
        raise ValueError(f"a move is of 1 to {MAX_BUILDINGS} buildings, not {abs(count)}")
    action = even_move(game, square, count)
    if refused := game.refusal(seat, action):
        return refused
    after = game.copy()
    after.apply(seat, action)
    streets = game.board.members[game.board.group[square]]
    return BuildingPlan(
        action,
        cost=game.players[seat].cash - after.players[seat].cash,
        levels={street: after.level[street] for street in streets},
        rents={street: after.rent(street, 0) for street in streets},
    )
