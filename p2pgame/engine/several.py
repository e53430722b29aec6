"""Several buildings in one move. Each is checked and made as a move of its own would be, and it is all or none."""

from p2pgame.engine import buildings
from p2pgame.engine.actions import Build, BuildMany, Sell, SellMany
from p2pgame.engine.board import NO_GROUP
from p2pgame.engine.deeds import check_owner
from p2pgame.engine.refusals import Code, Refused
from p2pgame.engine.state import State


def even_move(game: State, square: int, count: int) -> Build | BuildMany | SellMany:
    """Returns the move that puts `count` buildings evenly on the square's group. It need not be legal.

    A negative count sells. Where streets are level, the one named is built on first, and then the last on the board.
    """
    if count < 0:
        return SellMany(square, -count)
    group = game.board.group[square]
    streets = (square,) if group == NO_GROUP else game.board.members[group]
    levels = {street: game.level[street] for street in (square, *reversed(streets))}
    squares = []
    for _ in range(count):
        lowest = min(levels, key=levels.__getitem__)
        levels[lowest] += 1
        squares.append(lowest)
    return Build(squares[0]) if count == 1 else BuildMany(tuple(squares))


def check_build_many(game: State, seat: int, action: BuildMany) -> Refused | None:
    """Cash is looked at last, so that a player who lacks it is told the price of all the buildings."""
    trial, total = game.copy(), 0
    for square in action.squares:
        refused = buildings.check_build(trial, seat, Build(square))
        if refused and refused.code is not Code.NOT_ENOUGH_CASH:
            return refused
        total += game.board.cost[square][trial.level[square] + 1]
        buildings.build(trial, seat, Build(square))
    if total > game.players[seat].cash:
        return Refused(Code.NOT_ENOUGH_CASH, player=seat, amount=total)
    return None


def build_many(game: State, seat: int, action: BuildMany) -> None:
    for square in action.squares:
        buildings.build(game, seat, Build(square))


def check_sell_many(game: State, seat: int, action: SellMany) -> Refused | None:
    """A sale can take more than one building, as when the bank is short of houses. The count must still come out."""
    if refused := check_owner(game, seat, action.square):
        return refused
    group = game.board.group[action.square]
    standing = game.built[group]
    if not standing:
        return Refused(Code.NO_BUILDINGS, square=action.square)
    if action.count > standing:
        return Refused(Code.TOO_FEW_BUILDINGS, square=action.square, amount=standing)
    trial, sold = game.copy(), 0
    while sold < action.count:
        sale = _next_sale(trial, action.square)
        if refused := buildings.check_sell(trial, seat, sale):
            return refused
        buildings.sell(trial, seat, sale)
        sold = standing - trial.built[group]
    if sold > action.count:
        return Refused(Code.SALE_TAKES_MORE, square=action.square, amount=sold)
    return None


def sell_many(game: State, seat: int, action: SellMany) -> None:
    group = game.board.group[action.square]
    to_remain = game.built[group] - action.count
    while game.built[group] > to_remain:
        buildings.sell(game, seat, _next_sale(game, action.square))


def _next_sale(game: State, named: int) -> Sell:
    """Sells from the most built street. Among equals it is the one named, or else the first on the board."""
    streets = (named, *game.board.members[game.board.group[named]])
    return Sell(max(streets, key=game.level.__getitem__))
