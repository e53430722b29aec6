"""Going on without someone: the player's `continue`, and the drops that this node signs because of it."""

from collections.abc import Iterable
from dataclasses import dataclass

from p2pgame.errors import TableCode, TableError
from p2pgame.node.context import Context
from p2pgame.node.notices import DropPlan, Proposed
from p2pgame.node.playing.admission import Admission
from p2pgame.node.playing.log import Log
from p2pgame.node.playing.presence import Presence
from p2pgame.node.playing.sync import Sync

IDLE = 10.0  # seconds that a connected player has for a move before `continue` takes effect


@dataclass
class Vote:
    """This node's standing wish to go on without some keys. It is signed as a drop at each new head."""

    without: set[bytes]
    may_close: frozenset[bytes]  # The player was warned that these seats would close.
    cast_at: float
    idle_at: bytes | None  # If they were only slow, the head at which they were. The vote lapses when it moves.


class DropVote:
    def __init__(self, context: Context, log: Log, presence: Presence, sync: Sync, admission: Admission) -> None:
        self.own: Vote | None = None
        self.proposal: Proposed | None = None
        self._context = context
        self._log = log
        self._presence = presence
        self._sync = sync
        self._admission = admission

    def plan(self) -> DropPlan:
        """Says what `continue` would do now. Raises TableError if it would do nothing."""
        log, me = self._log, self._context.me
        if log.chain.is_over:
            raise TableError(TableCode.OVER)
        without = self._droppable(with_idle=False)
        if not log.replica.is_signer:
            if me not in log.seating.away or not log.seating.plays(me):
                raise TableError(TableCode.NOT_SEATED)
            if without != set(log.seating.signers):  # An owner who is away may only drop all the signers.
                raise TableError(TableCode.AWAY)
        if self.proposal:
            without |= self.proposal.plan.keys
        if self.own:
            without |= self.own.without
        without = without or self.awaited()
        if not without:
            raise TableError(TableCode.NOBODY_MISSING)
        return self._plan(without)

    def vote(self, plan: DropPlan) -> None:
        idle_at = self._log.chain.head if plan.idle else None
        self.own = Vote(set(plan.keys), plan.closing, self._context.now, idle_at)
        self.proposal = None
        self._sync.fetch_from_all()  # The message that is missing here may have reached someone else.

    def update(self) -> None:
        """Lets the vote lapse when its reason has gone, and casts those votes that need no player."""
        if self.own:
            self.own.without &= self._droppable(with_idle=self.own.idle_at == self._log.chain.head)
            if not self.own.without:
                self.own = None
        proposal = self._find_proposal()
        if proposal and self._context.options.autoplay:
            self.vote(self._plan(proposal.plan.keys | self._presence.missing.keys()))
        elif proposal != self.proposal:
            self.proposal = proposal
            if proposal:
                self._context.outbox.notify(proposal)
        if not self.own and (plan := self._overdue()):
            self.vote(plan)

    def drop(self) -> tuple[tuple[bytes, ...], tuple[bytes, ...]] | None:
        """Returns the roster and the closed keys of the drop to sign now, if there is one."""
        log, vote, me = self._log, self.own, self._context.me
        if not vote and not log.replica.convictions:
            return None
        cheats = log.replica.cheats_at_table()
        without = self._due(vote) if vote else set()
        must_drop_cheats = bool(cheats) and log.replica.is_signer
        if me in cheats or not (without or must_drop_cheats):
            return None
        closing = self._closing(without)
        if vote and not closing <= vote.may_close:  # A draw has begun since the vote, so the player must say it again.
            self.own = None
            self._context.outbox.notify(self._plan(without))
            return None
        roster = log.seating.in_order({*log.seating.signers, me} - without - cheats)
        closed = log.seating.in_order(closing | cheats)
        may_sign = log.replica.is_signer or roster == (me,)
        is_free_redo = log.chain.is_drawing and not closed
        if may_sign and not is_free_redo and log.seating.allows_drop(roster, closed):
            return roster, closed
        return None

    def awaited(self) -> set[bytes]:
        """Returns the other signers whose move the game waits for."""
        keys = {self._log.seating.seats[seat].key for seat in self._log.history.game.awaited()}
        return {key for key in self._log.other_signers if key in keys}

    def _due(self, vote: Vote) -> set[bytes]:
        """Returns those whom a vote drops now. That is nobody, until it is known that they are still gone."""
        chain = self._log.chain
        is_about_idle = vote.idle_at == chain.head
        if is_about_idle and self._context.now < self._log.advanced_at + IDLE:
            return set()
        staying = (self._context.links.keys() & chain.seating.signers) - vote.without
        if not self._sync.has_compared(staying, since=vote.cast_at):
            return set()
        return vote.without & self._droppable(with_idle=is_about_idle)

    def _plan(self, keys: Iterable[bytes]) -> DropPlan:
        history, without = self._log.history, frozenset(keys)
        closing = self._closing(without)
        return DropPlan(
            without=history.names_of(without),
            closes=history.names_of(closing),
            alone=set(history.seating.signers) - without <= {self._context.me},
            idle=not without <= self._droppable(with_idle=False),
            keys=without,
            closing=closing,
        )

    def _closing(self, without: Iterable[bytes]) -> frozenset[bytes]:
        """Whoever holds up a draw may have seen its result, so going on without them costs their seat."""
        replica = self._log.replica
        if not self._log.chain.is_drawing:
            return frozenset()
        return frozenset(set(without) - replica.pool.answers.keys() - replica.cheats_at_table())

    def _droppable(self, *, with_idle: bool) -> set[bytes]:
        if self._admission.is_kept_out():
            return set(self._log.seating.signers)
        keys = self._presence.missing.keys() & self._log.seating.signers
        if with_idle:
            keys |= self.awaited()
        return keys

    def _find_proposal(self) -> Proposed | None:
        """Finds a drop that others have signed, that this node has not agreed to, and that it sees a reason for."""
        log, me = self._log, self._context.me
        signers = set(log.seating.signers) - log.replica.cheats_at_table()
        agreed = self.own.without if self.own else set()
        drops = [drop for drop in log.replica.pool.proposals() if drop.signer != me]
        for drop in drops:
            without = signers - set(drop.roster)
            if me in drop.roster and not without <= agreed and without <= self._droppable(with_idle=True):
                by = log.history.names_of(other.signer for other in drops if other.roster == drop.roster)
                return Proposed(by, self._plan(without))
        return None

    def _overdue(self) -> DropPlan | None:
        """Returns the vote that `--stand-in-after` casts. It never closes a seat, and never leaves one node alone."""
        after, signers = self._log.genesis.setup.stand_in_after, self._log.seating.signers
        missing = self._presence.missing_since
        if not after or not missing or self._context.me not in signers:
            return None
        if self._context.now < max(missing.values()) + after:
            return None
        # Of a split table only the larger part goes on. Of equal parts, the one with the first signer does.
        has_first_signer = signers[0] not in missing
        is_larger_part = (len(signers) - len(missing), has_first_signer) > (len(missing), not has_first_signer)
        plan = self._plan(missing)
        if is_larger_part and not plan.alone and not plan.closes:
            return plan
        return None
