"""`p2pgame join`: finds a table and knocks."""

import asyncio
import re
import socket
import ssl
import sys
from argparse import Namespace
from contextlib import suppress

from p2pgame.cli.sitting import Sitting, run_to_end
from p2pgame.cli.tables import main_changes, table_line, troubles
from p2pgame.errors import CheckFailed, UserError
from p2pgame.net import calls
from p2pgame.net.finder import Finder, Listing, resolve, visit
from p2pgame.net.interfaces import DEFAULT_PORT, Interfaces
from p2pgame.node.frames import Knock
from p2pgame.node.notices import Hindered
from p2pgame.store.errors import StoreError, Trouble
from p2pgame.text.i18n import _
from p2pgame.text.matching import fold
from p2pgame.text.notices import tell_table
from p2pgame.ui.invocation import command_line, has_terminal
from p2pgame.ui.picker import Back, Entry, new_picker
from p2pgame_protocol.wire import Malformed

SETTLE = 0.3  # seconds to listen for a second table after the first, which a busy laptop may need to answer
SLOWER = 1.0  # seconds more for one that has been heard of to answer its call
LONG_WAIT = 4.0  # seconds after which a player is told what may be wrong

ADDRESS = re.compile(r"(?P<host>[\w.-]+) ?: ?(?P<port>\d{1,9})|(?P<ip>\d+\.\d+\.\d+\.\d+)", re.ASCII)


def run(args: Namespace) -> int:
    return run_to_end(_find_and_join(Sitting(args), args))


async def join(sitting: Sitting, listing: Listing, *, watch: bool) -> None:
    """A player who has a seat at that table already gets it back."""
    saves = [] if listing.setup else sitting.home.saved_games()
    table = None
    if seats := [save for save in saves if save.table == listing.table and not (watch and save.mine)]:
        try:
            table = sitting.saved_table(seats)
        except StoreError as error:
            if error.trouble is not Trouble.IN_USE:
                raise
        else:
            table.node.peers.note_address(listing.key, listing.address)
            if not watch:
                with suppress(Hindered):  # they watched before, and there may be no seat to take
                    table.node.door.ask_for_seat()
    if table is None:
        table = sitting.new_table(listing.table)
        knock = Knock(tuple(sitting.names()), wants_seat=not watch)
        table.join(knock, listing.key, listing.address, listing.game)
    await sitting.play(table)


async def call(interfaces: Interfaces, address: re.Match[str]) -> Listing:
    """The table at a match of ADDRESS."""
    host, port = address["host"] or address["ip"], int(address["port"] or DEFAULT_PORT)
    if not 0 < port < 2**16:
        raise UserError(_("{port} is not a port. Ports go from 1 to 65535.").format(port=port))
    try:
        return await visit(interfaces, await resolve(host, port))
    except calls.OtherVersion as error:
        raise CheckFailed(tell_table(error.mismatch)) from None
    except (*calls.FAILURES, UnicodeError) as error:
        message = _("No table answers at {address}: {why}. Check the address, and try {command} on both machines.")
        where, command = f"{host}:{port}", command_line("doctor")
        raise CheckFailed(message.format(address=where, why=_why(error), command=command)) from None


def _why(error: Exception) -> str:
    match error:
        case ConnectionRefusedError():
            return _("nothing listens on that port")
        case TimeoutError():
            return _("the call timed out, as it does at a firewall")
        case socket.gaierror() | UnicodeError():
            return _("no machine has that name")
        case ssl.SSLError() | ConnectionError() | Malformed():
            return _("what answers there is not a table")
    return _("that address cannot be reached from here")


async def _find_and_join(sitting: Sitting, args: Namespace) -> None:
    sitting.names()  # a bad name is better refused before the wait
    wanted = (args.table or "").strip()
    if address := ADDRESS.fullmatch(wanted):
        found = [await call(sitting.interfaces, address)]
    else:
        async with Finder(sitting.interfaces).running() as finder:
            found = await _wait_for(finder, fold(wanted), watch=args.watch)
    with suppress(Back, EOFError):
        await join(sitting, await _choose(found, args) if found[1:] else found[0], watch=args.watch)


async def _choose(found: list[Listing], args: Namespace) -> Listing:
    title = _("There are several tables. Choose one:")
    if args.json or not has_terminal():
        raise UserError("\n".join([title, *map(_way_to, found)]))
    entries = [Entry(table_line(table), table, main_changes(table), table.table) for table in found]
    return await new_picker(plain=args.plain).pick(title, lambda: entries)


async def _wait_for(finder: Finder, wanted: str, *, watch: bool) -> list[Listing]:
    print(_("Looking for a table…"), file=sys.stderr)
    hint = asyncio.get_running_loop().call_later(LONG_WAIT, _explain_wait, finder)
    told: set[str] = set()
    try:
        while True:
            if _candidates(finder, wanted, watch=watch):
                haste = 5 if wanted else 1  # two tables of one name are rare
                await asyncio.sleep(SETTLE / haste)
                await finder.first_answers(SLOWER / haste)
                if found := _candidates(finder, wanted, watch=watch):
                    return found
            for trouble in set(troubles(finder)) - told:
                told.add(trouble)
                print(trouble, file=sys.stderr)
            await finder.change()
    finally:
        hint.cancel()


def _candidates(finder: Finder, wanted: str, *, watch: bool) -> list[Listing]:
    """Of those that fit, a lobby is meant sooner than a game under way."""
    tables = finder.tables()
    exact = [table for table in tables if wanted in (fold(table.title), table.code)]
    fitting = exact or [table for table in tables if fold(table.title).startswith(wanted)]
    return [table for table in fitting if table.setup] or (fitting if wanted or watch else [])


def _explain_wait(finder: Finder) -> None:
    message = _("Still looking. If the table is open, join by the address on the opener's screen, or try {command}.")
    print(*map(_way_to, finder.tables()), message.format(command=command_line("doctor")), sep="\n", file=sys.stderr)


def _way_to(table: Listing) -> str:
    return f"  {command_line('join', table.code)}   {table_line(table)}"
