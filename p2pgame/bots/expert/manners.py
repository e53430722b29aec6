"""What the expert recalls of its refused offers, so that it neither repeats itself nor pesters."""

from p2pgame.bots.deals import Legs, cash_gain
from p2pgame.engine import Game, terms
from p2pgame.engine.state import Terms
from p2pgame.engine.trades import SPURNED_KEPT

ROUNDS_A_REFUSAL = 2  # how much longer it keeps quiet for each refusal that it remembers


class Manners:
    def __init__(self, game: Game, seat: int) -> None:
        self.game, self.me = game, game.players[seat]

    def refused(self, legs: Legs) -> list[Terms]:
        """Its offers of just these deeds, at any price."""
        return [old for old in self.me.rejected_offers if _deeds(old) == _deeds(terms(legs))]

    def tries_with(self, deeds: Legs) -> int:
        """How many of its offers held these deeds, among others or not."""
        return sum([all(leg in old for leg in terms(deeds)) for old in self.me.rejected_offers])

    def is_better(self, legs: Legs, partner: int) -> bool:
        """For the partner, than each price that they have turned down."""
        return all(cash_gain(legs, partner) > _cash_to(partner, old) for old in self.refused(legs))

    def has_rested(self) -> bool:
        rounds = ROUNDS_A_REFUSAL * len(self.me.rejected_offers)
        return self.game.turn - self.me.last_offer_turn > rounds * len(self.game.in_game())

    def would_forget(self) -> bool:
        """Whether one more refusal would push out the memory of an offer that could be made again."""
        rejected_offers, owner = self.me.rejected_offers, self.game.owner
        return len(rejected_offers) == SPURNED_KEPT and all(
            owner[n] == giver for _, giver, _, n in _deeds(rejected_offers[0])
        )


def _deeds(offer: Terms) -> Terms:
    return tuple([leg for leg in offer if leg[0] == "deed"])


def _cash_to(seat: int, offer: Terms) -> int:
    return sum(amount if taker == seat else -amount for item, _, taker, amount in offer if item == "cash")
