"""The moves that this node signs: its own players', and the bots', which every signer works out alike."""

import logging
from collections.abc import Iterable

from p2pgame.bots import decide
from p2pgame.bots.advice import may_claim
from p2pgame.engine import Action, Claim, Finish, Refused
from p2pgame.errors import TableCode, TableError
from p2pgame.node.context import Context
from p2pgame.node.notices import MoveRefused
from p2pgame.node.playing.log import Log
from p2pgame.record.adapter import Played, read_move
from p2pgame_protocol.messages import Act, Move, Moves
from p2pgame_protocol.wire import pack, reader

STAND_IN = "steady"

_read_moves = reader(Moves)

logger = logging.getLogger(__name__)


class MoveQueue:
    """Holds at most one move for each seat here, from when it is typed until it is applied or refused."""

    def __init__(self, context: Context, log: Log) -> None:
        self._context = context
        self._log = log
        self._decided_at: object = None
        self._autoplay_moves: list[Move] = []
        self._bot_moves: list[Move] = []
        moves = list(_read_moves(log.journal.get("queue") or pack(())))
        signed = log.replica.pool.answers.get(context.me)
        if signed and isinstance(signed.body, Act):
            moves += signed.body.moves
        self.queued: dict[int, Move] = {move.seat: move for move in moves}

    @property
    def seats(self) -> list[int]:
        return self._log.seating.seats_of(self._context.me)

    def add(self, seat: int, action: Action, subject: int | None) -> None:
        """Queues a move, or raises Refused or TableError."""
        adapter = self._log.history.adapter
        if seat not in self.seats:
            raise TableError(TableCode.NOT_SEATED)
        if adapter.in_game(seat) and self._context.me in self._log.seating.away:
            raise TableError(TableCode.AWAY)
        if adapter.in_game(seat) and not self._log.replica.is_signer:
            raise TableError(TableCode.SEAT_CLOSED)
        if seat in self.queued:
            raise TableError(TableCode.BUSY)
        if refusal := adapter.game.refusal(seat, action):
            raise refusal
        move = adapter.move(seat, action, subject)
        if changed := adapter.refusal(move):
            raise changed
        self.queued[seat] = move

    def settle(self, steps: Iterable[object]) -> None:
        """Takes off the queue what a round has applied or refused."""
        if not self.queued:
            return
        for step in steps:
            if isinstance(step, Played) and self.queued.get(step.move.seat) == step.move:
                self._remove(step.move, step.refusal)
        if not self._log.replica.is_signer:
            self.clear(TableCode.AWAY)
        self._save()

    def clear(self, why: TableCode) -> None:
        for move in list(self.queued.values()):
            self._remove(move, TableError(why))
        self._save()

    def urgent(self) -> list[Move]:
        """Returns the moves that are worth a round at once: automatic claims, and what players have typed."""
        adapter = self._log.history.adapter
        for move in list(self.queued.values()):
            if refusal := adapter.refusal(move):
                self._remove(move, refusal)
                self._save()
        typed = list(self.queued.values())
        if not self._context.options.auto_claim:
            return typed
        claims = [adapter.move(seat, Claim()) for seat in self._claimants()]
        return [move for move in claims if move not in typed] + typed

    def automatic(self) -> tuple[list[Move], list[Move]]:
        """Returns what `--autoplay` would do for the seats here, and what the bots and stand-ins do, at this head."""
        moment = self._log.chain.head, self._context.options.autoplay
        if self._decided_at != moment:
            self._decided_at = moment
            self._autoplay_moves, self._bot_moves = self._decide_all()
        return [move for move in self._autoplay_moves if move.seat not in self.queued], self._bot_moves

    def needs_time_to_claim(self) -> bool:
        """Says whether the next round could cost a player here a claim that they have not yet made."""
        if self._context.options.auto_claim or self._context.options.autoplay:
            return False
        game, adapter = self._log.history.game, self._log.history.adapter
        at_risk = [seat for seat in self._claimants() if seat != game.active and game.claim_at_risk(seat)]
        return any(self.queued.get(seat) != adapter.move(seat, Claim()) for seat in at_risk)

    def _claimants(self) -> list[int]:
        return [seat for seat in self.seats if may_claim(self._log.history.game, seat)]

    def _decide_all(self) -> tuple[list[Move], list[Move]]:
        game, seating, autoplay = self._log.history.game, self._log.seating, self._context.options.autoplay
        own: list[Move] = []
        bots: list[Move] = []
        if game.chance:
            return own, bots
        people = [seat for seat in game.in_game() if not seating.is_automatic(seat)]
        votes = [game.players[seat].votes_finish for seat in people]
        for seat in game.in_game():
            level = seating.seats[seat].bot
            if seat not in people:  # Bots and stand-ins agree to finish once every person has.
                bots += self._decide(level or STAND_IN, seat, trades=bool(level), finish=bool(votes) and all(votes))
            elif autoplay and seating.seats[seat].key == self._context.me:
                own += self._decide(autoplay, seat, trades=True, finish=any(votes))
        return own, bots

    def _decide(self, level: str, seat: int, *, trades: bool, finish: bool) -> list[Move]:
        game, adapter = self._log.history.game, self._log.history.adapter
        if finish and not game.refusal(seat, Finish()) and not game.has_claim(seat):
            return [adapter.move(seat, Finish())]
        if action := decide(level, game, seat, trades=trades):
            return [adapter.move(seat, action)]
        return []

    def _remove(self, move: Move, refusal: Refused | TableError | None) -> None:
        del self.queued[move.seat]
        if refusal:
            logger.info(
                "A move for seat %d was refused in round %d: %s", move.seat, self._log.chain.height, refusal.code
            )
            self._context.outbox.notify(MoveRefused(move.seat, read_move(move)[1], refusal))

    def _save(self) -> None:
        """Stores the queue. A move that has outlived a round is no longer in the stored message for the next one."""
        self._log.journal.put("queue", pack(tuple(self.queued.values())))
