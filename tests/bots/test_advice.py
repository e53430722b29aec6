import pytest

from p2pgame.bots.advice import debt_plan, obvious
from p2pgame.engine import Buy, Claim, Decline, End, Mortgage, Pass, Pay, Pledge, Roll, Sell, Tax
from tests.engine.playing import position

HOTEL_RENT = "give B #1 #3; level #1 5; level #3 5"  # 450 for a throw of 1 and 2
BUILT = "give A #6 #8 #9; level #6 2; level #8 2; level #9 2"


@pytest.mark.parametrize(
    ("rules", "lines", "moves"),
    [
        ("classic", "", [Roll(), None]),
        ("classic", "A roll 4 6", [End(), None]),
        ("classic", "A roll 1 2", [Buy(3), None]),
        ("classic", "cash A 59; A roll 1 2", [Decline(), None]),
        ("classic", "A roll 1 2; A decline; B bid 5", [Pass(), None]),
        ("classic", "B offer 100 to A", [Roll(), None]),
        ("millionaer", "give B #3; A roll 1 2", [End(), Claim()]),
        ("millionaer", "A roll 1 3", [Tax(1), None]),
        ("millionaer", "cash A 300000; A roll 1 3", [Tax(0), None]),
        ("classic", f"{HOTEL_RENT}; cash A 400; give A #5; A roll 1 2", [Mortgage(5), None]),
        ("classic", f"{HOTEL_RENT}; cash A 400; give A #5; A roll 1 2; A mortgage #5", [Pay(), None]),
        ("classic", f"{HOTEL_RENT}; cash A 300; give A #5; A roll 1 2", [None, None]),
    ],
)
def test_enter(rules, lines, moves):
    game = position(lines, rules)
    assert [obvious(game, seat) for seat in (0, 1)] == moves


def cash_raised(game):
    """Plays the plan on a copy, and returns the kind of each move with the cash that it raises."""
    future, steps = game.copy(), []
    for action in debt_plan(game, 0):
        before = future.players[0].cash
        future.apply(0, action)
        steps.append((type(action), future.players[0].cash - before))
    return steps


def test_a_debtor_mortgages_before_selling_and_stops_when_it_is_enough():
    game = position(f"{HOTEL_RENT}; {BUILT}; give A #5; cash A 310; A roll 1 2")
    assert cash_raised(game) == [(Mortgage, 100), (Sell, 25), (Sell, 25)]
    for action in debt_plan(game, 0):
        assert obvious(game, 0) == action
        game.apply(0, action)
    assert obvious(game, 0) == Pay()
    assert debt_plan(game, 0) == []


def test_a_pledge_saves_the_group_from_being_sold_whole():
    game = position(f"{HOTEL_RENT}; {BUILT}; cash A 410; A roll 1 2; B claim", "electrowind")
    assert cash_raised(game) == [(Pledge, 50)]


def test_no_plan_for_a_debt_that_cannot_be_paid():
    assert debt_plan(position(f"{HOTEL_RENT}; give A #5; cash A 0; A roll 1 2"), 0) == []
