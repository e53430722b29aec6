"""The lines of a scenario that arrange a position, without playing to it."""

from bisect import insort

from p2pgame.engine import CASTLE, Game, Phase, deeds, turns
from p2pgame.engine.rules import JailFree
from p2pgame.scenario.table import Table, mismatch, split


def cash(table: Table, text: str) -> None:
    name, amount = split(text)
    table.game.players[_playing(table, name)].cash = table.number(amount)


def put(table: Table, text: str) -> None:
    name, square = split(text)
    _place(table, name, table.square(square), jailed=False)


def jail(table: Table, name: str) -> None:
    _place(table, name, table.game.board.jail, jailed=True)


def jailcard(table: Table, name: str) -> None:
    player = table.game.players[_playing(table, name)]
    if (card := _take_jail_card(table)) is None:
        raise mismatch("a jail card that has not been drawn", "none")
    player.jail_cards += (card,)


def release_jail_card(table: Table, wanted: str) -> None:
    """Lets a `draw` line have a jail card that a `jailcard` line took, by giving that player another one instead."""
    game = table.game
    deck = game.board.deck[game.players[game.active].position]
    for player in game.players:
        for card in player.jail_cards:
            is_wanted = card[0] == deck and game.rules.decks[deck].cards[card[1]].id == wanted
            if is_wanted and card in table.lent and (other := _take_jail_card(table)):
                player.jail_cards = tuple(other if held == card else held for held in player.jail_cards)
                table.lent.remove(card)
                insort(game.unseen[deck], card[1])


def give(table: Table, text: str) -> None:
    name, squares = split(text)
    seat = _playing(table, name)
    for square in _deeds(table, squares):
        deeds.set_owner(table.game, square, seat)
        _call_off_sale(table.game, square)


def mortgaged(table: Table, text: str) -> None:
    for square in _deeds(table, text):
        if table.game.level[square]:
            raise mismatch("a deed without buildings", f"level {table.game.level[square]}")
        deeds.set_mortgaged(table.game, square, True)


def level(table: Table, text: str) -> None:
    game = table.game
    street, _, number = text.rpartition(" ")
    square, wanted = table.deed(street), table.number(number)
    if wanted > CASTLE:
        raise mismatch(f"a level from 0 to {CASTLE}", wanted)
    if wanted and (square not in game.board.streets or game.mortgaged[square]):
        raise mismatch("a street without a mortgage", game.rules.squares[square].name)
    deeds.set_pledged(game, square, False)
    deeds.set_level(game, square, wanted)
    game.built_now = tuple(built for built in game.built_now if built[0] != square)
    if min(game.houses, game.hotels, game.castles) < 0:
        raise mismatch("the buildings in the bank's stock", "too few")


def _take_jail_card(table: Table) -> tuple[int, int] | None:
    for deck, unseen in enumerate(table.game.unseen):
        for index in unseen:
            if isinstance(table.rules.decks[deck].cards[index], JailFree):
                unseen.remove(index)
                table.lent.append((deck, index))
                return deck, index
    return None


def _playing(table: Table, name: str) -> int:
    game, seat = table.game, table.seat(name)
    if game.players[seat].out:
        raise mismatch(f"{name} in the game", "out")
    return seat


def _place(table: Table, name: str, square: int, jailed: bool) -> None:
    """Puts a player on a square, and drops any purchase, draw or throw that their old square was waiting for."""
    game, seat = table.game, _playing(table, name)
    player = game.players[seat]
    moved = square != player.position
    player.position, player.jailed, player.misses = square, jailed, 0
    if moved and seat == game.active and (game.choice is Phase.BUY or game.phase in (Phase.CARD, Phase.UTILITY)):
        game.choice, game.chance, game.throw_factor = None, (), 0
        turns.settle(game)


def _call_off_sale(game: Game, square: int) -> None:
    """A deed that has been given away is no longer on offer, at auction, or waiting for one."""
    game.estates = tuple(
        estate._replace(deeds=rest)
        for estate in game.estates
        if (rest := tuple(deed for deed in estate.deeds if deed != square))
    )
    if game.auction and game.auction.square == square:
        game.auction, game.contest, game.chance = None, None, ()
        turns.settle(game)
    elif game.choice is Phase.BUY and game.players[game.active].position == square:
        game.choice = None
        turns.settle(game)


def _deeds(table: Table, text: str) -> list[int]:
    return [table.deed(word) for word in text.replace(",", " ").split() or [""]]


SET_UP = {line.__name__: line for line in (cash, put, jail, jailcard, give, mortgaged, level)}
