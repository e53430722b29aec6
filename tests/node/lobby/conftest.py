"""The lobbies that these tests begin with."""

from copy import copy

import pytest

from tests.cluster.lobby import Lobby, LobbyWorld
from tests.cluster.rematch import RematchWorld
from tests.cluster.world import World
from tests.node.lobby.computer import Computer, NoReferee, opens_a_lobby


@pytest.fixture(scope="module")
def played():
    world = World()
    table = world.seat("ABC", "turn-limit=1", bots=["buyer"], autoplay="buyer", is_open=False)
    world.until(lambda: all(laptop.chain.is_over for laptop in table))
    return [laptop.node.rematch() for laptop in table]


@pytest.fixture
def finished(played):
    return list(map(copy, played))


@pytest.fixture
def again():
    """The tests assert S1 themselves, so the referee's check of it is off."""
    world = RematchWorld()
    world.referee.terms.sits_down = lambda *_: None
    return world


@pytest.fixture
def three():
    world = LobbyWorld(real_dice=True)
    world.referee.terms.sits_down = lambda *_: None
    table = Lobby(world, 3)
    world.get_ready(table.guests)
    world.run(1)
    return world, *table.laptops


@pytest.fixture
def world():
    """The referee checks S1 here."""
    return RematchWorld()


@pytest.fixture
def computer(tmp_path, monkeypatch):
    world = RematchWorld()
    world.referee = NoReferee()
    computer = Computer(world, tmp_path / "home", monkeypatch)
    yield computer
    if computer.laptop.node:
        computer.stops()


@pytest.fixture
def last_game(computer):
    """B once played a game in which A had 1,000 extra. Returns A's terms for a rematch."""
    world = computer.world
    opener = opens_a_lobby(world, "A", "turn-limit=1")
    opener.node.change_handicap(0, 1000)
    guest = computer.types("join", opener)
    guest.node.ready()
    opener.node.start()
    for laptop in opener, guest:
        laptop.set_options(autoplay="buyer", pace=0)
    world.until(lambda: all(each.playing and each.chain.is_over for each in (opener, guest)))
    world.run(3)
    terms = opener.node.rematch()
    computer.stops(quits=True)
    opener.crash()
    return terms
