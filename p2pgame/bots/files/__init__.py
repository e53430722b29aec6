"""Bots that users write themselves, each as one class in a Python file.

Loading a file runs it, so a path must only ever come from the user's own command line. The file is trusted as any
program of theirs is. What this package guards against is its mistakes.
"""

from p2pgame.bots.files.faults import BotFailed, BotFault
from p2pgame.bots.files.loading import BotFile, read_bot_file
from p2pgame.bots.files.referee import FileBot, Referee

__all__ = ["BotFailed", "BotFault", "BotFile", "FileBot", "Referee", "read_bot_file"]
