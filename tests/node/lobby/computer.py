"""The real commands and a real home folder, on the simulated network. No socket is opened."""

from contextlib import nullcontext, suppress
from importlib import import_module
from random import Random
from types import SimpleNamespace

from p2pgame.cli.arguments import parse_arguments
from p2pgame.cli.runtime import joining
from p2pgame.cli.runtime.launcher import Launcher
from p2pgame.cli.runtime.running import Sequel
from p2pgame.node import Environment
from p2pgame.record.setup import Setup
from p2pgame.store.save import Save
from tests.cluster.world import Laptop, rules
from tests.node.lobby.tables import listing_of, opens_at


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


def without_waiting_for_the_disk(save, prepare=Save._prepare_to_write):
    """No power is really cut here, and the waiting would be half of these tests' time."""
    prepare(save)
    save._run("PRAGMA synchronous = OFF")


class Stays(Exception):
    """A guest's lookout has found no table to follow."""


async def stays(_seconds):
    raise Stays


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

        async def play(launcher, node, *, beside=None, wants_seat=False, **_options):
            self._adopt(launcher, node, beside)
            if wants_seat and (playing := node.status.playing) and (names := launcher._names_without_seat(playing)):
                node.sit_when_caught_up(names, launcher.wanted_seat)

        monkeypatch.setattr(Save, "_prepare_to_write", without_waiting_for_the_disk)
        monkeypatch.setattr("p2pgame.cli.runtime.launcher.read_interfaces", lambda _: SimpleNamespace(chosen=()))
        monkeypatch.setattr("p2pgame.cli.runtime.logfile.start", lambda _: None)
        monkeypatch.setattr("p2pgame.cli.runtime.launcher.environment", environment)
        monkeypatch.setattr("p2pgame.cli.runtime.saves.environment", environment)
        monkeypatch.setattr("p2pgame.cli.runtime.launcher.unfinished_business", lambda _: [])
        monkeypatch.setattr(Launcher, "play", play)
        monkeypatch.setattr("os.urandom", Random(1).randbytes)  # The lowest table id decides where a rematch meets.
        monkeypatch.setattr(joining, "find_table", find_table)
        monkeypatch.setattr(joining, "asyncio", SimpleNamespace(sleep=stays))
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
            with suppress(Stays):
                run_now(self._beside())
        except Sequel as sequel:
            self.stops()
            self._run(sequel.command, sequel.arguments)
        return self.laptop

    def stops(self, *, quits=False, quietly=False, error=None):
        """The player quits, or else the window is closed."""
        node = self.laptop.node
        is_over = bool(node.status.playing and node.status.playing.is_over)
        if is_over:
            self.launcher._keep_record(node)  # The session does this as it shows the end screen.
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


def opens_a_lobby(world, name="A", *settings):
    opener = world.add(name)
    opener.boot(world.rng.randbytes(16)).open([name], Setup(rules("classic", settings), is_open=True))
    return opener


def is_ready_at_a_rematch(computer, last_game):
    """B has typed `rematch`, and waits at the table of A, who is not ready yet."""
    world = computer.world
    keeper = opens_at(world, last_game, "A", 1)
    keeper.node.wait()
    guest = computer.types("rematch")
    world.until(lambda: guest.key in keeper.room.ready)
    return keeper, guest


def finder_with(listings):
    """Returns a finder for the menu, which has found these tables."""
    found = list(listings)
    return SimpleNamespace(tables=found.copy, mismatches=list, discovery=SimpleNamespace(failure=None))


def arguments(computer, *words):
    return parse_arguments(["--home", str(computer.folder), *words, "--name", "B"])
