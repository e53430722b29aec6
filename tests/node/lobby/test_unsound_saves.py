"""S1, the lobby and rematches: stops while a save is made, saves that cannot be used, shared homes, and typed lines."""

import os
import sqlite3
import time
from contextlib import closing, suppress

import pytest
from msgspec.structs import replace

from p2pgame.cli.arguments import parse_arguments
from p2pgame.cli.commands.menu import Menu
from p2pgame.cli.runtime.launcher import Launcher
from p2pgame.client.lobby.changes import change_lines
from p2pgame.errors import UserError
from p2pgame.node import notices
from p2pgame.record.setup import Extras
from p2pgame.store.pending import PendingFile
from p2pgame.store.save import Save
from tests.client.harness import Client
from tests.cluster.disk import Crash
from tests.node.lobby.computer import arguments, finder_with, is_ready_at_a_rematch, opens_a_lobby
from tests.node.lobby.tables import hands_out, listing_of, lobby, opens_at, seated
from tests.node.lobby.test_after_a_power_cut import STOPS, loses_power
from tests.node.lobby.test_between_runs import handicaps, starts_by_force
from tests.node.lobby.test_choices_and_listings import chooses, play_again_in_the_menu, plays_an_even_game
from tests.node.lobby.test_going_back_unasked import turns_to
from tests.node.lobby.test_menu_and_invitations import first_in_the_menu, misses_a_rematch
from tests.node.lobby.test_ways_back import changed_table, table_of
from tests.node.lobby.test_who_is_heeded import all_sit, says_ready


def finder_of(*in_sight):
    return finder_with(map(listing_of, in_sight))


def types_as(computer, name, command, sees=None):
    computer.in_sight = [sees] if sees else []
    computer._run(command, parse_arguments(["--home", str(computer.folder), command, "--name", name]))
    computer.world.run(2)
    return computer.laptop


def finish(world, *laptops):
    for laptop in laptops:
        laptop.set_options(autoplay="buyer", pace=0)
    world.until(lambda: all(each.playing and each.chain.is_over for each in laptops))
    world.run(3)


def comes_back_by(computer, way, contact):
    """B takes one way back to a game under way, and says that it is ready if it is asked."""
    if way == "menu":
        chooses(computer, first_in_the_menu(computer, contact))
    else:
        computer.types(way, contact)
    if way in ("rematch", "resume") and not computer.laptop.playing and lobby(computer.laptop).is_waiting_rematch:
        computer.looks_around(contact)
    computer.world.run(3)
    says_ready(computer.world, computer.laptop)
    return computer.laptop


# The power goes while the guest's save is being made.


def cuts_the_power(patch, moment):
    """Nothing is tidied up after a loss of power, so each of these leaves what had been written until then."""

    def before_the_file(_path, **_facts):
        raise Crash

    def before_the_first_commit(path, **_facts):
        path.with_name(f".{path.name}").touch(mode=0o600)
        raise Crash

    def before_the_key_is_removed(pending):
        pending._save.close()
        raise Crash

    if moment == "before the key is removed":
        patch.setattr(PendingFile, "remove", before_the_key_is_removed)
    else:
        patch.setattr(Save, "create", before_the_file if moment == "before the file" else before_the_first_commit)


def stops_at_the_start(computer, monkeypatch, moment, starts):
    times = {path: path.stat().st_mtime for path in computer.launcher.home.lobbies.glob("*.db")}
    with monkeypatch.context() as patch:
        cuts_the_power(patch, moment)
        starts()
        computer.world.until(lambda: not computer.laptop.node)
    loses_power(computer)
    for path, changed_at in times.items():  # Closing a file changes its time, which a real loss of power does not.
        os.utime(path, (changed_at, changed_at))
    computer.world.run(5)


MOMENTS = ["before the file", "before the first commit", "before the key is removed"]


@pytest.mark.parametrize("way", ["join", "resume", "menu"])
@pytest.mark.parametrize("moment", MOMENTS)
def test_a_guest_who_loses_power_as_the_save_is_made_gets_their_seat(computer, monkeypatch, moment, way):
    opener = opens_a_lobby(computer.world)
    computer.types("join", opener).node.ready()
    computer.world.run(1)
    time.sleep(0.02)
    stops_at_the_start(computer, monkeypatch, moment, opener.node.start)
    all_sit(computer.world, comes_back_by(computer, way, opener), opener)


def stops_as_a_rematch_starts(computer, last_game, monkeypatch, moment):
    keeper = opens_at(computer.world, last_game, "A", 1)
    keeper.node.wait()
    guest = computer.types("rematch")
    computer.world.until(lambda: guest.key in keeper.room.ready)
    time.sleep(0.02)
    stops_at_the_start(computer, monkeypatch, moment, keeper.node.ready)
    time.sleep(0.02)
    return keeper


@pytest.mark.parametrize("moment", MOMENTS)
def test_rematch_leads_back_after_a_loss_of_power_as_the_save_is_made(computer, last_game, monkeypatch, moment):
    keeper = stops_as_a_rematch_starts(computer, last_game, monkeypatch, moment)
    all_sit(computer.world, comes_back_by(computer, "rematch", keeper), keeper)


def test_resume_opens_a_sound_save_whose_lobby_key_was_left_behind(computer, last_game, monkeypatch):
    """B first types `rematch`, and quits that before it has found the game."""
    keeper = stops_as_a_rematch_starts(computer, last_game, monkeypatch, "before the key is removed")
    computer.types("rematch")
    computer.stops(quits=True)
    all_sit(computer.world, comes_back_by(computer, "resume", keeper), keeper)


# Saves that cannot be used.


def spoil(save, how):
    if how == "damaged":
        save.path.write_bytes(bytes(4096))
        return
    with closing(sqlite3.connect(save.path)) as db:
        if how == "from a later release":
            db.execute("PRAGMA user_version = 99")
        elif how == "one round is damaged":
            db.execute("UPDATE rounds SET data = x'0000000000' WHERE number = 1")
        db.commit()


@pytest.mark.parametrize("way", ["command", "menu"])
@pytest.mark.parametrize("how", ["sound", "damaged", "from a later release"])
def test_play_again_approves_no_older_game_if_the_latest_save_cannot_be_read(computer, last_game, how, way):
    """A had 1,000 extra in the older game, and opens a rematch of it. B has finished an even one since."""
    plays_an_even_game(computer)
    spoil(computer.launcher.home.saved_games()[0], how)
    keeper = opens_at(computer.world, last_game, "A", 1)
    guest = (
        computer.types("rematch") if way == "command" else chooses(computer, play_again_in_the_menu(computer, keeper))
    )
    computer.world.run(8)
    assert not seated(guest), f"B signs unasked for {handicaps(guest)}"


@pytest.mark.parametrize("way", ["join", "menu"])
@pytest.mark.parametrize("how", ["sound", "damaged"])
def test_a_seat_in_a_rematch_that_has_begun_needs_no_sound_save_of_the_last_game(computer, last_game, how, way):
    """The seat's key is stored apart, and is enough when the last game's save has been deleted."""
    keeper = misses_a_rematch(computer, last_game)
    spoil(computer.launcher.home.saved_games()[0], how)
    computer.world.heal()
    all_sit(computer.world, comes_back_by(computer, way, keeper), keeper)


@pytest.mark.parametrize("how", ["damaged", "one round is damaged"])
def test_a_changed_table_can_be_joined_without_a_sound_save_of_the_last_game(computer, last_game, how):
    spoil(computer.launcher.home.saved_games()[0], how)
    opener = changed_table(computer.world, last_game)
    guest = computer.types("join", opener)
    says_ready(computer.world, guest, opener)
    opener.node.start()
    all_sit(computer.world, guest, opener)


# A pass that the changed table cannot take, and an ending that nobody offers.


def begins_a_game(computer, *settings):
    opener = opens_a_lobby(computer.world, "A", *settings)
    opener.node.add_bot("buyer")
    guest = computer.types("join", opener)
    guest.node.ready(), opener.node.start()
    opener.set_options(auto_claim=True)
    all_sit(computer.world, opener, guest)
    computer.world.run(3)
    return opener, guest


@pytest.mark.parametrize("takes_the_seat", [False, True], ids=["a stand-in played", "A took the seat"])
def test_one_who_finished_alone_can_join_the_others_changed_table(computer, takes_the_seat):
    """All are honest. The Wi-Fi goes, and each side plays to the end."""
    world = computer.world
    opener, guest = begins_a_game(computer, "turn-limit=1")
    world.block([opener], [guest])
    world.run(6)
    opener.go_on(), guest.go_on()
    world.run(3)
    if takes_the_seat:
        opener.node.sit(1)
        world.until(lambda: len(opener.status.own_seats) == 2)
    finish(world, opener, guest)
    computer.stops(quits=True)
    world.heal()
    table = changed_table(world, opener.node.rematch())
    table.node.change_party(["A"])
    guest = computer.types("join", table)
    assert not guest.told(notices.TurnedAway), f"{table.node.table_info().free} seats are free"
    says_ready(world, guest, table)
    table.node.start()
    all_sit(world, guest, table)


def test_one_whose_pass_is_unknown_may_wait_at_the_door(again, finished):
    opener = changed_table(again, finished[0])
    opener.stage.seats.setup = replace(opener.stage.seats.setup, is_open=False)
    opener.stage.seats._rematch.seats = tuple(seat for seat in finished[0].seats if seat.name != "B")
    guest = again.add("B")
    guest.boot().join_rematch(finished[1], listing_of(opener).sighting)
    again.run(20)
    assert len(guest.told(notices.AwaitingAdmission)) == 1
    opener.node.admit(guest.key)
    again.run(1)
    assert lobby(guest).question


# Several windows and several players in one home.


@pytest.mark.parametrize("is_stale", [False, True], ids=["a new menu", "a menu that was left open"])
def test_play_again_in_an_open_menu_approves_no_older_game(computer, last_game, is_stale):
    """B finishes an even game in another window. A opens a rematch of the one before, with its 1,000 extra."""
    menu = Menu(Launcher(arguments(computer, "join")), None, is_named=True)
    plays_an_even_game(computer)
    if not is_stale:
        menu = Menu(Launcher(arguments(computer, "join")), None, is_named=True)
    keeper = opens_at(computer.world, last_game, "A", 1)
    choice = next(each for each in menu._all(finder_of(keeper)) if each.label.startswith("Play again with"))
    guest = chooses(computer, choice)
    assert not seated(guest), f"B chose {choice.label!r} {choice.notes}, and signs unasked for {handicaps(guest)}"


def test_rematch_under_ones_own_name_approves_no_game_of_a_sibling(computer):
    """B has played an even game. C has since played at this computer, and gave A 1,000 extra."""
    world = computer.world
    plays_an_even_game(computer)
    opener = opens_a_lobby(world, "A", "turn-limit=1")
    opener.node.change_handicap(0, 1000)
    sibling = types_as(computer, "C", "join", opener)
    sibling.node.ready(), opener.node.start()
    finish(world, opener, sibling)
    terms = opener.node.rematch()
    computer.stops(quits=True), opener.crash()
    opens_at(world, terms, "A", 1)
    guest = types_as(computer, "B", "rematch")
    world.run(8)
    assert not seated(guest), f"`rematch --name B` signs for {guest.history.names} with {handicaps(guest)}"


def window_of(computer):
    return computer.launcher, computer.laptop, computer._beside


def in_two_windows(computer, command, sees=None):
    windows = []
    for name in "BC":
        types_as(computer, name, command, sees)
        computer.world.run(3)
        windows.append(window_of(computer))
        time.sleep(0.02)
    return windows


def close_all(computer, windows, **how):
    for window in windows:
        turns_to(computer, window)
        computer.stops(**how)
        time.sleep(0.02)


@pytest.mark.parametrize("command", ["rematch", "resume"])
def test_two_windows_both_come_back_to_a_waiting_rematch(computer, command):
    world = computer.world
    opener = opens_a_lobby(world, "A", "turn-limit=1")
    windows = in_two_windows(computer, "join", opener)
    guests = [laptop for _, laptop, _ in windows]
    says_ready(world, *guests)
    opener.node.start()
    finish(world, opener, *guests)
    keeper = opens_at(world, opener.node.rematch(), "A", 1)
    close_all(computer, windows, quits=True), opener.crash()
    keeper.node.wait()
    close_all(computer, in_two_windows(computer, "rematch"))
    world.run(2)
    windows = in_two_windows(computer, command)
    guests = [laptop for _, laptop, _ in windows]
    says_ready(world, *guests, keeper)
    all_sit(world, keeper, *guests)
    close_all(computer, windows)


@pytest.mark.parametrize("command", ["join", "resume"])
def test_two_windows_that_missed_the_start_both_get_their_seats(computer, command):
    world = computer.world
    opener = opens_a_lobby(world)
    windows = in_two_windows(computer, "join", opener)
    says_ready(world, *(laptop for _, laptop, _ in windows))
    close_all(computer, windows, quietly=True)
    opener.node.start()
    world.run(5)
    windows = in_two_windows(computer, command, opener)
    guests = [laptop for _, laptop, _ in windows]
    says_ready(world, *guests)
    all_sit(world, opener, *guests)
    close_all(computer, windows)


def test_one_windows_ready_does_not_seat_the_other_after_a_restart(computer):
    """C is ready and B is not. A starts with both while the computer is off."""
    world = computer.world
    cheat = opens_a_lobby(world)
    windows = in_two_windows(computer, "join", cheat)
    unready = windows[0][1].key
    computer.laptop.node.ready()
    world.run(1)
    seats, setup = cheat.room.seats, cheat.node.status.setup
    close_all(computer, windows)
    starts_by_force(cheat, seats, setup)
    windows = in_two_windows(computer, "join", cheat)
    [guest] = [laptop for _, laptop, _ in windows if laptop.key == unready]
    assert not seated(guest) and lobby(guest).question
    guests = [laptop for _, laptop, _ in windows]
    says_ready(world, *guests)
    all_sit(world, cheat, *guests)
    close_all(computer, windows)


# Last words, across restarts.


@pytest.mark.parametrize("keeper_is", ["answering", "linked and silent"])
def test_quit_at_a_keeper_in_reach_takes_play_again_back(computer, last_game, keeper_is):
    world = computer.world
    keeper = opens_at(world, last_game, "A", 1)
    keeper.node.wait()
    if keeper_is == "linked and silent":
        keeper.tamper = lambda *_: []
    computer._run("rematch", arguments(computer, "rematch"))
    guest = computer.laptop
    world.until(lambda: keeper.room.has_seat(guest.key))
    world.run(2.6)
    assert keeper in guest.cables and guest.node.table_id == keeper.node.table_id
    seats, setup = keeper.room.seats, keeper.node.status.setup
    computer.stops(quits=True)
    keeper.tamper = None
    starts_by_force(keeper, seats, setup)
    guest = computer.types("join", keeper)
    assert not seated(guest), f"B had said quit, and signs unasked for {handicaps(guest)}"


@pytest.mark.parametrize("stop", STOPS)
@pytest.mark.parametrize("line", ["no", "minutes 30", "colour pink", "player Ida"])
def test_resume_asks_after_a_typed_line_that_ends_play_again(computer, last_game, line, stop):
    world = computer.world
    keeper, guest = is_ready_at_a_rematch(computer, last_game)
    client = Client(guest, computer.folder)
    client.type(line)
    assert not client.refusals
    STOPS[stop](computer)
    world.run(5)
    keeper.node.ready()
    with suppress(UserError):  # There may be nothing to resume, and `join` then leads there.
        computer.types("resume")
    guest = computer.laptop if computer.laptop.node else computer.types("join", keeper)
    world.run(6)
    assert not seated(guest) and lobby(guest).question
    guest.node.ready()
    all_sit(world, guest, keeper)


@pytest.mark.parametrize("way", ["join", "resume", "menu"])
@pytest.mark.parametrize("trick", ["a time limit", "a bot's handicap", "a second name for the guest"])
def test_a_charter_that_differs_is_put_into_words_on_each_way_back(computer, trick, way):
    world = computer.world
    cheat = opens_a_lobby(world)
    cheat.node.add_bot("buyer")
    computer.types("join", cheat).node.ready()
    world.run(1)
    seats, setup = cheat.room.seats, cheat.node.status.setup
    loses_power(computer)
    if trick == "a time limit":
        setup = replace(setup, time_limit=60)
    elif trick == "a bot's handicap":
        setup = setup.with_extras([Extras(), Extras(), Extras(cash=900)])
    else:
        seats = (*seats, replace(seats[1], name="Ida"))
    starts_by_force(cheat, seats, setup)
    world.run(4)
    guest = chooses(computer, first_in_the_menu(computer, cheat)) if way == "menu" else computer.types(way, cheat)
    assert not seated(guest)
    assert change_lines(lobby(guest).question.changes, guest.node.status.setup)
    guest.node.ready()
    all_sit(world, guest, cheat)


# Typed lines.


@pytest.mark.parametrize("line", ["no thanks", "no wait", "wait", "not ready", "unready", "ready off", "ready no"])
def test_a_line_that_means_no_takes_ready_back_or_is_refused(tmp_path, line):
    _world, _opener, guest = table_of("A", "B")
    client = Client(guest, tmp_path)
    client.type("ready", line)
    assert client.refusals or lobby(guest).question


@pytest.mark.parametrize("line", ["ready off", "ready no", "yes but", "autoclaim on", "start", "follow", "rematch"])
def test_a_line_that_is_no_plain_yes_approves_no_charter(tmp_path, line):
    world, cheat, guest = table_of("A", "B")
    client = Client(guest, tmp_path)
    client.type("ready")
    cheat.tamper = lambda *_: []  # Otherwise `start` would rightly bring the charter that B has approved.
    hands_out(world, cheat, cheat.room.seats, cheat.node.status.setup.with_extras([Extras(cash=800)]), guest)
    world.run(4)
    client.type(line)
    assert not seated(guest) and lobby(guest).question
