"""A player who is out takes a bot's seat."""

from p2pgame.store.home import Home
from tests.processes import at_rest, play, until

RULES = ("--rules", "classic", "--set", "turn-limit=60")


def sit(player):
    player.send("resign")
    player.expect("event", kind="went-bankrupt")
    player.send("sit")


def is_seated(player):
    return player.all("event", kind="seated")


def test_at_a_table_of_several_nodes_and_after_a_restart(players, verify, command):
    host = players.host("--open", "--seats", 3, "--bots", 1, *RULES)
    ola = players.join(host, "Ola")
    at_rest([host, ola])
    sit(ola)
    play([host], lambda: is_seated(ola))
    ola.send("quit")
    assert ola.wait() == 0

    ola = players.resume(ola)
    play([host], lambda: ola.prompt)
    assert ola.prompt["player"] == "Ola 2"
    host.send("resign")
    assert ola.first("over")["winners"] == ["Ola 2"]
    assert ola.wait() == 0
    verify(ola)
    assert [save.is_finished for save in Home(str(ola.home)).saved_games()] == [True, True]
    assert "Ola 2" in command("results", "--home", ola.home).out
