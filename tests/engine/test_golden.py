"""Any change of play fails here. golden.py says why that matters, and how to add a case."""

import pytest

from p2pgame.engine import LATEST_REVISION, jail, rent, trades
from tests.engine.golden import cases, digest, stored


def changed_cases(revision):
    playable = cases(revision)
    for name, expected in stored()[f"revision {revision}"].items():
        assert name in playable, f"the case {name!r} is gone, so delete its lines in golden.json"
        if digest(playable[name]()) != expected:
            yield name


@pytest.mark.parametrize("revision", range(LATEST_REVISION + 1))
def test_every_case_plays_as_it_always_has(revision):
    assert list(changed_cases(revision)) == [], "play has changed: a corrected rule needs a new revision"


def test_every_case_has_a_digest():
    missing = cases(LATEST_REVISION).keys() - stored()[f"revision {LATEST_REVISION}"].keys()
    assert not missing, "run: python -m tests.engine.golden"


@pytest.mark.parametrize(
    ("module", "name", "value"),
    [(rent, "WHOLE_GROUP_FACTOR", 3), (jail, "MAX_MISSES", 2), (trades, "MAX_OFFERS_A_TURN", 2)],
)
def test_a_planted_change_is_caught(monkeypatch, module, name, value):
    monkeypatch.setattr(module, name, value)
    assert any(changed_cases(0))
