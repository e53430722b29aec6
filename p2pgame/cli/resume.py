"""`p2pgame resume`: goes on with a saved game."""

from argparse import Namespace

from p2pgame.cli.sitting import Sitting, run_to_end
from p2pgame.cli.storage import find_saves
from p2pgame.store.home import SavedGame


def run(args: Namespace) -> int:
    sitting = Sitting(args)
    return run_to_end(resume(sitting, find_saves(sitting.home, args.game, unfinished=True)))


async def resume(sitting: Sitting, seats: list[SavedGame]) -> None:
    await sitting.play(sitting.saved_table(seats))
