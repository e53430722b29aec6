"""A node's only way out. Nothing is sent or shown before what it rests on is on disk."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Protocol

from p2pgame.node import limits
from p2pgame.node.frames import Address, Frame
from p2pgame.node.notices import Notice
from p2pgame_protocol.journal import Journal
from p2pgame_protocol.keys import Identity
from p2pgame_protocol.wire import pack


class Wire(Protocol):
    """The network. None of these calls back into the table before it returns."""

    def send(self, peer: bytes, frame: bytes) -> None: ...

    def cut(self, peer: bytes) -> None: ...

    def wake(self) -> None:
        """Asks for a tick as soon as other work allows."""


@dataclass
class Link:
    since: float
    code: str
    address: Address
    allowance: limits.Allowance = field(default_factory=limits.frames)


class Post:
    def __init__(self, identity: Identity, table: bytes) -> None:
        self.identity = identity
        self.me = identity.key
        self.table = table
        self.now = 0.0  # the time of the current step
        self.links: dict[bytes, Link] = {}
        self.journal: Journal | None = None
        self.has_more_to_do = False
        self._frames: list[tuple[bytes, bytes | None]] = []
        self._notices: list[Notice] = []

    def send(self, peers: Iterable[bytes], frame: Frame) -> None:
        if peers := list(peers):
            data = pack(frame)
            self._frames += [(peer, data) for peer in peers]

    def cut(self, peer: bytes) -> None:
        self._frames.append((peer, None))

    def tell(self, notice: Notice) -> None:
        self._notices.append(notice)

    def flush(self, wire: Wire) -> list[Notice]:
        """Commits, then sends, and returns what may now be shown."""
        frames, notices = self._frames, self._notices
        self._frames, self._notices = [], []
        if self.journal:
            self.journal.commit()
        for peer, data in frames:
            if data is None:
                wire.cut(peer)
            else:
                wire.send(peer, data)
        if self.has_more_to_do:
            self.has_more_to_do = False
            wire.wake()
        return notices
