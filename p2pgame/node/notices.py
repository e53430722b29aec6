"""What a node tells its view. Notices are data, and every name and text in them is safe to show."""

from dataclasses import dataclass
from enum import StrEnum
from typing import TypeAlias

from p2pgame.engine import Action, Refused
from p2pgame.errors import TableError
from p2pgame.names import Names
from p2pgame.node.frames import Applicant as Applicant
from p2pgame.node.frames import RejectReason as RejectReason
from p2pgame.record.audit import Cheated as Cheated
from p2pgame.record.history import Happened as Happened
from p2pgame.record.history import SeatsChanged as SeatsChanged
from p2pgame_protocol.handshake import Version


class WaitReason(StrEnum):
    """Why the table waits for a player."""

    UNREACHABLE = "unreachable"
    SILENT = "silent"  # They are connected, but do not sign.
    OTHER_FORK = "other-line"
    STALE = "stale"  # Their saved game is older than what they have signed.
    OTHER_STATE = "other-state"
    OTHER_BOTS = "other-bots"
    DISAGREES = "disagrees"  # They have not agreed to go on without someone else.


@dataclass(frozen=True)
class LobbyChanged:
    pass


@dataclass(frozen=True)
class JoinRequested:
    applicant: Applicant


@dataclass(frozen=True)
class AwaitingAdmission:
    """This node has asked to come in. Those inside see this code beside its name."""

    code: str


@dataclass(frozen=True)
class TurnedAway:
    why: RejectReason


@dataclass(frozen=True)
class Started:
    resumed: bool


@dataclass(frozen=True)
class Advanced:
    """A round is complete. Its events came just before this notice."""


@dataclass(frozen=True)
class MoveRefused:
    """A move was legal when it was made, but no longer when it was reached in its round."""

    seat: int
    action: Action
    why: Refused | TableError


@dataclass(frozen=True)
class Said:
    name: str
    text: str


@dataclass(frozen=True)
class ClaimCountdown:
    """The countdown for a rent claim has begun."""

    names: Names
    seconds: int


@dataclass(frozen=True)
class Waiting:
    """Those whom the table waits for have changed. `missing` is empty when all are back."""

    missing: tuple[tuple[str, WaitReason], ...]
    sees_nobody: bool


@dataclass(frozen=True)
class DropPlan:
    """What `continue` would do. As a notice, it says that this would now close a seat, and must be asked for again."""

    without: Names
    closes: Names  # These seats would close for good, since a draw waits for them.
    alone: bool  # This node would be the only signer left.
    idle: bool  # They are connected, and only slow.
    keys: frozenset[bytes]
    closing: frozenset[bytes]


@dataclass(frozen=True)
class Proposed:
    """Others want to go on without someone. `continue` agrees."""

    by: Names
    plan: DropPlan


@dataclass(frozen=True)
class Split:
    """Others play another fork of this game. `rejoin` gives up this fork from `round` on, and joins them."""

    others: Names
    round: int
    events_lost: int
    draw_lost: bool  # A throw or a card that is under way here would be lost.
    seat_closed: bool  # This node's seat is closed on their fork.
    advised: bool  # This side should give way.


@dataclass(frozen=True)
class Rewound:
    """The events from this round on are void, and those of another fork follow."""

    round: int


@dataclass(frozen=True)
class Resting:
    """The others went on while this player was idle. `back` takes the seat again."""


@dataclass(frozen=True)
class StaleFolder:
    """This saved game lacks moves that its key has signed. It makes none until the others drop it and let it back."""


@dataclass(frozen=True)
class BadPeer:
    """A member sent what no honest node would, and was disconnected. `why` is technical English."""

    name: str
    why: str


@dataclass(frozen=True)
class Mismatch:
    """A node of another version tried to connect. The one with the lower `level` must update."""

    ours: Version
    theirs: Version


@dataclass(frozen=True)
class Over:
    pass


@dataclass(frozen=True)
class Done:
    """The game is over or this player has left it, and no peer needs this node any more."""


Notice: TypeAlias = (
    Happened
    | LobbyChanged
    | JoinRequested
    | AwaitingAdmission
    | TurnedAway
    | Started
    | Advanced
    | MoveRefused
    | Said
    | ClaimCountdown
    | Waiting
    | DropPlan
    | Proposed
    | Split
    | Rewound
    | Resting
    | StaleFolder
    | Cheated
    | BadPeer
    | Mismatch
    | Over
    | Done
)
