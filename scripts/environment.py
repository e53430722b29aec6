"""Sets up the virtual environment that play.py and check.py run in."""

import hashlib
import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BIN = ROOT / ".venv" / ("Scripts" if os.name == "nt" else "bin")
OLDEST = (3, 11)


def prepare(extras: str = "") -> str:
    """Installs the project unless that is done already, and returns the environment's Python."""
    if sys.version_info < OLDEST:
        sys.exit("p2pgame needs Python 3.11 or later. Install it from https://www.python.org/downloads/")
    inputs = [ROOT / "pyproject.toml", *sorted(ROOT.glob("p2pgame/locale/**/*.po"))]
    digest = hashlib.sha256(repr((str(ROOT), sys.version, [path.read_bytes() for path in inputs])).encode())
    stamp = BIN.parent / ("installed" + extras)
    python = str(BIN / "python")
    if not stamp.exists() or stamp.read_text() != digest.hexdigest():
        print("Setting up p2pgame. This is done once, and needs the internet.", file=sys.stderr)
        if subprocess.call([sys.executable, "-m", "venv", str(BIN.parent)], stdout=sys.stderr):
            sys.exit("Could not make a virtual environment. On Debian and Ubuntu, install python3-venv.")
        install = [python, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--editable", "." + extras]
        if subprocess.call(install, cwd=ROOT, stdout=sys.stderr):
            sys.exit("Could not install p2pgame's libraries. The lines above say why.")
        stamp.write_text(digest.hexdigest())
    return python
