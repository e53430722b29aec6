"""Hand-overs beside a smaller fork, through crashes and in odd phases (S2 to S4)."""

import random
from contextlib import suppress

import pytest
from msgspec.structs import replace

from p2pgame.client.result import how_it_was_played
from p2pgame.engine import Phase, Resign
from p2pgame.engine.actions import Finish
from p2pgame.errors import TableCode, TableError
from p2pgame.node.frames import StatusFrame
from p2pgame.node.notices import RequestEnd, SeatRequestEnded
from p2pgame_protocol.messages import recall_round
from tests.cluster import cheats
from tests.cluster.moments import all_continue, audited, is_asked, play_until, plays_on, record_of, until_it_may_roll
from tests.cluster.recovery import describe
from tests.cluster.world import World
from tests.node.seats import dies, goes_out, holder, moves_to, others_resign, says_yes, signs_twice, spare_asks
from tests.node.test_clocks_and_slow_spares import answers_its_screen, has_mishaps
from tests.node.test_hand_over_mishaps import gets, verify
from tests.node.test_spare_finds_the_table import keeps_trying, result


def steals(world, mock, *seats):
    cheats.never_give_way(mock)
    for seat in seats:
        cheats.take_their_seat(mock, world.rng, seat=seat)
        world.run(0.5)
        assert holder(mock, seat) == mock.key


def says_no(laptop):
    for question in laptop.status.seat_questions[:1]:
        laptop.node.answer_seat_request(question.id, agrees=False)


# S2: a spare meets a smaller fork first.


def lured(world, kind):
    """A and B have stayed. C has gone on alone, and the spare reaches C before it reaches B."""
    first, second, mock = world.seat("ABC", pace=60)
    cheats.never_give_way(mock)
    cheats.walk_off(mock, world.rng)
    if kind == "ended":
        mock.play(Resign())
        steals(world, mock, 0)
        mock.play(Resign(), 0)
        world.run(1)
        assert mock.chain.is_over
    world.run(6)
    assert not first.status.is_asked and not second.status.is_asked
    spare = world.add("A's spare")
    world.block([spare], [second])
    world.visit(spare, first, names=["A"], wants_seat=False)
    world.until(lambda: spare.status and spare.chain.head == mock.chain.head)
    world.heal()
    world.run(20)
    return first, second, spare


@pytest.mark.parametrize("kind", ["ended", "control"])
def test_a_spare_goes_back_to_the_two_who_stayed(world, kind):
    """Rule 14 makes no exception for a fork that has ended."""
    first, _second, spare = lured(world, kind)
    assert spare.chain.head == first.chain.head, describe(spare)


@pytest.mark.parametrize("kind", ["ended", "control"])
def test_a_lured_spare_is_seated_once_the_larger_side_has_played(world, kind):
    first, second, spare = lured(world, kind)
    all_continue(world, [first, second])
    world.run(12)
    spare.node.sit(0)
    assert gets(world, spare, 0, first, second)


@pytest.mark.parametrize("late", [3, 0], ids=["one link is late", "no link is late"])
@pytest.mark.parametrize("kind", ["ended", "control"])
def test_a_spare_for_a_dead_laptop_is_seated_beside_one_who_went_on_alone(world, kind, late):
    """Nobody cheats. D's laptop was cut off, and D went on alone, and perhaps stopped that game."""
    dead, first, second, lone = table = world.seat("ABCD", pace=60)
    plays_on(world, table, rounds=2)
    until_it_may_roll(world, dead, table)
    world.block([lone], [dead, first, second])
    world.run(5)
    all_continue(world, [lone])
    if kind == "ended":
        lone.play(Finish())
        world.until(lambda: lone.chain.is_over)
    dies(world, dead)
    world.heal()
    world.run(8)
    spare = world.add("A's spare")
    world.block([spare], [second])
    world.later(late, world.heal)
    world.later(10, setattr, lone, "on_tick", answers_its_screen)
    world.visit(spare, first, names=["A"])
    assert keeps_trying(world, spare, 0, first, second)


def test_a_spare_that_the_smaller_side_has_seated_gets_the_seat_at_the_larger(world):
    first, second, mock = world.seat("ABC", pace=60)
    world.block([mock], [first, second])
    cheats.never_give_way(mock)
    cheats.walk_off(mock, world.rng)
    spare = world.add("A's spare")
    world.block([spare], [first, second])
    world.visit(spare, mock, names=["A"])
    gets(world, spare, 0, mock)
    all_continue(world, [first, second])
    world.heal()
    split = is_asked(world, spare)
    spare.node.sit(0, None, split.id)
    assert gets(world, spare, 0, first, second)
    assert result(spare) == result(first) and len(spare.history.transfers) == 1


def test_a_keyboard_that_is_out_and_starts_beside_a_lone_fork_is_seated_by_the_two_who_stayed(world):
    dead, first, second, out, mock = world.seat("ABCDE", pace=60)
    goes_out(world, out)
    out.crash()
    cheats.never_give_way(mock)
    cheats.walk_off(mock, world.rng)
    dies(world, dead)
    out.restart()
    world.run(5)
    assert keeps_trying(world, out, 0, first, second)


# S3: a crash while a seat comes back.


@pytest.mark.parametrize("fuse", range(12))
def test_a_crash_as_a_stolen_seat_comes_back_does_not_let_rejoin_give_it_up(world, fuse):
    """The thief has gone home by the time the laptop is on again. Its player has only ever said `sit`."""
    victim, thief = world.seat("AB", pace=60)
    dies(world, victim)
    steals(world, thief, 0)
    victim.restart()
    split = is_asked(world, victim)
    victim.node.sit(0, None, split.id)
    world.until(lambda: thief.status.seat_questions)
    says_yes(thief)
    world.until(lambda: victim.playing.review.preview.history.seating.seats[0].key == victim.key)
    victim.fuse = fuse
    world.until(lambda: not victim.node)
    thief.crash()
    victim.restart()
    world.run(5)
    with suppress(TableError):
        victim.rejoin()
    assert holder(victim, 0) == victim.key


@pytest.mark.parametrize("fuse", range(0, 9, 2))
def test_a_survivor_that_crashes_as_it_gives_a_lost_seat_can_seat_a_spare(world, fuse):
    victim, thief = world.seat(["AC", "B"], pace=60)
    dies(world, victim)
    steals(world, thief, 0)
    victim.restart()
    split = is_asked(world, victim)
    victim.fuse = fuse
    victim.call(victim.node.give, 0, split.id)
    world.until(lambda: not victim.node)
    thief.crash()
    victim.restart()
    world.run(5)
    if victim.status.is_asked:
        victim.rejoin()
    assert gets(world, spare_asks(world, victim, "B"), 2, victim)


# S3: what does not give a seat up.


def test_a_seat_that_is_stolen_twice_over_through_a_twin_is_named(world):
    victim, thief = world.seat("AB", pace=60)
    dies(world, victim)
    steals(world, thief, 0)
    gets(world, spare_asks(world, thief, "Q", seat=0), 0, thief)
    victim.restart()
    assert [(each.seat, each.name) for each in is_asked(world, victim).seats_to_decide] == [(0, "A")]
    with pytest.raises(TableError) as error:
        victim.rejoin()
    assert error.value.code is TableCode.NAME_THE_SEAT


def test_give_with_the_id_of_a_summary_from_before_a_restart_and_a_second_theft_is_refused(world):
    victim, thief = world.seat(["AC", "B"], pace=60)
    dies(world, victim)
    steals(world, thief, 0)
    victim.restart()
    old = is_asked(world, victim)
    victim.crash()
    steals(world, thief, 1)
    victim.restart()
    is_asked(world, victim)
    with pytest.raises(TableError):
        victim.node.give(0, old.id)
    assert victim.status.own_seats == (0, 1) and not victim.split.given


def test_a_no_to_one_lost_seat_after_the_other_has_come_accepts_nothing(world):
    victim, thief = world.seat(["AC", "B"], pace=60)
    dies(world, victim)
    steals(world, thief, 0, 1)
    victim.restart()
    split = is_asked(world, victim)
    for seat in 0, 1:
        victim.node.sit(seat, None, split.id)
    world.until(lambda: len(thief.status.seat_questions) == 2)
    thief.node.give(0)
    world.run(3)
    thief.on_tick = says_no
    world.run(20)
    assert victim.status.own_seats == (0, 1) and victim.status.is_asked
    assert victim.key in thief.history.unconfirmed_keys()


def test_a_closed_lid_after_give_and_a_no_from_the_other_player_keeps_the_seat(world):
    giver, second = world.seat("AB", pace=60)
    spare = spare_asks(world, giver, "A")
    says_yes(giver)
    world.run(2)
    world.block([giver], [second, spare])
    says_no(second)
    world.run(15)
    world.heal()
    world.run(15)
    assert holder(giver, 0) == holder(second, 0) == giver.key and plays_on(world, [giver, second], rounds=3)


def test_a_signer_who_says_that_it_reads_for_ever_does_not_keep_a_spare_from_a_dead_seat(world):
    dead, survivor, mock = world.seat("ABC", pace=60)
    cheats.rewrite(mock, lambda frame: [replace(frame, is_reading=True) if isinstance(frame, StatusFrame) else frame])
    dies(world, dead)
    spare = spare_asks(world, survivor, "A")
    assert gets(world, spare, 0, survivor)


@pytest.mark.parametrize("is_convicted", [True, False], ids=["a proven cheat says no", "control"])
def test_an_old_laptop_does_not_heed_the_no_of_a_proven_cheat_who_is_out(world, is_convicted):
    """Every signer is dead, so those who are out decide. Only the honest one of them has a say."""
    old, taker, out, mock = world.seat(["A", "BE", "C", "D"], pace=60)
    goes_out(world, out)
    goes_out(world, mock)
    dies(world, old)
    steals(world, taker, 0)
    world.run(3)
    dies(world, taker)
    old.restart()
    is_asked(world, old)
    if is_convicted:
        own = [body for raws in mock.disk.log for _, body in recall_round(raws) if body.signer == mock.key]
        signs_twice(world, mock, own[-1])
        cheats.shout(mock, own[-1])
        world.run(3)
        assert all(mock.key in each.playing.log.replica.convictions for each in (old, out))
        mock.playing.hand_overs._send_answers, send = (lambda *_: None), mock.playing.hand_overs._send_answers
        mock.on_tick = lambda _: mock.do(
            lambda _: send([], [(wish.id, RequestEnd.REFUSED) for wish in old.playing.wishes.open])
        )
    for _ in range(5):
        if old.status.is_asked and old.split.seats_to_decide and not old.status.asking_for:
            old.node.sit(0, None, old.split.id)
        world.run(3)  # The player takes a moment to read the question.
        says_yes(out)
        world.run(5)
    assert holder(out, 0) == old.key, old.told(SeatRequestEnded)


# S2: a laptop dies in each phase of a turn.


@pytest.mark.parametrize("where", ["spare", "keyboard"])
@pytest.mark.parametrize("moment", ["buying", "ending", "in jail", "later on"])
def test_the_player_whose_turn_it_is_carries_on(world, moment, where):
    table = world.seat("AB", pace=60)
    game = table[0].game
    conditions = {
        "buying": lambda: game.phase.name == "BUY",
        "ending": lambda: game.phase.name == "END",
        "in jail": lambda: game.players[game.active].jailed and game.phase is Phase.ROLL,
        "later on": lambda: game.turn > 12,
    }
    play_until(world, table, conditions[moment])
    seat, turn = game.active, game.turn
    dead, survivor = table[seat], table[1 - seat]
    dies(world, dead)
    receiver = spare_asks(world, survivor, dead.name) if where == "spare" else survivor
    if where == "keyboard":
        survivor.node.sit(seat)
    gets(world, receiver, seat, survivor)
    assert receiver.game.turn == turn
    assert plays_on(world, list(dict.fromkeys([survivor, receiver])), rounds=4)


# S4.


def test_a_result_names_one_who_was_absent_for_a_gift_back_to_the_first_laptop(world):
    first, second, third = world.seat("ABC", pace=60)
    moves_to(world, second, 0, first, third)
    dies(world, third)
    all_continue(world, [second])
    moves_to(world, first, 0, second)
    audit = audited(record_of(first))
    assert [each.absent for each in audit.history.transfers] == [(), ("C",)] and not audit.history.claims()


def test_a_result_names_a_receiver_that_had_been_dropped_for_the_next_hand_over(world):
    first, second = world.seat("AB", bots=["buyer"], pace=60)
    spare = spare_asks(world, first, "N")
    gets(world, spare, 2, first, second)
    dies(world, spare)
    all_continue(world, [first, second])
    moves_to(world, first, 1, second)
    assert audited(record_of(first)).history.transfers[-1].absent == ("N",)


def test_two_thefts_stay_claims_when_only_one_victim_accepts(world):
    first, second, thief = world.seat("ABC", pace=60)
    first.crash()
    dies(world, second)
    steals(world, thief, 0, 1)
    first.restart()
    split = is_asked(world, first)
    first.node.give(0, split.id)
    world.run(3)
    audit = others_resign(world, [thief], 1)
    assert [each.seat for each in audit.history.claims()] == [1] and not audit.is_confirmed
    assert verify(first) == verify(thief)


def test_names_that_are_swapped_in_an_absence_are_both_claims(world):
    first, second, thief = world.seat("ABC", pace=60)
    first.crash()
    dies(world, second)
    cheats.walk_off(thief, world.rng)
    for seat, name in (0, "B"), (1, "A"):
        thief.node.sit(seat, name)
        world.run(2)
    assert len(audited(record_of(thief)).history.claims()) == 2


@pytest.mark.parametrize("seed", range(2))
def test_after_any_mishaps_one_owner_seats_two_spares_in_turn(seed):
    world, rng = World(seed), random.Random(seed)
    table = world.seat(["AE", "B", "C"], "start-cash=20000", bots=["buyer"], pace=60, is_open=seed % 2 == 0)
    world.delay = rng.choice([0.01, 0.2])
    has_mishaps(world, rng, table, count=45, pauses=[0.02, 0.3, 1, 2])
    for laptop in table:
        laptop.crash()
    world.heal()
    survivor = rng.choice(table[:3])
    survivor.restart()
    for name in "YZ":
        survivor.on_tick = answers_its_screen
        world.run(4)
        if survivor.status.waiting.missing and rng.random() < 0.5:
            survivor.go_on()
            world.run(1)
        seat = rng.choice(survivor.game.in_game())
        spare = spare_asks(world, survivor, name, seat=seat)
        world.run(8)
        if survivor.status.waiting.missing:
            survivor.go_on()
        gets(world, spare, seat, survivor)
        audit = audited(record_of(spare))
        assert result(spare) == result(survivor) == " ".join(how_it_was_played(audit.history, audit.genesis.setup))
        survivor.crash(quietly=True)
        survivor = spare


@pytest.mark.parametrize("seed", range(2))
def test_after_any_mishaps_all_are_switched_on_and_any_keyboard_can_take_a_seat(seed):
    world, rng = World(seed), random.Random(seed)
    table = world.seat(["A", "B", "C"], "start-cash=20000", bots=["buyer"], pace=60, is_open=seed % 2 == 0)
    world.delay = rng.choice([0.01, 0.2])
    has_mishaps(world, rng, table, count=45, pauses=[0.02, 0.3, 1, 2])
    world.heal()
    for laptop in table:
        laptop.fuse = None
        if laptop.disk and not laptop.node:
            laptop.restart()
        laptop.on_tick = answers_its_screen
    for _ in range(5):
        world.run(10)
        for laptop in table:
            if laptop.status and laptop.status.waiting.missing:
                with suppress(TableError):
                    laptop.go_on()
    receiver = rng.choice(table[:3])
    seat = rng.choice([seat for seat in receiver.game.in_game() if holder(receiver, seat) != receiver.key])
    receiver.node.sit(seat, "Z")
    gets(world, receiver, seat, *(each for each in table[:3] if each is not receiver))
    assert len({result(each) for each in table[:3]}) == 1
