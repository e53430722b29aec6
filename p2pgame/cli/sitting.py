"""What `host`, `join` and `resume` share: one node, from its options to its last word."""

import asyncio
import gc
import getpass
import os
import signal
import sys
import time
from argparse import Namespace
from collections.abc import Coroutine
from contextlib import ExitStack, suppress
from typing import Any

from p2pgame.cli.network import listen, new_runner, read_interfaces
from p2pgame.cli.storage import storage_errors
from p2pgame.errors import UserError
from p2pgame.net import tls
from p2pgame.net.interfaces import DEFAULT_PORT
from p2pgame.net.mesh import Mesh
from p2pgame.node.match import Founding
from p2pgame.node.names import MAX_NAME, clean
from p2pgame.node.setup import Habits
from p2pgame.node.table import Surroundings, Table
from p2pgame.store.errors import StoreError, Trouble
from p2pgame.store.files import writing
from p2pgame.store.home import Home, SavedGame
from p2pgame.store.save import Save
from p2pgame.text.i18n import _
from p2pgame.text.matching import fold
from p2pgame.ui.invocation import command_line, has_terminal
from p2pgame.ui.news import View
from p2pgame.ui.orders import USUAL_PACE
from p2pgame.ui.session import Session
from p2pgame.ui.verbs import read_level
from p2pgame_protocol.keys import Identity
from p2pgame_protocol.wire import MAX_SEATS, Malformed


def run_to_end(work: Coroutine[Any, Any, None]) -> int:
    with storage_errors(), new_runner() as runner:
        loop = runner.get_loop()
        task = loop.create_task(work)
        signal.signal(signal.SIGTERM, lambda *_: loop.is_closed() or loop.call_soon_threadsafe(task.cancel))
        try:
            runner.run(asyncio.wait_for(task, None))  # Ctrl-C cancels the task too, so the end is always tidy
        except asyncio.CancelledError:
            return 128 + signal.SIGTERM
    return 0


class Sitting:
    def __init__(self, args: Namespace) -> None:
        self.home = Home(args.home)
        self.interfaces = read_interfaces(args)
        self._args = args
        self._save: Save | None = None
        self._port = DEFAULT_PORT
        self._habits = Habits(
            autoplay=None if args.autoplay is None else read_level(args.autoplay),
            auto_claim=bool(args.auto_claim or (not args.json and self.home.preferences().auto_claim)),
            pace=USUAL_PACE if not args.json and sys.stdout.isatty() else 0,
        )

    def names(self) -> list[str]:
        remembered = clean(self.home.preferences().name or _login_name(), MAX_NAME)
        names = list(map(read_name, self._args.name)) or [remembered or _("Player")]
        if len(names) > MAX_SEATS:
            raise UserError(_("A table has at most {most} seats.").format(most=MAX_SEATS))
        return names

    def new_table(self, table: bytes) -> Table:
        """A table for a new key, which is saved when the game starts."""
        self.home.prepare()
        return self._table(Identity(os.urandom(32)), table)

    def saved_table(self, seats: list[SavedGame]) -> Table:
        """Opens the first of these saves that no other process has open, and `--name`'s if one is."""
        named = {*map(fold, self._args.name)}
        seats = [seat for seat in seats if named & {*map(fold, seat.mine)}] or sorted(
            seats, key=lambda seat: not seat.mine
        )
        for seat in seats:
            try:
                self._save = save = Save(seat.path, writable=True)
                break
            except StoreError as error:
                if error.trouble is not Trouble.IN_USE or seat is seats[-1]:
                    raise
        with ExitStack() as undo:
            undo.callback(save.close)
            try:
                founding = Founding(save.need("charter"))
                table = self._table(Identity(save.need("seed")), founding.charter.table)
                table.resume(founding, save)
            except Malformed as error:
                raise StoreError(Trouble.DAMAGED, save.path, error) from None
            self._port = int(save.get("port") or DEFAULT_PORT)
            undo.pop_all()
        return table

    async def play(self, table: Table, *, is_offline: bool = False) -> None:
        """A game that began off the network stays off it, unless it is given a port."""
        is_offline = is_offline or (not self._port and self._args.port is None)
        sockets = [] if is_offline else listen(self.interfaces, self._args.port, self._port)
        with writing(self.home.path):
            mesh = Mesh(table, self.interfaces, sockets, tls.listening_context(table.post.identity, self.home.path))
        self._port = mesh.port
        self._remember_port()
        session = Session(table, mesh, self.home, is_human=not self._args.json)
        try:
            view = self._view(session)
            gc.freeze()  # so that no collection walks the libraries and a resumed game's log in the middle of a throw
            await session.run(view)
        finally:
            if self._save:
                with suppress(StoreError):  # it only keeps the game off the list of unfinished ones
                    self._save.put_alone("finished", bytes(bool(session.record)))
                self._save.close()
                if not session.record and not self._args.json:
                    print(_("The game is saved. To go on: {command}").format(command=self._resume_command(session)))

    def _table(self, identity: Identity, table: bytes) -> Table:
        world = Surroundings(time.monotonic, time.time_ns() // 1_000_000, self._new_save)
        return Table(identity, table, self._habits, world)

    def _new_save(self, identity: Identity, founding: Founding) -> Save:
        self._save = self.home.new_save(identity, founding.raw)
        self._remember_port()
        return self._save

    def _remember_port(self) -> None:
        """So that the others find this node where they left it, even with no multicast."""
        if self._save:
            self._save.put("port", str(self._port).encode())

    def _view(self, session: Session) -> View:
        if self._args.json:
            from p2pgame.ui.json_lines import JsonView

            return JsonView(session)
        if has_terminal() and not self._args.plain:
            from p2pgame.ui.screen.view import ScreenView

            return ScreenView(session)
        from p2pgame.ui.plain import PlainView

        return PlainView(session)

    def _resume_command(self, session: Session) -> str:
        options = [("--home", self._args.home), *(("--interface", address) for address in self.interfaces.chosen)]
        return command_line("resume", session.game or "", *(word for pair in options if pair[1] for word in pair))


def read_name(typed: str) -> str:
    name = clean(typed, MAX_NAME + 1)
    if not 0 < len(name) <= MAX_NAME:
        raise UserError(_("A name has from 1 to {most} characters.").format(most=MAX_NAME))
    return name


def _login_name() -> str:
    with suppress(OSError, KeyError, ImportError):
        return getpass.getuser().capitalize()
    return ""
