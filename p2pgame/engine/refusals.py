"""Why an action does nothing. The codes are stable; the comments name the data that comes with each."""

from enum import StrEnum


class Code(StrEnum):
    GAME_OVER = "game-over"
    NOT_PLAYING = "not-playing"  # player, unless there is no such seat
    DRAWING = "drawing"
    AUCTION_OPEN = "auction-open"  # square
    DEBT_OPEN = "debt-open"  # player (the debtor), amount
    CHOICE_OPEN = "choice-open"  # player, square
    NOT_YOUR_TURN = "not-your-turn"  # player (whose it is)
    MUST_ROLL = "must-roll"
    ALREADY_ROLLED = "already-rolled"
    NOT_ENOUGH_CASH = "not-enough-cash"  # player, amount (what is needed)
    NOT_WHOLE_NOTES = "not-whole-notes"  # amount (the smallest note)

    NOT_IN_JAIL = "not-in-jail"
    NO_JAIL_CARD = "no-jail-card"  # player
    IN_JAIL = "in-jail"  # player, who may not buy, bid or trade there
    NO_TAX = "no-tax"
    NO_SUCH_TAX = "no-such-tax"

    NOT_A_DEED = "not-a-deed"
    NOTHING_TO_BUY = "nothing-to-buy"
    ALREADY_OWNED = "already-owned"  # square, player (the owner)
    NOT_LANDED_THERE = "not-landed-there"  # square
    ALREADY_BOUGHT = "already-bought"  # this turn's one deed from afar
    NO_AUCTION = "no-auction"
    ALREADY_PASSED = "already-passed"
    LATEST_BIDDER = "latest-bidder"
    BID_TOO_LOW = "bid-too-low"  # amount (the lowest bid)
    NO_CLAIM = "no-claim"

    NOT_OWNER = "not-owner"  # square, player (who does not own it)
    NOT_A_STREET = "not-a-street"  # square
    GROUP_NOT_WHOLE = "group-not-whole"  # square
    GROUP_MORTGAGED = "group-mortgaged"  # square (the mortgaged one)
    GROUP_PLEDGED = "group-pledged"  # square (the pledged one)
    GROUP_BUILT = "group-built"  # square
    BUILD_EVENLY = "build-evenly"  # square (one to build on first)
    SELL_EVENLY = "sell-evenly"  # square (one to sell from first)
    FULLY_BUILT = "fully-built"  # square
    HOTEL_TOO_NEW = "hotel-too-new"  # square
    ALREADY_BUILT = "already-built"  # square; this turn's one building in its group
    NO_HOUSES = "no-houses"
    NO_HOTELS = "no-hotels"
    NO_CASTLES = "no-castles"
    BUILDING_FROZEN = "building-frozen"  # player (the prisoner)
    NO_BUILDINGS = "no-buildings"  # square
    TOO_FEW_BUILDINGS = "too-few-buildings"  # square, amount (how many its group has)
    SALE_TAKES_MORE = "sale-takes-more"  # square, amount (the next number of buildings that can be sold)
    DEEDS_ARE_OWED = "deeds-are-owed"  # amount (the debts and claims, which the seller cannot cover)
    ALREADY_MORTGAGED = "already-mortgaged"  # square
    NOT_MORTGAGED = "not-mortgaged"  # square
    NO_PLEDGING = "no-pledging"
    ALREADY_PLEDGED = "already-pledged"  # square

    OFFER_IN_TURN = "offer-in-turn"
    TOO_MANY_OFFERS = "too-many-offers"  # amount (the limit for a turn)
    OFFER_SIZE = "offer-size"  # amount (the most legs); it has none, or too many
    SAME_PLAYER = "same-player"  # player, who would give to themselves
    DEED_TWICE = "deed-twice"  # square
    MORTGAGED_TERMS = "mortgaged-terms"  # amount (the only price allowed)
    COULD_NOT_PAY = "could-not-pay"  # player, amount (their debts and the claims against them)
    NO_OFFER = "no-offer"  # player (the maker), unless there is no such seat
    OWN_OFFER = "own-offer"
    NOT_A_PARTY = "not-a-party"  # player (the maker)
    ALREADY_ACCEPTED = "already-accepted"

    NO_DEBT = "no-debt"
    CAN_PAY = "can-pay"  # amount (what selling and mortgaging everything would leave in hand)
    ALREADY_VOTED = "already-voted"


class Refused(Exception):
    """An action that is not legal now. The state is unchanged."""

    __slots__ = ("amount", "code", "player", "square")

    def __init__(
        self, code: Code, *, square: int | None = None, player: int | None = None, amount: int | None = None
    ) -> None:
        self.code = code
        self.square = square
        self.player = player
        self.amount = amount
