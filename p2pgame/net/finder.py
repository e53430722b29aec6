"""The tables on the LAN. A killed node stays advertised for long, so a table is listed only if it answers."""

import asyncio
import socket
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager, suppress

from msgspec import Struct
from msgspec.structs import replace

from p2pgame.names import MAX_NAME, clean, is_same_name, short_id
from p2pgame.net import connections
from p2pgame.net.discovery import Advert, Discovery
from p2pgame.net.interfaces import Interfaces
from p2pgame.node import Sighting
from p2pgame.node.address import Address, plain_host
from p2pgame.node.frames import ListedSeat, SeatUse, read_table_info
from p2pgame.node.notices import Mismatch
from p2pgame.record.setup import Setup, read_setup

MAX_FETCHES = 12  # This many tables are dialed at once.

# These times are in seconds.
REFRESH = 2.0  # How often each table is asked for its listing.
LISTEN = 1.3  # How long to listen for adverts. A node may hold a multicast answer back for a second.
SLOW_ANSWER = 1.5  # How much longer to wait for a table that has been heard of.


class Listing(Struct, frozen=True):
    """What a table says about itself to anyone who connects."""

    table: bytes
    key: bytes  # This is the key of the node that answered.
    address: Address
    title: str
    players: int
    free: int
    setup: Setup | None  # Only a lobby tells its rules.
    game: bytes | None = None  # A table has a game id once it has started.
    is_over: bool = False  # Its node is only offering the end to a player who has missed it.
    seats: tuple[ListedSeat, ...] = ()  # Those that could be asked for, at a game under way.
    first_keys: tuple[bytes, ...] = ()  # Those that had seats when it started.

    @property
    def sighting(self) -> Sighting:
        return Sighting(self.table, self.key, self.address, self.setup, self.game, self.first_keys)

    @property
    def code(self) -> str:
        """A short id that tells two tables with the same title apart."""
        return self.table.hex()[:6]

    @property
    def short_game(self) -> str | None:
        """The id that saves of its game have. A table's id is not enough, since a cheat can start two games there."""
        return short_id(self.game) if self.game else None

    def has_seat_of(self, name: str) -> bool:
        return any(seat.use is not SeatUse.BOT and is_same_name(seat.name, name) for seat in self.seats)


async def fetch_listing(interfaces: Interfaces, addresses: Iterable[Address], key: bytes | None = None) -> Listing:
    """Connects to a table, reads its listing and disconnects. Raises OtherVersion or one of connections.FAILURES."""
    greeted = await connections.dial(interfaces, addresses, key)
    greeted.stream.close()
    table_info = read_table_info(greeted.greeting.info)
    setup = None
    if table_info.setup:
        setup = read_setup(table_info.setup)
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
        table_info.is_over,
        tuple(replace(seat, name=clean(seat.name, MAX_NAME)) for seat in table_info.seats),
        table_info.first_keys if table_info.game else (),
    )


async def resolve(host: str, port: int) -> list[Address]:
    found = await asyncio.get_running_loop().getaddrinfo(host, port, type=socket.SOCK_STREAM)
    return [Address(plain_host(str(where[0])), port) for *_, where in found]


class Finder:
    """Keeps a list of the tables that are announced, by asking each of them again and again."""

    def __init__(self, interfaces: Interfaces) -> None:
        self.discovery = Discovery(interfaces, self._poll_new_adverts)
        self._changed = asyncio.Event()
        self._found: dict[Advert, Listing | Mismatch | None] = {}
        self._polls: dict[Advert, asyncio.Task[None]] = {}
        self._fetching = asyncio.Semaphore(MAX_FETCHES)

    def tables(self) -> list[Listing]:
        """Returns one listing for each table, lobbies first. An IPv4 address is preferred, being easier to type."""
        answers = [found for found in self._found.values() if isinstance(found, Listing)]
        listings: dict[bytes, Listing] = {}
        for listing in sorted(answers, key=lambda listing: ":" in listing.address.host):
            listings.setdefault(listing.table, listing)
        return sorted(listings.values(), key=lambda listing: (not listing.setup, listing.title, listing.table))

    def mismatches(self) -> list[Mismatch]:
        return list(dict.fromkeys(found for found in self._found.values() if isinstance(found, Mismatch)))

    def silent(self) -> list[Advert]:
        """Returns the adverts that have not answered. A firewall is in the way, or the node was killed."""
        return [advert for advert in self._polls if not self._found.get(advert)]

    async def look_around(self) -> None:
        """Waits for as long as a full list takes."""
        await asyncio.sleep(LISTEN)
        await self.first_answers(SLOW_ANSWER)

    async def first_answers(self, seconds: float) -> None:
        """Waits until every table that has been heard of has been dialed once, or until the time is up."""
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while self._polls.keys() - self._found.keys():
                    await self.change()

    async def change(self) -> None:
        self._changed.clear()
        await self._changed.wait()

    async def stop(self) -> None:
        for task in self._polls.values():
            task.cancel()
        await asyncio.gather(*self._polls.values(), return_exceptions=True)

    def _poll_new_adverts(self) -> None:
        for advert in self.discovery.adverts.values():
            if advert not in self._polls:
                self._polls[advert] = asyncio.create_task(self._poll(advert))
        self._changed.set()

    async def _poll(self, advert: Advert) -> None:
        while advert in self.discovery.adverts.values():
            found: Listing | Mismatch | None = None
            try:
                with suppress(*connections.FAILURES):
                    async with self._fetching:
                        found = await fetch_listing(self.discovery.interfaces, advert.addresses, advert.key)
            except connections.OtherVersion as error:
                found = error.mismatch
            if advert not in self._found or found != self._found[advert]:
                self._found[advert] = found
                self._changed.set()
            await asyncio.sleep(REFRESH)
        self._found.pop(advert, None)
        del self._polls[advert]
        self._changed.set()


@asynccontextmanager
async def finding_tables(interfaces: Interfaces) -> AsyncIterator[Finder]:
    finder = Finder(interfaces)
    try:
        async with finder.discovery.running():
            yield finder
    finally:
        await finder.stop()
