"""The ways to win."""

from p2pgame.engine.actions import Finish
from p2pgame.engine.events import Ending, FinishVoted, GameEnded
from p2pgame.engine.refusals import Code, Refused
from p2pgame.engine.state import Phase, State


def end_with_richest(game: State, seats: list[int], cause: Ending) -> None:
    largest = max(map(game.fortune, seats))
    game.winners = tuple(seat for seat in seats if game.fortune(seat) == largest)
    game.phase, game.chance = Phase.OVER, ()
    game.events.append(GameEnded(game.winners, cause))


def end_if_target_reached(game: State) -> None:
    target = game.switches.target
    for player in game.players:  # This runs after every move, so it first makes a quick check.
        if player.cash + player.worth >= target:
            if seats := [seat for seat in game.in_game() if game.fortune(seat) >= target and _is_clear(game, seat)]:
                end_with_richest(game, seats, "target")
            return


def _is_clear(game: State, seat: int) -> bool:
    """Says whether the player's fortune counts, which it does when nothing is open that could still reduce it."""
    if game.debt_of(seat) or any(claim.payer == seat for claim in game.claims):
        return False
    if seat != game.active:
        return True
    if game.auction:
        return game.auction.of_estate
    return not (game.choice or game.chance)


def check_finish(game: State, seat: int, action: Finish) -> Refused | None:
    return Refused(Code.ALREADY_VOTED) if game.players[seat].votes_finish else None


def finish(game: State, seat: int, action: Finish) -> None:
    game.players[seat].votes_finish = True
    game.events.append(FinishVoted(seat))
    end_if_agreed(game)


def end_if_agreed(game: State) -> None:
    if all(player.votes_finish or player.out for player in game.players):
        end_with_richest(game, game.in_game(), "vote")
