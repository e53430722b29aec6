"""Seeded games under the soak script's invariants, and proof that those can fail."""

from collections import Counter
from typing import get_args

import pytest

from p2pgame.data import BUILT_IN
from p2pgame.engine import Event, Game, buildings, jail, mortgages
from p2pgame.engine.events import Ending
from scripts.soak_rules import Broken, play

MIXED = ("random", "buyer", "steady")


@pytest.mark.parametrize("name", BUILT_IN)
def test_random_games_end_with_no_broken_invariant(name):
    seen = sum((play(name, seed) for seed in range(70)), Counter())
    assert sum(seen[ending] for ending in get_args(Ending)) == 70


def test_games_with_bots_that_build_reach_nearly_every_event():
    seen = sum((play(name, seed, MIXED) for name in BUILT_IN for seed in range(40)), Counter())
    assert {kind.__name__ for kind in get_args(Event)} - set(seen) <= {"GameEnded", "DebtCancelled"}


def silent_gift(game, payer, payee, amount, reason, square):
    game.players[payer if payee is None else payee].cash += 1


def lost_house(game, square, level, set_level=buildings.set_level):
    set_level(game, square, level)
    game.houses -= 1


def lost_card(game, seat):
    game.players[seat].jail_cards = game.players[seat].jail_cards[1:]


@pytest.mark.parametrize(
    ("owner", "name", "fault", "invariant"),
    [
        (mortgages, "transfer", silent_gift, "explained by an event"),
        (buildings, "set_level", lost_house, "buildings are conserved"),
        (jail, "return_card", lost_card, "cards are conserved"),
        (Game, "copy", lambda game: game, "a copy shares nothing|explained by an event|does something"),
    ],
)
def test_a_planted_fault_is_caught(monkeypatch, owner, name, fault, invariant):
    monkeypatch.setattr(owner, name, fault)
    with pytest.raises(Broken, match=invariant):
        for seed in range(40):
            play("classic", seed, MIXED)
