"""Reading a bot's file, and finding its class."""

import os
import sys
from functools import cache
from itertools import count
from types import ModuleType
from typing import NamedTuple

from p2pgame.bots.bot import Bot
from p2pgame.bots.files.faults import BotFailed, BotFault
from p2pgame.bots.files.runner import run

MAX_BYTES = 1_000_000
SECONDS_TO_LOAD = 60  # The file may import large libraries.

_module_numbers = count()


class BotFile(NamedTuple):
    """A file as it was when it was read. Worker processes are sent this, so an edit cannot change a running series."""

    name: str  # as the user typed it
    path: str
    source: bytes


def read_bot_file(name: str) -> BotFile:
    """Reads the file and runs it, so that a fault in it shows before any game begins."""
    path = os.path.abspath(os.path.expanduser(name))
    try:
        with open(path, "rb") as opened:
            source = opened.read(MAX_BYTES + 1)
    except OSError as error:
        raise BotFailed(name, BotFault.UNREADABLE, error.strerror or "") from None
    if len(source) > MAX_BYTES:
        raise BotFailed(name, BotFault.TOO_LARGE, str(MAX_BYTES))
    file = BotFile(name, path, source)
    bot_class(file)
    return file


@cache
def bot_class(file: BotFile) -> type[Bot]:
    """Runs the file, once in each process, and returns its bot. A class that it imports or subclasses is not that."""
    module = ModuleType(f"p2pgame_bot_{next(_module_numbers)}")
    module.__file__ = file.path
    sys.modules[module.__name__] = module  # A dataclass in the file looks its module up here.
    sys.path.append(os.path.dirname(file.path))  # It may import the files beside it, but they hide no library.
    run(file.name, lambda: exec(compile(file.source, file.path, "exec"), vars(module)), SECONDS_TO_LOAD)

    classes = {each for each in vars(module).values() if isinstance(each, type) and issubclass(each, Bot)}
    own = {each for each in classes if each.__module__ == module.__name__}
    bots = own - {base for each in own for base in each.__mro__[1:]}
    if not bots:
        raise BotFailed(file.name, BotFault.NO_CLASS)
    if len(bots) > 1:
        raise BotFailed(file.name, BotFault.SEVERAL_CLASSES, ", ".join(sorted(bot.__name__ for bot in bots)))
    return bots.pop()
