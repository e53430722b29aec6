"""The fast loop plays the same games as `Game.apply` and `Game.resolve`, event for event."""

from random import Random

import pytest

from p2pgame.bots import LEVELS, Steady, bot_class
from p2pgame.bots.bot import movers
from p2pgame.data import BUILT_IN, load_rules
from p2pgame.engine import SQUARES, Accept, Game, Leg, Offer, Phase, Withdraw, play_out
from p2pgame.engine.events import Offered, Traded
from p2pgame.record.adapter import EngineAdapter
from p2pgame.simulator.table import open_game
from scripts.soak_rules import random_rules


class Recorder:
    def __init__(self):
        self.landings, self.events = [0] * SQUARES, []

    def note(self, events):
        self.events += events


def play_move_by_move(game, bots, random):
    """A table's own adapter says which moves have come too late."""
    events, adapter = [], EngineAdapter(game)
    while not game.winners:
        if game.phase is Phase.THROW:
            events += game.resolve(divmod(int(random() * 36), 6))
        elif game.chance:
            events += game.resolve([int(random() * size) for size in game.chance])
        else:
            decided = [(seat, action) for seat in movers(game) if (action := bots[seat].decide())]
            for move, action in [(adapter.move(seat, action), action) for seat, action in decided]:
                if not adapter.refusal(move):
                    events += game.apply(move.seat, action)
    return events


@pytest.mark.parametrize("name", BUILT_IN)
def test_it_gives_the_same_events_and_the_same_state(name):
    for seed in range(15):
        rng = Random(f"{name} {seed}")
        levels = rng.choices(LEVELS, k=rng.randint(2, 5))
        rules = random_rules(name, len(levels), rng)
        slow, fast, recorder = Game(rules, len(levels)), Game(rules, len(levels)), Recorder()
        slow_bots, fast_bots = (
            [bot_class(level)(game, seat) for seat, level in enumerate(levels)] for game in (slow, fast)
        )

        events = play_move_by_move(slow, slow_bots, Random(seed).random)
        ending = play_out(fast, fast_bots, movers, Random(seed).random, recorder)

        assert recorder.events == events
        assert fast.snapshot() == slow.snapshot()
        assert ending == events[-1].cause


def test_an_offer_that_is_replaced_in_the_round_of_its_acceptance_is_not_accepted():
    game, recorder = Game(load_rules("classic", ["turn-limit=1"]), 2), Recorder()
    open_game(game, Random(0))
    taker, maker = game.active, 1 - game.active
    gift, demand = (Offer((Leg("cash", giver, 1 - giver, 100),)) for giver in (maker, taker))
    game.apply(maker, gift)

    class Scripted(Steady):
        def decide(self):
            if offer := game.offers.get(maker):
                moves = {maker: demand, taker: Accept(maker)} if offer.legs == gift.legs else {maker: Withdraw()}
                return moves.get(self.seat)
            return super().decide()

    play_out(game, [Scripted(game, seat) for seat in range(2)], movers, Random(0).random, recorder)
    assert Offered(maker, demand.legs) in recorder.events
    assert not any(isinstance(event, Traded) for event in recorder.events)
