"""Players that need no person. Every node computes their moves, so they use integers only, and remember nothing."""

from p2pgame.bots.bot import Bot
from p2pgame.bots.buyer import Buyer
from p2pgame.bots.expert import Expert
from p2pgame.bots.random_bot import RandomBot
from p2pgame.bots.steady import Steady
from p2pgame.engine import Action, Game

BOTS: dict[str, type[Bot]] = {"random": RandomBot, "buyer": Buyer, "steady": Steady, "expert": Expert}
LEVELS = tuple(BOTS)
DIFFICULTIES = {"easy": "buyer", "medium": "steady", "hard": "expert"}  # These are other names for three levels.


def decide(level: str, game: Game, seat: int, *, trades: bool = True) -> Action | None:
    """Returns a legal move, or None if the seat has nothing to do. A seat that the game waits for always has a move.

    Without `trades` the bot is a stand-in: it rejects offers, makes none, and never resigns.
    """
    if game.chance or game.winners or game.players[seat].out:
        return None
    return BOTS[level](game, seat, trades).decide()
