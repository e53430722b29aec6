"""Making and accepting one connection: TCP, TLS, and the handshake in which each end proves its key."""

import asyncio
import os
import socket
import ssl
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from time import monotonic

from p2pgame import __version__, versions
from p2pgame.net import tls
from p2pgame.net.interfaces import Interfaces
from p2pgame.net.stream import Stream
from p2pgame.node.frames import MAX_FRAME, Address
from p2pgame.node.notices import Mismatch
from p2pgame_protocol import handshake
from p2pgame_protocol.keys import Identity
from p2pgame_protocol.wire import Malformed, pack

TIMEOUT = 4.0  # seconds for each half of a handshake
SHUTDOWN = 1.0  # seconds that a closing link may take
MAX_ANSWER = 1024  # bytes in a dialer's frame before it has proved a key

VERSION = handshake.Version(versions.HANDSHAKE, versions.BOTS, __version__)

FAILURES = (OSError, Malformed)  # timeouts and TLS errors are OSErrors


class OtherVersion(Exception):
    def __init__(self, theirs: handshake.Version) -> None:
        super().__init__(theirs)
        self.mismatch = Mismatch(VERSION, theirs)


@dataclass
class Greeted:
    """A connection that was accepted. The listener has proved its key, and the dialer has not yet."""

    stream: Stream
    key: bytes
    address: Address
    greeting: handshake.Greeting


@dataclass
class Connection:
    stream: Stream
    key: bytes
    address: Address  # where the other end listens
    code: str
    dialer: bytes
    made_at: float = field(default_factory=monotonic)


async def dial(interfaces: Interfaces, addresses: Iterable[Address], key: bytes | None = None) -> Greeted:
    """Dials every address at once, and keeps the first that answers, with this key if one is given."""
    attempts = [asyncio.create_task(_dial_one(interfaces, address, key)) for address in set(addresses)]
    winner: Greeted | None = None
    failure: Exception = ConnectionRefusedError()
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
            if not task.cancel() and not task.cancelled() and not task.exception() and task.result() is not winner:
                task.result().stream.abort()


async def authenticate(greeted: Greeted, identity: Identity, port: int) -> Connection:
    """The dialer's second half."""
    with _closing_on_error(greeted.stream) as stream:
        answer = handshake.answer(identity, greeted.key, greeted.greeting, os.urandom(32), port)
        stream.send(pack(answer))
        async with asyncio.timeout(TIMEOUT):
            code = handshake.check_code(greeted.key, greeted.greeting, answer, await stream.read())
        return Connection(stream, greeted.key, greeted.address, code, identity.key)


async def next_connection(listener: socket.socket) -> tuple[socket.socket, str]:
    """The loop's own `sock_accept` prints a traceback if it is cancelled just as someone connects."""
    loop, readable = asyncio.get_running_loop(), asyncio.Event()
    loop.add_reader(listener, readable.set)
    try:
        await readable.wait()
    finally:
        loop.remove_reader(listener)
    sock, (host, _) = listener.accept()
    return sock, host


async def accept(
    sock: socket.socket, host: str, context: ssl.SSLContext, me: bytes, table: bytes, table_info: bytes
) -> Connection:
    async with asyncio.timeout(TIMEOUT):
        _, stream = await asyncio.get_running_loop().connect_accepted_socket(
            lambda: Stream(MAX_ANSWER), sock, ssl=context, ssl_shutdown_timeout=SHUTDOWN
        )
        with _closing_on_error(stream):
            sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # asyncio does this only for the dialer
            nonce = os.urandom(32)
            greeting = handshake.greet(table, nonce, table_info)
            await _compare_versions(stream, pack(greeting))
            answer = handshake.read_answer(await stream.read())
            handshake.check_answer(me, greeting, answer)
            stream.send(nonce)
            code = handshake.check_code(me, greeting, answer, nonce)
            return Connection(stream, answer.key, Address(host, answer.port), code, answer.key)


async def _dial_one(interfaces: Interfaces, address: Address, wanted: bytes | None) -> Greeted:
    source = interfaces.source_for(address.host)
    async with asyncio.timeout(TIMEOUT):
        transport, stream = await asyncio.get_running_loop().create_connection(
            lambda: Stream(MAX_FRAME),
            address.host,
            address.port,
            local_addr=(source, 0) if source else None,
            ssl=tls.dialing_context(),
            ssl_shutdown_timeout=SHUTDOWN,
        )
        with _closing_on_error(stream):
            session = transport.get_extra_info("ssl_object")
            key = tls.key_in(session and session.getpeercert(binary_form=True))
            if wanted not in (None, key):
                raise Malformed("another node has this address now")
            await _compare_versions(stream)
            return Greeted(stream, key, address, handshake.read_greeting(await stream.read()))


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
