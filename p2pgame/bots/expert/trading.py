"""The expert's trades.

It cannot be milked: it never breaks up a group of its own, and gives more than it gets at list prices only to complete
one, which can happen just once for each group.
"""

from collections.abc import Iterator

from p2pgame.bots import deals
from p2pgame.bots.deals import Legs
from p2pgame.bots.expert.outlook import Outlook
from p2pgame.engine import Objection, terms
from p2pgame.engine.state import Terms
from p2pgame.engine.trades import SPURNED_KEPT

MOST_SWAPS = 20  # looked at in one decision
MOST_HAGGLES = 2
SWEETENERS = (-40, -25, -12, 12, 25, 40)  # cash beyond even list prices, in percent of the start cash
PREMIUMS = (200, 350)  # the first and the last bid for the missing part of a group, in percent of its price
ROUNDS_A_REFUSAL = 2  # how much longer it keeps quiet for each refusal that it remembers


class Trader:
    def __init__(self, outlook: Outlook) -> None:
        self.outlook = outlook
        self.game, self.seat, self.style = outlook.game, outlook.seat, outlook.style
        self.me = self.game.players[self.seat]

    def objection(self, legs: Legs) -> Objection | None:
        game, seat = self.game, self.seat
        completed = deals.completed_for(game, legs)
        if any(leg.giver == seat for leg in legs if deals.breaks_group(game, (leg,), seat)):
            return Objection.BREAKS_GROUP
        if -deals.cash_gain(legs, seat) > self.me.cash:
            return Objection.NEEDS_CASH
        if all(leg.giver != seat for leg in legs) and all(taker == seat for taker in completed):
            return None  # a gift
        if (seat in completed or deals.list_gain(game, legs, seat) >= 0) and self._surplus(
            legs, self.outlook.lead()
        ) > 0:
            return None
        return Objection.GIVES_GROUP if any(taker != seat for taker in completed) else Objection.TOO_LITTLE

    def proposal(self) -> Legs | None:
        """A swap at even list prices if one pays. Failing that, now and then, a price that should tempt."""
        game, seat = self.game, self.seat
        shared = deals.shared_groups(game, seat)
        if not shared:
            return None
        swaps = [swap for swap in deals.swaps(game, seat) if self._refusals(swap[1]) < MOST_HAGGLES]
        swaps = sorted(swaps, key=lambda swap: len(swap[1]))[:MOST_SWAPS]
        rested = game.turn - self.me.last_offer_turn > ROUNDS_A_REFUSAL * len(self.me.spurned) * len(game.in_game())
        forgetting = self._would_forget()
        offers: list[tuple[int, Legs]] = []
        if rested or not forgetting:
            offers = [(other, self._priced(other, deeds, 0)) for other, deeds in swaps if not self._refusals(deeds)]
        if (best := self._best(offers)) or forgetting or not rested:
            return best
        return self._best([*self._haggles(swaps), *self._purchases(shared)])

    def _best(self, offers: list[tuple[int, Legs]]) -> Legs | None:
        sound = [legs for other, legs in offers if deals.is_worth_making(self.game, self.seat, other, legs)]
        if not sound:
            return None
        lead = self.outlook.lead()
        surplus, index = max((self._surplus(legs, lead), index) for index, legs in enumerate(sound))
        return sound[index] if surplus > 0 else None

    def _haggles(self, swaps: list[tuple[int, Legs]]) -> Iterator[tuple[int, Legs]]:
        """Other prices, at which the partner too comes out ahead. It takes one swap a turn, each in its turn."""
        if swaps:
            outlook = self.outlook
            other, deeds = swaps[self.me.turns % len(swaps)]
            before = outlook.standing(outlook.after_trade(()), other)
            for percent in SWEETENERS:
                legs = self._priced(other, deeds, percent)
                if self._is_better(legs, other) and outlook.standing(outlook.after_trade(legs), other) > before:
                    yield other, legs

    def _purchases(self, shared: dict[int, list[int]]) -> Iterator[tuple[int, Legs]]:
        game, seat = self.game, self.seat
        for other, groups in shared.items():
            for group in groups:
                deeds = deals.hand_over(game, group, other, seat)
                if len(deeds) == 1 and (refusals := self._refusals(deeds)) < len(PREMIUMS):
                    price = game.board.price[deeds[0].value] * PREMIUMS[refusals] // 100
                    yield other, deals.with_cash(game, deeds, seat, other, price)

    def _priced(self, other: int, deeds: Legs, sweetener: int) -> Legs:
        price = deals.list_gain(self.game, deeds, self.seat) + self.game.switches.start_cash * sweetener // 100
        return deals.with_cash(self.game, deeds, self.seat, other, price)

    def _surplus(self, legs: Legs, lead: int) -> int:
        """What the trade gains, beyond the least that makes it worth the risk of a misjudgement."""
        style = self.style
        arms_rival = any(taker != self.seat for taker in deals.completed_for(self.game, legs))
        least = self.game.switches.start_cash * (style.margin + arms_rival * style.patience) // 100
        return self.outlook.lead(legs) - lead - least

    def _refused(self, legs: Legs) -> list[Terms]:
        """Its remembered offers of these deeds, at any price."""
        if not self.me.spurned:
            return []
        deeds = _deeds(terms(legs))
        return [old for old in self.me.spurned if _deeds(old) == deeds]

    def _refusals(self, legs: Legs) -> int:
        return len(self._refused(legs))

    def _is_better(self, legs: Legs, other: int) -> bool:
        """For the partner, than each price that they have turned down."""
        return all(
            deals.cash_gain(legs, other)
            > sum(v if taker == other else -v for item, _, taker, v in old if item == "cash")
            for old in self._refused(legs)
        )

    def _would_forget(self) -> bool:
        """Whether one more refusal would push out the memory of an offer that could be made again."""
        spurned = self.me.spurned
        return len(spurned) == SPURNED_KEPT and all(
            self.game.owner[n] == giver for _, giver, _, n in _deeds(spurned[0])
        )


def _deeds(offer: Terms) -> Terms:
    return tuple([leg for leg in offer if leg[0] == "deed"])
