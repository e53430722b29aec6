"""Everything that the drawing code needs to know of one moment of a game, live or from a record."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from p2pgame.engine import Game
from p2pgame.engine.events import CardDrawn, Rolled
from p2pgame.record.history import Happened
from p2pgame.record.setup import Extras
from p2pgame.text.looks import Look, looks
from p2pgame.ui.screen import style
from p2pgame.ui.screen.cells import Span, StyledLine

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
    time_left: float | None = None  # seconds, if there is a time limit
    selected: int | None = None  # the square whose card is being looked at
    extras: Sequence[Extras] = ()  # the pieces and colours that were chosen

    @cached_property
    def looks(self) -> list[Look]:
        return looks(self.extras, len(self.names))

    def colour(self, seat: int) -> str:
        return style.PLAYERS[self.looks[seat].colour]

    @cached_property
    def dice(self) -> Sequence[int]:
        """Returns the faces of the latest throw. There are none before the first."""
        for happened in reversed(self.log[-LOOK_BACK:]):
            if isinstance(happened.event, Rolled):
                return happened.event.dice
        return ()

    @cached_property
    def card(self) -> CardDrawn | None:
        """Returns the latest card, if it was drawn after the latest throw."""
        for happened in reversed(self.log[-LOOK_BACK:]):
            if isinstance(happened.event, CardDrawn):
                return happened.event
            if isinstance(happened.event, Rolled):
                break
        return None

    def token(self, seat: int, *, is_small: bool = False) -> Span:
        """Draws a player's piece: between bars in jail, in square brackets on their turn, and otherwise round."""
        look, sign = style.piece(self.colour(seat)), self.looks[seat].sign
        if is_small:
            return look, sign
        if self.game.players[seat].jailed:
            return look, f"|{sign}|"
        if seat == self.game.active:
            return look, f"[{sign}]"
        return look, f"({sign})"

    def player(self, seat: int) -> StyledLine:
        return [self.token(seat), (f"bold {self.colour(seat)}", f" {self.names[seat]}")]

    def band(self, square: int, width: int, signs: str = "") -> StyledLine:
        """Draws a strip in the colour and pattern of the deed's group, with signs on it."""
        board = self.game.board
        rest = width - len(signs)
        if board.kind[square] != "street":
            return [(style.STRONG, signs), (style.QUIET, style.KIND_PATTERNS.get(board.kind[square], " ") * rest)]
        group = board.group[square]
        colour = self.game.rules.groups[group].colour
        pattern, ink = ("░", style.shade(colour)) if group % 2 else ("▓", colour)  # Neighbouring groups differ.
        return [
            (f"bold bg:{colour} {style.ink_on(colour)}", signs),
            (f"bg:{colour} {ink}", pattern * rest),
        ]
