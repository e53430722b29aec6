"""A node in a game under way. It hands each frame to the part that deals with it, and applies complete rounds."""

import logging
from collections import deque

from p2pgame.engine import Action
from p2pgame.errors import TableCode, TableError
from p2pgame.node import frames, notices
from p2pgame.node.context import Context
from p2pgame.node.frames import Address, Applicant, Frame, JoinRequest, TableInfo
from p2pgame.node.limits import MAX_EARLY
from p2pgame.node.notes import Notes
from p2pgame.node.playing.admission import Admission
from p2pgame.node.playing.drop_vote import IDLE, DropVote
from p2pgame.node.playing.forks import Forks
from p2pgame.node.playing.log import Log
from p2pgame.node.playing.move_queue import MoveQueue
from p2pgame.node.playing.peers import Peers
from p2pgame.node.playing.presence import Presence
from p2pgame.node.playing.seat import OwnSeat, SeatState, Trigger
from p2pgame.node.playing.shutdown import Shutdown
from p2pgame.node.playing.signer import Signer
from p2pgame.node.playing.sync import Sync
from p2pgame.node.status import GameStatus
from p2pgame.record.genesis import Genesis
from p2pgame_protocol.journal import Journal
from p2pgame_protocol.messages import Drop, Message, Round, read_message
from p2pgame_protocol.notes import Hold, Note, read_note
from p2pgame_protocol.wire import Malformed

STATUS_EVERY = 1.0  # seconds
ROUNDS_A_STEP = 4  # A node that signs alone could go on for ever, and must still listen.

logger = logging.getLogger(__name__)


class Playing:
    def __init__(self, context: Context, notes: Notes, genesis: Genesis, journal: Journal, *, resumed: bool) -> None:
        self.log = log = Log(context, genesis, journal)
        self.seat = OwnSeat(context.me, log)
        self.moves = MoveQueue(context, log)
        self.peers = Peers(context, log)
        self.forks = Forks(context, log, self.peers)
        self.sync = Sync(context, log, self.peers, self.forks, self._advance, resumed=resumed)
        self.presence = Presence(context, log, self.peers, self.forks)
        self.admission = Admission(context, log, self.peers, self.seat)
        self.drop_vote = DropVote(context, log, self.presence, self.sync, self.admission)
        self.signer = Signer(
            context,
            log,
            moves=self.moves,
            seat=self.seat,
            sync=self.sync,
            admission=self.admission,
            drop_vote=self.drop_vote,
            announce_hold=self._announce_hold,
        )
        self.shutdown = Shutdown(context, log, self.peers, self.presence, self.seat)
        self.split: notices.Split | None = None
        self._context = context
        self._notes = notes
        self._early: dict[bytes, deque[Message]] = {}  # Messages for later rounds, by the peer that sent them.
        self._status_due_at = context.now + STATUS_EVERY
        self._notified: set[object] = set()
        context.outbox.notify(notices.Started(resumed))

    def arrive(self, request: JoinRequest) -> None:
        """Enters a game that this node has joined. If it has no seat there, it is a guest."""
        me = self._context.me
        if me not in self.log.seating.owners:
            self.peers.admit(me, self.peers.guests.get(me, request.names[0]))
            if request.wants_seat:
                self.seat.fire(Trigger.ASK)

    def status(self) -> GameStatus:
        history, seating, vote = self.log.history, self.log.seating, self.drop_vote.own
        people = {number: seat.key for number, seat in enumerate(seating.seats) if seat.key}
        return GameStatus(
            history=history,
            own_seats=tuple(self.moves.seats),
            seat_state=self.seat.state,
            queued_seats=frozenset(self.moves.queued),
            can_ask_for_seat=seating.ticket(self._context.me) is not None,
            awaits_others=bool(self.drop_vote.awaited()),
            waiting=self.presence.waiting,
            missing_seats=frozenset(seat for seat, key in people.items() if key in self.presence.missing),
            stand_in_seats=frozenset(filter(seating.is_automatic, people)),
            going_on_without=history.names_of(vote.without) if vote else (),
            proposal=self.drop_vote.proposal,
            split=self.split,
            countdowns=self.presence.countdowns(),
            spectators=self.peers.spectators(),
        )

    # What players ask for.

    def applicants(self) -> list[Applicant]:
        return list(self.admission.applicants.waiting.values())

    def judge(self, key: bytes, *, admit: bool) -> None:
        self.admission.judge(key, admit=admit)

    def say(self, speaker: int, text: str) -> None:
        self._take_note(self._notes.chat(speaker, text, self.log.chain.height), self._context.me)

    def play(self, seat: int, action: Action, subject: int | None) -> None:
        if self.seat.state is SeatState.RESTING:  # A player who tries to move is back.
            self.seat.fire(Trigger.ASK)
        self.moves.add(seat, action, subject)

    def rejoin(self) -> None:
        """Gives up this fork for the other one. What is given up stays in the journal."""
        best = self.forks.best()
        if not best:
            raise TableError(TableCode.NO_OTHER_FORK)
        fork, _ = best
        logger.info("Joining another fork at round %d, from height %d", fork.number, self.log.chain.height)
        self.moves.clear(TableCode.CHANGED)
        self.drop_vote.own = None
        self.split = None
        self.shutdown.cancel()
        self._notified -= {notices.Over(), notices.Done()}
        if fork.number < self.log.chain.height:
            self.log.rewind(fork.number)
        self._advance(fork.messages)
        if self.seat.state is SeatState.RESTING:
            self.seat.fire(Trigger.ASK)
        self.sync.start_over()
        self.peers.send_status()

    # What the network asks and brings.

    def table_info(self) -> TableInfo:
        history = self.log.history
        free = sum(1 for seat in history.game.in_game() if history.seating.seats[seat].bot)
        return TableInfo(history.names[0], len(history.names), free, None, history.chain.game)

    def is_member(self, key: bytes) -> bool:
        return self.peers.is_member(key)

    def is_seeking(self) -> bool:
        return any(key not in self._context.links for key in self.log.other_signers)

    def addresses(self) -> dict[bytes, list[Address]]:
        return self.peers.addresses

    def connected(self, peer: bytes) -> None:
        if self.peers.is_member(peer):
            self.peers.send_directory()
            self.peers.send_status()
            self.sync.fetch(peer)

    def disconnected(self, peer: bytes) -> None:
        self._early.pop(peer, None)
        self.sync.forget(peer)
        self.forks.by_peer.pop(peer, None)
        if self.peers.statuses.pop(peer, None):
            self.peers.send_status()

    def received(self, peer: bytes, frame: Frame) -> None:
        """Raises Malformed for what no honest node sends. Any other frame that is out of place is passed over."""
        is_member = self.peers.is_member(peer)
        match frame:
            case frames.MessageFrame(raw) if is_member:
                if not self.log.replica.holds(raw):
                    self._take_message(read_message(raw), peer)
            case frames.StatusFrame():
                self._take_status(peer, frame)
            case frames.Rounds():
                self.sync.take(peer, frame)
            case frames.JoinRequest():
                self.admission.take_join_request(peer, frame)
            case frames.Fetch() if is_member:
                self.sync.serve(peer, frame)
            case frames.NoteFrame(raw) if is_member:
                self._take_note(read_note(raw), peer)
            case frames.RequestFrame(raw) if is_member:
                self.admission.take_seat_request(peer, raw)
            case frames.ProofFrame(proof) if is_member:
                self.log.replica.convict(proof)
            case frames.Directory() if peer in self.log.seating.owners:
                self.peers.take_directory(frame)
            case frames.TurnAway(frames.RejectReason.DENIED as why) if peer in self.log.seating.signers:
                if self.seat.state is SeatState.ASKING and not self.moves.seats:
                    self.seat.fire(Trigger.DENIED)
                    self._context.outbox.notify(notices.TurnedAway(why))

    def blame(self, peer: bytes, why: str) -> None:
        if names := self.log.history.names_of([peer]):
            self._notify_once(notices.BadPeer(names[0], why), key=peer)

    def tick(self) -> None:
        """Does what depends on the time, or is too slow to do for each frame."""
        self.sync.expire()
        self.presence.update(is_going_on=bool(self.drop_vote.own or self.log.replica.cheats_at_table()))
        self.drop_vote.update()
        self.admission.update(is_caught_up=not self.sync.is_behind and bool(self.peers.statuses))
        self._watch_forks()
        if self._context.now >= self._status_due_at:
            self._status_due_at = self._context.now + STATUS_EVERY
            self.peers.send_status()

    def step(self) -> None:
        """Signs what is due, and applies what is complete. This runs after everything that happens to the node."""
        for _ in range(ROUNDS_A_STEP):
            if message := self.signer.sign():
                self.peers.publish(frames.MessageFrame(message.raw))
            messages = self.log.replica.complete()
            if not messages:
                break
            self._advance(messages)
        else:
            self._context.outbox.request_tick()
        self._report()

    def _take_message(self, message: Message, source: bytes) -> None:
        body, chain = message.body, self.log.chain
        if body.game != chain.game:
            raise Malformed("a message from another game")
        if body.number > chain.height:
            self._early.setdefault(source, deque(maxlen=MAX_EARLY)).append(message)
        elif self.log.replica.receive(message):
            self.peers.relay(frames.MessageFrame(message.raw), body.signer, source)

    def _take_status(self, peer: bytes, status: frames.StatusFrame) -> None:
        """A stranger's status is a reason to fetch too, since it may be a newcomer whom this node has not heard of."""
        if self.peers.is_member(peer):
            self.peers.take_status(peer, status)
        if self.log.chain.has(status.height, status.head):
            self.forks.by_peer.pop(peer, None)
        else:
            self.sync.fetch(peer)

    def _take_note(self, note: Note, source: bytes) -> None:
        body, height = note.body, self.log.chain.height
        is_guest = body.signer not in self.log.seating.owners
        if self._notes.receive(note, source, self.peers.names_of(body.signer), height, is_guest=is_guest):
            self.peers.relay(frames.NoteFrame(note.raw), body.signer, source)
            if isinstance(body, Hold) and body.number >= height:
                self.presence.hold(body.signer, body.seconds)

    def _announce_hold(self, seconds: int) -> None:
        self._take_note(self._notes.hold(seconds, self.log.chain.height), self._context.me)

    def _advance(self, messages: Round) -> None:
        first = messages[0].body
        if isinstance(first, Drop):
            self._before_drop(first)
            self._status_due_at = self._context.now  # Those who were dropped learn of it from the status.
        self.moves.settle(self.log.advance(messages))
        self.seat.follow_log()
        self.presence.new_round()
        for source, early in self._early.items():
            for _ in range(len(early)):
                self._take_message(early.popleft(), source)

    def _before_drop(self, drop: Drop) -> None:
        me = self._context.me
        if drop.roster == (me,) and self.drop_vote.own:
            self.sync.trust_journal()
            self.log.replica.trust_folder()
        elif me not in drop.roster and self._was_idle(drop.signer):
            self.seat.fire(Trigger.DROPPED_IDLE)
            self._context.outbox.notify(notices.Resting())

    def _was_idle(self, dropped_by: bytes) -> bool:
        """Says whether the game has waited for a player here, while this node was running and connected."""
        link = self._context.links.get(dropped_by)
        if link is None or self.moves.queued or self.log.replica.is_stale or self._context.options.autoplay:
            return False
        is_awaited = not set(self.moves.seats).isdisjoint(self.log.history.game.awaited())
        waited = self._context.now - max(link.since, self.log.advanced_at)
        return is_awaited and waited > IDLE - 2  # The others' clocks started a little before this one.

    def _watch_forks(self) -> None:
        best = self.forks.best()
        if not best:
            self.split = None
            return
        _, split = best
        if split.advised and not (split.events_lost or split.draw_lost or split.seat_closed):
            self.rejoin()  # There is nothing to give up, and so nothing to ask.
            return
        if not self.split or (split.round, split.advised) != (self.split.round, self.split.advised):
            self._context.outbox.notify(split)
        self.split = split
        if split.advised and self._context.options.autoplay:
            self.rejoin()

    def _report(self) -> None:
        replica = self.log.replica
        for key, number, proof in replica.convictions.values():
            if self._notify_once(notices.Cheated(self.log.history.names_of([key]), proof.offence, number), key=proof):
                self.peers.publish(frames.ProofFrame(proof))
        if replica.is_stale:
            self._notify_once(notices.StaleFolder())
        if self.log.chain.is_over:
            self._notify_once(notices.Over())
        if self.shutdown.is_done():
            self._notify_once(notices.Done())

    def _notify_once(self, notice: notices.Notice, key: object = None) -> bool:
        """Gives a notice unless one has been given with this key, which is by default the notice itself."""
        key = key or notice
        if key in self._notified:
            return False
        self._notified.add(key)
        self._context.outbox.notify(notice)
        return True
