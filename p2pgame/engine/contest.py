"""Throwing dice for the highest total, which decides who begins and who wins a tied auction.

The players throw in seat order, and those who share the best total throw again.
"""

from collections.abc import Sequence

from p2pgame.engine.events import Rolled, Tied
from p2pgame.engine.state import Contest, Phase, State


def open_tie(game: State, players: tuple[int, ...], phase: Phase) -> None:
    game.contest = Contest(players)
    game.events.append(Tied(players))
    game.ask(phase)


def take_throw(game: State, values: Sequence[int]) -> int | None:
    """Records one throw, and returns the winner. If there is none yet, it asks for another throw and returns None."""
    assert game.contest is not None
    players, totals = game.contest
    dice = (values[0] + 1, values[1] + 1)
    game.events.append(Rolled(players[len(totals)], dice, "tie" if game.phase is Phase.TIE else "opening"))
    totals += (sum(dice),)
    if len(totals) < len(players):
        game.contest = Contest(players, totals)
        game.ask(game.phase)
        return None
    best = tuple(seat for seat, total in zip(players, totals, strict=True) if total == max(totals))
    if len(best) > 1:
        open_tie(game, best, game.phase)
        return None
    game.contest = None
    return best[0]
