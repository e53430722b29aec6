"""What `join`, `resume` and `rematch` approve, from one run of the program to the next (S1)."""

import pytest

from p2pgame.record.genesis import Genesis
from p2pgame.record.setup import pack_setup
from p2pgame_protocol.charter import Charter
from p2pgame_protocol.wire import pack
from tests.node.lobby.computer import opens_a_lobby
from tests.node.lobby.tables import lobby, opens_at, seated


def handicaps(laptop):
    extras = laptop.genesis.setup.extras
    return {name: each.cash for name, each in zip(laptop.history.names, extras, strict=False) if each.cash}


def starts_by_force(cheat, seats, setup):
    cheat.is_honest = False
    genesis = Genesis(pack(Charter(cheat.node.table_id, pack_setup(setup), tuple(seats))))
    cheat.do(lambda stage: setattr(stage, "genesis", genesis))


def have_begun(*laptops):
    return all(seated(each) and each.chain.height for each in laptops)


def test_the_command_rematch_plays_again_unasked(computer, last_game):
    opener = opens_at(computer.world, last_game, "A", 1)
    guest = computer.types("rematch")
    computer.world.until(lambda: have_begun(opener, guest))


def test_following_an_opener_to_a_new_lobby_approves_no_old_game(computer, last_game):
    """B is at a table without handicaps, and touches no key. A closes its window, and opens a rematch."""
    world = computer.world
    opener = opens_a_lobby(world)
    guest = computer.types("join", opener)
    assert lobby(guest).question and not guest.node.status.setup.extras
    opener.crash()
    world.until(lambda: guest.node.status.opener_is_missing)
    guest = computer.looks_around(opens_at(world, last_game, "A", 1))
    world.run(10)
    assert not seated(guest), f"B signed for {handicaps(guest)}"


def test_following_an_opener_to_an_ordinary_lobby_asks_again(computer):
    world = computer.world
    opener = opens_a_lobby(world)
    guest = computer.types("join", opener)
    guest.node.ready()
    opener.crash()
    world.until(lambda: guest.node.status.opener_is_missing)
    opener = opens_a_lobby(world)
    guest = computer.looks_around(opener)
    world.run(2)
    opener.node.start()
    world.run(2)
    assert not seated(guest) and lobby(guest).question


def test_a_plain_join_approves_no_old_game(computer, last_game):
    """S1 excepts only a `join` with `--json` or `--autoplay`."""
    guest = computer.types("join", opens_at(computer.world, last_game, "A", 1))
    computer.world.run(10)
    assert not seated(guest), f"B signed for {handicaps(guest)}"


def test_resume_does_not_give_back_a_play_again_that_was_taken_back(computer, last_game):
    world = computer.world
    opener = opens_at(world, last_game, "A", 1)
    opener.node.wait()
    guest = computer.types("rematch")
    world.until(lambda: opener.room.has_seat(guest.key))
    world.run(1)
    guest.node.wait()
    world.run(1)
    opener.node.ready()
    computer.stops()
    guest = computer.types("resume")
    world.run(10)
    assert not seated(guest), f"B signed for {handicaps(guest)}"


def test_resume_after_a_changed_rematch_does_not_approve_the_plain_one(computer, last_game):
    """B has approved only a table without the handicap."""
    world = computer.world
    opener = world.play_again(last_game, "A", is_revised=True)
    opener.node.change_handicap(0, 0)
    guest = computer.types("join", opener)
    guest.node.ready()
    computer.stops()
    opener.crash()
    opens_at(world, last_game, "A", 1)
    guest = computer.types("resume")
    world.run(10)
    assert not seated(guest), f"B signed for {handicaps(guest)}"


def misses_the_start(computer, opener):
    computer.laptop.node.ready()
    computer.world.run(1)
    computer.stops(quietly=True)
    opener.node.start()
    computer.world.run(5)
    assert opener.playing


@pytest.mark.parametrize("command", ["join", "resume"])
def test_a_guest_who_missed_the_start_comes_back_by_either_command(computer, command):
    opener = opens_a_lobby(computer.world)
    computer.types("join", opener)
    misses_the_start(computer, opener)
    guest = computer.types(command, opener)
    computer.world.until(lambda: have_begun(opener, guest))


def test_a_guest_who_quit_as_the_game_started_is_asked_on_coming_back(computer):
    opener = opens_a_lobby(computer.world)
    computer.types("join", opener).node.ready()
    computer.world.run(1)
    computer.stops(quits=True)
    opener.node.start()
    guest = computer.types("join", opener)
    assert not seated(guest) and lobby(guest).question


@pytest.mark.parametrize("command", ["join", "resume"])
def test_a_guest_who_came_twice_and_missed_the_start_gets_their_seat(computer, command):
    """All are honest. B quits the lobby once, comes again, and loses power as the game starts."""
    opener = opens_a_lobby(computer.world)
    earlier = computer.types("join", opener)
    computer.stops(quits=True)
    computer.types("join", opener)
    opener.node.ready()  # It is asked, since the name has come back with another key.
    misses_the_start(computer, opener)
    guest = computer.types(command, opener)
    computer.world.run(10)
    assert seated(guest), f"B came back with the key that had left: {guest.key == earlier.key}"


def test_wait_and_quit_take_back_what_an_earlier_run_approved_at_that_table(computer):
    cheat = opens_a_lobby(computer.world)
    earlier = computer.types("join", cheat)
    earlier.node.ready()
    seats = cheat.room.seats
    computer.stops()
    later = computer.types("join", cheat)
    later.node.ready()
    later.node.wait()
    computer.stops(quits=True)
    starts_by_force(cheat, seats, cheat.node.status.setup)
    assert not seated(computer.types("join", cheat))


def test_choosing_another_table_takes_back_what_was_approved_at_the_first(computer):
    """The lobby's rule 1. All are honest: A's game started just as B's window was closed."""
    world = computer.world
    opener = opens_a_lobby(world)
    computer.types("join", opener)
    misses_the_start(computer, opener)
    computer.types("join", opens_a_lobby(world, "C")).node.ready()
    computer.stops(quits=True)
    guest = computer.types("resume")
    world.run(5)
    assert not seated(guest)


def test_resume_plays_again_unasked_if_that_was_the_players_last_word(computer, last_game):
    world = computer.world
    opener = opens_at(world, last_game, "A", 1)
    opener.node.wait()
    guest = computer.types("rematch")
    world.until(lambda: opener.room.has_seat(guest.key))
    computer.stops()
    world.run(5)
    opener.node.ready()

    guest = computer.types("resume")

    world.until(lambda: have_begun(opener, guest))
