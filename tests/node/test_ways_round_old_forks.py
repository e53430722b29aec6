"""Ways in which a move that was stored on a fork that has been given up could come back."""

import pytest

from p2pgame.engine import Leg, Offer, Resign
from p2pgame.node import notices
from p2pgame.record.table_moves import Agree, Limit
from p2pgame.text.absence import revived_moves, rewind_request, summary_lines
from tests.cluster import cheats
from tests.cluster.moments import audited, comes_back, in_turn_order, is_asked, plays_on, record_of
from tests.cluster.world import World


@pytest.fixture
def world():
    return World()


def resigns_in_vain_after_the_fork(world):
    """The victim resigns one round after the cheat's fork branches off, is told that it failed, and plays on there."""
    cheat, victim, third = in_turn_order(world.seat("ABC"))
    height = cheat.chain.height
    cheat.play(Offer((Leg("cash", cheat.seat, third.seat, 1),)))
    world.run(1)
    world.block([cheat, third], [victim])
    world.block([cheat], [third])
    victim.play(Resign())
    world.run(5)
    cheats.go_back(cheat, world.rng, rounds=1)
    plays_on(world, [cheat])
    world.heal()
    world.block([cheat, victim], [third])
    comes_back(world, victim)
    plays_on(world, [cheat, victim])
    assert victim.told(notices.MoveRefused) and not victim.game.players[victim.seat].out
    return cheat, victim, third, height


def test_a_request_to_go_back_names_a_resignation_that_it_would_make_a_round_later(world):
    cheat, victim, third, _ = resigns_in_vain_after_the_fork(world)
    world.heal()
    is_asked(world, third)
    third.rewind()
    world.until(lambda: victim.playing.rewinding.question() and cheat.playing.rewinding.question())
    question = rewind_request(victim.playing.rewinding.question())
    victim.rejoin()
    cheat.rejoin()
    world.run(10)
    audit = audited(record_of(victim))
    is_confirmed_out = audit.history.game.players[victim.seat].out and audit.is_confirmed
    assert "resign" in question or not is_confirmed_out, question


def test_a_summary_names_a_resignation_that_rejoin_would_make_after_all(world):
    cheat, victim, third, height = resigns_in_vain_after_the_fork(world)
    third.is_honest = False
    cheat.playing.review.update = third.playing.review.update = lambda: None  # They never give way.
    cheat.do(lambda playing: playing._switch(height, [third.chain.last]))
    world.heal()
    lines = summary_lines(is_asked(world, victim), victim.game.rules)
    victim.rejoin()
    world.run(10)
    audit = audited(record_of(victim))
    is_confirmed_out = audit.history.game.players[victim.seat].out and audit.is_confirmed
    assert any("resign" in line for line in lines) or not is_confirmed_out, lines


def test_a_request_to_go_back_names_a_vote_that_it_would_cast_after_all(world):
    cheat, victim, third = in_turn_order(world.seat("ABC"))
    cheat.play(Limit(60))
    world.run(1)
    agree = Agree(cheat.playing.log.history.adapter.votes.open.number)
    third.play(agree)
    world.run(1)
    world.block([cheat, third], [victim])
    world.block([cheat], [third])
    victim.play(agree)
    cheats.walk_off(cheat, world.rng)
    plays_on(world, [cheat])
    world.heal()
    world.block([cheat, victim], [third])
    comes_back(world, victim)
    assert victim.told(notices.MoveRefused) and not victim.playing.log.history.adapter.votes.time_limit
    world.heal()
    is_asked(world, third)
    third.rewind()
    world.until(lambda: victim.playing.rewinding.question() and cheat.playing.rewinding.question())
    question = victim.playing.rewinding.question()
    victim.rejoin()
    cheat.rejoin()
    world.run(10)
    has_limit = victim.playing.log.history.adapter.votes.time_limit
    assert revived_moves(question.revived) or not has_limit, rewind_request(question)


def test_verify_does_not_count_a_newcomers_request_as_standing_behind_a_record(world):
    [cheat] = world.seat("A", bots=["buyer"])
    newcomer = world.add("N")
    world.visit(newcomer, cheat)
    world.until(lambda: newcomer.key in cheat.chain.seating.owners)
    audit = audited(record_of(cheat))
    assert newcomer.key not in audit.history.bots_versions and not audit.history.standing.acceptances
    assert "N" in audit.history.unconfirmed()
