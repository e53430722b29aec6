"""What the protocol needs from a disk."""

from collections.abc import Iterator, Sequence
from typing import Protocol


class Journal(Protocol):
    """One seat's saved game. Reads see every write. `commit` makes the writes since the last one durable, or none."""

    def rounds(self, start: int = 0) -> Iterator[tuple[bytes, ...]]:
        """The messages of each round of the current fork, from a round on."""

    def append(self, number: int, messages: Sequence[bytes]) -> None: ...

    def abandon(self, number: int) -> None:
        """Sets aside the rounds from this one on, without destroying them."""

    def abandoned(self, number: int) -> list[bytes]:
        """Returns the messages of every round of this number that has been set aside."""

    def signed(self, number: int) -> list[bytes]:
        """Every message that this key has signed for a round of this number, on any fork."""

    def remember(self, number: int, message: bytes) -> None: ...

    def get(self, name: str) -> bytes | None: ...

    def put(self, name: str, value: bytes) -> None:
        """Costs no write if the value is there already."""

    def commit(self) -> None: ...
