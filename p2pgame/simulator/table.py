"""One game among bots, on the schedule of a real table but with dice from a seed."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from random import Random

from p2pgame.bots.bot import END_TURN, ROLL_DICE, Bot, movers
from p2pgame.engine import SQUARES, Event, Game, Refused
from p2pgame.engine.events import GameEnded, Paid
from p2pgame.engine.state import END, ROLL, THROW

THROWS = [(first, second) for first in range(6) for second in range(6)]
INVESTMENTS = ("purchase", "auction", "building")

Maker = Callable[[Game, int], Bot]


def by_square() -> list[int]:
    return [0] * SQUARES


@dataclass
class Ledger:
    """What happened on each square, over any number of games."""

    landings: list[int] = field(default_factory=by_square)  # rolls that ended there, after any card
    rent: list[int] = field(default_factory=by_square)
    invested: list[int] = field(default_factory=by_square)  # paid to the bank for the deed and its buildings

    def note(self, events: list[Event]) -> None:
        for event in events:
            if type(event) is Paid and event.square is not None:
                if event.reason == "rent":
                    self.rent[event.square] += event.amount
                elif event.reason in INVESTMENTS:
                    self.invested[event.square] += event.amount


def open_game(game: Game, dice: Random) -> None:
    """Throw for who begins, and deal any deeds."""
    while game.chance:
        game.resolve([dice.randrange(size) for size in game.chance])


def play(game: Game, makers: Sequence[Maker], dice: Random, ledger: Ledger) -> None:
    """Play an opened game to its end. Most of a simulation's time is spent here."""
    bots = [maker(game, seat).decide for seat, maker in enumerate(makers)]
    apply, resolve, note, random = game.apply, game.resolve, ledger.note, dice.random
    players, landings, offers = game.players, ledger.landings, game.offers
    ends_alone = game.switches.offers_in_turn  # otherwise the next player may make an offer just then
    roller = None
    while True:
        phase = game.phase
        if phase is THROW:
            if roller:  # only now is it sure that no card or bail moves them on
                landings[roller.position] += 1
            roller = players[game.active]
            note(resolve(THROWS[int(random() * 36)]))
        elif (phase is ROLL or (phase is END and ends_alone)) and not (game.claims or offers):
            seat = game.active  # the only one of `movers`
            action = bots[seat]()
            if action is ROLL_DICE or action is END_TURN:
                apply(seat, action)
            elif action:
                note(apply(seat, action))
        elif game.chance:
            note(resolve([int(random() * size) for size in game.chance]))
        elif game.winners:
            break
        else:
            for seat, action in [(seat, bots[seat]()) for seat in movers(game)]:
                if action and not game.winners:
                    try:
                        note(apply(seat, action))
                    except Refused:  # overtaken by an earlier move of the round
                        continue
    if roller:
        landings[roller.position] += 1


def hit_turn_limit(game: Game) -> bool:
    """Of a game just played."""
    return any(isinstance(event, GameEnded) and event.cause == "turn-limit" for event in game.events)
