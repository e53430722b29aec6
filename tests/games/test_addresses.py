"""Which addresses a table shows and announces, on machines with odd adapters, with only IPv6, or with no network."""

import json
import subprocess
import sys

import pytest

from tests.processes import ENVIRONMENT, P2PGAME, PATIENCE, at_rest, play_rounds, until

MULTICAST = "udp dport 5353"

# Asks for tables on one address, and prints all that were announced once the first has been heard.
LISTENER = """
import asyncio, sys
from p2pgame.net.finder import finding_tables
from p2pgame.net.interfaces import Interfaces

async def listen():
    async with finding_tables(Interfaces(sys.argv[1:])) as finder:
        while not finder.discovery.adverts:
            await finder.change()
        await asyncio.sleep(0.3)
        print(*{address.host for advert in finder.discovery.adverts.values() for address in advert.addresses})

asyncio.run(listen())
"""


def output_on(machine, *command):
    done = subprocess.run(
        [*machine.enter, *command], capture_output=True, text=True, env=ENVIRONMENT, input="", timeout=PATIENCE
    )
    assert not done.stderr, done
    return done.stdout


def test_the_lobby_and_the_doctor_pick_the_address_that_others_reach(lan, players, tmp_path):
    [machine] = lan.bridged(1)
    machine.add_adapter("enp1s0", "10.1.0.1/24", is_plugged_in=False)
    machine.add_adapter("podman0", "10.2.0.1/24")
    machine.add_adapter("lab", "10.3.0.1/24")  # Nothing in its name gives it away, but the router is elsewhere.
    machine.ip("route add default dev eth0", "addr add fd77::1/64 dev eth0 nodad")
    assert players.host(on=machine).first("table")["addresses"] == ["10.77.0.1:27182", "10.3.0.1:27182"]
    lines = output_on(machine, *P2PGAME, "doctor", "--home", tmp_path).splitlines()
    assert [line for line in lines if line.startswith("OK") and "(" in line and "table" not in line] == [
        "OK: This machine has the address 10.77.0.1 (eth0)."
    ]
    assert "Note: 10.1.0.1 (enp1s0) is not connected." in lines


def test_the_lobby_says_that_there_is_no_network_until_there_is_one(lan, tmp_path):
    machine = lan.alone()
    machine.add_adapter("eth0", "10.77.0.1/24", is_plugged_in=False)
    machine.add_adapter("docker0", "10.17.0.1/16")
    screen = tmp_path / "screen"
    command = [*machine.enter, *P2PGAME, "host", "--home", tmp_path]
    with (
        screen.open("w") as output,
        subprocess.Popen(command, stdin=subprocess.PIPE, stdout=output, env=ENVIRONMENT),
    ):
        until(lambda: "This table is on no network" in screen.read_text(), screen.read_text)
        machine.ip("link set eth0end up")
        until(lambda: "join 10.77.0.1:27182" in screen.read_text(), screen.read_text)
    assert "10.17.0.1" not in screen.read_text()


@pytest.mark.parametrize("prefix", ["fd77:", "fe80:"], ids=["from a router", "link-local"])
def test_with_only_ipv6_a_table_is_found_joined_by_address_and_resumed(lan, players, prefix):
    machines = lan.bridged(3)
    for number, machine in enumerate(machines, 1):
        machine.take_only(f"{prefix}:{number}/64")
    machines[2].drop(MULTICAST)
    host = players.host("--open", "--seats", 3, on=machines[0])
    assert host.address == f"[{prefix}:1]:27182"
    ola = players.start("Ola", "join", on=machines[1])
    ase = players.start("Åse", "join", host.address, on=machines[2])
    at_rest([host, ola, ase])
    play_rounds([host, ola, ase], 2)
    host.kill()
    ase.kill()
    machines[2].drop(MULTICAST, "tcp flags & (syn | ack) == syn")  # She has to dial an address from her save.
    ase = players.resume(ase, on=machines[2])
    ase.expect("waiting", **{"for": [host.name]})


def test_a_table_with_both_ip_versions_is_listed_once_by_either(lan, players):
    there, both, only_ipv6 = lan.bridged(3)
    there.take_only("10.77.0.1/24", "fd77::1/64", "fe80::1/64")
    both.take_only("10.77.0.2/24", "fd77::2/64", "fe80::2/64")
    only_ipv6.take_only("fd77::3/64")
    players.host(on=there).first("lobby")

    def listed(machine):
        return [json.loads(line)["address"] for line in output_on(machine, *P2PGAME, "tables", "--json").splitlines()]

    until(lambda: listed(both) == ["10.77.0.1:27182"])
    until(lambda: listed(only_ipv6) == ["[fd77::1]:27182"])


def test_each_network_hears_only_the_address_that_is_on_it(lan, players):
    there, first = lan.bridged(2)
    second = lan.alone()
    there.connect(second, "10.88.0.1/24", "10.88.0.2/24")
    players.host(on=there).first("lobby")
    assert output_on(first, sys.executable, "-c", LISTENER, first.address).split() == ["10.77.0.1"]
    assert output_on(second, sys.executable, "-c", LISTENER, second.address).split() == ["10.88.0.1"]
