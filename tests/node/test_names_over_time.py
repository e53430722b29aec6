"""Names that several keys have had, and hand-overs amid mishaps (S2 to S4)."""

import random
from contextlib import suppress

import msgspec
import pytest
from msgspec.structs import replace

from p2pgame.cli.commands.results import _game_lines
from p2pgame.cli.commands.verify import _report
from p2pgame.client.result import circumstances, how_it_was_played
from p2pgame.data import load_rules
from p2pgame.engine import BadRules, Decline, Refused, Resign, read_rules
from p2pgame.errors import TableError
from p2pgame.node.frames import AcceptanceFrame, NoteFrame, StatusFrame
from p2pgame.node.notices import BadPeer, RequestEnd, SeatRequestEnded, Split, TurnedAway
from p2pgame.node.playing.seat_wishes import Wish
from p2pgame.record.setup import Setup
from p2pgame.store.results import _result
from p2pgame.text.wording.absence import summary_lines
from p2pgame_protocol.acceptance import Acceptance
from p2pgame_protocol.notes import SeatWanted
from p2pgame_protocol.wire import pack
from tests.cluster import cheats
from tests.cluster.moments import all_continue, audited, comes_back, is_asked, plays, plays_on, record_of, roll
from tests.cluster.recovery import describe
from tests.cluster.world import World
from tests.node.seats import (
    all_agree,
    dies,
    goes_out,
    holder,
    moves_to,
    others_resign,
    says_yes,
    signs_twice,
    spare_asks,
)


def agrees(laptop):
    if laptop.status:
        says_yes(laptop)
    if laptop.status:
        for applicant in laptop.node.status.applicants[:1]:
            laptop.call(laptop.node.admit, applicant.key)


def gets(world, receiver, seat, *agreeing, seconds=30):
    """The players agree to whatever they are asked about a seat, until all see it at the receiver."""
    table = receiver, *agreeing
    for _ in range(2 * seconds):
        if receiver.status and all(holder(each, seat) == receiver.key for each in table):
            world.run(1)
            return True
        for laptop in table:
            agrees(laptop)
        world.run(0.5)
    told = receiver.told((TurnedAway, SeatRequestEnded))
    pytest.fail(f"{receiver} did not get seat {seat}: {list(map(describe, table))}, {told}")


def to_spare(world, name, seat, *table):
    spare = spare_asks(world, table[0], name, seat=seat)
    gets(world, spare, seat, *table)
    return spare


def story(laptop):
    """Returns the lines about hand-overs, on which the end screen, `results` and `verify` must agree."""
    audit = audited(record_of(laptop))
    lines = how_it_was_played(laptop.history, laptop.genesis.setup)
    listed = _game_lines([_result(audit.genesis, audit.history, 0, shows_cheating=audit.shows_cheating)])
    assert [line.strip() for line in listed[2:]] == lines
    assert all(line in list(_report(audit)) for line in lines)
    return lines


def sends_answers(laptop, to, agreed=(), ended=()):
    laptop.is_honest = False
    note = laptop.playing._notes.seat_answers(agreed, ended, laptop.chain.height)
    for other in to:
        laptop.world.carry(laptop, other, pack(NoteFrame(note.raw)))


# S2: carrying on elsewhere.


def test_a_spare_that_is_switched_off_before_its_round_finds_its_seat_when_it_starts(world):
    dead, b, c = world.seat("ABC")
    dies(world, dead)
    all_continue(world, [b, c])
    spare = spare_asks(world, b, "A")
    all_agree(world, b)
    spare.crash(quietly=True)
    all_agree(world, c)
    assert holder(b, 0) == spare.key
    all_continue(world, [b, c])
    plays_on(world, [b, c], rounds=4)
    spare.restart()
    assert comes_back(world, spare) and plays_on(world, [spare, b, c], rounds=4)


def test_an_old_laptop_whose_sit_nobody_is_left_to_answer_can_give_and_then_take_the_seat(world):
    old, other = world.seat("AB", pace=30)
    dies(world, old)
    moves_to(world, other, 0)
    old.restart()
    is_asked(world, old)
    old.node.sit(0)
    dies(world, other)
    world.until(lambda: not old.status.asking_for, seconds=130)
    old.node.give(0)
    world.run(5)
    for seat in 0, 1:
        old.node.sit(seat)
        gets(world, old, seat)
    assert plays_on(world, [old], rounds=4)


def test_a_spare_whose_lid_closes_for_three_minutes_while_it_asks(world):
    dead, other = world.seat("AB")
    dies(world, dead)
    all_continue(world, [other])
    spare = spare_asks(world, other, "A", wants_seat=False)
    world.until(lambda: spare.status)
    world.run(2)
    spare.node.sit(0)
    world.run(1)
    world.block([spare], [other])
    world.run(180)
    world.heal()
    world.run(3)
    assert not spare.status.asking_for and not other.status.seat_questions
    spare.node.sit(0)
    assert gets(world, spare, 0, other)


def test_the_giver_and_the_receiver_are_all_that_is_left_and_only_the_giver_has_the_round(world):
    giver, other = world.seat("AB")
    spare = spare_asks(world, other, "A")
    all_agree(world, other)
    world.block([spare], [giver, other])
    all_agree(world, giver)
    assert holder(giver, 0) == spare.key
    dies(world, other)
    world.heal()
    world.until(lambda: spare.is_signer or spare.status.is_asked)
    if spare.status.is_asked:
        spare.rejoin()
    world.run(6)
    giver.node.sit(1)
    assert gets(world, giver, 1, spare) and plays_on(world, [spare, giver], rounds=4)


def test_the_survivor_is_out_and_its_last_round_is_older_than_the_spares(world):
    a, b, out = world.seat("ABC")
    watcher = spare_asks(world, a, "W", wants_seat=False)
    goes_out(world, out)
    out.crash()
    second = to_spare(world, "B", 1, a, b)
    plays_on(world, [a, second], rounds=6)
    for laptop in a, b, second:
        laptop.crash(quietly=True)
    world.run(5)
    out.restart()
    world.run(10)
    watcher.node.sit(0, "A")
    assert gets(world, watcher, 0, out)
    out.node.sit(1)
    assert gets(world, out, 1, watcher) and plays_on(world, [watcher, out], rounds=4)


def test_two_who_are_out_and_cannot_see_each_other_each_seat_a_spare_and_then_meet(world):
    a, b, c, d = world.seat("ABCD", pace=30)
    goes_out(world, c)
    goes_out(world, d)
    world.block([c], [d])
    a.crash()
    dies(world, b)
    spares = [world.add("X"), world.add("Y")]
    world.block([c, spares[0]], [d, spares[1]])
    for seat, (spare, host) in enumerate(zip(spares, (c, d), strict=True)):
        world.visit(spare, host, names=["AB"[seat]])
        gets(world, spare, seat, host)
    world.heal()
    table = [*spares, c, d]
    settle(world, table, wants_seats=True)
    assert [holder(c, seat) for seat in (0, 1)] == [each.key for each in spares]
    assert plays_on(world, spares, rounds=4)


def test_the_two_children_of_an_old_laptop_are_at_two_spares_and_both_come_home(world):
    old, other = world.seat(["AE", "B"], pace=30)
    dies(world, old)
    first = to_spare(world, "A", 0, other)
    second = to_spare(world, "E", 1, other, first)
    old.restart()
    is_asked(world, old)
    settle(world, [old, other, first, second], wants_seats=True)
    assert old.status.own_seats == (0, 1) and others_resign(world, [old, other], winner=0).is_confirmed


def test_an_old_laptop_wants_two_seats_back_from_two_spares_of_which_one_is_dead(world):
    old, other = world.seat(["AE", "B"], pace=30)
    dies(world, old)
    first = to_spare(world, "A", 0, other)
    second = to_spare(world, "E", 1, other, first)
    dies(world, second)
    old.restart()
    is_asked(world, old)
    settle(world, [old, other, first], wants_seats=True)
    assert old.status.own_seats == (0, 1) and plays_on(world, [old, other], rounds=4)


def test_two_old_laptops_ask_for_their_seats_at_the_same_moment_from_one_spare(world):
    a, b, c = world.seat("ABC", pace=30)
    a.crash()
    dies(world, b)
    spare = world.add("AB")
    world.visit(spare, c)
    gets(world, spare, 0, c)
    gets(world, spare, 1, c)
    dies(world, c)
    a.restart()
    b.restart()
    is_asked(world, a)
    is_asked(world, b)
    settle(world, [a, b, spare], wants_seats=True)
    assert (holder(spare, 0), holder(spare, 1)) == (a.key, b.key)


def test_a_spare_is_seated_while_the_survivors_own_node_plays_for_them(world):
    dead, other = world.seat("AB", bots=["buyer"], pace=1)
    other.node.go_away(1)
    world.run(1)
    dies(world, dead)
    spare = to_spare(world, "A", 0, other)
    assert plays_on(world, [spare, other], rounds=8)


def test_a_party_takes_two_bots_seats_at_an_open_table_that_plays_fast_over_slow_links(world):
    a, b = world.seat("AB", bots=["buyer", "buyer"])
    for laptop in a, b:
        laptop.set_options(autoplay="buyer", pace=0.2)
    world.delay = 0.25
    party = world.add("XY")
    world.visit(party, a)
    world.until(lambda: party.status and len(party.status.own_seats) == 2, seconds=90)


def test_a_seat_goes_away_and_comes_back_within_one_auction(world):
    a, b = world.seat("AB")
    roll(world, a)
    plays(world, a, Decline())
    spare = to_spare(world, "A", 0, a, b)
    a.node.sit(0)
    gets(world, a, 0, spare, b)
    assert a.game.auction and plays_on(world, [a, b], rounds=8)


def test_a_survivor_whose_continue_was_not_agreed_to_still_seats_a_spare_with_the_other(world):
    dead, b, c = world.seat("ABC")
    dies(world, dead)
    b.go_on()
    world.run(25)
    spare = to_spare(world, "A", 0, b, c)
    assert c.is_signer and plays_on(world, [spare, b, c], rounds=4)


def test_the_only_player_in_reach_of_a_spare_dies_after_its_yes(world):
    dead, b, c = world.seat("ABC")
    dies(world, dead)
    spare = world.add("S")
    world.block([spare], [c])
    world.visit(spare, b, names=["A"])
    world.run(1.5)
    all_agree(world, b)
    dies(world, b)
    world.heal()
    assert gets(world, spare, 0, c)


def test_a_spare_is_seated_while_the_table_has_agreed_to_a_rewind_that_never_comes(world):
    a, b, c, d = world.seat("ABCD", pace=30)
    dies(world, d)
    all_continue(world, [a, b, c])
    roll(world, a)
    dies(world, a)
    d.restart()
    is_asked(world, d)
    d.rewind()
    world.until(lambda: b.status.rewind_request and c.status.rewind_request)
    b.rejoin()
    c.rejoin()
    spare = spare_asks(world, b, "A")
    d.rejoin()
    for laptop in b, c, d:
        laptop.on_tick = lambda each: answers(each, wants_seats=True)
    world.run(20)
    if not spare.status.asking_for and holder(spare, 0) != spare.key:
        spare.node.sit(0)
    assert gets(world, spare, 0, b, c, d)


def test_a_keyboard_takes_a_seat_while_the_third_player_is_dropped_by_stand_in_after(world):
    a, b, c, d = world.seat("ABCD", stand_in_after=10, pace=30)
    dies(world, d)
    b.node.sit(0)
    world.run(1)
    all_agree(world, a, c)
    assert gets(world, b, 0, a, c) and d.key not in b.chain.seating.signers


def test_a_spectator_that_takes_back_its_wish_as_the_survivor_drops_the_dead_laptop(world):
    dead, out, b = world.seat("ACB", pace=30)
    watcher = spare_asks(world, b, "W", wants_seat=False)
    goes_out(world, out)
    b.crash()
    dies(world, dead)
    watcher.node.sit(0)
    world.run(1)
    says_yes(out)
    watcher.node.stop_asking()
    world.run(8)
    if watcher.status.is_asked:
        watcher.rejoin()
    else:
        watcher.node.sit(0)
    assert gets(world, watcher, 0, out)


# S3: nobody loses a seat without accepting it.


def test_a_yes_in_the_holders_name_from_another_key_gives_nothing(world):
    victim, cheat, c = world.seat("ABC")
    cheat.node.sit(0)
    world.run(1)
    all_agree(world, c)
    wish = Wish(cheat.key, 0, "A")
    note = replace(cheat.playing._notes.seat_answers([wish.id], [], cheat.chain.height).body, signer=victim.key)
    for other in victim, c:
        world.carry(cheat, other, pack(NoteFrame(cheat.identity.seal("note", note).raw)))
    cheats.carry_hand_over(cheat, cheats.signed_hand_over(cheat, cheat.chain, 0, "A"))
    world.run(10)
    assert holder(victim, 0) == holder(c, 0) == victim.key


def test_give_to_one_of_two_wishes_by_one_key_is_for_that_name_only(world):
    victim, cheat = world.seat("AB")
    raws = [cheats.signed_hand_over(cheat, cheat.chain, 0, name) for name in ("A", "Q")]
    cheats.send_wishes(cheat, [SeatWanted(raw, False) for raw in raws], [victim])
    world.run(0.5)
    with pytest.raises(TableError):
        victim.node.give(0)
    victim.node.give(0, next(each.id for each in victim.status.seat_questions if each.name == "A"))
    cheats.carry_hand_over(cheat, raws[1])
    world.run(3)
    assert holder(victim, 0) == victim.key


def test_a_status_that_offers_anothers_seat_lists_nothing(world):
    victim, cheat, c = world.seat("ABC")
    cheats.rewrite(cheat, lambda frame: [replace(frame, offered=(0, 7)) if isinstance(frame, StatusFrame) else frame])
    world.run(3)
    assert not c.status.offered_seats and not victim.status.offered_seats
    assert {str(each.use) for each in c.node.table_info().seats} == {"played"}


def test_an_asker_who_says_that_its_request_was_granted_gets_nothing(world):
    victim, cheat = world.seat("AB")
    cheat.node.sit(0)
    world.run(1)
    wish = Wish(cheat.key, 0, "A")
    sends_answers(cheat, [victim], [wish.id], [(wish.id, RequestEnd.TAKEN)])
    world.run(10)
    assert holder(victim, 0) == victim.key


def test_a_seat_that_is_stolen_while_its_player_has_left_is_asked_about_by_name(world):
    victim, cheat, c = world.seat("ABC", pace=30)
    victim.leave()
    world.run(3)
    victim.crash()
    dies(world, c)
    cheats.take_their_seat(cheat, world.rng, seat=0)
    victim.restart()
    assert [each.seat for each in is_asked(world, victim).seats_to_decide] == [0]
    with pytest.raises(TableError):
        victim.rejoin()


def test_a_second_seat_of_one_who_was_out_is_stolen_and_comes_back_as_the_same_person(world):
    victim, cheat = world.seat("AB", bots=["buyer"], pace=30)
    goes_out(world, victim)
    victim.node.sit()
    gets(world, victim, 2, cheat)
    cheats.take_their_seat(cheat, world.rng, seat=2)
    assert [each.seat for each in is_asked(world, victim).seats_to_decide] == [2]
    victim.node.sit(2)
    gets(world, victim, 2, cheat)
    assert victim.history.people == ["A", "B", "A"] and not victim.history.claims()


def test_a_seat_that_was_swapped_in_is_not_lost_by_rejoin_to_a_fork_from_before_the_swap(world):
    a, b, cheat = world.seat("ABC", pace=30)
    height = a.chain.height
    a.node.sit(1)
    gets(world, a, 1, b, cheat)
    b.node.sit(0)
    gets(world, b, 0, a, cheat)
    dies(world, b)
    cheat.is_honest = False
    cheats.never_give_way(cheat)
    cheats.drop_at(cheat, height, (cheat.key,))
    world.until(lambda: a.split)
    with pytest.raises(TableError):
        a.rejoin()
    assert holder(a, 1) == a.key


def test_a_wish_under_a_summary_is_not_signed_for_the_thiefs_next_fork(world):
    victim, cheat = world.seat("AB", pace=30)
    height = cheat.chain.height
    cheats.take_their_seat(cheat, world.rng, seat=0)
    is_asked(world, victim)
    cheats.never_give_way(cheat)
    victim.node.sit(0)
    world.run(1)
    cheats.switch_fork(cheat, height + 1)
    cheats.carry_hand_over(cheat, cheats.signed_hand_over(cheat, cheat.chain, 0, "Q"))
    cheat.on_tick = says_yes
    world.run(20)
    assert not victim.history.transfers and cheat.history.claims()


def test_sit_does_not_accept_a_round_that_seats_an_accomplice_just_before_the_seat_comes_back(world):
    victim, cheat = world.seat("AB", bots=["buyer"], pace=30)
    cheats.take_their_seat(cheat, world.rng, seat=0)
    is_asked(world, victim)
    victim.node.sit(0)
    world.run(1)
    cheats.carry_hand_over(cheat, cheats.signed_hand_over(cheat, cheat.chain, 2, "Z"))
    cheat.on_tick = says_yes
    world.run(10)
    assert holder(cheat, 0) == victim.key and not victim.history.transfers
    assert len(victim.split.summary.transfers) == 3


def test_stop_asking_under_a_summary_accepts_nothing_when_the_seat_comes_anyway(world):
    victim, cheat = world.seat("AB", pace=30)
    cheats.take_their_seat(cheat, world.rng, seat=0)
    is_asked(world, victim)
    victim.node.sit(0)
    world.run(1)
    [request] = cheat.playing.hand_overs._requests.values()
    victim.node.stop_asking()
    world.run(1)
    cheats.carry_hand_over(cheat, request.signed.raw)
    world.run(10)
    assert holder(cheat, 0) == victim.key and not victim.history.transfers and cheat.history.claims()


def test_a_gift_that_waits_is_not_made_after_the_holder_was_dropped_and_let_back(world):
    a, b, c = world.seat("ABC", pace=30)
    b.node.sit(0)
    world.run(1)
    a.node.give(0)
    world.run(0.5)
    world.block([a], [b, c])
    all_continue(world, [b, c])
    world.heal()
    comes_back(world, a)
    world.run(3)
    for question in c.status.seat_questions:
        c.node.answer_seat_request(question.id, agrees=False)
    world.run(10)
    assert holder(a, 0) == holder(b, 0) == a.key


# S4: a result says who played.


def test_an_acceptance_of_the_head_just_before_a_theft_clears_no_claim(world):
    victim, cheat = world.seat("AB", pace=30)
    world.block([victim], [cheat])
    cheats.take_their_seat(cheat, world.rng, seat=0)
    [theft] = cheat.history.transfers
    body = Acceptance(victim.key, cheat.chain.game, theft.round, cheat.chain.heads[theft.round])
    cheat.call(cheat.node.connected, victim.key, "0000", cheat.playing._context.links[victim.key].address)
    cheat.node.received(victim.key, [pack(AcceptanceFrame(victim.identity.seal("acceptance", body).raw))])
    assert "has not confirmed" in story(cheat)[0]


def test_a_result_names_one_who_is_absent_in_their_second_seat(world):
    a, b, c = world.seat("ABC", bots=["buyer"], pace=30)
    goes_out(world, c)
    c.node.sit()
    gets(world, c, 3, a, b)
    dies(world, c)
    all_continue(world, [a, b])
    moves_to(world, b, 0, a)
    others_resign(world, [b], winner=3)
    assert "C" in story(b)[1].partition("The computer of")[2]


def test_a_result_tells_a_bots_seat_that_is_taken_under_the_bots_own_name(world):
    a, b = world.seat("AB", bots=["buyer"], pace=30)
    bot = a.history.names[2]
    b.node.sit(2, bot)
    gets(world, b, 2, a)
    others_resign(world, [a, b], winner=2)
    assert story(a) == story(b) == [f"{bot} took over from the bot {bot}, at the computer of B."]


def test_a_claim_is_cleared_for_the_child_whose_loss_was_accepted_and_not_for_a_later_theft(world):
    victim, cheat = world.seat(["AE", "B"], pace=30)
    cheats.take_their_seat(cheat, world.rng, seat=0)
    is_asked(world, victim)
    cheats.carry_hand_over(cheat, cheats.signed_hand_over(cheat, cheat.chain, 1, "E"))
    victim.node.give(0)
    world.run(3)
    assert ["not confirmed" in line for line in story(cheat)] == [False, True]
    assert [each.seat for each in is_asked(world, victim).seats_to_decide] == [1]


def test_a_proof_does_not_plainly_name_a_newcomer_whose_name_the_cheat_once_made_up(world):
    """The cheat never had N's seat. It only called a seat of its own so for a while, before N came."""
    a, cheat = world.seat("AB", bots=["buyer", "buyer"], pace=30)
    cheat.node.sit(2, "N")
    gets(world, cheat, 2, a)
    a.node.sit(2, "Q")
    gets(world, a, 2, cheat)
    newcomer = to_spare(world, "N", 3, a, cheat)
    signs_twice(world, cheat)
    assert holder(a, 3) == newcomer.key and a.history.names[3] == "N"
    [proof] = audited(record_of(newcomer)).cheats
    assert "B" in proof.names
    assert "N" not in (*a.status.cheats, *proof.names), list(_report(audited(record_of(newcomer))))


def test_a_proof_does_not_plainly_name_a_second_seat_whose_numbered_name_the_cheat_took_first(world):
    """A goes out and takes a bot's seat, which is shown as "A 2". The cheat had used that name and shed it."""
    a, cheat, c = world.seat("ABC", bots=["buyer", "buyer"], pace=30)
    cheat.node.sit(3, "A 2")
    gets(world, cheat, 3, a, c)
    twin = to_spare(world, "T", 3, cheat, a, c)
    goes_out(world, a)
    a.node.sit(4)
    gets(world, a, 4, cheat, c, twin)
    assert a.history.names[4] == "A 2"
    signs_twice(world, cheat)
    assert "B" in c.status.cheats
    assert "A 2" not in c.status.cheats


def changed_drafts(base):
    """Yields the rules with one value changed, for every value that is not only a label."""
    original = msgspec.json.encode(load_rules(base))

    def leaves(value, path):
        if isinstance(value, dict | list):
            for key, each in value.items() if isinstance(value, dict) else enumerate(value):
                yield from leaves(each, (*path, key))
        elif isinstance(value, int):
            yield path, value

    for path, value in list(leaves(msgspec.json.decode(original), ()))[::3]:
        draft = place = msgspec.json.decode(original)
        for key in path[:-1]:
            place = place[key]
        place[path[-1]] = not value if isinstance(value, bool) else value * 2 or 2
        if path != ("revision",):
            yield path, draft


@pytest.mark.parametrize("base", ["classic", "millionaer"])
def test_one_changed_value_is_named_in_a_result(base):
    for path, draft in changed_drafts(base):
        with suppress(BadRules):
            assert circumstances([], [], Setup(read_rules(draft)), ["A", "B"]), path


@pytest.mark.parametrize("twice", ["card", "deck"])
def test_a_changed_card_does_not_hide_behind_a_standard_one_of_the_same_name(twice):
    draft = msgspec.json.decode(msgspec.json.encode(load_rules("classic")))
    deck = draft["decks"][0]
    hidden = {"effect": "collect", "id": deck["cards"][0]["id"], "amount": 5000}
    if twice == "card":
        deck["cards"].insert(0, hidden)
    else:
        draft["decks"].insert(0, {"name": deck["name"], "cards": [hidden]})
    with suppress(BadRules):
        assert circumstances([], [], Setup(read_rules(draft)), ["A", "B"])


# Honest players with shared keyboards and bots, who resign, leave and change their minds while things break.


def answers(laptop, *, wants_seats):
    """Answers what the screen asks. A lost seat is asked for again up to three times, if the player wants it."""
    status = laptop.status
    with suppress(TableError):
        if status.rewind_request:
            laptop.rejoin()
        elif status.split and (status.split.advised or status.split.was_declined):
            lost = [each for each in status.split.seats_to_decide if each.name not in status.asking_for]
            tries = laptop.__dict__.setdefault("tries", [])
            if not status.split.seats_to_decide:
                laptop.rejoin()
            elif lost and wants_seats and lost[0].can_sit and status.is_asked and tries.count(lost[0].seat) < 3:
                tries.append(lost[0].seat)
                laptop.node.sit(lost[0].seat, lost[0].name, status.split.id)
            elif lost:
                laptop.node.give(lost[0].seat, status.split.id)
        else:
            agrees(laptop)


def settle(world, table, *, wants_seats, seconds=200):
    """Everyone answers their screen, and goes on without whoever stays missing, until the table is whole."""
    waited = dict.fromkeys(table, 0)

    def is_whole(laptop):
        status = laptop.status
        is_calm = not (status.is_asked or status.asking_for or status.seats_agreed or status.waiting.missing)
        is_seated = laptop.is_signer or not status.can_come_back
        return is_calm and is_seated and laptop.chain.head == table[0].chain.head

    calm = 0
    for _ in range(seconds):
        for laptop in table:
            answers(laptop, wants_seats=wants_seats)
            waited[laptop] = waited[laptop] + 1 if laptop.status.waiting.missing else 0
            if waited[laptop] > 14 or (laptop.status.proposal and not laptop.status.is_asked):
                waited[laptop] = 0
                with suppress(TableError):
                    laptop.go_on()
        world.run(1)
        calm = calm + 1 if all(map(is_whole, table)) else 0
        if calm > 3 or any(each.chain.is_over for each in table):
            return
    pytest.fail(f"the table did not come together: {list(map(describe, table))}")


def mishap(world, rng, table):
    laptop = rng.choice(table)
    if not laptop.node:
        if laptop.disk:
            laptop.restart()
        return
    if not laptop.status:
        return
    status, node, seat = laptop.status, laptop.node, rng.randrange(5)
    choices = [
        lambda: node.sit(seat, rng.choice([None, None, "Q", "A"])),
        lambda: node.sit(seat),
        lambda: node.sit(None, rng.choice([None, "N"])),
        lambda: laptop.play_as("buyer"),
        lambda: laptop.crash(quietly=rng.random() < 0.5),
        lambda: world.heal() if world.blocked else world.block([laptop], rng.sample(table, 2)),
        lambda: laptop.play(Resign(), seat) if len(laptop.game.in_game()) > 3 else None,
        lambda: (laptop.leave(), world.run(1), laptop.crash()),
        node.stop_asking,
        laptop.go_on,
        laptop.go_on,
    ]
    if len(table) < 5:
        choices.append(lambda: table.append(spare_asks(world, laptop, rng.choice("AEBCN"))))
    for agreed in status.seats_agreed[:1]:
        choices.append(lambda agreed=agreed: node.answer_seat_request(agreed.id, agrees=False))
    if status.split:
        choices += 2 * [laptop.rewind, laptop.rejoin, laptop.rejoin]
        for lost in status.split.seats_to_decide:
            choices += 3 * [lambda seat=lost.seat: node.sit(seat), lambda seat=lost.seat: node.give(seat)]
    if status.rewind_request:
        choices += 8 * [laptop.rejoin]
    with suppress(TableError, Refused):
        rng.choice(choices)()


@pytest.mark.parametrize("seed", range(6))
def test_after_any_mishaps_those_who_are_left_seat_a_spare_and_tell_one_story(seed):
    world, rng = World(seed), random.Random(seed)
    table = world.seat(["AE", "B", "C"], bots=["buyer"], pace=30)
    world.delay = rng.choice([0.01, 0.01, 0.1])
    for _ in range(45):
        mishap(world, rng, table)
        for _ in range(rng.choice([1, 1, 3])):
            world.run(rng.choice([0.02, 0.3, 1, 2]))
            for laptop in table:
                if rng.random() < 0.7:
                    with suppress(TableError):
                        agrees(laptop)
    world.heal()
    staying = [rng.choice(table[:3])]  # Every fork knows a key of the charter.
    staying += [each for each in table if each.disk and each not in staying and rng.random() < 0.6]
    for laptop in table:
        if laptop.node and laptop not in staying:
            laptop.crash()
        elif laptop in staying and not laptop.node:
            laptop.restart()
    world.run(6)
    players = [each for each in staying if each.status.has_had_seat]
    settle(world, players, wants_seats=rng.random() < 0.7)
    players = [each for each in staying if each.status.has_had_seat]
    if any(each.chain.is_over for each in players):
        return
    seat = rng.choice(players[0].game.in_game())
    spare = to_spare(world, "Z", seat, *players)
    assert len({tuple(story(each)) for each in (spare, *players)}) == 1
    for laptop in table:
        assert not laptop.told(BadPeer)
        for split in laptop.told(Split):
            assert summary_lines(split, spare.game.rules)
