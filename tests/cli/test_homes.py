"""Homes with a bad path, and files in a home that are huge or damaged."""

import gzip
import shutil
import sys
import tracemalloc
from contextlib import closing
from pathlib import Path

import pytest

from p2pgame.cli import main
from p2pgame.node.address import Address
from p2pgame.record.audit import Audit
from p2pgame.store.home import MAX_PATH, Home, Preferences
from p2pgame.store.last_table import read_last_table
from p2pgame.store.pending import PendingSeat
from p2pgame.store.results import MAX_INDEX, read_results
from p2pgame.store.save import Save

SAMPLE = Path(__file__).parents[1] / "samples/format-1"
NETWORK = ["--interface", "127.0.0.1"]
COMMANDS = [[], ["host"], ["join"], ["resume"], ["rematch"], ["results"], ["export", "--out", "record"]]

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="other systems have other rules for paths")


@linux_only
@pytest.mark.parametrize("command", COMMANDS, ids=lambda command: " ".join(command) or "menu")
@pytest.mark.parametrize(
    ("name", "cause"),
    [("bj\udcc3rn", "not valid UTF-8"), ("x" * 256, "too long"), ("folder/" * 70, "too long")],
    ids=["not UTF-8", "a long name", "a long path"],
)
def test_a_bad_path_is_refused_before_anything_is_written(command, name, cause, tmp_path, capsys):
    assert main(["--lang", "en", "--home", str(tmp_path / name), *NETWORK, *command]) == 2
    assert cause in capsys.readouterr().err and not list(tmp_path.iterdir())


@linux_only
def test_the_longest_path_has_room_for_the_longest_file_name(tmp_path):

    home = Home(f"{tmp_path}/{'x' * 200}/".ljust(MAX_PATH, "y"))
    home.prepare()
    seat = PendingSeat(bytes(16), bytes(32), ("Ola",), bytes(32), Address("127.0.0.1", 1))
    home.new_pending_seat(seat).close()
    assert len(list(home.lobbies.glob("*.db"))) == 1


@pytest.mark.parametrize("name", ["preferences.json", "last-table.json", "results.cache", "packed"])
def test_a_huge_file_is_passed_over_without_being_read(name, tmp_path):
    home = Home(str(tmp_path))
    if name == "packed":
        home.results_index.write_bytes(gzip.compress(bytes(MAX_INDEX), compresslevel=1) * 8)
    else:
        with (tmp_path / name).open("wb") as file:
            file.truncate(8 * MAX_INDEX)
    tracemalloc.start()
    try:
        assert (home.preferences(), read_last_table(tmp_path), read_results(home).games) == (Preferences(), None, [])
        assert tracemalloc.get_traced_memory()[1] < 4 * MAX_INDEX
    finally:
        tracemalloc.stop()


def test_a_damaged_record_is_written_again_from_its_save(tmp_path):
    home = Home(str(shutil.copytree(SAMPLE, tmp_path / "home")))
    with closing(Save(home.saved_games()[0].path, writable=True)) as save:
        home.keep_record(save).write_bytes(bytes(500))
        with home.keep_record(save).open("rb") as file:
            audit = Audit(file)
            assert list(audit) and audit.history.chain.height == len(list(save.rounds()))
