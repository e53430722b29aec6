"""Machines that are network namespaces, on switches that are namespaces too. Nothing here reaches a real network.

Each namespace lasts as long as a `cat` that reads from this process, so none outlives a test that is killed.
"""

import shutil
import subprocess
import sys
from contextlib import ExitStack
from functools import cache
from pathlib import Path

SUBNET = "10.77.0"
NO_LINK_LOCAL = "echo 1 >/proc/sys/net/ipv6/conf/default/addr_gen_mode"  # A test that wants IPv6 says so.


@cache
def can_make_namespaces():
    tools = all(map(shutil.which, ("unshare", "nsenter", "ip", "nft")))
    trial = "ip link add lan type bridge && ip link add port1 type veth peer eth0 && nft add table inet trial"
    return tools and subprocess.run(["unshare", "--net", "sh", "-c", trial], capture_output=True).returncode == 0


class Machine:
    def __init__(self, stack):
        command = ["unshare", "--net", "sh", "-c", f"ip link set lo up && {NO_LINK_LOCAL} && echo && exec cat"]
        self._holder = stack.enter_context(subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE))
        assert self._holder.stdout.readline()
        self.pid = self._holder.pid
        self.enter = ("nsenter", f"--net=/proc/{self.pid}/ns/net")
        self.address = None

    def ip(self, *commands):
        subprocess.run([*self.enter, "ip", "-batch", "-"], input="\n".join(commands), text=True, check=True)

    def take_address(self, number):
        """On eth0, in the place of any other. There is no default route."""
        self.address = f"{SUBNET}.{number}"
        self.ip("addr flush dev eth0", f"addr add {self.address}/24 dev eth0", "link set eth0 up")

    def take_only(self, *addresses):
        """Gives eth0 these addresses with their prefix lengths. IPv6 ones skip the check for duplicates."""
        additions = [f"addr add {address} dev eth0" + " nodad" * (":" in address) for address in addresses]
        self.ip("addr flush dev eth0", *additions, "link set eth0 up")
        self.address = addresses[0].partition("/")[0]

    def add_adapter(self, name, address, *, is_plugged_in=True):
        """Adds an adapter whose cable leads to no other machine."""
        self.ip(f"link add {name} type veth peer {name}end", f"addr add {address} dev {name}", f"link set {name} up")
        if is_plugged_in:
            self.ip(f"link set {name}end up")

    def connect(self, other, address, others_address):
        """Runs a cable from a new adapter, eth1, to the eth0 of a machine that was alone."""
        self.ip(
            f"link add eth1 type veth peer eth0 netns {other.pid}", f"addr add {address} dev eth1", "link set eth1 up"
        )
        other.take_only(others_address)

    def drop(self, *matches):
        """Drops the incoming packets that fit any of these nftables matches, and no others."""
        rules = "".join(f"{match} drop\n" for match in matches)
        script = f"flush ruleset\ntable inet test {{\nchain in {{\ntype filter hook input priority 0\n{rules}}}\n}}\n"
        subprocess.run([*self.enter, "nft", "-f", "-"], input=script, text=True, check=True)

    def shun(self, *others):
        self.drop(*(f"ip saddr {other.address}" for other in others))


class Lan(ExitStack):
    def alone(self):
        """A machine with only loopback."""
        return Machine(self)

    def bridged(self, count):
        switch, machines = Machine(self), [Machine(self) for _ in range(count)]
        switch.ip("link add lan type bridge mcast_snooping 0", "link set lan up")
        for number, machine in enumerate(machines, 1):
            switch.ip(
                f"link add port{number} type veth peer eth0 netns {machine.pid}", f"link set port{number} master lan up"
            )
            machine.take_address(number)
        return machines

    def delayed(self, count, seconds):
        """Machines on a hub that holds every packet. Not every kernel has netem."""
        switch, machines = Machine(self), [Machine(self) for _ in range(count)]
        command = [*switch.enter, sys.executable, Path(__file__).with_name("slow_hub.py"), str(count), str(seconds)]
        hub = self.enter_context(subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE))
        assert hub.stdout.readline()
        for number, machine in enumerate(machines, 1):
            switch.ip(f"link set port{number} netns {machine.pid} name eth0")
            machine.take_address(number)
        return machines
