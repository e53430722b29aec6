"""The full screen as a session's view. It is drawn after a key or news, and otherwise only for a countdown."""

import asyncio
from collections.abc import Sequence

from p2pgame.text.i18n import _
from p2pgame.ui.guidance import Bell
from p2pgame.ui.news import News, Remark
from p2pgame.ui.screen import live
from p2pgame.ui.screen.controls import Controls
from p2pgame.ui.screen.desk import Desk
from p2pgame.ui.screen.keys import bindings
from p2pgame.ui.screen.picture import picture
from p2pgame.ui.screen.terminal import Picture, Terminal
from p2pgame.ui.session import Session

GLANCE = 1.0  # seconds between looks at who is watching


class ScreenView:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._desk = desk = Desk(session)
        self._controls = Controls(desk, lambda: self._terminal.close())
        keys = bindings(self._controls.press, lambda: not desk.prompt.text, self._controls.takes_all)
        self._terminal = Terminal(self._paint, desk.prompt.editor, keys)
        self._bell = Bell(session)
        self._next_second: asyncio.TimerHandle | None = None

    async def run(self) -> None:
        greeting = asyncio.create_task(self._greet_watchers())
        try:
            await self._terminal.run()
        finally:
            greeting.cancel()
            for line in self._desk.last_words:  # the screen takes everything else away with it
                print(line)

    def show(self, news: Sequence[News]) -> None:
        for item in news:
            self._desk.take(item)
        if self._bell.rings(news):
            self._terminal.ring()
        self._terminal.redraw()

    async def _greet_watchers(self) -> None:
        """They come and go without a round or a notice."""
        known: list[str] = []
        while True:
            await asyncio.sleep(GLANCE)
            if (here := live.watchers(self._session)) != known:
                self.show([Remark(_("{name} is watching.").format(name=name)) for name in here if name not in known])
                known = here

    def _paint(self, width: int, height: int) -> Picture:
        node = self._session.node
        if self._next_second:
            self._next_second.cancel()
        if node and (left := live.seconds_to_claim(node)):
            wait = min(seconds % 1 for seconds in left.values())
            self._next_second = asyncio.get_running_loop().call_later(wait, self._terminal.redraw)
        self._controls.note_drawn()
        return picture(self._desk, width, height)
