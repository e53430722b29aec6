"""What the players here can do about seats: ask for one, give one up, and offer one to whoever will take over."""

from collections.abc import Callable
from contextlib import suppress

from msgspec import Struct

from p2pgame.errors import TableCode, TableError
from p2pgame.node.context import Context
from p2pgame.node.frames import JoinRequest, ListedSeat, RejectReason, SeatUse
from p2pgame.node.notices import RequestEnd, SeatRequestEnded, SeatRequestsChanged, TurnedAway
from p2pgame.node.playing.hand_overs import HandOvers
from p2pgame.node.playing.knocks import Knocks
from p2pgame.node.playing.log import Log
from p2pgame.node.playing.peers import Peers
from p2pgame.node.playing.presence import Presence
from p2pgame.node.playing.review import Review
from p2pgame.node.playing.seat_wishes import PATIENCE, SeatWishes, wishes_in
from p2pgame_protocol.notes import SeatAnswers

PEER_WAIT = 3.0  # seconds that a player's computer waits for another, before it asks for the seat that was picked
ENDING_WAIT = 15.0  # seconds in which a visitor who has found an unconfirmed ending may yet find those who play on


class _Arrival(Struct):
    """What the players came for. It is kept until the node has caught up."""

    request: JoinRequest
    since: float  # By the time awake.
    refusals: dict[bytes, SeatAnswers] = {}  # Who has a say is known only once the node has caught up.


class SeatMoves:
    def __init__(
        self,
        context: Context,
        log: Log,
        *,
        peers: Peers,
        presence: Presence,
        wishes: SeatWishes,
        hand_overs: HandOvers,
        review: Review,
        leave_fork: Callable[[], None],
    ) -> None:
        """`leave_fork` gives up whatever the players had begun on this node's own fork."""
        self._arrival: _Arrival | None = None
        self.knocks = Knocks(context, log, peers, wishes)
        self._context = context
        self._log = log
        self._peers = peers
        self._presence = presence
        self._wishes = wishes
        self._hand_overs = hand_overs
        self._review = review
        self._leave_fork = leave_fork
        self._announced: tuple[object, ...] = ()

    def asking_for(self) -> tuple[str, ...]:
        """Returns the names under which the players here are asking for seats."""
        return self._arrival.request.names if self._arrival else tuple(wish.name for wish in self._wishes.open)

    def listed(self) -> tuple[ListedSeat, ...]:
        """Returns the seats that someone who finds this table could ask for."""
        history = self._log.history
        if history.chain.is_over or not history.seating.has_hand_overs:
            return ()
        closed = {seat for key in history.seating.closed for seat in history.seating.seats_of(key)}
        seats = [seat for seat in history.game.in_game() if seat not in closed]
        return tuple(ListedSeat(seat, history.names[seat], self._use_of(seat)) for seat in seats)

    def sit_when_caught_up(self, request: JoinRequest) -> None:
        self._arrival = _Arrival(request, self._context.awake)

    def sit(self, seat: int | None, name: str | None, split_id: bytes | None) -> None:
        log, me = self._log, self._context.me
        if seat is not None and seat not in range(len(log.seating.seats)):
            raise TableError(TableCode.NO_SEAT_TO_TAKE)
        if self._review.is_asking_player:
            lost = self._lost_seats(split_id)
            if seat is None or seat not in lost:
                raise TableError(TableCode.ANSWER_FIRST)
            self._wishes.add(seat, name or log.history.people[seat])
            self._leave_fork()
            self._review.decide_on(seat, wants_it=True)
        elif split_id is not None:
            raise TableError(TableCode.CHANGED)
        elif not log.stands_behind:
            raise TableError(TableCode.ANSWER_FIRST)
        elif log.is_playing(log.seating) and me not in log.seating.signers:
            raise TableError(TableCode.AWAY)
        else:
            self._wishes.add(seat, name or self._usual_name(seat))
            self.knocks.waiting_at.clear()  # The earlier knocks may have been for another seat.
            self._end_arrival()

    def give(self, seat: int, question_id: bytes | None) -> None:
        """An id says what is answered. Without one it is the summary that the player is asked about, or a request."""
        split = self._review.split
        is_for_summary = self._review.is_asking_player
        if question_id is not None:
            is_for_summary = split is not None and split.id == question_id
        if not is_for_summary:
            self._hand_overs.give(seat, question_id)
            return
        if seat not in self._lost_seats(question_id):
            raise TableError(TableCode.NOBODY_ASKS)
        self._end_arrival()
        self._wishes.withdraw(seat)
        self._leave_fork()
        self._review.decide_on(seat, wants_it=False)

    def withdraw(self) -> None:
        """Ends all asking. Call this on any answer that takes the place of `sit`."""
        self._end_arrival()
        self._wishes.withdraw()

    def stop_asking(self) -> None:
        if not self.asking_for():
            raise TableError(TableCode.NOTHING_TO_ANSWER)
        self.withdraw()

    def offer(self, seat: int, *, is_offered: bool) -> None:
        history = self._log.history
        if not history.seating.has_hand_overs:
            raise TableError(TableCode.OLD_GAME)
        if seat not in history.seating.seats_of(self._context.me) or not history.adapter.in_game(seat):
            raise TableError(TableCode.NOT_SEATED)
        if is_offered:
            self._peers.offered.add(seat)
        else:
            self._peers.offered.discard(seat)
        self._peers.send_status()

    def follow_log(self) -> None:
        """Call this whenever the head has moved."""
        self._peers.offered.intersection_update(self._log.seating.seats_of(self._context.me))
        self._wishes.follow_log()
        self._hand_overs.follow_log()

    def update(self, *, is_behind: bool) -> None:
        split = self._review.split
        if split and split.advised and split.summary.seats_lost:  # The answers to that summary say what is wanted.
            self._end_arrival()
        if self._arrival:
            self._follow_up(self._arrival, is_behind=is_behind)
        self.knocks.update(self._arrival.request if self._arrival else None)
        self._hand_overs.update()
        self._announce_changes()

    def _follow_up(self, arrival: _Arrival, *, is_behind: bool) -> None:
        """Turns what the players came for into wishes. They have not seen the table yet, so that agrees to no drop."""
        log, me, waited = self._log, self._context.me, self._context.awake - arrival.since
        request = arrival.request
        is_owner = me in log.seating.owners
        is_alone = not any(map(self._peers.is_on_my_fork, log.seating.owners))
        awaits_peer = is_alone and not (is_owner and waited > PEER_WAIT)
        is_absent = log.is_playing(log.seating) and me not in log.seating.signers
        awaits_own_seat = is_absent or self._review.is_reading or not log.stands_behind
        may_go_back = log.chain.is_over and bool(log.history.standing.unconfirmed) and waited < ENDING_WAIT
        if not (is_behind or awaits_peer or awaits_own_seat or may_go_back):
            self._end_arrival()
            wishes = wishes_in(request, me, log.history)
            for wish in wishes:
                with suppress(TableError):  # This node may have that seat by now, or it may have gone out.
                    self._wishes.add(wish.seat, wish.name, is_new=False)
            if not (self._wishes.open or any(wish.seat in log.seating.seats_of(me) for wish in wishes)):
                self._context.outbox.notify(TurnedAway(RejectReason.STARTED))
            for answers in arrival.refusals.values():
                self._end_refused(answers)
        elif is_owner and waited > PATIENCE:
            self._end_arrival()
            self._context.outbox.notify(SeatRequestEnded(request.names[0], RequestEnd.LAPSED, (), is_own=True))

    def take_answers(self, answers: SeatAnswers) -> None:
        self._hand_overs.take_answers(answers)
        if self._arrival and any(why is RequestEnd.REFUSED for _wish, why in answers.ended):
            self._arrival.refusals[answers.signer] = answers
        self._end_refused(answers)

    def _end_refused(self, answers: SeatAnswers) -> None:
        """Only someone who has a say on the fork where the players here are asking can end their requests."""
        if self._has_say(answers.signer):
            self._wishes.take_answers(answers)

    def _has_say(self, key: bytes) -> bool:
        history, other_fork = self._review.place_to_sit()
        if not other_fork:
            return self._hand_overs.has_say(key)
        convicted = self._log.replica.convictions.keys()
        if key in convicted:
            return False
        signers = set(history.seating.signers) - convicted
        are_all_gone = self._peers.statuses.keys().isdisjoint(signers)
        return key in signers or (are_all_gone and history.seating.may_go_on_alone(key))

    def take_turn_away(self, peer: bytes, why: RejectReason) -> None:
        """Ends the asking if this answers a knock. A door that is only busy is tried again.

        While a signer has let this node in, only those who have a say are heeded.
        """
        if peer not in self.knocks.waiting_at or why is RejectReason.BUSY:
            return
        is_inside = not self._peers.statuses.keys().isdisjoint(self._log.seating.signers)
        if is_inside and not self._hand_overs.has_say(peer):
            return
        if self._arrival:
            self._end_arrival()
            self._context.outbox.notify(TurnedAway(why))
        for wish in list(self._wishes.open):
            self._wishes.end(wish, RequestEnd.REFUSED if why is RejectReason.DENIED else RequestEnd.TAKEN, by=peer)

    def _announce_changes(self) -> None:
        hand_overs = self._hand_overs
        parts = self.asking_for(), hand_overs.questions(), hand_overs.agreed(), hand_overs.waits_for()
        state = (*parts, self._peers.offered_seats())
        before, self._announced = self._announced, state if any(state) else ()
        if self._announced != before:
            self._context.outbox.notify(SeatRequestsChanged())

    def step(self) -> None:
        self._wishes.step()
        self._hand_overs.step()

    def _end_arrival(self) -> None:
        """The others hold a knock open until a note says what is wanted now, even if that is nothing."""
        if self._arrival:
            self._arrival = None
            self._wishes.tell_the_others_soon()

    def _lost_seats(self, split_id: bytes | None) -> set[int]:
        split = self._review.split
        if split is None or split_id not in (None, split.id):
            raise TableError(TableCode.CHANGED)
        return {each.seat for each in split.summary.seats_lost}

    def _usual_name(self, seat: int | None) -> str:
        """A person's seat keeps its name. A bot's is taken under the name of whoever is here without a seat."""
        history, me = self._log.history, self._context.me
        if seat is not None and history.seating.seats[seat].key:
            return history.names[seat]
        out = [history.people[own] for own in history.seating.seats_of(me) if not history.adapter.in_game(own)]
        names = [name for name in out if history.seat_of(name) is None]
        if not history.seating.seats_of(me):
            names = list(self._peers.names_of(me))
        if not names:
            raise TableError(TableCode.NO_SEAT_TO_TAKE)
        return names[0]

    def _use_of(self, seat: int) -> SeatUse:
        key = self._log.seating.seats[seat].key
        if key is None:
            return SeatUse.BOT
        if key not in self._log.seating.signers or self._presence.is_gone(key):
            return SeatUse.WITHOUT_PLAYER
        return SeatUse.OFFERED if seat in self._peers.offered_seats() else SeatUse.PLAYED
