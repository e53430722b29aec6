"""The one module that writes to the terminal. It fills the window, with a line editor in the last row."""

import signal
from collections.abc import Callable
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

from prompt_toolkit import Application
from prompt_toolkit.buffer import Buffer
from prompt_toolkit.key_binding import KeyBindings
from prompt_toolkit.layout import BufferControl, Container, Dimension, Layout, Window
from prompt_toolkit.layout.mouse_handlers import MouseHandlers
from prompt_toolkit.layout.screen import Char, Screen, WritePosition
from prompt_toolkit.utils import get_cwidth

from p2pgame.ui.job_control import restoring_after_stop
from p2pgame.ui.screen import style
from p2pgame.ui.screen.cells import Span, StyledLine, cells, cut, fit, justify, length, printable

ESCAPE_WAIT = 0.04  # seconds in which the rest of a key's escape sequence must arrive
ALT_WAIT = 0.01  # and then the key that would make Esc mean Alt


class ScreenContent(NamedTuple):
    lines: list[StyledLine]  # all but the last row
    prompt: StyledLine
    keys: list[str]  # as many as fit are shown in an empty last row


class Terminal:
    def __init__(self, draw: Callable[[int, int], ScreenContent], editor: Buffer, keys: KeyBindings) -> None:
        self._app: Application[None] = Application(
            Layout(_Canvas(draw, editor)), key_bindings=keys, full_screen=True, max_render_postpone_time=None
        )
        self._app.ttimeoutlen = ESCAPE_WAIT
        self._app.timeoutlen = ALT_WAIT

    async def run(self) -> None:
        try:
            with restoring_after_stop(self._app):
                await self._app.run_async(handle_sigint=False, set_exception_handler=False)
        except EOFError:  # the terminal has gone
            pass
        except KeyboardInterrupt:  # Ctrl-C comes as a key, and the program should end as it does on the signal
            signal.raise_signal(signal.SIGINT)

    def redraw(self) -> None:
        self._app.invalidate()

    def ring(self) -> None:
        self._app.output.bell()

    def close(self) -> None:
        if self._app.is_running and not self._app.is_done:
            self._app.exit()


class _Canvas(Container):
    """Writes rows straight to the screen, which is several times quicker than through a window."""

    def __init__(self, draw: Callable[[int, int], ScreenContent], editor: Buffer) -> None:
        self._draw = draw
        self._editor = editor
        self._window = Window(BufferControl(editor), style=f"{style.SCREEN} {style.STRONG}")

    def reset(self) -> None:
        self._window.reset()

    def get_children(self) -> list[Container]:
        return [self._window]

    def preferred_width(self, max_available_width: int) -> Dimension:
        return Dimension()

    def preferred_height(self, width: int, max_available_height: int) -> Dimension:
        return Dimension()

    def write_to_screen(
        self,
        screen: Screen,
        mouse_handlers: MouseHandlers,
        write_position: WritePosition,
        parent_style: str,
        erase_bg: bool,
        z_index: int | None,
    ) -> None:
        width, height = write_position.width, write_position.height
        lines, prompt, keys = self._draw(width, height)
        x = min(length(prompt), width // 2)
        prompt = fit(prompt, x)
        if self._editor.text:
            keys = []
        while keys and cells(" · ".join(keys)) > width - x - 2:
            keys = keys[:-1]
        last = justify(prompt, [(style.QUIET, " · ".join(keys))], width)
        for y, line in enumerate([*lines, last][-height:]):
            screen.data_buffer[y].update(_row(tuple(line), width))
        place = WritePosition(x, height - 1, 1 if keys else width - x, 1)
        self._window.write_to_screen(screen, mouse_handlers, place, parent_style, erase_bg, z_index)


@lru_cache(maxsize=256)
def _row(line: tuple[Span, ...], width: int) -> dict[int, Char]:
    return dict(enumerate(chain.from_iterable(map(_chars, cut(list(line), 0, width)))))


@lru_cache(maxsize=2048)
def _chars(span: Span) -> list[Char]:
    """Returns a character for each cell. An accent shares its letter's cell, and a wide character takes two."""
    own, text = span
    look, chars, base = f"{style.SCREEN} {own}", list[Char](), 0
    for char in printable(text):
        if size := get_cwidth(char):
            base = len(chars)
            chars += [_char(char, look), _char("", look)][:size]
        elif chars:
            chars[base] = _char(chars[base].char + char, look)
    return chars


_char = lru_cache(maxsize=8192)(Char)
