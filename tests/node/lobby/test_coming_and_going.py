"""S1, the lobby and rematches: `no` at awkward moments, guests who come and go at once, and tables that were chosen."""

import shutil
from contextlib import suppress
from itertools import cycle

import pytest
from msgspec.structs import replace

from p2pgame.errors import TableError
from p2pgame.node import notices
from p2pgame.node.frames import JoinRequest, Ready, RejectReason, Start, TurnAway, Verdict
from p2pgame.record.setup import Extras
from p2pgame_protocol.charter import Seat
from tests.client.harness import Client, Screen
from tests.cluster.world import NOWHERE, rules
from tests.node.lobby.computer import arguments, opens_a_lobby
from tests.node.lobby.tables import comes_from_the_end_screen, hands_out, listing_of, lobby, opens_at, seated, shows
from tests.node.lobby.test_between_runs import have_begun
from tests.node.lobby.test_ways_back import asks_again, changed_table, sends, table_of


def knocks(world, opener, name):
    visitor = world.add(name)
    visitor.boot(opener.node.table_id).join([name], opener.key, NOWHERE, None, wants_seat=True)
    world.connect(visitor, opener)
    world.run(0.3)
    return visitor


def offers(world, mock, seats, setup, *guests):
    """The mock sends no room afterwards, which would replace its charter."""
    world.run(0.5)
    mock.tamper = lambda *_: []
    hands_out(world, mock, seats, setup, *guests)


def last_word(client):
    return f"B's last word was no, which was answered with {client.refusals}"


# `no` while the node has no room to show.


@pytest.mark.parametrize("has_room", [True, False], ids=["control", "after resume"])
def test_no_takes_a_stored_ready_back_before_the_opener_is_reached(computer, tmp_path, has_room):
    """All are honest. B is ready, and its Wi-Fi drops as A starts. B changes their mind before it is back."""
    world = computer.world
    opener = opens_a_lobby(world)
    guest = computer.types("join", opener)
    guest.node.ready()
    world.run(1)
    world.block([guest], [opener])
    opener.node.start()
    if not has_room:
        computer.stops(quietly=True)
        guest = computer.types("resume")
    client = Client(guest, tmp_path / "client")
    world.run(6)
    client.type("no")
    world.heal()
    world.run(5)
    assert not seated(guest), last_word(client)
    assert lobby(guest).question


@pytest.mark.parametrize("is_on_the_way", [False, True], ids=["control", "on the way back"])
def test_no_takes_ready_back_on_the_way_to_a_changed_game(again, finished, tmp_path, is_on_the_way):
    """All are honest. B was ready at A's changed table, and has drifted to C's. Its node goes back to A's game."""
    world, opener = again, changed_table(again, finished[0])
    opener.node.remove_guest(2)
    guest = comes_from_the_end_screen(world, finished[1], "B", opener)
    client = Client(guest, tmp_path)
    client.type("ready")
    third = opens_at(world, finished[2], "C", 1)
    world.block([guest], [opener])
    opener.node.start()
    world.until(lambda: third.room.has_seat(guest.key))
    world.run(3)
    client.session.note_typing(True)
    if is_on_the_way:
        guest.node.see_table(listing_of(opener).sighting)
    client.type("no")
    world.heal()
    world.run(10)
    assert not seated(guest), last_word(client)


# `no` to a change, while another question comes in front.


@pytest.mark.parametrize("has_visitor", [False, True], ids=["control", "someone knocks"])
def test_no_to_a_change_holds_when_someone_comes_to_the_door(tmp_path, has_visitor):
    """All are honest. A tries a time limit. B types no, and A takes the limit off again and starts."""
    world, opener, guest = table_of("A", "B", is_open=False)
    client = Client(guest, tmp_path)
    client.type("ready")
    opener.node.change_time_limit(600)
    world.run(4)
    screen = Screen(client)
    screen.write("no")
    if has_visitor:
        knocks(world, opener, "D")
    screen.press("enter")
    opener.node.change_time_limit(0), opener.node.start()
    world.run(1)
    assert not seated(guest), last_word(client)


@pytest.mark.parametrize("is_invited", [False, True], ids=["control", "an invitation comes"])
def test_no_to_a_change_holds_when_an_invitation_comes(again, finished, tmp_path, is_invited):
    world, opener = again, changed_table(again, finished[0])
    opener.node.remove_guest(2)
    guest = comes_from_the_end_screen(world, finished[1], "B", opener)
    client = Client(guest, tmp_path)
    client.type("ready")
    opener.node.change_time_limit(600)
    world.run(4)
    client.session.note_typing(True)
    if is_invited:
        world.play_again(finished[2], "C", is_revised=True)
        world.until(lambda: guest.node.status.invitations)
    client.type("no")
    opener.node.change_time_limit(0), opener.node.start()
    world.run(1)
    assert not seated(guest), last_word(client)


def test_no_of_one_who_is_ready_holds_when_someone_comes_to_the_door(tmp_path):
    world, opener, guest = table_of("A", "B", is_open=False)
    client = Client(guest, tmp_path)
    client.type("ready")
    client.session.note_typing(True)
    knocks(world, opener, "D")
    client.type("no")
    assert opener.node.status.applicants
    opener.node.start()
    world.run(1)
    assert not seated(guest) and lobby(guest).question


def test_yes_that_was_meant_for_the_door_approves_no_terms(tmp_path):
    world, opener, guest = table_of("A", "B", is_open=False)
    client = Client(guest, tmp_path)
    visitor = knocks(world, opener, "D")
    world.run(4)
    client.session.note_typing(True)
    opener.node.deny(visitor.key), opener.node.start()
    visitor.crash()
    world.run(4)
    client.type("yes")
    assert not seated(guest) and lobby(guest).question


def test_ready_that_was_begun_at_a_changed_table_is_not_play_again(again, finished, tmp_path):
    world, opener = again, changed_table(again, finished[0])
    guest = comes_from_the_end_screen(world, finished[1], "B", opener)
    client = Client(guest, tmp_path)
    client.session.note_typing(True)
    opener.node.quit(), opener.crash()
    opens_at(world, finished[0], "A", 1), opens_at(world, finished[2], "C", 3)
    world.run(6)
    client.type("ready")
    world.run(2)
    assert not seated(guest) and lobby(guest).question


# A guest who comes and goes faster than anyone can type.


def keeps_knocking(world, mock, opener, *, stays):
    """Twice a second it takes a seat, and hangs up at once unless it `stays`."""
    mock.is_honest = False
    if not stays:
        world.block([mock], [opener])  # Only the links below are made.

    def visit():
        if not opener.playing and mock not in opener.cables:
            world.connect(mock, opener)
            if not stays:
                world.hang_up(mock, opener)
        world.later(0.5, visit)

    visit()


@pytest.mark.parametrize("stays", [True, False], ids=["control", "C hangs up each time"])
def test_the_opener_can_play_without_a_pass_holder_who_comes_and_goes(again, finished, tmp_path, stays):
    """A types `remove C` and `start` in turn, a second apart, for half a minute. B is ready whenever asked."""
    world, opener = again, changed_table(again, finished[0])
    guest = comes_from_the_end_screen(world, finished[1], "B", opener)
    client, mock = Client(opener, tmp_path), world.add("C")
    mock.returns_to(opener.key, ["C"], table=opener.node.table_id, rematch=finished[2])
    keeps_knocking(world, mock, opener, stays=stays)
    world.run(1.3)
    for line in ["remove C", "start"] * 15:
        for laptop in opener, guest:
            with suppress(TableError):
                laptop.node.ready()
        if not opener.playing:
            client.type(line)
    assert seated(opener) and seated(guest), f"the table still waits for {lobby(opener).awaited}"


@pytest.mark.parametrize("stays", [True, False], ids=["control", "Z hangs up each time"])
def test_a_guest_can_get_ready_while_a_namesake_comes_and_goes(tmp_path, stays):
    """Z lets a second key in, and leaves. That key keeps coming back as Z. B types `ready`, and tries Enter."""
    world, opener, guest, first = table_of("A", "B", "Z", is_open=False)
    host, client = Client(opener, tmp_path / "A"), Client(guest, tmp_path / "B")
    mock = knocks(world, opener, "Z")
    sends(world, first, opener, Verdict(mock.key, True))
    first.crash()
    keeps_knocking(world, mock, opener, stays=stays)
    world.run(5.3)
    screen = Screen(client)
    client.on_updates = lambda _updates: screen.draw()
    for line in ["remove Z", "start"] * 4:
        if not opener.playing:
            screen.write("ready")
            host.type(line)
            screen.press("enter", "enter")
    assert seated(guest), f"A was told {set(host.refusals)}, and B {set(client.refusals)}"


def test_a_guest_whose_link_is_only_bad_can_be_played_without(again, finished):
    """All are honest. C's link holds for two seconds at a time."""
    world, opener = again, changed_table(again, finished[0])
    guest = comes_from_the_end_screen(world, finished[1], "B", opener)
    third = comes_from_the_end_screen(world, finished[2], "C", opener)
    guest.node.ready()
    for _ in range(2):
        world.hang_up(third, opener)
        world.run(2)
    world.hang_up(third, opener)
    world.until(lambda: lobby(opener).awaited)
    opener.node.remove_guest(2), opener.node.start()
    world.run(1)
    assert have_begun(opener, guest) and not seated(third)


def test_a_spectator_who_comes_and_goes_holds_no_start_and_no_answer(tmp_path):
    world, opener, guest = table_of("A", "B")
    client, mock = Client(guest, tmp_path), world.add("W")
    mock.boot().join(["B"], opener.key, NOWHERE, None, wants_seat=False)
    keeps_knocking(world, mock, opener, stays=False)
    opener.node.start()
    client.session.note_typing(True)
    world.run(2)
    client.type("ready")
    assert seated(guest) and seated(opener)


# A table that the player has chosen.


def puts_the_rematch_away(pc, terms):
    """A and B begin the rematch. B quits it, and A's window stays open."""
    opener = opens_at(pc.world, terms, "A", 1)
    guest = pc.types("rematch")
    pc.world.until(lambda: have_begun(opener, guest))
    pc.stops(quits=True)
    return opener


@pytest.mark.parametrize("is_listed", [False, True], ids=["control", "the earlier rematch is still listed"])
def test_join_comes_to_the_changed_table_that_was_chosen(computer, last_game, is_listed):
    """All are honest. They want other rules after all, so A opens a changed table in a new window, and B picks it."""
    world, earlier = computer.world, puts_the_rematch_away(computer, last_game)
    opener = changed_table(world, last_game)
    opener.node.change_handicap(0, 0)
    arrivals = []
    for _ in range(3):
        computer.types("join", opener)
        guest = computer.looks_around(earlier if is_listed else opener)
        world.run(2)
        arrivals.append("the game that B had quit" if guest.playing else "the chosen table")
        computer.stops(quits=True)
    assert "the chosen table" in arrivals, arrivals


def test_rematch_with_change_and_then_yes_gets_past_an_earlier_rematch(computer, last_game):
    world, earlier = computer.world, puts_the_rematch_away(computer, last_game)
    opener = changed_table(world, last_game)
    computer._run("rematch", arguments(computer, "rematch", "--change"))
    guest = computer.looks_around(earlier)
    world.until(lambda: guest.node.status.invitations)
    guest.node.accept_invitation(opener.node.table_id)
    world.until(lambda: opener.room.has_seat(guest.key))
    world.run(1)
    assert lobby(guest).question and not guest.playing


def loses_power(pc):
    """Keeps the files as they are, since no program closes them."""
    image = pc.folder.with_name("image")
    shutil.copytree(pc.folder, image)
    pc.stops(quietly=True)
    pc.folder = image


@pytest.mark.parametrize("has_looked", [False, True], ids=["control", "a second window was quit"])
def test_resume_comes_back_with_the_key_that_was_not_quit(computer, has_looked):
    """All are honest. B is ready, opens a second window by mistake and quits it, and loses power as A starts."""
    world = computer.world
    opener = opens_a_lobby(world)
    first = computer.types("join", opener)
    first.node.ready()
    if has_looked:
        window = computer.launcher, computer.laptop
        computer.types("join", opener)
        computer.stops(quits=True)
        computer.launcher, computer.laptop = window
    world.run(1)
    loses_power(computer)
    opener.node.start()
    world.run(5)
    assert first.key in opener.chain.seating.owners
    guest = computer.types("resume", opener)
    world.run(10)
    assert seated(guest), f"B came back with the key that has the seat: {guest.key == first.key}"


def test_no_outlasts_a_loss_of_power(computer):
    world = computer.world
    opener = opens_a_lobby(world)
    guest = computer.types("join", opener)
    guest.node.ready()
    world.run(1)
    world.block([guest], [opener])
    guest.node.wait()
    loses_power(computer)
    opener.node.start()
    world.heal()
    guest = computer.types("resume", opener)
    world.run(5)
    assert not seated(guest) and lobby(guest).question


def test_another_lobby_takes_back_an_approval_that_a_loss_of_power_left(computer):
    world = computer.world
    opener = opens_a_lobby(world)
    computer.types("join", opener).node.ready()
    world.run(1)
    loses_power(computer)
    opener.node.start()
    computer.types("join", opens_a_lobby(world, "C"))
    computer.stops(quietly=True)
    guest = computer.types("join", opener)
    world.run(5)
    assert not seated(guest) and lobby(guest).question


# Names and charters.


@pytest.mark.parametrize("name", ["Kristoffer Andreasson", "Kristoffer Andreassen sr"], ids=["control", "the end"])
def test_a_long_name_is_not_seated_with_another_ending(name):
    """The lobby's rule 5: the seats have the names that it asked for, apart from numbers after them."""
    world, mock, guest = table_of("A", ["Kristoffer Andreassen jr"])
    guest.node.ready()
    first, own = mock.room.seats
    offers(world, mock, [first, replace(own, name=name)], mock.node.status.setup, guest)
    assert not seated(guest), f"B signs as {guest.history.names[1]}"


def test_a_number_does_not_shed_the_handicap_of_a_guest_at_another_keyboard(three):
    world, mock, guest, _ = three
    mock.node.change_handicap(2, 500)
    world.run(1)
    guest.node.ready()
    first, second, third = mock.room.seats
    offers(world, mock, [first, second, replace(third, name="C 2")], mock.node.status.setup.with_extras([]), guest)
    assert not seated(guest) and lobby(guest).question.changes.handicaps


@pytest.mark.parametrize("name", ["\N{FULLWIDTH LATIN CAPITAL LETTER C}", "ç", " C\N{NO-BREAK SPACE}", "C\ufe0f"])
def test_another_form_of_a_name_keeps_its_key(three, name):
    world, mock, guest, _ = three
    offers(world, mock, [*mock.room.seats[:2], Seat(name, mock.key, None)], mock.node.status.setup, guest)
    assert not seated(guest) and lobby(guest).question.changes.replaced


def test_a_seat_before_a_known_one_does_not_take_its_name(three):
    world, mock, guest, _ = three
    offers(world, mock, [Seat("C", mock.key, None), *mock.room.seats], mock.node.status.setup, guest)
    assert not seated(guest) and lobby(guest).question.changes.replaced


def test_a_name_keeps_its_key_after_it_was_shown_as_reserved_and_approved(three):
    world, mock, guest, _ = three
    first, second, third = mock.room.seats
    guest.node.wait()
    shows(world, mock, guest, [first, second, replace(third, key=None)])
    guest.node.ready()
    offers(world, mock, [first, second, replace(third, key=mock.key)], mock.node.status.setup, guest)
    assert not seated(guest) and lobby(guest).question.changes.replaced


def test_an_approval_of_one_namesake_does_not_bring_the_other_back(three):
    world, mock, guest, _ = three
    seats = mock.room.seats
    shows(world, mock, guest, [*seats[:2], replace(seats[2], key=mock.key)])
    guest.node.ready()
    offers(world, mock, seats, mock.node.status.setup, guest)
    assert not seated(guest) and lobby(guest).question.changes.replaced


def all_wait_for_the_keeper(world, finished):
    mock, guest, _ = (asks_again(world, finished[number], name, number + 1) for number, name in enumerate("ABC"))
    mock.node.wait()
    world.until(lambda: not lobby(mock).awaited)
    return mock, guest


def test_a_plain_rematch_with_a_handicap_for_the_guest_is_asked_about(world, finished):
    mock, guest = all_wait_for_the_keeper(world, finished)
    setup = mock.node.status.setup
    extras = [replace(setup.extras_of(seat), cash=100 * (seat == 1)) for seat in range(4)]
    offers(world, mock, mock.room.seats, setup.with_extras(extras), guest)
    assert not seated(guest) and lobby(guest).question.changes.handicaps


def test_a_plain_rematch_with_other_pieces_needs_no_answer(world, finished):
    mock, guest = all_wait_for_the_keeper(world, finished)
    offers(world, mock, mock.room.seats, mock.node.status.setup.with_extras([Extras(32, 32)] * 4), guest)
    assert seated(guest)


def test_a_plain_charter_without_one_player_is_asked_about_after_no_and_ready(world, finished):
    mock, guest = opens_at(world, finished[0], "A", 1), asks_again(world, finished[1], "B", 2)
    world.until(lambda: guest.key in mock.room.ready)
    guest.node.wait(), guest.node.ready()
    seats = [seat for seat in mock.room.seats if seat.key or seat.bot]
    offers(world, mock, seats, mock.node.status.setup, guest)
    assert not seated(guest) and lobby(guest).question.changes.gone == ("C",)


def test_a_keeper_that_closes_after_its_charter_was_refused_leaves_the_others_a_game(world, finished):
    mock = opens_at(world, finished[0], "A", 1)
    mock.node.wait()
    guest, third = asks_again(world, finished[1], "B", 2), asks_again(world, finished[2], "C", 3)
    world.until(lambda: not lobby(mock).awaited)
    offers(world, mock, mock.room.seats, replace(mock.node.status.setup, time_limit=60), guest, third)
    for laptop in guest, third:
        sends(world, mock, laptop, TurnAway(RejectReason.CLOSED))
    mock.crash()
    world.until(lambda: lobby(guest).awaited == ("A",) and not lobby(guest).unready_seats)
    guest.node.start()
    world.until(lambda: third.node.status.invitations)
    third.node.accept_invitation(guest.node.table_id)
    world.until(lambda: lobby(third) and lobby(third).question)
    third.node.ready()
    world.until(lambda: seated(guest) and seated(third), 5)
    assert guest.genesis.setup.time_limit == 0


# The opener.


def test_a_removed_pass_holder_gets_nothing_by_knocking_twice(again, finished):
    world, opener = again, changed_table(again, finished[0])
    mock = world.add("C")
    mock.returns_to(opener.key, ["C"], table=opener.node.table_id, rematch=finished[2])
    world.connect(mock, opener)
    world.run(0.3)
    opener.node.remove_guest(2)
    world.until(lambda: mock.told(notices.TurnedAway) and opener.node.status.applicants)
    its_pass = finished[2].sign_pass(mock.key, opener.node.table_id)
    sends(world, mock, opener, JoinRequest(("B",), True, its_pass), JoinRequest(("C",), True), Start())
    assert not opener.room.has_seat(mock.key) and not lobby(opener).is_starting


def test_a_ready_from_before_a_broken_link_does_not_count_after_it():
    world, opener, mock = table_of("A", "B")
    mock.node.ready()
    world.run(1)
    mock.tamper = lambda _peer, frame: [] if b"ready" in frame[:8] else [frame]
    world.hang_up(mock, opener)
    world.run(2)
    opener.node.start()
    world.run(1)
    assert not opener.playing and lobby(opener).unready_seats == (1,)
    mock.tamper = None
    sends(world, mock, opener, Ready(opener.room.terms_id))
    assert opener.playing


@pytest.mark.parametrize(
    "line", ["minutes 99999999", "standin 99999999", "handicap B " + "9" * 20, "set min-players=9"]
)
def test_a_value_that_no_charter_can_hold_leaves_the_table_playable(tmp_path, line):
    _, opener, guest = table_of("A", "B")
    client = Client(opener, tmp_path)
    client.type(line)
    assert client.refusals
    guest.node.ready()
    client.type("start")
    assert seated(opener) and seated(guest)


def test_a_rematch_meets_after_its_keeper_has_slept_through_a_new_keeper(world, finished):
    keeper, guest = asks_again(world, finished[0], "A", 1), asks_again(world, finished[1], "B", 2)
    world.until(lambda: guest.key in keeper.room.ready)
    third = asks_again(world, finished[2], "C", 3)
    world.block([keeper], [guest, third])
    world.until(lambda: guest.key in third.room.ready)
    world.run(40)
    world.heal()
    world.until(lambda: all(map(seated, (keeper, guest, third))), 15)
    assert len({laptop.chain.game for laptop in (keeper, guest, third)}) == 1


def test_guests_who_answer_late_sit_only_on_the_last_of_many_rule_sets():
    world, opener, *guests = table_of("A", "B", "C")
    world.delay = 0.15
    salaries = cycle([777, 200, 300])
    for _ in range(8):
        question = lobby(guests[0]).question
        opener.node.change_rules(rules("classic", (f"salary={next(salaries)}",))), opener.node.start()
        guests[0].node.ready(question and question.number)  # The change has not reached B yet.
        world.run(1.5)
    assert not opener.playing
    for guest in guests:
        guest.node.ready()
    world.until(lambda: all(map(seated, (opener, *guests))), 5)
    assert opener.genesis.setup.rules.switches.salary == 200
