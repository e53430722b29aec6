"""All that has happened and been said. Only the entries on screen are put into words."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from p2pgame.engine.events import TurnStarted
from p2pgame.record.history import Happened
from p2pgame.text.notices import tell
from p2pgame.ui.screen import style
from p2pgame.ui.screen.cells import Line, wrap
from p2pgame.ui.screen.scene import Scene

CHAT_STAYS = range(4, 60)  # entries after it
ROOMY = 10  # rows from which a log spends some on whose turn it is


class Note(NamedTuple):
    """Chat, or a word from the table."""

    text: str
    style: str = ""


class Log:
    def __init__(self) -> None:
        self.entries: list[Happened | Note] = []
        self._chat = -CHAT_STAYS.stop, ""  # the latest, and its place

    def chat(self, text: str) -> None:
        self._chat = len(self.entries), text
        self.entries.append(Note(text, style.CHAT))

    def chat_title(self) -> Line:
        """The latest chat stays above the log for a while, since a few moves push it out of a small one."""
        place, text = self._chat
        return [(style.CHAT, text)] if len(self.entries) - place in CHAT_STAYS else []

    def tail(self, scene: Scene | None, width: int, height: int) -> list[Line]:
        return self.page(scene, len(self.entries), width, height)[1]

    def page(self, scene: Scene | None, end: int, width: int, height: int) -> tuple[int, list[Line]]:
        """The rows that end with the entry before `end`, and the place of the first entry that is shown whole."""
        rows: list[Line] = []
        start = end
        for place, lines in self._worded(scene, range(end - 1, -1, -1), width, height):
            rows = lines + rows
            start = place if len(rows) <= height else start
            if len(rows) >= height:
                return start, rows[len(rows) - height :]
        return 0, rows

    def end_of_page(self, scene: Scene | None, start: int, width: int, height: int) -> int:
        """Where a page that begins with this entry ends."""
        rows = 0
        for place, lines in self._worded(scene, range(start, len(self.entries)), width, height):
            rows += len(lines)
            if rows > height:
                return max(place, start + 1)
        return len(self.entries)

    def _worded(
        self, scene: Scene | None, places: Iterable[int], width: int, height: int
    ) -> Iterator[tuple[int, list[Line]]]:
        for place in places:
            entry = self.entries[place]
            if isinstance(entry, Note):
                yield place, [[("", " "), *row] for row in wrap(entry.text, width - 1, entry.style)]
            elif scene and (height >= ROOMY or not isinstance(entry.event, TurnStarted)):
                yield place, _sentence(scene, entry, width)


def _sentence(scene: Scene, happened: Happened, width: int) -> list[Line]:
    event = happened.event
    text = tell(happened, scene.names, scene.game.rules)
    seats = (getattr(event, role, None) for role in ("player", "maker", "payer", "payee"))
    colour = next((style.PLAYERS[seat] for seat in seats if seat is not None), style.BORDER)
    look = f"bold {colour}" if isinstance(event, TurnStarted) else ""
    return [[(colour, "▏"), *row] for row in wrap(text, width - 1, look)] if text else []
