"""Handing a seat over (S2 to S4): odd names, slow links, crashes at each step, and sampled evenings."""

import random
from contextlib import suppress

import pytest

from p2pgame.engine import Refused, Resign, Roll
from p2pgame.errors import TableCode, TableError
from p2pgame.names import MAX_NAME, clean
from tests.cluster import cheats
from tests.cluster.moments import all_continue, audited, is_asked, plays_on, record_of
from tests.cluster.recovery import describe
from tests.cluster.steps import PatientPlayers
from tests.cluster.world import World
from tests.node.seats import all_agree, dies, goes_out, holder, moves_to, others_resign, says_yes, spare_asks


def agrees_to_everything(*laptops):
    players = PatientPlayers()

    def answer(laptop):
        if laptop.status.seat_questions:
            says_yes(laptop)
        elif laptop.node.status.applicants:
            laptop.node.admit(laptop.node.status.applicants[0].key)
        elif laptop.status.is_asked or laptop.status.waiting.missing or laptop.status.proposal:
            players.answer(laptop)

    for laptop in laptops:
        laptop.on_tick = answer


def has_seat(laptop, seat):
    return bool(laptop.status) and holder(laptop, seat) == laptop.key and laptop.is_signer


ODD_NAMES = ["x" * (MAX_NAME - 1) + " y", "\N{GAME DIE}" * MAX_NAME, "e\u200b\u0301", " \u0301a", "b", "B 2", "\u200b"]


@pytest.mark.parametrize("name", ODD_NAMES, ids=ascii)
def test_one_yes_seats_a_spare_under_an_odd_name(world, name):
    dead, other = world.seat("AB")
    dies(world, dead)
    spare = world.add("S")
    world.visit(spare, other, names=[clean(name, MAX_NAME) or "?"], seat=0)  # As the launcher does.
    world.run(1.5)
    all_agree(world, other)
    assert has_seat(spare, 0) and plays_on(world, [spare, other], 4)
    dies(world, spare)
    second = spare_asks(world, other, other.history.names[0])
    all_agree(world, other)
    assert has_seat(second, 0)


@pytest.mark.parametrize("delay", [0.3, 0.8])
@pytest.mark.parametrize("survivor_is_out", [False, True])
def test_a_spare_is_seated_over_slow_links_while_bots_play(world, delay, survivor_is_out):
    dead, other = world.seat("AB", bots=["buyer"], pace=1)
    if survivor_is_out:
        goes_out(world, other)
    dies(world, dead)
    world.delay = delay
    spare = spare_asks(world, other, "A")
    other.on_tick = says_yes
    world.until(lambda: has_seat(spare, 0))
    assert holder(other, 0) == spare.key


@pytest.mark.parametrize("fuse", range(0, 12, 2))
def test_a_crash_while_a_seat_that_was_stolen_twice_comes_back_loses_no_seat(world, fuse):
    old, second, third = world.seat("ABC")
    dies(world, old)
    moves_to(world, second, 0, third)
    moves_to(world, third, 0, second)
    old.restart()
    is_asked(world, old)
    old.node.sit(0)
    world.run(1.5)
    all_agree(world, second)
    third.node.give(0)
    old.fuse = fuse
    world.run(5)
    old.fuse = None
    if not old.node:
        old.restart()
    assert holder(old, 0) == old.key
    agrees_to_everything(old)
    world.until(lambda: old.chain.head == second.chain.head)
    assert others_resign(world, [old, second, third], winner=0).is_confirmed


def test_a_spare_asks_while_the_holder_is_a_signer_who_reads_a_summary_and_then_dies(world):
    first, second, third = world.seat("ABC")
    dies(world, first)
    all_continue(world, [second, third])
    plays_on(world, [second, third], 6)
    first.restart()
    is_asked(world, first)
    spare = spare_asks(world, second, "A")
    all_agree(world, second, third)
    assert holder(second, 0) == first.key
    dies(world, first)
    all_agree(world, second, third)
    assert has_seat(spare, 0)


def test_a_player_takes_the_dead_seat_resigns_their_own_and_dies_too(world):
    dead, second, third = world.seat("ABC")
    dies(world, dead)
    moves_to(world, second, 0, third)
    second.play(Resign(), 1)
    world.run(1)
    dies(world, second)
    spare = spare_asks(world, third, "A")
    all_agree(world, third)
    audit = others_resign(world, [spare, third], winner=0)
    assert [each.absent[0] for each in audit.history.transfers] == ["A", "A"]
    assert len(audit.history.claims()) == 2


def test_a_thief_who_renames_the_seat_and_gives_it_to_an_honest_spare_clears_nothing(world):
    victim, thief = world.seat("AB")
    dies(world, victim)
    thief.node.sit(0, "Z")
    world.run(4)
    spare = spare_asks(world, thief, "A", seat=0)
    all_agree(world, thief)
    history = audited(record_of(spare)).history
    assert [each.name for each in history.claims()] == ["Z", "A"]
    victim.restart()
    is_asked(world, victim)
    with pytest.raises(TableError, match=TableCode.NAME_THE_SEAT):
        victim.rejoin()


def test_a_give_is_not_carried_after_the_asker_has_changed_its_name(world):
    first, second, third = world.seat("ABC")
    second.node.sit(0)
    world.run(1)
    first.node.give(0)
    second.node.sit(0, "Z")
    world.run(1)
    all_agree(world, third)
    assert holder(third, 0) == first.key and first.status.seat_questions[0].name == "Z"


def test_a_holder_with_a_signed_roll_whose_lid_was_shut_is_asked_by_name(world):
    first, second, third = world.seat("ABC")
    world.block([first], [second, third])
    first.play(Roll())
    world.run(5)
    moves_to(world, second, 0, third)
    world.heal()
    assert [each.seat for each in is_asked(world, first).seats_to_decide] == [0]
    first.node.sit(0)
    world.run(2)
    all_agree(world, second, third)
    assert has_seat(first, 0) and plays_on(world, [first, second, third], 4)


def test_one_who_is_out_does_not_follow_a_closing_and_seats_the_victims_spare(world):
    victim, out, cheat = world.seat("ABC")
    goes_out(world, out)
    dies(world, victim)
    cheats.close_their_seats(cheat, None)
    world.run(3)
    dies(world, cheat)
    spare = spare_asks(world, out, "A")
    all_agree(world, out)
    assert has_seat(spare, 0) and not spare.chain.seating.closed


VERBS = ["stop", "cut", "heal", "sit", "spare", "yes", "no", "go", "answer", "back", "move", "resign"]


def evening(seed):
    """Returns a table after some honest mishaps, with what happened."""
    world, rng = World(seed), random.Random(seed)
    people = rng.choice(["AB", "ABC", "ABC", ["AB", "C"], ["AB", "C", "D"]])
    bots = ["buyer"] * rng.randrange(2)
    laptops = world.seat(people, bots=bots, is_open=rng.random() < 0.5, stand_in_after=rng.choice([0, 0, 10]), pace=1)
    story = [str(people)]
    for _ in range(rng.randrange(8, 26)):
        laptop = rng.choice(laptops)
        verb = rng.choice([*VERBS, "stop", "sit", "sit", "yes", "yes", "go"])
        status, seat = laptop.status, rng.randrange(len("".join(people)) + len(bots))
        with suppress(TableError, Refused):
            if not laptop.node and laptop.disk:
                verb = "start"
                laptop.restart()
            elif not status:
                continue
            elif verb == "stop":
                laptop.crash(quietly=rng.random() < 0.5)
            elif verb == "cut":
                world.block([laptop], [each for each in laptops if each is not laptop and rng.random() < 0.8])
            elif verb == "heal":
                world.heal()
            elif verb == "sit":
                lost = status.split and status.split.seats_to_decide
                seat = lost[0].seat if lost else seat
                laptop.node.sit(seat)
            elif verb == "spare" and len(laptops) < 5:
                laptops.append(world.add(f"S{len(laptops)}", pace=1))
                world.visit(laptops[-1], laptop, names=[laptop.history.names[seat]], seat=seat)
            elif verb == "no" and status.seat_questions:
                laptop.node.answer_seat_request(status.seat_questions[0].id, agrees=False)
            elif verb == "go":
                laptop.go_on()
            elif verb == "answer":
                PatientPlayers()._rejoin(laptop)
            elif verb == "back":
                laptop.rewind()
            elif verb == "move":
                laptop.play_as("buyer")
            elif verb == "resign" and status.own_seats and len(laptop.game.in_game()) > 2:
                laptop.play(Resign())
            if verb == "yes" or (verb in ("sit", "spare") and rng.random() < 0.7):
                world.run(1.5)
                for each in laptops:
                    if each.status:
                        says_yes(each)
            story.append(f"{laptop} {verb} {seat}")
        world.run(rng.choice([0.02, 0.5, 3, 6]))
    return world, rng, laptops, story


def carries_on(seed):
    world, rng, laptops, story = evening(seed)
    owners = [each for each in laptops if each.disk]
    for laptop in owners:
        if not laptop.node:
            laptop.restart()
    owners = [each for each in owners if each.key in each.chain.seating.owners]
    staying = rng.sample(owners, rng.choice([1, 2, len(owners)]))
    for laptop in laptops:
        if laptop not in staying and laptop.node:
            laptop.crash()
    world.heal()
    agrees_to_everything(*staying)
    world.run(rng.choice([1, 6, 30]))
    contact = staying[0]
    seat = rng.choice(contact.game.in_game())
    while True:  # A request ends when a log goes back (rule 22), and only then may it need another try.
        rewinds = [each.status.rewinds for each in staying]
        spare = world.add("Last")
        world.visit(spare, contact, names=["Last"], seat=seat)
        end = world.now + 70
        while world.now < end and not has_seat(spare, seat):
            world.run(1)
        if has_seat(spare, seat) or rewinds == [each.status.rewinds for each in staying]:
            break
        spare.crash()
        seat = rng.choice(contact.game.in_game())
    assert has_seat(spare, seat), (story, list(map(describe, staying)))
    for laptop in staying:
        world.referee.seats.check_result(laptop, audited(record_of(laptop)).history)


@pytest.mark.parametrize("seed", range(2))
def test_after_an_evening_of_mishaps_a_spare_is_seated(seed):
    carries_on(seed)
