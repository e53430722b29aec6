"""The tables on the LAN. A killed node stays advertised for long, so only one that answers a call is listed."""

import asyncio
import socket
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass

from p2pgame.names import MAX_NAME, clean
from p2pgame.net import connections
from p2pgame.net.discovery import Advert, Discovery
from p2pgame.net.interfaces import Interfaces
from p2pgame.node.frames import Address, read_table_info
from p2pgame.node.notices import Mismatch
from p2pgame.record.setup import Setup, read_setup

REFRESH = 2.0  # seconds between calls to each table
MAX_VISITS = 12  # at once
LISTEN = 1.3  # seconds; a node may hold a multicast answer for a second
SLOW_ANSWER = 1.5  # seconds more for a table that has been heard of


@dataclass(frozen=True)
class Listing:
    table: bytes
    key: bytes  # of the node that answered
    address: Address
    title: str
    players: int
    free: int
    setup: Setup | None  # a lobby's; a game under way does not tell
    game: bytes | None = None  # once it has started

    @property
    def code(self) -> str:
        """Tells apart two tables with one title."""
        return self.table.hex()[:6]


async def visit(interfaces: Interfaces, addresses: Iterable[Address], key: bytes | None = None) -> Listing:
    """Reads a table's poster and hangs up. Raises OtherVersion, or one of calls.FAILURES."""
    greeted = await connections.dial(interfaces, addresses, key)
    greeted.stream.close()
    table_info = read_table_info(greeted.greeting.info)
    setup = read_setup(table_info.setup) if table_info.setup else None
    title = clean(table_info.title, MAX_NAME)
    return Listing(
        greeted.greeting.table,
        greeted.key,
        greeted.address,
        title,
        table_info.players,
        table_info.free,
        setup,
        table_info.game,
    )


async def resolve(host: str, port: int) -> list[Address]:
    found = await asyncio.get_running_loop().getaddrinfo(host, port, family=socket.AF_INET, type=socket.SOCK_STREAM)
    return [Address(str(entry[4][0]), port) for entry in found]


class Finder:
    def __init__(self, interfaces: Interfaces) -> None:
        self.discovery = Discovery(interfaces, self._visit_new)
        self._changed = asyncio.Event()
        self._interfaces = interfaces
        self._found: dict[Advert, Listing | Mismatch | None] = {}
        self._visits: dict[Advert, asyncio.Task[None]] = {}
        self._visiting = asyncio.Semaphore(MAX_VISITS)

    def tables(self) -> list[Listing]:
        """One for each table, lobbies first."""
        listings = {found.table: found for found in self._found.values() if isinstance(found, Listing)}
        return sorted(listings.values(), key=lambda listing: (not listing.setup, listing.title, listing.table))

    def mismatches(self) -> list[Mismatch]:
        return list(dict.fromkeys(found for found in self._found.values() if isinstance(found, Mismatch)))

    def silent(self) -> list[Advert]:
        """Those that are announced, and have not answered: a firewall is in the way, or the node was killed."""
        return [advert for advert in self._visits if not self._found.get(advert)]

    async def look_around(self) -> None:
        """Waits for as long as a full list takes."""
        await asyncio.sleep(LISTEN)
        await self.first_answers(SLOW_ANSWER)

    async def first_answers(self, seconds: float) -> None:
        """Waits, for a while, until every table that has been heard of has been called once."""
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while self._visits.keys() - self._found.keys():
                    await self.change()

    async def change(self) -> None:
        self._changed.clear()
        await self._changed.wait()

    @asynccontextmanager
    async def running(self) -> AsyncIterator["Finder"]:
        browsing = asyncio.create_task(self.discovery.run())
        try:
            yield self
        finally:
            tasks = [browsing, *self._visits.values()]
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks)

    def _visit_new(self) -> None:
        for advert in self.discovery.adverts.values():
            if advert not in self._visits:
                self._visits[advert] = asyncio.create_task(self._keep_visiting(advert))
        self._changed.set()

    async def _keep_visiting(self, advert: Advert) -> None:
        while advert in self.discovery.adverts.values():
            found: Listing | Mismatch | None = None
            try:
                with suppress(*connections.FAILURES):
                    async with self._visiting:
                        found = await visit(self._interfaces, advert.addresses, advert.key)
            except connections.OtherVersion as error:
                found = error.mismatch
            if advert not in self._found or found != self._found[advert]:
                self._found[advert] = found
                self._changed.set()
            await asyncio.sleep(REFRESH)
        self._found.pop(advert, None)
        del self._visits[advert]
        self._changed.set()
