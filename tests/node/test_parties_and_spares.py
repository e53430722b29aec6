"""Hand-overs to parties, spare computers and unlikely survivors, and the names in their results (S2 to S4)."""

from contextlib import suppress

import pytest

from p2pgame.cli.commands.verify import _report
from p2pgame.engine import Buy, End, Resign, Roll
from p2pgame.errors import TableCode, TableError
from p2pgame.node.notices import MoveRefused, SeatRequestEnded, TurnedAway
from p2pgame.record.table_moves import Limit
from p2pgame_protocol.notes import Meaning, SeatWanted
from tests.cluster import cheats
from tests.cluster.moments import (
    agree_to_go_back,
    all_continue,
    audited,
    comes_back,
    is_asked,
    plays,
    plays_on,
    record_of,
    roll,
)
from tests.cluster.recovery import describe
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


def gets(world, receiver, seats, *agreeing, seconds=40):
    """The players say yes to whatever they are asked about a seat, until the receiver signs for all of these."""
    table = receiver, *agreeing
    for _ in range(2 * seconds):
        if receiver.status and all(holder(each, seat) == receiver.key for each in table for seat in seats):
            world.run(1)
            return True
        for laptop in filter(lambda each: each.status, table):
            says_yes(laptop)
            for applicant in laptop.node.status.applicants[:1]:
                laptop.node.admit(applicant.key)
        world.run(0.5)
    pytest.fail(f"{receiver} did not get {seats}: {list(map(describe, table))}, {receiver.told(TurnedAway)}")


def verify(laptop):
    return "\n".join(_report(audited(record_of(laptop))))


def comes_by_address(world, contact, name, **options):
    """Without multicast a visitor knows one address. It learns the others from a directory."""
    spare = world.add(f"{name}'s spare")
    others = [each for each in world.laptops if each not in (spare, contact)]
    world.block([spare], others)
    world.visit(spare, contact, names=[name], **options)
    spare.on_tick = lambda _: world.heal()  # This runs only when it is in the game.
    world.run(1)
    if all(each.key in spare.node.addresses() for each in others if each.node):
        world.heal()
    return spare


# S2: the door.


@pytest.mark.parametrize("opener", ["plays", "is out", "has moved to B's keyboard"])
def test_a_spare_that_comes_by_the_openers_address_gets_an_answer(world, opener):
    host, survivor, dead = world.seat("ABC")
    if opener == "is out":
        goes_out(world, host)
    elif opener != "plays":
        moves_to(world, survivor, 0, host, dead)
    dies(world, dead)
    spare = comes_by_address(world, host, "C")
    assert gets(world, spare, [2], host, survivor, seconds=150)


def test_a_spare_may_watch_at_the_door_of_one_who_is_out_and_then_sit(world):
    host, survivor, dead = world.seat("ABC")
    goes_out(world, host)
    dies(world, dead)
    spare = comes_by_address(world, host, "C", wants_seat=False)
    world.run(5)
    spare.node.sit(2)
    assert gets(world, spare, [2], host, survivor)


def test_a_party_wants_a_dead_laptops_seat_and_a_bots(world):
    dead, survivor = world.seat("AB", bots=["buyer"], is_open=False)
    dies(world, dead)
    spare = world.add("AN")
    world.visit(spare, survivor)
    assert gets(world, spare, [0, 2], survivor) and plays_on(world, [spare, survivor])


def test_a_party_wants_a_dead_seat_and_the_survivors_only_one(world):
    dead, survivor = world.seat("AB")
    dies(world, dead)
    spare = world.add("BA")
    world.visit(spare, survivor)
    assert gets(world, spare, [0, 1], survivor) and plays_on(world, [spare])


def test_a_party_comes_from_two_dead_laptops_to_a_survivor_who_is_out(world):
    first, second, survivor = world.seat("ABC")
    goes_out(world, survivor)
    first.crash()
    dies(world, second)
    spare = world.add("AB")
    world.visit(spare, survivor)
    assert gets(world, spare, [0, 1], survivor) and plays_on(world, [spare])


@pytest.mark.parametrize("name", [" a ", "\x1b[31m", "🎲" * 64, "B"], ids=["spaces", "escape", "long", "taken"])
def test_a_spare_picks_its_seat_under_an_odd_name(world, name):
    dead, survivor = world.seat("AB")
    dies(world, dead)
    spare = world.add("S")
    world.visit(spare, survivor, names=[name], seat=0)
    assert gets(world, spare, [0], survivor) and len(set(survivor.history.names)) == 2
    assert "\x1b" not in verify(survivor) and survivor.history.claims()


# S2: mishaps.


@pytest.mark.parametrize("delay", [0.2, 0.5])
def test_a_spare_is_seated_over_slow_links(world, delay):
    dead, second, third = world.seat("ABC")
    dies(world, dead)
    world.delay = delay
    spare = spare_asks(world, second, "A")
    assert gets(world, spare, [0], second, third, seconds=60)


def test_a_spare_asks_while_one_survivor_reads_a_summary(world):
    dead, reader, keeper = world.seat("ABC")
    reader.crash()
    all_continue(world, [dead, keeper])
    plays_on(world, [dead, keeper])
    reader.restart()
    is_asked(world, reader)
    dies(world, dead)
    spare = spare_asks(world, keeper, "A")
    all_agree(world, keeper)
    for _ in range(5):
        if reader.status.is_asked:
            reader.rejoin()
        world.run(2)
    if holder(spare, 0) != spare.key and not spare.status.asking_for:
        spare.node.sit(0)
    assert gets(world, spare, [0], keeper, reader) and plays_on(world, [spare, keeper, reader])


@pytest.mark.parametrize("answer", ["continue", "rewind"])
def test_a_survivor_declines_the_dead_laptops_fork_and_seats_a_spare(world, answer):
    survivor, dead = world.seat("AB")
    survivor.crash()
    all_continue(world, [dead])
    plays_on(world, [dead])
    survivor.restart()
    is_asked(world, survivor)
    dies(world, dead)
    survivor.go_on() if answer == "continue" else survivor.rewind()
    world.run(2)
    spare = spare_asks(world, survivor, "B")
    assert gets(world, spare, [1], survivor) and plays_on(world, [survivor, spare])


def test_the_laptop_dies_while_a_vote_waits_for_it(world):
    dead, second, third = world.seat("ABC")
    plays(world, second, Limit(600))
    dies(world, dead)
    spare = spare_asks(world, second, "A")
    assert gets(world, spare, [0], second, third) and plays_on(world, [spare, second, third])


def test_the_only_survivor_is_a_spare_that_has_never_signed(world):
    old, other = world.seat("AB")
    dies(world, old)
    spare = spare_asks(world, other, "A")
    all_agree(world, other)
    spare.crash()
    dies(world, other)
    spare.restart()
    world.run(4)
    second = spare_asks(world, spare, "B")
    assert gets(world, second, [1], spare) and plays_on(world, [spare, second])


def test_the_only_survivor_is_an_old_laptop_that_left_its_seat_there(world):
    old, other = world.seat("AB")
    dies(world, old)
    moves_to(world, other, 0)
    old.restart()
    is_asked(world, old)
    old.node.give(0)
    world.run(2)
    dies(world, other)
    old.node.sit(0)
    assert gets(world, old, [0])
    spare = spare_asks(world, old, "B")
    assert gets(world, spare, [1], old) and plays_on(world, [old, spare])


def test_the_only_survivor_stopped_long_before_two_hand_overs(world):
    out, second, third = world.seat("ABC")
    goes_out(world, out)
    out.crash()
    moves_to(world, second, 2, third)
    plays_on(world, [second], rounds=4)
    second.crash()
    dies(world, third)
    out.restart()
    world.run(4)
    spare = spare_asks(world, out, "C")
    assert gets(world, spare, [2], out)
    out.node.sit(1)
    assert gets(world, out, [1], spare) and plays_on(world, [out, spare])


def test_the_second_seat_of_a_party_comes_after_the_survivor_dies(world):
    dead, survivor = world.seat(["AB", "C"])
    dies(world, dead)
    spare = world.add("AB")
    world.visit(spare, survivor)
    world.run(2)
    says_yes(survivor)
    world.until(lambda: spare.status and spare.is_signer)
    dies(world, survivor)
    all_continue(world, [spare])
    if not spare.status.asking_for and holder(spare, 1) != spare.key:
        spare.node.sit(1)
    assert gets(world, spare, [0, 1]) and plays_on(world, [spare])


def test_two_spares_ask_for_two_seats_and_the_only_player_is_out(world):
    first, second, survivor = world.seat("ABC")
    goes_out(world, survivor)
    first.crash()
    dies(world, second)
    one, other = spare_asks(world, survivor, "A"), spare_asks(world, survivor, "B")
    assert gets(world, one, [0], survivor)
    assert gets(world, other, [1], survivor, one) and plays_on(world, [one, other])


def test_the_spares_link_breaks_between_the_yes_and_the_round_at_a_survivor_who_is_out(world):
    """The stand-ins must not play the game out while the spare is being switched on again."""
    dead, survivor = world.seat(["AB", "C"], pace=1)
    goes_out(world, survivor)
    dies(world, dead)
    spare = spare_asks(world, survivor, "A")
    says_yes(survivor)
    world.block([spare], [survivor])
    world.run(15)
    world.heal()
    assert gets(world, spare, [0], survivor)


def test_an_absent_player_asks_to_go_back_to_before_a_dead_laptop_was_replaced(world):
    dead, keeper, absent = world.seat("ABC")
    absent.crash()
    all_continue(world, [dead, keeper])
    plays_on(world, [dead, keeper])
    dies(world, dead)
    spare = spare_asks(world, keeper, "A")
    assert gets(world, spare, [0], keeper)
    absent.restart()
    is_asked(world, absent)
    absent.rewind()
    agree_to_go_back(world, [keeper])
    world.run(10)
    assert holder(keeper, 0) == spare.key and absent.status.rewind_waits_for
    absent.rejoin()
    assert comes_back(world, absent) and plays_on(world, [spare, keeper, absent])


def test_a_seat_goes_to_and_fro_as_fast_as_two_can_agree(world):
    first, second = world.seat(["AB", "C"])
    for receiver, giver in [(second, first), (first, second)] * 3:
        receiver.node.sit(1)
        world.until(lambda giver=giver: giver.status.seat_questions, 10)
        giver.node.give(1)
        world.until(lambda receiver=receiver: holder(first, 1) == holder(second, 1) == receiver.key, 10)
    assert others_resign(world, [first, second], winner=2).is_confirmed


def test_three_players_pass_their_seats_round_at_once(world):
    table = world.seat("ABC")
    for number, laptop in enumerate(table):
        laptop.node.sit((number + 1) % 3)
        laptop.on_tick = says_yes
    world.run(20)
    assert [holder(table[0], (number + 1) % 3) for number in range(3)] == [each.key for each in table]
    assert others_resign(world, table, winner=0).is_confirmed


def test_a_spare_asks_while_the_holder_leaves(world):
    holder_, other = world.seat("AB")
    spare = spare_asks(world, other, "A")
    all_agree(world, other)
    holder_.leave()
    world.run(2)
    holder_.crash()
    assert gets(world, spare, [0], other) and plays_on(world, [spare, other])


def test_a_spare_takes_a_bots_seat_from_a_survivor_who_is_out(world):
    dead, survivor = world.seat("AB", bots=["buyer"], pace=1)
    goes_out(world, survivor)
    dies(world, dead)
    spare = spare_asks(world, survivor, "N")
    assert gets(world, spare, [2], survivor)


@pytest.mark.parametrize("children", [1, 2])
def test_open_rent_is_claimed_for_each_seat_that_comes(world, children):
    dead, payer = world.seat(["AC", "B"], base="electrowind")
    roll(world, dead)
    plays(world, dead, Buy())
    plays(world, dead, End())
    dead.play(Roll(), 1)
    world.run(0.5)
    assert dead.game.has_claim(0)
    cash = dead.game.players[0].cash
    dies(world, dead)
    spare = world.add("AC"[:children])
    world.visit(spare, payer)
    world.run(2)
    for _ in range(children):
        says_yes(payer)
    assert gets(world, spare, range(children), payer)
    order = [each.seat for each in spare.history.transfers]
    assert spare.game.players[0].cash > cash, (order, spare.game.claims)


@pytest.mark.parametrize("turn", [0, 1], ids=["A is to buy", "C is to buy"])
@pytest.mark.parametrize("gap", [0, 3])
def test_no_stand_in_moves_between_the_two_seats_of_a_party(world, turn, gap):
    """Rules 23 and 24: the spare has agreed by asking, and the survivor says yes to both, `gap` seconds apart."""
    world.dice.beginner = turn
    dead, survivor = world.seat(["AC", "B"], pace=1)
    dead.play(Roll(), turn)
    world.run(0.5)
    dies(world, dead)
    spare = world.add("AC", pace=1)
    world.visit(spare, survivor)
    world.run(2)
    for _ in "AC":
        says_yes(survivor)
        world.run(gap)
    world.run(10)
    assert spare.status.own_seats == (0, 1)
    since = spare.history.transfers[0].round
    assert not spare.game.players[turn].deeds, [each for each in spare.history.log if each.round >= since]


# S3.


def test_a_resignation_typed_after_give_does_not_hit_the_new_holder(world):
    giver, receiver, third = world.seat("ABC")
    receiver.node.sit(0)
    world.run(1)
    all_agree(world, third)
    giver.node.give(0)
    giver.play(Resign(), 0)
    world.run(3)
    giver.crash()
    giver.restart()
    world.run(3)
    assert holder(third, 0) == receiver.key and not third.game.players[0].out and giver.told(MoveRefused)


def test_give_to_one_asker_is_no_gift_to_another_under_the_same_name(world):
    giver, cheat = world.seat("AB")
    spare = spare_asks(world, giver, "A")
    giver.node.give(0)
    world.run(1)
    cheats.carry_hand_over(cheat, cheats.signed_hand_over(cheat, cheat.chain, 0, "A"))
    world.run(3)
    assert holder(giver, 0) == giver.key != spare.key


def test_a_wish_that_is_signed_by_another_key_is_put_to_nobody(world):
    giver, cheat, third = world.seat("ABC")
    wanted = SeatWanted(cheats.signed_hand_over(third, third.chain, 0, "A"), is_any_bots=False)
    cheats.send_wishes(cheat, [wanted], [giver, third])
    world.run(2)
    assert not (giver.status.seat_questions or third.status.seat_questions or third.status.seats_agreed)


def test_a_yes_for_any_bots_seat_is_not_used_for_a_persons(world):
    victim, cheat = world.seat("AB", bots=["buyer"])
    wanted = cheats.signed_hand_over(cheat, cheat.chain, 0, "N")
    cheats.send_wishes(cheat, [SeatWanted(wanted, is_any_bots=True)], [victim])
    world.run(1)
    victim.node.admit(cheat.key)
    cheats.carry_hand_over(cheat, wanted)
    world.run(3)
    assert holder(victim, 0) == victim.key


def test_give_for_a_request_that_was_replaced_is_refused(world):
    giver, asker = world.seat("AB")
    asker.node.sit(0)
    world.run(1)
    [question] = giver.status.seat_questions
    asker.node.sit(0, "Z")
    world.run(1)
    with pytest.raises(TableError, match=TableCode.CHANGED):
        giver.node.give(0, question.id)


def test_a_node_that_plays_for_its_away_player_gives_nothing(world):
    away, asker = world.seat("AB", stand_in_after=20)
    asker.node.sit(0)
    world.run(130)
    assert holder(away, 0) == away.key and asker.told(SeatRequestEnded) and not asker.status.asking_for


def test_a_spare_is_asked_about_a_fork_on_which_the_old_laptop_has_the_seat(world):
    old, other, third = world.seat("ABC")
    world.block([old], [other, third])
    all_continue(world, [other, third])
    spare = world.add("S")
    world.block([spare], [other, third])
    world.visit(spare, old, names=["A"])
    world.run(5)
    all_continue(world, [old])
    assert gets(world, spare, [0], old)
    world.heal()
    assert [each.seat for each in is_asked(world, spare).seats_to_decide] == [0]
    spare.node.sit(0)
    for _ in range(20):
        if old.status.is_asked:
            old.rejoin()
        for laptop in old, other, third:
            says_yes(laptop)
        if spare.status.is_asked and not spare.status.asking_for:
            spare.node.sit(0) if spare.split.seats_to_decide else spare.rejoin()
        world.run(1)
    assert holder(other, 0) == spare.key and plays_on(world, [spare, other, third])


def test_a_seat_that_is_taken_after_the_summary_is_not_lost_by_rejoin(world):
    victim, cheat = world.seat("AB")
    victim.crash()
    all_continue(world, [cheat])
    plays_on(world, [cheat])
    victim.restart()
    is_asked(world, victim)
    cheats.take_their_seat(cheat, world.rng, seat=0)
    world.run(2)
    assert holder(cheat, 0) == cheat.key
    victim.rejoin()
    world.run(5)
    assert holder(victim, 0) == victim.key and cheat.history.claims() and is_asked(world, victim).seats_to_decide


def test_a_refused_rewind_and_a_restart_leave_a_lost_seat_undecided(world):
    old, other = world.seat(["EA", "K"])
    dies(world, old)
    moves_to(world, other, 0)
    moves_to(world, other, 1)
    old.restart()
    is_asked(world, old)
    old.node.give(0)
    old.rewind()
    world.until(lambda: other.status.rewind_request)
    other.node.refuse(Meaning.NO_REWIND)
    world.run(2)
    old.crash()
    old.restart()
    assert len(is_asked(world, old).seats_to_decide) == 2 and len(other.history.claims()) == 2


def test_an_honest_third_player_does_not_follow_a_closing_after_a_hand_over(world):
    victim, cheat, out = world.seat("ABC")
    goes_out(world, out)
    spare = spare_asks(world, victim, "A")
    assert gets(world, spare, [0], victim, cheat)
    cheats.close_their_seats(cheat, world.rng)  # The spare has signed no action, so it has no version.
    world.run(15)
    assert spare.key in cheat.chain.seating.closed
    assert not any(each.chain.seating.closed or each.split for each in (spare, victim, out))


# S4.


@pytest.mark.parametrize("twin_accepts", [True, False], ids=["control", "the second key never accepts"])
def test_a_cheat_who_lends_its_seat_to_a_second_key_is_still_named(world, twin_accepts):
    """A has moved to B's keyboard. B's seat goes to a spare, and comes back. Then B's first key signs twice."""
    guest, cheat, third = world.seat("ABC")
    moves_to(world, cheat, 0, guest, third)
    twin = spare_asks(world, cheat, "B")
    assert gets(world, twin, [1], cheat, third)
    if not twin_accepts:
        dies(world, twin)
    cheat.node.sit(1)
    assert gets(world, cheat, [1], third, *[twin] * twin_accepts)
    signs_twice(world, cheat, last_message(cheat))
    [proof] = audited(record_of(third)).cheats
    assert {"B", '"B"'} & set(proof.names), verify(third)


def test_a_stolen_name_is_a_claim_in_another_seat_when_its_first_is_out(world):
    """The thieves take A's seat and resign it. A second key then plays C's seat as A, and wins."""
    victim, cheat, accomplice = world.seat("ABC")
    dies(world, victim)
    moves_to(world, cheat, 0, accomplice)
    cheat.play(Resign(), 0)
    world.run(1)
    twin = spare_asks(world, cheat, "A", seat=2)
    assert gets(world, twin, [2], cheat, accomplice)
    history = others_resign(world, [cheat], winner=2).history
    assert history.transfers[-1].person == "A" and "A wins" in verify(cheat)
    assert history.is_claim(history.transfers[-1]), verify(cheat)


def test_a_proof_quotes_the_name_of_a_player_who_is_out(world):
    """A is out, and passed no name on. A second key of C's plays on as A, and signs twice."""
    out, honest, cheat = world.seat("ABC")
    goes_out(world, out)
    twin = spare_asks(world, cheat, "A", seat=2)
    assert gets(world, twin, [2], cheat, honest)
    plays_on(world, [twin, honest], rounds=2)
    signs_twice(world, twin, last_message(twin))
    [proof] = audited(record_of(honest)).cheats
    assert honest.history.people[2] == "A"
    assert all(name.startswith('"') for name in proof.names), verify(honest)


def test_a_result_names_both_who_were_absent_for_a_bots_seat(world):
    first, second, keeper = world.seat("ABC", bots=["buyer"], pace=5)
    first.leave()
    world.run(1)
    first.crash()
    dies(world, second)
    all_continue(world, [keeper])
    spare = spare_asks(world, keeper, "N")
    assert gets(world, spare, [3], keeper)
    assert "The computer of A and B was absent then." in verify(keeper)


def test_a_hand_over_that_was_rewound_is_in_no_result(world):
    old, other = world.seat("AB")
    dies(world, old)
    moves_to(world, other, 0)
    old.restart()
    is_asked(world, old)
    old.rewind()
    agree_to_go_back(world, [other])
    world.run(3)
    audit = others_resign(world, [old, other], winner=0)
    assert audit.is_confirmed and not audit.history.transfers and record_of(old) == record_of(other)


def test_one_accepted_loss_does_not_clear_the_next(world):
    old, other = world.seat(["EA", "K"], pace=5)
    moves_to(world, other, 0, old)
    dies(world, old)
    moves_to(world, other, 1)
    history = audited(record_of(other)).history
    assert [history.is_claim(each) for each in history.transfers] == [False, True]


def test_a_seat_that_is_stolen_a_second_time_is_a_claim_again(world):
    old, other = world.seat("AB")
    dies(world, old)
    moves_to(world, other, 0)
    old.restart()
    is_asked(world, old)
    old.node.sit(0)
    assert gets(world, old, [0], other)
    dies(world, old)
    moves_to(world, other, 0)
    history = audited(record_of(other)).history
    assert [history.is_claim(each) for each in history.transfers] == [False, False, True]


def test_the_old_laptop_of_one_who_has_moved_confirms_no_theft_unasked(world):
    """The thief's fork begins before A moved to the spare."""
    old, cheat = world.seat("AB")
    plays_on(world, [old, cheat], rounds=4)
    height = cheat.chain.height
    spare = spare_asks(world, old, "A")
    assert gets(world, spare, [0], old, cheat)
    spare.crash()
    cheat.is_honest = False
    cheats.never_give_way(cheat)
    world.block([cheat], [old])
    cheats.drop_at(cheat, height, (cheat.key,))
    with suppress(TableError):
        moves_to(world, cheat, 0)
    world.heal()
    world.run(20)
    assert cheat.history.claims() and holder(old, 0) == spare.key and old.split.summary.transfers
