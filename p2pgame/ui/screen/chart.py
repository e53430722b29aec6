"""Everyone's fortune over time, as lines that each carry their player's letter."""

from itertools import groupby
from operator import itemgetter

from p2pgame.text.amounts import number
from p2pgame.text.i18n import _
from p2pgame.ui.screen import style
from p2pgame.ui.screen.cells import Line, Span, apart, cells
from p2pgame.ui.screen.scene import Scene

LETTER_EVERY = 16  # columns


def chart(scene: Scene, width: int, height: int) -> list[Line]:
    """It samples one turn for each column, so a long game costs no more than a short one."""
    game, fortunes, rows = scene.game, scene.fortunes, height - 1
    if rows < 2 or width < LETTER_EVERY or not fortunes:
        return []
    margin = cells(number(max(max(each) for each in fortunes[:: len(fortunes) // width + 1]) * 10))
    columns = max(width - margin - 1, 2)
    samples = [fortunes[column * (len(fortunes) - 1) // (columns - 1)] for column in range(columns)]
    low, high = min(map(min, samples)), max(map(max, samples))
    grid: list[Line] = [[("", " ")] * columns for _row in range(rows)]
    seats = sorted(range(len(scene.names)), key=game.fortune)  # the leader is drawn on top
    paths = {seat: [round((high - each[seat]) * (rows - 1) / (high - low or 1)) for each in samples] for seat in seats}
    for seat, path in paths.items():
        _draw(grid, path, style.PLAYERS[seat])
    for seat, path in paths.items():
        for column in range(columns - 1 - 2 * seat, 0, -LETTER_EVERY):
            grid[path[column]][column] = scene.token(seat, is_small=True)
    labels = {
        0: high,
        rows // 2: round(high - (high - low) * (rows // 2) // (rows - 1), 3 - len(str(high))),
        rows - 1: low,
    }
    lines = [[_label(labels.get(row), margin), *_joined(spans)] for row, spans in enumerate(grid)]
    turns = max(player.turns for player in game.players)
    first, last = (_("turn {turn}").format(turn=turn) for turn in (1, turns))
    return [*lines, apart([(style.QUIET, " " * (margin + 1) + first)], [(style.QUIET, last)], width)]


def _draw(grid: list[Line], path: list[int], colour: str) -> None:
    for column, (before, row) in enumerate(zip([path[0], *path], path, strict=False)):
        for between in range(min(before, row) + 1, max(before, row)):
            grid[between][column] = colour, "│"
        leaves, arrives = "──" if before == row else "╯╭" if row < before else "╮╰"
        grid[before][column], grid[row][column] = (colour, leaves), (colour, arrives)


def _joined(spans: Line) -> Line:
    return [(look, "".join(text for _look, text in run)) for look, run in groupby(spans, key=itemgetter(0))]


def _label(amount: int | None, width: int) -> Span:
    return style.QUIET, " " * width + "│" if amount is None else f"{number(amount):>{width}}┤"
