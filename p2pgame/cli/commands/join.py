"""`p2pgame join`: finds a table and asks to come in."""

from argparse import Namespace

from p2pgame.cli.runtime.address import table_at
from p2pgame.cli.runtime.joining import choose_table, join
from p2pgame.cli.runtime.launcher import Launcher
from p2pgame.cli.runtime.network import ADDRESS
from p2pgame.cli.runtime.running import run_to_end
from p2pgame.net.finder import Listing, finding_tables


def run(args: Namespace) -> int:
    return run_to_end(_find_and_join(Launcher(args), args))


async def _find_and_join(launcher: Launcher, args: Namespace) -> None:
    launcher.names()  # A bad name is better refused before the wait.
    listing: Listing | None
    if args.listing:  # Another command has found it. Its address might answer for a different table by now.
        listing = args.listing
    elif address := ADDRESS.fullmatch((args.table or "").strip()):
        listing = await table_at(launcher.interfaces, address)
    else:
        async with finding_tables(launcher.interfaces) as finder:
            listing = await choose_table(launcher, finder, args)
    if listing:
        await join(launcher, listing, watch=args.watch)
