"""Sets up the virtual environment that play.py and check.py run in."""

import hashlib
import os
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BIN = ROOT / ".venv" / ("Scripts" if os.name == "nt" else "bin")
OLDEST = (3, 11)


def prepare(extras: str = "") -> str:
    """Installs the project unless that is done already, and returns the environment's Python."""
    if sys.version_info < OLDEST:
        sys.exit("p2pgame needs Python 3.11 or later. Install it from https://www.python.org/downloads/")
    inputs = [ROOT / "pyproject.toml", *sorted(ROOT.glob("p2pgame/locale/**/*.po"))]
    digest = hashlib.sha256(repr((str(ROOT), sys.version, [path.read_bytes() for path in inputs])).encode()).hexdigest()
    stamp, python = BIN.parent / ("installed" + extras), str(BIN / "python")
    BIN.parent.mkdir(exist_ok=True)
    with closing(sqlite3.connect(str(BIN.parent / "lock"), timeout=3600)) as lock:
        lock.execute("BEGIN EXCLUSIVE")  # a second window waits for the first one's set-up, on any platform
        if not any(done.read_text() == digest for done in (stamp, stamp.with_name("installed[dev]")) if done.exists()):
            _install(python, extras)
            stamp.write_text(digest)
    return python


def _install(python: str, extras: str) -> None:
    print("Setting up p2pgame. This is done once, needs the internet, and takes about half a minute.", file=sys.stderr)
    if subprocess.call([sys.executable, "-m", "venv", str(BIN.parent)], stdout=sys.stderr):
        sys.exit("Could not make a virtual environment. On Debian and Ubuntu, install python3-venv.")
    install = [python, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--editable", "." + extras]
    if subprocess.call(install, cwd=ROOT, stdout=sys.stderr):
        sys.exit("Could not install p2pgame's libraries. The lines above say why.")
