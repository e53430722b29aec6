"""A rival that finds the experts' price limits by bisection, and offers exactly those."""

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import replace
from itertools import permutations

from p2pgame.bots import Expert, deals
from p2pgame.bots.deals import Legs
from p2pgame.bots.expert.judge import Judge, price_step
from p2pgame.bots.expert.tuning import tuning_for
from p2pgame.engine import Action, Game, Objection, Offer, OpenOffer, Reject

FINALISTS = 5  # how many deals of each sort it finds the limit for


class Haggler(Expert):
    """It tries what the expert would, but also any single deed, and larger bundles."""

    def __init__(self, game: Game, seat: int, trades: bool = True) -> None:
        tuning = replace(tuning_for(game.switches), fair_share=13, speculation_margin=0)
        super().__init__(game, seat, trades, tuning)

    def answer(self, offer: OpenOffer) -> Action | None:
        """It never takes an offer that the maker would improve on. It asks for the maker's limit instead."""
        game, seat, maker = self.game, self.seat, offer.maker
        deeds = tuple([leg for leg in offer.legs if leg.item == "deed"])
        best = self.at_limit(game, maker, deeds)
        if not best or deals.cash_gain(best, seat) <= deals.cash_gain(offer.legs, seat):
            return super().answer(offer)
        may_counter = seat not in game.offers and deals.is_worth_making(game, seat, maker, best)
        if may_counter and not self.trader.objection(best):
            return Offer(best)
        return Reject(maker, Objection.TOO_LITTLE)

    def proposal(self) -> Legs | None:
        # To save time, it searches less often late in a game, though more often than the expert does.
        if self.me.turns % (1 + self.me.turns // 30) or not self.game.may_deal(self.seat):
            return None
        judge = Judge(self.forecast)
        best_gain, best = 0, None
        for gain, partner, legs in self.options(judge):
            if gain > best_gain and deals.is_worth_making(self.game, self.seat, partner, legs):
                best_gain, best = gain, legs
        return best

    def options(self, judge: Judge) -> Iterator[tuple[int, int, Legs]]:
        """Yields offers that will be accepted, each with its gain and its partner."""

        def joint_gain(lot: tuple[int, Legs]) -> int:
            partner, deeds = lot
            price = deals.list_gain(self.game, deeds, self.seat)
            return judge.rate(deals.with_cash(self.game, deeds, self.seat, partner, price))[1]

        cores = sorted(self.cores(), key=joint_gain, reverse=True)
        bundles = [(partner, deeds + extra) for partner, deeds in cores[:2] for extra in self.extras(partner, deeds)]
        singles = [(other, extra) for other in self.partners() for extra in self.extras(other, ())]
        lots = cores[:FINALISTS] + sorted(bundles + singles, key=joint_gain, reverse=True)[:FINALISTS]
        for partner, deeds in lots:
            if legs := self.at_limit(self.game, partner, deeds):
                yield judge.rate(legs)[0], partner, legs

    def partners(self) -> list[int]:
        return [other for other in self.game.seats_after(self.seat) if self.game.may_deal(other)]

    def cores(self) -> Iterator[tuple[int, Legs]]:
        game, seat = self.game, self.seat
        yield from deals.swaps(game.board, game.owner, seat)
        for other, groups in deals.shared_groups(game.board, game.owner, seat).items():
            for group in groups:
                for giver, taker in permutations((seat, other)):
                    yield other, deals.hand_over(game.board, game.owner, group, giver, taker)

    def extras(self, partner: int, deeds: Legs) -> Iterator[Legs]:
        game = self.game
        touched = {game.board.group[leg.value] for leg in deeds}
        for giver, taker in permutations((self.seat, partner)):
            for group in range(len(game.board.members)):
                part = deals.hand_over(game.board, game.owner, group, giver, taker)
                if part and group not in touched and group not in game.players[giver].whole_groups:
                    yield part

    def at_limit(self, game: Game, partner: int, deeds: Legs) -> Legs | None:
        """Returns the deeds with the price that is worst for the partner, among those that an expert there accepts."""
        step, expert = price_step(game), Expert(game, partner)
        prices = range(-(game.players[partner].cash // step) * step, game.players[self.seat].cash + 1, step)

        def accepts(price: int) -> bool:
            legs = deals.with_cash(game, deeds, self.seat, partner, price)
            return not expert.objection(OpenOffer(0, self.seat, legs, (self.seat, partner), (partner,)))

        if not accepts(prices[-1]):
            return None
        lowest = prices[bisect_left(prices, True, hi=len(prices) - 1, key=accepts)]
        return deals.with_cash(game, deeds, self.seat, partner, lowest)
