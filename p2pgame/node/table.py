"""A node's whole stay at a table, from the lobby to the end. Bytes and the time go in; bytes and notices come out."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from p2pgame.engine import Refused
from p2pgame.errors import UserError
from p2pgame.node import limits
from p2pgame.node.frames import Accuse, Address, Fetch, Frame, Knock, Room, read_frame
from p2pgame.node.lobby import Lobby
from p2pgame.node.match import Founding
from p2pgame.node.node import Node
from p2pgame.node.notices import Hindered, Hindrance, Notice
from p2pgame.node.post import Link, Post, Wire
from p2pgame.node.setup import Habits, Setup
from p2pgame.node.talk import Talk
from p2pgame.node.visitor import Visitor
from p2pgame_protocol.journal import Journal
from p2pgame_protocol.keys import Identity
from p2pgame_protocol.wire import Malformed

TICK = 0.1  # seconds between calls to `tick`


@dataclass
class Surroundings:
    """All that a table needs from the world, so that a simulation can stand in for it."""

    clock: Callable[[], float]  # seconds, never going back
    serial: int  # larger at each start of the program
    new_journal: Callable[[Identity, Founding], Journal]


class Table:
    phase: Lobby | Visitor | Node
    wire: Wire
    show: Callable[[list[Notice]], None]  # must not call back into the table

    def __init__(self, identity: Identity, table: bytes, habits: Habits, world: Surroundings) -> None:
        """Follow with `open`, `join` or `resume`, and set `wire` and `show` before the first tick."""
        self.habits = habits
        self.post = Post(identity, table)
        self.post.now = world.clock()
        self._world = world
        self._talk = Talk(self.post, world.serial)
        self._is_broken = False
        self._last_room: Room | None = None

    def open(self, names: Sequence[str], setup: Setup, bots: Sequence[str] = (), start_at: int = 0) -> None:
        self.phase = Lobby(self.post, self._talk, names, setup, bots, start_at)

    def join(self, knock: Knock, contact: bytes, at: Address, game: bytes | None) -> None:
        self.phase = Visitor(self.post, self._talk, knock, contact, at, game)

    def resume(self, founding: Founding, journal: Journal) -> None:
        self._play(founding, journal, resumed=True)

    @property
    def node(self) -> Node:
        if not isinstance(self.phase, Node):
            raise Hindered(Hindrance.NOT_STARTED)
        return self.phase

    @property
    def room(self) -> Room | None:
        """The lobby as it is, or as it was when the game started."""
        return self._last_room if isinstance(self.phase, Node) else self.phase.room

    @contextmanager
    def step(self) -> Iterator[None]:
        """Everything that changes the table happens in a step, which ends by storing, sending and showing."""
        self.post.now = self._world.clock()
        was_broken, self._is_broken = self._is_broken, True  # it stays so if the disk fails, with memory ahead of it
        try:
            yield
        except (Hindered, Refused, UserError):
            self._is_broken = was_broken
            raise
        if was_broken:
            return
        self.phase.step()
        if not isinstance(self.phase, Node) and self.phase.founding:
            self._begin(self.phase, self.phase.founding)
        notices = self.post.flush(self.wire)
        self._is_broken = False
        if notices:
            self.show(notices)

    def tick(self) -> None:
        with self.step():
            self.phase.tick()

    def connected(self, peer: bytes, code: str, address: Address) -> None:
        """A new link, which replaces any that the peer had."""
        with self.step():
            if peer in self.post.links:
                self._unlink(peer)
            self.post.links[peer] = Link(self.post.now, code, address)
            self.phase.connected(peer)

    def disconnected(self, peer: bytes) -> None:
        with self.step():
            self._unlink(peer)

    def received(self, peer: bytes, frames: Sequence[bytes]) -> None:
        for frame in frames:
            with self.step():
                if not self._receive(peer, frame):
                    break

    def _receive(self, peer: bytes, data: bytes) -> bool:
        try:
            frame = read_frame(data)
            if not self.post.links[peer].allowance.spend(self.post.now, self._cost(peer, frame, len(data))):
                raise Malformed("too many frames")
            self.phase.received(peer, frame)
        except Malformed as error:
            self.post.cut(peer)
            if isinstance(self.phase, Node):
                self.phase.blame(peer, str(error))
            return False
        return True

    def _cost(self, peer: bytes, frame: Frame, size: int) -> int:
        rate = 1
        if not self.phase.is_member(peer):
            rate = limits.STRANGER_COST
        elif isinstance(self.phase, Node) and self.phase.is_guest(peer):
            rate = limits.GUEST_COST
        labour = limits.LABOUR_COST if isinstance(frame, Fetch | Accuse) else 0
        return rate * (1 + size // limits.COST_BYTES) + labour

    def _unlink(self, peer: bytes) -> None:
        del self.post.links[peer]
        self.phase.disconnected(peer)

    def _begin(self, lobby: Lobby | Visitor, founding: Founding) -> None:
        self._last_room = lobby.room
        node = self._play(founding, self._world.new_journal(self.post.identity, founding), resumed=False)
        for guest in lobby.room.guests if lobby.room else ():
            node.peers.admit(guest.key, guest.name)
        if isinstance(lobby, Visitor) and self.post.me not in node.story.seating.owners:
            node.peers.admit(self.post.me, node.peers.guests.get(self.post.me, lobby.knock.names[0]))
            node.door.wants_seat = lobby.knock.wants_seat
        for peer in self.post.links:
            node.connected(peer)
        node.step()

    def _play(self, founding: Founding, journal: Journal, *, resumed: bool) -> Node:
        self.post.journal = journal
        self.phase = Node(self.post, self._talk, self.habits, founding, journal, resumed=resumed)
        return self.phase
