"""S1, the lobby and rematches: which game "play again" means, last words across restarts, and typed changes."""

import time

import pytest
from msgspec.structs import replace

from p2pgame.cli.runtime.launcher import Launcher
from p2pgame.client.lobby.changes import change_lines
from p2pgame.errors import UserError
from p2pgame.node.frames import RejectReason, TurnAway
from p2pgame.record.setup import pack_setup
from tests.client.harness import Client
from tests.cluster.world import rules
from tests.node.lobby.computer import arguments, is_ready_at_a_rematch, opens_a_lobby
from tests.node.lobby.tables import hands_out, lobby, opens_at, seated
from tests.node.lobby.test_between_runs import handicaps, starts_by_force
from tests.node.lobby.test_choices_and_listings import chooses, play_again_in_the_menu, plays_an_even_game
from tests.node.lobby.test_ways_back import changed_table, sends, table_of
from tests.node.lobby.test_who_is_heeded import all_sit


@pytest.fixture(autouse=True)
def keeps_records(monkeypatch):
    """A real session writes the record when a game ends, which notes the time. `Computer` has no session."""
    put_away = Launcher._put_away

    def with_the_record(launcher, node, session):
        if session.record:
            launcher._keep_record(node)
        put_away(launcher, node, session)

    monkeypatch.setattr(Launcher, "_put_away", with_the_record)


def loses_power(computer):
    """Nothing is put away, but the locks go with the process."""
    for pending in computer.launcher._pending.values():
        pending._save.close()
    if computer.launcher._save:
        computer.launcher._save.close()
    computer.launcher._rematch_lock.close()
    computer.laptop.crash(quietly=True)


STOPS = {"window": lambda computer: computer.stops(), "power": loses_power}


# Which game is "the last one".


@pytest.mark.parametrize("way", ["command", "menu"])
@pytest.mark.parametrize("between", ["nothing", "declines its rematch", "opens it", "is told of its ending"])
def test_a_look_at_an_older_game_does_not_make_it_the_one_to_play_again(computer, last_game, between, way):
    """A had 1,000 extra in the older game. B has finished an even one since, and plays no more before asking."""
    world, older = computer.world, computer.launcher.home.saved_games()[0].game
    saved = next(laptop for laptop in world.laptops if laptop.name == "A")
    plays_an_even_game(computer)
    time.sleep(0.05)
    if between == "declines its rematch":
        keeper = opens_at(world, last_game, "A", 1)
        assert lobby(computer.types("join", keeper)).question
        computer.stops(quits=True), keeper.crash()
    elif between != "nothing":
        if between == "is told of its ending":
            saved.restart()
        computer._run("resume", arguments(computer, "resume", older))
        world.run(5)
        computer.stops(quits=True), saved.crash()
    keeper = opens_at(world, last_game, "A", 1)
    guest = (
        computer.types("rematch") if way == "command" else chooses(computer, play_again_in_the_menu(computer, keeper))
    )
    world.run(8)
    assert not seated(guest), f"B signs unasked for {handicaps(guest)}"


@pytest.mark.parametrize("way", ["command", "menu"])
@pytest.mark.parametrize("mishap", ["none", "power goes at the end screen", "misses the end"])
def test_play_again_after_a_mishap_at_the_end_approves_no_older_game(computer, last_game, mishap, way):
    """B has just played an even game with A. A opens a rematch of the one before, in which A had 1,000 extra."""
    world = computer.world
    opener = opens_a_lobby(world, "A", "turn-limit=1")
    guest = computer.types("join", opener)
    guest.node.ready(), opener.node.start()
    all_sit(world, opener, guest)
    if mishap == "misses the end":
        computer.stops()
    else:
        for laptop in opener, guest:
            laptop.set_options(autoplay="buyer", pace=0)
        world.until(lambda: all(each.chain.is_over for each in (opener, guest)))
        world.run(3)
        computer.launcher._keep_record(guest.node)  # The session does this as it shows the end screen.
        computer.stops(quits=True) if mishap == "none" else loses_power(computer)
    opener.crash()
    keeper = opens_at(world, last_game, "A", 1)
    if way == "command":
        guest, chosen = computer.types("rematch"), "rematch"
    else:
        choice = play_again_in_the_menu(computer, keeper)
        guest, chosen = chooses(computer, choice), (choice.label, choice.notes)
    world.run(8)
    assert not seated(guest), f"B chose {chosen}, and signs unasked for {handicaps(guest)}"


# The last word, across restarts.


@pytest.mark.parametrize("stop", STOPS)
@pytest.mark.parametrize("command", ["join", "resume"])
def test_no_after_a_first_restart_holds_after_a_second(computer, command, stop):
    cheat = opens_a_lobby(computer.world)
    computer.types("join", cheat).node.ready()
    seats = cheat.room.seats
    STOPS[stop](computer)
    computer.world.run(5)
    computer.types("resume", cheat).node.wait()
    STOPS[stop](computer)
    starts_by_force(cheat, seats, cheat.node.status.setup)
    guest = computer.types(command, cheat)
    computer.world.run(3)
    assert not seated(guest) and lobby(guest).question
    guest.node.ready()
    all_sit(computer.world, guest, cheat)


@pytest.mark.parametrize("stop", STOPS)
@pytest.mark.parametrize("command", ["join", "resume", "rematch"])
def test_ready_at_a_changed_rematch_covers_no_later_change_after_a_restart(computer, last_game, command, stop):
    world = computer.world
    cheat = changed_table(world, last_game)
    computer.types("join", cheat).node.ready()
    world.run(1)
    seats, setup = cheat.room.seats, cheat.node.status.setup
    STOPS[stop](computer)
    starts_by_force(cheat, seats, replace(setup, time_limit=60))
    guest = computer.types(command, cheat)
    if command != "join":
        guest = computer.looks_around(cheat)
    world.run(3)
    assert not seated(guest) and lobby(guest).question
    guest.node.ready()
    all_sit(world, guest, cheat)


@pytest.mark.parametrize("stop", STOPS)
@pytest.mark.parametrize("command", ["join", "resume", "rematch"])
def test_a_plain_rematch_that_began_behind_a_restart_can_be_reached(computer, last_game, command, stop):
    world = computer.world
    keeper, guest = is_ready_at_a_rematch(computer, last_game)
    world.block([guest], [keeper])
    STOPS[stop](computer)
    keeper.node.ready()
    assert keeper.playing
    world.heal()
    guest = computer.types(command, keeper)
    if command != "join":
        guest = computer.looks_around(keeper)
    world.run(3)
    if not seated(guest):
        guest.node.ready()
    all_sit(world, guest, keeper)


@pytest.mark.parametrize("stop", STOPS)
@pytest.mark.parametrize("word", ["no", "a change", "start"])
def test_resume_asks_one_whose_last_word_at_a_keepers_table_was_not_play_again(computer, last_game, word, stop):
    world = computer.world
    keeper, guest = is_ready_at_a_rematch(computer, last_game)
    {"no": guest.node.wait, "a change": lambda: guest.node.change_handicap(0, 0), "start": guest.node.start}[word]()
    STOPS[stop](computer)
    world.run(5)
    keeper.node.ready()
    if word != "no" and stop == "window":  # B was at a table of its own, which cannot be resumed.
        with pytest.raises(UserError, match="Every saved game is finished"):
            computer.types("resume")
    else:
        guest = computer.types("resume")
        world.run(6)
        assert not seated(guest) and lobby(guest).question


@pytest.mark.parametrize("command", ["join", "resume"])
@pytest.mark.parametrize("is_rematch", [False, True], ids=["ordinary", "changed rematch"])
def test_a_name_outlasts_a_restart_while_one_is_ready(computer, last_game, is_rematch, command):
    """B was ready with D at the table. The opener starts with its own key behind that name."""
    world = computer.world
    cheat = changed_table(world, last_game) if is_rematch else opens_a_lobby(world)
    guest, other = computer.types("join", cheat), world.add("D")
    other.boot(cheat.node.table_id).join(["D"], cheat.key, guest.stage._address, None, wants_seat=True)
    world.run(2)
    guest.node.ready()
    world.run(1)
    assert "D" in lobby(guest).names
    seats = [replace(seat, key=cheat.key) if seat.name == "D" else seat for seat in cheat.room.seats]
    setup = cheat.node.status.setup
    loses_power(computer), other.crash()
    starts_by_force(cheat, seats, setup)
    guest = computer.types(command, cheat)
    guest = computer.looks_around(cheat) if is_rematch and command == "resume" else guest
    world.run(3)
    assert not seated(guest)
    lines = change_lines(lobby(guest).question.changes, setup)
    has_forgotten = is_rematch and command == "resume"  # It asks for the rematch anew, as THREATS.md says.
    assert ("New at the table: D." if has_forgotten else "D now plays at another computer.") in lines


# Typed changes at a keeper's table that is not what it was listed as.


def at_a_keeper(world, finished, tmp_path):
    keeper, guest = opens_at(world, finished[0], "A", 1), opens_at(world, finished[1], "B", 2)
    world.until(lambda: guest.key in keeper.room.ready)
    return keeper, guest, Client(guest, tmp_path)


@pytest.mark.parametrize("line", ["set 1", "short", "whole", "minutes 30", "start", "handicap B 100", "player Ida"])
def test_a_typed_change_does_not_carry_a_keepers_rules_to_ones_own_table(again, finished, tmp_path, line):
    keeper, guest, client = at_a_keeper(again, finished, tmp_path)
    setup = replace(keeper.node.status.setup, rules=rules("classic", ("turn-limit=1", "salary=777")))
    keeper.tamper = lambda *_: []
    sends(again, keeper, guest, replace(keeper.room, setup=pack_setup(setup)))
    client.type(line)
    assert lobby(guest).is_opener, client.refusals
    assert guest.node.status.setup.rules.switches.salary != 777 or lobby(guest).question


@pytest.mark.parametrize("why", list(RejectReason), ids=lambda why: why.name)
def test_a_turn_away_after_a_refused_charter_leaves_a_way_on(again, finished, tmp_path, why):
    keeper, guest, client = at_a_keeper(again, finished, tmp_path)
    seats = [seat for seat in keeper.room.seats if seat.key or seat.bot]
    keeper.tamper = lambda *_: []
    hands_out(again, keeper, seats, replace(keeper.node.status.setup, extras=()), guest)
    assert lobby(guest).question
    sends(again, keeper, guest, TurnAway(why))
    keeper.crash()
    client.settle()
    third = opens_at(again, finished[2], "C", 3)
    again.run(8)
    client.type("start")
    again.run(3)
    third.node.accept_invitation(guest.node.table_id)
    again.get_ready([third])
    all_sit(again, guest, third)
    assert "A" not in guest.history.names


@pytest.mark.parametrize("line", ["start", "player Ida", "piece", "autoclaim off", "remove B", "no", "say ready"])
def test_no_other_typed_line_answers_a_guests_question(tmp_path, line):
    world, opener, guest = table_of("A", "B")
    client = Client(guest, tmp_path)
    client.type("ready")
    opener.node.change_handicap(0, 700), opener.node.start()
    world.run(1)
    client.type(line)
    opener.node.start()
    world.run(1)
    assert not seated(guest) and lobby(guest).question
    client.type("ready")
    all_sit(world, opener, guest)
