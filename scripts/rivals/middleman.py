"""A rival that buys from one expert what another lacks, in order to sell it on."""

from collections.abc import Iterator
from itertools import permutations

from haggler import Haggler

from p2pgame.bots import deals
from p2pgame.bots.deals import Legs
from p2pgame.bots.expert.judge import Judge
from p2pgame.engine import Accept, Offer


class Middleman(Haggler):
    """It also judges the purchase of a street together with the best trade that it can then make with that group."""

    def options(self, judge: Judge) -> Iterator[tuple[int, int, Legs]]:
        yield from super().options(judge)
        game, board = self.game, self.game.board
        for group in board.street_groups:
            holders = {game.owner[square] for square in board.members[group]} - {self.seat}
            for seller, third in permutations(self.partners(), 2):
                if holders == {seller, third}:
                    deeds = deals.hand_over(board, game.owner, group, seller, self.seat)
                    purchase = self.at_limit(game, seller, deeds)
                    if purchase and not game.refusal(self.seat, Offer(purchase)):
                        for sequel in self.sequels(purchase, seller, third, group):
                            yield judge.gains(purchase + sequel)[0] - judge.margin(purchase + sequel), seller, purchase

    def sequels(self, purchase: Legs, seller: int, third: int, group: int) -> Iterator[Legs]:
        """Yields the sale of its part of the group to the third player, and the purchase of theirs."""
        after = self.game.copy()
        after.apply(self.seat, Offer(purchase))
        if after.refusal(seller, Accept(self.seat)):
            return
        after.apply(seller, Accept(self.seat))
        for giver, taker in permutations((self.seat, third)):
            if legs := self.at_limit(after, third, deals.hand_over(after.board, after.owner, group, giver, taker)):
                yield legs
