"""The set-up: what a table agrees on before it starts. Its bytes are part of the charter, and so of the game's id."""

from typing import Annotated, Any

from msgspec import Meta

from p2pgame.engine import BadRules, Rules, read_rules
from p2pgame_protocol.charter import MAX_SETUP
from p2pgame_protocol.wire import Malformed, Packed, pack, reader


class Setup(Packed, frozen=True):
    rules: Rules
    is_open: bool = False  # Anyone is admitted without asking.
    stand_in_after: int = 0  # The seconds until a stand-in steps in by itself, or 0 for never.


_read = reader(tuple[dict[str, Any], bool, Annotated[int, Meta(ge=0, le=86400)]])


def pack_setup(setup: Setup) -> bytes:
    packed = pack(setup)
    if len(packed) > MAX_SETUP:
        raise BadRules(
            f"the rule set has too much text to send: {len(packed):,} bytes, where the limit is {MAX_SETUP:,}"
        )
    return packed


def read_setup(raw: bytes) -> Setup:
    """Reads a set-up that came from another node or from a file. Raises Malformed."""
    rules, is_open, stand_in_after = _read(raw)
    try:
        return Setup(read_rules(rules), is_open, stand_in_after)
    except BadRules as error:
        printable = ascii(str(error))[1:-1]
        raise Malformed(f"the rules cannot be played: {printable[:300]}") from None
