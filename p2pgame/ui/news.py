"""What a view is given: the table's notices, and what comes of the lines that its players type."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path
from typing import Protocol, TypeAlias

from p2pgame.node.notices import Notice
from p2pgame.text.commands import Command


@dataclass(frozen=True)
class Rejected:
    """A line did nothing. The message is in the reader's language."""

    line: str
    code: str
    message: str
    seat: int | None = None


@dataclass(frozen=True)
class Look:
    """A command that only shows something, which each view does in its own way."""

    command: Command
    seat: int | None


@dataclass(frozen=True)
class Remark:
    """A setting was changed."""

    text: str


class Topic(Enum):
    BANKRUPT = auto()
    RESIGN = auto()
    CONTINUE = auto()
    REJOIN = auto()
    AUTO_CLAIM = auto()


@dataclass(frozen=True)
class Question:
    """Answered by `yes` or `no`. Enter is no, and any other line withdraws the question."""

    topic: Topic
    text: str


@dataclass(frozen=True)
class Ended:
    """Follows Over, once the record is on disk."""

    record: Path


News: TypeAlias = Notice | Rejected | Look | Remark | Question | Ended


class View(Protocol):
    def show(self, news: Sequence[News]) -> None:
        """Called after each change. It must not call the session's `submit` or `enter`."""

    async def run(self) -> None:
        """Reads the player's lines until they want no more. It is cancelled if the session ends first."""
