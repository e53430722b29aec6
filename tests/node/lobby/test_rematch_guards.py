"""S1 at a rematch, where a node changes tables by itself."""

from contextlib import suppress

import pytest
from msgspec.structs import replace

from p2pgame.engine import Finish
from p2pgame.errors import TableError
from p2pgame.node import Sighting, notices
from p2pgame.node.frames import JoinRequest, RejectReason, Room, TurnAway
from p2pgame.record.genesis import Genesis
from p2pgame.record.rematch import table_of
from p2pgame.record.setup import Extras, pack_setup
from p2pgame_protocol.charter import Charter, Seat
from p2pgame_protocol.keys import Identity
from p2pgame_protocol.wire import pack
from tests.cluster import cheats
from tests.cluster.world import NOWHERE, World, rules
from tests.node.lobby.tables import (
    LONG_NAME,
    comes_from_the_end_screen,
    comes_to_the_door,
    gets_in_and_starts,
    hands_out,
    listing_of,
    lobby,
    opens_at,
    seated,
    shows,
)
from tests.node.seats import all_agree, goes_out, others_resign, spare_asks


def test_looking_at_a_changed_table_that_closes_approves_nothing(again, finished):
    opener = again.play_again(finished[0], "A", is_revised=True)
    guests = [comes_from_the_end_screen(again, finished[n], "ABC"[n], opener) for n in (1, 2)]
    opener.node.quit()
    again.run(0.5)
    opener.crash()
    again.play_again(finished[0], "A")
    again.run(15)
    assert not any(map(seated, guests))
    for guest in guests:
        guest.node.ready(lobby(guest).question.number)
    again.until(lambda: all(map(seated, guests)))


def test_losing_a_changed_tables_opener_approves_nothing(again, finished):
    opener = again.play_again(finished[0], "A", is_revised=True)
    guest = comes_from_the_end_screen(again, finished[1], "B", opener)
    again.play_again(finished[2], "C")
    opener.crash()
    again.run(6)
    again.play_again(finished[0], "A")
    again.run(15)
    assert not seated(guest)


def test_wait_in_a_rematch_outlives_the_table(again, finished):
    opener, guest = opens_at(again, finished[0], "A", 1), opens_at(again, finished[1], "B", 2)
    again.run(5)
    guest.node.wait()
    again.run(1)
    opener.node.quit()
    again.run(0.5)
    opener.crash()
    opens_at(again, finished[0], "A", 3), opens_at(again, finished[2], "C", 4)
    again.run(15)
    assert not seated(guest)


def test_wait_holds_for_whoever_happens_to_keep_the_rematch(again, finished):
    opener, _ = opens_at(again, finished[0], "A", 1), opens_at(again, finished[1], "B", 2)
    again.run(5)
    opener.node.wait()
    opens_at(again, finished[2], "C", 3)
    again.run(10)
    assert not seated(opener)


def test_a_table_that_the_player_has_left_is_not_approved(again, finished):
    cheat = again.play_again(finished[0], "A", is_revised=True)
    other = again.play_again(finished[2], "C", is_revised=True)
    cheat.node.change_time_limit(900)
    cheat.node.remove_guest(2)
    guest = comes_from_the_end_screen(again, finished[1], "B", cheat)
    guest.node.ready()
    again.until(lambda: any(each.by == ("C",) for each in guest.node.status.invitations))
    room = cheat.room
    assert guest.approvals[cheat.node.table_id]
    guest.node.accept_invitation(other.node.table_id)
    assert not guest.approvals[cheat.node.table_id]
    again.run(3)
    cheat.is_honest = False
    genesis = Genesis(pack(Charter(cheat.node.table_id, room.setup, room.seats)))
    cheat.do(lambda stage: setattr(stage, "genesis", genesis))
    again.block([guest], [other])
    again.run(15)
    assert not seated(guest)


def test_wait_and_ready_in_a_rematch_still_means_everyone(again, finished):
    cheat, guest = opens_at(again, finished[0], "A", 1), opens_at(again, finished[1], "B", 2)
    again.run(5)
    guest.node.wait()
    guest.node.ready()
    again.run(1)
    setup = cheat.node.status.setup
    seats = [seat for seat in cheat.room.seats if seat.key or seat.bot]
    hands_out(again, cheat, seats, replace(setup, extras=()), guest)
    assert not seated(guest)


def test_wait_and_ready_in_a_rematch_still_lets_it_meet(again, finished):
    first, guest = opens_at(again, finished[0], "A", 5), opens_at(again, finished[1], "B", 6)
    again.run(5)
    guest.node.wait()
    guest.node.ready()
    last = opens_at(again, finished[2], "C", 1)
    again.run(30)
    assert all(map(seated, (first, guest, last)))


def test_wait_and_ready_in_a_rematch_leaves_start_working(again, finished):
    opener, guest = opens_at(again, finished[0], "A", 1), opens_at(again, finished[1], "B", 2)
    again.run(5)
    guest.node.wait()
    guest.node.ready()
    guest.node.start()
    again.run(8)
    assert opener.node.status.invitations or lobby(guest).is_starting


def test_a_guest_cannot_take_an_awaited_players_seat_and_handicap_past_the_opener(again, finished):
    for terms in finished:
        terms.setup = terms.setup.with_extras([Extras(), Extras(), Extras(cash=500), Extras()])
    opener = again.play_again(finished[0], "A", is_revised=True)
    guest = comes_from_the_end_screen(again, finished[1], "B", opener)
    guest.node.ready()
    opener.node.start()
    again.run(1)
    assert lobby(opener).awaited == ("C",)
    guest.node.change_party(["C"])
    again.run(1)
    if not guest.status and lobby(guest).question:
        guest.node.ready()
    again.run(2)
    assert not seated(opener), (opener.history.names, [each.cash for each in opener.genesis.setup.extras])


def test_a_guest_cannot_take_the_openers_name(again, finished):
    opener = again.play_again(finished[1], "B", is_revised=True)
    opener.node.remove_guest(2)
    guest = comes_from_the_end_screen(again, finished[0], "A", opener)
    guest.node.change_party(["B"])
    again.run(0.3)
    guest.node.ready()
    guest.node.start()
    again.run(2)
    assert not seated(opener) or opener.history.names[opener.seat] == "B", opener.history.names


def test_an_old_key_without_a_pass_has_not_come(again, finished):
    cheat, guest = opens_at(again, finished[0], "A", 1), opens_at(again, finished[1], "B", 2)
    again.run(5)
    seats = list(cheat.room.seats)
    seats[2] = replace(seats[2], key=finished[2].old_key)
    hands_out(again, cheat, seats, cheat.node.status.setup, guest)
    assert not seated(guest)


def test_one_pass_holder_cannot_fill_a_rematch_with_members(again, finished):
    opener = opens_at(again, finished[0], "A", 1)
    keys = [Identity(bytes([number]) * 32).key for number in range(1, 101)]
    opener.node.transport = type("Quiet", (), dict.fromkeys(["send", "disconnect", "wake"], lambda *_: None))()
    for key in keys:
        opener.node.connected(key, "0000", NOWHERE)
        opener.node.received(key, [pack(JoinRequest(("B",), True, finished[1].sign_pass(key, opener.node.table_id)))])
    assert sum(map(opener.node.is_member, keys)) == 1


def waits_on_the_way_to_a_started_table(world, finished):
    """All are honest. B misses the start, is on the way back to that game, and says `wait` before its link is up."""
    opener, guest = opens_at(world, finished[0], "A", 5), opens_at(world, finished[1], "B", 6)
    world.run(5)
    world.block([guest], [opener])
    third = opens_at(world, finished[2], "C", 7)
    world.block([guest], [third])
    world.until(lambda: seated(opener))
    world.until(lambda: guest.node.status.opener_is_missing)
    table = opener.node.table_id
    guest.node.quit()
    guest.node.see_table(other_table(finished[2], third, 9))
    guest.node.see_table(listing_of(opener).sighting)
    assert guest.node.table_id == table
    guest.node.wait()
    return opener, guest, third


def other_table(terms, laptop, number):
    table = table_of(laptop.key, bytes([number]) * 8)
    return Sighting(
        table, laptop.key, NOWHERE, replace(terms.setup, passes=(terms.sign_pass(laptop.key, table),)), None
    )


def test_wait_on_the_way_to_a_started_rematch_outlasts_a_crash(again, finished):
    """S1: a node signs only on terms that its player still wants."""
    _opener, guest, _third = waits_on_the_way_to_a_started_table(again, finished)
    guest.crash()
    again.heal()
    again.start_again(guest)
    again.run(5)
    assert not seated(guest)


def test_wait_on_the_way_to_a_started_rematch_outlasts_a_change_of_table(again, finished):
    """S1: a node signs only on terms that its player still wants."""
    _opener, guest, third = waits_on_the_way_to_a_started_table(again, finished)
    guest.node.see_table(other_table(finished[2], third, 1))
    again.heal()
    again.run(8)
    assert not seated(guest)


def test_wait_on_the_way_to_a_started_rematch_holds_there(again, finished):
    _opener, guest, _third = waits_on_the_way_to_a_started_table(again, finished)
    again.heal()
    again.run(8)
    assert not seated(guest)
    guest.node.ready(guest.node.status.lobby.question.number)
    assert seated(guest)


def test_admitting_a_party_gives_away_no_reserved_seat_that_the_door_did_not_show(again, finished):
    """S1: in a rematch with changes, a stranger could otherwise get B's seat and handicap unseen."""
    opener = again.play_again(finished[0], "A", is_revised=True)
    opener.node.change_handicap(1, 500)
    opener.node.remove_guest(2)
    stranger, shown = comes_to_the_door(again, opener, [LONG_NAME, "B"])
    gets_in_and_starts(again, opener, stranger)
    assert shown == f"{LONG_NAME} & B" and not seated(opener)


def is_shown_another_table(world, terms, change):
    """The opener of a waiting rematch sends B a room with other seats. Returns B."""
    opener, guest = opens_at(world, terms[0], "A", 1), opens_at(world, terms[1], "B", 2)
    world.until(lambda: opener.node.is_member(guest.key))
    world.run(1)
    cheats.rewrite(opener, lambda frame: [] if isinstance(frame, Room) else [frame])
    setup = pack_setup(replace(opener.node.status.setup, extras=()))
    world.carry(opener, guest, pack(Room(setup, change(opener.room.seats), (), (), 0)))
    world.run(0.5)
    assert lobby(guest).question and lobby(guest).may_change
    return guest


@pytest.mark.parametrize("command", ["piece", "handicap", "remove a bot"])
def test_a_change_to_a_padded_rematch_crashes_no_node(again, finished, command):
    """The opener has added bots, and the guest chooses a piece, or tries to mend the table."""
    bots = tuple(Seat(f"X{number}", None, "buyer") for number in range(4))
    guest = is_shown_another_table(again, finished, lambda seats: (*bots, *seats))
    [own] = lobby(guest).own_seats
    with pytest.raises(TableError):
        if command == "piece":
            guest.node.choose_look(own, 5, 0)
        elif command == "handicap":
            guest.node.change_handicap(own, 500)
        else:
            guest.node.remove_bot(7)
    again.run(1)
    assert lobby(guest).own_names == ("B",)


def test_a_handicap_in_a_reordered_rematch_does_not_go_to_another_player(again, finished):
    """S1: B gives C 500, who is shown in the cheat A's place. A must not get it."""
    guest = is_shown_another_table(again, finished, lambda seats: (seats[2], seats[1], seats[0], seats[3]))
    with pytest.raises(TableError):
        guest.node.change_handicap(lobby(guest).names.index("C"), 500)
    setup, names = guest.node.status.setup, lobby(guest).names
    handicaps = {name: setup.extras_of(seat).cash for seat, name in enumerate(names) if setup.extras_of(seat).cash}
    assert not handicaps and lobby(guest).question


@pytest.mark.parametrize("crashes_again", [True, False], ids=["second crash", "control"])
def test_wait_after_a_restart_is_stored(again, finished, crashes_again):
    """S1: a node signs only on terms that its player still wants. All are honest."""
    opener, guest = opens_at(again, finished[0], "A", 5), opens_at(again, finished[1], "B", 6)
    again.run(5)
    again.block([guest], [opener])
    third = opens_at(again, finished[2], "C", 7)
    again.block([guest], [third])
    again.until(lambda: seated(opener))
    guest.crash()
    again.run(5)
    again.start_again(guest)
    guest.node.wait()
    if crashes_again:
        guest.crash()
        again.start_again(guest)
    again.heal()
    again.run(5)
    assert not seated(guest)


def test_admitting_a_numbered_name_does_not_approve_a_new_key_behind_the_plain_one(again, finished):
    """S1: the opener let in "B 2", and has seen another key behind "B", whose seat has a handicap."""
    opener = again.play_again(finished[0], "A", is_revised=True)
    opener.node.change_handicap(1, 500)
    opener.node.remove_guest(2)
    guest = comes_from_the_end_screen(again, finished[1], "B", opener)
    stranger = again.add("S")
    stranger.boot(opener.node.table_id).join(["B"], opener.key, NOWHERE, None, wants_seat=True)
    again.until(lambda: opener.node.status.applicants)
    guest.crash()
    again.run(2)
    [applicant] = opener.node.status.applicants
    opener.node.admit(applicant.key)
    again.get_ready([stranger])
    stranger.node.start()
    again.run(2)
    assert not seated(opener) and lobby(opener).question.changes.replaced


def test_a_player_can_always_take_play_again_back(again, finished):
    """S1: a node signs only on terms that its player still wants."""
    cheat, guest = opens_at(again, finished[0], "A", 1), opens_at(again, finished[1], "B", 2)
    again.run(5)
    shows(
        again, cheat, guest, [replace(seat, key=None) if seat.key == guest.key else seat for seat in cheat.room.seats]
    )
    guest.node.wait()
    cheat.crash()
    opens_at(again, finished[0], "A", 3), opens_at(again, finished[2], "C", 4)
    again.run(15)
    assert not seated(guest)


@pytest.mark.parametrize("is_rematch", [True, False], ids=["rematch with changes", "control"])
def test_a_name_that_was_seen_before_ready_keeps_its_key(again, finished, three, is_rematch):
    """S1: the key behind each name that I have seen is a term. D's link breaks just before B says `ready`."""
    world, cheat, guest, _ = three
    if is_rematch:
        world, cheat = again, again.play_again(finished[0], "A", is_revised=True)
        cheat.node.remove_guest(2)
        guest = comes_from_the_end_screen(world, finished[1], "B", cheat)
    guest.node.wait()
    world.run(1)
    seats, friend = cheat.room.seats, world.add("D")
    shows(world, cheat, guest, [*seats, Seat("D", friend.key, None)])
    assert "D" in lobby(guest).names
    shows(world, cheat, guest, seats)
    guest.node.ready()
    hands_out(world, cheat, [*seats, Seat("D", cheat.key, None)], cheat.node.status.setup, guest)
    assert not seated(guest)


def test_a_player_whom_a_changed_rematch_left_out_can_watch_and_ask(again, finished):
    """The lobby's rule 5: a node that gets no seat watches until its player asks for one. All are honest."""
    opener = again.play_again(finished[0], "A", is_revised=True)
    opener.node.remove_guest(2)
    guest = comes_from_the_end_screen(again, finished[1], "B", opener)
    opener.set_options(autoplay=None)
    again.block([guest], [opener])
    again.run(5)
    opener.node.remove_guest(1)
    opener.node.start()
    again.heal()
    again.until(lambda: opener.node.status.applicants)
    opener.node.admit(guest.key)
    again.run(5)
    assert guest.status and guest.told(notices.MissedStart) and not seated(guest)


def test_a_pass_that_names_anothers_new_key_moves_no_seat(again, finished):
    """S1: the cheat signs a pass for B's new key, so as to swap seats with B."""
    cheat, guest = opens_at(again, finished[0], "A", 1), opens_at(again, finished[1], "B", 2)
    third = opens_at(again, finished[2], "C", 3)
    cheat.node.wait()
    again.run(6)
    own, theirs, *rest = cheat.room.seats
    setup = cheat.node.status.setup
    setup = replace(setup, passes=(*setup.passes, finished[0].sign_pass(guest.key, cheat.node.table_id)))
    hands_out(again, cheat, [replace(own, key=guest.key), theirs, *rest], setup, guest, third)
    assert not seated(guest) and not seated(third) and lobby(guest).question and lobby(third).question


def answers(laptop, question):
    """The player says `ready` to a question that they were shown a moment ago."""
    with suppress(TableError):
        laptop.node.ready(question.number)


def with_a_handicap_for_c(terms):
    terms.setup = terms.setup.with_extras([Extras(cash=500 * (seat == 2)) for seat in range(len(terms.seats))])
    return terms


def test_ready_for_one_table_does_not_approve_the_next(again, finished):
    """S1: B answers a question about the plain rematch, just after their node has moved to a table with a handicap."""
    opens_at(again, finished[0], "A", 5)
    guest = opens_at(again, finished[1], "B", 6)
    again.run(5)
    guest.node.wait()
    again.run(1)
    shown = lobby(guest).question
    assert not shown.changes
    cheat = opens_at(again, with_a_handicap_for_c(finished[2]), "C", 1)
    cheat.is_honest = False
    again.until(lambda: lobby(guest).question and lobby(guest).question.changes.handicaps)
    answers(guest, shown)
    again.run(5)
    again.laptops[0].node.ready()
    again.run(5)
    assert not seated(guest), f"B signed for the handicaps {guest.genesis.setup.extras}"


def test_ready_for_a_changed_table_does_not_approve_the_plain_rematch(again, finished):
    """S1, all honest: B says `ready` to a time limit just as that table closes, and is seated in a game without one."""
    opener = again.play_again(finished[0], "A", is_revised=True)
    opener.node.change_time_limit(900)
    guest = comes_from_the_end_screen(again, finished[1], "B", opener)
    shown = lobby(guest).question
    assert guest.node.status.setup.time_limit == 900
    opener.node.quit()
    again.until(lambda: lobby(guest).is_opener)
    answers(guest, shown)
    opener.crash()
    again.play_again(finished[0], "A"), again.play_again(finished[2], "C")
    again.run(15)
    assert not seated(guest), f"B signed for a time limit of {guest.genesis.setup.time_limit}"


def test_ready_does_not_approve_other_terms_on_a_second_visit_to_one_table(again, finished):
    """S1: the table's id and the question's number are both the same, which is all that a screen goes by."""
    finished[2].setup = replace(finished[2].setup, time_limit=900)
    cheat = opens_at(again, finished[2], "C", 1)
    cheat.is_honest = False
    guest = opens_at(again, finished[1], "B", 6)
    again.until(lambda: lobby(guest).question)
    table, shown, shown_at = guest.node.table_id, lobby(guest).question, again.now
    assert not shown.changes.handicaps
    again.carry(cheat, guest, pack(TurnAway(RejectReason.CLOSED)))
    again.until(lambda: guest.node.table_id != table)
    cheat.do(lambda stage: stage.seats.change_handicap(2, 500))
    again.until(lambda: lobby(guest).question and lobby(guest).question.changes.handicaps)
    assert guest.node.table_id == table
    answers(guest, shown)
    assert not seated(guest), f"B signed for a handicap, {again.now - shown_at:.1f} s after a question without one"


def starts_without_the_guest(opener):
    """The opener gives itself a handicap, which the guest never sees, and plays against the bot."""
    opener.set_options(autoplay=None)
    for seat in 2, 1:
        opener.node.remove_guest(seat)
    opener.node.change_handicap(0, 1000)
    opener.node.start()
    assert opener.status


def admits_everyone(world, opener):
    for _ in range(20):
        world.run(1)
        for applicant in opener.node.status.applicants:
            opener.node.admit(applicant.key)


def drifts_to_another_table(world, finished, guest, opener):
    """The guest's link breaks, so its node goes to C's plain rematch by itself."""
    table = opener.node.table_id
    world.block([guest], [opener])
    third = opens_at(world, finished[2], "C", 1)
    world.until(lambda: guest.node.table_id != table)
    world.run(5)
    return third


@pytest.mark.parametrize("last_word", ["ready", "wait"])
def test_coming_back_to_a_changed_rematch_takes_no_bots_seat_unasked(again, finished, last_word):
    """S1: B's node must not ask for a bot's seat by itself, under a handicap that B has never seen."""
    opener = again.play_again(finished[0], "A", is_revised=True)
    guest = comes_from_the_end_screen(again, finished[1], "B", opener)
    guest.node.ready()
    if last_word == "wait":
        guest.node.wait()
    drifts_to_another_table(again, finished, guest, opener)
    starts_without_the_guest(opener)
    again.heal()
    admits_everyone(again, opener)
    assert not seated(guest), f"B signed for the handicaps {[each.cash for each in guest.genesis.setup.extras]}"


def test_an_opener_cannot_seat_a_guest_on_new_terms_by_closing_its_table(again, finished):
    """S1: the opener says `closed`, and starts the same table as an open game on other terms."""
    cheat = again.play_again(finished[0], "A", is_revised=True)
    guest = comes_from_the_end_screen(again, finished[1], "B", cheat)
    guest.node.ready()
    cheat.is_honest = False
    again.carry(cheat, guest, pack(TurnAway(RejectReason.CLOSED)))
    again.run(1)
    cheat.do(lambda stage: setattr(stage.seats, "setup", replace(stage.seats.setup, is_open=True)))
    cheat.node.ready()
    cheat.node.change_rules(rules("classic", ("salary=777",)))
    starts_without_the_guest(cheat)
    again.run(20)
    assert not seated(guest), f"B signed for a salary of {guest.genesis.setup.rules.switches.salary}"


def test_a_player_who_only_looked_at_a_changed_rematch_is_not_stuck_at_its_door(again, finished):
    """B has approved nothing there, and stays in the lobby with C."""
    opener = again.play_again(finished[0], "A", is_revised=True)
    guest = comes_from_the_end_screen(again, finished[1], "B", opener)
    third = drifts_to_another_table(again, finished, guest, opener)
    starts_without_the_guest(opener)
    again.heal()
    admits_everyone(again, opener)
    tables = []
    for _ in range(60):
        again.run(0.5)
        tables.append(guest.node.table_id)
    assert set(tables) == {third.node.table_id}


def test_coming_back_to_a_changed_rematch_asks_about_a_seat_on_other_terms(again, finished):
    """S1: as above, but the charter has B's seat."""
    cheat = again.play_again(finished[0], "A", is_revised=True)
    cheat.node.remove_guest(2)
    guest = comes_from_the_end_screen(again, finished[1], "B", cheat)
    guest.node.ready()
    seats, setup = cheat.room.seats, replace(cheat.node.status.setup, time_limit=900)
    again.carry(cheat, guest, pack(TurnAway(RejectReason.CLOSED)))
    again.run(1)
    genesis = Genesis(hands_out(again, cheat, seats, setup))
    cheat.do(lambda stage: setattr(stage, "genesis", genesis))
    again.run(10)
    assert not seated(guest) and lobby(guest).question.changes.earlier_setup
    guest.node.ready(lobby(guest).question.number)
    assert seated(guest)


def test_a_rematch_is_played_after_a_newcomer_kept_a_bots_name(world, again):
    """S1 and S2: the bots are named anew in a rematch, and one then has the newcomer's name."""
    [host] = world.seat("A", bots=["buyer", "buyer"], pace=1)
    spare = spare_asks(world, host, "Robo")
    world.until(lambda: seated(spare))
    for laptop in host, spare:
        laptop.play(Finish())
        world.run(3)
    world.until(lambda: spare.chain.is_over)
    table = [again.play_again(laptop.node.rematch(), laptop.name) for laptop in (host, spare)]
    again.until(lambda: all(map(seated, table)))
    assert table[1].history.names[table[1].seat] == "Robo"


def test_two_children_who_parted_each_bring_their_own_pass(world, again):
    first, second = world.seat(["EA", "K"])
    second.node.sit(1)
    world.run(1)
    all_agree(world, first)
    others_resign(world, [first, second], winner=0)
    table = [opens_at(again, first.node.rematch(), "E", 1), opens_at(again, second.node.rematch(), "K", 2)]
    again.until(lambda: all(map(seated, table)))
    assert [each.status.own_seats for each in table] == [(0,), (1, 2)]


def test_a_change_at_a_rematch_while_its_charter_is_on_its_way_seats_nobody_twice(again, finished):
    opener, guest = opens_at(again, finished[0], "A", 1), opens_at(again, finished[1], "B", 2)
    again.run(5)
    opens_at(again, finished[2], "C", 3)
    again.until(lambda: opener.playing)
    guest.node.change_time_limit(600)
    again.run(15)
    assert not seated(guest) and guest.node.status.setup.time_limit == 600


def test_a_change_is_not_approved_by_one_who_went_to_look_while_it_changed_again(again, finished):
    opener = again.play_again(finished[0], "A", is_revised=True)
    guest = comes_from_the_end_screen(again, finished[1], "B", opener)
    number = lobby(guest).question.number
    opener.node.change_handicap(0, 500)
    guest.node.ready(number)
    opener.node.remove_guest(2)
    opener.node.start()
    again.run(10)
    assert not seated(guest) and not opener.playing and lobby(guest).question.changes.handicaps


def test_a_pass_holder_who_is_also_admitted_to_watch_does_not_stop_a_rematch(finished, again):
    opener = opens_at(again, finished[0], "A", 1)
    opener.node.change_time_limit(600)
    second, third = (comes_from_the_end_screen(again, finished[n], "ABC"[n], opener) for n in (1, 2))
    request = third.stage.request
    third.stage.request = JoinRequest(("C",), False)
    again.hang_up(third, opener)
    again.until(lambda: opener.node.status.applicants)
    third.stage.request = request
    again.carry(third, opener, pack(request))
    again.run(1)
    opener.node.admit(third.key)
    again.get_ready([second, third])
    opener.node.start()
    again.until(lambda: all(seated(each) and each.chain.height for each in (opener, second, third)))


@pytest.mark.parametrize("seats", [[1], [1, 2]])
def test_a_rematch_with_too_few_people_left_opens_and_can_be_filled(again, seats):
    world = World()
    first, *_ = table = world.seat("ABC", "min-players=3")
    goes_out(world, first)
    for seat in seats:
        first.node.sit(seat, "A")
        world.run(1)
        all_agree(world, *table[seat:])
    others_resign(world, table, winner=1)
    opener = opens_at(again, first.node.rematch(), "A", 1)
    again.run(2)
    assert len(lobby(opener).seats) == 3 - len(seats)
    opener.node.add_bot("buyer")
    opener.node.add_bot("buyer")
    opener.node.start()
    again.run(2)
    assert seated(opener)
