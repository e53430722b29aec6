"""One node's part at a table. It joins the engine, the bots and the protocol, and does no I/O.

Other packages import only what is listed here, the `notices` module, and (in `net/`) the `frames` module.
docs/architecture.md has a map of the rest.
"""

from p2pgame.node.context import NodeOptions
from p2pgame.node.lobby.joiner import Contact
from p2pgame.node.lobby.kept_seats import KeepSeat, KeptSeat
from p2pgame.node.lobby.sighting import Invitation, Sighting
from p2pgame.node.node import TICK, Environment, Node
from p2pgame.node.playing.seat import SeatState
from p2pgame.node.status import GameStatus, LinkCode, LobbyStatus, Status, TermsQuestion

__all__ = [
    "TICK",
    "Contact",
    "Environment",
    "GameStatus",
    "Invitation",
    "KeepSeat",
    "KeptSeat",
    "LinkCode",
    "LobbyStatus",
    "Node",
    "NodeOptions",
    "SeatState",
    "Sighting",
    "Status",
    "TermsQuestion",
]
