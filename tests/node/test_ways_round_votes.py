"""Ways in which a modified node could try to end a game, or change its time, without a player's say."""

import pytest
from msgspec.structs import replace

from p2pgame.engine import Finish, Leg, Mortgage, Offer, Phase, Resign
from p2pgame.node import notices
from p2pgame.node.frames import StatusFrame
from p2pgame.node.playing import review
from p2pgame.record.automatic import Check
from p2pgame.record.genesis import Genesis
from p2pgame.record.setup import Setup
from p2pgame.record.table_moves import Limit, TimeUp, Undo
from p2pgame.text.absence import summary_lines
from p2pgame_protocol import seating
from p2pgame_protocol.charter import Charter
from p2pgame_protocol.replica import NextRound
from p2pgame_protocol.wire import pack
from tests.client.harness import Client, Screen
from tests.cluster import cheats
from tests.cluster.moments import audited, in_turn_order, is_asked, play_until, plays_on, record_of, roll
from tests.cluster.world import World, rules

HOUR = 3600


@pytest.fixture
def world():
    return World()


def plays(world, laptop, move):
    laptop.play(move)
    world.run(0.3)


def shut_the_door(cheat):
    """Returns the function that opens it again."""
    cheats.keep_the_door_shut(cheat, None)
    return lambda: delattr(cheat.playing.admission, "requests_to_carry")


def hide_the_fork(cheat, victim):
    """Sends nothing but statuses, which say that the cheat is where the victim is."""
    place = {"height": victim.chain.height, "head": victim.chain.head}
    cheats.rewrite(cheat, lambda frame: [replace(frame, **place)] if isinstance(frame, StatusFrame) else [])


def say_that_no_time_is_left(cheat):
    cheats.rewrite(cheat, lambda frame: [replace(frame, clock=(0, 0)) if isinstance(frame, StatusFrame) else frame])


def test_a_node_does_not_join_unasked_where_time_was_called_without_it(world):
    cheat, victim = in_turn_order(world.seat("AB", time_limit=HOUR))
    cheat.is_honest = False
    plays(world, cheat, TimeUp(0))
    open_the_door = shut_the_door(cheat)
    cheats.walk_off(cheat, world.rng)
    plays(world, cheat, TimeUp(0))
    assert cheat.game.last_round
    open_the_door()
    world.run(6)
    assert not victim.game.last_round


def test_a_peer_cannot_run_down_the_clock_of_a_player_who_waits_for_their_seat(world):
    cheat, victim = in_turn_order(world.seat("AB", time_limit=HOUR))
    open_the_door = shut_the_door(cheat)
    cheats.walk_off(cheat, world.rng)
    assert is_asked(world, victim).time_left > HOUR - 60
    victim.rejoin()
    say_that_no_time_is_left(cheat)
    world.run(2)
    open_the_door()
    world.until(lambda: victim.playing.log.replica.is_signer)
    plays(world, cheat, TimeUp(0))
    world.run(2)
    assert not victim.game.last_round


def test_a_summary_tells_of_the_time_limit_that_ended_the_game(world):
    cheat, victim = in_turn_order(world.seat("AB"))
    shut_the_door(cheat)
    world.block([cheat], [victim])
    cheats.walk_off(cheat, world.rng)
    plays(world, cheat, Limit(1))
    play_until(world, [cheat], lambda: cheat.chain.is_over)
    world.heal()
    lines = summary_lines(is_asked(world, victim), victim.game.rules)
    assert any("time" in line.lower() for line in lines), lines


def test_rejoin_does_not_accept_a_time_that_was_swapped_while_it_was_typed(world, tmp_path):
    cheat, victim = in_turn_order(world.seat("AB", time_limit=HOUR))
    screen = Screen(Client(victim, tmp_path))
    cheats.walk_off(cheat, world.rng)
    roll(world, cheat)
    assert is_asked(world, victim).time_left > HOUR - 60
    screen.draw()
    screen.write("rejoin")

    hide_the_fork(cheat, victim)
    world.until(lambda: not victim.split)
    say_that_no_time_is_left(cheat)
    world.until(lambda: victim.split)
    screen.press("enter")
    assert victim.playing.clock.left > HOUR - 60


def test_a_plain_line_does_not_accept_an_offer_that_was_swapped_while_it_was_typed(world, tmp_path):
    cheat, victim = in_turn_order(world.seat("AB", "dealt-deeds=3"))
    taker = Client(victim, tmp_path)
    deed = Leg("deed", cheat.seat, victim.seat, min(cheat.game.players[cheat.seat].deeds))
    cash = victim.game.players[victim.seat].cash
    cheat.play(Offer((deed, Leg("cash", victim.seat, cheat.seat, 50))))
    world.run(5)
    taker.session.note_typing("a")
    serial = victim.game.offers[cheat.seat].serial
    cheat.play(Offer((deed, Leg("cash", victim.seat, cheat.seat, 200))))
    world.until(lambda: victim.game.offers[cheat.seat].serial != serial)
    taker.type("accept")
    assert victim.game.players[victim.seat].cash >= cash - 50


def test_a_plain_undo_does_not_agree_to_a_request_that_came_while_it_was_typed(world, tmp_path):
    cheat, victim = in_turn_order(world.seat("AB", "dealt-deeds=3"))
    client = Client(victim, tmp_path)
    theirs, own = (min(laptop.game.players[laptop.seat].deeds) for laptop in (cheat, victim))
    plays(world, cheat, Mortgage(theirs))
    plays(world, victim, Mortgage(own))
    client.session.note_typing("u")
    cheat.play(Undo(cheat.playing.log.history.adapter.votes.latest_move(cheat.seat).number))
    world.until(lambda: victim.playing.log.history.adapter.votes.open)
    client.type("undo")  # The player means their own mortgage.
    assert victim.game.mortgaged[theirs]


def test_a_program_can_agree_to_a_time_limit_by_naming_it(world, tmp_path):
    cheat, victim = in_turn_order(world.seat("AB"))
    program, votes = Client(victim, tmp_path, is_human=False), victim.playing.log.history.adapter.votes
    plays(world, cheat, Limit(HOUR))
    cheat.play(Limit(1))
    world.until(lambda: votes.open.request == Limit(1))
    program.type("minutes 60")
    assert votes.time_limit == 0 and votes.open.request == Limit(HOUR)


def beat_the_bot_by_resigning_for_it(world):
    cheat, victim = table = world.seat("AB", bots=["buyer"])
    play_until(world, table, lambda: cheat.game.phase is Phase.ROLL and cheat.game.active == cheat.seat)
    plays(world, victim, Resign())
    cheat.is_honest = False
    return cheat, victim


def test_verify_does_not_confirm_a_win_over_a_bot_that_was_played_at_will(world, monkeypatch):
    cheat, victim = beat_the_bot_by_resigning_for_it(world)
    act = NextRound.act
    monkeypatch.setattr(NextRound, "act", lambda self, content, _version: act(self, content, 99))
    cheat.sign_action(bots=[cheat.playing.log.history.adapter.move(2, Resign())])
    world.run(6)
    audit = audited(record_of(victim))
    assert audit.history.game.winners == (cheat.seat,)
    assert not audit.is_confirmed


def test_the_end_screen_of_a_player_who_is_out_agrees_with_verify(world):
    cheat, victim = beat_the_bot_by_resigning_for_it(world)
    cheat.sign_action(bots=[cheat.playing.log.history.adapter.move(2, Resign())])
    world.run(6)
    assert victim.told(notices.Over)
    assert audited(record_of(victim)).moves_check is Check.FAILED
    assert victim.node.status.playing.moves_check is Check.FAILED


def test_a_newcomer_is_warned_of_a_fork_that_gives_their_seat_back_to_the_bot(world):
    cheat, other = table = world.seat("AB", bots=["buyer"])
    play_until(world, table, lambda: cheat.game.phase is Phase.ROLL and cheat.game.active == cheat.seat)
    newcomer, height = world.add("N"), cheat.chain.height
    world.visit(newcomer, cheat)
    world.until(lambda: newcomer.playing and newcomer.playing.log.replica.is_signer)
    plays_on(world, [cheat, other, newcomer])
    other.is_honest = False
    world.block([other], [cheat, newcomer])
    cheats.go_back(cheat, world.rng, cheat.chain.height - height)
    cheat.playing.review.update = lambda: None  # It never gives way.
    world.run(15)
    assert "Careful: you have no seat in their game." in summary_lines(newcomer.split, newcomer.game.rules)


def test_a_summary_says_that_the_game_was_stopped_by_a_vote(world):
    cheat, victim = in_turn_order(world.seat("AB"))
    shut_the_door(cheat)
    cheats.finish_and_continue(cheat, world.rng)
    world.run(1)
    cheats.vote_to_finish(cheat)
    split = is_asked(world, victim)
    assert split.summary.is_over
    assert "They played the game to its end." not in summary_lines(split, victim.game.rules)


def test_a_node_does_not_join_unasked_where_a_bot_voted_to_finish(world):
    cheat, victim = table = world.seat("AB", bots=["buyer"])
    play_until(world, table, lambda: cheat.game.phase is Phase.ROLL and cheat.game.active == cheat.seat)
    plays(world, cheat, Finish())
    open_the_door = shut_the_door(cheat)
    cheats.walk_off(cheat, world.rng)
    world.until(lambda: cheat.game.players[2].votes_finish)
    open_the_door()
    world.run(6)
    assert not victim.game.players[2].votes_finish


def test_a_players_returns_cannot_be_used_up_without_their_knowledge(world, monkeypatch):
    monkeypatch.setattr(review, "UNASKED_RETURNS", 3)
    monkeypatch.setattr(seating, "MAX_CHANGES", 8)
    cheat, victim = in_turn_order(world.seat("AB"))
    for _ in range(8):
        open_the_door = shut_the_door(cheat)
        cheats.walk_off(cheat, world.rng)
        cheat.tamper = None
        world.until(lambda: cheat.playing.admission._requests or victim.split)
        if victim.split:
            break
        hide_the_fork(cheat, victim)
        open_the_door()
        world.run(4)
    assert cheat.chain.seating.changes[victim.key] < 8 or victim.told(notices.Split)


def test_a_joiner_does_not_take_a_charter_that_gives_its_name_to_another_key(world):
    cheat, victim = world.add("A"), world.add("B")
    cheat.boot().open(["A"], Setup(rules("classic", ()), True))
    world.visit(victim, cheat)
    world.run(1)
    cheat.is_honest = False

    def start_with_the_names_swapped(lobby):
        first, second = lobby.room.seats
        seats = replace(first, name=second.name), replace(second, name=first.name)
        lobby.genesis = Genesis(pack(Charter(world.table_id, lobby.room.setup, seats)))

    cheat.do(start_with_the_names_swapped)
    world.run(0.3)
    assert not victim.playing or victim.playing.log.history.names[victim.seat] == "B"
