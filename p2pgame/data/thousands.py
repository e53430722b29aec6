"""Finding amounts that a comma has split in two. In a TOML list, 12,500 is the two numbers 12 and 500.

A correct list such as [75,100] looks just the same, so only lists that nobody can have meant are refused. These checks
are for typed files alone. A saved game keeps whatever amounts it was played with.
"""

import re
from itertools import pairwise

from p2pgame.data.overlay import Table
from p2pgame.data.values import fault
from p2pgame.text.i18n import N_, _

WIDEST_TAX_CHOICE = 20  # Nobody offers a choice between two taxes where one is more than this many times the other.
ADVICE = N_("In a list, a comma always begins a new amount, so write 1500 and not 1,500")


def check_amount_lists(draft: Table, text: str) -> None:
    """`draft` is the rule set that was read from the file's `text`."""
    note = draft["switches"]["smallest-note"]
    for number, square in enumerate(draft["squares"]):
        for earlier, later in pairwise(square.get("rents", ())):
            if later < earlier:
                message = _("the rent falls from {earlier} to {later}. {advice}")
                raise fault(f"squares.{number}.rents", message, earlier=earlier, later=later, advice=_(ADVICE))
        where, taxes = f"squares.{number}.amounts", square.get("amounts", ())
        for tax in taxes:
            if 0 < tax < note:
                message = _("a tax of {tax} is below the smallest note, which is {note}. {advice}")
                raise fault(where, message, tax=tax, note=note, advice=_(ADVICE))
        for first, second in pairwise(taxes):
            looks_like_thousands = 100 <= second <= 999 and re.search(rf"\b{first},{second}\b", text)
            if looks_like_thousands and 0 < first * WIDEST_TAX_CHOICE < second:
                message = _("write [{first}{second}] for one tax, or [{first}, {second}] for a choice between two")
                raise fault(where, message, first=first, second=second)
