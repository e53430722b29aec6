"""Length-prefixed frames over one connection. An empty frame is a keep-alive."""

import asyncio
from collections.abc import Callable
from time import monotonic
from typing import cast

from p2pgame_protocol.wire import Malformed, u32

MAX_UNSENT = 4 * 1024 * 1024  # A peer that lets more bytes than this pile up is disconnected.


class Stream(asyncio.Protocol):
    """Frames are awaited one by one with `read` during the handshake, and pushed once `hand_over` is called."""

    transport: asyncio.Transport

    def __init__(self, limit: int) -> None:
        self.heard_at = self.sent_at = monotonic()
        self.closed = asyncio.Event()
        self._limit = limit
        self._buffer = bytearray()
        self._arrived = asyncio.Event()
        self._on_frames: Callable[[list[bytes]], None] | None = None
        self._on_lost: Callable[[], None] | None = None

    async def read(self) -> bytes:
        while (frame := self._next()) is None:
            if self.closed.is_set():
                raise ConnectionResetError
            self._arrived.clear()
            await self._arrived.wait()
        return frame

    def hand_over(self, limit: int, on_frames: Callable[[list[bytes]], None], on_lost: Callable[[], None]) -> None:
        """Ends the handshake. From now on, frames of up to `limit` bytes go to `on_frames` as they arrive."""
        self._limit, self._on_frames, self._on_lost = limit, on_frames, on_lost
        self.data_received(b"")
        if self.closed.is_set():
            on_lost()

    def send(self, frame: bytes) -> None:
        if not self.transport.is_closing():
            self.sent_at = monotonic()
            self.transport.write(u32(len(frame)) + frame)
            if self.transport.get_write_buffer_size() > MAX_UNSENT:
                self.abort()

    def close(self) -> None:
        """Closes once everything is sent. Frames that arrive meanwhile are ignored."""
        self._on_frames = lambda _: None
        if not self.transport.is_closing():
            self.transport.close()

    def abort(self) -> None:
        """Closes at once, and throws away whatever is unsent or unread."""
        self._on_frames = lambda _: None
        self._buffer.clear()
        if not self.closed.is_set():
            self.transport.abort()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.transport = cast(asyncio.Transport, transport)

    def connection_lost(self, exc: Exception | None) -> None:
        self.closed.set()
        self._arrived.set()
        if self._on_lost:
            self._on_lost()

    def data_received(self, data: bytes) -> None:
        self._buffer += data
        if not self._on_frames:
            self._arrived.set()
            if len(self._buffer) > 4 * self._limit:
                self.abort()
            return
        try:
            frames = list(iter(self._next, None))
        except Malformed:
            self.abort()
            return
        self.heard_at = monotonic()
        if frames := [frame for frame in frames if frame]:
            self._on_frames(frames)

    def _next(self) -> bytes | None:
        buffer = self._buffer
        if len(buffer) < 4:
            return None
        size = int.from_bytes(buffer[:4], "big")
        if size > self._limit:
            raise Malformed("a frame is too large")
        if len(buffer) < 4 + size:
            return None
        frame = bytes(buffer[4 : 4 + size])
        del buffer[: 4 + size]
        return frame
