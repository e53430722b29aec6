"""The expert's judgement, as numbers. They were tuned by play, on other seeds than those it is measured on."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Tuning:
    """Percentages, unless a comment says otherwise. Sums of money are percentages of the start cash."""

    # Looking ahead:
    horizon: int = 20  # how many rounds
    rivalry: int = 45  # the weight of the strongest rival, compared with the average one
    liquidity: int = 15  # the extra value of ready money, up to the start cash
    rival_borrowing: int = 25  # how much of their credit rivals are expected to build with

    # The odds of one day building on a group that is not yet whole:
    free_street_odds: int = 15  # for each street that is still free
    swap_odds: int = 4  # when one other player holds a part
    ready_swap_odds: int = 20  # when that player and the expert could swap
    crowded_odds: int = 1  # when several others hold parts

    # Cash:
    caution: int = 100  # the weight of a forced sale, compared with a round's rent
    min_cash: int = 3  # the cash that it never builds with
    deed_fund: int = 5  # the same, while the bank still has deeds
    redeem_reserve: int = 15  # the cash that it keeps when it redeems deeds outside its whole groups
    bargain: int = 130  # it declines a deed, and bids for it, if no rival has this much of its price
    bid_step: int = 5  # how much of the price it raises a bid by
    free_deed_value: int = 100  # how much of its price the chance to buy a free deed is worth, when it is in jail

    # What a trade must gain:
    margin: int = 5  # every trade
    swap_margin: int = 15  # in addition, if both sides get a group
    one_sided_margin: int = 20  # in addition, if only a rival gets a group
    follow_up_margin: int = 60  # or instead, if such a trade is judged together with a swap that it makes possible
    counter: int = 15  # how much better its own offer must be, for it to reject one that it would otherwise take
    extras: int = 3  # how many parts of other groups it may add to a deal
