"""What `host`, `join` and `resume` share: putting a node, its network, its session and a view together."""

import asyncio
import gc
import getpass
import os
import sys
from argparse import Namespace
from collections.abc import Callable, Coroutine, Sequence
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias

from msgspec.structs import replace

from p2pgame.cli.runtime import logfile
from p2pgame.cli.runtime.bot_files import is_bot_file, load_autoplayer
from p2pgame.cli.runtime.lookout import watch_for_invitations
from p2pgame.cli.runtime.meshes import new_mesh
from p2pgame.cli.runtime.network import listen, read_interfaces
from p2pgame.cli.runtime.offering import take_save
from p2pgame.cli.runtime.running import Sequel, run_until_one_ends
from p2pgame.cli.runtime.saves import environment, keep_record, put_away, resume_node, saves_before
from p2pgame.cli.runtime.storage import open_home
from p2pgame.client.guidance import unfinished_business
from p2pgame.client.handlers import USUAL_PACE
from p2pgame.client.session import Session
from p2pgame.client.updates import View
from p2pgame.errors import CheckFailed, TableCode, TableError, UserError
from p2pgame.names import MAX_NAME, Names, clean, is_same_party, short_id
from p2pgame.net.finder import Listing
from p2pgame.net.interfaces import DEFAULT_PORT
from p2pgame.net.mesh import Mesh
from p2pgame.node import Contact, GameStatus, KeptSeat, Node, NodeOptions
from p2pgame.node.address import Address
from p2pgame.record.genesis import Genesis
from p2pgame.record.rematch import Rematch
from p2pgame.record.terms import Approval
from p2pgame.store.errors import StoreError, Trouble
from p2pgame.store.home import SavedGame
from p2pgame.store.pending import PendingFile, PendingSeat, take_back_approvals
from p2pgame.store.save import Save, lock
from p2pgame.text.i18n import _
from p2pgame.text.invocation import command_line, has_terminal
from p2pgame.text.reading.matching import fold
from p2pgame.text.reading.party import read_level, read_name
from p2pgame.text.wording.rematch import no_rematch
from p2pgame_protocol.keys import Identity
from p2pgame_protocol.wire import MAX_SEATS

OBJECTS_BETWEEN_COLLECTIONS = 50_000  # This holds during play, where a long pause would be seen.

Work: TypeAlias = Callable[[], Coroutine[Any, Any, None]]


class Launcher:
    def __init__(self, args: Namespace) -> None:
        self.home = open_home(args.home)
        self.home.tidy_lobbies()
        self.interfaces = read_interfaces(args)
        self.party: list[str] = []  # The players at this keyboard, if the menu has been told who they are.
        self.wanted_seat: int | None = None  # The seat in a game under way that was chosen in the menu.
        logfile.start(self.home.log_file)
        self._args = args
        self._save: Save | None = None
        self._pending: dict[bytes, PendingFile] = {}  # By table. A rematch may visit several.
        self._port = DEFAULT_PORT
        self.rematch_of = ""  # The name of the save whose game is played again.
        self._rematch_lock = ExitStack()  # It keeps other windows from bringing the same seat to a rematch.
        self._options = NodeOptions(
            autoplay=None if args.autoplay is None else _autoplayer(args.autoplay),
            auto_claim=self._auto_claim(),
            pays_obvious_tax=not args.json and args.autoplay is None,
            is_always_ready=args.json or args.autoplay is not None,
            pace=USUAL_PACE if not args.json and sys.stdout.isatty() else 0,
        )

    def _auto_claim(self) -> bool | None:
        """Returns None if the player is to be asked. A program never is."""
        if self._args.auto_claim:
            return True
        if self._args.json:
            return False
        preference = self.home.preferences().auto_claim
        return bool(preference) if self._args.autoplay else preference

    @property
    def is_program(self) -> bool:
        return self._options.is_always_ready

    def names(self) -> list[str]:
        remembered = clean(self.home.preferences().name or _login_name(), MAX_NAME)
        names = self.party or list(map(read_name, self._args.name)) or [remembered or _("Player")]
        if len(names) > MAX_SEATS:
            raise UserError(_("A table has at most {most} seats.").format(most=MAX_SEATS))
        return names

    def asks_for(self, players: Sequence[str]) -> bool:
        """Says whether the command line names one of these players, or nobody."""
        names = list(map(read_name, self._args.name))
        return not names or any(is_same_party([name], [player]) for name in names for player in players)

    def is_last_game(self, seats: list[SavedGame]) -> bool:
        """Says whether "play again" can only mean this game. A later one counts, even unfinished or unreadable."""
        saves = [save for save in self.home.saved_games() if save.had_seat or not save.is_readable]
        is_latest = bool(saves) and saves[0].game == seats[0].game
        return is_latest and any(self.asks_for(seat.mine) for seat in seats)

    def new_node(self, table_id: bytes, *, is_rematch: bool = False) -> Node:
        """Makes a node with a new key."""
        self.home.prepare()
        return self._lobby_node(os.urandom(32), table_id, is_rematch=is_rematch)

    def _lobby_node(self, seed: bytes, table_id: bytes, *, is_rematch: bool) -> Node:
        """A program that has asked for a rematch is ready by itself only for the same terms."""
        take_back_approvals(self.home.lobbies)  # The player has chosen this table, and no longer wants any other.
        options = replace(self._options, is_always_ready=False) if is_rematch else self._options
        return Node(Identity(seed), table_id, options, environment(self._new_save, self._keep_seat))

    def joining_node(self, listing: Listing, *, wants_seat: bool) -> Node:
        node = self.new_node(listing.table)
        node.join(
            self.names(), listing.key, listing.address, listing.game, wants_seat=wants_seat, seat=self.wanted_seat
        )
        return node

    def pending_node(self, pending: PendingFile, listing: Listing | None, *, is_chosen: bool = False) -> Node:
        """Makes a node that comes back to a table whose lobby it was in. The player may have chosen the listing."""
        seat = pending.seat
        self._pending[seat.table] = pending
        node = self._lobby_node(seat.seed, seat.table, is_rematch=bool(seat.rematch_of))
        rematch = self.optional_rematch(saves_before(self.home, seat))
        contact = Contact(seat.opener, seat.address, None, is_chosen)
        if listing and (listing.game or listing.key == seat.opener):  # Anyone can list a lobby under this table's id.
            contact = Contact(listing.key, listing.address, listing.game, is_chosen)
        node.return_to(KeptSeat(seat.names, seat.opener, seat.address, pending.approval), contact, rematch)
        return node

    def saved_node(self, seats: list[SavedGame]) -> Node:
        """Resumes one of these seats in a game."""
        save = self._open_first_free(seats, _open_save)
        node = resume_node(save, self._options)
        self._save, self._port = save, int(save.get("port") or DEFAULT_PORT)
        return node

    def read_rematch(self, seats: list[SavedGame]) -> tuple[Rematch, list[Address]]:
        """Reads a finished game's terms, and where its players were. The next table takes over its port."""
        save = self._open_first_free(seats, self._open_for_rematch)
        node = resume_node(save, self._options)
        self.rematch_of, self._port = save.path.stem, int(save.get("port") or DEFAULT_PORT)
        save.close()
        try:
            return node.rematch(), [address for known in node.addresses().values() for address in known]
        except TableError as error:
            self._rematch_lock.close()
            self.rematch_of = ""
            message = no_rematch(error.code, node.status.playing, node.identity.key)
            if error.code is TableCode.NOT_OVER:
                advice = _("If the others have finished it without you, {command} gets you the ending.")
                message += " " + advice.format(command=self._resume_command(seats[0].game))
            raise UserError(message) from None

    def optional_rematch(self, seats: list[SavedGame]) -> Rematch | None:
        """Reads a finished game for a table that can be entered without a pass. Returns None if it gives none."""
        try:
            return self.read_rematch(seats)[0] if seats else None
        except UserError:
            return None
        except StoreError as error:
            if error.trouble is Trouble.IN_USE:
                raise
            return None

    async def play(
        self,
        node: Node,
        *,
        is_offline: bool = False,
        wants_seat: bool = False,
        beside: Work | None = None,
        then: str | None = None,
    ) -> None:
        """Runs a node, and any work `beside` it, until its player is done. Raises Sequel if they want more.

        A game that began offline stays so, unless it is given a port. With `--json`, the subcommand `then` follows
        the end of the game. A person chooses for themselves there.
        """
        with self._rematch_lock:
            is_offline = is_offline or not (self._port or self._args.port is not None)
            session = await self._play(node, is_offline=is_offline, wants_seat=wants_seat, beside=beside)
        dialogue = session.dialogue
        command = dialogue.sequel
        if self._args.json and session.is_done and not dialogue.wants_to_quit:
            command = then
        if command:
            if session.record and not self._args.json:  # Its standings stay in sight above what the next game prints.
                print(_('That game is over. The menu keeps it under "Past games and standings".'), end="\n\n")
            game = self._save.path.stem if self._save else None
            raise self.sequel(command, game=game, change=dialogue.wants_changes, invitation=dialogue.invitation)

    async def _play(self, node: Node, *, is_offline: bool, wants_seat: bool, beside: Work | None) -> Session:
        """Runs one session, and returns it when it has ended."""
        logfile.log_versions()
        sockets = []
        if not is_offline:
            sockets = listen(self.interfaces, self._args.port, self._port)
        mesh = new_mesh(node, self.interfaces, sockets, self.home)
        self._port = mesh.port
        self._remember_port()
        loop = asyncio.get_running_loop()
        session = Session(node, self.home, loop, mesh, partial(self._keep_record, node), is_human=not self._args.json)
        try:
            view = self._view(session)
            session.show = view.show
            if wants_seat and (playing := node.status.playing) and (names := self._names_without_seat(playing)):
                node.sit_when_caught_up(names, self.wanted_seat)
            gc.freeze()  # Otherwise a collection would walk the libraries and the whole log in the middle of a throw.
            gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
            work = [beside] if beside else []
            if not (is_offline or self._args.json):
                work.append(partial(watch_for_invitations, self.interfaces, node))
            await _run(node, mesh, session, view, work)
        finally:
            self._put_away(node, session)
        return session

    def _names_without_seat(self, playing: GameStatus) -> list[str]:
        """Returns the players who have come to a saved game for a seat that this computer does not hold."""
        if not playing.own_seats or self.wanted_seat is not None:
            return self.names()
        return [name for name in self._args.name if playing.history.seat_of(name) not in (None, *playing.own_seats)]

    def sequel(self, command: str, reason: str = "", **arguments: object) -> Sequel:
        """Returns the exception that leads on to another subcommand, with the same options."""
        # These are for one subcommand only.
        once = dict.fromkeys(["change", "asks_first"], False)
        found = dict.fromkeys(["invitation", "joined_at", "listing", "missed_start", "then"])
        return Sequel(command, Namespace(**vars(self._args) | once | found | arguments), reason)

    def _open_first_free(self, seats: list[SavedGame], open_seat: Callable[[SavedGame], Save]) -> Save:
        """Opens the first save that no other process has open. A seat comes before watching, and `--name`'s first."""
        seats = [seat for seat in seats if not seat.has_second_save] or seats
        named = {*map(fold, self._args.name)}
        chosen = [seat for seat in seats if named & {*map(fold, seat.mine)}]
        *others, last = chosen or sorted(seats, key=lambda seat: not seat.mine)
        for seat in others:
            try:
                return open_seat(seat)
            except StoreError as error:
                if error.trouble is not Trouble.IN_USE:
                    raise
        return open_seat(last)

    def _open_for_rematch(self, seat: SavedGame) -> Save:
        self._rematch_lock.close()  # It may be that of a seat which turned out to be in use.
        self._rematch_lock.callback(lock(seat.path, ".rematch").release)
        return _open_save(seat)

    def _put_away(self, node: Node, session: Session) -> None:
        status = session.status
        has_quit = session.dialogue.wants_to_quit and not status.opener_is_missing
        has_declined = has_quit and bool(status.lobby and status.lobby.is_starting and status.lobby.question)
        is_turned_away = isinstance(session.error, CheckFailed)
        for table, pending in self._pending.items():
            is_here = table == node.table_id
            if session.dialogue.wants_to_quit:
                pending.take_back()
            pending.close(has_left=has_quit or not is_here, is_given_up=is_here and (is_turned_away or has_declined))
        if not (self._save and status.playing):
            return
        put_away(self._save, node, is_finished=bool(session.record))
        if not (session.record or self._args.json):
            print(_("The game that you have just left is not finished."))
            for line in unfinished_business(session):
                print(line)
            command = self._resume_command(short_id(status.playing.history.chain.game))
            print(_("The game is saved. To resume it: {command}").format(command=command))
            print(_('Or start p2pgame, and choose "Resume the game" in the menu.'))

    def _keep_record(self, node: Node) -> Path:
        assert self._save  # A game that is over has started.
        return keep_record(self.home, self._save, node)

    def _new_save(self, identity: Identity, genesis: Genesis) -> Save:
        self._save = self.home.new_save(identity, genesis.raw)
        self._remember_port()
        while self._pending:
            self._pending.popitem()[1].remove()
        return self._save

    def _keep_seat(
        self, identity: Identity, table: bytes, names: Names, opener: bytes, address: Address, approval: Approval | None
    ) -> None:
        seat = PendingSeat(table, identity.seed, names, opener, address, self.rematch_of)
        if table not in self._pending:
            self._pending[table] = self.home.new_pending_seat(seat)
        self._pending[table].update(seat, approval)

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
        from p2pgame.ui.plain.view import PlainView

        return PlainView(session)

    def _resume_command(self, game: str) -> str:
        options = []
        if self._args.home:
            options += ["--home", self._args.home]
        for address in self.interfaces.chosen:
            options += ["--interface", address]
        return command_line("resume", game, *options)


async def _run(node: Node, mesh: Mesh, session: Session, view: View, beside: list[Work]) -> None:
    """Runs the view and the network until one of them ends, or the session does. Raises what ended it."""

    async def for_ever(work: Work) -> None:
        await work()
        await asyncio.Future()

    def say_goodbye() -> None:
        session.show = lambda _updates: None
        node.quit()

    await run_until_one_ends(
        view.run(), mesh.run(), session.finished.wait(), *map(for_ever, beside), before_stopping=say_goodbye
    )
    if session.error:
        raise session.error


def _open_save(seat: SavedGame) -> Save:
    """Only a finished game can be on offer in another window."""
    return take_save(seat.path) if seat.is_finished else Save(seat.path, writable=True)


def _autoplayer(typed: str) -> str:
    return load_autoplayer(typed) if is_bot_file(typed) else read_level(typed)


def _login_name() -> str:
    with suppress(OSError, KeyError, ImportError):
        return getpass.getuser().capitalize()
    return ""
