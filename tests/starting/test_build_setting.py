"""What P2PGAME_COMPILE asks of a build. tests/compiled has the build itself."""

from pathlib import Path

import pytest
from hatchling.builders.wheel import WheelBuilder

ROOT = Path(__file__).parents[2]


def build_requirements():
    return WheelBuilder(str(ROOT)).config.dependencies


@pytest.mark.parametrize("value", [None, "", "0", "No"])
def test_the_default_build_needs_no_compiler(monkeypatch, value):
    monkeypatch.delenv("P2PGAME_COMPILE", raising=False)
    if value is not None:
        monkeypatch.setenv("P2PGAME_COMPILE", value)
    assert build_requirements() == []


@pytest.mark.parametrize("value", ["1", "1 ", "True"])
def test_the_compiled_build_asks_for_mypy(monkeypatch, value):
    monkeypatch.setenv("P2PGAME_COMPILE", value)
    assert any(name.startswith("mypy") for name in build_requirements())


def test_another_value_is_named(monkeypatch):
    monkeypatch.setenv("P2PGAME_COMPILE", "fast")
    with pytest.raises(SystemExit, match="must be 1 or 0, and it is 'fast'"):
        build_requirements()
