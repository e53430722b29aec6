"""`p2pgame replay`: steps through a record. All of it is checked before any of it is shown."""

import asyncio
import sys
from argparse import Namespace
from collections.abc import Iterator

from p2pgame.cli.verify import open_record
from p2pgame.engine.events import TurnStarted
from p2pgame.invocation import has_terminal
from p2pgame.node.notices import Started
from p2pgame.record.audit import Audit
from p2pgame.text.absence import audit_verdict
from p2pgame.text.i18n import _
from p2pgame.text.looks import seat_lines
from p2pgame.text.notices import tell
from p2pgame.text.overview import standings_lines


def run(args: Namespace) -> int:
    if args.plain or not has_terminal():
        with open_record(args.file) as audit:
            turns = list(_turns(audit))
        _read_out(turns)
        return 0
    from p2pgame.ui.screen.replay import Replay, Snapshot

    with open_record(args.file) as audit:
        history = audit.history
        snapshots = [Snapshot.of(history)]
        snapshots += (Snapshot.of(history) for events in audit if events)
    asyncio.run(Replay(history, snapshots, audit_verdict(audit), audit.genesis.setup.extras).run())
    return 0


def _turns(audit: Audit) -> Iterator[list[str]]:
    history = audit.history
    lines = [tell(Started(resumed=False), history.names, history.game.rules)]
    lines += seat_lines(audit.genesis.setup, history.names)
    for events in audit:
        for happened in events:
            if isinstance(happened.event, TurnStarted):
                yield lines
                lines = []
            lines += filter(None, [tell(happened, history.names, history.game.rules)])
    yield lines
    standings = standings_lines(history.game, history.names)
    if not history.chain.is_over:
        standings.insert(0, _("The game is not finished."))
    yield [*standings, *audit_verdict(audit)]


def _read_out(turns: list[list[str]]) -> None:
    """Prints the turns. At a terminal it waits for Enter after each."""
    is_stepping = has_terminal()
    if is_stepping:
        print(_("Press Enter for each turn, or type q to quit."))
    for lines in turns:
        print(*lines, sep="\n")
        if lines is turns[-1]:
            break
        if not is_stepping:
            print()
        elif sys.stdin.readline() != "\n":
            break
