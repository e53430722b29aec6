"""Golden hashes: one digest of all the states of each scenario case, and of each seeded game.

Every round of a saved game signs the state's hash, so a change of play would make old games unreadable. golden.json
holds the digests for each revision of the rules. Those of revision 0 are the ones that release 0.1.0 computes.

To add the digests of new cases, or of a new revision, run:    python -m tests.engine.golden

That never changes a digest that is there. If you edit or remove a scenario case, delete its lines in golden.json first.
"""

import json
from functools import cache, partial
from hashlib import sha256
from pathlib import Path

import msgpack
import msgspec

from p2pgame.data import BUILT_IN, DEFAULT, load_rules
from p2pgame.engine import LATEST_REVISION
from p2pgame.errors import UserError
from p2pgame.scenario.runner import read_cases, run_line
from p2pgame.scenario.table import Table
from p2pgame.text.i18n import use_language
from tests.engine import seeded_games

FILE = Path(__file__).with_name("golden.json")
SCENARIOS = Path(__file__).parents[1] / "scenarios"


@cache
def rules_at(revision, name, *settings):
    return msgspec.structs.replace(load_rules(name or DEFAULT, settings), revision=revision)


def play_case(case, revision):
    """Yields the state after each line. A case that shows a corrected rule may fail under an earlier revision."""
    use_language("en")
    table = Table(lambda name, settings: rules_at(revision, name, *settings))
    for line in case.lines:
        try:
            run_line(table, line.text)
        except UserError:
            yield "failed"
        if "game" in vars(table):
            yield table.game.snapshot()


def cases(revision):
    """Maps each case's name to a function that plays it."""
    found = {}
    for path in sorted(SCENARIOS.glob("*.txt")):
        for case in read_cases(path.read_text(encoding="utf-8").splitlines()):
            name = f"{path.stem}: {case.title}"
            assert name not in found, f"two cases are called {name}"
            found[name] = partial(play_case, case, revision)
    for name in BUILT_IN:
        for seed in range(seeded_games.GAMES_PER_SET):
            found[f"seeded {name} {seed}"] = partial(seeded_games.play, rules_at(revision, name), seed)
    return found


def digest(steps):
    rolling = sha256()
    for step in steps:
        rolling.update(msgpack.packb(step))
    return rolling.hexdigest()[:16]


def stored():
    return json.loads(FILE.read_text(encoding="utf-8"))


def add_missing():
    golden = stored()
    digests = golden.setdefault(f"revision {LATEST_REVISION}", {})
    added = {name: digest(play()) for name, play in cases(LATEST_REVISION).items() if name not in digests}
    digests |= added
    FILE.write_text(json.dumps(golden, indent=1, sort_keys=True) + "\n", encoding="utf-8", newline="\n")
    print(f"Digests added: {len(added)}")


if __name__ == "__main__":
    add_missing()
