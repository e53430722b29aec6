"""Sets up a virtual environment and runs every check. Arguments go to pytest, so --cov adds a coverage report."""

import os
import subprocess
import sys

from environment import ROOT, Environment, use_checkout

# Tests with real processes spend much of their time waiting. A container may see more cores than it can use.
WORKERS = min((os.cpu_count() or 1) + 1, 4)
PRODUCT = ["p2pgame", "protocol/p2pgame_protocol"]  # The benchmarks in scripts/ are for Linux only.

environment = Environment(extra="dev")
environment.prepare()
use_checkout()
for tool, *arguments in (
    ["ruff", "check"],
    ["ruff", "format", "--check"],
    ["mypy", "--platform=linux"],
    *(["mypy", f"--platform={name}", f"--cache-dir=.mypy_cache/{name}", *PRODUCT] for name in ("win32", "darwin")),
    ["lint-imports"],
    ["pytest", "--quiet", f"--numprocesses={WORKERS}", "--dist=worksteal", *sys.argv[1:]],
):
    if subprocess.call([str(environment.bin / tool), *arguments], cwd=ROOT):
        sys.exit(1)
