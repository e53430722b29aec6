"""Who gets a seat at a rematch. tests/cluster/rematch.py tries the same through faults."""

import pytest
from msgspec.structs import replace

from p2pgame.engine import Resign
from p2pgame.errors import TableCode, TableError
from p2pgame.node import notices
from p2pgame.record.setup import Extras
from tests.cluster.rematch import RematchWorld
from tests.cluster.world import World


@pytest.fixture
def finished():
    """The terms that each player's node has after a game of three people and a bot."""
    world = World()
    table = world.seat("ABC", "turn-limit=1", bots=["buyer"], autoplay="buyer")
    world.until(lambda: all(laptop.chain.is_over for laptop in table))
    return [laptop.node.rematch() for laptop in table]


def test_there_is_no_rematch_before_the_end():
    world = World()
    one, other = world.seat("AB")
    with pytest.raises(TableError, match=TableCode.NOT_OVER):
        one.node.rematch()
    other.play(Resign())
    world.run(1)
    assert one.node.rematch().own_names == ("A",)


def test_all_come_to_the_lowest_table_unasked_and_keep_their_seats_and_handicaps(finished):
    extras = [Extras(2, 3, 0), Extras(cash=500), Extras(), Extras(piece=1)]
    for terms in finished:
        terms._setup = replace(terms._setup.with_extras(extras), is_open=False)
    world = RematchWorld()
    table = [world.play_again(terms, name) for terms, name in zip(finished[1:], "BC", strict=True)]
    lowest = min(laptop.node.table_id for laptop in table)
    world.run(5)
    assert [(each.node.table_id, each.node.status.lobby.awaited) for each in table] == [(lowest, ("A",))] * 2
    for laptop in table:
        with pytest.raises(TableError, match=TableCode.NOT_ALL_HERE):
            laptop.node.start()
        with pytest.raises(TableError, match=TableCode.REMATCH):
            laptop.node.add_bot("buyer")
    table.append(world.play_again(finished[0], "A"))
    world.until(lambda: all(laptop.playing for laptop in table))
    genesis = table[0].playing.log.genesis
    assert [seat.name for seat in genesis.charter.seats] == ["A", "B", "C", "Robo"]
    assert [player.cash for player in genesis.new_chain().machine.game.players] == [1500, 2000, 1500, 1500]
    assert not any(laptop.told(notices.JoinRequested) for laptop in table)


@pytest.mark.parametrize("is_let_in", [True, False])
def test_a_proven_cheat_must_ask_and_may_be_left_out(finished, is_let_in):
    for terms in finished:
        terms.convicted = frozenset([finished[0]._identity.key])
    world = RematchWorld()
    cheat = world.add("A")
    cheat.boot(bytes(16)).open_rematch(finished[0])  # No id is lower.
    table = [world.play_again(terms, name) for terms, name in zip(finished[1:], "BC", strict=True)]
    world.run(10)
    [applicant] = table[0].node.status.applicants
    assert applicant.key == cheat.key and not table[0].playing
    if is_let_in:
        table[0].node.admit(cheat.key)
    else:
        table[0].node.start()
    world.until(lambda: all(laptop.playing for laptop in table))
    assert (cheat.key in table[0].chain.seating.owners) == is_let_in
