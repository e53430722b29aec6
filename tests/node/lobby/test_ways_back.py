"""S1, the lobby and rematches: ways back to a game that has started, tables that share an id, and changed minds."""

import pytest
from msgspec.structs import replace

from p2pgame.errors import TableError
from p2pgame.node import Sighting, notices
from p2pgame.node.frames import JoinRequest, Ready, RejectReason, Start, TurnAway, Verdict, Welcome, read_frame
from p2pgame.record.genesis import Genesis
from p2pgame.record.rematch import table_of as table_of_key
from p2pgame.record.setup import Extras, Setup, pack_setup
from p2pgame.store.pending import tables_with_pending_seats
from p2pgame_protocol.charter import Charter, Seat
from p2pgame_protocol.wire import pack
from tests.client.harness import Client
from tests.cluster.lobby import LobbyWorld
from tests.cluster.world import NOWHERE, rules
from tests.node.lobby.computer import opens_a_lobby
from tests.node.lobby.tables import comes_from_the_end_screen, hands_out, listing_of, lobby, opens_at, seated, shows
from tests.node.lobby.test_between_runs import misses_the_start


def asks_again(world, terms, name, number):
    laptop = opens_at(world, terms, name, number)
    world.referee.terms.plays_again(laptop, terms.seats, terms.setup)
    return laptop


def table_of(*parties, start_at=0, is_open=True):
    world = LobbyWorld(real_dice=True)
    opener, *guests = laptops = [world.add(name) for name in "ABCDEFGH"[: len(parties)]]
    opener.boot().open(parties[0], Setup(rules("classic"), is_open=is_open), start_at=start_at)
    for guest, party in zip(guests, parties[1:], strict=True):
        world.visit(guest, opener, names=party)
        world.run(0.5)
        if not is_open:
            opener.node.admit(guest.key)
            world.run(0.5)
    return world, *laptops


def sends(world, mock, receiver, *frames):
    mock.is_honest = False
    for frame in frames:
        world.carry(mock, receiver, pack(frame))
    world.run(0.5)


def changed_table(world, terms):
    opener = world.play_again(terms, "A", is_revised=True)
    opener.set_options(autoplay=None)
    return opener


# The way back to a rematch that has started.


def misses_the_rematchs_start(world, finished):
    """B is ready at A's table when its Wi-Fi drops. C comes, the game starts, and B follows a stale listing."""
    opener, guest = asks_again(world, finished[0], "A", 5), asks_again(world, finished[1], "B", 6)
    world.run(5)
    world._see = lambda *_: None  # From here on the test gives the listings.
    third = asks_again(world, finished[2], "C", 7)
    stale = listing_of(third).sighting
    world.block([guest], [opener, third])
    third.node.see_table(listing_of(opener).sighting)
    world.until(lambda: seated(opener) and seated(third))
    assert guest.key in opener.chain.seating.owners
    world.until(lambda: guest.node.status.opener_is_missing)
    guest.node.see_table(stale)
    world.until(lambda: lobby(guest).is_opener)
    del world._see
    return opener, guest, third


@pytest.mark.parametrize("seconds", [6, 35], ids=["control", "35 seconds"])
def test_a_bad_link_on_the_way_back_to_a_started_rematch_does_not_end_the_program(world, finished, tmp_path, seconds):
    """All are honest. B sees the game's listing, and then its Wi-Fi is down again. SPEC has it go on after 5 s."""
    opener, guest, _ = misses_the_rematchs_start(world, finished)
    client = Client(guest, tmp_path)
    guest.node.see_table(listing_of(opener).sighting)
    world.run(seconds)
    assert not client.session.error
    world.heal()
    world.until(lambda: seated(guest), 10)


def lists_a_game(world, table, charter=None):
    """A mock with no part in any game, whose listing says that this table has started."""
    mock = world.add("Z")
    mock.is_honest, mock.tamper = False, lambda *_: []
    mock.boot(table).open(["Z"], Setup(rules("classic")))
    game = Genesis(charter(mock)).id if charter else bytes(32)
    return mock, Sighting(table, mock.key, NOWHERE, None, game, tuple(world.by_key))


def test_a_strangers_silence_does_not_end_a_rematch(world, finished, tmp_path):
    """SPEC: it "stays there until it is answered, or 5 s have passed". The real table is open all the while."""
    opener, guest, _ = has_drifted_from_a_changed_table(world, finished)
    client = Client(guest, tmp_path)
    _, seen = lists_a_game(world, opener.node.table_id)
    guest.node.see_table(seen)
    world.run(35)
    assert not client.session.error


def test_a_strangers_turn_away_does_not_cost_the_way_back_to_a_started_rematch(world, finished):
    opener, guest, _ = misses_the_rematchs_start(world, finished)
    mock, seen = lists_a_game(world, opener.node.table_id)
    guest.node.see_table(seen)
    world.until(lambda: mock in guest.cables)
    sends(world, mock, guest, TurnAway(RejectReason.STARTED))
    mock.crash()
    world.heal()
    world.run(60)
    assert seated(guest), f"B is asked {lobby(guest).question}, and waits for {lobby(guest).awaited}"


def has_drifted_from_a_changed_table(world, finished):
    """B was ready at A's changed table, lost the link for a while, and now waits at C's plain one."""
    opener = changed_table(world, finished[0])
    guest = comes_from_the_end_screen(world, finished[1], "B", opener)
    guest.node.ready()
    world.block([guest], [opener])
    third = asks_again(world, finished[2], "C", 1)
    world.until(lambda: guest.node.table_id == third.node.table_id)
    world.run(2)
    return opener, guest, third


def test_a_strangers_charter_without_a_seat_does_not_take_a_player_out_of_a_rematch(world, finished):
    """Rule 5 lets only the opener's charter do that. A's lobby is still open, and has B's seat reserved."""
    opener, guest, _ = has_drifted_from_a_changed_table(world, finished)
    table = opener.node.table_id

    def charter(mock):
        seats = (Seat("A", mock.key, None), Seat("Robo", None, "buyer"))
        return pack(Charter(table, pack_setup(Setup(rules("classic"))), seats))

    mock, seen = lists_a_game(world, table, charter)
    guest.node.see_table(seen)
    if guest.node.table_id == table:
        world.until(lambda: mock in guest.cables)
        sends(world, mock, guest, Welcome(charter(mock)))
    mock.crash()
    world.heal()
    world.run(40)
    assert not guest.playing, f"B watches a game of {guest.history.names}, and has {guest.node.status.invitations}"


def test_a_strangers_charter_with_other_terms_does_not_hold_a_player(world, finished):
    """B is asked, with no word that the charter is a stranger's, and no longer hears of A's lobby."""
    opener, guest, _ = has_drifted_from_a_changed_table(world, finished)
    table = opener.node.table_id

    def charter(mock):
        seats = (Seat("A", mock.key, None), Seat("B", guest.key, None))
        return pack(Charter(table, pack_setup(Setup(rules("classic"), time_limit=60)), seats))

    mock, seen = lists_a_game(world, table, charter)
    guest.node.see_table(seen)
    if guest.node.table_id == table:
        world.until(lambda: mock in guest.cables)
        sends(world, mock, guest, Welcome(charter(mock)))
    assert not seated(guest)
    world.heal()
    world.run(40)
    is_held = guest.node.table_id == table and not opener.room.has_seat(guest.key)
    assert not is_held or guest.node.status.invitations, f"{lobby(guest).question.is_from_fellow_guest=}"


def test_wait_at_ones_own_table_ends_the_way_back(world, finished):
    _, guest, _ = misses_the_rematchs_start(world, finished)
    guest.node.wait()
    world.heal()
    world.run(10)
    assert not seated(guest)


# The way back when the opener has gone.


@pytest.mark.parametrize("opener_stays", [True, False], ids=["control", "the opener dies"])
def test_the_last_to_come_to_a_rematch_can_hand_over_the_charter(world, finished, opener_stays):
    """All are honest. C's coming starts the game at once, so B never saw a room with C's key in it."""
    opener, guest = asks_again(world, finished[0], "A", 5), asks_again(world, finished[1], "B", 6)
    world.run(5)
    third = asks_again(world, finished[2], "C", 7)
    world.block([guest], [opener, third])
    third.node.see_table(listing_of(opener).sighting)
    world.until(lambda: seated(opener) and seated(third))
    assert guest.key in third.chain.seating.owners
    if not opener_stays:
        opener.crash()
    world.run(4)
    world.heal()
    world.run(60)
    assert third in guest.cables
    assert seated(guest), f"B is linked to C's game, and waits for {lobby(guest).awaited}"


@pytest.mark.parametrize("command", ["join", "resume"])
def test_a_guest_who_lost_power_at_the_start_comes_back_after_the_opener_has_gone(computer, command):
    """All are honest. C had a seat in the last room that B saw, and C's key is in B's stored approval."""
    world = computer.world
    opener, third = opens_a_lobby(world), world.add("C")
    third.boot(opener.node.table_id).join(["C"], opener.key, NOWHERE, None, wants_seat=True)
    world.get_ready([third])
    computer.types("join", opener)
    misses_the_start(computer, opener)
    opener.crash()
    guest = computer.types(command, third)
    world.run(20)
    assert third in guest.cables
    assert seated(guest), f"B is linked to C's game, and its opener is missing: {guest.node.status.opener_is_missing}"


@pytest.mark.parametrize("seconds", [10, 35], ids=["control", "35 seconds"])
def test_a_lost_link_on_the_way_back_does_not_delete_the_key_of_a_seat(computer, tmp_path, seconds):
    """All are honest. B missed the start, types `join`, and loses the Wi-Fi before the charter has come."""
    world = computer.world
    opener = opens_a_lobby(world)
    earlier = computer.types("join", opener)
    misses_the_start(computer, opener)
    world.block([earlier], [opener])
    guest = computer.types("join", opener)
    assert guest.key == earlier.key and guest.key in opener.chain.seating.owners
    client = Client(guest, tmp_path / "screen")
    world.run(seconds)
    computer.launcher._put_away(guest.node, client.session)
    guest.crash()
    kept = tables_with_pending_seats(computer.launcher.home.lobbies)
    world.heal()
    guest = computer.types("join", opener)
    world.run(5)
    if not seated(guest):  # One who has been told that the table is closed is asked again.
        guest.node.ready()
    assert seated(guest), f"B was told {client.session.error!r}, and has keys for {kept}"


# Two tables with one id.


@pytest.mark.parametrize("is_revised", [False, True])
@pytest.mark.parametrize("is_copied", [False, True])
def test_a_table_under_another_keys_id_is_passed_over(world, finished, is_revised, is_copied):
    guest, mock = asks_again(world, finished[1], "B", 6), opens_at(world, finished[2], "C", 1)
    mock.is_honest = False
    table = table_of_key(guest.key if is_copied else mock.key, bytes(8))
    meeting = mock.node._lobby.meeting
    meeting.move_to(table)
    mock.node._lobby.role = meeting._open(table, is_revised=is_revised, is_approved=True)
    world.run(10)
    assert (guest.node.table_id == table or bool(guest.node.status.invitations)) != is_copied


# Changed minds and two things at once, in an ordinary lobby.


def test_a_change_that_is_undone_needs_no_second_ready():
    world, opener, guest = table_of("A", "B")
    world.get_ready([guest])
    opener.node.change_time_limit(600)
    world.run(0.5)
    assert lobby(guest).question
    opener.node.change_time_limit(0)
    opener.node.start()
    world.until(lambda: seated(guest), 3)


def test_an_answer_does_not_count_when_its_question_went_and_came_back():
    world, opener, guest = table_of("A", "B")
    world.get_ready([guest])
    opener.node.change_time_limit(600)
    world.run(0.5)
    number = lobby(guest).question.number
    for seconds in 0, 600:
        opener.node.change_time_limit(seconds)
        world.run(0.5)
    with pytest.raises(TableError):
        guest.node.ready(number)


def test_a_second_ready_replaces_the_first():
    world, opener, guest = table_of("A", "B")
    world.get_ready([guest])
    seats, first = opener.room.seats, opener.node.status.setup
    opener.node.change_time_limit(600)
    world.run(0.5)
    guest.node.ready()
    hands_out(world, opener, seats, first, guest)
    assert not seated(guest)


def test_a_handicap_that_is_set_as_the_last_seat_gets_ready_starts_nothing():
    world, opener, guest = table_of("A", "B", start_at=2)
    guest.node.ready()
    opener.node.change_handicap(0, 500)
    world.run(2)
    assert not opener.playing and lobby(guest).question.changes.handicaps
    guest.node.ready()
    world.until(lambda: seated(guest), 3)


def test_two_guests_who_swap_names_at_once_are_put_to_everyone():
    world, opener, one, other = table_of("A", "B", "C")
    world.get_ready([one, other])
    one.node.change_party(["C"]), other.node.change_party(["B"])
    world.run(1)
    one.node.start()
    world.run(1)
    assert all(lobby(each).question for each in (opener, one, other))
    for each in opener, one, other:
        each.node.ready()
    world.until(lambda: all(map(seated, (opener, one, other))), 3)


def test_a_child_who_moves_to_another_keyboard_is_put_to_the_opener():
    world, opener, one, other = table_of("A", ["B", "Kid"], "C")
    opener.node.change_handicap(2, 500)
    world.run(0.5)
    world.get_ready([one, other])
    one.node.change_party(["B"])
    world.run(0.5)
    other.node.change_party(["C", "Kid"])
    world.run(0.5)
    assert [player.name for player in lobby(opener).question.changes.replaced] == ["Kid"]


def test_a_change_of_party_and_back_that_crosses_the_start_seats_no_child():
    world, opener, guest = table_of("A", "B")
    world.get_ready([guest])
    guest.node.change_party(["B", "Kid"])
    world.until(lambda: len(opener.room.seats) == 3)
    opener.node.choose_look(0, 3, 3)
    world.run(0.5)
    guest.node.change_party(["B"])
    opener.node.start()
    world.run(2)
    assert guest.history.names == opener.history.names if seated(guest) else lobby(guest).question


def test_a_start_lapses_when_a_link_is_replaced():
    world, opener, one, other = table_of("A", "B", "C")
    world.get_ready([one])
    opener.node.start()
    world.connect(one, opener)
    other.node.ready()
    world.run(2)
    assert not opener.playing and not lobby(opener).is_starting


def test_a_spectator_who_leaves_does_not_stop_a_start():
    world, opener, guest = table_of("A", "B")
    watcher = world.add("W")
    world.visit(watcher, opener, wants_seat=False)
    world.run(0.5)
    opener.node.start()
    watcher.crash()
    world.run(1)
    guest.node.ready()
    world.until(lambda: seated(guest), 3)


def test_a_guest_who_is_removed_as_they_get_ready_has_no_seat():
    world, opener, one, other = table_of("A", "B", "C", is_open=False)
    world.get_ready([one])
    opener.node.start()
    other.node.ready()
    opener.node.remove_guest(2)
    world.run(3)
    assert seated(one) and not seated(other) and other.told(notices.TurnedAway)


def test_a_handicap_waits_out_a_change_of_rule_set_with_a_lid_closed():
    world, opener, guest = table_of("A", "B")
    opener.node.change_handicap(1, 500)
    world.run(0.5)
    guest.node.ready()
    world.block([guest], [opener])
    world.run(4)
    opener.node.change_rules(rules("classic", ("target=1800",)))
    world.heal()
    world.run(3)
    assert [player.cash for player in lobby(guest).question.changes.handicaps] == [0]
    guest.node.ready(), opener.node.ready(), opener.node.start()
    world.until(lambda: seated(guest), 3)


def test_a_yes_and_a_no_at_the_door_at_once_crash_nobody():
    world, opener, one, other = table_of("A", "B", "C", is_open=False)
    visitor = world.add("D")
    world.visit(visitor, opener)
    world.run(0.5)
    one.node.admit(visitor.key), other.node.deny(visitor.key)
    world.run(0.3)
    assert opener.room.has_seat(visitor.key) != bool(visitor.told(notices.TurnedAway))


def test_a_visitor_cannot_admit_themselves_or_start():
    world, opener, guest = table_of("A", "B", is_open=False)
    world.get_ready([guest])
    mock = world.add("Z")
    world.visit(mock, opener)
    world.run(0.5)
    sends(world, mock, opener, Verdict(mock.key, True), Ready(opener.room.terms_id), Start())
    assert not opener.playing and not opener.room.has_seat(mock.key)


def test_a_second_knock_does_not_change_who_is_admitted():
    world, opener = table_of("A", is_open=False)
    mock = world.add("Z")
    world.visit(mock, opener, wants_seat=False)
    world.run(0.5)
    sends(world, mock, opener, JoinRequest(("Y", "X"), True))
    opener.node.admit(mock.key)
    sends(world, mock, opener, JoinRequest(("Y", "X"), True))
    assert lobby(opener).names == ["A"] and lobby(opener).spectators == ("Z",)


@pytest.mark.parametrize("name", ["c", "Ç", " C ", "C\u200b", "\x1b[1mC", "\N{FULLWIDTH LATIN CAPITAL LETTER C}"])
def test_another_spelling_of_a_known_name_keeps_its_key(name):
    world, opener, guest, _ = table_of("A", "B", "C")
    world.get_ready([guest])
    world.run(1)
    seats = [*opener.room.seats[:2], Seat(name, opener.key, None)]
    hands_out(world, opener, seats, opener.node.status.setup, guest)
    assert not seated(guest) and lobby(guest).question.changes.replaced


def test_a_name_keeps_its_key_while_it_is_shown_as_reserved():
    world, opener, guest, _ = table_of("A", "B", "C")
    seats = list(opener.room.seats)
    shows(world, opener, guest, [*seats[:2], Seat("C", None, None)])
    guest.node.ready()
    hands_out(world, opener, [*seats[:2], Seat("C", opener.key, None)], opener.node.status.setup, guest)
    assert not seated(guest)


def test_a_charter_that_makes_the_guest_a_bot_seats_nobody():
    world, opener, guest = table_of("A", "B")
    world.get_ready([guest])
    world.run(1)
    seats = [opener.room.seats[0], Seat("B", None, "random"), Seat("B", guest.key, None)]
    hands_out(world, opener, seats, opener.node.status.setup, guest)
    assert not seated(guest)


# Changed minds at a rematch.


def test_a_rematch_meets_when_everyone_waits_and_is_ready_again(world, finished):
    table = []
    for number, terms in enumerate(finished):
        table.append(asks_again(world, terms, "ABC"[number], 3 - number))
        table[-1].node.wait()
    world.run(8)
    assert not any(map(seated, table))
    for laptop in table:
        laptop.node.ready(lobby(laptop).question.number)
    world.until(lambda: all(map(seated, table)), 5)


def test_a_rematch_meets_after_its_keeper_made_a_change_and_quit(world, finished):
    opener, guest = asks_again(world, finished[0], "A", 1), asks_again(world, finished[1], "B", 2)
    world.run(4)
    opener.node.add_bot("buyer")
    world.run(3)
    opener.node.quit(), opener.crash()
    table = [guest, asks_again(world, finished[0], "A", 9), asks_again(world, finished[2], "C", 8)]
    world.until(lambda: all(map(seated, table)), 15)
    assert guest.genesis.setup.is_plain_rematch


def test_a_pass_for_an_earlier_key_does_not_split_a_party(world, finished):
    """The keeper gives B's seat to a key that B had before a crash, and a second seat to the new one."""
    keeper, earlier = opens_at(world, finished[0], "A", 1), asks_again(world, finished[1], "B", 2)
    world.run(4)
    old_pass = earlier.stage.request.rematch_pass
    earlier.crash()
    guest = asks_again(world, finished[1], "B", 3)
    world.run(4)
    seats, setup = list(keeper.room.seats), keeper.node.status.setup
    seats[1:3] = [Seat("B", earlier.key, None), Seat("C", guest.key, None)]
    hands_out(world, keeper, seats, replace(setup, passes=(*setup.passes, old_pass)), guest)
    assert not seated(guest)


def test_a_pass_from_one_player_does_not_fill_anothers_seat(world, finished):
    keeper, guest = opens_at(world, finished[0], "A", 1), asks_again(world, finished[1], "B", 2)
    world.run(4)
    puppet = world.add("Z")
    seats, setup = list(keeper.room.seats), keeper.node.status.setup
    seats[2] = Seat("C", puppet.key, None)
    passes = (*setup.passes, finished[0].sign_pass(puppet.key, keeper.node.table_id))
    hands_out(world, keeper, seats, replace(setup, passes=passes), guest)
    assert not seated(guest) and lobby(guest).question.changes.replaced


def test_a_bots_handicap_at_a_plain_rematch_is_put_to_the_guest(world, finished):
    keeper, guest = opens_at(world, finished[0], "A", 1), asks_again(world, finished[1], "B", 2)
    keeper.node.wait()
    asks_again(world, finished[2], "C", 3)
    world.run(5)
    setup = keeper.node.status.setup.with_extras([Extras(), Extras(), Extras(), Extras(cash=500)])
    hands_out(world, keeper, keeper.room.seats, setup, guest)
    assert not seated(guest) and lobby(guest).question.changes.bots


def test_a_guest_cannot_change_or_start_a_plain_rematch_from_inside(world, finished):
    keeper, mock = asks_again(world, finished[0], "A", 1), opens_at(world, finished[1], "B", 2)
    world.run(4)
    before = keeper.room
    borrowed = finished[2].sign_pass(mock.key, keeper.node.table_id)
    sends(world, mock, keeper, Start(), JoinRequest(("C",), True, borrowed), Ready(before.terms_id))
    assert keeper.room == before


def test_choosing_a_piece_after_wait_does_not_make_a_player_ready(world, finished):
    opener = asks_again(world, finished[0], "A", 1)
    opener.node.wait()
    opener.node.choose_look(0, 5, 5)
    opener.node.remove_guest(2), opener.node.remove_guest(1), opener.node.start()
    world.run(2)
    assert not opener.playing and lobby(opener).question


def test_a_guest_who_restarts_at_a_changed_table_is_asked_and_the_others_are_not(world, finished):
    opener = changed_table(world, finished[0])
    one, other = (comes_from_the_end_screen(world, finished[seat], "ABC"[seat], opener) for seat in (1, 2))
    one.node.ready(), other.node.ready()
    world.run(1)
    other.crash(quietly=True)
    newer = comes_from_the_end_screen(world, finished[2], "C", opener)
    opener.node.start()
    world.run(5)
    assert not (opener.playing or lobby(one).question or lobby(opener).question)
    newer.node.ready()
    world.until(lambda: all(map(seated, (opener, one, newer))), 3)


def test_a_guest_whose_welcome_is_lost_at_a_changed_table_gets_it_again(world, finished):
    opener = changed_table(world, finished[0])
    opener.node.remove_guest(2)
    guest = comes_from_the_end_screen(world, finished[1], "B", opener)
    guest.node.ready()
    world.run(1)
    opener.tamper = lambda _, data: [] if isinstance(read_frame(data), Welcome) else [data]
    opener.node.start()
    world.block([guest], [opener])
    third = asks_again(world, finished[2], "C", 1)
    world.until(lambda: guest.node.table_id == third.node.table_id)
    opener.tamper = None
    world.heal()
    world.until(lambda: seated(guest), 10)
