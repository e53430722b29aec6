"""The parts of the screen, drawn without a terminal."""

from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from p2pgame.client.updates import Refusal
from p2pgame.engine import Leg, Offer
from p2pgame.engine.events import Moved
from p2pgame.names import distinct
from p2pgame.node.notices import BadPeer, Happened, LobbyChanged
from p2pgame.text.i18n import LANGUAGES, use_language
from p2pgame.ui.screen.dialogs.pages import LogDialog
from p2pgame.ui.screen.dialogs.trade import TradeBuilder
from p2pgame.ui.screen.kit.cells import cells, cut, fit, length, printable, wrap
from p2pgame.ui.screen.state import READING_TIME, ScreenState
from p2pgame.ui.screen.table import layout
from p2pgame.ui.screen.table import log as log_module
from p2pgame.ui.screen.table.chart import chart
from p2pgame.ui.screen.table.ending import GameOverDialog
from p2pgame.ui.screen.table.log import GameLog
from p2pgame.ui.screen.table.panels import deed, panels, trade_rows
from p2pgame.ui.screen.table.scene import Scene
from tests.text.games import NAMES, started, wander

SIZES = [(80, 24), (81, 33), (117, 25), (118, 24), (200, 60), (79, 24), (78, 24), (40, 12), (12, 4), (4, 30)]
TEXT = st.text("ab é漢🎲\u0301\u200d\ufe0f\u00a0🇳", max_size=30)


@pytest.fixture(autouse=True)
def english():
    use_language("en")
    yield
    use_language("en")


def plain(lines):
    return ["".join(printable(text) for _, text in line) for line in lines]


def table(scene, width=80, height=24):
    log = GameLog()
    log.entries += scene.log
    return layout.table(scene, log, panels(scene), width, height, layout.FOOTER)


@settings(max_examples=100, derandomize=True, deadline=None)
@given(TEXT, st.integers(0, 10), st.integers(2, 12))
def test_any_text_is_cut_and_wrapped_to_whole_cells(text, start, width):
    assert length(cut([("", "x"), ("", text)], start, start + width)) == width
    assert length(fit([("", text)], width)) == width
    rows = wrap(text, width)
    assert max(map(length, rows)) <= width
    assert "".join(plain(rows)).replace(" ", "") == printable(text).replace(" ", "")


@pytest.mark.parametrize(
    ("rules", "language"), list(zip(["classic", "electrowind", "millionaer"], LANGUAGES, strict=True))
)
def test_every_moment_fills_every_window_exactly(rules, language):
    use_language(language)
    names, log, fortunes = distinct(["漢字" * 12, "👨‍👩‍👧 Zẹ́na", "B&O <3"]), [], []
    for step, (game, events) in enumerate(wander(rules, ["dealt-deeds=4"], seed=5, moves=200)):
        log += [Happened(step, event) for event in events]
        fortunes.append(tuple(map(game.fortune, range(3))))
        width, height = SIZES[step % len(SIZES)]
        scene = Scene(game, names, log, fortunes, step % 3, [step % 3], selected=step % 40 if step % 5 == 0 else None)
        lines = table(scene, width, height)
        if step % 7 == 0:
            dialog = GameOverDialog(["The end."]) if step % 2 else TradeBuilder(game, 0, 1, (), print)
            lines = layout.overlay_centred(lines, dialog.render(scene, width, len(lines)))
        assert [length(line) for line in lines] == [width] * (height - layout.FOOTER), "\n".join(plain(lines))


@pytest.mark.parametrize("language", LANGUAGES)
def test_eight_players_keep_names_of_twelve_cells_and_their_way_to_the_million(language):
    use_language(language)
    game = started("millionaer", "max-players=8", "start-cash=990000", players=8)
    names = [f"{letter}bcdefghijkl" for letter in "AAÅÖ漢123"]
    names[4] = "漢" * 6
    scene = Scene(game, names, [], [])
    rows = plain(table(scene))[4:12]
    assert all(name in row and "99%" in row for name, row in zip(names, rows, strict=True))
    assert "♥♠♣♦☼♪▲Ω" in plain(table(scene))[14]


@pytest.mark.parametrize(
    ("deeds", "level", "square", "rent"),
    [((1,), 0, 1, "200 kr"), ((1, 3), 0, 1, "400 kr"), ((1, 3), 2, 1, "3,000 kr"), ((5, 15), 0, 5, "5,000 kr")],
)
@pytest.mark.parametrize("castles", [0, 1])
def test_a_deed_leads_with_the_rent_that_is_due_now(deeds, level, square, rent, castles):
    game = started("millionaer", f"castles={castles}", deeds=dict.fromkeys(deeds, 0))
    game.level[square] = level
    assert deed(Scene(game, ["Ola", "Kari", "Per"], [], []), square, is_brief=True).rows[2].figure == rent


def test_a_long_log_is_worded_only_where_it_is_seen_and_pages_back_to_the_start(monkeypatch):
    worded = []
    monkeypatch.setattr(
        log_module, "tell_happening", lambda _, places, *__: worded.append(places) or f"entry {places[0]}"
    )
    scene, log = Scene(started(), ["Ola", "Kari", "Per"], [], []), GameLog()
    log.entries += [Happened(number, Moved(0, 0, 1)) for number in range(50_000)]
    assert plain(log.tail(scene, 40, 5))[-1][1:] == "entry 49999"
    assert len(worded) == 5

    history = LogDialog(log)

    def page(key):
        history.press(key)
        return [int(row.split()[2]) for row in plain(history.render(scene, 80, 12))[1:-1]]

    assert page("") == list(range(49_990, 50_000))
    assert page("pageup") == list(range(49_980, 49_990))
    assert page("home") == page("up") == list(range(10))
    assert page("pagedown") == list(range(10, 20))


def test_the_chart_puts_each_line_where_its_fortune_is():
    game = started()
    rows = plain(chart(Scene(game, ["Ola", "Kari", "Per"], [], [(500, 500, 500), *[(1000, 500, 0)] * 9]), 40, 6))
    assert [row.split("┤")[0].strip() for row in rows[:5:2]] == ["1,000", "500", "0"]
    assert [{*row} & {*"♥♠♣"} for row in rows[:5]] == [{"♥"}, set(), {"♠"}, set(), {"♣"}]
    assert {cells(row) for row in rows} == {40}


def test_a_trade_moves_to_the_next_player_or_grows_to_three():
    game, sent = started(deeds={1: 0, 3: 1, 5: 2}), []

    def legs(*keys):
        builder = TradeBuilder(game, 0, 1, (), sent.append)
        for key in (*keys, "up", "enter"):
            builder.press(key)
        return [(leg.item, leg.giver, leg.taker, leg.value) for leg in sent.pop().legs]

    assert legs("down", "enter", "tab", "right", "2", "k") == [("deed", 0, 2, 1), ("cash", 2, 0, 2000)]
    assert legs("right", "down", " ", "tab", "down", " ", "up") == [("deed", 1, 0, 3), ("deed", 2, 0, 5)]


def test_an_amount_is_not_broken_and_a_first_column_is_kept():
    assert plain(wrap("Först till 1 000 000 kr vinner.", 18)) == ["Först till", "1 000 000 kr", "vinner."]
    assert plain(wrap("  bail=50  The price of leaving jail", 26)) == [
        "  bail=50  The price of",
        " " * 11 + "leaving jail",
    ]


def test_the_first_digit_replaces_the_cash_of_a_counter_offer():
    game, sent = started(), []
    builder = TradeBuilder(game, 0, 1, [Leg("cash", 1, 0, 7000)], sent.append)
    for key in ("right", *"9000", "down", "enter"):
        builder.press(key)
    assert sent == [Offer((Leg("cash", 1, 0, 9000),))]


def test_cash_that_a_player_lacks_is_not_shown_as_a_balance():
    game = started("classic")
    [giver, _taker] = trade_rows(Scene(game, NAMES, [], []), [Leg("cash", 0, 1, 1600)])
    assert giver.text.endswith("that is $100 more than they have.")


def test_an_answer_goes_once_there_has_been_time_to_read_it_and_a_warning_stays():
    state, now = (
        ScreenState(SimpleNamespace(status=SimpleNamespace(playing=None), clock=SimpleNamespace(time=lambda: now))),
        0,
    )
    state.take(Refusal("rol", "unreadable", "No such command."))
    state.take(LobbyChanged())
    assert state.message.text == "No such command."
    now += READING_TIME
    state.take(LobbyChanged())
    assert state.message is None
    state.take(BadPeer("Per", "too long"))
    now += READING_TIME
    state.take(LobbyChanged())
    assert "Per sent something invalid" in state.message.text
