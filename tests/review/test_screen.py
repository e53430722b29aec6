"""The review's full screen without a terminal."""

import pytest
from prompt_toolkit.application import create_app_session
from prompt_toolkit.input import DummyInput
from prompt_toolkit.output import DummyOutput

from p2pgame.text.i18n import LANGUAGES, use_language
from p2pgame.ui.screen.kit.cells import cells, length, plain_text
from p2pgame.ui.screen.kit.targets import target_at
from p2pgame.ui.screen.records.review import open_review
from tests.review.games import gives_away_the_group, resigns, reviewed, with_oranges


@pytest.fixture(autouse=True)
def no_terminal():
    with create_app_session(DummyInput(), DummyOutput()):
        yield


@pytest.fixture
def loser(table):
    kari, ola = with_oranges(table)
    gives_away_the_group(kari, ola)
    resigns(ola)
    return ola


def words(viewer, size=(80, 24)):
    return " ".join(" ".join(map(plain_text, viewer.draw(*size).lines)).replace("│", " ").split())


def click(viewer, text):
    [line, *_] = [line for line in viewer.draw(80, 24).lines if text in plain_text(line)]
    viewer.click(target_at(line, cells(plain_text(line).partition(text)[0])))


def test_a_click_on_a_mistake_opens_the_replay_just_before_it_where_hint_works(loser):
    viewer = open_review(reviewed(loser))
    click(viewer, "Best moves and mistakes")
    click(viewer, "Mistake.")
    assert "Kari offers Ola" in words(viewer) and "It would have been better not to trade" in words(viewer)
    viewer.pages[-1].take("hint")
    assert "Ola: An expert would type" in words(viewer) and "would make it" in words(viewer)
    viewer.pages[-1].take("hint kari")
    assert "Kari: An expert would" in words(viewer)
    viewer.press("escape")
    assert "The chance to win · Kari wins!" in words(viewer)


@pytest.mark.parametrize("language", LANGUAGES)
def test_the_keys_reach_every_remark_and_the_page_fits_any_window(loser, language):
    use_language(language)
    found = reviewed(loser)
    for size in (80, 24), (200, 60), (50, 14), (9, 3):
        viewer, seen = open_review(found), ""
        for key in ["down", "down", "down", "down", "right"] * 3:
            lines = viewer.draw(*size).lines
            assert len(lines) == size[1] - 1 and {*map(length, lines)} == {size[0]}
            seen += words(viewer, size)
            viewer.press(key)
        assert size[0] < 80 or all(" ".join(remark.text.split()) in seen for remark in found.review.remarks)
