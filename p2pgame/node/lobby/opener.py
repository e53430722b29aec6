"""The lobby, at the node that opened the table. Once the game starts, that node is like any other."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager

from msgspec.structs import replace

from p2pgame.errors import TableCode, TableError
from p2pgame.names import Names
from p2pgame.node import frames
from p2pgame.node.applicants import Applicants
from p2pgame.node.context import Context
from p2pgame.node.frames import Address, Applicant, Frame, Guest, JoinRequest, RejectReason, Room, TableInfo
from p2pgame.node.limits import MAX_GUESTS, TokenBucket, unasked_entries
from p2pgame.node.lobby.room import lobby_status, names_in, with_clean_names
from p2pgame.node.lobby.seats import Seats
from p2pgame.node.notes import Notes
from p2pgame.node.notices import JoinRequested, LobbyChanged
from p2pgame.node.status import LobbyStatus, TermsQuestion
from p2pgame.record.genesis import Genesis
from p2pgame.record.setup import pack_setup
from p2pgame.record.terms import Approval, Terms
from p2pgame_protocol.charter import Charter
from p2pgame_protocol.notes import Note, read_note
from p2pgame_protocol.wire import pack


class Opener:
    """Decides who is in the lobby, and sends every change to the joiners as a new `Room`."""

    def __init__(
        self,
        context: Context,
        notes: Notes,
        seats: Seats,
        expected: Collection[str] = (),
        approval: Approval | None = None,
    ) -> None:
        """`start` waits for the reserved seats with the `expected` names, and gives up any others.

        The `approval` is that of this node's player. Without one, they have approved the table that they open.
        """
        self.genesis: Genesis | None = None  # This is set when the game is to start.
        self._context = context
        self._outbox = context.outbox
        self._notes = notes
        self.seats = seats
        self._expected = expected
        self._approved: dict[bytes, Terms] = {}  # What each guest has said that they are ready for.
        self._start_on: Terms | None = None  # Someone has said `start`, on these terms.
        self._applicants = Applicants(context)
        self._requests: dict[bytes, JoinRequest] = {}  # What each applicant has asked for.
        self._joiners: dict[bytes, JoinRequest] = {}  # Those who are in, seated or watching.
        self._admitted: list[tuple[bytes, bool, bytes | None]] = []  # These may come back unasked, as they came.
        self._entries: dict[bytes, TokenBucket] = {}  # By key, or old key. The latest to come is last.
        self.setup = seats.arrange()[1]
        self._packed_setup = pack_setup(self.setup)
        self._approval = approval or Approval(Terms(self.setup, ()), is_given=True)
        self.question: TermsQuestion | None = None
        if self._approval.is_given:
            self._approve(self._terms(self._arrange()))
        self.room = self._make_room()
        self._update_question()
        self._outbox.notify(LobbyChanged())

    # What players ask for.

    def status(self) -> LobbyStatus:
        status = lobby_status(self.room, self._context.me, self._context.me)
        return replace(status, question=self.question, is_waiting_rematch=self.seats.is_fixed)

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

    @contextmanager
    def own_change(self) -> Iterator[None]:
        """Wraps a change by this node's player, who thereby approves it. It does not answer an open question.

        Nor does it approve another guest behind a known name, as when "Ola" is removed and "Ola 2" loses its number.
        """
        yield
        room = self._arrange()
        terms, own_names = self._terms(room), names_in(room, self._context.me)
        replaced = self._approval.terms.changes_in(terms).replaced
        if self.question is None and all(player.bot or player.name in own_names for player in replaced):
            self._approve(terms)

    def ready(self, number: int | None) -> None:
        """Approves the terms that are shown. With a `number`, only if they are still those of that question."""
        if self.question is None:
            return
        if number not in (None, self.question.number):
            raise TableError(TableCode.CHANGED)
        self._approve(self._terms(self.room))

    def start(self) -> None:
        """Starts the game as soon as all are ready."""
        seats, fewest = self.seats, self.seats.setup.rules.min_players
        if len(seats.places) < fewest:
            raise TableError(TableCode.TOO_FEW)
        absent = [place for place in seats.reserved if place.name not in self._expected]
        if len(seats.places) - len(absent) >= fewest:
            seats.remove(absent)
        self._start_on = self._with_earlier_names(self._arrange())

    def wait(self) -> None:
        """Takes back `start`, or the approval of a rematch, which starts by itself."""
        self._start_on = None
        if self.seats.is_fixed:
            self._approval = replace(self._approval, is_given=False)

    def remove(self, seat: int) -> None:
        """Gives up a reserved seat, or sends a guest away with the others at their keyboard.

        Even a guest who is ready can hold the table up, such as by letting in others who are not.
        """
        place = self.seats.places[seat]
        if place.level or place.key == self._context.me:
            raise TableError(TableCode.CHANGED)
        self.seats.remove([each for each in self.seats.places if each.key == place.key] if place.key else [place])

    def change_party(self, names: Names) -> None:
        request, me = JoinRequest(names, wants_seat=True), self._context.me
        if not self._fits(me, request):
            raise TableError(TableCode.FULL)
        self.seats.seat(me, request)

    def choose_look(self, seat: int, piece: int, colour: int) -> None:
        """The opener chooses for the bots too."""
        if self.seats.places[seat].key not in (self._context.me, None):
            raise TableError(TableCode.NOT_SEATED)
        self.seats.choose_look(seat, piece, colour)

    def close(self) -> None:
        self._outbox.send(self._context.links, frames.TurnAway(RejectReason.CLOSED))

    # What the network asks and brings.

    def table_info(self) -> TableInfo:
        title = names_in(self.room, self._context.me)[0]
        reserved = len(self.seats.reserved)
        free = 0 if self.seats.is_fixed else self.seats.free + reserved
        return TableInfo(title, len(self.room.seats) - reserved, free, self._packed_setup, None)

    def is_member(self, key: bytes) -> bool:
        return key == self._context.me or key in self._joiners

    def is_seeking(self) -> bool:
        return False

    def addresses(self) -> dict[bytes, list[Address]]:
        return {}

    def connected(self, peer: bytes) -> None:
        """Does nothing, since a joiner speaks first."""

    def disconnected(self, peer: bytes) -> None:
        """A start that was waiting lapses, so that a broken link leaves nobody out."""
        if self._joiners.pop(peer, None) and self.room.has_seat(peer):
            self.seats.unseat(peer)
            self._start_on = None
        self._approved.pop(peer, None)
        self._requests.pop(peer, None)
        self._applicants.waiting.pop(peer, None)

    def received(self, peer: bytes, frame: Frame) -> None:
        is_seated = self.room.has_seat(peer)
        may_choose = is_seated and not self.seats.is_fixed
        if isinstance(frame, JoinRequest):
            frame = self.seats.without_unknown_pass(peer, frame)
        match frame:
            case JoinRequest() if peer not in self._joiners:
                self._take_request(peer, self.seats.cut_to_fit(peer, frame, self._context.me))
            case JoinRequest(wants_seat=True) if may_choose and self._fits(peer, frame):
                if frame.rematch_pass in (None, self._joiners[peer].rematch_pass):  # A pass is judged at the door.
                    self.seats.seat(peer, frame)
            case frames.LookChosen(seat, piece, colour) if may_choose and self._holds(peer, seat):
                self.seats.choose_look(seat, piece, colour)
            case frames.Verdict(key, admit) if is_seated and key in self._applicants.waiting:
                self.judge(key, admit=admit)
            case frames.Ready(None):
                self._approved.pop(peer, None)
            case frames.Ready(terms_id) if is_seated and terms_id == self.room.terms_id:
                self._approved[peer] = self._with_earlier_names(self.room)
            case frames.Start() if may_choose:
                self._start_on = self._with_earlier_names(self.room)
            case frames.NoteFrame(raw) if peer in self._joiners:
                self._take_note(read_note(raw), peer)

    def tick(self) -> None:
        self._applicants.disconnect_strangers(self._joiners)

    def step(self) -> None:
        self._turn_away_unseated()
        room = self._make_room()
        if room != self.room:
            self.room = room
            self._update_question()
            self._outbox.notify(LobbyChanged())
            self._outbox.send(self._joiners, room)
            self._outbox.send(self._applicants.waiting, replace(room, applicants=()))
        is_wanted = room.is_starting or len(room.seats) == room.start_at >= self.setup.rules.min_players
        if is_wanted and all(seat.bot or seat.key in room.ready for seat in room.seats):
            self.genesis = Genesis(pack(Charter(self._context.table_id, room.setup, room.seats)))
            self._outbox.send(self._joiners, frames.Welcome(self.genesis.raw))
            for key in list(self._applicants.waiting):
                self._outbox.disconnect(key)  # They dial again, and ask to join the game under way.

    def _turn_away_unseated(self) -> None:
        """A guest loses their seats by being removed, or to a newer key with a pass from the same player."""
        seated = {place.key for place in self.seats.places}
        for key, request in list(self._joiners.items()):
            if request.wants_seat and key not in seated:
                del self._joiners[key]
                # It may have let in more keys of its own, so all who are not here must be admitted anew.
                self._admitted = [entry for entry in self._admitted if entry[0] in self._joiners]
                self._applicants.turn_away(key, RejectReason.REMOVED)

    def _approve(self, terms: Terms) -> None:
        self._approval = self._approval.given_to(terms)

    def _update_question(self) -> None:
        """A guest can change the terms too, by taking a name or a reserved seat, or by giving up a handicap."""
        changes = self._approval.terms.changes_in(self._terms(self.room))
        if self._context.me in self.room.ready:
            self.question = None
        elif self.question is None or self.question.changes != changes:
            self._context.questions += 1
            self.question = TermsQuestion(self._context.questions, changes, not self._approval.is_given, False)

    def _take_request(self, peer: bytes, request: JoinRequest) -> None:
        must_ask = not self.setup.is_open
        if request.wants_seat:
            must_ask = self.seats.must_ask(peer, request)
        was_admitted = (peer, request.wants_seat, request.rematch_pass) in self._admitted
        is_known = was_admitted or not must_ask
        if not self._fits(peer, request) or (is_known and not self._comes_too_often(peer, request)):
            self._let_in(peer, request)
        elif applicant := self._applicants.add(peer, request, self._names_in_use()):
            self._requests[peer] = request
            self._outbox.send([peer], frames.Nameplate(names_in(self.room, self._context.me)))
            self._outbox.notify(JoinRequested(applicant))

    def _comes_too_often(self, peer: bytes, request: JoinRequest) -> bool:
        """Whoever comes and goes faster than they can be removed would hold the table up, so they wait at the door."""
        if self.seats.is_fixed or not request.wants_seat:
            return False
        guest = self.seats.old_key_of(peer, request) or peer
        self._entries[guest] = self._entries.pop(guest, unasked_entries())
        if len(self._entries) > MAX_GUESTS:
            del self._entries[next(iter(self._entries))]
        return not self._entries[guest].spend(self._context.now)

    def _let_in(self, key: bytes, request: JoinRequest) -> None:
        """Lets a party in if there is room for it, and otherwise turns it away."""
        if not self._fits(key, request):
            self._applicants.turn_away(key, RejectReason.FULL)
            return
        self._joiners[key] = request
        others = [entry for entry in self._admitted if entry[0] != key]
        self._admitted = [*others[-MAX_GUESTS:], (key, request.wants_seat, request.rematch_pass)]
        if request.wants_seat:
            self.seats.seat(key, request)

    def _take_note(self, note: Note, source: bytes) -> None:
        if note.body.signer == source and self._notes.receive(note, source, names_in(self.room, source), 0):
            self._outbox.send([key for key in self._joiners if key != source], frames.NoteFrame(note.raw))

    def _fits(self, key: bytes, request: JoinRequest) -> bool:
        if request.wants_seat:
            return self.seats.fits(key, request, self._context.me)
        return sum(not party.wants_seat for party in self._joiners.values()) < MAX_GUESTS

    def _holds(self, key: bytes, seat: int) -> bool:
        return seat < len(self.room.seats) and self.room.seats[seat].key == key

    def _names_in_use(self) -> list[str]:
        return [seat.name for seat in self.room.seats if seat.key or seat.bot]

    def _terms(self, room: Room) -> Terms:
        return self.seats.terms_of(room.seats, self.setup)

    def _with_earlier_names(self, room: Room) -> Terms:
        """Returns a room's terms as a player remembers them, with the keys behind names that have left."""
        return self._approval.terms.replaced_by(self._terms(room))

    def _arrange(self) -> Room:
        """Returns the room as it is now, without saying who is ready."""
        seats, setup = self.seats.arrange()
        if setup != self.setup:
            self.setup, self._packed_setup = setup, pack_setup(setup)
        guests = [Guest(key, party.names[0]) for key, party in self._joiners.items() if not party.wants_seat]
        applicants = tuple(self._applicants.waiting.values())
        return with_clean_names(Room(self._packed_setup, seats, tuple(guests), applicants, self.seats.start_at))

    def _make_room(self) -> Room:
        room = self._arrange()
        terms = self._terms(room)
        self._approval = self._approval.after_seeing(terms)
        if self._context.options.is_always_ready and not self._approval.covers(terms):
            self._approve(terms)
        self._approved = {key: approved.with_people_of(terms) for key, approved in self._approved.items()}
        self._start_on = self._start_on and self._start_on.with_people_of(terms)
        if self._start_on and (self._start_on.changes_in(terms) or len(room.seats) < self.setup.rules.min_players):
            self._start_on = None
        ready = [
            key for key, approved in self._approved.items() if room.has_seat(key) and not approved.changes_in(terms)
        ]
        if self._approval.covers(terms):
            ready.insert(0, self._context.me)
        return replace(room, ready=tuple(ready), is_starting=self._start_on is not None)
