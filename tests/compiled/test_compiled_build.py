"""Installs the project with P2PGAME_COMPILE=1, as a user does, and shows that it is the same program.

This takes a few minutes, and needs a C compiler and the internet. So it runs only with P2PGAME_TEST_COMPILED=1.
"""

import json
import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(not os.environ.get("P2PGAME_TEST_COMPILED"), reason="set P2PGAME_TEST_COMPILED=1")

ROOT = Path(__file__).parents[2]
ENVIRONMENT = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}  # It names the checkout.

# These tests are run again in the compiled build. None of them patches the engine, which has no effect there.
SHARED_TESTS = (
    "tests/engine/test_golden.py::test_every_case_plays_as_it_always_has",
    "tests/engine/test_playout.py",
    "tests/bots/test_files.py",
    "tests/games/test_own_bot.py",
    "tests/games/test_released_formats.py",
    "tests/games/test_whole_games.py",
)


def run(*command, folder, **variables):
    environment = ENVIRONMENT | variables
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, encoding="utf-8")


def output(*command, folder, **variables):
    outcome = run(*command, folder=folder, **variables)
    assert outcome.returncode == 0, outcome.stdout + outcome.stderr
    return outcome.stdout


@pytest.fixture(scope="module")
def elsewhere(tmp_path_factory):
    """A folder with the tests and without the package, so that Python finds the one that is installed."""
    folder = tmp_path_factory.mktemp("elsewhere")
    for name in ("examples", "scripts", "tests"):
        shutil.copytree(ROOT / name, folder / name)
    shutil.copy(ROOT / "pyproject.toml", folder)
    return folder


@pytest.fixture(scope="module")
def compiled(tmp_path_factory, elsewhere):
    """The Python of a new environment that holds the compiled build."""
    folder = tmp_path_factory.mktemp("compiled")
    venv.create(folder, with_pip=True)
    python = folder / ("Scripts" if os.name == "nt" else "bin") / "python"
    output(python, "-m", "pip", "install", ROOT, "pytest", folder=elsewhere, P2PGAME_COMPILE="1")
    return python


def test_it_is_compiled_and_needs_no_mypy_to_run(compiled, elsewhere):
    for module in ("engine.turns", "bots.steady", "simulator.table"):
        file = output(compiled, "-c", f"import p2pgame.{module} as m; print(m.__file__)", folder=elsewhere)
        assert Path(file.strip()).suffix in (".so", ".pyd")
    assert "mypy" not in output(compiled, "-m", "pip", "list", folder=elsewhere)


def test_both_builds_give_the_same_states_moves_and_events(compiled, elsewhere):
    expected = output(sys.executable, "-m", "tests.compiled.fingerprint", folder=ROOT)
    assert len(expected.splitlines()) == 15
    assert output(compiled, "-m", "tests.compiled.fingerprint", folder=elsewhere) == expected


@pytest.mark.parametrize("rules", ["classic", "millionaer", "electrowind"])
def test_both_builds_simulate_the_same_games(compiled, elsewhere, rules):
    def simulate(python, folder, jobs):
        players = "--players=expert,steady,buyer,random"
        arguments = ("simulate", f"--rules={rules}", players, "--games=30", "--seed=1", f"--jobs={jobs}", "--json")
        result = json.loads(output(python, "-m", "p2pgame", *arguments, folder=folder))
        return {key: value for key, value in result.items() if "seconds" not in key}

    assert simulate(compiled, elsewhere, jobs=2) == simulate(sys.executable, ROOT, jobs=1)


@pytest.mark.parametrize("tests", SHARED_TESTS)
def test_the_compiled_build_passes(compiled, elsewhere, tests):
    assert " passed" in output(compiled, "-m", "pytest", "--quiet", tests, folder=elsewhere)


@pytest.mark.skipif(os.name == "nt", reason="CC does not choose the compiler on Windows")
def test_without_a_compiler_only_the_default_build_works(compiled, tmp_path):
    build = (compiled, "-m", "pip", "wheel", "--no-deps", ROOT)
    failed = run(*build, folder=tmp_path, CC="no-such-compiler", P2PGAME_COMPILE="1")
    assert failed.returncode and "P2PGAME_COMPILE=1 needs a C compiler" in failed.stdout + failed.stderr
    output(*build, folder=tmp_path, CC="no-such-compiler", P2PGAME_COMPILE="")
    [wheel] = tmp_path.glob("*.whl")
    assert wheel.name.endswith("-py3-none-any.whl")
