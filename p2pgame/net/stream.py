"""Length-prefixed frames over one TLS connection. An empty frame is a keep-alive."""

import ssl
from collections.abc import Callable
from time import monotonic

from p2pgame.net.tls_protocol import TlsProtocol
from p2pgame_protocol.wire import Malformed, u32


class Stream(TlsProtocol):
    """Frames are awaited one by one with `read` during the handshake, and pushed once `hand_over` is called."""

    def __init__(self, context: ssl.SSLContext, limit: int) -> None:
        super().__init__(context)
        self.heard_at = self.sent_at = monotonic()
        self._limit = limit
        self._buffer = bytearray()
        self._on_frames: Callable[[list[bytes]], None] | None = None
        self._on_lost: Callable[[], None] | None = None

    async def read(self) -> bytes:
        while (frame := self._next()) is None:
            await self.more_input()
        return frame

    def hand_over(self, limit: int, on_frames: Callable[[list[bytes]], None], on_lost: Callable[[], None]) -> None:
        """Ends the handshake. From now on, frames of up to `limit` bytes go to `on_frames` as they arrive."""
        self._limit, self._on_frames, self._on_lost = limit, on_frames, on_lost
        self.plaintext_received(b"")
        if self.closed.is_set():
            on_lost()

    def send(self, frame: bytes) -> None:
        self.sent_at = monotonic()
        self.write(u32(len(frame)) + frame)

    def connection_lost(self, exc: Exception | None) -> None:
        super().connection_lost(exc)
        if self._on_lost:
            self._on_lost()

    def plaintext_received(self, data: bytes) -> None:
        self._buffer += data
        if not self._on_frames:
            if len(self._buffer) > 4 * self._limit:
                self.abort()
            return
        frames = []
        try:
            while self._buffer and (frame := self._next()) is not None:
                if frame:
                    frames.append(frame)
        except Malformed:
            self.abort()
            return
        self.heard_at = monotonic()
        if frames:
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
