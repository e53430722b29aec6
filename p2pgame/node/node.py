"""The node, from the lobby to the end of the game. Commands, bytes and the time go in. Bytes and notices come out."""

import logging
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress

from msgspec import Struct
from msgspec.structs import replace

from p2pgame.engine import Action, Refused, Rules
from p2pgame.errors import TableCode, TableError, UserError
from p2pgame.names import Names
from p2pgame.node import limits
from p2pgame.node.context import Context, Link, NodeOptions
from p2pgame.node.frames import Address, Fetch, Frame, JoinRequest, ProofFrame, TableInfo, read_frame
from p2pgame.node.lobby.joiner import Contact, Joiner
from p2pgame.node.lobby.kept_seats import KeepSeat, KeptSeat
from p2pgame.node.lobby.lobby import Lobby
from p2pgame.node.lobby.opener import Opener
from p2pgame.node.lobby.sighting import Sighting
from p2pgame.node.notes import Notes
from p2pgame.node.notices import DropPlan, Notice
from p2pgame.node.outbox import Transport
from p2pgame.node.playing.playing import Playing
from p2pgame.node.status import LobbyStatus, Status
from p2pgame.record.genesis import Genesis
from p2pgame.record.rematch import Rematch
from p2pgame.record.setup import Extras, Setup
from p2pgame.record.table_moves import VoteMove
from p2pgame_protocol.journal import Journal
from p2pgame_protocol.keys import Identity
from p2pgame_protocol.notes import Meaning
from p2pgame_protocol.wire import Malformed

TICK = 0.1  # seconds between calls to `tick`

logger = logging.getLogger(__name__)


class Environment(Struct):
    """All that a node needs from the machine, so that a simulation can stand in for it."""

    clock: Callable[[], float]  # Seconds that never go back.
    serial: int  # This must be larger at each start of the program.
    new_journal: Callable[[Identity, Genesis], Journal]
    keep_seat: KeepSeat = lambda *_: None


class Node:
    """One laptop's part at one table.

    Call one of the first six methods once, and set `transport` and `show` before the first tick. After
    that every command and every call from the network is one step: the node changes, commits its journal, sends its
    frames, and passes its notices to `show`. A command that can do nothing raises TableError, or Refused if it is
    against the rules, and changes nothing.
    """

    transport: Transport
    show: Callable[[list[Notice]], None]  # This may read `status`, but must not give the node a command.

    def __init__(self, identity: Identity, table_id: bytes, options: NodeOptions, environment: Environment) -> None:
        self.identity = identity
        self._context = Context(identity, table_id, options, environment.clock())
        self._environment = environment
        self._notes = Notes(self._context, environment.serial)
        self._has_failed = False
        self._lobby = Lobby(self._context, self._notes, environment.keep_seat)
        self._game: Playing | None = None
        self._last_lobby: LobbyStatus | None = None
        self._status: Status | None = None

    def open(
        self,
        names: Sequence[str],
        setup: Setup,
        bots: Sequence[str] = (),
        start_at: int = 0,
        looks: Mapping[str, Extras] = {},
    ) -> None:
        """Opens a lobby. The game starts by itself when `start_at` seats are filled and ready, unless that is 0.

        A guest whose name is in `looks` begins with that piece and colour.
        """
        self._lobby.open(names, setup, bots, start_at, looks)

    def join(
        self,
        names: Sequence[str],
        contact: bytes,
        at: Address,
        game: bytes | None,
        *,
        wants_seat: bool,
        seat: int | None = None,
    ) -> None:
        """Asks to come in at the node `contact`. `game` is the id of its game, or None if it is in its lobby.

        At a game under way it asks for `seat`, or else for the seats with these names, or bots'.
        """
        self._lobby.join(JoinRequest(tuple(names), wants_seat, seat=seat), Contact(contact, at, game))

    def return_to(self, seat: KeptSeat, contact: Contact, rematch: Rematch | None = None) -> None:
        """Comes back to a table whose lobby this key has been in. With a `rematch` it shows a pass."""
        self._lobby.return_to(seat, contact, rematch)

    def open_rematch(self, rematch: Rematch, *, is_revised: bool = False, is_approved: bool = True) -> None:
        """Opens a table for the players of a finished game. Tell it of the other tables with `see_table`.

        One that `is_revised` is an ordinary table that begins with that game's seats and terms. Unless it
        `is_approved`, its player has not asked to play again, and is asked whether they are ready.
        """
        self._lobby.open_rematch(rematch, is_revised=is_revised, is_approved=is_approved)

    def join_rematch(self, rematch: Rematch, revised: Sighting) -> None:
        """Goes straight to a table with changes. If no honest player of that game has opened it, it opens its own."""
        self._lobby.join_rematch(rematch, revised)

    def resume(self, genesis: Genesis, journal: Journal) -> None:
        """Opens a saved game. Raises Diverged if it does not replay to the state that was signed."""
        self._start_playing(genesis, journal, resumed=True)

    @property
    def table_id(self) -> bytes:
        """This changes only when a node gives up one rematch table for another."""
        return self._context.table_id

    @property
    def status(self) -> Status:
        if self._status is None:
            self._status = self._make_status()
        return self._status

    # Commands in the lobby and in the game.

    def say(self, speaker: int, text: str) -> None:
        """Sends a line of chat. `speaker` counts among the players at this keyboard."""
        with self._step():
            self._stage.say(speaker, text)

    def admit(self, applicant: bytes) -> None:
        """This approves no terms. If the newcomer has a name that was another's, the player is asked about that."""
        with self._step():
            self._stage.judge(applicant, admit=True)

    def deny(self, applicant: bytes) -> None:
        with self._step():
            self._stage.judge(applicant, admit=False)

    def set_options(self, options: NodeOptions) -> None:
        with self._step():
            self._context.options = options

    def quit(self) -> None:
        """Tells the others that this node is about to stop. An open lobby closes."""
        with self._step():
            if isinstance(self._stage, Opener):
                self._stage.close()
            elif isinstance(self._stage, Playing):
                self._stage.quit()

    # Commands in the lobby.

    def ready(self, question: int | None = None) -> None:
        """Approves the terms. `question` is the number of the one that was shown."""
        with self._step():
            self._before_start().ready(question)

    def wait(self) -> None:
        """Takes back a guest's `ready`, the opener's `start`, or anyone's wish to play again."""
        with self._step():
            self._before_start().wait()

    def start(self) -> None:
        """Starts the game as soon as all are ready."""
        with self._changing() as lobby:
            lobby.start()

    def accept_invitation(self, table: bytes) -> None:
        with self._step():
            self._before_start().accept_invitation(table)

    def decline_invitation(self, table: bytes) -> None:
        """The player may have been ready at that table before, and this node may just have gone back there."""
        with self._step():
            if not self._game:  # The end screen has been at no other table.
                self._lobby.decline_invitation(table)

    def change_party(self, names: Sequence[str]) -> None:
        """Changes who plays at this keyboard."""
        with self._changing() as lobby:
            lobby.change_party(tuple(names))

    def choose_look(self, seat: int, piece: int, colour: int) -> None:
        """Pieces and colours are numbered from 1, and 0 leaves one as it is."""
        with self._changing(seat) as lobby:
            lobby.choose_look(seat, piece, colour)

    def change_rules(self, rules: Rules) -> None:
        with self._changing() as lobby:
            _opener(lobby).seats.change_rules(rules)

    def change_stand_in_after(self, seconds: int) -> None:
        with self._changing() as lobby:
            seats = _opener(lobby).seats
            seats.setup = replace(seats.setup, stand_in_after=seconds)

    def change_time_limit(self, seconds: int) -> None:
        with self._changing() as lobby:
            seats = _opener(lobby).seats
            seats.setup = replace(seats.setup, time_limit=seconds)

    def change_handicap(self, seat: int, cash: int) -> None:
        with self._changing(seat) as lobby:
            _opener(lobby).seats.change_handicap(seat, cash)

    def add_bot(self, level: str) -> None:
        with self._changing() as lobby:
            _opener(lobby).seats.add_bot(level)

    def change_bot(self, seat: int, level: str) -> None:
        with self._changing(seat) as lobby:
            _opener(lobby).seats.change_bot(seat, level)

    def remove_bot(self, seat: int | None = None) -> None:
        """Removes the bot in a seat, or else the last one."""
        with self._changing(seat) as lobby:
            _opener(lobby).seats.remove_bot(seat)

    def remove_guest(self, seat: int) -> None:
        """Plays without a guest, or someone who has not come."""
        with self._changing(seat) as lobby:
            _opener(lobby).remove(seat)

    # Commands in the game.

    def play(self, seat: int, action: Action | VoteMove, subject: int | None = None) -> None:
        """Makes a move. `subject` is what it answers, if that is not what is open now."""
        with self._step():
            self._playing().play(seat, action, subject)

    def bid_up_to(self, seat: int, limit: int) -> None:
        """Bids for a seat in the open auction as far as a limit, which no other node is told, and then passes."""
        with self._step():
            self._playing().bid_up_to(seat, limit)

    def plan_drop(self) -> DropPlan:
        """Says what going on without the missing players would do now. It changes nothing."""
        return self._playing().plan_drop()

    def go_on(self, plan: DropPlan) -> None:
        """Votes for a plan from `plan_drop`."""
        with self._step():
            self._playing().go_on(plan)

    def rejoin(self, split_id: bytes | None = None) -> None:
        """Accepts the other fork as `status` shows it, or agrees to someone's request to go back.

        With a `split_id`, it accepts only the summary that has that id.
        """
        with self._step():
            self._playing().rejoin(split_id)

    def rewind(self, split_id: bytes | None = None) -> None:
        """Asks those on the other fork to go back to where it left this one. `split_id` is as for `rejoin`."""
        with self._step():
            self._playing().rewind(split_id)

    def refuse(self, meaning: Meaning) -> None:
        """Says no to the request that `meaning` names: to go back, to go on without someone, or to finish."""
        with self._step():
            self._playing().refuse(meaning)

    def go_away(self, seat: int) -> None:
        """Lets this node's own stand-in play a seat, until `come_back` or a move for that seat."""
        with self._step():
            self._playing().go_away(seat)

    def come_back(self, seat: int | None = None) -> None:
        with self._step():
            self._playing().come_back(seat)

    def player_is_here(self) -> None:
        """Answers the notice AreYouThere."""
        with self._step():
            self._playing().idle.player_is_here()

    def would_strand(self) -> Names:
        """Returns the players who could no longer reach each other if this node left."""
        return self._playing().peers.would_strand()

    def unaware_of_ending(self) -> Names:
        """Returns the players whom a finished game should still be offered to."""
        playing = self._playing()
        return playing.log.history.names_of(playing.shutdown.unaware())

    def rematch(self) -> Rematch:
        """Returns what another node of this player's needs for `open_rematch`."""
        log = self._playing().log
        if not log.chain.is_over:
            raise TableError(TableCode.NOT_OVER)
        if self._context.me not in log.seating.owners:
            raise TableError(TableCode.NOT_SEATED)
        rematch = Rematch(self.identity, log.genesis, log.history, log.replica.convictions)
        if not rematch.own_names:
            raise TableError(TableCode.SEAT_MOVED)
        return rematch

    def sit(self, seat: int | None = None, name: str | None = None, split_id: bytes | None = None) -> None:
        """Asks to play a seat here, or without one any bot's. `name` is for someone who takes over from its player.

        It also answers a summary in which that seat is lost. `split_id` is then as for `rejoin`.
        """
        with self._step():
            self._playing().seat_moves.sit(seat, name, split_id)

    def sit_when_caught_up(self, names: Sequence[str], seat: int | None = None) -> None:
        """Asks for seats as `join` does, from a saved game."""
        with self._step():
            self._playing().seat_moves.sit_when_caught_up(JoinRequest(tuple(names), wants_seat=True, seat=seat))

    def stop_asking(self) -> None:
        with self._step():
            self._playing().seat_moves.stop_asking()

    def give(self, seat: int, question_id: bytes | None = None) -> None:
        """Gives up a seat that is played here. The id is that of the request for it, or of the summary."""
        with self._step():
            self._playing().seat_moves.give(seat, question_id)

    def answer_seat_request(self, question_id: bytes, *, agrees: bool) -> None:
        """A no may also follow a yes. For a seat that is played here, only `give` agrees."""
        with self._step():
            hand_overs = self._playing().hand_overs
            if agrees:
                hand_overs.agree(question_id)
            else:
                hand_overs.refuse(question_id)

    def offer_seat(self, seat: int, *, is_offered: bool = True) -> None:
        """Tells the others, and anyone who finds the table, that someone may take this seat over. It binds nobody."""
        with self._step():
            self._playing().seat_moves.offer(seat, is_offered=is_offered)

    def leave(self) -> None:
        """Hands this node's seats to a stand-in. The notice Done says when the node may stop."""
        with self._step():
            self._playing().leave()

    # What the network asks.

    def has_table(self) -> bool:
        """Says whether this node has a table to announce. A joiner has none until it is in the game."""
        return not isinstance(self._stage, Joiner)

    def table_info(self) -> TableInfo | None:
        """Returns what this node tells anyone who connects."""
        return self._stage.table_info()

    def is_member(self, key: bytes) -> bool:
        return self._stage.is_member(key)

    def is_seeking(self) -> bool:
        """Says whether it is worth looking for more nodes of this table."""
        return self._stage.is_seeking()

    def addresses(self) -> dict[bytes, list[Address]]:
        """Returns the peers that this node wants a link to, and where each was last known to be."""
        return self._stage.addresses()

    # What the network brings.

    def tick(self) -> None:
        with self._step():
            self._stage.tick()
            if self._lobby.meeting:
                self._lobby.meeting.tick()

    def connected(self, peer: bytes, code: str, address: Address) -> None:
        """Takes a new link, which replaces any that the peer had."""
        with self._step():
            if peer in self._context.links:
                self._unlink(peer)
            self._context.links[peer] = Link(self._context.now, code, address)
            self._stage.connected(peer)

    def disconnected(self, peer: bytes) -> None:
        with self._step():
            self._unlink(peer)

    def received(self, peer: bytes, frames: Sequence[bytes]) -> None:
        """Takes frames from a peer, and hangs up at the first that no honest node would send."""
        for data in frames:
            with self._step():
                try:
                    self._receive(peer, data)
                except Malformed as error:
                    self._reject(peer, error)
                    return

    def discovered(self, peer: bytes, address: Address) -> None:
        """Notes an address at which a member of the game has been found."""
        self._playing().peers.learn_address(peer, address)

    def see_table(self, seen: Sighting) -> None:
        """Takes note of another table, both in a rematch and when a game is over.

        The node goes there if that is where the rematch is to be. A table with changes becomes an invitation.
        """
        with self._step():
            if self._game:
                with suppress(TableError):
                    self._lobby.see_table_after_game(seen, self.rematch())
            else:
                self._lobby.see_table(seen)

    def report(self, notice: Notice) -> None:
        """Passes a notice from the network on to the view, in order with the node's own."""
        with self._step():
            self._context.outbox.notify(notice)

    @contextmanager
    def _step(self) -> Iterator[None]:
        """Wraps every change to the node, and ends it by storing, sending and showing, in that order.

        If a step breaks off, as when the disk is full, the node's memory may be ahead of its disk. It then never
        sends or shows anything again.
        """
        self._context.set_time(self._environment.clock())
        self._status = None
        had_failed, self._has_failed = self._has_failed, True  # It counts as failed until the step has ended.
        try:
            yield
        except (TableError, Refused, UserError):
            self._has_failed = had_failed
            raise
        finally:
            self._status = None
        if not had_failed:
            self._end_step()

    def _end_step(self) -> None:
        if not self._game:
            self._lobby.leave_closed_table()
        stage = self._stage
        stage.step()
        if not isinstance(stage, Playing) and stage.genesis:
            self._leave_lobby(stage, stage.genesis)
        notices = self._context.outbox.flush(self.transport)
        self._has_failed = False
        if notices:
            self.show(notices)

    @property
    def _stage(self) -> Opener | Joiner | Playing:
        return self._game or self._lobby.role

    def _before_start(self) -> Lobby:
        if self._game:
            raise TableError(TableCode.STARTED)
        return self._lobby

    @contextmanager
    def _changing(self, seat: int | None = None) -> Iterator[Opener | Joiner]:
        """Wraps a step that changes the lobby or a `seat`."""
        with self._step(), self._before_start().changing(names_a_seat=seat is not None) as role:
            yield role

    def _playing(self) -> Playing:
        if not self._game:
            raise TableError(TableCode.NOT_STARTED)
        return self._game

    def _make_status(self) -> Status:
        stage, options = self._stage, self._context.options
        applicants = tuple(stage.applicants())
        invitations = self._lobby.invitations
        if isinstance(stage, Playing):
            setup, codes = stage.log.genesis.setup, stage.door.codes()
            return Status(options, setup, self._last_lobby, stage.status(), applicants, False, codes, invitations)
        codes = stage.codes() if isinstance(stage, Joiner) else ()
        opener_is_missing = isinstance(stage, Joiner) and stage.opener_is_missing
        return Status(options, stage.setup, stage.status(), None, applicants, opener_is_missing, codes, invitations)

    def _receive(self, peer: bytes, data: bytes) -> None:
        frame = read_frame(data)
        if not self._context.links[peer].allowance.spend(self._context.now, self._cost(peer, frame, len(data))):
            raise Malformed("too many frames")
        self._stage.received(peer, frame)

    def _reject(self, peer: bytes, error: Malformed) -> None:
        logger.info("Refused a frame from %s: %s", self._context.links[peer].address, error)
        self._context.outbox.disconnect(peer)
        if isinstance(self._stage, Playing):
            self._stage.blame(peer, str(error))

    def _cost(self, peer: bytes, frame: Frame, size: int) -> int:
        stage = self._stage
        is_heard = stage.listens_to(peer) if isinstance(stage, Joiner) else stage.is_member(peer)
        if not is_heard:
            rate = limits.STRANGER_RATE
        elif isinstance(stage, Playing) and peer not in stage.log.seating.owners:
            rate = limits.GUEST_RATE
        else:
            rate = limits.OWNER_RATE
        cost = rate * (1 + size // limits.COST_BYTES)
        if isinstance(frame, (Fetch, ProofFrame)):
            cost += limits.WORK_COST
        return cost

    def _unlink(self, peer: bytes) -> None:
        del self._context.links[peer]
        self._stage.disconnected(peer)

    def _leave_lobby(self, lobby: Opener | Joiner, genesis: Genesis) -> None:
        """Starts the game, with the lobby's spectators and links."""
        self._last_lobby, self._lobby.meeting = lobby.status(), None
        playing = self._start_playing(genesis, self._environment.new_journal(self.identity, genesis), resumed=False)
        if lobby.room:
            for guest in lobby.room.guests:
                playing.peers.admit(guest.key, guest.name)
        if isinstance(lobby, Joiner):
            playing.arrive(lobby.request)
        for peer in self._context.links:
            playing.connected(peer)
        playing.step()

    def _start_playing(self, genesis: Genesis, journal: Journal, *, resumed: bool) -> Playing:
        self._context.outbox.journal = journal
        self._game = Playing(self._context, self._notes, genesis, journal, resumed=resumed)
        return self._game


def _opener(lobby: Opener | Joiner) -> Opener:
    if isinstance(lobby, Joiner):
        raise TableError(TableCode.NOT_OPENER)
    return lobby
