"""`p2pgame join`: finds a table and knocks."""

import asyncio
import re
import sys
from argparse import Namespace
from contextlib import suppress

from p2pgame.cli.sitting import Sitting, run_to_end
from p2pgame.cli.tables import table_line
from p2pgame.errors import CheckFailed, UserError
from p2pgame.net import calls
from p2pgame.net.finder import Finder, Listing, resolve, visit
from p2pgame.net.interfaces import DEFAULT_PORT, Interfaces
from p2pgame.node.frames import Knock
from p2pgame.node.notices import Mismatch
from p2pgame.store.errors import StoreError, Trouble
from p2pgame.text.i18n import _
from p2pgame.text.matching import fold
from p2pgame.text.notices import tell_table
from p2pgame.ui.invocation import command_line

SETTLE = 0.12  # seconds to listen for a second table after the first; mDNS answers are spread over 100 ms
LONG_WAIT = 4.0  # seconds after which a player is told what may be wrong

ADDRESS = re.compile(r"(?P<host>[\w.-]+) ?: ?(?P<port>\d+)|(?P<ip>\d+\.\d+\.\d+\.\d+)", re.ASCII)


def run(args: Namespace) -> int:
    return run_to_end(_find_and_join(Sitting(args), (args.table or "").strip(), watch=args.watch))


async def join(sitting: Sitting, listing: Listing, *, watch: bool) -> None:
    """A player who has a seat at that table already gets it back."""
    saves = [] if listing.setup else sitting.home.saved_games()
    table = None
    if seats := [save for save in saves if save.table == listing.table and not (watch and save.mine)]:
        try:
            table = sitting.saved_table(seats)
            table.node.peers.note_address(listing.key, listing.address)
        except StoreError as error:
            if error.trouble is not Trouble.IN_USE:
                raise
    if table is None:
        table = sitting.new_table(listing.table)
        knock = Knock(tuple(sitting.names()), wants_seat=not watch)
        table.join(knock, listing.key, listing.address, is_lobby=bool(listing.setup))
    await sitting.play(table)


async def _find_and_join(sitting: Sitting, wanted: str, *, watch: bool) -> None:
    sitting.names()  # a bad name is better refused before the wait
    if address := ADDRESS.fullmatch(wanted):
        listing = await _call(
            sitting.interfaces, address["host"] or address["ip"], int(address["port"] or DEFAULT_PORT)
        )
    else:
        async with Finder(sitting.interfaces).running() as finder:
            listing = await _wait_for(finder, fold(wanted), watch=watch)
    await join(sitting, listing, watch=watch)


async def _call(interfaces: Interfaces, host: str, port: int) -> Listing:
    if not 0 < port < 2**16:
        raise UserError(_("{port} is not a port. Ports go from 1 to 65535.").format(port=port))
    try:
        return await visit(interfaces, await resolve(host, port))
    except calls.OtherVersion as error:
        raise _other_version(error.mismatch) from None
    except (*calls.FAILURES, UnicodeError) as error:
        message = _("No table answers at {address} ({why}). Check the address, and try {command} on both machines.")
        why = getattr(error, "strerror", None) or str(error) or _("no answer")
        raise CheckFailed(message.format(address=f"{host}:{port}", why=why, command=command_line("doctor"))) from None


async def _wait_for(finder: Finder, wanted: str, *, watch: bool) -> Listing:
    print(_("Looking for a table…"), file=sys.stderr)
    loop = asyncio.get_running_loop()
    hint = loop.call_later(LONG_WAIT, _explain_wait, finder)
    try:
        while not (_candidates(finder, wanted, watch=watch) or (finder.mismatches() and loop.time() > hint.when())):
            if finder.discovery.failure:
                message = _("Tables cannot be looked for here ({why}). Join by the address on the opener's screen.")
                raise CheckFailed(message.format(why=finder.discovery.failure))
            finder.changed.clear()
            with suppress(TimeoutError):
                await asyncio.wait_for(finder.changed.wait(), 1)
    finally:
        hint.cancel()
    found = _candidates(finder, wanted, watch=watch)
    if not found:
        raise _other_version(finder.mismatches()[0])
    await asyncio.sleep(SETTLE)
    found = _candidates(finder, wanted, watch=watch) or found
    if len(found) > 1:
        choices = "".join(f"\n  {command_line('join', each.code)}   {table_line(each)}" for each in found)
        raise UserError(_("There are several tables. Choose one:") + choices)
    return found[0]


def _candidates(finder: Finder, wanted: str, *, watch: bool) -> list[Listing]:
    tables = finder.tables()
    if not wanted:
        return [table for table in tables if table.setup] or (tables if watch else [])
    exact = [table for table in tables if wanted in (fold(table.title), table.code)]
    return exact or [table for table in tables if fold(table.title).startswith(wanted)]


def _explain_wait(finder: Finder) -> None:
    for table in finder.tables():
        print(f"  {command_line('join', table.code)}   {table_line(table)}", file=sys.stderr)
    message = _("Still looking. If the table is open, join by the address on the opener's screen, or try {command}.")
    print(message.format(command=command_line("doctor")), file=sys.stderr)


def _other_version(mismatch: Mismatch) -> CheckFailed:
    return CheckFailed(tell_table(mismatch))
