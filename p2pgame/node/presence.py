"""Whom the table waits for, and why. Clocks decide only what is shown here, never what is in the log."""

from p2pgame.node.ledger import Ledger
from p2pgame.node.lines import Lines
from p2pgame.node.notices import Absence, Holding, Waiting
from p2pgame.node.peers import Peers
from p2pgame.node.post import Post
from p2pgame_protocol.chain import Fault, agree

FIRST_CONTACT = 2.5  # seconds to find the others after a start
BLINK = 0.5  # seconds that a link may be down, as when it is replaced
SILENCE = 4.0  # seconds that a signer may take to answer
DELIBERATION = 20.0  # seconds that a player may take to agree to go on


class Presence:
    def __init__(self, post: Post, ledger: Ledger, peers: Peers, lines: Lines) -> None:
        self.missing: dict[bytes, Absence] = {}
        self.missing_since: dict[bytes, float] = {}
        self.waiting = Waiting((), sees_nobody=False)
        self.holds: dict[bytes, float] = {}  # when each claim's countdown in this round ends
        self.is_going_on = False  # whether this node still stands by its latest drop
        self._post = post
        self._ledger = ledger
        self._peers = peers
        self._lines = lines
        self._started_at = post.now
        self._seen_at: dict[bytes, float] = {}
        self._back_at: dict[bytes, float] = {}
        self._opened_at: float | None = None
        self._proposed = b""  # the slot of this node's latest drop
        self._proposed_at = post.now

    def new_round(self) -> None:
        self.holds = {}
        self._opened_at = None

    def hold(self, key: bytes, seconds: int) -> None:
        if key not in self.holds and key in self._ledger.seating.signers:
            self.holds[key] = self._post.now + seconds
            self._post.tell(Holding(self._ledger.story.names_of([key]), seconds))

    def update(self) -> None:
        ledger, now = self._ledger, self._post.now
        if self._opened_at is None and ledger.round_is_open():
            self._opened_at = now
        others = [] if ledger.chain.is_over else ledger.other_signers
        holdouts = self._holdouts()
        self.missing = {key: why for key in others if (why := self._absence(key, holdouts))}
        self.missing_since = {key: self.missing_since.get(key, now) for key in self.missing}
        waiting = Waiting(
            tuple((name, why) for key, why in self.missing.items() for name in ledger.story.names_of([key])),
            sees_nobody=bool(self.missing) and not self._peers.linked(),
        )
        if waiting != self.waiting:
            self.waiting = waiting
            self._post.tell(waiting)

    def _absence(self, key: bytes, holdouts: set[bytes]) -> Absence | None:
        now, pool = self._post.now, self._ledger.replica.pool
        if not self._peers.is_reachable(key):
            self._back_at[key] = now
            is_gone = now > (self._seen_at[key] + BLINK if key in self._seen_at else self._started_at + FIRST_CONTACT)
            return Absence.UNREACHABLE if is_gone else None
        self._seen_at[key] = now
        status = self._peers.statuses.get(key)
        if key in self._ledger.replica.convictions and self._ledger.replica.is_signer:
            return None  # signers drop a cheat without waiting
        if key in self._lines.branches and status and not self._peers.is_on_my_line(key):
            return Absence.OTHER_LINE
        link = self._post.links.get(key)
        if link and not status and now > link.since + SILENCE:
            return Absence.SILENT  # as one is who plays a line on which this node was never let in
        if status and status.is_stale:
            return Absence.STALE
        if key in holdouts:
            return Absence.DISAGREES
        if key in pool.faulty and pool.faulty[key][1] is Fault.STATE:
            return Absence.OTHER_STATE
        if key in pool.answers:
            mine = pool.answers.get(self._post.me)
            return Absence.OTHER_BOTS if mine and not agree([mine.body, pool.answers[key].body]) else None
        if self._opened_at is None or self._ledger.replica.cheats_at_table():
            return None
        due = max(self._opened_at, self.holds.get(key, 0), self._back_at.get(key, 0)) + SILENCE
        return Absence.SILENT if now > due else None

    def _holdouts(self) -> set[bytes]:
        """Those on this node's latest roster who have not signed it in good time."""
        drops = self._ledger.replica.pool.drops
        if self._post.me not in drops:
            return set()
        place = next(reversed(drops[self._post.me]))
        if place != self._proposed:
            self._proposed, self._proposed_at = place, self._post.now
        if self._post.now < self._proposed_at + DELIBERATION or not self.is_going_on:
            return set()
        [mine] = [drop for drop in self._ledger.replica.pool.proposals() if drop.signer == self._post.me]
        return {key for key in mine.roster if place not in drops.get(key, ())}
