"""S1, the lobby and rematches: endings that were taken back, chains of restarts, typed lines and odd charters."""

import time
from contextlib import suppress
from random import Random

import pytest
from msgspec.structs import replace

from p2pgame.cli.commands.menu import Menu
from p2pgame.cli.runtime.launcher import Launcher
from p2pgame.errors import TableError
from p2pgame.node.frames import Ready, Start
from p2pgame.record.setup import Extras
from p2pgame_protocol.charter import Seat
from tests.client.harness import Client
from tests.node.lobby.computer import arguments, finder_with, is_ready_at_a_rematch, opens_a_lobby
from tests.node.lobby.tables import hands_out, listing_of, lobby, opens_at, seated
from tests.node.lobby.test_after_a_power_cut import STOPS, at_a_keeper
from tests.node.lobby.test_between_runs import handicaps, starts_by_force
from tests.node.lobby.test_choices_and_listings import chooses, play_again_in_the_menu
from tests.node.lobby.test_ways_back import changed_table, sends, table_of
from tests.node.lobby.test_who_is_heeded import all_sit


def begins(computer, handicap=0):
    opener = opens_a_lobby(computer.world, "A", "turn-limit=1")
    opener.node.change_handicap(0, handicap)
    guest = computer.types("join", opener)
    guest.node.ready(), opener.node.start()
    all_sit(computer.world, opener, guest)
    computer.world.run(2)
    return opener, guest


def finish(world, *laptops):
    for laptop in laptops:
        laptop.set_options(autoplay="buyer", pace=0)
    world.until(lambda: all(laptop.chain.is_over for laptop in laptops))
    world.run(3)


# Which game "play again" means.


@pytest.mark.parametrize("way", ["command", "menu"])
@pytest.mark.parametrize("had_ended", [False, True], ids=["control", "an earlier ending was taken back"])
def test_play_again_means_the_game_that_has_just_ended(computer, had_ended, way):
    """A's lid closes in an even game, and B finishes it alone. They play another, in which A has 1,000 extra.

    Then they go back to where the even game broke off, and finish it together. B asks to play again.
    """
    world = computer.world
    first, guest = begins(computer)
    even = computer.launcher.home.saved_games()[0].game
    first.crash()
    if had_ended:
        world.run(10)
        guest.go_on()
        finish(world, guest)
    computer.stops(quits=True)
    time.sleep(0.02)

    second, guest = begins(computer, handicap=1000)
    finish(world, second, guest)
    uneven = second.node.rematch()
    computer.stops(quits=True), second.crash()
    time.sleep(0.02)

    first.restart()
    computer._run("resume", arguments(computer, "resume", even))
    guest = computer.laptop
    if had_ended:
        world.until(lambda: first.status.split)
        first.rewind()
        world.run(3)
        guest.rejoin()
        world.until(lambda: not guest.chain.is_over)
    finish(world, first, guest)
    assert first.chain.head == guest.chain.head and not guest.history.unconfirmed()
    computer.stops(quits=True), first.crash()

    keeper = opens_at(world, uneven, "A", 1)
    if way == "command":
        guest = computer.types("rematch")
    else:
        guest = chooses(computer, play_again_in_the_menu(computer, keeper))
    world.run(8)
    assert not seated(guest), f"B has just finished an even game, and signs unasked for {handicaps(guest)}"


@pytest.mark.parametrize("stop", STOPS)
def test_an_unfinished_later_game_makes_rematch_ask(computer, last_game, stop):
    opener, _ = begins(computer)
    STOPS[stop](computer), opener.crash()
    keeper = opens_at(computer.world, last_game, "A", 1)
    guest = computer.types("rematch")
    computer.world.run(6)
    assert not seated(guest) and lobby(guest).question
    guest.node.ready()
    all_sit(computer.world, guest, keeper)


def test_one_who_has_left_a_rematch_can_open_a_changed_one_while_it_goes_on(computer, last_game):
    world = computer.world
    keeper = opens_at(world, last_game, "A", 1)
    guest = computer.types("rematch")
    all_sit(world, keeper, guest)
    guest.leave()
    world.run(3)
    computer.stops(quits=True)
    computer._run("rematch", arguments(computer, "rematch", "--change"))
    guest = computer.looks_around(keeper)
    world.run(3)
    assert not guest.status and lobby(guest).is_opener


@pytest.mark.parametrize("way", ["command", "menu"])
@pytest.mark.parametrize("has_left", [False, True], ids=["control, the window was closed", "typed leave"])
def test_play_again_takes_no_seat_back_in_a_rematch_that_one_has_left(computer, last_game, has_left, way):
    """B gives its seat to a stand-in, and A plays on. B then asks for a new game, and is taken to that one instead."""
    world = computer.world
    keeper = opens_at(world, last_game, "A", 1)
    guest = computer.types("rematch")
    all_sit(world, keeper, guest)
    world.run(3)
    if has_left:
        guest.leave()
        world.until(lambda: guest.key not in keeper.chain.seating.signers)
    world.run(3)
    computer.stops(quits=has_left)
    if way == "command":
        computer.types("rematch")
    else:
        finder = finder_with([listing_of(keeper)])
        choices = Menu(Launcher(arguments(computer, "join")), None, is_named=True)._all(finder)
        chooses(computer, next(choice for choice in choices if choice.label == "Play again with A"))
    computer.looks_around(keeper)
    world.run(10)
    is_seated = guest.key in keeper.chain.seating.signers
    assert is_seated != has_left, "B signs again, unasked, for the seat that its player has left"


# Chains of restarts.


@pytest.mark.parametrize("seed", range(2))
def test_after_a_chain_of_restarts_only_a_last_ready_signs(computer, seed):
    world, rng = computer.world, Random(seed)
    cheat = opens_a_lobby(world)
    guest = computer.types("join", cheat)
    guest.node.ready()
    seats, approved = cheat.room.seats, 0
    for _ in range(4):
        STOPS[rng.choice(list(STOPS))](computer)
        world.run(5)
        cheat.node.change_time_limit(limit := rng.choice([0, 600]))
        guest = computer.types("resume", cheat)
        assert bool(lobby(guest).question) == (approved != limit)
        if (word := rng.choice(["ready", "no", "nothing"])) == "ready":
            guest.node.ready()
            approved = limit
        elif word == "no":
            guest.node.wait()
            approved = None
    STOPS[rng.choice(list(STOPS))](computer)
    limit = rng.choice([0, 600])
    starts_by_force(cheat, seats, replace(cheat.node.status.setup, time_limit=limit))
    guest = computer.types(rng.choice(["join", "resume"]), cheat)
    world.run(3)
    assert seated(guest) == (approved == limit)
    if approved != limit:
        guest.node.ready()
    all_sit(world, guest, cheat)


@pytest.mark.parametrize("stop", STOPS)
@pytest.mark.parametrize("between", ["rematch", "join"])
def test_a_visit_elsewhere_ends_the_approval_at_a_changed_table(computer, last_game, between, stop):
    world = computer.world
    cheat = changed_table(world, last_game)
    computer.types("join", cheat).node.ready()
    world.run(1)
    seats, setup = cheat.room.seats, cheat.node.status.setup
    STOPS[stop](computer)
    computer.types(between, opens_a_lobby(world, "D"))
    STOPS[stop](computer)
    starts_by_force(cheat, seats, setup)
    guest = computer.types("join", cheat)
    world.run(3)
    assert not seated(guest) and lobby(guest).question
    guest.node.ready()
    all_sit(world, guest, cheat)


@pytest.mark.parametrize("stop", STOPS)
def test_a_typed_no_on_a_resumed_rematch_holds_at_the_next_resume(computer, last_game, stop):
    world = computer.world
    keeper, guest = is_ready_at_a_rematch(computer, last_game)
    STOPS[stop](computer)
    guest = computer.types("resume")
    world.until(lambda: guest.key in keeper.room.ready)
    Client(guest, computer.folder).type("no")
    STOPS[stop](computer)
    world.run(5)
    keeper.node.ready()
    guest = computer.types("resume")
    world.run(6)
    assert not seated(guest) and lobby(guest).question
    guest.node.ready()
    all_sit(world, guest, keeper)


# Typed lines.


@pytest.mark.parametrize("line", ["short", "bot", "handicap A 300", "standin 30", "minutes 20", "set salary=300"])
def test_a_typed_change_between_two_starts_is_put_to_the_guest(tmp_path, line):
    world, opener, guest, late = table_of("A", "B", "C")
    host, client = Client(opener, tmp_path / "A"), Client(guest, tmp_path / "B")
    client.type("ready")
    host.type("start", line, "start")
    assert not host.refusals
    late.node.ready()
    world.run(2)
    assert not seated(guest) and client.session.front.lines
    client.type("ready")
    all_sit(world, opener, guest, late)


@pytest.mark.parametrize(
    "line", ["handicap @9 100", "handicap B 1", "remove @0", "level @1 expert", "unbot B", "set 99", "minutes -1"]
)
def test_a_bad_line_at_a_waiting_rematch_leaves_a_way_to_play(again, finished, tmp_path, line):
    keeper, guest, client = at_a_keeper(again, finished, tmp_path)
    client.type(line)
    third = opens_at(again, finished[2], "C", 3)
    again.run(5)
    if not client.refusals:
        for other in keeper, third:
            other.node.accept_invitation(guest.node.table_id)
        again.get_ready([keeper, third])
        client.type("start")
    all_sit(again, keeper, guest, third)


# Mock nodes.


@pytest.mark.parametrize("trick", ["open door", "second bot", "bot's handicap", "no bot", "bot first", "extra seat"])
def test_a_plain_charter_that_differs_is_put_into_words(again, finished, tmp_path, trick):
    keeper, guest, client = at_a_keeper(again, finished, tmp_path)
    keeper.node.wait()
    third = opens_at(again, finished[2], "C", 3)
    again.until(lambda: third.key in keeper.room.ready)
    seats, setup = list(keeper.room.seats), keeper.node.status.setup
    match trick:
        case "open door":
            setup = replace(setup, is_open=True)
        case "second bot":
            seats.append(Seat("Chip", None, "buyer"))
        case "bot's handicap":
            setup = setup.with_extras([Extras(cash=500 * bool(seat.bot)) for seat in seats])
        case "no bot":
            seats.pop()
        case "bot first":
            seats.insert(0, seats.pop())
        case _:
            seats.append(Seat("A 2", keeper.key, None))
    hands_out(again, keeper, seats, setup, guest)
    assert not seated(guest) and client.session.front.lines
    client.type("start")
    assert not seated(guest) and lobby(guest).is_opener


def test_a_guests_frames_do_not_start_an_opener_who_is_asked():
    world, opener, guest = table_of("A", "B")
    opener.node.change_handicap(1, 500)
    world.run(1)
    guest.node.change_party(["Bo"])
    world.run(1)
    sends(world, guest, opener, Start(), Ready(opener.room.terms_id), Start())
    assert not seated(opener) and lobby(opener).question


@pytest.mark.parametrize("seed", range(2))
def test_a_rematch_can_be_had_after_random_words_and_lids(again, finished, seed):
    rng = Random(seed)
    table = [opens_at(again, terms, name, rng.randrange(1, 250)) for terms, name in zip(finished, "ABC", strict=True)]
    for step in range(14):
        laptop = rng.choice(table)
        node, others = laptop.node, [each for each in table if each is not laptop]
        with suppress(TableError):
            match rng.randrange(6):
                case 0:
                    again.block([laptop], others)
                case 1:
                    again.heal()
                case 2:
                    node.change_time_limit(rng.choice([0, 600]))
                case 3 if node.status.invitations:
                    node.accept_invitation(rng.choice(node.status.invitations).table.table)
                case _:
                    node.wait()
        table[0].node.wait()
        again.run(rng.expovariate(1))
        if step == 0:
            table[1].node.change_time_limit(60)  # Nobody is ready for all three from here on.
    again.heal()
    again.run(10)
    host = next((each for each in table if lobby(each).is_opener and not lobby(each).is_waiting_rematch), None)
    if host is None:
        host = table[0]
        host.node.change_time_limit(120)
    again.run(5)
    guests = [each for each in table if each is not host]
    for guest in guests:
        if guest.node.table_id != host.node.table_id:
            guest.node.accept_invitation(host.node.table_id)
    again.run(3)
    again.get_ready(table)
    host.node.start()
    all_sit(again, *table)
