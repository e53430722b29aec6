import pytest
from msgspec.structs import replace

from p2pgame_protocol.replica import NextRound
from tests.cluster import world as cluster
from tests.cluster.storm import shortcuts
from tests.cluster.world import World


@pytest.fixture(autouse=True)
def own_signatures_are_not_checked():
    with shortcuts():
        yield


@pytest.fixture
def world():
    return World()


@pytest.fixture
def claim_version(monkeypatch):
    """Makes a laptop name another version of the bots in its actions."""
    claims, act = {}, NextRound.act
    monkeypatch.setattr(NextRound, "act", lambda self, content, true: act(self, content, claims.get(self._me, true)))

    def claim(laptop, version):
        laptop.is_honest = False
        claims[laptop.key] = version

    return claim


@pytest.fixture
def revision(monkeypatch):
    """Makes the tables that are seated from now on play under an earlier revision of the rules."""
    latest = cluster.rules

    def use(number):
        monkeypatch.setattr(cluster, "rules", lambda *named: replace(latest(*named), revision=number))

    return use
