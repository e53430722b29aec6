"""The expert's judgement, as numbers. They were tuned by play, on other seeds than those it is measured on."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Tuning:
    """Percentages, unless a comment says otherwise. Sums of money are percentages of the start cash."""

    # Looking ahead:
    horizon: int = 18  # how many rounds
    slow_horizon: int = 24  # the same, where a group takes only one building a turn
    rivalry: int = 45  # the weight of the strongest rival, compared with the average one
    liquidity: int = 15  # the extra value of ready money, up to the start cash
    rival_borrowing: int = 25  # how much of their credit rivals are expected to build with

    # The odds of one day building on a group that is not yet whole:
    free_street_odds: int = 15  # for each street that is still free
    swap_odds: int = 8  # when one other player holds a part
    ready_swap_odds: int = 28  # when that player and the expert could swap
    crowded_odds: int = 3  # when several others hold parts

    # Cash:
    caution: int = 100  # the weight of a forced sale, compared with a round's rent
    min_cash: int = 3  # the cash that it never builds with
    deed_fund: int = 5  # the same, while the bank still has deeds
    redeem_reserve: int = 15  # the cash that it keeps when it redeems deeds outside its whole groups
    bargain: int = 130  # it declines a deed, and bids for it, if no rival has this much of its price
    bid_step: int = 5  # how much of the price it raises a bid by
    keenness: int = 20  # how much of its price a deed is worth beyond the forecast, for the rent after the horizon
    bail_weight: int = 50  # how much of the bail a turn on the board must be worth, since a double may save it
    free_deed_value: int = 100  # how much of its price the chance to buy a free deed is worth, when it is in jail

    # What a trade must gain:
    margin: int = 5  # every trade
    swap_margin: int = 5  # in addition, if both sides get a group
    one_sided_margin: int = 10  # in addition, if only a rival gets a group
    follow_up_margin: int = 40  # or instead, if such a trade is judged together with a swap that it makes possible
    fair_share: int = 20  # how much of the other side's gain an offer must gain it, for it to accept
    patience: int = 15  # what an offer of its own must gain in addition, since a better deal may come
    counter_margin: int = 3  # what a counter-offer asks beyond the least that it would accept
    large_offer_margin: int = 5  # what an offer of four deeds must gain in addition, since it is harder to judge
    low_bid_odds: int = 90  # the odds that a partner takes a deal at list prices that an expert would reject
