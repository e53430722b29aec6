"""The rules of the game. Start with `Game`. The kinds of event are in `events`, and the kinds of card in `rules`.

Each part of the rulebook has a module. For each of its actions, the module has a `check_…` function, which returns the
reason to refuse the action or None, and a function that performs it. `moves.py` lists these pairs.
"""

from p2pgame.engine.actions import (
    MAX_AMOUNT,
    MAX_BUILDINGS,
    MAX_LEGS,
    Accept,
    Action,
    Bail,
    Bankrupt,
    Bid,
    Build,
    BuildMany,
    Buy,
    Claim,
    Decline,
    End,
    Finish,
    Leg,
    Mortgage,
    Objection,
    Offer,
    Pass,
    Pay,
    Pledge,
    Redeem,
    Reject,
    Resign,
    Roll,
    Sell,
    SellMany,
    Tax,
    UseCard,
    Withdraw,
)
from p2pgame.engine.board import Board
from p2pgame.engine.buildings import is_building_over
from p2pgame.engine.differences import Difference
from p2pgame.engine.events import Event
from p2pgame.engine.game import Game
from p2pgame.engine.plans import BuildingPlan, plan_buildings
from p2pgame.engine.playout import play_out
from p2pgame.engine.refusals import Code, Refused
from p2pgame.engine.rules import CASTLE, HOTEL, LATEST_REVISION, SQUARES, BadRules, Card, Deck, Group, Rules, Square
from p2pgame.engine.several import even_move
from p2pgame.engine.state import Auction, Debt, OpenClaim, OpenOffer, Phase, Player, TaxOption, terms
from p2pgame.engine.switches import MAX_PLAYERS, Switches
from p2pgame.engine.validation import read_rules

__all__ = [
    "CASTLE",
    "HOTEL",
    "LATEST_REVISION",
    "MAX_AMOUNT",
    "MAX_BUILDINGS",
    "MAX_LEGS",
    "MAX_PLAYERS",
    "SQUARES",
    "Accept",
    "Action",
    "Auction",
    "BadRules",
    "Bail",
    "Bankrupt",
    "Bid",
    "Board",
    "Build",
    "BuildMany",
    "BuildingPlan",
    "Buy",
    "Card",
    "Claim",
    "Code",
    "Debt",
    "Deck",
    "Decline",
    "Difference",
    "End",
    "Event",
    "Finish",
    "Game",
    "Group",
    "Leg",
    "Mortgage",
    "Objection",
    "Offer",
    "OpenClaim",
    "OpenOffer",
    "Pass",
    "Pay",
    "Phase",
    "Player",
    "Pledge",
    "Redeem",
    "Refused",
    "Reject",
    "Resign",
    "Roll",
    "Rules",
    "Sell",
    "SellMany",
    "Square",
    "Switches",
    "Tax",
    "TaxOption",
    "UseCard",
    "Withdraw",
    "even_move",
    "is_building_over",
    "plan_buildings",
    "play_out",
    "read_rules",
    "terms",
]
