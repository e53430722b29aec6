"""Making and accepting one connection: TCP, TLS, and the handshake in which each end proves its key."""

import asyncio
import errno
import os
import socket
import ssl
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from time import monotonic

from msgspec import Struct, field

from p2pgame import __version__, versions
from p2pgame.net.certificate import key_in
from p2pgame.net.interfaces import Interfaces, Route
from p2pgame.net.stream import SHUTDOWN, Stream
from p2pgame.node.address import Address, plain_host
from p2pgame.node.frames import MAX_FRAME
from p2pgame.node.notices import Mismatch
from p2pgame_protocol import handshake
from p2pgame_protocol.keys import Identity
from p2pgame_protocol.wire import Malformed, pack

TIMEOUT = 4.0  # Each half of a handshake may take this many seconds.
MAX_ANSWER = 1024  # A dialer's frames may have this many bytes until it has proved a key.

VERSION = handshake.Version(versions.HANDSHAKE, versions.BOTS, __version__)

FAILURES = (OSError, Malformed)  # Timeouts and TLS errors are OSErrors too.


class OtherVersion(Exception):
    """The other end runs a release that this one cannot play with."""

    def __init__(self, theirs: handshake.Version) -> None:
        super().__init__(theirs)
        self.mismatch = Mismatch(VERSION, theirs)


class Greeted(Struct):
    """A connection that was accepted. The listener has proved its key, and the dialer has not yet."""

    stream: Stream
    key: bytes
    address: Address
    greeting: handshake.Greeting


class Connection(Struct):
    """A connection on which both ends have proved their keys."""

    stream: Stream
    key: bytes
    address: Address  # This is where the other end listens.
    code: str  # Players compare these digits to see that nobody is in between.
    dialer: bytes  # This is the key of the end that dialed.
    table: bytes  # The listener greeted the dialer with this id.
    made_at: float = field(default_factory=monotonic)


async def dial(interfaces: Interfaces, addresses: Iterable[Address], key: bytes | None = None) -> Greeted:
    """Dials every address at once, and keeps the first that answers, with this key if one is given."""
    attempts = [
        asyncio.create_task(_dial_one(route, address, key))
        for address in set(addresses)
        for route in interfaces.routes_to(address.host)
    ]
    winner: Greeted | None = None
    failure: Exception = OSError(errno.ENETUNREACH, "none of the addresses in use leads there")
    try:
        for attempt in asyncio.as_completed(attempts):
            try:
                winner = await attempt
                return winner
            except FAILURES as error:
                failure = error
        raise failure
    finally:
        for task in attempts:
            task.cancel()
            has_succeeded = task.done() and not task.cancelled() and not task.exception()
            if has_succeeded and task.result() is not winner:
                task.result().stream.abort()


async def authenticate(greeted: Greeted, identity: Identity, port: int) -> Connection:
    """Finishes the handshake that `dial` began, by proving this node's key."""
    with _closing_on_error(greeted.stream) as stream:
        answer = handshake.answer(identity, greeted.key, greeted.greeting, os.urandom(32), port)
        stream.send(pack(answer))
        async with asyncio.timeout(TIMEOUT):
            code = handshake.check_code(greeted.key, greeted.greeting, answer, await stream.read())
        return Connection(stream, greeted.key, greeted.address, code, identity.key, greeted.greeting.table)


async def next_connection(listener: socket.socket) -> tuple[socket.socket, str]:
    """Waits for someone to connect, and returns the socket and their host.

    The loop's own `sock_accept` would print a traceback if it were cancelled just as someone connects.
    """
    loop, readable = asyncio.get_running_loop(), asyncio.Event()
    loop.add_reader(listener, readable.set)
    try:
        await readable.wait()
    finally:
        loop.remove_reader(listener)
    sock, (host, *_) = listener.accept()
    return sock, plain_host(host)


async def accept(
    sock: socket.socket, host: str, context: ssl.SSLContext, me: bytes, table: bytes, table_info: bytes
) -> Connection:
    """Does the listener's side of the handshake."""
    async with asyncio.timeout(TIMEOUT):
        _, stream = await asyncio.get_running_loop().connect_accepted_socket(
            lambda: Stream(MAX_ANSWER), sock, ssl=context, ssl_shutdown_timeout=SHUTDOWN
        )
        with _closing_on_error(stream):
            sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # asyncio does this only for the dialer.
            nonce = os.urandom(32)
            greeting = handshake.greet(table, nonce, table_info)
            await _compare_versions(stream, pack(greeting))
            answer = handshake.read_answer(await stream.read())
            handshake.check_answer(me, greeting, answer)
            stream.send(nonce)
            code = handshake.check_code(me, greeting, answer, nonce)
            return Connection(stream, answer.key, Address(host, answer.port), code, answer.key, table)


async def _dial_one(route: Route, address: Address, wanted: bytes | None) -> Greeted:
    async with asyncio.timeout(TIMEOUT):
        _, stream = await asyncio.get_running_loop().create_connection(
            lambda: Stream(MAX_FRAME),
            route.target,
            address.port,
            local_addr=(route.source, 0) if route.source else None,
            ssl=_dialing_context(),
            server_hostname="",
            ssl_shutdown_timeout=SHUTDOWN,
        )
        with _closing_on_error(stream):
            key = key_in(stream.transport.get_extra_info("ssl_object").getpeercert(binary_form=True) or b"")
            if wanted not in (None, key):
                raise Malformed("another node has this address now")
            await _compare_versions(stream)
            return Greeted(stream, key, address, handshake.read_greeting(await stream.read()))


@cache
def _dialing_context() -> ssl.SSLContext:
    """No authority vouches for a node. The dialer compares `key_in` with the key that it wants."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.minimum_version = ssl.TLSVersion.TLSv1_3
    context.check_hostname = False
    context.verify_mode = ssl.CERT_NONE
    return context


async def _compare_versions(stream: Stream, *then: bytes) -> None:
    for frame in (pack(VERSION), *then):
        stream.send(frame)
    theirs = handshake.read_version(await stream.read())
    if theirs.level != VERSION.level:
        raise OtherVersion(theirs)


@contextmanager
def _closing_on_error(stream: Stream) -> Iterator[Stream]:
    """Closes the stream if the block fails or is cancelled."""
    try:
        yield stream
    except BaseException:
        stream.close()
        raise
