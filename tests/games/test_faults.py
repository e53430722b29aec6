"""A game survives any laptop."""

import shutil
import signal
import stat
import sys

import pytest

from tests.processes import LOOPBACK, play, play_rounds, play_to_end

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and file modes")


def save_of(player):
    [save] = player.home.glob("games/*.db")
    return save


def throws(player):
    return [(event["round"], event["dice"]) for event in player.all("event", kind="rolled")]


def test_one_node_is_killed_and_then_all_in_the_middle_of_play(players, verify):
    host, ola, ase = table = players.table(3, turns=7)
    play(table, lambda: host.round > 15)
    ola.kill()
    for player in (host, ase):
        player.expect("waiting", **{"for": ["Ola"]})
    table[1] = ola = players.resume(ola)
    assert ola.expect("started")["resumed"]
    host.expect("present")

    play(table, lambda: host.round > 40)
    for player in table:
        player.process.kill()
    for player in table:
        player.wait()
    shown = max(player.round for player in table)
    table = [players.resume(player) for player in table]
    play_to_end(table)
    assert not any(player.all("cheat") or player.all("rewound") for player in table)
    assert min(event["round"] for event in table[0].all("event")) > host.round and table[0].round > shown
    assert "Round" not in verify(table[0]).replace("Rounds", "")  # no seat changed hands


@posix_only
def test_a_closed_lid_a_stand_in_and_the_owners_return(players, verify):
    host, ola, ase = table = players.table(3, turns=8)
    play_rounds(table, 5)
    ase.process.send_signal(signal.SIGSTOP)
    for player in (host, ola):
        player.expect("waiting", **{"for": ["Åse"]})
    host.send("continue")
    ola.expect("proposal", by=[host.name], without=["Åse"], closes=[])
    ola.send("continue")
    host.expect("event", kind="dropped", players=["Åse"])
    play_rounds([host, ola], 15)
    ase.process.send_signal(signal.SIGCONT)
    host.expect("event", kind="returned", players=["Åse"])
    play_to_end(table)
    assert throws(ase) == throws(host)
    verify(ase)


def test_the_last_player_goes_on_without_the_opener_who_gets_the_end_later(players, verify):
    host, ola = table = players.table(2)
    host.kill()
    ola.expect("waiting", **{"for": [host.name]})
    ola.send("continue")
    ola.expect("event", kind="dropped")
    end = play_to_end([ola])

    host = players.resume(host)
    host.expect("waiting")
    table = [host, players.resume(ola, ola.first("started")["game"][:5].upper())]
    assert play_to_end(table)["head"] == end["head"]
    verify(host)


def test_a_restored_older_folder_signs_nothing_until_it_is_let_back(players, verify, tmp_path):
    host, ola = table = players.table(2, turns=12)
    shutil.copytree(ola.home, tmp_path / "backup")
    play_rounds(table, 12)
    ola.kill()
    shutil.rmtree(ola.home)
    shutil.copytree(tmp_path / "backup", ola.home)
    ola = players.resume(ola)
    ola.expect("notice", code="stale-folder")
    host.expect("waiting", why=["stale"])
    host.send("continue")
    host.expect("event", kind="returned", players=["Ola"])
    play_to_end([host, ola])
    assert "cheating" not in verify(ola)


@pytest.mark.parametrize("fate", ["missing", "damaged"])
def test_a_lost_write_ahead_log_costs_neither_the_seat_nor_a_false_conviction(players, verify, fate):
    host, ola = table = players.table(2, turns=6)
    play_rounds(table, 4)
    ola.kill()
    log = save_of(ola).with_suffix(".db-wal")
    if fate == "missing":
        log.unlink()
    else:
        data = log.read_bytes()
        log.write_bytes(data[: len(data) // 2].ljust(len(data), b"\xff"))
    ola = players.resume(ola)
    host.expect("waiting", why=["stale"])
    host.send("continue")
    host.expect("event", kind="returned", players=["Ola"])
    play_to_end([host, ola])
    assert "cheating" not in verify(ola)


@pytest.mark.skipif(sys.platform != "linux", reason="needs prlimit")
def test_a_full_disk_stops_one_node_and_loses_nothing(players, verify):
    import resource

    host, ola = table = players.table(2, turns=8)
    room = save_of(ola).with_suffix(".db-wal").stat().st_size + 100_000
    resource.prlimit(ola.process.pid, resource.RLIMIT_FSIZE, (room, room))
    play([host], lambda: ola.process.poll() is not None or ola.move())
    assert ola.wait() == 2 and "make room" in ola.stderr
    host.expect("waiting")
    table[1] = ola = players.resume(ola)
    play_to_end(table)
    assert not ola.all("notice") and "cheating" not in verify(ola)


@posix_only
def test_a_seat_is_private_and_opens_once_and_damage_is_named(players, command):
    host, ola = table = players.table(2)
    play_rounds(table, 6)
    save = save_of(ola)
    assert stat.S_IMODE(save.parent.stat().st_mode) == 0o700
    assert {stat.S_IMODE(path.stat().st_mode) for path in save.parent.glob("*.db*")} == {0o600}

    resume = ("resume", "--json", "--home", ola.home, *LOOPBACK)
    outcome = command(*resume)
    assert outcome.status == 2 and "already open" in outcome.err
    play_rounds(table, 2)

    ola.send("quit")
    assert ola.wait() == 0
    whole = save.read_bytes()
    for damaged in (b"", whole[:5000], b"x" * len(whole), whole[:8192] + bytes(len(whole) - 8192)):
        save.write_bytes(damaged)
        outcome = command(*resume)
        assert outcome.status == 2 and "is damaged" in outcome.err and not outcome.out, outcome
        assert save.read_bytes() == damaged

    save.write_bytes(whole)
    save.chmod(0o644)
    table[1] = players.start("Ola", "join", host.name)  # which finds the seat in the home
    assert table[1].expect("started")["resumed"] and stat.S_IMODE(save.stat().st_mode) == 0o600
    play_to_end(table)


def test_a_player_who_walked_away_is_back_as_soon_as_they_try_to_move(players):
    other, idle = sorted(players.table(2), key=lambda player: bool(player.prompt))
    other.send("continue")
    idle.expect("notice", code="resting")
    idle.send("roll")
    idle.expect("refused", code="away")
    other.expect("event", kind="returned", players=[idle.name])


FALSE_REVEALER = """
import sys
from p2pgame.cli import main
from p2pgame_protocol.messages import Reveal
from p2pgame_protocol.replica import Replica
Replica.reveal = lambda self: self._sign(Reveal(*self._heading(self.chain.head), bytes(32)))
sys.exit(main())
"""


def test_a_cheat_is_named_and_the_record_shows_the_proof(players, verify):
    host = players.host("--open", "--seats", 3, "--set", "turn-limit=3", "--autoplay", "buyer")
    ola = players.join(host, "Ola", "--autoplay", "buyer")
    players.join(host, "Per", program=(sys.executable, "-c", FALSE_REVEALER))
    for player in (host, ola):
        player.first("cheat", players=["Per"], offence="false-reveal")
        assert "Proof of cheating: Per" in verify(player)
