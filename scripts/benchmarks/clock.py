"""Timing, and the floors that figures are compared with."""

import json
import os
import shlex
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from statistics import median
from time import perf_counter

from p2pgame_protocol.keys import Identity, check_signature

Rows = Iterator[tuple[str, str, str]]

P2PGAME = str(Path(sys.executable).with_name("p2pgame"))
ENVIRONMENT = os.environ | {"LANGUAGE": "en", "TERM": "xterm-256color", "PYTHONDONTWRITEBYTECODE": ""}


def ms(seconds: float) -> str:
    return f"{seconds * 1000:.{1 if seconds < 0.1 else 0}f} ms"


def spread(times: Sequence[float]) -> str:
    return f"{ms(median(times))} (90%: {ms(sorted(times)[len(times) * 9 // 10])})"


def timed(work: Callable[[], object]) -> float:
    start = perf_counter()
    work()
    return perf_counter() - start


def run(*command: str | Path) -> bytes:
    return subprocess.run(command, check=True, capture_output=True, env=ENVIRONMENT).stdout


def ask_peer(command: str, unit: str) -> float:
    """How many of something another program does in a CPU second, by its own count."""
    result = json.loads(run(*shlex.split(command)))
    return float(result[unit] / result["seconds"])


def wall(*command: str | Path, runs: int) -> float:
    return median(timed(lambda: run(*command)) for _ in range(runs))


def signature_costs() -> tuple[float, float]:
    """Seconds to sign, and to verify, something of a message's size."""
    identity, message = Identity(os.urandom(32)), bytes(200)
    signature = identity.sign("message", message)
    sign = median(timed(lambda: identity.sign("message", message)) for _ in range(500))
    return sign, median(timed(lambda: check_signature(identity.key, "message", message, signature)) for _ in range(500))


def fsync_cost(folder: Path) -> float:
    with (folder / "floor").open("wb", buffering=0) as file:
        return median(timed(lambda: os.fsync(file.fileno())) for _ in range(200) if file.write(bytes(4096)))
