"""The commands that only show something, as lines of text."""

from p2pgame.node.notices import Hindrance
from p2pgame.text.commands import Verb
from p2pgame.text.moment import help_lines
from p2pgame.text.notices import hindrance
from p2pgame.text.overview import board_lines, status_lines
from p2pgame.ui.news import Look
from p2pgame.ui.session import Session


def look(session: Session, wish: Look) -> list[str]:
    story = session.node.story if session.node else None
    if wish.command.verb is Verb.HELP:
        return help_lines(story.game if story else None, wish.seat, list(Verb), wish.command.argument)
    if not story:
        return [hindrance(Hindrance.NOT_STARTED)]
    return (board_lines if wish.command.verb is Verb.BOARD else status_lines)(story.game, story.names)
