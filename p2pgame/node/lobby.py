"""The lobby, at the node that opened the table. Once the game starts, that node is like any other."""

from collections.abc import Sequence
from contextlib import suppress

from msgspec.structs import replace

from p2pgame.engine import BadRules, Rules
from p2pgame.node.applicants import Applicants
from p2pgame.node.frames import (
    Address,
    Applicant,
    Frame,
    Guest,
    Knock,
    Poster,
    Rebuff,
    Room,
    Start,
    Tell,
    TurnAway,
    Verdict,
    Welcome,
)
from p2pgame.node.limits import MAX_GUESTS
from p2pgame.node.match import Founding
from p2pgame.node.names import distinct
from p2pgame.node.notices import Hindered, Hindrance, Knocked, LobbyChanged, Names
from p2pgame.node.post import Post
from p2pgame.node.setup import Setup, pack_setup
from p2pgame.node.talk import Talk
from p2pgame_protocol.charter import Charter, Seat
from p2pgame_protocol.notes import Note, read_note
from p2pgame_protocol.wire import pack

BOT_NAMES = ("Robo", "Chip", "Gizmo", "Widget", "Bolt", "Pixel", "Dynamo")


def names_in(room: Room, key: bytes) -> Names:
    return tuple(person.name for person in _people(room) if person.key == key)


def tidy(room: Room) -> Room:
    """The room with every name clean and distinct."""
    names = iter(distinct([person.name for person in _people(room)]))
    seats = tuple(replace(seat, name=next(names)) for seat in room.seats)
    guests = tuple(replace(guest, name=next(names)) for guest in room.guests)
    names = iter(distinct(applicant.name for applicant in room.applicants))
    applicants = tuple(replace(applicant, name=next(names)) for applicant in room.applicants)
    return replace(room, seats=seats, guests=guests, applicants=applicants)


def _most_players(rules: Rules) -> int:
    """Fewer than the rules' own maximum where the deeds to be dealt would not go round."""
    for count in range(rules.max_players, rules.min_players, -1):
        with suppress(BadRules):
            rules.check_players(count)
            return count
    return rules.min_players


def _people(room: Room) -> list[Seat | Guest]:
    return [*room.seats, *room.guests]


class Lobby:
    def __init__(
        self, post: Post, talk: Talk, names: Sequence[str], setup: Setup, bots: Sequence[str], start_at: int
    ) -> None:
        self.setup = setup
        self.founding: Founding | None = None  # once the game is to start
        self._post = post
        self._talk = talk
        self._start_at = start_at
        self._applicants = Applicants(post)
        self._parties = {post.me: Knock(tuple(names), wants_seat=True)}  # those who are in, in the order that they came
        self._knocks: dict[bytes, Knock] = {}
        self._known: list[tuple[bytes, Knock]] = []  # admitted, and free to come back so if their link breaks
        self._bots = list(bots)
        self._packed = pack_setup(setup)
        self.room = self._arrange()
        post.tell(LobbyChanged())

    # What players ask for. Each raises Hindered if it does nothing.

    def applicants(self) -> list[Applicant]:
        return list(self.room.applicants)

    def judge(self, key: bytes, *, admit: bool) -> None:
        if key not in self._applicants.waiting:
            raise Hindered(Hindrance.NO_APPLICANT)
        del self._applicants.waiting[key]
        knock = self._knocks.pop(key)
        if admit:
            self._let_in(key, knock)
        else:
            self._applicants.turn_away(key, Rebuff.DENIED)

    def say(self, speaker: int, text: str) -> None:
        self._hear(self._talk.chat(speaker, text, 0), self._post.me)

    def start(self) -> None:
        room = self._arrange()
        if len(room.seats) < self.setup.rules.min_players:
            raise Hindered(Hindrance.TOO_FEW)
        self.founding = Founding(pack(Charter(self._post.table, room.setup, room.seats)))

    def change_rules(self, rules: Rules) -> None:
        rules.check_players(max(self._taken(), self._start_at, rules.min_players))
        self._set_up(replace(self.setup, rules=rules))

    def change_stand_in_after(self, seconds: int) -> None:
        self._set_up(replace(self.setup, stand_in_after=seconds))

    def add_bot(self, level: str) -> None:
        if not self._has_room(1):
            raise Hindered(Hindrance.FULL)
        self._bots.append(level)

    def remove_bot(self, seat: int | None = None) -> None:
        """Removes the bot in a seat, or the last one."""
        index = len(self._bots) - 1 if seat is None else seat - (self._taken() - len(self._bots))
        if index < 0:
            raise Hindered(Hindrance.NO_BOT)
        del self._bots[index]

    def close(self) -> None:
        self._post.send(self._post.links, TurnAway(Rebuff.CLOSED))

    # What the network asks and brings.

    def poster(self) -> Poster:
        return Poster(self.room.seats[0].name, self._taken(), self._capacity() - self._taken(), self._packed, None)

    def is_member(self, key: bytes) -> bool:
        return key in self._parties

    def is_seeking(self) -> bool:
        return False

    def addresses(self) -> dict[bytes, list[Address]]:
        return {}

    def connected(self, peer: bytes) -> None:
        """A visitor speaks first."""

    def disconnected(self, peer: bytes) -> None:
        self._parties.pop(peer, None)
        self._knocks.pop(peer, None)
        self._applicants.waiting.pop(peer, None)

    def received(self, peer: bytes, frame: Frame) -> None:
        is_seated = peer in self._parties and self._parties[peer].wants_seat
        match frame:
            case Knock() if peer not in self._parties:
                self._knock(peer, frame)
            case Verdict(key, admit) if is_seated and key in self._applicants.waiting:
                self.judge(key, admit=admit)
            case Start() if is_seated and self._taken() >= self.setup.rules.min_players:
                self.start()
            case Tell(raw) if peer in self._parties:
                self._hear(read_note(raw), peer)

    def tick(self) -> None:
        self._applicants.sweep(self._parties)

    def step(self) -> None:
        room = self._arrange()
        if room != self.room:
            self.room = room
            self._post.tell(LobbyChanged())
            self._post.send(self._visitors(), room)
            self._post.send(self._applicants.waiting, replace(room, applicants=()))
        if len(room.seats) == self._start_at:
            self.start()
        if self.founding:
            self._post.send(self._visitors(), Welcome(self.founding.raw))
            for key in list(self._applicants.waiting):
                self._post.cut(key)  # they come back, and knock at the game

    def _set_up(self, setup: Setup) -> None:
        self._packed, self.setup = pack_setup(setup), setup

    def _knock(self, peer: bytes, knock: Knock) -> None:
        if (peer, knock) in self._known or self.setup.is_open or not self._fits(knock):
            self._let_in(peer, knock)
        elif applicant := self._applicants.add(peer, knock, (seat.name for seat in self.room.seats)):
            self._knocks[peer] = knock
            self._post.tell(Knocked(applicant))

    def _let_in(self, key: bytes, knock: Knock) -> None:
        if self._fits(knock):
            self._parties[key] = knock
            self._known = [*self._known[-MAX_GUESTS:], (key, knock)]
        else:
            self._applicants.turn_away(key, Rebuff.FULL)

    def _hear(self, note: Note, source: bytes) -> None:
        if note.body.signer == source and self._talk.hear(note, source, names_in(self.room, source), 0):
            self._post.send([key for key in self._visitors() if key != source], Tell(note.raw))

    def _visitors(self) -> list[bytes]:
        return [key for key in self._parties if key != self._post.me]

    def _taken(self) -> int:
        return len(self._bots) + sum(len(party.names) for party in self._parties.values() if party.wants_seat)

    def _capacity(self) -> int:
        return self._start_at or _most_players(self.setup.rules)

    def _has_room(self, seats: int) -> bool:
        return self._taken() + seats <= self._capacity()

    def _fits(self, knock: Knock) -> bool:
        watchers = sum(not party.wants_seat for party in self._parties.values())
        return self._has_room(len(knock.names)) if knock.wants_seat else watchers < MAX_GUESTS

    def _arrange(self) -> Room:
        parties = self._parties.items()
        seats = [Seat(name, key, None) for key, party in parties if party.wants_seat for name in party.names]
        seats += [Seat(name, None, level) for name, level in zip(BOT_NAMES, self._bots, strict=False)]
        guests = [Guest(key, party.names[0]) for key, party in parties if not party.wants_seat]
        applicants = tuple(self._applicants.waiting.values())
        return tidy(Room(self._packed, tuple(seats), tuple(guests), applicants, self._start_at))
