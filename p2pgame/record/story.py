"""The facts that are worth telling when a game is over, worked out in one pass over its log."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import product

from msgspec import Struct

from p2pgame.engine import actions as a
from p2pgame.engine import events as e
from p2pgame.engine.rules import SQUARES
from p2pgame.engine.turns import DOUBLES_TO_JAIL
from p2pgame.record.history import Happened
from p2pgame.record.table_moves import Undone

THROWS = Counter(first + second for first, second in product(range(1, 7), repeat=2))  # total: ways to throw it
THROWS_BUT_DOUBLES = THROWS - Counter(range(2, 13, 2))
LEAST_LUCK = 2  # landings more or fewer than expected, below which there is nothing to tell


class Luck(Struct):
    """How often a player's throws ended on another player's deed, and how often fair dice would have on average."""

    landings: int = 0
    expected: float = 0.0
    variance: float = 0.0

    @property
    def escapes(self) -> float:
        return self.expected - self.landings

    @property
    def is_notable(self) -> bool:
        """Luck counts from one and a half standard deviations, since some difference is always to be expected."""
        return abs(self.escapes) >= max(LEAST_LUCK, 1.5 * self.variance**0.5)


class Trade(Struct):
    event: e.Traded
    rent: int = 0  # What its deeds earned afterwards, for as long as those who got them kept them.


class Story:
    """Rent counts only when it has been paid."""

    def __init__(self, log: Sequence[Happened]) -> None:
        self.biggest_rent: e.Paid | None = None
        self.rent_by_deed: Counter[int] = Counter()
        self.rent_collected: Counter[int | None] = Counter()  # This and the next three are by seat.
        self.rent_paid: Counter[int | None] = Counter()
        self.bankrupted: defaultdict[int | None, list[int]] = defaultdict(list)
        self.luck: defaultdict[int, Luck] = defaultdict(Luck)
        self.trades: list[Trade] = []
        self.owners: dict[int, int] = {}  # by square
        self._came_by: dict[int, Trade] = {}  # The trade in which each deed's present owner got it, if it was one.
        self._throws = 0  # in this turn
        previous: object = None
        for happened in without_undone(log):
            event = happened.event
            if isinstance(event, e.Moved) and isinstance(previous, e.Rolled) and previous.purpose == "move":
                self._count_landing(event)
            self._take(event)
            previous = event

    def best_trade(self) -> Trade | None:
        return max((trade for trade in self.trades if trade.rent), key=lambda trade: trade.rent, default=None)

    def _take(self, event: object) -> None:
        match event:
            case e.TurnStarted():
                self._throws = 0
            case e.Rolled(purpose="move"):
                self._throws += 1
            case e.Paid(reason="rent", square=int(square)):
                self._count_rent(event, square)
            case e.Dealt(player, square) | e.Bought(player, square) | e.AuctionWon(player, square):
                self.owners[square] = player
            case e.Inherited(player, squares):
                self.owners.update(dict.fromkeys(squares, player))
            case e.DeedSold(square=square):
                self._give_up(square)
            case e.Traded(legs=legs):
                self.trades.append(Trade(event))
                for leg in legs:
                    if leg.item == "deed":
                        self.owners[leg.value], self._came_by[leg.value] = leg.taker, self.trades[-1]
            case e.WentBankrupt(player, creditor, resigned):
                if not resigned:
                    self.bankrupted[creditor].append(player)
                for square in [square for square, owner in self.owners.items() if owner == player]:
                    self._give_up(square)

    def _give_up(self, square: int) -> None:
        self.owners.pop(square, None)
        self._came_by.pop(square, None)

    def _count_rent(self, rent: e.Paid, square: int) -> None:
        if self.biggest_rent is None or rent.amount > self.biggest_rent.amount:
            self.biggest_rent = rent
        self.rent_by_deed[square] += rent.amount
        self.rent_collected[rent.payee] += rent.amount
        self.rent_paid[rent.payer] += rent.amount
        if square in self._came_by and self.owners[square] == rent.payee:
            self._came_by[square].rent += rent.amount

    def _count_landing(self, move: e.Moved) -> None:
        """Sets one throw against all that could have been thrown from the same square, with the same owners."""

        def is_anothers(square: int) -> bool:
            return self.owners.get(square % SQUARES, move.player) != move.player

        # A third double leads to jail and not to a move, so it cannot have been the throw.
        throws = THROWS if self._throws < DOUBLES_TO_JAIL else THROWS_BUT_DOUBLES
        risk = sum(ways for total, ways in throws.items() if is_anothers(move.origin + total)) / throws.total()
        luck = self.luck[move.player]
        luck.landings += is_anothers(move.square)
        luck.expected += risk
        luck.variance += risk * (1 - risk)


def without_undone(log: Sequence[Happened]) -> list[Happened]:
    """Returns the log without what was taken back. An undo takes back a move and everything after it."""
    kept: list[Happened] = []
    for happened in log:
        if isinstance(happened.event, Undone):
            del kept[_start_of_move(kept, happened.event) :]
        else:
            kept.append(happened)
    return kept


def _start_of_move(log: Sequence[Happened], undone: Undone) -> int:
    """Finds the first event of the move. A move happens within one round, and no undo goes back past a draw.

    The log does not say where a move begins, so this looks for the latest event that such a move leads to.
    """
    start = len(log)
    for place in reversed(range(len(log))):
        happened = log[place]
        if isinstance(happened.event, e.Rolled | e.CardDrawn):
            break
        if start < len(log) and happened.round != log[start].round:
            break
        if _comes_of(happened.event, undone.move, undone.player):
            start = place
    return start


def _comes_of(event: object, move: a.Action, seat: int) -> bool:
    """Says whether this is the event by which the log shows such a move of this seat's."""
    match event:
        case e.Paid(payer=payer) if isinstance(move, a.Pay):
            return payer == seat
        case e.TurnStarted():
            return isinstance(move, a.End)
        case e.Paid(reason="rent", payee=owner) | e.DebtOpened(reason="rent", creditor=owner):
            return isinstance(move, a.Claim) and owner == seat
        case e.Paid(reason="tax", payer=payer) | e.DebtOpened(reason="tax", player=payer):
            return isinstance(move, a.Tax) and payer == seat
        case e.Offered(maker):
            return isinstance(move, a.Offer) and maker == seat
        case e.Withdrawn(maker):
            return isinstance(move, a.Withdraw) and maker == seat
    return isinstance(move, _MOVES.get(type(event), ())) and getattr(event, "player", None) == seat


_MOVES: dict[type, tuple[type, ...]] = {
    e.Bought: (a.Buy,),
    e.Declined: (a.Decline,),
    e.BidMade: (a.Bid,),
    e.Passed: (a.Pass,),
    e.Built: (a.Build,),
    e.Sold: (a.Sell,),
    e.DeedSold: (a.Sell,),
    e.Mortgaged: (a.Mortgage,),
    e.Pledged: (a.Pledge,),
    e.Redeemed: (a.Redeem,),
    e.Accepted: (a.Accept,),
    e.Rejected: (a.Reject,),
    e.Freed: (a.Bail, a.UseCard),
    e.FinishVoted: (a.Finish,),
    e.WentBankrupt: (a.Resign, a.Bankrupt),
}
