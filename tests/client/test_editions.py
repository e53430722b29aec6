"""A family's editions in the menu, in the lobby and at the end of a game."""

import asyncio

import pytest

from p2pgame.cli.commands.past_games import show_past_games
from p2pgame.cli.runtime.menu_rules import choose_bot_game, choose_rules
from p2pgame.client.lobby.lines import lobby_lines
from p2pgame.client.updates import Refusal, Reply
from p2pgame.data import load_rules
from p2pgame.record.setup import Setup, pack_setup
from p2pgame.store.home import Home
from p2pgame.store.results import Result, Results
from tests.client.harness import Screen, words
from tests.client.test_brief import Listener
from tests.client.test_lobby import go_to, no_estimates, setup_of  # noqa: F401

OURS = 'base = "classic"\ntitle = "The Cabin"\nsalary = 300\n'


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    """The current folder has an edition and a broken file, and Kari's home has another edition."""
    here = tmp_path / "here"
    here.mkdir()
    monkeypatch.chdir(here)
    (here / "ours.toml").write_text(OURS)
    (here / "broken.toml").write_text('base = "classic"\nsalry = 300\n')
    (tmp_path / "Kari").mkdir()
    (tmp_path / "Kari" / "kept.toml").write_text('base = "classic"\nname = "classic"\ntitle = "Classic"\nbail = 60\n')
    return here


class Chooser:
    """A picker that takes the first entry with each of these words in turn."""

    def __init__(self, *words, on_show=lambda: None):
        self.words, self.on_show = list(words), on_show
        self.lists, self.pages = [], []

    async def pick(self, title, entries):
        self.lists.append([entry.label for entry in entries()])
        word = self.words.pop(0)
        return next(entry.value for entry in entries() if word in entry.label)

    async def show(self, lines):
        self.pages.append("\n".join(lines))
        self.on_show()


def test_the_menu_says_why_a_file_is_broken_and_sees_it_mended(here, tmp_path):
    picker = Chooser("broken", "broken", on_show=lambda: (here / "broken.toml").write_text(OURS))
    rules = asyncio.run(choose_rules(picker, tmp_path / "Kari"))
    assert picker.lists[0][3:] == ["The Cabin (ours.toml)", "Classic (kept.toml)", "broken.toml cannot be played"]
    assert "did you mean salary?" in picker.pages[0]
    assert rules == load_rules("broken.toml")


def test_a_game_against_bots_offers_only_what_the_edition_allows(here, tmp_path):
    (here / "ours.toml").write_text(OURS + "min-players = 3\ndealt-deeds = 7\nturn-limit = 5\n")
    picker = Chooser("Cabin", "3", "Hard")
    assert asyncio.run(choose_bot_game(picker, tmp_path, 1)) == (load_rules("ours.toml"), ["expert"] * 3)
    assert picker.lists[1] == ["2 bots", "3 bots"]


def test_the_form_steps_through_the_editions_and_comes_round(table, tmp_path):
    kari = table.open("Kari", "parking-pot=true")
    screen, seen = Screen(kari), [setup_of(kari).rules]
    assert "Also under Rules: The Cabin, Classic" in words(screen)
    assert "More house rules" in words(screen)
    go_to(screen, "rules")
    assert "broken.toml cannot be played" in words(screen)
    for _ in range(5):
        screen.press("right")
        seen.append(setup_of(kari).rules)
    files = [load_rules("ours.toml"), load_rules(tmp_path / "Kari" / "kept.toml")]
    assert seen[1:] == [*files, load_rules("millionaer"), load_rules("electrowind"), seen[0]]
    screen.press("right")
    assert "From the file ours.toml." in words(screen)


def test_a_file_is_on_offer_beside_an_older_form_of_it(table, here):
    kari = table.open("Kari")
    kari.type("rules ours.toml", "set bail=70")
    screen = Screen(kari)
    go_to(screen, "rules")
    screen.press("right")
    assert setup_of(kari).rules == load_rules("ours.toml")
    screen.press("left")
    assert setup_of(kari).rules.switches.bail == 70


def test_the_lines_list_them_for_the_opener_alone(table):
    kari, ola = table.open("Kari"), table.join("Ola")
    assert [line for line in lobby_lines(kari.session) if ".toml" in line] == [
        "  rules ours.toml   (The Cabin)",
        "  rules kept.toml   (Classic)",
        "broken.toml cannot be played. To see why, type: rules broken.toml",
    ]
    assert ".toml" not in " ".join(lobby_lines(ola.session))
    kari.type("rules broken.toml")
    assert "did you mean salary?" in kari.told(Refusal)[0].message


@pytest.mark.parametrize(
    ("typed", "salary", "bail"),
    [("kept.toml", 200, 60), ("KEPT", 200, 60), ("the cabin", 300, 50), ("Classic", 200, 50), ("./ours.toml", 300, 50)],
)
def test_an_edition_is_typed_by_its_file_or_title(table, typed, salary, bail):
    kari = table.open("Kari", base="millionaer")
    kari.type(f"rules {typed}")
    switches = setup_of(kari).rules.switches
    assert (switches.salary, switches.bail) == (salary, bail)


def test_files_with_one_name_or_title_are_told_apart(table, tmp_path):
    other = tmp_path / "Kari" / "ours.toml"
    other.write_text(OURS + "bail = 80\n")
    kari = table.open("Kari")
    assert f"  rules {other}   (The Cabin)" in lobby_lines(kari.session)
    kari.type("rules The Cabin")
    assert kari.told(Refusal)[0].message == f"Choose ours.toml or {other}."
    kari.type("rules ours.toml")
    assert setup_of(kari).rules == load_rules("ours.toml")


def finished_game(table, *settings):
    """Ola has played at Kari's table."""
    kari, ola = sorted(table.start(*settings), key=lambda client: client.name)
    screen = Screen(ola)
    kari.type("resign", "yes")
    return ola, screen


def test_a_guest_keeps_the_rules_with_one_click(table, tmp_path):
    ola, screen = finished_game(table, "salary=250")
    screen.click("6: keep these rules")
    [file] = (tmp_path / "Ola").glob("*.toml")
    assert load_rules(file) == setup_of(ola).rules
    assert "Classic is kept." in words(screen)
    assert "Ola wins!" in words(screen)
    assert "keep these rules" not in words(screen)
    ola.type("keep")
    assert ola.told(Reply)[-1].text == f"You have Classic already. The file is {file}"
    assert list((tmp_path / "Ola").glob("*.toml")) == [file]


def test_the_plain_view_suggests_it_too(table):
    kari, ola = sorted(table.start("salary=250"), key=lambda client: client.name)
    listener = Listener(ola)
    kari.type("resign", "yes")
    assert 'Type "keep"' in " ".join(listener.heard())


@pytest.mark.parametrize("settings", [(), ("dealt-deeds=2", "turn-limit=20")])
def test_the_menus_own_rules_are_not_suggested(table, settings):
    _ola, screen = finished_game(table, *settings)
    assert "play again" in words(screen)
    assert "keep these rules" not in words(screen)


def test_a_built_in_set_makes_no_file(table, tmp_path):
    table.open("Kari")
    ola = table.join("Ola")
    ola.type("keep")
    assert "usual rules of Classic" in ola.told(Reply)[-1].text
    assert not list((tmp_path / "Ola").glob("*.toml"))


def test_past_games_offers_each_missing_edition_once(tmp_path, monkeypatch):
    theirs = load_rules("ours.toml", ["bail=70"])
    played = [theirs, load_rules("ours.toml"), theirs, load_rules("classic")]
    who = ("Kari", "Ola")
    games = [
        Result(str(n), each.name, each.title, who, (), who[:1], (), False, True, 9, 0, who, pack_setup(Setup(each)))
        for n, each in enumerate(played)
    ]
    results = Results(games, {}, {game.game: tmp_path for game in games})
    monkeypatch.setattr("p2pgame.cli.commands.past_games.checked_results", lambda home: results)
    home = Home(str(tmp_path / "Kari"))
    first, second = Chooser("Keep", "Back"), Chooser("Back")
    for picker in (first, second):
        asyncio.run(show_past_games(home, picker))
    assert [label for label in first.lists[0] if "Keep" in label] == ["Keep the rules: The Cabin"]
    assert load_rules(home.path / "the-cabin.toml") == theirs
    assert "The Cabin is kept." in first.pages[0]
    assert "Keep" not in " ".join(second.lists[0])
