"""Which games the menu, `tables` and `join` offer, and in what order."""

import shutil
from contextlib import closing
from itertools import permutations
from pathlib import Path
from types import SimpleNamespace

import pytest
from msgspec.structs import replace

from p2pgame.cli.commands.menu import Menu
from p2pgame.cli.commands.tables import running_tables
from p2pgame.cli.runtime.joining import _candidates, _OwnTables
from p2pgame.cli.runtime.menu_saves import rules_and_standings
from p2pgame.cli.runtime.saves import put_away, resume_node
from p2pgame.data import load_rules
from p2pgame.net.finder import Listing
from p2pgame.node import NodeOptions
from p2pgame.node.address import Address
from p2pgame.record.setup import Setup
from p2pgame.store.home import Home
from p2pgame.store.save import Save
from p2pgame.ui.picker import Option
from p2pgame.ui.picker.lines import _Numbered


@pytest.fixture
def home(tmp_path):
    """It holds an unfinished game that release 0.1.0 saved."""
    shutil.copytree(Path(__file__).parents[1] / "samples/format-1/games", tmp_path / "games")
    return Home(str(tmp_path))


def finder(*tables):
    return SimpleNamespace(tables=lambda: list(tables), mismatches=list, discovery=SimpleNamespace(failure=None))


def finished(game):
    return Listing(b"table", b"key", Address("127.0.0.1", 1), "Kari", 2, 0, None, bytes.fromhex(game), is_over=True)


def menu(home, *tables):
    launcher = SimpleNamespace(home=home, names=lambda: ["Kari"])
    return Menu(launcher, None, is_named=True)._all(finder(*tables))


def test_a_saved_game_comes_before_a_lobby(home):
    lobby = Listing(b"lobby", b"key", Address("127.0.0.1", 1), "Per", 1, 5, Setup(load_rules("classic")))
    assert [entry.label.split()[0] for entry in menu(home, lobby)[:3]] == ["Resume", "Join", "Play"]


def test_a_finished_game_is_found_only_by_a_player_who_missed_its_end(home):
    mine, other = finished(home.saved_games()[0].game), finished("00" * 32)
    assert running_tables(finder(mine, other)) == []
    assert _candidates(finder(mine, other), "kari", _OwnTables(home), watch=False) == [mine]
    entries = menu(home, mine, other)
    assert entries[0].notes[-1] == "The others have finished it."
    assert [entry for entry in entries if "Kari's table" in entry.label] == []


def test_a_game_that_ended_without_a_player_never_goes_before_one_that_is_under_way(tmp_path):
    for samples in ("format-1", "format-2"):
        shutil.copytree(
            Path(__file__).parents[1] / "samples" / samples / "games", tmp_path / "games", dirs_exist_ok=True
        )
    home = Home(str(tmp_path))
    for ended, under_way in permutations(home.saved_games()):
        others_are_there = replace(finished(under_way.game), is_over=False)
        for tables in ([finished(ended.game)], [finished(ended.game), others_are_there]):
            assert [entry.about for entry in menu(home, *tables)[:2]] == [under_way.game, ended.game]


def test_a_finished_game_does_not_become_the_latest_by_being_opened(home):
    [finished_game] = home.saved_games()
    with closing(Save(finished_game.path, writable=True)) as save:
        save.put_alone("ended at", b"1000")
        save.put_alone("finished", b"yes")
    assert home.saved_games()[0].played_at == 1000


def test_standings_are_shown_only_while_they_are_true(home):
    [old] = home.saved_games()
    [rules] = rules_and_standings(old)

    save = Save(old.path, writable=True)
    node = resume_node(save, NodeOptions())
    playing = node.status.playing
    put_away(save, node, is_finished=False)
    first, standings = rules_and_standings(home.saved_games()[0])
    assert first == rules and all(f"{playing.game.fortune(seat):,}" in standings for seat in playing.game.in_game())

    with closing(Save(old.path, writable=True)) as save:  # The game is played on, and then killed.
        save.append(playing.history.chain.height, [b"a round"])
        save.commit()
    assert rules_and_standings(home.saved_games()[0]) == (rules,)


def test_plain_numbers_rise_and_never_change_their_meaning(capsys):
    listed = _Numbered()
    for labels in ("bc", "abc", "bc", "adbc"):
        listed.show([Option(label, label) for label in labels])
    lines = [line.strip() for line in capsys.readouterr().out.splitlines() if not line.startswith("Type")]
    assert lines == ["1. b", "2. c", "3. a", "Number 3 is gone.", "4. a", "5. d"]
    assert listed.find("1").value == "b" and listed.find("3") is None
