"""The expert's rejected offers. It reads them so that it does not repeat an offer, or make offers too often."""

from p2pgame.bots.deals import Legs, cash_gain
from p2pgame.engine import Game, terms
from p2pgame.engine.state import Terms
from p2pgame.engine.trades import REJECTED_OFFERS_KEPT

ROUNDS_A_REFUSAL = 2  # how much longer it keeps quiet for each refusal that it remembers


class OfferHistory:
    def __init__(self, game: Game, seat: int) -> None:
        self.game, self.me = game, game.players[seat]

    def refused(self, legs: Legs) -> list[Terms]:
        """Returns its rejected offers of exactly these deeds, at any price."""
        return [old for old in self.me.rejected_offers if _deeds(old) == _deeds(terms(legs))]

    def tries_with(self, deeds: Legs) -> int:
        """Counts its rejected offers that included these deeds."""
        return sum([all(leg in old for leg in terms(deeds)) for old in self.me.rejected_offers])

    def is_better(self, legs: Legs, partner: int) -> bool:
        """Says whether the offer gives the partner a better price than each one that they have rejected."""
        return all(cash_gain(legs, partner) > _cash_to(partner, old) for old in self.refused(legs))

    def has_waited(self) -> bool:
        rounds = ROUNDS_A_REFUSAL * len(self.me.rejected_offers)
        return self.game.turn - self.me.last_offer_turn > rounds * len(self.game.in_game())

    def would_forget(self) -> bool:
        """Says whether one more rejection would make it forget an offer that it could then make again."""
        if len(self.me.rejected_offers) < REJECTED_OFFERS_KEPT:
            return False
        oldest = self.me.rejected_offers[0]
        return all(self.game.owner[square] == giver for _, giver, _, square in _deeds(oldest))


def _deeds(offer: Terms) -> Terms:
    return tuple([leg for leg in offer if leg[0] == "deed"])


def _cash_to(seat: int, offer: Terms) -> int:
    return sum(amount if taker == seat else -amount for item, _, taker, amount in offer if item == "cash")
