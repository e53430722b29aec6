"""A stay at a table, between the network and a view. Lines go in, and news comes out."""

import asyncio
from collections import deque
from contextlib import suppress
from pathlib import Path
from time import monotonic
from typing import Any, NamedTuple

from p2pgame.engine import Accept, Claim
from p2pgame.errors import CheckFailed, UserError
from p2pgame.net.mesh import Mesh
from p2pgame.node import notices
from p2pgame.node.lobby import Lobby, names_in
from p2pgame.node.names import short_id
from p2pgame.node.node import Node
from p2pgame.node.notices import Notice
from p2pgame.node.setup import Setup
from p2pgame.node.table import Table
from p2pgame.node.visitor import Visitor
from p2pgame.store.home import Home
from p2pgame.store.save import Save
from p2pgame.text.commands import Command, Verb, spell
from p2pgame.text.notices import tell_table
from p2pgame.ui import keyboard
from p2pgame.ui.keyboard import Suggestion
from p2pgame.ui.news import Ended, News, Question, View
from p2pgame.ui.orders import Orders

MAX_TYPED_AHEAD = 64
STALL = 0.5  # seconds after which a command no longer waits behind a move
REACTION = 0.6  # seconds for which Enter does nothing after someone else has changed what it would do


class Typed(NamedTuple):
    line: str
    at: float
    is_move: bool
    subject: int | None  # of the offer that an `accept` was typed at


class Session:
    """Views read `table.phase` (a Lobby, a Visitor or a Node) afresh each time, and never change it themselves."""

    def __init__(self, table: Table, mesh: Mesh, home: Home, *, is_human: bool) -> None:
        self.table = table
        self.mesh = mesh
        self.home = home
        self.record: Path | None = None  # once the game is over
        self.is_done = False  # the game is over, and no peer needs this node
        self.suggestion: Suggestion | None = None  # what Enter does
        self._orders = Orders(table, home, self._note, asks_first=is_human)
        self._view: View | None = None
        self._news: list[News] = []
        self._typed: deque[Typed] = deque()
        self._idle = asyncio.Event()
        self._finished: asyncio.Future[UserError | None] = asyncio.get_running_loop().create_future()
        self._enter_at = 0.0
        self._should_ask = is_human and not table.habits.auto_claim and home.preferences().auto_claim is None
        table.show = self._show

    @property
    def node(self) -> Node | None:
        return self.table.phase if isinstance(self.table.phase, Node) else None

    @property
    def setup(self) -> Setup | None:
        """None until a visitor has heard from the lobby."""
        phase = self.table.phase
        return phase.ledger.founding.setup if isinstance(phase, Node) else phase.setup

    @property
    def seat(self) -> int | None:
        """The seat that the prompt speaks to. None for a spectator, and in the lobby."""
        return keyboard.current_seat(self.node) if self.node else None

    @property
    def question(self) -> Question | None:
        return self._orders.question

    @property
    def game(self) -> str | None:
        """The name to resume it by."""
        return short_id(self.node.ledger.chain.game) if self.node else None

    @property
    def is_at_the_door(self) -> bool:
        """Whether this is a visitor who has not been let in yet."""
        room = self.table.room
        return isinstance(self.table.phase, Visitor) and not (room and names_in(room, self.table.post.me))

    def codes(self) -> list[str]:
        """What those inside see beside this visitor's name."""
        return [link.code for key, link in self.table.post.links.items() if self.table.phase.is_member(key)]

    def addresses(self) -> list[str]:
        """What others can give to `join`, the likeliest first. Empty off the network."""
        return [f"{host}:{self.mesh.port}" for host in self.mesh.interfaces.reachable_at()] if self.mesh.port else []

    async def run(self, view: View) -> None:
        """Returns when the view does, or the player has quit or left."""
        self._view = view
        tasks = [asyncio.create_task(view.run()), asyncio.create_task(self.mesh.run())]
        ends: list[asyncio.Future[Any]] = [*tasks, self._finished]
        try:
            done, _ = await asyncio.wait(ends, return_when=asyncio.FIRST_COMPLETED)
            for task in done:
                if error := task.result():
                    raise error
        finally:
            self._view = None
            if isinstance(self.table.phase, Lobby):
                with self.table.step():
                    self.table.phase.close()
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks)

    def submit(self, line: str) -> None:
        """Takes a line. One that is typed ahead waits until the move before it is made and the dice have landed."""
        subject, is_move = None, False
        with suppress(UserError):
            seat, what = self._orders.read(line)
            is_move = not isinstance(what, Command | Claim)
            if isinstance(what, Accept) and self.node and seat is not None:
                subject = self.node.story.game.subject(seat, what) or None
        self._typed.append(Typed(line, monotonic(), is_move, subject))
        self._idle.clear()
        self.mesh.guard(self._work)

    def take(self, line: str) -> None:
        """A line from a person, for whom an empty one is Enter."""
        if line.strip():
            self.submit(line)
        else:
            self.enter()

    def enter(self) -> None:
        """An empty line: no to a question, and otherwise the obvious move, if it has been on screen to see."""
        if self.question:
            self.submit(Verb.NO)
        elif self.suggestion and not self._typed and monotonic() >= self._enter_at:
            self.mesh.guard(self._obey, "", None, self.suggestion)

    async def settled(self) -> None:
        """Waits until every line has had its effect, or the table has stalled."""
        if self.has_work:  # Enter's moves and the others' dice come by no line
            self._idle.clear()
        with suppress(TimeoutError):
            async with asyncio.timeout(STALL):
                await self._idle.wait()

    @property
    def has_work(self) -> bool:
        """Whether a line or a move is on its way, at a table that is not waiting for anyone."""
        return bool(self._typed) or not self._is_settled()

    def _is_settled(self) -> bool:
        node = self.node
        return not node or bool(node.presence.missing) or not (node.hand.queue or node.story.game.chance)

    def _work(self) -> None:
        typed = self._typed
        while typed and (self._is_settled() or len(typed) > MAX_TYPED_AHEAD):
            first = typed.popleft()
            self._obey(first.line, first.subject)
        for late in [each for each in typed if not each.is_move and monotonic() - each.at >= STALL]:
            typed.remove(late)
            self._obey(late.line)
        if any(not each.is_move for each in typed):
            asyncio.get_running_loop().call_later(STALL / 2, self.mesh.guard, self._work)
        elif not self.has_work:
            self._idle.set()

    def _obey(self, line: str, subject: int | None = None, meant: Suggestion | None = None) -> None:
        if self._finished.done():
            return
        self.suggestion = None  # whatever Enter does next follows from the player's own line
        with self.table.step():
            self._orders.obey(line, subject, meant)
        self._show([])
        if self._orders.wants_to_quit:
            self._finish()

    def _note(self, news: News) -> None:
        self._news.append(news)

    def _show(self, fresh: list[Notice]) -> None:
        for notice in fresh:
            self._take(notice)
        node = self.node
        if self._should_ask and node and node.hand.seats and node.story.game.rules.switches.rent_claims:
            self._should_ask = False
            if not self.table.habits.autoplay:
                self._orders.ask_about_claims()
        suggestion = keyboard.suggest(self.table)
        if self.suggestion and suggestion != self.suggestion:
            self._enter_at = monotonic() + REACTION
        self.suggestion = suggestion
        news, self._news = self._news, []
        if self._view:
            self._view.show(news)
        if not self._idle.is_set():
            asyncio.get_running_loop().call_soon(self.mesh.guard, self._work)

    def _take(self, notice: Notice) -> None:
        node = self.node
        if node and isinstance(notice, notices.MoveRefused):
            line = spell(notice.action, node.story.names, node.story.game)
            self._note(self._orders.rejection(line, notice.why, notice.seat))
        elif not node and isinstance(notice, notices.TurnedAway):
            self._finish(CheckFailed(tell_table(notice)))
        else:
            self._note(notice)
        if node and isinstance(save := node.replica.journal, Save):
            if isinstance(notice, notices.Over):
                self.record = self.home.keep_record(save)
                self._note(Ended(self.record))
            elif isinstance(notice, notices.Done):
                self.is_done = node.ledger.chain.is_over
                if node.is_leaving:
                    self._finish()

    def _finish(self, error: UserError | None = None) -> None:
        if not self._finished.done():
            self._finished.set_result(error)
