"""Lines of styled text, measured in a terminal's cells. Text is never read as markup."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import chain, repeat, zip_longest
from typing import TypeAlias

from prompt_toolkit.utils import get_cwidth

Span: TypeAlias = tuple[str, str]  # a style and its text
Line: TypeAlias = list[Span]

# Terminals disagree on the width of emoji that are joined, toned or paired into flags, so each part stands alone.
_STEADY: dict[int, str] = {
    **dict.fromkeys([*range(0x20), *range(0x7F, 0xA1)], " "),
    **dict.fromkeys([0x200D, 0x20E3, 0xFE0E, 0xFE0F, *range(0x1F3FB, 0x1F400)], ""),
    **{0x1F1E6 + letter: chr(ord("A") + letter) for letter in range(26)},
}
_WORD = re.compile(r"( *)((?:[^ ]|(?<=\d) (?=\d{3}\b|kr\b|[$€£]))+)")
_FIRST_COLUMN = re.compile(r" +[^ ]+  +")


def steady(text: str) -> str:
    """The text as it is drawn."""
    return text.translate(_STEADY)


@lru_cache(maxsize=4096)
def cells(text: str) -> int:
    return len(text) if text.isascii() else sum(map(get_cwidth, steady(text)))


def length(line: Line) -> int:
    return sum([cells(text) for _style, text in line])


def styled(line: Line, style: str) -> Line:
    """The line with a style beneath its own."""
    return [(f"{style} {own}", text) for own, text in line]


def cut(line: Line, start: int, stop: int) -> Line:
    """Those cells of the line, with blanks where it has none, or only half of a wide character."""
    kept: Line = []
    at = 0
    for style, text in line:
        size = cells(text)
        if start <= at and at + size <= stop:
            kept.append((style, text))
        elif at < stop and start < at + size:
            kept.append((style, _cut_text(text, start - at, stop - at)))
        at += size
    return [*kept, ("", " " * (stop - max(at, start)))] if at < stop else kept


def fit(line: Line, width: int) -> Line:
    """Exactly this wide: padded, or cut short with an ellipsis."""
    if (spare := width - length(line)) >= 0:
        return [*line, ("", " " * spare)] if spare else line
    if width < 1:
        return []
    kept = cut(line, 0, width - 1)
    return [*kept, ((kept or line)[-1][0], "…")]


def centred(line: Line, width: int) -> Line:
    return fit([("", " " * ((width - length(line)) // 2)), *line], width)


def apart(left: Line, right: Line, width: int) -> Line:
    """One at each end. The left one gives way."""
    return cut([*fit(left, max(width - length(right), 0)), *right], 0, width)


def wrap(text: str, width: int, style: str = "") -> list[Line]:
    """Breaks at spaces where it can, but not inside an amount. An indent, or a first column, is kept on every row."""
    if cells(text) <= width:
        return [[(style, text)]]
    if (column := _FIRST_COLUMN.match(text)) and (size := cells(column[0])) <= width // 2:
        leads = chain([column[0]], repeat(" " * size))
        return [
            [(style, lead + row)]
            for lead, [(_style, row)] in zip(leads, wrap(text[column.end() :], width - size), strict=False)
        ]
    indent = " " * min(len(text) - len(text.lstrip(" ")), width // 2)
    room = max(width - len(indent), 2)
    rows = [""]
    for gap, word in _WORD.findall(text):
        if rows[-1] and cells(rows[-1] + gap + word) <= room:
            rows[-1] += gap + word
            continue
        rows += [""] if rows[-1] else []
        for char in word:
            if cells(rows[-1] + char) > room:
                rows.append("")
            rows[-1] += char
    return [[(style, indent + row)] for row in rows]


def paragraphs(texts: Iterable[str], width: int, style: str = "") -> list[Line]:
    return [row for text in texts for row in wrap(text, width, style)]


def block(lines: Sequence[Line], width: int, height: int) -> list[Line]:
    """Exactly this wide and this high."""
    return [fit(line, width) for line in [*lines, *[[]] * (height - len(lines))][: max(height, 0)]]


def beside(*blocks: Sequence[Line]) -> list[Line]:
    return [[span for line in row for span in line] for row in zip_longest(*blocks, fillvalue=Line())]


def overlay(under: Sequence[Line], over: Sequence[Line], x: int, y: int) -> list[Line]:
    lines = list(under)
    for row, line in enumerate(over, y):
        if 0 <= row < len(lines):
            lines[row] = [*cut(lines[row], 0, x), *line, *cut(lines[row], x + length(line), length(lines[row]))]
    return lines


@lru_cache(maxsize=512)
def _cut_text(text: str, start: int, stop: int) -> str:
    kept, at = "", 0
    for char in steady(text):
        end = at + get_cwidth(char)
        is_inside = start <= at and end <= stop and end > start
        kept += char if is_inside else " " * (min(end, stop) - max(at, start))
        at = end
    return kept
