"""`p2pgame rematch`: plays a finished game's people again, at a new table."""

import os
from argparse import Namespace

from p2pgame.cli.runtime.joining import game_before, rematch_of
from p2pgame.cli.runtime.launcher import Launcher
from p2pgame.cli.runtime.lookout import find_table
from p2pgame.cli.runtime.offering import offering
from p2pgame.cli.runtime.running import run_to_end
from p2pgame.cli.runtime.saves import find_saves
from p2pgame.errors import UserError
from p2pgame.net.finder import Listing
from p2pgame.node import Sighting
from p2pgame.record.setup import read_setup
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
    is_by_join: bool = False,
) -> None:
    """Opens a table, and shows its node the other tables until the game starts, so that all end up at one.

    With `change` it is a table with changes. With an `invitation` the player goes to someone else's instead.
    It `asks_first` if the player has come by another command, and has not said that they want to play again.
    Only a program that `is_by_join` approves whatever the inviting table's opener sets.
    """
    terms, addresses = launcher.read_rematch(seats)
    saves = launcher.home.saved_games()
    later = [save for save in saves if save.mine and not save.is_finished and save.played_at > seats[0].played_at]
    own_tables = {save.table for save in later if game_before(read_setup(save.setup)) == seats[0].game}
    own_saves = {seat.path.stem for seat in seats}
    stored = seats_to_return_to(launcher.home.lobbies, even_if_left=True)
    earlier_keys = [seat for seat in stored if seat.rematch_of in own_saves and not change]
    later_games = {save.game for save in later} - {seats[0].game}
    node = launcher.new_node(os.urandom(16), is_rematch=not (invitation and is_by_join))
    if invitation:
        node.join_rematch(terms, invitation)
        addresses.append(invitation.address)
    else:
        node.open_rematch(terms, is_revised=change, is_approved=not asks_first)

    def must_join(listing: Listing) -> bool:
        has_seat = any(seat.is_in_game(listing.table, listing.first_keys) for seat in earlier_keys)
        if listing.game and not listing.is_over and (has_seat or listing.table in own_tables):
            return True  # This rematch began before the program was last stopped.
        if rematch_of(listing) in later_games:
            return True  # The others are playing a later game again, whose end this player has missed.
        node.see_table(listing.sighting)
        return False

    async def look_for_tables() -> None:
        if found := await find_table(launcher.interfaces, addresses, must_join, lambda: not node.status.playing):
            raise launcher.sequel("join", listing=found, watch=False)

    async with offering(launcher.home, launcher.interfaces, saves):
        await launcher.play(node, beside=look_for_tables)


async def _rematch_named(launcher: Launcher, args: Namespace) -> None:
    home = launcher.home
    game = args.game or next((save.game for save in home.saved_games() if save.is_finished), None)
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
        is_by_join=args.is_by_join,
    )
