"""S1, the lobby and rematches: keys that earlier runs have left behind, tables that nobody chose, and changed minds."""

from copy import copy

import pytest
from msgspec.structs import replace

from p2pgame.cli.arguments import parse_arguments
from p2pgame.client.answers import Kind
from p2pgame.errors import TableError, UserError
from p2pgame.node import notices
from p2pgame.node.frames import JoinRequest, Ready, RejectReason, TurnAway
from p2pgame.record.setup import Extras
from p2pgame_protocol.charter import Seat
from p2pgame_protocol.wire import pack
from tests.client.harness import Client
from tests.cluster.world import rules
from tests.node.lobby.computer import opens_a_lobby
from tests.node.lobby.tables import (
    comes_from_the_end_screen,
    hands_out,
    listing_of,
    lobby,
    opens_at,
    seated,
    shows,
    without,
)
from tests.node.lobby.test_ways_back import asks_again, changed_table, lists_a_game, sends, table_of

# Keys that earlier runs have left behind. All are honest.


def tries(computer, command, contact):
    """B types a command with this game in sight, and says yes to what is asked. Returns why B was sent away, if so."""
    guest = computer.types(command, contact)
    if command != "join":
        guest = computer.looks_around(contact)
    for _ in range(4):
        computer.world.run(2)
        for applicant in contact.node.status.applicants:
            contact.node.admit(applicant.key)
        for question in contact.status.seat_questions:
            contact.node.answer_seat_request(question.id, agrees=True)
        if not guest.playing and lobby(guest) and lobby(guest).question:
            guest.node.ready()
    if not guest.playing and (told := guest.told(notices.TurnedAway)):
        computer.stops(quits=True)  # A session ends at this notice, and its seat is put away as one that was left.
        guest.notices.clear()
        return told[0].why
    return None


def starts_a_changed_table_without_b(computer, terms, *, has_looked):
    opener = changed_table(computer.world, terms)
    opener.node.add_bot("buyer")
    if has_looked:
        computer.types("join", opener)
        computer.stops(quits=True)
        computer.world.run(1)
    opener.node.remove_guest(1)
    opener.node.start()
    assert opener.playing
    return opener


@pytest.mark.parametrize("has_looked", [False, True], ids=["control", "B has looked"])
def test_one_who_looked_at_a_changed_rematch_can_join_its_game_later(computer, last_game, has_looked):
    """Rule 5: with no seat in the charter, B watches until B asks for one. There is a bot's seat to take."""
    opener = starts_a_changed_table_without_b(computer, last_game, has_looked=has_looked)
    answers = []
    while len(answers) < 3 and (why := tries(computer, "join", opener)):
        answers.append(why)
    assert len(answers) < 3, f"B was told {answers}, and A was never asked"
    assert computer.laptop.playing


@pytest.mark.parametrize("has_looked", [False, True], ids=["control", "B has looked"])
def test_a_changed_table_that_one_has_left_does_not_end_each_later_rematch(computer, last_game, has_looked):
    """SPEC: a node goes back only while its approval there stands. B never gave one, and quit."""
    opener = starts_a_changed_table_without_b(computer, last_game, has_looked=has_looked)
    answers = []
    while len(answers) < 3 and (why := tries(computer, "rematch", opener)):
        answers.append(why)
    assert not answers, f"each `rematch` ended with {answers}"


def has_quit_a_strangers_lobby(computer):
    other = opens_a_lobby(computer.world, "D", "salary=777")
    other.node.add_bot("buyer")
    computer.types("join", other)
    computer.stops(quits=True)
    computer.world.run(1)
    other.node.start()
    return other


def test_a_rematch_does_not_leave_for_a_game_whose_lobby_was_quit(computer, last_game):
    other = has_quit_a_strangers_lobby(computer)
    computer.types("rematch")
    guest = computer.looks_around(other)
    assert guest.node.table_id != other.node.table_id, "B asked for a rematch with A, and knocks at D's game"


def test_a_program_that_asked_for_a_rematch_takes_no_seat_in_another_game(computer, last_game):
    """S1 excepts only `join`. SPEC: a program "that has asked for a rematch does neither"."""
    other = has_quit_a_strangers_lobby(computer)
    del computer.world.by_key[computer.laptop.key]  # Otherwise that key would keep the options of its first run.
    computer._run("rematch", parse_arguments(["--home", str(computer.folder), "rematch", "--autoplay", "buyer"]))
    guest = computer.looks_around(other)
    for _ in range(4):
        computer.world.run(2)
        for applicant in other.node.status.applicants:
            other.node.admit(applicant.key)
    assert not seated(guest), f"B signs for a seat with a salary of {guest.genesis.setup.rules.switches.salary}"


@pytest.mark.parametrize("command", ["join", "resume", "rematch"])
@pytest.mark.parametrize("has_second_key", [False, True], ids=["control", "a second key"])
def test_a_seat_in_a_rematch_is_found_behind_a_later_key(computer, last_game, command, has_second_key):
    """B's window is closed as the rematch starts. B's next run acts on a listing from just before the start."""
    world = computer.world
    opener = opens_at(world, last_game, "A", 1)
    opener.node.wait()
    first = computer.types("rematch")
    world.until(lambda: first.key in opener.room.ready)
    stale = listing_of(opener).sighting
    computer.stops(quietly=True)
    opener.node.ready()
    assert first.key in opener.chain.seating.owners
    if has_second_key:
        computer.types("rematch").node.see_table(stale)
        computer.looks_around(opener)  # It now sees that the game has begun.
        computer.stops()
    answers = []
    while len(answers) < 3 and (why := tries(computer, command, opener)):
        answers.append(why)
    assert len(answers) < 3, f"B has the key of a seat on disk, and was told {answers}"
    assert seated(computer.laptop)


def test_a_seat_in_an_ordinary_game_is_got_back_with_a_later_key(computer):
    world = computer.world
    opener = opens_a_lobby(world)
    computer.types("join", opener).node.ready()
    world.run(1)
    stale = listing_of(opener)
    computer.stops(quietly=True)
    opener.node.start()
    launcher = computer.launcher.__class__(computer.launcher._args)
    computer._adopt(launcher, launcher.joining_node(stale, wants_seat=True), None)
    computer.stops()
    assert tries(computer, "join", opener) is None and computer.laptop.playing


def test_one_who_quit_an_ordinary_lobby_comes_to_its_game_as_a_newcomer(computer):
    other = has_quit_a_strangers_lobby(computer)
    assert tries(computer, "join", other) is None
    assert [each.receiver for each in other.history.transfers] == [computer.laptop.key]


def test_resume_after_a_change_at_ones_own_table_approves_nothing(computer, last_game):
    world = computer.world
    opener = opens_at(world, last_game, "A", 1)
    opener.node.wait()
    guest = computer.types("rematch")
    world.until(lambda: opener.room.has_seat(guest.key))
    guest.node.change_handicap(0, 0)
    computer.stops()
    world.run(1)
    opener.node.ready()
    with pytest.raises(UserError, match="Every saved game is finished"):
        computer.types("resume")
    assert not opener.playing


def test_resume_asks_about_a_change_that_was_made_while_the_window_was_closed(computer):
    world = computer.world
    opener = opens_a_lobby(world)
    computer.types("join", opener).node.ready()
    computer.stops()
    world.run(1)
    opener.node.change_stand_in_after(5)
    guest = computer.types("resume")
    opener.node.start()
    world.run(2)
    assert not seated(guest) and lobby(guest).question.changes.earlier_setup


# A table that the node went to by itself.


@pytest.mark.parametrize("has_seat", [True, False], ids=["control", "no seat"])
def test_a_player_can_type_start_whatever_the_rematchs_keeper_shows(world, finished, tmp_path, has_seat):
    """C's mock has the lowest id. A and B could play together, if either could leave it."""
    mock = opens_at(world, finished[2], "C", 1)
    mock.node.wait()
    table = [asks_again(world, finished[0], "A", 2), asks_again(world, finished[1], "B", 3)]
    clients = [Client(laptop, tmp_path / laptop.name) for laptop in table]
    world.run(5)
    for laptop in table:
        shows(world, mock, laptop, mock.room.seats if has_seat else without(laptop, mock.room.seats))
    world.run(40)
    asks = [client.session.asks for client in clients]
    clients[0].type("start")
    assert lobby(table[0]).is_opener, f"the screens ask {asks}, and `start` gets {clients[0].refusals}"


@pytest.mark.parametrize("why", [RejectReason.CLOSED, RejectReason.FULL], ids=["control", "full"])
def test_a_turn_away_from_a_table_that_nobody_chose_does_not_end_a_rematch(world, finished, tmp_path, why):
    """SPEC: it opens its own again if that table "sends no `room` within 5 s"."""
    mock = opens_at(world, finished[2], "C", 1)
    mock.is_honest, mock.tamper = False, lambda *_: [pack(TurnAway(why))]
    client = Client(asks_again(world, finished[1], "B", 2), tmp_path)
    world.run(10)
    assert not client.session.error


def test_a_keeper_that_always_closes_does_not_keep_the_others_apart(world, finished):
    mock = opens_at(world, finished[2], "C", 1)
    mock.is_honest, mock.tamper = False, lambda *_: [pack(TurnAway(RejectReason.CLOSED))]
    one, other = asks_again(world, finished[0], "A", 2), asks_again(world, finished[1], "B", 3)
    world.run(8)
    one.node.start()
    world.until(lambda: other.node.status.invitations)
    other.node.accept_invitation(one.node.table_id)
    world.until(lambda: one.playing or one.room.has_seat(other.key), 5)


def test_a_silent_listing_of_a_table_that_was_left_does_not_stop_the_rematch(world, finished):
    first, guest = asks_again(world, finished[0], "A", 1), asks_again(world, finished[1], "B", 2)
    world.run(4)
    _, seen = lists_a_game(world, first.node.table_id)
    first.crash()
    table = [guest, asks_again(world, finished[0], "A", 3)]
    for second in range(60):
        if second == 10:
            table.append(asks_again(world, finished[2], "C", 4))
        if not guest.playing:
            guest.node.see_table(seen)
        world.run(1)
        if all(map(seated, table)):
            return
    pytest.fail("the rematch did not begin")


# The way back.


@pytest.mark.parametrize("has_blinked", [False, True], ids=["control", "C's link broke once"])
def test_a_guest_knocks_at_a_key_in_its_stored_approval(has_blinked):
    """Rule 6. All are honest. The Wi-Fi is bad, C comes back just as B's link goes, and the opener then dies."""
    world, opener, guest, third = table_of("A", "B", "C")
    world.get_ready([guest, third])
    world.run(1)
    if has_blinked:
        world.block([third], [opener, guest])
        world.run(4)
    world.block([guest], [opener, third])
    world.blocked.discard(frozenset((third.key, opener.key)))
    world.until(lambda: third.key in opener.room.ready)
    opener.node.start()
    world.run(0.5)
    assert guest.key in third.chain.seating.owners
    assert third.key in {player.key for player in guest.approvals[world.table_id].terms.people}
    opener.crash()
    world.heal()
    world.run(40)
    assert seated(guest), f"B is linked to C's game: {third in guest.cables}"


def test_the_way_back_keeps_a_child_who_was_added_at_a_changed_table(world, finished):
    opener = changed_table(world, finished[0])
    opener.node.remove_guest(2)
    guest = comes_from_the_end_screen(world, finished[1], "B", opener)
    guest.node.change_party(["B", "Kid"])
    world.run(1)
    guest.node.ready()
    world.run(1)
    world.block([guest], [opener])
    opener.node.start()
    third = asks_again(world, finished[2], "C", 1)
    world.until(lambda: guest.node.table_id == third.node.table_id)
    world.heal()
    world.until(lambda: seated(guest), 10)
    assert len(guest.status.own_seats) == 2


def test_yes_to_an_invitation_whose_table_has_just_started_asks_before_sitting(world, finished):
    opener = changed_table(world, finished[0])
    opener.node.remove_guest(2)
    guest = comes_from_the_end_screen(world, finished[1], "B", opener)
    guest.node.ready()
    world.run(1)
    stale = listing_of(opener).sighting
    world.block([guest], [opener])
    opener.node.start()
    third = asks_again(world, finished[2], "C", 1)
    world.until(lambda: guest.node.table_id == third.node.table_id)
    guest.node.see_table(stale)
    guest.node.accept_invitation(stale.table)
    world.heal()
    world.run(3)
    assert not seated(guest)
    guest.node.ready(lobby(guest).question.number)
    assert seated(guest)


# Changed minds at a rematch.


def test_a_second_invitation_does_not_stop_a_player_from_being_ready(world, finished, tmp_path):
    guest = asks_again(world, finished[1], "B", 1)
    client = Client(guest, tmp_path)
    opener, _ = changed_table(world, finished[0]), world.play_again(finished[2], "C", is_revised=True)
    world.run(4)
    [ask] = [ask for ask in client.session.asks if ask.kind is Kind.INVITATION and ask.source.by == ("A",)]
    client.session.answer(ask, ask.answers[0])
    world.run(4)
    client.type("ready")
    assert guest.key in opener.room.ready


def test_wait_between_two_tables_holds_at_the_next(world, finished):
    opener, guest = asks_again(world, finished[0], "A", 1), asks_again(world, finished[1], "B", 3)
    guest.node.see_table(listing_of(opener).sighting)
    guest.node.wait()
    third = asks_again(world, finished[2], "C", 0)
    world.run(10)
    assert not any(map(seated, (opener, guest, third)))
    guest.node.ready(lobby(guest).question.number)
    world.until(lambda: all(map(seated, (opener, guest, third))), 5)


def test_ready_for_a_keepers_changes_is_not_play_again_when_it_dies(world, finished):
    mock, guest = opens_at(world, finished[2], "C", 1), asks_again(world, finished[1], "B", 2)
    world.run(4)
    shows(world, mock, guest, mock.room.seats[:3])
    guest.node.ready()
    mock.crash()
    asks_again(world, finished[0], "A", 3), asks_again(world, finished[2], "C", 4)
    world.run(15)
    assert not seated(guest) and lobby(guest).question


def test_a_reserved_seats_handicap_is_put_to_the_guest_before_its_player_comes(world, finished):
    opener = changed_table(world, finished[0])
    guest = comes_from_the_end_screen(world, finished[1], "B", opener)
    guest.node.ready()
    opener.node.change_handicap(2, 500)
    third = comes_from_the_end_screen(world, finished[2], "C", opener)
    third.node.ready(), opener.node.start()
    world.run(2)
    assert not opener.playing and lobby(guest).question.changes.handicaps


def test_one_who_was_given_up_for_lost_can_still_come_before_the_start(world, finished):
    opener = changed_table(world, finished[0])
    guest = comes_from_the_end_screen(world, finished[1], "B", opener)
    opener.node.remove_guest(2), opener.node.start()
    third = comes_from_the_end_screen(world, finished[2], "C", opener)
    guest.node.ready(), third.node.ready()
    world.until(lambda: all(map(seated, (opener, guest, third))), 3)


def test_a_reserved_name_at_the_openers_keyboard_is_put_to_the_guest(world, finished):
    opener = changed_table(world, finished[0])
    guest = comes_from_the_end_screen(world, finished[1], "B", opener)
    guest.node.ready()
    opener.node.change_party(["A", "C"]), opener.node.start()
    world.run(2)
    assert not opener.playing and [player.name for player in lobby(guest).question.changes.replaced] == ["C"]


def test_a_bot_in_an_awaited_players_place_is_put_to_the_guest(world, finished):
    mock, guest = opens_at(world, finished[0], "A", 1), asks_again(world, finished[1], "B", 2)
    world.run(4)
    a, b, _, bot = mock.room.seats
    hands_out(world, mock, [a, b, Seat("C", None, "buyer"), bot], mock.node.status.setup, guest)
    assert not seated(guest) and lobby(guest).question.changes.gone == ("C",)


def test_a_pass_from_another_game_opens_no_rematch(world, finished):
    keeper = asks_again(world, finished[0], "A", 1)
    other_game = copy(finished[1])
    other_game.game = bytes(32)
    mock = world.add("B")
    mock.is_honest = False
    mock.returns_to(keeper.key, ["B"], table=keeper.node.table_id, rematch=other_game)
    world.run(2)
    assert mock.told(notices.TurnedAway) and lobby(keeper).awaited == ("B", "C")


# An ordinary lobby.


def test_a_ready_for_an_earlier_room_does_not_count_at_the_opener():
    world, opener, mock = table_of("A", "B", start_at=2)
    earlier = opener.room.terms_id
    opener.node.change_time_limit(600)
    sends(world, mock, opener, Ready(earlier))
    assert not opener.playing


def test_a_guest_who_renames_a_handicap_away_and_back_is_put_to_the_opener():
    world, opener, mock = table_of("A", "B")
    opener.node.change_handicap(1, 500)
    world.get_ready([mock])
    sends(world, mock, opener, JoinRequest(("X",), True), JoinRequest(("B",), True))
    assert lobby(opener).question.changes.handicaps


def test_a_question_at_the_opener_outlasts_its_other_changes():
    world, opener, one, other = table_of("A", "B", "C")
    other.crash()
    world.run(1)
    one.node.change_party(["B", "C"])
    world.run(1)
    number = lobby(opener).question.number
    opener.node.add_bot("buyer"), opener.node.choose_look(0, 2, 2), opener.node.start()
    with pytest.raises(TableError):
        opener.node.ready(number)
    world.run(1)
    one.node.ready()
    world.run(1)
    assert not opener.playing and lobby(opener).question.changes.replaced


def test_two_handicaps_that_change_places_are_put_to_the_guest():
    world, opener, guest = table_of("A", "B")
    opener.node.change_handicap(1, 500)
    world.run(1)
    guest.node.ready()
    world.run(1)
    setup = opener.node.status.setup.with_extras([Extras(cash=500), Extras()])
    hands_out(world, opener, opener.room.seats, setup, guest)
    assert not seated(guest) and len(lobby(guest).question.changes.handicaps) == 2


def test_a_door_that_is_quietly_opened_is_put_to_the_guest():
    world, opener, guest = table_of("A", "B", is_open=False)
    world.get_ready([guest])
    world.run(1)
    hands_out(world, opener, opener.room.seats, replace(opener.node.status.setup, is_open=True), guest)
    assert not seated(guest) and lobby(guest).question.changes.earlier_setup


def test_a_guests_name_that_a_new_bot_has_too_starts_all_the_same():
    world, opener, guest = table_of("A", ["Robo"])
    world.get_ready([guest])
    opener.node.add_bot("buyer")
    world.run(1)
    guest.node.ready(), opener.node.ready(), opener.node.start()
    world.until(lambda: seated(guest), 3)


def test_a_start_does_not_wait_for_a_guest_who_comes_back_to_other_rules():
    world, opener, one, other = table_of("A", "B", "C")
    world.get_ready([one, other])
    world.block([other], [opener, one])
    world.run(4)
    opener.node.change_rules(rules("classic", ("salary=777",)))
    opener.node.add_bot("buyer")
    world.run(1)
    one.node.ready(), opener.node.start()
    world.run(1)
    world.heal()
    world.run(5)
    assert other.playing and not seated(other)
