import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from p2pgame.cli import main
from p2pgame.cli.commands.results import game_line, standings_lines
from p2pgame.store.home import Home
from p2pgame.store.results import Result, read_results

TESTS = Path(__file__).parents[1]


@pytest.fixture
def home(tmp_path):
    home = Home(str(tmp_path))
    home.records.mkdir()
    shutil.copy(TESTS / "samples/format-1/electrowind.p2pgame", home.records / "a.p2pgame")
    return home


def listed(home, capsys, *options):
    assert main(["results", "--home", str(home.path), "--lang", "en", *options]) == 0
    return capsys.readouterr()


def replays(home):
    checks = []
    assert len(read_results(home, lambda: checks.append(1)).games) == 1
    return len(checks)


def test_a_game_counts_once_and_a_damaged_record_is_named(home, capsys):
    shutil.copy(home.records / "a.p2pgame", home.records / "b.p2pgame")
    (home.records / "cut.p2pgame").write_bytes((home.records / "a.p2pgame").read_bytes()[:500])
    (home.records / "folder.p2pgame").mkdir()
    shutil.copytree(TESTS / "samples/format-1/games", home.path / "games")
    assert main(["export", "--home", str(home.path), "--out", str(home.records / "unfinished.p2pgame")]) == 0
    capsys.readouterr()
    for _first_and_cached in range(2):
        out, err = listed(home, capsys, "--json")
        [game] = map(json.loads, out.splitlines())
        assert (game["rules"], game["unconfirmed"], game["confirmed"]) == ("electrowind", [], True)
        assert game["winners"] and set(game["winners"]) < set(game["players"])
        assert "cut.p2pgame" in err and "folder.p2pgame" in err and err.count("\n") == 2


def test_an_unconfirmed_result_is_marked(home, capsys):
    shutil.copy(TESTS / "cases/rewritten-ending.p2pgame", home.records / "a.p2pgame")
    out = listed(home, capsys).out
    assert "has not confirmed this result" in out and "(1 win is not confirmed)" in out


def test_an_empty_home_is_left_alone(tmp_path, capsys):
    assert "No game has been played" in listed(Home(str(tmp_path / "none")), capsys).out
    assert not (tmp_path / "none").exists()


def test_the_index_spares_a_replay_until_it_is_damaged_or_old(home, monkeypatch):
    assert (replays(home), replays(home)) == (1, 0)
    index = home.results_index.read_bytes()
    for damaged in (b"", index[:-9], index[:40] + bytes([index[40] ^ 1]) + index[41:]):
        home.results_index.write_bytes(damaged)
        assert (replays(home), replays(home)) == (1, 0)
    monkeypatch.setattr("p2pgame.store.results.INDEX_VERSION", "another")
    assert replays(home) == 1


def test_the_index_is_not_trusted_over_a_changed_record(home):
    path = home.records / "a.p2pgame"
    assert replays(home) == 1
    path.write_bytes(path.read_bytes()[::-1])
    os.utime(path, (1, 1))
    results = read_results(home)
    assert (results.games, list(results.skipped)) == ([], [path])


def test_the_standings_match_names_as_typed_and_keep_bots_apart():
    def game(players, winners, bots=()):
        return Result("id", "classic", "Classic", players, bots, winners, (), False, True, 1, 0, players, b"")

    games = [
        game(("anne marie", "Ola", "Robo"), ("Robo",), bots=("Robo",)),
        game(("AnneMarie", "OLA"), ("AnneMarie", "OLA")),
        game(("Anne Marie", "Robo"), ("Robo",)),
    ]
    assert standings_lines(games) == [
        "The standings",
        "  1. Robo: won 1 of 1 game",
        "  1. OLA: won 1 of 2 games",
        "  1. Anne Marie: won 1 of 3 games",
        "",
        "The bots",
        "  Robo: won 1 of 1 game",
    ]


def test_an_upgrade_replays_only_the_records_that_could_not_be_read(home, monkeypatch):
    (home.records / "cut.p2pgame").write_bytes((home.records / "a.p2pgame").read_bytes()[:500])
    assert [replays(home), replays(home)] == [2, 0]
    monkeypatch.setattr("p2pgame.store.results.__version__", "9.0")
    assert replays(home) == 1


def test_a_game_that_was_played_here_is_listed_without_a_replay_and_as_a_replay_would_list_it(tmp_path):
    game = ["host", "--seats", "2", "--bots", "buyer", "--autoplay", "buyer", "--set", "turn-limit=3", "--json"]
    command = [sys.executable, "-m", "p2pgame", *game, "--home", tmp_path, "--interface", "127.0.0.1"]
    subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, check=True)
    home = Home(str(tmp_path))
    assert replays(home) == 0
    from_index = read_results(home)
    home.results_index.unlink()
    assert read_results(home) == from_index and from_index.games[0].is_confirmed


def test_cheating_is_named_even_if_a_player_has_not_confirmed():
    players = ("Kari", "Ola")
    game = Result("id", "classic", "Classic", players, (), ("Kari",), ("Ola",), True, True, 1, 0, players, b"")
    assert "Ola has not confirmed" in game_line(game) and "the record shows cheating" in game_line(game)
