"""Real processes on real, and bad, networks. No machine here has a default route."""

import os
import subprocess
import sys
from subprocess import PIPE

import pytest

from tests.processes import ENVIRONMENT, P2PGAME, at_rest, play_rounds, play_to_end, until

QUICK = ("--rules", "classic", "--set", "turn-limit=3")
INCOMING_CALLS = "iifname eth0 tcp flags & (syn | ack) == syn"
MULTICAST = "udp dport 5353"


def run_on(machine, *arguments):
    command = [*machine.enter, *P2PGAME, *arguments]
    return subprocess.run(command, capture_output=True, text=True, env=ENVIRONMENT, stdin=subprocess.DEVNULL)


def test_three_machines_find_each_other_despite_a_useless_second_address(lan, players, verify):
    machines = lan.bridged(3)
    for machine in machines:  # the same on each, as with Docker
        machine.ip("link add docker0 type bridge", "addr add 10.17.0.1/16 dev docker0", "link set docker0 up")
    host = players.host("--open", "--seats", 3, *QUICK, on=machines[0])
    assert host.first("table")["addresses"] == [f"{machines[0].address}:27182"]
    table = [host, players.start("Ola", "join", on=machines[1]), players.start("Åse", "join", on=machines[2])]
    play_to_end(table)
    verify(table[2])


def test_a_nameless_join_takes_the_only_lobby_and_lists_several(lan, players):
    machine = lan.alone()
    players.host("--bots", 1, "--seats", 2, on=machine).expect("started")
    waiting = players.start("Ola", "join", on=machine)
    until(lambda: "Looking" in waiting.stderr)
    first = players.host("--open", on=machine)
    first.expect("lobby", players=[first.name, "Ola"])
    second = players.host(on=machine)
    until(lambda: second.name in run_on(machine, "tables").stdout)
    undecided = players.start("Per", "join", on=machine)
    assert undecided.wait() == 2 and first.name in undecided.stderr and second.name in undecided.stderr


def test_packet_loss_and_a_broken_link_that_heals(lan, players):
    machines = lan.bridged(2)
    host, ola = table = players.table(2, machines=machines, turns=3)
    machines[1].shun(machines[0])
    host.expect("waiting", **{"for": ["Ola"]})
    ola.expect("waiting", **{"for": [host.name]})
    for machine in machines:
        machine.drop("iifname eth0 numgen inc mod 25 == 24")
    play_to_end(table)


def test_a_split_table_comes_together_again(lan, players, verify):
    machines = lan.bridged(3)
    host, ola, ase = table = players.table(3, machines=machines, turns=9)
    machines[2].shun(*machines[:2])
    for machine in machines[:2]:
        machine.shun(machines[2])
    ase.expect("waiting", **{"for": lambda names: len(names) == 2})
    for player in (host, ola):
        player.expect("waiting", **{"for": ["Åse"]})
    for player in table:
        player.send("continue")
    for side in ([host, ola], [ase]):
        side[0].expect("event", kind="dropped")
        play_rounds(side, 6)
    for machine in machines:
        machine.drop()
    assert ase.expect("split", advised=True)["events_lost"] > 0
    host.expect("waiting", why=["reading"])
    ase.send("rejoin")
    ase.expect("rewound")
    play_to_end(table)
    verify(ase)


def test_two_that_refuse_calls_play_through_a_third(lan, players):
    machines = lan.bridged(3)
    for machine in machines[1:]:
        machine.drop(INCOMING_CALLS)
    table = players.table(3, machines=machines, turns=3)
    table[1].send("say hei")
    table[2].expect("chat", player="Ola", text="hei")
    play_to_end(table)
    assert not any(player.all("waiting") for player in table)


def test_a_machine_that_refuses_calls_resumes_and_changes_its_address(lan, players):
    machines = lan.bridged(2)
    host, ola = table = players.table(2, machines=machines, turns=6)
    machines[1].drop(INCOMING_CALLS)
    ola.kill()
    host.expect("waiting")
    table[1] = players.resume(ola, "--port", 4000, on=machines[1])
    host.expect("present")
    play_rounds(table, 5)
    for number, machine in enumerate(machines, 101):  # a new lease for both, while they play
        machine.take_address(number)
    play_to_end(table)


def test_with_no_multicast_an_address_is_enough_to_join_and_to_resume(lan, players):
    machines = lan.bridged(3)
    for machine in machines:
        machine.drop(MULTICAST)
    host = players.host("--open", "--seats", 3, *QUICK, on=machines[0])
    ola = players.start("Ola", "join", host.address, on=machines[1])
    ase = players.start("Åse", "join", machines[0].address, on=machines[2])
    at_rest([host, ola, ase])
    play_rounds([host, ola, ase], 5)
    host.kill()
    ola.kill()
    ola = players.resume(ola, on=machines[1])
    for player in (ola, ase):
        player.expect("waiting", **{"for": [host.name]})
        player.send("continue")
    play_to_end([ola, ase])


@pytest.mark.skipif(not os.path.exists("/dev/net/tun"), reason="needs tap devices")
def test_a_game_over_links_with_100_ms_of_delay(lan, players):
    machines = lan.delayed(3, 0.1)
    table = players.table(3, machines=machines, turns=1)
    play_to_end(table)
    assert not any(player.all("waiting") for player in table)


def test_an_address_works_while_another_program_has_the_discovery_port(lan, players, tmp_path):
    [machine] = lan.bridged(1)
    hold = "from socket import *; s = socket(type=SOCK_DGRAM); s.bind(('', 5353)); print(flush=True); open(0).read()"
    with subprocess.Popen([*machine.enter, sys.executable, "-c", hold], stdin=PIPE, stdout=PIPE) as holder:
        holder.stdout.readline()
        host = players.host("--open", "--seats", 2, on=machine)
        players.start("Ola", "join", host.address, on=machine).expect("started")
        assert "cannot be announced" in run_on(machine, "host", "--home", tmp_path).stdout


def test_the_doctor_tells_what_is_in_the_way(lan, players, tmp_path):
    here, there = lan.bridged(2)
    host = players.host(on=there)
    host.expect("lobby")

    def doctor(machine):
        outcome = run_on(machine, "doctor", "--home", tmp_path / "patient")
        problems = [line for line in outcome.stdout.splitlines() if line.startswith("PROBLEM")]
        assert outcome.returncode == bool(problems) and not outcome.stderr, outcome
        return "\n".join(problems) or outcome.stdout

    assert f"OK: {host.name}'s table" in doctor(here)
    there.drop(INCOMING_CALLS)
    assert f"{host.address}, and does not answer" in doctor(here)
    assert "sudo ufw allow 27182/tcp" in doctor(there)  # That is where the guest's doctor sends them.
    lonely = lan.alone()
    lonely.drop(MULTICAST)
    problems = doctor(lonely)
    assert "on no network" in problems and "does not hear its own multicast" in problems
