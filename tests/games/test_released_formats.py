"""What a released version saved must open, whole, in every later one. Never remake these samples: add a folder."""

import json
import shutil
from pathlib import Path

import pytest

from p2pgame.store.home import Home
from p2pgame.store.last_table import read_last_table

pytestmark = pytest.mark.parametrize(
    "samples", sorted(Path(__file__).parents[1].glob("samples/*")), ids=lambda p: p.name
)


def test_its_records_verify(samples, command):
    heads = json.loads((samples / "heads.json").read_text())
    outcomes = {record.name: command("verify", record) for record in samples.glob("*.p2pgame")}
    assert len(outcomes) == 3
    for name, outcome in outcomes.items():
        assert outcome.status == 0 and heads[name] in outcome.out, outcome


def test_its_saved_game_is_whole_and_can_be_played_to_the_end(samples, tmp_path, command, players, verify):
    home = shutil.copytree(samples, tmp_path / "home")
    assert command("export", "--home", home, "--out", tmp_path / "record").status == 0
    assert json.loads((samples / "heads.json").read_text())["games"] in command("verify", tmp_path / "record").out
    player = players.start("Kari", "resume", "--autoplay", "buyer", home=home)
    assert player.wait() == 0
    assert "Kari" in verify(player)


def test_its_preferences_are_read(samples):
    preferences = Home(str(samples)).preferences()
    assert (preferences.name, preferences.auto_claim) == ("Åse", True)


def test_its_last_table_is_read(samples):
    """Release 0.1.0 kept none."""
    table = read_last_table(samples)
    assert (table and (table.names, table.setup.time_limit)) == (
        None if samples.name == "format-1" else (("Åse",), 2700)
    )
