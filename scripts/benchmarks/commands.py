"""The commands that need no table."""

import json
import shlex
import sys
from argparse import Namespace
from random import randrange
from statistics import median

from benchmarks.clock import P2PGAME, Rows, ask_peer, ms, run, wall


def start_up(_: Namespace) -> Rows:
    floor = wall(sys.executable, "-c", "import argparse", runs=31)
    took = wall(P2PGAME, "--help", runs=31)
    yield "`--help`", ms(took), f"{took / floor:.1f} × `import argparse`, {ms(floor)}"
    yield "`rules`", ms(wall(P2PGAME, "rules", runs=11)), ""


def simulate(options: Namespace) -> Rows:
    """The builds and the peer take turns, so that all meet the same noise. Each turn has a new seed."""
    builds = {"`simulate`, `classic`, four `steady`": [P2PGAME]}
    if options.compiled:
        builds["The same, built with `P2PGAME_COMPILE=1`"] = shlex.split(options.compiled)
    ours: dict[str, list[float]] = {title: [] for title in builds}
    theirs = []
    for _ in range(3):
        seed = randrange(10**9)
        for title, command in builds.items():
            ours[title].append(_turns_a_second(command, seed))
        if options.peer:
            theirs.append(ask_peer(options.peer, "turns"))
    for title, speeds in ours.items():
        speed = median(speeds)
        peer = f"{speed / median(theirs):.1f} × the peer's {median(theirs):,.0f}" if theirs else "no peer given"
        yield title, f"{speed:,.0f} turns a CPU second", peer


def _turns_a_second(command: list[str], seed: int) -> float:
    arguments = ("--rules", "classic", "--jobs", "1", "--games", "2000", "--seed", str(seed), "--json")
    result = json.loads(run(*command, "simulate", *arguments))
    return float(result["turns"] / result["cpu_seconds"])
