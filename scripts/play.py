"""Sets up a virtual environment and starts the game, passing the arguments on."""

import os
import shlex
import signal
import subprocess
import sys

from environment import prepare

script = sys.argv[0]
shown = subprocess.list2cmdline(["py", script]) if os.name == "nt" else "python3 " + shlex.quote(script)
os.environ["P2PGAME_COMMAND"] = shown  # for the commands that the game tells players to type
command = [prepare(), "-m", "p2pgame", *sys.argv[1:]]
if os.name == "nt":  # Windows cannot replace a process, so wait for the game and leave Ctrl-C to it
    signal.signal(signal.SIGINT, lambda *_: None)
    sys.exit(subprocess.call(command))
os.execv(command[0], command)
