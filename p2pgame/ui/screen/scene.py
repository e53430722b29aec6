"""What is drawn: one moment of a game, at the table or from a record."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from string import ascii_uppercase

from p2pgame.engine import Game
from p2pgame.engine.events import CardDrawn, Rolled
from p2pgame.record.history import Happened
from p2pgame.text.matching import fold
from p2pgame.ui.screen import style
from p2pgame.ui.screen.cells import Line, Span

LOOK_BACK = 200  # events, in search of the latest throw


@dataclass
class Scene:
    game: Game
    names: Sequence[str]
    log: Sequence[Happened]
    fortunes: Sequence[tuple[int, ...]]
    seat: int | None = None  # the one that the prompt speaks to
    own: Sequence[int] = ()  # every seat at this keyboard
    notes: Mapping[int, str] = field(default_factory=dict)  # a word about a seat, such as "away"
    watchers: Sequence[str] = ()
    pointed: int | None = None  # the square whose card is being looked at

    @cached_property
    def letters(self) -> list[str]:
        """Each player's own letter: the first of their name that nobody before them has."""
        letters: list[str] = []
        for name in self.names:
            wishes = chain(fold(name).upper(), ascii_uppercase)
            letters.append(next(each for each in wishes if each in ascii_uppercase and each not in letters))
        return letters

    @cached_property
    def latest(self) -> tuple[Rolled | None, CardDrawn | None]:
        """The latest throw, and the latest card drawn since."""
        card = None
        for happened in reversed(self.log[-LOOK_BACK:]):
            if isinstance(happened.event, Rolled):
                return happened.event, card
            if isinstance(happened.event, CardDrawn):
                card = card or happened.event
        return None, card

    def token(self, seat: int, *, is_small: bool = False) -> Span:
        """In square brackets for the player whose turn it is, and behind bars for a prisoner."""
        left, right = "||" if self.game.players[seat].jailed else "[]" if seat == self.game.active else "()"
        text = self.letters[seat] if is_small else left + self.letters[seat] + right
        return f"reverse bold {style.PLAYERS[seat]} bg:{style.INK}", text

    def player(self, seat: int) -> Line:
        return [self.token(seat), (f"bold {style.PLAYERS[seat]}", f" {self.names[seat]}")]

    def band(self, square: int, width: int, signs: str = "") -> Line:
        """A strip in the colour and pattern of the deed's group, with signs on it."""
        board = self.game.board
        rest = width - len(signs)
        if board.kind[square] != "street":
            return [(style.STRONG, signs), (style.QUIET, style.KIND_PATTERNS.get(board.kind[square], " ") * rest)]
        group = board.group[square]
        colour = self.game.rules.groups[group].colour
        pattern, ink = ("░", style.shade(colour)) if group % 2 else ("▓", colour)  # neighbouring groups take turns
        return [
            (f"bold bg:{colour} {style.ink_on(colour)}", signs),
            (f"bg:{colour} {ink}", pattern * rest),
        ]
