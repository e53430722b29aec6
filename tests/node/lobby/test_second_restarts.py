"""S1, the lobby and rematches: second restarts on the way back, silent games, and typed second thoughts."""

import random
import time

import pytest
from msgspec.structs import replace

from p2pgame.cli.commands.menu import Menu
from p2pgame.cli.runtime.launcher import Launcher
from p2pgame.node import notices
from p2pgame.node.frames import Ready, Start
from p2pgame.record.setup import Extras
from p2pgame_protocol.charter import Seat
from p2pgame_protocol.keys import Identity
from tests.client.harness import Client
from tests.cluster.rematch import RematchWorld
from tests.node.lobby.computer import arguments, finder_with, opens_a_lobby
from tests.node.lobby.tables import comes_from_the_end_screen, hands_out, listing_of, lobby, opens_at, seated
from tests.node.lobby.test_after_a_power_cut import STOPS
from tests.node.lobby.test_between_runs import starts_by_force
from tests.node.lobby.test_choices_and_listings import chooses
from tests.node.lobby.test_ways_back import asks_again, changed_table, sends, table_of
from tests.node.lobby.test_who_is_heeded import all_sit

KEYS = [Identity(bytes([number]) * 32).key for number in (1, 2)]


def comes_back(computer, way, table):
    if way != "menu":
        return computer.types(way, table)
    finder = finder_with([listing_of(table)])
    choices = Menu(Launcher(arguments(computer, "join")), None, is_named=True)._all(finder)
    return chooses(computer, next(each for each in choices if each.label.startswith("Take your seat")))


def has_an_unfinished_game(computer):
    opener = opens_a_lobby(computer.world, "Z")
    guest = computer.types("join", opener)
    guest.node.ready(), opener.node.start()
    all_sit(computer.world, opener, guest)
    computer.stops(quits=True), opener.crash()
    time.sleep(0.05)


def comes_too(world, opener, name):
    guest = world.add(name)
    guest.boot(opener.node.table_id).join([name], opener.key, listing_of(opener).address, None, wants_seat=True)
    world.get_ready([guest])
    return guest


# The way back to a game that has started.


@pytest.mark.parametrize("way", ["resume", "resume past a saved game", "join", "menu"])
def test_a_name_seen_on_the_way_back_keeps_its_key_through_a_second_restart(computer, way):
    """B's `ready` is stored throughout. B is shown C at one key, and is then handed a game with C at another."""
    world = computer.world
    if way == "resume past a saved game":
        has_an_unfinished_game(computer)
        way = "resume"
    mock = opens_a_lobby(world)
    computer.types("join", mock).node.ready()
    seats, setup, table = mock.room.seats, mock.node.status.setup, mock.node.table_id
    computer.stops()
    starts_by_force(mock, [*seats, Seat("C", KEYS[0], None)], replace(setup, time_limit=600))
    guest = comes_back(computer, way, mock)
    world.run(3)
    assert lobby(guest).question and lobby(guest).seats[2] == Seat("C", KEYS[0], None)
    computer.stops(), mock.crash()
    mock.boot(table).open(["A"], setup)
    starts_by_force(mock, [*seats, Seat("C", KEYS[1], None)], setup)
    guest = comes_back(computer, way, mock)
    world.run(3)
    assert not seated(guest), "B signs unasked, with another key behind C than the one that B has seen"
    assert lobby(guest).question.changes.replaced


@pytest.mark.parametrize("silence", ["no link", "a link and no frames", "a charter with no seat"])
def test_resume_gives_up_a_game_that_does_not_answer(computer, silence):
    """SPEC: "If a game that it has gone back to does not answer, the player is told to `join` it"."""
    world = computer.world
    has_an_unfinished_game(computer)
    mock = opens_a_lobby(world)
    guest = computer.types("join", mock)
    guest.node.ready()
    seats, setup = mock.room.seats, mock.node.status.setup
    computer.stops()
    if silence == "a charter with no seat":
        starts_by_force(mock, [seats[0], Seat("Robo", None, "buyer")], setup)
        info = replace(mock.node.table_info(), first_keys=(mock.key, guest.key))
        mock.node.table_info = lambda: info
    else:
        starts_by_force(mock, seats, setup)
    mock.tamper, mock.disconnect = lambda *_: [], lambda _peer: None
    if silence == "no link":
        world.block([guest], [mock])
    guest = computer.types("resume", mock)
    assert guest.node.table_id == mock.node.table_id and not guest.playing
    if silence == "a charter with no seat":
        hands_out(world, mock, mock.genesis.charter.seats, setup, guest)
    world.run(120)
    assert (mock in guest.cables) == (silence != "no link")
    assert guest.told(notices.TurnedAway), f"after two minutes B has no lobby ({lobby(guest)}), game or advice"


@pytest.mark.parametrize("way", ["join", "menu"])
@pytest.mark.parametrize("stop", STOPS)
def test_a_no_with_the_link_down_and_a_dead_opener_leaves_a_way_to_the_seat(computer, way, stop):
    world = computer.world
    opener = opens_a_lobby(world)
    third, guest = comes_too(world, opener, "C"), computer.types("join", opener)
    guest.node.ready()
    world.run(1)
    world.block([guest], [opener, third])
    opener.node.start(), guest.node.wait()
    all_sit(world, opener, third)
    STOPS[stop](computer), opener.crash(), world.heal()
    guest = comes_back(computer, way, third)
    world.run(5)
    assert not seated(guest)
    guest.node.ready(lobby(guest).question.number)
    all_sit(world, guest, third)


@pytest.mark.parametrize("way", ["resume", "join", "menu"])
def test_a_stored_ready_takes_the_seat_from_a_fellow_when_the_opener_is_dead(computer, way):
    world = computer.world
    opener = opens_a_lobby(world)
    guest = computer.types("join", opener)
    guest.node.ready()
    third = comes_too(world, opener, "C")
    world.run(1)
    STOPS["power"](computer), opener.node.start()
    all_sit(world, opener, third)
    opener.crash()
    all_sit(world, comes_back(computer, way, third), third)


@pytest.mark.parametrize("way", ["resume", "join", "menu", "rematch"])
def test_a_charter_that_drops_the_last_games_handicap_is_asked_about_after_a_restart(computer, last_game, way):
    world = computer.world
    mock = opens_at(world, last_game, "A", 0)
    mock.node.wait()
    guest = computer.types("rematch")
    world.until(lambda: guest.key in mock.room.ready)
    seats, setup = mock.room.seats, mock.node.status.setup
    STOPS["power"](computer)
    starts_by_force(mock, seats, setup.with_extras([Extras(), Extras(cash=1000)]))
    guest = comes_back(computer, way, mock)
    if way in ("resume", "rematch"):
        guest = computer.looks_around(mock)
    world.run(3)
    assert not seated(guest) and lobby(guest).question.changes.handicaps
    guest.node.ready()
    all_sit(world, guest, mock)


# Typed commands at an ordinary table.

CHANGES = ["minutes 20", "standin 30", "short", "set salary=400", "handicap A 500", "handicap B 500", "bot"]


@pytest.mark.parametrize("line", CHANGES)
def test_a_typed_change_and_start_in_one_breath_wait_for_a_guest_on_a_slow_link(tmp_path, line):
    world, opener, guest = table_of("A", "B")
    first, second = Client(opener, tmp_path / "a"), Client(guest, tmp_path / "b")
    second.type("ready")
    world.delay = 0.4
    first.session.take(line), first.session.take("start")
    world.run(6)
    assert not first.refusals and not opener.playing and lobby(guest).question.changes
    second.type("ready")
    all_sit(world, opener, guest)


def test_an_opener_who_holds_a_key_down_loses_no_guest():
    world, opener, guest = table_of("A", "B")
    guest.node.ready()
    cable = guest.cables[opener]
    for press in range(300):
        opener.node.change_time_limit(60 * (press % 7 + 1))
        world.run(1 / 30)
    opener.node.change_time_limit(0), opener.node.start()
    all_sit(world, opener, guest)
    assert guest.cables[opener] is cable


def test_a_child_who_is_removed_and_added_in_one_breath_gets_no_handicap_back_unasked(tmp_path):
    world, opener, guest = table_of("A", ["B", "Kid"])
    opener.node.change_handicap(2, 500)
    client = Client(guest, tmp_path)
    client.settle(), client.type("ready")
    client.session.take("remove Kid"), client.session.take("player Kid")
    world.run(2)
    assert lobby(guest).own_names == ("B", "Kid") and not guest.node.status.setup.extras_of(2).cash
    opener.node.change_handicap(2, 500), opener.node.ready(), opener.node.start()
    world.run(2)
    assert not seated(guest) and lobby(guest).question.changes.handicaps


def test_an_opener_who_adds_a_guests_name_at_their_keyboard_has_everyone_asked(tmp_path):
    world, opener, guest, third = table_of("A", "B", "C")
    world.get_ready([guest, third])
    Client(opener, tmp_path).type("player B", "start")
    assert not opener.playing and all(lobby(each).question.changes.replaced for each in (guest, third))
    guest.node.ready(), third.node.ready()
    all_sit(world, opener, guest, third)


def test_a_target_that_clears_a_handicap_is_told_with_the_handicap(tmp_path):
    _world, opener, guest = table_of("A", "B")
    client = Client(opener, tmp_path)
    client.type("handicap B 1500")
    guest.node.ready()
    client.type("set target=3000", "set target=0", "start")
    assert not client.refusals and not opener.playing
    assert [player.cash for player in lobby(guest).question.changes.handicaps] == [0]


def test_a_guest_who_was_removed_with_the_link_down_signs_for_nothing():
    world, opener, guest, third = table_of("A", "B", "C")
    world.get_ready([guest, third])
    world.run(1)
    world.block([guest], [opener, third])
    opener.node.remove_guest(1), opener.node.add_bot("buyer"), opener.node.start()
    world.run(1)
    third.node.ready()
    all_sit(world, opener, third)
    world.heal()
    world.run(15)
    assert not seated(guest) and guest.key not in opener.chain.seating.owners


# Rematches.


@pytest.mark.parametrize("line", ["minutes 20", "handicap B 500", "player Kid", "level easy", "remove C"])
def test_a_guests_typed_change_at_a_waiting_rematch_seats_the_keeper_only_when_asked(again, finished, tmp_path, line):
    world = again
    keeper, guest = opens_at(world, finished[0], "A", 1), opens_at(world, finished[1], "B", 2)
    world.until(lambda: any(each.room and len(each.room.ready) == 2 for each in (keeper, guest)))
    world.run(2)
    first, second = Client(keeper, tmp_path / "a"), Client(guest, tmp_path / "b")
    second.type(line, "start")
    world.run(5)
    assert not second.refusals and not seated(keeper) and keeper.node.status.invitations
    first.type("follow B")
    world.run(3)
    assert not seated(keeper) and lobby(keeper).question
    first.type("ready")
    all_sit(world, keeper, guest)


def test_a_keepers_no_holds_against_a_mock_guests_ready_and_start(again, finished, tmp_path):
    world = again
    laptops = [opens_at(world, terms, name, 1) for terms, name in zip(finished, "ABC", strict=True)]
    keeper = min(laptops, key=lambda each: each.node.table_id)
    client = Client(keeper, tmp_path)
    client.session.take("no")
    world.run(8)
    for mock in set(laptops) - {keeper}:
        sends(world, mock, keeper, Start(), Ready(keeper.room.terms_id), Start())
    assert not any(map(seated, laptops))
    client.type("ready")
    all_sit(world, *laptops)


def test_a_ready_at_a_changed_table_is_no_good_for_its_openers_second_one(again, finished):
    world = again
    opener = changed_table(world, finished[0])
    guest = comes_from_the_end_screen(world, finished[1], "B", opener)
    guest.node.ready()
    opener.node.quit(), opener.crash()
    opener = changed_table(world, finished[0])
    opener.node.remove_guest(2), opener.node.start()
    world.until(lambda: any(each.table.key == opener.key for each in guest.node.status.invitations))
    guest.node.accept_invitation(opener.node.table_id)
    world.run(5)
    assert not seated(guest) and lobby(guest).question.changes.gone == ("C",)


@pytest.mark.parametrize("seed", range(2))
def test_no_and_ready_through_closed_lids_end_in_the_plain_rematch(finished, tmp_path, seed):
    """The referee checks S1. C comes last, so that nothing starts while minds change."""
    world, rng = RematchWorld(seed), random.Random(seed)
    world.delay = rng.choice([0.01, 0.3])
    laptops = [asks_again(world, finished[number], name, number) for number, name in enumerate("AB")]
    clients = [Client(each, tmp_path / each.name) for each in laptops]
    for _ in range(20):
        match rng.randrange(4):
            case 0:
                world.block(laptops[:1], laptops[1:])
            case 1:
                world.heal()
            case _:
                rng.choice(clients).session.take(rng.choice(["no", "ready", "yes", ""]))
        world.run(rng.expovariate(0.5))
    clients[1].settle(), clients[1].type("no")
    world.heal()
    laptops.append(asks_again(world, finished[2], "C", 2))
    world.run(20)
    assert not any(map(seated, laptops))
    for client in clients:
        client.type("ready")
    all_sit(world, *laptops)
    assert laptops[0].genesis.setup.is_plain_rematch
