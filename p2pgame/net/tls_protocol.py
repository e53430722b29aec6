"""TLS over an asyncio connection. asyncio's own layer for this would take a tenth of a node's time."""

import asyncio
import ssl
from abc import ABC, abstractmethod
from contextlib import suppress
from typing import cast

MAX_UNSENT = 4 * 1024 * 1024  # A peer that lets more bytes than this pile up is disconnected.
READ_SIZE = 64 * 1024
SHUTDOWN = 1.0  # A link may take this many seconds to close.


class TlsProtocol(asyncio.BufferedProtocol, ABC):
    """Passes bytes between a TCP transport and an `ssl.SSLObject`. Await `shake_hands` before anything else."""

    transport: asyncio.Transport

    def __init__(self, context: ssl.SSLContext) -> None:
        self.closed = asyncio.Event()
        self._incoming = ssl.MemoryBIO()
        self._outgoing = ssl.MemoryBIO()
        is_listener = context.protocol == ssl.PROTOCOL_TLS_SERVER
        self.session = context.wrap_bio(self._incoming, self._outgoing, server_side=is_listener)
        self._received = memoryview(bytearray(READ_SIZE))
        self._arrived: asyncio.Event | None = None  # This is there while `more_input` waits.
        self._has_shaken_hands = False
        self._is_closing = False

    @abstractmethod
    def plaintext_received(self, data: bytes) -> None: ...

    async def shake_hands(self) -> None:
        while not self._has_shaken_hands:
            try:
                self.session.do_handshake()
                self._has_shaken_hands = True
            except ssl.SSLWantReadError:
                self.transport.write(self._outgoing.read())
                await self.more_input()
        self.transport.write(self._outgoing.read())
        self._decrypt()

    async def more_input(self) -> None:
        """Waits for bytes to arrive. Raises ConnectionResetError if none can."""
        if self.closed.is_set():
            raise ConnectionResetError
        self._arrived = asyncio.Event()
        await self._arrived.wait()

    def write(self, data: bytes) -> None:
        if not self._is_closing:
            self.session.write(data)
            self.transport.write(self._outgoing.read())

    def close(self) -> None:
        """Closes once everything is sent. What arrives meanwhile is ignored.

        The peer is left to hang up. A socket that is closed with input unread may destroy what it has just sent.
        """
        if not self._has_shaken_hands:
            self.abort()
        elif not self._is_closing:
            self._is_closing = True
            with suppress(ssl.SSLError):  # It wants to read the peer's answer, which is not needed.
                self.session.unwrap()
            self.transport.write(self._outgoing.read())
            asyncio.get_running_loop().call_later(SHUTDOWN, self.abort)

    def abort(self) -> None:
        """Closes at once, and throws away whatever is unsent or unread."""
        self._is_closing = True
        if not self.closed.is_set():
            self.transport.abort()

    # What the transport calls.

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.transport = cast(asyncio.Transport, transport)
        self.transport.set_write_buffer_limits(high=MAX_UNSENT)

    def pause_writing(self) -> None:
        self.abort()

    def connection_lost(self, exc: Exception | None) -> None:
        self._is_closing = True
        self.closed.set()
        if self._arrived:
            self._arrived.set()

    def eof_received(self) -> None:
        self.abort()

    def get_buffer(self, sizehint: int) -> memoryview:
        return self._received

    def buffer_updated(self, nbytes: int) -> None:
        if not self._is_closing:
            self._incoming.write(self._received[:nbytes])
            if self._arrived:
                self._arrived.set()
                self._arrived = None
            if self._has_shaken_hands:
                self._decrypt()

    def _decrypt(self) -> None:
        records, is_at_end = [], False
        try:
            while self._incoming.pending and not is_at_end:
                records.append(self.session.read(READ_SIZE))
                is_at_end = not records[-1]  # The peer has closed the link.
        except ssl.SSLWantReadError:
            pass  # The rest of a record has yet to come.
        except ssl.SSLError:
            is_at_end = True
            self._is_closing = True  # A session that has failed cannot write either.
        self.plaintext_received(b"".join(records))
        if is_at_end:
            self.abort()
