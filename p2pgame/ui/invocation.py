"""Commands for a player to copy, written the way that this program was started."""

import os
import shlex
import subprocess


def command_line(*arguments: str) -> str:
    """scripts/play.py names itself in P2PGAME_COMMAND, since it puts no `p2pgame` on the path."""
    quote = subprocess.list2cmdline if os.name == "nt" else shlex.join
    return f"{os.environ.get('P2PGAME_COMMAND', 'p2pgame')} {quote(arguments)}".rstrip()
