"""What a table tells its view. Notices are data, and every name and text in them is clean."""

from dataclasses import dataclass
from enum import StrEnum
from typing import TypeAlias

from p2pgame.engine import Action, Event, Refused
from p2pgame.node.frames import Applicant, Rebuff
from p2pgame_protocol.handshake import Version
from p2pgame_protocol.proofs import Offence
from p2pgame_protocol.seating import Change

Names: TypeAlias = tuple[str, ...]


class Hindrance(StrEnum):
    """Why a command to the table, as against a move in the game, did nothing."""

    NOT_STARTED = "not-started"
    STARTED = "started"
    OVER = "over"
    NOT_SEATED = "not-seated"
    NOT_OPENER = "not-opener"
    AWAY = "away"  # a stand-in has the seat
    SEAT_CLOSED = "seat-closed"  # and keeps it
    BUSY = "busy"  # an earlier move is still on its way
    CHANGED = "changed"  # what the move answered is no longer there
    TOO_FEW = "too-few"
    FULL = "full"
    NO_BOT = "no-bot"
    NO_APPLICANT = "no-applicant"
    NOBODY_MISSING = "nobody-missing"
    NO_OTHER_LINE = "no-other-line"
    NO_SEAT_TO_TAKE = "no-seat-to-take"
    NOTHING_TO_ANSWER = "nothing-to-answer"
    NOTHING_TO_SAY = "nothing-to-say"
    CHAT_TOO_LONG = "chat-too-long"
    CHAT_TOO_FAST = "chat-too-fast"


class Hindered(Exception):
    def __init__(self, code: Hindrance) -> None:
        super().__init__(code)
        self.code = code


class Absence(StrEnum):
    UNREACHABLE = "unreachable"
    SILENT = "silent"  # connected, and does not sign
    OTHER_LINE = "other-line"
    STALE = "stale"  # their saved game is older than what they have signed
    OTHER_STATE = "other-state"
    OTHER_BOTS = "other-bots"
    DISAGREES = "disagrees"  # has not agreed to go on


@dataclass(frozen=True, slots=True)
class SeatsChanged:
    """An event of the table, as against one of the game."""

    kind: Change
    players: tuple[int, ...]


@dataclass(frozen=True, slots=True)
class Happened:
    round: int
    event: Event | SeatsChanged


@dataclass(frozen=True)
class LobbyChanged:
    pass


@dataclass(frozen=True)
class Knocked:
    applicant: Applicant


@dataclass(frozen=True)
class AtTheDoor:
    """This node has asked to come in."""

    code: str


@dataclass(frozen=True)
class TurnedAway:
    why: Rebuff


@dataclass(frozen=True)
class Started:
    resumed: bool


@dataclass(frozen=True)
class Advanced:
    """A round is complete. Its events came just before."""


@dataclass(frozen=True)
class MoveRefused:
    """A move was legal when it was made, and no longer when its place came."""

    seat: int
    action: Action
    why: Refused | Hindered


@dataclass(frozen=True)
class Said:
    name: str
    text: str


@dataclass(frozen=True)
class Holding:
    """A rent claim's countdown has begun."""

    names: Names
    seconds: int


@dataclass(frozen=True)
class Waiting:
    """Who is missing. Nobody, when all are back."""

    missing: tuple[tuple[str, Absence], ...]
    sees_nobody: bool


@dataclass(frozen=True)
class Plan:
    """What `continue` would do. As a notice: it would now close a seat, so the player must say it again."""

    without: Names
    closes: Names  # for good, since a draw is waiting for them
    alone: bool
    idle: bool  # they are connected, and only slow
    keys: frozenset[bytes]
    closing: frozenset[bytes]


@dataclass(frozen=True)
class Proposed:
    """Others want to go on. `continue` agrees."""

    by: Names
    plan: Plan


@dataclass(frozen=True)
class Split:
    """Others play another line of this game. `rejoin` gives up this line's events from a round on, and joins them."""

    others: Names
    round: int
    events_lost: int
    draw_lost: bool  # a throw or card that is under way here
    seat_closed: bool  # on their line
    advised: bool  # this side should give way


@dataclass(frozen=True)
class Rewound:
    round: int


@dataclass(frozen=True)
class Resting:
    """The others went on while this player was idle. `back` takes the seat again."""


@dataclass(frozen=True)
class StaleFolder:
    """This saved game lacks moves that it has signed. It makes none until the others `continue` and let it back."""


@dataclass(frozen=True)
class Cheated:
    names: Names
    offence: Offence
    round: int


@dataclass(frozen=True)
class BadPeer:
    """A member sent what no honest node would, and its link was cut. `why` is technical English."""

    name: str
    why: str


@dataclass(frozen=True)
class Mismatch:
    """A node of another version tried to connect. The lower `level` must update."""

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
    | Knocked
    | AtTheDoor
    | TurnedAway
    | Started
    | Advanced
    | MoveRefused
    | Said
    | Holding
    | Waiting
    | Plan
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
