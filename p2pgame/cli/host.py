"""`p2pgame host`: opens a table."""

import os
from argparse import Namespace
from collections.abc import Sequence

from p2pgame.cli.launcher import Launcher, run_to_end
from p2pgame.client.handlers import USUAL_BOT, read_level
from p2pgame.data import load_rules
from p2pgame.errors import UserError
from p2pgame.record.setup import Setup
from p2pgame.text.i18n import _
from p2pgame_protocol.wire import MAX_SEATS


def run(args: Namespace) -> int:
    setup = Setup(load_rules(args.rules, args.set), args.open, args.stand_in_after, args.time_limit)
    return run_to_end(host(Launcher(args), setup, read_bots(args.bots), args.seats or 0))


async def host(launcher: Launcher, setup: Setup, bots: Sequence[str], seats: int, *, is_offline: bool = False) -> None:
    """`seats` is how many start the game by themselves, or 0."""
    names = launcher.names()
    taken = len(names) + len(bots)
    if 0 < seats < taken:
        raise UserError(_("{taken} players and bots do not fit in {seats} seats.").format(taken=taken, seats=seats))
    setup.rules.check_players(seats or max(taken, setup.rules.min_players))
    node = launcher.new_node(os.urandom(16))
    node.open(names, setup, bots, seats)
    await launcher.play(node, is_offline=is_offline)


def read_bots(text: str) -> list[str]:
    """A count, or levels with commas or spaces between."""
    text = text.strip()
    if not text.lstrip("+-").isdecimal():
        return [read_level(level) for level in text.replace(",", " ").split() or [text]]
    if text not in [str(count) for count in range(MAX_SEATS)]:
        raise UserError(_("A table has from 0 to {most} bots.").format(most=MAX_SEATS - 1))
    return [USUAL_BOT] * int(text)
