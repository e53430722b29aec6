"""Sets up a virtual environment and runs every check. Arguments go to pytest."""

import subprocess
import sys

from environment import BIN, ROOT, prepare

prepare("[dev]")
for tool, *arguments in (
    ["ruff", "check"],
    ["ruff", "format", "--check"],
    ["mypy"],
    ["lint-imports"],
    ["pytest", "--quiet", "--numprocesses=auto", *sys.argv[1:]],
):
    if subprocess.call([str(BIN / tool), *arguments], cwd=ROOT):
        sys.exit(1)
