"""Hand-overs (S2 to S4): what results say of long chains of them, odd frames, and mishaps on the way."""

import random

import pytest
from msgspec.structs import replace

from p2pgame.cli.commands.results import game_line, standings_lines
from p2pgame.client.result import doubts
from p2pgame.engine import Resign
from p2pgame.errors import TableError
from p2pgame.node.frames import JoinRequest, StatusFrame
from p2pgame.node.notices import RequestEnd
from p2pgame.node.playing.seat_wishes import Wish
from p2pgame.store.results import _result
from p2pgame_protocol.notes import SeatWanted
from p2pgame_protocol.wire import pack
from tests.client.harness import Screen, Table
from tests.cluster import cheats
from tests.cluster.moments import all_continue, audited, is_asked, plays_on, record_of, roll
from tests.cluster.world import World
from tests.node.seats import all_agree, dies, goes_out, holder, others_resign, signs_twice, spare_asks
from tests.node.test_names_over_time import gets, sends_answers, settle, story, to_spare
from tests.node.test_thieves_and_results import verify


def result_of(laptop):
    audit = audited(record_of(laptop))
    return _result(audit.genesis, audit.history, 0, shows_cheating=audit.shows_cheating)


def takes(world, cheat, seat, name):
    """A cheat who signs alone takes a seat under any name."""
    cheats.carry_hand_over(cheat, cheats.signed_hand_over(cheat, cheat.chain, seat, name))
    world.run(1.5)
    assert holder(cheat, seat) == cheat.key


def alone(world, cheat, *others):
    for other in others:
        other.crash(quietly=True)
    cheats.walk_off(cheat, world.rng)
    world.run(5)


# S4: what a result says.


@pytest.mark.parametrize("names", [("A", "Ida"), ("Ida", "E")])
def test_a_child_whose_seat_was_taken_is_not_said_to_have_changed_computers(world, names):
    victims, cheat = world.seat(["AE", "B"], pace=30)
    alone(world, cheat, victims)
    for seat, name in enumerate(names):
        takes(world, cheat, seat, name)
    others_resign(world, [cheat], winner=2)
    assert "cannot be relied on" in verify(cheat)[-1], [*verify(cheat), game_line(result_of(cheat))]


def test_both_steps_of_a_theft_through_a_second_key_are_named(world):
    victim, cheat = world.seat("AB", pace=30)
    alone(world, cheat, victim)
    twin = to_spare(world, "A", 0, cheat)
    cheat.node.sit(0, "Ida")
    gets(world, cheat, 0, twin)
    others_resign(world, [cheat], winner=1)
    assert "A" in cheat.history.unconfirmed() and "not confirmed" in story(cheat)[0]
    assert len(story(cheat)) == 2 and "Ida took over from A" in story(cheat)[1]


def test_a_seat_that_is_taken_in_one_step_cannot_be_relied_on(world):
    victim, cheat = world.seat("AB", pace=30)
    alone(world, cheat, victim)
    takes(world, cheat, 0, "Ida")
    others_resign(world, [cheat], winner=1)
    assert "cannot be relied on" in verify(cheat)[-1] and "A" in " ".join(doubts(cheat.status))


@pytest.mark.parametrize("seed", range(10))
def test_no_chain_of_thefts_clears_a_victim_or_blames_one(seed):
    world, rng = World(seed), random.Random(seed)
    a, c, cheat = world.seat("ACB", bots=["buyer"], pace=30)
    alone(world, cheat, a, c)
    twin = spare_asks(world, cheat, "T", wants_seat=False)
    world.run(2)
    pair = [cheat, twin]
    for _ in range(7):
        seat = rng.randrange(4)
        receiver = rng.choice([each for each in pair if holder(cheat, seat) != each.key])
        receiver.node.sit(seat, rng.choice(["A", "a", "C", "B", "A 2", "T"]))
        gets(world, receiver, seat, *[each for each in pair if each is not receiver])
    history, lines = cheat.history, story(cheat)
    assert len(lines) == 7 and story(twin) == lines
    assert {"A", "C"} <= set(history.unconfirmed())
    keys, lost = {0: (a.key, "a"), 1: (c.key, "c")}, set()
    for transfer, line in zip(history.transfers, lines, strict=True):
        assert {name.upper() for _, name in keys.values()} == set(transfer.absent)
        is_theft = transfer.seat in keys
        if is_theft:
            lost.add(keys.pop(transfer.seat)[1])
        if is_theft or transfer.name.lower() in lost:
            assert "not confirmed" in line, lines
    assert not {"a", "c"} & {name.lower() for name in history.names_to_blame([cheat.key, twin.key])}, lines


@pytest.mark.parametrize("name", ["{name}", "[bold]A[/]", "\u202e", "W" * 64, "\U0001f600" * 64])
def test_the_end_screen_tells_a_theft_under_an_odd_name(tmp_path, name):
    table = Table(tmp_path, pace=30)
    first, second = table.start()
    screen, world = Screen(first), table.world
    me, cheat = first.laptop, second.laptop
    seat, own = me.seat, cheat.seat
    cheats.walk_off(cheat, world.rng)
    cheats.carry_hand_over(cheat, cheats.signed_hand_over(cheat, cheat.chain, seat, name))
    cheat.play(Resign(), own)
    is_asked(world, me)
    assert "took over" in screen.text and holder(me, seat) == me.key
    me.node.give(seat)
    world.run(8)
    assert "took over" in screen.text and "took over" in story(me)[0]


def test_a_stolen_seats_loss_is_listed_under_its_player_and_the_win_is_unconfirmed(world):
    victim, cheat = world.seat("AB", pace=30)
    alone(world, cheat, victim)
    takes(world, cheat, 0, "b")
    others_resign(world, [cheat], winner=0)
    lines = standings_lines([result_of(cheat)])
    assert "not confirmed" in lines[1] and any("A: won 0 of 1" in line for line in lines)


def test_a_changed_rule_is_not_pushed_out_by_hand_overs(world):
    a, b = world.seat(["AE", "B"], "start_cash=900", pace=30)
    for receiver, giver in [(b, a), (a, b)] * 3:
        receiver.node.sit(1)
        gets(world, receiver, 1, giver)
    assert others_resign(world, [a, b], winner=0).is_confirmed
    assert len(story(a)) == 7 and "900" in story(a)[-1]


def test_a_lender_is_asked_by_name_about_an_ending_from_the_time_of_the_loan(world):
    victim, cheat = world.seat("AB", pace=30)
    twin = to_spare(world, "B", 1, cheat, victim)
    twin.node.sit(0)
    gets(world, twin, 0, victim)
    height = cheat.chain.height
    victim.node.sit(0)
    gets(world, victim, 0, twin)
    plays_on(world, [victim, twin], rounds=4)
    twin.crash()
    dies(world, victim)
    cheat.is_honest = False
    cheats.drop_at(cheat, height, (cheat.key,))
    takes(world, cheat, 0, "A")
    others_resign(world, [cheat], winner=1)
    assert cheat.chain.is_over and "A played on at the computer of B" in story(cheat)[1]
    victim.restart()
    world.until(lambda: victim.split)
    assert holder(victim, 0) == victim.key and [each.seat for each in victim.split.seats_to_decide] == [0]


def test_an_honest_end_screen_does_not_say_that_a_child_who_was_replaced_has_moved(world):
    dead, other = world.seat(["AE", "B"], pace=30)
    dies(world, dead)
    first = to_spare(world, "A", 0, other)
    second = to_spare(world, "Ida", 1, other, first)
    others_resign(world, [other, first, second], winner=2)
    assert not [line for line in doubts(other.status) if "E used before" in line]


# S3: nobody loses a seat without accepting it.


def test_a_seat_that_came_back_is_not_lost_to_a_fork_from_between(world):
    victim, cheat = world.seat(["AE", "B"], pace=30)
    cheat.node.sit(1)
    gets(world, cheat, 1, victim)
    height = cheat.chain.height
    victim.node.sit(1)
    gets(world, victim, 1, cheat)
    cheat.is_honest = False
    cheats.never_give_way(cheat)
    cheats.drop_at(cheat, height, (cheat.key,))
    world.until(lambda: victim.split)
    world.run(12)
    with pytest.raises(TableError):
        victim.rejoin()
    assert victim.status.own_seats == (0, 1)


def test_a_give_does_not_outlive_its_asker_going_quiet_for_a_minute(world):
    victim, cheat = world.seat("AB", pace=30)
    old = [SeatWanted(cheats.signed_hand_over(cheat, cheat.chain, 0, "A"), False)]
    plays_on(world, [victim, cheat], rounds=3)
    cheats.send_wishes(cheat, old, [victim])
    world.run(1)
    victim.node.give(0)
    world.run(70)
    cheats.carry_hand_over(cheat, cheats.signed_hand_over(cheat, cheat.chain, 0, "A"))
    world.run(4)
    assert holder(victim, 0) == victim.key and plays_on(world, [victim, cheat], rounds=3)


def test_an_offered_seat_is_not_carried_without_give(world):
    victim, cheat = world.seat("AB", pace=30)
    victim.do(lambda playing: playing.peers.offered.add(0))
    cheat.node.sit(0)
    world.run(2)
    cheats.carry_hand_over(cheat, cheats.signed_hand_over(cheat, cheat.chain, 0, "A"))
    world.run(4)
    assert holder(victim, 0) == victim.key


def test_an_autoplayer_does_not_give_its_seat_to_two_who_agree(world):
    victim, cheat, other = world.seat("ABC", pace=30)
    victim.set_options(autoplay="buyer")
    cheat.node.sit(0)
    world.run(1)
    all_agree(world, other)
    for laptop in cheat, other:
        cheats.carry_hand_over(laptop, cheats.signed_hand_over(cheat, cheat.chain, 0, "A"))
    world.run(4)
    assert holder(victim, 0) == victim.key


# S2: carrying on, and nobody is trapped.


@pytest.mark.parametrize(("names", "seat"), [((), 0), ((), None), (("A",) * 8, None), (("",), 0), (("A",), -1)])
def test_an_odd_knock_keeps_no_spare_out(world, names, seat):
    dead, other = world.seat("AB", pace=30)
    dies(world, dead)
    pest = world.add("P")
    pest.is_honest = False
    world.block([pest], [other])
    world.visit(pest, other, wants_seat=False)
    world.carry(pest, other, pack(JoinRequest(names, wants_seat=True, seat=seat)))
    world.run(1)
    pest.crash()
    assert plays_on(world, [to_spare(world, "A", 0, other), other], rounds=3)


@pytest.mark.parametrize("lie", [{"is_reading": True}, {"offered": (0, 1, 7)}, {"signers": ()}])
def test_a_givers_false_status_does_not_stop_the_next_spare(world, lie):
    cheat, other = world.seat("AB", pace=30)
    first = to_spare(world, "A", 0, cheat, other)
    cheats.rewrite(cheat, lambda frame: [replace(frame, **lie) if isinstance(frame, StatusFrame) else frame])
    dies(world, first)
    assert plays_on(world, [to_spare(world, "A", 0, other), other], rounds=3)


def test_a_signer_who_said_yes_and_signs_nothing_can_be_gone_past(world):
    dead, b, cheat = world.seat("ABC", pace=30)
    dies(world, dead)
    spare = spare_asks(world, b, "A")
    cheats.sign_nothing(cheat)
    all_agree(world, b, cheat)
    for _ in range(3):
        world.run(25)
        if cheat.key in b.chain.seating.signers:
            b.go_on()
    world.run(5)
    assert cheat.key not in b.chain.seating.signers
    cheat.crash()
    world.run(5)
    if not spare.status.asking_for and holder(b, 0) != spare.key:
        spare.node.sit(0)
    assert gets(world, spare, 0, b)


def test_a_dropped_players_no_does_not_end_a_request(world):
    dead, b, cheat = world.seat("ABC", pace=30)
    dead.crash()
    world.block([cheat], [b])
    world.run(5)
    all_continue(world, [b])
    cheats.never_give_way(cheat)
    world.heal()
    spare = world.add("S")
    ended = [(Wish(spare.key, 0, "A").id, RequestEnd.REFUSED)]
    cheat.on_tick = lambda _: sends_answers(cheat, [b, spare], ended=ended)
    world.visit(spare, b, names=["A"])
    assert gets(world, spare, 0, b)


def test_a_convicted_giver_with_a_second_seat_does_not_cost_the_spare_its_own(world):
    cheat, other = world.seat(["AE", "B"], pace=30)
    spare = to_spare(world, "A", 0, cheat, other)
    plays_on(world, [spare, cheat, other], rounds=3)
    signs_twice(world, cheat)
    dies(world, spare)
    assert cheat.key in other.chain.seating.closed
    assert to_spare(world, "A", 0, other) and len(story(other)) == 2


@pytest.mark.parametrize("fuse", [1, 3, 6, 10, 15])
def test_a_survivor_who_is_out_crashes_while_seating_a_spare_in_a_throw(world, fuse):
    a, b, out = world.seat("ABC", pace=30)
    goes_out(world, out)
    cheats.never_reveal(b)
    roll(world, a)
    a.crash()
    dies(world, b)
    spare = spare_asks(world, out, "A")
    out.fuse = fuse
    [question] = out.status.seat_questions
    out.call(lambda: out.node.answer_seat_request(question.id, agrees=True))
    world.until(lambda: not out.node)
    world.run(2)
    out.restart()
    world.run(6)
    if spare.status and not (spare.status.asking_for or spare.status.own_seats):
        spare.node.sit(0)
    gets(world, spare, 0, out)
    assert "B" in story(out)[0] and "not confirmed" in story(out)[0]


def test_three_old_laptops_of_one_player_all_come_back_and_confirm(world):
    first, other = world.seat("AB", pace=30)
    olds = [first]
    for _ in range(3):
        dies(world, olds[-1])
        olds.append(to_spare(world, "A", 0, other))
    for old in olds[:-1]:
        old.restart()
    settle(world, [other, *olds], wants_seats=False)
    assert others_resign(world, [other, olds[-1]], winner=0).is_confirmed
    assert not any("not confirmed" in line for line in story(other))
