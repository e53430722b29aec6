"""Every rule that is a number or a choice. One line here gives `--set`, rule files and the lobby a new switch."""

from typing import Annotated, Literal

from msgspec import Meta, Struct
from msgspec.structs import fields

MAX_PLAYERS = 8
MAX_PRICE = 10**9

Amount = Annotated[int, Meta(ge=0, le=MAX_PRICE)]
Percent = Annotated[int, Meta(ge=0, le=100)]
Count = Annotated[int, Meta(ge=0, le=200)]
Seats = Annotated[int, Meta(ge=2, le=MAX_PLAYERS)]
Note = Annotated[int, Meta(ge=1, le=MAX_PRICE)]
Turns = Annotated[int, Meta(ge=0, le=10**6)]


def doc(line: str) -> Meta:
    return Meta(description=line)


class Switches(Struct, frozen=True, rename="kebab", forbid_unknown_fields=True):
    """The defaults are those of the classic game, but for `takeover_percent`.

    A new switch's default must be the game as it was before. A default can never change, because a set-up that leaves
    a switch out means that default.
    """

    min_players: Annotated[Seats, doc("The fewest players")] = 2
    max_players: Annotated[Seats, doc("The most players")] = MAX_PLAYERS
    start_cash: Annotated[Amount, doc("Each player's cash at the start")] = 1500
    salary: Annotated[Amount, doc("Paid for passing or landing on Start")] = 200
    double_salary: Annotated[bool, doc("Landing on Start pays twice")] = False
    bail: Annotated[Amount, doc("The price of leaving jail")] = 50
    smallest_note: Annotated[Note, doc("Bids and traded cash are multiples of this; percentages round up to it")] = 1
    dealt_deeds: Annotated[Count, doc("Deeds dealt at random to each player at the start, for a short game")] = 0

    target: Annotated[Amount, doc("The first fortune this large wins; 0 is none")] = 0
    turn_limit: Annotated[Turns, doc("After this many turns a player the largest fortune wins; 0 is none")] = 0
    buildings_at_full_cost: Annotated[bool, doc("Buildings count in a fortune at full cost, not half")] = False

    parking_pot: Annotated[bool, doc("Taxes, bail and what cards pay to the bank go to whoever parks")] = False
    pot_start: Annotated[Amount, doc("What the bank puts in the pot at the start, and after each win")] = 0

    buy_anywhere: Annotated[
        Literal["never", "once", "always"], doc("How often in a turn a free deed may be bought from afar")
    ] = "never"
    auctions: Annotated[bool, doc("A declined deed, or a bankrupt's, is auctioned")] = True
    tied_bids: Annotated[bool, doc("A bid may equal the top bid, and dice decide")] = False
    rent_claims: Annotated[bool, doc("Rent must be claimed before the next player rolls")] = False

    houses: Annotated[Count, doc("The bank's houses")] = 32
    hotels: Annotated[Count, doc("The bank's hotels")] = 12
    castles: Annotated[Count, doc("The bank's castles")] = 0
    unlimited_buildings: Annotated[bool, doc("Houses and hotels never run out")] = False
    one_building_a_turn: Annotated[bool, doc("Each group takes only one new building a turn")] = False
    sell_whole_group: Annotated[bool, doc("A sale clears all the buildings of a group")] = False
    pledging: Annotated[bool, doc("The buildings on a street can be pledged for half their cost")] = False
    sell_to_bank: Annotated[bool, doc("The bank buys a clear deed in an unbuilt group for half its price")] = False

    rent_in_jail: Annotated[bool, doc("A prisoner collects rent")] = True
    deals_in_jail: Annotated[bool, doc("A prisoner may buy, bid and trade")] = True
    jail_freezes_building: Annotated[
        Literal["everyone", "owner", "nobody"], doc("Who may not build or sell while a player is in jail")
    ] = "nobody"

    offers_in_turn: Annotated[bool, doc("The player whose turn it is may make an offer")] = True
    mortgaged_trade_percent: Annotated[
        Percent, doc("A mortgaged deed trades only for this percentage of its mortgage; 0 is freely")
    ] = 0
    creditor_takes_deeds: Annotated[bool, doc("A bankrupt's deeds go to the creditor, not to auction")] = True
    takeover_percent: Annotated[
        Percent, doc("Whoever takes over a mortgaged deed pays the bank this percentage of the loan")
    ] = 0


SWITCH_DOCS: dict[str, str] = {field.encode_name: field.type.__metadata__[-1].description for field in fields(Switches)}
