"""What one group of deeds does for those who hold it. All sums are money times SURE."""

from typing import NamedTuple

from p2pgame.bots.advice import AVERAGE_THROW
from p2pgame.bots.expert.odds import SURE, Odds
from p2pgame.bots.expert.style import Style
from p2pgame.bots.steady import SOUND_LEVEL
from p2pgame.engine import HOTEL, Game
from p2pgame.engine.rent import WHOLE_GROUP_FACTOR


class Step(NamedTuple):
    """One building. Steps sort best first, and a group's steps stay in the order that the rules demand."""

    rank: int
    level: int
    square: int
    cost: int
    rent: int  # more, from each turn of each rival
    worth: int  # more, in a fortune
    houses: int  # taken from the bank


class Holding(NamedTuple):
    seat: int
    rent: int  # from each turn of each rival
    credit: int  # what loose deeds can be mortgaged for; negative for the loans that stop a group from being built
    worth: int  # the rest of its part in a fortune
    hope: int = 0  # the rent of the group when built, times the odds that this holder gets that far
    partner: int | None = None  # who holds all the rest of the group
    steps: tuple[Step, ...] = ()  # all the buildings that the group can take, the standing ones included


class Appraiser:
    def __init__(self, game: Game, odds: Odds, style: Style) -> None:
        self.game, self.visits, self.style = game, odds.visits, style
        self._steps: dict[int, tuple[Step, ...]] = {}

    def holdings(self, group: int, owner: list[int | None]) -> list[Holding]:
        members = self.game.board.members[group]
        owners = [owner[square] for square in members]
        holders = [seat for seat in dict.fromkeys(owners) if seat is not None]
        free = owners.count(None)
        if group in self.game.board.street_groups and len(holders) == 1 and not free:
            return [self._whole(group, holders[0])]
        parts = [
            self._part(group, seat, [square for square in members if owner[square] == seat], len(holders) - 1, free)
            for seat in holders
        ]
        if group in self.game.board.street_groups and len(holders) == 2 and not free:
            return [part._replace(partner=other) for part, other in zip(parts, reversed(holders), strict=True)]
        return parts

    def steps(self, group: int) -> tuple[Step, ...]:
        if group not in self._steps:
            self._steps[group] = self._ladder(group)
        return self._steps[group]

    def _ladder(self, group: int) -> tuple[Step, ...]:
        """The first houses are ranked by what they lead up to, and a step never above the one before it."""
        board = self.game.board
        streets = board.members[group]

        def rent(square: int, level: int) -> int:
            return self.visits[square] * board.rents[square][level] * (1 if level else WHOLE_GROUP_FACTOR)

        steps: list[Step] = []
        rank = 0
        for level in range(1, board.top_level + 1):
            low, high = (0, SOUND_LEVEL) if level <= SOUND_LEVEL else (level - 1, level)
            cost = sum(sum(board.cost[square][low + 1 : high + 1]) for square in streets)
            gain = max(0, sum(rent(square, high) - rent(square, low) for square in streets)) // cost
            rank = max(rank, -gain) if steps else -gain
            houses = 1 if level < HOTEL else 1 - HOTEL if level == HOTEL else 0
            for square in streets if level <= HOTEL else streets[-1:]:
                worth = board.building_worth[square]
                steps.append(
                    Step(
                        rank,
                        level,
                        square,
                        board.cost[square][level] * SURE,
                        rent(square, level) - rent(square, level - 1),
                        (worth[level] - worth[level - 1]) * SURE,
                        houses,
                    )
                )
        return tuple(steps)

    def _whole(self, group: int, seat: int) -> Holding:
        """As if unbuilt and free of loans: the steps tell the rest."""
        game, board = self.game, self.game.board
        rent = loans = worth = 0
        for square in board.members[group]:
            rent += self.visits[square] * board.rents[square][0] * WHOLE_GROUP_FACTOR
            worth += board.price[square]
            if game.mortgaged[square] or game.pledged[square]:
                loans += game.redemption(square)
        return Holding(seat, rent, -loans * SURE, worth * SURE, steps=self.steps(group))

    def _part(self, group: int, seat: int, deeds: list[int], rivals: int, free: int) -> Holding:
        game, board, style = self.game, self.game.board, self.style
        streets = group in board.street_groups
        rent = credit = worth = 0
        for square in deeds:
            earning = self.visits[square] * board.rents[square][0 if streets else len(deeds) - 1]
            if board.kind[square] == "utility":
                earning *= AVERAGE_THROW
            worth += board.price[square] - board.mortgage[square]
            if game.mortgaged[square]:
                rent += earning * 3 // 4  # it will be redeemed some day
            else:
                rent += earning
                credit += board.mortgage[square]
        hope = 0
        if streets:
            members = board.members[group]
            hope = sum(self.visits[square] * board.rents[square][SOUND_LEVEL] for square in members)
            if rivals:
                hope = hope * (style.swap if rivals == 1 else style.crowd) // 100
                hope = hope * len(deeds) * (rivals + 1) // len(members)
            else:
                hope = hope * style.draw**free // 100**free + hope * style.swap * len(deeds) // (100 * len(members))
        return Holding(seat, rent, credit * SURE, worth * SURE, hope)
