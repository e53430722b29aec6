"""What a node tells its view. Notices are data, and every name and text in them is safe to show."""

from enum import StrEnum
from typing import TypeAlias

from msgspec import Struct

from p2pgame.engine import Action, Refused
from p2pgame.errors import TableError
from p2pgame.names import Names
from p2pgame.node.frames import Applicant as Applicant
from p2pgame.node.frames import ListedSeat as ListedSeat
from p2pgame.node.frames import RejectReason as RejectReason
from p2pgame.node.frames import SeatUse as SeatUse
from p2pgame.record.absence import LostSeat, Summary
from p2pgame.record.audit import Cheated as Cheated
from p2pgame.record.history import Happened as Happened
from p2pgame.record.table_moves import SeatsChanged as SeatsChanged
from p2pgame.record.table_moves import VoteMove
from p2pgame_protocol.handshake import Version
from p2pgame_protocol.notes import Meaning
from p2pgame_protocol.notes import RequestEnd as RequestEnd
from p2pgame_protocol.wire import digest, pack


class WaitReason(StrEnum):
    """Why the table waits for a player."""

    UNREACHABLE = "unreachable"
    QUIT = "quit"  # They have put the game away.
    READING = "reading"  # They are back, and have not yet accepted what was played without them.
    CHOOSING = "choosing"  # They have yet to answer the first question.
    SILENT = "silent"  # They are connected, but do not sign.
    OTHER_FORK = "other-line"
    STALE = "stale"  # Their saved game is older than what they have signed.
    OTHER_STATE = "other-state"
    OTHER_BOTS = "other-bots"
    DISAGREES = "disagrees"  # They have not agreed to go on without someone else.


class LobbyChanged(Struct, frozen=True):
    pass


class InvitationsChanged(Struct, frozen=True):
    """A table with changes has been opened for the players of the finished game, or is no longer there."""


class JoinRequested(Struct, frozen=True):
    applicant: Applicant


class AwaitingAdmission(Struct, frozen=True):
    """This node has asked to come in. Those inside see this code beside its name."""

    code: str


class MissedStart(Struct, frozen=True):
    """The lobby's game has begun without a seat for this node. It watches until its player asks for one."""


class TableFull(Struct, frozen=True):
    """Someone else has taken the last seat in the lobby, so a player who was added at this keyboard has none."""


class CodesChanged(Struct, frozen=True):
    """What the status says about check codes has changed."""


class TurnedAway(Struct, frozen=True):
    why: RejectReason
    is_silent: bool = False  # The table has only stopped answering.


class Started(Struct, frozen=True):
    resumed: bool


class Advanced(Struct, frozen=True):
    """A round is complete. Its events came just before this notice."""


class Unpaused(Struct, frozen=True):
    """The players here may move again, after a question about an absence has been settled or withdrawn."""


class MoveRefused(Struct, frozen=True):
    """A move was legal when it was made, but no longer when it was reached in its round."""

    seat: int
    action: Action | VoteMove
    why: Refused | TableError


class Said(Struct, frozen=True):
    name: str
    text: str


class ClaimCountdown(Struct, frozen=True):
    """The countdown for a rent claim has begun."""

    names: Names
    seconds: int


class Waiting(Struct, frozen=True):
    """Those whom the table waits for have changed. `missing` is empty when all are back."""

    missing: tuple[tuple[str, WaitReason], ...]
    sees_nobody: bool
    has_met_nobody: bool = False  # No other player has been reached since this node started.
    is_reading: bool = False  # It is now the others who wait for this node.


class DropPlan(Struct, frozen=True):
    """What `continue` would do. As a notice, it says that a draw has begun since, so the player must say it again."""

    without: Names
    keys: frozenset[bytes]
    only_asks: bool = False  # They are connected and only slow, so their own nodes are asked to play for them.
    idle: bool = False  # They are connected, and have been asked in vain.
    alone: bool = False  # This node would be the only signer left.
    withholding: frozenset[bytes] = frozenset()  # A draw waits for these keys. It would be made again.
    may_have_seen: Names = ()  # These are their names. They may know how the draw came out.
    earlier_redraws: int = 0  # A draw has been made again without them this many times before.
    awaited: bytes = b""  # What the game waited for. A plan about idle players or a draw lapses when that changes.


class Proposed(Struct, frozen=True):
    """Others want to go on without someone. `continue` agrees."""

    by: Names
    plan: DropPlan


class SeatAsked(Struct, frozen=True):
    """Someone asks to play a seat at their computer. The holder answers with `give`, and the others with a yes."""

    seat: int
    player: str  # The seat's name now.
    name: str  # The name that it would be played under.
    asker: bytes
    request: bytes
    keyboard: Names  # Those who play at the asker's computer. There are none at a spare one.
    code: str | None  # The link's check code, if the asker has not had a seat.
    is_bots: bool
    is_yours: bool  # The seat is played here.
    is_own: bool  # This node has asked. Its player must still agree that a draw is made again.
    is_holder_gone: bool  # The seat's computer is missing or absent, and so has no say.
    plan: DropPlan | None  # A yes also goes on without these players.

    @property
    def id(self) -> bytes:
        """Names all that a yes would do."""
        drop: tuple[object, ...] = ()
        if plan := self.plan:
            drop = sorted(plan.keys), plan.alone, sorted(plan.withholding), plan.awaited if plan.withholding else b""
        return digest("seat", self.request, pack((self.is_holder_gone, drop)))

    @property
    def is_only_for_a_bot(self) -> bool:
        """Such a request is put as an `Applicant`, which `admit` answers."""
        return self.is_bots and self.plan is None

    @property
    def applicant(self) -> Applicant:
        return Applicant(self.asker, self.name, self.code or "", wants_seat=True)

    def covers(self, later: "SeatAsked") -> bool:
        """Says whether a yes to this is a yes to the same request as it stands later, such as after its drop."""
        if self.is_holder_gone != later.is_holder_gone:
            return False
        if later.plan is None:
            return True
        if self.plan is None or not later.plan.keys <= self.plan.keys:
            return False
        was_warned = later.plan.awaited == self.plan.awaited and later.plan.withholding <= self.plan.withholding
        return was_warned or not later.plan.withholding


class SeatRequestEnded(Struct, frozen=True):
    name: str
    why: RequestEnd
    by: Names  # Those who said no.
    is_own: bool


class SeatRequestsChanged(Struct, frozen=True):
    """What the status says about seats that are asked for or offered has changed."""


class Suspicion(StrEnum):
    """A reason to doubt that the others had to go on without this player."""

    LINK_HELD = "link-held"  # This node was connected to them all along.
    SAW_DRAW = "saw-draw"  # This node had shown its part of a draw, so they may have known the result.
    KEPT_MOVE = "kept-move"  # Their fork holds a move by this player that was not made on this one.
    LOG_FILLED = "log-filled"  # Their log is far longer than any game's, and a full log ends the game.


class Split(Struct, frozen=True):
    """Others have played another fork of this game. `rejoin` accepts it, and gives up this one from `round` on."""

    others: Names
    round: int
    events_lost: int
    draw_lost: bool  # A throw or a card that is under way here would be lost.
    advised: bool  # This side should give way, so its player is asked: `rejoin` or `rewind`?
    was_declined: bool  # It was asked, and has chosen to play on here instead.
    summary: Summary
    suspicions: tuple[Suspicion, ...]
    time_left: int | None = None  # The seconds that the others say are left there. `rejoin` accepts that too.
    revived: tuple[str, ...] = ()  # The words of earlier moves from this node that `rewind` could make after all.
    revived_there: tuple[str, ...] = ()  # The same, for `rejoin`.
    loss: bytes = b""  # Names what would be given up here. If it changes, this is a new question.
    given: tuple[int, ...] = ()  # The lost seats that the player has said to leave where they are.
    joins_first: bool = False  # The others wait for this node, so it must accept before it can be handed a lost seat.

    @property
    def seats_to_decide(self) -> list[LostSeat]:
        """`rejoin` does not answer while there are any. Each takes `sit` or `give`."""
        return [lost for lost in self.summary.seats_lost if lost.seat not in self.given]

    @property
    def id(self) -> bytes:
        """Names all that `rejoin` or `rewind` would do."""
        effects = self.round, self.time_left, self.revived_there, self.joins_first
        return digest("summary", self.summary.head, self.loss, pack(effects))


class RewindAsked(Struct, frozen=True):
    """Players who were absent ask to go back to `round`. They have seen how the game went from there."""

    by: Names
    round: int
    events_lost: int
    draw_lost: bool
    is_where_they_left: bool = True  # Otherwise it is a later round, which they may have picked.
    revived: tuple[str, ...] = ()  # The words of earlier moves from this node that agreeing could make after all.
    loss: bytes = b""  # Names what would be given up. If it changes, this is a new question.


class SaidNo(Struct, frozen=True):
    names: Names
    to: Meaning  # This is NO_DROP, NO_FINISH or NO_REWIND.


class Rewound(Struct, frozen=True):
    """The events from this round on are void, and those of another fork follow."""

    round: int


class AreYouThere(Struct, frozen=True):
    """The game has waited long for these players here. Unless one of them answers in time, they go away."""

    names: Names
    seconds: int


class StillHere(Struct, frozen=True):
    names: Names


class TimeLeft(Struct, frozen=True):
    seconds: int


class SlowClocks(Struct, frozen=True):
    """Time has been up here for a while, but these players' nodes have not said so. They could pick the moment."""

    names: Names


class Confirmed(Struct, frozen=True):
    """These players have accepted an ending that was played without them. A name that is still in doubt is left out."""

    names: Names


class OpenerMissing(Struct, frozen=True):
    """In a lobby, the link to the opener has been lost, or has come back."""

    name: str
    is_missing: bool


class StaleFolder(Struct, frozen=True):
    """This saved game lacks moves that its key has signed. It makes none until the others drop it and let it back."""


class BadPeer(Struct, frozen=True):
    """A member sent what no honest node would, and was disconnected. `why` is technical English."""

    name: str
    why: str


class Mismatch(Struct, frozen=True):
    """A node of another version tried to connect. The one with the lower `level` must update."""

    ours: Version
    theirs: Version
    host: str = ""  # The address of the other machine, unless the player has chosen its table.


class Over(Struct, frozen=True):
    pass


class Done(Struct, frozen=True):
    """The game is over or this player has left it, and no peer needs this node any more."""


Notice: TypeAlias = (
    Happened
    | LobbyChanged
    | InvitationsChanged
    | JoinRequested
    | AwaitingAdmission
    | MissedStart
    | TableFull
    | CodesChanged
    | TurnedAway
    | Started
    | Advanced
    | Unpaused
    | MoveRefused
    | Said
    | ClaimCountdown
    | Waiting
    | DropPlan
    | Proposed
    | SeatAsked
    | SeatRequestEnded
    | SeatRequestsChanged
    | Split
    | Rewound
    | RewindAsked
    | SaidNo
    | AreYouThere
    | StillHere
    | TimeLeft
    | SlowClocks
    | Confirmed
    | OpenerMissing
    | StaleFolder
    | Cheated
    | BadPeer
    | Mismatch
    | Over
    | Done
)
