"""Whom the table waits for, and why. Clocks decide only what is shown here, and never what is in the log."""

from collections import Counter

from msgspec.structs import replace

from p2pgame.names import Names
from p2pgame.node.context import Context
from p2pgame.node.notices import ClaimCountdown, Waiting, WaitReason
from p2pgame.node.playing.forks import Forks
from p2pgame.node.playing.log import Log
from p2pgame.node.playing.peers import Peers
from p2pgame_protocol.chain import Fault, agree
from p2pgame_protocol.messages import slot

FIRST_CONTACT = 2.5  # seconds to find the others after a start
LINK_GAP = 0.5  # seconds that a link may be down unremarked, as when it is replaced
SILENCE = 4.0  # seconds that a signer may take to answer
MAX_COMEBACKS = 3
DELIBERATION = 20.0  # seconds that a player may take to agree to go on
BUSY = (WaitReason.CHOOSING, WaitReason.READING)  # The player is answering a question on their own screen.


class Presence:
    def __init__(self, context: Context, log: Log, peers: Peers, forks: Forks) -> None:
        self.missing: dict[bytes, WaitReason] = {}
        self.missing_since: dict[bytes, float] = {}  # By the node's time awake. A time of being busy does not count.
        self.waiting = Waiting((), sees_nobody=False)
        self._context = context
        self._log = log
        self._peers = peers
        self._forks = forks
        self._started_at = context.now
        self._first_height = log.chain.height
        self._reachable_at: dict[bytes, float] = {}  # When each signer was last reachable.
        self._unreachable: set[bytes] = set()
        self._comebacks: Counter[bytes] = Counter()  # How often each signer has been reached anew in this round.
        self._back_at: dict[bytes, float] = {}  # The last of those times that earned it more time to answer.
        self._quit_at: dict[bytes, float] = {}
        self._round_opened_at: float | None = None
        self._held_until: dict[bytes, float] = {}  # When each claim's countdown in this round ends.
        self._roster: tuple[bytes, ...] = ()  # That of the drop which this node stands by, at whatever head.
        self._roster_since = context.now

    def new_round(self) -> None:
        self._held_until = {}
        self._round_opened_at = None
        self._comebacks.clear()

    def new_fork(self) -> None:
        """Whoever was missing from one fork may be the very players of the next."""
        self.missing = {key: why for key, why in self.missing.items() if not self._peers.is_reachable(key)}
        self.missing_since = {key: self.missing_since[key] for key in self.missing}

    def hold(self, key: bytes, seconds: int) -> None:
        """Gives a signer extra time in this round, once, for its player to claim rent."""
        if key not in self._held_until and key in self._log.seating.signers:
            self._held_until[key] = self._context.now + seconds
            self._context.outbox.notify(
                ClaimCountdown(self._claimants(key) or self._log.history.names_of([key]), seconds)
            )

    def take_quit(self, key: bytes) -> None:
        self._quit_at[key] = self._context.now

    def connected(self, key: bytes) -> None:
        if key in self._log.seating.owners:
            self._reachable_at[key] = self._context.now
            self._came_back(key)

    def _came_back(self, key: bytes) -> None:
        """Gives a signer more time, but only a few times in a round. Otherwise it could stall by reconnecting."""
        self._unreachable.discard(key)
        self._comebacks[key] += 1
        if self._comebacks[key] <= MAX_COMEBACKS:
            self._back_at[key] = self._context.now

    def is_gone(self, key: bytes) -> bool:
        """The table also waits for a player who is answering a question on their own screen, but they are not gone."""
        return self.missing.get(key) not in (None, *BUSY)

    def was_reached(self, key: bytes) -> bool:
        """Says whether a signer has been reachable, or has asked for its seat, since this node started."""
        transfers = self._log.history.transfers
        has_asked = any(each.receiver == key and each.round >= self._first_height for each in transfers)
        return key in self._reachable_at or has_asked

    def countdowns(self) -> dict[Names, float]:
        """Returns when the time ends for each claim that is still open."""
        return {names: deadline for key, deadline in self._held_until.items() if (names := self._claimants(key))}

    def _claimants(self, key: bytes) -> Names:
        """Returns the players at this signer's keyboard who have rent to claim."""
        history = self._log.history
        return tuple(history.names[seat] for seat in history.seating.seats_of(key) if history.game.has_claim(seat))

    def update(self, *, is_going_on: bool) -> None:
        """`is_going_on` says whether this node still stands by the latest drop that it signed."""
        log, now = self._log, self._context.now
        if self._round_opened_at is None and (log.replica.has_answered or log.round_is_open()):
            self._round_opened_at = now
        holdouts = self._holdouts(is_going_on=is_going_on)
        awaited = [] if log.chain.is_over else log.other_signers
        were_busy = {key for key, why in self.missing.items() if why in BUSY}
        self.missing = {key: why for key in awaited if (why := self._why_missing(key, holdouts))}
        self.missing_since = {key: since for key, since in self.missing_since.items() if key not in were_busy}
        self.missing_since = {key: self.missing_since.get(key, self._context.awake) for key in self.missing}
        shown = self.missing
        if self._peers.is_reading:  # It is the others who wait for this node.
            shown = {}
        waiting = Waiting(
            tuple((name, why) for key, why in shown.items() for name in log.history.names_of([key])),
            sees_nobody=bool(shown) and not self._peers.linked(),
            has_met_nobody=bool(shown) and not self._reachable_at,
            is_reading=self._peers.is_reading,
        )
        if waiting != replace(self.waiting, is_reading=waiting.is_reading):  # That alone is no news.
            self.waiting = waiting
            self._context.outbox.notify(waiting)

    def _why_missing(self, key: bytes, holdouts: set[bytes]) -> WaitReason | None:
        now, replica = self._context.now, self._log.replica
        if not self._peers.is_reachable(key):
            self._unreachable.add(key)
            return self._why_unreachable(key) or self.missing.get(key)  # A short gap changes nothing.
        if key in self._unreachable:
            self._came_back(key)
        self._reachable_at[key] = now
        if key in replica.convictions:  # Signers drop a cheat without waiting for it. For the rest, it is gone.
            return None if replica.is_signer else WaitReason.SILENT
        link, status = self._context.links.get(key), self._peers.statuses.get(key)
        if status and status.is_reading:
            return WaitReason.READING
        if status and status.is_choosing and self._log.chain.height == 0:
            return WaitReason.CHOOSING
        if self.missing.get(key) in BUSY:  # Its player has answered, and its message may still be on its way.
            self._came_back(key)
        if status and key in self._forks.by_peer and not self._peers.is_on_my_fork(key):
            return WaitReason.OTHER_FORK
        if link and not status and now > self._back_at.get(key, link.since) + SILENCE:
            return WaitReason.SILENT  # It may be playing a fork on which this node was never let in.
        if replica.next_round.secret_is_spent and not replica.cheats_at_table():
            return WaitReason.OTHER_FORK  # This node will not reveal here, so one side must go on without the other.
        if status and status.is_stale:
            return WaitReason.STALE
        if key in holdouts:
            return WaitReason.DISAGREES
        return self._why_not_in_round(key)

    def _why_unreachable(self, key: bytes) -> WaitReason | None:
        deadline = self._started_at + FIRST_CONTACT
        if key in self._reachable_at:
            deadline = self._reachable_at[key] + LINK_GAP
        if self._context.now <= deadline:
            return None
        if key in self._quit_at and self._quit_at[key] + SILENCE > deadline:  # They have not been back since.
            return WaitReason.QUIT
        return WaitReason.UNREACHABLE

    def _why_not_in_round(self, key: bytes) -> WaitReason | None:
        """Says why a reachable signer holds up the round that has begun, if it does."""
        replica, pool = self._log.replica, self._log.replica.pool
        if key in pool.faulty and pool.faulty[key][1] is Fault.STATE:
            return WaitReason.OTHER_STATE
        if key in pool.answers:
            own = pool.answers.get(self._context.me)
            if own and not agree([own.body, pool.answers[key].body]):
                return WaitReason.OTHER_BOTS
            return None
        if self._round_opened_at is None or replica.cheats_at_table():
            return None
        could_answer_at = max(self._round_opened_at, self._held_until.get(key, 0), self._back_at.get(key, 0))
        if self._context.now > could_answer_at + SILENCE:
            return WaitReason.SILENT
        return None

    def _holdouts(self, *, is_going_on: bool) -> set[bytes]:
        """Returns those on the roster of this node's latest drop who have not signed it in good time."""
        pool, me, now = self._log.replica.pool, self._context.me, self._context.now
        own = next((drop for drop in pool.proposals() if drop.signer == me), None)
        roster = own.roster if own and is_going_on else ()
        if roster != self._roster:
            self._roster, self._roster_since = roster, now
        if not own or now < self._roster_since + DELIBERATION:
            return set()
        lacking = {key for key in roster if slot(own) not in pool.drops.get(key, ())}
        # Whoever has gone a step further, and would also leave out those who sign no drop at all, does not disagree.
        willing = tuple(key for key in roster if key in pool.drops)
        return lacking - {drop.signer for drop in pool.proposals() if drop.roster == willing != roster}
