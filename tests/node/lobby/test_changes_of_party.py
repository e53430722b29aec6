"""S1: lines that are typed while the lobby is slow to answer, and the ways back after a restart."""

import random

import pytest
from msgspec.structs import replace

from p2pgame.record.setup import Extras
from p2pgame.ui.plain.view import PlainView
from tests.client.harness import Client
from tests.cluster.rematch import RematchWorld
from tests.cluster.world import rules
from tests.node.lobby.computer import opens_a_lobby
from tests.node.lobby.tables import comes_from_the_end_screen, hands_out, lobby, opens_at, seated
from tests.node.lobby.test_after_a_power_cut import STOPS
from tests.node.lobby.test_between_runs import starts_by_force
from tests.node.lobby.test_choices_and_listings import chooses
from tests.node.lobby.test_menu_and_invitations import first_in_the_menu
from tests.node.lobby.test_ways_back import changed_table, table_of
from tests.node.lobby.test_who_is_heeded import all_sit


def signed_for(laptop):
    return sorted(seat.name for seat in laptop.genesis.charter.seats if seat.key == laptop.key)


# `remove`, while the room and the party that was asked for differ.


@pytest.mark.parametrize("times", [1, 2])
@pytest.mark.parametrize("party", [("B", "Ida", "Jo"), ("Ida", "B", "Jo"), ("B", "Jo", "Ida")], ids="-".join)
def test_remove_that_is_repeated_while_the_opener_sleeps_removes_nobody_else(tmp_path, party, times):
    """Ida stays on the screen, since the opener's lid is closed. So the player types the line again."""
    world, opener, guest = table_of("A", party)
    client = Client(guest, tmp_path)
    client.type("ready")
    world.block([opener], [guest])
    client.type(*["remove Ida"] * times)
    world.run(4), world.heal(), world.run(3)
    opener.node.start()
    all_sit(world, opener, guest)
    assert signed_for(guest) == ["B", "Jo"]


def test_remove_that_is_repeated_over_a_slow_link_removes_nobody_else(tmp_path):
    world, opener, guest = table_of("A", ("B", "Ida", "Jo"))
    client = Client(guest, tmp_path)
    client.type("ready")
    client.session.take("remove Ida"), client.session.take("remove Ida")
    world.run(2)
    opener.node.start()
    all_sit(world, opener, guest)
    assert signed_for(guest) == ["B", "Jo"]


@pytest.mark.parametrize("is_linked", [True, False])
def test_a_second_remove_takes_the_numbered_player_whom_it_names(tmp_path, is_linked):
    world, opener, guest = table_of(("Ola",), ("Ida", "Ola", "Jo"))
    client = Client(guest, tmp_path)
    client.type("ready")
    if not is_linked:
        world.block([opener], [guest])
    client.type("remove Ida", "remove Ola 2")
    world.run(4), world.heal(), world.run(3)
    opener.node.start()
    all_sit(world, opener, guest)
    assert signed_for(guest) == ["Jo"]


def test_remove_takes_the_numbered_player_when_a_reserved_seat_has_changed_the_order(world, finished, tmp_path):
    """B has come over to C's keyboard, and gets the reserved seat, which comes before C's."""
    opener = changed_table(world, finished[0])
    guest = comes_from_the_end_screen(world, finished[2], "C", opener)
    client = Client(guest, tmp_path)
    client.type("player A", "player B")
    assert lobby(guest).own_names == ("B", "C", "A 2")
    client.type("remove A 2")
    assert lobby(guest).own_names == ("B", "C")


@pytest.mark.parametrize("lines", [("player Jo", "remove Ida"), ("remove Ida", "player Jo")], ids=" then ".join)
def test_a_swap_of_players_with_the_link_down_seats_the_new_one(tmp_path, lines):
    world, opener, guest = table_of("A", ("B", "Ida"))
    client = Client(guest, tmp_path)
    client.type("ready")
    world.block([opener], [guest])
    client.type(*lines)
    world.run(4), world.heal(), world.run(3)
    opener.node.start()
    all_sit(world, opener, guest)
    assert signed_for(guest) == ["B", "Jo"]


def test_remove_goes_by_the_name_on_the_screen_when_it_is_also_one_that_was_asked_for(tmp_path):
    _world, _opener, guest = table_of(("Ola",), ("Ola", "Ola 2"))
    client = Client(guest, tmp_path)
    first, _second = lobby(guest).own_names
    client.type(f"remove {first}")
    assert lobby(guest).requested == ("Ola 2",), first


@pytest.mark.parametrize("line", ["player Jo", "remove Ida"])
@pytest.mark.parametrize("name", ["Kari", "Ola"], ids=["plain name", "numbered name"])
def test_a_change_of_party_does_not_approve_the_loss_of_a_handicap_that_stays(tmp_path, name, line):
    world, cheat, guest = table_of(("Ola",), (name, "Ida"))
    world.referee.terms.sits_down = lambda *_: None
    client = Client(guest, tmp_path)
    cheat.node.change_handicap(1, 500)
    world.run(2)
    client.type("ready", line)
    hands_out(world, cheat, cheat.room.seats, replace(cheat.node.status.setup, extras=()), guest)
    assert not seated(guest) and lobby(guest).question.changes.handicaps


# `no`, where the screen has little to ask.


@pytest.mark.parametrize("shown", ["all are ready", "nobody is ready", "it is starting"])
def test_no_holds_at_a_full_rematch_whose_keeper_does_not_start(world, finished, tmp_path, shown):
    keeper = opens_at(world, finished[0], "A", 1)
    keeper.node.wait()
    guest, third = world.play_again(finished[1], "B"), world.play_again(finished[2], "C")
    guest.set_options(autoplay=None)
    client = Client(guest, tmp_path)
    world.until(lambda: {guest.key, third.key} <= set(keeper.room.ready))
    room = keeper.room
    ready = () if shown == "nobody is ready" else (keeper.key, guest.key, third.key)
    keeper.is_honest = False
    keeper.do(
        lambda stage: stage._outbox.send([guest.key], replace(room, ready=ready, is_starting=shown == "it is starting"))
    )
    world.run(1)
    keeper.tamper = lambda *_: []
    client.type("no")
    hands_out(world, keeper, room.seats, keeper.node.status.setup, guest)
    assert not seated(guest) and lobby(guest).question


def test_a_rematch_with_too_few_seats_for_its_rules_has_a_way_on(again, finished, tmp_path):
    for terms in finished[:2]:
        terms.seats = terms.seats[:2]
        terms.setup = replace(terms.setup, rules=rules("classic", ("min-players=3",)), extras=())
    one, other = opens_at(again, finished[0], "A", 1), opens_at(again, finished[1], "B", 2)
    first, second = Client(one, tmp_path / "A"), Client(other, tmp_path / "B")
    again.run(5)
    first.type("bot", "start")
    again.run(3)
    second.type("yes")
    again.run(2)
    second.type("ready")
    all_sit(again, one, other)


# Restarts.


CHANGES = {
    "handicap": lambda node: node.change_handicap(0, 500),
    "bot": lambda node: node.add_bot("buyer"),
    "time": lambda node: node.change_time_limit(600),
    "stand-in": lambda node: node.change_stand_in_after(30),
}


@pytest.mark.parametrize("stop", STOPS)
@pytest.mark.parametrize("change", CHANGES)
def test_resume_asks_about_a_change_that_was_made_meanwhile(computer, stop, change):
    opener = opens_a_lobby(computer.world)
    Client(computer.types("join", opener), computer.folder).type("ready")
    STOPS[stop](computer)
    computer.world.run(5)
    CHANGES[change](opener.node)
    guest = computer.types("resume", opener)
    opener.node.start()
    computer.world.run(3)
    assert not seated(guest) and lobby(guest).question.changes
    Client(guest, computer.folder).type("ready")
    all_sit(computer.world, opener, guest)


@pytest.mark.parametrize("way", ["join", "resume", "menu"])
@pytest.mark.parametrize("stop", STOPS)
def test_only_the_last_ready_counts_after_a_restart(computer, stop, way):
    cheat = opens_a_lobby(computer.world)
    cheat.node.change_handicap(0, 900)
    client = Client(computer.types("join", cheat), computer.folder)
    client.type("ready")
    seats, setup = cheat.room.seats, cheat.node.status.setup
    client.type("no")
    cheat.node.change_handicap(0, 0)
    computer.world.run(2)
    client.type("ready")
    STOPS[stop](computer)
    starts_by_force(cheat, seats, setup)
    guest = chooses(computer, first_in_the_menu(computer, cheat)) if way == "menu" else computer.types(way, cheat)
    computer.world.run(5)
    assert not seated(guest) and lobby(guest).question.changes.handicaps


@pytest.mark.parametrize("way", ["join", "resume", "rematch"])
def test_no_at_a_rematch_does_not_let_a_changed_charter_in_after_a_restart(computer, last_game, way):
    world = computer.world
    cheat = opens_at(world, last_game, "A", 1)
    cheat.node.wait()
    client = Client(computer.types("rematch"), computer.folder)
    world.until(lambda: client.laptop.key in cheat.room.ready)
    seats, setup = cheat.room.seats, cheat.node.status.setup
    client.type("no")
    STOPS["power"](computer)
    starts_by_force(cheat, seats, setup.with_extras([Extras(cash=1500), Extras()]))
    computer.types(way, cheat)
    if way == "rematch":
        computer.looks_around(cheat)
    world.run(8)
    assert not seated(computer.laptop) and lobby(computer.laptop).question


# Random lines at three keyboards.

LINES = [
    *["ready", "yes", "no", "start", "follow", "", "bot", "unbot", "short", "whole", "minutes 30", "standin 60"],
    *["player A", "player B", "player C", "player Robo", "player Ida", "player A 2", "remove A", "remove B"],
    *["remove C", "remove A 2", "remove @1", "remove @4", "handicap @2 300", "handicap @4 100", "level expert"],
    *["set max-players=4", "set min-players=4", "set dealt-deeds=7", "rules millionaer", "rules classic"],
]


@pytest.mark.parametrize("seed", range(2))
def test_random_lines_at_a_rematch_break_no_session_and_each_ready_is_taken(finished, tmp_path, seed):
    rng, world = random.Random(seed), RematchWorld(seed)
    world.referee.terms.sits_down = lambda *_: None
    laptops = [opens_at(world, terms, name, seed + 1) for terms, name in zip(finished, "ABC", strict=True)]
    laptops[0].node.wait()
    clients = [Client(laptop, tmp_path / laptop.name) for laptop in laptops]
    for client in clients:
        client.on_updates = PlainView(client.session).show
    for _ in range(50):
        client = rng.choice(clients)
        if rng.random() < 0.08:
            world.block([client.laptop], [each for each in laptops if each is not client.laptop])
        elif rng.random() < 0.3:
            world.heal()
        if not client.laptop.playing and not client.session.error:
            client.session.take(rng.choice(LINES))
        world.run(rng.choice([0, 0.02, 1, 2]))
    world.heal(), world.run(8)
    for client in clients:
        error, laptop = client.session.error, client.laptop
        assert error is None or type(error).__name__ == "CheckFailed", repr(error)
        assert not laptop.node._has_failed
        if not (error or laptop.playing) and lobby(laptop) and lobby(laptop).question:
            laptop.node.ready(lobby(laptop).question.number)
            assert laptop.playing or not lobby(laptop).question
