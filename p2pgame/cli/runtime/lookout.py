"""Keeping a lookout for another table, while a player waits at one that may be the wrong one."""

import asyncio
from collections.abc import Callable, Iterable

from p2pgame.cli.runtime.saves import is_over
from p2pgame.net import connections
from p2pgame.net.finder import Listing, fetch_listing, finding_tables
from p2pgame.net.interfaces import Interfaces
from p2pgame.node import TICK, Node
from p2pgame.node.address import Address

ASK_EVERY = 0.5  # seconds


async def find_table(
    interfaces: Interfaces,
    addresses: Iterable[Address],
    is_wanted: Callable[[Listing], bool],
    as_long_as: Callable[[], bool],
) -> Listing | None:
    """Waits for a table that is announced, or that answers at one of the addresses. Those need no multicast."""
    if not as_long_as():
        return None
    answers: dict[Address, Listing] = {}
    asking = [asyncio.create_task(_keep_asking(interfaces, address, answers)) for address in set(addresses)]
    try:
        async with finding_tables(interfaces) as finder:
            while as_long_as():
                for listing in [*finder.tables(), *answers.values()]:
                    if is_wanted(listing):
                        return listing
                await asyncio.sleep(TICK)
    finally:
        for task in asking:
            task.cancel()
    return None


async def _keep_asking(interfaces: Interfaces, address: Address, answers: dict[Address, Listing]) -> None:
    while True:
        try:
            answers[address] = await fetch_listing(interfaces, [address])
        except (connections.OtherVersion, *connections.FAILURES):
            answers.pop(address, None)
        await asyncio.sleep(ASK_EVERY)


async def watch_for_invitations(interfaces: Interfaces, node: Node) -> None:
    """Shows a node the other tables for as long as its game is over, since one may be a rematch with changes."""

    def show(listing: Listing) -> bool:
        node.see_table(listing.sighting)
        return False

    while True:
        addresses = [address for known in node.addresses().values() for address in known] if is_over(node) else []
        await find_table(interfaces, addresses, show, lambda: is_over(node))
        await asyncio.sleep(ASK_EVERY)
