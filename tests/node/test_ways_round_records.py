"""Ways in which a modified node could try to fill the log, or to make a second record that looks confirmed."""

from unittest.mock import patch

import pytest

from p2pgame.engine import End, Phase, Resign, Roll
from p2pgame.node import notices
from p2pgame.node.playing import allowance, log
from p2pgame.node.playing.forks import Forks
from p2pgame.record.automatic import Check
from p2pgame.text.absence import summary_lines
from p2pgame_protocol import chain
from p2pgame_protocol.messages import Move
from tests.cluster import cheats
from tests.cluster.moments import audited, comes_back, in_turn_order, is_asked, play_until, plays_on, record_of, roll
from tests.cluster.world import World


@pytest.fixture
def world():
    return World()


def test_a_cheat_cannot_fill_the_log_during_a_drop_that_is_joined_unasked(world, monkeypatch):
    monkeypatch.setattr(chain, "MAX_LOG", 2**20)
    cheat, victim = table = in_turn_order(world.seat("AB"))
    adapter = cheat.playing.log.history.adapter
    play_until(world, table, lambda: not cheat.game.refusal(cheat.seat, End()))
    cheats.keep_the_door_shut(cheat, None)
    world.block([cheat], [victim])
    cheats.walk_off(cheat, world.rng)
    while (room := chain.MAX_LOG - cheat.chain._size) > 1200:
        cheat.sign_action([Move(cheat.seat, bytes(300 if room < 40_000 else 2000))] * (1 if room < 40_000 else 15))
    world.heal()
    world.until(lambda: cheat.playing.admission._requests)
    request, _ = cheat.playing.admission._requests[victim.key]
    cheat.sign_action([adapter.move(cheat.seat, End())], requests=[request.raw])
    world.run(15)
    if not victim.told(notices.Split):
        roll(world, victim)
    assert not victim.chain.is_over, (victim.game.winners, victim.game.turn)


def test_a_cheats_returns_are_not_charged_to_those_who_carry_them(world, monkeypatch):
    monkeypatch.setattr(allowance, "ALLOWANCE", 2048)
    first, second, cheat = in_turn_order(world.seat("ABC"))
    cheat.is_honest = False
    for _ in range(10):
        cheat.sign_action(leaving=True)
        world.run(3)
        comes_back(world, cheat)
    height = first.chain.height
    first.play(Roll())
    world.run(60)
    assert second.disk.signed(height), "an honest node does not answer an honest roll"


def resigns_in_vain(world, victim, others):
    """The victim's resignation is signed, but kept back. They are told that it was not made, and play on."""
    height = victim.chain.height
    world.block([victim], others)
    victim.play(Resign())
    kept = victim.playing.log.replica.pool.answers[victim.key]
    cheats.walk_off(others[0], world.rng)
    plays_on(world, others)
    world.heal()
    comes_back(world, victim)
    assert victim.told(notices.MoveRefused) and not victim.game.players[victim.seat].out
    return height, kept


def complete_late(cheat, height, kept):
    def complete(playing):
        playing._switch(height, [])
        playing.log.replica.receive(kept)

    cheat.do(complete)


def test_verify_does_not_confirm_an_ending_built_on_a_resignation_that_was_refused(world):
    cheat, victim = table = world.seat("AB", "turn-limit=8", bots=["buyer"])
    play_until(world, table, lambda: cheat.game.phase is Phase.ROLL and cheat.game.active == cheat.seat)
    height, kept = resigns_in_vain(world, victim, [cheat])
    play_until(world, table, lambda: victim.chain.is_over)
    world.run(2)
    true = audited(record_of(victim))
    world.block([cheat], [victim])
    world.run(5)
    complete_late(cheat, height, kept)
    play_until(world, [cheat], lambda: cheat.chain.is_over)
    forged = audited(record_of(cheat))
    assert true.is_confirmed and not true.history.game.players[victim.seat].out
    assert forged.history.game.players[victim.seat].out
    assert not forged.is_confirmed, (true.history.game.winners, forged.history.game.winners)


def test_a_summary_says_that_the_player_would_be_out_by_a_resignation_that_was_refused(world):
    cheat, victim = table = world.seat("AB", bots=["buyer"])
    play_until(world, table, lambda: cheat.game.phase is Phase.ROLL and cheat.game.active == cheat.seat)
    height, kept = resigns_in_vain(world, victim, [cheat])
    cheat.playing.review.update = lambda: None  # It never gives way.
    world.block([cheat], [victim])
    world.run(5)
    complete_late(cheat, height, kept)
    plays_on(world, [cheat])
    world.heal()
    world.until(lambda: victim.split)
    assert cheat.game.players[victim.seat].out
    assert victim.split.summary.is_out, (victim.split.advised, summary_lines(victim.split, victim.game.rules))


def test_the_end_screen_agrees_with_verify_on_rounds_that_the_first_release_followed(world):
    cheat, victim = in_turn_order(world.seat("AB", "dealt-deeds=3"))
    cheats.keep_the_door_shut(cheat, None)
    victim.is_honest = False  # The referee would object to what release 0.1.0 did.
    with (
        patch.object(Forks, "may_follow", lambda *_: True),
        patch.object(log.Log, "stands_behind", True),
        patch.object(log.Log, "_check", lambda *_: Check.PASSED),
    ):
        honest = cheat.playing.moves.automatic
        cheats.play_the_absent(cheat, world.rng)
        world.run(6)
        cheat.playing.moves.automatic = honest
        victim.crash()
    del cheat.playing.admission.requests_to_carry
    victim.restart()
    is_asked(world, victim)
    comes_back(world, victim)
    victim.play(Resign())
    world.until(lambda: victim.chain.is_over)
    assert victim.node.status.playing.moves_check is audited(record_of(victim)).moves_check
