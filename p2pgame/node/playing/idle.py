"""A player who has walked away from a running node is played by that node, which stays in every draw."""

from collections.abc import Callable
from math import inf

from p2pgame.node.context import Context
from p2pgame.node.notices import AreYouThere
from p2pgame.node.playing.log import Log
from p2pgame.node.playing.move_queue import MoveQueue
from p2pgame_protocol.notes import Meaning

IDLE = 10.0  # seconds that the game must have waited for a player, before others can have their node ask them
COUNTDOWN = 15  # seconds that the player then has to answer
RING_GAP = 60.0  # seconds between two such questions


class IdleWatch:
    """Only this node's own clock decides, so nobody else can hurry a player into `away`."""

    def __init__(self, context: Context, log: Log, moves: MoveQueue, signal: Callable[[Meaning], None]) -> None:
        self._context = context
        self._log = log
        self._moves = moves
        self._signal = signal
        self._awaited: list[int] = []
        self._awaited_since = 0.0
        self._is_asked = False
        self._rang_at = -inf
        self._is_counting = False

    @property
    def goes_away_at(self) -> float | None:
        if not self._is_counting:
            return None
        return self._context.now + self._rang_at + COUNTDOWN - self._context.awake

    def asked(self) -> None:
        """Takes another player's question. It lasts for as long as the game waits for the same seats."""
        self._is_asked = bool(self._awaited)

    def player_is_here(self) -> None:
        if self._is_counting:
            self._signal(Meaning.HERE)
            self._is_counting = self._is_asked = False

    def player_moved(self) -> None:
        self._wait_for([])

    def update(self, *, table_is_waiting: bool) -> None:
        """While the table waits for someone else, nobody is held up by the player here."""
        awaited = [] if table_is_waiting else self._awaited_seats()
        if awaited != self._awaited:
            self._wait_for(awaited)
        if not awaited:
            return
        awake = self._context.awake
        if self._is_counting and awake >= self._rang_at + COUNTDOWN:
            self._moves.wants_away.update(awaited)
            self._wait_for([])
        elif not self._is_counting and self._is_overdue() and awake >= self._rang_at + RING_GAP:
            self._is_counting, self._rang_at = True, awake
            names = tuple(self._log.history.names[seat] for seat in awaited)
            self._context.outbox.notify(AreYouThere(names, COUNTDOWN))

    def _is_overdue(self) -> bool:
        waited = self._context.awake - self._awaited_since
        turn_timer = self._log.genesis.setup.stand_in_after
        if self._is_asked and waited >= IDLE:
            return True
        is_anyone_waiting = len(self._log.history.adapter.people()) > len(self._awaited)
        return bool(turn_timer) and waited >= turn_timer and is_anyone_waiting

    def _awaited_seats(self) -> list[int]:
        if self._context.options.autoplay or not self._log.replica.is_signer:
            return []
        moves = self._moves
        own = set(moves.seats) - moves.wants_away - moves.queued.keys()
        return [seat for seat in self._log.history.game.awaited() if seat in own]

    def _wait_for(self, seats: list[int]) -> None:
        self._awaited, self._awaited_since = seats, self._context.awake
        self._is_asked = self._is_counting = False
