"""A node that has come to someone else's table. It asks to come in, waits in the lobby, and is handed the charter."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from msgspec.structs import replace

from p2pgame.bots import LEVELS
from p2pgame.errors import TableCode, TableError
from p2pgame.names import Names, distinct, is_same_party, name_key
from p2pgame.node import frames, notices
from p2pgame.node.context import Context
from p2pgame.node.frames import Address, Applicant, Frame, JoinRequest, Room
from p2pgame.node.lobby.kept_seats import KeptSeat, KeptSeats
from p2pgame.node.lobby.room import lobby_status, names_in, with_clean_names
from p2pgame.node.lobby.seats import most_players
from p2pgame.node.notes import Notes
from p2pgame.node.status import LinkCode, LobbyStatus, TermsQuestion
from p2pgame.record.genesis import Genesis
from p2pgame.record.rematch import Rematch, is_table_of
from p2pgame.record.setup import Setup, pack_setup, read_setup
from p2pgame.record.terms import Approval, Terms
from p2pgame_protocol.charter import Seat
from p2pgame_protocol.notes import read_note
from p2pgame_protocol.wire import Malformed

LINK_GAP = 2.0  # seconds without a link before the player is told that the opener is missing
NO_ANSWER = 5.0  # seconds after which a rematch gives up a table that has sent it neither a room nor its seat
GIVE_UP_AFTER = 30.0  # seconds without a link before a game under way, which this node has no part in, counts as closed


class Contact(NamedTuple):
    """The node that a joiner asks."""

    key: bytes
    address: Address
    game: bytes | None  # This is None while it is in its lobby.
    is_chosen: bool = False  # The player has picked it with `join`, and the node has not found it by itself.


class Joiner:
    """In a lobby a joiner listens to the opener. At a game under way any player can let it in to that game."""

    def __init__(
        self,
        context: Context,
        notes: Notes,
        request: JoinRequest,
        contact: Contact,
        *,
        kept: KeptSeats,
        rematch: Rematch | None = None,
        approval: Approval | None = None,
        opener: bytes | None = None,
        is_plain_rematch: bool = False,
    ) -> None:
        """A node that comes back to a table knows the `opener` of its lobby. By now its contact can be another key."""
        self.request = request
        self._nameplates: dict[bytes, Names] = {}  # The players at each computer that has answered this node's knock.
        self._referred_to: dict[bytes, list[Address]] = {}  # The players whom its contact has sent it on to.
        self.approval = approval  # There is none until a room has been seen.
        self.room: Room | None = None
        self.setup: Setup | None = None
        self.genesis: Genesis | None = None  # This is set when the charter has come.
        self.opener_is_missing = False
        self._context = context
        self._outbox = context.outbox
        self._notes = notes
        self.is_closed = False  # There is nothing more to wait for at this table.
        self.is_silent = False  # It counts as closed only because it has not answered in time.
        self.refused_by: bytes | None = None  # This is its contact, if it came here by itself and was given no seat.
        self._contact, self._address, self._game, self._is_chosen = contact
        self._opener = opener or contact.key
        self._kept = kept
        self._rematch = rematch
        self._came_for_lobby = bool(opener) or not contact.game  # Its player has not chosen a game under way.
        self._is_plain_rematch = is_plain_rematch  # The table was listed as a rematch with no changes.
        self._parties = [request.names]  # The one that the room shows, and the changes that are on their way.
        self._linked_at = context.now
        self._is_at_door = False  # The opener has put it in the queue, on the present link.
        self._offered: Genesis | None = None  # A charter that waits for the player's approval.
        self._in_last_room: set[bytes | None] = set()  # These keys have seats in the opener's latest room.
        self._sender = self._contact  # The room, or that charter, came from this key.
        self._terms: Terms | None = None  # These are the room's.
        self.question: TermsQuestion | None = None
        if rematch and self.is_waiting_rematch:  # The last game's table is shown until the opener's room has come.
            seats = tuple(
                replace(seat, key=context.me if seat.key == rematch.old_key else None) for seat in rematch.seats
            )
            self.room, self.setup = Room(pack_setup(rematch.setup), seats, (), (), 0, (context.me,)), rematch.setup
        self._store()

    # What players ask for.

    def status(self) -> LobbyStatus | None:
        if self.room is None:
            return None
        status = lobby_status(self.room, self._context.me, self._contact)
        return replace(
            status, requested=self.request.names, question=self.question, is_waiting_rematch=self.is_waiting_rematch
        )

    @property
    def is_waiting_rematch(self) -> bool:
        """Says whether this is a rematch on the same terms, where the player has approved no others."""
        approval = self.approval
        return bool(approval and approval.terms.is_rematch and (approval.is_given or self._is_plain_rematch))

    @property
    def has_started(self) -> bool:
        return self._game is not None

    def applicants(self) -> list[Applicant]:
        if self.room and self._is_seated():
            return list(self.room.applicants)
        return []

    def codes(self) -> tuple[LinkCode, ...]:
        links, computers = self._context.links, self._nameplates
        if self._game is None:
            computers = {self._contact: ()}  # It is the opener's.
        is_only = not self.request.has_several_links
        linked = [key for key in computers if key in links]
        return tuple(LinkCode(key, computers[key], links[key].code, is_only) for key in linked)

    def judge(self, key: bytes, *, admit: bool) -> None:
        self._outbox.send([self._contact], frames.Verdict(key, admit))

    def say(self, speaker: int, text: str) -> None:
        me = self._context.me
        if not self.room or not names_in(self.room, me):
            raise TableError(TableCode.NOT_SEATED)
        note = self._notes.chat(speaker, text, 0)
        self._notes.receive(note, me, names_in(self.room, me), 0)
        self._outbox.send([self._contact], frames.NoteFrame(note.raw))

    def ready(self, number: int | None) -> None:
        """Approves the terms that are shown. With a `number`, only if they are still those of that question."""
        if not (self._is_seated() and self.approval and self._terms):
            raise TableError(TableCode.NOT_SEATED)
        if self.question is None:
            return
        if number not in (None, self.question.number):
            raise TableError(TableCode.CHANGED)
        if self._offered and self.room:
            self.request = replace(self.request, names=names_in(self.room, self._context.me))
            self._parties = [self.request.names]
        if self.is_waiting_rematch and not self.question.changes:
            self._set_approval(replace(self.approval, is_given=True))
        else:
            self._set_approval(self.approval.given_to(self._terms))
        self._act_on_terms()

    def wait(self) -> None:
        """Takes the approval back, whatever the room shows."""
        if self.approval:
            self._set_approval(replace(self.approval, is_given=False))
            self._act_on_terms()

    def start(self) -> None:
        room, setup = self._lobby()
        if len(room.seats) < setup.rules.min_players:
            raise TableError(TableCode.TOO_FEW)
        self._outbox.send([self._contact], frames.Start())

    def change_party(self, names: Names) -> None:
        if not self._has_room_for(names):
            raise TableError(TableCode.FULL)
        self.request = replace(self.request, names=names)
        self._store()
        self._parties.append(names)
        self._knock([self._contact])

    def choose_look(self, seat: int, piece: int, colour: int) -> None:
        room, _ = self._lobby()
        if room.seats[seat].key != self._context.me:
            raise TableError(TableCode.NOT_SEATED)
        self._outbox.send([self._contact], frames.LookChosen(seat, piece, colour))

    # What the network asks and brings.

    def table_info(self) -> None:
        return None

    def is_member(self, key: bytes) -> bool:
        # The game may have started meanwhile, and then any of its players can hand over the charter.
        return key == self._contact or (self.opener_is_missing and self._was_seen(key))

    def listens_to(self, key: bytes) -> bool:
        """At a game under way no key is known yet. At a rematch, the last to come may have been in no room."""
        return self.is_member(key) or self.has_started or (self.opener_is_missing and self._rematch is not None)

    def is_seeking(self) -> bool:
        return self._game is not None or self._contact not in self._context.links

    def addresses(self) -> dict[bytes, list[Address]]:
        return self._referred_to | {self._contact: [self._address]}

    def connected(self, peer: bytes) -> None:
        if self.listens_to(peer):
            self._count_links(peer)
            self._knock([peer])
            if not self._has_pass:
                self._outbox.notify(notices.AwaitingAdmission(self._context.links[peer].code))

    def disconnected(self, peer: bytes) -> None:
        """The network dials again by itself."""
        self._nameplates.pop(peer, None)
        self._is_at_door &= peer != self._contact
        self._count_links(peer)

    def received(self, peer: bytes, frame: Frame) -> None:
        if not self.listens_to(peer):
            return
        match frame:
            case Room() if peer == self._contact and self._is_owed_a_seat and not frame.has_seat(self._context.me):
                self.is_closed, self.refused_by = True, peer
            case Room() if self._game is None and peer == self._contact:
                self._offered = None
                self._in_last_room = {seat.key for seat in frame.seats}
                self._take_room(frame, peer)
                self._give_up_party_that_does_not_fit()
            case frames.Nameplate(names) if self._game and peer not in self._nameplates:
                self._nameplates[peer] = tuple(distinct(names))
                self._outbox.notify(notices.CodesChanged())
            case frames.Nameplate() if peer == self._contact and not (self._game or self._is_owed_a_seat):
                self._wait_at_door()
            case frames.Directory(addresses) if self._game and peer == self._contact and not self._referred_to:
                self._referred_to = {key: [address] for key, address in addresses}
            case frames.Welcome(charter):
                self._take_charter(Genesis(charter), peer)
            case frames.TurnAway() if self._is_back_for_charter:
                if peer == self._contact:
                    self.is_closed, self.refused_by = True, peer
            case frames.TurnAway(frames.RejectReason.CLOSED) if peer == self._contact:
                self.is_closed = True
            case frames.TurnAway(why) if peer == self._contact and self._is_owed_a_seat:
                self.is_closed = True
                self.refused_by = None if why is frames.RejectReason.BUSY else peer
            case frames.TurnAway(why) if peer == self._contact or self._game:
                self._outbox.notify(notices.TurnedAway(why))
            case frames.NoteFrame(raw) if self.room:
                note = read_note(raw)
                self._notes.receive(note, peer, names_in(self.room, note.body.signer), 0)

    def tick(self) -> None:
        """A joiner never gives up a lobby that it has been in, since the game may have started with its seat."""
        now = self._context.now
        is_linked = self._contact in self._context.links or bool(self._game and self._context.links)
        expects_seat = self._rematch is not None or (self.has_started and self._came_for_lobby)
        is_unanswered = expects_seat and self._terms is None  # A link alone must not hold such a node.
        if is_linked and (self._is_at_door or not is_unanswered):
            self._linked_at = now
        if self._game is None:
            self._set_opener_missing(now > self._linked_at + LINK_GAP)
        # In a rematch, two players may each have left their table for the other's.
        patience = NO_ANSWER if is_unanswered and self._rematch else GIVE_UP_AFTER
        if (is_unanswered or self.has_started) and now > self._linked_at + patience:
            self._linked_at = now
            self.is_closed = self.is_silent = True

    def step(self) -> None:
        """Does nothing, since the opener does the lobby's work."""

    @property
    def _is_back_for_charter(self) -> bool:
        """Says whether this node has come to a rematch that has started, only to see if it has a seat there."""
        return self._rematch is not None and self._game is not None

    @property
    def _is_owed_a_seat(self) -> bool:
        """Says whether this node has come by itself to a rematch with no changes, where its pass is enough."""
        return self._is_plain_rematch and self._has_pass

    @property
    def _has_pass(self) -> bool:
        """Says whether this node expects to be let in unasked."""
        return self._rematch is not None and not self._rematch.is_convicted

    def _knock(self, peers: Iterable[bytes]) -> None:
        wants_seat = self.request.wants_seat and not self._is_back_for_charter
        self._outbox.send(peers, replace(self.request, wants_seat=wants_seat))

    def _wait_at_door(self) -> None:
        if self._has_pass and not self._is_at_door:  # Any other node has said so when it knocked.
            self._outbox.notify(notices.AwaitingAdmission(self._context.links[self._contact].code))
        self._is_at_door = True

    def _count_links(self, changed: bytes) -> None:
        """Tells the others at a game under way when this node has come to have several links, or only one again."""
        if self._game is None:
            return
        links = self._context.links
        if self.request.has_several_links != (len(links) > 1):
            self.request = replace(self.request, has_several_links=len(links) > 1)
            self._knock([key for key in links if key != changed])
        self._outbox.notify(notices.CodesChanged())

    def _set_opener_missing(self, is_missing: bool) -> None:
        if is_missing != self.opener_is_missing:
            self.opener_is_missing = is_missing
            status = self.status()
            self._outbox.notify(notices.OpenerMissing(status.opener if status else "", is_missing))
            # Those who linked while the opener was still here have not been asked for the charter.
            self._knock([key for key in self._context.links if key != self._contact and self.listens_to(key)])

    def _is_seated(self) -> bool:
        return self.room is not None and self.room.has_seat(self._context.me)

    def _party_in(self, seats: Iterable[Seat]) -> int | None:
        """Returns which of the parties that were asked for has this node's seats, if any has."""
        names = [seat.name for seat in seats if seat.key == self._context.me]
        return max((number for number, party in enumerate(self._parties) if is_same_party(party, names)), default=None)

    def _lobby(self) -> tuple[Room, Setup]:
        """Returns the lobby, or raises TableError if this node has no seat in it."""
        if not (self.room and self.setup and self._is_seated()):
            raise TableError(TableCode.NOT_SEATED)
        return self.room, self.setup

    def _has_room_for(self, party: Names) -> bool:
        room, setup = self._lobby()
        others = [seat for seat in room.seats if seat.key != self._context.me]
        reserved = Counter(name_key(seat.name) for seat in others if not (seat.key or seat.bot))
        newcomers = Counter(map(name_key, party)) - reserved
        return len(others) + newcomers.total() <= (room.start_at or most_players(setup.rules))

    def _give_up_party_that_does_not_fit(self) -> None:
        """Someone else may take the last seat while a change of party is on its way. The opener then ignores it."""
        shown, asked_for = self._parties[0], self._parties[-1]
        if self._is_seated() and self._has_room_for(shown) and not self._has_room_for(asked_for):
            self.change_party(shown)
            self._outbox.notify(notices.TableFull())

    def _take_room(self, room: Room, sender: bytes) -> None:
        setup = read_setup(room.setup)
        _check_bots(room.seats)
        if max(len(room.seats), room.start_at) > most_players(setup.rules):
            raise Malformed("a room with more seats than its rules allow")
        known = {applicant.key for applicant in self.applicants()}
        self.room, self.setup, self._sender = with_clean_names(room), setup, sender
        for applicant in self.applicants():
            if applicant.key not in known:
                self._outbox.notify(notices.JoinRequested(applicant))
        self._see_own_party(self.room)
        self._see_terms(self._terms_of(self.room, setup))
        self._act_on_terms()

    def _see_own_party(self, room: Room) -> None:
        """Once a change of party has been made, the earlier parties are void, and so are the handicaps that left."""
        party = self._party_in(room.seats)
        if not party:
            return
        del self._parties[:party]
        if self.approval:
            terms, staying = self.approval.terms, self._parties[0]
            known_as = self._rematch.old_key if self._rematch else self._context.me
            own = [player.name for player in terms.people if player.party == known_as]
            gone = [name for name in own if not any(is_same_party([name], [other]) for other in staying)]
            self._set_approval(replace(self.approval, terms=terms.without_handicaps_of(gone)))

    def _take_charter(self, genesis: Genesis, sender: bytes) -> None:
        """A player signs only for seats and on terms that they have approved."""
        charter = genesis.charter
        _check_bots(charter.seats)
        is_this_table = charter.table == self._context.table_id and self._game in (None, genesis.id)
        has_seat = any(seat.key == self._context.me for seat in charter.seats)
        if not is_this_table or (has_seat and not self.request.wants_seat):
            raise Malformed("the charter is not what the lobby showed")
        guests = self.room.guests if self.room else ()
        keys = tuple({seat.key: None for seat in charter.seats if seat.key})
        room = Room(charter.setup, charter.seats, guests, (), 0, keys, is_starting=True)
        if self._is_back_for_charter and not (has_seat and self._is_awaited(room, genesis.setup, sender)):
            if sender == self._contact:
                self.refused_by = sender  # It stays, since another player of that game may send the right charter.
        elif not (self.has_started or sender == self._contact or self._is_fellow(sender, genesis.setup)):
            return
        elif has_seat:
            if sender == self._contact or self._may_replace_offer(room, genesis.setup):
                self._offered = genesis
                self._take_room(room, sender)
        elif self.is_waiting_rematch:
            raise Malformed("the charter has no seat for this node")
        elif self._game and self._came_for_lobby:
            return  # Anyone can list a game with this key in it, and the real one may still have a seat for it.
        elif self._game or sender == self._contact:  # Only the opener can say that its lobby is over.
            if self.request.wants_seat and self._came_for_lobby and not self._context.options.is_always_ready:
                self.request = replace(self.request, wants_seat=False)
                self._outbox.notify(notices.MissedStart())
            self.genesis = genesis

    def _is_awaited(self, room: Room, setup: Setup, sender: bytes) -> bool:
        """Anyone can list a table as started. Unless it was chosen, only a fellow's charter that matches counts.

        The opener of a table with changes may have started on terms that this node had not yet heard of.
        """
        if self._is_chosen or (is_table_of(sender, self._context.table_id) and not self.is_waiting_rematch):
            return True
        approval = self.approval
        is_other_game = approval and approval.is_given and not approval.covers(self._terms_of(room, setup))
        return self._is_fellow(sender, setup) and not is_other_game

    def _may_replace_offer(self, room: Room, setup: Setup) -> bool:
        """A fellow guest's charter pushes out neither the opener's, nor any other unless it has the terms unchanged."""
        if self._offered is None or self.approval is None:
            return True
        return self._sender != self._contact and not self.approval.terms.changes_in(self._terms_of(room, setup))

    def _is_fellow(self, key: bytes, setup: Setup) -> bool:
        """Says whether a key has been seen in a seat here, or would be let in by its pass in a charter's `setup`."""
        if self._rematch:
            old_key = self._rematch.old_keys(setup.passes, self._context.table_id).get(key)
            if old_key and old_key not in self._rematch.convicted:
                return True
        return self._was_seen(key)

    def _was_seen(self, key: bytes) -> bool:
        """The approval of a rematch names the finished game's keys, which have not been seen here."""
        approved = {player.key for player in self.approval.terms.people} if self.approval else set()
        old_keys = {seat.key for seat in self._rematch.seats} if self._rematch else set()
        return key in self._in_last_room or key in approved - old_keys

    def _terms_of(self, room: Room, setup: Setup) -> Terms:
        old_keys = {}
        if self._rematch:
            known_as = self._rematch.known_as(setup.passes, self._context.table_id)
            # A key that this player had before a restart is no longer theirs to play.
            old_keys = {key: old_key for key, old_key in known_as.items() if old_key != self._rematch.old_key}
            old_keys[self._context.me] = self._rematch.old_key
        is_openers = self._game is None and self._sender == self._contact
        old_seats = self._rematch.seats if self._rematch else ()
        return Terms.of(room.seats, setup, self._contact if is_openers else None, old_keys, old_seats)

    def _see_terms(self, terms: Terms) -> None:
        """A program approves what the opener sets. What anyone else sends must match what it has approved."""
        if self._terms and self._terms.changes_in(terms):
            self.question = None  # It is put anew, so that an answer to the old one does not count.
        self._terms = terms
        approval = (self.approval or Approval(terms)).after_seeing(terms)
        is_openers = self._sender == self._opener
        is_approved_unasked = self._context.options.is_always_ready and is_openers and self._is_seated()
        if is_approved_unasked and not approval.covers(terms):
            approval = approval.given_to(terms)
        self._set_approval(approval)

    def _act_on_terms(self) -> None:
        """Asks the player if the terms are not approved. Otherwise it takes the charter, or says that it is ready."""
        room, terms, approval, me = self.room, self._terms, self.approval, self._context.me
        before, self.question = self.question, None
        self._outbox.notify(notices.LobbyChanged())
        if not (room and terms and approval and room.has_seat(me)):
            return
        is_other_party = self._offered is not None and self._party_in(room.seats) is None
        is_ready = approval.covers(terms) and not is_other_party
        if not is_ready:
            is_doubtful = self._sender != self._opener
            changes = approval.terms.changes_in(terms)
            if is_other_party:
                changes = changes.with_party(self.request.names, names_in(room, me))
            if before is None or (before.changes, before.is_from_fellow_guest) != (changes, is_doubtful):
                self._context.questions += 1
            self.question = TermsQuestion(self._context.questions, changes, not approval.is_given, is_doubtful)
        if self._offered:
            self.genesis = self._offered if is_ready else None
        else:
            self._outbox.send([self._contact], frames.Ready(room.terms_id if is_ready else None))

    def _set_approval(self, approval: Approval) -> None:
        before, self.approval = self.approval, approval
        if approval != before and (approval.is_given or (before and before.is_given)):
            self._store()

    def _store(self) -> None:
        """At a game under way its contact need not be the opener, so only an approval that still stands is updated."""
        table = self._context.table_id
        if self.request.wants_seat and self._game is None:
            self._kept.store(table, KeptSeat(self.request.names, self._contact, self._address, self.approval))
        elif self._terms and (seat := self._kept.approved_at(table)):
            self._kept.store(table, seat._replace(approval=self.approval))


def _check_bots(seats: Iterable[Seat]) -> None:
    if any(seat.bot and seat.bot not in LEVELS for seat in seats):
        raise Malformed("a bot that this release does not have")
