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
IN_THE_AIR = 0.05  # seconds for which a move or a throw under way is not drawn, since that would only delay it


class ScreenView:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._desk = desk = Desk(session)
        self._controls = Controls(desk, lambda: self._terminal.close())
        keys = bindings(self._press, lambda: not desk.prompt.text, self._controls.takes_all)
        self._terminal = Terminal(self._paint, desk.prompt.editor, keys)
        self._bell = Bell(session)
        self._late_redraw: asyncio.TimerHandle | None = None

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
        self._redraw()

    def _press(self, key: str) -> object:
        self._controls.press(key)
        self._redraw()
        return NotImplemented  # prompt_toolkit's word for: do not redraw

    def _redraw(self) -> None:
        node = self._session.node
        if not (node and (node.story.game.chance or node.hand.queue)):
            self._terminal.redraw()
        else:
            self._redraw_in(IN_THE_AIR)

    async def _greet_watchers(self) -> None:
        """They come and go without a round or a notice."""
        known: list[str] = []
        while True:
            await asyncio.sleep(GLANCE)
            if (here := live.watchers(self._session)) != known:
                self.show([Remark(_("{name} is watching.").format(name=name)) for name in here if name not in known])
                known = here

    def _redraw_in(self, seconds: float) -> None:
        loop = asyncio.get_running_loop()
        if not self._late_redraw or self._late_redraw.when() > loop.time() + seconds:
            self._cancel_late_redraw()
            self._late_redraw = loop.call_later(seconds, self._terminal.redraw)

    def _cancel_late_redraw(self) -> None:
        if self._late_redraw:
            self._late_redraw.cancel()
            self._late_redraw = None

    def _paint(self, width: int, height: int) -> Picture:
        node = self._session.node
        self._cancel_late_redraw()
        if node and (left := live.seconds_to_claim(node)):
            self._redraw_in(min(seconds % 1 for seconds in left.values()))
        self._controls.note_drawn()
        return picture(self._desk, width, height)
