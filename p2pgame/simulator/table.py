"""One game among bots, on the schedule of a real table but with dice from a seed."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from math import floor
from random import Random

from p2pgame.bots.bot import END_TURN, ROLL_DICE, Bot, movers
from p2pgame.engine import SQUARES, Event, Game
from p2pgame.engine.events import GameEnded, Paid
from p2pgame.engine.game import RESOLVERS
from p2pgame.engine.moves import MOVES
from p2pgame.engine.state import BUY, END, ROLL, THROW
from p2pgame.engine.turns import end, resolve_throw, roll, settle

THROWS = [(first, second) for first in range(6) for second in range(6)]
STEPS_A_LOG = 100  # few enough events to stay in the processor's cache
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
    """Play an opened game to its end.

    A simulation spends its time here. A bot's move is legal when it is decided, so it goes straight to the engine's own
    function for it, without the checks of `Game.apply`, and events pile up for a while before the ledger reads them.
    """
    bots = [maker(game, seat) for seat, maker in enumerate(makers)]
    players, offers, landings, random = game.players, game.offers, ledger.landings, dice.random
    ends_alone = game.switches.offers_in_turn  # otherwise the next player may make an offer just then
    roller = None
    while not game.winners:
        game.events = []
        for _ in range(STEPS_A_LOG):
            phase = game.phase
            if (phase is ROLL or (phase is END and ends_alone) or phase is BUY) and not (game.claims or offers):
                seat = game.active  # the only one of `movers`
                action = bots[seat].decide()
                if action is END_TURN:
                    end(game, seat)
                    continue
                if action is not ROLL_DICE:
                    assert action
                    MOVES[type(action)].perform(game, seat, action)
                    settle(game)
                    continue
                roll(game, seat, action)
            elif phase is not THROW:
                if game.winners:
                    break
                if game.chance:
                    _draw(game, random)
                else:
                    _play_round(game, bots)
                continue
            if roller:  # only now is it sure that no card or bail moves them on
                landings[roller.position] += 1
            roller = players[game.active]
            game.chance = ()
            resolve_throw(game, THROWS[floor(random() * 36)])
            settle(game)
        ledger.note(game.events)
    if roller:
        landings[roller.position] += 1


def _draw(game: Game, random: Callable[[], float]) -> None:
    values = []
    for size in game.chance:
        values.append(floor(random() * size))
    game.chance = ()
    RESOLVERS[game.phase](game, values)
    settle(game)


def _play_round(game: Game, bots: list[Bot]) -> None:
    """All decide from the same state, so an earlier move of the round may overtake a later one."""
    moves = []
    for seat in movers(game):
        if action := bots[seat].decide():
            moves.append((seat, action))
    first = True
    for seat, action in moves:
        if first or not game.refusal(seat, action):
            MOVES[type(action)].perform(game, seat, action)
            settle(game)
        first = False


def hit_turn_limit(game: Game) -> bool:
    """Of a game just played."""
    last = game.events[-1]
    return isinstance(last, GameEnded) and last.cause == "turn-limit"
