"""Hand-overs that meet other answers, other forks, pests and each other."""

import pytest

from p2pgame.engine import Roll
from p2pgame.engine.events import Rolled
from p2pgame.errors import TableError
from p2pgame.node.frames import JoinRequest
from p2pgame.node.notices import BadPeer, RejectReason, RequestEnd, SeatRequestEnded, TurnedAway
from p2pgame_protocol.messages import HandOver
from p2pgame_protocol.notes import SeatWanted
from tests.cluster import cheats
from tests.cluster.moments import all_continue, audited, events, is_asked, plays_on, record_of
from tests.node.seats import all_agree, dies, goes_out, holder, moves_to, others_resign, says_yes, spare_asks


def old_laptop_is_asked(world, people="AB"):
    """All the seats of the first laptop have gone to the second's keyboard, and the first is switched on again."""
    old, other = world.seat(people)
    seats = old.status.own_seats
    dies(world, old)
    for seat in seats:
        moves_to(world, other, seat)
    plays_on(world, [other])
    old.restart()
    is_asked(world, old)
    return old, other


# Crashes.


@pytest.mark.parametrize("who", [1, 2])
def test_a_laptop_of_two_children_returns_while_both_seats_are_asked_for(world, who):
    table = world.seat(["EA", "K", "C"])
    dies(world, table[0])
    table[who].node.sit(0)
    table[who].node.sit(1)
    world.run(1)
    table[0].restart()
    world.run(5)
    assert not table[who].status.asking_for


def test_a_spare_at_the_door_is_not_told_denied_when_the_laptop_has_returned(world):
    dead, second = world.seat("AB")
    dies(world, dead)
    spare = spare_asks(world, second, "A")
    dead.restart()
    world.run(5)
    assert RejectReason.DENIED not in [each.why for each in spare.told(TurnedAway)]


def test_a_spare_that_is_inside_is_told_that_the_laptop_has_returned(world):
    dead, second, _third = world.seat("ABC")
    dies(world, dead)
    spare = spare_asks(world, second, "A")
    all_agree(world, second)
    dead.restart()
    world.run(5)
    assert [each.why for each in spare.told(SeatRequestEnded)] == [RequestEnd.RETURNED]


def test_a_laptop_returns_while_its_seat_is_asked_for_here_and_at_a_spare(world):
    dead, second, _third = world.seat("ABC")
    dies(world, dead)
    second.node.sit(0)
    spare_asks(world, second, "A")
    dead.restart()
    world.run(5)
    assert not second.status.asking_for


def test_a_proof_against_the_holder_of_two_seats_that_are_asked_for(world):
    cheat, honest, _third = world.seat(["EA", "K", "C"])
    cheat.is_honest = False
    honest.node.sit(0)
    honest.node.sit(1)
    world.run(1)
    cheats.shout(cheat, cheats.with_another_commitment(cheat.chain.last[0].body))
    world.run(3)
    assert honest.status.cheats and not honest.status.asking_for


@pytest.mark.parametrize("seat", [5, -1])
def test_sit_for_a_seat_that_does_not_exist_is_refused(world, seat):
    first, _second = world.seat("AB")
    with pytest.raises(TableError):
        first.node.sit(seat)


# A later answer replaces an earlier one.


def test_sit_and_then_give_leaves_the_seat_there(world):
    old, other = old_laptop_is_asked(world)
    old.node.sit(0)
    world.run(1)
    old.node.give(0)
    other.on_tick = says_yes
    world.run(5)
    assert holder(old, 0) == other.key


def test_sit_and_then_rewind_accepts_nothing(world):
    old, other = old_laptop_is_asked(world)
    head = old.split.summary.head
    old.node.sit(0)
    world.run(1)
    old.rewind()
    world.run(1)
    other.on_tick = says_yes
    world.run(5)
    assert head not in old.chain.heads


def test_sit_and_then_continue_accepts_nothing(world):
    old, other = old_laptop_is_asked(world)
    head = old.split.summary.head
    old.node.sit(0)
    world.run(1)
    old.go_on()
    other.on_tick = says_yes
    world.run(8)
    assert head not in old.chain.heads and not old.status.asking_for


@pytest.mark.parametrize("who", ["player", "spare"])
def test_sit_and_then_leave_takes_no_seat(world, who):
    first, second = world.seat("AB")
    asker = second if who == "player" else spare_asks(world, first, "S", wants_seat=False)
    asker.node.sit(0)
    world.run(1)
    asker.leave()
    world.run(0.2)
    first.on_tick = second.on_tick = says_yes
    world.run(4)
    assert holder(first, 0) == first.key


def test_a_wish_from_before_the_summary_does_not_outlive_give(world):
    old, other = world.seat("AB")
    dies(world, old)
    moves_to(world, other, 0)
    old.restart()
    old.node.sit_when_caught_up(["A"])
    is_asked(world, old)
    old.node.give(0)
    other.on_tick = says_yes
    world.run(8)
    assert holder(old, 0) == other.key


# The old laptop.


def test_two_children_both_play_here_again(world):
    old, other = old_laptop_is_asked(world, ["EA", "K"])
    old.node.sit(0)
    old.node.sit(1)
    other.on_tick = says_yes
    for _ in range(100):
        world.run(2)
        if old.status.is_asked and not old.split.seats_to_decide:
            old.rejoin()
        elif old.status.is_asked and not old.status.asking_for:
            for lost in old.split.seats_to_decide:
                old.node.sit(lost.seat)
    assert (holder(other, 0), holder(other, 1)) == (old.key, old.key)


# A fork that this side is not asked to join.


def beside_a_cheats_fork(world):
    """C has gone off and taken A's seat. A and B play on, and nobody asks them anything."""
    victim, friend, cheat = world.seat("ABC")
    cheats.never_give_way(cheat)
    cheats.take_their_seat(cheat, world.rng, seat=0)
    all_continue(world, [victim, friend])
    plays_on(world, [victim, friend])
    world.run(6)
    assert victim.split and not victim.status.is_asked
    return victim, friend, cheat


def test_give_for_a_request_here_does_not_accept_a_cheats_fork(world):
    victim, friend, cheat = beside_a_cheats_fork(world)
    friend.node.sit(0)
    world.run(1)
    assert victim.status.seat_questions[0].is_yours
    victim.node.give(0)
    world.run(3)
    assert holder(victim, 0) == friend.key, f"the cheat has it: {holder(victim, 0) == cheat.key}"


def test_give_with_the_requests_id_works_beside_a_cheats_fork(world):
    victim, friend, _cheat = beside_a_cheats_fork(world)
    friend.node.sit(0)
    world.run(1)
    victim.node.give(0, victim.status.seat_questions[0].id)
    world.run(3)
    assert holder(victim, 0) == friend.key


def test_sit_works_beside_a_cheats_fork(world):
    victim, friend, _cheat = beside_a_cheats_fork(world)
    victim.node.sit(2)
    world.run(1)
    all_agree(world, friend)
    assert holder(friend, 2) == victim.key


# Going on without others.


def test_a_player_who_is_out_and_asks_for_a_seat_drops_nobody_when_their_link_fails(world):
    first, second, out = world.seat("ABC", bots=["buyer"], is_open=False)
    goes_out(world, out)
    out.node.sit()
    world.run(2)
    world.block([out], [first, second])
    world.run(10)
    assert out.chain.seating.signers == (first.key, second.key)


# Guests and strangers.


@pytest.mark.parametrize("is_pest", [True, False], ids=["pest", "control"])
def test_a_spectator_cannot_hold_an_open_table_up_for_good(world, is_pest):
    """Its hand-overs are for a head that does not exist. It asks under a new name every half minute."""
    first, _second = world.seat("AB", bots=["buyer"])
    pest = spare_asks(world, first, "N", wants_seat=False)
    for second in range(240):
        names = [f"N{second // 30}"] * is_pest
        bodies = [HandOver(pest.key, pest.chain.game, bytes(32), 2, name) for name in names]
        wanted = [SeatWanted(pest.identity.seal("hand-over", body).raw, True) for body in bodies]
        cheats.send_wishes(pest, wanted, list(pest.cables))
        world.run(1)
        if second == 2:
            first.play(Roll())
    assert not (first.status.seat_questions or first.node.status.applicants or first.status.waiting.missing)
    assert events(first, Rolled)


def test_a_stranger_who_only_knocks_does_not_hold_an_open_table_up(world):
    first, _second = world.seat("AB", bots=["buyer"])
    stranger = world.add("N")
    world.visit(stranger, first)
    cheats.rewrite(stranger, lambda frame: [frame] if isinstance(frame, JoinRequest) else [])
    world.run(1)
    first.play(Roll())
    world.run(30)
    assert events(first, Rolled)


def test_a_strangers_knock_replaces_their_last(world):
    first, _second = world.seat("AB", is_open=False)
    stranger = world.add("X")
    stranger.is_honest = False
    world.visit(stranger, first, seat=0)
    for number in range(60):
        cheats.knock_with(stranger, JoinRequest((f"X{number}",), True, seat=0))
        world.hang_up(stranger, first)
        world.run(0.1)
        world.connect(stranger, first)
        world.run(1)
    assert len(first.status.seat_questions) == 1


def test_a_bad_wish_that_is_passed_on_does_not_break_an_honest_link(world):
    first, second, cheat = world.seat("ABC")
    world.block([cheat], [second])
    world.run(6)
    cable = first.cables[second]
    cheats.send_wishes(cheat, [SeatWanted(bytes(100), False)], [first])
    world.run(0.3)
    assert (second.told(BadPeer), cable.is_whole) == ([], True)


# Results.


def test_a_proof_against_a_thiefs_key_does_not_name_the_victim_as_a_cheat(world):
    victim, cheat = world.seat("AB")
    dies(world, victim)
    twin = spare_asks(world, cheat, "A")
    all_agree(world, cheat)
    plays_on(world, [twin, cheat])
    twin.is_honest = False
    cheats.shout(twin, cheats.with_another_commitment(next(b for _, b in twin.chain.last if b.signer == twin.key)))
    world.run(3)
    audit = audited(record_of(cheat))
    assert audit.history.is_claim(audit.history.transfers[0])
    assert [each.names for each in audit.cheats] == [('"A"',)]


def test_a_proof_names_a_player_plainly_once_the_former_holder_has_accepted(world):
    old, other = world.seat("AB")
    spare = spare_asks(world, other, "A")
    all_agree(world, old, other)
    plays_on(world, [spare, other])
    spare.is_honest = False
    cheats.shout(spare, cheats.with_another_commitment(next(b for _, b in spare.chain.last if b.signer == spare.key)))
    world.run(3)
    assert [each.names for each in audited(record_of(other)).cheats] == [other.status.cheats] == [("A",)]


def test_a_stored_gift_of_ones_own_seat_is_not_called_sit(world):
    victim, cheat = world.seat("AB")
    cheat.node.sit(0)
    world.run(1)
    cheats.sign_nothing(cheat)
    victim.node.give(0)
    world.block([victim], [cheat])
    all_continue(world, [victim])
    cheats.never_give_way(cheat)
    cheats.sign_again(cheat)
    cheats.walk_off(cheat, world.rng)
    world.heal()
    world.until(lambda: victim.split)
    assert victim.split.revived == ("give",)


# Several at once.


def test_the_spare_and_the_old_laptop_meet(world):
    old, other = world.seat("AB")
    dies(world, old)
    spare = spare_asks(world, other, "A")
    all_agree(world, other)
    plays_on(world, [spare, other])
    old.restart()
    is_asked(world, old)
    old.node.sit(0)
    world.run(2)
    all_agree(world, spare, other)
    assert holder(old, 0) == old.key and plays_on(world, [old, other])
    assert others_resign(world, [old, other], winner=0).is_confirmed


def test_going_back_to_before_a_spare_sat_down(world):
    old, other = world.seat("AB")
    dies(world, old)
    spare = spare_asks(world, other, "A")
    all_agree(world, other)
    plays_on(world, [spare, other])
    old.restart()
    is_asked(world, old)
    old.rewind()
    world.until(lambda: other.status.rewind_request)
    other.rejoin()
    world.run(10)
    assert plays_on(world, [old, other])
    assert is_asked(world, spare).seats_to_decide
    spare.node.give(0)
    world.run(3)
    assert spare.chain.head == old.chain.head and not spare.status.is_asked


def test_the_holder_may_say_no_after_give(world):
    giver, asker, third = world.seat("ABC")
    asker.node.sit(0)
    world.run(1)
    giver.node.give(0)
    giver.node.answer_seat_request(giver.status.seats_agreed[0].id, agrees=False)
    third.on_tick = says_yes
    world.run(5)
    assert holder(third, 0) == giver.key and plays_on(world, [giver, asker, third])


def test_a_spare_that_has_stopped_asking_is_not_seated(world):
    giver, other = world.seat("AB")
    spare = spare_asks(world, other, "A")
    all_agree(world, other)
    spare.node.stop_asking()
    giver.on_tick = says_yes
    world.run(8)
    assert holder(other, 0) == giver.key and not spare.is_signer


def test_two_players_swap_seats(world):
    table = first, second = world.seat(["AC", "BD"])
    first.node.sit(2)
    second.node.sit(0)
    first.on_tick = second.on_tick = says_yes
    world.run(8)
    assert (holder(first, 0), holder(first, 2)) == (second.key, first.key) and plays_on(world, table)


def test_two_dead_laptops_and_two_spares(world):
    first, second, third = world.seat("ABC")
    dies(world, first)
    dies(world, second)
    spares = [spare_asks(world, third, name) for name in "AB"]
    for laptop in third, *spares:
        laptop.on_tick = lambda each: each.status and says_yes(each)
    world.run(15)
    assert [holder(third, seat) for seat in (0, 1)] == [spare.key for spare in spares]


def test_two_who_are_out_both_say_yes_to_a_spare(world):
    dead, second, third = world.seat("ABC", bots=["buyer"], pace=1)
    goes_out(world, second)
    goes_out(world, third)
    dies(world, dead)
    spare = spare_asks(world, second, "A")
    second.on_tick = third.on_tick = says_yes
    world.run(30)
    assert holder(spare, 0) == spare.key and plays_on(world, [spare])


def test_a_survivor_that_has_been_dropped_lets_a_spare_take_the_signers_seat(world):
    dead, survivor = world.seat("AB")
    survivor.leave()
    world.run(2)
    survivor.crash()
    dies(world, dead)
    survivor.restart()
    world.run(5)
    spare = spare_asks(world, survivor, "A")
    survivor.on_tick = says_yes
    world.run(10)
    assert holder(survivor, 0) == spare.key


def test_the_door_asks_once_for_two_children_at_a_spare(world):
    _shared, other = world.seat(["EA", "K"])
    spare = world.add("EA")
    world.visit(spare, other)
    world.run(1.5)
    other.node.answer_seat_request(other.status.seat_questions[0].id, agrees=True)
    other.node.answer_seat_request(other.status.seat_questions[0].id, agrees=True)
    world.run(4)
    assert not other.told(SeatRequestEnded) and len(other.status.seats_agreed) == 2


def test_continue_outlives_a_request_that_is_withdrawn(world):
    dead, second, _third = world.seat("ABC")
    dies(world, dead)
    second.go_on()
    second.node.sit(0)
    world.run(1)
    second.node.stop_asking()
    world.run(1)
    assert second.status.going_on_without == ("A",)


def test_one_child_plays_here_again_and_the_other_stays(world):
    old, other = old_laptop_is_asked(world, ["EA", "K"])
    old.node.give(0)
    old.node.sit(1)
    other.on_tick = says_yes
    world.run(5)
    assert old.status.own_seats == (1,) and not old.status.is_asked and plays_on(world, [old, other])


def test_the_old_laptop_may_give_and_sit_when_the_new_holder_has_died(world):
    old, other = old_laptop_is_asked(world)
    dies(world, other)
    old.node.give(0)
    world.run(5)
    moves_to(world, old, 0)
    assert plays_on(world, [old])


def test_a_hand_over_to_a_receiver_that_dies_can_be_undone(world):
    giver, other = world.seat("AB")
    spare = spare_asks(world, other, "A")
    all_agree(world, giver, other)
    dies(world, spare)
    moves_to(world, giver, 0, other)
    assert plays_on(world, [giver, other])


@pytest.mark.parametrize("sides_with_a_spare", [1, 2])
def test_one_side_of_a_split_gives_way_whoever_has_been_seated_since(world, sides_with_a_spare):
    first, second = world.seat("AB", bots=["buyer"])
    world.block([first], [second])
    sides = [[first], [second]]
    for side in sides:
        all_continue(world, side)
    for side, other, name in [(sides[0], sides[1], "N"), (sides[1], sides[0], "B")][:sides_with_a_spare]:
        spare = world.add(name)
        world.block([spare], other)
        world.visit(spare, side[0])
        side[0].on_tick = says_yes
        world.until(lambda spare=spare: spare.status and spare.is_signer)
        side.append(spare)
    world.heal()
    world.run(30)
    assert [any(each.status.is_asked for each in side) for side in sides].count(True) == 1
