"""The moves that this node signs: its players' own, those of its own stand-in or autoplayer, and the bots'."""

import logging
from collections.abc import Iterable

from p2pgame import versions
from p2pgame.bots.advice import cheaper_tax, may_claim
from p2pgame.engine import Action, Bid, Claim, Finish, OpenClaim, Pass, Refused
from p2pgame.errors import TableCode, TableError
from p2pgame.node.context import Context
from p2pgame.node.notices import MoveRefused
from p2pgame.node.playing.bid_limits import BidLimits
from p2pgame.node.playing.log import Log
from p2pgame.record.adapter import Played, read_move
from p2pgame.record.automatic import automatic_moves, bot_move, stand_in_move
from p2pgame.record.table_moves import Agree, AnyMove, Away, Back, Stop, TimeUp, VoteMove
from p2pgame_protocol.messages import MAX_MOVES, Act, Move, Moves
from p2pgame_protocol.wire import pack, reader

_read_moves = reader(Moves)

logger = logging.getLogger(__name__)


class MoveQueue:
    """Holds at most one move for each seat here, from when it is typed until it is applied or refused."""

    def __init__(self, context: Context, log: Log) -> None:
        self._context = context
        self._log = log
        self._decided_at: object = None
        self._own_bot_moves: list[Move] = []
        self._bot_moves: tuple[Move, ...] = ()
        self._is_saved = True
        self.time_is_up = False
        self.limits = BidLimits(log)
        moves = list(_read_moves(log.journal.get("queue") or pack(())))
        signed = log.replica.pool.answers.get(context.me)
        if signed and isinstance(signed.body, Act):
            moves[:0] = signed.body.moves  # A seat's stored move was typed later, and so it takes their place.
        self.queued: dict[int, Move] = {}
        self.wants_away = log.history.adapter.away.intersection(self.seats)  # The next action brings the log in line.
        for move in moves:
            match read_move(move)[1]:
                case Away():
                    self.wants_away.add(move.seat)
                case Back():
                    self.wants_away.discard(move.seat)
                case TimeUp():
                    pass  # The clock asks for it again.
                case _:
                    self.queued[move.seat] = move

    @property
    def seats(self) -> list[int]:
        return self._log.seating.seats_of(self._context.me)

    def check_seat(self, seat: int) -> None:
        """Raises TableError unless this node can move for the seat."""
        is_in_game = seat in self.seats and self._log.history.adapter.in_game(seat)
        if seat not in self.seats:
            raise TableError(TableCode.NOT_SEATED)
        if is_in_game and self._context.me in self._log.seating.away:
            raise TableError(TableCode.AWAY)
        if is_in_game and not self._log.replica.is_signer:
            raise TableError(TableCode.SEAT_CLOSED)

    def add(self, seat: int, action: Action | VoteMove, subject: int | None) -> None:
        """Queues a move, or raises Refused or TableError. A player who moves is no longer away."""
        adapter = self._log.history.adapter
        self.check_seat(seat)
        if seat in self.queued:
            raise TableError(TableCode.BUSY)
        meant = self._stop_if_last_vote(seat, action)
        if refusal := adapter.refusal_of(seat, meant):
            raise refusal
        move = adapter.move(seat, meant, subject)
        if changed := adapter.refusal(move):
            raise changed
        self.queued[seat] = move
        self.wants_away.discard(seat)
        self._is_saved = False
        if isinstance(action, Bid | Pass):
            self.limits.cancel(seat)

    def bid_up_to(self, seat: int, limit: int) -> None:
        """Has this node bid for a seat, or raises Refused or TableError."""
        self.check_seat(seat)
        self.limits.set(seat, limit)
        self.wants_away.discard(seat)

    def add_obvious_tax(self) -> None:
        """A tax that leaves the choice between two fixed amounts is no real choice, so the cheaper one is paid."""
        game = self._log.history.game
        is_obvious = game.tax_options and not any(option.percent for option in game.tax_options)
        if not (is_obvious and self._context.options.pays_obvious_tax and self._log.replica.is_signer):
            return
        seat, payment = game.active, cheaper_tax(game)
        is_free = seat in self.seats and seat not in self.queued and seat not in self.wants_away
        if is_free and not game.refusal(seat, payment) and not self._log.history.adapter.votes.holds_game:
            self.add(seat, payment, None)

    def settle(self, steps: Iterable[object]) -> None:
        """Takes off the queue what a round has applied or refused."""
        if not self.queued:
            return
        for step in steps:
            if isinstance(step, Played) and self.queued.get(step.move.seat) == step.move:
                self._remove(step.move, step.refusal)
        self._save()

    def follow_seats(self) -> None:
        """Lets go of whatever was meant for a seat that has been handed over."""
        self.wants_away.intersection_update(self.seats)
        for move in [move for move in self.queued.values() if move.seat not in self.seats]:
            self._remove(move, TableError(TableCode.NOT_SEATED))
            self._save()

    def clear(self, why: TableCode) -> None:
        """Gives up the queued moves, and tells their players so."""
        if self.queued:
            for move in list(self.queued.values()):
                self._remove(move, TableError(why))
            self._save()

    def save_unsigned(self) -> None:
        """Stores a new move that did not go straight into a message, so that quitting cannot lose it."""
        if not self._is_saved:
            self._is_saved = True
            signed = self._log.replica.pool.answers.get(self._context.me)
            carried = signed.body.moves if signed and isinstance(signed.body, Act) else ()
            if any(move not in carried for move in self.queued.values()):
                self._save()

    def urgent(self) -> list[Move]:
        """Returns the moves that are worth a round at once: typed ones, and those that the node makes by itself."""
        adapter = self._log.history.adapter
        for move in list(self.queued.values()):
            if refusal := adapter.refusal(move):
                self._remove(move, refusal)
                self._save()
        bids = [move for move in self.limits.moves() if move.seat in self.seats and move.seat not in self.queued]
        typed = [*self.queued.values(), *bids]
        changes = [*self._away_changes(), *self._own_votes(), *self._finish_for_away()][: MAX_MOVES - len(typed)]
        claims = [adapter.move(seat, Claim()) for seat in self._claimants() if self._claims_unasked(seat)]
        room = MAX_MOVES - len(changes) - len(typed)
        return [*changes, *[move for move in claims if move not in typed][:room], *typed]

    def automatic(self) -> tuple[list[Move], tuple[Move, ...]]:
        """Returns what this node's own stand-in or autoplayer does at this head, and the round's `bots`."""
        moment = self._log.chain.head, self._context.options.autoplay, frozenset(self.wants_away)
        if self._decided_at != moment:
            self._decided_at = moment
            self._own_bot_moves = list(filter(None, map(self._move_of_own_bot, self.seats)))
            self._bot_moves = automatic_moves(self._log.history.adapter)
        own = [move for move in self._own_bot_moves if move.seat not in self.queued | self.limits.open]
        older = self._action_of_older_bots()
        return own, older.bots if older else self._bot_moves

    def claims_at_risk(self) -> list[OpenClaim]:
        """Returns the claims that the players here have not yet made, and that the next round could cost them."""
        if self._context.options.autoplay:
            return []
        game, adapter = self._log.history.game, self._log.history.adapter
        claimants = [seat for seat in self._claimants() if not (seat in self.wants_away or self._claims_unasked(seat))]
        at_risk = [seat for seat in claimants if seat != game.active and game.claim_at_risk(seat)]
        undecided = [seat for seat in at_risk if self.queued.get(seat) != adapter.move(seat, Claim())]
        return [claim for claim in game.claims if claim.owner in undecided]

    def _claims_unasked(self, seat: int) -> bool:
        """A player who has just taken a seat over cannot know of its open rent yet, so their first action claims it."""
        return bool(self._context.options.auto_claim) or seat in self._log.history.new_seats

    def _claimants(self) -> list[int]:
        return [seat for seat in self.seats if may_claim(self._log.history.game, seat)]

    def _away_changes(self) -> list[Move]:
        adapter = self._log.history.adapter
        seats = [seat for seat in self.seats if adapter.in_game(seat)]
        going = [adapter.move(seat, Away()) for seat in seats if seat in self.wants_away - adapter.away]
        coming = [adapter.move(seat, Back()) for seat in seats if seat in adapter.away - self.wants_away]
        return going + coming

    def _own_votes(self) -> list[Move]:
        """The node says when its time is up, even if its player is away. An autoplayer agrees to anything."""
        adapter = self._log.history.adapter
        moves: list[Move] = []
        if self.time_is_up:
            time_up = TimeUp(adapter.votes.limit_number)
            moves += self._allowed((seat, time_up) for seat in self.seats if adapter.in_game(seat))[:1]
        if self._context.options.autoplay and (vote := adapter.votes.open):
            moves += self._allowed((seat, Agree(vote.number)) for seat in self.seats if seat not in self.queued)
        return moves

    def _allowed(self, wishes: Iterable[tuple[int, AnyMove]]) -> list[Move]:
        """Returns the moves that these seats wish to make, without those that would be refused."""
        adapter = self._log.history.adapter
        return [adapter.move(seat, wish) for seat, wish in wishes if not adapter.refusal_of(seat, wish)]

    def _finish_for_away(self) -> list[Move]:
        """When everyone who is still at this keyboard has voted to finish, that goes for those who are away too."""
        adapter = self._log.history.adapter
        seats = list(filter(adapter.in_game, self.seats))
        votes = [adapter.game.players[seat].votes_finish for seat in seats if seat not in self.wants_away]
        if not (votes and all(votes)):
            return []
        away = [seat for seat in seats if seat in self.wants_away]
        return self._allowed((seat, self._stop_if_last_vote(seat, Finish())) for seat in away)

    def _move_of_own_bot(self, seat: int) -> Move | None:
        adapter, level = self._log.history.adapter, self._context.options.autoplay
        game = adapter.game
        if game.chance or adapter.votes.holds_game or not adapter.in_game(seat):
            return None
        if seat in self.wants_away:
            if (adapter.away | self.wants_away).issuperset(adapter.people()):
                return None  # With nobody here it waits, so that the game is still there after supper.
            return stand_in_move(adapter, seat)
        if not level:
            return None
        has_vote = adapter.has_vote_to_finish()
        if has_vote and not game.has_claim(seat) and isinstance(self._stop_if_last_vote(seat, Finish()), Stop):
            return adapter.move(seat, Stop())
        return bot_move(adapter, seat, level, agrees_to_finish=has_vote)

    def _stop_if_last_vote(self, seat: int, action: Action | VoteMove) -> AnyMove:
        """No stand-in votes, so the last vote to finish has to end the game without the absent."""
        if isinstance(action, Finish) and not self._log.history.adapter.refusal_of(seat, Stop()):
            return Stop()
        return action

    def _action_of_older_bots(self) -> Act | None:
        """Finds an action for this round that was signed before this node's upgrade. Its `bots` cannot be changed."""
        version = self._log.history.bots_versions.get(self._context.me)
        if version is None or version >= versions.BOTS:
            return None
        held = (body for _, body in self._log.replica.pool.answers.values())
        return next((body for body in held if isinstance(body, Act) and body.bots_version == version), None)

    def _remove(self, move: Move, refusal: Refused | TableError | None) -> None:
        del self.queued[move.seat]
        if refusal:
            logger.info(
                "A move for seat %d was refused in round %d: %s", move.seat, self._log.chain.height, refusal.code
            )
            action = read_move(move)[1]
            typed = Finish() if isinstance(action, Stop | Away | Back) else action
            self._context.outbox.notify(MoveRefused(move.seat, typed, refusal))

    def _save(self) -> None:
        """Stores the queue. A move that has outlived a round is no longer in the stored message for the next one."""
        self._log.journal.put("queue", pack(tuple(self.queued.values())))
