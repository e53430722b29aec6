"""The fast loop plays the same games as `Game.apply` and `Game.resolve`, event for event."""

from random import Random

import pytest

from p2pgame.bots import BOTS, LEVELS
from p2pgame.bots.bot import movers
from p2pgame.data import BUILT_IN
from p2pgame.engine import SQUARES, Game, Phase, play_out
from scripts.soak_rules import random_rules


class Recorder:
    def __init__(self):
        self.landings, self.events = [0] * SQUARES, []

    def note(self, events):
        self.events += events


def play_move_by_move(game, bots, random):
    events = []
    while not game.winners:
        if game.phase is Phase.THROW:
            events += game.resolve(divmod(int(random() * 36), 6))
        elif game.chance:
            events += game.resolve([int(random() * size) for size in game.chance])
        else:
            for seat, action in [(seat, bots[seat].decide()) for seat in movers(game)]:
                if action and not game.refusal(seat, action):
                    events += game.apply(seat, action)
    return events


@pytest.mark.parametrize("name", BUILT_IN)
def test_it_gives_the_same_events_and_the_same_state(name):
    for seed in range(15):
        rng = Random(f"{name} {seed}")
        levels = rng.choices(LEVELS, k=rng.randint(2, 5))
        rules = random_rules(name, len(levels), rng)
        slow, fast, recorder = Game(rules, len(levels)), Game(rules, len(levels)), Recorder()
        slow_bots, fast_bots = ([BOTS[level](game, seat) for seat, level in enumerate(levels)] for game in (slow, fast))

        events = play_move_by_move(slow, slow_bots, Random(seed).random)
        ending = play_out(fast, fast_bots, movers, Random(seed).random, recorder)

        assert recorder.events == events
        assert fast.snapshot() == slow.snapshot()
        assert ending == events[-1].cause
