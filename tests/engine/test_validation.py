"""A rule set as it comes from a peer."""

import msgpack
import msgspec
import pytest

from p2pgame.data import BUILT_IN, differences, load_rules
from p2pgame.engine import BadRules, Difference, read_rules


def sent(name="classic"):
    return msgpack.unpackb(msgpack.packb(msgspec.to_builtins(load_rules(name))))


def changed(path, value):
    part = rules = sent()
    for key in path[:-1]:
        part = part[key]
    part[path[-1]] = value
    return rules


@pytest.mark.parametrize("name", BUILT_IN)
def test_a_set_arrives_as_it_was_sent(name):
    assert read_rules(sent(name)) == load_rules(name)


@pytest.mark.parametrize(
    ("path", "value", "message"),
    [
        (("squares",), [], "malformed"),
        (("squares", 1, "price"), -60, "malformed"),
        (("squares", 1, "price"), 2**62, "malformed"),
        (("switches", "smallest-note"), 0, "malformed"),
        (("switches", "\x1b[2J"), 1, "malformed"),
        (("switches", "\ud800"), 1, "malformed"),
        (("title",), "x" * 61, "malformed"),
        (("title",), "a\x1b[2Jb", "control character"),
        (("title",), " ", "blank"),
        (("currency",), "\x9b", "control character"),
        (("squares", 1, "name"), "\u202egnirts", "control character"),
        (("squares", 1, "group"), "a\x07", "control character"),
        (("groups", 0, "colour"), "#ffffff\n", "control character"),
        (("groups", 0, "colour"), "bg:red", "malformed"),
        (("decks", 0, "cards", 0, "text"), "one\ntwo", "control character"),
        (("squares", 1, "group"), "mauve", "no group 'mauve'"),
        (("squares", 2, "deck"), "tarot", "no deck 'tarot'"),
        (("squares", 1, "rents"), [1], "needs 6 amounts"),
        (("squares", 5, "rents"), [1, 2, 3], "needs 4 amounts"),
        (("squares", 1, "house"), 1, "at least 2"),
        (("squares", 20, "price"), 5, "parking square has no price"),
        (("squares", 4, "amounts"), [], "a tax needs"),
        (("squares", 10, "kind"), "parking", "one jail, not 0"),
        (("squares", 20, "kind"), "start", "square 0, and no other"),
        (("decks", 0, "cards"), [], "could run empty"),
        (("decks", 0, "cards", 1, "id"), "to-start", "two cards"),
        (("decks", 0, "cards", 0, "square"), 7, "loop"),
        (("decks", 1, "cards", 0, "square"), 36, "back-three .#36 → #33"),
        (("switches", "target"), 1500, "above start-cash"),
        (("switches", "dealt-deeds"), 15, "too many"),
    ],
)
def test_a_bad_set_is_refused_in_plain_text(path, value, message):
    with pytest.raises(BadRules, match=message) as refusal:
        read_rules(changed(path, value))
    assert str(refusal.value).isprintable()


@pytest.mark.parametrize("junk", [None, 7, "classic", [], {}, {1: 2}])
def test_what_is_no_rule_set_at_all_is_refused(junk):
    with pytest.raises(BadRules):
        read_rules(junk)


def test_a_set_that_calls_itself_standard_is_compared_all_the_same():
    rules = read_rules(changed(("squares", 39, "price"), 2))
    assert differences(rules) == [Difference(("squares", "39", "price"), 400, 2)]


def test_a_set_with_an_unknown_base_is_compared_with_the_default():
    assert Difference(("salary",), 20000, 200) in differences(read_rules(changed(("base",), "../mine")))
