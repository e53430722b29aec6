"""An answer is for the fork that was shown, and only those who played on it are asked."""

import pytest

from p2pgame.engine import Leg, Offer, Resign
from p2pgame.node.frames import MessageFrame
from p2pgame.node.playing.rewind import CommonRound
from tests.client.harness import Client, Screen
from tests.cluster import cheats
from tests.cluster.moments import all_continue, audited, comes_back, in_turn_order, plays_on, record_of
from tests.cluster.world import World
from tests.node.test_ways_round_kept_moves import until_it_may_roll


@pytest.fixture
def world():
    return World()


def is_dropped(world, table, action=None):
    """The victim is dropped, perhaps with a move on its way, and comes back. Returns the height of the drop."""
    *pair, victim = table
    until_it_may_roll(world, pair[0], table)
    height = victim.chain.height
    world.block([victim], pair)
    if action:
        victim.play(action)
    all_continue(world, pair)
    plays_on(world, pair)
    world.heal()
    comes_back(world, victim)
    plays_on(world, table, rounds=20)
    return height


def offer_a_fork(world, pair, victim, height):
    """The two cheats go back to a height, and go on from there with a drop that the victim has not seen."""

    def go_back(playing):
        playing.review.update = lambda: None  # It never gives way.
        playing._switch(height, [])
        playing.log.replica.next_round.drop((pair[0].key,), ())

    pair[0].is_honest = pair[1].is_honest = False
    world.block([pair[1]], [pair[0], victim])
    pair[1].playing.review.update = lambda: None
    pair[0].do(go_back)
    world.until(lambda: victim.split and victim.split.round == height)


def sign_the_common_round(world, pair, victim, height):
    def sign(playing):
        for message in CommonRound(playing._context, playing.log, victim.key, height).own_messages(may_act=True):
            playing.peers.publish(MessageFrame(message.raw))

    world.heal()
    world.run(2)
    for cheat in pair:
        cheat.do(sign)
    world.run(3)


def test_yes_to_going_back_does_not_make_a_resignation_that_the_question_did_not_name(world, tmp_path):
    *pair, victim = table = world.seat("ABC")
    early = is_dropped(world, table, Resign())
    late = is_dropped(world, table, Offer((Leg("cash", victim.seat, pair[0].seat, 1),)))
    client = Client(victim, tmp_path)
    offer_a_fork(world, pair, victim, late)
    client.type("rewind")
    question = client.session.question.text
    assert "offer" in question and "resign" not in question

    offer_a_fork(world, pair, victim, early)
    client.type("yes")
    sign_the_common_round(world, pair, victim, early)
    audit = audited(record_of(victim))
    assert not (audit.history.game.players[victim.seat].out and audit.is_confirmed), question


def test_rewind_does_not_go_back_further_than_the_summary_that_was_shown(world, tmp_path):
    *pair, victim = table = world.seat("ABC")
    early, late = is_dropped(world, table), is_dropped(world, table)
    screen = Screen(Client(victim, tmp_path))
    offer_a_fork(world, pair, victim, late)
    screen.draw()
    screen.write("rewind")

    offer_a_fork(world, pair, victim, early)
    screen.press("enter")
    sign_the_common_round(world, pair, victim, early)
    assert victim.chain.height >= late


def test_a_player_who_was_out_before_a_fork_follows_the_larger_side_unasked(world):
    first, second, third, out = in_turn_order(world.seat("ABCD"))
    out.play(Resign())
    world.run(2)
    world.block([first, out], [second, third])
    cheats.walk_off(first, world.rng)
    world.until(lambda: second.playing.presence.missing and third.playing.presence.missing)
    second.go_on()
    third.go_on()
    world.run(3)
    assert out.chain.head == first.chain.head != second.chain.head
    world.heal()
    world.run(20)
    assert out.chain.head == second.chain.head, out.split
