"""S1, the lobby and rematches: what the menu's choices do, which game is the latest, and invitations on offer."""

import random
import time

import pytest
from msgspec.structs import replace

from p2pgame.cli.commands.menu import Menu
from p2pgame.cli.runtime.launcher import Launcher
from p2pgame.client.commands import COMMANDS
from p2pgame.client.lobby.changes import change_lines
from p2pgame.client.updates import Reply
from p2pgame.errors import UserError
from p2pgame.record.setup import Extras
from p2pgame.ui.plain.view import PlainView
from tests.client.harness import Client, Screen, words
from tests.cluster.rematch import RematchWorld
from tests.cluster.world import NOWHERE
from tests.node.lobby.computer import arguments, finder_with, is_ready_at_a_rematch, opens_a_lobby
from tests.node.lobby.tables import hands_out, listing_of, lobby, opens_at, seated
from tests.node.lobby.test_after_a_power_cut import STOPS, keeps_records  # noqa: F401
from tests.node.lobby.test_between_runs import handicaps, starts_by_force
from tests.node.lobby.test_choices_and_listings import chooses, play_again_in_the_menu
from tests.node.lobby.test_going_back_unasked import lists_the_key, says_yes_to_all, what_was_signed
from tests.node.lobby.test_ways_back import changed_table, table_of
from tests.node.lobby.test_who_is_heeded import all_sit


def first_in_the_menu(computer, *in_sight):
    """Returns the choice that Enter gives, while these laptops' tables are found."""
    finder = finder_with(map(listing_of, in_sight))
    return Menu(Launcher(arguments(computer, "join")), None, is_named=True)._all(finder)[0]


# The menu's "Take your seat".


def is_ready_and_stops(computer, stop):
    opener = opens_a_lobby(computer.world)
    computer.types("join", opener).node.ready()
    computer.world.run(1)
    seats, setup = opener.room.seats, opener.node.status.setup
    STOPS[stop](computer)
    return opener, seats, setup


@pytest.mark.parametrize("stop", STOPS)
def test_take_your_seat_sits_down_to_what_was_approved(computer, stop):
    opener, seats, setup = is_ready_and_stops(computer, stop)
    starts_by_force(opener, seats, setup)
    choice = first_in_the_menu(computer, opener)
    assert choice.label.startswith("Take your seat")
    all_sit(computer.world, chooses(computer, choice), opener)


@pytest.mark.parametrize("table", ["the same table", "another table"])
def test_take_your_seat_asks_for_no_seat_on_other_terms(computer, table):
    """B was ready for an even game with A. A starts one in which it has 1,000 extra, and lists B's key in it."""
    world = computer.world
    cheat, seats, setup = is_ready_and_stops(computer, "window")
    if table == "the same table":
        starts_by_force(cheat, seats, setup.with_extras([Extras(cash=1000), Extras()]))
    else:
        cheat.crash()
        cheat = opens_a_lobby(world)
        cheat.node.change_handicap(0, 1000), cheat.node.add_bot("buyer"), cheat.node.start()
        lists_the_key(cheat, seats[1].key)
    cheat.set_options(auto_claim=True)
    world.run(2)
    choice = first_in_the_menu(computer, cheat)
    assert choice.label.startswith("Take your seat") == (table == "the same table")
    if table == "the same table":
        guest = chooses(computer, choice)
        says_yes_to_all(world, cheat, 3)
        assert not seated(guest), what_was_signed(guest)


def test_take_your_seat_asks_for_no_other_when_another_window_has_taken_it(computer):
    opener, seats, setup = is_ready_and_stops(computer, "window")
    starts_by_force(opener, seats, setup)
    choice = first_in_the_menu(computer, opener)
    computer.types("join", opener)
    with pytest.raises(UserError, match="another window"):
        chooses(computer, choice)


# Which game is the latest.


@pytest.mark.parametrize("way", ["command", "menu"])
@pytest.mark.parametrize("stop", STOPS)
def test_play_again_approves_no_older_game_for_one_who_came_late_to_the_last(computer, last_game, stop, way):
    """B takes a bot's seat in an even game, and plays it to the end. A had 1,000 extra in the game before."""
    world = computer.world
    time.sleep(0.05)
    opener = opens_a_lobby(world, "A", "turn-limit=3")
    opener.set_options(auto_claim=True)
    opener.node.add_bot("buyer"), opener.node.start()
    world.run(2)
    guest = computer.types("join", opener)
    world.until(lambda: seated(guest))
    for laptop in opener, guest:
        laptop.set_options(autoplay="buyer", pace=0)
    world.until(lambda: all(each.chain.is_over for each in (opener, guest)))
    world.run(3)
    computer.launcher._keep_record(guest.node)  # The session does this as it shows the end screen.
    STOPS[stop](computer), opener.crash()
    keeper = opens_at(world, last_game, "A", 1)
    if way == "command":
        guest, chosen = computer.types("rematch"), "rematch"
    else:
        choice = play_again_in_the_menu(computer, keeper)
        guest, chosen = chooses(computer, choice), (choice.label, choice.notes)
    world.run(8)
    assert not seated(guest), f"B chose {chosen}, and signs unasked for {handicaps(guest)}"


# Names after a restart, while the lobby is still open.


def comes_as_d(world, opener):
    laptop = world.add("D")
    laptop.boot(opener.node.table_id).join(["D"], opener.key, NOWHERE, None, wants_seat=True)
    world.run(2)
    assert opener.room.has_seat(laptop.key)
    return laptop


def test_a_name_outlasts_a_resume_while_one_is_ready_and_the_lobby_is_open(computer):
    world = computer.world
    opener = opens_a_lobby(world)
    guest, friend = computer.types("join", opener), comes_as_d(world, opener)
    guest.node.ready()
    world.run(1)
    computer.stops(), friend.crash()
    world.run(1)
    comes_as_d(world, opener)
    guest = computer.types("resume", opener)
    assert "D now plays at another computer." in change_lines(lobby(guest).question.changes, guest.node.status.setup)


# An invitation that is still on offer, behind the question whether one is ready.


def invited(world, finished, tmp_path):
    """All are honest. C keeps the plain table, where B is ready. A opens one with a time limit."""
    keeper, guest = opens_at(world, finished[2], "C", 1), opens_at(world, finished[1], "B", 2)
    client = Client(guest, tmp_path)
    opener = changed_table(world, finished[0])
    opener.node.change_time_limit(1800)
    world.until(lambda: guest.key in keeper.room.ready and guest.node.status.invitations)
    world.run(4)
    return opener, keeper, guest, client


def drifts(world, opener, guest, client):
    client.type("yes")
    world.run(4)
    client.type("ready")
    assert guest.key in opener.room.ready
    world.block([guest], [opener])
    world.until(lambda: guest.node.table_id != opener.node.table_id)
    world.heal()


def says_no_twice(_world, _opener, _guest, client):
    client.type("no", "no")


def says_no_once(_world, _opener, _guest, client):
    client.type("no")
    assert any('"follow"' in reply.text for reply in client.told(Reply))


@pytest.mark.parametrize("mishap", [says_no_once, says_no_twice, drifts])
def test_an_invitation_can_be_taken_without_approving_the_plain_rematch(again, finished, tmp_path, mishap):
    opener, _, guest, client = invited(again, finished, tmp_path)
    mishap(again, opener, guest, client)
    again.run(10)
    assert "go there" in words(Screen(client))
    client.type("follow A")
    assert guest.node.table_id == opener.node.table_id


def test_a_second_invitation_can_be_taken_without_approving_the_first_ones_table(again, finished, tmp_path):
    guest = opens_at(again, finished[1], "B", 2)
    client = Client(guest, tmp_path)
    changed_table(again, finished[0]).node.change_handicap(0, 1000)
    again.play_again(finished[2], "C", is_revised=True).node.change_time_limit(1800)
    again.run(8)
    client.type("yes")
    again.run(5)
    [other] = guest.node.status.invitations
    assert lobby(guest).question and "go there" in words(Screen(client))
    client.type("follow")
    assert guest.node.table_id == other.table.table


def test_yes_to_the_line_that_invites_does_not_start_the_plain_rematch(again, finished, tmp_path, capsys):
    """B left the plain rematch for A's table, and lost it. A second node of A's is ready at the plain one."""
    opener, keeper, guest, client = invited(again, finished, tmp_path)
    client.on_updates = PlainView(client.session).show
    drifts(again, opener, guest, client)
    again.block([guest], [opener])
    second = opens_at(again, finished[0], "A", 9)
    again.until(lambda: second.key in keeper.room.ready and keeper.room.has_seat(guest.key))
    again.run(4)
    again.heal()
    again.run(6)
    assert guest.node.status.invitations
    last_line = capsys.readouterr().out.splitlines()[-1]
    client.type("yes")
    assert not (last_line == "A has opened a table with changes." and seated(guest))


# Typed lines.


def at_a_place(world, finished, tmp_path, place):
    """Returns B's client in one of the states that a lobby has."""
    keeper, guest = opens_at(world, finished[0], "A", 1), opens_at(world, finished[1], "B", 2)
    client = Client(guest, tmp_path)
    if place == "own table":
        keeper.crash()
    elif place == "unanswered":
        keeper.tamper = lambda *_: []
        world.until(lambda: not lobby(guest).is_opener)
    else:
        world.until(lambda: guest.key in keeper.room.ready)
        keeper.tamper = lambda *_: []
        seats = [seat for seat in keeper.room.seats if seat.key or seat.bot]
        hands_out(world, keeper, seats, replace(keeper.node.status.setup, extras=()), guest)
    return client


@pytest.mark.parametrize("place", ["own table", "unanswered", "charter"])
def test_no_other_command_crashes_a_rematch_or_signs_for_it(finished, tmp_path, place):
    for command in COMMANDS:
        if command.english not in ("ready", "yes", "start"):
            world = RematchWorld()
            client = at_a_place(world, finished, tmp_path, place)
            client.on_updates = PlainView(client.session).show
            for argument in "", " A", " @9 1", " off":
                client.session.take(command.english + argument)
            assert not client.session.error and not client.laptop.playing, command.english


@pytest.mark.parametrize("line", ["no", "n", "NO", " no ", "B: no"])
def test_each_way_to_type_no_takes_ready_back(tmp_path, line):
    world, opener, guest = table_of("A", "B")
    client = Client(guest, tmp_path)
    client.type("ready", line)
    opener.node.start()
    world.run(2)
    assert not seated(guest) and lobby(guest).question
    client.type("ready")
    all_sit(world, opener, guest)


@pytest.mark.parametrize("line", ["quit", "exit", "menu", "leave"])
def test_each_way_to_go_takes_a_stored_ready_back(computer, line):
    cheat = opens_a_lobby(computer.world)
    client = Client(computer.types("join", cheat), computer.folder)
    client.type("ready")
    seats, setup = cheat.room.seats, cheat.node.status.setup
    client.type(line)
    computer.stops(quits=client.session.dialogue.wants_to_quit)
    starts_by_force(cheat, seats, setup)
    guest = chooses(computer, first_in_the_menu(computer, cheat))
    assert not seated(guest) and lobby(guest).question
    guest.node.ready()
    all_sit(computer.world, guest, cheat)


def test_yes_to_two_players_at_a_keyboard_answers_no_change_that_came_meanwhile(tmp_path):
    world, opener, guest = table_of("A", "B")
    client = Client(guest, tmp_path)
    client.type("ready", "player Ida and Jo")
    assert client.question
    opener.node.change_handicap(0, 700), opener.node.start()
    world.run(4)
    client.type("yes")
    assert lobby(guest).own_names == ("B", "Ida", "Jo")
    assert not seated(guest) and lobby(guest).question


# The way back to a rematch that began behind a restart.


def misses_a_rematch(computer, last_game):
    world = computer.world
    keeper, guest = is_ready_at_a_rematch(computer, last_game)
    world.block([guest], [keeper])
    computer.stops(quietly=True)
    keeper.node.ready()
    assert keeper.playing
    return keeper


def test_the_menu_leads_back_to_a_rematch_that_has_begun(computer, last_game):
    keeper = misses_a_rematch(computer, last_game)
    computer.world.heal()
    all_sit(computer.world, chooses(computer, first_in_the_menu(computer, keeper)), keeper)


def test_a_bad_link_on_the_way_back_says_how_to_get_the_seat(computer, last_game):
    """All are honest. B's `rematch` finds the game that has its seat, and then its Wi-Fi is down for 7 s."""
    world = computer.world
    keeper = misses_a_rematch(computer, last_game)
    computer.types("rematch")
    client = Client(computer.looks_around(keeper), computer.folder)
    world.run(7)
    computer.stops(error=client.session.error)
    world.heal()
    assert "does not answer" in str(client.session.error) and str(client.session.error).endswith(" join")
    guest = computer.types("join", keeper)
    world.run(3)
    guest.node.ready()
    all_sit(world, guest, keeper)


def test_a_rematch_that_has_begun_can_be_joined_without_the_last_games_save(computer, last_game):
    keeper = misses_a_rematch(computer, last_game)
    for path in (computer.folder / "games").glob("*.db*"):
        path.unlink()
    computer.world.heal()
    guest = computer.types("join", keeper)
    computer.world.run(3)
    guest.node.ready()
    all_sit(computer.world, guest, keeper)


@pytest.mark.parametrize("seed", range(4))
def test_restarts_and_second_thoughts_seat_nobody_whose_last_word_was_no(computer, last_game, seed):
    """A keeps a rematch, and then starts it with each key that B has shown, whatever B has said."""
    world, rng = computer.world, random.Random(seed)
    keeper = opens_at(world, last_game, "A", 1)
    keeper.node.wait()
    rooms = []
    for _ in range(3):
        guest = computer.types(rng.choice(["rematch", "join"]), keeper)
        world.until(lambda guest=guest: keeper.room.has_seat(guest.key))
        world.run(1)
        guest.node.ready()
        world.run(0.5)
        rooms.append((keeper.room.seats, keeper.node.status.setup))
        if len(rooms) == 3:
            rng.choice([guest.node.wait, guest.node.start, lambda guest=guest: guest.node.change_time_limit(60)])()
        STOPS[rng.choice(list(STOPS))](computer)
        world.run(rng.choice([0, 4]))
    starts_by_force(keeper, *rng.choice(rooms))
    guest = computer.types("join", keeper) if seed % 2 else chooses(computer, first_in_the_menu(computer, keeper))
    world.run(2)
    assert not seated(guest) and lobby(guest).question
    guest.node.ready()
    all_sit(world, guest, keeper)
