"""A bot of your own. Its arguments go to p2pgame: try `python examples/bot.py host --bots 1 --seats 2`."""

import json
import subprocess
import sys


def choose(prompt):
    """Build when there is cash to spare. Otherwise the first action is always a sound one."""
    state, actions = prompt["state"], prompt["actions"]
    spare = state["players"][prompt["seat"]]["cash"] > state["switches"]["start-cash"] // 3
    builds = [action for action in actions if action.startswith("build")]
    return builds[0] if builds and spare else actions[0]


command = [sys.executable, "-m", "p2pgame", *sys.argv[1:], "--json", "--name", "Robot"]
with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8") as node:
    for line in node.stdout:
        message = json.loads(line)
        if message["type"] == "prompt":
            print(choose(message), file=node.stdin, flush=True)
        elif message["type"] == "over":
            print("Won by", " and ".join(message["winners"]))
sys.exit(node.returncode)
