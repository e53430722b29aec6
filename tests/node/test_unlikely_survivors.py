"""Hand-overs with survivors who do not sign, keys that claim an old release, and changed minds (S2 to S4)."""

from contextlib import suppress

import pytest
from msgspec.structs import replace

from p2pgame.engine import Resign, Roll
from p2pgame.errors import TableCode, TableError
from p2pgame.node.frames import JoinRequest, StatusFrame
from p2pgame.node.notices import RequestEnd, SeatAsked, SeatRequestEnded
from p2pgame.record.setup import Setup
from p2pgame.record.table_moves import Limit
from p2pgame_protocol.notes import SeatWanted
from p2pgame_protocol.wire import pack
from tests.cluster import cheats
from tests.cluster.moments import (
    agree_to_go_back,
    all_continue,
    audited,
    comes_back,
    is_asked,
    plays_on,
    record_of,
    until_it_may_roll,
)
from tests.cluster.recovery import describe
from tests.cluster.world import World, rules
from tests.node.seats import dies, goes_out, holder, moves_to, others_resign, says_yes, spare_asks
from tests.node.test_hand_over_mishaps import gets, last_message, signs_twice, verify, watches
from tests.node.test_spare_finds_the_table import keeps_trying, result, signs_a_lone_drop_at_each_head


def says_no(laptop):
    for question in laptop.status.seat_questions[:1]:
        laptop.node.answer_seat_request(question.id, agrees=False)


def tries_everything(world, receiver, seat, survivor, seconds=150):
    """The receiver keeps asking. The survivor says yes, and `continue` whenever that is not refused."""
    refusals = set()
    for _ in range(seconds // 3):
        if holder(survivor, seat) == receiver.key:
            return True
        if receiver.status and not receiver.status.asking_for:
            with suppress(TableError):
                receiver.node.sit(seat)
        world.run(1.5)
        says_yes(survivor)
        try:
            survivor.go_on()
        except TableError as error:
            refusals.add(str(error.code))
        world.run(1.5)
    pytest.fail(f"{receiver} did not get seat {seat}. `continue` said {refusals}. {describe(survivor)}")


def claims_a_link(mock, dead):
    def change(frame):
        return [replace(frame, links=(*frame.links, dead.key)) if isinstance(frame, StatusFrame) else frame]

    cheats.rewrite(mock, change)


# S2: someone says that the dead laptop is there.


@pytest.mark.parametrize("lies", [True, False], ids=["lies", "control"])
@pytest.mark.parametrize("where", ["keyboard", "spare"])
def test_a_spectators_word_does_not_lock_the_seats_against_a_survivor_who_is_out(world, where, lies):
    dead, out = world.seat(["AB", "C"], pace=5)
    goes_out(world, out)
    mock, spare = watches(world, dead), watches(world, dead, "A")
    if lies:
        claims_a_link(mock, dead)
    dies(world, dead)
    assert tries_everything(world, out if where == "keyboard" else spare, 0, out)


@pytest.mark.parametrize("lies", [True, False], ids=["lies", "control"])
def test_a_proven_cheats_word_does_not_lock_the_seats_against_an_old_laptop(world, lies):
    """A has moved to B's keyboard, which then dies. A goes back to the first laptop."""
    old, dead, mock = world.seat("ABC", pace=5)
    plays_on(world, [old, dead, mock], rounds=2)
    signs_twice(world, mock, last_message(mock))
    assert mock.key in old.chain.seating.closed
    moves_to(world, dead, 0, old)
    if lies:
        claims_a_link(mock, dead)
    dies(world, dead)
    assert tries_everything(world, old, 0, old)


def test_a_spectators_word_does_not_lock_a_seat_against_an_absent_survivor(world):
    dead, absent = world.seat("AB", pace=5)
    mock = watches(world, dead)
    absent.crash()
    all_continue(world, [dead])
    plays_on(world, [dead], rounds=2)
    claims_a_link(mock, dead)
    dies(world, dead)
    absent.restart()
    is_asked(world, absent)
    absent.rejoin()
    assert tries_everything(world, absent, 0, absent)


# S3: a seat is closed with no proof, through a key that says it is of release 0.1.0.


def closes_a_stolen_seat(world, mock, claim_version, version):
    """A second key of the mock's takes seat 0 and signs an action. The mock then closes that key."""
    twin = spare_asks(world, mock, "A")
    if version:
        claim_version(twin, version)
    gets(world, twin, 0, mock)
    plays_on(world, [twin, mock], rounds=2)
    twin.crash()
    mock.is_honest = False
    cheats.never_give_way(mock)
    mock.sign_drop((mock.key,), (twin.key,))
    world.run(1)
    assert twin.key in mock.chain.seating.closed and not mock.status.cheats


@pytest.mark.parametrize("version", [1, None], ids=["says 0.1.0", "control"])
def test_a_player_is_not_offered_a_fork_that_closes_their_stolen_seat_without_a_proof(world, claim_version, version):
    victim, mock = world.seat("AB", pace=5)
    dies(world, victim)
    closes_a_stolen_seat(world, mock, claim_version, version)
    victim.restart()
    world.run(20)
    assert victim.split is None, victim.split.summary.seats_lost


@pytest.mark.parametrize("version", [1, None], ids=["says 0.1.0", "control"])
def test_a_third_player_does_not_sign_on_where_a_stolen_seat_is_closed_without_a_proof(world, claim_version, version):
    victim, mock, third = world.seat("ABC", pace=5)
    third.crash()
    dies(world, victim)
    closes_a_stolen_seat(world, mock, claim_version, version)
    third.restart()
    third.on_tick = lambda _: third.status.is_asked and third.rejoin()
    world.run(20)
    assert not third.chain.seating.closed, verify(third)


@pytest.mark.parametrize("version", [1, None], ids=["says 0.1.0", "control"])
def test_one_who_is_out_does_not_follow_the_closing_of_a_stolen_seat_without_a_proof(world, claim_version, version):
    """Nobody is asked anything. If the mock then goes home, A cannot carry on at the computer that survives."""
    victim, mock, out = world.seat("ABC", pace=5)
    goes_out(world, out)
    dies(world, victim)
    closes_a_stolen_seat(world, mock, claim_version, version)
    world.run(5)
    dies(world, mock)
    out.node.sit(0)
    assert gets(world, out, 0, out)


@pytest.mark.parametrize("version", [1, None], ids=["says 0.1.0", "control"])
def test_a_thief_who_has_always_said_it_is_of_an_old_release_cannot_close_the_seat(world, claim_version, version):
    """The key's own version is 1 on both forks, as rule 14 asks. But A has signed under this release."""
    victim, thief, accomplice = table = world.seat("ABC", pace=5)
    if version:
        claim_version(thief, version)
    plays_on(world, table, rounds=2)
    dies(world, victim)
    moves_to(world, thief, 0, accomplice)
    thief.crash()
    accomplice.is_honest = False
    cheats.never_give_way(accomplice)
    accomplice.sign_drop((accomplice.key,), (thief.key,))
    victim.restart()
    world.run(20)
    assert victim.split is None, victim.split.summary.seats_lost


# S2: a no from a survivor who does not sign.


@pytest.mark.parametrize("is_out", [True, False], ids=["is out", "control"])
def test_a_no_from_the_only_survivor_ends_an_old_laptops_request(world, is_out):
    """Rule 22. The survivor has a say, since every signer is missing."""
    old, taker, survivor = world.seat(["A", "BD", "C"], pace=5)
    if is_out:
        goes_out(world, survivor)
    dies(world, old)
    moves_to(world, taker, 0, *([] if is_out else [survivor]))
    dies(world, taker)
    old.restart()
    is_asked(world, old)
    survivor.notices.clear()
    old.node.sit(0, None, old.split.id)
    survivor.on_tick = says_no
    world.run(125)
    told = [each.why for each in old.told(SeatRequestEnded)]
    assert (len(survivor.told(SeatAsked)), told) == (1, [RequestEnd.REFUSED])


def test_a_no_from_a_survivor_who_is_out_ends_the_request_of_a_spare_that_is_inside(world):
    dead, out = world.seat(["AB", "C"])
    goes_out(world, out)
    spare = watches(world, dead)
    dies(world, dead)
    spare.node.sit(0)
    out.on_tick = says_no
    world.run(15)
    assert len(out.told(SeatAsked)) == 1 and not spare.status.asking_for and not out.is_signer


# S2: other survivors and mishaps.


@pytest.mark.parametrize("both", [False, True], ids=["one says yes", "both say yes"])
def test_two_absent_survivors_seat_a_spare_and_come_together(world, both):
    dead, second, third = world.seat("ABC", pace=5)
    second.crash()
    third.crash()
    all_continue(world, [dead])
    plays_on(world, [dead], rounds=2)
    watches(world, dead)
    dies(world, dead)
    for laptop in second, third:
        laptop.restart()
        is_asked(world, laptop)
        laptop.rejoin()
    world.run(4)
    spare = spare_asks(world, second, "A")
    for laptop in [second, third][: 1 + both]:
        says_yes(laptop)
    for laptop in second, third:
        laptop.on_tick = lambda each: each.status.is_asked and each.rejoin()
    assert keeps_trying(world, spare, 0, second, third)
    world.until(lambda: second.is_signer and third.is_signer)
    assert plays_on(world, [spare, second, third], rounds=3)


def test_a_lone_survivor_seats_the_player_at_their_keyboard_while_one_who_is_out_lures_spares(world):
    dead, survivor, mock = world.seat("ABC", pace=5)
    goes_out(world, mock)
    spare = watches(world, survivor)
    dies(world, dead)
    signs_a_lone_drop_at_each_head(world, mock, survivor, spare)
    for _ in range(10):
        if survivor.status.is_asked:
            survivor.go_on()
        world.run(1)
    assert tries_everything(world, survivor, 0, survivor)


@pytest.mark.parametrize("fuse", range(0, 30, 5))
def test_an_old_laptop_crashes_while_it_goes_on_alone_to_take_its_seat_back(world, fuse):
    old, taker = world.seat("AB", pace=5)
    moves_to(world, taker, 0, old)
    dies(world, taker)
    old.node.sit(0)
    old.fuse = fuse
    world.run(3)
    if old.node:
        old.crash()
    old.restart()
    world.run(4)
    assert keeps_trying(world, old, 0) and keeps_trying(world, old, 1) and plays_on(world, [old], rounds=3)


@pytest.mark.parametrize("gap", [0, 0.01, 0.03, 0.6])
def test_the_giver_dies_as_it_gives_and_the_same_spare_still_gets_the_seat(gap):
    world = World(7)
    giver, second, third = world.seat("ABC")
    spare = spare_asks(world, second, "A")
    says_yes(second)
    says_yes(third)
    world.run(2)
    world.block([giver], [third])
    says_yes(giver)
    world.run(gap)
    giver.crash(quietly=True)
    assert keeps_trying(world, spare, 0, second, third) and plays_on(world, [spare, second, third], rounds=3)
    assert len(third.history.transfers) == 1


@pytest.mark.parametrize("gap", [0, 0.02, 0.05, 0.5])
def test_the_dead_laptop_comes_back_just_after_the_last_yes(world, gap):
    old, second, third = world.seat("ABC")
    dies(world, old)
    spare = spare_asks(world, second, "A")
    says_yes(second)
    world.run(2)
    says_yes(third)
    world.run(gap)
    old.restart()
    for other in second, third:
        world.connect(old, other)
    world.run(15)
    assert holder(old, 0) == old.key
    if holder(second, 0) == spare.key:
        old.node.give(0, is_asked(world, old).id)
        assert plays_on(world, [spare, second, third], rounds=3) and not second.history.claims()
    else:
        assert comes_back(world, old) and plays_on(world, [old, second, third], rounds=3)


def test_a_seat_is_asked_for_before_anyone_has_answered_the_first_question(world):
    host, guest = world.add("A", auto_claim=None), world.add("B", auto_claim=None)
    host.boot().open(["A"], Setup(rules("millionaer"), True), (), 2)
    world.visit(guest, host)
    world.get_ready([guest])
    world.until(lambda: host.playing and guest.playing)
    world.run(2)
    assert host.chain.height == 0
    spare = spare_asks(world, host, "A")
    says_yes(host)
    says_yes(guest)
    for laptop in host, guest:
        laptop.set_options(auto_claim=False)
    assert keeps_trying(world, spare, 0, host, guest) and plays_on(world, [spare, guest], rounds=2)


def test_a_spare_is_seated_when_the_laptop_dies_with_its_reveal_at_one_survivor_only(world):
    table = dead, second, third = world.seat("ABC")
    until_it_may_roll(world, second, table)
    world.block([dead], [third])
    world.run(5)
    second.play(Roll())
    world.until(lambda: dead.chain.is_drawing and dead.answer)
    dies(world, dead)
    spare = spare_asks(world, third, "A")
    assert keeps_trying(world, spare, 0, second, third) and plays_on(world, [second, third, spare], rounds=3)


def test_a_spare_is_seated_through_a_chain_of_links(world):
    dead, second, third, fourth = world.seat("ABCD")
    world.block([second], [fourth])
    dies(world, dead)
    spare = world.add("spare")
    world.block([spare], [third, fourth])
    world.visit(spare, second, names=["A"])
    world.run(2)
    world.blocked.discard(frozenset((spare.key, third.key)))
    assert gets(world, spare, 0, second, third, fourth) and plays_on(world, [spare, second, third, fourth], rounds=3)


def test_a_spare_waits_ten_minutes_at_the_door_and_one_yes_is_enough(world):
    dead, survivor = world.seat("AB")
    dies(world, dead)
    spare = spare_asks(world, survivor, "A")
    world.run(600)
    says_yes(survivor)
    world.run(5)
    assert holder(survivor, 0) == spare.key and len(survivor.told(SeatAsked)) == 1


def test_a_player_asks_and_takes_it_back_a_dozen_times_and_is_seated_in_the_end(world):
    giver, taker = world.seat("AB")
    for _ in range(12):
        taker.node.sit(0)
        world.run(0.4)
        with suppress(TableError):
            taker.node.stop_asking()
        world.run(0.4)
    assert keeps_trying(world, taker, 0, giver)


def test_a_no_to_one_of_a_party_seats_only_the_other(world):
    dead, survivor = world.seat(["EA", "K"], pace=5)
    dies(world, dead)
    spare = world.add("EA")
    world.visit(spare, survivor)
    world.run(1.5)
    says_no(survivor)
    world.run(1)
    says_yes(survivor)
    world.run(8)
    assert spare.status.own_seats == (1,) and holder(survivor, 0) == dead.key
    assert keeps_trying(world, spare, 0, survivor)


def test_a_seat_moves_during_its_holders_countdown_to_go_away(world):
    table = giver, taker = world.seat("AB")
    until_it_may_roll(world, giver, table)
    taker.go_on()
    world.until(lambda: giver.status.goes_away_at)
    moves_to(world, taker, 0, giver)
    world.run(20)
    assert not giver.status.away_seats and not taker.status.away_seats and plays_on(world, [taker], rounds=2)


def test_a_spare_goes_by_a_time_limit_that_was_set_in_the_game(world):
    dead, survivor = world.seat("AB")
    for laptop in dead, survivor:
        laptop.play(Limit(300))
        world.run(1)
    world.run(100)
    dies(world, dead)
    spare = spare_asks(world, survivor, "A")
    gets(world, spare, 0, survivor)
    assert abs(spare.status.time_left - survivor.status.time_left) <= 3


def test_an_old_laptop_that_finished_alone_and_is_left_on_does_not_stop_a_keyboard_move(world):
    old, second = world.seat("AB", pace=5)
    world.block([old], [second])
    all_continue(world, [old])
    old.play(Resign())
    all_continue(world, [second])
    world.heal()
    world.run(10)
    if second.status.is_asked:
        second.go_on()
    assert tries_everything(world, second, 0, second)


# S3.


def test_give_does_not_wait_out_a_missing_third_player_for_more_than_a_minute(world):
    giver, taker, third = world.seat("ABC")
    dies(world, third)
    taker.node.sit(0)
    world.run(1)
    giver.node.give(0)
    world.run(65)
    all_continue(world, [giver, taker])
    taker.node.sit(0)
    world.run(5)
    assert holder(giver, 0) == giver.key and giver.status.seat_questions


def test_give_is_not_carried_in_the_round_that_goes_back(world):
    giver, taker, absent = world.seat("ABC", pace=5)
    absent.crash()
    all_continue(world, [giver, taker])
    plays_on(world, [giver, taker], rounds=3)
    absent.restart()
    is_asked(world, absent)
    taker.node.sit(0)
    world.run(1)
    giver.node.give(0)
    absent.rewind()
    agree_to_go_back(world, [giver, taker])
    world.run(10)
    assert not giver.history.transfers and giver.chain.head == absent.chain.head
    assert plays_on(world, [giver, taker, absent], rounds=3)


def test_a_knock_that_is_turned_away_leaves_no_question_behind(world):
    giver, _other = world.seat("AB")
    mock = spare_asks(world, giver, "A")
    mock.is_honest = False
    world.carry(mock, giver, pack(JoinRequest(("A",), wants_seat=True, seat=7)))
    world.run(0.2)
    mock.crash()
    world.run(8)
    assert not giver.status.seat_questions


def test_a_wish_that_is_signed_for_an_old_head_takes_nothing_after_give(world):
    table = giver, other = world.seat("AB")
    mock = watches(world, giver)
    wanted = [SeatWanted(cheats.signed_hand_over(mock, mock.chain, 0, "A"), is_any_bots=False)]
    plays_on(world, table, rounds=2)
    mock.on_tick = lambda _: cheats.send_wishes(mock, wanted, table)
    world.run(2)
    says_yes(giver)
    says_yes(other)
    world.run(70)
    assert holder(giver, 0) == giver.key and plays_on(world, table, rounds=2)


def test_a_seat_that_was_taken_and_handed_on_twice_is_still_asked_about_by_name(world):
    old, second, third = world.seat("ABC")
    dies(world, old)
    moves_to(world, second, 0, third)
    third.node.sit(0, "Ida")
    gets(world, third, 0, second)
    old.restart()
    assert [lost.name for lost in is_asked(world, old).seats_to_decide] == ["A"]
    with pytest.raises(TableError, match=TableCode.NAME_THE_SEAT):
        old.rejoin()
    old.node.sit(0, None, old.split.id)
    assert gets(world, old, 0, second, third) and old.history.names[0] == "A"


def test_an_answer_that_names_another_seat_does_not_accept_the_loss(world):
    """Only the lost seat may be asked for under the summary."""
    old, mock = world.seat("AB", bots=["buyer"], pace=5)
    old.crash()
    cheats.take_their_seat(mock, world.rng, seat=0)
    old.restart()
    is_asked(world, old)
    for seat in None, 1, 2:
        with pytest.raises(TableError, match=TableCode.ANSWER_FIRST):
            old.node.sit(seat)
    with pytest.raises(TableError):
        old.node.give(1, old.split.id)
    assert old.status.is_asked and mock.history.claims()


def test_a_receiver_who_says_it_is_of_an_old_release_clears_no_claim(world, claim_version):
    victim, mock = world.seat("AB", pace=5)
    dies(world, victim)
    twin = spare_asks(world, mock, "A")
    for laptop in mock, twin:
        claim_version(laptop, 1)
    gets(world, twin, 0, mock)
    audit = others_resign(world, [mock, twin], winner=0)
    assert audit.history.claims() and not audit.is_confirmed and "has not confirmed" in verify(mock)


# S4.


def test_a_result_names_a_whole_keyboard_that_was_absent_for_a_gift(world):
    giver, taker, pair = world.seat(["A", "B", "CD"], pace=5)
    pair.crash()
    all_continue(world, [giver, taker])
    moves_to(world, taker, 0, giver)
    assert "The computer of C and D was absent then." in verify(taker)


def test_a_result_names_the_other_child_as_absent_when_one_seat_comes_back_to_their_laptop(world):
    old, other, third = world.seat(["EA", "K", "C"], pace=5)
    third.crash()
    dies(world, old)
    moves_to(world, other, 0)
    old.restart()
    old.node.sit(0, None, is_asked(world, old).id)
    assert gets(world, old, 0, other)
    first, second = audited(record_of(old)).history.transfers
    assert set(first.absent) == {"E", "A", "C"} and "C" in second.absent and not other.history.claims()


def test_a_dead_laptop_with_a_child_who_is_out_leaves_the_result_unconfirmed(world):
    dead, survivor = world.seat(["EA", "K"])
    goes_out(world, dead)
    dies(world, dead)
    spare = spare_asks(world, survivor, "A")
    gets(world, spare, 1, survivor)
    assert not others_resign(world, [survivor, spare], winner=1).is_confirmed
    assert "The old computer of A was missing, and has not confirmed this." in result(spare)


def test_a_gift_in_the_round_before_the_end_is_told_alike_everywhere(world):
    giver, taker = world.seat("AB")
    taker.node.sit(0, "Ida")
    world.run(1)
    taker.play(Resign(), 1)
    giver.node.give(0)
    world.run(5)
    assert giver.chain.is_over and len(giver.history.transfers) == 1
    assert verify(giver) == verify(taker) and "Ida wins" in verify(giver) and audited(record_of(giver)).is_confirmed


def test_a_spare_that_comes_after_a_late_give_shows_no_claim(world):
    old, second, third = world.seat("ABC")
    dies(world, old)
    moves_to(world, second, 0, third)
    old.restart()
    is_asked(world, old)
    old.node.give(0)
    world.run(2)
    dies(world, old)
    dies(world, second)
    spare = spare_asks(world, third, "B")
    gets(world, spare, 1, third)
    assert [each.seat for each in spare.history.claims()] == [1] and result(spare) == result(third)
