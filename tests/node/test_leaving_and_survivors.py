"""Hand-overs after leavings, under long names, beside programs, and in random sequences (S2 to S4)."""

import random
from contextlib import suppress

import pytest

from p2pgame.engine import Refused, Resign, Roll
from p2pgame.errors import TableError
from p2pgame.names import MAX_NAME
from p2pgame.node.notices import SeatAsked
from p2pgame.record.setup import Setup
from tests.cluster import cheats
from tests.cluster.moments import all_continue, audited, comes_back, is_asked, plays_on, record_of
from tests.cluster.recovery import describe
from tests.cluster.world import World, rules
from tests.node.seats import all_agree, dies, goes_out, holder, moves_to, others_resign, says_yes, spare_asks
from tests.node.test_hand_over_mishaps import watches
from tests.node.test_names_over_time import gets, story, to_spare
from tests.node.test_spare_finds_the_table import keeps_trying


def named_table(world, *parties):
    host, *others = laptops = [world.add(f"L{number}") for number in range(len(parties))]
    host.boot().open(parties[0], Setup(rules("classic", ()), True, 0, 0), (), sum(map(len, parties)))
    for laptop, names in zip(others, parties[1:], strict=True):
        world.visit(laptop, host, names=names)
        world.run(1)
    world.get_ready(others)
    world.until(lambda: all(laptop.playing and not laptop.game.chance for laptop in laptops))
    world.run(2)
    return laptops


# S2: names.


@pytest.mark.parametrize("name", ["Ola", "W" * MAX_NAME, "界" * MAX_NAME], ids=["short", "longest", "wide"])
@pytest.mark.parametrize("where", ["spare", "keyboard"])
def test_the_second_of_two_namesakes_carries_on_with_one_answer_and_keeps_the_name(world, name, where):
    first, dead, third = named_table(world, [name], [name], ["C"])
    names = list(first.history.names)
    dies(world, dead)
    if where == "spare":
        receiver = spare_asks(world, first, names[1], seat=1)
        all_agree(world, first, third)
    else:
        receiver = third
        third.node.sit(1)
        world.run(1)
        all_agree(world, first)
    assert holder(first, 1) == receiver.key and len(first.told(SeatAsked)) == 1
    assert list(first.history.names) == list(first.history.people) == names


def test_a_player_whose_name_a_bots_successor_has_taken_gets_their_own_seat_at_a_spare(world):
    mock, dead, third = world.seat("ABC", bots=["buyer"], pace=5)
    dies(world, dead)
    mock.node.sit(3, "B")
    all_continue(world, [mock, third])
    gets(world, mock, 3, third)
    spare = spare_asks(world, third, "B")
    assert [each.seat for each in third.status.seat_questions] == [1]
    assert gets(world, spare, 1, mock, third) and third.history.names[1] == "B"


# S2: a computer that has left, or meant to, is given a seat.


@pytest.mark.parametrize("delay", [0, 0.02, 2])
def test_a_giver_who_says_leave_and_starts_again_to_sit_stays_in_the_seat(world, delay):
    giver, other, third = world.seat("ABC", pace=5)
    other.node.sit(0)
    world.run(1)
    all_agree(world, third)
    giver.node.give(0)
    world.run(delay)
    with suppress(TableError):
        giver.leave()
    world.run(5)
    assert holder(other, 0) == other.key
    giver.crash()
    giver.restart()
    assert keeps_trying(world, giver, 0, other, third)
    world.run(5)
    assert giver.is_signer and plays_on(world, [giver, other, third], rounds=3)


@pytest.mark.parametrize("restarts", [False, True])
def test_a_laptop_that_left_and_stayed_on_is_the_only_survivor_of_its_own_theft(world, restarts):
    old, taker = world.seat("AB", pace=5)
    old.leave()
    world.run(2)
    moves_to(world, taker, 0)
    world.run(3)
    dies(world, taker)
    if restarts:
        old.crash()
        old.restart()
    world.run(5)
    assert holder(old, 0) == old.key
    spare = spare_asks(world, old, "B")
    assert keeps_trying(world, spare, 1, old)


def test_a_spare_that_leaves_as_soon_as_it_is_seated_comes_back(world):
    dead, other = world.seat("AB", pace=5)
    dies(world, dead)
    spare = to_spare(world, "A", 0, other)
    spare.leave()
    world.run(3)
    spare.crash()
    plays_on(world, [other], rounds=2)
    spare.restart()
    assert comes_back(world, spare) and plays_on(world, [spare, other], rounds=3)


def test_a_seat_whose_spare_has_left_goes_back_to_the_first_laptop(world):
    old, other = world.seat("AB", pace=5)
    spare = to_spare(world, "A", 0, old, other)
    spare.leave()
    world.run(3)
    spare.crash()
    old.node.sit(0)
    assert gets(world, old, 0, other) and plays_on(world, [old, other], rounds=3)
    assert len(story(other)) == 2 and other.history.is_claim(other.history.transfers[1])


def test_the_only_signer_says_leave_and_then_gives_its_seat_to_a_spare(world):
    [old] = world.seat("A", bots=["buyer"], pace=5)
    with suppress(TableError):
        old.leave()
    world.run(1)
    spare = to_spare(world, "A", 0, old)
    dies(world, old)
    assert plays_on(world, [spare], rounds=3)


# S3: programs, and answers that name no seat.


@pytest.mark.parametrize("where", ["spare", "keyboard"])
def test_a_program_does_not_go_back_past_the_round_that_gave_it_a_seat(world, where):
    old, other = world.seat("AB", pace=30)
    dies(world, old)
    if where == "spare":
        receiver = to_spare(world, "A", 0, other)
    else:
        receiver = other
        moves_to(world, other, 0)
    receiver.set_options(autoplay="buyer")
    old.restart()
    is_asked(world, old)
    old.rewind()
    world.run(3)
    if other is not receiver:
        other.rejoin()
    world.run(15)
    assert holder(receiver, 0) == receiver.key


@pytest.mark.parametrize("moment", ["at rest", "in a roll", "after a gift"])
def test_rejoin_gives_no_stolen_seat_up(world, moment):
    victim, mock = world.seat(["AC", "B"], pace=30)
    if moment == "after a gift":
        moves_to(world, mock, 1, victim)
    if moment == "in a roll":
        world.block([victim], [mock])
        victim.play(Roll())
    cheats.never_give_way(mock)
    cheats.take_their_seat(mock, None, seat=0)
    world.heal()
    assert [each.seat for each in is_asked(world, victim).seats_to_decide] == [0]
    with pytest.raises(TableError):
        victim.rejoin()
    world.run(5)
    assert holder(victim, 0) == victim.key and mock.history.is_claim(mock.history.transfers[-1])


def test_a_giver_is_not_led_unasked_to_a_fork_on_which_its_seat_was_stolen_before_the_gift(world):
    giver, mock = world.seat("AB", pace=30)
    height = mock.chain.height
    spare = to_spare(world, "A", 0, giver, mock)
    cheats.never_give_way(mock)
    mock.is_honest = False
    with cheats._without_bots(mock):
        cheats.drop_at(mock, height, (mock.key,))
    cheats.take_their_seat(mock, None, seat=0)
    world.run(25)
    assert holder(mock, 0) == mock.key and holder(giver, 0) == holder(spare, 0) == spare.key
    assert mock.history.is_claim(mock.history.transfers[-1])


def test_a_seat_that_was_resigned_at_a_spare_is_a_claim_where_it_was_stolen_instead(world):
    old, mock, third = world.seat("ABC", pace=30)
    spare = to_spare(world, "A", 0, old, mock, third)
    third.crash()
    all_continue(world, [spare, mock])
    height = mock.chain.height
    spare.play(Resign())
    world.run(1)
    cheats.never_give_way(mock)
    mock.is_honest = False
    with cheats._without_bots(mock):
        cheats.drop_at(mock, height, (mock.key,))
    cheats.take_their_seat(mock, None, seat=0)
    world.run(25)
    with suppress(TableError):
        spare.rejoin()
    world.run(3)
    assert holder(mock, 0) == mock.key and mock.history.is_claim(mock.history.transfers[-1])


@pytest.mark.parametrize("fuse", range(0, 24, 4))
def test_a_spare_crashes_as_it_hands_the_seat_on_and_the_result_is_confirmed(world, fuse):
    old, other = world.seat("AB", pace=30)
    spare = to_spare(world, "A", 0, old, other)
    old.node.sit(0)
    world.run(1)
    all_agree(world, other)
    spare.fuse = fuse
    spare.call(spare.node.give, 0)
    world.run(3)
    spare.fuse = None
    if not spare.node:
        spare.restart()
    assert keeps_trying(world, old, 0, spare, other)
    world.run(3)
    assert others_resign(world, [old, other], winner=0).is_confirmed and len(story(old)) == 2


# S2: survivors that do not sign.


@pytest.mark.parametrize("gone", ["left", "dropped"])
def test_one_who_is_out_takes_an_absent_seat_after_the_last_signer_has_died(world, gone):
    absent, dead, out = world.seat("ABC", pace=30)
    goes_out(world, out)
    if gone == "left":
        absent.leave()
        world.run(2)
    absent.crash()
    if gone == "dropped":
        all_continue(world, [dead])
    dies(world, dead)
    assert keeps_trying(world, out, 0)
    assert set(out.history.transfers[0].absent) == {"A", "B"} and story(out)


def test_two_watchers_take_both_seats_of_a_dead_laptop_at_once_from_one_who_is_out(world):
    dead, out = world.seat(["AB", "C"], pace=30)
    goes_out(world, out)
    one, two = watches(world, dead), watches(world, dead, "V")
    dies(world, dead)
    one.node.sit(0)
    two.node.sit(1)
    assert gets(world, two, 1, out, one) and gets(world, one, 0, out, two)
    assert plays_on(world, [one, two], rounds=3) and story(one) == story(out)


# Random honest sequences. Afterwards everyone answers their screen, and a new spare must get a seat.


def mishap(world, rng):
    laptop = rng.choice(world.laptops)
    if not laptop.node:
        if laptop.disk:
            laptop.restart()
        return
    if not laptop.status:
        return
    seat, others = rng.randrange(4), [each for each in world.laptops if each is not laptop]
    steps = [
        lambda: laptop.node.sit(seat),
        lambda: laptop.node.sit(seat),
        lambda: [says_yes(each) for each in world.laptops if each.status],
        lambda: [says_yes(each) for each in world.laptops if each.status],
        lambda: laptop.node.give(seat),
        lambda: len(world.laptops) < 5 and spare_asks(world, laptop, "ABCD"[seat], seat=seat),
        lambda: laptop.crash(quietly=True),
        lambda: world.block([laptop], others),
        lambda: laptop.play_as("buyer") if laptop.status.own_seats else None,
        world.heal,
        laptop.go_on,
        laptop.rejoin,
        laptop.rewind,
        laptop.leave,
    ]
    with suppress(TableError, Refused):
        rng.choice(steps)()


def answers(laptop):
    status = laptop.status
    with suppress(TableError):
        must_choose = status.is_asked or (status.split and status.rewind_waits_for)  # Nobody agrees to go back.
        if must_choose and laptop.split.seats_to_decide:
            laptop.node.give(laptop.split.seats_to_decide[0].seat, laptop.split.id)
        elif must_choose:
            laptop.node.rejoin(laptop.split.id)
        elif status.seat_questions:
            says_yes(laptop)
        elif status.waiting.missing:
            laptop.go_on()


@pytest.mark.parametrize("where", ["spare", "keyboard"])
@pytest.mark.parametrize("seed", range(2))
def test_after_random_mishaps_any_one_owner_can_have_a_player_carry_on(seed, where):
    world, rng = World(seed), random.Random(seed)
    world.seat(["AD", "B", "C"], pace=30)
    for _ in range(40):
        mishap(world, rng)
        world.run(rng.choice([0.02, 0.3, 1.2, 4]))
    for laptop in world.laptops:
        if laptop.disk and not laptop.node:
            laptop.restart()
    survivor = rng.choice([each for each in world.laptops if each.status and each.key in each.chain.seating.owners])
    for laptop in world.laptops:
        if laptop.node and (laptop is not survivor or laptop.status.seat_state.is_leaving):
            laptop.crash(quietly=True)
    if not survivor.node:
        survivor.restart()
    world.heal()
    world.run(5)
    seat = rng.randrange(4)
    receiver = survivor if where == "keyboard" else spare_asks(world, survivor, "ABCD"[seat], seat=seat)
    for _ in range(100):
        if receiver.status and receiver.is_signer and holder(survivor, seat) == holder(receiver, seat) == receiver.key:
            break
        preview = survivor.playing.review.preview
        if survivor.status.is_asked and survivor.key not in preview.history.seating.owners:
            survivor.go_on()  # S2 needs a computer that has had a seat on the fork that it is on.
        answers(survivor)
        if receiver.status and not receiver.status.asking_for:
            with suppress(TableError):
                receiver.node.sit(seat)
        elif not receiver.status and receiver not in survivor.cables:
            receiver.crash()  # It was turned away, so its program has ended.
            receiver = spare_asks(world, survivor, "ABCD"[seat], seat=seat)
        world.run(1)
    assert holder(survivor, seat) == receiver.key and receiver.is_signer, (describe(survivor), describe(receiver))
    assert len(story(survivor)) == len(audited(record_of(survivor)).history.transfers)


@pytest.mark.parametrize("has_thief", [False, True], ids=["honest", "thief"])
@pytest.mark.parametrize("seed", range(2))
def test_after_random_mishaps_all_who_stay_come_together_and_tell_one_story(seed, has_thief):
    world, rng = World(seed), random.Random(seed + 5000)
    *_, mock = world.seat(["AD", "B", "C"], pace=30)
    for _ in range(45):
        mishap(world, rng)
        if has_thief and mock.status and mock.is_signer and rng.random() < 0.1:
            with suppress(TableError):
                cheats.take_their_seat(mock, rng)
        world.run(rng.choice([0.02, 0.3, 1.2, 4]))
    for laptop in world.laptops:
        goes_home = has_thief and laptop is mock
        if laptop.node and (goes_home or not laptop.status or laptop.status.seat_state.is_leaving):
            laptop.crash()
        if laptop.disk and not laptop.node and not goes_home:
            laptop.restart()
    world.heal()
    world.run(8)
    staying = [each for each in world.laptops if each.status]

    def players():
        return [each for each in staying if each.chain.seating.plays(each.key)]

    def are_together():
        are_settled = all(each.is_signer and not each.status.is_asked for each in players())
        return are_settled and len({each.chain.head for each in players()}) <= 1

    for _ in range(150):
        if are_together():
            break
        for laptop in staying:
            if laptop.status.is_asked or laptop.status.seat_questions or rng.random() < 0.08:
                answers(laptop)
        world.run(1)
    assert are_together(), [describe(each) for each in staying]
    world.run(3)
    stories = {}
    for laptop in staying:
        assert stories.setdefault(laptop.chain.head, story(laptop)) == story(laptop)
