"""`p2pgame resume`: goes on with a saved game."""

from argparse import Namespace

from p2pgame.cli.launcher import Launcher, run_to_end
from p2pgame.cli.storage import find_saves
from p2pgame.store.home import SavedGame


def run(args: Namespace) -> int:
    launcher = Launcher(args)
    return run_to_end(resume(launcher, find_saves(launcher.home, args.game, unfinished=True)))


async def resume(launcher: Launcher, seats: list[SavedGame]) -> None:
    await launcher.play(launcher.saved_node(seats))
