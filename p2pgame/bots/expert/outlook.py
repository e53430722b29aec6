"""How a position will turn out: everyone's fortune some rounds ahead, if all collect average rents and build.

Playing the money forward is what tells a group that its owner can afford to build from one that they cannot.
"""

from dataclasses import dataclass, field

from p2pgame.bots.deals import Legs, Owners, owners_after
from p2pgame.bots.expert.appraisal import Appraiser, Holding, Step
from p2pgame.bots.expert.odds import SURE, odds_of
from p2pgame.bots.expert.style import Style
from p2pgame.engine import Game

Pair = tuple[int, int]

SPANS = (1, 1, 2, 2, 3, 4, 5, 6, 8, 12, 16, 24, 32, 64)  # rounds in each stride: the near future counts in detail


@dataclass(slots=True)
class Purse:
    """One player, as the rounds go by."""

    funds: int  # cash and credit
    floor: int = 0  # what they will not build with
    rent: int = 0
    worth: int = 0
    hope: int = 0
    groups: int = 0
    standing: list[Step] = field(default_factory=list)  # the first to be sold comes last
    planned: list[Step] = field(default_factory=list)  # the first to be built comes last


class Outlook:
    def __init__(self, game: Game, seat: int, style: Style) -> None:
        self.game, self.seat, self.style = game, seat, style
        self.odds = odds_of(game.rules)
        self.appraiser = Appraiser(game, self.odds, style)
        self._known: dict[tuple[object, ...], list[Holding]] = {}
        self._deed_version = -1
        self._holdings: list[list[Holding]] = []

    def holdings(self) -> list[list[Holding]]:
        """By group, as things stand."""
        game = self.game
        if self._deed_version != game.deed_version:
            self._deed_version = game.deed_version
            self._holdings = [self._appraise(group, game.owner) for group in range(len(game.board.members))]
        return self._holdings

    def _appraise(self, group: int, owner: Owners) -> list[Holding]:
        game = self.game
        members = game.board.members[group]
        key = (group, *[(owner[n], game.mortgaged[n], game.pledged[n] and game.level[n]) for n in members])
        if key not in self._known:
            self._known[key] = self.appraiser.holdings(group, owner)
        return self._known[key]

    def horizon(self) -> int:
        """The rounds that are left to earn in, or as far as it pays to look."""
        game, switches = self.game, self.game.switches
        rounds = self.style.horizon
        if switches.turn_limit:
            rounds = min(rounds, switches.turn_limit - game.players[self.seat].turns + 1)
        if switches.target:
            # As a rule of thumb, a leading fortune grows by a hundredth of the target in a round.
            lacking = switches.target - max(map(game.fortune, game.in_game()))
            rounds = min(rounds, 2 + max(0, lacking) * 100 // switches.target)
        return rounds

    def standing(self, fortunes: dict[int, int], seat: int) -> int:
        """How far ahead of the others the seat is."""
        rivals = [fortune for other, fortune in fortunes.items() if other != seat]
        rivalry = self.style.rivalry
        return fortunes[seat] - (max(rivals) * rivalry + sum(rivals) // len(rivals) * (100 - rivalry)) // 100

    def after_trade(self, legs: Legs) -> dict[int, int]:
        cash = self._cash()
        for leg in legs:
            if leg.item != "deed":
                amount = leg.value if leg.item == "cash" else self.game.switches.bail // 2
                cash[leg.giver] -= amount
                cash[leg.taker] += amount
        return self._project(owners_after(self.game, legs), [leg.value for leg in legs if leg.item == "deed"], cash)

    def lead(self, legs: Legs = ()) -> int:
        return self.standing(self.after_trade(legs), self.seat)

    def lead_after_sale(self, square: int, buyer: int, price: int) -> int:
        """If the bank sells this deed."""
        cash, owner = self._cash(), self.game.owner[:]
        cash[buyer] -= price
        owner[square] = buyer
        return self.standing(self._project(owner, [square], cash), self.seat)

    def _cash(self) -> list[int]:
        game = self.game
        cash = [player.cash for player in game.players]
        for claim in game.claims:
            cash[claim.payer] -= claim.amount
            cash[claim.owner] += claim.amount
        for debt in game.debts:
            cash[debt.debtor] -= debt.amount
        return cash

    def _project(self, owner: Owners, moved: list[int], cash: list[int]) -> dict[int, int]:
        """The fortunes at the horizon, by seat."""
        game, style = self.game, self.style
        purses = self._purses(owner, moved, cash)
        rounds, count = self.horizon(), len(purses)
        plenty = game.switches.start_cash * SURE
        hopes = sum(purse.hope for purse in purses.values())
        for purse in purses.values():
            purse.worth += min(purse.funds, plenty) * style.liquidity * rounds // (100 * style.horizon)
            purse.worth += (purse.hope * count - hopes) * rounds // 2
        self._play_forward(list(purses.values()), rounds)
        return {seat: (purse.funds + purse.worth) // SURE for seat, purse in purses.items()}

    def _purses(self, owner: Owners, moved: list[int], cash: list[int]) -> dict[int, Purse]:
        game, level = self.game, self.game.level
        by_group = self.holdings()[:]
        for square in moved:
            group = game.board.group[square]
            by_group[group] = self._appraise(group, owner)
        ripe = self._foresee_swaps(by_group, owner, cash)
        purses = {seat: Purse(cash[seat] * SURE) for seat in game.in_game()}
        for holdings in by_group:
            for seat, rent, credit, worth, hope, partner, steps in holdings:
                purse = purses[seat]
                if (seat, partner) in ripe:
                    hope = hope * self.style.ripe // self.style.swap
                purse.funds += credit
                purse.rent += rent
                purse.worth += worth
                purse.hope += hope
                if steps:
                    purse.groups += 1
                    for step in steps:
                        if level[step.square] < step.level:
                            purse.planned.append(step)
                        else:
                            purse.standing.append(step)
                            purse.rent += step.rent
                            purse.worth += step.worth
                elif seat != self.seat:
                    purse.floor += credit * (100 - self.style.their_nerve) // 100
        for purse in purses.values():
            purse.standing.sort()
            purse.planned.sort(reverse=True)
        return purses

    def _foresee_swaps(self, by_group: list[list[Holding]], owner: Owners, cash: list[int]) -> list[Pair]:
        """Make the swaps that rivals can make with each other. Returns the pairs that could swap with this seat."""
        board = self.game.board
        first: dict[Pair, int] = {}
        ripe: list[Pair] = []
        for group in reversed(board.street_groups):
            if not by_group[group] or (other := by_group[group][0].partner) is None:
                continue
            one = by_group[group][0].seat
            pair = (min(one, other), max(one, other))
            if pair not in first:
                first[pair] = group
            elif self.seat in pair:
                ripe += [(one, other), (other, one)]
            else:
                self._swap(by_group, owner, cash, (one, other), (group, first.pop(pair)))
        return ripe

    def _swap(self, by_group: list[list[Holding]], owner: Owners, cash: list[int], seats: Pair, groups: Pair) -> None:
        """At list prices, and the way round that moves the fewest deeds."""
        board = self.game.board
        held = [[owner[square] for square in board.members[group]].count(seats[0]) for group in groups]
        one, other = seats[::-1] if held[1] > held[0] else seats
        for group, taker, giver in ((groups[0], one, other), (groups[1], other, one)):
            price = sum(board.price[square] for square in board.members[group] if owner[square] == giver)
            cash[taker] -= price
            cash[giver] += price
            by_group[group] = self._appraise(group, [taker] * len(owner))

    def _play_forward(self, purses: list[Purse], rounds: int) -> None:
        game = self.game
        builders = [purse for purse in purses if purse.groups]
        houses, count, income = game.houses, len(purses), self.odds.income
        slowly = game.switches.one_building_a_turn
        for span in SPANS if builders else (rounds,):
            span = min(span, rounds)
            for purse in builders:
                houses = _trade_buildings(purse, houses, span * purse.groups if slowly else len(purse.planned))
            rents = sum([purse.rent for purse in purses])
            for purse in purses:
                purse.funds += span * (income + purse.rent * count - rents)
            rounds -= span
            if not rounds:
                return


def _trade_buildings(purse: Purse, houses: int, most: int) -> int:
    """Sell until out of debt, or build what the purse affords. Returns the houses that the bank has left."""
    planned, standing = purse.planned, purse.standing
    while purse.funds < 0 and standing:
        step = standing.pop()
        planned.append(step)
        purse.funds += step.cost // 2
        purse.rent -= step.rent
        purse.worth -= step.worth
        houses += step.houses
    while most and planned:
        step = planned[-1]
        if step.cost > purse.funds - purse.floor or step.houses > max(0, houses):
            break
        standing.append(planned.pop())
        purse.funds -= step.cost
        purse.rent += step.rent
        purse.worth += step.worth
        houses -= step.houses
        most -= 1
    return houses
