from contextlib import closing
from typing import NamedTuple

import pytest

from p2pgame.cli import main
from tests.namespaces import Lan, can_make_namespaces
from tests.processes import Players


class Outcome(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def players(tmp_path):
    with closing(Players(tmp_path)) as players:
        yield players


@pytest.fixture
def lan():
    """Ask for it before `players`, so that the processes end before their network does."""
    if not can_make_namespaces():
        pytest.skip("network namespaces need root, iproute2 and nftables")
    with Lan() as lan:
        yield lan


@pytest.fixture
def command(capsys):
    """Runs a command that ends by itself, in this process, which saves the imports."""

    def run(*arguments):
        try:
            status = main(["--lang", "en", *map(str, arguments)])
        except SystemExit as stop:
            status = stop.code
        return Outcome(status, *capsys.readouterr())

    return run


@pytest.fixture
def verify(command):
    """Checks that a node's record is sound and has the head that it printed."""

    def check(player, status=0):
        end = player.first("over")
        outcome = command("verify", end["record"])
        assert outcome.status == status and end["head"] in outcome.out, outcome
        return outcome.out

    return check
