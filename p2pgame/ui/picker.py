"""Choosing from a list that may change meanwhile, and asking for a line of text, before there is a table."""

import asyncio
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from typing import Generic, Protocol, TypeVar

from p2pgame.text.i18n import _
from p2pgame.text.matching import matches
from p2pgame.ui.invocation import has_terminal
from p2pgame.ui.stdin import typed_line

REFRESH = 0.25  # seconds between looks at the list

Value = TypeVar("Value")


@dataclass(frozen=True)
class Entry(Generic[Value]):
    label: str
    value: Value = field(compare=False)
    notes: Sequence[str] = ()
    about: Hashable = None  # what stays the same when the label changes
    is_usual: bool = False

    @property
    def key(self) -> Hashable:
        return self.about or self.label


def usual_place(entries: Sequence[Entry[Value]]) -> int:
    """Of the entry that Enter takes: the usual one, or else the first."""
    return next((place for place, entry in enumerate(entries) if entry.is_usual), 0)


class Numbering:
    """An entry keeps its number, so what comes or goes never changes what a number means."""

    def __init__(self) -> None:
        self._numbers: dict[Hashable, int] = {}

    def of(self, entries: Sequence[Entry[Value]]) -> dict[int, Entry[Value]]:
        return {self._numbers.setdefault(entry.key, len(self._numbers) + 1): entry for entry in entries}


class Back(Exception):
    """The player wants none of this."""


class Picker(Protocol):
    """Both methods raise Back, or EOFError where the player wants to quit."""

    async def pick(self, title: str, entries: Callable[[], Sequence[Entry[Value]]]) -> Value:
        """There is always at least one entry."""

    async def ask(self, question: str, usual: str = "") -> str: ...


def new_picker(*, plain: bool) -> Picker:
    if plain or not has_terminal():
        return LinePicker()
    from p2pgame.ui.picker_keys import KeyPicker

    return KeyPicker()


class LinePicker:
    """Numbered lines."""

    async def pick(self, title: str, entries: Callable[[], Sequence[Entry[Value]]]) -> Value:
        print(title)
        listed = _Numbered[Value]()
        while True:
            listed.show(entries())
            typing = asyncio.create_task(_line())
            try:
                while not (await asyncio.wait([typing], timeout=REFRESH))[0]:
                    listed.show(entries())
            finally:
                typing.cancel()
            if entry := listed.find(typing.result()):
                return entry.value
            print(_("That is not on the list. Type one of its numbers."), flush=True)

    async def ask(self, question: str, usual: str = "") -> str:
        print(question, *([_("Enter: {choice}").format(choice=usual)] if usual else []), flush=True)
        return await _line() or usual


class _Numbered(Generic[Value]):
    def __init__(self) -> None:
        self._numbering = Numbering()
        self._shown: dict[int, Entry[Value]] = {}
        self._usual = 0

    def show(self, entries: Sequence[Entry[Value]]) -> None:
        """Prints what is new."""
        before = self._shown
        self._shown = self._numbering.of(entries)
        lines = [_("Number {number} is gone.").format(number=number) for number in before if number not in self._shown]
        for number, entry in self._shown.items():
            if entry != before.get(number):
                lines += [f"{number:>3}. {entry.label}", *(f"       {note}" for note in entry.notes)]
        usual = list(self._shown)[usual_place(entries)]
        if lines or usual != self._usual:
            self._usual = usual
            print(*lines, _("Type a number, or press Enter for {number}.").format(number=usual), sep="\n", flush=True)

    def find(self, line: str) -> Entry[Value] | None:
        """By its number, or by words that only its label has."""
        if not line:
            return self._shown[self._usual]
        if (digits := line.strip("#.) ")).isdecimal():
            return self._shown.get(int(digits))
        labels = {number: entry.label for number, entry in self._shown.items()}
        found = matches(line, labels, str.__contains__)
        return self._shown[found[0]] if len(found) == 1 else None


async def _line() -> str:
    if (line := await typed_line()) is None:
        raise EOFError
    return line.strip()
