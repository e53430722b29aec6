import subprocess
import sys
from pathlib import Path

import pytest

from p2pgame.cli import main
from tests.processes import ENVIRONMENT, LOOPBACK, PATIENCE

ROOT = Path(__file__).parents[2]
EXAMPLE = ROOT / "examples" / "bot.py"
COLLECTOR = ROOT / "examples" / "collector.py"


def test_the_example_bot_plays_a_game(tmp_path):
    table = ["--bots", "1", "--seats", "2", "--set", "turn-limit=10", "--set", "dealt-deeds=14"]
    command = [sys.executable, EXAMPLE, "host", *table, *LOOPBACK, "--home", tmp_path]
    assert subprocess.check_output(command, env=ENVIRONMENT, timeout=PATIENCE).startswith(b"Won by ")


@pytest.mark.parametrize("path", [COLLECTOR, *sorted(ROOT.glob("scripts/rivals/*.py"))], ids=lambda path: path.name)
def test_our_own_bot_files_play(path, monkeypatch):
    monkeypatch.setattr(sys, "path", sys.path[:])
    short = ["--games=2", "--set=turn-limit=5", "--set=dealt-deeds=8"]
    assert main(["simulate", *short, f"--players={path},expert,expert"]) == 0


@pytest.mark.parametrize("example", [EXAMPLE, COLLECTOR], ids=lambda path: path.name)
def test_the_manual_shows_it_as_it_is(example):
    assert example.read_text("utf-8") in (ROOT / "docs" / "bots.md").read_text("utf-8")
