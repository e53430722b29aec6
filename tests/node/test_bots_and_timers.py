"""Hand-overs at tables with bots, timers and slow links, with faults at each step of them (S2 to S4)."""

import random
from contextlib import suppress
from functools import partial

import pytest

from p2pgame.client.result import how_it_was_played
from p2pgame.engine import Finish, Resign, Roll
from p2pgame.engine.refusals import Refused
from p2pgame.errors import TableCode, TableError
from p2pgame.node.limits import MAX_GUESTS
from p2pgame.node.notices import SeatAsked
from p2pgame.record.table_moves import Limit
from p2pgame_protocol.messages import Drop, recall_round
from tests.cluster import cheats
from tests.cluster.moments import all_continue, audited, comes_back, is_asked, plays_on, record_of, roll
from tests.cluster.recovery import describe
from tests.cluster.world import World
from tests.node.seats import all_agree, dies, goes_out, holder, moves_to, others_resign, says_yes, spare_asks
from tests.node.test_hand_over_mishaps import gets, verify, watches


def story(laptop):
    return how_it_was_played(laptop.history, laptop.genesis.setup)


def tells_one_story(*laptops):
    for laptop in laptops:
        assert story(laptop) == story(laptops[0])
        assert all(line in verify(laptop) for line in story(laptop))
    return True


def goes_along(laptop):
    """A player who takes the screen's advice, leaves lost seats where they are, and agrees to every request."""
    status = laptop.status
    if not status:
        return
    with suppress(TableError):
        is_advised = status.is_asked or (status.split and status.split.was_declined)
        if is_advised and laptop.split.seats_to_decide:
            laptop.call(laptop.node.give, laptop.split.seats_to_decide[0].seat, laptop.split.id)
        elif is_advised:
            laptop.rejoin()
        else:
            says_yes(laptop)
            for applicant in laptop.node.status.applicants[:1] if laptop.node else ():
                laptop.call(laptop.node.admit, applicant.key)


def carries_on(world, receiver, seat, *others, seconds=200):
    """Everyone goes along, and says `continue` now and then about whoever is missing. The receiver keeps asking."""
    table = receiver, *others
    for second in range(seconds):
        if receiver.status and receiver.is_signer and all(holder(each, seat) == receiver.key for each in table):
            world.run(2)
            return True
        for laptop in table:
            goes_along(laptop)
            if second % 25 == 24 and laptop.status and laptop.status.waiting.missing:
                with suppress(TableError):
                    laptop.go_on()
        if receiver.status and not receiver.status.asking_for and second % 5 == 4:
            with suppress(TableError):
                receiver.node.sit(seat)
        world.run(1)
    pytest.fail(f"{receiver} did not get seat {seat}: {[describe(each) for each in table]}")


def steals(world, thief, seat):
    cheats.never_give_way(thief)
    cheats.take_their_seat(thief, world.rng, seat)
    world.run(0.5)
    assert holder(thief, seat) == thief.key


# S2.


@pytest.mark.parametrize("where", ["keyboard", "spare"])
def test_a_player_carries_on_before_a_full_house_of_spectators_who_are_all_there(world, where):
    survivor, dead = world.seat("AB")
    dies(world, dead)
    crowd = []
    for number in range(MAX_GUESTS):
        crowd.append(world.add(f"W{number}"))
        world.block(crowd[-1:], crowd[:-1])
        world.visit(crowd[-1], survivor, names=[f"W{number}"], wants_seat=False)
        world.run(0.2)
    assert len(survivor.guests) == MAX_GUESTS
    if where == "spare":  # The limit is on guests, so one of them makes room.
        crowd.pop().crash()
        receiver = world.add("B's spare")
        world.block([receiver], crowd)
        world.visit(receiver, survivor, names=["B"])
        assert gets(world, receiver, 1, survivor, seconds=10)
    else:
        survivor.node.sit(1)
        assert gets(world, survivor, 1, seconds=10)


@pytest.mark.parametrize("fuse", [0, 2, 5, 9, 14])
def test_a_survivor_who_had_given_its_seat_away_crashes_while_it_seats_a_spare_in_a_throw(world, fuse):
    old, dead, also_dead = world.seat("ABC")
    moves_to(world, dead, 0, old, also_dead)
    cheats.never_reveal(also_dead)
    dead.play(Roll(), 0)
    world.run(1)
    assert old.chain.is_drawing
    dead.crash()
    dies(world, also_dead)
    spare = spare_asks(world, old, "C")
    old.fuse = fuse
    says_yes(old)
    world.until(lambda: not old.node)
    world.run(4)
    old.restart()
    assert carries_on(world, spare, 2, old) and plays_on(world, [spare]) and tells_one_story(spare, old)


@pytest.mark.parametrize("delay", [0.3, 0.8])
def test_an_old_laptop_gets_two_seats_back_from_two_keyboards_over_slow_links(world, delay):
    old, second, third = world.seat(["AD", "B", "C"], pace=5)
    dies(world, old)
    moves_to(world, second, 0, third)
    moves_to(world, third, 1, second)
    world.delay = delay / 4
    old.restart()
    is_asked(world, old)
    second.on_tick = third.on_tick = says_yes
    for _ in range(40):
        if old.status.is_asked:
            for lost in old.split.seats_to_decide:
                if lost.seat not in old.status.seats_wanted_back:
                    old.node.sit(lost.seat, None, old.split.id)
            if old.status.is_asked and not old.split.seats_to_decide:
                old.rejoin()
        world.run(1)
    assert [holder(third, seat) for seat in (0, 1)] == [old.key, old.key] and not third.history.claims()


def test_a_spare_is_seated_when_the_dead_laptop_had_signed_a_drop_of_the_survivor(world):
    dead, survivor, third = world.seat("ABC")
    world.block([survivor], [dead, third])
    world.run(6)
    dead.go_on()
    world.run(4)
    assert third.drops_by(dead)
    dies(world, dead)
    world.heal()
    spare = spare_asks(world, survivor, "A")
    assert gets(world, spare, 0, survivor, third) and plays_on(world, [spare, survivor, third])


def test_a_spare_is_seated_when_the_dead_laptop_had_signed_its_leaving(world):
    dead, second, third = world.seat("ABC")
    world.block([third], [dead, second])
    dead.leave()
    world.run(1)
    dies(world, dead)
    spare = spare_asks(world, second, "A")
    says_yes(second)
    world.heal()
    assert carries_on(world, spare, 0, second, third, seconds=24) and plays_on(world, [spare, second, third])


def test_a_spare_is_seated_when_the_dead_laptop_had_signed_a_gift_to_a_spare_that_died_too(world):
    dead, second, third = world.seat("ABC")
    first_spare = spare_asks(world, second, "A")
    all_agree(world, second, third)
    cheats.sign_nothing(third)
    says_yes(dead)
    world.run(1)
    assert dead.answer
    dead.crash()
    dies(world, first_spare)
    spare = spare_asks(world, second, "A")
    cheats.sign_again(third)
    assert carries_on(world, spare, 0, second, third) and plays_on(world, [spare, second, third])


def test_a_keyboard_takes_the_seat_of_a_spare_that_died_after_the_survivors_had_signed_for_it(world):
    dead, second, third = world.seat("ABC")
    dies(world, dead)
    spare = spare_asks(world, second, "A")
    says_yes(second)
    says_yes(third)
    world.until(lambda: second.answer and second.answer.body.hand_over)
    world.block([second], [third])
    spare.crash()
    world.run(20)
    world.heal()
    assert carries_on(world, third, 0, second) and plays_on(world, [second, third])


@pytest.mark.parametrize("name", ["a", " A ", "Á", "A\u200b"])
def test_a_spare_gets_the_seat_with_one_answer_however_the_name_is_typed(world, name):
    dead, other = world.seat("AB", bots=["buyer"], is_open=False)
    dies(world, dead)
    spare = spare_asks(world, other, name)
    all_agree(world, other)
    assert holder(other, 0) == spare.key and other.history.names[0] == "A" and len(other.told(SeatAsked)) == 1


def test_a_spare_is_seated_at_a_survivor_whose_own_fork_a_mock_keeps_replacing(world):
    survivor, dead, mock = world.seat("ABC", pace=5)
    plays_on(world, [survivor, dead, mock], rounds=8)
    dies(world, dead)
    steals(world, mock, 0)
    is_asked(world, survivor)
    survivor.go_on()
    world.run(5)
    assert survivor.chain.seating.signers == (survivor.key,)
    spare = world.add("B's spare")
    world.block([spare], [mock])
    world.visit(spare, survivor, names=["B"])
    for height in 6, 4, 2:
        cheats.drop_at(mock, height, (mock.key,))
        world.run(2)
    assert gets(world, spare, 1, survivor) and holder(survivor, 0) == survivor.key


def test_the_player_who_moved_to_a_spare_moves_on_when_it_dies_in_its_first_throw(world):
    dead, other = world.seat("AB", stand_in_after=30)
    dies(world, dead)
    spare = spare_asks(world, other, "A")
    gets(world, spare, 0, other)
    cheats.never_reveal(spare)
    roll(world, spare)
    dies(world, spare)
    other.node.sit(0)
    world.run(1)
    [question] = other.status.seat_questions
    assert question.plan.may_have_seen == ("A",) and other.chain.is_drawing
    assert gets(world, other, 0, other) and plays_on(world, [other])


def reads_and_answers(world, reader, waiter, answer, seconds):
    """The waiter signs a move while the reader reads. The answer then crosses a link that takes 0.6 s each way."""
    world.until(lambda: reader.key in waiter.chain.seating.signers)
    if waiter.game.active in waiter.status.own_seats:
        waiter.play_as("buyer")
    else:
        waiter.play(Limit(6000))
    world.run(seconds)
    assert waiter.answer and reader.key in waiter.chain.seating.signers
    height, carry = waiter.chain.height, world.carry
    world.carry = lambda *what: world.later(0.6, carry, *what)
    answer()
    world.run(6)
    return [body for raws in waiter.disk.log[height:] for _, body in recall_round(raws) if isinstance(body, Drop)]


@pytest.mark.parametrize("seconds", [40, 10], ids=["reads long", "control"])
@pytest.mark.parametrize("where", ["spare", "first laptop"])
def test_stand_in_after_does_not_drop_a_player_at_the_moment_that_they_say_rejoin(world, where, seconds):
    """Rule 12 and A2: the reader's node has been linked and answering all along."""
    waiter, reader = world.seat("AB", stand_in_after=30, pace=5)
    reader.crash()
    all_continue(world, [waiter])
    plays_on(world, [waiter], rounds=3)
    if where == "spare":
        old, waiter = waiter, spare_asks(world, waiter, "A")
        gets(world, waiter, 0, old)
        old.crash()
    reader.restart()
    is_asked(world, reader)
    assert not reads_and_answers(world, reader, waiter, reader.rejoin, seconds)


# S3.


@pytest.mark.parametrize("answer", ["rejoin", "away", "offer", "finish", "stop"])
def test_no_other_answer_accepts_a_theft_after_a_refused_sit(world, answer):
    victim, thief = world.seat("AB", pace=5)
    steals(world, thief, 0)
    is_asked(world, victim)
    victim.node.sit(0, None, victim.split.id)
    world.run(2)
    thief.node.answer_seat_request(thief.status.seat_questions[0].id, agrees=False)
    world.run(2)
    commands = {
        "rejoin": victim.rejoin,
        "away": partial(victim.node.go_away, 0),
        "offer": partial(victim.playing.seat_moves.offer, 0, is_offered=True),
        "finish": partial(victim.play, Finish()),
        "stop": victim.node.stop_asking,
    }
    with suppress(TableError):
        commands[answer]()
    world.run(70)
    assert holder(victim, 0) == victim.key and thief.history.claims() and victim.status.is_asked


def test_a_seat_that_was_won_back_is_asked_about_when_the_thief_goes_back_to_its_theft(world):
    victim, thief = world.seat("AB", pace=5)
    steals(world, thief, 0)
    height = thief.chain.height
    is_asked(world, victim)
    victim.node.sit(0, None, victim.split.id)
    gets(world, victim, 0, thief)
    cheats.drop_at(thief, height + 1, (thief.key,))
    cheats.take_their_seat(thief, world.rng, 0)
    assert [each.seat for each in is_asked(world, victim).seats_to_decide] == [0]
    with pytest.raises(TableError) as refusal:
        victim.rejoin()
    assert refusal.value.code is TableCode.NAME_THE_SEAT and len(thief.history.claims()) == 1


def test_a_swap_that_a_thief_makes_between_two_absent_players_needs_their_signatures(world):
    first, second, thief = world.seat("ABC", pace=5)
    steals(world, thief, 0)
    cheats.take_their_seat(thief, world.rng, 1)
    world.block([first], [second])
    first.crash()
    first.restart()
    is_asked(world, first)
    with pytest.raises(TableError):
        first.node.sit(1, None, first.split.id)
    with pytest.raises(TableError):
        first.node.give(1, first.split.id)
    world.run(5)
    assert len(thief.history.claims()) == 2 and not thief.status.seat_questions


def test_a_give_for_the_seat_of_one_child_is_refused_for_a_request_for_the_other(world):
    shared, other = world.seat(["AD", "B"])
    other.node.sit(0)
    other.node.sit(1)
    world.run(1)
    first = next(each for each in shared.status.seat_questions if each.seat == 0)
    with pytest.raises(TableError):
        shared.node.give(1, first.id)
    shared.node.give(0, first.id)
    world.run(70)
    assert shared.status.own_seats == (1,) and plays_on(world, [shared, other])


def test_a_yes_to_an_absent_seat_gives_nothing_once_that_seat_has_come_to_this_keyboard(world):
    dead, second, third = world.seat("ABC", pace=5)
    dies(world, dead)
    spare = spare_asks(world, second, "A")
    says_yes(second)
    second.node.sit(0)
    world.run(1)
    wanted = next(each for each in third.status.seat_questions if each.asker == second.key)
    third.node.answer_seat_request(wanted.id, agrees=True)
    world.run(5)
    assert holder(third, 0) == second.key
    third.on_tick = says_yes
    spare.node.sit(0)
    world.run(70)
    assert holder(third, 0) == second.key and plays_on(world, [second, third])


# S4.


def test_a_result_names_one_who_was_absent_for_the_second_of_three_hand_overs_only(world):
    shared, second, third = world.seat(["ADE", "B", "C"], pace=5)
    moves_to(world, second, 0, shared, third)
    third.crash()
    all_continue(world, [shared, second])
    moves_to(world, second, 1, shared)
    third.restart()
    comes_back(world, third)
    moves_to(world, third, 2, shared, second)
    audit = others_resign(world, [second, third], winner=2)
    assert [each.absent for each in audit.history.transfers] == [(), ("C",), ()]
    assert audit.is_confirmed and tells_one_story(shared, second, third)


def test_a_result_names_an_absent_player_whose_seat_is_taken_in_the_next_round(world):
    first, second, thief = world.seat("ABC", pace=5)
    first.crash()
    second.crash()
    steals(world, thief, 0)
    cheats.take_their_seat(thief, world.rng, 1)
    audit = others_resign(world, [thief], winner=2)
    assert [each.absent for each in audit.history.transfers] == [("A", "B"), ("B",)]
    assert len(audit.history.claims()) == 2 and not audit.is_confirmed


def test_a_claim_is_not_cleared_by_the_spare_that_gives_the_seat_on_and_accepts(world):
    dead, other = world.seat("AB", pace=5)
    dies(world, dead)
    spare = spare_asks(world, other, "A")
    gets(world, spare, 0, other)
    moves_to(world, other, 0, spare)
    watcher = watches(world, other)
    audit = others_resign(world, [other], winner=0)
    assert len(audit.history.claims()) == 2 and tells_one_story(other, spare, watcher)


def test_a_record_of_a_player_who_is_out_names_a_hand_over_made_while_it_was_off(world):
    out, giver, taker = world.seat(["A", "BD", "C"], pace=5)
    goes_out(world, out)
    out.crash()
    moves_to(world, taker, 1, giver)
    others_resign(world, [giver, taker], winner=1)
    giver.crash()
    out.restart()
    world.run(5)
    assert audited(record_of(out)).is_confirmed and len(story(out)) == 1 and tells_one_story(out, taker)


# All three, at random.


def mishap(world, rng):
    running = [each for each in world.laptops if each.status]
    stopped = [each for each in world.laptops if each.disk and not each.node]
    if stopped and (not running or rng.random() < 0.2):
        rng.choice(stopped).restart()
        return
    laptop = rng.choice(running)
    node, status, seat = laptop.node, laptop.status, rng.randrange(len(laptop.game.players))
    own = rng.choice(status.own_seats or (0,))
    match rng.choice("sssnnyyyyyyyccfbbhggrpppaloxtqSm"):
        case "s":
            laptop.call(node.sit, seat)
        case "S" if status.is_asked and laptop.split.seats_to_decide:
            laptop.call(node.sit, rng.choice(laptop.split.seats_to_decide).seat, None, laptop.split.id)
        case "n" if len(world.laptops) < 7:
            world.visit(world.add(f"S{len(world.laptops)}"), laptop, names=[laptop.history.names[seat]])
        case "y":
            for each in rng.sample(running, len(running)):
                goes_along(each)
                world.run(rng.choice([0, 0.05, 0.5]))
        case "c":
            laptop.crash(quietly=rng.random() < 0.5)
        case "f":
            laptop.fuse = rng.randrange(30)
        case "b":
            world.block([laptop], [each for each in running if each is not laptop and rng.random() < 0.7])
        case "h":
            world.heal()
        case "g":
            laptop.go_on()
        case "r":
            laptop.rejoin() if status.rewind_request else laptop.rewind()
        case "p":
            for each in running * 2:
                if each.status and each.status.own_seats:
                    each.play_as("buyer")
                world.run(0.1)
        case "a":
            laptop.call(node.go_away, own)
        case "l" if status.own_seats:
            laptop.play(Limit(6000), own)
        case "o" if status.own_seats and len(laptop.game.in_game()) > 3:
            laptop.play(Resign(), own)
        case "x" if status.seat_questions:
            laptop.call(partial(node.answer_seat_request, status.seat_questions[0].id, agrees=False))
        case "t":
            laptop.call(node.stop_asking)
        case "q":
            laptop.leave()
            world.run(1)
            if laptop.node:
                laptop.crash()
        case "m" if status.seats_agreed:
            laptop.call(partial(node.answer_seat_request, status.seats_agreed[0].id, agrees=False))


@pytest.mark.parametrize("seed", [0, 63])
def test_after_mishaps_among_bots_and_timers_a_player_carries_on_at_a_spare_or_a_keyboard(seed):
    world, rng = World(seed, real_dice=True), random.Random(seed)
    world.seat(
        rng.choice([["AD", "B"], ["AD", "B", "C"], "ABCD"]),
        base=rng.choice(["classic", "electrowind"]),
        bots=["buyer"] * rng.randrange(3),
        is_open=rng.random() < 0.5,
        stand_in_after=rng.choice([0, 10]),
        pace=8,
    )
    world.delay = rng.choice([0.01, 0.05, 0.2])
    for _ in range(50):
        with suppress(TableError, Refused):
            mishap(world, rng)
        world.run(rng.choice([0, 0.1, 1, 4]))
    owners = [each for each in world.laptops if each.disk and (not each.node or each.status.has_had_seat)]
    staying = rng.sample(owners, min(len(owners), rng.choice([1, 2, 3, 7])))
    staying.append(world.laptops[0]) if set(staying).isdisjoint(world.laptops[:2]) else None
    world.heal()
    for laptop in world.laptops:
        laptop.fuse = None
        if laptop.node and laptop not in staying:
            laptop.crash(quietly=True)
        elif not laptop.node and laptop in staying:
            laptop.restart()
    for _ in range(30):
        for laptop in staying:
            goes_along(laptop)
        world.run(1)
    host = next(each for each in staying if each.status.has_had_seat)
    seat = rng.choice([each for each in host.game.in_game() if holder(host, each) not in (None, host.key)] or [None])
    if seat is not None and rng.random() < 0.5:
        receiver = host
    else:
        seat = host.status.own_seats[0] if seat is None else seat
        receiver = spare_asks(world, host, host.history.names[seat], seat=seat)
    others = [each for each in staying if each is not receiver]
    assert carries_on(world, receiver, seat, *others)
    for _ in range(10):
        for laptop in others:
            goes_along(laptop)
        world.run(1)
    assert tells_one_story(receiver, *others)
