"""Getting ready, and going to a rematch with changes, with keys, with the mouse and by typing."""

from contextlib import suppress

import msgspec
import pytest

from p2pgame.client.answers import Kind
from p2pgame.client.lobby.changes import change_lines
from p2pgame.client.result import circumstances
from p2pgame.engine import BadRules, read_rules
from p2pgame.record.setup import Setup
from p2pgame.record.terms import Changes
from p2pgame.store.home import Home
from tests.client.harness import Client, Screen, Table, words
from tests.cluster.rematch import RematchWorld
from tests.cluster.world import World, rules


@pytest.mark.parametrize(
    ("base", "lines", "said"),
    [
        ("classic", ["set target=3000", "handicap Kari 1499", "set dealt-deeds=1"], "Kari starts with $1,499 extra"),
        ("millionaer", ["handicap Kari 849000", "set dealt-deeds=2"], "Kari starts with"),
        ("classic", ["set salary=777"], "777"),
        ("classic", ["rules electrowind"], "Rules: Electrowind."),
        ("classic", ["bot easy", "minutes 15"], "The bots are now Robo (easy bot)."),
    ],
)
def test_the_opener_changes_the_terms_just_before_starting(table, base, lines, said):
    kari, ola = table.open("Kari", base=base), table.join("Ola", is_always_ready=False)
    screen = Screen(ola)
    ola.settle()
    screen.press("enter")
    assert "Ola √" in words(screen)
    for line in [*lines, "start"]:
        kari.session.take(line)
    table.world.run(3)
    assert not (kari.refusals or kari.laptop.status or ola.laptop.status)
    assert "Something has changed" in words(screen) and said in words(screen)
    ola.settle()
    screen.press("enter")
    assert kari.laptop.status and ola.laptop.status


def test_terms_that_do_not_fit_the_window_are_shown_whole_before_they_are_approved(table):
    kari = table.open("Kari", "salary=777", "bail=77", "houses=7", "hotels=7", "target=7777", "dealt-deeds=1")
    kari.type("handicap Kari 77", "minutes 77")
    ola = table.join("Ola", is_always_ready=False)
    screen = Screen(ola, (50, 10))
    ola.settle()
    screen.press("enter")
    assert "Kari starts with $77 extra." in ola.question.text and kari.session.status.lobby.unready_seats == (1,)


def test_an_enter_or_a_line_that_was_on_its_way_does_not_approve_a_change(table):
    kari, ola = table.open("Kari"), table.join("Ola", is_always_ready=False)
    screen = Screen(ola)
    ola.settle()
    for begin, finish in (("", "enter"), ("ready", "enter")):
        screen.write(begin)
        kari.session.take("set 1")
        table.world.run(0.1)
        screen.draw()
        screen.tap(finish)
        ola.settle()
        assert ola.session.front.kind is Kind.READY


def test_the_mouse_alone_gets_ready_takes_it_back_and_plays_without_someone(table):
    kari, ola, ida = (
        table.open("Kari"),
        table.join("Ola", is_always_ready=False),
        table.join("Ida", is_always_ready=False),
    )
    opener, guest = Screen(kari), Screen(ola)
    kari.settle()
    guest.click("I am ready")
    guest.click("wait, I am not ready")
    assert kari.session.status.lobby.unready_seats == (1, 2)
    ola.settle()
    guest.click("I am ready")
    opener.click("Start the game")
    assert "as soon as these are ready: Ida" in words(opener)
    opener.click("play without Ida")
    assert ola.session.status.playing.names == ["Kari", "Ola"]
    assert "without you" in str(ida.session.error)


def test_enter_on_another_row_is_for_that_row(table):
    table.open("Kari")
    ola = table.join("Ola", is_always_ready=False)
    screen = Screen(ola)
    screen.press("down", "down", "enter")
    assert "Colour" in screen.text and ola.session.front.kind is Kind.READY
    screen.press("home", "enter")
    assert ola.session.front.kind is Kind.LOBBY_WAIT


@pytest.mark.parametrize("claims_herself", [True, False])
def test_the_question_about_rent_is_on_the_same_page(tmp_path, claims_herself):
    table = Table(tmp_path, auto_claim=None)
    kari, ida = table.open("Kari", base="millionaer"), table.join("Ida", is_always_ready=False)
    screen = Screen(ida)
    ida.settle()
    assert "Claim rent for me" in words(Screen(kari)) and "It will be claimed for you" in words(screen)
    if claims_herself:
        screen.click("I want to claim it myself")
        ida.settle()
    screen.press("enter")
    kari.type("start")
    assert ida.laptop.chain.height
    assert [Home(str(tmp_path / name)).preferences().auto_claim for name in ("Kari", "Ida")] == [
        True,
        not claims_herself,
    ]


@pytest.fixture
def waiting(tmp_path):
    """A and B wait at a rematch for C, whose laptop is dead."""
    before = World(real_dice=True)
    old = before.seat("ABC", "turn-limit=1", autoplay="buyer")
    before.until(lambda: all(laptop.chain.is_over for laptop in old))
    world = RematchWorld(1)
    clients = [Client(world.play_again(each.node.rematch(), each.name), tmp_path / each.name) for each in old[:2]]
    world.run(5)
    return clients


@pytest.mark.parametrize("first", [0, 1])
def test_either_player_can_play_again_without_a_dead_laptop_by_mouse(waiting, first):
    one, other = Screen(waiting[first]), Screen(waiting[1 - first])
    one.press("enter", "enter")
    assert waiting[first].session.status.lobby.is_waiting_rematch
    one.click("play without C")
    one.client.world.run(4)
    assert "has opened a table with changes" in words(other)
    other.client.settle()
    other.click("yes, go there")
    other.client.world.run(2)
    assert "The game is without C." in words(other)
    other.client.settle()
    other.click("I am ready")
    assert [client.session.status.playing.names for client in waiting] == [["A", "B"]] * 2


@pytest.mark.parametrize("first", [0, 1])
def test_either_player_can_take_play_again_back_by_mouse(waiting, first):
    screen = Screen(waiting[first])
    screen.click("wait, I am not ready")
    screen.client.world.run(2)
    assert "I am ready" in words(screen)
    assert waiting[1 - first].session.status.lobby.unready_seats == (first,)


def test_a_guest_of_a_changed_table_that_closes_is_asked_about_the_same_terms(waiting):
    one, other = waiting
    one.type("handicap C 300")
    one.world.run(4)
    other.type("yes")
    one.laptop.node.quit()
    one.world.run(0.5)
    one.laptop.crash()
    one.world.run(4)
    screen = Screen(other)
    assert "I am ready" in words(screen) and other.session.status.lobby.is_waiting_rematch
    other.settle()
    screen.press("enter")
    assert not other.session.status.lobby.unready_seats and other.session.status.lobby.is_waiting_rematch


def test_the_opener_is_asked_when_a_guest_gives_up_a_seat_with_extra_cash(table):
    kari, ola = table.open("Kari"), table.join("Ola")
    kari.laptop.set_options(is_always_ready=False)
    ola.type("player Ida")
    kari.type("handicap Ida 300")
    ola.type("remove Ida", "start")
    screen = Screen(kari)
    assert "Ida starts with no extra cash." in words(screen) and not kari.laptop.status
    kari.settle()
    screen.press("enter")
    assert kari.laptop.status


def test_a_line_that_is_refused_opens_no_table_and_a_no_can_be_taken_back(waiting):
    one, other = waiting
    one.type("handicap B -5", "unbot", "set salary=x")
    assert len(one.refusals) == 3 and one.session.status.lobby.is_waiting_rematch
    one.type("handicap C 300")
    one.world.run(4)
    other.type("no")
    assert other.session.status.lobby.is_waiting_rematch and not other.session.front.is_pressing
    other.type("yes", "say hello")
    assert "C starts with $300 extra." in other.session.front.lines


def single_changes(value):
    """Yields a description and a copy for each small change to plain data."""
    if isinstance(value, bool):
        yield (), not value
    elif isinstance(value, int):
        yield from (((), other) for other in (value + 1, value + 100))
    elif isinstance(value, dict):
        for key in value:
            yield from (((key, *path), value | {key: other}) for path, other in single_changes(value[key]))
    elif isinstance(value, list | tuple) and value:
        yield ("shorter",), value[:-1]
        yield ("longer",), [*value, value[-1]]
        for place in range(min(len(value), 8)):
            for path, other in single_changes(value[place]):
                yield (place, *path), [*value[:place], other, *value[place + 1 :]]


@pytest.mark.parametrize("base", ["classic", "millionaer"])
def test_every_changed_number_in_the_rules_is_put_in_words(base):
    """S1 and S4: the question in the lobby and the result both name any changed rule."""
    usual, unnamed = rules(base), []
    for path, draft in single_changes(msgspec.to_builtins(usual)):
        with suppress(BadRules):
            setup = Setup(read_rules(draft))
            if not (change_lines(Changes(Setup(usual)), setup) and circumstances([], [], setup, ["A", "B"])):
                unnamed.append(path)
    assert not unnamed
