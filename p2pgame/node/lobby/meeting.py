"""Getting everyone to one table for a rematch.

Each node opens a table, and gives it up for one with a lower id. It goes to a table with changes only if its player
says so.
"""

from collections import deque
from collections.abc import Collection

from msgspec.structs import replace

from p2pgame.errors import TableCode, TableError
from p2pgame.names import Names
from p2pgame.node.context import Context
from p2pgame.node.frames import Room
from p2pgame.node.lobby.kept_seats import KeptSeats
from p2pgame.node.lobby.opener import Opener
from p2pgame.node.lobby.room import has_same_seats
from p2pgame.node.lobby.seats import Seats
from p2pgame.node.lobby.sighting import Invitation, Sighting
from p2pgame.node.notes import Notes
from p2pgame.node.notices import InvitationsChanged
from p2pgame.record.rematch import Rematch, is_table_of, table_of
from p2pgame.record.terms import Approval
from p2pgame_protocol.wire import digest

LISTING_LAG = 3.0  # seconds by which the news of a table can be out of date
MAX_REFUSALS = 64  # This many tables that had no seat to give are remembered.


class Meeting:
    def __init__(self, context: Context, notes: Notes, kept: KeptSeats, rematch: Rematch) -> None:
        self.rematch = rematch
        self.wants_same_terms = False  # The player's last word was to play again with no changes.
        self._context = context
        self._notes = notes
        self._kept = kept
        self._own_table = table_of(context.me, context.table_id)
        self._closed_at: dict[bytes, float] = {}
        self._refusals: deque[tuple[bytes, bytes]] = deque(maxlen=MAX_REFUSALS)  # Each is a table and a key there.
        self._invitations: dict[bytes, tuple[Sighting, float]] = {}  # By old key, with the time it was last seen.
        self._revised_table = context.table_id
        self._visited_with_changes: set[bytes] = set()  # A table that has started no longer says that it had changes.

    @property
    def invitations(self) -> tuple[Invitation, ...]:
        return tuple(
            Invitation(self.rematch.names_of(opener), seen)
            for opener, (seen, _time) in self._invitations.items()
            if seen.table != self._context.table_id
        )

    def note(self, seen: Sighting) -> None:
        """Keeps one invitation from each player. Another from the same player waits until the first has lapsed."""
        opener = self.opener_of(seen)
        if not (opener and seen.is_revised) or opener == self.rematch.old_key:
            return
        if opener not in self._invitations:
            self._context.outbox.notify(InvitationsChanged())
        elif self._invitations[opener][0].table != seen.table:
            return
        self._invitations[opener] = seen, self._context.now

    def tick(self) -> None:
        since = self._context.now - LISTING_LAG
        self._closed_at = {table: time for table, time in self._closed_at.items() if time > since}
        for opener, (seen, time) in list(self._invitations.items()):
            if time < since or seen.table in self._closed_at:
                del self._invitations[opener]
                self._context.outbox.notify(InvitationsChanged())

    def should_move_to(self, seen: Sighting, *, is_stranded: bool, is_waiting: bool) -> bool:
        """`is_stranded` says that this table's opener cannot be reached, and `is_waiting` that it has no changes."""
        if seen.table in (self._context.table_id, *self._closed_at) or (seen.table, seen.key) in self._refusals:
            return False
        if seen.setup is None:  # A table that this node had given up may have started with a seat for it after all.
            has_seat = self._context.me in seen.first_keys and self._kept.has_been_at(seen.table)
            is_wanted = self.wants_same_terms or self._kept.approved_at(seen.table) is not None
            return has_seat and is_wanted and (is_waiting or is_stranded)
        if self.has_changes(seen) or not self.opener_of(seen):
            return False
        # Nobody comes to the table of a proven cheat, so it goes to theirs whatever its id.
        is_unwanted = self.rematch.is_convicted and self._context.table_id == self._own_table
        return is_stranded or (is_waiting and (seen.table < self._context.table_id or is_unwanted))

    def opener_of(self, seen: Sighting) -> bytes | None:
        """Returns the old key of a lobby's opener, if that is someone whom this node would play again with."""
        if seen.setup is None or seen.table in self._closed_at or not is_table_of(seen.key, seen.table):
            return None
        opener = self.rematch.old_keys(seen.setup.passes, seen.table).get(seen.key)
        return None if opener in self.rematch.convicted else opener

    def has_changes(self, seen: Sighting) -> bool:
        return seen.is_revised or seen.table in self._visited_with_changes

    def go_to(self, seen: Sighting) -> None:
        if seen.is_revised:
            self._visited_with_changes.add(seen.table)
        self.move_to(seen.table)

    def party_for(self, seen: Sighting) -> tuple[Names, Approval | None]:
        """Returns who goes to a table from here, and what they have approved there. Going there approves nothing."""
        terms, seat = self.rematch.terms, self._kept.approved_at(seen.table)
        if seat and seat.approval:
            if seen.setup is None:
                return seat.names, seat.approval
            terms = terms.with_people_of(seat.approval.terms)  # The names that were seen there keep their keys.
        return self.rematch.own_names, Approval(terms, self.wants_same_terms and not self.has_changes(seen))

    def open_first_table(self, *, is_revised: bool, is_approved: bool) -> Opener:
        self.move_to(self._new_table_id() if is_revised else self._own_table)
        self.wants_same_terms = is_approved and not is_revised
        return self._open(self._context.table_id, is_revised=is_revised, is_approved=is_approved)

    def leave_closed_table(self, *, refused_by: bytes | None) -> Opener:
        """Opens this node's own table again. Its player is asked there, unless they still want the same terms.

        The approval stays, since that table may yet turn out to have started. But a key that has refused this node a
        seat there is not asked again.
        """
        if refused_by:
            self._refusals.append((self._context.table_id, refused_by))
        self._closed_at[self._context.table_id] = self._context.now
        self.move_to(self._own_table)
        return self._open(self._own_table, is_revised=False, is_approved=self.wants_same_terms)

    def revise(self, room: Room, *, names_a_seat: bool, is_approved: bool) -> tuple[bytes, Opener]:
        """Makes a table for a change to the waiting rematch in `room`, and returns its id too. Nobody is there yet.

        It has the finished game's terms, so its player is asked there unless they were ready for those.
        """
        table = self._new_table_id()
        come = [seat.name for seat in room.seats if seat.key in room.ready]
        revised = self._open(table, is_revised=True, is_approved=is_approved, expected=come)
        if names_a_seat and not has_same_seats(room, revised.room):  # A seat is named by its place in what is shown.
            raise TableError(TableCode.NOT_OPENER)
        return table, revised

    def move_to(self, table: bytes) -> None:
        """Hangs up on everyone, since a link belongs to one table. A program has not chosen the new one."""
        self._context.options = replace(self._context.options, is_always_ready=False)
        for peer in self._context.links:
            self._context.outbox.disconnect(peer)
        self._context.table_id = table

    def _open(
        self, table: bytes, *, is_revised: bool, is_approved: bool, expected: Collection[str] | None = None
    ) -> Opener:
        """`start` waits there for the `expected` players, or else for all."""
        rematch = self.rematch
        if expected is None:
            expected = [seat.name for seat in rematch.seats]
        seats = Seats.for_rematch(rematch, self._context.me, table, is_revised=is_revised)
        return Opener(self._context, self._notes, seats, expected, Approval(rematch.terms, is_approved))

    def _new_table_id(self) -> bytes:
        """A table with changes gets an id of its own, so that nobody is at it without having chosen to go there."""
        self._revised_table = table_of(self._context.me, digest("revised table", self._revised_table))
        return self._revised_table
