"""The commands that need no table."""

import json
import sys
from argparse import Namespace
from statistics import median

from benchmarks.clock import P2PGAME, Rows, ask_peer, ms, run, wall


def start_up(_: Namespace) -> Rows:
    floor = wall(sys.executable, "-c", "import argparse", runs=31)
    took = wall(P2PGAME, "--help", runs=31)
    yield "`--help`", ms(took), f"{took / floor:.1f} × `import argparse`, {ms(floor)}"
    yield "`rules`", ms(wall(P2PGAME, "rules", runs=11)), ""


def simulate(options: Namespace) -> Rows:
    """Takes turns with the peer, so that both meet the same noise. Each run has a new seed."""
    ours, theirs = [], []
    for _ in range(3):
        result = json.loads(run(P2PGAME, "simulate", "--rules", "classic", "--jobs", "1", "--games", "2000", "--json"))
        ours.append(result["turns"] / result["cpu_seconds"])
        if options.peer:
            theirs.append(ask_peer(options.peer, "turns"))
    peer = f"{median(ours) / median(theirs):.1f} × the peer's {median(theirs):,.0f}" if theirs else "no peer given"
    yield "`simulate`, `classic`, four `steady`", f"{median(ours):,.0f} turns a CPU second", peer
