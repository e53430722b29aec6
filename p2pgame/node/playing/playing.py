"""A node in a game under way. It hands each frame to the part that deals with it, and applies complete rounds."""

from collections import deque
from collections.abc import Sequence

from p2pgame.engine import Action
from p2pgame.errors import TableCode, TableError
from p2pgame.node import frames, notices
from p2pgame.node.context import Context
from p2pgame.node.frames import Address, Applicant, Frame, JoinRequest, TableInfo
from p2pgame.node.limits import MAX_EARLY
from p2pgame.node.notes import Notes
from p2pgame.node.playing.admission import Admission
from p2pgame.node.playing.announcer import Announcer
from p2pgame.node.playing.clock import GameClock
from p2pgame.node.playing.door import Door
from p2pgame.node.playing.drop_vote import DropVote
from p2pgame.node.playing.forks import Forks
from p2pgame.node.playing.hand_overs import HandOvers
from p2pgame.node.playing.idle import IdleWatch
from p2pgame.node.playing.log import Log
from p2pgame.node.playing.move_queue import MoveQueue
from p2pgame.node.playing.peers import UNNAMED, Peers
from p2pgame.node.playing.presence import Presence
from p2pgame.node.playing.review import Review
from p2pgame.node.playing.rewind import Rewinding
from p2pgame.node.playing.seat import OwnSeat
from p2pgame.node.playing.seat_moves import SeatMoves
from p2pgame.node.playing.seat_wishes import SeatWishes
from p2pgame.node.playing.shutdown import Shutdown
from p2pgame.node.playing.signer import Signer
from p2pgame.node.playing.sync import Sync
from p2pgame.node.status import GameStatus
from p2pgame.record.automatic import Check
from p2pgame.record.genesis import Genesis
from p2pgame.record.table_moves import VoteMove
from p2pgame_protocol.acceptance import read_acceptance
from p2pgame_protocol.journal import Journal
from p2pgame_protocol.messages import Drop, Message, Round, read_message
from p2pgame_protocol.notes import Hold, Meaning, Note, Rewind, SeatAnswers, SeatsWanted, Signal, read_note
from p2pgame_protocol.wire import Malformed

STATUS_EVERY = 1.0  # seconds
ROUNDS_A_STEP = 4  # A node that signs alone could go on for ever, and must still listen.


class Playing:
    def __init__(self, context: Context, notes: Notes, genesis: Genesis, journal: Journal, *, resumed: bool) -> None:
        self.log = log = Log(context, genesis, journal)
        self.seat = OwnSeat(context.me, log)
        self.moves = MoveQueue(context, log)
        self.peers = Peers(context, log)
        self.clock = GameClock(context, log, self.peers)
        self.wishes = SeatWishes(
            context,
            place=lambda: self.review.place_to_sit(),
            send=lambda seats, height: self._send_note(notes.seats_wanted(seats, height)),
        )
        self.forks = Forks(context, log, self.peers, self.wishes)
        self.sync = Sync(context, log, self.peers, self.forks, self._advance, resumed=resumed)
        self.presence = Presence(context, log, self.peers, self.forks)
        self.admission = Admission(context, log, self.peers, self.seat)
        self.drop_vote = DropVote(context, log, self.presence, self.sync, self.admission, self.signal)
        self.hand_overs = HandOvers(
            context,
            log,
            peers=self.peers,
            wishes=self.wishes,
            admission=self.admission,
            drop_vote=self.drop_vote,
            send_answers=lambda agreed, ended: self._send_note(notes.seat_answers(agreed, ended, log.chain.height)),
        )
        self.door = Door(context, log, self.peers, self.hand_overs)
        self.idle = IdleWatch(context, log, self.moves, self.signal)
        self.review = Review(
            context,
            log,
            peers=self.peers,
            forks=self.forks,
            seat=self.seat,
            admission=self.admission,
            wishes=self.wishes,
            clock=self.clock,
            switch=self._switch,
        )
        self.rewinding = Rewinding(
            context,
            log,
            peers=self.peers,
            forks=self.forks,
            sync=self.sync,
            review=self.review,
            switch=self._switch,
            send_request=lambda height: self._send_note(notes.rewind(height, log.chain.heads[height])),
            signal=self.signal,
        )
        self.seat_moves = SeatMoves(
            context,
            log,
            peers=self.peers,
            presence=self.presence,
            wishes=self.wishes,
            hand_overs=self.hand_overs,
            review=self.review,
            leave_fork=self._leave_fork,
        )
        self.signer = Signer(
            context,
            log,
            moves=self.moves,
            seat=self.seat,
            sync=self.sync,
            admission=self.admission,
            drop_vote=self.drop_vote,
            hand_overs=self.hand_overs,
            is_paused=lambda: self.must_answer or self.rewinding.has_agreed,
            announce_hold=lambda seconds: self._send_note(notes.hold(seconds, log.chain.height)),
        )
        self.shutdown = Shutdown(context, log, self.peers, self.presence, self.seat)
        self._announcer = Announcer(context, log, self.peers, self.shutdown)
        self._context = context
        self._notes = notes
        self._early: dict[bytes, deque[Message]] = {}  # Messages for later rounds, by the peer that sent them.
        self._status_due_at = context.now + STATUS_EVERY
        self._answered: notices.Split | None = None  # The question that `--autoplay` last answered.
        notes.reserve_serials(journal)
        context.outbox.notify(notices.Started(resumed))

    @property
    def must_answer(self) -> bool:
        return self.review.is_asking_player and not self.rewinding.is_asking

    def arrive(self, request: JoinRequest) -> None:
        """Enters a game that this node has joined. If it has no seat there, it is a guest."""
        me = self._context.me
        if me not in self.log.seating.owners:
            if self.peers.guests[me] == UNNAMED:
                self.peers.admit(me, request.names[0])
            if request.wants_seat:
                self.seat_moves.sit_when_caught_up(request)
            else:  # It may have knocked for a seat in the lobby, and the others must not wait for it to take one.
                self.wishes.tell_the_others_soon()

    def status(self) -> GameStatus:
        history, seating, vote = self.log.history, self.log.seating, self.drop_vote.own
        people = {number: seat.key for number, seat in enumerate(seating.seats) if seat.key}
        askers = self.hand_overs.askers()
        if self.seat_moves.asking_for():  # It makes no request until it has caught up.
            askers.add(self._context.me)
        return GameStatus(
            history=history,
            rewinds=self.log.rewinds,
            own_seats=tuple(self.moves.seats),
            has_had_seat=self._context.me in seating.owners,
            seat_state=self.seat.state,
            queued_seats=frozenset(self.moves.queued),
            bid_limits=self.moves.limits.open,
            can_come_back=seating.ticket(self._context.me) is not None,
            asking_for=self.seat_moves.asking_for(),
            seats_wanted_back=self.review.seats_wanted(),
            seat_questions=tuple(each for each in self.hand_overs.questions() if not each.is_only_for_a_bot),
            seats_agreed=tuple(self.hand_overs.agreed()),
            hand_over_waits_for=self.hand_overs.waits_for(),
            offered_seats=self.peers.offered_seats(),
            awaits_others=bool(self.drop_vote.slow()),
            waiting=self.presence.waiting,
            missing_seats=frozenset(seat for seat, key in people.items() if self.presence.is_gone(key)),
            stand_in_seats=frozenset(filter(seating.is_automatic, people)),
            going_on_without=history.names_of(vote.without) if vote else (),
            proposal=self.drop_vote.proposal,
            split=self.review.split,
            rewind_waits_for=self.rewinding.waits_for(),
            has_agreed_to_rewind=self.rewinding.has_agreed,
            rewind_request=self.rewinding.question(),
            away_seats=frozenset(history.adapter.away.difference(self.moves.seats) | self.moves.wants_away),
            goes_away_at=self.idle.goes_away_at,
            countdowns=self.presence.countdowns(),
            spectators=self.peers.spectators(askers),
            cheats=history.names_to_blame(self.log.replica.convictions),
            moves_check=self.log.moves_check if history.chain.is_over else Check.PASSED,
            time_left=self.clock.left,
        )

    # What players ask for.

    def applicants(self) -> list[Applicant]:
        return self.door.applicants()

    def judge(self, key: bytes, *, admit: bool) -> None:
        self.door.judge(key, admit=admit)

    def say(self, speaker: int, text: str) -> None:
        self._send_note(self._notes.chat(speaker, text, self.log.chain.height))

    def play(self, seat: int, action: Action | VoteMove, subject: int | None) -> None:
        self._check_answered()
        self.moves.add(seat, action, subject)
        self.idle.player_moved()

    def bid_up_to(self, seat: int, limit: int) -> None:
        self._check_answered()
        self.moves.bid_up_to(seat, limit)
        self.idle.player_moved()

    def go_away(self, seat: int) -> None:
        self._check_answered()
        self.moves.check_seat(seat)
        if self.log.chain.is_over:
            raise TableError(TableCode.OVER)
        if not self.log.history.adapter.in_game(seat):
            raise TableError(TableCode.NOT_SEATED)
        self.moves.wants_away.add(seat)

    def come_back(self, seat: int | None) -> None:
        """Ends `away` for a seat, or for all the seats here. A player who has left asks for the seat again."""
        seats = set(self.moves.seats) if seat is None else {seat}
        if seats & self.moves.wants_away:
            self.moves.wants_away -= seats
        elif self.log.replica.is_signer:
            raise TableError(TableCode.NOT_AWAY)
        else:
            self.seat.ask()

    def go_on(self, plan: notices.DropPlan) -> None:
        if self.review.is_asking_player:
            self.seat_moves.withdraw()
        self.review.decline()
        self.rewinding.cancel()
        self.drop_vote.vote(plan)

    def plan_drop(self) -> notices.DropPlan:
        """A player who declines another fork may always play on here, even if there is nobody left to drop."""
        if not self.log.stands_behind:
            raise TableError(TableCode.ANSWER_FIRST)
        if self.review.is_asking_player and not self.presence.missing and self.review.split:
            return notices.DropPlan(self.review.split.others, frozenset())
        return self.drop_vote.plan()

    def rewind(self, split_id: bytes | None) -> None:
        self.rewinding.ask(split_id)
        self.seat_moves.withdraw()

    def leave(self) -> None:
        self.seat_moves.withdraw()
        self.seat.leave()

    def rejoin(self, split_id: bytes | None = None) -> None:
        """Agrees to go back if someone has asked for that, and otherwise accepts the other fork."""
        if split_id is None and self.rewinding.question():
            self.rewinding.agree()
        elif self.review.split and split_id not in (None, self.review.split.id):
            raise TableError(TableCode.CHANGED)
        elif self.review.split and self.review.split.seats_to_decide:
            raise TableError(TableCode.NAME_THE_SEAT)
        elif self.review.split:
            self._leave_fork()
            self.review.accept()
        else:
            raise TableError(TableCode.NO_OTHER_FORK)

    def refuse(self, meaning: Meaning) -> None:
        match meaning:
            case Meaning.NO_REWIND if self.rewinding.question() or self.rewinding.has_agreed:
                self.rewinding.refuse()
            case Meaning.NO_DROP if self.drop_vote.proposal:
                self.drop_vote.refuse()
            case Meaning.NO_FINISH if self.status().seats_asked_to_finish:
                self.signal(meaning)
            case _:
                raise TableError(TableCode.NOTHING_TO_ANSWER)

    def quit(self) -> None:
        self.clock.save()
        self.signal(Meaning.QUIT)

    def signal(self, meaning: Meaning) -> None:
        self._send_note(self._notes.signal(meaning, self.log.chain.height))

    # What the network asks and brings.

    def table_info(self) -> TableInfo:
        history = self.log.history
        free = sum(1 for seat in history.game.in_game() if history.seating.seats[seat].bot)
        chain, seats = history.chain, self.seat_moves.listed()
        keys = tuple(seat.key for seat in self.log.genesis.charter.seats if seat.key)
        return TableInfo(history.names[0], len(history.names), free, None, chain.game, chain.is_over, seats, keys)

    def is_member(self, key: bytes) -> bool:
        return self.peers.is_member(key)

    def is_seeking(self) -> bool:
        wanted = [*self.log.other_signers, *self.log.history.unconfirmed_keys()]
        return any(key not in self._context.links for key in wanted)

    def addresses(self) -> dict[bytes, list[Address]]:
        return self.peers.addresses

    def connected(self, peer: bytes) -> None:
        if self.peers.is_member(peer):
            self.presence.connected(peer)
            self.peers.send_directory()
            self.peers.send_status()
            self.sync.fetch(peer)

    def disconnected(self, peer: bytes) -> None:
        self._early.pop(peer, None)
        self.sync.forget(peer)
        self.forks.forget(peer)
        self.seat_moves.knocks.waiting_at.discard(peer)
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
                self.review.take_rounds(peer, frame)
            case frames.JoinRequest():
                self.door.take_join_request(peer, frame)
            case frames.TurnAway(why):
                self.seat_moves.take_turn_away(peer, why)
            case frames.Fetch() if is_member:
                self.sync.serve(peer, frame)
            case frames.NoteFrame(raw) if is_member:
                self._take_note(read_note(raw), peer)
            case frames.RequestFrame(raw) if is_member:
                self.admission.take_seat_request(peer, raw)
            case frames.ProofFrame(proof) if is_member:
                self.log.replica.convict(proof, self.forks.suspects)
            case frames.AcceptanceFrame(raw) if is_member:
                self.log.add_acceptance(read_acceptance(raw))
            case frames.Directory():
                self.peers.offer_directory(peer, frame)

    def blame(self, peer: bytes, why: str) -> None:
        self._announcer.blame(peer, why)

    def tick(self) -> None:
        """Does what depends on the time, or is too slow to do for each frame."""
        self.sync.expire()
        self.review.update()
        self.rewinding.update()
        self._answer_for_autoplay()
        self.presence.update(is_going_on=bool(self.drop_vote.own or self.log.replica.cheats_at_table()))
        self.drop_vote.update(may_vote=not self.review.is_reading)
        self.seat_moves.update(is_behind=self.sync.is_behind)
        self.door.update()
        self.peers.update_directory()
        table_is_waiting = bool(self.presence.missing or self.hand_overs.holds_table) or self.review.is_reading
        self.idle.update(table_is_waiting=table_is_waiting or self.log.history.adapter.votes.holds_game)
        self.clock.update(table_is_waiting=table_is_waiting)
        self.admission.update(is_caught_up=not self.sync.is_behind and bool(self.peers.statuses))
        if self._context.now >= self._status_due_at:
            self._status_due_at = self._context.now + STATUS_EVERY
            self.peers.send_status()

    def step(self) -> None:
        """Signs what is due, and applies what is complete. This runs after everything that happens to the node."""
        self.rewinding.step()
        self.seat_moves.step()
        self.door.step()
        for _ in range(ROUNDS_A_STEP):
            self.moves.time_is_up = self.clock.left == 0
            self.moves.add_obvious_tax()
            if message := self.signer.sign():
                self.peers.publish(frames.MessageFrame(message.raw))
            messages = self.log.replica.complete(self.forks.may_follow)
            if not messages:
                break
            self._advance(messages)
            self.hand_overs.step()  # A node that has just become a signer may have a second request to wait for.
        else:
            self._context.outbox.request_tick()
        if not self.log.replica.is_signer:
            self.moves.clear(TableCode.AWAY)
        self.moves.save_unsigned()
        self._accept_own_ending()
        self.rewinding.refresh()
        is_asking = self.rewinding.is_asking
        self.review.refresh(may_ask=not is_asking)
        self._announcer.announce(is_paused=is_asking or self.review.is_asking_player or self.rewinding.has_agreed)

    def _accept_own_ending(self) -> None:
        """The player has seen the round that ended their game on their own fork, so the node says so by itself."""
        log = self.log
        is_full = log.chain.is_over and not log.history.game.winners
        if self._context.me in log.history.yet_to_accept() and log.stands_behind and not is_full:
            height = log.history.ending_heights()[self._context.me]
            self.peers.publish(frames.AcceptanceFrame(log.accept_head(height).raw))

    def _leave_fork(self) -> None:
        self.rewinding.cancel()
        self.moves.clear(TableCode.CHANGED)
        self.moves.wants_away.clear()

    def _check_answered(self) -> None:
        if self.must_answer or not self.log.stands_behind:
            raise TableError(TableCode.ANSWER_FIRST)

    def _answer_for_autoplay(self) -> None:
        split = self.review.split
        if not (split and self.must_answer and self._context.options.autoplay) or self.wishes.open:
            return
        if any(each.round >= split.round for each in self.log.history.transfers):
            return  # Either answer would undo a hand-over, and only a person does that.
        is_sound = split.summary.check is Check.PASSED and notices.Suspicion.LOG_FILLED not in split.suspicions
        if is_sound and not (split.summary.transfers or split.summary.seats_lost):
            self.rejoin()
        elif not split.revived and (not self._answered or self._answered.summary != split.summary):
            self._answered = split
            self.rewinding.ask()

    def _take_message(self, message: Message, source: bytes) -> None:
        body, chain = message.body, self.log.chain
        if body.game != chain.game:
            raise Malformed("a message from another game")
        if body.number > chain.height:
            self._early.setdefault(source, deque(maxlen=MAX_EARLY)).append(message)
            return
        if self.log.replica.receive(message):
            self.peers.relay(frames.MessageFrame(message.raw), body.signer, source)
            if isinstance(body, Drop):
                self.drop_vote.take_drop()
        self.rewinding.take_message(message, source)

    def _take_status(self, peer: bytes, status: frames.StatusFrame) -> None:
        """A stranger's status is a reason to fetch too, since it may be a newcomer whom this node has not heard of."""
        if self.peers.is_member(peer):
            self.peers.take_status(peer, status)
            self.shutdown.note_status(peer, status.head)
        if self.log.chain.has(status.height, status.head):
            self.forks.forget(peer)
        else:
            self.sync.fetch(peer)

    def _send_note(self, note: Note) -> None:
        self._take_note(note, self._context.me)

    def _take_note(self, note: Note, source: bytes) -> None:
        body, height = note.body, self.log.chain.height
        is_guest = body.signer not in self.log.seating.owners
        names, theirs = self.peers.names_of(body.signer), self.review.place_to_sit()[0]
        if isinstance(body, SeatAnswers) and body.signer in theirs.seating.owners:  # It may be another fork.
            is_guest, names, height = False, theirs.names_of([body.signer]), min(height, theirs.chain.height)
        if not self._notes.receive(note, source, names, height, is_guest=is_guest):
            return
        if isinstance(body, SeatsWanted):  # It may be malformed inside, and must then not be passed on.
            self.hand_overs.take_wishes(body)
        self.peers.relay(frames.NoteFrame(note.raw), body.signer, source)
        if isinstance(body, Hold) and body.number >= height:
            self.presence.hold(body.signer, body.seconds)
        elif isinstance(body, SeatAnswers) and body.signer != self._context.me:
            self.seat_moves.take_answers(body)
        elif is_guest or body.signer == self._context.me:
            return
        elif isinstance(body, Rewind):
            self.rewinding.take_request(body)
        elif isinstance(body, Signal):
            self._take_signal(body)

    def _take_signal(self, signal: Signal) -> None:
        key, outbox = signal.signer, self._context.outbox
        names = self.log.history.names_of([key])
        match signal.meaning:
            case Meaning.QUIT:
                self.presence.take_quit(key)
            case Meaning.NO_REWIND:
                if self.rewinding.take_refusal(key):
                    outbox.notify(notices.SaidNo(names, signal.meaning))
            case Meaning.YES_REWIND:
                self.rewinding.take_agreement(signal)
            case _ if key not in self.log.seating.signers:
                pass  # The rest are only for those who play to say.
            case Meaning.ARE_YOU_THERE:
                self.idle.asked()
            case Meaning.HERE:
                self.drop_vote.take_here(key)
                outbox.notify(notices.StillHere(names))
            case Meaning.NO_DROP | Meaning.NO_FINISH:
                outbox.notify(notices.SaidNo(names, signal.meaning))

    def _switch(self, height: int, rounds: Sequence[Round]) -> None:
        """Goes on with these rounds from an earlier head, or from the head. What is given up stays in the journal."""
        self.drop_vote.own = None
        self.presence.new_fork()
        self.shutdown.cancel()
        self._early.clear()
        if height < self.log.chain.height:
            self.moves.clear(TableCode.CHANGED)
            self.hand_overs.forget_all()
            self._announcer.take_back_ending()
            self.log.rewind(height)
        for messages in rounds:
            self._advance(messages)
        self.sync.start_over()

    def _advance(self, messages: Round) -> None:
        signers, first = self.log.seating.signers, messages[0].body
        if isinstance(first, Drop) and first.roster == (self._context.me,) and self.drop_vote.own:
            self.sync.trust_journal()
            self.log.replica.trust_folder()
        self.moves.settle(self.log.advance(messages))
        self.moves.follow_seats()
        self.seat.follow_log()
        self.seat_moves.follow_log()
        self.presence.new_round()
        self.drop_vote.new_round()
        if self.log.seating.signers != signers:  # Those who were dropped or let back learn of it from the status.
            self._status_due_at = self._context.now
        early, self._early = self._early, {}
        for source, waiting in early.items():
            for message in waiting:
                self._take_message(message, source)
