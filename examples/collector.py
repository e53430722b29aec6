"""A bot of your own. Try `p2pgame simulate --players examples/collector.py,steady,steady,steady`."""

from p2pgame.bots import Steady
from p2pgame.engine import Buy


class Collector(Steady):
    """Plays like `steady`, but spends its reserve too on any deed that it may buy."""

    def decide(self):
        for move in self.game.legal(self.seat):
            if isinstance(move, Buy):
                return move
        return super().decide()
