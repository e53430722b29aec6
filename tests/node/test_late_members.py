"""Hand-overs at computers that were resumed, came late or hear only through another (S2 to S4)."""

from contextlib import suppress

import pytest
from msgspec.structs import replace

from p2pgame.client.result import facts
from p2pgame.engine import Resign, Roll
from p2pgame.errors import TableError
from p2pgame.node.frames import Directory, Guest, NoteFrame, StatusFrame
from p2pgame.node.notices import RequestEnd, SeatRequestEnded
from p2pgame.record.table_moves import Limit
from p2pgame_protocol.wire import pack
from tests.cluster import cheats
from tests.cluster.moments import (
    agree_to_go_back,
    all_continue,
    audited,
    comes_back,
    is_asked,
    plays_on,
    record_of,
)
from tests.cluster.recovery import describe
from tests.cluster.world import World
from tests.node.seats import dies, goes_out, holder, moves_to, others_resign, says_yes, spare_asks
from tests.node.test_hand_over_mishaps import gets, last_message, signs_twice, verify, watches
from tests.node.test_spare_finds_the_table import keeps_trying, result


def moves_to_a_spare(world, old, seat, *others):
    spare = spare_asks(world, old, old.history.names[seat])
    gets(world, spare, seat, old, *others)
    return spare


def a_roll_is_made(world, table):
    """Whoever is to roll does so, and the table has half a minute."""
    game, draws = table[0].game, table[0].history.draws
    [roller] = [each for each in table if game.active in each.status.own_seats]
    roller.play(Roll(), game.active)
    world.run(30)
    assert table[0].history.draws > draws, [describe(each) for each in table]


def old_laptop_is_asked(world, people=("A", "B"), **options):
    old, other = world.seat(list(people), **options)
    dies(world, old)
    moves_to(world, other, 0)
    plays_on(world, [other], rounds=4)
    old.restart()
    is_asked(world, old)
    return old, other


# S2: a computer that was resumed while no signer was running.


@pytest.mark.parametrize("seed", [0, 1, 2])
@pytest.mark.parametrize("was_off", [True, False], ids=["resumed", "control"])
def test_a_resumed_laptop_of_one_who_is_out_plays_beside_a_new_spare(was_off, seed):
    """C and D are out. The laptop of A and B dies. A goes to a spare, and B to D's laptop, which was put away."""
    world = World(seed)
    dead, survivor, resumed = world.seat(["AB", "C", "D"], pace=5)
    goes_out(world, survivor)
    goes_out(world, resumed)
    if was_off:
        resumed.crash()
    dies(world, dead)
    if was_off:
        resumed.restart()
    world.run(5)
    spare = spare_asks(world, survivor, "A")
    gets(world, spare, 0, survivor)
    resumed.node.sit(1)
    gets(world, resumed, 1, spare)
    a_roll_is_made(world, [spare, resumed])


@pytest.mark.parametrize("was_off", [True, False], ids=["resumed", "control"])
def test_a_resumed_spectators_laptop_plays_beside_a_new_spare(world, was_off):
    dead, survivor = world.seat(["AB", "C"], pace=5)
    goes_out(world, survivor)
    resumed = watches(world, dead)
    if was_off:
        resumed.crash()
    dies(world, dead)
    if was_off:
        resumed.restart()
    world.run(5)
    spare = spare_asks(world, survivor, "B")
    gets(world, spare, 1, survivor)
    resumed.node.sit(0)
    gets(world, resumed, 0, spare)
    a_roll_is_made(world, [spare, resumed])


@pytest.mark.parametrize("was_off", [True, False], ids=["resumed", "control"])
def test_a_resumed_old_laptop_plays_beside_a_spectator_who_was_seated_first(world, was_off):
    """B moves to A's keyboard and puts the laptop away. A's dies, and the two go to W's and to B's old one."""
    dead, resumed, survivor = world.seat("ABC", pace=5)
    goes_out(world, survivor)
    moves_to(world, dead, 1, resumed)
    watcher = watches(world, dead)
    if was_off:
        resumed.crash()
    dies(world, dead)
    if was_off:
        resumed.restart()
    world.run(5)
    watcher.node.sit(0)
    gets(world, watcher, 0, survivor)
    resumed.node.sit(1)
    gets(world, resumed, 1, watcher)
    a_roll_is_made(world, [watcher, resumed])


def test_continue_gets_a_table_past_a_resumed_laptop_that_does_not_sign(world):
    dead, survivor, resumed = world.seat(["AB", "C", "D"], pace=5)
    goes_out(world, survivor)
    goes_out(world, resumed)
    resumed.crash()
    dies(world, dead)
    resumed.restart()
    world.run(5)
    spare = spare_asks(world, survivor, "A")
    gets(world, spare, 0, survivor)
    resumed.node.sit(1)
    gets(world, resumed, 1, spare)
    spare.play(Roll())
    world.run(10)
    if spare.misses(resumed):
        spare.go_on()
        world.run(1)
    assert comes_back(world, resumed) and plays_on(world, [spare, resumed], rounds=6)


def test_a_resumed_laptop_plays_beside_the_survivor_who_took_the_other_seat(world):
    dead, survivor, resumed = world.seat(["AB", "C", "D"], pace=5)
    goes_out(world, survivor)
    goes_out(world, resumed)
    resumed.crash()
    dies(world, dead)
    resumed.restart()
    world.run(5)
    survivor.node.sit(0)
    gets(world, survivor, 0)
    resumed.node.sit(1)
    gets(world, resumed, 1, survivor)
    a_roll_is_made(world, [survivor, resumed])


def test_a_resumed_old_laptop_seats_a_spare_and_then_takes_the_other_seat(world):
    dead, resumed = world.seat("AB", pace=5)
    moves_to(world, dead, 1, resumed)
    resumed.crash()
    dies(world, dead)
    resumed.restart()
    world.run(5)
    spare = spare_asks(world, resumed, "A")
    gets(world, spare, 0, resumed)
    resumed.node.sit(1)
    gets(world, resumed, 1, spare)
    a_roll_is_made(world, [spare, resumed])


def test_a_resumed_spectator_is_seated_by_a_spare_that_came_while_it_was_off(world):
    dead, old = world.seat("AB", pace=5)
    resumed = watches(world, dead)
    resumed.crash()
    spare = moves_to_a_spare(world, old, 1, dead)
    old.crash()
    dies(world, dead)
    resumed.restart()
    assert keeps_trying(world, resumed, 0, spare)
    a_roll_is_made(world, [spare, resumed])


# S2: a signer that has only been told of the asker by a computer which it did not yet know.


@pytest.mark.parametrize("is_late", [True, False], ids=["late host", "control"])
def test_a_spectator_who_reaches_only_one_signer_is_heard_by_a_later_spare(world, is_late):
    """W is linked to B's computer alone. A's laptop dies and A comes to a spare. W then asks for the bot's seat."""
    dead, host = world.seat("AB", bots=["buyer"], pace=5)
    if is_late:
        old, host = host, moves_to_a_spare(world, host, 1, dead)
        old.crash()
    watcher = watches(world, host)
    dies(world, dead)
    spare = world.add("spare")
    world.block([spare], [watcher])
    world.visit(spare, host, names=["A"])
    gets(world, spare, 0, host)
    assert keeps_trying(world, watcher, 2, host, spare, seconds=130)


@pytest.mark.parametrize("is_late", [True, False], ids=["late host", "control"])
def test_a_spare_that_reaches_only_one_signer_is_heard_by_a_player_who_came_back(world, is_late):
    """C is absent while B moves and W comes to watch. C comes back, A's laptop dies, and A turns to W's."""
    dead, host, absent = world.seat("ABC", pace=5)
    absent.crash()
    all_continue(world, [dead, host])
    if is_late:
        old, host = host, moves_to_a_spare(world, host, 1, dead)
        old.crash()
    watcher = watches(world, host)
    world.block([watcher], [absent, dead])
    world.run(5)
    absent.restart()
    comes_back(world, absent)
    dies(world, dead)
    assert keeps_trying(world, watcher, 0, host, absent, seconds=130)


def test_a_spectator_whom_a_later_spare_was_never_told_of_knocks_there(world):
    dead, old = world.seat("AB", bots=["buyer"], pace=5)
    host = moves_to_a_spare(world, old, 1, dead)
    old.crash()
    watcher = watches(world, host)
    dies(world, dead)
    spare = spare_asks(world, host, "A")
    gets(world, spare, 0, host)
    assert keeps_trying(world, watcher, 2, host, spare)


def test_a_spare_passes_a_closing_that_came_before_its_only_host_sat_down(world):
    dead, old, mock = world.seat("ABC", pace=5)
    plays_on(world, [dead, old, mock], rounds=2)
    signs_twice(world, mock, last_message(mock))
    mock.crash()
    host = moves_to_a_spare(world, old, 1, dead)
    old.crash()
    dies(world, dead)
    spare = spare_asks(world, host, "A")
    assert gets(world, spare, 0, host) and spare.status.cheats == ("C",)


# S2: other mishaps.


def test_both_survivors_are_resumed_before_the_spare_comes(world):
    dead, second, third = world.seat("ABC", pace=5)
    for laptop in dead, second, third:
        laptop.crash(quietly=True)
    second.restart()
    spare = spare_asks(world, second, "A")
    third.restart()
    assert keeps_trying(world, spare, 0, second, third)
    a_roll_is_made(world, [spare, second, third])


def test_a_party_is_split_between_a_spare_and_a_keyboard_at_the_same_moment(world):
    dead, survivor = world.seat(["AB", "C"], pace=5)
    dies(world, dead)
    spare = spare_asks(world, survivor, "A")
    says_yes(survivor)
    survivor.node.sit(1)
    assert gets(world, spare, 0, survivor) and keeps_trying(world, survivor, 1, spare)
    a_roll_is_made(world, [spare, survivor])


def test_a_spare_dies_once_seated_and_the_next_two_children_share_a_third(world):
    dead, survivor = world.seat(["AB", "C"], pace=5)
    dies(world, dead)
    first = spare_asks(world, survivor, "A")
    gets(world, first, 0, survivor)
    dies(world, first)
    second = world.add("second")
    world.visit(second, survivor, names=["A", "B"])
    assert gets(world, second, 0, survivor) and gets(world, second, 1, survivor)
    a_roll_is_made(world, [second, survivor])


def test_a_spare_that_gave_its_seat_back_is_the_only_survivor_next_day(world):
    old, other = world.seat("AB", pace=5)
    spare = moves_to_a_spare(world, old, 0, other)
    moves_to(world, old, 0, spare, other)
    for laptop in old, other, spare:
        laptop.crash(quietly=True)
    spare.restart()
    world.run(5)
    assert keeps_trying(world, spare, 0) and keeps_trying(world, spare, 1)


def test_a_spare_is_seated_when_the_holder_hangs_with_its_links_up(world):
    hung, survivor = world.seat("AB", pace=5)
    cheats.sign_nothing(hung)
    survivor.play(Limit(600))
    world.run(6)
    spare = spare_asks(world, survivor, "A")
    assert gets(world, spare, 0, survivor)


def test_a_spare_is_seated_while_a_third_players_link_blinks(world):
    dead, second, third = world.seat("ABC", pace=5)
    dies(world, dead)
    spare = spare_asks(world, second, "A")
    for _ in range(4):
        says_yes(second)
        world.block([third], [second, spare])
        world.run(2)
        world.heal()
        world.run(2)
    assert keeps_trying(world, spare, 0, second, third) and third.is_signer


def test_two_who_are_out_each_take_a_seat_of_the_dead_laptop_at_once(world):
    dead, one, other = world.seat(["AB", "C", "D"], pace=5)
    goes_out(world, one)
    goes_out(world, other)
    dies(world, dead)
    one.node.sit(0)
    other.node.sit(1)
    for _ in range(60):
        for laptop, seat in (one, 0), (other, 1):
            says_yes(laptop)
            with suppress(TableError):
                if laptop.status.asking_for:
                    continue
                if laptop.status.is_asked and laptop.split.seats_to_decide:
                    laptop.node.sit(seat)
                elif laptop.status.is_asked:
                    laptop.rejoin()
                elif holder(laptop, seat) != laptop.key:
                    laptop.node.sit(seat)
        world.run(1)
    assert [holder(each, seat) for each in (one, other) for seat in (0, 1)] == [one.key, other.key] * 2


def test_a_spectators_noes_and_yeses_count_for_nothing(world):
    dead, second, third = world.seat("ABC", pace=5)
    mock = watches(world, second)
    mock.is_honest = False
    dies(world, dead)
    spare = spare_asks(world, second, "A")
    wish = second.status.seat_questions[0].request

    def answer(_):
        note = mock.playing._notes.seat_answers([wish], [(wish, RequestEnd.REFUSED)], mock.chain.height)
        for peer in list(mock.cables):
            world.carry(mock, peer, pack(NoteFrame(note.raw)))

    mock.on_tick = answer
    assert gets(world, spare, 0, second, third) and not spare.told(SeatRequestEnded)


def test_one_who_is_out_and_says_that_it_signs_and_reads_delays_no_spare(world):
    dead, survivor, mock = world.seat("ABC", pace=5)
    goes_out(world, mock)
    lies = {"signers": (mock.key,), "is_reading": True, "offered": (0, 1), "is_stale": True}
    cheats.rewrite(mock, lambda frame: [replace(frame, **lies) if isinstance(frame, StatusFrame) else frame])
    dies(world, dead)
    spare = spare_asks(world, survivor, "A")
    assert gets(world, spare, 0, survivor) and not survivor.status.offered_seats


@pytest.mark.parametrize("mishap", ["link fails", "lid closes", "control"])
def test_a_spare_whose_first_welcome_is_lost_is_let_in_by_the_others(world, mishap):
    """The spare waits at three doors. B says yes first, in the seconds before its link to the spare is seen to fail."""
    dead, first, *others = world.seat("ABCD", pace=5)
    dies(world, dead)
    spare = spare_asks(world, others[0], "A")
    world.run(2)
    assert all(each.status.seat_questions for each in (first, *others))
    if mishap != "control":
        world.block([first], [spare])
    says_yes(first)
    world.run(1)
    if mishap == "lid closes":
        dies(world, first)
    assert keeps_trying(world, spare, 0, *[each for each in (first, *others) if each.node], seconds=130)


def test_a_spare_that_one_who_is_out_lists_as_a_guest_is_still_put_to_the_player(world):
    dead, survivor, mock = world.seat("ABC", pace=5)
    goes_out(world, mock)
    mock.is_honest = False
    dies(world, dead)
    spare = spare_asks(world, survivor, "A")
    world.carry(mock, survivor, pack(Directory((), (Guest(spare.key, "Z"),))))
    world.run(1)
    assert holder(survivor, 0) == dead.key
    assert gets(world, spare, 0, survivor) and survivor.history.names[0] == "A"


# S3.


def test_give_for_a_stolen_seat_does_not_cover_a_second_theft_after_it_came_back(world):
    old, mock = old_laptop_is_asked(world)
    old.node.give(0)
    world.run(2)
    moves_to(world, old, 0, mock)
    cheats.take_their_seat(mock, None, seat=0)
    is_asked(world, old)
    with pytest.raises(TableError):
        old.rejoin()
    assert holder(old, 0) == old.key and mock.history.is_claim(mock.history.transfers[-1])


def test_a_lost_seat_is_not_given_by_going_away_or_coming_back(world):
    old, other = old_laptop_is_asked(world)
    for command in lambda: old.node.go_away(0), old.node.come_back, lambda: old.node.offer_seat(0), old.rejoin:
        with suppress(TableError):
            command()
        world.run(1)
    assert holder(old, 0) == old.key and other.history.claims()


def test_switching_autoplay_on_under_a_summary_with_a_lost_seat_accepts_nothing(world):
    old, other = old_laptop_is_asked(world)
    old.node.sit(0)
    old.set_options(autoplay="buyer")
    world.run(70)
    assert holder(old, 0) == old.key and other.history.claims()


def test_leaving_under_a_summary_with_a_lost_seat_and_starting_again_asks_again(world):
    old, other = old_laptop_is_asked(world)
    old.leave()
    world.run(6)
    old.crash()
    old.restart()
    assert is_asked(world, old).seats_to_decide and other.history.claims()


def test_a_gift_of_one_seat_on_ones_own_fork_does_not_cover_the_other_seat_stolen(world):
    victim, mock = world.seat(["AB", "C"], pace=5)
    world.block([victim], [mock])
    world.run(5)
    cheats.take_their_seat(mock, None, seat=1)
    cheats.never_give_way(mock)
    victim.go_on()
    spare = world.add("spare")
    world.block([spare], [mock])
    world.visit(spare, victim, names=["A"])
    gets(world, spare, 0, victim)
    world.heal()
    world.until(lambda: victim.split)
    with pytest.raises(TableError):
        victim.rejoin()
    assert [each.seat for each in victim.split.seats_to_decide] == [1] and mock.history.claims()


def test_a_seat_that_was_received_is_asked_about_when_the_giver_steals_it_back(world):
    mock, victim = world.seat(["AB", "C"], pace=5)
    moves_to(world, victim, 1, mock)
    cheats.take_their_seat(mock, None, seat=1)
    assert [each.seat for each in is_asked(world, victim).seats_to_decide] == [1]
    world.run(20)
    assert victim.key not in mock.chain.seating.signers and len(mock.history.claims()) == 1


def test_a_seat_that_was_received_is_asked_about_when_the_giver_goes_back_before_the_gift(world):
    mock, victim = world.seat(["AB", "C"], pace=5)
    height = mock.chain.height
    moves_to(world, victim, 1, mock)
    mock.is_honest = False
    cheats.never_give_way(mock)
    cheats.drop_at(mock, height, (mock.key,))
    world.run(20)
    assert holder(victim, 1) == victim.key and [each.seat for each in victim.split.seats_to_decide] == [1]


def test_the_old_laptop_dies_as_its_seat_comes_back_and_a_spare_gets_it(world):
    old, other = old_laptop_is_asked(world, pace=5)
    old.node.sit(0)
    world.run(1)
    old.crash(quietly=True)
    says_yes(other)
    world.run(6)
    spare = spare_asks(world, other, "A")
    assert gets(world, spare, 0, other) and all(map(other.history.is_claim, other.history.transfers))


def test_going_back_puts_two_stolen_seats_where_they_were(world):
    old, other = world.seat(["AB", "C"], pace=5)
    dies(world, old)
    moves_to(world, other, 0)
    moves_to(world, other, 1)
    old.restart()
    is_asked(world, old)
    old.node.give(0)
    old.rewind()
    agree_to_go_back(world, [other])
    world.run(8)
    assert old.status.own_seats == (0, 1) and old.chain.head == other.chain.head and not other.history.transfers


def test_a_give_to_a_spare_is_not_used_after_the_seat_has_been_elsewhere_and_back(world):
    giver, other = world.seat(["AB", "C"], pace=5)
    spare = spare_asks(world, giver, "A")
    giver.node.give(0)
    world.run(2)
    other.node.sit(0)
    world.run(1)
    giver.node.give(0)
    world.run(3)
    giver.node.sit(0)
    world.run(1)
    other.node.give(0)
    world.run(3)
    spare.node.sit(0)
    other.on_tick = says_yes
    world.run(20)
    assert holder(giver, 0) == giver.key and len(giver.history.transfers) == 2


# S4.


def test_a_result_names_two_keyboards_that_were_absent_for_a_theft(world):
    first, second, third = world.seat(["A", "BC", "D"], pace=5)
    first.crash()
    dies(world, second)
    moves_to(world, third, 1)
    [transfer] = audited(record_of(third)).history.transfers
    assert set(transfer.absent) == {"A", "B", "C"}
    assert "old computer of B was missing, and has not confirmed" in verify(third) and "A and C" in result(third)


def test_a_result_names_an_absent_spare_that_never_signed(world):
    old, second = world.seat("AB", bots=["buyer"], pace=5)
    spare = moves_to_a_spare(world, old, 0, second)
    dies(world, spare)
    all_continue(world, [second])
    second.node.sit(2, "Z")
    world.run(3)
    assert second.history.transfers[-1].absent == ("A",) and "A" in second.history.unconfirmed()


def test_a_theft_that_is_put_back_with_a_kept_request_stays_a_claim(world):
    old, mock = old_laptop_is_asked(world, pace=5)
    plays_on(world, [mock], rounds=2)
    old.node.sit(0)
    world.run(2)
    says_yes(mock)
    world.run(5)
    assert holder(mock, 0) == old.key and old.status.is_asked
    assert mock.history.claims() and not audited(record_of(mock)).is_confirmed


def test_the_facts_of_every_computer_agree_after_a_chain_of_spares(world):
    old, other = world.seat("AB", pace=5)
    first = moves_to_a_spare(world, old, 0, other)
    dies(world, first)
    second = spare_asks(world, other, "A")
    gets(world, second, 0, other)
    audit = others_resign(world, [second, other], 0)
    world.run(5)
    histories = [old.history, other.history, second.history, audit.history]
    told = [facts(each.transfers, each.claims(), audit.genesis.setup, each.people) for each in histories]
    assert told.count(told[0]) == 4 and [each["claim"] for each in told[0]["handovers"]] == [False, True]
    assert not audit.is_confirmed


def test_a_seat_that_is_stolen_in_two_steps_through_a_bots_name_stays_a_claim(world):
    victim, mock = world.seat("AB", bots=["buyer"], pace=5)
    dies(world, victim)
    mock.node.sit(0, "Q")
    world.run(3)
    mock.node.sit(2, "a")
    world.run(3)
    mock.play(Resign(), 0)
    mock.play(Resign(), 1)
    world.run(3)
    history = audited(record_of(mock)).history
    assert history.chain.is_over and history.claims() == history.transfers and history.unconfirmed() == ("A",)


# One who is out gets in first.


def test_one_who_is_out_goes_on_alone_first_and_then_answers_nothing(world):
    dead, survivor, mock = world.seat(["AB", "C", "D"], pace=50)
    goes_out(world, survivor)
    goes_out(world, mock)
    dies(world, dead)
    cheats.sign_nothing(mock)
    mock.sign_drop((mock.key,))
    world.run(2)
    for _ in range(50):
        with suppress(TableError):
            if not survivor.status.asking_for:
                survivor.node.sit(0)
        world.run(1.5)
        says_yes(survivor)
        with suppress(TableError):
            survivor.go_on()
        world.run(1.5)
    assert holder(survivor, 0) == survivor.key, describe(survivor)
