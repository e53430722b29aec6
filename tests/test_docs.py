"""The manual's commands run, and its links lead somewhere. Its other examples are tested beside the code they show."""

import re
import shlex
import subprocess
from contextlib import closing
from pathlib import Path

import pytest

from p2pgame.bots import LEVELS
from p2pgame.cli.arguments import parse_arguments
from p2pgame.data import BUILT_IN
from tests.processes import ENVIRONMENT, LOOPBACK, P2PGAME, PATIENCE, Players

ROOT = Path(__file__).parents[1]
PAGES = sorted(
    path.relative_to(ROOT).as_posix()
    for pattern in ("*.md", "docs/*.md", "protocol/**/*.md")
    for path in ROOT.glob(pattern)
)
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.DOTALL | re.MULTILINE)


def read(page):
    return (ROOT / page).read_text("utf-8")


def prose(page):
    return BLOCK.sub("", read(page))


def commands(page):
    """The words of each `p2pgame` line in the page's shell blocks."""
    blocks = [text.replace("\\\n", " ") for language, text in BLOCK.findall(read(page)) if language == "sh"]
    lines = [shlex.split(line, comments=True) for block in blocks for line in block.splitlines()]
    return [words[1:] for words in lines if words[:1] == ["p2pgame"]]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


def sit_down(players, words):
    """Runs a command that plays, until it is at its table. It is given a table to join, or a game to resume."""
    args = parse_arguments(words)
    if args.command == "resume":
        earlier = players.host("--bots", 1, "--seats", 2)
        earlier.first("started")
        earlier.kill()
        players.start(earlier.name, *words).first("started", resumed=True)
    elif args.command == "join":
        address = players.host("--open").address  # the table that the page names is not here
        players.start("Ola", *(word for word in words if word != args.table), address).first("lobby")
    else:
        players.host(*words[1:]).first("lobby")


def run_to_the_end(folder, words):
    output = None
    if ">" in words:
        *words, _, output = words
    command = parse_arguments(words).command
    extras = {
        None: [*LOOPBACK, "--home", "home"],
        "doctor": [*LOOPBACK, "--home", "home"],
        "tables": LOOPBACK[:2],
        "simulate": ["--games", "4"],
    }
    line = [*P2PGAME, *words, *extras.get(command, ())]
    done = subprocess.run(line, cwd=folder, env=ENVIRONMENT, input=b"", capture_output=True, timeout=PATIENCE)
    may_find_fault = command == "doctor"  # with the tables of other tests, which share loopback
    assert done.returncode in (0, may_find_fault) and done.stdout and b"Traceback" not in done.stderr, done
    if output:
        (folder / output).write_bytes(done.stdout)


@pytest.mark.parametrize("page", [page for page in PAGES if commands(page)])
def test_the_commands_of_a_page_run_in_their_order(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for words in commands(page):
        if words[:1] in (["host"], ["join"], ["resume"]):
            with closing(Players(tmp_path)) as players:
                sit_down(players, words)
        else:
            run_to_the_end(tmp_path, words)


def test_commands_in_the_running_text_are_understood():
    """They hold words such as FILE, and addresses that are not ours to call, so they are only read."""
    lines = {line for page in PAGES for line in re.findall(r"`p2pgame ([^`]+)`", prose(page))}
    for line in lines - {"record 1", "record 2"}:  # that is how a record begins
        assert parse_arguments(shlex.split(line)).command, line


def test_the_scripts_that_are_named_are_there():
    named = {script for page in PAGES for script in re.findall(r"\b(?:scripts|examples)/\w+\.py", read(page))}
    assert named and [script for script in named if not (ROOT / script).is_file()] == []


def test_relative_links_lead_somewhere():
    broken = []
    for page in PAGES:
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page)):
            target = (ROOT / page).parent / path if path else ROOT / page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append((page, path, anchor))
    assert broken == []


def test_the_help_names_every_bot_and_rule_set(capsys):
    """It spells them out, since importing them would make it slow."""
    with pytest.raises(SystemExit):
        parse_arguments(["host", "--help"])
    assert set(re.findall(r"\w+", capsys.readouterr().out)) >= {*LEVELS, *BUILT_IN}
