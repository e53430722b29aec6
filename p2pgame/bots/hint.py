"""What the expert would do in a player's place, and why."""

from enum import Enum, auto
from typing import NamedTuple

from p2pgame.bots import deals
from p2pgame.bots.expert import Expert
from p2pgame.engine import HOTEL, Action, Game, Objection, Phase
from p2pgame.engine import actions as a


class Motive(Enum):
    """The comments name what comes with each, in a `Reason`."""

    FORCED = auto()  # there is nothing better to do
    RENT_LAPSES = auto()
    CHEAPER_TAX = auto()
    COMPLETES = auto()  # square
    BLOCKS = auto()  # square, player
    EARNS = auto()  # square
    BARGAIN = auto()
    TOO_DEAR = auto()  # square
    BEST_SITE = auto()  # square, amount (its new rent)
    FUNDS_DEBT = auto()
    FUNDS_DEED = auto()
    FUNDS_GROWTH = auto()
    FREES_GROUP = auto()
    SPARE_CASH = auto()
    RESERVE = auto()  # amount
    SHORTAGE = auto()
    BOARD_PAYS = auto()
    JAIL_IS_SAFE = auto()
    CANNOT_PAY = auto()
    GOOD_TRADE = auto()
    STALE_OFFER = auto()


class Reason(NamedTuple):
    motive: Motive | Objection
    square: int | None = None
    player: int | None = None
    amount: int | None = None


PLAIN: dict[type[Action], Motive] = {
    a.Claim: Motive.RENT_LAPSES,
    a.Tax: Motive.CHEAPER_TAX,
    a.Bail: Motive.BOARD_PAYS,
    a.UseCard: Motive.BOARD_PAYS,
    a.Bankrupt: Motive.CANNOT_PAY,
    a.Offer: Motive.GOOD_TRADE,
    a.Accept: Motive.GOOD_TRADE,
    a.Withdraw: Motive.STALE_OFFER,
}


def hint(game: Game, seat: int) -> tuple[Action, Reason] | None:
    """None if the expert would wait."""
    if game.chance or game.winners or game.players[seat].out:
        return None
    expert = Expert(game, seat)
    action = expert.decide()
    return (action, _reason(expert, action)) if action else None


def _reason(expert: Expert, action: Action) -> Reason:
    game, me = expert.game, expert.me
    on_sale = game.auction.square if game.auction else me.position
    match action:
        case a.Buy(square):
            return _why_wanted(expert, on_sale if square is None else square)
        case a.Bid():
            return _why_wanted(expert, on_sale)
        case a.Decline() if expert.expects_bargain(on_sale):
            return Reason(Motive.BARGAIN)
        case a.Decline() | a.Pass():
            return Reason(Motive.TOO_DEAR, on_sale)
        case a.Build(square):
            return Reason(Motive.BEST_SITE, square, amount=game.board.rents[square][game.level[square] + 1])
        case a.Mortgage() | a.Pledge() | a.Sell() if game.phase is Phase.DEBT:
            return Reason(Motive.FUNDS_DEBT)
        case a.Mortgage():
            return Reason(Motive.FUNDS_DEED if game.auction or game.choice else Motive.FUNDS_GROWTH)
        case a.Redeem(square):
            return Reason(Motive.FREES_GROUP if game.board.group[square] in me.whole_groups else Motive.SPARE_CASH)
        case a.Reject(_, objection):
            return Reason(objection)
        case a.Roll() if me.jailed and not expert.leaves_jail():
            return Reason(Motive.JAIL_IS_SAFE)
        case a.End() if me.whole_groups:
            return _why_not_build(expert)
    return Reason(PLAIN.get(type(action), Motive.FORCED))


def _why_wanted(expert: Expert, square: int) -> Reason:
    needed_by = deals.lacks_only(expert.game, square)
    if needed_by is None:
        return Reason(Motive.EARNS, square)
    return Reason(Motive.COMPLETES if needed_by == expert.seat else Motive.BLOCKS, square, needed_by)


def _why_not_build(expert: Expert) -> Reason:
    game, treasury = expert.game, expert.treasury
    if treasury.projects():
        reserve = treasury.reserve()
        return Reason(Motive.RESERVE, amount=reserve) if reserve * 2 > expert.cash() > 0 else Reason(Motive.FORCED)
    holds_back = treasury.houses_are_scarce() and any(game.level[square] == HOTEL - 1 for square in expert.me.deeds)
    return Reason(Motive.SHORTAGE if holds_back else Motive.FORCED)
