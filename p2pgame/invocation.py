"""How this program was started: at a terminal or not, and by which command."""

import os
import shlex
import subprocess
import sys


def command_line(*arguments: str) -> str:
    """scripts/play.py names itself in P2PGAME_COMMAND, since it puts no `p2pgame` on the path."""
    quote = subprocess.list2cmdline if os.name == "nt" else shlex.join
    return f"{os.environ.get('P2PGAME_COMMAND', 'p2pgame')} {quote(arguments)}".rstrip()


def has_terminal() -> bool:
    """Whether both input and output are a terminal that can move its cursor."""
    return bool(sys.stdin and sys.stdin.isatty() and sys.stdout.isatty() and os.environ.get("TERM") != "dumb")
