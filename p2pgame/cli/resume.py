"""`p2pgame resume`: goes on with a saved game."""

from argparse import Namespace

from p2pgame.cli.sitting import Sitting, run_to_end
from p2pgame.cli.storage import find_saves
from p2pgame.store.home import SavedGame
from p2pgame.text.matching import fold


def run(args: Namespace) -> int:
    sitting = Sitting(args)
    seats = find_saves(sitting.home, args.game, unfinished=True)
    named = [seat for seat in seats if {*map(fold, args.name)} & {*map(fold, seat.mine)}]
    return run_to_end(resume(sitting, named or seats))


async def resume(sitting: Sitting, seats: list[SavedGame]) -> None:
    await sitting.play(sitting.saved_table(seats))
