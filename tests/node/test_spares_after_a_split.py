"""Spares that were seated after a split: alone under an old summary, or several on one side (S2 to S4)."""

from contextlib import suppress
from random import Random

import pytest
from msgspec.structs import replace

from p2pgame.errors import TableCode, TableError
from p2pgame.node.frames import StatusFrame
from p2pgame.node.notices import Rewound
from tests.cluster import cheats
from tests.cluster.moments import agree_to_go_back, all_continue, audited, is_asked, plays_on, record_of
from tests.cluster.recovery import describe
from tests.cluster.world import World
from tests.node.seats import dies, goes_out, holder, others_resign, says_yes, spare_asks
from tests.node.test_hand_over_mishaps import gets, verify, watches
from tests.node.test_spare_finds_the_table import keeps_trying, result


def splits(world, one, other):
    world.block(one, other)
    all_continue(world, one)
    all_continue(world, other)


def seats_a_spare(world, side, seat, *, away_from=()):
    """A new laptop takes a seat on this side, and is added to it."""
    name = side[0].history.names[seat]
    spare = world.add(f"{name}'s spare {len(world.laptops)}", pace=600)
    world.block([spare], away_from)
    world.visit(spare, next(each for each in side if each.node and each.is_signer), names=[name])
    world.run(1.5)
    gets(world, spare, seat, *(each for each in side if each.node))
    side.append(spare)
    return spare


def follows_the_advice(laptop):
    """Accepts each summary that the screen asks about, and leaves lost seats where they are."""
    if laptop.status.is_asked:
        lost = laptop.split.seats_to_decide
        laptop.node.give(lost[0].seat, laptop.split.id) if lost else laptop.rejoin()


def is_asked_on(side):
    return any(each.status.is_asked for each in side if each.node)


def switch_off(world, laptops):
    for laptop in laptops:
        laptop.crash()
    world.run(8)


def screens(world):
    return [describe(each) for each in world.laptops]


# A spare is alone, and answers the summary of a side that has been switched off.


def alone_under_a_summary(world, *, seats=(0,)):
    """The spare has seats on the smaller side, whose first laptop is dead. The larger side then goes home."""
    old, *larger = world.seat(["AD"[: len(seats)], "B", "C"], pace=600)
    splits(world, [old], larger)
    spare = world.add("spare", pace=600)
    world.block([spare], larger)
    world.visit(spare, old, names=[old.history.names[seat] for seat in seats])
    world.run(1.5)
    for seat in seats:
        gets(world, spare, seat, old)
    old.crash()
    world.heal()
    split = is_asked(world, spare)
    switch_off(world, larger)
    assert spare.status.is_asked and spare.split.id == split.id
    return spare, old, larger


def switch_on(world, laptops):
    for laptop in laptops:
        laptop.restart()
    world.run(8)


def test_a_lone_spare_cannot_rejoin_without_naming_its_seat(world):
    spare, _old, _larger = alone_under_a_summary(world)
    with pytest.raises(TableError, match=TableCode.NAME_THE_SEAT):
        spare.rejoin()
    assert holder(spare, 0) == spare.key


@pytest.mark.parametrize("first", ["nothing", "sit", "rewind", "restart"])
def test_a_lone_spare_plays_on_whatever_it_tried_first(world, first):
    spare, _old, _larger = alone_under_a_summary(world)
    if first == "sit":
        spare.node.sit(0, None, spare.split.id)
    elif first == "rewind":
        spare.rewind()
    elif first == "restart":
        spare.crash()
        spare.restart()
    world.run(10)
    if spare.split:
        spare.go_on()
    spare.set_options(pace=0)
    assert plays_on(world, [spare], rounds=4) and holder(spare, 0) == spare.key


def test_a_lone_spares_unanswered_sit_lapses_and_accepts_nothing(world):
    spare, _old, _larger = alone_under_a_summary(world)
    head = spare.chain.head
    spare.node.sit(0, None, spare.split.id)
    world.run(125)
    assert spare.status.is_asked and not spare.status.asking_for and spare.chain.head == head


def test_a_lone_spare_that_said_sit_gets_the_seat_when_the_side_is_switched_on(world):
    spare, _old, larger = alone_under_a_summary(world)
    spare.node.sit(0, None, spare.split.id)
    switch_on(world, larger)
    for laptop in larger:  # They have only just met again, so it is they who are asked now.
        if laptop.status.is_asked:
            laptop.rejoin()
    world.run(8)
    assert keeps_trying(world, spare, 0, *larger)
    world.run(3)
    follows_the_advice(spare)
    assert result(spare) == result(larger[0]) and spare.history.claims()


def test_a_lone_spare_that_said_give_gets_the_seat_when_the_side_is_switched_on(world):
    spare, _old, larger = alone_under_a_summary(world)
    spare.node.give(0, spare.split.id)
    assert not spare.status.own_seats
    switch_on(world, larger)
    assert keeps_trying(world, spare, 0, *larger) and len(spare.history.transfers) == 1


def test_a_lone_spare_that_said_give_and_restarted_is_seated_by_one_of_that_side(world):
    spare, _old, [second, _third] = alone_under_a_summary(world)
    spare.node.give(0, spare.split.id)
    spare.crash()
    switch_on(world, [spare, second])
    all_continue(world, [second])
    assert keeps_trying(world, spare, 0, second)


def test_a_lone_spare_that_said_give_is_asked_before_its_old_laptop_leads_it_back(world):
    spare, old, _larger = alone_under_a_summary(world)
    spare.node.give(0, spare.split.id)
    old.restart()
    is_asked(world, spare)
    assert not spare.status.own_seats
    spare.rejoin()
    assert spare.status.own_seats == (0,) and spare.chain.head == old.chain.head


@pytest.mark.parametrize("fuse", range(3))
def test_a_lone_spare_that_crashes_in_give_is_seated_later(world, fuse):
    spare, _old, [second, _third] = alone_under_a_summary(world)
    spare.fuse = fuse
    spare.call(spare.node.give, 0, spare.split.id)
    assert not spare.node
    switch_on(world, [spare, second])
    all_continue(world, [second])
    spare.on_tick = second.on_tick = follows_the_advice
    world.run(5)
    assert keeps_trying(world, spare, 0, second)


def test_give_for_one_of_a_lone_spares_two_seats_and_continue_keeps_both(world):
    spare, _old, _larger = alone_under_a_summary(world, seats=(0, 1))
    spare.node.give(0, spare.split.id)
    spare.go_on()
    world.run(5)
    assert spare.status.own_seats == (0, 1) and not spare.status.is_asked


def test_a_lone_spare_that_runs_a_program_gives_nothing_up(world):
    spare, _old, _larger = alone_under_a_summary(world)
    spare.set_options(autoplay="buyer")
    world.run(15)
    assert holder(spare, 0) == spare.key


def test_a_lone_spare_seats_another_spare_once_it_has_declined(world):
    spare, _old, _larger = alone_under_a_summary(world)
    other = spare_asks(world, spare, "B")
    says_yes(spare)
    world.run(3)
    spare.go_on()
    assert keeps_trying(world, other, 1, spare) and result(other) == result(spare)


@pytest.mark.parametrize("answer", ["give", "sit then give"])
def test_a_lone_spare_takes_its_seat_again_after_the_thief_has_gone_home(world, answer):
    dead, mock = world.seat("AB", pace=600)
    dies(world, dead)
    spare = seats_a_spare(world, [mock], 0)
    cheats.never_give_way(mock)
    cheats.take_their_seat(mock, world.rng, seat=0)
    split = is_asked(world, spare)
    dies(world, mock)
    if answer != "give":
        spare.node.sit(0, None, split.id)
        world.run(10)
    spare.node.give(0, split.id)
    world.run(5)
    assert keeps_trying(world, spare, 0)
    assert [each.receiver for each in spare.history.transfers] == [spare.key, mock.key, spare.key]


def test_a_lone_spare_accepts_its_absence_after_the_others_have_gone_home(world):
    dead, other = world.seat("AB", pace=0)
    dies(world, dead)
    spare = seats_a_spare(world, [other], 0)
    dies(world, spare)
    all_continue(world, [other])
    plays_on(world, [other], rounds=4)
    other.set_options(pace=600)
    spare.restart()
    is_asked(world, spare)
    dies(world, other)
    spare.rejoin()
    assert keeps_trying(world, spare, 1) and spare.status.own_seats == (0, 1)


# The only survivor of a side became an owner after the split, and has no seat now.


def a_survivor_without_a_seat(world, kind, *, have_met):
    """A spare watches the larger side. Of all who have had a seat, only one laptop of the other side is left."""
    first, *larger = world.seat("ABC", pace=600)
    watcher = watches(world, larger[0])
    away = [*larger, watcher]
    world.block([first], away)
    splits(world, [first], larger)
    side = [first]
    late = seats_a_spare(world, side, 0, away_from=away)
    seats_a_spare(world, side, 0, away_from=away)
    if have_met:
        world.heal()
        world.run(10)
    survivor = late if kind == "seated after the split" else first
    switch_off(world, [each for each in (*side, *larger, watcher) if each is not survivor])
    world.heal()
    watcher.restart()
    watcher.node.sit_when_caught_up(["A"])
    return survivor, watcher


@pytest.mark.parametrize("have_met", [True, False], ids=["the sides have met", "strangers"])
@pytest.mark.parametrize("kind", ["seated after the split", "control"])
def test_a_stranded_spare_is_seated_by_any_owner_of_the_other_fork(world, kind, have_met):
    """With no signer on either fork, "theirs" are "all owners there"."""
    survivor, watcher = a_survivor_without_a_seat(world, kind, have_met=have_met)
    assert keeps_trying(world, watcher, 0, survivor, seconds=200)


def test_a_stranded_spare_is_seated_once_the_late_owner_goes_on_alone(world):
    survivor, watcher = a_survivor_without_a_seat(world, "seated after the split", have_met=True)
    survivor.go_on()
    assert keeps_trying(world, watcher, 0, survivor)


def test_a_spare_that_said_give_to_a_dead_side_is_offered_its_fork_by_an_earlier_spare(world):
    """The earlier spare is an owner there, and says that this one signs there."""
    old, *larger = world.seat("ABC", pace=600)
    splits(world, [old], larger)
    side = [old]
    earlier = seats_a_spare(world, side, 0, away_from=larger)
    spare = seats_a_spare(world, side, 0, away_from=larger)
    old.crash()
    earlier.crash()
    world.heal()
    split = is_asked(world, spare)
    switch_off(world, larger)
    spare.node.give(0, split.id)
    earlier.restart()
    world.run(40)
    assert spare.status.is_asked, screens(world)


# A side has several keys that became owners after the split.


def two_spares_and_a_larger_side(world):
    old, *larger = world.seat(["AD", "B", "C"], pace=600)
    splits(world, [old], larger)
    side = [old]
    spares = [seats_a_spare(world, side, seat, away_from=larger) for seat in (0, 1)]
    old.crash()
    world.heal()
    for spare in spares:
        is_asked(world, spare)
    return spares, old, larger


def test_two_spares_do_not_outnumber_two_players(world):
    _spares, _old, larger = two_spares_and_a_larger_side(world)
    world.run(10)
    assert not is_asked_on(larger)


@pytest.mark.parametrize("gap", [0, 8])
def test_two_spares_each_get_their_seat_on_the_larger_side(world, gap):
    spares, _old, larger = two_spares_and_a_larger_side(world)
    for laptop in larger:
        laptop.on_tick = says_yes
    for seat, spare in enumerate(spares):
        spare.node.sit(seat, None, spare.split.id)
        world.run(gap)
    for spare in spares:
        spare.on_tick = lambda each: says_yes(each) or (each.status.asking_for or follows_the_advice(each))
    world.run(15)
    for seat, spare in enumerate(spares):
        assert keeps_trying(world, spare, seat, *larger, spares[1 - seat])
    assert len({result(each) for each in (*spares, *larger)}) == 1 and len(spares[0].history.claims()) == 2


def test_one_spares_give_does_not_cost_the_other_its_seat(world):
    [one, other], _old, _larger = two_spares_and_a_larger_side(world)
    one.node.give(0, one.split.id)
    world.run(15)
    assert other.status.own_seats == (1,) and [each.seat for each in other.split.seats_to_decide] == [1]


def test_a_spare_that_gave_way_to_a_dead_side_comes_back_to_the_spare_that_did_not(world):
    [one, other], _old, larger = two_spares_and_a_larger_side(world)
    switch_off(world, larger)
    one.node.give(0, one.split.id)
    world.run(5)
    other.go_on()
    one.on_tick = follows_the_advice
    world.until(lambda: one.is_signer and one.chain.head == other.chain.head)
    assert one.status.own_seats == (0,) and other.status.own_seats == (1,)


def test_a_mock_with_three_new_keys_does_not_move_two_who_stayed(world):
    mock, *honest = world.seat("ABC", pace=600)
    splits(world, [mock], honest)
    side = [mock]
    for seat in range(3):
        seats_a_spare(world, side, seat, away_from=honest)
    for twin in side:
        cheats.never_give_way(twin)
        keys = tuple(each.key for each in side[1:])
        cheats.rewrite(twin, lambda f, keys=keys: [replace(f, signers=keys) if isinstance(f, StatusFrame) else f])
    world.heal()
    world.run(15)
    assert not is_asked_on(honest)
    for laptop in honest:
        assert [each.seat for each in laptop.split.seats_to_decide] == list(laptop.status.own_seats)


def test_an_old_laptop_gets_its_seat_from_a_side_of_three_spares(world):
    first, old = world.seat(["AC", "B"], pace=600)
    splits(world, [first], [old])
    side = [first]
    spares = [seats_a_spare(world, side, seat, away_from=[old]) for seat in range(3)]
    first.crash()
    world.heal()
    old.node.sit(2, None, is_asked(world, old).id)
    assert gets(world, old, 2, *spares)
    audit = others_resign(world, [old, *spares], winner=2)
    assert len(audit.history.transfers) == 4 and audit.is_confirmed
    assert verify(old) == verify(spares[0])


def goes_back_past_spares(world, count):
    """B is absent while seats move to spares. B then says `rewind`, and the only one who is asked agrees."""
    first, old = world.seat(["ACD", "B"], pace=600)
    dies(world, old)
    all_continue(world, [first])
    side = [first]
    spares = [seats_a_spare(world, side, seat) for seat in range(count)]
    old.restart()
    is_asked(world, old)
    old.rewind()
    agree_to_go_back(world, [first])
    world.run(30)
    assert first.chain.head == old.chain.head and not audited(record_of(old)).history.transfers
    return first, old, spares


@pytest.mark.parametrize("count", [1, 2])
def test_two_who_went_back_past_spares_are_not_told_to_undo_that(world, count):
    first, _old, spares = goes_back_past_spares(world, count)
    assert not first.status.is_asked and all(spare.status.is_asked for spare in spares), screens(world)


def sides_by_hash(world):
    """Two keyboards part, and each goes on. The first that is returned gives way between equals."""
    table = world.seat(["AC", "BD"], pace=600)
    height = table[0].chain.height
    splits(world, table[:1], table[1:])
    return sorted(table, key=lambda laptop: laptop.chain.heads[height + 1])


def a_spare_has_not_answered_yet(world, *, staying_moves):
    """Each side has seated spares. One old laptop then gives way as it is told to, before its side's spare does."""
    leaving, staying = sides_by_hash(world)
    lower, higher = [leaving], [staying]
    seats_a_spare(world, lower, leaving.status.own_seats[0], away_from=higher)
    for seat in staying.status.own_seats[:staying_moves]:
        seats_a_spare(world, higher, seat, away_from=lower)
    world.heal()
    is_asked(world, leaving)
    assert not is_asked_on(higher)
    return leaving, lower[1], higher


@pytest.mark.parametrize("staying_moves", [2, 1], ids=["all seats are at spares", "control"])
def test_a_side_that_has_been_joined_is_not_told_to_give_way_to_the_spare_left_behind(world, staying_moves):
    leaving, _spare, higher = a_spare_has_not_answered_yet(world, staying_moves=staying_moves)
    follows_the_advice(leaving)
    world.run(15)
    assert not is_asked_on([leaving, *higher]), screens(world)


@pytest.mark.parametrize("staying_moves", [2, 1], ids=["all seats are at spares", "control"])
def test_players_who_all_follow_the_advice_come_together(world, staying_moves):
    """The player at the old laptop reads a summary in 2 s, and everyone else in 10 s."""
    leaving, spare, higher = a_spare_has_not_answered_yet(world, staying_moves=staying_moves)
    table = [leaving, spare, *higher]
    for laptop in table:
        laptop.on_tick = answers_after(world, 2 if laptop is leaving else 10)
    world.run(120)
    changes = len(leaving.told(Rewound))
    assert len({each.chain.head for each in table}) == 1 and not is_asked_on(table), (changes, screens(world))


def answers_after(world, seconds):
    shown = {}

    def answer(laptop):
        question = laptop.split.id if laptop.status.is_asked else None
        if shown.get("id") != question:
            shown.update(id=question, at=world.now)
        if question and world.now >= shown["at"] + seconds:
            with suppress(TableError):
                follows_the_advice(laptop)

    return answer


def a_spare_speaks_for_a_dead_laptop(world, *, is_dead):
    """Both sides went on. On one, a child has moved to a spare, and the laptop of the other child dies."""
    old, other = sides_by_hash(world)
    lower, higher = [old], [other]
    seats_a_spare(world, lower, old.status.own_seats[0], away_from=higher)
    seats_a_spare(world, higher, other.status.own_seats[0], away_from=lower)
    if is_dead:
        dies(world, old)
    world.heal()
    world.run(15)
    return lower, higher


@pytest.mark.parametrize("is_dead", [True, False], ids=["the old laptop is dead", "control"])
def test_only_one_side_gives_way_when_both_went_on(world, is_dead):
    lower, higher = a_spare_speaks_for_a_dead_laptop(world, is_dead=is_dead)
    assert is_asked_on(lower) != is_asked_on(higher), screens(world)


def test_a_spare_is_not_sent_to_and_fro_between_two_sides_that_stand_still(world):
    _lower, [_other, spare] = a_spare_speaks_for_a_dead_laptop(world, is_dead=True)
    spare.on_tick = answers_after(world, 2)
    world.run(60)
    assert len(spare.told(Rewound)) <= 1


def two_sides_at_random(world, rng):
    """Each side goes on, or has only a round that the other lacks. Seats move to spares, and some laptops die."""
    table = world.seat(rng.choice([["AC", "BD"], "AB", "ABC", ["AD", "B", "C"], "ABCD"]), pace=600)
    rng.shuffle(table)
    cut = rng.randrange(1, len(table))
    sides = table[:cut], table[cut:]
    has_stray_round = rng.random() < 0.3
    if has_stray_round:
        completes_a_round_unheard(world, *sides)
    world.block(*sides)
    world.run(8)
    for side, other in (sides, sides[::-1])[has_stray_round and rng.random() < 0.7 :]:
        all_continue(world, side)
        for _ in range(rng.randrange(4)):
            seats_a_spare(world, side, rng.choice(side[0].game.in_game()), away_from=other)
    for side in sides:
        for laptop in rng.sample(side, rng.choice([0, 0, 1, len(side) - 1]) % len(side)):
            laptop.crash()
    return [laptop for side in sides for laptop in side if laptop.node]


def completes_a_round_unheard(world, side, other):
    for laptop in side:
        laptop.tamper = lambda peer, frame: [] if peer in other else [frame]
    other[0].node.go_away(other[0].status.own_seats[0])
    world.run(0.5)
    world.block(side, other)
    for laptop in side:
        laptop.tamper = None


@pytest.mark.parametrize("seed", [72, 81, 561, 708, 1112])  # Each of these once sent someone back and forth.
def test_two_sides_come_together_and_nobody_changes_fork_twice(seed):
    world, rng = World(seed), Random(seed)
    table = two_sides_at_random(world, rng)
    world.heal()
    for laptop in table:
        laptop.on_tick = answers_after(world, rng.choice([1, 3, 10]))
    for _ in range(6):
        world.run(25)
        for laptop in table:
            if laptop.is_signer and laptop.status.waiting.missing and not laptop.status.is_asked:
                with suppress(TableError):
                    laptop.go_on()
        if len({each.chain.head for each in table}) == 1:
            break
    assert len({each.chain.head for each in table}) == 1 and not is_asked_on(table), screens(world)
    assert all(len(laptop.told(Rewound)) <= 1 for laptop in table)


# S4.


def test_the_result_names_only_the_spares_of_the_fork_that_was_kept(world):
    spares, old, larger = two_spares_and_a_larger_side(world)
    for spare in spares:
        follows_the_advice(spare)
    world.run(5)
    assert keeps_trying(world, spares[0], 1, *larger)
    old.restart()
    old.on_tick = follows_the_advice
    world.run(15)
    assert [each.seat for each in old.history.transfers] == [1]
    assert len({result(each) for each in (old, *spares, *larger)}) == 1


def test_a_result_of_a_lone_spare_names_who_was_absent_after_it_declined(world):
    spare, _old, _larger = alone_under_a_summary(world)
    spare.go_on()
    audit = others_resign(world, [spare], winner=1)
    assert [each.absent for each in audit.history.transfers] == [("B", "C")] and not audit.is_confirmed
    assert "The computer of B and C was absent then." in verify(spare)


def test_a_spare_that_went_out_is_asked_before_it_follows_a_fork_that_never_had_it(world):
    old, *larger = world.seat(["AD", "B", "C"], pace=600)
    splits(world, [old], larger)
    spare = seats_a_spare(world, [old], 0, away_from=larger)
    goes_out(world, spare)
    world.heal()
    is_asked(world, spare)
    assert len(spare.history.transfers) == 1 and spare.game.players[0].out
