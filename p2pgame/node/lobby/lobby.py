"""Where a node is before its game starts. It is the opener or a joiner at one table, and in a rematch it may move."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext

from msgspec.structs import replace

from p2pgame.errors import TableCode, TableError
from p2pgame.node.context import Context
from p2pgame.node.frames import JoinRequest, RejectReason
from p2pgame.node.lobby.joiner import Contact, Joiner
from p2pgame.node.lobby.kept_seats import KeepSeat, KeptSeat, KeptSeats
from p2pgame.node.lobby.meeting import Meeting
from p2pgame.node.lobby.opener import Opener
from p2pgame.node.lobby.seats import Seats, new_places
from p2pgame.node.lobby.sighting import Invitation, Sighting
from p2pgame.node.notes import Notes
from p2pgame.node.notices import LobbyChanged, TurnedAway
from p2pgame.record.rematch import Rematch
from p2pgame.record.setup import Extras, Setup
from p2pgame.record.terms import Approval


class Lobby:
    """`Node` has a method for each of the commands here, and says there what they do."""

    role: Opener | Joiner

    def __init__(self, context: Context, notes: Notes, keep_seat: KeepSeat) -> None:
        self.meeting: Meeting | None = None  # There is one in a rematch, and when a game is over.
        self._context = context
        self._notes = notes
        self._kept = KeptSeats(context, keep_seat)

    @property
    def invitations(self) -> tuple[Invitation, ...]:
        return self.meeting.invitations if self.meeting else ()

    # The ways in.

    def open(
        self, names: Sequence[str], setup: Setup, bots: Sequence[str], start_at: int, looks: Mapping[str, Extras]
    ) -> None:
        seats = Seats(setup, new_places(self._context.me, names, bots), start_at, looks)
        self.role = Opener(self._context, self._notes, seats)

    def join(self, request: JoinRequest, contact: Contact) -> None:
        self.role = Joiner(self._context, self._notes, request, contact, kept=self._kept)

    def return_to(
        self, seat: KeptSeat, contact: Contact, rematch: Rematch | None, *, is_plain_rematch: bool = False
    ) -> None:
        table, approval = self._context.table_id, seat.approval
        if approval:
            self._kept.remember(table, seat)
        request = JoinRequest(seat.names, wants_seat=True)
        if rematch:
            request = replace(request, rematch_pass=rematch.sign_pass(self._context.me, table))
            approval = approval or Approval(rematch.terms)
        self.role = Joiner(
            self._context,
            self._notes,
            request,
            contact,
            kept=self._kept,
            rematch=rematch,
            approval=approval,
            opener=seat.opener,
            is_plain_rematch=is_plain_rematch,
        )

    def open_rematch(self, rematch: Rematch, *, is_revised: bool, is_approved: bool) -> None:
        self.role = self._meet(rematch).open_first_table(is_revised=is_revised, is_approved=is_approved)

    def join_rematch(self, rematch: Rematch, revised: Sighting) -> None:
        meeting = self._meet(rematch)
        if not meeting.opener_of(revised):
            self.role = meeting.open_first_table(is_revised=False, is_approved=False)
            return
        options = self._context.options
        self._go_to(meeting, revised)
        self._context.options = options  # Only at this table does a program approve whatever the opener sets.

    # What players ask for.

    def ready(self, question: int | None) -> None:
        self.role.ready(question)
        self._note_last_word(wants_same_terms=self._is_waiting_rematch())

    def wait(self) -> None:
        self.role.wait()
        self._note_last_word(wants_same_terms=False)
        self._kept.take_back(self._context.table_id)

    def accept_invitation(self, table: bytes) -> None:
        invited = [each.table for each in self.invitations if each.table.table == table]
        if not (self.meeting and invited):
            raise TableError(TableCode.NOTHING_TO_ANSWER)
        self._close_own_table()
        self._go_to(self.meeting, invited[0])
        self._note_last_word(wants_same_terms=False)

    def decline_invitation(self, table: bytes) -> None:
        if table == self._context.table_id and isinstance(self.role, Joiner):
            self.role.wait()
        self._kept.take_back(table)

    @contextmanager
    def changing(self, *, names_a_seat: bool) -> Iterator[Opener | Joiner]:
        """Wraps a change to the table. In a waiting rematch, it opens a table here for that."""
        role, meeting = self.role, self.meeting
        if not (meeting and role.room and self._is_waiting_rematch()):
            with role.own_change() if isinstance(role, Opener) else nullcontext():
                yield role
            return
        is_approved = role.question is None and meeting.wants_same_terms
        table, revised = meeting.revise(role.room, names_a_seat=names_a_seat, is_approved=is_approved)
        with revised.own_change():
            yield revised  # If the change is refused, the node stays where it is.
        self._close_own_table()
        meeting.move_to(table)
        self.role = revised
        self._note_last_word(wants_same_terms=False)

    # What the network brings.

    def see_table(self, seen: Sighting) -> None:
        role, meeting = self.role, self.meeting
        if meeting is None:
            return
        meeting.note(seen)
        if isinstance(role, Joiner) and role.has_started:
            return  # A node that has gone back to a game for its seat stays until it has an answer.
        is_stranded = isinstance(role, Joiner) and role.opener_is_missing
        if meeting.should_move_to(seen, is_stranded=is_stranded, is_waiting=self._is_waiting_rematch()):
            self._go_to(meeting, seen)

    def see_table_after_game(self, seen: Sighting, rematch: Rematch) -> None:
        """A table with changes becomes an invitation. The node goes nowhere by itself."""
        meeting = self.meeting or self._meet(rematch)
        meeting.rematch = rematch  # A proof can still come after the end.
        meeting.note(seen)

    def leave_closed_table(self) -> None:
        """In a rematch the node opens its own table again. Any other player is told."""
        joiner = self.role
        if not (isinstance(joiner, Joiner) and joiner.is_closed):
            return
        joiner.is_closed = False
        if self.meeting:
            self.role = self.meeting.leave_closed_table(refused_by=joiner.refused_by)
        else:
            self._context.outbox.notify(TurnedAway(RejectReason.CLOSED, joiner.is_silent))

    def _meet(self, rematch: Rematch) -> Meeting:
        self.meeting = Meeting(self._context, self._notes, self._kept, rematch)
        return self.meeting

    def _is_waiting_rematch(self) -> bool:
        return self.role.seats.is_fixed if isinstance(self.role, Opener) else self.role.is_waiting_rematch

    def _close_own_table(self) -> None:
        if isinstance(self.role, Opener):
            self.role.close()

    def _note_last_word(self, *, wants_same_terms: bool) -> None:
        """The player has chosen at this table. That takes back the approvals that they gave at any other."""
        if self.meeting:
            self.meeting.wants_same_terms = wants_same_terms
        self._kept.take_back_all(but=self._context.table_id)

    def _go_to(self, meeting: Meeting, seen: Sighting) -> None:
        names, approval = meeting.party_for(seen)
        meeting.go_to(seen)
        seat, contact = KeptSeat(names, seen.key, seen.address, approval), Contact(seen.key, seen.address, seen.game)
        self.return_to(seat, contact, meeting.rematch, is_plain_rematch=not meeting.has_changes(seen))
        self._context.outbox.notify(LobbyChanged())
