"""The seats that this node's own players are asking for. `hand_overs.py` is the side of those who are asked."""

from collections.abc import Callable, Sequence
from math import inf
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from p2pgame.errors import TableCode, TableError
from p2pgame.names import MAX_NAME, clean
from p2pgame.node.context import Context
from p2pgame.node.frames import JoinRequest, RejectReason
from p2pgame.node.notices import RequestEnd, SeatRequestEnded, TurnedAway
from p2pgame.record.history import History
from p2pgame_protocol.messages import HandOver
from p2pgame_protocol.notes import SeatAnswers, SeatWanted
from p2pgame_protocol.wire import MAX_SEATS, digest, pack

REPEAT = 1.0  # seconds between two notes about the same thing
SHORTEST_GAP = 0.5  # seconds between two notes, however fast the head moves
LAPSE = 60.0  # seconds after which those who are asked let a request lapse
PATIENCE = 2 * LAPSE  # seconds that the asker waits if it hears nothing. The others may be asked twice.


class Wish(NamedTuple):
    """A key wants to play a seat under a name."""

    asker: bytes
    seat: int | None  # None stands for any bot's seat.
    name: str

    @property
    def id(self) -> bytes:
        return digest("wish", pack(self))

    def seat_in(self, history: History) -> int | None:
        """Returns the seat that it is for, if that could be handed over to the asker."""
        seat = history.seating.free_seat() if self.seat is None else self.seat
        if seat is None or history.chain.is_over or not history.seating.may_hand_over(seat, self.asker):
            return None
        return seat


def wishes_in(request: JoinRequest, asker: bytes, history: History) -> list[Wish]:
    """Someone who comes to a game under way wants the seat that has their name, or else a bot's."""
    if request.seat is not None:
        return [Wish(asker, request.seat, request.names[0])]
    wishes = []
    for name in request.names:
        seat = history.seat_of(name)
        wishes.append(Wish(asker, seat, name if seat is None else history.names[seat]))
    return list(dict.fromkeys(wishes))


class OwnWish(Struct):
    height: int  # The player asked at this head, and has agreed to nothing that does not go on from it.
    head: bytes
    holder: bytes | None
    asked_at: float
    fork: bytes | None  # The other fork that it answers a summary of, or None for this node's own.
    is_new: bool  # The step in which the player asked has not yet ended.


class SeatWishes:
    """A wish is the player's latest word on a seat, on one fork. Any later answer about that fork or seat ends it."""

    def __init__(
        self,
        context: Context,
        place: Callable[[], tuple[History, bytes | None]],
        send: Callable[[Sequence[SeatWanted], int], None],
    ) -> None:
        """`place` gives the fork that seats can be asked for on now. `send` takes the wishes and that fork's height."""
        self.open: dict[Wish, OwnWish] = {}
        self._context = context
        self._place = place
        self._send = send
        self._has_news = False
        self._sent_at = -inf
        self._sent_for = b""  # The head that the last note was signed for.

    def add(self, seat: int | None, name: str, *, is_new: bool = True) -> None:
        """Raises TableError unless the seat could be handed over to this node."""
        (history, fork), wish = self._place(), Wish(self._context.me, seat, clean(name, MAX_NAME) or "?")
        if history.chain.is_over:
            raise TableError(TableCode.OVER)
        if not history.seating.has_hand_overs:
            raise TableError(TableCode.OLD_GAME)
        found = wish.seat_in(history)
        if found is None or len(self.open) >= MAX_SEATS:
            raise TableError(TableCode.NO_SEAT_TO_TAKE)
        if seat is not None:
            self.withdraw(seat)
        holder = history.seating.seats[found].key
        self.open[wish] = OwnWish(history.chain.height, history.chain.head, holder, self._context.awake, fork, is_new)
        self._has_news = True

    def withdraw(self, seat: int | None = None) -> None:
        """Takes back the wish for one seat, or all of them."""
        for wish in [wish for wish in self.open if seat in (None, wish.seat)]:
            del self.open[wish]
            self._has_news = True

    def tell_the_others_soon(self) -> None:
        self._has_news = True

    def carry_over(self, fork: bytes) -> None:
        """Keeps only the wishes that were made on this other fork, which the node is about to join.

        None of them is new there. The player has not seen who is missing on that fork, so has agreed to no drop.
        """
        self._has_news |= bool(self.open)
        kept = {wish: own for wish, own in self.open.items() if own.fork == fork}
        self.open = {wish: replace(own, fork=None, is_new=False) for wish, own in kept.items()}

    def wants(self, hand_over: HandOver) -> bool:
        """Says whether a player here still wants what a hand-over at the head would do."""
        history = self._place()[0]
        return any((wish.seat_in(history), wish.name) == (hand_over.seat, hand_over.name) for wish in self._standing())

    def take_answers(self, answers: SeatAnswers) -> None:
        """Takes the answers of someone who has a say."""
        ended = dict(answers.ended)
        for wish in [wish for wish in self.open if wish.id in ended]:
            self.end(wish, ended[wish.id], by=answers.signer)

    def end(self, wish: Wish, why: RequestEnd, by: bytes = b"") -> None:
        if self.open.pop(wish, None) is None:
            return
        self._has_news = True
        if wish.seat is None and why is RequestEnd.REFUSED:
            self._context.outbox.notify(TurnedAway(RejectReason.DENIED))
        else:
            names = self._place()[0].names_of([by] if why is RequestEnd.REFUSED else [])
            self._context.outbox.notify(SeatRequestEnded(wish.name, why, names, is_own=True))

    def follow_log(self) -> None:
        """Drops the wishes that this node's log has granted, and ends those that no longer can be."""
        history, fork = self._place()
        for wish, own in self._standing().items():
            seat = wish.seat_in(history)
            if _is_granted(wish, own, history):
                if fork is None:
                    del self.open[wish]
            elif seat is None or history.seating.seats[seat].key != own.holder:
                self.end(wish, RequestEnd.TAKEN)
            elif wish.seat is None and (named := history.seat_of(wish.name)) is not None:
                self._ask_for_named_seat(wish, named)

    def _ask_for_named_seat(self, wish: Wish, seat: int) -> None:
        """Someone who asked for a bot's seat turns out to have one already, now that more of the log has come."""
        history = self._place()[0]
        named = Wish(wish.asker, seat, history.names[seat])
        if named.seat_in(history) is not None:
            self.open[named] = replace(self.open.pop(wish), holder=history.seating.seats[seat].key, is_new=False)
            self._has_news = True

    def step(self) -> None:
        """Ends the wishes that no longer stand, and tells the others of the rest when that is due."""
        if not (self.open or self._has_news):
            return
        self.follow_log()
        standing, now = self._standing(), self._context.now
        for wish, own in list(self.open.items()):
            if wish not in standing or self._context.awake > own.asked_at + PATIENCE:
                self.end(wish, RequestEnd.LAPSED)
        gap = REPEAT if self._sent_for == self._place()[0].chain.head else SHORTEST_GAP
        if self._has_news or now >= self._sent_at + gap:
            self._tell_the_others()
        for own in self.open.values():
            own.is_new = False

    def _standing(self) -> dict[Wish, OwnWish]:
        history, fork = self._place()
        return {
            wish: own for wish, own in self.open.items() if own.fork == fork and history.chain.has(own.height, own.head)
        }

    def _tell_the_others(self) -> None:
        history, identity = self._place()[0], self._context.identity
        chain, wanted = history.chain, []
        for wish in self.open:
            if (seat := wish.seat_in(history)) is not None:
                signed = identity.seal("hand-over", HandOver(identity.key, chain.game, chain.head, seat, wish.name))
                wanted.append(SeatWanted(signed.raw, is_any_bots=wish.seat is None))
        self._sent_at, self._sent_for, self._has_news = self._context.now, chain.head, False
        self._send(wanted, chain.height)


def _is_granted(wish: Wish, own: OwnWish, history: History) -> bool:
    transfers = [each for each in history.transfers if each.round >= own.height and each.receiver == wish.asker]
    if wish.seat is None:
        return any(each.giver is None and history.seating.seats[each.seat].name == wish.name for each in transfers)
    return any(each.seat == wish.seat for each in transfers)
