"""Where things go. The log and the panels lie under the board, or beside it in a wide window."""

from collections.abc import Sequence

from p2pgame.text.i18n import _
from p2pgame.ui.screen import board, style
from p2pgame.ui.screen.cells import Line, beside, block, cut, fit, length, overlay, styled, wrap
from p2pgame.ui.screen.centre import centre, players
from p2pgame.ui.screen.log import Log
from p2pgame.ui.screen.panels import Panel, deed
from p2pgame.ui.screen.scene import Scene

FOOTER = 3  # rows, unless one of them is too long
UNDER = 6  # the fewest rows under the board
WIDE = 118  # columns from which the log goes beside the board
CARD_WIDTH = 46


def table(scene: Scene, log: Log, panels: Sequence[Panel], width: int, height: int, footer: int) -> list[Line]:
    """All but the footer. The board's size depends on the window alone, so that it never jumps."""
    usual, rows = height - FOOTER, height - footer
    if width < board.MIN_WIDTH or usual < board.MIN_HEIGHT + UNDER:
        advice = _("The board needs a window of 80×24.")
        top = [[(style.QUIET, advice)], *players(scene, width, with_dice=True)]
        lines = _stacked(scene, log, panels, block(top, width, len(top)), width, rows)
    elif width >= WIDE:
        aside = min(max(width * 3 // 10, WIDE - board.MIN_WIDTH), 64)
        ring = block(board.ring(scene, width - aside, usual, centre), width - aside, rows)
        lines = beside(ring, [[("", " ")]] * rows, _aside(scene, log, panels, aside - 1, rows))
        width -= aside
    else:
        lines = _stacked(
            scene, log, panels, board.ring(scene, width, usual - max(UNDER, usual // 3 - 1), centre), width, rows
        )
    if scene.pointed is None:
        return lines
    card, size = deed(scene, scene.pointed), min(CARD_WIDTH, width)
    is_on_the_left = scene.pointed in range(6, 26)
    return overlay(lines, box(card.title, card.lines(size - 4), size), width - size if is_on_the_left else 0, 4)


def rule(title: Line, width: int) -> Line:
    if not title:
        return [(style.BORDER, "─" * width)]
    words = fit(title, min(length(title), width - 4))
    return cut([(style.BORDER, "─ "), *words, (style.BORDER, " " + "─" * width)], 0, width)


def box(title: Line, lines: Sequence[Line], width: int, foot: str = "") -> list[Line]:
    """The lines have four columns fewer than the box."""
    edge = style.BORDER
    rows = [
        [(edge, "╭"), *rule(title, width - 2), (edge, "╮")],
        *([(edge, "│ "), *fit(line, width - 4), (edge, " │")] for line in lines),
        [(edge, "╰"), *rule([(style.QUIET, foot)] if foot else [], width - 2), (edge, "╯")],
    ]
    return [styled(row, style.BOX) for row in rows]


def in_the_middle(under: Sequence[Line], over: Sequence[Line]) -> list[Line]:
    x = (length(under[0]) - length(over[0])) // 2 if under else 0
    return overlay(under, over, x, max((len(under) - len(over)) // 2, 0))


def _column(panels: Sequence[Panel], width: int) -> list[Line]:
    return [line for panel in panels for line in (*_title(panel.title, width), *panel.lines(width))]


def _title(title: Line, width: int) -> list[Line]:
    if length(title) + 4 <= width:
        return [rule(title, width)]
    return [rule([], width), *wrap("".join(text for _style, text in title), width, style.ACCENT)]


def _stacked(scene: Scene, log: Log, panels: Sequence[Panel], top: list[Line], width: int, height: int) -> list[Line]:
    """Urgent panels that do not fit beside the log get the whole width, and then some of the board."""
    rows, narrow = max(height - len(top), 0), width * 9 // 20
    urgent = [panel for panel in panels if panel.is_urgent]
    if width >= board.MIN_WIDTH and len(_column(urgent, narrow)) <= rows:
        left = width - narrow - 2
        log_rows = [rule(log.chat_title(), left), *log.tail(scene, left, rows - 1)]
        shown = _fitting(panels, narrow, rows)
        divider = block([[(style.BORDER, "┬─")], *[[(style.BORDER, "│")]] * rows], 2, rows)
        return [*top, *beside(block(log_rows, left, rows), divider, block(shown, narrow, rows))]
    asked = _column(urgent, width)[:height]
    rows -= len(asked)
    log_rows = [rule(log.chat_title(), width)] if rows > 2 else []
    log_rows += log.tail(scene, width, rows - len(log_rows)) if rows > 0 else []
    return block([*block([*top, *log_rows], width, height - len(asked)), *asked], width, height)


def _aside(scene: Scene, log: Log, panels: Sequence[Panel], width: int, height: int) -> list[Line]:
    urgent = _column([panel for panel in panels if panel.is_urgent], width)
    rows = min(max(len(urgent), min(height // 3 + 1, 12)), height)
    log_rows = [rule(log.chat_title(), width), *log.tail(scene, width, height - rows - 1)]
    return [*block(log_rows, width, height - rows), *block(_fitting(panels, width, rows), width, rows)]


def _fitting(panels: Sequence[Panel], width: int, rows: int) -> list[Line]:
    """The first panel, and those after it that have room for more than their title."""
    lines = _column(panels[:1], width)
    for panel in panels[1:]:
        if len(lines) + 3 <= rows:
            lines += _column([panel], width)
    return lines
