"""What reaches the terminal, when only the rows that have changed are written."""

import asyncio
import io
from random import Random

import pyte
from prompt_toolkit.application import create_app_session
from prompt_toolkit.buffer import Buffer
from prompt_toolkit.data_structures import Size
from prompt_toolkit.input import create_pipe_input
from prompt_toolkit.key_binding import KeyBindings
from prompt_toolkit.output.vt100 import Vt100_Output

from p2pgame.ui.screen.terminal import ScreenContent, Terminal

TEXTS = ["", "Kari", "Kari pays", "Ola pays 200", "Åse"]


async def draw_random_frames(written, window):
    rng, rows, drawn = Random(1), [""] * 5, asyncio.Event()

    def draw(_width, height):
        drawn.set()
        return ScreenContent([[("", text)] for text in rows[: height - 1]], [("", "> ")], [])

    async def redraw():
        drawn.clear()
        terminal.redraw()
        await drawn.wait()
        text = written.getvalue()
        written.seek(0)
        written.truncate()
        return text

    terminal = Terminal(draw, Buffer(), KeyBindings())
    running = asyncio.create_task(terminal.run())
    stream = pyte.Stream(window)
    await drawn.wait()
    for _ in range(300):
        rows = [rng.choice(TEXTS) if rng.random() < 0.2 else text for text in rows]
        if rng.random() < 0.05:
            window.resize(rng.choice([4, 6]), rng.choice([20, 30]))
        stream.feed(await redraw())
        assert [line.rstrip() for line in window.display] == [*rows[: window.lines - 1], ">"]
    for first_row in ("Kari", "Kari", "Kari pays"):
        rows[0] = first_row
        last_written = await redraw()
    assert "pays" in last_written and "Kari" not in last_written
    terminal.close()
    await running


def test_the_window_shows_each_frame_whatever_has_changed_since_the_last():
    written, window = io.StringIO(), pyte.Screen(20, 6)
    output = Vt100_Output(written, lambda: Size(window.lines, window.columns), term="xterm", enable_cpr=False)
    with create_pipe_input() as keys, create_app_session(keys, output):
        asyncio.run(draw_random_frames(written, window))
