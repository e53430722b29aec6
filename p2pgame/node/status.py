"""How things stand at a node. A status is for reading, and the node makes a new one after each step."""

from collections.abc import Mapping

from msgspec import Struct

from p2pgame.engine import Game
from p2pgame.names import Names
from p2pgame.node.context import NodeOptions
from p2pgame.node.frames import Applicant
from p2pgame.node.lobby.sighting import Invitation
from p2pgame.node.notices import Proposed, RewindAsked, SeatAsked, Split, Waiting
from p2pgame.node.playing.seat import SeatState
from p2pgame.record.automatic import Check
from p2pgame.record.history import History
from p2pgame.record.setup import Setup
from p2pgame.record.terms import Changes
from p2pgame.record.votes import Vote
from p2pgame_protocol.charter import Seat


class TermsQuestion(Struct, frozen=True):
    number: int  # It goes up whenever an answer would approve something else.
    changes: Changes  # These are since the player last approved, or came in, or since the last game.
    is_first: bool  # The player has approved nothing at this table yet.
    is_from_fellow_guest: bool  # Someone other than the opener says that the game has begun on these terms.


class LobbyStatus(Struct, frozen=True):
    seats: tuple[Seat, ...]
    spectators: Names
    own_seats: tuple[int, ...]
    own_names: Names  # These are seated or watching. There are none until this node is let in.
    start_at: int  # The game starts by itself with this many seats filled. 0 means that someone must start it.
    is_opener: bool
    opener: str  # The name of the first player at the opener's keyboard, if that is known.
    unready_seats: tuple[int, ...]  # Their players have come, and have not approved the terms.
    is_starting: bool  # Someone has said `start`, so the game begins as soon as all have come and are ready.
    is_waiting_rematch: bool = False  # Any player may change it, which opens a table with changes.
    question: TermsQuestion | None = None  # The terms wait for this keyboard's approval.
    requested: Names = ()  # The players whom a joiner has asked seats for. The opener may not have answered yet.

    @property
    def reserved_seats(self) -> list[int]:
        """Returns the seats of those from the last game who have not come."""
        return [number for number, seat in enumerate(self.seats) if not (seat.key or seat.bot)]

    @property
    def awaited(self) -> Names:
        return tuple(self.seats[number].name for number in self.reserved_seats)

    @property
    def left_out_by_start(self) -> Names:
        """Returns the players whom a waiting rematch waits for."""
        if not self.is_waiting_rematch:
            return ()
        unready = [self.names[seat] for seat in self.unready_seats if seat not in self.own_seats]
        return (*self.awaited, *unready)

    @property
    def may_change(self) -> bool:
        return self.is_opener or (self.is_waiting_rematch and bool(self.own_seats))

    @property
    def party(self) -> Names:
        """Returns the names that a change to the players at this keyboard starts from."""
        return self.requested or self.own_names

    @property
    def names(self) -> list[str]:
        return [seat.name for seat in self.seats]


class GameStatus(Struct, frozen=True):
    history: History  # This is the node's own, and it moves on with each round. Nobody else may change it.
    rewinds: int  # How often the node has given up a fork. What was open before that is void, whatever its number.
    own_seats: tuple[int, ...]
    has_had_seat: bool
    seat_state: SeatState
    queued_seats: frozenset[int]  # The seats here whose move is on its way.
    bid_limits: Mapping[int, int]  # This node bids for these seats in the open auction, each up to its limit.
    can_come_back: bool  # This node does not sign, and has a seat to come back to.
    asking_for: Names  # The players here are asking for seats under these names.
    seats_wanted_back: frozenset[int]  # The lost seats that they are asking for in answer to this very summary.
    seat_questions: tuple[SeatAsked, ...]  # Requests for a person's seat that wait for an answer from here.
    seats_agreed: tuple[SeatAsked, ...]  # This node has agreed to these. It begins no other round meanwhile.
    hand_over_waits_for: Names  # These players have yet to answer those.
    offered_seats: frozenset[int]  # Their players have to go, and would like someone to take over.
    awaits_others: bool  # The game waits for a move from another signer.
    waiting: Waiting  # Who is missing, and why.
    missing_seats: frozenset[int]
    stand_in_seats: frozenset[int]
    going_on_without: Names  # This node has voted to drop these players, and waits for the other votes.
    proposal: Proposed | None  # Others have voted to drop someone, and wait for this node's vote.
    split: Split | None  # There is another fork. If it is `advised`, the player is being asked about it.
    rewind_waits_for: Names  # This node wants to go back, and waits for these players to agree.
    has_agreed_to_rewind: bool  # The request was somebody else's.
    rewind_request: RewindAsked | None  # Someone else wants to go back, and waits for this player's answer.
    away_seats: frozenset[int]  # These are played by their own node's stand-in.
    goes_away_at: float | None  # When the seats here go away unless a key is pressed, by the node's clock.
    countdowns: Mapping[Names, float]  # When the time for each rent claim ends, by the node's clock.
    spectators: Names
    time_left: float | None  # The seconds that are left on this node's clock, if there is a time limit.
    cheats: Names  # There is a proof against each of these players.
    moves_check: Check  # Once the game is over, whether all its automatic moves check out.

    @property
    def game(self) -> Game:
        return self.history.game

    @property
    def names(self) -> list[str]:
        return self.history.names

    @property
    def is_asked(self) -> bool:
        """Says whether the player must answer `rejoin` or `rewind` before they can move."""
        return self.split is not None and self.split.advised and not self.rewind_waits_for

    @property
    def finish_voters(self) -> set[int]:
        return {seat for seat, player in enumerate(self.game.players) if player.votes_finish}

    @property
    def seats_asked_to_finish(self) -> list[int]:
        """Returns the seats here that have not voted to finish, if someone else has."""
        voters = self.finish_voters
        if self.is_over or not self.seat_state.is_signer or not voters:
            return []
        return [seat for seat in self.own_seats if seat not in voters and not self.game.players[seat].out]

    @property
    def vote(self) -> Vote | None:
        """Returns the open request to undo a move or to set a time limit."""
        return self.history.adapter.votes.open

    @property
    def seats_asked_to_vote(self) -> list[int]:
        """Returns the seats here that have yet to answer the open request."""
        waiting = self.history.adapter.voters_awaited()
        return [seat for seat in self.own_seats if seat in waiting and seat not in self.queued_seats]

    @property
    def is_over(self) -> bool:
        return self.history.chain.is_over


class LinkCode(Struct, frozen=True):
    """The check code of a link between a visitor and a player's computer."""

    key: bytes  # That of the other end.
    names: Names
    code: str
    is_only: bool  # The visitor has no other such link.


class Status(Struct, frozen=True):
    options: NodeOptions
    setup: Setup | None  # A joiner has none until it has heard from the lobby.
    lobby: LobbyStatus | None  # The lobby as it is, or as it was when the game started.
    playing: GameStatus | None  # None until the game starts.
    applicants: tuple[Applicant, ...]  # Those whom a player here may admit or deny.
    opener_is_missing: bool
    codes: tuple[LinkCode, ...]  # A player's are those of the visitors, and a visitor's those of the players.
    invitations: tuple[Invitation, ...] = ()  # The tables with changes that players of the finished game have opened.

    @property
    def is_admitted(self) -> bool:
        return self.playing is not None or bool(self.lobby and self.lobby.own_names)
