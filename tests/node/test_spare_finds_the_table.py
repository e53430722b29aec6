"""Spare computers with a past, computers that have no say, and hand-overs amid other things (S2 to S4)."""

from contextlib import suppress

import pytest

from p2pgame.client.result import how_it_was_played
from p2pgame.engine import Finish, Resign, Roll
from p2pgame.errors import TableCode, TableError
from p2pgame.node.frames import MessageFrame, RejectReason, TurnAway
from p2pgame.node.notices import RequestEnd, SeatRequestEnded
from p2pgame_protocol.messages import Drop, is_signed_by
from p2pgame_protocol.notes import SeatWanted
from p2pgame_protocol.wire import pack
from tests.cluster import cheats
from tests.cluster.moments import (
    agree_to_go_back,
    all_continue,
    audited,
    comes_back,
    is_asked,
    play_until,
    plays_on,
    record_of,
    until_it_may_roll,
)
from tests.cluster.recovery import describe
from tests.cluster.world import World
from tests.node.seats import dies, goes_out, holder, moves_to, others_resign, says_yes, spare_asks
from tests.node.test_hand_over_mishaps import gets, verify, watches


def keeps_trying(world, receiver, seat, *agreeing, seconds=90):
    """The receiver asks again whenever its request has ended, and everyone says yes to everything."""
    for _ in range(seconds):
        table = receiver, *agreeing
        if receiver.status and receiver.is_signer and all(holder(each, seat) == receiver.key for each in table):
            return True
        if receiver.status and not receiver.status.asking_for:
            with suppress(TableError):
                receiver.rejoin() if receiver.status.split else receiver.node.sit(seat)
        for laptop in table:
            if laptop.status:
                says_yes(laptop)
        world.run(1)
    pytest.fail(f"{receiver} did not get seat {seat}: {[describe(each) for each in (receiver, *agreeing)]}")


def result(laptop):
    return " ".join(how_it_was_played(laptop.history, laptop.genesis.setup))


# S2: a spare that has seen this game before.


@pytest.mark.parametrize("was_on", [False, True], ids=["was off", "control"])
@pytest.mark.parametrize("how", ["join", "sit"])
def test_a_laptop_that_once_watched_is_a_spare_for_a_survivor_who_was_seated_later(world, was_on, how):
    """W watches and is put away. B moves to a new laptop. A's dies, and A fetches W. `join` resumes W's save."""
    dead, old = world.seat("AB")
    watcher = watches(world, dead)
    if not was_on:
        watcher.crash()
    survivor = spare_asks(world, old, "B")
    gets(world, survivor, 1, old, dead)
    old.crash()
    plays_on(world, [dead, survivor], rounds=3)
    dies(world, dead)
    if was_on:
        watcher.crash()
    watcher.restart()
    if how == "join":
        watcher.node.sit_when_caught_up(["A"])
    world.until(lambda: survivor in watcher.cables)
    assert keeps_trying(world, watcher, 0, survivor)


def test_a_laptop_that_once_watched_is_a_spare_when_an_old_laptop_can_introduce_it(world):
    dead, old = world.seat("AB")
    watcher = watches(world, dead)
    watcher.crash()
    survivor = spare_asks(world, old, "B")
    gets(world, survivor, 1, old, dead)
    dies(world, dead)
    watcher.restart()
    watcher.node.sit_when_caught_up(["A"])
    assert gets(world, watcher, 0, survivor)


def test_an_old_laptop_is_a_spare_for_a_survivor_that_it_has_never_met(world):
    first, dead, third = world.seat("ABC")
    moves_to(world, dead, 0, first, third)
    first.crash()
    survivor = spare_asks(world, third, "C")
    gets(world, survivor, 2, third, dead)
    third.crash()
    dies(world, dead)
    first.restart()
    first.node.sit_when_caught_up(["A", "B"])
    assert gets(world, first, 0, survivor) and gets(world, first, 1, survivor)


@pytest.mark.parametrize("seed", range(3))
def test_the_keyboard_of_one_who_is_out_and_followed_the_dead_side(seed):
    world = World(seed)
    dead, survivor, out = world.seat("ABC")
    goes_out(world, out)
    world.block([dead, out], [survivor])
    all_continue(world, [dead])
    all_continue(world, [survivor])
    dies(world, dead)
    world.heal()
    world.run(10)
    assert keeps_trying(world, out, 0, survivor)


@pytest.mark.parametrize("seed", range(3))
def test_a_spare_that_has_watched_a_dead_side_finish(seed):
    world = World(seed)
    dead, survivor = world.seat("AB")
    watcher = watches(world, dead)
    world.block([dead, watcher], [survivor])
    all_continue(world, [dead])
    all_continue(world, [survivor])
    dead.play(Finish())
    world.until(lambda: watcher.chain.is_over)
    dies(world, dead)
    world.heal()
    world.run(10)
    assert keeps_trying(world, watcher, 0, survivor)


# S2: computers that have no say.


@pytest.mark.parametrize("answers", [True, False], ids=["turns away", "control"])
def test_a_player_who_is_out_cannot_end_the_request_of_a_spare_that_is_inside(world, answers):
    """Rule 22: the asker heeds only those who have a say. The mock sends no status, and so is knocked at."""
    dead, survivor, mock = world.seat("ABC")
    goes_out(world, mock)
    mock.is_honest = False
    mock.tamper = lambda peer, data: [data] if peer in (dead, survivor) else []
    spare = watches(world, survivor)
    dies(world, dead)
    if answers:
        mock.on_tick = lambda _: world.carry(mock, spare, pack(TurnAway(RejectReason.DENIED)))
    for _ in range(5):
        if holder(survivor, 0) != spare.key:
            spare.node.sit(0)
            world.run(2)  # The survivor reads the question.
            says_yes(survivor)
            world.run(5)
    assert holder(survivor, 0) == spare.key, spare.told(SeatRequestEnded)


def signs_a_lone_drop_at_each_head(world, mock, table, to):
    """The mock stays on the table's fork, and shows one laptop a round in which it has gone on alone."""
    mock.is_honest = False
    mock.playing.forks.may_follow = lambda messages: not is_signed_by(messages, mock.key)
    cheats.never_give_way(mock)

    def send(_):
        if mock.chain.head == table.chain.head == to.chain.head:
            drop = mock.identity.seal("message", Drop(*cheats.heading(mock), (mock.key,), ()))
            world.carry(mock, to, pack(MessageFrame(drop.raw)))

    mock.on_tick = send


@pytest.mark.parametrize("lures", [True, False], ids=["lone drops", "control"])
@pytest.mark.parametrize("old_laptop", ["is dead", "gives"])
def test_a_player_who_is_out_cannot_lead_a_spare_away_from_the_larger_side(world, old_laptop, lures):
    """Everyone who plays says yes, four times, and plays a little in between."""
    old, second, third, mock = world.seat("ABCD")
    goes_out(world, mock)
    spare = watches(world, second)
    table = [second, third]
    if old_laptop == "is dead":
        dies(world, old)
        all_continue(world, table)
    else:
        table.append(old)
    if lures:
        signs_a_lone_drop_at_each_head(world, mock, second, spare)
    for _ in range(4):
        world.run(5)
        spare.node.sit(0)
        world.run(2)
        for laptop in table:
            says_yes(laptop)
        world.until(lambda: not spare.status.asking_for, seconds=130)
        world.run(4)
        if holder(second, 0) == spare.key:
            return
        plays_on(world, table, rounds=1)
    pytest.fail(f"{[each.why for each in spare.told(SeatRequestEnded)]}: {describe(spare)}; {describe(second)}")


@pytest.mark.parametrize("has_moved", [False, True], ids=["nobody has moved", "control"])
def test_a_spare_is_seated_after_one_who_is_out_has_said_continue_out_of_reach(world, has_moved):
    """Nobody cheats. D's link fails, and D says `continue`. A then wants to move, with everyone in reach."""
    old, second, out = world.seat("ABD", pace=5)
    goes_out(world, out)
    world.block([out], [old, second])
    world.run(5)
    out.go_on()
    world.until(lambda: out.is_signer)
    world.heal()
    world.run(5)
    if has_moved:
        plays_on(world, [old, second], rounds=1)
    spare = spare_asks(world, old, "A")
    assert keeps_trying(world, spare, 0, old, second, seconds=150)


def test_a_no_from_one_who_is_out_ends_nothing_while_a_signer_is_there(world):
    dead, survivor, mock = world.seat("ABC")
    goes_out(world, mock)
    dies(world, dead)
    spare = spare_asks(world, survivor, "A")
    [question] = survivor.status.seat_questions
    refuses_for_ever(mock, question.request)
    world.run(3)
    assert gets(world, spare, 0, survivor)


def refuses_for_ever(mock, request):
    mock.is_honest = False
    ended = [(request, RequestEnd.REFUSED)]
    mock.on_tick = lambda _: mock.do(lambda playing: playing.hand_overs._send_answers([], ended))


def test_a_survivor_who_is_out_gets_past_another_who_always_says_no(world):
    dead, survivor, mock = world.seat(["AB", "C", "D"])
    goes_out(world, survivor)
    goes_out(world, mock)
    spare = watches(world, dead)
    dies(world, dead)
    spare.node.sit(0)
    world.run(1)
    refuses_for_ever(mock, survivor.status.seat_questions[0].request)
    world.run(3)
    assert not spare.status.asking_for
    survivor.set_options(pace=5)
    survivor.go_on()
    world.run(2)
    assert keeps_trying(world, spare, 0, survivor)


def test_a_spectator_who_asks_for_the_same_seat_and_name_gets_no_part_of_the_yes(world):
    dead, survivor = world.seat("AB")
    mock = watches(world, survivor)
    dies(world, dead)
    spare = spare_asks(world, survivor, "A")
    mock.on_tick = lambda _: cheats.send_wishes(
        mock, [SeatWanted(cheats.signed_hand_over(mock, survivor.chain, 0, "A"), is_any_bots=False)], [survivor]
    )
    world.run(2)
    [question] = [each for each in survivor.status.seat_questions if each.asker == spare.key]
    survivor.node.answer_seat_request(question.id, agrees=True)
    world.run(8)
    assert [each.receiver for each in survivor.history.transfers] == [spare.key]


# S2: survivors of different kinds.


@pytest.mark.parametrize("first", ["absent", "out"])
def test_one_who_is_absent_and_one_who_is_out_are_all_that_is_left(world, first):
    dead, absent, out = world.seat("ABC", pace=5)
    goes_out(world, out)
    absent.crash()
    all_continue(world, [dead])
    plays_on(world, [dead], rounds=3)
    dies(world, dead)
    absent.restart()
    is_asked(world, absent)
    absent.rejoin()
    world.run(5)
    spare = spare_asks(world, out, "A")
    says_yes(absent if first == "absent" else out)
    world.run(4)
    absent.on_tick = lambda _: absent.status.is_asked and absent.rejoin()
    assert keeps_trying(world, spare, 0, absent, out)
    assert comes_back(world, absent) and plays_on(world, [absent, spare], rounds=3)


def test_an_old_laptop_gets_its_seat_from_one_who_is_out_when_the_taker_has_died(world):
    old, taker, out = world.seat("ABC", pace=5)
    goes_out(world, out)
    dies(world, old)
    moves_to(world, taker, 0)
    dies(world, taker)
    old.restart()
    is_asked(world, old)
    old.node.sit(0, None, old.split.id)
    world.run(2)
    says_yes(out)
    world.run(6)
    old.rejoin()  # A drop came before the hand-over, so there is a new summary.
    assert old.status.own_seats == (0,) and plays_on(world, [old], rounds=3)


def test_a_second_spare_comes_when_the_first_dies_at_a_survivor_who_is_out(world):
    dead, out = world.seat(["AB", "C"], pace=5)
    goes_out(world, out)
    dies(world, dead)
    first = spare_asks(world, out, "A")
    says_yes(out)
    dies(world, first)
    world.run(20)
    assert keeps_trying(world, spare_asks(world, out, "A"), 0, out)


def test_the_others_go_home_under_a_summary_in_which_one_of_two_seats_is_lost(world):
    old, other = world.seat(["EA", "K"])
    dies(world, old)
    moves_to(world, other, 0)
    old.restart()
    is_asked(world, old)
    old.node.sit(0, None, old.split.id)
    dies(world, other)
    old.node.give(0, old.split.id)
    all_continue(world, [old])
    assert keeps_trying(world, old, 0) and plays_on(world, [old], rounds=3)


@pytest.mark.parametrize("gap", [0, 0.02, 0.3])
def test_two_survivors_each_ask_for_a_different_dead_laptops_seat(world, gap):
    one, two, third, fourth = world.seat("ABCD")
    one.crash()
    dies(world, two)
    third.node.sit(0)
    world.run(gap)
    fourth.node.sit(1)
    assert gets(world, third, 0, third, fourth) and gets(world, fourth, 1, third, fourth)
    assert plays_on(world, [third, fourth], rounds=3)


@pytest.mark.parametrize("gap", [0.01, 0.05, 0.6])
def test_the_survivors_are_parted_just_after_both_say_yes(world, gap):
    dead, second, third = world.seat("ABC")
    dies(world, dead)
    spare = spare_asks(world, second, "A")
    says_yes(second)
    says_yes(third)
    world.run(gap)
    world.block([third], [second, spare])
    world.run(15)
    world.heal()
    third.on_tick = lambda _: third.status.is_asked and third.rejoin()
    assert keeps_trying(world, spare, 0, second, third) and plays_on(world, [second, third, spare], rounds=3)


@pytest.mark.parametrize("fuse", range(0, 24, 4))
def test_a_survivor_who_is_out_crashes_while_seating_a_party(world, fuse):
    dead, out = world.seat(["AB", "C"], pace=5)
    goes_out(world, out)
    dies(world, dead)
    spare = world.add("spare", pace=5)
    world.visit(spare, out, names=["A", "B"])
    world.run(1.5)
    out.fuse = fuse
    out.on_tick = says_yes
    world.until(lambda: not out.node)
    out.on_tick = None
    out.restart()
    assert keeps_trying(world, spare, 0, out) and keeps_trying(world, spare, 1, out)


def test_the_whole_table_is_switched_off_between_the_drop_and_the_hand_over(world):
    dead, second, third = world.seat("ABC")
    dies(world, dead)
    spare = spare_asks(world, second, "A")
    says_yes(second)
    says_yes(third)
    world.until(lambda: second.answer and second.answer.body.hand_over)
    for laptop in second, third, spare:
        laptop.crash(quietly=True)
    world.run(10)
    for laptop in third, spare, second:
        laptop.restart()
        world.run(4)
    assert keeps_trying(world, spare, 0, second, third)


def test_a_spare_is_seated_while_a_third_player_is_leaving(world):
    dead, second, third = world.seat("ABC")
    dies(world, dead)
    spare = spare_asks(world, second, "A")
    third.leave()
    says_yes(second)
    world.run(2)
    third.crash()
    assert gets(world, spare, 0, second)


def test_a_spare_takes_the_time_limit_and_the_game_ends_by_it(world):
    dead, survivor = world.seat("AB", time_limit=60)
    world.run(20)
    dies(world, dead)
    spare = spare_asks(world, survivor, "A")
    gets(world, spare, 0, survivor)
    world.run(2)
    assert abs(spare.status.time_left - survivor.status.time_left) <= 3
    world.run(45)
    play_until(world, [survivor, spare], lambda: survivor.chain.is_over, seconds=60)


def test_a_spare_is_seated_when_the_time_ran_out_for_only_the_survivor(world):
    dead, survivor = world.seat("AB", time_limit=60)
    world.run(58)
    dies(world, dead)
    spare = spare_asks(world, survivor, "A")
    gets(world, spare, 0, survivor)
    world.run(10)
    play_until(world, [survivor, spare], lambda: survivor.chain.is_over, seconds=60)


def test_the_only_person_moves_to_a_spare_while_the_bots_play(world):
    [old] = world.seat("A", bots=["buyer", "buyer"], pace=0.3)
    old.node.go_away(0)
    world.run(1)
    spare = spare_asks(world, old, "A")
    gets(world, spare, 0, old)
    old.crash()
    assert plays_on(world, [spare], rounds=6) and not spare.history.claims()


# S3.


def test_a_gift_is_not_used_by_its_asker_after_a_no_and_a_new_request(world):
    giver, taker, third = world.seat("ABC")
    taker.node.sit(0)
    world.run(1)
    giver.node.give(0)
    third.node.answer_seat_request(third.status.seat_questions[0].id, agrees=False)
    world.run(0.2)
    taker.node.sit(0)
    third.on_tick = says_yes
    world.run(10)
    assert holder(giver, 0) == giver.key and giver.status.seat_questions


def test_a_spare_is_asked_by_name_when_its_new_seat_is_taken_before_it_has_signed(world):
    dead, mock = world.seat("AB")
    dies(world, dead)
    spare = spare_asks(world, mock, "A")
    gets(world, spare, 0, mock)
    cheats.take_their_seat(mock, world.rng, seat=0)
    assert [lost.seat for lost in is_asked(world, spare).seats_to_decide] == [0]
    with pytest.raises(TableError, match=TableCode.NAME_THE_SEAT):
        spare.rejoin()
    assert len(audited(record_of(mock)).history.claims()) == 2


def test_a_bots_seat_that_one_who_was_out_has_taken_is_not_lost_to_an_earlier_fork(world):
    mock, player = world.seat("AB", bots=["buyer"], pace=5)
    goes_out(world, player)
    height = mock.chain.height
    player.node.sit()
    world.until(lambda: player.is_signer)
    mock.is_honest = False
    cheats.never_give_way(mock)
    cheats.drop_at(mock, height - 1, (mock.key,))
    world.run(20)
    assert holder(player, 2) == player.key
    assert [lost.seat for lost in player.split.seats_to_decide] == [2]


def test_two_lost_seats_sit_for_one_is_refused_and_give_for_the_other_accepts_nothing(world):
    old, other = world.seat(["EA", "K"])
    dies(world, old)
    moves_to(world, other, 0)
    moves_to(world, other, 1)
    old.restart()
    is_asked(world, old)
    old.node.sit(0, None, old.split.id)
    world.run(1)
    other.node.answer_seat_request(other.status.seat_questions[0].id, agrees=False)
    world.run(1)
    old.node.give(1, old.split.id)
    world.run(5)
    assert old.status.is_asked and len(other.history.claims()) == 2


def test_a_seat_comes_back_under_another_name_from_the_summary(world):
    old, other = world.seat("AB")
    dies(world, old)
    moves_to(world, other, 0)
    old.restart()
    is_asked(world, old)
    old.node.sit(0, "Ida", old.split.id)
    assert gets(world, old, 0, other)
    assert old.history.names[0] == "Ida" and audited(record_of(other)).is_confirmed


def test_going_back_past_a_gift_that_a_third_player_made(world):
    absent, taker, giver = world.seat("ABC")
    absent.crash()
    all_continue(world, [taker, giver])
    moves_to(world, taker, 2, giver)
    absent.restart()
    is_asked(world, absent)
    absent.rewind()
    agree_to_go_back(world, [taker, giver])
    world.until(lambda: absent.chain.head == taker.chain.head == giver.chain.head)
    assert holder(absent, 2) == giver.key and plays_on(world, [absent, taker, giver], rounds=4)


def test_a_roll_that_the_old_laptop_signed_is_not_made_for_the_new_holder(world):
    table = old, other = world.seat("AB")
    until_it_may_roll(world, old, table)
    world.block([old], [other])
    old.play(Roll())
    world.run(5)
    moves_to(world, other, 0)
    draws = other.history.draws
    world.heal()
    is_asked(world, old)
    old.node.give(0, old.split.id)
    world.run(5)
    assert other.history.draws == draws and old.chain.head == other.chain.head


# S4.


def test_a_second_seat_of_one_who_was_out_moves_as_the_same_person(world):
    other, dead = world.seat("AB", bots=["buyer"])
    goes_out(world, dead)
    dead.node.sit()
    world.until(lambda: dead.is_signer)
    dies(world, dead)
    spare = spare_asks(world, other, "B")
    gets(world, spare, 2, other)
    audit = others_resign(world, [other, spare], winner=2)
    assert audit.history.people[2] == "B" and not audit.is_confirmed
    assert "B played on at another computer. The old computer of B was missing, and has not confirmed" in verify(other)


def test_the_result_names_the_hand_overs_that_one_who_is_out_made_alone(world):
    one, two, out = world.seat("ABC", pace=5)
    goes_out(world, out)
    one.crash()
    dies(world, two)
    assert keeps_trying(world, out, 0) and keeps_trying(world, out, 1)
    text = result(out)
    assert "old computer of A was missing, and has not" in text and "old computer of B was missing, and has not" in text
    assert "The computer of B was absent then." in text


def test_every_screen_agrees_with_verify_after_a_late_give(world):
    old, second, third = world.seat("ABC")
    dies(world, old)
    spare = spare_asks(world, second, "Ida", seat=0)
    gets(world, spare, 0, second, third)
    others_resign(world, [second, third, spare], winner=0)
    assert "has not confirmed" in result(third)
    world.block([old], [third, spare])
    old.restart()
    is_asked(world, old)
    old.node.give(0, old.split.id)
    world.run(5)
    for laptop in old, second, third, spare:
        assert result(laptop) == "Ida took over from A, at another computer. The computer of A was absent then."
        assert audited(record_of(laptop)).is_confirmed


def test_a_seat_that_is_taken_and_resigned_stays_a_claim(world):
    victim, mock, third = world.seat("ABC")
    victim.crash()
    third.crash()
    cheats.take_their_seat(mock, world.rng, seat=0)
    mock.play(Resign(), 0)
    world.run(1)
    third.restart()
    comes_back(world, third)
    assert not others_resign(world, [third, mock], winner=1).is_confirmed
    assert "has not confirmed this." in result(third) and "The computer of C was absent then." in result(third)


def test_a_gift_is_no_claim_when_its_giver_is_dropped_later(world):
    giver, taker = world.seat(["EA", "K"])
    moves_to(world, taker, 0, giver)
    dies(world, giver)
    moves_to(world, taker, 1)
    assert [each.seat for each in audited(record_of(taker)).history.claims()] == [1]


def test_a_gift_stays_confirmed_when_the_table_goes_back_to_after_it(world):
    """The giver's only acceptance is by then of a head that is given up."""
    giver, taker, absent = world.seat(["EA", "K", "C"])
    moves_to(world, taker, 0, giver, absent)
    absent.crash()
    all_continue(world, [giver, taker])
    moves_to(world, taker, 1, giver)
    absent.restart()
    is_asked(world, absent)
    absent.rewind()
    agree_to_go_back(world, [giver, taker])
    world.run(8)
    assert len(taker.history.transfers) == 1 and not taker.history.claims()
    assert audited(record_of(absent)).is_confirmed
