"""This node's own count of the time that is left. It decides only when the node votes that the time is up."""

from collections.abc import Iterable
from math import ceil

from p2pgame.node.context import Context
from p2pgame.node.notices import SlowClocks, TimeLeft
from p2pgame.node.playing.log import Log
from p2pgame.node.playing.peers import Peers
from p2pgame.record.history import History
from p2pgame_protocol.wire import pack, reader

SAVE_EVERY = 5.0  # seconds, which is the most that a crash can add to the game
PATIENCE = 10.0  # seconds that the other clocks may lag before their players are named
WARNINGS = (600, 300, 60)  # The players are told when this many seconds are left.

_read = reader(tuple[int, int, int])


class GameClock:
    def __init__(self, context: Context, log: Log, peers: Peers) -> None:
        self._context = context
        self._log = log
        self._peers = peers
        self._counted_to = context.awake
        self._has_named_slow = False
        number, seconds, milliseconds = _read(log.journal.get("clock") or pack((0, 0, 0)))
        self._limit = number, seconds
        self._left = self._saved = milliseconds / 1000
        self._follow_limit()

    @property
    def left(self) -> float | None:
        """Returns the seconds that are left, or None if there is no limit."""
        self._follow_limit()
        if not self._limit[1]:
            return None
        return max(self._left, 0.0)

    def update(self, *, table_is_waiting: bool) -> None:
        """Counts the time since the last call, unless the game could not be played in it."""
        log, passed = self._log, self._context.awake - self._counted_to
        self._counted_to = self._context.awake
        if self.left is None or log.chain.is_over:
            return
        if not log.seating.plays(self._context.me):  # Whoever may yet get a seat goes by the players' clocks.
            self._follow_others()
        adapter = log.history.adapter
        is_everyone_here = all(map(self._peers.is_reachable, log.other_signers)) and not table_is_waiting
        is_running = is_everyone_here and log.chain.height > 0 and not adapter.away.issuperset(adapter.people())
        if is_running:
            self._count(passed)
        self._peers.clock = self._limit[0], ceil(max(self._left, 0))
        if self._left > -PATIENCE and abs(self._saved - self._left) >= SAVE_EVERY:
            self.save()

    def reported(self, history: History) -> int | None:
        """Returns the most time that any signer of a fork says is left there."""
        return self._most_left(history, history.seating.signers)

    def _follow_others(self) -> None:
        """With no signer in reach, another owner's count will do. That may be out of date, so it never adds time."""
        history = self._log.history
        owners = filter(self._peers.is_on_my_fork, history.seating.owners)
        if (left := self.reported(history)) is not None:
            self._left = left
        elif (left := self._most_left(history, owners)) is not None:
            self._left = min(self._left, left)

    def _most_left(self, history: History, keys: Iterable[bytes]) -> int | None:
        votes, statuses = history.adapter.votes, self._peers.statuses
        clocks = [statuses[key].clock for key in keys if key in statuses]
        left = [min(seconds, votes.time_limit) for number, seconds in clocks if number == votes.limit_number]
        if not (votes.time_limit and left):
            return None
        return max(left)

    def set_left(self, seconds: int | None, *, is_new_limit: bool) -> None:
        """Takes the time that a summary has shown, which its player has accepted.

        A limit that was set on their fork starts afresh, even if one on this fork had the same number and length.
        """
        if self.left is None:
            return
        if seconds is not None:
            self._left = seconds
        elif is_new_limit:
            self._left = self._limit[1]
        self.save()

    def save(self) -> None:
        self._saved = self._left
        self._log.journal.put("clock", pack((*self._limit, int(self._left * 1000))))

    def _count(self, passed: float) -> None:
        before, self._left = self._left, self._left - passed
        for warning in WARNINGS:
            if self._left <= warning < min(before, self._limit[1] - PATIENCE):
                self._context.outbox.notify(TimeLeft(warning))
        if self._left < -PATIENCE and not self._has_named_slow and (slow := self._log.history.slow_clocks()):
            self._has_named_slow = True
            self._context.outbox.notify(SlowClocks(slow))

    def _follow_limit(self) -> None:
        votes = self._log.history.adapter.votes
        if self._limit != (votes.limit_number, votes.time_limit):
            self._limit = votes.limit_number, votes.time_limit
            self._left = votes.time_limit
            self._has_named_slow = False
            self._peers.clock = self._limit
            self.save()  # The stored count must not be taken for that of a later limit with the same number.
