"""Sets up the virtual environment that play.py and check.py run in.

Python 3.7 must be able to read this file, so that it can say what to install.
"""

from __future__ import annotations

import hashlib
import os
import shutil
import sqlite3
import subprocess
import sys
import sysconfig
from contextlib import closing
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
BIN = VENV / ("Scripts" if os.name == "nt" else "bin")
PYTHON = str(BIN / "python")
LOCK = VENV / "lock"
OLDEST = (3, 11)

TOO_OLD = """\
p2pgame needs Python 3.11 or later, and this is Python {version}.
On Windows and macOS, get it from https://www.python.org/downloads/
On any system, uv can fetch one for you. Install uv from https://docs.astral.sh/uv/ and then run, in p2pgame's folder:
  uv run --no-project --python 3.13 scripts/{script}"""
ONLY_32_BITS = """\
p2pgame needs a 64-bit Python on Windows, and this one has 32 bits.
Get the "Windows installer (64-bit)" from https://www.python.org/downloads/windows/"""
CANNOT_WRITE = """\
p2pgame cannot set itself up in {folder}: {why}.
Close any game that is running from there, or copy the folder to a place of your own and start it there."""


def prepare(extras: str = "") -> str:
    """Installs whatever is missing, and returns the environment's Python. `extras` is "[dev]" for developers."""
    _check_python()
    try:
        if not _is_ready(extras):  # A folder that is ready is not written to, so it may be read-only.
            VENV.mkdir(exist_ok=True)
            with closing(sqlite3.connect(str(LOCK), timeout=3600)) as lock:
                lock.execute("BEGIN EXCLUSIVE")  # A second window waits here for the first one, on any platform.
                _set_up(extras)
    except (OSError, sqlite3.Error) as error:
        sys.exit(CANNOT_WRITE.format(folder=ROOT, why=getattr(error, "strerror", None) or error))
    return PYTHON


def use_checkout() -> None:
    """Makes the processes that this one starts import p2pgame from this folder.

    An editable install would do that with a .pth file. But Python 3.11 on Windows misreads one whose path is not ASCII,
    and Python skips one that iCloud has marked as hidden.
    """
    folders = [str(ROOT), str(ROOT / "protocol"), os.environ.get("PYTHONPATH", "")]
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, folders))


def _check_python() -> None:
    if sys.version_info < OLDEST:
        sys.exit(TOO_OLD.format(version=sys.version.split()[0], script=Path(sys.argv[0]).name))
    if sysconfig.get_platform() == "win32":  # A 64-bit Python is win-amd64 or win-arm64.
        sys.exit(ONLY_32_BITS)


def _is_ready(extras: str) -> bool:
    return _has_environment() and _has_libraries(extras) and _has_translations()


def _set_up(extras: str) -> None:
    """Does each step that is not done. A step leaves a stamp, which holds a digest of all that it depends on."""
    if not _has_environment():
        _make_environment()
        _stamp("made-for", _place())
    if not _has_libraries(extras):
        _install_libraries(extras)
        _stamp("installed" + extras, _project_file())
    if not _has_translations():
        _run([PYTHON, "-c", "import translations; translations.compile_all()"], "Could not compile the translations.")
        _stamp("translated", _translations())


def _has_environment() -> bool:
    """Whether there is one that works, and that was made in this folder by this Python."""
    if not _is_stamped("made-for", _place()):
        return False
    try:
        return subprocess.run([PYTHON, "-S", "-c", ""], capture_output=True).returncode == 0
    except OSError:
        return False  # Copying the folder has lost its links, or the permission to run them.


def _has_libraries(extras: str) -> bool:
    return any(_is_stamped("installed" + installed, _project_file()) for installed in (extras, "[dev]"))


def _has_translations() -> bool:
    return _is_stamped("translated", _translations())


def _make_environment() -> None:
    failure = "Could not make a virtual environment. On Debian and Ubuntu, install python3-venv."
    if Path(sys.prefix).resolve() == VENV.resolve():
        _run([PYTHON, "-m", "ensurepip"], failure)  # This script is running in it, so it works, and has to stay.
        return
    # `venv` would keep the links to an earlier Python, and its --clear would delete the lock.
    for entry in VENV.iterdir():
        if entry.is_dir() and not entry.is_symlink():
            shutil.rmtree(entry)
        elif not entry.name.startswith(LOCK.name):  # SQLite also has a lock-journal open.
            entry.unlink()
    _run([sys.executable, "-m", "venv", str(VENV)], failure)


def _install_libraries(extras: str) -> None:
    import tomllib  # An old Python does not have it.

    print("Setting up p2pgame. This is done once, needs the internet, and takes about half a minute.", file=sys.stderr)
    if extras:
        wanted = ["--editable", str(ROOT) + extras]
    else:
        wanted = [*tomllib.loads(_project_file().decode())["project"]["dependencies"], "babel"]
    # Few laptops have a compiler, so an older wheel is better than a newer source package.
    pip = [PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--prefer-binary"]
    _run([*pip, *wanted], "Could not install p2pgame's libraries. The lines above say why.")


def _run(command: list[str], failure: str) -> None:
    if subprocess.call(command, cwd=ROOT / "scripts", stdout=sys.stderr):
        sys.exit(failure)


def _place() -> object:
    """Returns what ties an environment to one machine. A bug-fix release of the same Python changes none of it."""
    return str(ROOT), sys.implementation.cache_tag, sysconfig.get_platform()


def _project_file() -> bytes:
    return (ROOT / "pyproject.toml").read_bytes()


def _translations() -> object:
    sources = sorted(ROOT.glob("p2pgame/locale/*/LC_MESSAGES/*.po"))
    return [(source.read_bytes(), source.with_suffix(".mo").exists()) for source in sources]


def _stamp(name: str, inputs: object) -> None:
    (VENV / name).write_bytes(_digest(inputs))


def _is_stamped(name: str, inputs: object) -> bool:
    stamp = VENV / name
    return stamp.is_file() and stamp.read_bytes() == _digest(inputs)


def _digest(inputs: object) -> bytes:
    return hashlib.sha256(ascii(inputs).encode()).hexdigest().encode()
