"""This machine's IPv4 addresses, and listening on them."""

import socket
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from ipaddress import IPv4Address, IPv4Interface

import ifaddr

DEFAULT_PORT = 27182
LOOPBACK = "127.0.0.1"


def local_interfaces() -> list[IPv4Interface]:
    ips = (ip for adapter in ifaddr.get_adapters() for ip in adapter.ips if ip.is_IPv4)
    return sorted({IPv4Interface(f"{ip.ip}/{ip.network_prefix}") for ip in ips})


class Interfaces:
    """The addresses that a node may use: those that the player chose, or else all."""

    def __init__(self, chosen: Sequence[str] = ()) -> None:
        self.chosen = list(dict.fromkeys(chosen))

    def addresses(self) -> list[str]:
        return self.chosen or [str(interface.ip) for interface in local_interfaces()]

    def reachable_at(self) -> list[str]:
        """The addresses to tell others, those of a home network first."""
        outward = [address for address in self.addresses() if self.chosen or not IPv4Address(address).is_loopback]
        return sorted(outward, key=lambda address: not address.startswith("192.168.")) or [LOOPBACK]

    def source_for(self, host: str) -> str | None:
        """The chosen address to dial from, so that nothing leaves by another."""
        if len(self.chosen) > 1:
            for interface in local_interfaces():
                if str(interface.ip) in self.chosen and IPv4Address(host) in interface.network:
                    return str(interface.ip)
        return self.chosen[0] if self.chosen else None

    def listen(self, port: int | None, usual: int = DEFAULT_PORT) -> list[socket.socket]:
        """With no port given, takes the usual one if it is free, and else any. Raises OSError."""
        if port is None:
            with suppress(OSError):
                return self.listen(usual)
        with ExitStack() as stack:
            sockets = []
            for address in self.chosen or ["0.0.0.0"]:
                sockets.append(stack.enter_context(socket.create_server((address, port or 0))))
                sockets[-1].setblocking(False)
                port = sockets[-1].getsockname()[1]
            stack.pop_all()
        return sockets
