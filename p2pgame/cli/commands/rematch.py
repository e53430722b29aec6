"""`p2pgame rematch`: plays a finished game's people again, at a new table."""

import os
from argparse import Namespace

from p2pgame.cli.runtime.going_back import missed_start
from p2pgame.cli.runtime.joining import ending_comes_first, game_before
from p2pgame.cli.runtime.launcher import Launcher
from p2pgame.cli.runtime.lookout import find_table
from p2pgame.cli.runtime.offering import offering
from p2pgame.cli.runtime.running import run_to_end
from p2pgame.cli.runtime.saves import find_saves
from p2pgame.errors import UserError
from p2pgame.names import short_id
from p2pgame.net.finder import Listing
from p2pgame.node import Sighting
from p2pgame.node.address import Address
from p2pgame.record.rematch import is_table_of, read_pass
from p2pgame.record.setup import read_setup
from p2pgame.store.errors import StoreError, Trouble
from p2pgame.store.home import SavedGame
from p2pgame.store.pending import seats_to_return_to
from p2pgame.text.i18n import _
from p2pgame.text.invocation import command_line


def run(args: Namespace) -> int:
    return run_to_end(_rematch_named(Launcher(args), args))


async def rematch(
    launcher: Launcher,
    seats: list[SavedGame],
    *,
    change: bool = False,
    invitation: Sighting | None = None,
    asks_first: bool = False,
    joined_at: Address | None = None,
    is_named: bool = True,
) -> None:
    """Opens a table, and shows its node the other tables until the game starts, so that all end up at one.

    With `change` it is a table with changes. With an `invitation` the player goes to someone else's instead.
    It `asks_first` if the player has come by another command, and has not said that they want to play again.
    Only a program that has come by `join`, and so has `joined_at` an address, approves what an inviting opener sets.
    Unless the game `is_named`, the player wants the latest, which may be one whose end they have missed.
    """
    try:
        terms, addresses = launcher.read_rematch(seats)
    except StoreError as error:
        if invitation is None or error.trouble is Trouble.IN_USE:
            raise
        node = launcher.new_node(invitation.table)  # A table with changes takes guests without a pass too.
        node.join(launcher.names(), invitation.key, invitation.address, None, wants_seat=True)
        await launcher.play(node)
        return
    saves = launcher.home.saved_games()
    unfinished = [save for save in saves if save.had_seat and not (save.is_finished or save.has_left)]
    later = [save for save in unfinished if save.played_at > seats[0].played_at]
    begun = [save for save in later if game_before(read_setup(save.setup)) == seats[0].game]
    others = [save for save in later if save.game != seats[0].game and not is_named]
    stored = seats_to_return_to(launcher.home.lobbies, even_if_left=True)
    earlier_keys = [seat for seat in stored if seat.rematch_of == launcher.rematch_of]
    addresses += [seat.address for seat in earlier_keys]  # Without multicast, only these lead to the others.
    if joined_at:
        addresses.append(joined_at)
    node = launcher.new_node(os.urandom(16), is_rematch=not (invitation and joined_at))
    if invitation:
        node.join_rematch(terms, invitation)
        addresses.append(invitation.address)
    else:
        asks_first |= not (is_named or launcher.is_program or launcher.is_last_game(seats))
        node.open_rematch(terms, is_revised=change, is_approved=not asks_first)

    def leave_if_the_others_are_at(listing: Listing) -> None:
        """Anyone can list a table, so a save counts only for a listing that one of its players stands behind."""
        if missed := missed_start(launcher.home, listing, earlier_keys):
            raise launcher.sequel("resume", game=None, missed_start=missed)
        for save in begun:  # This rematch began before the program was last stopped.
            if save.game == listing.short_game and listing.key in save.first_keys and not listing.is_over:
                raise launcher.sequel("resume", game=save.path.stem)
        for save in others:  # This player has missed the end of a later game.
            if _is_rematch_of(save, listing):
                raise launcher.sequel("resume", ending_comes_first(), game=save.path.stem, then="rematch")

    def see(listing: Listing) -> bool:
        lobby = node.status.lobby  # A player who has chosen a table with changes is not taken away from it.
        if listing.table == node.table_id or (lobby and lobby.is_waiting_rematch):
            leave_if_the_others_are_at(listing)
        node.see_table(listing.sighting)
        return False

    async def look_for_tables() -> None:
        await find_table(launcher.interfaces, addresses, see, lambda: not node.status.playing)

    async with offering(launcher.home, launcher.interfaces, saves):
        await launcher.play(node, beside=look_for_tables)


def _is_rematch_of(save: SavedGame, listing: Listing) -> bool:
    if not (listing.setup and is_table_of(listing.key, listing.table)):
        return False
    passes = filter(None, map(read_pass, listing.setup.passes))
    return any(
        short_id(each.game) == save.game and each.table == listing.table and each.signer in save.first_keys
        for each in passes
    )


async def _rematch_named(launcher: Launcher, args: Namespace) -> None:
    home = launcher.home
    finished = [save for save in home.saved_games() if save.is_finished]
    played = [save for save in finished if save.had_seat and launcher.asks_for(save.mine)]
    game = args.game or next((save.game for save in played or finished), None)
    if not game:
        message = _(
            "There is no finished game in {folder}. If the others have finished one without you, try {command}."
        )
        raise UserError(message.format(folder=home.path, command=command_line("join")))
    seats = find_saves(home, game, unfinished=False)
    await rematch(
        launcher,
        seats,
        change=args.change,
        invitation=args.invitation,
        asks_first=args.asks_first,
        joined_at=args.joined_at,
        is_named=bool(args.game),
    )
