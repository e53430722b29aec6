"""The `buyer` bot."""

from p2pgame.bots.bot import Strategist
from p2pgame.engine import Action, Bid, Build, Buy, Decline, Game, Pass, Redeem


class Buyer(Strategist):
    """Buys what it lands on, builds evenly and redeems, always keeping a tenth of the start cash. Never trades."""

    def __init__(self, game: Game, seat: int, trades: bool = True) -> None:
        super().__init__(game, seat, trades)
        self.reserve = game.switches.start_cash // 10
        self._revision = -1
        self._wishes: list[tuple[int, Action]] = []

    def spare(self) -> int:
        return self.cash() - self.reserve

    def buy_or_decline(self) -> Action:
        square = self.me.position
        return Buy(square) if self.game.board.price[square] <= self.spare() else Decline()

    def bid(self) -> Action:
        game = self.game
        assert game.auction
        square, top = game.auction.square, game.auction.top
        step = game.board.percent(game.board.price[square], 10)
        amount = min(top + step, self.limit(square) // game.board.note * game.board.note)
        return Bid(amount) if top < amount <= self.spare() else Pass()

    def limit(self, square: int) -> int:
        """The most to bid."""
        return self.game.board.price[square]

    def invest(self) -> Action | None:
        game, me = self.game, self.me
        if not (me.whole_groups or me.loans):
            return None
        if self._revision != game.revision:
            self._revision, self._wishes = game.revision, self.wishes()
        for cost, action in self._wishes:
            if cost <= me.cash - self.reserve and cost <= self.spare() and not game.refusal(self.seat, action):
                return action
        return None

    def wishes(self) -> list[tuple[int, Action]]:
        """What to spend on, best first, with its cost: loans that stop building, then buildings, then other loans."""
        game, me = self.game, self.me
        urgent: list[tuple[int, Action]] = []
        later: list[tuple[int, Action]] = []
        if me.loans:
            for square in reversed(me.deeds):
                if game.mortgaged[square] or game.pledged[square]:
                    in_whole_group = game.board.group[square] in me.whole_groups
                    (urgent if in_whole_group else later).append((game.redemption(square), Redeem(square)))
        return urgent + [(game.board.cost[n][game.level[n] + 1], Build(n)) for n in self.sites()] + later

    def sites(self) -> list[int]:
        """Where to build, best first."""
        return sorted(building_sites(self.game, self.seat), key=self.game.level.__getitem__)


def building_sites(game: Game, seat: int) -> list[int]:
    """The street to build on next in each whole group, if the bank has the piece. The dearest come first."""
    sites = []
    stock = (*[game.houses] * 4, game.hotels, game.castles, 0)  # by the level that a street has now
    for group in reversed(game.players[seat].whole_groups):
        square = min(reversed(game.board.members[group]), key=game.level.__getitem__)
        if stock[game.level[square]]:
            sites.append(square)
    return sites
