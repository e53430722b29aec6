"""Hand-overs at a table with a past: laptops that lag behind, later owners, and what the result says (S2 to S4)."""

import pytest
from msgspec.structs import replace

from p2pgame.cli.commands.results import _game_lines, standings_lines
from p2pgame.client.result import how_it_was_played
from p2pgame.engine import Buy, Resign
from p2pgame.errors import TableCode, TableError
from p2pgame.node.frames import Directory, Guest, JoinRequest, StatusFrame
from p2pgame.node.notices import TurnedAway
from p2pgame.record.table_moves import Limit
from p2pgame.store.results import _result
from p2pgame_protocol.notes import SeatWanted
from p2pgame_protocol.wire import pack
from tests.cluster import cheats
from tests.cluster.moments import (
    agree_to_go_back,
    all_continue,
    audited,
    comes_back,
    is_asked,
    plays,
    plays_on,
    record_of,
    roll,
)
from tests.cluster.world import World
from tests.node.seats import all_agree, dies, goes_out, holder, moves_to, others_resign, says_yes, spare_asks
from tests.node.test_hand_over_mishaps import gets, last_message, signs_twice, verify, watches
from tests.node.test_spare_finds_the_table import keeps_trying


def result_of(laptop):
    """Returns what `results` keeps of the laptop's record."""
    audit = audited(record_of(laptop))
    return _result(audit.genesis, audit.history, 0, shows_cheating=audit.shows_cheating)


def told(laptop):
    return " ".join(how_it_was_played(laptop.history, laptop.genesis.setup))


def moves_to_a_spare(world, old, seat, *others):
    spare = spare_asks(world, old, old.history.names[seat])
    gets(world, spare, seat, old, *others)
    return spare


# S2: the spare first meets a laptop that lags behind.


def ida_comes_to_a_spare(world, first, second):
    """The spare's link to the second laptop comes up a second and a half after that to the first."""
    spare = world.add("Ida's spare")
    world.block([spare], [second])
    world.visit(spare, first, names=["Ida"])
    world.run(1.5)
    world.heal()
    world.run(2)
    return spare


@pytest.mark.parametrize("lags", [True, False], ids=["meets C first", "control"])
def test_a_late_guest_whose_laptop_dies_gets_her_own_seat_and_not_a_bots(world, lags):
    """C's lid was shut when Ida took a bot's seat. C reads the summary as Ida comes to a spare. Nobody cheats."""
    host, absent = world.seat("AC", bots=["buyer", "buyer"], pace=5)
    absent.crash()
    all_continue(world, [host])
    ida = spare_asks(world, host, "Ida")
    gets(world, ida, 2, host)
    dies(world, ida)
    all_continue(world, [host])
    absent.restart()
    is_asked(world, absent)
    spare = ida_comes_to_a_spare(world, *((absent, host) if lags else (host, absent)))
    absent.rejoin()
    for _ in range(20):
        says_yes(host)
        says_yes(absent)
        world.run(1)
    assert spare.status.own_seats == (2,), told(host)


@pytest.mark.parametrize("first", ["old laptop", "control"])
def test_one_who_took_over_gets_that_seat_at_a_spare_while_the_first_laptop_is_on(world, first):
    """Ida took over from A, and her laptop died too. A's is on, at its summary, and nobody is at it."""
    old, other = world.seat("AB", bots=["buyer"], pace=5)
    dies(world, old)
    ida = spare_asks(world, other, "Ida", seat=0)
    gets(world, ida, 0, other)
    dies(world, ida)
    all_continue(world, [other])
    old.restart()
    is_asked(world, old)
    spare = ida_comes_to_a_spare(world, *((old, other) if first == "old laptop" else (other, old)))
    for _ in range(20):
        says_yes(other)
        world.run(1)
    assert spare.status.own_seats == (0,), told(other)


def test_a_spare_that_first_meets_the_players_oldest_laptop_gets_the_seat_in_the_end(world):
    old, other = world.seat("AB")
    dies(world, old)
    first = spare_asks(world, other, "A")
    gets(world, first, 0, other)
    dies(world, first)
    old.restart()
    is_asked(world, old)
    second = spare_asks(world, old, "A")
    assert keeps_trying(world, second, 0, other)


def test_a_spare_waits_at_the_door_while_the_only_survivor_leaves_its_seat_there(world):
    old, other = world.seat("AB")
    dies(world, old)
    moves_to(world, other, 0)
    old.restart()
    is_asked(world, old)
    dies(world, other)
    spare = spare_asks(world, old, "B")
    old.node.give(0, old.split.id)
    assert gets(world, spare, 1, old)


# S2: the survivor is not in the charter.


def only_a_later_owner_is_left(world, **options):
    dead, old = world.seat("AB", **options)
    survivor = moves_to_a_spare(world, old, 1, dead)
    old.crash()
    return dead, survivor


@pytest.mark.parametrize("is_later", [True, False], ids=["seated later", "control"])
@pytest.mark.parametrize("fuse", [0, 8, 12])
def test_a_spare_crashes_as_it_comes_in_at_a_survivor_who_was_seated_later(world, fuse, is_later):
    """The spare comes again from its save, asks whenever its request has ended, and the survivor agrees to anything."""
    dead, survivor = only_a_later_owner_is_left(world) if is_later else world.seat("AB")
    dies(world, dead)
    spare = spare_asks(world, survivor, "A")
    spare.fuse = fuse
    says_yes(survivor)
    world.run(2)
    if spare.node:
        spare.crash()
    world.run(8)
    if spare.disk:
        spare.restart()
        if not spare.status.own_seats:
            spare.node.sit_when_caught_up(["A"])
    else:
        world.visit(spare, survivor, names=["A"])
    assert keeps_trying(world, spare, 0, survivor, seconds=150)


def test_a_spare_catches_up_with_a_long_game_from_a_survivor_who_was_seated_late(world):
    """Until it has the round that seated the survivor, it takes the only player for a stranger."""
    dead, old = world.seat("AB", "start-cash=20000", "salary=5000", autoplay="buyer")
    world.until(lambda: dead.chain.height > 1500, seconds=600)
    for laptop in dead, old:
        laptop.set_options(autoplay=None)
    survivor = moves_to_a_spare(world, old, 1, dead)
    old.crash()
    dies(world, dead)
    spare = spare_asks(world, survivor, "A")
    assert gets(world, spare, 0, survivor)


def test_a_party_comes_to_two_survivors_who_are_both_at_spares(world):
    dead, second, third = world.seat(["EA", "B", "C"])
    one = moves_to_a_spare(world, second, 2, dead, third)
    two = moves_to_a_spare(world, third, 3, dead, one)
    second.crash()
    third.crash()
    dies(world, dead)
    spare = world.add("EA")
    world.visit(spare, two)
    assert gets(world, spare, 0, one, two) and gets(world, spare, 1, one, two)
    assert plays_on(world, [spare, one, two], rounds=4)


def test_a_spare_that_has_passed_its_seat_on_is_the_only_survivor(world):
    old, other = world.seat("AB")
    survivor = moves_to_a_spare(world, old, 0, other)
    moves_to(world, other, 0, survivor)
    old.crash()
    survivor.crash()
    dies(world, other)
    survivor.restart()
    world.run(5)
    spare = world.add("AB")
    world.visit(spare, survivor)
    assert gets(world, spare, 0, survivor) and gets(world, spare, 1, survivor)
    assert plays_on(world, [spare], rounds=4)


def test_a_rewind_that_waits_for_the_dead_laptop_can_be_given_up(world):
    dead, other, absent = world.seat("ABC")
    absent.crash()
    dies(world, dead)
    spare = spare_asks(world, other, "A")
    gets(world, spare, 0, other)
    absent.restart()
    is_asked(world, absent)
    absent.rewind()
    agree_to_go_back(world, [other])
    world.run(30)
    assert absent.status.rewind_waits_for == ("A",)
    absent.rejoin()
    world.run(8)
    assert holder(absent, 0) == spare.key and plays_on(world, [spare, other, absent], rounds=4)


# S2: two things at once, and changed minds.


@pytest.mark.parametrize("seed", range(3))
def test_two_survivors_both_ask_for_the_dead_laptops_seat_and_both_say_yes(seed):
    world = World(seed)
    dead, second, third = world.seat("ABC")
    dies(world, dead)
    second.node.sit(0)
    third.node.sit(0)
    world.run(1)
    for _ in range(10):
        says_yes(second)
        says_yes(third)
        world.run(0.5)
    assert len(second.history.transfers) == 1 and not (second.status.asking_for or third.status.asking_for)
    assert plays_on(world, [second, third], rounds=4)


def test_two_spares_come_for_two_children_of_one_dead_laptop(world):
    dead, other = world.seat(["EA", "K"])
    dies(world, dead)
    one, two = spare_asks(world, other, "E"), spare_asks(world, other, "A")
    assert gets(world, one, 0, other) and gets(world, two, 1, other, one)
    assert plays_on(world, [one, two, other], rounds=4)


def test_a_spare_changes_the_name_after_one_yes(world):
    dead, second, third = world.seat("ABC")
    dies(world, dead)
    spare = spare_asks(world, second, "A")
    all_agree(world, second)
    spare.node.sit(0, "Ida")
    world.run(2)
    all_agree(world, third)
    assert holder(third, 0) == dead.key and second.status.seat_questions[0].name == "Ida"
    assert gets(world, spare, 0, second) and third.history.names[0] == "Ida"


@pytest.mark.parametrize("wait", [59.4, 59.9, 60.4])
def test_a_spare_is_seated_in_the_last_moment_of_the_minute(world, wait):
    dead, other = world.seat("AB")
    watcher = watches(world, other)
    dies(world, dead)
    watcher.node.sit(0)
    world.run(wait)
    says_yes(other)
    world.run(5)
    assert keeps_trying(world, watcher, 0, other) and plays_on(world, [watcher, other], rounds=2)


def test_a_seat_moves_while_a_vote_is_open_and_the_table_plays_on(world):
    table = giver, taker, third = world.seat("ABC")
    plays(world, third, Limit(600))
    moves_to(world, taker, 0, giver, third)
    assert not third.status.vote and plays_on(world, table[1:], rounds=4)


def test_a_spare_is_seated_while_an_absent_player_asks_for_their_seat_back(world):
    dead, survivor, absent = world.seat("ABC", pace=5)
    absent.crash()
    all_continue(world, [dead, survivor])
    dies(world, dead)
    spare = spare_asks(world, survivor, "A")
    absent.restart()
    says_yes(survivor)
    for _ in range(30):
        if absent.status.is_asked:
            absent.rejoin()
        says_yes(survivor)
        says_yes(absent)
        world.run(1)
    assert holder(absent, 0) == spare.key and plays_on(world, [spare, survivor, absent], rounds=4)


def test_the_survivor_resigns_while_the_spare_is_at_the_door(world):
    dead, survivor = world.seat("AB", bots=["buyer"], pace=5)
    dies(world, dead)
    spare = spare_asks(world, survivor, "A")
    survivor.play(Resign())
    assert gets(world, spare, 0, survivor)
    world.run(3)
    assert spare.game.players[1].out and plays_on(world, [spare], rounds=2)


def test_a_survivor_with_a_restored_folder_seats_a_spare(world):
    dead, survivor = world.seat("AB")
    backup = survivor.disk.backup()
    plays_on(world, [dead, survivor], rounds=4)
    survivor.crash()
    survivor.disk = backup
    survivor.is_honest = False  # The referee promises nothing to a restored folder.
    survivor.restart()
    world.run(5)
    dies(world, dead)
    spare = spare_asks(world, survivor, "A")
    assert keeps_trying(world, spare, 0, survivor) and plays_on(world, [spare, survivor], rounds=4)


def test_a_laptop_that_dies_in_its_own_purchase_leaves_the_choice_to_its_player(world):
    dead, other = world.seat("AB")
    roll(world, dead)
    world.block([dead], [other])
    dead.play(Buy())
    dies(world, dead)
    spare = spare_asks(world, other, "A")
    gets(world, spare, 0, other)
    assert not spare.game.players[0].deeds
    plays(world, spare, Buy())
    assert other.game.players[0].deeds


def test_the_spare_and_the_survivor_both_restart_between_the_two_seats_of_a_party(world):
    dead, other = world.seat(["EA", "K"])
    dies(world, dead)
    spare = world.add("EA")
    world.visit(spare, other)
    world.run(1.5)
    says_yes(other)
    world.until(lambda: other.history.transfers)
    for laptop in spare, other:
        laptop.crash()
    for laptop in spare, other:
        laptop.restart()
    world.run(5)
    assert keeps_trying(world, spare, 0, other) and keeps_trying(world, spare, 1, other)


# S2 and S3: mocks.


def test_a_player_who_is_out_floods_the_guest_list_while_a_spare_asks(world):
    dead, survivor, mock = world.seat("ABC")
    goes_out(world, mock)
    dies(world, dead)
    mock.is_honest = False

    def flood(_):
        guests = tuple(Guest(world.rng.randbytes(32), "X") for _ in range(32))
        for peer in list(mock.cables):
            world.carry(mock, peer, pack(Directory((), guests)))

    mock.on_tick = flood
    assert gets(world, spare_asks(world, survivor, "A"), 0, survivor)


@pytest.mark.parametrize("lies", [True, False], ids=["says round 0", "control"])
def test_a_player_who_is_out_cannot_steer_a_spare_into_a_bots_seat(world, lies):
    """The mock's status says that it is at round 0, where Ida has no seat yet."""
    host, mock = world.seat("AC", bots=["buyer", "buyer"], pace=5)
    goes_out(world, mock)
    ida = spare_asks(world, host, "Ida")
    gets(world, ida, 2, host)
    dies(world, ida)
    all_continue(world, [host])
    spare = world.add("spare")
    world.block([spare], [host])
    if lies:
        at_start = {"height": 0, "head": host.chain.game}
        cheats.rewrite(mock, lambda frame: [replace(frame, **at_start) if isinstance(frame, StatusFrame) else frame])
        mock.playing.sync.serve = lambda *_: None
    world.visit(spare, mock, names=["Ida"])
    world.run(0.2)
    mock.do(lambda playing: playing.door._let_in(spare.key))
    world.run(1)
    world.heal()
    for _ in range(20):
        says_yes(host)
        world.run(1)
    assert spare.status.own_seats == (2,), told(host)


def test_wishes_for_every_seat_under_long_names_cost_nobody_a_seat(world):
    first, second, mock = world.seat(["AB", "C", "D"])
    wanted = [SeatWanted(cheats.signed_hand_over(mock, mock.chain, seat, "\x1b" * 64), False) for seat in range(8)]
    cheats.send_wishes(mock, wanted, [first, second])
    world.run(0.5)
    assert [each.name for each in first.status.seat_questions] == ["?"] * 3
    assert plays_on(world, [first, second, mock], rounds=4) and not first.history.transfers


def test_a_knock_for_a_seat_that_the_table_lacks_is_turned_away(world):
    host, _other = world.seat("AB")
    visitor = spare_asks(world, host, "N", seat=7)
    assert visitor.told(TurnedAway) and not host.status.seat_questions


def test_a_second_knock_does_not_move_a_yes_to_another_seat(world):
    dead, survivor = world.seat(["EA", "K"])
    dies(world, dead)
    mock = spare_asks(world, survivor, "E")
    mock.is_honest = False
    [question] = survivor.status.seat_questions
    world.carry(mock, survivor, pack(JoinRequest(("E",), True, seat=1)))
    cheats.knock_with(mock, JoinRequest(("E",), True, seat=1))
    world.run(0.5)
    with pytest.raises(TableError):
        survivor.node.answer_seat_request(question.id, agrees=True)
    world.run(5)
    assert question.seat == 0 and holder(survivor, 1) == dead.key


def test_a_gift_is_not_made_to_a_receiver_who_is_convicted_before_the_last_yes(world):
    giver, mock, third = world.seat("ABC")
    mock.node.sit(0)
    world.run(1)
    giver.node.give(0)
    signs_twice(world, mock, last_message(mock))
    says_yes(third)
    world.run(5)
    assert holder(third, 0) == giver.key and plays_on(world, [giver, third], rounds=4)


def test_a_seat_that_was_stolen_and_put_back_is_still_not_accepted_unasked(world):
    victim, mock = world.seat("AB")
    victim.crash()
    cheats.take_their_seat(mock, world.rng, seat=0)
    victim.restart()
    is_asked(world, victim)
    victim.node.sit(0)
    world.run(1)
    raw = cheats.signed_hand_over(victim, mock.chain, 0, "A")  # The same bytes as in the victim's note.
    victim.node.stop_asking()
    world.run(1)
    cheats.carry_hand_over(mock, raw)
    world.run(15)
    assert victim.status.is_asked and audited(record_of(mock)).history.claims()
    assert comes_back(world, victim) and holder(victim, 0) == victim.key


def test_an_answer_to_a_summary_is_refused_once_the_seat_is_lost_in_a_newer_one(world):
    victim, mock = world.seat("AB")
    victim.crash()
    all_continue(world, [mock])
    plays_on(world, [mock], rounds=4)
    victim.restart()
    first = is_asked(world, victim)
    victim.crash()
    cheats.take_their_seat(mock, world.rng, seat=0)
    victim.restart()
    is_asked(world, victim)
    for answer in victim.node.rejoin, lambda stale: victim.node.give(0, stale):
        with pytest.raises(TableError) as error:
            answer(first.id)
        assert error.value.code in (TableCode.CHANGED, TableCode.NOBODY_ASKS)
    assert holder(victim, 0) == victim.key


def test_give_for_one_of_two_lost_seats_does_not_outlast_a_restart(world):
    old, other = world.seat(["EA", "K"])
    dies(world, old)
    moves_to(world, other, 0)
    moves_to(world, other, 1)
    old.restart()
    is_asked(world, old)
    old.node.give(0)
    old.crash()
    old.restart()
    is_asked(world, old)
    old.node.give(1)
    world.run(3)
    assert old.status.own_seats == (0, 1) and len(other.history.claims()) == 2


def test_an_offer_of_a_seat_gives_nothing_even_at_an_open_table_of_programs(world):
    giver, other = world.seat("AB", pace=5)
    giver.node.offer_seat(0)
    other.set_options(autoplay="buyer")
    spare_asks(world, other, "N", seat=0)
    world.run(70)
    assert holder(other, 0) == giver.key


# S4.


def second_seat_of_one_who_is_out(world):
    other, old = world.seat("AB", bots=["buyer"], pace=5)
    goes_out(world, old)
    old.node.sit()
    world.until(lambda: old.is_signer)
    return other, old


@pytest.mark.parametrize("name", ["Ida", None], ids=["Ida took over", "control"])
def test_a_second_seat_that_comes_back_by_play_here_again_is_the_same_persons(world, name):
    """B went out and took the bot's seat. It is taken over while B's laptop is off, and B has it back and wins."""
    other, old = second_seat_of_one_who_is_out(world)
    dies(world, old)
    other.node.sit(2, name)
    world.run(3)
    old.restart()
    is_asked(world, old)
    old.node.sit(2, None, old.split.id)
    gets(world, old, 2, other)
    assert others_resign(world, [other, old], winner=2).is_confirmed
    lines = standings_lines([result_of(other)])
    assert any("B: won 1 of 1" in line for line in lines), (lines, told(other))


def test_results_and_verify_name_every_one_of_many_hand_overs(world):
    first, second = world.seat(["EA", "K"])
    for receiver, giver in [(second, first), (first, second)] * 3:
        moves_to(world, receiver, 0, giver)
    assert others_resign(world, [first, second], winner=0).is_confirmed
    assert verify(first).count("E played on") == "".join(_game_lines([result_of(first)])).count("E played on") == 6


def test_a_player_who_had_left_is_named_as_absent_for_a_gift(world):
    giver, taker, left = world.seat("ABC")
    left.leave()
    world.run(2)
    moves_to(world, taker, 0, giver)
    assert "The computer of C was absent then." in told(taker) and not taker.history.claims()


def test_a_name_stays_a_claim_through_a_rename_and_back(world):
    victim, mock = world.seat("AB", pace=5)
    dies(world, victim)
    first = spare_asks(world, mock, "X", seat=0)
    gets(world, first, 0, mock)
    second = spare_asks(world, mock, "a", seat=0)
    gets(world, second, 0, mock, first)
    assert len(audited(record_of(mock)).history.claims()) == 2


def test_a_winner_who_took_over_from_a_dead_laptop_is_not_confirmed_in_results(world):
    dead, other = world.seat("AB")
    dies(world, dead)
    ida = spare_asks(world, other, "Ida", seat=0)
    gets(world, ida, 0, other)
    others_resign(world, [other, ida], winner=0)
    lines = "\n".join(standings_lines([result_of(ida)]))
    assert "Ida: won 1 of 1 game (1 win is not confirmed)" in lines and "A: won 0 of 1" in lines


def test_the_result_names_an_absent_player_by_the_name_of_that_time(world):
    first, second, third = world.seat("ABC", pace=5)
    third.crash()
    all_continue(world, [first, second])
    moves_to(world, second, 0, first)
    first.node.sit(2, "Ida")
    gets(world, first, 2, second)
    assert [each.absent for each in audited(record_of(second)).history.transfers] == [("C",), ("C",)]
