"""Ways in which a modified node could try to use up a limit, or to mislead a newcomer."""

import pytest

from p2pgame.engine import Phase, Resign
from p2pgame.node.frames import RequestFrame
from p2pgame.node.playing import admission
from p2pgame.record.automatic import Check
from p2pgame.record.table_moves import Away, Back
from p2pgame.text.absence import summary_lines
from p2pgame_protocol import chain, seating
from p2pgame_protocol.messages import Move, Request
from p2pgame_protocol.wire import pack
from tests.cluster import cheats
from tests.cluster.moments import audited, in_turn_order, play_until, plays_on, record_of
from tests.cluster.world import World


@pytest.fixture
def world():
    return World()


def seat_request(laptop, game):
    return laptop.identity.seal("request", Request(laptop.key, game, game, laptop.name)).raw


def until_it_may_roll(world, cheat, table):
    play_until(world, table, lambda: cheat.game.phase is Phase.ROLL and cheat.game.active == cheat.seat)


def sits_down(world, contact):
    newcomer = world.add("N")
    world.visit(newcomer, contact)
    world.until(lambda: newcomer.playing and newcomer.playing.log.replica.is_signer)
    return newcomer


def resign_for_the_last_bot(world, cheat):
    cheat.is_honest = False
    last = len(cheat.game.players) - 1
    cheat.sign_action(bots=[cheat.playing.log.history.adapter.move(last, Resign())])
    world.run(0.1)


def test_a_player_cannot_end_the_game_by_filling_the_log(world, monkeypatch):
    monkeypatch.setattr(chain, "MAX_LOG", 2**20)
    cheat, victim = in_turn_order(world.seat("AB"))
    cheat.is_honest = False
    adapter, padding = cheat.playing.log.history.adapter, [Move(cheat.seat, bytes(2048))] * 14
    for _ in range(40):
        if not (cheat.chain.is_over or cheat.playing.log.replica.has_answered):
            cheat.sign_action([adapter.move(cheat.seat, Away()), adapter.move(cheat.seat, Back()), *padding])
        world.run(0.2)
    world.run(5)
    audit = audited(record_of(victim))
    assert not victim.chain.is_over, (audit.is_confirmed, victim.game.winners, victim.game.turn)


def test_welcoming_newcomers_does_not_use_up_a_players_returns(world, monkeypatch):
    monkeypatch.setattr(seating, "MAX_CHANGES", 8)
    monkeypatch.setattr(admission, "MAX_WELCOMES", 4)
    cheat, victim = table = world.seat("AB", bots=["buyer"])
    until_it_may_roll(world, cheat, table)
    cheats.keep_the_door_shut(cheat, None)
    cheat.is_honest = False
    twins = [world.add("T"), world.add("U")]
    for twin in twins:
        twin.is_honest = False
        world.visit(twin, cheat, wants_seat=False)
    world.run(3)
    for twin in twins * 5:
        world.carry(cheat, victim, pack(RequestFrame(seat_request(twin, cheat.chain.game))))
        world.run(4)
    cheats.walk_off(cheat, world.rng)
    assert cheat.chain.seating.ticket(victim.key), cheat.chain.seating.changes[victim.key]


def test_a_newcomer_who_is_seated_again_on_another_fork_is_told_how_it_was_played(world):
    cheat, other = table = world.seat("AB", bots=["buyer", "buyer"])
    until_it_may_roll(world, cheat, table)
    height = cheat.chain.height
    newcomer = sits_down(world, cheat)
    plays_on(world, [cheat, other, newcomer])
    other.is_honest = False
    other.crash()
    world.block([cheat], [newcomer])
    world.run(5)
    cheat.playing.review.update = lambda: None  # It never gives way.
    cheats.go_back(cheat, world.rng, cheat.chain.height - height)
    resign_for_the_last_bot(world, cheat)
    plays_on(world, [cheat])
    until_it_may_roll(world, cheat, [cheat])
    cheat.sign_action(requests=[seat_request(newcomer, cheat.chain.game)])  # It has kept the first request.
    world.heal()
    world.until(lambda: newcomer.split)
    assert audited(record_of(cheat)).moves_check is Check.FAILED and cheat.playing.log.history.lone_draws
    summary = newcomer.split.summary
    lines = summary_lines(newcomer.split, newcomer.game.rules)
    assert summary.check is Check.FAILED and summary.lone_draws, (newcomer.split.advised, lines)


def test_the_end_screen_of_a_newcomer_agrees_with_verify(world):
    [cheat] = world.seat("A", bots=["buyer", "buyer"])
    until_it_may_roll(world, cheat, [cheat])
    resign_for_the_last_bot(world, cheat)
    newcomer = sits_down(world, cheat)
    newcomer.play(Resign())
    world.run(6)
    assert newcomer.chain.is_over
    assert audited(record_of(newcomer)).moves_check is Check.FAILED
    assert newcomer.node.status.playing.moves_check is Check.FAILED


def test_the_end_screen_agrees_with_verify_on_a_round_that_its_node_signed(world):
    cheat, victim, absent = table = world.seat("ABC", bots=["buyer"])
    until_it_may_roll(world, cheat, table)
    absent.leave()
    world.until(lambda: absent.key in cheat.chain.seating.away)
    until_it_may_roll(world, cheat, [cheat, victim])
    cheat.is_honest = False
    cheat.sign_action(requests=[seat_request(world.add("T"), cheat.chain.game)])
    world.run(1)
    for laptop in (cheat, victim):
        cheats.vote_to_finish(laptop)
        world.run(1)
    assert victim.chain.is_over
    assert victim.node.status.playing.moves_check is audited(record_of(victim)).moves_check
