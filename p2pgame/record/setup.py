"""The set-up: what a table agrees on before it starts. Its bytes are part of the charter, and so of the game's id."""

from typing import Annotated, Any

import msgspec
from msgspec import Meta

from p2pgame.engine import BadRules, Rules, read_rules
from p2pgame_protocol.charter import MAX_SETUP
from p2pgame_protocol.wire import Malformed, Packed, pack, reader

LONGEST_WAIT = 86_400  # The most seconds that `stand_in_after` can be.

# The switches of release 0.1.0, which wrote them all. Never add to these: a later switch is written only when it is not
# at its default, so that the same rules keep the same bytes.
ALWAYS_WRITTEN = (
    "min-players", "max-players", "start-cash", "salary", "double-salary", "bail", "smallest-note", "dealt-deeds",
    "target", "turn-limit", "buildings-at-full-cost", "parking-pot", "pot-start", "buy-anywhere", "auctions",
    "tied-bids", "rent-claims", "houses", "hotels", "castles", "unlimited-buildings", "one-building-a-turn",
    "sell-whole-group", "pledging", "sell-to-bank", "rent-in-jail", "deals-in-jail", "jail-freezes-building",
    "offers-in-turn", "mortgaged-trade-percent", "creditor-takes-deeds",
)  # fmt: skip


class Setup(Packed, frozen=True):
    rules: Rules
    is_open: bool = False  # Anyone is admitted without asking.
    stand_in_after: int = 0  # The seconds until a stand-in steps in by itself, or 0 for never.


_read = reader(tuple[dict[str, Any], bool, Annotated[int, Meta(ge=0, le=LONGEST_WAIT)]])


def pack_setup(setup: Setup) -> bytes:
    """Raises BadRules if the rules are too large to send."""
    check_size(setup.rules)
    return _pack(setup)


def check_size(rules: Rules) -> None:
    """Raises BadRules unless the rules fit in a set-up, whatever options the table is given."""
    size = len(_pack(Setup(rules, stand_in_after=LONGEST_WAIT)))
    if size > MAX_SETUP:
        raise BadRules(
            f"the rule set has too much text to send: {size:,} bytes, where the limit is {MAX_SETUP:,}. "
            "Shorten the cards' texts, or remove some cards"
        )


def _pack(setup: Setup) -> bytes:
    rules, *options = msgspec.to_builtins(setup)
    for switch in msgspec.structs.fields(setup.rules.switches):
        name = switch.encode_name
        if name not in ALWAYS_WRITTEN and rules["switches"][name] == switch.default:
            del rules["switches"][name]
    return pack([rules, *options])


def read_setup(raw: bytes) -> Setup:
    """Reads a set-up that came from another node or from a file. Raises Malformed."""
    rules, is_open, stand_in_after = _read(raw)
    try:
        return Setup(read_rules(rules), is_open, stand_in_after)
    except BadRules as error:
        printable = ascii(str(error))[1:-1]
        raise Malformed(f"the rules cannot be played: {printable[:300]}") from None
