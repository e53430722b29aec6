"""A node that has come to someone else's table. It asks to come in, waits in the lobby, and is handed the charter."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from p2pgame.bots import LEVELS
from p2pgame.errors import TableCode, TableError
from p2pgame.names import Names
from p2pgame.node import frames, notices
from p2pgame.node.context import Context
from p2pgame.node.frames import Address, Applicant, Frame, JoinRequest, Room
from p2pgame.node.lobby.room import names_in, with_clean_names
from p2pgame.node.lobby.seats import most_players
from p2pgame.node.notes import Notes
from p2pgame.record.genesis import Genesis
from p2pgame.record.rematch import Rematch
from p2pgame.record.setup import Setup, read_setup
from p2pgame_protocol.charter import Seat
from p2pgame_protocol.notes import read_note
from p2pgame_protocol.wire import Malformed

LINK_GAP = 2.0  # seconds without a link before the player is told that the opener is missing
GIVE_UP_AFTER = 30.0  # seconds without a link before a game under way, which this node has no part in, counts as closed


class Contact(NamedTuple):
    """The node that a joiner asks."""

    key: bytes
    address: Address
    game: bytes | None  # This is None while it is in its lobby.


class Joiner:
    """In a lobby a joiner listens to the opener. At a game under way any player can let it in to that game."""

    def __init__(
        self,
        context: Context,
        notes: Notes,
        request: JoinRequest,
        contact: Contact,
        *,
        keep_seat: Callable[[Names, Contact], None],
        rematch: Rematch | None = None,
    ) -> None:
        """`keep_seat` stores what this node needs in order to come back, should the game start without its link."""
        self.request = request
        self.room: Room | None = None
        self.setup: Setup | None = None
        self.genesis: Genesis | None = None  # This is set when the charter has come.
        self.opener_is_missing = False
        self._context = context
        self._outbox = context.outbox
        self._notes = notes
        self.is_closed = False  # The opener has given its table up.
        self._contact, self._address, self._game = contact
        self._keep_seat = keep_seat
        self._rematch = rematch
        self._party_sizes = {len(request.names)}  # The game may start while a change is on its way.
        self._linked_at = context.now
        if request.wants_seat and self._game is None:
            keep_seat(request.names, contact)

    # What players ask for.

    def applicants(self) -> list[Applicant]:
        if self.room and self._is_seated():
            return list(self.room.applicants)
        return []

    def judge(self, key: bytes, *, admit: bool) -> None:
        self._outbox.send([self._contact], frames.Verdict(key, admit))

    def say(self, speaker: int, text: str) -> None:
        me = self._context.me
        if not self.room or not names_in(self.room, me):
            raise TableError(TableCode.NOT_SEATED)
        note = self._notes.chat(speaker, text, 0)
        self._notes.receive(note, me, names_in(self.room, me), 0)
        self._outbox.send([self._contact], frames.NoteFrame(note.raw))

    def start(self) -> None:
        room, setup = self._lobby()
        if self._rematch and not self._rematch.may_start(setup.passes):
            raise TableError(TableCode.NOT_ALL_HERE)
        if len(room.seats) < setup.rules.min_players:
            raise TableError(TableCode.TOO_FEW)
        self._outbox.send([self._contact], frames.Start())

    def change_party(self, names: Names) -> None:
        room, setup = self._open_lobby()
        others = sum(seat.key != self._context.me for seat in room.seats)
        if others + len(names) > (room.start_at or most_players(setup.rules)):
            raise TableError(TableCode.FULL)
        self._keep_seat(names, Contact(self._contact, self._address, None))
        self.request = JoinRequest(names, wants_seat=True)
        self._party_sizes.add(len(names))
        self._outbox.send([self._contact], self.request)

    def choose_look(self, seat: int, piece: int, colour: int) -> None:
        room, _ = self._open_lobby()
        if room.seats[seat].key != self._context.me:
            raise TableError(TableCode.NOT_SEATED)
        self._outbox.send([self._contact], frames.LookChosen(seat, piece, colour))

    # What the network asks and brings.

    def table_info(self) -> None:
        return None

    def is_member(self, key: bytes) -> bool:
        if key == self._contact or self._game is not None:
            return True
        # The game may have started meanwhile, and then any of its players can hand over the charter.
        return self.opener_is_missing and self.room is not None and self.room.has_seat(key)

    def is_seeking(self) -> bool:
        return self._game is not None or self._contact not in self._context.links

    def addresses(self) -> dict[bytes, list[Address]]:
        return {self._contact: [self._address]}

    def connected(self, peer: bytes) -> None:
        if self.is_member(peer):
            self._outbox.send([peer], self.request)
            if not self._rematch or self._rematch.is_convicted:
                self._outbox.notify(notices.AwaitingAdmission(self._context.links[peer].code))

    def disconnected(self, peer: bytes) -> None:
        """Does nothing, since the network dials again by itself."""

    def received(self, peer: bytes, frame: Frame) -> None:
        if not self.is_member(peer):
            return
        match frame:
            case Room() if self._game is None or frame.has_seat(self._context.me):
                self._take_room(frame)
            case frames.Welcome(charter):
                self._take_charter(Genesis(charter))
            case frames.TurnAway(frames.RejectReason.CLOSED) if peer == self._contact:
                self.is_closed = True
            case frames.TurnAway(why) if peer == self._contact or self._game:
                self._outbox.notify(notices.TurnedAway(why))
            case frames.NoteFrame(raw) if self.room:
                note = read_note(raw)
                self._notes.receive(note, peer, names_in(self.room, note.body.signer), 0)

    def tick(self) -> None:
        """A joiner never gives up on a lobby, since the game may have started with a seat for it."""
        now = self._context.now
        if self._contact in self._context.links or (self._game and self._context.links):
            self._linked_at = now
        if self._game is None:
            self._set_opener_missing(now > self._linked_at + LINK_GAP)
        elif now > self._linked_at + GIVE_UP_AFTER:
            self._linked_at = now
            self._outbox.notify(notices.TurnedAway(frames.RejectReason.CLOSED))

    def step(self) -> None:
        """Does nothing, since the opener does the lobby's work."""

    def _set_opener_missing(self, is_missing: bool) -> None:
        if is_missing != self.opener_is_missing:
            self.opener_is_missing = is_missing
            name = self.room.seats[0].name if self.room else ""
            self._outbox.notify(notices.OpenerMissing(name, is_missing))

    def _is_seated(self) -> bool:
        return self.room is not None and self.room.has_seat(self._context.me)

    def _lobby(self) -> tuple[Room, Setup]:
        """Returns the lobby, or raises TableError if this node has no seat in it."""
        if not (self.room and self.setup and self._is_seated()):
            raise TableError(TableCode.NOT_SEATED)
        return self.room, self.setup

    def _open_lobby(self) -> tuple[Room, Setup]:
        if self._rematch:
            raise TableError(TableCode.REMATCH)
        return self._lobby()

    def _take_room(self, room: Room) -> None:
        setup = self.setup
        if not (self.room and setup) or room.setup != self.room.setup:
            setup = read_setup(room.setup)
        _check_bots(room.seats)
        if self._rematch and not self._rematch.is_the_same(room.seats, setup, self._context.table_id):
            self._outbox.notify(notices.TurnedAway(frames.RejectReason.NOT_THE_SAME))
            return
        self.setup = setup
        known = {applicant.key for applicant in self.applicants()}
        self.room = with_clean_names(room)
        self._outbox.notify(notices.LobbyChanged())
        for applicant in self.applicants():
            if applicant.key not in known:
                self._outbox.notify(notices.JoinRequested(applicant))

    def _take_charter(self, genesis: Genesis) -> None:
        """A player signs only for the seats that they asked for, and only at the table that the lobby showed."""
        charter = genesis.charter
        _check_bots(charter.seats)
        is_this_table = charter.table == self._context.table_id and self._game in (None, genesis.id)
        own_seats = sum(seat.key == self._context.me for seat in charter.seats)
        is_as_shown = self.room is not None and (self.room.setup, self.room.seats) == (charter.setup, charter.seats)
        has_seats_asked_for = self.request.wants_seat and own_seats in self._party_sizes
        if not is_this_table or (own_seats and not (is_as_shown and has_seats_asked_for)):
            raise Malformed("the charter is not what the lobby showed")
        if self._rematch and not (own_seats and self._is_whole_rematch(self._rematch, genesis)):
            raise Malformed("the charter is not a rematch of the finished game")
        self.genesis = genesis

    def _is_whole_rematch(self, rematch: Rematch, genesis: Genesis) -> bool:
        setup, seats = genesis.setup, genesis.charter.seats
        own_names = tuple(seat.name for seat in seats if seat.key == self._context.me)
        is_the_same = rematch.is_the_same(seats, setup, self._context.table_id) and own_names == rematch.own_names
        return is_the_same and rematch.may_start(setup.passes)


def _check_bots(seats: Iterable[Seat]) -> None:
    if any(seat.bot and seat.bot not in LEVELS for seat in seats):
        raise Malformed("a bot that this release does not have")
