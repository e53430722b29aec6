"""The list of ways in which the line being typed can go on. It is worked out afresh, so it is never out of date."""

from collections.abc import Callable

from p2pgame.text.choices import Completion
from p2pgame.ui.screen import style
from p2pgame.ui.screen.cells import Line, cells, fit


class Menu:
    """The choice is remembered by its line, so that it stays put, or goes, when the list changes."""

    def __init__(self, find: Callable[[], list[Completion]]) -> None:
        self.options = find
        self.chosen_line: str | None = None

    @property
    def is_open(self) -> bool:
        return self.chosen_line is not None

    def chosen(self) -> Completion | None:
        return next((option for option in self.options() if option.line == self.chosen_line), None)

    def step(self, by: int) -> None:
        lines = [option.line for option in self.options()]
        if self.chosen_line in lines:
            self.chosen_line = lines[(lines.index(self.chosen_line) + by) % len(lines)]
        elif lines:
            self.chosen_line = lines[0 if by > 0 else -1]

    def close(self) -> None:
        self.chosen_line = None

    def lines(self, width: int, rows: int) -> list[Line]:
        options = self.options()
        place = next((place for place, option in enumerate(options) if option.line == self.chosen_line), 0)
        top = max(min(place - rows // 2, len(options) - rows), 0)
        labels = min(max((cells(option.label) for option in options), default=0) + 2, width * 2 // 3)
        lines: list[Line] = []
        for row, option in enumerate(options[top : top + rows], top):
            is_chosen = option.line == self.chosen_line
            has_more = (row == top > 0 and "↑") or (row == top + rows - 1 < len(options) - 1 and "↓")
            label = fit([(style.CHOSEN if is_chosen else style.STRONG, option.label)], labels)
            lines.append(
                [(style.ACCENT, f"{'►' if is_chosen else has_more or ' '} "), *label, (style.QUIET, option.note)]
            )
        return lines
