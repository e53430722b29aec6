"""Going on without someone: the player's `continue`, and the drops that follow from it."""

from collections.abc import Iterable
from dataclasses import dataclass

from p2pgame.node.catchup import CatchUp
from p2pgame.node.door import Door
from p2pgame.node.ledger import Ledger
from p2pgame.node.notices import Hindered, Hindrance, Plan, Proposed
from p2pgame.node.post import Post
from p2pgame.node.presence import Presence
from p2pgame.node.setup import Habits

IDLE = 10.0  # seconds that a connected player has for a move before `continue` takes effect


@dataclass
class Decision:
    without: set[bytes]
    may_close: frozenset[bytes]
    taken_at: float
    idle_at: bytes | None  # the head at which they were only slow; the decision lapses with it


class GoingOn:
    def __init__(
        self, post: Post, ledger: Ledger, presence: Presence, catch_up: CatchUp, door: Door, habits: Habits
    ) -> None:
        self.decision: Decision | None = None
        self.proposal: Proposed | None = None
        self._post = post
        self._ledger = ledger
        self._presence = presence
        self._catch_up = catch_up
        self._door = door
        self._habits = habits

    def plan(self) -> Plan:
        """What `continue` would do now. Raises Hindered if nothing."""
        ledger, me = self._ledger, self._post.me
        missing = self._droppable(with_idle=False)
        if ledger.chain.is_over:
            raise Hindered(Hindrance.OVER)
        if not ledger.replica.is_signer:
            if me not in ledger.seating.away or not ledger.seating.plays(me):
                raise Hindered(Hindrance.NOT_SEATED)
            if missing != set(ledger.seating.signers):
                raise Hindered(Hindrance.AWAY)
        without = missing | (self.proposal.plan.keys if self.proposal else set())
        if self.decision:
            without |= self.decision.without
        if not (without := without or self.awaited()):
            raise Hindered(Hindrance.NOBODY_MISSING)
        return self._plan(without)

    def decide(self, plan: Plan) -> None:
        idle_at = self._ledger.chain.head if plan.idle else None
        self.decision = Decision(set(plan.keys), plan.closing, self._post.now, idle_at)
        self.proposal = None
        self._catch_up.fetch_from_all()  # the message that is missing here may be with someone else

    def update(self) -> None:
        """Lets a decision lapse when its reason has, and takes those that need no player."""
        if decision := self.decision:
            decision.without &= self._droppable(with_idle=decision.idle_at == self._ledger.chain.head)
            if not decision.without:
                self.decision = None
        proposal = self._proposal()
        if proposal and self._habits.autoplay:
            self.decide(self._plan(proposal.plan.keys | self._presence.missing.keys()))
        elif proposal != self.proposal:
            self.proposal = proposal
            if proposal:
                self._post.tell(proposal)
        if not self.decision and (plan := self._overdue()):
            self.decide(plan)
        self._presence.is_going_on = bool(self.decision or self._ledger.replica.cheats_at_table())

    def drop(self) -> tuple[tuple[bytes, ...], tuple[bytes, ...]] | None:
        """The roster and the closed seats to sign now, if any."""
        ledger, decision, me = self._ledger, self.decision, self._post.me
        if not decision and not ledger.replica.convictions:
            return None
        cheats = ledger.replica.cheats_at_table()
        without = self._due(decision) if decision else set()
        if me in cheats or not (without or (cheats and ledger.replica.is_signer)):
            return None
        closing = self._closing(without)
        if decision and not closing <= decision.may_close:
            self.decision = None
            self._post.tell(self._plan(without))
            return None
        seating = ledger.seating
        roster = seating.in_order({*seating.signers, me} - without - cheats)
        closed = seating.in_order(closing | cheats)
        is_allowed = seating.allows_drop(roster, closed) and (ledger.replica.is_signer or roster == (me,))
        return (roster, closed) if is_allowed and (closed or not ledger.chain.is_drawing) else None

    def _due(self, decision: Decision) -> set[bytes]:
        """Whom a decision drops now. Nobody, while it is not known that they are still gone."""
        chain = self._ledger.chain
        is_early = decision.idle_at == chain.head and self._post.now < self._ledger.reached_at + IDLE
        staying = (self._post.links.keys() & chain.seating.signers) - decision.without
        if is_early or not self._catch_up.has_compared(staying, since=decision.taken_at):
            return set()
        return decision.without & self._droppable(with_idle=decision.idle_at == chain.head)

    def _plan(self, keys: Iterable[bytes]) -> Plan:
        story, without = self._ledger.story, frozenset(keys)
        closing = self._closing(without)
        return Plan(
            without=story.names_of(without),
            closes=story.names_of(closing),
            alone=set(story.seating.signers) - without <= {self._post.me},
            idle=not without <= self._droppable(with_idle=False),
            keys=without,
            closing=closing,
        )

    def _closing(self, without: Iterable[bytes]) -> frozenset[bytes]:
        """Whoever holds up a draw may have seen its result, so going on without them costs their seat."""
        ledger = self._ledger
        withheld = set(without) - ledger.replica.pool.answers.keys() - ledger.replica.cheats_at_table()
        return frozenset(withheld if ledger.chain.is_drawing else ())

    def awaited(self) -> set[bytes]:
        """The other signers whose move the game waits for."""
        seating = self._ledger.seating
        keys = {seating.seats[seat].key for seat in self._ledger.story.game.awaited()}
        return {key for key in self._ledger.other_signers if key in keys}

    def _droppable(self, *, with_idle: bool) -> set[bytes]:
        if self._door.is_kept_out():
            return set(self._ledger.seating.signers)
        missing = self._presence.missing.keys() & self._ledger.seating.signers
        return missing | self.awaited() if with_idle else missing

    def _proposal(self) -> Proposed | None:
        """A drop that others have signed, that this node has not agreed to, and that it can see a reason for."""
        ledger = self._ledger
        signers = set(ledger.seating.signers) - ledger.replica.cheats_at_table()
        drops = [drop for drop in ledger.replica.pool.proposals() if drop.signer != self._post.me]
        for drop in drops:
            without = signers - set(drop.roster)
            is_news = not without <= (self.decision.without if self.decision else set())
            if is_news and self._post.me in drop.roster and without <= self._droppable(with_idle=True):
                by = ledger.story.names_of(other.signer for other in drops if other.roster == drop.roster)
                return Proposed(by, self._plan(without))
        return None

    def _overdue(self) -> Plan | None:
        """The table's own `continue`. It never closes a seat, and of a split table only one part takes it."""
        after, signers = self._ledger.founding.setup.stand_in_after, self._ledger.seating.signers
        since = self._presence.missing_since
        if not after or not since or self._post.now < max(since.values()) + after or self._post.me not in signers:
            return None
        plan = self._plan(since)
        staying = len(signers) - len(since)
        is_larger_part = (staying, signers[0] not in since) > (len(since), signers[0] in since)
        return plan if is_larger_part and not plan.alone and not plan.closes else None
