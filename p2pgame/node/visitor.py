"""A node that has come to someone else's table: it knocks, waits in the lobby, and is handed the charter."""

from collections.abc import Sequence

from p2pgame.bots import LEVELS
from p2pgame.node.frames import (
    Address,
    Applicant,
    Frame,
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
from p2pgame.node.lobby import names_in, tidy
from p2pgame.node.match import Founding
from p2pgame.node.notices import AtTheDoor, Hindered, Hindrance, Knocked, LobbyChanged, TurnedAway
from p2pgame.node.post import Post
from p2pgame.node.setup import Setup, read_setup
from p2pgame.node.talk import Talk
from p2pgame_protocol.notes import read_note
from p2pgame_protocol.wire import Malformed

GIVE_UP_AFTER = 30.0  # seconds without a link before the table counts as closed


class Visitor:
    def __init__(self, post: Post, talk: Talk, knock: Knock, contact: bytes, at: Address, game: bytes | None) -> None:
        """`contact` is the node that was found, and `game` the game that it plays, if it has left its lobby.

        In a lobby nobody else is listened to. At a game any player can open the door, but only to that game.
        """
        self.knock = knock
        self.room: Room | None = None
        self.setup: Setup | None = None
        self.founding: Founding | None = None  # once the game has started
        self._post = post
        self._talk = talk
        self._contact = contact
        self._at = at
        self._game = game
        self._heard_at = post.now

    # What players ask for. Each raises Hindered if it does nothing.

    def applicants(self) -> list[Applicant]:
        return list(self.room.applicants) if self.room and self._is_seated() else []

    def judge(self, key: bytes, *, admit: bool) -> None:
        self._post.send([self._contact], Verdict(key, admit))

    def say(self, speaker: int, text: str) -> None:
        me = self._post.me
        if not self.room or not names_in(self.room, me):
            raise Hindered(Hindrance.NOT_SEATED)
        note = self._talk.chat(speaker, text, 0)
        self._talk.hear(note, me, names_in(self.room, me), 0)
        self._post.send([self._contact], Tell(note.raw))

    def start(self) -> None:
        if not (self.room and self.setup and self._is_seated()):
            raise Hindered(Hindrance.NOT_SEATED)
        if len(self.room.seats) < self.setup.rules.min_players:
            raise Hindered(Hindrance.TOO_FEW)
        self._post.send([self._contact], Start())

    # What the network asks and brings.

    def poster(self) -> Poster | None:
        return None

    def is_member(self, key: bytes) -> bool:
        return key == self._contact or self._game is not None

    def is_seeking(self) -> bool:
        return self._game is not None or self._contact not in self._post.links

    def addresses(self) -> dict[bytes, list[Address]]:
        return {self._contact: [self._at]}

    def connected(self, peer: bytes) -> None:
        if self.is_member(peer):
            self._post.send([peer], self.knock)
            self._post.tell(AtTheDoor(self._post.links[peer].code))

    def disconnected(self, peer: bytes) -> None:
        """The network dials again."""

    def received(self, peer: bytes, frame: Frame) -> None:
        if not self.is_member(peer):
            return
        match frame:
            case Room() if self._game is None:
                self._enter(frame)
            case Welcome(charter):
                self._accept(Founding(charter))
            case TurnAway(why):
                self._post.tell(TurnedAway(why))
            case Tell(raw) if self.room:
                note = read_note(raw)
                self._talk.hear(note, peer, names_in(self.room, note.body.signer), 0)

    def tick(self) -> None:
        if any(map(self.is_member, self._post.links)):
            self._heard_at = self._post.now
        elif self._post.now > self._heard_at + GIVE_UP_AFTER:
            self._heard_at = self._post.now
            self._post.tell(TurnedAway(Rebuff.CLOSED))

    def step(self) -> None:
        """The opener does the work."""

    def _is_seated(self) -> bool:
        return self.room is not None and self.room.has_seat(self._post.me)

    def _enter(self, room: Room) -> None:
        if not self.room or room.setup != self.room.setup:
            self.setup = read_setup(room.setup)
        _check_bots([seat.bot for seat in room.seats])
        before = {applicant.key for applicant in self.applicants()}
        self.room = tidy(room)
        self._post.tell(LobbyChanged())
        for applicant in self.applicants():
            if applicant.key not in before:
                self._post.tell(Knocked(applicant))

    def _accept(self, founding: Founding) -> None:
        """A player signs only for the seats that they asked for, under the rules that the lobby showed."""
        charter = founding.charter
        _check_bots([seat.bot for seat in charter.seats])
        mine = sum(seat.key == self._post.me for seat in charter.seats)
        is_as_shown = self.room and self.room.setup == charter.setup and self.knock.wants_seat
        is_this_table = charter.table == self._post.table and self._game in (None, founding.id)
        if not is_this_table or (mine and not (is_as_shown and mine == len(self.knock.names))):
            raise Malformed("the charter is not what the lobby showed")
        self.founding = founding


def _check_bots(levels: Sequence[str | None]) -> None:
    if any(level and level not in LEVELS for level in levels):
        raise Malformed("a bot that this release does not have")
