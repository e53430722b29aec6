"""Taking the terminal back after the program has been stopped and continued, as with SIGSTOP and `fg`."""

import asyncio
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from prompt_toolkit import Application


def repaint(app: Application[Any]) -> None:
    """Draws everything again, without trusting what the terminal is thought to show."""
    app.renderer.reset()
    app.invalidate()


@contextmanager
def restoring_after_stop(app: Application[Any]) -> Iterator[None]:
    """While the program is stopped, the shell writes on its screen and takes the terminal out of raw mode."""

    def restore() -> None:
        if app.is_running:
            # This is never exited, because the application puts back the terminal's first mode when it ends.
            app.input.raw_mode().__enter__()
            repaint(app)

    if sys.platform == "win32":
        yield
    else:
        loop = asyncio.get_running_loop()
        loop.add_signal_handler(signal.SIGCONT, restore)
        try:
            yield
        finally:
            loop.remove_signal_handler(signal.SIGCONT)
