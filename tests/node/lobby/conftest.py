"""The lobbies that these tests begin with."""

from copy import copy

import pytest

from tests.cluster.lobby import Lobby, LobbyWorld
from tests.cluster.rematch import RematchWorld
from tests.cluster.world import World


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
