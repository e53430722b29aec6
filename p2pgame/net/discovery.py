"""Announcing a table and hearing of others, over zeroconf. Nothing that is heard here is trusted."""

import asyncio
import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from zeroconf import DNSQuestionType, Error, IPVersion, ServiceInfo, ServiceStateChange, Zeroconf
from zeroconf.asyncio import AsyncServiceBrowser, AsyncServiceInfo, AsyncZeroconf

from p2pgame.net.interfaces import Interfaces
from p2pgame.node.frames import Address

SERVICE = "_p2pgame._tcp.local."
MAX_ADVERTS = 256  # a newer one pushes out the oldest
MAX_ADDRESSES = 16  # in one advert
LOOK_EVERY = 3.0  # seconds between looks at this machine's addresses, and between questions while someone is sought

_FAILURES = (OSError, RuntimeError, Error)  # port 5353 is taken, or there is no network


@dataclass(frozen=True)
class Advert:
    table: bytes
    key: bytes
    addresses: tuple[Address, ...]


class Discovery:
    def __init__(self, interfaces: Interfaces, on_change: Callable[[], None]) -> None:
        """`on_change` is called when there is a new advert, and when discovery starts afresh or fails."""
        self.adverts: dict[str, Advert] = {}
        self.failure: str | None = None  # why this node cannot announce itself or hear announcements, if it cannot
        self.is_seeking = True
        self._interfaces = interfaces
        self._on_change = on_change
        self._own: asyncio.Future[tuple[bytes, bytes, int]] = asyncio.get_running_loop().create_future()
        self._lookups: dict[str, asyncio.Task[None]] = {}

    def advertise(self, table: bytes, key: bytes, port: int) -> None:
        if not self._own.done():
            self._own.set_result((table, key, port))

    async def run(self) -> None:
        """Runs until cancelled."""
        try:
            async with asyncio.TaskGroup() as group:
                group.create_task(self._keep_asking())
                await self._keep_listening()  # at once, so that a lobby knows of a failure when it is first shown
        finally:
            for lookup in self._lookups.values():
                lookup.cancel()

    async def _keep_listening(self) -> None:
        """Starts afresh whenever this machine's addresses change."""
        while True:
            addresses = self._interfaces.addresses()
            try:
                async with AsyncZeroconf(interfaces=addresses, ip_version=IPVersion.V4Only) as zeroconf:
                    self.failure = None
                    self._on_change()
                    await self._listen(zeroconf, addresses)
            except _FAILURES as error:
                self.failure = getattr(error, "strerror", None) or str(error) or type(error).__name__
                self._on_change()
                await asyncio.sleep(LOOK_EVERY)

    async def _listen(self, zeroconf: AsyncZeroconf, addresses: list[str]) -> None:
        announcing = asyncio.create_task(self._announce(zeroconf))
        try:
            # A multicast question gets a multicast answer, which also reaches a second node on this machine.
            async with self._browser(zeroconf, DNSQuestionType.QM):
                while self._interfaces.addresses() == addresses:
                    await asyncio.sleep(LOOK_EVERY)
        finally:
            announcing.cancel()
            if goodbye := zeroconf.zeroconf.generate_unregister_all_services():
                zeroconf.zeroconf.async_send(goodbye)  # once: closing would repeat it, and take a quarter of a second

    async def _keep_asking(self) -> None:
        """Asks from a port of its own. That is answered at once, while a multicast answer may be held for a second."""
        while True:
            if self.is_seeking:
                with suppress(*_FAILURES):
                    addresses = self._interfaces.addresses()
                    async with (
                        AsyncZeroconf(interfaces=addresses, unicast=True, ip_version=IPVersion.V4Only) as zeroconf,
                        self._browser(zeroconf, DNSQuestionType.QU),
                    ):
                        await asyncio.sleep(LOOK_EVERY)
                    continue
            await asyncio.sleep(LOOK_EVERY / 3)

    def _browser(self, zeroconf: AsyncZeroconf, question: DNSQuestionType) -> AsyncServiceBrowser:
        return AsyncServiceBrowser(zeroconf.zeroconf, SERVICE, [self._heard], question_type=question)

    def _heard(self, zeroconf: Zeroconf, name: str, state_change: ServiceStateChange, **_: object) -> None:
        if state_change is ServiceStateChange.Removed:
            self.adverts.pop(name, None)
        elif name not in self._lookups and len(self._lookups) < MAX_ADVERTS:
            self._lookups[name] = asyncio.create_task(self._look_up(zeroconf, name))
            self._lookups[name].add_done_callback(lambda _: self._lookups.pop(name))

    async def _announce(self, zeroconf: AsyncZeroconf) -> None:
        table, key, port = await asyncio.shield(self._own)
        name = os.urandom(8).hex()
        info = ServiceInfo(
            SERVICE,
            f"{name}.{SERVICE}",
            port=port,
            properties={"table": table.hex(), "key": key.hex()},
            server=f"{name}.local.",
            parsed_addresses=self._interfaces.outward()[:MAX_ADDRESSES],
        )
        await (await zeroconf.async_register_service(info, cooperating_responders=True))  # a random name needs no probe

    async def _look_up(self, zeroconf: Zeroconf, name: str) -> None:
        try:
            info = AsyncServiceInfo(SERVICE, name)
            await info.async_request(zeroconf, 3000, DNSQuestionType.QM)
            table, key = (bytes.fromhex(info.decoded_properties.get(field) or "") for field in ("table", "key"))
        except (ValueError, Error):
            return
        hosts = sorted(info.parsed_addresses(IPVersion.V4Only))[:MAX_ADDRESSES]
        if table and key and hosts and info.port:
            self.adverts[name] = Advert(table, key, tuple(Address(host, info.port) for host in hosts))
            if len(self.adverts) > MAX_ADVERTS:
                del self.adverts[next(iter(self.adverts))]
            self._on_change()
