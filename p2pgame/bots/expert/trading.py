"""The expert's trades.

No series of trades can drain its fortune. It never breaks up a group of its own, and it gives more than it gets at list
prices only to complete a group, which can happen just once for each group.
"""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from p2pgame.bots import deals
from p2pgame.bots.deals import Legs
from p2pgame.bots.expert.budget import Budget
from p2pgame.bots.expert.offer_history import OfferHistory
from p2pgame.engine import Objection

MOST_CORES = 16  # looked at in one decision
MOST_BUNDLES = 2
MOST_FOLLOW_UPS = 2
MOST_TRIES = 3  # at handing over the same deeds: in a bundle, at even list prices, and at a haggled price
SWEETENERS = (-40, -25, -12, 12, 25, 40)  # cash beyond even list prices, in percent of the start cash
PREMIUMS = (200, 350)  # the first and the last bid for the missing street of a group, in percent of its price
REGRET = 60  # percent of the start cash that its open offer may come to lose it
LEFT_TO_PARTNER = 10  # percent of the start cash: nobody likes to be asked for their last


class Core(NamedTuple):
    """The deeds that a deal is built around: those that complete a group for the partner, and any for the expert."""

    partner: int
    given: Legs
    taken: Legs


class Deal(NamedTuple):
    worth: int
    partner: int
    legs: Legs


class Trader:
    def __init__(self, budget: Budget) -> None:
        self.budget, self.forecast = budget, budget.forecast
        self.game, self.seat, self.me, self.tuning = budget.game, budget.seat, budget.me, budget.tuning
        self.history = OfferHistory(self.game, self.seat)

    def objection(self, legs: Legs) -> Objection | None:
        game, seat = self.game, self.seat
        completed = deals.completed_for(game, legs)
        gives_group = any(taker != seat for taker in completed)
        if deals.breaks_group(game, legs, seat):
            return Objection.BREAKS_GROUP
        if -deals.cash_gain(legs, seat) > self.me.cash:
            return Objection.NEEDS_CASH
        if all(leg.taker == seat for leg in legs):  # a gift
            return None
        worth = self._worth(legs)
        if worth <= self.forecast.lead() or (seat not in completed and deals.list_gain(game, legs, seat) < 0):
            return Objection.GIVES_GROUP if gives_group else Objection.TOO_LITTLE
        if gives_group and not self.history.would_forget():
            wanted = worth + self.budget.share(self.tuning.counter)
            if any(deal.worth > wanted for deal in self._even_deals(self._cores())):
                return Objection.TOO_LITTLE  # it will make a better offer of its own
        return None

    def proposal(self) -> Legs | None:
        """Proposes a deal at even list prices if one pays. If none does, it tries other prices now and then."""
        if not self._shared() or (self.history.would_forget() and not self.history.has_waited()):
            return None
        cores = self._cores()
        if best := self._best(self._even_deals(cores)):
            return best
        if self.history.would_forget() or not self.history.has_waited():
            return None
        return self._best([*self._haggles([core for core in cores if core.taken]), *self._purchases()])

    def regrets(self, legs: Legs) -> bool:
        """It withdraws an offer only to avoid a large loss, since a person may be reading it."""
        return self._worth(legs) + self.budget.share(REGRET) < self.forecast.lead()

    def collateral(self, legs: Legs) -> list[int]:
        """Returns the deeds that it would mortgage to pay for this deal. It has time for that only on its own turn."""
        if not self.game.switches.offers_in_turn:
            return []
        group = self.game.board.group
        touched = [group[leg.value] for leg in legs if leg.item == "deed"]
        return [square for square in self.budget.spare_deeds() if group[square] not in touched]

    def _lacking(self, legs: Legs, price: int) -> int:
        lacking = price - self.me.cash
        if lacking > 0:
            lacking -= self.budget.credit(self.collateral(legs))
        return max(0, lacking)

    def _best(self, offers: list[Deal]) -> Legs | None:
        if not offers:
            return None
        lead = self.forecast.lead()
        for worth, partner, legs in _best_first(offers):
            price = -deals.cash_gain(legs, self.seat)
            borrows = price > self.me.cash and not self._lacking(legs, price)
            if worth > lead and (borrows or deals.is_worth_making(self.game, self.seat, partner, legs)):
                return legs
        return None

    def _shared(self) -> dict[int, list[int]]:
        game = self.game
        if not game.may_deal(self.seat):
            return {}
        shared = deals.shared_groups(game.board, game.owner, self.seat)
        return {other: groups for other, groups in shared.items() if game.may_deal(other)}

    def _part(self, group: int, giver: int, taker: int) -> Legs:
        """Returns the giver's deeds of a group, or none if a mortgage keeps them out of a deal."""
        game = self.game
        deeds = deals.hand_over(game.board, game.owner, group, giver, taker)
        if game.switches.mortgaged_trade_percent and any(game.mortgaged[leg.value] for leg in deeds):
            return ()
        return deeds

    def _cores(self) -> list[Core]:
        """Lists the deals to consider. Swaps come before one-sided deals, and those with few deeds come first."""
        cores = []
        for other, groups in self._shared().items():
            for theirs in groups:
                if (given := self._part(theirs, self.seat, other)) and self.history.tries_with(given) < MOST_TRIES:
                    wanted = [self._part(mine, other, self.seat) for mine in groups if mine != theirs]
                    cores += [Core(other, given, taken) for taken in ((), *filter(None, wanted))]
        return sorted(cores, key=lambda core: (not core.taken, len(core.given + core.taken)))[:MOST_CORES]

    def _even_deals(self, cores: list[Core]) -> list[Deal]:
        """Prices the plain swaps, and makes bundles of the most promising deals that it has not tried yet."""
        plain, untried = [], []
        for partner, given, taken in cores:
            if not self.history.refused(given + taken):
                deal = self._even(partner, given + taken)
                if taken:
                    plain.append(deal)
                if not self.history.tries_with(given):
                    untried.append(deal)
        return plain + [self._bundle(deal) for deal in _best_first(untried)[:MOST_BUNDLES]]

    def _bundle(self, deal: Deal) -> Deal:
        """Adds the other deeds that help most, on either side. They may block a rival's swap, or replace cash."""
        partner, group = deal.partner, self.game.board.group
        deeds = tuple([leg for leg in deal.legs if leg.item == "deed"])
        rated = [(self._even(partner, deeds + extra).worth, extra) for extra in self._extras(partner)]
        helpful = sorted([each for each in rated if each[0] > deal.worth], key=lambda each: -each[0])
        room = self.tuning.extras
        for _, extra in helpful:
            is_new = all(group[leg.value] != group[extra[0].value] for leg in deeds)
            if room and is_new and (larger := self._even(partner, deeds + extra)).worth > deal.worth:
                deal, deeds, room = larger, deeds + extra, room - 1
        return deal

    def _extras(self, partner: int) -> Iterator[Legs]:
        """Yields each side's part of each group, unless it would complete the group."""
        board, ours, theirs = self.game.board, self.me.held, self.game.players[partner].held
        for group, members in enumerate(board.members):
            if group not in board.street_groups or ours[group] + theirs[group] < len(members):
                yield from filter(None, (self._part(group, self.seat, partner), self._part(group, partner, self.seat)))

    def _even(self, partner: int, deeds: Legs) -> Deal:
        """Prices a deal at even list prices. It scores low if a side lacks the cash, but added deeds may fix that."""
        legs = self._priced(partner, deeds)
        price = -deals.cash_gain(legs, self.seat)
        theirs = max(0, self.game.players[partner].cash - self.budget.share(LEFT_TO_PARTNER))
        lacking = max(self._lacking(legs, price), -price - theirs)
        worth = self._worth(legs)
        if lacking:
            worth -= 20 * lacking + self.budget.share(200)
        return Deal(worth, partner, legs)

    def _haggles(self, swaps: list[Core]) -> Iterator[Deal]:
        """Yields other prices at which the partner also gains. To save time, it looks at one of the swaps each turn."""
        if swaps:
            forecast = self.forecast
            partner, given, taken = swaps[self.me.turns % len(swaps)]
            before = forecast.standing(forecast.after_trade(()), partner)
            for percent in SWEETENERS:
                legs = self._priced(partner, given + taken, percent)
                pleases = forecast.standing(forecast.after_trade(legs), partner) > before
                if pleases and self.history.is_better(legs, partner):
                    yield Deal(self._worth(legs), partner, legs)

    def _purchases(self) -> Iterator[Deal]:
        for other, groups in self._shared().items():
            for group in groups:
                deeds = self._part(group, other, self.seat)
                if len(deeds) == 1 and (refusals := len(self.history.refused(deeds))) < len(PREMIUMS):
                    price = self.game.board.price[deeds[0].value] * PREMIUMS[refusals] // 100
                    if price <= self.me.cash:
                        legs = deals.with_cash(self.game, deeds, self.seat, other, price)
                        yield Deal(self._worth(legs), other, legs)

    def _priced(self, partner: int, deeds: Legs, sweetener: int = 0) -> Legs:
        price = deals.list_gain(self.game, deeds, self.seat) + self.budget.share(sweetener)
        return deals.with_cash(self.game, deeds, self.seat, partner, price)

    def _worth(self, legs: Legs) -> int:
        """Returns the lead after the trade, less a margin for the risk that it has misjudged the trade."""
        forecast, tuning, share = self.forecast, self.tuning, self.budget.share
        completed = deals.completed_for(self.game, legs)
        lead = forecast.lead(legs) - share(tuning.margin)
        if all(taker == self.seat for taker in completed):
            return lead
        if self.seat in completed:
            return lead - share(tuning.swap_margin)
        follow_ups = [
            forecast.lead(legs + swap) - share(tuning.follow_up_margin)
            for swap in islice(self._follow_ups(legs), MOST_FOLLOW_UPS)
        ]
        return max([lead - share(tuning.one_sided_margin), *follow_ups])

    def _follow_ups(self, legs: Legs) -> Iterator[Legs]:
        """Yields the swaps that this trade would make possible."""
        game, group = self.game, self.game.board.group
        gained = [group[leg.value] for leg in legs if leg.item == "deed" and leg.taker == self.seat]
        if not gained:
            return
        for other, swap in deals.swaps(game.board, deals.owners_after(game, legs), self.seat):
            if any(group[leg.value] in gained for leg in swap):
                yield self._priced(other, swap)


def _best_first(offers: list[Deal]) -> list[Deal]:
    return sorted(offers, key=lambda deal: -deal.worth)
