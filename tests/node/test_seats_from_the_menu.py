"""Seats that are picked in the menu, asked for at odd moments, or taken by cheats (S2 to S4)."""

from contextlib import suppress

import msgspec
import pytest

from p2pgame.client.result import circumstances
from p2pgame.data import load_rules
from p2pgame.engine import Decline, Resign, Roll, read_rules
from p2pgame.errors import TableError
from p2pgame.node.frames import JoinRequest, NoteFrame, RejectReason, TurnAway
from p2pgame.node.notices import BadPeer, RequestEnd, SeatAsked, SeatRequestEnded
from p2pgame.node.playing.seat_wishes import Wish
from p2pgame.record.setup import Setup
from p2pgame.record.table_moves import Limit
from p2pgame_protocol.messages import HandOver
from p2pgame_protocol.notes import SeatWanted
from p2pgame_protocol.wire import pack
from tests.cluster import cheats
from tests.cluster.moments import all_continue, audited, comes_back, is_asked, plays, plays_on, record_of, roll
from tests.cluster.world import World
from tests.node.seats import all_agree, dies, goes_out, holder, moves_to, others_resign, signs_twice, spare_asks
from tests.node.test_names_over_time import agrees, answers, gets, sends_answers, story, to_spare


def watches(world, contact):
    watcher = spare_asks(world, contact, "W", wants_seat=False)
    world.until(lambda: watcher.status and watcher.chain.head == contact.chain.head)
    return watcher


def picks_in_the_menu(laptop, name, seat):
    """`join` opens the saved game of a table that it has found, and asks for the seat that was picked."""
    laptop.restart()
    laptop.node.sit_when_caught_up([name], seat)


def last_player_picks_the_dead_seat(world):
    """A's laptop is dead and B's was off. A spectator's is on, so the table is in B's menu."""
    dead, survivor = world.seat("AB", pace=30)
    watcher = watches(world, survivor)
    survivor.crash()
    dies(world, dead)
    assert [each.seat for each in watcher.node.table_info().seats] == [0, 1]
    picks_in_the_menu(survivor, "A", 0)
    return dead, survivor, watcher


# A seat that is picked in the menu of a computer which has a saved game.


def test_a_seat_from_the_menu_comes_when_another_player_is_there(world):
    dead, b, c = world.seat("ABC", pace=30)
    b.crash()
    dies(world, dead)
    picks_in_the_menu(b, "A", 0)
    assert gets(world, b, 0, c)


def test_a_seat_from_the_menu_comes_to_the_only_survivor(world):
    _, survivor, _ = last_player_picks_the_dead_seat(world)
    assert gets(world, survivor, 0, seconds=150)


def test_a_seat_from_the_menu_comes_while_the_only_other_laptop_reads_on_its_own_fork(world):
    dead, survivor, old = world.seat("ABC", pace=30)
    world.block([old], [dead, survivor])
    all_continue(world, [old])
    all_continue(world, [dead, survivor])
    roll(world, dead)
    world.block([old], [dead, survivor])
    dies(world, dead)
    world.heal()
    is_asked(world, old)
    survivor.crash()
    world.run(1)
    picks_in_the_menu(survivor, "A", 0)
    assert gets(world, survivor, 0, seconds=150)


def test_never_mind_and_sit_get_the_only_survivor_the_seat(world):
    _, survivor, _ = last_player_picks_the_dead_seat(world)
    world.run(10)
    with suppress(TableError):
        survivor.node.stop_asking()
    if holder(survivor, 0) != survivor.key:
        survivor.node.sit(0)
    assert gets(world, survivor, 0)


def test_a_pick_from_ten_minutes_ago_does_not_take_the_seat_as_its_laptop_comes_back(world):
    """Rule 22: a request ends after a minute, and if the holder comes back."""
    old, survivor, _ = last_player_picks_the_dead_seat(world)
    world.run(600)
    with suppress(TableError):
        survivor.go_on()
    world.run(5)
    before = holder(survivor, 0)
    old.restart()
    world.run(20)
    assert holder(survivor, 0) == before


def test_give_ends_the_asking_for_a_seat_from_the_menu(world):
    """Rule 21: any later `give` of that seat ends the asking."""
    _, survivor, watcher = last_player_picks_the_dead_seat(world)
    world.run(10)
    with suppress(TableError):
        survivor.node.sit(0)
    gets(world, survivor, 0)
    watcher.node.sit(0)
    world.until(lambda: survivor.status.seat_questions)
    survivor.node.give(0)
    world.run(5)
    assert holder(watcher, 0) == watcher.key
    assert not survivor.status.asking_for and not watcher.status.seat_questions


@pytest.mark.parametrize("from_menu", [False, True], ids=["control with sit", "from the menu"])
def test_asking_for_a_seat_drops_nobody_who_went_missing_later(world, from_menu):
    """Rule 23: the asker has agreed to things as they stood then. A and C were there, and A's seat was on offer."""
    a, b, c, out = world.seat("ABCD", pace=30)
    goes_out(world, out)
    a.node.offer_seat(0)
    if from_menu:
        dies(world, b)
        all_continue(world, [a, c])
        roll(world, a)
        picks_in_the_menu(b, "B", 0)
        is_asked(world, b)
    else:
        b.node.sit(0, "B")
        world.run(1)
    b.is_honest = False  # This keeps the referee from ending the test before its own check.
    world.block([a, c], [b, out])
    world.run(8)
    if from_menu:
        b.rejoin()
    world.run(10)
    assert {a.key, c.key} <= set(b.chain.seating.signers) and holder(b, 0) == a.key, b.told(SeatAsked)


def test_one_who_had_left_picks_the_dead_seat_in_the_menu_and_gets_it_in_the_end(world):
    dead, left, c = world.seat("ABC", pace=30)
    left.leave()
    world.run(2)
    left.crash()
    dies(world, dead)
    picks_in_the_menu(left, "A", 0)
    world.run(5)
    all_continue(world, [c])
    comes_back(world, left)
    world.run(2)
    if not left.status.asking_for:
        left.node.sit(0)
    assert gets(world, left, 0, c)


# S2: carrying on elsewhere.


@pytest.mark.parametrize("first", [0, 1], ids=["the spare answers first", "the other answers first"])
@pytest.mark.parametrize("seed", range(3))
def test_a_spare_whose_host_has_died_meets_one_who_went_on_alone(seed, first):
    world = World(seed)
    host, dead, other = world.seat("ABC", pace=30)
    world.block([other], [host, dead])
    dies(world, dead)
    all_continue(world, [other])
    spare = world.add("S", pace=30)
    world.block([spare], [other])
    world.visit(spare, host, names=["B"])
    gets(world, spare, 1, host)
    dies(world, host)
    world.heal()
    world.run(15)
    table = [spare, other]
    for _ in range(30):
        for laptop in table[first], table[1 - first]:
            with suppress(TableError):
                agrees(laptop)
            answers(laptop, wants_seats=True)
            if laptop.status.waiting.missing and spare.chain.head == other.chain.head:
                with suppress(TableError):
                    laptop.go_on()
            world.run(2)
    assert spare.chain.head == other.chain.head and spare.is_signer and other.is_signer
    assert holder(other, 1) == spare.key


def test_a_spare_passes_the_lone_drop_of_one_who_was_later_convicted(world):
    cheat, dead, out = world.seat("ABC", bots=["buyer"], pace=30)
    goes_out(world, out)
    dies(world, dead)
    all_continue(world, [cheat])
    dead.restart()
    comes_back(world, dead)
    plays_on(world, [cheat, dead], rounds=2)
    signs_twice(world, cheat)
    assert cheat.key in out.chain.seating.closed
    cheat.crash()
    dies(world, dead)
    spare = to_spare(world, "B", 1, out)
    assert plays_on(world, [spare], rounds=4)


def test_a_spare_is_seated_while_a_vote_on_a_time_limit_waits_for_the_dead(world):
    dead, b, c = world.seat("ABC", pace=30)
    plays(world, b, Limit(600))
    dies(world, dead)
    spare = to_spare(world, "A", 0, b, c)
    assert spare.status.time_left is None and plays_on(world, [spare, b, c], rounds=4)


def test_a_spare_goes_on_when_the_survivor_dies_right_after_seating_it(world):
    dead, other = world.seat("AB", pace=30)
    dies(world, dead)
    spare = spare_asks(world, other, "A")
    agrees(other)
    world.until(lambda: spare.status and spare.is_signer)
    dies(world, other)
    spare.node.sit(1)
    assert gets(world, spare, 1) and plays_on(world, [spare], rounds=4)


@pytest.mark.parametrize("fuse", range(0, 24, 4))
def test_a_spare_that_is_the_only_survivor_crashes_as_it_seats_the_next(fuse):
    world = World(fuse)
    a, b = world.seat("AB", pace=30)
    first = to_spare(world, "A", 0, a, b)
    a.crash()
    dies(world, b)
    second = spare_asks(world, first, "B")
    first.fuse = fuse
    agrees(first)
    world.until(lambda: not first.node)
    world.run(5)
    first.restart()
    assert gets(world, second, 1, first) and plays_on(world, [first, second], rounds=4)


def test_a_spare_is_seated_at_a_closed_table_by_one_who_gave_their_seat_away(world):
    giver, other = world.seat("AB", is_open=False, pace=30)
    moves_to(world, other, 0, giver)
    dies(world, other)
    party = world.add("AB")
    world.visit(party, giver)
    assert gets(world, party, 0, giver) and gets(world, party, 1, giver)
    assert plays_on(world, [party], rounds=4)


def test_an_absent_survivor_gives_its_own_seat_with_one_answer(world):
    dead, left = world.seat("AB", pace=30)
    left.leave()
    world.run(2)
    left.crash()
    dies(world, dead)
    left.restart()
    world.run(5)
    spare = spare_asks(world, left, "B")
    all_agree(world, left)
    world.run(5)
    assert holder(left, 1) == spare.key


def test_a_strangers_turn_away_does_not_end_the_request_of_a_spare_that_is_inside(world):
    dead, b, c = world.seat("ABC", pace=30)
    stranger = watches(world, b)
    dies(world, dead)
    spare = spare_asks(world, b, "A")
    all_agree(world, b)
    stranger.is_honest = False
    world.carry(stranger, spare, pack(TurnAway(RejectReason.DENIED)))
    sends_answers(stranger, [spare, b, c], ended=[(Wish(spare.key, 0, "A").id, RequestEnd.REFUSED)])
    world.run(1)
    assert gets(world, spare, 0, b, c) and not spare.told(SeatRequestEnded)


def test_a_no_that_is_played_back_does_not_end_the_second_request(world):
    dead, b, out = world.seat("ABC", pace=30)
    goes_out(world, out)
    dies(world, dead)
    watcher = watches(world, b)
    kept = []
    b.tamper = lambda _, data: kept.append(data) or [data]
    watcher.node.sit(0)
    world.run(1)
    b.node.answer_seat_request(b.status.seat_questions[0].id, agrees=False)
    world.run(5)
    b.tamper, out.is_honest = None, False
    watcher.node.sit(0)
    notes = [data for data in kept if data.startswith(pack(NoteFrame(bytes(80)))[:6])]
    assert notes
    for data in notes:
        world.carry(out, watcher, data)
    assert gets(world, watcher, 0, b) and len(watcher.told(SeatRequestEnded)) == 1


@pytest.mark.parametrize("seat", [-1, 2, 8, 2**40])
def test_a_wish_and_a_knock_for_a_seat_that_is_not_there_harm_nobody(world, seat):
    a, b = world.seat("AB", pace=30)
    cheat = watches(world, a)
    body = HandOver(cheat.key, a.chain.game, a.chain.head, seat, "A")
    cheats.send_wishes(cheat, [SeatWanted(cheat.identity.seal("hand-over", body).raw, False)], [a])
    stranger = world.add("X")
    stranger.is_honest = False
    world.visit(stranger, b)
    world.carry(stranger, b, pack(JoinRequest(("A",), True, seat=seat)))
    stranger.crash()
    world.run(3)
    assert not a.status.seat_questions and not a.history.transfers and plays_on(world, [a, b], rounds=4)


# S3: nobody loses a seat without accepting it.


def test_give_is_not_used_for_a_wish_that_was_withdrawn_and_made_again(world):
    victim, cheat, c = world.seat("ABC", pace=30)
    cheat.node.sit(0)
    world.run(1)
    victim.node.give(0)
    cheat.node.stop_asking()
    world.run(1)
    cheat.node.sit(0)
    world.run(1)
    all_agree(world, c)
    assert holder(victim, 0) == victim.key and victim.status.seat_questions[0].is_yours


def test_a_new_holders_earlier_yes_to_another_asker_is_no_give(world):
    a, b, cheat = world.seat(["AE", "B", "C"], pace=30)
    cheat.node.sit(0)
    world.run(1)
    all_agree(world, b)
    b.node.sit(0)
    world.run(1)
    a.node.give(0, next(each.id for each in a.status.seat_questions if each.asker == b.key))
    [question] = cheat.status.seat_questions
    cheat.node.answer_seat_request(question.id, agrees=True)
    world.until(lambda: holder(b, 0) == b.key)
    cheats.send_wishes(cheat, [SeatWanted(cheats.signed_hand_over(cheat, b.chain, 0, "A"), False)], [a, b])
    cheats.carry_hand_over(cheat, cheats.signed_hand_over(cheat, b.chain, 0, "A"))
    world.run(8)
    assert holder(a, 0) == holder(b, 0) == b.key


def test_a_seat_that_was_stolen_and_hidden_behind_many_rounds_is_asked_about(world):
    victim, cheat = world.seat("AB", bots=["buyer"], pace=30)
    world.block([victim], [cheat])
    world.run(4)
    cheats.walk_off(cheat, world.rng)
    moves_to(world, cheat, 0)
    cheat.set_options(autoplay="buyer", pace=0)
    world.until(lambda: cheat.chain.height > 200)
    cheat.set_options(autoplay=None, pace=30)
    world.heal()
    assert [each.seat for each in is_asked(world, victim).seats_to_decide] == [0]
    with pytest.raises(TableError):
        victim.rejoin()


def test_rejoin_to_a_declined_summary_from_before_a_theft_does_not_accept_it(world):
    victim, cheat = world.seat("AB", pace=30)
    cheats.keep_the_door_shut(cheat)
    cheats.walk_off(cheat, world.rng)
    cheats.never_give_way(cheat)
    is_asked(world, victim)
    victim.go_on()
    world.until(lambda: victim.split and victim.split.was_declined)
    cheats.carry_hand_over(cheat, cheats.signed_hand_over(cheat, cheat.chain, 0, "A"))
    world.run(3)
    assert holder(cheat, 0) == cheat.key
    with suppress(TableError):
        victim.rejoin()
    world.run(15)
    assert holder(victim, 0) == victim.key and cheat.history.claims()


def test_a_move_that_waits_at_the_old_laptop_is_not_made_when_its_seat_comes_back(world):
    old, other = world.seat("AB", pace=30)
    world.block([old], [other])
    old.play(Resign())
    world.run(5)
    moves_to(world, other, 0)
    world.heal()
    is_asked(world, old)
    old.node.sit(0)
    gets(world, old, 0, other)
    world.run(5)
    assert not other.game.players[0].out and plays_on(world, [old, other], rounds=4)


def test_a_seat_that_is_given_in_an_auction_is_not_bid_for_by_its_old_laptop(world):
    a, b, c = world.seat("ABC", pace=30)
    roll(world, a)
    plays(world, a, Decline())
    a.node.bid_up_to(0, 500)
    world.run(1)
    spare = to_spare(world, "Q", 0, a, b, c)
    b.node.bid_up_to(1, 300)
    world.run(10)
    assert spare.game.auction and 0 in spare.game.awaited() and not b.told(BadPeer)


def test_a_thief_who_is_convicted_while_absent_does_not_trap_the_seats_player(world):
    victim, thief, c = world.seat("ABC", pace=30)
    dies(world, victim)
    moves_to(world, thief, 0, c)
    kept = next(body for _, body in thief.chain.last if body.signer == thief.key)
    world.block([thief], [c, victim])
    all_continue(world, [c])
    cheats.never_give_way(thief)
    world.heal()
    world.run(2)
    signs_twice(world, thief, kept)
    thief.crash()
    assert c.status.cheats
    victim.restart()
    is_asked(world, victim)
    victim.rewind()
    world.until(lambda: c.status.rewind_request)
    c.rejoin()
    world.until(lambda: holder(c, 0) == victim.key and victim.chain.head == c.chain.head)
    assert victim.is_signer and plays_on(world, [victim, c], rounds=4)


def test_a_giver_who_crashes_with_a_signed_roll_loses_no_second_seat(world):
    pair, other = world.seat(["AE", "B"], pace=30)
    other.node.sit(1)
    world.run(1)
    pair.node.give(1)
    pair.play(Roll(), 0)
    pair.crash(quietly=True)
    world.run(5)
    pair.restart()
    world.run(10)
    assert holder(pair, 0) == holder(other, 0) == pair.key and plays_on(world, [pair, other], rounds=4)


# S4: a result says who played.


def test_a_result_names_a_guest_who_had_the_seat_for_a_while(world):
    a, b = world.seat("AB", pace=30)
    spare = to_spare(world, "Q", 0, a, b)
    a.node.sit(0, "A")
    gets(world, a, 0, spare, b)
    audit = others_resign(world, [a, b], winner=0)
    assert audit.is_confirmed and story(a) == story(spare)
    assert story(a) == ["Q took over from A, at another computer.", "A took over from Q, at another computer."]


def test_a_result_names_everyone_whom_one_yes_dropped(world):
    a, b, c, d = world.seat("ABCD", pace=30)
    a.crash()
    c.crash()
    dies(world, d)
    spare = to_spare(world, "A", 0, b)
    for laptop in c, d:
        laptop.restart()
        comes_back(world, laptop)
    others_resign(world, [b, c, d], winner=0)
    [line] = story(spare)
    assert "has not confirmed" in line and "The computer of C and D was absent" in line


def test_a_name_that_differs_only_in_case_and_accent_stays_a_claim(world):
    victim, cheat = world.seat("AB", bots=["buyer"], pace=30)
    dies(world, victim)
    cheat.node.sit(0, "Q")
    gets(world, cheat, 0)
    cheat.node.sit(2, "á")
    gets(world, cheat, 2)
    others_resign(world, [cheat], winner=2)
    assert ["not confirmed" in line for line in story(cheat)] == [True, True]


def test_rewind_from_the_old_laptop_clears_no_claim_when_it_is_refused(world):
    old, other = world.seat("AB", pace=30)
    dies(world, old)
    moves_to(world, other, 0)
    old.restart()
    is_asked(world, old)
    old.rewind()
    world.until(lambda: other.status.rewind_request)
    others_resign(world, [other], winner=0)
    world.run(10)
    audit = audited(record_of(other))
    assert not audit.is_confirmed and "has not confirmed" in story(other)[0]


def test_an_old_laptop_that_gives_and_dies_at_once_is_confirmed_when_it_starts_again(world):
    old, other = world.seat("AB", pace=30)
    dies(world, old)
    spare = to_spare(world, "A", 0, other)
    old.restart()
    is_asked(world, old)
    world.block([old], [spare, other])
    old.node.give(0)
    old.crash(quietly=True)
    assert not others_resign(world, [other], winner=0).is_confirmed
    world.heal()
    old.restart()
    world.run(10)
    assert all(audited(record_of(each)).is_confirmed for each in (old, spare, other))


def swap_two_squares(draft):
    squares = draft["squares"]
    squares[2], squares[4] = squares[4], squares[2]


def move_a_card(draft):
    one, other = draft["decks"][:2]
    taken = {card["id"] for card in other["cards"]}
    card = next(card for card in one["cards"] if card["id"] not in taken)
    one["cards"].remove(card)
    other["cards"].append(card)


def turn_a_fine_into_a_prize(draft):
    next(card for card in draft["decks"][0]["cards"] if card["effect"] == "pay")["effect"] = "collect"


def name_another_base(draft):
    draft["base"] = "millionaer"


@pytest.mark.parametrize("change", [swap_two_squares, move_a_card, turn_a_fine_into_a_prize, name_another_base])
def test_a_change_that_alters_no_number_is_named_in_a_result(change):
    draft = msgspec.json.decode(msgspec.json.encode(load_rules("classic")))
    change(draft)
    lines = circumstances([], [], Setup(read_rules(draft)), ["A", "B"], in_full=True)
    assert [line for line in lines if line.startswith("Changed rule.") and "Other colours" not in line]
