"""The expert's trades.

It cannot be milked: it never breaks up a group of its own, and gives more than it gets at list prices only to complete
one, which can happen just once for each group.
"""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from p2pgame.bots import deals
from p2pgame.bots.deals import Legs
from p2pgame.bots.expert.outlook import Outlook
from p2pgame.engine import Objection, terms
from p2pgame.engine.state import Terms
from p2pgame.engine.trades import SPURNED_KEPT

MOST_CORES = 16  # looked at in one decision
MOST_BUNDLES = 2
MOST_TRIES = 3  # at handing over the same deeds: in a bundle, at even list prices, and at a haggled price
SWEETENERS = (-40, -25, -12, 12, 25, 40)  # cash beyond even list prices, in percent of the start cash
PREMIUMS = (200, 350)  # the first and the last bid for the missing part of a group, in percent of its price
ROUNDS_A_REFUSAL = 2  # how much longer it keeps quiet for each refusal that it remembers
LEFT_TO_PARTNER = 10  # percent of the start cash: nobody likes to be asked for their last


class Core(NamedTuple):
    """The heart of a deal: deeds that complete a partner's group, and any that complete one of the expert's."""

    partner: int
    given: Legs
    taken: Legs


class Trader:
    def __init__(self, outlook: Outlook) -> None:
        self.outlook = outlook
        self.game, self.seat, self.style = outlook.game, outlook.seat, outlook.style
        self.me = self.game.players[self.seat]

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
        if (seat in completed or deals.list_gain(game, legs, seat) >= 0) and self._worth(legs) > self.outlook.lead():
            return None
        return Objection.GIVES_GROUP if arms_rival else Objection.TOO_LITTLE

    def proposal(self) -> Legs | None:
        """A deal at even list prices if one pays. Failing that, now and then, a price that should tempt."""
        game, seat = self.game, self.seat
        shared = {
            other: groups
            for other, groups in deals.shared_groups(game.board, game.owner, seat).items()
            if game.may_deal(other)
        }
        if not (shared and game.may_deal(seat)):
            return None
        rested = game.turn - self.me.last_offer_turn > ROUNDS_A_REFUSAL * len(self.me.spurned) * len(game.in_game())
        forgetting = self._would_forget()
        if forgetting and not rested:
            return None
        cores = sorted(self._cores(shared), key=lambda core: (not core.taken, len(core.given + core.taken)))[
            :MOST_CORES
        ]
        if (best := self._best(self._even_deals(cores))) or forgetting or not rested:
            return best
        tempting = [*self._haggles([core for core in cores if core.taken]), *self._purchases(shared)]
        return self._best([(self._worth(legs), other, legs) for other, legs in tempting])

    def _best(self, offers: list[tuple[int, int, Legs]]) -> Legs | None:
        lead = self.outlook.lead() if offers else 0
        for worth, other, legs in sorted(offers, key=lambda offer: -offer[0]):
            if worth > lead and deals.is_worth_making(self.game, self.seat, other, legs):
                return legs
        return None

    def _cores(self, shared: dict[int, list[int]]) -> Iterator[Core]:
        game, seat = self.game, self.seat
        for other, groups in shared.items():
            for theirs in groups:
                given = deals.hand_over(game.board, game.owner, theirs, seat, other)
                if len(self._refused(given)) < MOST_TRIES and self._tradable(given):
                    yield Core(other, given, ())
                    for mine in groups:
                        if mine != theirs and self._tradable(
                            taken := deals.hand_over(game.board, game.owner, mine, other, seat)
                        ):
                            yield Core(other, given, taken)

    def _tradable(self, deeds: Legs) -> bool:
        game = self.game
        return not (game.switches.mortgaged_trade_percent and any(game.mortgaged[leg.value] for leg in deeds))

    def _even_deals(self, cores: list[Core]) -> list[tuple[int, int, Legs]]:
        """Plain swaps, and the most promising cores made into bundles, each with its worth."""
        fresh = [core for core in cores if not self._refused(core.given + core.taken, exactly=True)]
        rated = sorted(
            ((self._rate(core.partner, core.given + core.taken), core) for core in fresh), key=lambda r: -r[0]
        )
        offers = [(worth, core.partner, core.given + core.taken) for worth, core in rated if core.taken]
        untried = [(worth, core) for worth, core in rated if not self._refused(core.given)]
        offers += [self._bundle(core, worth) for worth, core in untried[:MOST_BUNDLES]]
        return [(worth, other, self._priced(other, deeds)) for worth, other, deeds in offers]

    def _bundle(self, core: Core, worth: int) -> tuple[int, int, Legs]:
        """Add the loose deeds that help most, either way: to block a swap between rivals, or to pay in kind."""
        other, deeds = core.partner, core.given + core.taken
        extras = [(self._rate(other, deeds + extra), extra) for extra in self._extras(other)]
        group, added = self.game.board.group, 0
        for _, extra in sorted((extra for extra in extras if extra[0] > worth), key=lambda extra: -extra[0]):
            if added == self.style.extras or any(group[leg.value] == group[extra[0].value] for leg in deeds):
                continue
            if (better := self._rate(other, deeds + extra)) > worth:
                worth, deeds, added = better, deeds + extra, added + 1
        return worth, other, deeds

    def _extras(self, other: int) -> Iterator[Legs]:
        """Each side's part of each group, unless it would complete the group."""
        game, seat = self.game, self.seat
        for group, members in enumerate(game.board.members):
            if group not in game.board.street_groups or self.me.held[group] + game.players[other].held[group] < len(
                members
            ):
                for giver, taker in ((seat, other), (other, seat)):
                    if (deeds := deals.hand_over(game.board, game.owner, group, giver, taker)) and self._tradable(
                        deeds
                    ):
                        yield deeds

    def _rate(self, other: int, deeds: Legs) -> int:
        """The worth at even list prices, marked far down by any cash that a side lacks, which extras may yet mend."""
        game = self.game
        price = deals.list_gain(game, deeds, self.seat)
        theirs = max(0, game.players[other].cash - game.switches.start_cash * LEFT_TO_PARTNER // 100)
        lacking = max(0, price - self.me.cash, -price - theirs)
        worth = self._worth(self._priced(other, deeds))
        return worth - lacking * 20 - (lacking > 0) * game.switches.start_cash * 2

    def _haggles(self, swaps: list[Core]) -> Iterator[tuple[int, Legs]]:
        """Other prices, at which the partner too comes out ahead. It takes one swap a turn, each in its turn."""
        if swaps:
            outlook = self.outlook
            other, given, taken = swaps[self.me.turns % len(swaps)]
            before = outlook.standing(outlook.after_trade(()), other)
            for percent in SWEETENERS:
                legs = self._priced(other, given + taken, percent)
                if self._is_better(legs, other) and outlook.standing(outlook.after_trade(legs), other) > before:
                    yield other, legs

    def _purchases(self, shared: dict[int, list[int]]) -> Iterator[tuple[int, Legs]]:
        game, seat = self.game, self.seat
        for other, groups in shared.items():
            for group in groups:
                deeds = deals.hand_over(game.board, game.owner, group, other, seat)
                if len(deeds) == 1 and (refusals := len(self._refused(deeds, exactly=True))) < len(PREMIUMS):
                    price = game.board.price[deeds[0].value] * PREMIUMS[refusals] // 100
                    if price <= self.me.cash:
                        yield other, deals.with_cash(game, deeds, seat, other, price)

    def _priced(self, other: int, deeds: Legs, sweetener: int = 0) -> Legs:
        price = deals.list_gain(self.game, deeds, self.seat) + self.game.switches.start_cash * sweetener // 100
        return deals.with_cash(self.game, deeds, self.seat, other, price)

    def _worth(self, legs: Legs) -> int:
        """The lead after the trade, less the least gain that makes it worth the risk of a misjudgement."""
        game, seat, style = self.game, self.seat, self.style
        completed = deals.completed_for(game, legs)
        percent = game.switches.start_cash // 100
        lead = self.outlook.lead(legs) - style.margin * percent
        if all(taker == seat for taker in completed):
            return lead
        if seat in completed:
            return lead - style.patience * percent
        sequels = [self.outlook.lead(legs + swap) - style.sequel * percent for swap in islice(self._sequels(legs), 2)]
        return max([lead - style.charity * percent, *sequels])

    def _sequels(self, legs: Legs) -> Iterator[Legs]:
        """The swaps that a trade would open up."""
        game, seat = self.game, self.seat
        gained = [game.board.group[leg.value] for leg in legs if leg.item == "deed" and leg.taker == seat]
        for other, swap in deals.swaps(game.board, deals.owners_after(game, legs), seat) if gained else ():
            if any(game.board.group[leg.value] in gained for leg in swap):
                yield self._priced(other, swap)

    def _refused(self, legs: Legs, exactly: bool = False) -> list[Terms]:
        """Its remembered offers that moved these deeds, at any price; `exactly`, and no others."""
        if not self.me.spurned:
            return []
        deeds = _deeds(terms(legs))
        return [
            old for old in self.me.spurned if (_deeds(old) == deeds if exactly else all(leg in old for leg in deeds))
        ]

    def _is_better(self, legs: Legs, other: int) -> bool:
        """For the partner, than each price that they have turned down."""
        return all(
            deals.cash_gain(legs, other)
            > sum(v if taker == other else -v for item, _, taker, v in old if item == "cash")
            for old in self._refused(legs, exactly=True)
        )

    def _would_forget(self) -> bool:
        """Whether one more refusal would push out the memory of an offer that could be made again."""
        spurned = self.me.spurned
        return len(spurned) == SPURNED_KEPT and all(
            self.game.owner[n] == giver for _, giver, _, n in _deeds(spurned[0])
        )


def _deeds(offer: Terms) -> Terms:
    return tuple([leg for leg in offer if leg[0] == "deed"])
