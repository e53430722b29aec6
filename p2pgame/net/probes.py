"""What a machine can find out about its network by calling itself."""

import asyncio
import os
from contextlib import suppress

from p2pgame.net.discovery import Discovery
from p2pgame.net.interfaces import Interfaces

PATIENCE = 2.0  # seconds


async def reaches_itself(address: str, port: int) -> bool:
    with suppress(OSError):
        async with asyncio.timeout(PATIENCE):
            _, writer = await asyncio.open_connection(address, port)
        writer.close()
        return True
    return False


async def hears_itself(address: str) -> bool:
    """Announces a table that is not there, on one address, and listens for it."""
    heard, key = asyncio.Event(), os.urandom(32)
    discovery = Discovery(Interfaces([address]), heard.set)
    discovery.advertise(key[:16], key, 1)
    running = asyncio.create_task(discovery.run())
    try:
        async with asyncio.timeout(PATIENCE):
            while not any(advert.key == key for advert in discovery.adverts.values()):
                await heard.wait()
                heard.clear()
    except TimeoutError:
        return False
    finally:
        running.cancel()
        await asyncio.wait([running])
    return True
