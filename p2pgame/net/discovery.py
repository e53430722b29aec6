"""Announcing a table and hearing of others, over zeroconf. Nothing that is heard here is trusted."""

import asyncio
import os
from collections.abc import Callable
from dataclasses import dataclass

from zeroconf import DNSQuestionType, Error, IPVersion, ServiceInfo, ServiceStateChange
from zeroconf.asyncio import AsyncServiceBrowser, AsyncServiceInfo, AsyncZeroconf

from p2pgame.net.interfaces import Interfaces
from p2pgame.node.frames import Address

SERVICE = "_p2pgame._tcp.local."
MAX_ADVERTS = 256  # a newer one pushes out the oldest
MAX_ADDRESSES = 16  # in one advert
LOOK_EVERY = 3.0  # seconds between looks at this machine's addresses, and between questions while someone is sought


@dataclass(frozen=True)
class Advert:
    table: bytes
    key: bytes
    addresses: tuple[Address, ...]


class Discovery:
    def __init__(self, interfaces: Interfaces, on_advert: Callable[[], None]) -> None:
        self.adverts: dict[str, Advert] = {}
        self.failure: str | None = None  # why there is no discovery, if there is none
        self.is_seeking = True
        self._interfaces = interfaces
        self._on_advert = on_advert
        self._own: tuple[bytes, bytes, int] | None = None
        self._announce = asyncio.Event()
        self._lookups: dict[str, asyncio.Task[None]] = {}

    def advertise(self, table: bytes, key: bytes, port: int) -> None:
        if not self._own:
            self._own = table, key, port
            self._announce.set()

    async def run(self) -> None:
        """Runs until cancelled, and starts afresh whenever this machine's addresses change."""
        while True:
            addresses = self._interfaces.addresses()
            try:
                async with AsyncZeroconf(interfaces=addresses, ip_version=IPVersion.V4Only) as zeroconf:
                    self.failure = None
                    await self._serve(zeroconf, addresses)
            except (OSError, RuntimeError, Error) as error:  # port 5353 is taken, or there is no network
                self.failure = str(error) or type(error).__name__
                self._on_advert()
                await asyncio.sleep(LOOK_EVERY)

    async def _serve(self, zeroconf: AsyncZeroconf, addresses: list[str]) -> None:
        def changed(name: str, state_change: ServiceStateChange, **_: object) -> None:
            if state_change is ServiceStateChange.Removed:
                self.adverts.pop(name, None)
            elif name not in self._lookups and len(self._lookups) < MAX_ADVERTS:
                self._lookups[name] = asyncio.create_task(self._look_up(zeroconf, name))
                self._lookups[name].add_done_callback(lambda _: self._lookups.pop(name))

        announcing = asyncio.create_task(self._register(zeroconf))
        try:
            while self._interfaces.addresses() == addresses:
                # A multicast question gets a multicast answer, which also reaches a second node on this machine.
                async with AsyncServiceBrowser(zeroconf.zeroconf, SERVICE, [changed], question_type=DNSQuestionType.QM):
                    await asyncio.sleep(LOOK_EVERY)
                    while not self.is_seeking and self._interfaces.addresses() == addresses:
                        await asyncio.sleep(LOOK_EVERY)
        finally:
            for task in (announcing, *self._lookups.values()):
                task.cancel()

    async def _register(self, zeroconf: AsyncZeroconf) -> None:
        await self._announce.wait()
        if self._own:
            table, key, port = self._own
            name = os.urandom(8).hex()
            info = ServiceInfo(
                SERVICE,
                f"{name}.{SERVICE}",
                port=port,
                properties={"table": table.hex(), "key": key.hex()},
                server=f"{name}.local.",
                parsed_addresses=self._interfaces.reachable_at(),
            )
            await zeroconf.async_register_service(info, cooperating_responders=True)  # a random name needs no probing

    async def _look_up(self, zeroconf: AsyncZeroconf, name: str) -> None:
        try:
            info = AsyncServiceInfo(SERVICE, name)
            await info.async_request(zeroconf.zeroconf, 3000, DNSQuestionType.QM)
            table, key = (bytes.fromhex(info.decoded_properties.get(field) or "") for field in ("table", "key"))
        except (ValueError, Error):
            return
        hosts = info.parsed_addresses(IPVersion.V4Only)[:MAX_ADDRESSES]
        if table and key and hosts and info.port:
            self.adverts[name] = Advert(table, key, tuple(Address(host, info.port) for host in hosts))
            if len(self.adverts) > MAX_ADVERTS:
                del self.adverts[next(iter(self.adverts))]
            self._on_advert()
