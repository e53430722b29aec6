"""A seat changes hands, as the players at each keyboard see it."""

import json

import pytest

from p2pgame.client.answers import Kind
from p2pgame.client.guard import READING_TIME
from p2pgame.client.queries import log_lines
from p2pgame.engine.events import Rolled
from p2pgame.ui.json_lines import JsonView
from p2pgame.ui.plain.view import PlainView
from tests.client.harness import Client, Screen, words
from tests.cluster.moments import is_asked

THREE = ("Kari", "Ola", "Per")


def own_names(client):
    playing = client.session.status.playing
    return [playing.names[seat] for seat in playing.own_seats]


def dies(table, client):
    client.laptop.crash(quietly=True)
    table.world.run(6)


def as_program(client, capsys):
    """Returns a function that gives the objects of one type that have been printed since it was last called."""
    client.session.dialogue.is_human = False
    client.on_updates = JsonView(client.session).show
    return lambda kind: [each for each in map(json.loads, capsys.readouterr().out.splitlines()) if each["type"] == kind]


@pytest.fixture
def returning(table, tmp_path):
    """Kari's seat has gone to Ola's keyboard. Returns her laptop, just switched on again, and his."""
    kari, ola = table.start()
    dies(table, kari)
    ola.type("sit Kari", "yes", "roll")
    kari.laptop.restart()
    return Client(kari.laptop, tmp_path / "again"), ola


def test_a_dead_laptops_player_moves_to_another_keyboard_with_the_mouse_alone(table):
    kari, ola, per = table.start(names=THREE)
    here, there = Screen(ola), Screen(per)
    dies(table, kari)
    here.click("Kari plays here")
    assert "Kari wants to play at the computer of Ola." in words(there) and "answer from Per" in words(here)
    there.client.settle()
    there.click("yes, that is all right")
    table.world.run(3)
    assert own_names(ola) == ["Kari", "Ola"] and ola.session.front.kind is Kind.MOVE and not ola.events(Rolled)
    assert "Kari now plays at the computer of Ola." in words(here)


def test_with_keys_alone_and_a_warning_about_the_missing_computer(table):
    kari, ola = table.start()
    screen = Screen(ola)
    dies(table, kari)
    screen.press("tab", "enter")
    assert "only one of the two games" in ola.question.text
    assert "alone" not in ola.question.text and "stand-in" not in ola.question.text
    screen.press("left", "enter")
    table.world.run(3)
    assert own_names(ola) == ["Kari", "Ola"]


def test_a_laptop_whose_player_is_out_can_carry_the_game_on(table):
    kari, ola = table.start(bots=["buyer"])
    ola.type("resign", "yes")
    screen = Screen(ola)
    dies(table, kari)
    screen.click("Kari plays here")
    screen.click("yes")
    table.world.run(3)
    assert "Kari" in own_names(ola)


def test_a_stand_ins_seat_is_offered_to_each_keyboard(table):
    kari, ola = table.start()
    kari.type("leave")
    screen = Screen(ola)
    table.world.run(5)
    screen.click("Kari plays here")
    table.world.run(3)
    assert own_names(ola) == ["Kari", "Ola"]


@pytest.mark.parametrize("line", ["", "yes", "admit", "rejoin", "give", "give Ola", "sit", "continue"])
def test_only_a_line_that_names_the_seat_gives_it_up(table, line):
    kari, ola = table.start()
    ola.type("sit kari")
    kari.type(line)
    table.world.run(3)
    assert own_names(kari) == ["Kari"] and (line != "yes" or kari.refusals == ["name-the-seat"])
    kari.type("give k")
    table.world.run(3)
    assert own_names(kari) == [] and own_names(ola) == ["Kari", "Ola"]


def test_give_does_not_answer_a_request_that_has_just_replaced_the_one_that_was_read(table):
    kari, ola, per = table.start(names=THREE)
    ola.type("sit Kari")
    ola.type("no")
    per.type("sit Kari")
    kari.type("give Kari")
    assert kari.refusals == ["changed"]
    table.world.run(READING_TIME)
    kari.type("give Kari")
    assert kari.session.status.playing.seats_agreed


def test_a_late_guest_takes_over_under_their_own_name(table):
    kari, ola = table.start()
    leaving, staying = Screen(kari), Screen(ola)
    leaving.press("escape")
    leaving.click("give my seat to someone")
    staying.click("someone else takes over here")
    staying.type("Ida Marie")
    assert "Ida Marie wants to take over" in leaving.text
    kari.settle()
    leaving.click("give away the seat of Kari")
    table.world.run(3)
    assert own_names(ola) == ["Ida Marie", "Ola"]


def test_the_log_keeps_the_names_that_the_seats_had_at_the_time(table):
    kari, ola = table.start()
    ola.type("sit Kari")
    kari.type("give Kari")
    history = ola.session.status.playing.history
    before = log_lines(history, 100)
    assert "Kari now plays at the computer of Ola." in before
    kari.type("sit Kari as Ida")
    ola.type("give Kari")
    assert log_lines(history, 100) == [*before, "Ida takes over from Kari."]


@pytest.mark.parametrize("who", [1, 2])
def test_a_request_and_a_yes_can_be_taken_back(table, who):
    clients = kari, ola, per = table.start(names=THREE)
    ola.type("sit Kari")
    per.type("yes")
    clients[who].type("no")
    kari.type("give Kari")
    assert kari.refusals == ["nobody-asks"] and not ola.session.status.playing.asking_for


def test_the_plain_view_says_what_to_type_for_a_missing_player(table, capsys):
    kari, ola = table.start()
    ola.on_updates = PlainView(ola.session).show
    dies(table, kari)
    assert '"sit Kari" (Kari plays here)' in capsys.readouterr().out


def test_a_program_is_asked_about_a_dead_laptops_seat(table, capsys):
    kari, ola, per = table.start(names=THREE)
    printed = as_program(per, capsys)
    dies(table, kari)
    ola.type("sit Kari")
    [asked] = printed("handover")
    wanted = {"player": "Kari", "code": None, "missing": True, "may_have_seen": [], "redraws": 0, "yours": False}
    assert wanted.items() <= asked.items()
    per.type("yes")
    table.world.run(3)
    assert [each["player"] for each in printed("event") if each["kind"] == "handed-over"] == ["Kari"]


@pytest.mark.parametrize(("button", "names"), [("play here again", ["Kari"]), ("leave it there", [])])
def test_the_old_laptop_is_told_where_its_seat_is_and_chooses(table, returning, button, names):
    kari, ola = returning
    screen = Screen(kari)
    is_asked(table.world, kari.laptop)
    assert "Kari played on at the computer of Ola." in words(screen) and "cannot be checked" in words(screen)
    kari.type("", "yes", "rejoin")
    assert kari.refusals == ["name-the-seat"] * 2
    screen.click(button)
    if names:
        assert "leave it there" not in screen.text
        ola.type("give Kari")
    table.world.run(5)
    assert own_names(kari) == names and kari.laptop.chain.head == ola.laptop.chain.head


def test_a_program_on_the_old_laptop_is_prompted_again_after_a_no(table, returning, capsys):
    kari, ola = returning
    printed, actions = as_program(kari, capsys), ["sit Kari", "give Kari", "rewind"]
    is_asked(table.world, kari.laptop)
    assert printed("prompt")[-1]["actions"] == actions
    kari.type("sit Kari")
    assert not printed("prompt")
    ola.type("no")
    assert [each["actions"] for each in printed("prompt")] == [actions]


def test_a_visitor_with_one_link_and_the_player_there_both_see_its_code(table):
    kari, ola, per = table.start(names=THREE)
    dies(table, kari)
    spare = table.spare("Kari", ola)
    table.world.block([spare.laptop], [per.laptop])
    here, there = Screen(spare), Screen(ola)
    table.world.run(2)
    assert "code 0000" in words(here) and "0000" in there.text


def test_several_codes_are_shown_only_to_those_who_ask_and_to_the_holder(table):
    kari, ola, per = table.start(names=THREE)
    spare = table.spare("Kari", ola)
    asker, holder, other = Screen(spare), Screen(kari), Screen(ola)
    table.world.run(2)
    assert ["0000" in each.text for each in (asker, holder, other)] == [False, True, False]
    ola.settle()
    other.click("show the check codes")
    assert "The visitor Kari should see the code 0000" in words(other)
    per.type("yes")
    table.world.run(3)
    assert "0000" in holder.text and "0000" not in asker.text
    asker.click("show the check codes")
    assert all(f"The computer of {name} should show the code 0000." in asker.text for name in THREE)


def test_a_second_link_never_shows_a_code_that_the_visitor_has_not_been_shown(table):
    _, ola, per = table.start(names=THREE)
    shown = []
    per.on_updates = lambda _updates: shown.extend(line for ask in per.session.asks for line in ask.lines)
    spare = table.spare("Kari", ola)
    table.world.connect(spare.laptop, per.laptop)
    table.world.run(2)
    assert shown and not any("0000" in line for line in shown)


def test_a_program_is_sent_every_code(table, capsys):
    kari, ola = table.start()
    printed = as_program(ola, capsys)
    table.spare("Kari", kari)
    table.world.run(2)
    assert [each["code"] for each in printed("handover")] == ["0000"]


def test_a_summary_names_a_hand_over_between_the_others(table, tmp_path):
    kari, ola, per = table.start(names=THREE)
    dies(table, per)
    kari.type("continue")
    ola.type("continue", "sit Kari")
    kari.type("give Kari")
    table.world.run(3)
    per.laptop.restart()
    back = Client(per.laptop, tmp_path / "again")
    is_asked(table.world, per.laptop)
    assert any(line.startswith("Kari played on at the computer of Ola.") for line in back.session.front.lines)


def test_a_name_that_looks_like_another_seats_number_still_gets_its_own_seat(table):
    odd, _, per = table.start(names=("@2", "Ola", "Per"))
    screen = Screen(per)
    dies(table, odd)
    screen.click("@2 plays here")
    assert per.session.status.playing.asking_for == ("@2",)


def test_someone_who_has_come_for_a_seat_is_not_listed_as_watching(table):
    kari, ola, _ = table.start(names=THREE)
    spare = table.spare("Kari", ola)
    table.world.run(2)
    ola.type("yes", "say welcome")
    assert [client.session.status.playing.spectators for client in (kari, ola, spare)] == [(), (), ()]


def test_a_spare_is_never_said_to_be_watching_on_its_way_to_a_dead_laptops_seat(table):
    kari, ola = table.start()
    dies(table, kari)
    spare = table.spare("Kari", ola)
    table.world.run(2)
    ola.session.take("yes")
    watching = set()

    def is_seated():
        games = [game for client in (ola, spare) if (game := client.laptop.node.status.playing)]
        watching.update(name for game in games for name in game.spectators)
        return len(games) == 2 and games[1].own_seats

    table.world.until(is_seated)
    assert watching == set()
