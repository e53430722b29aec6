"""Stands between a file's bot and the game, which trusts its bots to be right."""

import reprlib
from collections import Counter

import msgspec

from p2pgame.bots.bot import Bot, movers
from p2pgame.bots.files.faults import BotFailed, BotFault
from p2pgame.bots.files.loading import BotFile, bot_class
from p2pgame.bots.files.runner import run
from p2pgame.engine import Action, Bid, Board, Game

SECONDS_TO_MOVE = 10
MOST_MOVES_A_TURN = 500  # Building up the whole board takes about 110.

_brief = reprlib.Repr()
_brief.maxother = 300


class Referee:
    """Asks one file's bot for its moves in one game, and lets only legal ones through."""

    def __init__(self, file: BotFile) -> None:
        self._name, self._bot_class = file.name, bot_class(file)
        self._board: Board | None = None
        self._turn = 0
        self._moves: Counter[int] = Counter()  # in that turn, by seat

    def decide(self, game: Game, seat: int) -> Action | None:
        """Returns a legal move, or None if the game does not wait for the seat. Otherwise it raises BotFailed."""
        if seat not in movers(game):  # A table asks more often than the simulator, and the bot must not notice.
            return None
        twin = self._copy(game)
        returned: object = run(self._name, lambda: self._bot_class(twin, seat).decide(), SECONDS_TO_MOVE)
        if returned is None:
            if seat in game.awaited():
                raise BotFailed(self._name, BotFault.NO_MOVE, game.phase.value)
            return None
        action = self._well_formed(returned)
        if refused := game.refusal(seat, action):
            raise BotFailed(self._name, BotFault.ILLEGAL_MOVE, f"{action} ({refused.code})")
        self._count(game, seat, action)
        return action

    def _copy(self, game: Game) -> Game:
        """Copies of a game share the board's lists, so the bot is given a board of its own as well."""
        twin = game.copy()
        twin.board = self._board = self._board or Board(game.rules)
        return twin

    def _well_formed(self, returned: object) -> Action:
        """Checks the types and ranges of a move's fields, as another node would on reading it."""
        if not isinstance(returned, Action):
            raise BotFailed(self._name, BotFault.NOT_A_MOVE, _brief.repr(returned))
        try:
            action: Action = msgspec.convert(msgspec.to_builtins(returned), Action)
        except (TypeError, msgspec.ValidationError) as error:
            raise BotFailed(self._name, BotFault.NOT_A_MOVE, f"{_brief.repr(returned)} ({error})") from None
        return action

    def _count(self, game: Game, seat: int, action: Action) -> None:
        """Stops a bot that goes round in circles. Bids do not count, since they rise until the cash runs out."""
        if game.turn != self._turn:
            self._turn = game.turn
            self._moves.clear()
        if not isinstance(action, Bid):
            self._moves[seat] += 1
        if self._moves[seat] > MOST_MOVES_A_TURN:
            raise BotFailed(self._name, BotFault.ENDLESS_TURN, str(action))


class FileBot(Bot):
    """A file's bot in one seat of a simulated game."""

    def __init__(self, file: BotFile, game: Game, seat: int) -> None:
        super().__init__(game, seat)
        self._referee = Referee(file)

    def decide(self) -> Action | None:
        return self._referee.decide(self.game, self.seat)
