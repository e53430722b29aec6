"""This machine's IPv4 addresses, and listening on them."""

import re
import socket
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from ipaddress import IPv4Address, IPv4Interface
from typing import NamedTuple

import ifaddr

DEFAULT_PORT = 27182
LOOPBACK = "127.0.0.1"

_VIRTUAL = re.compile(
    r"^(docker|br-|lxcbr|lxdbr|virbr|vboxnet|vmnet|u?tun|wg|zt)|tailscale|virtual|vpn|wireguard", re.I
)


class Adapter(NamedTuple):
    interface: IPv4Interface
    name: str

    @property
    def address(self) -> str:
        return str(self.interface.ip)

    @property
    def is_virtual(self) -> bool:
        """A VPN's or a container's, to judge by its name. It is used all the same, but named last."""
        return bool(_VIRTUAL.search(self.name))


def local_adapters() -> list[Adapter]:
    """The likeliest to be on a home network first."""
    adapters = {
        Adapter(IPv4Interface(f"{ip.ip}/{ip.network_prefix}"), adapter.nice_name)
        for adapter in ifaddr.get_adapters()
        for ip in adapter.ips
        if ip.is_IPv4
    }
    return sorted(
        adapters, key=lambda each: (each.interface.is_loopback, each.interface.is_link_local, each.is_virtual, each)
    )


class Interfaces:
    """The addresses that a node may use: those that the player chose, or else all."""

    def __init__(self, chosen: Sequence[str] = ()) -> None:
        self.chosen = list(dict.fromkeys(chosen))

    def addresses(self) -> list[str]:
        return self.chosen or list(dict.fromkeys(adapter.address for adapter in local_adapters()))

    def outward(self) -> list[str]:
        """The addresses to announce."""
        outward = [address for address in self.addresses() if self.chosen or not IPv4Address(address).is_loopback]
        return outward or [LOOPBACK]

    def reachable_at(self) -> list[str]:
        """The addresses worth reading out. Windows gives each idle adapter a link-local one."""
        outward = self.outward()
        return [address for address in outward if not IPv4Address(address).is_link_local] or outward

    def source_for(self, host: str) -> str | None:
        """The chosen address to dial from, so that nothing leaves by another."""
        if len(self.chosen) > 1:
            for adapter in local_adapters():
                if adapter.address in self.chosen and IPv4Address(host) in adapter.interface.network:
                    return adapter.address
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
