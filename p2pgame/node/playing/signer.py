"""Decides what this node signs for the next round, and when."""

from collections.abc import Callable

from p2pgame import versions
from p2pgame.engine import OpenClaim
from p2pgame.node.context import Context
from p2pgame.node.playing.admission import Admission
from p2pgame.node.playing.drop_vote import DropVote
from p2pgame.node.playing.hand_overs import HandOvers
from p2pgame.node.playing.log import Log
from p2pgame.node.playing.move_queue import MoveQueue
from p2pgame.node.playing.pace import Pace
from p2pgame.node.playing.seat import OwnSeat, SeatState
from p2pgame.node.playing.sync import Sync
from p2pgame_protocol.messages import MAX_MOVES, Message
from p2pgame_protocol.replica import ActionContent


class Signer:
    def __init__(
        self,
        context: Context,
        log: Log,
        *,
        moves: MoveQueue,
        seat: OwnSeat,
        sync: Sync,
        admission: Admission,
        drop_vote: DropVote,
        hand_overs: HandOvers,
        is_paused: Callable[[], bool],
        announce_hold: Callable[[int], None],
    ) -> None:
        """While `is_paused`, the node answers rounds that others begin, and begins none itself."""
        self._context = context
        self._log = log
        self._moves = moves
        self._seat = seat
        self._sync = sync
        self._admission = admission
        self._drop_vote = drop_vote
        self._hand_overs = hand_overs
        self._is_paused = is_paused
        self._announce_hold = announce_hold
        self._pace = Pace(context, log)
        self._held_for: set[tuple[int, OpenClaim]] = set()  # The claims of the last countdown, each with its turn.
        self._held_until = 0.0

    def sign(self) -> Message | None:
        """Signs the message that is due now, if one is."""
        log, replica = self._log, self._log.replica
        if log.chain.is_over or not log.stands_behind or log.awaits_first_answer:
            return None
        if (terms := self._drop_vote.drop()) and (message := replica.next_round.drop(*terms)):
            return message
        if not replica.is_signer or replica.has_answered or replica.cheats_at_table():
            return None
        if log.chain.is_drawing:
            return replica.next_round.reveal()
        # Unlike a reveal, an action could differ from one that this key has signed before and has lost.
        if not self._sync.trusts_journal() or (replica.is_stale and log.other_signers):
            return None
        return self._sign_action()

    def _sign_action(self) -> Message | None:
        log, context = self._log, self._context
        urgent = self._moves.urgent()
        own_bots, bots = self._moves.automatic()
        requests = self._admission.requests_to_carry()
        leaving = self._seat.state is SeatState.LEAVING and log.seating.may_leave(context.me)

        has_business = bool(urgent or requests or leaving) or log.chain.height == 0
        decided = self._moves.seats if context.options.autoplay else self._moves.limits.open
        bots_are_due = self._pace.lets_bots_go_on(decided) and bool(own_bots or bots)
        hand_over = self._hand_overs.to_carry()
        if self._hand_overs.holds_table:  # Any other round could let a stand-in move before the seat has its player.
            has_business = bots_are_due = False
        bots_are_due = bots_are_due and not self._hand_overs.holds_stand_ins
        hand_over_is_due = hand_over is not None and log.may_try_hand_over()
        begins_round = (has_business or bots_are_due or hand_over_is_due) and not self._is_paused()
        if not (begins_round or log.round_is_open()) or self._holds_for_claim():
            return None
        moves = urgent + [move for move in own_bots if move not in urgent]
        content = ActionContent(moves[:MAX_MOVES], bots, requests, leaving, hand_over)
        return log.replica.next_round.act(content, versions.BOTS)

    def _holds_for_claim(self) -> bool:
        """Says whether to keep the round waiting while a player here may still claim rent. A claim gets one wait."""
        at_risk = {(self._log.history.game.turn, claim) for claim in self._moves.claims_at_risk()}
        if not at_risk:
            return False
        if not at_risk <= self._held_for:
            seconds = self._context.options.claim_seconds
            self._held_for = at_risk
            self._held_until = self._context.now + seconds
            self._announce_hold(seconds)
        return self._context.now < self._held_until
