"""The network options and the event loop that several subcommands share."""

import asyncio
import logging
import socket
from argparse import Namespace
from ipaddress import IPv4Address

from p2pgame.errors import UserError
from p2pgame.net.interfaces import DEFAULT_PORT, LOOPBACK, Interfaces
from p2pgame.text.i18n import _, all_of


def new_runner() -> asyncio.Runner:
    """The same loop everywhere. The usual one on Windows stops reading a UDP socket after its first error."""
    logging.getLogger("asyncio").setLevel(logging.ERROR)  # it warns of each write to a link that has just broken
    return asyncio.Runner(loop_factory=asyncio.SelectorEventLoop)


def read_interfaces(args: Namespace) -> Interfaces:
    addresses = [address.strip().lower().replace("localhost", LOOPBACK) for address in args.interface]
    if "0.0.0.0" in addresses:  # how servers are told to use every address
        return Interfaces()
    for address in addresses:
        try:
            socket.create_server((str(IPv4Address(address)), 0)).close()
        except (ValueError, OSError):
            message = _("{address!r} is not an IPv4 address of this machine. It has {addresses}.")
            own = all_of(Interfaces().addresses())
            raise UserError(message.format(address=address, addresses=own)) from None
    return Interfaces(addresses)


def listen(interfaces: Interfaces, port: int | None, usual: int = DEFAULT_PORT) -> list[socket.socket]:
    try:
        return interfaces.listen(port, usual)
    except OSError as error:
        message = _("Cannot listen on port {port}: {why}. Choose another with --port.")
        raise UserError(message.format(port=port or usual, why=str(error.strerror).partition(" (while")[0])) from None
