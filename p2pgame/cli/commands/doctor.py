"""`p2pgame doctor`: tries what a table needs, and says what to do about what fails."""

import asyncio
import platform
import shutil
import sys
from argparse import Namespace
from collections.abc import Iterator
from typing import NamedTuple

from p2pgame.cli.commands.tables import table_line
from p2pgame.cli.runtime.network import listen, new_runner, read_interfaces
from p2pgame.cli.runtime.storage import storage_errors
from p2pgame.errors import UserError
from p2pgame.net.adapters import Adapter, local_adapters
from p2pgame.net.finder import Finder, finding_tables
from p2pgame.net.interfaces import DEFAULT_PORT, LOOPBACK, Interfaces
from p2pgame.net.probes import hears_itself, reaches_itself
from p2pgame.store.home import Home
from p2pgame.text.i18n import N_, _, all_of
from p2pgame.text.invocation import IS_SINGLE_FILE, command_line
from p2pgame.text.wording.notices import tell_table

LOW_SPACE = 20 * 10**6  # This many bytes are enough for a long game and its record.

FIREWALL = {
    "win32": N_(
        "Set the network to Private under Settings, Network & internet. Then allow {program} under Windows "
        "Security, Firewall & network protection, Allow an app through firewall."
    ),
    "darwin": N_(
        "If the firewall is on, allow {program} under System Settings, Network, Firewall, Options. A terminal other "
        "than Apple's own must also be allowed under Privacy & Security, Local Network, and then be started again."
    ),
    "linux": N_(
        "Let in UDP port 5353 and TCP port {port}. With ufw: sudo ufw allow 5353/udp; sudo ufw allow {port}/tcp. "
        "With firewalld: sudo firewall-cmd --add-service=mdns --add-port={port}/tcp."
    ),
}


class Finding(NamedTuple):
    is_sound: bool | None  # None marks something that is worth knowing, but is no fault.
    text: str
    advice: str = ""


def run(args: Namespace) -> int:
    home, interfaces = Home(args.home), read_interfaces(args)
    marks = {True: _("OK"), None: _("Note"), False: _("PROBLEM")}
    print(_("Checking…"), flush=True)
    with new_runner() as runner:
        findings = [*_home(home), *_addresses(interfaces), *runner.run(_network(interfaces, args.port))]
    for is_sound, text, advice in findings:
        print(f"{marks[is_sound]}: {text}")
        if advice:
            print(f"    {advice}")
    return int(any(finding.is_sound is False for finding in findings))


async def _network(interfaces: Interfaces, port: int | None) -> list[Finding]:
    program = "p2pgame" if IS_SINGLE_FILE else "Python"
    firewall = _(FIREWALL.get(sys.platform, FIREWALL["linux"])).format(port=port or DEFAULT_PORT, program=program)
    async with finding_tables(interfaces) as finder:
        await finder.look_around()
        tables = list(_tables(finder, firewall))
    if failure := finder.discovery.failure:
        advice = _("Another program may have UDP port 5353 to itself. Close it, or let the others join by address.")
        multicast = Finding(False, _("Tables cannot be announced from here ({why}).").format(why=failure), advice)
    else:
        multicast = await _multicast(interfaces, firewall)
    return [await _port(interfaces, port, firewall), multicast, *tables]


def _home(home: Home) -> Iterator[Finding]:
    try:
        with storage_errors():
            home.prepare()
    except UserError as error:
        yield Finding(False, str(error), _("Choose another folder with --home."))
        return
    free = shutil.disk_usage(home.path).free
    if free < LOW_SPACE:
        message = _("The disk of {folder} has only {count} MB free.").format(folder=home.path, count=free // 10**6)
        yield Finding(False, message, _("Make room, or choose another folder with --home."))
    else:
        yield Finding(True, _("Games can be saved in {folder}.").format(folder=home.path))
    yield Finding(None, _("The log for bug reports is {path}").format(path=home.log_file))
    for save in home.saved_games():
        if not save.players:
            advice = _("{command} says why.").format(command=command_line("resume", save.game))
            yield Finding(None, _("The saved game {path} cannot be read.").format(path=save.path), advice)


def _addresses(interfaces: Interfaces) -> Iterator[Finding]:
    reachable = interfaces.reachable_at()
    adapters = interfaces.adapters
    if not interfaces.chosen:
        adapters = local_adapters()  # These include the ones that are not connected.
    for adapter in adapters:
        is_worth_naming = adapter.address in reachable or not adapter.is_ipv6  # Most adapters have several of IPv6.
        if is_worth_naming and not adapter.is_loopback:
            yield _address(adapter, is_likeliest=adapter.address in (reachable[0], *interfaces.chosen))
    if interfaces.chosen and all(adapter.is_loopback for adapter in adapters):
        yield Finding(None, _("With this --interface, only players on this machine can be reached."))
    elif reachable == [LOOPBACK]:
        advice = _("Connect to the same Wi-Fi or cable as the others. Playing against bots needs no network.")
        yield Finding(False, _("This machine is on no network."), advice)
    if "microsoft" in platform.release().lower():
        advice = _("Run p2pgame in Windows itself, set networkingMode=mirrored in .wslconfig, or join by address.")
        yield Finding(None, _("This is WSL, which usually has a network of its own."), advice)


def _address(adapter: Adapter, *, is_likeliest: bool) -> Finding:
    where = f"{adapter.address} ({adapter.name})"
    if not adapter.is_connected:
        return Finding(None, _("{address} is not connected.").format(address=where))
    if adapter.is_link_local:
        return Finding(None, _("{address} did not come from a router, and reaches few others.").format(address=where))
    if adapter.is_virtual:
        advice = _("If a VPN is on, switch it off, or let it allow the local network.")
        return Finding(None, _("{address} looks like a VPN's or a virtual machine's.").format(address=where), advice)
    if not is_likeliest:
        return Finding(None, _("This machine also has the address {address}.").format(address=where))
    return Finding(True, _("This machine has the address {address}.").format(address=where))


async def _port(interfaces: Interfaces, wanted: int | None, firewall: str) -> Finding:
    try:
        sockets = listen(interfaces, wanted)
    except UserError as error:
        return Finding(False, str(error))
    port = sockets[0].getsockname()[1]
    answers = await asyncio.gather(*(reaches_itself(interfaces, host, port) for host in interfaces.reachable_at()))
    for sock in sockets:
        sock.close()
    if not any(answers):
        return Finding(
            False, _("TCP port {port} accepts no connections, even from this machine.").format(port=port), firewall
        )
    if wanted is None and port != DEFAULT_PORT:
        message = _("Port {port} is taken, perhaps by an open table. A new table will use another.")
        return Finding(None, message.format(port=DEFAULT_PORT))
    return Finding(True, _("TCP port {port} accepts connections from this machine.").format(port=port))


async def _multicast(interfaces: Interfaces, firewall: str) -> Finding:
    addresses = interfaces.reachable_at()
    answers = await asyncio.gather(*map(hears_itself, addresses))
    if heard := [address for address, answer in zip(addresses, answers, strict=True) if answer]:
        return Finding(True, _("Multicast is sent and heard on {addresses}.").format(addresses=all_of(heard)))
    return Finding(False, _("This machine does not hear its own multicast, so tables are not found."), firewall)


def _tables(finder: Finder, firewall: str) -> Iterator[Finding]:
    for table in finder.tables():
        yield Finding(True, f"{table_line(table)} ({table.address})")
    for mismatch in finder.mismatches():
        yield Finding(False, tell_table(mismatch))
    answering = {table.table for table in finder.tables()}
    silent: dict[bytes, list[str]] = {}  # A table has an advert for each node, adapter and IP version.
    for advert in finder.silent():
        if advert.table not in answering:
            silent.setdefault(advert.table, []).extend(map(str, advert.addresses))
    for announced in silent.values():
        message = _("A table is announced at {addresses}, and does not answer.")
        advice = _("A firewall there may be in the way. Run {command} on that machine, or open the table on this one.")
        addresses = all_of(sorted(set(announced)))
        yield Finding(False, message.format(addresses=addresses), advice.format(command=command_line("doctor")))
    if not (answering or silent or finder.mismatches()):
        advice = _(
            "If one is open, check that both machines are on the same network. Guest Wi-Fi often keeps devices apart; "
            "a phone's hotspot does not. Where only multicast is stopped, join by the address on the opener's screen."
        )
        yield Finding(None, _("No table was found."), advice)
    yield Finding(None, _("Whether others can reach this machine cannot be seen from it. If they cannot:"), firewall)
