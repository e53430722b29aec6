"""Handing a seat over when laptops are off, restart or come back at awkward moments (S2 to S4)."""

import pytest
from msgspec.structs import replace

from p2pgame.cli.commands.verify import _report
from p2pgame.client.result import facts
from p2pgame.client.seat_asks import lost_seat_answers
from p2pgame.engine import Resign, Roll
from p2pgame.errors import TableCode, TableError
from p2pgame.node.frames import StatusFrame
from p2pgame.node.notices import RequestEnd, SeatRequestEnded, TurnedAway
from p2pgame.node.playing.seat_wishes import LAPSE
from p2pgame_protocol.messages import Act
from p2pgame_protocol.notes import Meaning, SeatWanted
from tests.cluster import cheats
from tests.cluster.moments import all_continue, audited, comes_back, is_asked, plays_on, record_of, roll
from tests.cluster.recovery import describe
from tests.cluster.world import World
from tests.node.seats import (
    all_agree,
    dies,
    goes_out,
    holder,
    last_message,
    moves_to,
    others_resign,
    says_yes,
    signs_twice,
    spare_asks,
)


def gets(world, receiver, seat, *agreeing, seconds=40):
    """The players say yes to whatever they are asked about a seat, until the receiver signs for it."""
    for _ in range(2 * seconds):
        table = receiver, *agreeing
        if receiver.status and receiver.is_signer and all(holder(each, seat) == receiver.key for each in table):
            world.run(1)
            return True
        for laptop in agreeing:
            says_yes(laptop)
        world.run(0.5)
    pytest.fail(f"{receiver} did not get seat {seat}: {[describe(each) for each in (receiver, *agreeing)]}")


def watches(world, host, name="W"):
    watcher = spare_asks(world, host, name, wants_seat=False)
    world.until(lambda: watcher.status and watcher.chain.head == host.chain.head)
    return watcher


def verify(laptop):
    return "\n".join(_report(audited(record_of(laptop))))


# S2: a computer that has been let in before.


@pytest.mark.parametrize("was_on", [False, True], ids=["survivor was off", "control"])
def test_a_spectators_laptop_is_a_spare_for_a_survivor_who_is_out(world, was_on):
    """C went out and shut the lid. W came to watch. A and B, at one laptop, lose it, and want W's."""
    dead, survivor = world.seat(["AB", "C"])
    goes_out(world, survivor)
    if not was_on:
        survivor.crash()
    watcher = watches(world, dead)
    plays_on(world, [dead], rounds=4)
    dies(world, dead)
    if not was_on:
        survivor.restart()
    world.run(5)
    assert survivor.chain.head == watcher.chain.head
    watcher.node.sit(0)
    assert gets(world, watcher, 0, survivor)


@pytest.mark.parametrize("was_on", [False, True], ids=["survivor was off", "control"])
def test_a_spare_that_was_let_in_by_the_dead_laptop_comes_again_from_its_save(world, was_on):
    """`join` resumes a saved game with its key, and asks with `sit_when_caught_up`. It does so on every try."""
    dead, survivor = world.seat("AB")
    if not was_on:
        survivor.crash()
    spare = watches(world, dead, "A")
    dies(world, dead)
    spare.crash()
    if not was_on:
        survivor.restart()
    world.run(5)
    spare.restart()
    spare.node.sit_when_caught_up(["A"])
    assert gets(world, spare, 0, survivor)


def test_a_laptop_dies_just_after_give_while_the_other_player_is_off(world):
    """A moves to a spare because the battery is nearly flat. B's lid is shut at that moment."""
    dying, other = world.seat("AB")
    dies(world, other)
    spare = spare_asks(world, dying, "A")
    all_agree(world, dying)
    dies(world, dying)
    other.restart()
    assert spare.status.asking_for
    assert gets(world, spare, 0, other)


def test_a_spectator_brings_the_dead_laptops_fork_and_then_takes_its_seat(world):
    dead, survivor = world.seat("AB")
    survivor.crash()
    all_continue(world, [dead])
    watcher = watches(world, dead)
    plays_on(world, [dead], rounds=6)
    dies(world, dead)
    survivor.restart()
    is_asked(world, survivor)
    survivor.rejoin()
    world.run(5)
    watcher.node.sit(0)
    assert gets(world, watcher, 0, survivor) and plays_on(world, [survivor, watcher])


# S2: other tables.


def test_a_spare_that_reaches_only_one_of_two_survivors(world):
    dead, near, far = world.seat("ABC")
    dies(world, dead)
    spare = world.add("S")
    world.block([spare], [far])
    world.visit(spare, near, names=["A"])
    assert gets(world, spare, 0, near, far) and plays_on(world, [spare, near, far])


def test_a_survivor_who_is_out_seats_a_spare_in_the_middle_of_a_throw(world):
    dead, survivor = world.seat(["AB", "C"])
    goes_out(world, survivor)
    cheats.never_reveal(dead)
    roll(world, dead)
    assert survivor.chain.is_drawing
    dies(world, dead)
    survivor.crash()
    survivor.restart()
    world.run(4)
    spare = world.add("AB")
    world.visit(spare, survivor)
    assert gets(world, spare, 0, survivor) and gets(world, spare, 1, survivor)
    assert plays_on(world, [spare])


def test_a_player_who_has_left_is_the_only_survivor(world):
    survivor, dead = world.seat("AB")
    survivor.leave()
    world.run(3)
    dies(world, dead)
    spare = spare_asks(world, survivor, "B")
    assert gets(world, spare, 1, survivor) and plays_on(world, [spare])


def test_an_absent_survivor_gives_its_own_seat_when_the_signers_are_dead(world):
    survivor, dead = world.seat("AB")
    survivor.leave()
    world.run(3)
    dies(world, dead)
    spare = spare_asks(world, survivor, "A")
    all_agree(world, survivor)
    if not spare.is_signer:  # The holder has come back by going on alone, which ends the request.
        assert spare.told(SeatRequestEnded)[0].why is RequestEnd.RETURNED
        spare.node.sit(0)
    assert gets(world, spare, 0, survivor)


def test_seven_children_move_to_one_spare(world):
    dead, other = world.seat(["ABCDEFG", "H"])
    dies(world, dead)
    spare = world.add("ABCDEFG")
    world.visit(spare, other)
    assert all(gets(world, spare, seat, other) for seat in range(7))
    assert len(audited(record_of(other)).history.claims()) == 7


def test_spares_die_until_there_are_sixteen_owners_and_a_keyboard_still_works(world):
    current, other = world.seat("AB")
    for _ in range(14):
        current.crash()
        world.run(2)
        current = spare_asks(world, other, "A")
        gets(world, current, 0, other)
    assert len(other.chain.seating.owners) == 16 and plays_on(world, [current, other], rounds=4)
    dies(world, current)
    moves_to(world, other, 0)
    assert len(audited(record_of(other)).history.transfers) == 15


def test_a_slow_second_answer_and_a_second_try(world):
    dead, second, third = world.seat("ABC")
    dies(world, dead)
    spare = spare_asks(world, second, "A")
    all_agree(world, second)
    world.until(lambda: not spare.status.asking_for, seconds=LAPSE + 10)
    spare.node.sit(0)
    assert gets(world, spare, 0, second, third)


@pytest.mark.parametrize("pause", [0, 0.2, 1.5])
def test_a_no_by_mistake_and_a_second_try_at_once(world, pause):
    dead, second, third = world.seat("ABC")
    dies(world, dead)
    second.node.sit(0)
    world.run(1)
    third.node.answer_seat_request(third.status.seat_questions[0].id, agrees=False)
    world.until(lambda: not second.status.asking_for)
    world.run(pause)
    second.node.sit(0)
    assert gets(world, second, 0, third)


def test_a_player_restarts_between_their_yes_and_the_others(world):
    dead, second, third = world.seat("ABC")
    dies(world, dead)
    spare = spare_asks(world, second, "A")
    all_agree(world, second)
    second.crash()
    second.restart()
    assert gets(world, spare, 0, second, third) and plays_on(world, [spare, second, third])


def test_only_the_spare_has_the_round_that_seated_it(world):
    giver, other = world.seat("AB")
    spare = spare_asks(world, giver, "A")
    all_agree(world, other)
    cheats.go_mute(giver, Act, to=[other])
    giver.node.give(0)
    world.run(1)
    dies(world, giver)
    assert gets(world, spare, 0, other) and plays_on(world, [spare, other])


def test_a_program_goes_along_with_the_person_who_seats_a_spare(world):
    dead, person, program = world.seat("ABC")
    dies(world, dead)
    program.set_options(autoplay="buyer")
    spare = spare_asks(world, person, "A")
    assert gets(world, spare, 0, person)


def test_a_spare_is_seated_while_stand_in_after_runs_out(world):
    dead, second, third = world.seat("ABC", stand_in_after=10)
    dies(world, dead)
    spare = spare_asks(world, second, "A")
    all_agree(world, second)
    world.until(lambda: dead.key not in third.chain.seating.signers)
    assert gets(world, spare, 0, second, third) and plays_on(world, [spare, second, third])


def test_a_laptop_that_is_left_on_at_its_summary_does_not_keep_its_player_from_a_spare(world):
    unattended, other = world.seat("AB")
    unattended.crash()
    all_continue(world, [other])
    plays_on(world, [other], rounds=6)
    unattended.restart()
    is_asked(world, unattended)
    world.run(2)
    spare = spare_asks(world, other, "A")
    other.go_on()
    world.run(3)
    assert gets(world, spare, 0, other) and plays_on(world, [spare, other])
    with pytest.raises(TableError):
        unattended.rejoin()
        is_asked(world, unattended)
        unattended.rejoin()
    assert other.history.claims()


def test_an_old_laptop_that_is_left_on_has_no_say_in_the_next_hand_over(world):
    old, second, third = world.seat("ABC")
    dies(world, old)
    moves_to(world, second, 0, third)
    old.restart()
    is_asked(world, old)
    dies(world, third)
    spare = spare_asks(world, second, "C")
    second.node.answer_seat_request(second.status.seat_questions[0].id, agrees=True)
    for _ in range(100):
        for question in old.status.seat_questions:
            old.node.answer_seat_request(question.id, agrees=False)
        world.run(0.02)
    assert gets(world, spare, 2, second)


def test_a_no_at_an_old_laptop_does_not_turn_a_spare_away_for_good(world):
    old, second, third = world.seat("ABC")
    dies(world, old)
    moves_to(world, second, 0, third)
    old.restart()
    is_asked(world, old)
    dies(world, third)
    spare = spare_asks(world, second, "C")
    for question in old.status.seat_questions:
        old.node.answer_seat_request(question.id, agrees=False)
    world.run(2)
    assert gets(world, spare, 2, second)


def test_a_spectator_who_says_that_the_dead_laptop_is_there_does_not_keep_its_seat_locked(world):
    dead, other = world.seat("AB")
    liar = watches(world, other)
    cheats.rewrite(
        liar, lambda frame: [replace(frame, links=(dead.key, other.key)) if isinstance(frame, StatusFrame) else frame]
    )
    dies(world, dead)
    for _ in range(2):
        if dead.key in other.chain.seating.signers:
            other.go_on()
            world.run(29)
    other.node.sit(0)
    assert gets(world, other, 0, other)


def test_a_signer_who_says_yes_and_never_carries_neither_fills_the_log_nor_stops_the_game(world):
    asker, giver, cheat = world.seat("ABC")
    cheat.is_honest = False
    cheat.playing.hand_overs.to_carry = lambda: None
    asker.node.sit(1)
    world.run(1)
    all_agree(world, giver, cheat)
    world.until(lambda: not asker.status.asking_for, seconds=LAPSE + 10)
    assert giver.chain.height < 2 * LAPSE
    assert holder(giver, 1) == giver.key and plays_on(world, [asker, giver, cheat], rounds=4)


def can_throw(world, table):
    """Nobody is asked anything any more, and the first player rolls."""
    assert not any(each.status.seat_questions or each.status.seats_agreed for each in table)
    table[0].play(Roll())
    world.run(120)
    assert table[0].game.throw, [describe(each) for each in table]
    return True


@pytest.mark.parametrize("ending", ["says no", "does not answer", "the asker gives up"])
def test_the_game_goes_on_when_a_player_restarts_after_yes_and_the_request_then_ends(world, ending):
    """All are honest, and every link is whole. C's program is restarted just after its player has said yes."""
    table = asker, giver, third = world.seat("ABC")
    asker.node.sit(1)
    world.run(1)
    third.node.answer_seat_request(third.status.seat_questions[0].id, agrees=True)
    world.run(0.5)
    third.crash()
    third.restart()
    world.run(2)
    giver.node.give(1)
    world.run(3)
    if ending == "says no":
        third.node.answer_seat_request(third.status.seat_questions[0].id, agrees=False)
    elif ending == "the asker gives up":
        asker.node.stop_asking()
    world.until(lambda: not asker.status.asking_for, seconds=LAPSE + 10)
    world.run(4)
    assert can_throw(world, table)


@pytest.mark.parametrize("times", [1, 2])
def test_the_game_goes_on_when_a_yes_is_taken_back_as_the_holder_gives(world, times):
    """All are honest, and nobody restarts. C's "never mind" crosses B's `give` on the wire."""
    table = asker, giver, third = world.seat("ABC")
    for _ in range(times):
        asker.node.sit(1)
        world.run(1)
        third.node.answer_seat_request(third.status.seat_questions[0].id, agrees=True)
        world.run(1)
        third.node.answer_seat_request(third.status.seats_agreed[0].id, agrees=False)
        giver.node.give(1)
        world.run(5)
    assert not asker.history.transfers and can_throw(world, table)


def test_two_requests_are_answered_in_opposite_orders(world):
    dead, second, third = world.seat(["AD", "B", "C"])
    dies(world, dead)
    second.node.sit(0)
    third.node.sit(1)
    world.run(1)
    says_yes(second)
    says_yes(third)
    assert gets(world, second, 0, second, third) and gets(world, third, 1, second, third)
    assert plays_on(world, [second, third])


# S3: the old laptop comes back.


def test_two_old_laptops_come_back_together_and_both_play_again(world):
    first, second, keeper = world.seat("ABC")
    first.crash()
    dies(world, second)
    moves_to(world, keeper, 0)
    moves_to(world, keeper, 1)
    plays_on(world, [keeper], rounds=6)
    for old in first, second:
        old.restart()
    for seat, old in enumerate([first, second]):
        is_asked(world, old)
        old.node.sit(seat, None, old.split.id)
    for _ in range(60):
        for laptop in first, second, keeper:
            says_yes(laptop)
            if laptop.status.is_asked and not laptop.split.seats_to_decide:
                laptop.rejoin()
        world.run(0.5)
    assert [holder(keeper, seat) for seat in (0, 1)] == [first.key, second.key]
    assert others_resign(world, [first, second, keeper], winner=0).is_confirmed


@pytest.mark.parametrize("seed", [0, 1, 2])
def test_each_side_of_a_split_has_taken_the_others_seat(seed):
    world = World(seed)
    table = one, other = world.seat("AB")
    world.block([one], [other])
    world.run(5)
    moves_to(world, one, 1)
    moves_to(world, other, 0)
    world.heal()
    world.until(lambda: one.status.is_asked or other.status.is_asked)
    own = 0 if one.status.is_asked else 1
    asked, stays = table[own], table[1 - own]
    assert len(asked.split.seats_to_decide) == 2
    asked.node.sit(own, None, asked.split.id)
    asked.node.give(1 - own, asked.split.id)
    world.run(2)
    assert stays.history.claims()
    assert gets(world, asked, own, stays) and plays_on(world, table)
    assert audited(record_of(stays)).is_confirmed


def test_a_seat_comes_back_from_a_spare_that_the_old_laptop_has_never_met(world):
    old, other = world.seat("AB")
    dies(world, old)
    spare = spare_asks(world, other, "B")
    all_agree(world, other)
    all_continue(world, [other])
    gets(world, spare, 1, other)
    other.crash()
    moves_to(world, spare, 0)
    old.restart()
    is_asked(world, old)
    old.node.sit(0, None, old.split.id)
    assert gets(world, old, 0, spare) and plays_on(world, [old, spare])


def test_a_seat_comes_back_through_a_relay(world):
    old, taker, relay = world.seat("ABC")
    dies(world, old)
    moves_to(world, taker, 0, relay)
    world.block([old], [taker])
    old.restart()
    is_asked(world, old)
    old.node.sit(0, None, old.split.id)
    assert gets(world, old, 0, taker, relay) and plays_on(world, [old, taker, relay])


def test_give_for_one_seat_does_not_cover_one_that_was_taken_after_the_summary(world):
    old, other = world.seat(["EA", "K"])
    dies(world, old)
    moves_to(world, other, 1)
    old.restart()
    is_asked(world, old)
    moves_to(world, other, 0)
    old.node.give(1, old.split.id)
    world.run(12)
    assert [each.seat for each in other.history.claims()] == [0]
    assert [lost.seat for lost in is_asked(world, old).seats_to_decide] == [0]


def test_a_seat_that_is_given_back_and_taken_again_in_one_breath_is_not_accepted(world):
    victim, cheat = world.seat("AB")
    cheats.take_their_seat(cheat, world.rng, seat=0)
    is_asked(world, victim)
    victim.node.sit(0, None, victim.split.id)
    world.run(1)
    cheats.carry_hand_over(cheat, cheats.signed_hand_over(victim, cheat.chain, 0, "A"))
    cheats.take_their_seat(cheat, world.rng, seat=0)
    world.run(8)
    assert len(cheat.history.transfers) == 3 and not victim.history.transfers
    assert is_asked(world, victim).seats_to_decide and not victim.status.asking_for
    assert victim.key in audited(record_of(cheat)).history.unconfirmed_keys()


@pytest.mark.parametrize("fuse", range(0, 14, 2))
def test_a_crash_while_one_seat_is_left_there_and_the_other_comes_back(world, fuse):
    old, other = world.seat(["EA", "K"])
    dies(world, old)
    moves_to(world, other, 0)
    moves_to(world, other, 1)
    old.restart()
    is_asked(world, old)
    old.node.give(0, old.split.id)
    old.node.sit(1, None, old.split.id)
    world.run(1.2)
    old.fuse = fuse
    all_agree(world, other)
    world.until(lambda: not old.node)
    old.restart()
    world.run(6)
    if old.status.is_asked:
        assert [lost.seat for lost in old.split.seats_to_decide] == [0]
        old.node.give(0, old.split.id)
    assert comes_back(world, old) and old.status.own_seats == (1,)


def test_a_thief_who_resigns_the_seat_and_refuses_to_go_back_does_not_trap_its_player(world):
    victim, cheat = world.seat(["A", "BC"])
    cheats.never_give_way(cheat)
    cheats.take_their_seat(cheat, world.rng, seat=0)
    cheat.play(Resign(), 0)
    [lost] = is_asked(world, victim).seats_to_decide
    assert not lost.can_sit
    with pytest.raises(TableError, match=TableCode.NAME_THE_SEAT):
        victim.rejoin()
    victim.rewind()
    world.run(5)
    victim.go_on()
    world.run(5)
    assert plays_on(world, [victim]) and cheat.history.claims()


def test_a_player_who_is_out_walks_off_with_every_seat(world):
    one, other, cheat = world.seat("ABC")
    goes_out(world, cheat)
    for seat in 0, 1:
        cheats.take_their_seat(cheat, world.rng, seat=seat)
    world.run(10)
    assert not (one.status.is_asked or other.status.is_asked) and plays_on(world, [one, other])
    audit = audited(record_of(cheat))
    assert len(audit.history.claims()) == 2 and not audit.is_confirmed


def test_a_holder_whose_link_is_cut_loses_nothing_by_a_move_that_it_signed_meanwhile(world):
    old, second, third = world.seat("ABC")
    world.block([old], [second, third])
    old.play(Roll())
    world.run(5)
    moves_to(world, second, 0, third)
    world.heal()
    is_asked(world, old)
    old.node.sit(0, None, old.split.id)
    assert gets(world, old, 0, second, third) and plays_on(world, [old, second, third])


def test_a_second_sit_after_a_restart_of_the_old_laptop(world):
    old, other = world.seat("AB")
    dies(world, old)
    moves_to(world, other, 0)
    old.restart()
    is_asked(world, old)
    old.node.sit(0, None, old.split.id)
    world.run(1)
    old.crash()
    old.restart()
    is_asked(world, old)
    old.node.sit(0, None, old.split.id)
    assert gets(world, old, 0, other) and plays_on(world, [old, other])


def test_a_wish_that_calls_a_persons_seat_a_bots_takes_nothing_at_an_open_table(world):
    [host] = world.seat("A", bots=["buyer"], pace=5)
    cheat = watches(world, host)
    for _ in range(5):
        raw = cheats.signed_hand_over(cheat, host.chain, 0, "W")
        cheats.send_wishes(cheat, [SeatWanted(raw, is_any_bots=True)], [host])
        world.run(1)
    assert not host.history.transfers and plays_on(world, [host], rounds=3)


# S4: what the result says.


def test_a_giver_who_was_switched_off_before_accepting_confirms_after_the_end(world):
    giver, other = world.seat("AB")
    other.node.sit(0)
    world.run(1)
    cheats.sign_nothing(other)
    giver.node.give(0)
    world.until(lambda: any(body.signer == giver.key for _, body in other.held_messages))
    giver.crash()
    cheats.sign_again(other)
    world.until(lambda: holder(other, 0) == other.key)
    assert not others_resign(world, [other], winner=0).is_confirmed and "has not confirmed this" in verify(other)
    giver.restart()
    world.run(6)
    assert audited(record_of(other)).is_confirmed and "has not confirmed" not in verify(other)


def test_a_third_player_who_was_absent_is_named_even_after_accepting(world):
    giver, taker, absent = world.seat("ABC")
    absent.crash()
    all_continue(world, [giver, taker])
    moves_to(world, taker, 0, giver)
    absent.restart()
    comes_back(world, absent)
    audit = others_resign(world, [absent, taker], winner=0)
    history = audit.history
    [told] = facts(history.transfers, history.claims(), audit.genesis.setup, history.people)["handovers"]
    assert (told["absent"], told["keyboard"], told["claim"]) == (("C",), ("B",), False)
    assert "The computer of C was absent then." in verify(absent)


@pytest.mark.parametrize("name", ["\x1b[2J\nB wins", "\N{ZERO WIDTH JOINER}", "x" * 64, "b"])
def test_a_thiefs_name_hides_no_line_of_the_result(world, name):
    victim, cheat = world.seat("AB")
    cheats.walk_off(cheat, world.rng)
    cheats.keep_the_door_shut(cheat)
    cheats.carry_hand_over(cheat, cheats.signed_hand_over(cheat, cheat.chain, 0, name))
    assert [lost.name for lost in is_asked(world, victim).seats_to_decide] == ["A"]
    text = verify(cheat)
    assert "took over from A" in text and "\x1b" not in text
    assert len({each.casefold() for each in cheat.history.people}) == 2


def test_a_cheat_does_not_put_its_proof_on_a_player_who_has_gone_home(world):
    """A hands the seat to Z and goes home. B renames its own seat to A, with Z's help, and has signed twice."""
    home, cheat = world.seat("AB")
    as_b = last_message(cheat)
    accomplice = spare_asks(world, home, "Z", seat=0)
    all_agree(world, home, cheat)
    home.crash()
    moves_to(world, accomplice, 1, cheat)
    cheat.node.sit(1, "A")
    gets(world, cheat, 1, accomplice)
    signs_twice(world, cheat, as_b)
    [proof] = audited(record_of(accomplice)).cheats
    assert "A" not in proof.names, verify(accomplice)


def test_verify_tells_an_entry_with_the_names_of_its_time(world):
    dead, survivor = world.seat("AB")
    dies(world, dead)
    survivor.node.sit(0, "Ida")
    gets(world, survivor, 0, survivor)
    assert "The game goes on without the computer of A." in verify(survivor)


@pytest.mark.parametrize("ending", ["no", "never mind"])
def test_a_knock_from_a_spare_that_the_survivor_has_never_heard_of_can_end(world, ending):
    dead, survivor = world.seat("AB")
    survivor.crash()
    spare = watches(world, dead)
    dies(world, dead)
    survivor.restart()
    spare.node.sit(0)
    world.until(lambda: survivor.status.seat_questions)
    if ending == "never mind":
        spare.node.stop_asking()
    survivor.node.answer_seat_request(survivor.status.seat_questions[0].id, agrees=ending != "no")
    world.run(10)
    assert not (survivor.status.seat_questions or survivor.status.seats_agreed or spare.status.asking_for)
    assert holder(survivor, 0) == dead.key


def test_one_says_continue_and_the_other_answers_that_the_player_plays_here(world):
    """Rule 22: a request is put to each signer. "A plays here" is one of the answers to B's proposal."""
    dead, second, third = world.seat("ABC")
    dies(world, dead)
    second.go_on()
    world.run(25)
    assert third.status.proposal
    third.node.sit(0)
    world.run(3)
    assert second.status.seat_questions, describe(second)
    assert gets(world, third, 0, second)


def test_a_no_to_continue_and_a_later_request_for_the_seat(world):
    """C has said "no, wait". Half a minute later A gives up on the laptop, and wants C's keyboard."""
    dead, second, third = world.seat("ABC")
    dies(world, dead)
    second.go_on()
    world.run(2)
    third.node.refuse(Meaning.NO_DROP)
    world.run(30)
    third.node.sit(0)
    world.run(3)
    assert second.status.seat_questions, describe(second)
    assert gets(world, third, 0, second)


@pytest.mark.parametrize("place", ["spare", "keyboard"])
def test_a_second_laptop_dies_while_a_vote_about_the_first_is_open(world, place):
    """Rule 22: where the holder is missing, a yes also votes to drop everyone who is."""
    later, survivor, first = world.seat("ABC")
    dies(world, first)
    survivor.go_on()
    world.run(1)
    dies(world, later)
    receiver = survivor
    if place == "spare":
        receiver = spare_asks(world, survivor, "A")
    else:
        survivor.node.sit(0)
    assert gets(world, receiver, 0, survivor, seconds=70)


def test_a_second_survivor_dies_after_both_have_said_yes(world):
    """B's first yes has voted to drop A. C dies before it signs, and B says yes to the new question."""
    dead, second, third = world.seat("ABC")
    dies(world, dead)
    spare = spare_asks(world, second, "A")
    says_yes(third)
    world.run(1.5)
    third.crash(quietly=True)
    says_yes(second)
    assert gets(world, spare, 0, second, seconds=70)


def test_an_old_laptop_does_not_turn_away_a_spare_under_a_name_that_it_has_never_heard(world):
    """Ida took A's seat at a laptop that then died. A's laptop is on, at its summary. Nobody says no."""
    old, other = world.seat("AB")
    dies(world, old)
    ida = spare_asks(world, other, "Ida", seat=0)
    gets(world, ida, 0, other)
    dies(world, ida)
    old.restart()
    is_asked(world, old)
    spare = spare_asks(world, other, "Ida")
    world.run(3)
    assert not spare.told(TurnedAway)  # The client ends its session on this.
    assert gets(world, spare, 0, other)


@pytest.mark.parametrize("seed", range(4))
def test_a_spectator_of_a_dead_side_is_a_spare_for_the_side_that_is_left(seed):
    """Both sides went on. A's laptop then dies, and A moves to the laptop that was watching it."""
    world = World(seed)
    dead, survivor = world.seat("AB")
    watcher = watches(world, dead)
    world.block([dead, watcher], [survivor])
    all_continue(world, [dead])
    all_continue(world, [survivor])
    plays_on(world, [dead], rounds=3)
    dies(world, dead)
    world.heal()
    world.run(10)
    watcher.node.sit(0)
    assert gets(world, watcher, 0, survivor, seconds=70)


def test_two_old_laptops_are_on_and_the_keeper_takes_a_while_to_answer(world):
    """Rule 22: a request ends on a no, after a minute, or when something happens to the seat."""
    first, second, keeper = world.seat("ABC")
    first.crash()
    dies(world, second)
    moves_to(world, keeper, 0)
    moves_to(world, keeper, 1)
    for old in first, second:
        old.restart()
    for old in first, second:
        is_asked(world, old)
    first.node.sit(0, None, first.split.id)
    world.run(15)
    assert gets(world, first, 0, keeper)


def test_an_old_laptop_asks_while_another_absent_player_reads_their_summary(world):
    """Only A's seat has moved. C was absent too, and reads before saying `rejoin`."""
    old, keeper, absent = world.seat("ABC")
    absent.crash()
    dies(world, old)
    moves_to(world, keeper, 0)
    for laptop in old, absent:
        laptop.restart()
    for laptop in old, absent:
        is_asked(world, laptop)
    old.node.sit(0, None, old.split.id)
    world.run(15)
    absent.rejoin()
    assert gets(world, old, 0, keeper, absent)


def test_an_old_laptop_that_picks_its_seat_in_the_menu_is_offered_it(world):
    """`join` with a chosen seat resumes the save, and calls `sit_when_caught_up`. Rule 25: `give` or `sit`."""
    old, other = world.seat("AB")
    dies(world, old)
    moves_to(world, other, 0)
    old.restart()
    old.node.sit_when_caught_up(["A"], 0)
    is_asked(world, old)
    world.run(30)
    assert other.history.claims()
    assert [answer.words for answer in lost_seat_answers(old.status)] == [("sit",), ("give",)]


def test_a_child_who_moved_earlier_is_not_called_absent_for_the_other_childs_hand_over(world):
    """E moved to a spare by `give`, and signs the round in which A's seat leaves the dead laptop."""
    old, other = world.seat(["EA", "K"])
    spare = spare_asks(world, old, "E")
    gets(world, spare, 0, old, other)
    dies(world, old)
    moves_to(world, other, 1, spare)
    assert "E" not in other.history.transfers[-1].absent, verify(other)


def test_a_cheat_does_not_shed_its_name_and_leave_the_proof_on_a_guest_at_its_keyboard(world):
    """B signs twice, and keeps it back. A later moves to B's keyboard, and B moves on to a second key."""
    guest, cheat, third = world.seat("ABC")
    as_b = last_message(cheat)
    moves_to(world, cheat, 0, guest, third)
    twin = spare_asks(world, cheat, "B")
    gets(world, twin, 1, cheat, third)
    signs_twice(world, cheat, as_b)
    [proof] = audited(record_of(third)).cheats
    assert "B" in proof.names, verify(third)
