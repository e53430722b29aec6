"""The whole window at one moment: the lobby or the table, what is open over it, and the footer."""

from p2pgame.text.i18n import _
from p2pgame.text.vocabulary import Verb, word
from p2pgame.ui.looks import verbs_now
from p2pgame.ui.news import Question, Topic
from p2pgame.ui.screen import layout, live, style
from p2pgame.ui.screen.cells import Line, centred, length, overlay, paragraphs, wrap
from p2pgame.ui.screen.desk import Desk
from p2pgame.ui.screen.dialogs import Ending
from p2pgame.ui.screen.lobby import lobby
from p2pgame.ui.screen.panels import heading, panels
from p2pgame.ui.screen.scene import Scene
from p2pgame.ui.screen.terminal import Picture

QUESTION_WIDTH = 60
MENU_WIDTH = 78
OPEN_MENU, HINTED_MENU = 12, 4  # rows, while picking and while only typing


def picture(desk: Desk, width: int, height: int) -> Picture:
    session, node = desk.session, desk.session.node
    footer = _footer(desk, width)[: max(height // 2, 1)]
    rows = height - len(footer) - 1
    scene = live.scene_of(session, node, desk.pointed) if node else None
    if node and scene:
        shown = [*live.requests(session, node), *panels(scene, live.countdowns(node))]
        body = _with_menu(desk, layout.table(scene, desk.log, shown, width, height, len(footer) + 1), width)
    else:
        body = lobby(session, desk.log, desk.prompt.menu, width, rows)
    if desk.dialog:
        body = layout.in_the_middle(body, desk.dialog.lines(scene, width, rows))
    if session.question:
        body = layout.in_the_middle(body, _question(session.question, desk.says_yes, min(width, QUESTION_WIDTH)))
    return Picture([*body, *footer], _prompt(scene), _keys(desk, scene))


def _footer(desk: Desk, width: int) -> list[Line]:
    session, prompt = desk.session, desk.prompt
    if session.question:
        advice = _('Type "yes" or "no", or choose with ← → and Enter.')
    elif prompt.menu.is_open:
        advice = _("↑ ↓ choose, Enter picks, Esc goes back.")
    else:
        is_clear = not desk.is_covered or isinstance(desk.dialog, Ending)
        advice = live.advice(session, has_enter=is_clear and not prompt.text)
    message = wrap(desk.message.text, width, desk.message.style) if desk.message else []
    return [*message, *live.state_line(session, width), *wrap(advice, width)]


def _with_menu(desk: Desk, body: list[Line], width: int) -> list[Line]:
    menu, width = desk.prompt.menu, min(width, MENU_WIDTH)
    if not (menu.is_open or desk.prompt.text):
        return body
    lines = menu.lines(width - 4, max(min(OPEN_MENU if menu.is_open else HINTED_MENU, len(body) - 2), 1))
    if not lines:
        return body
    width = min(max(map(length, lines)) + 4, width)
    return overlay(body, layout.box([], lines, width, "" if menu.is_open else "Tab"), 0, len(body) - len(lines) - 2)


def _question(question: Question, says_yes: bool, width: int) -> list[Line]:
    buttons: Line = []
    for verb, is_chosen in ((Verb.YES, says_yes), (Verb.NO, not says_yes)):
        label = f"► {word(verb)} ◄" if is_chosen else f"  {word(verb)}  "
        buttons += [("", "  "), (style.CHOSEN if is_chosen else style.STRONG, label), ("", "  ")]
    title = _("Before you begin") if question.topic is Topic.AUTO_CLAIM else _("Are you sure?")
    lines = [[], *paragraphs([question.text], width - 4, style.STRONG), [], centred(buttons, width - 4)]
    return layout.box(heading(title), lines, width)


def _prompt(scene: Scene | None) -> Line:
    return [*(scene.player(scene.seat) if scene and scene.seat is not None else []), (style.ACCENT, "> ")]


def _keys(desk: Desk, scene: Scene | None) -> list[str]:
    if scene is None:
        return [_("↑↓ choose"), _("F1 help")]
    keys = [_("Tab moves"), _("F1 help")]
    keys += [_("^T trade")] if scene.seat is not None else []
    keys += [_("^F fast")] if Verb.FAST in verbs_now(desk.session) else []
    return [*keys, _("←→ deeds"), _("↑ log"), _("^O owners")]
