"""Auctions, of a declined deed or of a bankrupt's."""

from collections.abc import Sequence

from p2pgame.engine.actions import Bid, Pass
from p2pgame.engine.contest import open_tie, take_throw
from p2pgame.engine.deeds import set_mortgaged, set_owner
from p2pgame.engine.events import AuctionFailed, AuctionOpened, AuctionWon, BidMade, Passed
from p2pgame.engine.money import check_cash, check_notes, transfer
from p2pgame.engine.mortgages import charge_takeover
from p2pgame.engine.refusals import Code, Refused
from p2pgame.engine.state import Auction, Estate, Phase, State


def open_auction(game: State, square: int, of_estate: bool) -> None:
    bidders = tuple(seat for seat in game.in_game() if game.may_deal(seat))
    game.events.append(AuctionOpened(square))
    _update(game, Auction(game.next_serial(), square, of_estate, bidders))


def undecided(auction: Auction) -> tuple[int, ...]:
    """Returns the seats that must bid or pass before the auction can end."""
    if not auction.leaders:
        return auction.bidders
    return _without(auction.bidders, auction.leaders[-1])


def _without(seats: tuple[int, ...], seat: int) -> tuple[int, ...]:
    place = seats.index(seat)
    return seats[:place] + seats[place + 1 :]


def lowest_bid(game: State, seat: int) -> int:
    auction = _running(game)
    may_tie = game.switches.tied_bids and auction.leaders and seat not in auction.leaders
    return auction.top if may_tie else auction.top + game.board.note


def check_pass(game: State, seat: int, action: Pass | Bid) -> Refused | None:
    auction = game.auction
    if auction is None:
        return Refused(Code.NO_AUCTION)
    if seat not in auction.bidders:
        if not game.may_deal(seat):
            return Refused(Code.IN_JAIL, player=seat)
        return Refused(Code.ALREADY_PASSED)
    if auction.leaders and auction.leaders[-1] == seat:
        return Refused(Code.LATEST_BIDDER)
    return None


def pass_(game: State, seat: int, action: Pass) -> None:
    serial, square, of_estate, bidders, top, leaders = _running(game)
    game.events.append(Passed(seat, square))
    _update(game, Auction(serial, square, of_estate, _without(bidders, seat), top, leaders))


def check_bid(game: State, seat: int, action: Bid) -> Refused | None:
    if refused := check_pass(game, seat, action):
        return refused
    if action.amount < (lowest := lowest_bid(game, seat)):
        return Refused(Code.BID_TOO_LOW, amount=lowest)
    return check_notes(game, action.amount) or check_cash(game, seat, action.amount)


def bid(game: State, seat: int, action: Bid) -> None:
    serial, square, of_estate, bidders, top, leaders = _running(game)
    game.events.append(BidMade(seat, square, action.amount))
    leaders = (*leaders, seat) if action.amount == top else (seat,)
    _update(game, Auction(serial, square, of_estate, bidders, action.amount, leaders))


def resolve_tie(game: State, values: Sequence[int]) -> None:
    if (buyer := take_throw(game, values)) is not None:
        _close(game, buyer)


def _running(game: State) -> Auction:
    assert game.auction is not None  # The move's check has made sure of it.
    return game.auction


def _update(game: State, auction: Auction) -> None:
    """Stores the auction, and ends it if nobody but the latest bidder is still in it."""
    game.auction = auction
    if len(auction.bidders) > 1 or (auction.bidders and not auction.leaders):
        return
    if len(auction.leaders) > 1:
        open_tie(game, tuple(sorted(auction.leaders)), Phase.TIE)
    else:
        _close(game, auction.leaders[0] if auction.leaders else None)


def _close(game: State, buyer: int | None) -> None:
    auction, game.auction = _running(game), None
    square, price = auction.square, auction.top
    creditor, share = None, 0
    if auction.of_estate:
        deeds, creditor, owed = game.estates[0]
        share = min(price, owed)
        game.estates = game.estates[1:]
        if len(deeds) > 1:
            game.estates = (Estate(deeds[1:], creditor, owed - share), *game.estates)
    if buyer is None:
        game.events.append(AuctionFailed(square))
        set_mortgaged(game, square, False)
        return
    game.events.append(AuctionWon(buyer, square, price))
    transfer(game, buyer, None, price, "auction", square)
    transfer(game, None, creditor, share, "estate", square)
    set_owner(game, square, buyer)
    charge_takeover(game, buyer, (square,))
