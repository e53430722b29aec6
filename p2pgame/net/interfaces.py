"""Which of this machine's addresses a node listens on, dials from and shows to its player."""

import errno
import socket
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from ipaddress import ip_address, ip_interface
from math import inf
from time import monotonic
from typing import NamedTuple

from p2pgame.net.adapters import Adapter, default_address, local_adapters

DEFAULT_PORT = 27182
LOOPBACK = "127.0.0.1"
FRESH_FOR = 0.5  # seconds


class Route(NamedTuple):
    """One way to dial a host."""

    target: str  # The host, with a zone if it needs one.
    source: str | None = None  # None leaves the choice to the system.


class Interfaces:
    """The addresses that a node may use: those that the player chose, or else all that work."""

    def __init__(self, chosen: Sequence[str] = ()) -> None:
        self.chosen = list(dict.fromkeys(chosen))
        self.adapters: list[Adapter] = []
        self._read_at = -inf
        self.refresh()

    def refresh(self) -> None:
        """Reads this machine's addresses again, unless it has just done so. On Windows, that is slow."""
        if monotonic() < self._read_at + FRESH_FOR:
            return
        self._read_at = monotonic()
        found = local_adapters()
        if self.chosen:
            known = {adapter.address: adapter for adapter in found}
            self.adapters = [known.get(address) or Adapter(ip_interface(address)) for address in self.chosen]
        else:
            self.adapters = [adapter for adapter in found if _is_usable(adapter)]

    def addresses(self) -> list[str]:
        return list(dict.fromkeys(adapter.address for adapter in self.adapters))

    def reachable_at(self) -> list[str]:
        """Returns the addresses to read out to others, the likeliest first. With no network, that is only loopback."""
        if self.chosen:
            return self.chosen
        default = default_address()
        outward = [adapter for adapter in self.adapters if not adapter.is_loopback]
        outward.sort(key=lambda adapter: adapter.address != default)
        physical = [adapter for adapter in outward if not adapter.is_virtual]
        from_a_router = [adapter for adapter in physical if not adapter.is_link_local]
        # A virtual adapter can be the real way out, as it is inside a virtual machine.
        way_out = [adapter for adapter in outward if adapter.address == default]
        one_for_each_adapter: dict[str, str] = {}
        for adapter in from_a_router or way_out or physical:
            one_for_each_adapter.setdefault(adapter.name, adapter.address)
        return list(one_for_each_adapter.values()) or [LOOPBACK]

    def routes_to(self, host: str) -> list[Route]:
        """Returns the ways to dial a host. If the player chose addresses, nothing leaves by any other."""
        ip = ip_address(host)
        own = [adapter for adapter in self.adapters if adapter.interface.version == ip.version]
        if ip.version == 6 and ip.is_link_local:
            # Every adapter has the same link-local network, so the host may be behind any of them.
            return [Route(f"{host}%{adapter.index}") for adapter in own if adapter.is_link_local]
        if not self.chosen:
            return [Route(host)]
        on_its_network = [adapter for adapter in own if ip in adapter.interface.network]
        return [Route(host, adapter.address) for adapter in (on_its_network or own)[:1]]

    def listen(self, port: int | None, usual: int = DEFAULT_PORT) -> list[socket.socket]:
        """Opens sockets that share one port, or raises OSError. With no port given, the usual one is tried first."""
        if port is None:
            with suppress(OSError):
                return self.listen(usual)
        with ExitStack() as undo:
            sockets = []
            for adapter in self._listening_addresses():
                try:
                    sock = socket.create_server(adapter.socket_address(port or 0), family=adapter.family)
                except OSError as error:
                    if adapter.address == "::" and error.errno != errno.EADDRINUSE:
                        continue  # IPv6 is switched off on this machine.
                    raise
                sockets.append(undo.enter_context(sock))
                sock.setblocking(False)
                port = sock.getsockname()[1]
            undo.pop_all()
        return sockets

    def _listening_addresses(self) -> list[Adapter]:
        if self.chosen:
            return self.adapters
        return [Adapter(ip_interface("0.0.0.0")), Adapter(ip_interface("::"))]


def _is_usable(adapter: Adapter) -> bool:
    if not adapter.is_ipv6:
        return adapter.is_connected or adapter.is_loopback
    if adapter.is_loopback or (adapter.is_virtual and adapter.is_link_local):
        return False  # A machine may have dozens of these, and no other player is behind them.
    # A new IPv6 address cannot be bound until the system has checked that nobody else has it.
    return adapter.is_connected and adapter.can_bind()
