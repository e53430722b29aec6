"""The whole window at one moment: the lobby or the table, what is open over it, and the footer."""

from p2pgame.client import conditions
from p2pgame.client.updates import Question, Topic
from p2pgame.text.i18n import _
from p2pgame.text.vocabulary import word
from p2pgame.ui.screen import layout, live, style
from p2pgame.ui.screen.cells import Line, centred, length, overlay, paragraphs, wrap
from p2pgame.ui.screen.dialogs import Ending
from p2pgame.ui.screen.lobby import lobby
from p2pgame.ui.screen.panels import heading, panels
from p2pgame.ui.screen.scene import Scene
from p2pgame.ui.screen.state import ScreenState
from p2pgame.ui.screen.terminal import Picture

QUESTION_WIDTH = 60
MENU_WIDTH = 78
OPEN_MENU, HINTED_MENU = 12, 4  # rows, while picking and while only typing


def render(state: ScreenState, width: int, height: int) -> Picture:
    session, playing = state.session, state.session.status.playing
    footer = _footer(state, width)[: max(height // 2, 1)]
    rows = height - len(footer) - 1
    scene = live.scene_of(session, playing, state.pointed) if playing else None
    if playing and scene:
        shown = [*live.requests(session, playing), *panels(scene, live.countdowns(session, playing))]
        body = _with_menu(state, layout.table(scene, state.log, shown, width, height, len(footer) + 1), width)
    else:
        body = lobby(session, state.log, state.prompt.menu, width, rows)
    if state.dialog:
        body = layout.in_the_middle(body, state.dialog.lines(scene, width, rows))
    if session.question:
        body = layout.in_the_middle(body, _question(session.question, state.says_yes, min(width, QUESTION_WIDTH)))
    return Picture([*body, *footer], _prompt(scene), _keys(state, scene))


def _footer(state: ScreenState, width: int) -> list[Line]:
    session, prompt = state.session, state.prompt
    if session.question:
        advice = _('Type "yes" or "no", or choose with ← → and Enter.')
    elif prompt.menu.is_open:
        advice = _("↑ ↓ choose, Enter picks, Esc goes back.")
    else:
        is_clear = not state.is_covered or isinstance(state.dialog, Ending)
        advice = live.advice(session, has_enter=is_clear and not prompt.text)
    message = wrap(state.message.text, width, state.message.style) if state.message else []
    return [*message, *live.state_line(session, width), *wrap(advice, width)]


def _with_menu(state: ScreenState, body: list[Line], width: int) -> list[Line]:
    menu, width = state.prompt.menu, min(width, MENU_WIDTH)
    if not (menu.is_open or state.prompt.text):
        return body
    lines = menu.lines(width - 4, max(min(OPEN_MENU if menu.is_open else HINTED_MENU, len(body) - 2), 1))
    if not lines:
        return body
    width = min(max(map(length, lines)) + 4, width)
    return overlay(body, layout.box([], lines, width, "" if menu.is_open else "Tab"), 0, len(body) - len(lines) - 2)


def _question(question: Question, says_yes: bool, width: int) -> list[Line]:
    buttons: Line = []
    for verb, is_chosen in (("yes", says_yes), ("no", not says_yes)):
        label = f"► {word(verb)} ◄" if is_chosen else f"  {word(verb)}  "
        buttons += [("", "  "), (style.CHOSEN if is_chosen else style.STRONG, label), ("", "  ")]
    title = _("Before you begin") if question.topic is Topic.AUTO_CLAIM else _("Are you sure?")
    lines = [[], *paragraphs([question.text], width - 4, style.STRONG), [], centred(buttons, width - 4)]
    return layout.box(heading(title), lines, width)


def _prompt(scene: Scene | None) -> Line:
    return [*(scene.player(scene.seat) if scene and scene.seat is not None else []), (style.ACCENT, "> ")]


def _keys(state: ScreenState, scene: Scene | None) -> list[str]:
    if scene is None:
        return [_("↑↓ choose"), _("F1 help")]
    keys = [_("Tab moves"), _("F1 help")]
    keys += [_("^T trade")] if scene.seat is not None else []
    keys += [_("^F fast")] if conditions.has_bots(state.session.dialogue) else []
    return [*keys, _("←→ deeds"), _("↑ log"), _("^O owners")]
