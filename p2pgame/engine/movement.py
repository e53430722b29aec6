"""Moving the active player, and what the square that they reach does."""

from typing import Final

from p2pgame.engine import rent, taxes
from p2pgame.engine.events import JailCause, Jailed, Moved
from p2pgame.engine.money import transfer
from p2pgame.engine.rules import SQUARES
from p2pgame.engine.state import BUY, CARD, END, State


def advance(game: State, steps: int, rent_factor: int = 1, throw_factor: int = 0) -> None:
    """Moves the active player, backwards if `steps` is negative, and deals with the square that they reach.

    The factors come from a card, and change any rent that is due there.
    """
    seat = game.active
    player = game.players[seat]
    origin = player.position
    player.position = square = (origin + steps) % SQUARES
    game.events.append(Moved(seat, origin, square))
    if origin + steps >= SQUARES:
        switches = game.switches
        twice = square == 0 and switches.double_salary
        transfer(game, None, seat, switches.salary * 2 if twice else switches.salary, "salary")

    owner = game.owner[square]
    if owner is None:
        if land := LANDINGS.get(game.board.kind[square]):
            land(game, square)
    elif owner != seat:
        rent.visit(game, square, owner, rent_factor, throw_factor)


def send_to_jail(game: State, cause: JailCause) -> None:
    player = game.players[game.active]
    player.position, player.jailed = game.board.jail, True
    game.step = END
    game.events.append(Jailed(game.active, cause))


def _offer_deed(game: State, square: int) -> None:
    if not (game.estates and any(square in estate.deeds for estate in game.estates)):
        game.choice = BUY


def _draw(game: State, square: int) -> None:
    # Once every card has been seen, the next one is known, so the range to draw from has the size 1.
    game.ask(CARD, (len(game.unseen[game.board.deck[square]]) or 1,))


def _park(game: State, square: int) -> None:
    if game.pot:
        transfer(game, None, game.active, game.pot, "pot", square)
        game.pot = game.switches.pot_start


def _go_to_jail(game: State, square: int) -> None:
    send_to_jail(game, "square")


LANDINGS: Final = {
    "street": _offer_deed,
    "station": _offer_deed,
    "utility": _offer_deed,
    "card": _draw,
    "tax": taxes.assess,
    "parking": _park,
    "go-to-jail": _go_to_jail,
}
