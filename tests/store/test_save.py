import sqlite3
import sys
from contextlib import closing

import pytest

from p2pgame.store.errors import StoreError, Trouble
from p2pgame.store.home import Home, Preferences
from p2pgame.store.save import FORMAT, MAX_VALUE, Save

ROUNDS = [(b"first", b"round"), (b"second",), (b"third",)]


@pytest.fixture
def save(tmp_path):
    with closing(Save.create(tmp_path / "game-seat.db", seed=b"secret")) as save:
        for number, messages in enumerate(ROUNDS):
            save.append(number, messages)
        save.commit()
        yield save


def trouble_reading(path):
    with pytest.raises(StoreError) as caught, closing(Save(path, writable=True)) as save:
        list(save.rounds())
    return caught.value.trouble


def test_a_new_save_has_its_name_only_once_it_is_whole(tmp_path, monkeypatch):
    path, commit, seen = tmp_path / "game-seat.db", Save.commit, []
    monkeypatch.setattr(Save, "commit", lambda save: (seen.append(path.exists()), commit(save)))
    with closing(Save.create(path, seed=b"secret")) as save:
        assert save.need("seed") == b"secret" and seen and not seen[0]
    assert not list(tmp_path.glob(".*"))
    with pytest.raises(FileExistsError):
        Save.create(path, seed=b"another")


def test_a_save_has_one_writer_at_a_time(save):
    assert trouble_reading(save.path) is Trouble.IN_USE
    save.close()
    with closing(Save(save.path, writable=True)) as again:
        assert list(again.rounds()) == ROUNDS


@pytest.mark.skipif(sys.platform == "win32", reason="needs flock")
def test_a_save_and_release_0_2_1_keep_each_other_out(save):
    """That release holds an flock on the lock file. It must stay the same file, also after it has been released."""
    import fcntl

    with save.path.with_suffix(".lock").open("r+b") as old_release:
        with pytest.raises(BlockingIOError):
            fcntl.flock(old_release, fcntl.LOCK_EX | fcntl.LOCK_NB)
        save.close()
        fcntl.flock(old_release, fcntl.LOCK_EX | fcntl.LOCK_NB)
        assert trouble_reading(save.path) is Trouble.IN_USE


def test_only_what_is_committed_is_kept(save):
    save.append(3, [b"half a step"])
    save.put_alone("finished", b"")
    save.close()
    with closing(Save(save.path, writable=False)) as again:
        assert (list(again.rounds()), again.get("finished")) == (ROUNDS, b"")


def test_a_reader_sees_one_moment_while_the_game_changes_line(save):
    with closing(Save(save.path, writable=False)) as reader:
        assert reader.need("seed") == b"secret"
        save.abandon(1)
        save.append(1, [b"other"])
        save.commit()
        assert list(reader.rounds()) == ROUNDS
    assert list(save.rounds()) == [ROUNDS[0], (b"other",)]
    assert b"third" in save.path.with_suffix(".db-wal").read_bytes()


def test_reading_a_save_that_is_put_away_writes_nothing(save):
    save.close()
    files = set(save.path.parent.iterdir())
    with closing(Save(save.path, writable=False)) as reader:
        assert list(reader.rounds()) == ROUNDS and set(save.path.parent.iterdir()) == files


def test_a_changed_byte_is_noticed(save):
    save.close()
    save.path.write_bytes(save.path.read_bytes().replace(b"second", b"secant"))
    assert trouble_reading(save.path) is Trouble.DAMAGED


@pytest.mark.parametrize(
    ("statement", "trouble"),
    [("DELETE FROM rounds WHERE number = 1", Trouble.DAMAGED), (f"PRAGMA user_version = {FORMAT + 1}", Trouble.NEWER)],
)
def test_a_refused_save_is_left_unlocked(save, statement, trouble):
    save.close()
    with closing(sqlite3.connect(save.path, isolation_level=None)) as db:
        db.execute(statement)
    assert [trouble_reading(save.path) for _ in range(2)] == [trouble] * 2


def test_a_huge_value_is_not_read(save):
    save.close()
    with closing(sqlite3.connect(save.path, isolation_level=None)) as db:
        db.execute("UPDATE facts SET data = zeroblob(?)", [MAX_VALUE + 1])
    with closing(Save(save.path, writable=False)) as reader, pytest.raises(StoreError, match=r"DAMAGED .*too big"):
        reader.get("seed")


@pytest.mark.parametrize(
    ("content", "name"),
    [('\ufeff{"name": "Åse"}\r\n'.encode(), "Åse"), (b"\xff{", None), (b'{"name": 5}', None), (b"[" * 10**5, None)],
    ids=["from Notepad", "garbage", "a wrong type", "nested"],
)
def test_preferences_as_people_save_them(tmp_path, content, name):
    (tmp_path / "preferences.json").write_bytes(content)
    home = Home(str(tmp_path))
    home.prefer(auto_claim=True)
    assert home.preferences() == Preferences(name=name, auto_claim=True)
