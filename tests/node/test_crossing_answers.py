"""Hand-overs as the people at the keyboards make them, on the simulated cluster (S2 to S4)."""

import pytest

from p2pgame.client.answers import Kind
from p2pgame.client.guard import READING_TIME
from p2pgame.client.result import doubts
from p2pgame.engine import Resign
from p2pgame.errors import TableError
from p2pgame.node.notices import TurnedAway
from p2pgame.text.i18n import use_language
from p2pgame_protocol.messages import Act
from p2pgame_protocol.replica import MAX_CONVICTIONS
from p2pgame_protocol.wire import MAX_SEATS
from tests.client.harness import Client, Screen, words
from tests.cluster import cheats
from tests.cluster.moments import all_continue, audited, comes_back, is_asked, plays, plays_on, record_of, roll
from tests.node.seats import all_agree, dies, goes_out, holder, moves_to, others_resign, signs_twice, spare_asks
from tests.node.test_names_over_time import gets, settle, story, to_spare
from tests.node.test_old_laptop import robbed_of_one_seat


@pytest.fixture
def keyboard(tmp_path):
    """Returns a function that puts a person's session on a running laptop."""
    use_language("en")
    return lambda laptop: Client(laptop, tmp_path / str(next(laptop.world.serials)))


def reads(client):
    client.world.run(READING_TIME + 1)


def finishes_line(client, line):
    client.session.take(line)
    client.world.run(3)
    assert client.session.error is None


def both_seats_have_moved(world):
    """All are honest. The laptop of E and A has been off, and both play at K's. It is on again, and is asked."""
    old, other = world.seat(["EA", "K"], pace=30, auto_claim=True)
    dies(world, old)
    for seat in 0, 1:
        moves_to(world, other, seat)
    plays_on(world, [other], rounds=4)
    old.restart()
    is_asked(world, old)
    return old, other


# S3: a line answers only the summary that was there when it was begun.


@pytest.mark.parametrize("line", ["sit E", "sit @1", "sit E as E", "sit E as Ida"])
def test_a_sit_that_was_begun_before_the_warning_does_not_accept_a_theft(world, keyboard, line):
    victim, cheat, kept = robbed_of_one_seat(world)
    client = keyboard(victim)
    assert not is_asked(world, victim).joins_first
    reads(client)
    client.session.note_typing(True)
    cheat.sign_action(requests=[kept])
    world.until(lambda: victim.split and victim.split.joins_first)
    finishes_line(client, line)
    assert audited(record_of(cheat)).history.claims(), "the theft is no longer a claim"
    assert holder(victim, 0) == victim.key


@pytest.mark.parametrize("line", ["sit A", "sit A as Ida"])
def test_a_sit_for_the_second_seat_does_not_accept_the_summary_that_the_first_brings(world, keyboard, line):
    old, other = both_seats_have_moved(world)
    client = keyboard(old)
    reads(client)
    client.type("sit E")
    client.session.note_typing(True)
    plays_on(world, [other], rounds=4)
    all_agree(world, other)
    assert old.split.joins_first and not old.history.transfers
    finishes_line(client, line)
    assert holder(old, 1) == old.key, "the seat is lost, and the dice of a summary that was not read are accepted"


def test_a_give_does_not_accept_a_summary_that_came_while_it_was_typed(world, keyboard):
    """Both seats are asked for. The holder gives one back, drops its player again, and throws dice out of sight."""
    victim, cheat = both_seats_have_moved(world)
    client = keyboard(victim)
    screen = Screen(client)
    reads(client)
    screen.type("sit E")
    reads(client)
    screen.type("sit A")
    first = victim.split.summary
    client.session.note_typing(True)
    wanted = [each.signed for each in cheat.playing.hand_overs._requests.values() if each.signed.body.seat == 0]
    cheats.never_give_way(cheat)
    cheats.keep_the_door_shut(cheat)
    cheats.carry_hand_over(cheat, wanted[0].raw)
    cheats.walk_off(cheat, world.rng)
    cheat.tamper = lambda _peer, _frame: []
    plays_on(world, [cheat], rounds=6)
    cheat.tamper = None
    world.until(lambda: victim.split and victim.split.summary.draws > first.draws)
    assert Kind.SUMMARY in [ask.kind for ask in client.session.asks], words(screen)
    finishes_line(client, "give A")
    assert victim.chain.height <= first.height, "rounds that no question has shown are accepted"


def test_a_give_that_was_begun_for_a_request_does_not_accept_the_askers_theft(world, keyboard):
    victim, cheat = world.seat("AB", pace=30, auto_claim=True)
    client = keyboard(victim)
    cheat.node.sit(0, "Q")
    reads(client)
    assert client.session.front.kind is Kind.HAND_OVER
    client.session.note_typing(True)
    cheat.node.stop_asking()
    cheats.take_their_seat(cheat, world.rng, seat=0)
    is_asked(world, victim)
    reads(client)
    finishes_line(client, "give A")
    assert client.refusals and holder(victim, 0) == victim.key


@pytest.mark.parametrize("line", ["yes", "rejoin", "", "give", "give B", "sit", "sit as Q", "sit B", "back", "away"])
def test_no_other_line_gives_a_stolen_seat_up(world, keyboard, line):
    victim, cheat = world.seat("AB", bots=["buyer"], pace=30, auto_claim=True)
    client = keyboard(victim)
    cheats.take_their_seat(cheat, world.rng, seat=0)
    is_asked(world, victim)
    reads(client)
    finishes_line(client, line)
    assert holder(victim, 0) == victim.key and cheat.history.claims() and victim.status.is_asked


def test_a_seat_comes_back_under_another_name_from_a_summary_that_was_read(world, keyboard):
    old, other = world.seat("AB", pace=30, auto_claim=True)
    dies(world, old)
    moves_to(world, other, 0)
    old.restart()
    client = keyboard(old)
    is_asked(world, old)
    reads(client)
    client.type("sit A as Ida")
    all_agree(world, other)
    assert old.status.own_seats == (0,) and old.history.names[0] == "Ida" and not other.history.claims()


def test_never_mind_brings_the_summary_back_with_both_answers(world, keyboard):
    victim, cheat = world.seat("AB", pace=30, auto_claim=True)
    client = keyboard(victim)
    cheats.take_their_seat(cheat, world.rng, seat=0)
    is_asked(world, victim)
    reads(client)
    client.type("sit A", "no")
    assert {"sit", "give"} <= {each.move.verb for each in client.session.front.answers}
    assert not cheat.status.seat_questions and cheat.history.claims()


def test_give_on_the_side_that_need_not_give_way_shows_the_summary_first(world, keyboard):
    victim, cheat, _third = world.seat("ABC", pace=30, auto_claim=True)
    client = keyboard(victim)
    cheats.never_give_way(cheat)
    cheats.take_their_seat(cheat, world.rng, seat=0)
    world.until(lambda: victim.split)
    assert not victim.split.advised
    reads(client)
    client.type("give A")
    assert "A played on at the computer of B" in client.question.text
    client.type("no")
    assert holder(victim, 0) == victim.key


# S2: nobody is trapped.


def both_leave_their_seats_there(world):
    """Each side of a split has taken the other's seat. When they meet, both say "leave it there" at once."""
    a, b = world.seat("AB", pace=30)
    world.block([a], [b])
    world.run(6)
    moves_to(world, a, 1)
    moves_to(world, b, 0)
    world.heal()
    world.until(lambda: a.split or b.split)
    first = a if a.split else b
    assert first.split.advised
    first.go_on()
    world.until(lambda: a.split and b.split)
    for laptop in a, b:
        for seat in 0, 1:
            laptop.node.give(seat, laptop.split.id)
    world.run(10)
    assert not a.status.own_seats and not b.status.own_seats
    return a, b


def test_two_who_leave_their_seats_with_each_other_at_once_are_asked_again_and_come_together(world):
    a, b = both_leave_their_seats_there(world)
    assert a.status.is_asked or b.status.is_asked
    settle(world, [a, b], wants_seats=True, seconds=120)
    assert a.chain.head == b.chain.head and plays_on(world, [a, b], rounds=4)


def closes_a_twin(world, cheat, height, victim):
    """On a fork of its own, the cheat seats a new key in the bot's seat, and closes that with a true proof."""
    cheat.disk.signed_by_number.clear()  # Its node would otherwise send the last fork's messages again.
    cheat.disk.abandoned = lambda _number: []
    cheats.switch_fork(cheat, height)
    cheats.walk_off(cheat, world.rng)
    twin = world.add("T")
    twin.is_honest = False
    cheats.carry_hand_over(cheat, cheats.signed_hand_over(twin, cheat.chain, 3))
    for commitment in bytes(32), bytes([1] * 32):
        body = Act(*cheats.heading(cheat, twin.key)[:5], commitment, (), (), (), False)
        cheat.take(twin.identity.seal("message", body))
    assert twin.key in cheat.chain.seating.closed
    world.blocked.remove(frozenset((cheat.key, victim.key)))
    world.until(lambda: twin.key in victim.playing.log.replica.convictions)


@pytest.mark.parametrize("twins", [MAX_SEATS, MAX_CONVICTIONS])
def test_proofs_from_a_cheats_forks_do_not_keep_a_player_from_the_honest_table(world, twins):
    """The cheat's forks close keys that the victim has never met. Later the real table closes the cheat's spare."""
    victim, cheat, keeper = world.seat("ABC", bots=["buyer"], pace=30)
    height = cheat.chain.height
    world.block([cheat], [keeper])
    cheats.never_give_way(cheat)
    cheats.keep_the_door_shut(cheat)
    for _ in range(twins):
        world.block([cheat], [victim])
        world.run(4)
        closes_a_twin(world, cheat, height, victim)
    cheat.crash()
    dies(world, victim)
    all_continue(world, [keeper])
    spare = to_spare(world, "B", 1, keeper)
    plays_on(world, [keeper, spare], rounds=4)
    signs_twice(world, spare)
    spare.crash()
    assert spare.key in keeper.chain.seating.closed
    victim.restart()
    assert comes_back(world, victim)


def test_a_spare_is_seated_with_buttons_alone_at_a_computer_that_gave_its_seat_away(world, keyboard):
    giver, other = world.seat("AB", pace=30, auto_claim=True)
    moves_to(world, other, 0, giver)
    screen = Screen(keyboard(giver))
    dies(world, other)
    spare = spare_asks(world, giver, "B")
    screen.draw()
    reads(screen.client)
    screen.click("yes, that is all right")
    world.run(5)
    assert holder(giver, 1) == spare.key and plays_on(world, [spare], rounds=2)


def test_a_warning_about_a_dead_laptop_that_is_confirmed_after_its_return_drops_nobody(world, keyboard):
    old, other = world.seat("AB", pace=30, auto_claim=True)
    client = keyboard(other)
    dies(world, old)
    client.type("sit A")
    assert client.question
    old.restart()
    world.run(5)
    client.type("yes")
    world.run(5)
    assert old.key in other.chain.seating.signers and holder(other, 0) == old.key
    assert [each.is_yours for each in old.status.seat_questions] == [True]


def test_a_visitor_whose_link_is_replaced_at_the_door_is_still_seated(world):
    dead, other = world.seat("AB")
    dies(world, dead)
    spare = spare_asks(world, other, "A")
    world.connect(spare, other)
    world.run(1)
    assert gets(world, spare, 0, other)


def test_a_party_that_names_a_child_who_is_out_is_told_and_gets_in_with_the_other_name(world):
    dead, other = world.seat(["AE", "B"])
    dead.play(Resign(), 1)
    world.run(1)
    dies(world, dead)
    spare = world.add("AE")
    world.visit(spare, other)
    world.run(0.3)
    assert spare.told(TurnedAway)
    spare.crash()
    assert to_spare(world, "A", 0, other).is_signer


def test_a_running_laptop_that_nobody_can_use_gives_way_once_it_is_switched_off(world):
    broken, other = world.seat("AB", pace=30)
    spare = spare_asks(world, other, "A")
    all_agree(world, other)
    assert holder(other, 0) == broken.key
    dies(world, broken)
    assert other.status.seat_questions[0].plan and gets(world, spare, 0, other)


@pytest.mark.parametrize("fuse", range(0, 24, 4))
def test_an_old_laptop_crashes_while_it_leaves_one_seat_there_and_joins_for_the_other(world, fuse):
    old, other = both_seats_have_moved(world)
    old.node.give(0)
    old.node.sit(1)
    world.run(1)
    old.fuse = fuse
    all_agree(world, other)
    world.until(lambda: not old.node)
    old.restart()
    world.run(6)
    settle(world, [old, other], wants_seats=True)
    assert holder(other, 1) == old.key and plays_on(world, [old, other], rounds=4)


def test_a_spare_takes_over_from_a_restored_folder_that_signs_nothing(world):
    restored, other = world.seat("AB", pace=30)
    backup = restored.disk.backup()
    plays_on(world, [restored, other], rounds=6)
    restored.crash()
    restored.is_honest, restored.disk = False, backup
    restored.restart()
    world.run(5)
    spare = spare_asks(world, other, "A")
    assert gets(world, spare, 0, other) and plays_on(world, [spare, other], rounds=4)


def test_a_player_moves_twice_after_a_throw_that_never_completed(world):
    a, b = world.seat("AB", pace=30)
    cheats.never_reveal(a)
    roll(world, a)
    dies(world, a)
    first = to_spare(world, "A", 0, b)
    dies(world, first)
    second = to_spare(world, "A", 0, b)
    assert b.history.redraws[second.key] == 1 and plays_on(world, [second, b], rounds=4)


def test_a_spare_waits_at_the_door_while_the_survivor_restarts_twice(world):
    dead, other = world.seat("AB")
    dies(world, dead)
    spare = spare_asks(world, other, "A")
    for _ in range(2):
        dies(world, other)
        other.restart()
        world.run(1)
    assert gets(world, spare, 0, other)


def test_a_game_that_ends_under_a_request_leaves_nobody_asking(world):
    a, b = world.seat("AB", pace=30)
    spare = spare_asks(world, a, "B", wants_seat=False)
    world.run(2)
    spare.node.sit(1)
    world.run(1)
    plays(world, a, Resign())
    world.run(3)
    assert b.chain.is_over and not spare.status.asking_for and not b.status.seat_questions
    with pytest.raises(TableError):
        b.node.give(1)


# S4: a result says who played.


def test_the_end_screen_of_one_who_is_out_names_a_hand_over_that_it_slept_through(world, keyboard):
    dead, b, out = world.seat("ABC", pace=30, auto_claim=True)
    goes_out(world, out)
    out.crash()
    dies(world, dead)
    spare = to_spare(world, "Q", 0, b)
    others_resign(world, [b], winner=0)
    out.restart()
    screen = Screen(keyboard(out))
    world.run(8)
    shown = " ".join(screen.state.exit_lines)
    assert all(line in shown for line in story(spare)) and "has not confirmed this" in shown


def test_the_end_screen_drops_the_claim_when_the_old_laptop_accepts_after_the_end(world, keyboard):
    old, other = world.seat("AB", pace=30, auto_claim=True)
    screen = Screen(keyboard(other))
    dies(world, old)
    moves_to(world, other, 0)
    others_resign(world, [other], winner=0)
    assert "has not confirmed" in " ".join(screen.state.exit_lines)
    old.restart()
    is_asked(world, old)
    old.node.give(0)
    world.run(3)
    assert audited(record_of(other)).is_confirmed
    assert "has not confirmed" not in " ".join(screen.state.exit_lines)


def test_a_seat_that_comes_back_to_a_spare_under_the_first_name_clears_no_claim(world):
    dead, other = world.seat("AB", pace=30)
    dies(world, dead)
    first = to_spare(world, "A", 0, other)
    other.node.sit(0, "Q")
    gets(world, other, 0, first)
    first.node.sit(0, "a")
    gets(world, first, 0, other)
    others_resign(world, [other], winner=0)
    assert ["has not confirmed" in line for line in story(first)] == [True, False, True]
    assert "A" in doubts(first.status)[0]


def test_a_hand_over_of_the_fork_that_was_given_up_is_in_no_result(world):
    a, b, c = world.seat("ABC", pace=30)
    world.block([a], [b, c])
    world.run(6)
    moves_to(world, a, 1)
    all_continue(world, [b, c])
    world.heal()
    assert [each.seat for each in is_asked(world, a).seats_to_decide] == [1]
    a.node.give(1)
    comes_back(world, a)
    plays_on(world, [a, b, c], rounds=4)
    assert audited(record_of(b)).is_confirmed
    assert story(a) == story(b) == []
