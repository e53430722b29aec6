"""The expert's judgement, as numbers. They were tuned by play, on other seeds than those it is measured on."""

from dataclasses import dataclass

from p2pgame.engine import Switches


@dataclass(frozen=True)
class Tuning:
    """Percentages, unless a comment says otherwise. Sums of money are percentages of the start cash."""

    # Looking ahead:
    horizon: int = 14  # how many rounds it plays forward
    tail: int = 4  # for how many more rounds it counts the rents that it finds at the horizon
    counted_income: int = 82  # how much of the salary it counts on
    rivalry: int = 12  # the weight of the strongest rival, compared with the average one
    liquidity: int = 15  # the extra value of ready money, up to the start cash
    rival_borrowing: int = 50  # how much of their credit rivals are expected to build with
    shortage: int = 8  # with fewer houses than this in the bank, players who compete for them build no hotel

    # The odds of one day building on a group that is not yet whole:
    free_street_odds: int = 14  # for each street that is still free
    swap_odds: int = 9  # when one other player holds a part
    ready_swap_odds: int = 23  # when that player and the expert could swap
    crowded_odds: int = 2  # when several others hold parts
    evenness: int = 55  # how far such a group counts as an average one
    shortage_discount: int = 33  # how much less it is worth if the bank runs out of houses

    # Buying:
    sure_price: int = 110  # up to this much of its price, it takes a deed without a forecast
    keenness: int = 40  # how much of its price a deed is worth beyond the forecast, for the rent after the horizon
    bargain: int = 130  # it declines a deed, and bids for it, if no rival has this much of its price
    bid_step: int = 5  # how much of the price it raises a bid by
    drains: bool = True  # whether it bids around the list price, to let rivals spend their cash on harmless streets
    drain_below: int = 70  # a rival is drained if they have less than this much of their share of the unsold deeds
    afar_margin: int = 30  # how much of its price a deed from afar must gain
    threat_odds: int = 45  # the odds that a rival gets the last street of a group, unless the expert buys it from afar

    # Cash:
    caution: int = 95  # the weight of a forced sale, compared with a round's rent
    min_cash: int = 4  # the cash that it never builds with
    deed_fund: int = 5  # the same, while the bank still has deeds
    redeem_reserve: int = 5  # the cash that it keeps when it redeems deeds outside its whole groups

    # Jail:
    bail_weight: int = 20  # how much of the bail a turn on the board must be worth, since a double may save it
    free_deed_value: int = 100  # how much of its price the chance to buy a free deed is worth

    # What a trade must gain:
    margin: int = 5  # every trade
    speculation_margin: int = 30  # in addition, if it gives up deeds and nobody gets a group
    one_sided_margin: int = 2  # in addition, if only a rival gets a group
    follow_up_margin: int = 45  # or instead, if such a trade is judged together with a swap that it makes possible
    leader_margin: int = 11  # how much of its lead it must gain in addition, if a rival gets a group
    fair_share: int = 50  # how much of the other side's gain an offer must gain it, for it to accept

    # Its own offers:
    eager_turns: int = 28  # in how many of its first turns it looks for a deal
    patience: int = 10  # what an offer must gain in addition, since a better deal may come
    large_offer_margin: int = 4  # what an offer of four deeds must gain in addition, since it is harder to judge
    concession: int = 9  # what it adds to a price that has been rejected
    counter_margin: int = 10  # what a counter-offer asks beyond the least that it would accept


USUAL = Tuning()

# Where a group takes one building a turn, games are long. Whoever first has a group and the cash to keep building on it
# usually wins, so the rents in the end and ready money count for more, and loose deeds for less.
SLOW_BUILDING = Tuning(
    horizon=15,
    tail=18,
    counted_income=25,
    rivalry=37,
    liquidity=38,
    rival_borrowing=5,
    swap_odds=3,
    ready_swap_odds=15,
    evenness=0,
    shortage_discount=72,
    sure_price=50,
    keenness=8,
    drains=False,
    caution=30,
    min_cash=1,
    deed_fund=0,
    redeem_reserve=15,
    margin=10,
    one_sided_margin=15,
    follow_up_margin=10,
    fair_share=70,
    eager_turns=8,
)


def tuning_for(switches: Switches) -> Tuning:
    return SLOW_BUILDING if switches.one_building_a_turn else USUAL
