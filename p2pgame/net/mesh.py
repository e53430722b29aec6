"""A node's links. The mesh accepts connections, dials every known peer that is not linked, and notices dead links."""

import asyncio
import logging
import socket
import ssl
from collections import Counter
from collections.abc import Callable, Coroutine, Iterable
from functools import partial
from time import monotonic
from typing import Any, TypeVar

from msgspec.structs import replace

from p2pgame.net import connections
from p2pgame.net.connections import Connection
from p2pgame.net.discovery import Discovery
from p2pgame.net.interfaces import Interfaces
from p2pgame.node import TICK, Node
from p2pgame.node.address import Address
from p2pgame.node.frames import MAX_FRAME
from p2pgame.node.notices import LobbyChanged
from p2pgame_protocol.wire import pack

# These times are in seconds.
KEEP_ALIVE = 1.1  # An idle link gets an empty frame this often. In a game, status frames come sooner.
DEAD_AFTER = 3.3  # A link that is silent for this long is closed.
REDIAL = 1.0  # The pause before an address is dialed again.
CROSSED = 2.0  # Two links to one peer that are made within this time count as dialed at once.

# Together, these limits keep a node under the 256 open files that macOS allows.
MAX_HANDSHAKES = 32
MAX_DIALS = 64  # While this many dials are under way, adverts wait.
MAX_STRANGERS = 32  # A stranger is a linked key that the table has not admitted.

MAX_FAILURES_KEPT = 256
MAX_OTHER_VERSIONS = 16  # The player is told of this many machines with another version, once for each.

Item = TypeVar("Item")

logger = logging.getLogger(__name__)


class Mesh:
    """The node's Transport. Whatever the node raises, such as a full disk, ends `run`."""

    def __init__(
        self, node: Node, interfaces: Interfaces, sockets: list[socket.socket], context: ssl.SSLContext
    ) -> None:
        """With no sockets the node stays off the network."""
        self.port = 0
        if sockets:
            self.port = sockets[0].getsockname()[1]
        self.interfaces = interfaces
        self.discovery = Discovery(interfaces, self._discovered)
        self._node = node
        self._me = node.identity.key
        self._sockets = sockets
        self._context = context
        self._links: dict[bytes, Connection] = {}
        self._tasks: set[asyncio.Task[None]] = set()
        self._handshakes: dict[asyncio.Task[None], str] = {}
        self._dialing: set[tuple[bytes, Address]] = set()
        self._authenticating: set[bytes] = set()
        self._other_versions: set[str] = set()  # The hosts that the player has been told of.
        interfaces.refresh()
        self._shown_in_lobby = self.discovery.failure, self.addresses()
        self._is_woken = False
        self._loop = asyncio.get_running_loop()
        self._ended: asyncio.Future[None] = self._loop.create_future()
        self._failures: dict[tuple[str, str], str] = {}  # The latest, for each direction and address.
        node.transport = self

    @property
    def discovery_failure(self) -> str | None:
        return self.discovery.failure

    def addresses(self) -> list[str]:
        """Returns what others can give to `join`, the likeliest first."""
        if not self.port:
            return []
        return [str(Address(host, self.port)) for host in self.interfaces.reachable_at()]

    async def run(self) -> None:
        """Runs until it is cancelled."""
        for sock in self._sockets:
            self._spawn(self._accept(sock))
        if self._sockets:
            self._spawn(self.discovery.run())
        self._timer = self._loop.call_soon(self._guard, self._keep_time)
        try:
            await self._ended
        finally:
            self._timer.cancel()
            await self._shut_down()

    def send(self, peer: bytes, frame: bytes) -> None:
        if connection := self._links.get(peer):
            connection.stream.send(frame)

    def disconnect(self, peer: bytes) -> None:
        if connection := self._links.get(peer):
            connection.stream.close()

    def wake(self) -> None:
        if not self._is_woken:
            self._is_woken = True
            self._loop.call_soon(self._guard, self._tick)

    def _guard(self, function: Callable[..., None], *arguments: object) -> None:
        """Calls into the node from a callback, where an exception would otherwise only be logged."""
        if not self._ended.done():
            try:
                function(*arguments)
            except Exception as error:
                self._ended.set_exception(error)

    def _tick(self) -> None:
        self._is_woken = False
        self._node.tick()

    def _keep_time(self) -> None:
        now = monotonic()
        for connection in list(self._links.values()):
            if now - connection.stream.heard_at > DEAD_AFTER:
                connection.stream.abort()
            elif now - connection.stream.sent_at > KEEP_ALIVE:
                connection.stream.send(b"")
        self._node.tick()
        self._dial_all()
        self._timer = self._loop.call_later(TICK, self._guard, self._keep_time)

    def _discovered(self) -> None:
        """The opener's lobby shows how others get in, so it changes with this machine's addresses."""
        before = self._shown_in_lobby
        self._shown_in_lobby = self.discovery.failure, self.addresses()
        status = self._node.status
        if self._shown_in_lobby != before and status.lobby and status.lobby.is_opener and not status.playing:
            self._guard(self._node.report, LobbyChanged())
        self._dial_all()

    def _dial_all(self) -> None:
        node = self._node
        if node.has_table():
            self.discovery.advertise(node.table_id, self._me, self.port)
        self.discovery.is_seeking = node.is_seeking()
        for key, addresses in node.addresses().items():
            if key not in self._links:
                self._dial_each(key, addresses)
        for advert in reversed(self.discovery.adverts.values()):
            if advert.key == self._me or advert.key in self._links:
                continue
            is_wanted = advert.table == node.table_id and (self.discovery.is_seeking or node.is_member(advert.key))
            if is_wanted and len(self._dialing) < MAX_DIALS:
                self._dial_each(advert.key, advert.addresses)

    def _dial_each(self, key: bytes, addresses: Iterable[Address]) -> None:
        for address in addresses:
            if key != self._me and (key, address) not in self._dialing:
                self._dialing.add((key, address))
                self._spawn(self._dial(key, address))

    async def _dial(self, key: bytes, address: Address) -> None:
        """Each address is tried by itself, so that one that swallows packets holds up no other."""
        try:
            greeted = await connections.dial(self.interfaces, [address], key)
            is_first = key not in self._links and key not in self._authenticating
            if is_first and greeted.greeting.table == self._node.table_id:
                self._authenticating.add(key)
                try:
                    self._adopt(await connections.authenticate(greeted, self._node.identity, self.port))
                finally:
                    self._authenticating.remove(key)
            else:
                greeted.stream.close()
        except (connections.OtherVersion, *connections.FAILURES) as error:
            self._failed("Dialing", str(address), address.host, error)
        await asyncio.sleep(REDIAL)
        self._dialing.remove((key, address))

    async def _accept(self, listener: socket.socket) -> None:
        while True:
            try:
                sock, host = await connections.next_connection(listener)
            except OSError:  # The dialer gave up, or there is no file descriptor to spare.
                await asyncio.sleep(TICK)
                continue
            task = self._spawn(self._handshake(sock, host))
            self._handshakes[task] = host
            task.add_done_callback(lambda done: self._handshakes.pop(done, None))
            await asyncio.sleep(0)  # The task must own the socket before it can be cancelled.
            if len(self._handshakes) > MAX_HANDSHAKES:
                crowded = _oldest_of_busiest(self._handshakes)
                del self._handshakes[crowded]
                crowded.cancel()

    async def _handshake(self, sock: socket.socket, host: str) -> None:
        info = pack(self._node.table_info())
        try:
            self._adopt(await connections.accept(sock, host, self._context, self._me, self._node.table_id, info))
        except (connections.OtherVersion, *connections.FAILURES) as error:
            self._failed("A handshake from", host, host, error)

    def _adopt(self, connection: Connection) -> None:
        """A newer link replaces an older one. But if both ends dialed at once, the lower key's link stays."""
        node, old = self._node, self._links.get(connection.key)
        has_crossed = old and old.dialer < connection.dialer and monotonic() - old.made_at < CROSSED
        has_moved = connection.table != node.table_id  # In a rematch, that can happen during a handshake.
        if has_crossed or has_moved or connection.key == self._me or self._ended.done():
            connection.stream.close()
            return
        if old:
            old.stream.close()
        logger.info("Linked to %s", connection.address)
        self._failures.pop(("Dialing", str(connection.address)), None)
        self._links[connection.key] = connection
        self._guard(node.connected, connection.key, connection.code, connection.address)
        connection.stream.hand_over(MAX_FRAME, partial(self._received, connection), partial(self._lost, connection))
        strangers = {key: link.address.host for key, link in self._links.items() if not node.is_member(key)}
        if len(strangers) > MAX_STRANGERS:
            crowded = self._links[_oldest_of_busiest(strangers)]
            crowded.stream.abort()
            self._lost(crowded)

    def _received(self, connection: Connection, frames: list[bytes]) -> None:
        if self._links.get(connection.key) is connection:
            self._guard(self._node.received, connection.key, frames)

    def _lost(self, connection: Connection) -> None:
        if self._links.get(connection.key) is connection:
            silence = monotonic() - connection.stream.heard_at
            logger.info("Lost the link to %s, %.1f s after it was last heard", connection.address, silence)
            del self._links[connection.key]
            self._guard(self._node.disconnected, connection.key)

    def _failed(self, what: str, where: str, host: str, error: Exception) -> None:
        """Logs a failure, unless it only repeats the last one there. The player is told of other versions."""
        why = f"{type(error).__name__} {error}"
        if self._failures.get((what, where)) != why:
            if len(self._failures) >= MAX_FAILURES_KEPT:
                self._failures.clear()
            self._failures[what, where] = why
            logger.info("%s %s failed: %s", what, where, why)
        if isinstance(error, connections.OtherVersion):
            self._tell_of_version(host, error)

    def _tell_of_version(self, host: str, error: connections.OtherVersion) -> None:
        if host not in self._other_versions and len(self._other_versions) < MAX_OTHER_VERSIONS:
            self._other_versions.add(host)
            self._guard(self._node.report, replace(error.mismatch, host=host))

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
        streams = [connection.stream for connection in self._links.values()]
        for stream in streams:
            stream.close()
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, *(stream.closed.wait() for stream in streams), return_exceptions=True)
        for sock in self._sockets:
            sock.close()


def _oldest_of_busiest(hosts: dict[Item, str]) -> Item:
    """Chooses what to drop when a limit is reached, so that a flood from one address harms only that address."""
    [(busiest, _)] = Counter(hosts.values()).most_common(1)
    return next(item for item, host in hosts.items() if host == busiest)
