"""The lobby, at the node that opened the table. Once the game starts, that node is like any other."""

from collections.abc import Sequence
from contextlib import suppress

from msgspec.structs import replace

from p2pgame.engine import BadRules, Rules
from p2pgame.errors import TableCode, TableError
from p2pgame.node import frames
from p2pgame.node.applicants import Applicants
from p2pgame.node.context import Context
from p2pgame.node.frames import Address, Applicant, Frame, Guest, JoinRequest, RejectReason, Room, TableInfo
from p2pgame.node.limits import MAX_GUESTS
from p2pgame.node.lobby.room import names_in, with_clean_names
from p2pgame.node.notes import Notes
from p2pgame.node.notices import JoinRequested, LobbyChanged
from p2pgame.record.genesis import Genesis
from p2pgame.record.setup import Setup, pack_setup
from p2pgame_protocol.charter import Charter, Seat
from p2pgame_protocol.notes import Note, read_note
from p2pgame_protocol.wire import pack

BOT_NAMES = ("Robo", "Chip", "Gizmo", "Widget", "Bolt", "Pixel", "Dynamo")


class Opener:
    """Decides who is in the lobby, and sends every change to the joiners as a new `Room`."""

    def __init__(
        self, context: Context, notes: Notes, names: Sequence[str], setup: Setup, bots: Sequence[str], start_at: int
    ) -> None:
        self.setup = setup
        self.genesis: Genesis | None = None  # This is set when the game is to start.
        self._context = context
        self._outbox = context.outbox
        self._notes = notes
        self._start_at = start_at
        self._applicants = Applicants(context)
        self._requests: dict[bytes, JoinRequest] = {}  # What each applicant has asked for.
        self._members = {context.me: JoinRequest(tuple(names), wants_seat=True)}  # In the order that they came in.
        self._admitted: list[tuple[bytes, JoinRequest]] = []  # These may come back unasked if their link breaks.
        self._bots = list(bots)
        self._packed_setup = pack_setup(setup)
        self.room = self._make_room()
        self._outbox.notify(LobbyChanged())

    # What players ask for.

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
        room = self._make_room()
        if len(room.seats) < self.setup.rules.min_players:
            raise TableError(TableCode.TOO_FEW)
        self.genesis = Genesis(pack(Charter(self._context.table_id, room.setup, room.seats)))

    def change_rules(self, rules: Rules) -> None:
        rules.check_players(max(self._seats_taken(), self._start_at, rules.min_players))
        self._change_setup(replace(self.setup, rules=rules))

    def change_stand_in_after(self, seconds: int) -> None:
        self._change_setup(replace(self.setup, stand_in_after=seconds))

    def add_bot(self, level: str) -> None:
        if self._seats_free() < 1:
            raise TableError(TableCode.FULL)
        self._bots.append(level)

    def remove_bot(self, seat: int | None) -> None:
        if seat is None:
            seat = self._seats_taken() - 1
        people = self._seats_taken() - len(self._bots)  # The bots sit after the people.
        if seat < people:
            raise TableError(TableCode.NO_BOT)
        del self._bots[seat - people]

    def close(self) -> None:
        self._outbox.send(self._context.links, frames.TurnAway(RejectReason.CLOSED))

    # What the network asks and brings.

    def table_info(self) -> TableInfo:
        return TableInfo(self.room.seats[0].name, self._seats_taken(), self._seats_free(), self._packed_setup, None)

    def is_member(self, key: bytes) -> bool:
        return key in self._members

    def is_seeking(self) -> bool:
        return False

    def addresses(self) -> dict[bytes, list[Address]]:
        return {}

    def connected(self, peer: bytes) -> None:
        """Does nothing, since a joiner speaks first."""

    def disconnected(self, peer: bytes) -> None:
        self._members.pop(peer, None)
        self._requests.pop(peer, None)
        self._applicants.waiting.pop(peer, None)

    def received(self, peer: bytes, frame: Frame) -> None:
        is_seated = peer in self._members and self._members[peer].wants_seat
        match frame:
            case JoinRequest() if peer not in self._members:
                self._take_request(peer, frame)
            case frames.Verdict(key, admit) if is_seated and key in self._applicants.waiting:
                self.judge(key, admit=admit)
            case frames.Start() if is_seated and self._seats_taken() >= self.setup.rules.min_players:
                self.start()
            case frames.NoteFrame(raw) if peer in self._members:
                self._take_note(read_note(raw), peer)

    def tick(self) -> None:
        self._applicants.disconnect_strangers(self._members)

    def step(self) -> None:
        room = self._make_room()
        if room != self.room:
            self.room = room
            self._outbox.notify(LobbyChanged())
            self._outbox.send(self._joiners(), room)
            self._outbox.send(self._applicants.waiting, replace(room, applicants=()))
        if len(room.seats) == self._start_at:
            self.start()
        if self.genesis:
            self._outbox.send(self._joiners(), frames.Welcome(self.genesis.raw))
            for key in list(self._applicants.waiting):
                self._outbox.disconnect(key)  # They dial again, and ask to join the game under way.

    def _change_setup(self, setup: Setup) -> None:
        self._packed_setup = pack_setup(setup)
        self.setup = setup

    def _take_request(self, peer: bytes, request: JoinRequest) -> None:
        needs_no_answer = (peer, request) in self._admitted or self.setup.is_open or not self._fits(request)
        if needs_no_answer:
            self._let_in(peer, request)
        elif applicant := self._applicants.add(peer, request, (seat.name for seat in self.room.seats)):
            self._requests[peer] = request
            self._outbox.notify(JoinRequested(applicant))

    def _let_in(self, key: bytes, request: JoinRequest) -> None:
        """Lets a party in if there is room for it, and otherwise turns it away."""
        if self._fits(request):
            self._members[key] = request
            self._admitted = [*self._admitted[-MAX_GUESTS:], (key, request)]
        else:
            self._applicants.turn_away(key, RejectReason.FULL)

    def _take_note(self, note: Note, source: bytes) -> None:
        if note.body.signer == source and self._notes.receive(note, source, names_in(self.room, source), 0):
            self._outbox.send([key for key in self._joiners() if key != source], frames.NoteFrame(note.raw))

    def _joiners(self) -> list[bytes]:
        return [key for key in self._members if key != self._context.me]

    def _seats_taken(self) -> int:
        return len(self._bots) + sum(len(party.names) for party in self._members.values() if party.wants_seat)

    def _seats_free(self) -> int:
        return (self._start_at or _most_players(self.setup.rules)) - self._seats_taken()

    def _fits(self, request: JoinRequest) -> bool:
        if request.wants_seat:
            return len(request.names) <= self._seats_free()
        return sum(not party.wants_seat for party in self._members.values()) < MAX_GUESTS

    def _make_room(self) -> Room:
        members = self._members.items()
        seats = [Seat(name, key, None) for key, party in members if party.wants_seat for name in party.names]
        seats += [Seat(name, None, level) for name, level in zip(BOT_NAMES, self._bots, strict=False)]
        guests = [Guest(key, party.names[0]) for key, party in members if not party.wants_seat]
        applicants = tuple(self._applicants.waiting.values())
        return with_clean_names(Room(self._packed_setup, tuple(seats), tuple(guests), applicants, self._start_at))


def _most_players(rules: Rules) -> int:
    """Returns the rules' own maximum, or fewer if the deeds to be dealt would not go round."""
    for count in range(rules.max_players, rules.min_players, -1):
        with suppress(BadRules):
            rules.check_players(count)
            return count
    return rules.min_players
