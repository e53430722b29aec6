"""The expert's trades.

It cannot be milked: it never breaks up a group of its own, and gives more than it gets at list prices only to complete
one, which can happen just once for each group.
"""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from p2pgame.bots import deals
from p2pgame.bots.deals import Legs
from p2pgame.bots.expert.manners import Manners
from p2pgame.bots.expert.treasury import Treasury
from p2pgame.engine import Objection

MOST_CORES = 16  # looked at in one decision
MOST_BUNDLES = 2
MOST_SEQUELS = 2
MOST_TRIES = 3  # at handing over the same deeds: in a bundle, at even list prices, and at a haggled price
SWEETENERS = (-40, -25, -12, 12, 25, 40)  # cash beyond even list prices, in percent of the start cash
PREMIUMS = (200, 350)  # the first and the last bid for the missing street of a group, in percent of its price
REGRET = 60  # percent of the start cash that its open offer may come to lose it
LEFT_TO_PARTNER = 10  # percent of the start cash: nobody likes to be asked for their last


class Core(NamedTuple):
    """The heart of a deal: deeds that complete a partner's group, and any that complete one of the expert's."""

    partner: int
    given: Legs
    taken: Legs


class Deal(NamedTuple):
    worth: int
    partner: int
    legs: Legs


class Trader:
    def __init__(self, treasury: Treasury) -> None:
        self.treasury, self.outlook = treasury, treasury.outlook
        self.game, self.seat, self.me, self.style = treasury.game, treasury.seat, treasury.me, treasury.style
        self.manners = Manners(self.game, self.seat)

    def objection(self, legs: Legs) -> Objection | None:
        game, seat = self.game, self.seat
        completed = deals.completed_for(game, legs)
        arms_rival = any(taker != seat for taker in completed)
        if deals.breaks_group(game, legs, seat):
            return Objection.BREAKS_GROUP
        if -deals.cash_gain(legs, seat) > self.me.cash:
            return Objection.NEEDS_CASH
        if all(leg.taker == seat for leg in legs):  # a gift
            return None
        worth = self._worth(legs)
        if worth <= self.outlook.lead() or (seat not in completed and deals.list_gain(game, legs, seat) < 0):
            return Objection.GIVES_GROUP if arms_rival else Objection.TOO_LITTLE
        if arms_rival and not self.manners.would_forget():
            wanted = worth + self.treasury.share(self.style.counter)
            if any(deal.worth > wanted for deal in self._even_deals(self._cores())):
                return Objection.TOO_LITTLE  # it will make a better offer of its own
        return None

    def proposal(self) -> Legs | None:
        """A deal at even list prices if one pays. Failing that, now and then, a price that should tempt."""
        if not self._shared() or (self.manners.would_forget() and not self.manners.has_rested()):
            return None
        cores = self._cores()
        if (
            (best := self._best(self._even_deals(cores)))
            or self.manners.would_forget()
            or not self.manners.has_rested()
        ):
            return best
        return self._best([*self._haggles([core for core in cores if core.taken]), *self._purchases()])

    def regrets(self, legs: Legs) -> bool:
        """A small change is no reason to snatch an offer from someone who is reading it."""
        return self._worth(legs) + self.treasury.share(REGRET) < self.outlook.lead()

    def collateral(self, legs: Legs) -> list[int]:
        """The deeds that it would mortgage to pay for this deal. Out of turn there is no time for that."""
        if not self.game.switches.offers_in_turn:
            return []
        group = self.game.board.group
        touched = [group[leg.value] for leg in legs if leg.item == "deed"]
        return [square for square in self.treasury.loose() if group[square] not in touched]

    def _lacking(self, legs: Legs, price: int) -> int:
        lacking = price - self.me.cash
        if lacking > 0:
            lacking -= self.treasury.credit(self.collateral(legs))
        return max(0, lacking)

    def _best(self, offers: list[Deal]) -> Legs | None:
        lead = self.outlook.lead() if offers else 0
        for worth, partner, legs in _best_first(offers):
            price = -deals.cash_gain(legs, self.seat)
            borrows = price > self.me.cash and not self._lacking(legs, price)
            if worth > lead and (borrows or deals.is_worth_making(self.game, self.seat, partner, legs)):
                return legs
        return None

    def _shared(self) -> dict[int, list[int]]:
        game = self.game
        shared = deals.shared_groups(game.board, game.owner, self.seat) if game.may_deal(self.seat) else {}
        return {other: groups for other, groups in shared.items() if game.may_deal(other)}

    def _part(self, group: int, giver: int, taker: int) -> Legs:
        """The giver's deeds of a group, or none if a mortgage keeps them out of a deal."""
        game = self.game
        deeds = deals.hand_over(game.board, game.owner, group, giver, taker)
        return () if game.switches.mortgaged_trade_percent and any(game.mortgaged[n.value] for n in deeds) else deeds

    def _cores(self) -> list[Core]:
        """Swaps first, and the simplest of them."""
        cores = []
        for other, groups in self._shared().items():
            for theirs in groups:
                if (given := self._part(theirs, self.seat, other)) and self.manners.tries_with(given) < MOST_TRIES:
                    wanted = [self._part(mine, other, self.seat) for mine in groups if mine != theirs]
                    cores += [Core(other, given, taken) for taken in ((), *filter(None, wanted))]
        return sorted(cores, key=lambda core: (not core.taken, len(core.given + core.taken)))[:MOST_CORES]

    def _even_deals(self, cores: list[Core]) -> list[Deal]:
        """The plain swaps, and the most promising cores made into bundles."""
        plain, untried = [], []
        for partner, given, taken in cores:
            if not self.manners.refused(given + taken):
                deal = self._even(partner, given + taken)
                plain += [deal] if taken else []
                untried += [] if self.manners.tries_with(given) else [deal]
        return plain + [self._bundle(deal) for deal in _best_first(untried)[:MOST_BUNDLES]]

    def _bundle(self, deal: Deal) -> Deal:
        """Add the loose deeds that help most, either way: to block a swap between rivals, or to pay in kind."""
        partner, group = deal.partner, self.game.board.group
        deeds = tuple([leg for leg in deal.legs if leg.item == "deed"])
        rated = [(self._even(partner, deeds + extra).worth, extra) for extra in self._extras(partner)]
        helpful = sorted([each for each in rated if each[0] > deal.worth], key=lambda each: -each[0])
        room = self.style.extras
        for _, extra in helpful:
            is_new = all(group[leg.value] != group[extra[0].value] for leg in deeds)
            if room and is_new and (larger := self._even(partner, deeds + extra)).worth > deal.worth:
                deal, deeds, room = larger, deeds + extra, room - 1
        return deal

    def _extras(self, partner: int) -> Iterator[Legs]:
        """Each side's part of each group, unless it would complete the group."""
        board, ours, theirs = self.game.board, self.me.held, self.game.players[partner].held
        for group, members in enumerate(board.members):
            if group not in board.street_groups or ours[group] + theirs[group] < len(members):
                yield from filter(None, (self._part(group, self.seat, partner), self._part(group, partner, self.seat)))

    def _even(self, partner: int, deeds: Legs) -> Deal:
        """At even list prices. Any cash that a side lacks marks it far down, but extras may yet mend that."""
        legs = self._priced(partner, deeds)
        price = -deals.cash_gain(legs, self.seat)
        theirs = max(0, self.game.players[partner].cash - self.treasury.share(LEFT_TO_PARTNER))
        lacking = max(self._lacking(legs, price), -price - theirs)
        return Deal(self._worth(legs) - (20 * lacking + self.treasury.share(200) if lacking else 0), partner, legs)

    def _haggles(self, swaps: list[Core]) -> Iterator[Deal]:
        """Other prices, at which the partner too comes out ahead. It takes one swap a turn, each in its turn."""
        if swaps:
            outlook = self.outlook
            partner, given, taken = swaps[self.me.turns % len(swaps)]
            before = outlook.standing(outlook.after_trade(()), partner)
            for percent in SWEETENERS:
                legs = self._priced(partner, given + taken, percent)
                pleases = outlook.standing(outlook.after_trade(legs), partner) > before
                if pleases and self.manners.is_better(legs, partner):
                    yield Deal(self._worth(legs), partner, legs)

    def _purchases(self) -> Iterator[Deal]:
        for other, groups in self._shared().items():
            for group in groups:
                deeds = self._part(group, other, self.seat)
                if len(deeds) == 1 and (refusals := len(self.manners.refused(deeds))) < len(PREMIUMS):
                    price = self.game.board.price[deeds[0].value] * PREMIUMS[refusals] // 100
                    if price <= self.me.cash:
                        legs = deals.with_cash(self.game, deeds, self.seat, other, price)
                        yield Deal(self._worth(legs), other, legs)

    def _priced(self, partner: int, deeds: Legs, sweetener: int = 0) -> Legs:
        price = deals.list_gain(self.game, deeds, self.seat) + self.treasury.share(sweetener)
        return deals.with_cash(self.game, deeds, self.seat, partner, price)

    def _worth(self, legs: Legs) -> int:
        """The lead after the trade, less the least gain that makes it worth the risk of a misjudgement."""
        outlook, style, share = self.outlook, self.style, self.treasury.share
        completed = deals.completed_for(self.game, legs)
        lead = outlook.lead(legs) - share(style.margin)
        if all(taker == self.seat for taker in completed):
            return lead
        if self.seat in completed:
            return lead - share(style.patience)
        sequels = [
            outlook.lead(legs + swap) - share(style.sequel) for swap in islice(self._sequels(legs), MOST_SEQUELS)
        ]
        return max([lead - share(style.charity), *sequels])

    def _sequels(self, legs: Legs) -> Iterator[Legs]:
        """The swaps that a trade would open up."""
        game, group = self.game, self.game.board.group
        gained = [group[leg.value] for leg in legs if leg.item == "deed" and leg.taker == self.seat]
        for other, swap in deals.swaps(game.board, deals.owners_after(game, legs), self.seat) if gained else ():
            if any(group[leg.value] in gained for leg in swap):
                yield self._priced(other, swap)


def _best_first(offers: list[Deal]) -> list[Deal]:
    return sorted(offers, key=lambda deal: -deal.worth)
