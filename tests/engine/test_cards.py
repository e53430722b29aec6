"""Every card of every set, drawn once from the same position, against figures written apart from the rule files."""

import pytest

from p2pgame.data import load_rules
from p2pgame.engine import Phase, cards
from tests.engine.playing import position

# A has a hotel and four houses on #1 and #3, and owns #5 and #39 too. Each figure is the change in A's cash.
ESTATE = "give A #1 #3 #5 #39; level #1 5; level #3 4"
CHANCE = {"dividend": 50, "loan-matures": 150, "speeding": -15, "chairman": -100, "repairs": -200}
CHANCE_MOVES = {
    "to-start": (0, 200), "to-5": (5, 200), "to-11": (11, 200), "to-24": (24, 0), "to-39": (39, 0),
    "next-station": (25, 0), "next-station-2": (25, 0), "next-utility": (28, 0), "back-three": (19, 0),
    "to-jail": (10, 0), "jail-free": (22, 0),
}  # fmt: skip
CHEST = {
    "bank-error": 200, "holiday-fund": 100, "life-insurance": 100, "inheritance": 100, "stock-sale": 50,
    "consultancy": 25, "tax-refund": 20, "contest": 10, "birthday": 20, "doctor": -50, "school": -50,
    "hospital": -100, "street-repairs": -275,
}  # fmt: skip
CHEST_MOVES = {"to-start": (0, 200), "to-jail": (10, 0), "jail-free": (17, 0)}
LUCK = {
    "horse-race": 500, "christmas-bonus": 2000, "tax-refund": 2500, "stock-sale": 15000, "award": 30000,
    "bank-bonus": 5000, "football-pools": 5000, "interest": 5000, "painting": 5000, "lottery": 10000,
    "premium-bond": 10000, "lotto": 10000, "uncle": 10000, "inheritance": 10000, "birthday": 2000,
    "speeding": -1000, "course-fee": -2000, "collision": -5000, "back-tax": -7500, "snow-clearing": -3000,
    "repairs": -22500, "street-repairs": -32500, "levy-5": -13400, "levy-10": -26700,
}  # fmt: skip
LUCK_MOVES = {
    "to-start": (0, 20000), "to-start-2": (0, 20000), "to-11": (11, 20000), "to-24": (24, 0), "to-35": (35, 0),
    "to-39": (39, 0), "next-utility": (28, 0), "back-three": (19, 0), "to-jail": (10, 0), "to-jail-2": (10, 0),
    "jail-free": (22, 0), "jail-free-2": (22, 0),
}  # fmt: skip
DECKS = [
    ("classic", 22, CHANCE, CHANCE_MOVES),
    ("classic", 17, CHEST, CHEST_MOVES),
    ("electrowind", 22, CHANCE, CHANCE_MOVES),
    ("electrowind", 17, CHEST | {"street-repairs": -299}, CHEST_MOVES),
    ("millionaer", 22, LUCK, LUCK_MOVES),
]


@pytest.mark.parametrize(("rules", "square", "amounts", "moves"), DECKS)
def test_each_card_does_what_it_should(rules, square, amounts, moves):
    landed = f"{ESTATE}; put A #{square - 3}; A roll 1 2"
    found = {}
    for card in cards.drawable(position(landed, rules)):
        game = position(f"{landed}; draw {card.id}", rules, "A B C")
        player = game.players[0]
        found[card.id] = (player.position, player.cash - game.switches.start_cash)
        assert player.jailed == card.id.startswith("to-jail")
        assert len(player.jail_cards) == card.id.startswith("jail-free")
    assert found == moves | {card: (square, amount) for card, amount in amounts.items()}


def draw_again(game, value=0):
    game.players[0].position, game.players[0].jailed, game.choice = 17, False, None
    game.ask(Phase.CARD, (len(cards.drawable(game)),))
    return game.chance, game.resolve([value % game.chance[0]])[0].card


def test_used_cards_come_round_in_the_order_they_were_drawn_without_the_held_jail_card():
    game = position("")
    first = [draw_again(game, 7) for _ in range(16)]
    assert [sizes for sizes, _ in first] == [(size,) for size in range(16, 0, -1)]
    assert {card for _, card in first} == {card.id for card in load_rules("classic").decks[1].cards}
    queue = [((1,), card) for _, card in first if card != "jail-free"]
    assert [draw_again(game) for _ in range(30)] == queue * 2


@pytest.mark.parametrize("ending", ["jail A; A end; B roll 4 6; B end; A card", "A resign"])
def test_a_jail_card_goes_back_to_the_bottom_of_its_own_deck(ending):
    game = position(f"A roll 1 1; draw doctor; put A #14; A roll 1 2; draw jail-free; {ending}")
    assert [deck["used"] for deck in game.public()["decks"]] == [[], ["doctor", "jail-free"]]
