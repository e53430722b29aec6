"""When the expert lets a rival buy a street, in order to drain their cash.

A player who runs short of cash must decline the deeds that they land on, and the expert can then buy those at auction.
One of them may complete or block a group. That chance can be worth more than a street of a group that is already split.
"""

from p2pgame.bots import deals
from p2pgame.bots.expert.tuning import Tuning
from p2pgame.engine import Game
from p2pgame.engine.opening import free_deeds


class Drain:
    def __init__(self, game: Game, seat: int, tuning: Tuning) -> None:
        self.game, self.seat, self.tuning = game, seat, tuning

    def lets_buy(self, rival: int, square: int) -> bool:
        """Says whether it would rather see this rival pay the list price for the bank's deed than have it itself."""
        return (
            self._is_the_time()
            and self._can_spare(square)
            and self._leaves_short(rival, square)
            and self._is_harmless(rival, square)
        )

    def _is_the_time(self) -> bool:
        """With a group of its own, it needs no more deeds. Once rivals make offers, it keeps streets to trade."""
        game = self.game
        if not (self.tuning.drains and game.switches.auctions) or game.players[self.seat].whole_groups:
            return False
        return not any(game.players[other].last_offer_turn for other in game.seats_after(self.seat))

    def _can_spare(self, square: int) -> bool:
        """Says whether this is a street of a group that a rival has begun, and that it would complete for nobody."""
        game = self.game
        group = game.board.group[square]
        if group not in game.board.street_groups or game.mortgaged[square]:
            return False
        return bool(self._holders(group) - {self.seat}) and deals.lacks_only(game, square) is None

    def _leaves_short(self, rival: int, square: int) -> bool:
        """Says whether the rival can pay, but would then be well short of an even share of the bank's other deeds."""
        game = self.game
        unsold = sum([game.board.price[other] for other in free_deeds(game) if other != square])
        enough = unsold * self.tuning.drain_below // 100 // len(game.in_game())
        return 0 <= game.players[rival].cash - game.board.price[square] < enough

    def _is_harmless(self, rival: int, square: int) -> bool:
        """Says whether the street would bring the rival no nearer to a group, either by landing or by a swap."""
        board = self.game.board
        group = board.group[square]
        holders = self._holders(group) | {rival}
        if holders == {rival}:
            return False
        if self.seat in holders or len(holders) > 2:
            return True
        # Two rivals would share the group. If they share another one too, they may come to swap.
        return all(self._holders(other) != holders for other in board.street_groups if other != group)

    def _holders(self, group: int) -> set[int]:
        return {seat for seat, player in enumerate(self.game.players) if player.held[group]}
