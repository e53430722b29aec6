"""How long a game takes, for a lobby that cannot wait for a whole simulation."""

from functools import lru_cache
from random import Random

from msgspec.structs import replace

from p2pgame.bots.steady import Steady
from p2pgame.engine import Game, Rules
from p2pgame.simulator.series import TURN_LIMIT
from p2pgame.simulator.table import Ledger, hit_turn_limit, open_game, play

MOST_GAMES = 21
MOST_TURNS = 10_000  # no further game is begun after these, which keeps the wait short


@lru_cache(maxsize=32)
def typical_turns(rules: Rules, players: int) -> int | None:
    """The median of all players' turns together, among `steady` bots. None if most games do not end."""
    rules.check_players(players)
    own_limit = rules.switches.turn_limit
    ends_itself = 0 < own_limit <= TURN_LIMIT
    if not ends_itself:
        rules = replace(rules, switches=replace(rules.switches, turn_limit=TURN_LIMIT))
    games: list[Game] = []
    while len(games) < MOST_GAMES and sum(game.turn for game in games) < MOST_TURNS:
        game, dice = Game(rules, players), Random(len(games))
        open_game(game, dice)
        play(game, [Steady] * players, dice, Ledger())
        games.append(game)
    endless, turns = sorted((hit_turn_limit(game) and not ends_itself, game.turn) for game in games)[len(games) // 2]
    if endless:
        return own_limit * players or None
    return turns
