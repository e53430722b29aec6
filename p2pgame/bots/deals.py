"""Trades that bots propose, and what an offer would change."""

from collections.abc import Iterator
from itertools import permutations

from p2pgame.engine import Game, Leg, Offer, terms

Legs = tuple[Leg, ...]


def lacks_only(game: Game, square: int) -> int | None:
    """The player whose group this free street would complete."""
    board = game.board
    group = board.group[square]
    if group in board.street_groups:
        for seat, player in enumerate(game.players):
            if 0 < player.held[group] == len(board.members[group]) - 1:
                return seat
    return None


def shared_groups(game: Game, seat: int) -> dict[int, list[int]]:
    """For each other player, the groups of streets that the two hold all of between them."""
    shared: dict[int, list[int]] = {}
    held = game.players[seat].held
    for group in game.board.street_groups:
        size = len(game.board.members[group])
        if 0 < held[group] < size:
            for other, player in enumerate(game.players):
                if other != seat and held[group] + player.held[group] == size:
                    shared.setdefault(other, []).append(group)
    return shared


def hand_over(game: Game, group: int, giver: int, taker: int) -> Legs:
    return tuple([Leg("deed", giver, taker, n) for n in game.board.members[group] if game.owner[n] == giver])


def swaps(game: Game, seat: int) -> Iterator[tuple[int, Legs]]:
    """Each exchange of deeds that completes a group for this seat and one for a partner, with that partner."""
    for other, groups in shared_groups(game, seat).items():
        for mine, theirs in permutations(groups, 2):
            yield other, hand_over(game, mine, other, seat) + hand_over(game, theirs, seat, other)


def with_cash(game: Game, legs: Legs, payer: int, payee: int, amount: int) -> Legs:
    """A negative amount goes the other way. Rounding favours the payee."""
    amount = game.board.percent(amount, 100)
    if amount < 0:
        payer, payee, amount = payee, payer, -amount
    return (*legs, Leg("cash", payer, payee, amount)) if amount else legs


def list_gain(game: Game, legs: Legs, seat: int) -> int:
    """What the seat gains at list prices, less mortgages. A jail card is worth the bail."""
    return sum(((leg.taker == seat) - (leg.giver == seat)) * _list_value(game, leg) for leg in legs)


def cash_gain(legs: Legs, seat: int) -> int:
    return sum(((leg.taker == seat) - (leg.giver == seat)) * leg.value for leg in legs if leg.item == "cash")


def owners_after(game: Game, legs: Legs) -> list[int | None]:
    owner = game.owner[:]
    for leg in legs:
        if leg.item == "deed":
            owner[leg.value] = leg.taker
    return owner


def completed_for(game: Game, legs: Legs) -> list[int]:
    """The seat that gets it, for each group of streets that these legs make whole."""
    board, owner = game.board, owners_after(game, legs)
    takers = {board.group[leg.value]: leg.taker for leg in legs if leg.item == "deed"}
    return [
        taker
        for group, taker in takers.items()
        if group in board.street_groups and all(owner[square] == taker for square in board.members[group])
    ]


def breaks_group(game: Game, legs: Legs, seat: int) -> bool:
    whole = game.players[seat].whole_groups
    return any(leg.item == "deed" and game.board.group[leg.value] in whole for leg in legs)


def is_worth_making(game: Game, seat: int, other: int, legs: Legs) -> bool:
    """The offer is legal, could be accepted at once, and has not been turned down."""
    return (
        game.may_deal(seat)
        and game.may_deal(other)
        and terms(legs) not in game.players[seat].spurned
        and not game.refusal(seat, Offer(legs))
    )


def _list_value(game: Game, leg: Leg) -> int:
    if leg.item == "deed":
        return game.board.price[leg.value] - game.mortgaged[leg.value] * game.board.mortgage[leg.value]
    return leg.value if leg.item == "cash" else game.switches.bail
