"""Hand-overs through relays, at odd moments and with odd survivors (S2 to S4)."""

import random
from contextlib import suppress

import msgspec
import pytest

from p2pgame.client.result import circumstances
from p2pgame.data import load_rules
from p2pgame.engine import BadRules, Finish, Refused, Resign, Roll, read_rules
from p2pgame.errors import TableCode, TableError
from p2pgame.node.notices import BadPeer, RequestEnd, SeatAsked, SeatRequestEnded
from p2pgame.record.setup import Setup
from p2pgame_protocol.messages import HandOver, recall_round
from p2pgame_protocol.notes import SeatWanted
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
from tests.cluster.world import World
from tests.node.seats import dies, goes_out, holder, moves_to, others_resign, says_yes, signs_twice, spare_asks
from tests.node.test_hand_over_mishaps import watches
from tests.node.test_names_over_time import answers, gets, sends_answers, settle, story, to_spare
from tests.node.test_unlikely_survivors import says_no


def one_no_ends_it(world, asker, refuser):
    """The refuser says no whenever it is asked. Rule 22 has the first no end the request."""
    refuser.notices.clear()
    asker.notices.clear()
    asker.node.sit(0, None, asker.split.id)
    refuser.on_tick = says_no
    world.run(125)
    told = [each.why for each in asker.told(SeatRequestEnded)]
    assert (len(refuser.told(SeatAsked)), told) == (1, [RequestEnd.REFUSED])


# S2: answers that must find their way back to the asker.


@pytest.mark.parametrize(("rounds", "is_relayed"), [(80, True), (80, False), (10, True)])
def test_a_no_reaches_an_old_laptop_that_has_played_on_alone(world, rounds, is_relayed):
    old, taker, *relays = world.seat("ABCD", pace=0.1)
    world.block([old], [taker, *relays])
    all_continue(world, [old])
    moves_to(world, taker, 0, *relays)
    plays_on(world, [old], rounds=rounds)
    old.set_options(pace=300)
    world.heal()
    if is_relayed:
        world.block([old], [taker])
    is_asked(world, old)
    world.run(3)
    one_no_ends_it(world, old, taker)


@pytest.mark.parametrize("is_relayed", [True, False], ids=["relayed", "control"])
def test_a_no_from_a_spare_reaches_an_old_laptop_through_a_later_spare(world, is_relayed):
    old, other = world.seat("AB", pace=30)
    dies(world, old)
    first = to_spare(world, "A", 0, other)
    dies(world, other)
    to_spare(world, "B", 1, first)
    if is_relayed:
        world.block([old], [first])
    old.restart()
    is_asked(world, old)
    one_no_ends_it(world, old, first)


@pytest.mark.parametrize("chatters", [True, False], ids=["chatters", "control"])
def test_a_spectators_answers_do_not_drown_a_spares_no_to_an_old_laptop(world, chatters):
    old, other = world.seat("AB", pace=30)
    mock = watches(world, other)
    dies(world, old)
    spare = to_spare(world, "A", 0, other)
    old.restart()
    is_asked(world, old)

    def chatter():
        sends_answers(mock, [old])
        world.later(0.013, chatter)

    if chatters:
        chatter()
    world.run(5)
    one_no_ends_it(world, old, spare)


def test_a_seat_comes_back_from_a_spare_through_a_later_spare(world):
    old, other = world.seat("AB", pace=30)
    dies(world, old)
    first = to_spare(world, "A", 0, other)
    dies(world, other)
    second = to_spare(world, "B", 1, first)
    world.block([old], [first])
    old.restart()
    old.node.sit(0, None, is_asked(world, old).id)
    assert gets(world, old, 0, first, second) and plays_on(world, [old, second], rounds=3)


@pytest.mark.parametrize("delay", [0.01, 0.15], ids=["control", "slow"])
def test_a_no_while_the_spare_catches_up_ends_its_request(world, delay):
    """One yes lets the spare in, and the other player says no while a game of 900 rounds is on its way to it."""
    table = dead, second, third = world.seat("ABC", "start-cash=20000", "salary=5000")
    for laptop in table:
        laptop.set_options(autoplay="buyer")
    world.until(lambda: dead.chain.height > 900, seconds=600)
    for laptop in table:
        laptop.set_options(autoplay=None)
    world.run(3)
    dies(world, dead)
    world.delay = delay
    spare = spare_asks(world, second, "A")
    says_yes(second)
    world.run(2)
    third.on_tick = says_no
    world.run(60)
    assert not spare.status.asking_for and holder(third, 0) == dead.key
    assert [len(each.told(SeatAsked)) for each in (second, third)] == [1, 1]


# S2: odd survivors and odd moments.


def test_eight_computers_and_a_ninth_as_a_spare(world):
    dead, *others = world.seat("ABCDEFGH", "max-players=8")
    dies(world, dead)
    spare = to_spare(world, "A", 0, *others)
    assert len(spare.chain.seating.signers) == 8 and plays_on(world, [spare, *others], rounds=2)


def test_a_player_moves_to_a_spare_that_only_a_spectator_can_reach(world):
    dead, other = world.seat("AB")
    spare, relay = watches(world, other, "S"), watches(world, other)
    world.run(2)
    world.block([spare], [dead, other])
    dies(world, dead)
    spare.node.sit(0)
    assert gets(world, spare, 0, other) and plays_on(world, [spare, other, relay], rounds=3)


def test_an_absent_third_player_meets_the_spare_only_through_a_relay(world):
    dead, second, third = world.seat("ABC", pace=30)
    third.crash()
    dies(world, dead)
    spare = to_spare(world, "A", 0, second)
    world.block([third], [spare])
    third.restart()
    assert comes_back(world, third) and plays_on(world, [spare, second, third], rounds=3)


def test_the_player_at_a_spare_takes_the_last_other_seat_too_and_finishes(world):
    dead, other = world.seat("AB", pace=30)
    dies(world, dead)
    spare = to_spare(world, "A", 0, other)
    dies(world, other)
    spare.node.sit(1)
    gets(world, spare, 1)
    for seat in 0, 1:
        spare.play(Finish(), seat)
        world.run(1)
    assert spare.chain.is_over and all("has not confirmed" in line for line in story(spare))


def test_a_survivor_who_is_out_seats_a_second_spare_when_the_first_never_arrives(world):
    dead, out = world.seat(["AB", "C"], pace=1)
    goes_out(world, out)
    dies(world, dead)
    first = spare_asks(world, out, "A")
    says_yes(out)
    first.crash(quietly=True)
    world.run(30)
    assert out.is_signer
    assert plays_on(world, [to_spare(world, "A", 0, out)], rounds=3)


def test_a_survivor_who_is_out_is_asked_when_the_signers_die_under_a_request(world):
    dead, out = world.seat(["AB", "C"], pace=30)
    goes_out(world, out)
    spare = watches(world, dead)
    spare.node.sit(0)
    world.run(20)
    dies(world, dead)
    assert gets(world, spare, 0, out)


def test_a_seat_goes_to_the_keyboard_of_a_player_who_has_just_come_back(world):
    giver, other, absent = world.seat("ABC", pace=30)
    absent.crash()
    all_continue(world, [giver, other])
    plays_on(world, [giver, other], rounds=3)
    absent.restart()
    absent.node.sit_when_caught_up(["A"])
    comes_back(world, absent)
    assert gets(world, absent, 0, giver, other) and story(absent) == ["A played on at the computer of C."]


@pytest.mark.parametrize("fuse", range(0, 24, 4))
def test_a_keyboard_crashes_while_it_takes_a_seat_in_a_throw(world, fuse):
    table = dead, taker = world.seat("AB")
    until_it_may_roll(world, taker, table)
    cheats.never_reveal(dead)
    taker.play(Roll())
    world.run(1)
    dies(world, dead)
    taker.node.sit(0)
    world.run(1)
    taker.fuse = fuse
    says_yes(taker)
    world.run(2)
    if taker.node:
        taker.crash()
    taker.restart()
    if holder(taker, 0) != taker.key:
        taker.node.sit_when_caught_up(["A"])
    assert gets(world, taker, 0) and plays_on(world, [taker], rounds=3)


def test_a_seat_moves_after_the_table_has_gone_back_past_its_first_move(world):
    giver, taker, absent = world.seat("ABC", pace=30)
    absent.crash()
    all_continue(world, [giver, taker])
    moves_to(world, taker, 0, giver)
    absent.restart()
    is_asked(world, absent)
    absent.rewind()
    agree_to_go_back(world, [giver, taker])
    world.until(lambda: not taker.history.transfers and giver.chain.head == taker.chain.head == absent.chain.head)
    dies(world, giver)
    taker.node.sit(0)
    assert gets(world, taker, 0, absent) and len(story(absent)) == 1


def test_a_spare_is_seated_while_the_survivor_has_a_move_that_nobody_answered(world):
    table = dead, other = world.seat("AB")
    until_it_may_roll(world, other, table)
    dead.crash(quietly=True)
    other.play(Roll())
    world.run(5)
    draws = other.history.draws
    spare = to_spare(world, "A", 0, other)
    world.run(2)
    assert spare.history.draws == draws + 1 and not spare.history.lone_draws


def test_a_giver_and_its_spare_change_places_again_when_the_spare_hangs(world):
    giver, other = world.seat("AB", pace=30)
    spare = to_spare(world, "A", 0, giver, other)
    until_it_may_roll(world, other, [spare, other])
    cheats.sign_nothing(spare)
    other.play(Roll())
    world.run(6)
    giver.node.sit(0)
    assert gets(world, giver, 0, other) and plays_on(world, [giver, other], rounds=3)


# S3.


@pytest.mark.parametrize("seat", [-1, 2, 7, 8])
def test_a_hand_over_of_a_seat_that_is_not_there_takes_nothing(world, seat):
    mock, victim = world.seat("AB", pace=30)
    body = HandOver(mock.key, mock.chain.game, mock.chain.head, seat, "B")
    raw = mock.identity.seal("hand-over", body).raw
    cheats.send_wishes(mock, [SeatWanted(raw, False)], [victim])
    cheats.carry_hand_over(mock, raw)
    world.run(5)
    assert not victim.told(SeatAsked) and not victim.history.transfers and not mock.history.transfers


def test_a_gift_for_one_childs_seat_is_not_used_for_it_under_the_other_childs_name(world):
    pair, mock = world.seat(["AE", "B"])
    mock.node.sit(0)
    world.run(1)
    cheats.sign_nothing(mock)
    cheats.carry_hand_over(mock, cheats.signed_hand_over(mock, mock.chain, 0, "E"))
    pair.node.give(0)
    world.run(0.5)
    assert not pair.history.transfers


def test_a_seat_that_was_stolen_at_a_spare_of_a_spare_is_asked_about_by_name(world):
    first, mock = world.seat("AB", pace=30)
    second = to_spare(world, "A", 0, first, mock)
    third = to_spare(world, "A", 0, second, mock)
    cheats.take_their_seat(mock, world.rng, seat=0)
    assert [lost.seat for lost in is_asked(world, third).seats_to_decide] == [0]
    world.run(10)
    assert holder(third, 0) == third.key and [each.giver for each in mock.history.claims()] == [third.key]


def test_the_yes_of_a_player_who_is_out_to_a_bots_seat_is_not_used_for_a_persons(world):
    dead, out = world.seat(["AB", "C"], bots=["buyer"], pace=30, is_open=False)
    goes_out(world, out)
    mock = watches_closed(world, dead)
    dies(world, dead)
    cheats.send_wishes(mock, [SeatWanted(cheats.signed_hand_over(mock, mock.chain, 3, "N"), True)], [out])
    world.run(0.5)
    says_yes(out)
    world.until(lambda: out.is_signer and mock.chain.head == out.chain.head)
    cheats.send_wishes(mock, [SeatWanted(cheats.signed_hand_over(mock, mock.chain, 0, "N"), True)], [out])
    world.run(3)
    assert not out.history.transfers


def watches_closed(world, host):
    watcher = spare_asks(world, host, "W", wants_seat=False)
    host.node.admit(watcher.key)
    world.run(3)
    return watcher


def test_sit_for_a_lost_seat_does_not_survive_a_restart(world):
    victim, mock = world.seat("AB", pace=30)
    cheats.take_their_seat(mock, world.rng, seat=0)
    victim.node.sit(0, None, is_asked(world, victim).id)
    world.run(1)
    victim.crash()
    says_yes(mock)
    victim.restart()
    world.run(20)
    assert holder(mock, 0) == victim.key and not victim.history.transfers and mock.history.claims()
    victim.rejoin()
    world.run(3)
    assert comes_back(world, victim) and not victim.history.claims()


def test_a_theft_by_a_key_that_is_then_convicted_is_not_offered(world):
    victim, mock = world.seat("AB", pace=30)
    cheats.take_their_seat(mock, world.rng, seat=0)
    split = is_asked(world, victim)
    signs_twice(world, mock, recall_round(victim.disk.log[-1])[1].body)
    with pytest.raises(TableError):
        victim.node.give(0, split.id)
    assert holder(victim, 0) == victim.key and plays_on(world, [victim], rounds=2)


def test_a_lost_seat_is_not_accepted_by_agreeing_to_another_players_request_to_go_back(world):
    victim, mock, absent = world.seat("ABC", pace=30)
    absent.crash()
    all_continue(world, [victim, mock])
    plays_on(world, [victim, mock], rounds=2)
    world.block([mock], [absent])
    absent.restart()
    is_asked(world, absent)
    absent.rewind()
    world.until(lambda: victim.status.rewind_request)
    cheats.take_their_seat(mock, world.rng, seat=0)
    world.until(lambda: victim.split)
    with suppress(TableError):
        victim.rejoin()
    world.run(10)
    assert holder(victim, 0) == victim.key and not victim.history.transfers


def test_giving_one_lost_seat_and_taking_it_back_with_sit_accepts_nothing(world):
    pair, mock = world.seat(["AE", "B"], pace=30)
    pair.crash()
    cheats.take_their_seat(mock, world.rng, seat=0)
    cheats.carry_hand_over(mock, cheats.signed_hand_over(mock, mock.chain, 1, "E"))
    pair.restart()
    is_asked(world, pair)
    pair.node.give(0)
    pair.node.sit(0)
    pair.node.give(1)
    world.run(3)
    assert not pair.history.transfers and len(mock.history.claims()) == 2
    with pytest.raises(TableError, match=TableCode.NAME_THE_SEAT):
        pair.rejoin()


# S4.


def test_a_result_names_who_was_absent_when_a_player_who_is_out_seats_a_bots_successor(world):
    a, b, out = world.seat("ABC", bots=["buyer"], pace=30)
    goes_out(world, out)
    a.crash()
    dies(world, b)
    spare = to_spare(world, "N", 3, out)
    [line] = story(spare)
    assert "N took over from the bot" in line and "A and B was absent" in line


def test_a_result_names_a_spare_that_was_absent_for_the_next_spare(world):
    a, b, c = world.seat("ABC", pace=30)
    first = to_spare(world, "Ida", 0, a, b, c)
    first.crash()
    all_continue(world, [b, c])
    second = to_spare(world, "B", 1, b, c)
    assert story(second) == story(a) and "The computer of Ida was absent then." in story(a)[1]


def test_a_record_that_is_cut_after_a_gift_shows_it_as_a_claim(world):
    giver, taker = world.seat("AB")
    moves_to(world, taker, 0, giver)
    assert not audited(record_of(taker)).history.claims()
    taker.disk.put("acceptances", msgspec.msgpack.encode([]))
    taker.disk.commit()
    audit = audited(record_of(taker))
    assert audit.history.claims() and not audit.is_confirmed


def test_a_seat_that_goes_round_three_keyboards_is_told_alike_and_confirmed(world):
    table = a, b, c = world.seat(["AE", "B", "C"], pace=30)
    for receiver in b, c, a:
        receiver.node.sit(0)
        gets(world, receiver, 0, *table)
    assert others_resign(world, table, winner=0).is_confirmed
    assert story(a) == story(b) == story(c) == [f"A played on at the computer of {name}." for name in "BCE"]


@pytest.mark.parametrize("base", ["classic", "millionaer"])
def test_a_card_that_is_left_out_or_a_square_that_is_moved_is_named(base):
    original, checked = msgspec.json.encode(load_rules(base)), 0
    drafts = []
    for deck, each in enumerate(load_rules(base).decks):
        for card in range(len(each.cards)):
            drafts.append(msgspec.json.decode(original))
            del drafts[-1]["decks"][deck]["cards"][card]
    for place in range(1, 39):
        drafts.append(msgspec.json.decode(original))
        squares = drafts[-1]["squares"]
        squares[place], squares[place + 1] = squares[place + 1], squares[place]
    for draft in drafts:
        with suppress(BadRules):
            assert circumstances([], [], Setup(read_rules(draft)), ["A", "B"])
            checked += 1
    assert checked > 30


# Honest players in a running game with real dice. Laptops die in turn, amid crashes and broken links.


def plays_a_little(world, rng, table, steps):
    for _ in range(steps):
        laptop = rng.choice(table)
        with suppress(TableError, Refused):
            if laptop.status and laptop.status.own_seats:
                laptop.play_as("buyer")
        world.run(rng.choice([0.01, 0.05, 0.4]))


def shakes(world, rng, table):
    laptop = rng.choice(table)
    match rng.randrange(4):
        case 0 if laptop.node and laptop.disk:
            laptop.fuse = rng.randrange(25)
        case 1 if laptop.cables:
            world.sever(laptop, rng.choice(list(laptop.cables)), rng.choice([0, 3.3]))


@pytest.mark.parametrize("seed", range(2))
def test_laptops_die_in_turn_and_their_players_carry_on(seed):
    world, rng = World(seed, real_dice=True), random.Random(seed)
    people = rng.choice([["AE", "B", "C"], ["A", "B", "C", "D"], ["AE", "B"]])
    base, after = rng.choice(["classic", "millionaer"]), rng.choice([0, 0, 10])
    table = world.seat(people, base=base, bots=["buyer"], stand_in_after=after, pace=2, is_open=rng.random() < 0.5)
    world.delay = rng.choice([0.01, 0.05, 0.2])
    if rng.random() < 0.4:
        table[-1].play(Resign())
        world.run(10)
    for _ in range(3):
        plays_a_little(world, rng, table, rng.randrange(40))
        dead = rng.choice([each for each in table if each.chain.seating.plays(each.key)] or table)
        seats = [seat for seat in dead.game.in_game() if holder(dead, seat) == dead.key]
        dead.crash(quietly=rng.random() < 0.5)
        table.remove(dead)
        world.run(rng.choice([0, 1, 5]))
        receiver = rng.choice(table)
        if len(table) < 2 or rng.random() < 0.6:
            spare = world.add("S")
            table.append(spare)
            receiver, contact = spare, receiver
            world.visit(spare, contact, names=[contact.history.names[seats[0]]], seat=seats[0])
        carry_on(world, rng, table, receiver, seats)
        settle(world, table, wants_seats=False)
    assert len({tuple(story(each)) for each in table}) == 1
    assert not any(each.told(BadPeer) for each in table)


def carry_on(world, rng, table, receiver, seats):
    for step in range(400):
        if step < 20:
            shakes(world, rng, table)
        for laptop in table:
            if not laptop.node:
                laptop.restart()
            if step == 20:
                laptop.fuse = None
            if laptop.status and rng.random() < 0.6:
                laptop.call(lambda laptop=laptop: answers(laptop, wants_seats=False))
            if laptop.status and laptop.status.waiting.missing and step % 40 == 39:
                with suppress(TableError):
                    laptop.go_on()
        if receiver.status:
            wanted = [seat for seat in seats if seat in receiver.game.in_game()]
            lacking = [seat for seat in wanted if holder(receiver, seat) != receiver.key]
            if not lacking and step > 20:
                return
            if lacking and not receiver.status.asking_for:
                with suppress(TableError):
                    receiver.call(receiver.node.sit, lacking[0])
        world.run(rng.choice([0.05, 0.5]))
    pytest.fail(f"{receiver} did not get {seats}: {list(map(describe, table))}")
