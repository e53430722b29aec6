"""The expert's rejected offers. It reads them so that it does not repeat an offer, or make offers too often."""

from enum import Enum, auto
from typing import Any, cast

from p2pgame.bots import deals
from p2pgame.bots.deals import Legs
from p2pgame.engine import Game, Leg, terms
from p2pgame.engine.state import Terms
from p2pgame.engine.trades import REJECTED_OFFERS_KEPT

ROUNDS_A_REFUSAL = 2  # how much longer it keeps quiet for each refusal that it remembers


class Pitch(Enum):
    """What an offer means to the partner. Someone who rejects one offer is likely to reject others with that pitch."""

    NO_GROUP = auto()  # They are asked to sell, and get no group.
    GROUP_AT_LIST = auto()  # They get a group, and lose nothing at list prices.
    GROUP_AT_PREMIUM = auto()  # They get a group, and pay more than list prices for it.


class OfferHistory:
    """What it remembers in one position."""

    def __init__(self, game: Game, seat: int) -> None:
        self.game, self.seat, self.me = game, seat, game.players[seat]
        self._rejected = [self._partner_and_pitch(old) for old in self.me.rejected_offers]
        rounds = ROUNDS_A_REFUSAL * len(self._rejected)
        self.has_waited = game.turn - self.me.last_offer_turn > rounds * len(game.in_game())

    def is_new(self, legs: Legs, partner: int) -> bool:
        """Says whether the offer gives the partner a better price than each that they have rejected for these deeds."""
        deeds, cash = _deeds(terms(legs)), deals.cash_gain(legs, partner)
        return all(cash > _cash_to(partner, old) for old in self.me.rejected_offers if _deeds(old) == deeds)

    def has_offered(self, legs: Legs) -> bool:
        """Says whether an offer of these deeds has been rejected, at any price."""
        return _deeds(terms(legs)) in map(_deeds, self.me.rejected_offers)

    def refusals_by(self, partner: int) -> int:
        return [seat for seat, _ in self._rejected].count(partner)

    def pitch(self, legs: Legs, partner: int) -> Pitch:
        if partner not in deals.completed_for(self.game, legs):
            return Pitch.NO_GROUP
        if deals.list_gain(self.game, legs, partner) < 0:
            return Pitch.GROUP_AT_PREMIUM
        return Pitch.GROUP_AT_LIST

    def who_rejected(self, pitch: Pitch) -> list[int]:
        return [partner for partner, old in self._rejected if old is pitch]

    def is_resting(self, partner: int, pitch: Pitch) -> bool:
        """Says whether this partner has rejected this pitch, and it is too soon to try it again."""
        return not self.has_waited and (partner, pitch) in self._rejected

    def is_full(self) -> bool:
        """Says whether one more rejection would make it forget an earlier one."""
        return len(self.me.rejected_offers) >= REJECTED_OFFERS_KEPT

    def _partner_and_pitch(self, offer: Terms) -> tuple[int, Pitch]:
        legs = tuple([Leg(cast("Any", item), giver, taker, value) for item, giver, taker, value in offer])
        partner = legs[0].taker if legs[0].giver == self.seat else legs[0].giver
        return partner, self.pitch(legs, partner)


def _deeds(offer: Terms) -> Terms:
    return tuple([leg for leg in offer if leg[0] == "deed"])


def _cash_to(seat: int, offer: Terms) -> int:
    return sum(amount if taker == seat else -amount for item, _, taker, amount in offer if item == "cash")
