"""The moves that this node signs: its own players', and the bots', which every signer works out alike."""

from collections.abc import Iterable

from p2pgame.bots import decide
from p2pgame.bots.advice import may_claim
from p2pgame.engine import Action, Claim, Finish, Refused
from p2pgame.node.ledger import Ledger
from p2pgame.node.match import Played, read_move
from p2pgame.node.notices import Hindered, Hindrance, MoveRefused
from p2pgame.node.post import Post
from p2pgame.node.setup import Habits
from p2pgame_protocol.messages import Act, Move, Moves
from p2pgame_protocol.wire import pack, reader

STAND_IN = "steady"

_read_moves = reader(Moves)


class Hand:
    def __init__(self, post: Post, ledger: Ledger, habits: Habits) -> None:
        self._post = post
        self._ledger = ledger
        self._habits = habits
        self._thought_at: object = None
        self._own_moves: list[Move] = []
        self._bot_moves: list[Move] = []
        moves = list(_read_moves(ledger.replica.journal.get("queue") or pack(())))
        if (signed := ledger.replica.pool.answers.get(post.me)) and isinstance(signed.body, Act):
            moves += signed.body.moves
        self.queue: dict[int, Move] = {move.seat: move for move in moves}  # until each is applied or refused

    @property
    def seats(self) -> list[int]:
        return self._ledger.seating.seats_of(self._post.me)

    def play(self, seat: int, action: Action, subject: int | None = None) -> None:
        """Queues a move, or raises Refused or Hindered. `subject` is what it answers, if not what is open now."""
        match = self._ledger.story.match
        if seat not in self.seats:
            raise Hindered(Hindrance.NOT_SEATED)
        if match.in_game(seat) and not self._ledger.replica.is_signer:
            raise Hindered(Hindrance.AWAY if self._post.me in self._ledger.seating.away else Hindrance.SEAT_CLOSED)
        if seat in self.queue:
            raise Hindered(Hindrance.BUSY)
        if refusal := match.game.refusal(seat, action) or match.refusal(move := match.move(seat, action, subject)):
            raise refusal
        self.queue[seat] = move

    def settle(self, steps: Iterable[object]) -> None:
        """Takes off the queue what a round has dealt with."""
        if not self.queue:
            return
        for step in steps:
            if isinstance(step, Played) and self.queue.get(step.move.seat) == step.move:
                self._unqueue(step.move, step.refusal)
        if not self._ledger.replica.is_signer:
            self.clear(Hindrance.AWAY)
        self._save()

    def clear(self, why: Hindrance) -> None:
        for move in list(self.queue.values()):
            self._unqueue(move, Hindered(why))
        self._save()

    def urgent(self) -> list[Move]:
        """The moves that are worth a round at once: automatic claims, and what players have typed."""
        match = self._ledger.story.match
        for move in list(self.queue.values()):
            if refusal := match.refusal(move):
                self._unqueue(move, refusal)
                self._save()
        claims = [match.move(seat, Claim()) for seat in self._claimants()] if self._habits.auto_claim else []
        return [move for move in claims if move not in self.queue.values()] + list(self.queue.values())

    def automatic(self) -> tuple[list[Move], list[Move]]:
        """What the autoplayer and the bots would do at this head."""
        chain, game = self._ledger.chain, self._ledger.story.game
        if self._thought_at != (moment := (chain.head, self._habits.autoplay)):
            seats = [] if game.chance else game.in_game()
            people = [seat for seat in seats if not chain.seating.is_automatic(seat)]
            votes = [game.players[seat].votes_finish for seat in people]
            own, bots = [], []
            for seat in seats:
                level = chain.seating.seats[seat].bot
                if seat not in people:
                    bots += self._decide(level or STAND_IN, seat, trades=bool(level), finish=bool(votes) and all(votes))
                elif self._habits.autoplay and chain.seating.seats[seat].key == self._post.me:
                    own += self._decide(self._habits.autoplay, seat, trades=True, finish=any(votes))
            self._thought_at, self._own_moves, self._bot_moves = moment, own, bots
        return [move for move in self._own_moves if move.seat not in self.queue], self._bot_moves

    def needs_time_to_claim(self) -> bool:
        """Whether the next round could cost a player here a claim that they have not yet made."""
        if self._habits.auto_claim or self._habits.autoplay:
            return False
        story = self._ledger.story
        return any(
            seat != story.game.active
            and story.game.claim_at_risk(seat)
            and self.queue.get(seat) != story.match.move(seat, Claim())
            for seat in self._claimants()
        )

    def _claimants(self) -> list[int]:
        return [seat for seat in self.seats if may_claim(self._ledger.story.game, seat)]

    def _decide(self, level: str, seat: int, *, trades: bool, finish: bool) -> list[Move]:
        game = self._ledger.story.game
        agrees = finish and not game.refusal(seat, Finish()) and not game.has_claim(seat)
        action = Finish() if agrees else decide(level, game, seat, trades=trades)
        return [self._ledger.story.match.move(seat, action)] if action else []

    def _unqueue(self, move: Move, refusal: Refused | Hindered | None) -> None:
        del self.queue[move.seat]
        if refusal:
            self._post.tell(MoveRefused(move.seat, read_move(move)[1], refusal))

    def _save(self) -> None:
        """A move that has outlived a round is no longer in a stored message, so it is stored here."""
        self._ledger.replica.journal.put("queue", pack(tuple(self.queue.values())))
