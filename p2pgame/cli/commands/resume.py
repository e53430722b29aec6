"""`p2pgame resume`: goes on with a saved game, or with one that started just as this player's link to its lobby broke.

Only the table can tell whether such a lobby ever started. So it goes before a saved game only if it answers.
"""

import sys
from argparse import Namespace
from collections.abc import Sequence
from functools import partial
from time import monotonic

from p2pgame.cli.runtime.going_back import missed_start
from p2pgame.cli.runtime.joining import follow_opener
from p2pgame.cli.runtime.launcher import Launcher
from p2pgame.cli.runtime.lookout import find_table
from p2pgame.cli.runtime.offering import offering
from p2pgame.cli.runtime.running import run_to_end
from p2pgame.cli.runtime.saves import find_saves, saves_before
from p2pgame.net.finder import Listing
from p2pgame.node import Node
from p2pgame.store.home import SavedGame
from p2pgame.store.pending import PendingFile, PendingSeat, seats_to_return_to
from p2pgame.text.i18n import _

LOOK_FOR = 2.0  # seconds in which the table of a lobby must answer, to go before a saved game


def run(args: Namespace) -> int:
    return run_to_end(_resume_named(Launcher(args), args))


async def resume(
    launcher: Launcher, seats: list[SavedGame], pending: Sequence[PendingSeat] = (), then: str | None = None
) -> None:
    """Plays a saved game. While nobody else has come to it, a table with one of the `pending` seats goes before it."""
    node = launcher.saved_node(seats)
    others = [save for save in launcher.home.saved_games() if save.game != seats[0].game]
    async with offering(launcher.home, launcher.interfaces, others):
        await launcher.play(node, beside=partial(_look_for_missed_start, launcher, node, pending), then=then)


async def _resume_named(launcher: Launcher, args: Namespace) -> None:
    home = launcher.home
    if args.game is not None:
        await resume(launcher, find_saves(home, args.game, unfinished=True), then=args.then)
        return
    saves = home.saved_games()
    if args.missed_start:
        pending, listing = args.missed_start.open(home), args.missed_start.listing
    else:
        pending, listing = await _lobby_to_return_to(launcher, saves)
    if pending is None:
        await resume(launcher, find_saves(home, None, unfinished=True), seats_to_return_to(home.lobbies))
        return
    if saves_before(home, pending.seat) and not (listing and listing.game):  # `rematch` finds it if it has begun.
        approval = pending.approval
        pending.close()
        wants_same_terms = approval is not None and approval.terms.is_rematch
        raise launcher.sequel("rematch", game=pending.seat.rematch_of, asks_first=not wants_same_terms)
    node, seat = launcher.pending_node(pending, listing), pending.seat
    async with offering(home, launcher.interfaces, saves):
        await launcher.play(node, beside=partial(follow_opener, launcher, node, seat.address, seat.names, watch=False))


async def _lobby_to_return_to(launcher: Launcher, saves: list[SavedGame]) -> tuple[PendingFile | None, Listing | None]:
    """Opens a seat in a lobby that goes before the saved games, and returns it with its table if that was found."""
    folder = launcher.home.lobbies
    saves = [save for save in saves if launcher.asks_for(save.mine)]  # The rest are for another window.
    unfinished = [save for save in saves if not save.is_finished]
    seats = seats_to_return_to(folder, after=max((save.played_at for save in unfinished or saves), default=0))
    seats = [seat for seat in seats if launcher.asks_for(seat.names)] or seats
    if not seats:
        return None, None
    if not unfinished:  # There is nothing else to resume, so the player may as well wait for the table.
        return PendingFile.find(folder, *seats), None
    print(_("Looking for a table…"), file=sys.stderr)
    deadline, addresses = monotonic() + LOOK_FOR, [seat.address for seat in seats]

    def is_own_table(seen: Listing) -> bool:
        return any(
            seen.table == seat.table and (seen.key == seat.opener or seat.key in seen.first_keys) for seat in seats
        )

    found = await find_table(launcher.interfaces, addresses, is_own_table, lambda: monotonic() < deadline)
    if found and found.game:
        return PendingFile.find_in_game(folder, found.table, found.first_keys), found
    return PendingFile.find(folder, *(seat for seat in seats if found and seat.table == found.table)), found


async def _look_for_missed_start(launcher: Launcher, node: Node, pending: Sequence[PendingSeat]) -> None:
    """The players may resume in any order, so the others' game can turn up after this one has been opened."""
    elsewhere = [seat for seat in pending if seat.table != node.table_id]
    resumed = node.status.playing
    assert resumed  # It is a saved game.
    height = resumed.history.chain.height

    def go_if_missed(listing: Listing) -> bool:
        playing = node.status.playing
        is_alone = playing and (playing.waiting.has_met_nobody or len(playing.history.seating.owners) == 1)
        if is_alone and (missed := missed_start(launcher.home, listing, elsewhere)):
            reason = _("The others are at the table of {name}, so you go there instead.").format(name=listing.title)
            raise launcher.sequel("resume", reason, game=None, missed_start=missed)
        return False

    def stands_still() -> bool:
        return bool(elsewhere) and resumed.history.chain.height == height

    await find_table(launcher.interfaces, [seat.address for seat in pending], go_if_missed, stands_still)
