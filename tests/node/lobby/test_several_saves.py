"""S1, the lobby and rematches: which save, key or game a command picks when a home has several, and typed lines."""

import random
import time

import pytest
from msgspec.structs import replace

from p2pgame.cli.arguments import parse_arguments
from p2pgame.cli.commands.menu import Menu
from p2pgame.cli.runtime.launcher import Launcher
from p2pgame.client.lobby.changes import change_lines
from p2pgame.errors import CheckFailed
from p2pgame.record.setup import Extras
from p2pgame.ui.plain.view import PlainView
from p2pgame_protocol.charter import Seat
from tests.client.harness import Client, Screen, words
from tests.cluster.moments import agree_to_go_back, all_continue, is_asked
from tests.cluster.rematch import RematchWorld
from tests.cluster.world import NOWHERE
from tests.node.lobby.computer import arguments, finder_with, is_ready_at_a_rematch, opens_a_lobby
from tests.node.lobby.tables import listing_of, lobby, opens_at, seated, shows
from tests.node.lobby.test_after_a_power_cut import STOPS
from tests.node.lobby.test_between_runs import handicaps, starts_by_force
from tests.node.lobby.test_choices_and_listings import chooses, play_again_in_the_menu
from tests.node.lobby.test_going_back_unasked import (
    begins_the_rematch,
    lists_the_key,
    says_yes_to_all,
    watches,
    what_was_signed,
)
from tests.node.lobby.test_menu_and_invitations import is_ready_and_stops
from tests.node.lobby.test_ways_back import changed_table, table_of
from tests.node.lobby.test_who_is_heeded import all_sit
from tests.node.seats import moves_to


def menu(computer, *listings):
    finder = finder_with(listings)
    return Menu(Launcher(arguments(computer, "join")), None, is_named=True)._all(finder)


def takes_the_seat(computer, listing):
    [choice] = [each for each in menu(computer, listing) if each.label.startswith("Take your seat")]
    return chooses(computer, choice)


def play_to_the_end(world, *laptops):
    for laptop in laptops:
        laptop.set_options(autoplay="buyer", pace=0)
    world.until(lambda: all(each.playing and each.chain.is_over for each in laptops))
    world.run(3)


def begins_a_game(computer, name="A", extra=0):
    opener = opens_a_lobby(computer.world, name, "turn-limit=1")
    opener.set_options(auto_claim=True)
    opener.node.change_handicap(0, extra)
    guest = computer.types("join", opener)
    guest.node.ready(), opener.node.start()
    all_sit(computer.world, opener, guest)
    computer.world.run(2)
    return opener, guest


def plays_a_game(computer, name="A", extra=0):
    """Returns the opener's terms for a rematch."""
    opener, guest = begins_a_game(computer, name, extra)
    play_to_the_end(computer.world, opener, guest)
    terms = opener.node.rematch()
    computer.stops(quits=True), opener.crash()
    time.sleep(0.02)
    return terms


def comes_as(world, opener, name):
    laptop = world.add(name)
    laptop.boot(opener.node.table_id).join([name], opener.key, NOWHERE, None, wants_seat=True)
    world.run(2)
    return laptop


# "Take your seat", from a home that has a watcher's save too.

WATCHED = pytest.mark.parametrize("has_watched", [False, True], ids=["control", "B has watched"])


def looks_in(computer, opener):
    watches(computer, opener)
    computer.stops(quits=True)
    computer.world.run(1)


@WATCHED
def test_take_your_seat_asks_about_changed_terms_after_a_look_at_the_game(computer, has_watched):
    """B was ready for an even game. A starts one in which it has 1,000 extra."""
    cheat, seats, setup = is_ready_and_stops(computer, "window")
    starts_by_force(cheat, seats, setup.with_extras([Extras(cash=1000), Extras()]))
    computer.world.run(4)
    if has_watched:
        looks_in(computer, cheat)
    guest = takes_the_seat(computer, listing_of(cheat))
    says_yes_to_all(computer.world, cheat, 8)
    assert not seated(guest), f"B is asked nothing, and {what_was_signed(guest)}"
    assert lobby(guest).question


@WATCHED
def test_take_your_seat_asks_for_none_in_another_game_that_was_watched(computer, has_watched):
    """A lists the lobby that B was in as started, with the id of a game at another table."""
    world = computer.world
    cheat = opens_a_lobby(world)
    cheat.set_options(auto_claim=True)
    cheat.node.change_handicap(0, 1000), cheat.node.add_bot("buyer"), cheat.node.start()
    world.run(2)
    if has_watched:
        looks_in(computer, cheat)
    even, seats, _ = is_ready_and_stops(computer, "window")
    lists_the_key(cheat, seats[1].key)
    listing = replace(listing_of(cheat), table=even.node.table_id)
    even.crash()
    guest = takes_the_seat(computer, listing)
    says_yes_to_all(world, cheat, 8)
    assert not seated(guest), f"B is asked nothing, and {what_was_signed(guest)}"


@WATCHED
def test_take_your_seat_brings_the_whole_keyboard_back_under_its_own_key(computer, has_watched):
    """All are honest. B and Ida miss the start."""
    world = computer.world
    opener = opens_a_lobby(world)
    first = computer.types("join", opener)
    first.node.change_party(["B", "Ida"]), first.node.ready()
    world.run(1)
    computer.stops(quietly=True)
    opener.node.start()
    world.run(5)
    if has_watched:
        looks_in(computer, opener)
    guest = takes_the_seat(computer, listing_of(opener))
    if not guest.playing:
        guest.node.ready()  # Going to watch has taken the approval back.
    says_yes_to_all(world, opener, 8)
    assert (guest.key == first.key, guest.status.own_seats) == (True, (1, 2))


# Which game is the latest.


@pytest.mark.parametrize("way", ["command", "menu"])
@pytest.mark.parametrize("has_ended_before", [False, True], ids=["control", "an ending was taken back"])
def test_play_again_means_the_game_that_was_finished_last(computer, has_ended_before, way):
    """A's lid closes in an even game. They play another, where A has 1,000 extra, and then finish the first."""
    world = computer.world
    opener, guest = begins_a_game(computer)
    even = computer.launcher._save.path.stem
    opener.crash()
    if has_ended_before:
        all_continue(world, [guest])
        play_to_the_end(world, guest)
    computer.stops(quits=True)
    time.sleep(0.02)
    uneven = plays_a_game(computer, extra=1000)

    opener.restart()
    computer._run("resume", arguments(computer, "resume", even))
    guest = computer.laptop
    if has_ended_before:
        is_asked(world, opener)
        opener.rewind()
        agree_to_go_back(world, [guest])
        world.until(lambda: not guest.chain.is_over)
    play_to_the_end(world, opener, guest)
    assert guest.chain.head == opener.chain.head and not handicaps(guest)
    computer.stops(quits=True), opener.crash()

    keeper = opens_at(world, uneven, "A", 1)
    if way == "command":
        guest = computer.types("rematch")
    else:
        guest = chooses(computer, play_again_in_the_menu(computer, keeper))
    world.run(8)
    assert not seated(guest), f"B has just finished an even game, and signs unasked for {handicaps(guest)}"


def test_a_game_that_was_watched_since_does_not_become_the_menus_play_again(computer):
    world = computer.world
    even = plays_a_game(computer)
    other = opens_a_lobby(world, "C", "turn-limit=1")
    other.node.change_handicap(0, 1000), other.node.add_bot("buyer"), other.node.start()
    watches(computer, other)
    play_to_the_end(world, other, computer.laptop)
    computer.stops(quits=True), other.crash()
    keeper = opens_at(world, even, "A", 1)
    guest = chooses(computer, play_again_in_the_menu(computer, keeper))
    all_sit(world, guest, keeper)
    assert not handicaps(guest)


# The menu, when the players of two games want a rematch.


@pytest.mark.parametrize("kind", ["plain", "changed"])
@pytest.mark.parametrize("is_other_open", [False, True], ids=["control", "A waits at a rematch too"])
def test_the_menu_has_a_way_to_each_rematch(computer, is_other_open, kind):
    """All are honest. B has played C, and then A. C wants to play again."""
    world = computer.world
    with_c, with_a = plays_a_game(computer, "C"), plays_a_game(computer, "A")
    tables = [world.play_again(with_c, "C", is_revised=kind == "changed")]
    if is_other_open:
        tables.append(opens_at(world, with_a, "A", 1))
    labels = [choice.label for choice in menu(computer, *map(listing_of, tables))]
    assert any(label.startswith(("Play again with C", "Join C")) for label in labels), labels


# A rematch that leaves by itself for an earlier one.


@pytest.mark.parametrize("how", ["--change", "a typed change", "follow"])
def test_a_table_with_changes_is_not_left_for_an_abandoned_rematch(computer, last_game, how):
    """All are honest. A and B gave a rematch up. They are at a table with changes when A's old window comes on."""
    world = computer.world
    old, _ = begins_the_rematch(computer, last_game)
    computer.stops(quits=True), old.crash()
    computer._run("rematch", arguments(computer, "rematch", *[how][: how == "--change"]))
    guest = computer.laptop
    client = Client(guest, computer.folder)
    if how == "follow":
        changed_table(world, last_game)
        world.until(lambda: guest.node.status.invitations)
        client.type("follow A", "say hello", "ready")
    else:
        client.type("minutes 30", "ready")
    table = guest.node.table_id
    assert guest.node.status.setup.is_revised and not lobby(guest).question
    old.restart()
    assert computer.looks_around(old).node.table_id == table


# `join` at a table with changes, from a home that has the last game.


def test_an_old_laptop_can_join_the_changed_table_after_its_seat_had_moved(computer):
    world = computer.world
    opener, guest = begins_a_game(computer)
    moves_to(world, opener, 1, guest)
    computer.stops(quits=True)
    play_to_the_end(world, opener)
    table = changed_table(world, opener.node.rematch())
    table.node.change_party(["A"])
    guest = computer.types("join", table)
    world.until(lambda: guest.chain.is_over)
    computer.stops(quits=True)
    guest = computer.types("join", table)
    guest.node.ready(), table.node.ready(), table.node.start()
    all_sit(world, guest, table)


@pytest.mark.parametrize("is_changed", [False, True], ids=["control", "a table with changes"])
def test_a_newcomer_in_a_second_window_can_join(computer, last_game, is_changed):
    """All are honest. B is at A's lobby. D opens another window on B's computer."""
    world = computer.world
    opener = changed_table(world, last_game) if is_changed else opens_a_lobby(world)
    computer.types("join", opener)
    first = computer.launcher, computer.laptop
    computer._run("join", parse_arguments(["--home", str(computer.folder), "join", "--name", "D"]))
    world.run(2)
    names = lobby(computer.laptop).own_names
    computer.stops()
    computer.launcher, computer.laptop = first
    assert names == ("D",)


# Restarts.


@pytest.mark.parametrize("stop", STOPS)
def test_a_child_who_was_removed_before_a_restart_is_not_seated_unasked(computer, stop):
    world = computer.world
    cheat = opens_a_lobby(world)
    guest = computer.types("join", cheat)
    guest.node.change_party(["B", "Ida"]), guest.node.ready()
    world.run(1)
    seats, setup = cheat.room.seats, cheat.node.status.setup
    guest.node.change_party(["B"])
    STOPS[stop](computer)
    starts_by_force(cheat, seats, setup)
    guest = computer.types("resume", cheat)
    world.run(2)
    assert not seated(guest) and lobby(guest).question.changes.come == ("Ida",)
    guest.node.ready()
    all_sit(world, guest, cheat)


@pytest.mark.parametrize("stop", STOPS)
def test_only_the_later_of_two_readies_is_stored(computer, stop):
    world = computer.world
    cheat = opens_a_lobby(world)
    cheat.node.change_handicap(0, 1000)
    guest = computer.types("join", cheat)
    guest.node.ready()
    seats, setup = cheat.room.seats, cheat.node.status.setup
    cheat.node.change_handicap(0, 0)
    world.run(1)
    guest.node.ready()
    STOPS[stop](computer)
    starts_by_force(cheat, seats, setup)
    guest = takes_the_seat(computer, listing_of(cheat))
    assert not seated(guest) and lobby(guest).question.changes.handicaps


def test_no_to_a_charter_on_the_way_back_holds_for_the_approved_one(computer):
    """B comes back to a changed charter, says no and loses power. A then shows the charter that B was ready for."""
    world = computer.world
    cheat, seats, setup = is_ready_and_stops(computer, "window")
    table = cheat.node.table_id
    starts_by_force(cheat, seats, replace(setup, time_limit=60))
    Client(takes_the_seat(computer, listing_of(cheat)), computer.folder).type("no")
    STOPS["power"](computer), cheat.crash()
    world.run(4)
    cheat.boot(table).open(["A"], setup)
    starts_by_force(cheat, seats, setup)
    guest = takes_the_seat(computer, listing_of(cheat))
    assert not seated(guest) and lobby(guest).question
    guest.node.ready()
    all_sit(world, guest, cheat)


def test_a_visitors_name_at_a_plain_rematch_is_asked_about_after_a_restart(computer, last_game):
    world = computer.world
    keeper, guest = is_ready_at_a_rematch(computer, last_game)
    seats, setup = keeper.room.seats, keeper.node.status.setup
    shows(world, keeper, guest, [*seats, Seat("D", world.add("D").key, None)])
    STOPS["power"](computer)
    keeper.tamper = None
    starts_by_force(keeper, [*seats, Seat("D", keeper.key, None)], setup.with_extras([*setup.extras, Extras()]))
    guest = takes_the_seat(computer, listing_of(keeper))
    assert not seated(guest)
    assert "New at the table: D." in change_lines(lobby(guest).question.changes, setup)


@pytest.mark.parametrize("damage", ["the approval", "the ready file"])
def test_a_damaged_approval_ends_in_a_question(computer, damage):
    opener = opens_a_lobby(computer.world)
    computer.types("join", opener).node.ready()
    computer.world.run(1)
    [pending] = computer.launcher._pending.values()
    if damage == "the approval":
        pending._save.put_alone("approved", b"\x94junk")
    else:
        pending._ready_file.unlink()
    computer.stops(quietly=True)
    opener.node.start()
    computer.world.run(4)
    guest = computer.types("resume", opener)
    assert not seated(guest)
    guest.node.ready()
    all_sit(computer.world, guest, opener)


def test_resume_at_a_lobby_keeps_the_party_and_asks_about_its_lost_handicap(computer):
    world = computer.world
    opener = opens_a_lobby(world)
    guest = computer.types("join", opener)
    guest.node.change_party(["B", "Ida"])
    world.run(1)
    opener.node.change_handicap(2, 500)
    world.run(1)
    guest.node.ready()
    computer.stops()
    world.run(1)
    guest = computer.types("resume", opener)
    assert lobby(guest).own_names == ("B", "Ida") and not lobby(guest).question
    computer.stops()
    world.run(1)
    guest = computer.types("resume", opener)
    opener.node.change_handicap(2, 0), opener.node.start()
    world.run(2)
    assert not seated(guest) and [each.name for each in lobby(guest).question.changes.handicaps] == ["Ida"]


def test_hosting_a_table_takes_back_play_again(computer, last_game):
    world = computer.world
    keeper, guest = is_ready_at_a_rematch(computer, last_game)
    STOPS["power"](computer)
    Launcher(arguments(computer, "host")).new_node(bytes(16))
    world.run(4)
    keeper.node.ready()
    guest = computer.types("resume")
    world.run(6)
    assert not seated(guest) and lobby(guest).question
    guest.node.ready()
    all_sit(world, guest, keeper)


# A question that waits behind another.


def asked_behind_the_door(tmp_path):
    world, opener, guest = table_of("A", "B", is_open=False)
    client = Client(guest, tmp_path)
    client.type("ready")
    comes_as(world, opener, "D")
    return world, opener, guest, client


def test_plain_lines_tell_a_change_that_waits_behind_the_door(tmp_path, capsys):
    world, opener, guest, client = asked_behind_the_door(tmp_path)
    client.on_updates = PlainView(client.session).show
    opener.node.change_handicap(0, 700), opener.node.start()
    world.run(1)
    assert "A starts with" in capsys.readouterr().out
    client.type("no")
    assert not seated(guest) and lobby(guest).question
    client.type("ready")
    all_sit(world, opener, guest)


@pytest.mark.parametrize("way", ["typed", "click"])
def test_the_screen_takes_no_ready_for_a_change_that_the_door_hides(tmp_path, way):
    world, opener, guest, third = table_of("A", "B", "C", is_open=False)
    client = Client(guest, tmp_path)
    client.type("ready")
    third.crash()
    namesake = comes_as(world, opener, "C")
    comes_as(world, opener, "D")
    screen = Screen(client)
    opener.node.admit(namesake.key)
    world.run(1)
    namesake.node.ready(), opener.node.ready(), opener.node.start()
    world.run(1)
    assert "another computer" not in words(screen)
    world.run(4)
    screen.type("ready") if way == "typed" else screen.click("I am ready")
    assert not seated(guest) and "C now plays at another computer." in words(screen)
    screen.type("yes")
    all_sit(world, opener, guest, namesake)


def test_yes_to_the_lines_of_a_hidden_question_takes_no_later_change(tmp_path):
    world, opener, guest, client = asked_behind_the_door(tmp_path)
    screen = Screen(client)
    opener.node.change_stand_in_after(30)
    world.run(1)
    screen.draw()
    screen.type("ready")
    assert client.question
    opener.node.change_handicap(0, 700), opener.node.start()
    world.run(4)
    screen.draw()
    client.type("yes")
    assert not seated(guest) and lobby(guest).question


# Three people who type what comes to mind.

LINES = ("no", "ready", "yes", "", "start", "follow", "minutes 30", "bot", "unbot", "player Ida", "handicap A 100")


@pytest.mark.parametrize("seed", range(3))
def test_typed_lines_and_closed_lids_seat_nobody_unasked_and_trap_nobody(finished, tmp_path, seed):
    """The referee checks S1. Whoever may change their table in the end can still start a game with a bot."""
    world, rng = RematchWorld(seed), random.Random(seed)
    laptops = [world.play_again(terms, name) for terms, name in zip(finished, "ABC", strict=True)]
    clients = [Client(laptop, tmp_path / laptop.name) for laptop in laptops]
    for client in clients:
        client.laptop.set_options(autoplay=None, auto_claim=True)
        client.session.take("no")
    for _ in range(25):
        client = rng.choice(clients)
        if not (client.laptop.playing or client.session.finished.is_set()):
            client.session.take(rng.choice(LINES))
        if rng.random() < 0.2:
            world.heal() if world.blocked else world.block(
                [client.laptop], [each for each in laptops if each is not client.laptop]
            )
        world.run(rng.choice([0, 0.02, 1, 4]))
    world.heal()
    world.run(10)
    for client in clients:
        laptop = client.laptop
        if client.session.error:
            assert isinstance(client.session.error, CheckFailed)  # They were turned away, and told what to do.
        elif not laptop.playing and lobby(laptop).may_change:
            client.type("bot")
            while others := [each for each in lobby(laptop).seats if not each.bot and each.key != laptop.key]:
                client.type(f"remove @{lobby(laptop).seats.index(others[0]) + 1}")
            client.type("ready", "start")
            assert seated(laptop), client.refusals
        else:
            assert laptop.playing or lobby(laptop).own_seats
