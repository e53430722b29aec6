"""What each key does. A key goes to the first that wants it: a question, a dialog, the menu, or the table."""

from collections.abc import Callable

from p2pgame.client.seen import Seen
from p2pgame.engine import SQUARES, Game
from p2pgame.text.parser import Command
from p2pgame.ui.screen.dialogs import LogDialog
from p2pgame.ui.screen.ending import GameOverDialog
from p2pgame.ui.screen.state import ScreenState
from p2pgame.ui.screen.trade import TradeBuilder

PAUSE = 1.0  # seconds without Enter before that key leaves a game that has ended
STEPS = {"down": 1, "tab": 1, "right": 1, "up": -1, "s-tab": -1, "left": -1}


class Controls:
    def __init__(self, state: ScreenState, close: Callable[[], None]) -> None:
        self._state = state
        self._session = state.session
        self._close = close
        self._seen = Seen()
        self._entered_at = 0.0
        state.prompt.editor.on_text_changed += self._note_typing

    def note_drawn(self) -> None:
        """Records what is on screen, since Enter, `accept` and `rejoin` may answer only what the player has seen.

        Nothing is recorded again once typing has begun. An offer that arrives meanwhile counts as unseen.
        """
        self._session.note_drawn()
        prompt = self._state.prompt
        if not (prompt.text or prompt.menu.is_open):
            self._seen = Seen.of(self._session.status)

    def captures_keys(self) -> bool:
        """Says whether the trade builder is open, and wants the keys that would otherwise edit the line."""
        return isinstance(self._state.dialog, TradeBuilder) and not self._session.question

    def press(self, key: str) -> None:
        state, prompt, question = self._state, self._state.prompt, self._session.question
        state.message = None
        if self._session.note_key() and not prompt.text:
            return  # The key has said "I am here", and must not also make a move.
        if key in ("fast", "quit", "help", "status", "rematch", "menu"):
            self._session.choose(Command(key))
        elif key == "trade":
            self._act("offer")
        elif question and not prompt.text and key != "enter":
            self._choose_answer(key)
        elif self.captures_keys() or not prompt.menu.is_open:
            dialog = state.dialog or state.summary
            if question or not dialog or not dialog.press(key):
                self._press_at_table(key)
        elif key in ("up", "down", "tab", "s-tab"):
            prompt.menu.step(STEPS[key])
        else:
            self._press_at_table(key)

    def _note_typing(self, _editor: object) -> None:
        self._session.note_key()

    def _choose_answer(self, key: str) -> None:
        if key == "escape":
            self._session.choose(Command("no"))
        elif key in ("left", "right"):
            self._state.says_yes = key == "left"
        else:
            self._state.says_yes = not self._state.says_yes

    def _press_at_table(self, key: str) -> None:
        state, prompt, playing = self._state, self._state.prompt, self._session.status.playing
        if not (prompt.text or prompt.menu.is_open or state.has_overlay or self._session.question) and state.form.press(
            key
        ):
            return
        match key:
            case "enter":
                self._enter()
            case "down" | "pagedown" if isinstance(state.dialog, LogDialog):  # The log is at its end.
                state.close_overlay()
            case "escape" if state.has_overlay:
                state.close_overlay()
            case "escape":
                prompt.put("")
            case "tab" | "s-tab":
                state.close_overlay()
                prompt.tab(STEPS[key])
            case "up" | "down" if prompt.text:
                prompt.menu.step(STEPS[key])
            case "up" | "pageup" if playing or key == "pageup":
                state.dialog, state.selected = LogDialog(state.log), None
            case "left" | "right" if playing:
                state.dialog, state.selected = None, _next_deed(playing.game, state.selected, STEPS[key])

    def _enter(self) -> None:
        state, session = self._state, self._session
        line = state.prompt.enter()
        has_paused = session.clock.time() > self._entered_at + PAUSE
        self._entered_at = session.clock.time()
        if line is None:
            return
        if line.strip():
            state.close_overlay()
            self._act(line)
        elif session.question and state.says_yes != session.question.default:
            session.choose(Command("yes" if state.says_yes else "no"))
        elif session.question:
            session.enter()
        elif state.has_overlay and not isinstance(state.dialog, GameOverDialog):
            state.close_overlay()
        elif not state.exit_lines:
            session.enter()
        elif has_paused and session.is_done:
            self._close()

    def _act(self, text: str) -> None:
        """Submits a line, except that a bare `offer` opens the trade dialog."""
        session, playing = self._session, self._session.status.playing
        line = session.read(text, self._seen)
        seat = session.seat if line.speaker is None else line.speaker
        if playing and seat is not None and seat in playing.own_seats and line.meaning == Command("offer"):
            self._state.open_trade_builder(playing, seat)
        else:
            session.submit(line)


def _next_deed(game: Game, selected: int | None, step: int) -> int:
    """Returns the next deed in a direction. The first press starts where the active player stands."""
    square = game.players[game.active].position
    if selected is not None:
        square = (selected + step) % SQUARES
    while square not in game.board.deeds:
        square = (square + step) % SQUARES
    return square
