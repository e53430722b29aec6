"""The lobby, at the node that opened the table. Once the game starts, that node is like any other."""

from msgspec.structs import replace

from p2pgame.errors import TableCode, TableError
from p2pgame.names import Names
from p2pgame.node import frames
from p2pgame.node.applicants import Applicants
from p2pgame.node.context import Context
from p2pgame.node.frames import Address, Applicant, Frame, Guest, JoinRequest, RejectReason, Room, TableInfo
from p2pgame.node.limits import MAX_GUESTS
from p2pgame.node.lobby.room import names_in, with_clean_names
from p2pgame.node.lobby.seats import OpenSeats, RematchSeats
from p2pgame.node.notes import Notes
from p2pgame.node.notices import JoinRequested, LobbyChanged
from p2pgame.record.genesis import Genesis
from p2pgame.record.setup import pack_setup
from p2pgame_protocol.charter import Charter
from p2pgame_protocol.notes import Note, read_note
from p2pgame_protocol.wire import pack


class Opener:
    """Decides who is in the lobby, and sends every change to the joiners as a new `Room`."""

    def __init__(self, context: Context, notes: Notes, seats: OpenSeats | RematchSeats) -> None:
        self.genesis: Genesis | None = None  # This is set when the game is to start.
        self._context = context
        self._outbox = context.outbox
        self._notes = notes
        self._seats = seats
        self._applicants = Applicants(context)
        self._requests: dict[bytes, JoinRequest] = {}  # What each applicant has asked for.
        self._joiners: dict[bytes, JoinRequest] = {}  # Those who are in, seated or watching.
        self._admitted: list[tuple[bytes, bool]] = []  # These may come back unasked, to a seat or not, as before.
        self.setup = seats.arrange()[1]
        self._packed_setup = pack_setup(self.setup)
        self.room = self._make_room()
        self._outbox.notify(LobbyChanged())

    # What players ask for.

    @property
    def open_seats(self) -> OpenSeats:
        """Returns the seats and rules for the opener to change. Raises TableError at a rematch."""
        if not isinstance(self._seats, OpenSeats):
            raise TableError(TableCode.REMATCH)
        return self._seats

    def applicants(self) -> list[Applicant]:
        return list(self.room.applicants)

    def judge(self, key: bytes, *, admit: bool) -> None:
        if key not in self._applicants.waiting:
            raise TableError(TableCode.NO_APPLICANT)
        del self._applicants.waiting[key]
        request = self._requests.pop(key)
        if admit:
            self._let_in(key, request)
        else:
            self._applicants.turn_away(key, RejectReason.DENIED)

    def say(self, speaker: int, text: str) -> None:
        self._take_note(self._notes.chat(speaker, text, 0), self._context.me)

    def start(self) -> None:
        if not self._seats.may_start:
            raise TableError(TableCode.TOO_FEW if isinstance(self._seats, OpenSeats) else TableCode.NOT_ALL_HERE)
        room = self._make_room()
        self.genesis = Genesis(pack(Charter(self._context.table_id, room.setup, room.seats)))

    def change_party(self, names: Names) -> None:
        request = JoinRequest(names, wants_seat=True)
        if not self.open_seats.fits(self._context.me, request):
            raise TableError(TableCode.FULL)
        self.open_seats.seat(self._context.me, request)

    def choose_look(self, seat: int, piece: int, colour: int) -> None:
        """The opener chooses for the bots too."""
        key = self.room.seats[seat].key
        if key not in (self._context.me, None):
            raise TableError(TableCode.NOT_SEATED)
        self.open_seats.choose_look(key, seat, piece, colour)

    def close(self) -> None:
        self._outbox.send(self._context.links, frames.TurnAway(RejectReason.CLOSED))

    # What the network asks and brings.

    def table_info(self) -> TableInfo:
        title = names_in(self.room, self._context.me)[0]
        return TableInfo(title, len(self.room.seats), self._seats.free, self._packed_setup, None)

    def is_member(self, key: bytes) -> bool:
        return key == self._context.me or key in self._joiners

    def is_seeking(self) -> bool:
        return False

    def addresses(self) -> dict[bytes, list[Address]]:
        return {}

    def connected(self, peer: bytes) -> None:
        """Does nothing, since a joiner speaks first."""

    def disconnected(self, peer: bytes) -> None:
        if self._joiners.pop(peer, None):
            self._seats.unseat(peer)
        self._requests.pop(peer, None)
        self._applicants.waiting.pop(peer, None)

    def received(self, peer: bytes, frame: Frame) -> None:
        is_seated = self.room.has_seat(peer)
        is_open_table = isinstance(self._seats, OpenSeats)
        match frame:
            case JoinRequest() if peer not in self._joiners:
                self._take_request(peer, frame)
            case JoinRequest(wants_seat=True) if is_seated and is_open_table and self._seats.fits(peer, frame):
                self._seats.seat(peer, frame)
            case frames.LookChosen(seat, piece, colour) if is_open_table:
                self.open_seats.choose_look(peer, seat, piece, colour)
            case frames.Verdict(key, admit) if is_seated and key in self._applicants.waiting:
                self.judge(key, admit=admit)
            case frames.Start() if is_seated and self._seats.may_start:
                self.start()
            case frames.NoteFrame(raw) if peer in self._joiners:
                self._take_note(read_note(raw), peer)

    def tick(self) -> None:
        self._applicants.disconnect_strangers(self._joiners)

    def step(self) -> None:
        room = self._make_room()
        if room != self.room:
            self.room = room
            self._outbox.notify(LobbyChanged())
            self._outbox.send(self._joiners, room)
            self._outbox.send(self._applicants.waiting, replace(room, applicants=()))
        if self._seats.is_complete:
            self.start()
        if self.genesis:
            self._outbox.send(self._joiners, frames.Welcome(self.genesis.raw))
            for key in list(self._applicants.waiting):
                self._outbox.disconnect(key)  # They dial again, and ask to join the game under way.

    def _take_request(self, peer: bytes, request: JoinRequest) -> None:
        must_ask = not self.setup.is_open
        if request.wants_seat:
            must_ask = self._seats.must_ask(peer, request)
        if (peer, request.wants_seat) in self._admitted or not must_ask or not self._fits(peer, request):
            self._let_in(peer, request)
        elif applicant := self._applicants.add(peer, request, (seat.name for seat in self.room.seats)):
            self._requests[peer] = request
            self._outbox.notify(JoinRequested(applicant))

    def _let_in(self, key: bytes, request: JoinRequest) -> None:
        """Lets a party in if there is room for it, and otherwise turns it away."""
        if not self._fits(key, request):
            self._applicants.turn_away(key, RejectReason.FULL)
            return
        self._joiners[key] = request
        self._admitted = [*self._admitted[-MAX_GUESTS:], (key, request.wants_seat)]
        if request.wants_seat:
            self._seats.seat(key, request)

    def _take_note(self, note: Note, source: bytes) -> None:
        if note.body.signer == source and self._notes.receive(note, source, names_in(self.room, source), 0):
            self._outbox.send([key for key in self._joiners if key != source], frames.NoteFrame(note.raw))

    def _fits(self, key: bytes, request: JoinRequest) -> bool:
        if request.wants_seat:
            return self._seats.fits(key, request)
        return sum(not party.wants_seat for party in self._joiners.values()) < MAX_GUESTS

    def _make_room(self) -> Room:
        seats, setup = self._seats.arrange()
        if setup != self.setup:
            self.setup, self._packed_setup = setup, pack_setup(setup)
        guests = [Guest(key, party.names[0]) for key, party in self._joiners.items() if not party.wants_seat]
        applicants = tuple(self._applicants.waiting.values())
        return with_clean_names(Room(self._packed_setup, seats, tuple(guests), applicants, self._seats.start_at))
