"""One fork of a game as players see it: the state, the names, and all that has happened."""

from collections import Counter
from collections.abc import Container, Iterable
from typing import cast

from msgspec import Struct

from p2pgame.engine import Event
from p2pgame.names import Names, distinct, is_same_name
from p2pgame.record.adapter import EngineAdapter, Played, Step
from p2pgame.record.table_moves import HandedOver, SeatsChanged, TableEvent
from p2pgame_protocol.chain import Chain
from p2pgame_protocol.messages import Act, Drop, Reveal, Round
from p2pgame_protocol.seating import Change, SeatChange
from p2pgame_protocol.standing import Standing

FIRST_RELEASE_BOTS = 1  # The version of the bots in release 0.1.0.


class Happened(Struct, frozen=True):
    """An event, and the number of the round that it happened in."""

    round: int
    event: Event | TableEvent
    names: Names = ()  # The seats' names after that round. Someone else may have taken a seat over since.


class Transfer(Struct, frozen=True):
    """A seat has changed hands. A result names each of these."""

    round: int
    seat: int
    name: str
    former_name: str
    giver: bytes | None  # None for a bot's seat.
    receiver: bytes
    keyboard: Names  # The others who played at the receiver's computer.
    absent: Names  # The players in the game who had no part in it.
    person: str  # This is `name` without the number that tells a second seat of theirs from the first.
    former_person: str

    def gives_name(self, name: str, person: str) -> bool:
        """Says whether the seat gets this name, as the table shows it or as a result does."""
        return is_same_name(self.name, name) or is_same_name(self.person, person)


class History:
    """Follows a chain round by round. Only whoever applies the rounds calls `add_round`, and everyone else reads."""

    def __init__(self, chain: Chain[Step]) -> None:
        self.chain = chain
        self.seating = chain.seating
        self.adapter = cast(EngineAdapter, chain.machine)
        self.game = self.adapter.game
        self.names = distinct(seat.name for seat in self.seating.seats)
        self.people = list(self.names)  # Who plays each seat. One who went out and took another is in it twice.
        self._first_players = [(name, seat.key) for name, seat in zip(self.names, self.seating.seats, strict=True)]
        self.transfers: list[Transfer] = []
        self.new_seats: set[int] = set()  # These have changed hands since the last round that could play a move.
        self.log: list[Happened] = []
        self.fortunes: list[tuple[int, ...]] = []  # Everyone's fortune as each turn began.
        self.draws = 0
        self.lone_draws = 0  # The draws that one node made alone, and so could have chosen.
        self.draws_without_someone = 0  # The other draws that some player in the game had no part in.
        self.redraws: Counter[bytes] = Counter()  # How often a draw has been made again without each key.
        self.standing = Standing()
        self.absent: tuple[bytes, ...] = ()  # The owners who are in the game and do not sign.
        self.bots_versions: dict[bytes, int] = {}  # The version in each key's latest action.
        self._out_at: dict[bytes, int] = {}  # For each key, the height after it last signed a seat of its own away.
        self._former_names: dict[bytes, Names] = {}  # Those of the seats that each key has handed over.
        self._in_game = self.game.in_game()
        self._have_signed: set[bytes] = set()
        self._turn = -1

    def names_of(self, keys: Iterable[bytes]) -> Names:
        """Returns the names of the seats that these keys hold, in seat order. A key with none keeps its old names."""
        wanted = set(keys)
        names = self._names_of_seats(wanted)
        for key, former in self._former_names.items():
            if key in wanted and not self.seating.seats_of(key):
                names += former
        return tuple(dict.fromkeys(names))

    def _names_of_seats(self, keys: Container[bytes | None]) -> list[str]:
        return [name for name, seat in zip(self.names, self.seating.seats, strict=True) if seat.key in keys]

    def names_to_blame(self, keys: Iterable[bytes]) -> Names:
        """Returns the names under which keys with a proof against them are reported.

        A key cannot shed a name by handing its seat on. A name that it has received may be a victim's, unless its
        holder has willingly passed it on with their seat. Such a name is in quotes. It is left out if it has never
        been the key's own, and another has.
        """
        blamed: list[str] = []
        for key in keys:
            taken = [(name, name, True) for name, first_key in self._first_players if first_key == key]
            received = [each for each in self.transfers if each.receiver == key]
            taken += [(each.name, each.person, not self._may_be_anothers_name(each)) for each in received]
            borrowed = [each for each in self.transfers if each.receiver != key and self._borrows_name(each)]
            is_own_now = {
                name: was_own and not any(each.gives_name(name, person) for each in borrowed)
                for name, person, was_own in taken
            }
            once_own = {name for name, _person, was_own in taken if was_own}
            names = dict.fromkeys([*self.names_of([key]), *self._former_names.get(key, ())])
            shown = [name for name in names if name in once_own] or list(names)
            blamed += [name if is_own_now.get(name) else f'"{name}"' for name in shown]
        return tuple(blamed)

    def seat_of(self, name: str) -> int | None:
        """Returns the seat in the game that a person of this name plays."""
        seats = [seat for seat in self.game.in_game() if self.seating.seats[seat].key]
        for names in self.names, self.people:
            for seat in seats:
                if is_same_name(names[seat], name):
                    return seat
        return None

    def unconfirmed(self) -> Names:
        """Returns every name that has been played under by a key which does not stand behind this fork."""
        keys = self.unconfirmed_keys()
        former = [name for key, names in self._former_names.items() if key in keys for name in names]
        return tuple(dict.fromkeys([*self.names_of(keys), *former]))

    def is_claim(self, transfer: Transfer) -> bool:
        """Says whether the seat's holder, or an earlier key with the new name, has yet to accept its loss."""
        return any(map(self._is_unaccepted, self._with_namesakes(transfer)))

    def _may_be_anothers_name(self, transfer: Transfer) -> bool:
        was_taken_unseen = any(each.former_name in each.absent for each in self._with_namesakes(transfer))
        same_name = [each for each in self.transfers if transfer.gives_name(each.name, each.person)]
        was_borrowed = any(self._borrows_name(each) for each in same_name if each.round <= transfer.round)
        return self.is_claim(transfer) or was_taken_unseen or was_borrowed

    def _borrows_name(self, transfer: Transfer) -> bool:
        """Says whether the seat gets a new name, which another key has played under."""
        earlier = [each for each in self.transfers if each.round < transfer.round]
        keys = {key for name, key in self._first_players if transfer.gives_name(name, name)}
        keys |= {each.receiver for each in earlier if transfer.gives_name(each.name, each.person)}
        is_renamed = not is_same_name(transfer.name, transfer.former_name)
        is_another_person = not is_same_name(transfer.person, transfer.former_person)
        return (is_renamed or is_another_person) and bool(keys - {transfer.receiver, None})

    def _with_namesakes(self, transfer: Transfer) -> list[Transfer]:
        """Returns the transfer, and the earlier ones in which a key lost the name that it gives."""
        earlier = [each for each in self.transfers if each.round < transfer.round]
        return [transfer, *(each for each in earlier if transfer.gives_name(each.former_name, each.former_person))]

    def _is_unaccepted(self, transfer: Transfer) -> bool:
        if transfer.giver is None:
            return False
        stretch = self.standing.unconfirmed.get(transfer.giver)
        is_unseen = stretch is not None and stretch.first <= transfer.round
        acceptance = self.standing.acceptances.get(transfer.giver)
        has_accepted = acceptance is not None and acceptance.body.height > transfer.round
        return is_unseen or (transfer.giver in self.yet_to_accept() and not has_accepted)

    def claims(self) -> list[Transfer]:
        return list(filter(self.is_claim, self.transfers))

    def lacks_only_old_computers(self) -> bool:
        """Says whether all players of each key that has not confirmed play on elsewhere, as when a laptop dies."""
        claims = self.claims()
        seatless = {each.giver for each in claims if each.giver and not self.seating.seats_of(each.giver)}
        replaced = {each.giver for each in claims if not is_same_name(self.people[each.seat], each.former_person)}
        return seatless - replaced >= self.unconfirmed_keys()

    def unconfirmed_keys(self) -> set[bytes]:
        silent = set(self.seating.owners) - self._have_signed - self.standing.acceptances.keys()
        return {*self.standing.unconfirmed, *self.yet_to_accept(), *silent}

    def yet_to_accept(self) -> list[bytes]:
        """Returns those whose last message is in the round that ended their game, and who have not accepted it.

        A message vouches only for the rounds before its own. Someone could keep one, and finish that round with it
        long after its signer had gone on in another way. Release 0.1.0 signed no acceptances, so none is asked of it.
        """
        chain, heights = self.chain, self.ending_heights()
        if not heights:
            return []
        accepted = {key: body.height for key, (_, body) in self.standing.acceptances.items()}
        if chain.is_over and not self.game.winners:  # The log is full, which is no result that anyone could accept.
            return list(heights)
        return [key for key in heights if accepted.get(key, 0) < heights[key] and not self.plays_first_release(key)]

    def ending_heights(self) -> dict[bytes, int]:
        """Returns, for each key, the height after the last round that it signed and that ended a game of its own."""
        if self.chain.is_over:
            return self._out_at | {body.signer: self.chain.height for _, body in self.chain.last}
        return self._out_at

    def has_vouched_beyond(self, key: bytes, height: int) -> bool:
        """Says whether a key with no seat in the game lost one, or accepted a head, above this height."""
        acceptance = self.standing.acceptances.get(key)
        return self._out_at.get(key, 0) > height or (acceptance is not None and acceptance.body.height > height)

    def plays_first_release(self, key: bytes) -> bool:
        """Only a key's own signature shows this, so that nobody can claim it for another.

        That release could never play a game with hand-overs, so there no key is believed.
        """
        return not self.seating.has_hand_overs and self.bots_versions.get(key) == FIRST_RELEASE_BOTS

    def slow_clocks(self) -> Names:
        """Returns the players whose nodes have not said that the time is up, if another has."""
        out_of_time = self.adapter.votes.out_of_time
        if not out_of_time or self.game.last_round or self.chain.is_over:
            return ()
        return tuple(self.names[seat] for seat in self.adapter.people() if seat not in out_of_time)

    def add_round(self, steps: Iterable[Step | SeatChange]) -> list[Happened]:
        """Takes in the round that the chain has just applied, and returns its events."""
        number = self.chain.height - 1
        self._count_signers(number)
        told: list[Event | TableEvent] = []
        for step in steps:
            if isinstance(step, SeatChange):
                told += self._take_seat_change(step, number)
            elif not isinstance(step, Played):
                told.append(step)
        names = tuple(self.names)
        events = [Happened(number, event, names) for event in told]
        if self.new_seats and self.transfers[-1].round < number and isinstance(self.chain.last[0].body, Act):
            self.new_seats.clear()
        self.log += events
        self._sample_fortunes()
        return events

    def _take_seat_change(self, step: SeatChange, number: int) -> list[TableEvent]:
        if step.seat is not None:
            return [self._take_transfer(step, step.seat, number)]
        if step.change is Change.REDRAWN:
            self.redraws[step.key] += 1
        seats = tuple(self.seating.seats_of(step.key))
        return [SeatsChanged(step.change, seats)] if seats else []

    def _take_transfer(self, step: SeatChange, seat: int, number: int) -> TableEvent:
        giver, former_name, former_person = step.giver, self.names[seat], self.people[seat]
        signers = {body.signer for _, body in self.chain.last}
        absent = self.names_of(set(self.absent) - {giver})
        self._rename(seat)
        self.new_seats.add(seat)
        keyboard = tuple(other for other in self.seating.seats_of(step.key) if other != seat and other in self._in_game)
        if giver:
            self._former_names[giver] = (*self._former_names.get(giver, ()), former_name)
            self.redraws[step.key] = max(self.redraws[step.key], self.redraws[giver])
            if giver in signers:
                self._out_at[giver] = self.chain.height
            else:
                absent = tuple(dict.fromkeys([former_name, *self._names_of_seats({giver, *self.absent})]))
        others = tuple(self.names[other] for other in keyboard)
        names, people = (self.names[seat], former_name), (self.people[seat], former_person)
        self.transfers.append(Transfer(number, seat, *names, giver, step.key, others, absent, *people))
        return HandedOver(seat, former_name, keyboard) if giver else SeatsChanged(Change.SEATED, (seat,))

    def _count_signers(self, number: int) -> None:
        """Notes who took part in the last round, and who did not."""
        messages = self.chain.last
        first = messages[0].body
        absent, self.absent = self.absent, self.seating.absent()
        self._note_who_went_out(messages)
        if len(self._have_signed) < len(self.seating.owners):
            self._have_signed.update(body.signer for _, body in messages)
        if isinstance(first, Drop):  # Those whom a drop drops have no part in it.
            absent = self.absent
        if absent or self.standing.unconfirmed:
            self.standing.add_round(number, [body.signer for _, body in messages], absent)
        if isinstance(first, Reveal):
            self.draws += 1
            if len(messages) == 1:
                self.lone_draws += 1
            elif absent:
                self.draws_without_someone += 1
        elif isinstance(first, Act):
            for _, body in messages:
                if isinstance(body, Act):
                    self.bots_versions[body.signer] = body.bots_version

    def _note_who_went_out(self, messages: Round) -> None:
        in_game = self.game.in_game()
        if len(in_game) != len(self._in_game):
            keys = {self.seating.seats[seat].key for seat in self._in_game if seat not in in_game}
            self._out_at |= {body.signer: self.chain.height for _, body in messages if body.signer in keys}
            self._in_game = in_game

    def _sample_fortunes(self) -> None:
        game = self.game
        if game.turn < self._turn:  # The end of a turn has been taken back.
            self._turn = game.turn
            self.fortunes.pop()
        if game.turn != self._turn or game.winners:
            self._turn = game.turn
            self.fortunes.append(tuple(map(game.fortune, range(len(self.names)))))

    def _rename(self, seat: int) -> None:
        """Names stay distinct, so that they can be typed. A player who is out may come again under their own."""
        wanted = self.seating.seats[seat].name
        if wanted == self.names[seat]:
            return
        taken = self.names[:seat] + self.names[seat + 1 :]
        [self.names[seat]] = distinct([wanted], taken)
        out = [other for other, each in enumerate(self.seating.seats) if each.key and other not in self._in_game]
        earlier = [self.people[other] for other in out if is_same_name(self.people[other], wanted)]
        if not self.seating.has_hand_overs:  # They came with a new key then, and were numbered at the door.
            earlier += [self.people[other] for other in out if distinct([self.people[other]], taken) == [wanted]]
        self.people[seat] = earlier[0] if earlier else self.names[seat]
