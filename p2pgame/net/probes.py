"""What a machine can find out about its network by connecting to itself."""

import asyncio
import os
from contextlib import suppress

from p2pgame.net.discovery import Discovery
from p2pgame.net.interfaces import Interfaces

TIMEOUT = 2.0  # Each probe may take this many seconds.


async def reaches_itself(interfaces: Interfaces, address: str, port: int) -> bool:
    """Says whether a TCP connection to one of this machine's own addresses gets through."""
    for route in interfaces.routes_to(address):
        with suppress(OSError):
            async with asyncio.timeout(TIMEOUT):
                _, writer = await asyncio.open_connection(route.target, port)
            writer.close()
            return True
    return False


async def hears_itself(address: str) -> bool:
    """Announces a made-up table on one address, and says whether the announcement is heard there."""
    heard, key = asyncio.Event(), os.urandom(32)
    discovery = Discovery(Interfaces([address]), heard.set)
    discovery.advertise(key[:16], key, 1)
    try:
        async with discovery.running(), asyncio.timeout(TIMEOUT):
            while not any(advert.key == key for advert in discovery.adverts.values()):
                await heard.wait()
                heard.clear()
    except TimeoutError:
        return False
    return True
