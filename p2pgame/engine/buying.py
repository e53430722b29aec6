"""Buying a free deed at its list price, or declining it."""

from p2pgame.engine.actions import Buy, Decline
from p2pgame.engine.auctions import open_auction
from p2pgame.engine.deeds import check_owner, set_owner
from p2pgame.engine.events import Bought, Declined
from p2pgame.engine.money import check_cash, transfer
from p2pgame.engine.refusals import Code, Refused
from p2pgame.engine.state import BUY, State


def check_buy(game: State, seat: int, action: Buy) -> Refused | None:
    square, here = action.square, game.players[seat].position
    if game.choice:
        if game.choice is not BUY or square not in (None, here):
            return Refused(Code.CHOICE_OPEN, player=seat, square=here)
        return check_cash(game, seat, game.board.price[here])
    if square is None:
        return Refused(Code.NOTHING_TO_BUY)
    if refused := check_owner(game, None, square):
        return refused
    if game.switches.buy_anywhere == "never":
        if square == here:
            return Refused(Code.NOTHING_TO_BUY)
        return Refused(Code.NOT_LANDED_THERE, square=square)
    if game.switches.buy_anywhere == "once" and game.bought_afar:
        return Refused(Code.ALREADY_BOUGHT)
    if not game.may_deal(seat):
        return Refused(Code.IN_JAIL, player=seat)
    return check_cash(game, seat, game.board.price[square])


def buy(game: State, seat: int, action: Buy) -> None:
    square = game.players[seat].position if action.square is None else action.square
    if game.choice:
        game.choice = None
    else:
        game.bought_afar = True
    price = game.board.price[square]
    game.events.append(Bought(seat, square, price))
    transfer(game, seat, None, price, "purchase", square)
    set_owner(game, square, seat)


def check_decline(game: State, seat: int, action: Decline) -> Refused | None:
    return None if game.choice is BUY else Refused(Code.NOTHING_TO_BUY)


def decline(game: State, seat: int, action: Decline) -> None:
    square = game.players[seat].position
    game.choice = None
    game.events.append(Declined(seat, square))
    if game.switches.auctions:
        open_auction(game, square, of_estate=False)
