"""What nodes say to each other over a link. protocol/SPEC.md describes each frame."""

from collections.abc import Sequence
from enum import StrEnum
from typing import Annotated, Self, TypeAlias

from msgspec import Meta

from p2pgame.names import MAX_PARTY
from p2pgame.node.address import Address as Address
from p2pgame.node.limits import BATCH_ROUNDS, MAX_APPLICANTS, MAX_GUESTS
from p2pgame.record.setup import Choice, RawPass
from p2pgame_protocol.acceptance import RawAcceptance
from p2pgame_protocol.charter import MAX_SETUP, Seat, SetupBytes
from p2pgame_protocol.messages import RawMessage, RawRequest, RawRound, SeatNumber
from p2pgame_protocol.notes import RawNote
from p2pgame_protocol.pool import MAX_DROPS
from p2pgame_protocol.proofs import Proof
from p2pgame_protocol.replica import MAX_CONVICTIONS
from p2pgame_protocol.wire import MAX_OWNERS, MAX_SEATS, Hash, Key, Keys, Name, Number, Packed, digest, pack, reader

MAX_FRAME = 512 * 1024  # bytes
MAX_MEMBERS = MAX_OWNERS + MAX_GUESTS

SeatCount = Annotated[int, Meta(ge=0, le=MAX_SEATS)]


class SeatUse(StrEnum):
    PLAYED = "played"
    WITHOUT_PLAYER = "without-player"  # Its computer is missing or absent.
    OFFERED = "offered"  # Its player has to go, and would like someone to take over.
    BOT = "bot"


class ListedSeat(Packed, frozen=True):
    seat: SeatNumber
    name: Name
    use: SeatUse


class TableInfo(Packed, frozen=True):
    """What a table tells anyone who connects. A game under way keeps its rules to itself."""

    title: Name
    players: SeatCount
    free: SeatCount  # seats that a newcomer could take
    setup: SetupBytes | None
    game: Hash | None  # once it has started
    is_over: bool = False  # The game is only being offered to a player who has not seen its end.
    seats: Annotated[tuple[ListedSeat, ...], Meta(max_length=MAX_SEATS)] = ()  # Those that could be asked for.
    first_keys: Annotated[tuple[Key, ...], Meta(max_length=MAX_SEATS)] = ()  # Those that the charter gives seats.

    def __post_init__(self) -> None:
        if self.setup == b"" or (self.setup is None) == (self.game is None):
            raise ValueError("a table is either a lobby or a game")


class Guest(Packed, frozen=True):
    key: Key
    name: Name


class Applicant(Packed, frozen=True):
    key: Key
    name: Annotated[str, Meta(min_length=1, max_length=MAX_PARTY)]
    code: Annotated[str, Meta(pattern=r"^[0-9]{0,4}\Z")]  # the link's check code
    wants_seat: bool


class RejectReason(StrEnum):
    DENIED = "denied"
    FULL = "full"
    STARTED = "started"  # The game is under way, and has no such seat.
    OLD_GAME = "old-game"  # It was begun under rules that have no hand-overs.
    BUSY = "busy"
    CLOSED = "closed"
    REMOVED = "removed"  # The opener has chosen to play without this guest.


class JoinRequest(Packed, frozen=True, tag="knock"):
    names: Annotated[tuple[Name, ...], Meta(min_length=1, max_length=MAX_SEATS)]
    wants_seat: bool
    rematch_pass: RawPass | None = None
    seat: SeatNumber | None = None  # At a game under way, the seat to take over. Otherwise the names say which.
    has_several_links: bool = (
        False  # The sender is linked to several computers of the game, each with its own check code.
    )


class Nameplate(Packed, frozen=True, tag="nameplate"):
    """Tells someone who waits at a game under way whose computer this is, so that they can compare its code."""

    names: Annotated[tuple[Name, ...], Meta(min_length=1, max_length=MAX_SEATS)]


class LookChosen(Packed, frozen=True, tag="look"):
    """A player in the lobby has chosen a piece and a colour."""

    seat: SeatCount
    piece: Choice
    colour: Choice


class Room(Packed, frozen=True, tag="room"):
    """The lobby as it stands. A seat with neither a key nor a bot is reserved for someone from the last game."""

    setup: SetupBytes
    seats: Annotated[tuple[Seat, ...], Meta(min_length=1, max_length=MAX_SEATS)]
    guests: Annotated[tuple[Guest, ...], Meta(max_length=MAX_GUESTS)]
    applicants: Annotated[tuple[Applicant, ...], Meta(max_length=MAX_APPLICANTS)]
    start_at: SeatCount  # 0 if someone has to say `start`
    ready: Keys = ()  # These keys have approved the terms.
    is_starting: bool = False  # Someone has said `start`, so the game begins as soon as all are ready.

    @property
    def terms_id(self) -> bytes:
        return digest("terms", self.setup, pack(self.seats))

    def has_seat(self, key: bytes) -> bool:
        return any(seat.key == key for seat in self.seats)


class Verdict(Packed, frozen=True, tag="verdict"):
    key: Key
    admit: bool


class Ready(Packed, frozen=True, tag="ready"):
    terms_id: Hash | None  # That of the room which the sender's player has approved. None takes it back.


class Start(Packed, frozen=True, tag="start"):
    pass


class Welcome(Packed, frozen=True, tag="welcome"):
    charter: Annotated[bytes, Meta(max_length=MAX_SETUP + 4096)]


class TurnAway(Packed, frozen=True, tag="turn-away"):
    why: RejectReason


class StatusFrame(Packed, frozen=True, tag="status"):
    height: Number
    head: Hash
    signers: Keys
    links: Annotated[tuple[Key, ...], Meta(max_length=MAX_MEMBERS)]
    holds: Annotated[tuple[Hash, ...], Meta(max_length=MAX_OWNERS * (1 + MAX_DROPS))]
    convicted: Annotated[tuple[Key, ...], Meta(max_length=MAX_CONVICTIONS)]
    is_stale: bool
    is_reading: bool = False  # The sender is about to give way to another fork, and waits for its player's answer.
    unconfirmed: Annotated[tuple[Key, ...], Meta(max_length=MAX_OWNERS)] = ()  # These do not stand behind its log.
    accepted: Annotated[tuple[tuple[Key, Number], ...], Meta(max_length=MAX_OWNERS)] = ()  # Its acceptances' heights.
    is_choosing: bool = False  # The sender's player has yet to answer the first question.
    clock: tuple[Number, Number] = (0, 0)  # The number of the time limit, and the seconds that the sender has left.
    offered: Annotated[tuple[SeatNumber, ...], Meta(max_length=MAX_SEATS)] = ()  # Its players would give these up.


class Fetch(Packed, frozen=True, tag="fetch"):
    landmarks: Annotated[tuple[tuple[Number, Hash], ...], Meta(max_length=32)]
    is_brief: bool = False  # Two rounds are enough, which show whether the peer is still on the same fork.

    @classmethod
    def below(cls, heads: Sequence[bytes], top: int, *, is_brief: bool = False) -> Self:
        """Names heads ever further back from `top`, so that the peer can find the last one that both have."""
        heights = [top - 2**power + 1 for power in range((top + 1).bit_length())]
        return cls(tuple((height, heads[height]) for height in heights), is_brief)


class Rounds(Packed, frozen=True, tag="rounds"):
    start: Number
    rounds: Annotated[tuple[RawRound, ...], Meta(max_length=BATCH_ROUNDS)]
    more: bool
    is_brief: bool = False  # It answers a brief fetch.


class MessageFrame(Packed, frozen=True, tag="message"):
    raw: RawMessage


class NoteFrame(Packed, frozen=True, tag="note"):
    raw: RawNote


class RequestFrame(Packed, frozen=True, tag="request"):
    raw: RawRequest


class ProofFrame(Packed, frozen=True, tag="proof"):
    proof: Proof


class AcceptanceFrame(Packed, frozen=True, tag="acceptance"):
    raw: RawAcceptance


class Directory(Packed, frozen=True, tag="directory"):
    addresses: Annotated[tuple[tuple[Key, Address], ...], Meta(max_length=2 * MAX_MEMBERS)]
    guests: Annotated[tuple[Guest, ...], Meta(max_length=MAX_GUESTS)]


Frame: TypeAlias = (
    JoinRequest
    | Nameplate
    | LookChosen
    | Room
    | Verdict
    | Ready
    | Start
    | Welcome
    | TurnAway
    | StatusFrame
    | Fetch
    | Rounds
    | MessageFrame
    | NoteFrame
    | RequestFrame
    | ProofFrame
    | AcceptanceFrame
    | Directory
)

read_frame = reader(Frame)
read_table_info = reader(TableInfo)
read_directory = reader(Directory)
