"""What all bots share: when to move, the moves that need no thought, and manners in trading."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import lru_cache

from p2pgame.bots.advice import cheaper_tax, debt_step, may_claim
from p2pgame.bots.deals import cash_gain
from p2pgame.engine import (
    Accept,
    Action,
    Bail,
    Bankrupt,
    Claim,
    Code,
    Game,
    Leg,
    Objection,
    Offer,
    OpenOffer,
    Reject,
    UseCard,
    Withdraw,
)
from p2pgame.engine.actions import END_TURN, ROLL_DICE
from p2pgame.engine.state import BUY, END, ROLL, TAX


def movers(game: Game) -> Sequence[int]:
    """The only seats where a bot may have a move now, in the order in which a table applies their moves."""
    seats = game.awaited()
    if not game.auction:
        for claim in game.claims:
            seats += (claim.owner,)
        for offer in game.offers.values():
            seats += (offer.maker, *offer.waiting)
        if (seat := proposer(game)) is not None:
            seats += (seat,)
    return seats if len(seats) == 1 else _in_order(seats, game.active)


@lru_cache(maxsize=4096)
def _in_order(seats: tuple[int, ...], active: int) -> Sequence[int]:
    return sorted(set(seats), key=lambda seat: (seat <= active, seat))


def proposer(game: Game) -> int | None:
    """Whose moment it is to make an offer: just before their roll, so that they can build in the same turn."""
    if game.switches.offers_in_turn:
        return game.active if game.phase is ROLL and not game.rolls else None
    return game.seats_after(game.active)[0] if game.phase is END else None


class Bot(ABC):
    """One seat's player. It may be kept for a whole game, to save work, and then decides just as a new one would."""

    def __init__(self, game: Game, seat: int, trades: bool = True) -> None:
        self.game = game
        self.seat = seat
        self.me = game.players[seat]
        self.trades = trades

    @abstractmethod
    def decide(self) -> Action | None:
        """The next move, while no chance is pending."""

    def proposal(self) -> tuple[Leg, ...] | None:
        """A legal offer that has not been refused before."""
        return None

    def objection(self, offer: OpenOffer) -> Objection | None:
        """Why not to accept another's offer."""
        return Objection.NO_TRADING

    def regrets(self, offer: OpenOffer) -> bool:
        """Whether its own open offer has turned bad."""
        return False

    def offer(self) -> Action | None:
        """At most one a round, and one at a time."""
        game, seat = self.game, self.seat
        if not self.trades or proposer(game) != seat or seat in game.offers or self.me.last_offer_turn == game.turn:
            return None
        legs = self.proposal()
        return Offer(legs) if legs else None

    def respond(self) -> Action | None:
        """The moves that need no turn: a claim, an answer to an offer, or taking one back."""
        game, seat = self.game, self.seat
        if game.auction:
            return None
        if may_claim(game, seat):
            return Claim()
        for maker, offer in sorted(game.offers.items()):
            if maker == seat and (not self.trades or self._has_stood() or self.regrets(offer)):
                return Withdraw()
            if seat in offer.waiting and (answer := self._answer(offer)):
                return answer
        return None

    def _has_stood(self) -> bool:
        """Whether everyone has had a turn, in which the game waited for them, since this bot made its offer."""
        return self.game.turn - self.me.last_offer_turn > len(self.game.in_game())

    def _answer(self, offer: OpenOffer) -> Action | None:
        objection = self.objection(offer) if self.trades else Objection.NO_TRADING
        if objection:
            return Reject(offer.maker, objection)
        accept = Accept(offer.maker)
        refused = self.game.refusal(self.seat, accept)
        if not refused:
            return accept
        return None if refused.code is Code.IN_JAIL else Reject(offer.maker, Objection.NOT_POSSIBLE)


class Strategist(Bot):
    """A bot that plays to win. A subclass answers the questions that take judgement."""

    def __init__(self, game: Game, seat: int, trades: bool = True) -> None:
        super().__init__(game, seat, trades)
        # Most turns are a roll and an end. A subclass may note here when there is no need to ask it for more:
        self.no_offer_at = -1  # `game.ownership_version`
        self.content_at = -1  # `me.deed_version`, and then only while its cash is below
        self.wanted = 0

    def decide(self) -> Action | None:
        game, seat, me = self.game, self.seat, self.me
        if (game.claims or game.offers) and (action := self.respond()):
            return action
        phase = game.phase
        if game.active == seat:
            if phase is END:
                if me.cash < self.wanted and me.deed_version == self.content_at:
                    return END_TURN
                return self.invest() or END_TURN
            if phase is ROLL:
                if game.rolls:
                    return ROLL_DICE
                if game.ownership_version != self.no_offer_at and (action := self.offer()):
                    return action
                return self.in_jail() if me.jailed else ROLL_DICE
            if phase is BUY:
                return self.buy_or_decline()
            if phase is TAX:
                return cheaper_tax(game)
        if auction := game.auction:
            return self.bid() if seat in auction.bidders and seat not in auction.leaders[-1:] else None
        if game.debts:
            return (debt_step(game, seat) or Bankrupt()) if game.debts[0].debtor == seat else None
        return self.offer()

    @abstractmethod
    def buy_or_decline(self) -> Action:
        """The move on a free deed."""

    @abstractmethod
    def bid(self) -> Action:
        """The move in an auction."""

    @abstractmethod
    def invest(self) -> Action | None:
        """What to do with cash before ending the turn."""

    def leaves_jail(self) -> bool:
        return True

    def in_jail(self) -> Action:
        if self.leaves_jail():
            if self.me.jail_cards:
                return UseCard()
            if self.cash() >= self.game.switches.bail:
                return Bail()
        return ROLL_DICE

    def cash(self) -> int:
        """Less the rent that is about to be claimed, and what its open offer promises."""
        game, cash = self.game, self.me.cash
        for claim in game.claims:
            if claim.payer == self.seat:
                cash -= claim.amount
        if self.seat in game.offers:
            cash += min(0, cash_gain(game.offers[self.seat].legs, self.seat))
        return cash
