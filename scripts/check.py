"""Sets up a virtual environment and runs every check. Arguments go to pytest, so --cov adds a coverage report."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

from environment import ROOT, Environment, use_checkout

# Tests with real processes spend much of their time waiting. A container may see more cores than it can use.
WORKERS = min((os.cpu_count() or 1) + 1, 4)
PRODUCT = ["p2pgame", "protocol/p2pgame_protocol"]  # The benchmarks in scripts/ are for Linux only.

STATIC_CHECKS = [
    ["ruff", "check"],
    ["ruff", "format", "--check"],
    ["mypy", "--platform=linux"],
    *(["mypy", f"--platform={name}", f"--cache-dir=.mypy_cache/{name}", *PRODUCT] for name in ("win32", "darwin")),
    ["lint-imports"],
]

environment = Environment(extra="dev")


def run(command: list[str]) -> int:
    tool, *arguments = command
    return subprocess.call([str(environment.bin / tool), *arguments], cwd=ROOT)


environment.prepare()
use_checkout()
with ThreadPoolExecutor(WORKERS) as pool:
    if any(list(pool.map(run, STATIC_CHECKS))):
        sys.exit(1)
if run(["pytest", "--quiet", f"--numprocesses={WORKERS}", "--dist=worksteal", *sys.argv[1:]]):
    sys.exit(1)
