"""What each key does. It goes to the first that wants it: a question, a dialog, the list of moves, the table."""

from collections.abc import Callable
from contextlib import suppress
from time import monotonic

from p2pgame.engine import SQUARES, Accept, OpenOffer, Pass
from p2pgame.text.commands import Command, CommandError, Verb, split_speaker
from p2pgame.text.i18n import _
from p2pgame.text.matching import fold
from p2pgame.text.vocabulary import spellings
from p2pgame.ui.keyboard import Suggestion, read_move
from p2pgame.ui.news import Look, Question, Topic
from p2pgame.ui.screen.desk import Desk
from p2pgame.ui.screen.dialogs import Ending, History
from p2pgame.ui.screen.trade import Composer
from p2pgame.ui.session import REACTION

PAUSE = 1.0  # seconds without Enter before that key leaves a game that has ended


class Controls:
    def __init__(self, desk: Desk, close: Callable[[], None]) -> None:
        self._desk = desk
        self._session = desk.session
        self._close = close
        self._drawn: Question | Suggestion | None = None
        self._offers_seen: dict[int, OpenOffer] = {}
        self._entered_at = self._ready_at = 0.0

    def note_drawn(self) -> None:
        """Enter and `accept` answer only what has been on screen."""
        session, prompt = self._session, self._desk.prompt
        if (drawn := session.question or session.suggestion) != self._drawn:
            self._drawn, self._ready_at = drawn, monotonic() + REACTION * self._is_unbidden(drawn)
        if session.node and not (prompt.text or prompt.menu.is_open):
            self._offers_seen = dict(session.node.story.game.offers)

    def takes_all(self) -> bool:
        return isinstance(self._desk.dialog, Composer) and not self._session.question

    def press(self, key: str) -> None:
        desk, prompt = self._desk, self._desk.prompt
        desk.message = None
        if key in (Verb.FAST, Verb.QUIT):
            self._session.submit(key)
        elif key in (Verb.HELP, Verb.STATUS):
            desk.open(Look(Command(Verb(key)), self._session.seat))
        elif key == "trade":
            self._act("offer")
        elif self._session.question and not prompt.text and key != "enter":
            self._choose_answer(key)
        elif self.takes_all() or not prompt.menu.is_open:
            if not (desk.dialog and not self._session.question and desk.dialog.press(key)):
                self._press_at_table(key)
        elif key in ("up", "down", "tab", "s-tab"):
            prompt.menu.step(1 if key in ("down", "tab") else -1)
        else:
            self._press_at_table(key)

    def _is_unbidden(self, drawn: Question | Suggestion | None) -> bool:
        """Whether it came up by itself and is hard to undo, so that an Enter meant for something else must miss it."""
        node = self._session.node
        if isinstance(drawn, Question):
            return drawn.topic is Topic.AUTO_CLAIM
        if not (node and drawn):
            return False
        is_pass = isinstance(drawn.what, Pass) and node.story.game.active not in node.hand.seats
        return is_pass or drawn.what in (Command(Verb.CONTINUE), Command(Verb.REJOIN))

    def _choose_answer(self, key: str) -> None:
        if key == "escape":
            self._session.submit(Verb.NO)
        else:
            self._desk.says_yes = {"left": True, "right": False}.get(key, not self._desk.says_yes)

    def _press_at_table(self, key: str) -> None:
        desk, prompt, node = self._desk, self._desk.prompt, self._session.node
        match key:
            case "enter":
                self._enter()
            case "down" | "pagedown" if isinstance(desk.dialog, History):  # past its end
                desk.uncover()
            case "escape" if desk.is_covered:
                desk.uncover()
            case "escape":
                prompt.put("")
            case "tab" | "s-tab":
                desk.uncover()
                prompt.tab(1 if key == "tab" else -1)
            case "up" | "down" if prompt.text or not node:
                prompt.menu.step(1 if key == "down" else -1)
            case "up" | "pageup":
                desk.dialog, desk.pointed = History(desk.log), None
            case "left" | "right" if node:
                game, step = node.story.game, 1 if key == "right" else -1
                start = game.players[game.active].position - step if desk.pointed is None else desk.pointed
                ahead = ((start + step * distance) % SQUARES for distance in range(1, SQUARES + 1))
                desk.dialog, desk.pointed = None, next(square for square in ahead if square in game.board.deeds)

    def _enter(self) -> None:
        desk, session = self._desk, self._session
        line = desk.prompt.enter()
        has_paused, self._entered_at = monotonic() > self._entered_at + PAUSE, monotonic()
        if line is None:
            return
        if line.strip():
            desk.uncover()
            self._act(line)
        elif session.question and desk.says_yes:
            session.submit(Verb.YES)
        elif desk.is_covered and not session.question and not isinstance(desk.dialog, Ending):
            desk.uncover()
        elif desk.last_words and not session.question:
            if has_paused and session.is_done:
                self._close()
        elif self._drawn == (session.question or session.suggestion) and monotonic() >= self._ready_at:
            session.enter()

    def _act(self, line: str) -> None:
        desk, node = self._desk, self._session.node
        with suppress(CommandError):  # the session says what is wrong with the line
            if node:
                speaker, rest = split_speaker(line, node.story.names)
                seat = self._session.seat if speaker is None else speaker
                if seat in node.hand.seats and spellings().get(fold(rest)) == "offer":
                    desk.compose(node, seat)
                    return
                _seat, what = read_move(node, rest, speaker)
                offer = node.story.game.offers.get(what.maker) if isinstance(what, Accept) else None
                seen = self._offers_seen.get(offer.maker) if offer else None
                if offer and (seen is None or seen.serial != offer.serial):
                    desk.answer(_("That offer came while you were typing. Look at it first."))
                    return
        self._session.submit(line)
