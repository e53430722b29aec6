"""Lines from standard input, whether it is a pipe, a file or a console, on any platform."""

import asyncio
import threading
from collections.abc import AsyncIterator
from contextlib import suppress
from queue import SimpleQueue

from p2pgame.text.commands import MAX_LINE


async def typed_lines() -> AsyncIterator[str]:
    """Reads a line only when one is wanted. A line that is too long is cut to just past the limit."""
    loop = asyncio.get_running_loop()
    wanted: SimpleQueue[None] = SimpleQueue()
    lines: asyncio.Queue[str] = asyncio.Queue()

    def read() -> None:
        # Its own file object: Python cannot shut down while a thread is reading sys.stdin.
        with suppress(OSError, RuntimeError), open(0, encoding="utf-8-sig", errors="replace", closefd=False) as file:
            while wanted.get() is None and (line := file.readline(MAX_LINE + 2)):
                rest = line
                while rest and not rest.endswith("\n"):
                    rest = file.readline(MAX_LINE)
                loop.call_soon_threadsafe(lines.put_nowait, line)
        with suppress(RuntimeError):  # the loop has closed
            loop.call_soon_threadsafe(lines.put_nowait, "")

    threading.Thread(target=read, daemon=True).start()
    while True:
        wanted.put(None)
        if not (line := await lines.get()):
            return
        yield line.rstrip("\n")
