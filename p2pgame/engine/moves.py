"""Which action is legal when. Validation, prompts and bots all get their answer from here."""

from collections.abc import Callable, Iterator
from typing import Any, Final

from msgspec import Struct

from p2pgame.engine import actions as a
from p2pgame.engine import (
    auctions,
    buildings,
    buying,
    debts,
    ending,
    jail,
    mortgages,
    rent,
    several,
    taxes,
    trades,
    turns,
)
from p2pgame.engine.opening import free_deeds
from p2pgame.engine.refusals import Code, Refused
from p2pgame.engine.state import Phase, State

FREE = frozenset({Phase.ROLL, Phase.END})
CHOICE = frozenset({Phase.BUY, Phase.TAX})
DEBT = frozenset({Phase.DEBT})
AUCTION = frozenset({Phase.AUCTION})


class MoveRule(Struct, frozen=True):
    """When one kind of action is allowed, and the functions that check it and perform it."""

    phases: frozenset[Phase]
    own_turn: bool
    check: Callable[[State, int, Any], Refused | None] | None
    perform: Callable[[State, int, Any], None]


MOVES: Final[dict[type[a.Action], MoveRule]] = {
    a.Roll: MoveRule(FREE, True, turns.check_roll, turns.roll),
    a.End: MoveRule(FREE, True, turns.check_end, turns.end),
    a.Bail: MoveRule(FREE, True, jail.check_bail, jail.bail),
    a.UseCard: MoveRule(FREE, True, jail.check_card, jail.use_card),
    a.Build: MoveRule(FREE, True, buildings.check_build, buildings.build),
    a.BuildMany: MoveRule(FREE, True, several.check_build_many, several.build_many),
    a.Finish: MoveRule(FREE, False, ending.check_finish, ending.finish),
    a.Tax: MoveRule(FREE | CHOICE, True, taxes.check_tax, taxes.tax),
    a.Buy: MoveRule(FREE | CHOICE, True, buying.check_buy, buying.buy),
    a.Decline: MoveRule(FREE | CHOICE, True, buying.check_decline, buying.decline),
    a.Claim: MoveRule(FREE | CHOICE, False, rent.check_claim, rent.claim),
    a.Redeem: MoveRule(FREE | CHOICE, False, mortgages.check_redeem, mortgages.redeem),
    a.Pay: MoveRule(FREE | DEBT, False, debts.check_pay, debts.pay),
    a.Bankrupt: MoveRule(FREE | DEBT, False, debts.check_bankrupt, debts.leave),
    a.Bid: MoveRule(FREE | AUCTION, False, auctions.check_bid, auctions.bid),
    a.Pass: MoveRule(FREE | AUCTION, False, auctions.check_pass, auctions.pass_),
    a.Offer: MoveRule(FREE | CHOICE | DEBT, False, trades.check_offer, trades.offer),
    a.Accept: MoveRule(FREE | CHOICE | DEBT, False, trades.check_accept, trades.accept),
    a.Reject: MoveRule(FREE | CHOICE | DEBT, False, trades.check_reject, trades.reject),
    a.Withdraw: MoveRule(FREE | CHOICE | DEBT, False, trades.check_withdraw, trades.withdraw),
    a.Resign: MoveRule(FREE | CHOICE | DEBT, False, None, debts.leave),
    a.Sell: MoveRule(FREE | CHOICE | DEBT | AUCTION, False, buildings.check_sell, buildings.sell),
    a.SellMany: MoveRule(FREE | CHOICE | DEBT | AUCTION, False, several.check_sell_many, several.sell_many),
    a.Mortgage: MoveRule(FREE | CHOICE | DEBT | AUCTION, False, mortgages.check_mortgage, mortgages.mortgage),
    a.Pledge: MoveRule(FREE | CHOICE | DEBT | AUCTION, False, mortgages.check_pledge, mortgages.pledge),
}


def refusal(game: State, seat: int, action: a.Action) -> Refused | None:
    """Returns the reason why the action is not legal now, or None if it is legal."""
    move = MOVES[type(action)]
    if game.winners:
        return Refused(Code.GAME_OVER)
    if not 0 <= seat < len(game.players):
        return Refused(Code.NOT_PLAYING)
    if game.players[seat].out:
        return Refused(Code.NOT_PLAYING, player=seat)
    if game.phase not in move.phases:
        return _what_is_open(game)
    if move.own_turn and seat != game.active:
        return Refused(Code.NOT_YOUR_TURN, player=game.active)
    return move.check(game, seat, action) if move.check else None


def legal(game: State, seat: int) -> list[a.Action]:
    """Lists the seat's legal actions.

    Of the possible bids only the lowest is listed. New offers, and moves of several buildings, are left out.
    """
    if game.chance or game.winners:
        return []
    return [action for action in _candidates(game, seat) if refusal(game, seat, action) is None]


def _what_is_open(game: State) -> Refused:
    if game.chance:
        return Refused(Code.DRAWING)
    if game.auction:
        return Refused(Code.AUCTION_OPEN, square=game.auction.square)
    if game.debts:
        return Refused(Code.DEBT_OPEN, player=game.debts[0].debtor, amount=game.debts[0].amount)
    return Refused(Code.CHOICE_OPEN, player=game.active, square=game.players[game.active].position)


def _candidates(game: State, seat: int) -> Iterator[a.Action]:
    """Yields every action that could be legal, the commonest first. `refusal` decides; this only saves it work."""
    player, switches = game.players[seat], game.switches
    if game.claims:
        yield a.Claim()
    if game.auction:
        yield from (a.Pass(), a.Bid(auctions.lowest_bid(game, seat)))
    elif game.debts:
        yield from (a.Pay(), a.Bankrupt())
    elif game.choice:
        yield from (a.Buy(player.position), a.Decline())
        yield from map(a.Tax, range(len(game.tax_options)))
    elif seat == game.active:
        yield from (a.Roll(), a.End(), a.UseCard(), a.Bail())
        yield from (a.Build(square) for group in player.whole_groups for square in game.board.members[group])
        if switches.buy_anywhere != "never":
            yield from map(a.Buy, free_deeds(game))
    for maker in sorted(game.offers):
        yield from (a.Accept(maker), a.Reject(maker))
        if maker == seat:
            yield a.Withdraw()
    for square in player.deeds:
        if game.mortgaged[square] or game.pledged[square]:
            yield a.Redeem(square)
        else:
            yield a.Mortgage(square)
        if game.built[game.board.group[square]] or switches.sell_to_bank:
            yield from (a.Sell(square), a.Pledge(square))
    yield from (a.Finish(), a.Resign())
