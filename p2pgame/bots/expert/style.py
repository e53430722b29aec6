"""The expert's judgement, as numbers. They were tuned by play, on other seeds than those it is measured on."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Style:
    """Percentages, unless a comment says otherwise. Sums of money are percentages of the start cash."""

    # Looking ahead:
    horizon: int = 20  # rounds
    rivalry: int = 45  # the weight of the strongest rival, beside the average one
    liquidity: int = 15  # the premium on ready money, up to the start cash
    their_nerve: int = 25  # how much of their credit rivals are expected to build with

    # The odds of one day building on a group that is not yet whole:
    draw: int = 15  # for each street that is still free
    swap: int = 4  # when one other player holds a part
    ripe: int = 20  # when that player and the expert could swap
    crowd: int = 1  # when several others hold parts

    # Cash:
    caution: int = 100  # the weight of a forced sale, beside a round's rent
    cushion: int = 3  # never built with
    deed_fund: int = 5  # nor this, while deeds are free
    comfort: int = 15  # kept when redeeming loose deeds
    bargain: int = 130  # it declines a deed, and bids for it, if no rival has this much of its price
    step: int = 5  # of the price, by which to raise a bid
    wanderlust: int = 100  # of its price: what the chance to buy a free deed is worth, against staying in jail

    # What a trade must gain:
    margin: int = 5  # always
    patience: int = 15  # besides, if both sides get a group
    charity: int = 20  # besides, if only a rival does
    sequel: int = 60  # or else together with a swap that it opens up
    counter: int = 15  # and an offer of its own, beyond another's that it would have taken
    extras: int = 3  # parts of other groups that it may add to a deal
