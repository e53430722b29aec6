"""One game among bots, on the schedule of a real table but with dice from a seed."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from math import floor
from random import Random

from p2pgame.bots.bot import END_TURN, ROLL_DICE, Bot, movers
from p2pgame.engine import SQUARES, Action, Event, Game
from p2pgame.engine.cards import resolve_card
from p2pgame.engine.events import GameEnded, Paid
from p2pgame.engine.state import CARD, END, ROLL, THROW
from p2pgame.engine.turns import end, resolve_throw, roll, settle

THROWS = [(first, second) for first in range(6) for second in range(6)]
STEPS_A_LOG = 2000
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

    A simulation spends its time here. So the commonest steps, where `Game` has nothing to check, go straight to
    the engine's own functions for them, and their events pile up for a while before the ledger reads them.
    """
    bots = [maker(game, seat).decide for seat, maker in enumerate(makers)]
    players, offers, landings, random = game.players, game.offers, ledger.landings, dice.random
    ends_alone = game.switches.offers_in_turn  # otherwise the next player may make an offer just then
    roller = None
    while not game.winners:
        log: list[Event] = []
        game.events = log
        for _ in range(STEPS_A_LOG):
            phase = game.phase
            if (phase is ROLL or (phase is END and ends_alone)) and not (game.claims or offers):
                seat = game.active  # the only one of `movers`
                action = bots[seat]()
                if action is END_TURN:
                    end(game, seat)
                    continue
                if action is not ROLL_DICE:
                    assert action
                    log += game.apply(seat, action)
                    game.events = log
                    continue
                roll(game, seat, action)
            elif phase is CARD:
                (cards,), game.chance = game.chance, ()
                resolve_card(game, (floor(random() * cards),))
                settle(game)
                continue
            elif phase is not THROW:
                if game.winners:
                    break
                log += _play_round(game, bots, random)
                game.events = log
                continue
            if roller:  # only now is it sure that no card or bail moves them on
                landings[roller.position] += 1
            roller = players[game.active]
            game.chance = ()
            resolve_throw(game, THROWS[floor(random() * 36)])
            settle(game)
        ledger.note(log)
    if roller:
        landings[roller.position] += 1


def _play_round(game: Game, bots: list[Callable[[], Action | None]], random: Callable[[], float]) -> list[Event]:
    if game.chance:
        return game.resolve([floor(random() * size) for size in game.chance])
    seats = movers(game)
    if len(seats) == 1 and (action := bots[seats[0]]()):
        return game.apply(seats[0], action)
    moves = []
    for seat in seats:
        if action := bots[seat]():
            moves.append((seat, action))
    events = game.apply(*moves[0])
    for seat, action in moves[1:]:
        if not game.refusal(seat, action):  # an earlier move of the round may have overtaken it
            events += game.apply(seat, action)
    return events


def hit_turn_limit(game: Game) -> bool:
    """Of a game just played."""
    last = game.events[-1]
    return isinstance(last, GameEnded) and last.cause == "turn-limit"
