"""Who signs, who is away, and who may come to the table."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from enum import StrEnum
from typing import NamedTuple

from p2pgame_protocol.charter import Seat
from p2pgame_protocol.messages import Request
from p2pgame_protocol.wire import pack

MAX_CHANGES = 1000  # returns and welcomes by one key, so that nobody can fill the log with them


class Change(StrEnum):
    DROPPED = "dropped"
    CLOSED = "closed"
    REDRAWN = "redrawn"  # the draw is redone without them
    LEFT = "left"
    RETURNED = "returned"
    WELCOMED = "welcomed"  # they consent to a newcomer
    SEATED = "seated"


class SeatChange(NamedTuple):
    change: Change
    key: bytes


class Seating:
    def __init__(self, game: bytes, seats: Sequence[Seat], in_game: Callable[[int], bool]) -> None:
        self.seats = list(seats)
        self.signers = self.owners = _keys_of(seats)  # both in seat order
        self.away: dict[bytes, bytes] = {}  # key: the ticket for coming back
        self.closed: set[bytes] = set()
        self.welcomes: dict[bytes, bytes] = {}  # signer: the newcomer that they consent to
        self.changes: Counter[bytes] = Counter()
        self._game = game
        self._in_game = in_game
        self._changed()

    def in_order(self, keys: Iterable[bytes]) -> tuple[bytes, ...]:
        wanted = set(keys)
        return tuple(key for key in self.owners if key in wanted)

    def seats_of(self, key: bytes) -> list[int]:
        return list(self._seats_of.get(key, ()))

    def plays(self, key: bytes) -> bool:
        return any(map(self._in_game, self.seats_of(key)))

    def absent(self) -> tuple[bytes, ...]:
        """Returns the owners who are in the game and do not sign."""
        if len(self.signers) == len(self.owners):
            return ()
        return tuple(key for key in self.owners if key not in self.signers and self.plays(key))

    def is_automatic(self, seat: int) -> bool:
        """Whether a bot or a stand-in decides for the seat."""
        return seat in self.automatic_seats

    def free_seat(self) -> int | None:
        """The first seat in the game that has always been a bot's."""
        return next((index for index, seat in enumerate(self.seats) if seat.bot and self._in_game(index)), None)

    def ticket(self, key: bytes) -> bytes | None:
        """What the key's request must name, if it has a seat to ask for."""
        if key in self.away:
            return self.away[key] if self.plays(key) and self.changes[key] < MAX_CHANGES else None
        return self._game if key not in self.owners and self.free_seat() is not None else None

    def would_act_on(self, request: Request, carrier: bytes) -> bool:
        if request.game != self._game or request.ticket != self.ticket(request.signer):
            return False
        if request.signer in self.away:
            return True
        is_news = self.welcomes.get(carrier) != request.signer or self._all_welcome(request.signer)
        return is_news and self.changes[carrier] < MAX_CHANGES

    def ask(self, request: Request, carrier: bytes) -> list[SeatChange]:
        """An owner comes back on anyone's word. A newcomer needs every signer's."""
        if not self.would_act_on(request, carrier):
            return []
        key = request.signer
        if self.away.pop(key, None):
            self.changes[key] += 1
            return self._sit(key, Change.RETURNED)
        self.changes[carrier] += 1
        self.welcomes[carrier] = key
        if self._all_welcome(key) and (seat := self.free_seat()) is not None:
            self.seats[seat] = Seat(request.name, key, None)
            self.owners = _keys_of(self.seats)
            self.welcomes.clear()
            return self._sit(key, Change.SEATED)
        self._changed()
        return [SeatChange(Change.WELCOMED, carrier)]

    def may_leave(self, key: bytes) -> bool:
        return key in self.signers and len(self.signers) > 1

    def leave(self, key: bytes, ticket: bytes) -> list[SeatChange]:
        if not self.may_leave(key):
            return []
        self.away[key] = ticket
        self._sign_on(set(self.signers) - {key})
        return [SeatChange(Change.LEFT, key)]

    def allows_drop(self, roster: tuple[bytes, ...], closed: tuple[bytes, ...]) -> bool:
        """A drop must change who signs.

        An absent owner may be on its roster, so that the signers cannot trap them by vanishing.
        """
        dropped = set(self.signers) - set(roster)
        return (
            roster != self.signers
            and roster == self.in_order(key for key in roster if key in self.signers or key in self.away)
            and closed == self.in_order(dropped.intersection(closed))
        )

    def drop(self, roster: tuple[bytes, ...], closed: tuple[bytes, ...], ticket: bytes) -> list[SeatChange]:
        changes = [SeatChange(Change.RETURNED, key) for key in roster if self.away.pop(key, None)]
        for key in self.signers:
            if key in closed:
                self.closed.add(key)
                changes.append(SeatChange(Change.CLOSED, key))
            elif key not in roster:
                self.away[key] = ticket
                changes.append(SeatChange(Change.DROPPED, key))
        self._sign_on(roster)
        return changes

    def retire(self) -> None:
        """Signers who are out of the game stop signing, unless nobody would be left."""
        if all(map(self._in_game, self._signers_seats)):
            return
        staying = tuple(filter(self.plays, self.signers))
        if staying and staying != self.signers:
            self._sign_on(staying)

    def _all_welcome(self, newcomer: bytes) -> bool:
        return all(self.welcomes.get(signer) == newcomer for signer in self.signers)

    def _sit(self, key: bytes, change: Change) -> list[SeatChange]:
        self._sign_on([*self.signers, key])
        return [SeatChange(change, key)]

    def _sign_on(self, keys: Iterable[bytes]) -> None:
        self.signers = self.in_order(keys)
        self._changed()

    def _changed(self) -> None:
        standing = [
            (key in self.signers, self.away.get(key), key in self.closed, self.welcomes.get(key), self.changes[key])
            for key in self.owners
        ]
        self.encoded = pack((self.seats, standing))
        self._seats_of = {
            key: [index for index, seat in enumerate(self.seats) if seat.key == key] for key in self.owners
        }
        self._signers_seats = [seat for key in self.signers for seat in self._seats_of[key]]
        self.automatic_seats = [seat for seat in range(len(self.seats)) if seat not in self._signers_seats]


def _keys_of(seats: Iterable[Seat]) -> tuple[bytes, ...]:
    return tuple(dict.fromkeys(seat.key for seat in seats if seat.key))
