"""Ways in which a move that was signed and never made could come back, by going back or in another record."""

import pytest

from p2pgame import versions
from p2pgame.engine import Resign
from p2pgame.node import notices
from p2pgame.text.absence import rewind_request, split_advice
from p2pgame_protocol.messages import recall_round
from p2pgame_protocol.replica import ActionContent
from tests.client.harness import Client
from tests.cluster import cheats
from tests.cluster.moments import (
    all_continue,
    audited,
    comes_back,
    is_asked,
    play_until,
    plays_on,
    record_of,
    seat_changes,
)
from tests.cluster.world import World
from tests.node.test_ways_round_kept_moves import complete_late, moves_in_vain, until_it_may_roll


@pytest.fixture
def world():
    return World()


def test_rewind_does_not_accept_the_kept_move_that_the_summary_warned_of(world, tmp_path):
    *pair, victim = table = world.seat("ABC")
    until_it_may_roll(world, pair[0], table)
    height = victim.chain.height
    world.block([victim], pair)
    victim.play(Resign())
    kept = victim.playing.log.replica.pool.answers[victim.key]
    all_continue(world, pair)
    plays_on(world, pair)
    world.heal()
    comes_back(world, victim)
    assert victim.told(notices.MoveRefused)
    plays_on(world, table, rounds=30)

    world.block([victim], pair)
    world.block(pair[:1], pair[1:])
    world.run(5)
    messages = []

    def go_back(playing):
        playing.review.update = lambda: None  # It never gives way.
        playing._switch(height, [])
        messages.append(playing.log.replica.next_round.act(ActionContent(), versions.BOTS))

    for cheat in pair:
        cheat.is_honest = False
        cheat.do(go_back)
    for cheat in pair:
        cheat.do(lambda playing: playing._advance((*messages, kept)))
    world.heal()
    split = is_asked(world, victim)
    assert '"rewind"' in split_advice(split)
    client = Client(victim, tmp_path)
    client.type("rewind")
    assert 'at that point: "resign"' in client.session.question.text
    client.type("")
    assert not victim.game.players[victim.seat].out


def test_verify_does_not_confirm_a_refused_resignation_by_one_of_two_at_a_keyboard(world):
    cheat, victim = table = world.seat(["A", "BC"])
    until_it_may_roll(world, cheat, table)
    height, kept = moves_in_vain(world, victim, cheat, Resign())
    complete_late(world, cheat, victim, height, kept)
    forged = audited(record_of(cheat))
    assert forged.history.game.players[victim.seat].out and not victim.game.players[victim.seat].out
    assert not forged.is_confirmed


def test_verify_does_not_confirm_a_seat_that_was_closed_without_a_proof(world):
    cheat, victim = world.seat("AB", "turn-limit=8", bots=["buyer"])
    cheat.is_honest = False
    world.block([cheat], [victim])
    all_continue(world, [victim])
    victim.play(Resign())
    world.until(lambda: victim.game.players[victim.seat].out)
    victim.crash()  # It is out, and was the only signer.
    record = audited(record_of(victim))

    def close_the_seat(playing):
        for raws in victim.disk.log[playing.log.chain.height :]:
            playing._advance(recall_round(raws))
        playing.log.add_acceptance(record.history.standing.acceptances[victim.key])
        playing.log.accept_head()
        playing.log.replica.next_round.drop((cheat.key,), (victim.key,))

    cheat.do(close_the_seat)
    play_until(world, [cheat], lambda: cheat.chain.is_over)
    forged = audited(record_of(cheat))
    assert victim.key in forged.history.seating.closed and not forged.cheats
    assert not forged.is_confirmed, seat_changes(cheat)


def test_a_request_to_go_back_names_a_resignation_that_it_would_make_after_all(world):
    """Every node here is honest."""
    stayer, asker, victim = table = world.seat("ABC")
    until_it_may_roll(world, stayer, table)
    world.block([stayer, asker], [victim])
    world.block([stayer], [asker])
    victim.play(Resign())
    all_continue(world, [stayer])
    plays_on(world, [stayer])
    world.heal()
    world.block([asker], [stayer, victim])
    comes_back(world, victim)
    assert victim.told(notices.MoveRefused)
    plays_on(world, [stayer, victim])
    world.heal()
    is_asked(world, asker)
    asker.rewind()
    world.until(lambda: stayer.playing.rewinding.question() and victim.playing.rewinding.question())
    question = rewind_request(victim.playing.rewinding.question())
    assert 'at that point: "resign"' in question


def test_a_newcomer_who_has_lost_the_seat_does_not_confirm_unasked_a_resignation_that_was_refused(world):
    cheat, other = world.seat("AB", bots=["buyer"])
    before = cheat.chain.height
    victim = world.add("N")
    world.visit(victim, cheat)
    world.until(lambda: victim.playing and victim.playing.log.replica.is_signer)
    other.play(Resign())
    plays_on(world, [cheat, victim], rounds=6)
    other.crash()
    until_it_may_roll(world, cheat, [cheat, victim])
    height, kept = moves_in_vain(world, victim, cheat, Resign())
    complete_late(world, cheat, victim, height, kept)
    resigned = [recall_round(raws) for raws in cheat.disk.log[before:]]
    cheats.keep_the_door_shut(cheat, None)
    cheats.go_back(cheat, world.rng, cheat.chain.height - before)  # On this fork the newcomer never sat down.
    world.heal()
    world.until(lambda: victim.split)
    victim.rejoin()
    world.run(3)
    victim.notices.clear()
    cheat.do(lambda playing: playing._switch(before, resigned))
    world.run(20)
    history = audited(record_of(victim)).history
    assert not history.game.winners or victim.name in history.unconfirmed(), victim.told(notices.Split)
