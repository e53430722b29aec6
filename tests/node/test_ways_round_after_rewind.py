"""A fork that was given up by agreement does not come back unasked."""

import pytest

from p2pgame.engine import Accept, Leg, Offer
from p2pgame.node import notices
from p2pgame_protocol.messages import recall_round
from tests.cluster.moments import all_continue, in_turn_order, is_asked, plays_on
from tests.cluster.world import World


@pytest.fixture
def world():
    return World()


@pytest.mark.parametrize("is_kept_back", [False, True])
def test_a_node_does_not_return_unasked_to_a_trade_on_a_fork_that_was_given_up(world, is_kept_back):
    cheat, victim, third = in_turn_order(world.seat("ABC"))
    height, cash = victim.chain.height, victim.game.players[victim.seat].cash
    world.block([cheat, victim], [third])
    all_continue(world, [cheat, victim])
    plays_on(world, [cheat, victim])
    cheat.play(Offer((Leg("cash", victim.seat, cheat.seat, 700),)))
    world.run(1)
    if is_kept_back:  # The trade is never made on the victim's screen, which later says that it has failed.
        cheat.playing.signer.sign = lambda: None
    victim.play(Accept(cheat.seat))
    kept = victim.playing.log.replica.pool.answers[victim.key]
    world.run(1)

    world.heal()
    is_asked(world, third)
    third.rewind()
    world.until(lambda: victim.playing.rewinding.question() and cheat.playing.rewinding.question())
    old_fork = [recall_round(raws) for raws in cheat.disk.rounds(height)]
    victim.rejoin()
    cheat.rejoin()
    world.run(5)
    assert victim.chain.head == third.chain.head and victim.game.players[victim.seat].cash == cash
    assert bool(victim.told(notices.MoveRefused)) == is_kept_back
    victim.notices.clear()

    def bring_back(playing):
        playing.review.update = lambda: None  # It never gives way.
        vars(playing.signer).pop("sign", None)
        playing._switch(height, old_fork)
        playing.log.replica.receive(kept)

    third.crash()
    cheat.is_honest = False
    cheat.do(bring_back)
    world.run(15)
    assert cheat.game.players[victim.seat].cash <= cash - 700
    assert victim.game.players[victim.seat].cash == cash, victim.told(notices.Split)
