import subprocess
import sys
from pathlib import Path

from tests.processes import ENVIRONMENT, LOOPBACK, PATIENCE

ROOT = Path(__file__).parents[2]
EXAMPLE = ROOT / "examples" / "bot.py"


def test_the_example_bot_plays_a_game(tmp_path):
    table = ["--bots", "1", "--seats", "2", "--set", "turn-limit=10", "--set", "dealt-deeds=14"]
    command = [sys.executable, EXAMPLE, "host", *table, *LOOPBACK, "--home", tmp_path]
    assert subprocess.check_output(command, env=ENVIRONMENT, timeout=PATIENCE).startswith(b"Won by ")


def test_the_manual_shows_it_as_it_is():
    assert EXAMPLE.read_text("utf-8") in (ROOT / "docs" / "bots.md").read_text("utf-8")
