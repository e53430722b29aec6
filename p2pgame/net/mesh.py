"""A table's links: it takes calls, dials everyone who is known and not linked, and notices a link that has died."""

import asyncio
import socket
import ssl
from collections import Counter
from collections.abc import Callable, Coroutine, Iterable
from contextlib import suppress
from time import monotonic
from typing import Any, TypeVar

from p2pgame.net import calls
from p2pgame.net.calls import Call
from p2pgame.net.discovery import Discovery
from p2pgame.net.interfaces import Interfaces
from p2pgame.node.frames import Address
from p2pgame.node.limits import MAX_FRAME
from p2pgame.node.lobby import Lobby
from p2pgame.node.notices import LobbyChanged, Mismatch
from p2pgame.node.table import TICK, Table
from p2pgame.node.visitor import Visitor
from p2pgame_protocol.wire import pack

KEEP_ALIVE = 1.1  # seconds; a game's statuses come a little more often, and make it needless
DEAD_AFTER = 3.3  # seconds of silence
REDIAL = 1.0  # seconds
CROSSED = 2.0  # seconds within which two links to one peer count as dialled at the same time
MAX_HANDSHAKES = 32
MAX_DIALS = 64  # at once, beyond which adverts wait; with the rest this stays under macOS's 256 open files
MAX_STRANGERS = 32  # links to keys that the table has not admitted

Item = TypeVar("Item")


class Mesh:
    """The table's Wire. Whatever the table raises, such as a full disk, ends `run`."""

    def __init__(
        self, table: Table, interfaces: Interfaces, sockets: list[socket.socket], context: ssl.SSLContext
    ) -> None:
        """With no sockets the table stays off the network."""
        self.port: int = sockets[0].getsockname()[1] if sockets else 0
        self.interfaces = interfaces
        self.discovery = Discovery(interfaces, self._discovered)
        self._table = table
        self._sockets = sockets
        self._context = context
        self._links: dict[bytes, Call] = {}
        self._tasks: set[asyncio.Task[None]] = set()
        self._handshakes: dict[asyncio.Task[None], str] = {}
        self._dialing: set[tuple[bytes, Address]] = set()
        self._introducing: set[bytes] = set()
        self._mismatch: Mismatch | None = None
        self._way_in = self.discovery.failure, interfaces.reachable_at()
        self._is_woken = False
        self._loop = asyncio.get_running_loop()
        self._ended: asyncio.Future[None] = self._loop.create_future()
        table.wire = self

    async def run(self) -> None:
        """Runs until it is cancelled."""
        for sock in self._sockets:
            self._spawn(self._accept(sock))
        if self._sockets:
            self._spawn(self.discovery.run())
        self._spawn(self._keep_time())
        try:
            await self._ended
        finally:
            await self._shut_down()

    def send(self, peer: bytes, frame: bytes) -> None:
        if call := self._links.get(peer):
            call.stream.send(frame)

    def cut(self, peer: bytes) -> None:
        if call := self._links.get(peer):
            call.stream.close()

    def wake(self) -> None:
        if not self._is_woken:
            self._is_woken = True
            self._loop.call_soon(self.guard, self._tick)

    def guard(self, function: Callable[..., None], *arguments: object) -> None:
        """Calls into the table from a callback, where an exception would otherwise only be logged."""
        if not self._ended.done():
            try:
                function(*arguments)
            except Exception as error:
                self._ended.set_exception(error)

    def _tick(self) -> None:
        self._is_woken = False
        self._table.tick()

    async def _keep_time(self) -> None:
        while True:
            now = monotonic()
            for call in list(self._links.values()):
                if now - call.stream.heard_at > DEAD_AFTER:
                    call.stream.abort()
                elif now - call.stream.sent_at > KEEP_ALIVE:
                    call.stream.send(b"")
            self._table.tick()
            self._dial_all()
            await asyncio.sleep(TICK)

    def _discovered(self) -> None:
        """The lobby shows how others get in, so it changes with this machine's addresses."""
        if isinstance(self._table.phase, Lobby):
            before, self._way_in = self._way_in, (self.discovery.failure, self.interfaces.reachable_at())
            if self._way_in != before:
                self._table.post.tell(LobbyChanged())
        self._dial_all()

    def _dial_all(self) -> None:
        post, phase = self._table.post, self._table.phase
        if not isinstance(phase, Visitor):
            self.discovery.advertise(post.table, post.me, self.port)
        self.discovery.is_seeking = phase.is_seeking()
        for key, addresses in phase.addresses().items():
            self._dial_each(key, addresses)
        for advert in reversed(self.discovery.adverts.values()):
            is_wanted = advert.table == post.table and (self.discovery.is_seeking or phase.is_member(advert.key))
            if is_wanted and len(self._dialing) < MAX_DIALS:
                self._dial_each(advert.key, advert.addresses)

    def _dial_each(self, key: bytes, addresses: Iterable[Address]) -> None:
        for address in addresses:
            if key != self._table.post.me and key not in self._links and (key, address) not in self._dialing:
                self._dialing.add((key, address))
                self._spawn(self._dial(key, address))

    async def _dial(self, key: bytes, address: Address) -> None:
        """Each address is tried by itself, so that one that swallows packets holds up no other."""
        post = self._table.post
        try:
            greeted = await calls.ring(self.interfaces, [address], key)
            is_first = key not in self._links and key not in self._introducing
            if is_first and greeted.greeting.table == post.table:
                self._introducing.add(key)
                try:
                    self._adopt(await calls.introduce(greeted, post.identity, self.port))
                finally:
                    self._introducing.remove(key)
            else:
                greeted.stream.close()
        except calls.OtherVersion as error:
            self._tell_mismatch(error.mismatch)
        except calls.FAILURES:
            pass
        await asyncio.sleep(REDIAL)
        self._dialing.remove((key, address))

    async def _accept(self, listener: socket.socket) -> None:
        while True:
            try:
                sock, host = await calls.next_caller(listener)
            except OSError:  # the caller gave up, or there is no file descriptor to spare
                await asyncio.sleep(TICK)
                continue
            task = self._spawn(self._pick_up(sock, host))
            self._handshakes[task] = host
            task.add_done_callback(lambda done: self._handshakes.pop(done, None))
            await asyncio.sleep(0)  # so that the task owns the socket before it can be cancelled
            if len(self._handshakes) > MAX_HANDSHAKES:
                crowded = _oldest_of_busiest(self._handshakes)
                del self._handshakes[crowded]
                crowded.cancel()

    async def _pick_up(self, sock: socket.socket, host: str) -> None:
        post = self._table.post
        try:
            with suppress(*calls.FAILURES):
                poster = pack(self._table.phase.poster())
                self._adopt(await calls.pick_up(sock, host, self._context, post.me, post.table, poster))
        except calls.OtherVersion as error:
            self._tell_mismatch(error.mismatch)

    def _adopt(self, call: Call) -> None:
        """A newer link replaces an older one, except that of two that crossed, the lower key's stays."""
        table, old = self._table, self._links.get(call.key)
        has_crossed = old and old.dialer < call.dialer and monotonic() - table.post.links[call.key].since < CROSSED
        if has_crossed or call.key == table.post.me or self._ended.done():
            call.stream.close()
            return
        if old:
            old.stream.close()
        self._links[call.key] = call
        self.guard(table.connected, call.key, call.code, call.address)
        call.stream.hand_over(MAX_FRAME, lambda frames: self._received(call, frames), lambda: self._lost(call))
        strangers = {key: link.address.host for key, link in self._links.items() if not table.phase.is_member(key)}
        if len(strangers) > MAX_STRANGERS:
            crowded = self._links[_oldest_of_busiest(strangers)]
            crowded.stream.abort()
            self._lost(crowded)

    def _received(self, call: Call, frames: list[bytes]) -> None:
        if self._links.get(call.key) is call:
            self.guard(self._table.received, call.key, frames)

    def _lost(self, call: Call) -> None:
        if self._links.get(call.key) is call:
            del self._links[call.key]
            self.guard(self._table.disconnected, call.key)

    def _tell_mismatch(self, mismatch: Mismatch) -> None:
        if not self._mismatch:
            self._mismatch = mismatch
            self._table.post.tell(mismatch)

    def _spawn(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._reap)
        return task

    def _reap(self, task: asyncio.Task[None]) -> None:
        self._tasks.discard(task)
        if not task.cancelled() and (error := task.exception()) and not self._ended.done():
            self._ended.set_exception(error)

    async def _shut_down(self) -> None:
        streams = [call.stream for call in self._links.values()]
        for stream in streams:
            stream.close()
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, *(stream.closed.wait() for stream in streams), return_exceptions=True)
        for sock in self._sockets:
            sock.close()


def _oldest_of_busiest(hosts: dict[Item, str]) -> Item:
    """Whom to push out, so that a flood from one address costs only that address."""
    [(busiest, _)] = Counter(hosts.values()).most_common(1)
    return next(item for item, host in hosts.items() if host == busiest)
