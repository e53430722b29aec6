"""Finding amounts that a comma has split in two. In a TOML list, 12,500 is the two numbers 12 and 500.

A correct list such as [75,100] looks just the same, so only lists that nobody can have meant are refused. These checks
are for typed files alone. A saved game keeps whatever amounts it was played with.
"""

import re
from itertools import pairwise

from p2pgame.data.overlay import Table
from p2pgame.data.values import fault

WIDEST_TAX_CHOICE = 20  # Nobody offers a choice between two taxes where one is more than this many times the other.
ADVICE = "In a list, a comma always begins a new amount, so write 1500 and not 1,500"


def check_amount_lists(draft: Table, text: str) -> None:
    """`draft` is the rule set that was read from the file's `text`."""
    note = draft["switches"]["smallest-note"]
    for number, square in enumerate(draft["squares"]):
        for earlier, later in pairwise(square.get("rents", ())):
            if later < earlier:
                raise fault(f"squares.{number}.rents", f"the rent falls from {earlier} to {later}. {ADVICE}")
        where, taxes = f"squares.{number}.amounts", square.get("amounts", ())
        for tax in taxes:
            if 0 < tax < note:
                raise fault(where, f"a tax of {tax} is below the smallest note, which is {note}. {ADVICE}")
        for first, second in pairwise(taxes):
            looks_like_thousands = 100 <= second <= 999 and re.search(rf"\b{first},{second}\b", text)
            if looks_like_thousands and 0 < first * WIDEST_TAX_CHOICE < second:
                raise fault(
                    where, f"write [{first}{second}] for one tax, or [{first}, {second}] for a choice between two"
                )
