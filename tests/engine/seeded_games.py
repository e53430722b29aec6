"""Seeded games for the golden hashes. Any change to this file changes the games, so add new games beside these.

The player is this file's own, so that a bot's strategy can change freely. It uses only `Random.random`, which Python
keeps the same from one version to the next, and it does not depend on the order in which `legal` lists the moves.
"""

from random import Random

import msgspec

from p2pgame.engine import Bid, Game, Leg, Offer, Refused

GAMES_PER_SET = 80
MAX_STEPS = 450

# How much the player likes each kind of move. It never makes a kind that is not listed here.
WEIGHTS = {
    "roll": 100, "end": 100, "bail": 60, "card": 100, "tax": 100, "buy": 200, "decline": 80, "bid": 100, "pass": 100,
    "claim": 300, "build": 900, "sell": 30, "mortgage": 12, "pledge": 20, "redeem": 60, "accept": 300, "reject": 80,
    "withdraw": 20, "pay": 900, "bankrupt": 300, "resign": 1, "finish": 4,
}  # fmt: skip
TOGGLES = (
    "double_salary", "buildings_at_full_cost", "parking_pot", "auctions", "tied_bids", "rent_claims",
    "unlimited_buildings", "one_building_a_turn", "sell_whole_group", "pledging", "sell_to_bank", "rent_in_jail",
    "deals_in_jail", "offers_in_turn", "creditor_takes_deeds",
)  # fmt: skip


class Dice(Random):
    def below(self, count):
        return int(self.random() * count)

    def pick(self, choices):
        return choices[self.below(len(choices))]


def vary_switches(rules, players, dice):
    """Changes about a quarter of the switches. Most games also get dealt deeds, so that building starts early."""
    usual = rules.switches
    choices = {
        "start_cash": (usual.start_cash // 10, usual.start_cash * 4),
        "salary": (0, usual.salary * 3),
        "bail": (0, usual.bail * 10),
        "smallest_note": (usual.smallest_note * 5,),
        "turn_limit": (3, 10),
        "pot_start": (usual.salary,),
        "houses": (0, 6, 12),
        "hotels": (0, 2),
        "castles": (0, 2),
        "buy_anywhere": ("never", "once", "always"),
        "jail_freezes_building": ("everyone", "owner", "nobody"),
        "mortgaged_trade_percent": (0, 90),
    }
    choices |= {name: (not getattr(usual, name),) for name in TOGGLES}
    changes = {name: dice.pick(values) for name, values in choices.items() if dice.below(4) == 0}
    if dice.below(5) == 0:
        changes["target"] = changes.get("start_cash", usual.start_cash) + usual.start_cash * dice.pick((1, 2))
    changes["dealt_deeds"] = dice.pick((0, 2, 28 // players, 28 // players))
    return msgspec.structs.replace(rules, switches=msgspec.structs.replace(usual, **changes))


def make_offer(game, seat, dice):
    """Returns an offer that may well be illegal. Most ask for the rest of a group that the seat has begun."""
    other, note = dice.pick(game.seats_after(seat)), game.board.note
    if game.players[seat].deeds and dice.below(3):
        group = game.board.members[game.board.group[dice.pick(game.players[seat].deeds)]]
        legs = [Leg("deed", game.owner[n], seat, n) for n in group if game.owner[n] not in (None, seat)]
    else:
        legs = [Leg("deed", seat, other, n) for n in game.players[seat].deeds if dice.below(5) == 0]
    if dice.below(2):
        legs.append(Leg("cash", seat, other, note * dice.below(300) + (dice.below(10) == 0)))
    if game.players[other].jail_cards or dice.below(20) == 0:
        legs.append(Leg("card", other, seat))
    if dice.below(6) == 0:
        legs.append(Leg("cash", dice.pick(game.in_game()), other, note))
    return Offer(tuple(legs))


def pick_move(game, seat, dice):
    """Returns one of the seat's legal moves, or None. A bid is varied, and may then be illegal."""
    by_kind = {kind: [] for kind in WEIGHTS}
    for action in game.legal(seat):
        by_kind.get(action.__struct_config__.tag, []).append(action)
    kinds = [kind for kind in WEIGHTS if by_kind[kind]]
    # A seat that nobody waits for often does nothing.
    point = dice.below(sum(WEIGHTS[kind] for kind in kinds) + 300 * (seat not in game.awaited()))
    for kind in kinds:
        point -= WEIGHTS[kind]
        if point < 0:
            action = dice.pick(sorted(by_kind[kind], key=msgspec.structs.astuple))
            if kind == "bid":
                return Bid(max(0, action.amount + game.board.note * dice.pick((-1, 0, 0, 1, 20, 90))))
            return action
    return None


def play(rules, seed):
    """Yields the state after each step, and each move's subject. One game in four has the standard switches."""
    dice = Dice(f"{rules.name} {seed}")
    players = dice.pick((2, 2, 3, 3, 4, rules.max_players))
    if seed % 4:
        rules = vary_switches(rules, players, dice)
    game = Game(rules, players)
    for _ in range(MAX_STEPS):
        yield game.snapshot()
        if game.winners:
            return
        if game.chance:
            game.resolve([dice.below(size) for size in game.chance])
            continue
        seat = dice.pick(game.awaited() if dice.below(4) else game.in_game())
        action = make_offer(game, seat, dice) if dice.below(10) == 0 else pick_move(game, seat, dice)
        if action is not None:
            yield game.subject(seat, action)
            try:
                game.apply(seat, action)
            except Refused:
                yield "refused"
