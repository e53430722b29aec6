"""The full screen as a session's view. It is drawn after a key or updates, and otherwise only for a countdown."""

import asyncio
from collections.abc import Sequence

from p2pgame.client.guidance import Bell
from p2pgame.client.session import Session
from p2pgame.client.updates import Reply, Update
from p2pgame.names import Names
from p2pgame.text.i18n import _
from p2pgame.ui.screen import live
from p2pgame.ui.screen.controls import Controls
from p2pgame.ui.screen.keys import bindings
from p2pgame.ui.screen.render import render
from p2pgame.ui.screen.state import ScreenState
from p2pgame.ui.screen.terminal import Picture, Terminal

GLANCE = 1.0  # seconds between looks at who is watching
IN_THE_AIR = 0.05  # seconds for which a move or a throw under way is not drawn, since that would only delay it


class ScreenView:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._state = state = ScreenState(session)
        self._controls = Controls(state, lambda: self._terminal.close())
        keys = bindings(self._press, lambda: not state.prompt.text, self._controls.takes_all)
        self._terminal = Terminal(self._paint, state.prompt.editor, keys)
        self._bell = Bell(session)
        self._late_redraw: asyncio.TimerHandle | None = None

    async def run(self) -> None:
        greeting = asyncio.create_task(self._greet_watchers())
        try:
            await self._terminal.run()
        finally:
            greeting.cancel()
            for line in self._state.last_words:  # the screen takes everything else away with it
                print(line)

    def show(self, updates: Sequence[Update]) -> None:
        for update in updates:
            self._state.take(update)
        if self._bell.rings(updates):
            self._terminal.ring()
        self._redraw()

    def _press(self, key: str) -> object:
        self._controls.press(key)
        self._redraw()
        return NotImplemented  # prompt_toolkit's word for: do not redraw

    def _redraw(self) -> None:
        playing = self._session.status.playing
        if playing and (playing.game.chance or playing.queued_seats):
            self._redraw_in(IN_THE_AIR)
        else:
            self._terminal.redraw()

    async def _greet_watchers(self) -> None:
        """They come and go without a round or a notice."""
        known: Names = ()
        while True:
            await asyncio.sleep(GLANCE)
            playing = self._session.status.playing
            if playing and (here := playing.spectators) != known:
                self.show([Reply(_("{name} is watching.").format(name=name)) for name in here if name not in known])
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
        playing = self._session.status.playing
        self._cancel_late_redraw()
        if playing and (left := live.seconds_to_claim(self._session, playing)):
            self._redraw_in(min(seconds % 1 for seconds in left.values()))
        self._controls.note_drawn()
        return render(self._state, width, height)
