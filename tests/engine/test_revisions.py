"""The rules can grow without changing the bytes or the hashes of a game that release 0.1.0 could play."""

from hashlib import sha256

import msgpack
import msgspec
import pytest
from msgspec.structs import replace

from p2pgame.data import BUILT_IN, load_rules, loading, with_settings
from p2pgame.engine import LATEST_REVISION, Switches, validation, views
from p2pgame.record.setup import ALWAYS_WRITTEN, Setup, pack_setup, read_setup
from p2pgame_protocol.wire import Malformed
from tests.engine.playing import position

# The SHA-256 of the set-up that release 0.1.0 packs for each built-in set.
RELEASED = {
    "millionaer": "c09abd9a6327cdec2d0ca7e05a45a4a4f4ad3c2984d767e157bfa052d83060f3",
    "electrowind": "7238970ca3da459d08c5d536277c2f6b6603f0a3d28a59142eec3f2e320ff475",
    "classic": "070376ff7b903846833be88493e2f530616e1a99f264c4464d32a23346f7ab7b",
}


class LaterSwitches(Switches, frozen=True):
    lucky_number: int = 7


def original(name):
    return replace(load_rules(name, ["takeover-percent=0"]), revision=0)


def with_later_switch(name, **value):
    rules = original(name)
    return replace(rules, switches=LaterSwitches(**msgspec.structs.asdict(rules.switches), **value))


@pytest.mark.parametrize("name", RELEASED)
def test_a_built_in_set_has_the_bytes_that_it_was_released_with(name):
    packed = pack_setup(Setup(original(name)))
    assert sha256(packed).hexdigest() == RELEASED[name]
    assert read_setup(packed).rules.revision == 0


@pytest.mark.parametrize("name", RELEASED)
def test_a_later_switch_is_written_only_when_it_is_not_at_its_default(name):
    assert sha256(pack_setup(Setup(with_later_switch(name)))).hexdigest() == RELEASED[name]
    rules, _, _ = msgpack.unpackb(pack_setup(Setup(with_later_switch(name, lucky_number=0))))
    assert list(rules["switches"]) == [*ALWAYS_WRITTEN, "lucky-number"]


def test_new_games_get_the_latest_revision_and_it_travels_with_them(monkeypatch, tmp_path):
    later = LATEST_REVISION + 1
    for module in (loading, validation):
        monkeypatch.setattr(module, "LATEST_REVISION", later)
    monkeypatch.setattr(loading, "_built_in", loading._built_in.__wrapped__)  # Bypasses the cache.
    (tmp_path / "ours.toml").write_text('base = "classic"', encoding="utf-8")
    for name in (*BUILT_IN, tmp_path / "ours.toml"):
        assert read_setup(pack_setup(Setup(load_rules(name, ["bail=100"])))).rules.revision == later
    assert with_settings(original("classic"), ["bail=100"]).revision == 0


@pytest.mark.parametrize("unknown_keys", [{}, {"weather": "rain"}])
def test_a_revision_from_a_later_release_is_refused(unknown_keys):
    rules = msgspec.to_builtins(load_rules("classic")) | unknown_keys | {"revision": LATEST_REVISION + 1}
    with pytest.raises(Malformed, match=f"revision {LATEST_REVISION + 1}, .* install a newer release"):
        read_setup(msgpack.packb([rules, False, 0]))


def test_added_state_is_hashed_only_while_it_is_in_use(monkeypatch):
    unused, used = position("A roll 1 3"), position("A roll 1 3", "classic parking-pot=true")
    unused_before, used_before = unused.snapshot(), used.snapshot()
    monkeypatch.setitem(views.ADDED_STATE, "jackpot", lambda game: game.pot)
    assert unused.snapshot() == unused_before
    assert used.snapshot() == (*used_before, ("jackpot", 200))
