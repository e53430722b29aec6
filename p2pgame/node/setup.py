"""What a table agrees on before it starts, and what each node chooses for itself."""

from dataclasses import dataclass
from typing import Annotated, Any

from msgspec import Meta

from p2pgame import __version__, bots
from p2pgame.engine import BadRules, Rules, read_rules
from p2pgame_protocol import VERSION as PROTOCOL
from p2pgame_protocol.charter import MAX_SETUP
from p2pgame_protocol.handshake import Version
from p2pgame_protocol.wire import Malformed, Packed, pack, reader

VERSION = Version(PROTOCOL, bots.VERSION, __version__)


class Setup(Packed, frozen=True):
    rules: Rules
    is_open: bool = False  # anyone is admitted without asking
    stand_in_after: int = 0  # seconds until a stand-in steps in by itself; 0 is never


@dataclass
class Habits:
    """This node's own choices. They may change during a game."""

    autoplay: str | None = None
    auto_claim: bool = False
    pace: float = 0.0  # seconds that a round stays on screen before bots go on
    claim_seconds: int = 5


_read = reader(tuple[dict[str, Any], bool, Annotated[int, Meta(ge=0, le=86400)]])


def pack_setup(setup: Setup) -> bytes:
    packed = pack(setup)
    if len(packed) > MAX_SETUP:
        raise BadRules(
            f"the rule set has too much text to send: {len(packed):,} bytes, where the limit is {MAX_SETUP:,}"
        )
    return packed


def read_setup(raw: bytes) -> Setup:
    rules, is_open, stand_in_after = _read(raw)
    try:
        return Setup(read_rules(rules), is_open, stand_in_after)
    except BadRules as error:
        raise Malformed(f"the rules cannot be played: {ascii(str(error))[1:-1][:300]}") from None
