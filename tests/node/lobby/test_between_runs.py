"""What `join`, `resume` and `rematch` approve, from one run of the program to the next (S1).

The real commands and a real home folder meet the simulated network here. No socket is opened.
"""

from contextlib import nullcontext, suppress
from importlib import import_module
from random import Random
from types import SimpleNamespace

import pytest

from p2pgame.cli.arguments import parse_arguments
from p2pgame.cli.runtime import joining
from p2pgame.cli.runtime.launcher import Launcher
from p2pgame.cli.runtime.running import Sequel
from p2pgame.node import Environment
from p2pgame.record.genesis import Genesis
from p2pgame.record.setup import Setup, pack_setup
from p2pgame_protocol.charter import Charter
from p2pgame_protocol.wire import pack
from tests.cluster.rematch import RematchWorld
from tests.cluster.world import Laptop, rules
from tests.node.lobby.tables import listing_of, lobby, opens_at, seated


def handicaps(laptop):
    extras = laptop.genesis.setup.extras
    return {name: each.cash for name, each in zip(laptop.history.names, extras, strict=False) if each.cash}


def starts_by_force(cheat, seats, setup):
    cheat.is_honest = False
    genesis = Genesis(pack(Charter(cheat.node.table_id, pack_setup(setup), tuple(seats))))
    cheat.do(lambda stage: setattr(stage, "genesis", genesis))


def have_begun(*laptops):
    return all(seated(each) and each.chain.height for each in laptops)


class NoReferee:
    """The referee reads simulated disks, and cannot follow a real one."""

    def __getattr__(self, _name):
        return self

    def __call__(self, *_arguments, **_options):
        return self

    def __enter__(self):
        pass

    def __exit__(self, *_error):
        return False


def run_now(work):
    with suppress(StopIteration):
        work.send(None)
        raise AssertionError("the command waited for the real world")


class Computer:
    """B's computer. Each command runs as far as `Launcher.play`, which puts its node into the simulation."""

    def __init__(self, world, folder, monkeypatch):
        self.world, self.folder = world, folder
        self.in_sight = []  # The laptops whose tables a lookout finds.
        self.launcher = self.laptop = self._beside = None

        def environment(new_save, keep_seat=lambda *_: None):
            return Environment(lambda: world.now, next(world.serials) << 20, new_save, keep_seat)

        async def find_table(_interfaces, _addresses, is_wanted, as_long_as):
            return next(filter(is_wanted, map(listing_of, self.in_sight)), None) if as_long_as() else None

        async def play(launcher, node, *, beside=None, **_options):
            self._adopt(launcher, node, beside)

        monkeypatch.setattr("p2pgame.cli.runtime.launcher.read_interfaces", lambda _: SimpleNamespace(chosen=()))
        monkeypatch.setattr("p2pgame.cli.runtime.logfile.start", lambda _: None)
        monkeypatch.setattr("p2pgame.cli.runtime.launcher.environment", environment)
        monkeypatch.setattr("p2pgame.cli.runtime.launcher.unfinished_business", lambda _: [])
        monkeypatch.setattr(Launcher, "play", play)
        monkeypatch.setattr("os.urandom", Random(1).randbytes)  # The lowest table id decides where a rematch meets.
        monkeypatch.setattr(joining, "find_table", find_table)
        for command in "rematch", "resume":
            monkeypatch.setattr(f"p2pgame.cli.commands.{command}.offering", lambda *_: nullcontext())
            monkeypatch.setattr(f"p2pgame.cli.commands.{command}.find_table", find_table)

    def types(self, command, opener=None):
        self.in_sight = [opener] if opener else []
        self._run(command, parse_arguments(["--home", str(self.folder), command, "--name", "B"]))
        self.world.run(2)
        return self.laptop

    def looks_around(self, opener):
        """Runs the work that the command does beside its node, with this table in sight."""
        self.in_sight = [opener]
        try:
            run_now(self._beside())
        except Sequel as sequel:
            self.stops()
            self._run(sequel.command, sequel.arguments)
        return self.laptop

    def stops(self, *, quits=False, quietly=False, error=None):
        """The player quits, or else the window is closed."""
        node = self.laptop.node
        is_over = bool(node.status.playing and node.status.playing.is_over)
        dialogue = SimpleNamespace(wants_to_quit=quits)
        session = SimpleNamespace(status=node.status, error=error, dialogue=dialogue, record=is_over)
        self.launcher._put_away(node, session)
        self.launcher._rematch_lock.close()
        self.laptop.crash(quietly=quietly)

    def _run(self, command, args):
        launcher = Launcher(args)
        try:
            if command == "join":
                run_now(joining.join(launcher, args.listing or listing_of(self.in_sight[0]), watch=False))
            elif command == "resume":
                run_now(import_module("p2pgame.cli.commands.resume")._resume_named(launcher, args))
            else:
                run_now(import_module("p2pgame.cli.commands.rematch")._rematch_named(launcher, args))
        except Sequel as sequel:
            self._run(sequel.command, sequel.arguments)

    def _adopt(self, launcher, node, beside):
        world = self.world
        laptop = world.by_key.get(node.identity.key)
        if laptop is None:
            laptop = Laptop(world, "B", node.status.options)
            laptop.identity, laptop.key = node.identity, node.identity.key
            world.laptops.append(laptop)
            world.by_key[laptop.key] = laptop
            world.later(0.1, laptop.tick)
        laptop.options = node.status.options
        laptop.node, node.transport, node.show = node, laptop, laptop._show
        laptop.set_options(auto_claim=True)
        self.launcher, self.laptop, self._beside = launcher, laptop, beside


@pytest.fixture
def computer(tmp_path, monkeypatch):
    world = RematchWorld()
    world.referee = NoReferee()
    computer = Computer(world, tmp_path / "home", monkeypatch)
    yield computer
    if computer.laptop.node:
        computer.stops()


def opens_a_lobby(world, name="A", *settings):
    opener = world.add(name)
    opener.boot(world.rng.randbytes(16)).open([name], Setup(rules("classic", settings), is_open=True))
    return opener


@pytest.fixture
def last_game(computer):
    """B once played a game in which A had 1,000 extra. Returns A's terms for a rematch."""
    world = computer.world
    opener = opens_a_lobby(world, "A", "turn-limit=1")
    opener.node.change_handicap(0, 1000)
    guest = computer.types("join", opener)
    guest.node.ready()
    opener.node.start()
    for laptop in opener, guest:
        laptop.set_options(autoplay="buyer", pace=0)
    world.until(lambda: all(each.playing and each.chain.is_over for each in (opener, guest)))
    world.run(3)
    terms = opener.node.rematch()
    computer.stops(quits=True)
    opener.crash()
    return terms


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
