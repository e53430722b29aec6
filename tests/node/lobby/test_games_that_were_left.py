"""S1, the lobby and rematches: games that were left, second thoughts across restarts, typed lines and odd charters."""

import time
from copy import copy

import pytest
from msgspec.structs import replace

from p2pgame.node.frames import Ready, Start, Verdict
from p2pgame.record.rematch import Rematch
from p2pgame.record.setup import Extras
from p2pgame_protocol.keys import Identity
from tests.client.harness import Client
from tests.node.lobby.computer import opens_a_lobby
from tests.node.lobby.tables import comes_from_the_end_screen, hands_out, lobby, opens_at, seated
from tests.node.lobby.test_after_a_power_cut import STOPS
from tests.node.lobby.test_between_runs import handicaps, starts_by_force
from tests.node.lobby.test_choices_and_listings import chooses, play_again_in_the_menu
from tests.node.lobby.test_second_restarts import comes_back, comes_too
from tests.node.lobby.test_ways_back import changed_table, sends, table_of
from tests.node.lobby.test_who_is_heeded import all_sit

# A game that was left with `leave`. SPEC: a command that leaves for another game by itself "does not go back to a
# game under way that its player has left with `leave`".


def leaves_a_game(computer):
    """B gives its seat to a stand-in, and A and C play on. Returns A, C and B's key."""
    world = computer.world
    time.sleep(0.02)
    first = opens_a_lobby(world, "A", "turn-limit=1")
    guest = computer.types("join", first)
    third = comes_too(world, first, "C")
    guest.node.ready(), first.node.start()
    all_sit(world, first, guest, third)
    world.run(3)
    guest.leave()
    world.until(lambda: all(guest.key not in each.chain.seating.signers for each in (first, third)))
    world.run(3)
    computer.stops(quits=True)
    assert computer.launcher.home.saved_games()[0].has_left
    return first, third, guest.key


def lists_a_rematch_of(world, player, *, is_revised=False, by_stranger=False):
    """Opens a lobby whose pass names a game that is still under way."""
    terms = Rematch(player.identity, player.genesis, player.history, ())
    if by_stranger:
        stranger = Identity(bytes([7]) * 32)
        terms._identity, terms.old_key = stranger, stranger.key
        terms.seats = (replace(terms.seats[0], key=stranger.key), *terms.seats[1:])
    mock = world.add("A")
    mock.boot(bytes([1]) * 16).open_rematch(terms, is_revised=is_revised)
    return mock


@pytest.mark.parametrize("way", ["command", "menu"])
@pytest.mark.parametrize("sees", ["the game", "a rematch of it"])
def test_play_again_takes_no_seat_back_in_a_later_game_that_was_left(computer, last_game, sees, way):
    world = computer.world
    first, third, key = leaves_a_game(computer)
    table = first if sees == "the game" else lists_a_rematch_of(world, first)
    if way == "command":
        computer.types("rematch")
    else:
        chooses(computer, play_again_in_the_menu(computer))
    computer.looks_around(table)
    world.run(10)
    assert not third.chain.is_over
    assert key not in third.chain.seating.signers, "B signs again, unasked, for the seat that its player has left"


@pytest.mark.parametrize("lobby_is", ["ordinary", "a player's rematch", "a changed rematch", "a stranger's rematch"])
def test_following_an_opener_takes_no_seat_back_in_a_game_that_was_left(computer, lobby_is):
    """B has left one game and waits in a lobby for another. It touches no key after that."""
    world = computer.world
    first, third, key = leaves_a_game(computer)
    opener = opens_a_lobby(world)
    guest = computer.types("join", opener)
    opener.crash()
    world.until(lambda: guest.node.status.opener_is_missing)
    if lobby_is == "ordinary":
        table = opens_a_lobby(world)
    else:
        table = lists_a_rematch_of(world, first, is_revised="changed" in lobby_is, by_stranger="stranger" in lobby_is)
    computer.looks_around(table)
    world.run(10)
    assert not third.chain.is_over
    assert key not in third.chain.seating.signers, "B signs again, unasked, for the seat that its player has left"


def test_an_honest_rematch_of_one_fork_takes_no_seat_back_on_the_other(computer, last_game):
    """After B has left, A loses C and finishes alone, while C plays on. A's old node offers the end."""
    world = computer.world
    first, third, key = leaves_a_game(computer)
    world.block([first], [third])
    world.run(10)
    first.go_on(), third.go_on()
    first.set_options(autoplay="buyer", pace=0)
    world.until(lambda: first.chain.is_over)
    table = opens_at(world, first.node.rematch(), "A", 1)
    computer.types("rematch")
    computer.looks_around(table)
    world.run(10)
    assert not third.chain.is_over
    assert key not in third.chain.seating.signers, "B signs again, unasked, for the seat that its player has left"


# Restarts.


@pytest.mark.parametrize("stop", STOPS)
@pytest.mark.parametrize("way", ["resume", "join", "menu"])
def test_the_first_of_two_approved_handicaps_is_asked_about_after_a_restart(computer, way, stop):
    world = computer.world
    mock = opens_a_lobby(world)
    mock.node.change_handicap(0, 900)
    guest = computer.types("join", mock)
    guest.node.ready()
    seats, setup = mock.room.seats, mock.node.status.setup
    mock.node.change_handicap(0, 100)
    world.run(1)
    guest.node.ready()
    STOPS[stop](computer)
    starts_by_force(mock, seats, setup)
    guest = comes_back(computer, way, mock)
    world.run(3)
    assert not seated(guest) and lobby(guest).question.changes.handicaps
    guest.node.ready()
    all_sit(world, guest, mock)
    assert handicaps(guest) == {"A": 900}


@pytest.mark.parametrize("stop", STOPS)
def test_a_no_at_a_resumed_lobby_holds_when_the_game_is_forced(computer, stop):
    world = computer.world
    mock = opens_a_lobby(world)
    computer.types("join", mock).node.ready()
    STOPS[stop](computer)
    world.run(5)
    guest = computer.types("resume", mock)
    assert guest.key in mock.room.ready
    seats, setup = mock.room.seats, mock.node.status.setup
    guest.node.wait()
    STOPS[stop](computer)
    starts_by_force(mock, seats, setup)
    guest = computer.types("resume", mock)
    world.run(5)
    assert not seated(guest) and lobby(guest).question
    guest.node.ready()
    all_sit(world, guest, mock)


@pytest.mark.parametrize("command", ["resume", "join", "rematch"])
def test_a_keeper_and_its_guest_both_restart_and_meet(computer, last_game, command):
    world = computer.world
    keeper = opens_at(world, last_game, "A", 0)
    keeper.node.wait()
    guest = computer.types("rematch")
    world.until(lambda: guest.key in keeper.room.ready)
    STOPS["power"](computer), keeper.crash()
    keeper = opens_at(world, last_game, "A", 1)
    guest = computer.types(command, keeper)
    world.run(6)
    assert seated(guest) == (command != "join")
    if command == "join":
        guest.node.ready()
    all_sit(world, guest, keeper)
    assert handicaps(guest) == {"A": 1000}


# Typed lines.

LINES = ["minutes 20", "standin 30", "short", "handicap A 500", "bot", "level expert", "player Kid", "remove Robo"]


@pytest.mark.parametrize("line", LINES)
def test_a_typed_change_at_a_waiting_rematch_seats_the_others_only_when_each_is_ready(world, finished, tmp_path, line):
    keeper, guest = opens_at(world, finished[0], "A", 1), opens_at(world, finished[1], "B", 2)
    world.until(lambda: guest.key in keeper.room.ready)
    first, second = Client(keeper, tmp_path / "a"), Client(guest, tmp_path / "b")
    second.type(line)
    assert not second.refusals and lobby(guest).is_opener
    world.until(lambda: keeper.node.status.invitations)
    first.settle(), first.type("follow B"), second.type("start")
    world.run(3)
    assert not guest.playing and lobby(keeper).question
    world.referee.terms.sits_down = lambda *_: None
    first.type("ready")
    all_sit(world, keeper, guest)


@pytest.mark.parametrize("line", ["start", "piece 3", "player Kid", "say hello", "follow", "rematch", "back"])
def test_no_other_line_undoes_a_guests_no(tmp_path, line):
    world, opener, guest = table_of("A", "B")
    client = Client(guest, tmp_path)
    client.settle(), client.type("ready", "no", line)
    starts_by_force(opener, opener.room.seats, opener.node.status.setup)
    hands_out(world, opener, opener.genesis.charter.seats, opener.genesis.setup, guest)
    world.run(3)
    assert not seated(guest) and lobby(guest).question


# Mock nodes.


@pytest.mark.parametrize("trick", ["open door", "stand-in", "no bot", "bot's cash", "own seat only", "swapped keys"])
def test_a_changed_tables_charter_that_differs_from_its_room_is_asked_about(again, finished, trick):
    mock = changed_table(again, copy(finished[0]))
    guest = comes_from_the_end_screen(again, finished[1], "B", mock)
    third = comes_from_the_end_screen(again, finished[2], "C", mock)
    guest.node.ready()
    again.run(1)
    seats, setup = list(mock.room.seats), mock.node.status.setup
    if trick == "open door":
        setup = replace(setup, is_open=True)
    elif trick == "stand-in":
        setup = replace(setup, stand_in_after=30)
    elif trick == "no bot":
        seats, setup = seats[:3], setup.with_extras(setup.extras[:3])
    elif trick == "bot's cash":
        setup = setup.with_extras([Extras(), Extras(), Extras(), Extras(cash=1)])
    elif trick == "own seat only":
        seats, setup = [seats[1], seats[3]], setup.with_extras([Extras(), Extras()])
    else:
        seats[0], seats[2] = replace(seats[0], key=third.key), replace(seats[2], key=mock.key)
    mock.tamper = lambda *_: []
    hands_out(again, mock, seats, setup, guest)
    assert not seated(guest) and lobby(guest).question.changes


def test_a_mock_guests_frames_do_not_make_a_third_player_ready():
    world, opener, mock, third = table_of("A", "B", "C")
    sends(world, mock, opener, Ready(opener.room.terms_id), Verdict(third.key, True), Start())
    sends(world, mock, opener, Verdict(third.key, False), Ready(opener.room.terms_id), Start())
    assert not opener.playing and opener.room.has_seat(third.key) and lobby(third).question
    third.node.ready(), mock.node.ready()
    all_sit(world, opener, third)
