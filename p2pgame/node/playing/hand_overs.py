"""Agreeing that a seat goes to another computer. The answers are collected outside the log, as those for a drop are.

The seat changes hands in a round in which every signer carries the asker's hand-over. A node carries it only on its
own player's yes. The others' answers only tell it when such a round is worth beginning.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from math import inf
from typing import NamedTuple

from msgspec import Struct, field

from p2pgame.errors import TableCode, TableError
from p2pgame.names import MAX_NAME, Names, clean
from p2pgame.node import limits
from p2pgame.node.context import Context
from p2pgame.node.notices import JoinRequested, RequestEnd, SeatAsked, SeatRequestEnded
from p2pgame.node.playing.admission import Admission
from p2pgame.node.playing.drop_vote import DropVote, OwnVote
from p2pgame.node.playing.log import Log
from p2pgame.node.playing.peers import Peers
from p2pgame.node.playing.seat_wishes import LAPSE, REPEAT, SeatWishes, Wish
from p2pgame.record.history import History
from p2pgame_protocol.keys import Signed
from p2pgame_protocol.messages import HandOver, hand_over_in, read_hand_over
from p2pgame_protocol.notes import MAX_ANSWERS, SeatAnswers, SeatsWanted

LIFETIME = 6.0  # seconds after which a request, a yes or a no that was not repeated is forgotten
SEATING_TIME = 3.0  # seconds for which a yes that no person gave holds the table, once every signer has agreed


class SeatRequest(Struct):
    holder: bytes | None
    heard_at: float
    asked_at: float  # When the question was last put, by the time awake. The request lapses a minute later.
    signed: Signed[HandOver] | None = None  # Someone who is still at the door has signed nothing.
    question: SeatAsked | None = None  # There is none if this node has no say.
    answered: SeatAsked | None = None  # The question that the player here has said yes to.
    is_by_hand: bool = False  # A person gave that yes.
    holds_until: float | None = None  # The table waits until then for any other yes, once all have agreed.
    vote: OwnVote | None = None  # The vote to drop the holder that the yes has cast.
    agreed_at: dict[bytes, float] = field(default_factory=dict)  # When each of the others last said yes.


class Ending(NamedTuple):
    why: RequestEnd
    at: float
    is_news: bool  # It ended on this node's word, which the others must be told.


class StandInsWait(NamedTuple):
    """Stand-ins wait for the player's answer only once in a turn, however many requests there are."""

    turn: int
    until: float  # By the time awake.


class HandOvers:
    def __init__(
        self,
        context: Context,
        log: Log,
        *,
        peers: Peers,
        wishes: SeatWishes,
        admission: Admission,
        drop_vote: DropVote,
        send_answers: Callable[[list[bytes], list[tuple[bytes, RequestEnd]]], None],
    ) -> None:
        self._context = context
        self._log = log
        self._peers = peers
        self._wishes = wishes
        self._admission = admission
        self._drop_vote = drop_vote
        self._send_answers = send_answers
        self._requests: dict[Wish, SeatRequest] = {}
        self._ended: dict[Wish, Ending] = {}
        self._allowances: defaultdict[bytes, limits.TokenBucket] = defaultdict(limits.seat_requests)
        self._unasked_holds = limits.unasked_holds()
        self._stand_ins_wait = StandInsWait(turn=-1, until=0.0)
        self._sent: object = [], []
        self._sent_at = -inf

    # How things stand.

    def questions(self) -> list[SeatAsked]:
        """Returns the requests that wait for an answer from a player here."""
        return [each.question for each in self._requests.values() if each.question and not each.answered]

    def askers(self) -> set[bytes]:
        return {wish.asker for wish in self._requests}

    def agreed(self) -> list[SeatAsked]:
        return [each.answered for each in self._requests.values() if each.answered]

    def waits_for(self) -> Names:
        """Returns those who have yet to answer a request that this node has agreed to."""
        awaited = [key for each in self._requests.values() if each.answered for key in self._awaited(each)]
        return self._log.history.names_of(awaited)

    @property
    def holds_table(self) -> bool:
        """Says whether this node waits for a hand-over, and begins no other round.

        A yes that no person gave waits only briefly and seldom. Otherwise anyone could stop an open table by asking.
        """
        agreed = [each for each in self._requests.values() if each.answered]
        now = self._context.now
        return any(each.is_by_hand or now < (each.holds_until or 0) for each in agreed)

    @property
    def holds_stand_ins(self) -> bool:
        return self._is_asked_for_absent_seat() and self._context.awake < self._stand_ins_wait.until

    def _is_asked_for_absent_seat(self) -> bool:
        """Says whether the player here is deciding on a member's request for a seat that a stand-in would play on."""
        waiting = [each for each in self._requests.values() if each.signed and each.question and not each.answered]
        return any(each.holder in self._log.history.absent for each in waiting)

    def is_agreed(self, asker: bytes) -> bool:
        return any(wish.asker == asker and each.answered for wish, each in self._requests.items())

    def why_ended(self, asker: bytes) -> RequestEnd | None:
        """Says why a key has no request left, or returns None while it has one."""
        if any(wish.asker == asker for wish in self._requests):
            return None
        return next((each.why for wish, each in self._ended.items() if wish.asker == asker), RequestEnd.LAPSED)

    def has_say(self, key: bytes) -> bool:
        """The signers decide. If they are all gone, any other computer that has had a seat may go on alone."""
        seating = self._log.seating
        if key in self._log.replica.convictions:
            return False
        return key in seating.signers or (seating.may_go_on_alone(key) and self._drop_vote.are_all_gone())

    def to_carry(self) -> bytes | None:
        """Returns a hand-over that this node has agreed to, if another signer carries it or all have agreed."""
        agreed = {wish: each for wish, each in sorted(self._requests.items(), key=_by_id) if each.answered}
        if not agreed:
            return None
        for _, body in self._log.replica.pool.answers.values():
            signed = hand_over_in(body)
            if signed and any(self._is_carried(signed.body, wish, each) for wish, each in agreed.items()):
                return signed.raw
        for wish, each in agreed.items():
            if each.signed and self._is_carried(each.signed.body, wish, each) and not self._awaited(each):
                return each.signed.raw
        return None

    # What players answer.

    def agree(self, question_id: bytes) -> None:
        """Says yes. For a seat that is played here, only `give` does."""
        request = self._find(question_id)[1]
        if request.question and request.question.is_yours:
            raise TableError(TableCode.NAME_THE_SEAT)
        self._agree(request)

    def give(self, seat: int, question_id: bytes | None) -> None:
        """Agrees to hand over a seat that is played here. Without an id, there must be just one request for it."""
        asked = [each.id for each in self.questions() if each.seat == seat and each.is_yours]
        if not asked:
            raise TableError(TableCode.NOBODY_ASKS)
        if question_id not in asked and (question_id or len(asked) > 1):
            raise TableError(TableCode.CHANGED)
        self._agree(self._find(question_id or asked[0])[1])

    def refuse(self, question_id: bytes) -> None:
        """Says no, also after a yes. That ends the request for everyone."""
        self._end(self._find(question_id)[0], RequestEnd.REFUSED, by=self._context.me)
        self._stand_ins_wait = self._stand_ins_wait._replace(until=0.0)

    # What the network brings.

    def take_knock(self, asker: bytes, wishes: Iterable[Wish]) -> None:
        """Takes the wishes of someone at the door, so that one answer both lets them in and gives them the seat."""
        self._replace_wishes(asker, dict.fromkeys(wishes))

    def take_wishes(self, note: SeatsWanted) -> None:
        """Takes all that a member is asking for. Raises Malformed if a hand-over is not soundly signed."""
        wishes: dict[Wish, Signed[HandOver] | None] = {}
        for each in note.seats:
            signed = read_hand_over(each.hand_over)
            if signed.body.signer == note.signer:
                wishes[Wish(note.signer, None if each.is_any_bots else signed.body.seat, signed.body.name)] = signed
        for wish in wishes.keys() - self._requests.keys() - self._ended.keys():
            is_new_request = note.signer != self._context.me and wish.seat_in(self._log.history) is not None
            if is_new_request and not self._allowances[note.signer].spend(self._context.now):
                self._ended[wish] = Ending(RequestEnd.LAPSED, self._context.now, is_news=True)
        self._replace_wishes(note.signer, wishes)

    def take_answers(self, answers: SeatAnswers) -> None:
        key = answers.signer
        if not self.has_say(key):
            return
        for wish, request in list(self._requests.items()):
            request.agreed_at.pop(key, None)
            if why := dict(answers.ended).get(wish.id):
                self._end(wish, why, by=key, is_news=False)
            elif wish.id in answers.agreed:
                request.agreed_at[key] = self._context.now

    def follow_log(self) -> None:
        """Call this whenever the head has moved. A request is for a seat as it was held when it was made."""
        history = self._log.history
        made = [each for each in history.transfers[-1:] if each.round == history.chain.height - 1]
        for wish, request in list(self._requests.items()):
            seat = wish.seat_in(history)
            is_granted = any(each.receiver == wish.asker and _is_for(wish, each.seat, history) for each in made)
            if is_granted:
                del self._requests[wish]
                self._ended[wish] = Ending(RequestEnd.TAKEN, self._context.now, is_news=False)
            elif seat is None or history.seating.seats[seat].key != request.holder:
                self._end(wish, RequestEnd.TAKEN, is_news=False)

    def forget_all(self) -> None:
        """No answer carries over to another fork."""
        for wish in list(self._requests):
            self._end(wish, RequestEnd.LAPSED)

    def update(self) -> None:
        """Lets requests lapse."""
        now, awake = self._context.now, self._context.awake
        self._ended = {wish: each for wish, each in self._ended.items() if now < each.at + LIFETIME / 2}
        for key in [key for key in self._allowances if not self._peers.is_member(key)]:
            del self._allowances[key]
        for wish, request in list(self._requests.items()):
            if request.signed is None and wish.asker in self._context.links:
                request.heard_at = now
            if not (self._peers.is_member(wish.asker) or request.answered):  # Nothing waits for someone at the door.
                request.asked_at = awake
            if now > request.heard_at + LIFETIME:
                self._end(wish, RequestEnd.WITHDRAWN, is_news=False)
            elif awake > request.asked_at + LAPSE:
                self._end(wish, RequestEnd.LAPSED)

    def step(self) -> None:
        """Keeps every question true, and tells the others of this node's answers. Call this before signing."""
        for wish, request in list(self._requests.items()):
            self._refresh(wish, request)
        turn = self._log.history.game.turn
        if self._is_asked_for_absent_seat() and self._stand_ins_wait.turn != turn:
            self._stand_ins_wait = StandInsWait(turn, self._context.awake + LAPSE)
        by_hand_first = sorted(self._requests.items(), key=lambda item: not item[1].is_by_hand)
        agreed = [wish.id for wish, request in by_hand_first if request.answered][:MAX_ANSWERS]
        ended = [(wish.id, each.why) for wish, each in self._ended.items() if each.is_news][-MAX_ANSWERS:]
        said = agreed, [entry for entry in ended if entry[1] is not RequestEnd.LAPSED]
        if said != self._sent or ((agreed or ended) and self._context.now >= self._sent_at + REPEAT):
            self._sent, self._sent_at = said, self._context.now
            self._send_answers(agreed, ended)

    def _replace_wishes(self, asker: bytes, wishes: Mapping[Wish, Signed[HandOver] | None]) -> None:
        """A key's latest word names all that it wants, so it never has more requests than one frame holds."""
        for wish in [wish for wish in self._requests if wish.asker == asker and wish not in wishes]:
            self._end(wish, RequestEnd.WITHDRAWN, is_news=False)
        for wish in [wish for wish in self._ended if wish.asker == asker and wish not in wishes]:
            del self._ended[wish]  # The asker knows, so whatever it asks from now on is a new request.
        for wish, signed in wishes.items():
            seat = wish.seat_in(self._log.history)
            if wish in self._ended or seat is None:
                continue
            new = SeatRequest(self._log.seating.seats[seat].key, self._context.now, self._context.awake)
            request = self._requests.setdefault(wish, new)
            request.signed, request.heard_at = signed, self._context.now
            self._refresh(wish, request)

    def _refresh(self, wish: Wish, request: SeatRequest) -> None:
        """Keeps the question true. A yes holds only for as long as what it was given for covers the question."""
        before, question = request.question, self._question(wish, request)
        if not self._log.replica.convictions.keys().isdisjoint([wish.asker, request.holder]):
            self._end(wish, RequestEnd.LAPSED)
            return
        if question and question.plan and wish.asker in question.plan.keys:  # It is this node that is cut off.
            self._end(wish, RequestEnd.WITHDRAWN, is_news=False)
            return
        if before and question and before.is_holder_gone and not question.is_holder_gone:
            self._end(wish, RequestEnd.RETURNED)
            return
        if request.answered and not (question and self._still_agrees(wish, request, question)):
            request.answered = request.holds_until = None
            request.asked_at = self._context.awake
        request.question = question
        if question is None:
            return
        if not request.answered and self._needs_no_answer(wish, request, question):
            request.answered, request.is_by_hand = question, question.is_own
        if not request.answered and (before is None or before.id != question.id):
            self._context.outbox.notify(JoinRequested(question.applicant) if question.is_only_for_a_bot else question)
        if not request.answered or self._awaited(request):
            return
        if request.signed and not request.is_by_hand and request.holds_until is None:
            now = self._context.now
            request.holds_until = now + SEATING_TIME if self._unasked_holds.spend(now) else now
        if question.plan and not self._drop_vote.has_voted_for(question.plan):
            self._drop_vote.vote(question.plan)
            request.vote = self._drop_vote.own

    def _question(self, wish: Wish, request: SeatRequest) -> SeatAsked | None:
        history, me, holder = self._log.history, self._context.me, request.holder
        seat = wish.seat_in(history)
        if seat is None or not self.has_say(me) or not self._log.stands_behind:
            return None
        plan = self._drop_vote.plan_without(holder)
        is_absent = holder != me and holder in history.absent and not self._admission.is_coming_back(holder)
        seats = [other for other in history.seating.seats_of(wish.asker) if history.adapter.in_game(other)]
        link = None if wish.asker in history.seating.owners else self._context.links.get(wish.asker)
        return SeatAsked(
            seat=seat,
            player=history.names[seat],
            name=clean(wish.name, MAX_NAME) or "?",
            asker=wish.asker,
            request=wish.id,
            keyboard=tuple(history.names[other] for other in seats),
            code=link.code if link else None,
            is_bots=holder is None,
            is_yours=holder == me,
            is_own=wish.asker == me,
            is_holder_gone=is_absent or (plan is not None and holder in plan.keys),
            plan=plan,
        )

    def _still_agrees(self, wish: Wish, request: SeatRequest, question: SeatAsked) -> bool:
        """A yes that no person gave holds only while the node would give it again."""
        is_covered = request.answered is not None and request.answered.covers(question)
        return is_covered and (request.is_by_hand or self._needs_no_answer(wish, request, question))

    def _needs_no_answer(self, wish: Wish, request: SeatRequest, question: SeatAsked) -> bool:
        if question.is_own:  # Asking is a yes. It covers only a drop that was due then, and that makes no draw again.
            own, plan = self._wishes.open.get(wish), question.plan
            return own is not None and (plan is None or (own.is_new and not plan.withholding))
        if question.is_yours:
            return False
        if question.is_bots and self._log.genesis.setup.is_open and not question.keyboard and not question.plan:
            return True
        return bool(self._context.options.autoplay and request.agreed_at)  # It goes along with any other player.

    def _awaited(self, request: SeatRequest) -> set[bytes]:
        """Returns the other signers who have not said yes, less those who are to be dropped."""
        plan, now = request.question and request.question.plan, self._context.now
        agreed = {key for key, at in request.agreed_at.items() if now <= at + LIFETIME}
        return set(filter(self.has_say, self._log.other_signers)) - agreed - (plan.keys if plan else frozenset())

    def _is_carried(self, hand_over: HandOver, wish: Wish, request: SeatRequest) -> bool:
        """Says whether a hand-over is the one that was agreed to, and could be made in the next round."""
        history = self._log.history
        is_wished = (hand_over.signer, hand_over.seat, hand_over.name) == (wish.asker, wish.seat_in(history), wish.name)
        if not (is_wished and history.chain.allows(hand_over) and request.answered):
            return False
        if not self._log.replica.convictions.keys().isdisjoint([wish.asker, request.holder]):
            return False
        question = self._question(wish, request)  # Frames may have changed it since the last tick.
        is_same_holder = question is not None and question.is_holder_gone == request.answered.is_holder_gone
        return is_same_holder and question is not None and question.plan is None

    def _agree(self, request: SeatRequest) -> None:
        request.answered, request.is_by_hand = request.question, True

    def _find(self, question_id: bytes) -> tuple[Wish, SeatRequest]:
        for wish, request in self._requests.items():
            if question_id in [each.id for each in (request.question, request.answered) if each]:
                return wish, request
        raise TableError(TableCode.CHANGED)

    def _end(self, wish: Wish, why: RequestEnd, *, by: bytes = b"", is_news: bool = True) -> None:
        """`is_news` says that the request ends on this node's word, which the others must be told."""
        request = self._requests.pop(wish)
        if why is not RequestEnd.WITHDRAWN:
            self._ended[wish] = Ending(why, self._context.now, is_news and request.question is not None)
        if request.vote is self._drop_vote.own:
            self._drop_vote.own = None
        if wish.asker == self._context.me:
            if why is not RequestEnd.WITHDRAWN:
                self._wishes.end(wish, why, by)
        elif request.question and not request.question.is_bots:
            names = self._log.history.names_of([by] if why is RequestEnd.REFUSED else [])
            self._context.outbox.notify(SeatRequestEnded(request.question.name, why, names, is_own=False))


def _by_id(item: tuple[Wish, SeatRequest]) -> bytes:
    """Every signer must pick the same request among several."""
    return item[0].id


def _is_for(wish: Wish, seat: int, history: History) -> bool:
    return wish.seat == seat or (wish.seat is None and history.seating.seats[seat].name == wish.name)
