"""The ways out of jail."""

from p2pgame.engine.actions import Bail, UseCard
from p2pgame.engine.events import Freed, Release, StayedInJail
from p2pgame.engine.money import charge, check_cash, transfer
from p2pgame.engine.movement import advance
from p2pgame.engine.refusals import Code, Refused
from p2pgame.engine.state import END, State

MAX_MISSES = 3


def check_bail(game: State, seat: int, action: Bail) -> Refused | None:
    return _check_may_leave(game, seat) or check_cash(game, seat, game.switches.bail)


def bail(game: State, seat: int, action: Bail) -> None:
    transfer(game, seat, None, game.switches.bail, "bail")
    _free(game, "bail")


def check_card(game: State, seat: int, action: UseCard) -> Refused | None:
    if refused := _check_may_leave(game, seat):
        return refused
    if not game.players[seat].jail_cards:
        return Refused(Code.NO_JAIL_CARD, player=seat)
    return None


def use_card(game: State, seat: int, action: UseCard) -> None:
    return_card(game, seat)
    _free(game, "card")


def return_card(game: State, seat: int) -> None:
    """Puts the player's oldest jail card at the bottom of its deck."""
    player = game.players[seat]
    (deck, card), player.jail_cards = player.jail_cards[0], player.jail_cards[1:]
    game.used[deck].append(card)


def try_for_double(game: State, double: bool) -> None:
    player = game.players[game.active]
    game.step = END
    if double:
        leave_by_throw(game, "double")
        return
    player.misses += 1
    if player.misses < MAX_MISSES:
        game.events.append(StayedInJail(game.active, player.misses))
    elif charge(game, game.active, None, game.switches.bail, "bail"):
        leave_by_throw(game, "bail")


def leave_by_throw(game: State, cause: Release) -> None:
    _free(game, cause)
    advance(game, game.throw)


def _check_may_leave(game: State, seat: int) -> Refused | None:
    if not game.players[seat].jailed:
        return Refused(Code.NOT_IN_JAIL)
    if game.step is END:
        return Refused(Code.ALREADY_ROLLED)
    return None


def _free(game: State, cause: Release) -> None:
    player = game.players[game.active]
    player.jailed, player.misses = False, 0
    game.events.append(Freed(game.active, cause))
