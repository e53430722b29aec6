"""What is wanted of the players at this keyboard, and when to call them."""

from collections.abc import Sequence

from p2pgame.engine import Phase
from p2pgame.engine.events import TurnStarted
from p2pgame.node.notices import Happened, Knocked, Proposed
from p2pgame.text import moment
from p2pgame.text.choices import typed
from p2pgame.text.commands import Command, Verb, offers_to_answer
from p2pgame.text.i18n import _
from p2pgame.text.vocabulary import word
from p2pgame.ui.keyboard import needed_seats
from p2pgame.ui.news import News
from p2pgame.ui.session import Session


class Bell:
    """Rings when the table turns to this keyboard, and not for what follows from the player's own move."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._was_needed = False

    def rings(self, news: Sequence[News]) -> bool:
        """Ask once for each batch of news."""
        node, was_needed = self._session.node, self._was_needed
        self._was_needed = _needed_seat(self._session) is not None
        if any(isinstance(item, Knocked | Proposed) for item in news):
            return True
        if not (node and self._was_needed):
            return False
        if node.story.game.active in node.hand.seats:
            return any(isinstance(item, Happened) and isinstance(item.event, TurnStarted) for item in news)
        return not was_needed


def guidance(session: Session) -> list[str]:
    """Where the game stands and what can be done, or nothing while no seat here is needed."""
    seat = _needed_seat(session)
    if seat is None or session.question:
        return []
    node = session.table.node
    game, names = node.story.game, node.story.names
    state = moment.waiting_for(game, names, seat)
    if offers_to_answer(game, seat) and not game.auction:
        state += " " + _("An offer waits for your answer.")
    lines = [f"{names[seat]}: {state}" if len(node.hand.seats) > 1 else state]
    if game.phase is Phase.DEBT and seat in game.awaited():
        lines += moment.debt_plan(game, names, seat)
    enter = session.suggestion.what if session.suggestion and session.suggestion.seat == seat else None
    return [*lines, moment.can_do(game, names, seat, None if isinstance(enter, Command) else enter)]


def enter_line(session: Session) -> str:
    """The command that Enter stands for, in the reader's language, or ""."""
    if session.question:
        return word(Verb.NO)
    if session.suggestion is None:
        return ""
    seat, what = session.suggestion
    if isinstance(what, Command):
        return f"{word(what.verb)} {what.argument}".rstrip()
    story = session.table.node.story
    return typed(what, story.game, story.names, seat)


def _needed_seat(session: Session) -> int | None:
    node = session.node
    return next(iter(needed_seats(node)), None) if node and not session.table.habits.autoplay else None
