"""Going on without someone: the player's `continue`, and the drops that this node signs because of it."""

from collections.abc import Callable, Iterable
from math import inf

from msgspec import Struct

from p2pgame.errors import TableCode, TableError
from p2pgame.node.context import Context
from p2pgame.node.notices import DropPlan, Proposed, WaitReason
from p2pgame.node.playing.admission import Admission
from p2pgame.node.playing.idle import COUNTDOWN, IDLE
from p2pgame.node.playing.log import Log
from p2pgame.node.playing.presence import Presence
from p2pgame.node.playing.sync import Sync
from p2pgame_protocol.notes import Meaning
from p2pgame_protocol.wire import pack

ANSWER_TIME = IDLE + COUNTDOWN + 2  # seconds that an idle player's node needs, at most, to go away when it is asked
REVEAL_TIME = 2.0  # seconds before a signer who is here is named as holding a reveal back
ROUND_TIME = 2.0  # seconds that a vote about idle players waits for a round that this node has already answered
PROPOSAL_GAP = 2.0  # seconds that a proposal stands while its drop is being signed again at a new head
NOT_ANSWERING = (WaitReason.UNREACHABLE, WaitReason.QUIT, WaitReason.SILENT)


class OwnVote(Struct):
    """This node's standing wish to go on without some keys. It is signed as a drop at each new head."""

    without: set[bytes]
    may_redraw: frozenset[bytes]  # The player was warned that these keys may have seen a draw that is made again.
    cast_at: float
    idle_at: bytes | None  # If they were only slow, what the game waited for. The vote lapses when that changes.
    holdouts: frozenset[bytes]  # These keys would not agree to go on. They are left behind only with the others.


class DropVote:
    def __init__(
        self,
        context: Context,
        log: Log,
        presence: Presence,
        sync: Sync,
        admission: Admission,
        signal: Callable[[Meaning], None],
    ) -> None:
        self.own: OwnVote | None = None
        self.proposal: Proposed | None = None
        self._context = context
        self._log = log
        self._presence = presence
        self._sync = sync
        self._admission = admission
        self._signal = signal
        self._may_drop_at: dict[bytes, float] = {}  # When each idle key that has been asked has had its time.
        self._lapsed_at: dict[bytes, bytes] = {}  # What the game waited for when a vote about each key last lapsed.
        self._refused: tuple[bytes, frozenset[bytes]] | None = None  # What was awaited, and whom it would drop.
        self._proposed_at = 0.0  # When the proposal's drop was last seen.

    def plan(self) -> DropPlan:
        """Says what `continue` would do now. Raises TableError if it would do nothing."""
        log, me = self._log, self._context.me
        if log.chain.is_over:
            raise TableError(TableCode.OVER)
        without = self._gone()
        if not log.replica.is_signer:
            if not log.seating.may_go_on_alone(me):
                raise TableError(TableCode.NOT_SEATED)
            if without != set(log.seating.signers):  # An absent owner may only drop all the signers.
                raise TableError(TableCode.AWAY)
        if proposal := self._standing_proposal():
            without |= proposal.plan.keys
        if self.own:
            without |= self.own.without
        if without:
            return self._plan(without)
        return self._plan_for_idle()

    def plan_without(self, key: bytes | None) -> DropPlan | None:
        """Returns the drop that has to come before this key's seat can be handed over, if one does.

        Someone who has only not agreed to an earlier `continue` is still here, and has a say.
        """
        gone = self._gone() - self._holdouts()
        if self.are_all_gone() or (key is not None and self._presence.is_gone(key) and key in gone):
            return self._plan(gone)
        return None

    def has_voted_for(self, plan: DropPlan) -> bool:
        return self.own is not None and plan.keys <= self.own.without

    def are_all_gone(self) -> bool:
        return all(map(self._presence.is_gone, self._log.seating.signers))

    def vote(self, plan: DropPlan) -> None:
        now = self._context.now
        if plan.only_asks:
            self._may_drop_at |= {key: now + ANSWER_TIME for key in plan.keys if key not in self._may_drop_at}
            self._signal(Meaning.ARE_YOU_THERE)
            return
        if (plan.idle or plan.withholding) and plan.awaited != self._awaited():
            raise TableError(TableCode.CHANGED)
        holdouts = self._holdouts()
        if self.own:
            holdouts |= self.own.holdouts
        idle_at = plan.awaited if plan.idle or any(map(self._has_had_time, plan.keys)) else None
        self.own = OwnVote(set(plan.keys), plan.withholding, now, idle_at, plan.keys & holdouts)
        self.proposal = None
        self._sync.fetch_from_all()  # The message that is missing here may have reached someone else.

    def new_round(self) -> None:
        """A vote ends for those whom it has dropped, and a warning covers only the draw that it was about."""
        if self.own:
            self.own.without.intersection_update(self._log.seating.signers)
            self.own.may_redraw = frozenset()
            if not self.own.without:
                self.own = None

    def refuse(self) -> None:
        if self.proposal:
            self._refused = self._awaited(), self.proposal.plan.keys
            self.proposal = None
            self._signal(Meaning.NO_DROP)

    def take_drop(self) -> None:
        """Notes a drop as it arrives, since the head may have moved again by the next tick."""
        self._standing_proposal()

    def take_here(self, key: bytes) -> None:
        """An idle player has said that they are there, so there is no answer left to wait for."""
        if key in self._may_drop_at:
            self._may_drop_at[key] = self._context.now

    def update(self, *, may_vote: bool) -> None:
        """Lets the vote lapse when its reason has gone. With `may_vote` it casts those votes that need no player."""
        if self._may_drop_at:
            slow = self.slow()
            self._may_drop_at = {key: at for key, at in self._may_drop_at.items() if key in slow}
        if self.own:
            droppable = self._droppable(self.own)
            self._lapsed_at |= dict.fromkeys(self.own.without - droppable, self._awaited())
            self.own.without &= droppable
            if not self.own.without:
                self.own = None
        proposal = self._standing_proposal()
        if proposal and self._refused == (self._awaited(), proposal.plan.keys):
            proposal = None
        if proposal and may_vote and self._context.options.autoplay:
            self.vote(self._plan(proposal.plan.keys | self._presence.missing.keys()))
        elif proposal != self.proposal:
            self.proposal = proposal
            if proposal:
                self._context.outbox.notify(proposal)
        if may_vote and not self.own and (plan := self._overdue()):
            self.vote(plan)

    def drop(self) -> tuple[tuple[bytes, ...], tuple[bytes, ...]] | None:
        """Returns the roster and the closed keys of the drop to sign now, if there is one. Only cheats are closed."""
        log, vote, me = self._log, self.own, self._context.me
        if not vote and not log.replica.convictions:
            return None
        cheats = log.replica.cheats_at_table()
        without = self._due(vote) if vote else set()
        must_drop_cheats = bool(cheats) and log.replica.is_signer
        if me in cheats or not (without or must_drop_cheats):
            return None
        if vote and without and not self._withholding() <= vote.may_redraw:
            if self._withholding() - without and self._context.now < log.advanced_at + REVEAL_TIME:
                return None  # The reveals of those who stay are probably on their way.
            self.own = None  # A draw has begun since the vote, so the player must be warned, and say it again.
            self._context.outbox.notify(self._plan(without))
            return None
        roster = log.seating.in_order({*log.seating.signers, me} - without - cheats)
        closed = log.seating.in_order(cheats)
        if (log.replica.is_signer or roster == (me,)) and log.seating.allows_drop(roster, closed):
            return roster, closed
        return None

    def slow(self) -> set[bytes]:
        """Returns the other signers whose move the game waits for, and those whose `away` holds up a vote to finish.

        A seat that is away counts like any other, since its node need not really play for it.
        """
        adapter = self._log.history.adapter
        if adapter.away and adapter.away.issuperset(adapter.people()):
            return self._holding_up_finish()  # The stand-ins wait for someone to come back.
        return self._other_keys_of(adapter.game.awaited()) | self._holding_up_finish()

    def _awaited(self) -> bytes:
        """Names what the game waits for: one draw, or a move by some players at one point of a turn.

        The head would not do, since a player who stalls can move it with a mortgage or an offer as often as they like.
        """
        log, game = self._log, self._log.history.game
        if log.chain.is_drawing:
            return log.chain.head
        return pack((log.rewinds, log.history.draws, game.turn, game.phase, game.awaited()))

    def _has_had_time(self, key: bytes) -> bool:
        """Says whether a player has been asked in vain, or has come back once already without making their move.

        A vote about them then stands until they move, whether or not they seem to be there.
        """
        was_asked = self._context.now >= self._may_drop_at.get(key, inf)
        return was_asked or self._lapsed_at.get(key) == self._awaited()

    def _holding_up_finish(self) -> set[bytes]:
        adapter = self._log.history.adapter
        if not adapter.away:
            return set()
        lacking = {seat for seat in adapter.people() if not adapter.game.players[seat].votes_finish}
        if lacking <= adapter.away and len(lacking) < len(adapter.people()):
            return self._other_keys_of(lacking)
        return set()

    def _other_keys_of(self, seats: Iterable[int]) -> set[bytes]:
        keys = {self._log.seating.seats[seat].key for seat in seats}
        return {key for key in self._log.other_signers if key in keys}

    def _plan_for_idle(self) -> DropPlan:
        """A node that answers is first asked to play for its player. It is dropped only if that was in vain."""
        history, slow = self._log.history, self.slow()
        if not slow:
            raise TableError(TableCode.NOBODY_MISSING)
        to_ask = slow - self._holding_up_finish()
        if not to_ask <= self._may_drop_at.keys():
            return DropPlan(history.names_of(to_ask), frozenset(to_ask), only_asks=True)
        if any(self._context.now < self._may_drop_at[key] for key in to_ask):
            raise TableError(TableCode.ALREADY_ASKED)
        return self._plan(slow)

    def _due(self, vote: OwnVote) -> set[bytes]:
        """Returns those whom a vote drops now. That is nobody, until it is known that they are still gone."""
        is_new = self._context.now < vote.cast_at + ROUND_TIME
        if vote.idle_at and is_new and self._log.replica.has_answered:
            return set()  # Some would complete that round and others the drop, and the table would split.
        staying = (self._context.links.keys() & self._log.seating.signers) - vote.without
        if not self._sync.has_compared(staying, since=vote.cast_at):
            return set()
        return vote.without & self._droppable(vote)

    def _plan(self, keys: Iterable[bytes]) -> DropPlan:
        history, without = self._log.history, frozenset(keys)
        withholding = self._withholding()
        return DropPlan(
            without=history.names_of(without),
            keys=without,
            idle=not without <= self._gone(),
            alone=set(history.seating.signers) - without <= {self._context.me},
            withholding=withholding,
            may_have_seen=history.names_of(withholding),
            earlier_redraws=sum(history.redraws[key] for key in withholding),
            awaited=self._awaited(),
        )

    def _withholding(self) -> frozenset[bytes]:
        """Returns the signers that a draw waits for. Each has been sent the others' secrets.

        One who stays on the roster counts too, since they could choose between revealing and signing the drop.
        """
        replica = self._log.replica
        if not self._log.chain.is_drawing:
            return frozenset()
        return frozenset(set(self._log.other_signers) - replica.pool.answers.keys() - replica.cheats_at_table())

    def _gone(self) -> set[bytes]:
        """A signer with no seat in the game has no better right to go on than any other owner."""
        seating = self._log.seating
        nobody_plays = not (self._log.replica.is_signer or any(map(seating.plays, seating.signers)))
        if nobody_plays or self._admission.is_kept_out():
            return set(seating.signers)
        return self._presence.missing.keys() & seating.signers

    def _holdouts(self) -> set[bytes]:
        return {key for key, why in self._presence.missing.items() if why is WaitReason.DISAGREES}

    def _droppable(self, vote: OwnVote) -> set[bytes]:
        keys = self._gone()
        if vote.idle_at == self._awaited():
            keys |= self.slow()
        if keys & (vote.without - vote.holdouts):
            keys |= vote.holdouts
        return keys

    def _standing_proposal(self) -> Proposed | None:
        """A round voids the drops that were signed beside it. A proposal outlives that until its next drop has come."""
        if found := self._find_proposal():
            self._proposed_at = self._context.now
            return found
        is_recent = self._proposed_at <= self._log.advanced_at and self._context.now < self._proposed_at + PROPOSAL_GAP
        if is_recent and self.proposal and self.proposal.plan == self._plan(self.proposal.plan.keys):
            return self.proposal
        return None

    def _find_proposal(self) -> Proposed | None:
        """Finds a drop that others have signed, that this node has not agreed to, and that it sees a reason for."""
        log, me = self._log, self._context.me
        signers = set(log.seating.signers) - log.replica.cheats_at_table()
        agreed = self.own.without if self.own else set()
        drops = [drop for drop in log.replica.pool.proposals() if drop.signer != me]
        for drop in drops:
            without = signers - set(drop.roster)
            if me in drop.roster and not without <= agreed and without <= self._gone() | self.slow():
                by = log.history.names_of(other.signer for other in drops if other.roster == drop.roster)
                return Proposed(by, self._plan(without))
        return None

    def _overdue(self) -> DropPlan | None:
        """Returns the vote that `--stand-in-after` casts. It never drops a node that answers."""
        after, signers = self._log.genesis.setup.stand_in_after, self._log.seating.signers
        presence = self._presence
        if not after or not presence.missing or self._context.me not in signers:
            return None
        if not all(why in NOT_ANSWERING and presence.was_reached(key) for key, why in presence.missing.items()):
            return None
        is_smaller_part = 2 * len(presence.missing) > len(signers)
        if is_smaller_part or self._context.awake < max(presence.missing_since.values()) + after:
            return None
        plan = self._plan(presence.missing)
        # People must decide on a second redo for the same player, and on one that a signer who stays could choose.
        if plan.earlier_redraws or not plan.withholding <= plan.keys:
            return None
        return plan
