"""What both pickers share: an option in a list, its number, and the interface."""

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


class Numbering:
    """An entry keeps its number, so what comes or goes never changes what a number means."""

    def __init__(self) -> None:
        self._numbers: dict[Hashable, int] = {}

    def of(self, entries: Sequence[Option[Value]]) -> dict[int, Option[Value]]:
        return {self._numbers.setdefault(entry.key, len(self._numbers) + 1): entry for entry in entries}


class Back(Exception):
    """The player has pressed Esc, to go back without choosing."""


class Picker(Protocol):
    """Both methods raise Back, or EOFError where the player wants to quit."""

    async def pick(self, title: str, entries: Callable[[], Sequence[Option[Value]]]) -> Value:
        """There is always at least one entry."""

    async def ask(self, question: str, usual: str = "") -> str: ...
