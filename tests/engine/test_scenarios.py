from pathlib import Path

import pytest

from p2pgame.cli import main

FILES = sorted(Path(__file__).parent.parent.glob("scenarios/*.txt"))


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_every_case_passes(path, capsys):
    main(["scenario", str(path)])
    cases = path.read_text(encoding="utf-8").count("\ncase ")
    assert capsys.readouterr().out == f"{cases} passed, 0 failed\n"
