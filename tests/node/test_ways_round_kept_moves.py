"""A modified node keeps a signed move that its player was told had failed, and uses it later."""

import pytest

from p2pgame import versions
from p2pgame.engine import Accept, Leg, Offer, Phase, Resign
from p2pgame.node import notices
from p2pgame.text.absence import summary_lines
from p2pgame_protocol.replica import ActionContent
from tests.cluster import cheats
from tests.cluster.moments import audited, comes_back, play_until, plays_on, record_of
from tests.cluster.world import World


@pytest.fixture
def world():
    return World()


def until_it_may_roll(world, cheat, table):
    play_until(world, table, lambda: cheat.game.phase is Phase.ROLL and cheat.game.active == cheat.seat)


def moves_in_vain(world, victim, cheat, action):
    """The victim's move is signed, but kept back. They are told that it was not made, and play on."""
    height = victim.chain.height
    world.block([victim], [cheat])
    victim.play(action)
    kept = victim.playing.log.replica.pool.answers[victim.key]
    cheats.walk_off(cheat, world.rng)
    plays_on(world, [cheat])
    world.heal()
    comes_back(world, victim)
    assert victim.told(notices.MoveRefused)
    return height, kept


def complete_late(world, cheat, victim, height, kept, *, leaving=False):
    """Out of the victim's reach, the cheat goes back and finishes the round with the message that it has kept."""
    world.block([cheat], [victim])
    world.run(5)
    cheat.playing.review.update = lambda: None  # It never gives way.

    def complete(playing):
        playing._switch(height, [])
        playing.log.replica.next_round.act(ActionContent(leaving=leaving), versions.BOTS)
        playing.log.replica.receive(kept)
        playing._advance(playing.log.replica.pool.whole_round())

    cheat.do(complete)


def test_verify_does_not_confirm_a_refused_resignation_by_the_last_signer(world):
    cheat, victim = table = world.seat("AB", "turn-limit=8", bots=["buyer"])
    until_it_may_roll(world, cheat, table)
    height, kept = moves_in_vain(world, victim, cheat, Resign())
    play_until(world, table, lambda: victim.chain.is_over)
    world.run(2)
    complete_late(world, cheat, victim, height, kept, leaving=True)  # The victim is out, and is the only signer.
    cheat.sign_drop((cheat.key,))
    play_until(world, [cheat], lambda: cheat.chain.is_over)
    true, forged = audited(record_of(victim)), audited(record_of(cheat))
    assert true.is_confirmed and not true.history.game.players[victim.seat].out
    assert forged.history.game.players[victim.seat].out
    assert not forged.is_confirmed, (true.history.game.winners, forged.history.game.winners)


def test_a_player_who_is_out_does_not_confirm_unasked_a_resignation_that_was_refused(world):
    cheat, victim = table = world.seat("AB", bots=["buyer"])
    until_it_may_roll(world, cheat, table)
    height, kept = moves_in_vain(world, victim, cheat, Resign())
    plays_on(world, table, rounds=30)
    victim.play(Resign())
    world.run(2)
    victim.notices.clear()
    complete_late(world, cheat, victim, height, kept)
    cheats.vote_to_finish(cheat)
    world.until(lambda: cheat.chain.is_over)
    world.heal()
    world.run(20)
    forged = audited(record_of(cheat))
    assert not forged.is_confirmed, (victim.told(notices.Split), victim.told(notices.Rewound), victim.game.winners)


def test_a_summary_tells_of_a_trade_that_its_player_was_told_had_failed(world):
    cheat, victim = table = world.seat("AB")
    until_it_may_roll(world, cheat, table)
    cheat.play(Offer((Leg("cash", victim.seat, cheat.seat, 700),)))
    world.run(1)
    before = victim.game.fortune(victim.seat)
    height, kept = moves_in_vain(world, victim, cheat, Accept(cheat.seat))
    complete_late(world, cheat, victim, height, kept)
    cheats.walk_off(cheat, world.rng)
    plays_on(world, [cheat], rounds=2)
    world.heal()
    world.until(lambda: victim.split)
    assert victim.game.fortune(victim.seat) - cheat.game.fortune(victim.seat) > 500
    _, shown_before, _ = victim.split.summary.fortunes[victim.seat]
    assert shown_before == before, (victim.split.advised, summary_lines(victim.split, victim.game.rules))
