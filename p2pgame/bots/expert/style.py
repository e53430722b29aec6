"""The expert's judgement, as numbers. They were tuned by play, on other seeds than those it is measured on."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Style:
    """Percentages, unless a comment says otherwise. Sums of money are percentages of the start cash."""

    horizon: int = 20  # rounds to look ahead
    rivalry: int = 45  # the weight of the strongest rival, beside the average one
    liquidity: int = 10  # the premium on ready money, up to the start cash
    their_nerve: int = 40  # how much of their credit rivals are expected to build with

    # The odds of one day building on a group that is not yet whole:
    draw: int = 15  # for each street that is still free
    swap: int = 4  # when one other player holds a part
    ripe: int = 20  # when that player and this one could swap
    crowd: int = 1  # when several do

    caution: int = 100  # the weight of a forced sale, beside a round's rent
    cushion: int = 3  # never spent
    deed_fund: int = 5  # not built with while deeds are free
    comfort: int = 15  # cash kept when redeeming loose deeds
    saving: int = 3  # and the number of buildings saved up for
    bargain: int = 130  # decline, and bid, if no rival has this much of the price
    step: int = 5  # of the price, by which to raise a bid
    wanderlust: int = 50  # of its price: what the chance to buy a free deed is worth, against staying in jail
    extras: int = 3  # groups of loose deeds that may be added to a swap
    sequel: int = 60
    charity: int = 20
    counter: int = 1000
    bundles: int = 2
    borrow: int = 0
    shade: int = 0
    margin: int = 5  # the least that a trade must gain
    patience: int = 15  # and what a swap that gives a rival a group must gain besides
