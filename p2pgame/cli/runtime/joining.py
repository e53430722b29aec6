"""Choosing among the tables that are found, and asking to come in."""

import asyncio
import sys
from argparse import Namespace
from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from p2pgame.cli.commands.tables import main_changes, running_tables, table_line, troubles
from p2pgame.cli.runtime.launcher import Launcher
from p2pgame.cli.runtime.lookout import find_table
from p2pgame.errors import UserError
from p2pgame.names import short_id
from p2pgame.net.finder import Finder, Listing
from p2pgame.node import TICK, Node
from p2pgame.node.address import Address
from p2pgame.record.rematch import read_pass
from p2pgame.record.setup import Setup
from p2pgame.store.errors import StoreError, Trouble
from p2pgame.store.home import Home, SavedGame
from p2pgame.store.pending import PendingFile, tables_with_pending_seats
from p2pgame.text.i18n import _
from p2pgame.text.invocation import command_line, has_terminal
from p2pgame.text.reading.matching import fold
from p2pgame.ui.picker import Cancelled, Option, new_picker

SETTLE = 0.3  # seconds to listen for a second table, which a busy laptop may need to answer
SLOWER = 1.0  # seconds more for one that has been heard of to answer its call
LONG_WAIT = 4.0  # seconds after which a player is told what may be wrong


class _OwnTables:
    """The tables where this home, or a player who is named on the command line, has a seat to come back to."""

    def __init__(self, home: Home, names: Sequence[str] = ()) -> None:
        self._names = names
        self._pending = tables_with_pending_seats(home.lobbies)
        self._unfinished = {save.game for save in home.saved_games() if not save.is_finished}

    def missed_start(self, table: Listing) -> bool:
        return table.table.hex() in self._pending

    def has_named_player(self, table: Listing) -> bool:
        return any(map(table.has_seat_of, self._names))

    def missed_end(self, table: Listing) -> bool:
        return table.is_over and (table.short_game in self._unfinished or self.missed_start(table))


async def join(launcher: Launcher, listing: Listing, *, watch: bool, plays_again: bool = False) -> None:
    """Comes to a table. A player who has been at its game before comes back with the same key.

    At a rematch a person is asked about the terms, unless it is of their last game and they have chosen it as that
    and so `plays_again`.
    """
    saves, game = launcher.home.saved_games(), rematch_of(listing)
    seats = [save for save in saves if save.game == game]
    is_revised = bool(listing.setup and listing.setup.is_revised)
    has_pass = any(seat.mine and (plays_again or launcher.asks_for(seat.mine)) for seat in seats)
    if not watch and seats and (has_pass or not is_revised):  # Anyone else comes to a table with changes as a guest.
        if all(seat.is_finished for seat in seats):
            invitation = listing.sighting if is_revised else None
            asks_first = not ((plays_again and launcher.is_last_game(seats)) or launcher.is_program)
            raise launcher.sequel(
                "rematch", game=game, invitation=invitation, asks_first=asks_first, joined_at=listing.address
            )
        print(ending_comes_first(), file=sys.stderr)
        await launcher.play(launcher.saved_node(seats), then="rematch")
        return
    saves = [save for save in saves if save.game == listing.short_game]
    node = None
    if not watch:
        node = _saved_node(launcher, listing, [save for save in saves if save.mine]) or _lobby_node(launcher, listing)
    node = node or _saved_node(launcher, listing, [save for save in saves if not save.mine])
    await _play(launcher, node or launcher.joining_node(listing, wants_seat=not watch), listing, watch=watch)


async def resume_at(launcher: Launcher, listing: Listing, seats: list[SavedGame]) -> None:
    """Opens one of these saves, for a game that the others are at."""
    node = launcher.saved_node(seats)
    node.discovered(listing.key, listing.address)
    await _play(launcher, node, listing, watch=False)


async def take_stored_seat(launcher: Launcher, listing: Listing) -> None:
    """Comes to a game with a key that was stored in its lobby. Its player has not chosen to ask for any other seat."""
    node = _lobby_node(launcher, listing)
    if node is None:
        raise UserError(_("That seat is open in another window."))
    await _play(launcher, node, listing, watch=False)


async def _play(launcher: Launcher, node: Node, listing: Listing, *, watch: bool) -> None:
    follow = partial(follow_opener, launcher, node, listing.address, launcher.names(), watch=watch)
    await launcher.play(node, wants_seat=not watch, beside=follow)


def ending_comes_first() -> str:
    return _("That table is a rematch. First you get the end of the last game.")


def rematch_of(listing: Listing) -> str | None:
    """Returns the short id of the game that a table is a rematch of, if it is one."""
    return game_before(listing.setup) if listing.setup else None


def game_before(setup: Setup) -> str | None:
    found = read_pass(setup.passes[0]) if setup.passes else None
    return short_id(found.game) if found else None


async def follow_opener(launcher: Launcher, node: Node, address: Address, names: Sequence[str], *, watch: bool) -> None:
    """Takes a guest to the new lobby of an opener who has vanished from `address`. It returns when the game starts.

    The new lobby has a new key. It is known by being on the same machine, with the same port or the same name.
    At a rematch of a game that is unfinished here, `join` would open that game, which the player has not chosen.
    """

    def is_new_lobby(listing: Listing) -> bool:
        if not listing.setup or listing.table == node.table_id or listing.address.host != address.host:
            return False
        game = rematch_of(listing)
        if game and any(save.game == game and not save.is_finished for save in launcher.home.saved_games()):
            return False
        lobby = node.status.lobby
        return listing.address == address or bool(lobby and listing.title == lobby.opener)

    while not node.status.playing:
        if found := await find_table(
            launcher.interfaces, [address], is_new_lobby, lambda: node.status.opener_is_missing
        ):
            lobby = node.status.lobby
            reason = _("{name} has opened a new table, so you go there instead.").format(name=found.title)
            party = list(lobby.requested if lobby else names)  # Players may have been added in the lobby.
            raise launcher.sequel("join", reason, listing=found, watch=watch, name=party)
        await asyncio.sleep(TICK)


def _saved_node(launcher: Launcher, listing: Listing, saves: list[SavedGame]) -> Node | None:
    if not saves:
        return None
    try:
        node = launcher.saved_node(saves)
    except StoreError as error:
        if error.trouble is Trouble.IN_USE:
            return None  # This is a second player on the same machine.
        raise
    node.discovered(listing.key, listing.address)
    return node


def _lobby_node(launcher: Launcher, listing: Listing) -> Node | None:
    """Makes a node from a key that was stored in the lobby of a game, if the game began with that key."""
    pending = PendingFile.find_in_game(launcher.home.lobbies, listing.table, listing.first_keys)
    return launcher.pending_node(pending, listing, is_chosen=True) if pending else None


async def choose_table(launcher: Launcher, finder: Finder, args: Namespace) -> Listing | None:
    """Waits for a table that fits the command line. Returns None if there are several, and the player picks none."""
    found = await _wait_for(
        finder, fold((args.table or "").strip()), _OwnTables(launcher.home, args.name), watch=args.watch
    )
    if len(found) == 1:
        return found[0]
    return await _choose(found, args)


async def _choose(found: list[Listing], args: Namespace) -> Listing | None:
    title = _("There are several tables. Choose one:")
    if args.json or not has_terminal():
        raise UserError("\n".join([title, *map(_way_to, found)]))
    entries = [Option(table_line(table), table, main_changes(table), table.table) for table in found]
    with suppress(Cancelled, EOFError):
        return await new_picker(plain=args.plain).pick(title, lambda: entries)
    return None


async def _wait_for(finder: Finder, wanted: str, own_tables: _OwnTables, *, watch: bool) -> list[Listing]:
    print(_("Looking for a table…"), file=sys.stderr)
    hint = asyncio.get_running_loop().call_later(LONG_WAIT, _explain_wait, finder)
    told: set[str] = set()
    try:
        while True:
            if _candidates(finder, wanted, own_tables, watch=watch):
                haste = 5 if wanted else 1  # two tables of one name are rare
                await asyncio.sleep(SETTLE / haste)
                await finder.first_answers(SLOWER / haste)
                if found := _candidates(finder, wanted, own_tables, watch=watch):
                    return found
            for trouble in set(troubles(finder)) - told:
                told.add(trouble)
                print(trouble, file=sys.stderr)
            await finder.change()
    finally:
        hint.cancel()


def _candidates(finder: Finder, wanted: str, own_tables: _OwnTables, *, watch: bool) -> list[Listing]:
    """Returns the tables that fit. Lobbies, and games whose start this home missed, go before other games."""
    tables = [*running_tables(finder), *filter(own_tables.missed_end, finder.tables())]
    exact = [table for table in tables if wanted in (fold(table.title), table.code)]
    fitting = exact or [table for table in tables if fold(table.title).startswith(wanted)]
    if likely := [table for table in fitting if table.setup or own_tables.missed_start(table)]:
        return likely
    if wanted or watch:
        return fitting
    return list(filter(own_tables.has_named_player, fitting))


def _explain_wait(finder: Finder) -> None:
    message = _("Still looking. If the table is open, join by the address on the opener's screen, or try {command}.")
    ways = map(_way_to, running_tables(finder))
    print(*ways, message.format(command=command_line("doctor")), sep="\n", file=sys.stderr)


def _way_to(table: Listing) -> str:
    return f"  {command_line('join', table.code)}   {table_line(table)}"
