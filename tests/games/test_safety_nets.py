"""A save that new code would play differently is refused, and a crash leaves a log that is fit to send."""

import shutil
import sys
from pathlib import Path

import pytest

from p2pgame.store.home import Home
from tests.processes import play_rounds

SAMPLE = Path(__file__).parents[1] / "samples" / "format-1"


def changed(patch):
    """The program, with some of its code replaced."""
    return sys.executable, "-c", f"import sys; {patch}; from p2pgame.cli import main; sys.exit(main())"


@pytest.mark.parametrize(
    "patch",
    [
        "import p2pgame.engine.state as s; start = s.State.__init__; "
        "s.State.__init__ = lambda g, *a: (start(g, *a), setattr(g.players[0], 'cash', 7))[0]",
        "import p2pgame.engine.movement as m; m.LANDINGS.clear()",
        "import p2pgame.engine.movement as m; m.LANDINGS.update(dict.fromkeys(m.LANDINGS, m.LANDINGS['go-to-jail']))",
    ],
    ids=["other cash", "fewer draws", "other squares"],
)
def test_a_save_that_does_not_replay_is_refused_and_left_as_it_is(patch, tmp_path, players):
    home = shutil.copytree(SAMPLE, tmp_path / "home")
    [save] = home.glob("games/*.db")
    before = save.read_bytes()
    player = players.start("Kari", "resume", home=home, program=changed(patch))
    assert player.wait() == 2
    assert "does not replay to the state that its players signed" in player.stderr
    assert not player.objects
    assert save.read_bytes() == before


def test_a_crash_is_one_sentence_and_the_log_says_where_but_quotes_nothing(players):
    patch = "import p2pgame.node.notes as n; n.Notes.chat = lambda self, speaker, text, height: {}[text]"
    host = players.host("--bots", 1, "--seats", 2, program=changed(patch))
    host.first("prompt")
    host.send("say my secret")
    assert host.wait() == 70
    log = host.home / "p2pgame.log"
    assert host.stderr.count("\n") == 1 and "saved" in host.stderr and str(log) in host.stderr
    assert "KeyError" in log.read_text() and "playing.py" in log.read_text()
    assert "my secret" not in log.read_text()
    assert players.resume(host).first("started")["resumed"]


def test_the_log_has_links_failed_dials_and_refusals_and_no_key_name_or_chat(players):
    kari, ola = table = players.table(2)
    kari.send("say pancakes", "pancakes please")
    kari.expect("refused")
    play_rounds(table, 2)
    ola.kill()
    kari.expect("waiting")
    kari.send("quit")
    kari.wait()
    log = (kari.home / "p2pgame.log").read_text()
    assert all(words in log for words in ("Linked to 127.0.0.1", "Lost the link", "Dialing", "unreadable")), log
    [save] = ola.home.glob("games/*.db")
    assert not any(words in log for words in ("pancakes", "Ola", kari.name, save.stem[-8:], "\\x"))


def test_files_that_other_programs_leave_in_the_home_are_harmless(tmp_path):
    home = shutil.copytree(SAMPLE, tmp_path / "home")
    [save] = home.glob("games/*.db")
    save.with_name(f"._{save.name}").write_bytes(b"\0\5\26\7")
    (home / "preferences.json").write_text('{"x":' + "[" * 100_000)
    assert [game.path for game in Home(str(home)).saved_games()] == [save]
    assert Home(str(home)).preferences().name is None
