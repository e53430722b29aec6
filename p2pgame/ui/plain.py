"""`--plain`: the game as lines that follow one another, for screen readers, pipes and those who like it so."""

import asyncio
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Protocol

from p2pgame.engine.events import Offered, Rolled, TurnStarted
from p2pgame.node import notices as n
from p2pgame.node.node import Node
from p2pgame.text import moment
from p2pgame.text.amounts import money
from p2pgame.text.commands import CommandError, Verb
from p2pgame.text.i18n import _
from p2pgame.text.notices import tell, tell_table
from p2pgame.text.offers import offer_effects
from p2pgame.text.overview import fortune_lines, status_lines
from p2pgame.ui.guidance import Bell, enter_line, guidance
from p2pgame.ui.invocation import has_terminal
from p2pgame.ui.lobby_lines import lobby_lines
from p2pgame.ui.looks import counter_line, ending_lines, log_lines, look
from p2pgame.ui.news import Ended, Look, News, Question, Rejected, Remark
from p2pgame.ui.session import Session
from p2pgame.ui.stdin import feed

RECAP_LINES = 8


class Console(Protocol):
    def write(self, lines: Sequence[str], *, ring: bool) -> None: ...

    def propose(self, line: str) -> None:
        """Puts a line up for editing, if there is an editor."""

    async def read(self) -> None:
        """Hands lines to the session, and returns when the player wants no more."""


class PlainView:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._done = asyncio.Event()
        self._bell = Bell(session)
        self._lobby: list[str] = []
        self._guidance: list[str] = []
        self._console: Console = Pipe(session)
        if has_terminal():
            from p2pgame.ui.plain_terminal import Terminal

            self._console = Terminal(session, self._prompt)

    async def run(self) -> None:
        tasks = [asyncio.create_task(self._console.read()), asyncio.create_task(self._done.wait())]
        try:
            done, _pending = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
            done.pop().result()
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks)  # the terminal is restored before anyone else prints

    def show(self, news: Sequence[News]) -> None:
        session, node = self._session, self._session.node
        lines = [line for item in news for line in self._lines(item)]
        if node:
            # After a double the same words are due again.
            has_rolled = any(isinstance(item, n.Happened) and isinstance(item.event, Rolled) for item in news)
            before, self._guidance = self._guidance, guidance(session)
            if has_rolled or self._guidance != before:
                lines += self._guidance
        else:
            before, self._lobby = self._lobby, lobby_lines(session)
            lines = [line for line in self._lobby if line not in before] + lines
        self._console.write(lines, ring=self._bell.rings(news))
        if session.is_done:
            self._done.set()

    def _lines(self, item: News) -> Iterator[str]:
        session, node = self._session, self._session.node
        match item:
            case Rejected(message=text) | Remark(text):
                yield text
            case Question():
                if isinstance(self._console, Pipe):  # on a terminal it stays in sight, in the prompt
                    yield _asked(item)
            case Look(command, seat):
                yield from look(session, item)
                if node and command.verb is Verb.COUNTER:
                    with suppress(CommandError):  # the lines above have said why
                        self._console.propose(counter_line(node.story, command.argument, seat))
            case Ended():
                story = session.table.node.story
                yield from fortune_lines(story.fortunes, story.names, story.game.rules.currency)
                yield from ending_lines(story, item)
            case _ if node:
                yield from _notice_lines(item, node)
            case _:
                yield from filter(None, [tell_table(item)])

    def _prompt(self) -> str:
        """Short, since it is drawn again after every line: who types, their cash, and Enter's move."""
        node, seat = self._session.node, self._session.seat
        enter = enter_line(self._session)
        prompt = f"[{enter}]> " if enter else "> "
        if node is None:
            return prompt
        game, names = node.story.game, node.story.names
        if seat is not None:
            prompt = f"{names[seat]}, {money(game.players[seat].cash, game.rules.currency)}{' ' * bool(enter)}{prompt}"
        if question := self._session.question:
            return f"{_asked(question)}\n{prompt}"
        return prompt if self._guidance or game.winners else f"{moment.waiting_for(game, names, seat)}\n{prompt}"


class Pipe:
    """Standard input and output where they are no terminal. An empty line is Enter."""

    def __init__(self, session: Session) -> None:
        self._session = session

    def write(self, lines: Sequence[str], *, ring: bool) -> None:
        if lines:
            print(*lines, sep="\n", flush=True)

    def propose(self, line: str) -> None:
        """The line has been printed, and that is all that can be done here."""

    async def read(self) -> None:
        await feed(self._session, self._session.take)


def _asked(question: Question) -> str:
    return f"{question.text} " + _('Type "yes" or "no".')


def _notice_lines(notice: n.Notice, node: Node) -> Iterator[str]:
    story = node.story
    game, names = story.game, story.names
    event = notice.event if isinstance(notice, n.Happened) else None
    if isinstance(event, TurnStarted):
        yield ""
    if sentence := tell(notice, names, game.rules):
        yield sentence
    if isinstance(notice, n.Started) and notice.resumed:
        yield from log_lines(story, RECAP_LINES)
        yield from status_lines(game, names)
    elif isinstance(event, Offered) and (offer := game.offers.get(event.maker)) and offer.legs == event.legs:
        is_ours = any(seat in node.hand.seats for seat in offer.parties)
        yield from (f"  {line}" for line in offer_effects(offer.legs, game, names) if is_ours)
