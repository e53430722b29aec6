"""What both pickers share: an option in a list, and the interface."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from typing import Generic, Protocol, TypeVar

REFRESH = 0.25  # seconds between looks at the list

Value = TypeVar("Value")


@dataclass(frozen=True)
class Option(Generic[Value]):
    label: str
    value: Value = field(compare=False)
    notes: Sequence[str] = ()
    about: Hashable = None  # what stays the same when the label changes
    is_usual: bool = False

    @property
    def key(self) -> Hashable:
        return self.about or self.label


def usual_place(entries: Sequence[Option[Value]]) -> int:
    """Returns the index of the entry that Enter takes: the usual one, or else the first."""
    return next((place for place, entry in enumerate(entries) if entry.is_usual), 0)


class Cancelled(Exception):
    """The player has pressed Esc, to go back without choosing."""


class Picker(Protocol):
    """The methods raise Cancelled, or EOFError where the player wants to quit."""

    async def pick(self, title: str, entries: Callable[[], Sequence[Option[Value]]]) -> Value:
        """There is always at least one entry."""

    async def ask(self, question: str, usual: str = "") -> str: ...

    async def show(self, lines: Sequence[str]) -> None:
        """Shows a page of text until the player has read it."""
