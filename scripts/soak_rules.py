"""Plays seeded games of `random` bots with random switches, and checks the engine's invariants after every move.

Between the bots' moves, any seat may interrupt with a legal move or with a made-up one.
"""

import argparse
import sys
import time
from collections import Counter
from collections.abc import Sequence
from random import Random

import msgspec

from p2pgame import bots
from p2pgame.data import BUILT_IN, load_rules
from p2pgame.engine import MAX_AMOUNT, SQUARES, Action, Event, Game, Leg, Offer, Phase, Refused, Resign, Rules
from p2pgame.engine.board import PIECES
from p2pgame.engine.events import GameEnded, Paid
from p2pgame.engine.money import raisable_on
from p2pgame.engine.moves import MOVES
from p2pgame.engine.rules import DEED_KINDS

MAX_STEPS = 100_000
TURN_LIMITS = (5, 20, 60)

Step = tuple[int, Action] | list[int]  # a move, or chance


class Broken(Exception):
    """An invariant that does not hold."""


def require(holds: object, invariant: str) -> None:
    if not holds:
        raise Broken(invariant)


def random_rules(name: str, players: int, rng: Random) -> Rules:
    """A third of the games keep the standard switches, and the rest change about a quarter of them."""
    rules = load_rules(name)
    usual = rules.switches
    choices: dict[str, tuple[object, ...]] = {
        "start_cash": (usual.start_cash // 10, usual.start_cash * 4),
        "salary": (0,),
        "bail": (0, usual.bail * 10),
        "dealt_deeds": (1, sum(square.kind in DEED_KINDS for square in rules.squares) // players),
        "target": (0, usual.start_cash * 5),
        "pot_start": (usual.salary,),
        "houses": (0, 6),
        "hotels": (0, 2),
        "castles": (0, 2),
        "buy_anywhere": ("never", "once", "always"),
        "jail_freezes_building": ("everyone", "owner", "nobody"),
        "mortgaged_trade_percent": (0, 90),
        "takeover_percent": (0, 10, 100),
    }
    choices |= {key: (not value,) for key, value in msgspec.structs.asdict(usual).items() if isinstance(value, bool)}
    share = rng.choice((0, 0.25, 0.25))
    changes = {key: rng.choice(values) for key, values in choices.items() if rng.random() < share}
    switches = msgspec.structs.replace(usual, turn_limit=rng.choice(TURN_LIMITS), **changes)
    return msgspec.structs.replace(rules, switches=switches)


def made_up_action(game: Game, rng: Random) -> Action:
    """Returns an arbitrary action whose fields are within their limits, as another node could send."""
    kind = rng.choice(list(MOVES))
    amounts = (0, 1, game.board.note, rng.randrange(SQUARES), rng.randrange(30) * game.board.note, MAX_AMOUNT)
    if kind is Offer:
        seats = len(game.players) + (len(game.players) < 8)
        legs = [
            Leg(rng.choice(("deed", "cash", "card")), rng.randrange(seats), rng.randrange(seats), value)
            for value in rng.choices(amounts, k=rng.randrange(3))
        ]
        return Offer(tuple(legs))
    values: dict[str, Sequence[object]]
    values = {"square": range(SQUARES), "amount": amounts, "maker": range(8), "option": range(4)}
    values |= {"count": range(1, 7), "squares": [[rng.randrange(SQUARES)] * length for length in (1, 2)]}
    fields = [rng.choice(values[field]) for field in kind.__struct_fields__ if field in values]
    action: Action = msgspec.convert([kind.__struct_config__.tag, *fields], kind)
    return action


def play(name: str, seed: int, levels: tuple[str, ...] = ("random",)) -> Counter[str]:
    """Plays one whole game, and counts its events by kind. Raises `Broken`."""
    rng = Random(f"{name} {seed}")
    count = rng.randint(load_rules(name).min_players, load_rules(name).max_players)
    game = Game(random_rules(name, count, rng), count)
    seats = rng.choices(levels, k=count)
    log: list[Step] = []
    seen: Counter[str] = Counter()
    cash, deed_version = [player.cash for player in game.players], -1
    while not game.winners:
        require(len(log) < MAX_STEPS, "the game ends")
        log.append([rng.randrange(size) for size in game.chance] or next_move(game, seats, rng))
        events = take(game, log[-1])
        seen.update([event.cause if type(event) is GameEnded else type(event).__name__ for event in events])
        check_cash(game, cash, events)
        check_waiting(game)
        if game.deed_version != deed_version or rng.random() < 0.02:
            deed_version = game.deed_version
            check_deeds(game)
    check_cards(game)
    again = Game(game.rules, count)
    for step in log:
        take(again, step)
    require(again.snapshot() == game.snapshot(), "replaying the log gives the same state")
    return seen


def take(game: Game, step: Step) -> list[Event]:
    return game.resolve(step) if isinstance(step, list) else game.apply(*step)


def next_move(game: Game, levels: list[str], rng: Random) -> tuple[int, Action]:
    seat, roll = rng.randrange(len(game.players)), rng.random()
    if roll < 0.1:
        action = made_up_action(game, rng)
        if is_accepted(game, seat, action) and not isinstance(action, Resign):
            return seat, action
    elif roll < 0.11:
        check_listed(game, seat)
    elif roll < 0.2 and (actions := [action for action in game.legal(seat) if not isinstance(action, Resign)]):
        return seat, rng.choice(actions)
    # For three turns in six only the awaited seats move, so that claims lapse and offers stay open.
    seats = game.awaited()
    if game.turn % 6 >= 3:
        seats = (*game.seats_after(game.active), game.active)
    for seat in seats:
        if move := bots.decide(levels[seat], game, seat):
            return seat, move
    raise Broken("someone can move the game on")


def is_accepted(game: Game, seat: int, action: Action) -> bool:
    before = game.snapshot()
    game.subject(seat, action)
    if game.refusal(seat, action) is None:
        return True
    try:
        game.apply(seat, action)
    except Refused:
        require(game.snapshot() == before, "a refused action changes nothing")
        return False
    raise Broken("apply refuses what refusal refuses")


def check_listed(game: Game, seat: int) -> None:
    before = game.snapshot()
    for action in game.legal(seat):
        twin = game.copy()
        check_cash(twin, [player.cash for player in game.players], twin.apply(seat, action))
        check_waiting(twin)
        require(twin.snapshot() != before, "every listed action is accepted, and does something")
    require(game.snapshot() == before, "a copy shares nothing with its game")
    check_cards(game)


def check_cash(game: Game, cash: list[int], events: list[Event]) -> None:
    """Brings `cash` up to date from the events alone."""
    for event in events:
        if type(event) is Paid:
            require(event.amount > 0, "a payment is above zero")
            if event.payer is not None:
                cash[event.payer] -= event.amount
            if event.payee is not None:
                cash[event.payee] += event.amount
    require(cash == [player.cash for player in game.players], "each change of cash is explained by an event")
    require(min(cash) >= 0, "no cash is below zero")


def check_waiting(game: Game) -> None:
    awaited = game.awaited()
    require(bool(awaited) + bool(game.chance) + bool(game.winners) == 1, "the game waits for one thing, or is over")
    require((game.phase is Phase.OVER) == bool(game.winners), "a game with winners is over")
    involved = [*awaited, *game.winners]
    for claim in game.claims:
        involved += (claim.owner, claim.payer)
        require(claim.payer == game.claims[0].payer, "all claims are against one visitor")
    for debt in game.debts:
        involved += [seat for seat in (debt.debtor, debt.creditor) if seat is not None]
    for offer in game.offers.values():
        involved += (offer.maker, *offer.parties)
        deeds = [leg for leg in offer.legs if leg.item == "deed"]
        require(all(game.owner[leg.value] == leg.giver for leg in deeds), "an offer's deeds are still their givers'")
    for seat in involved:
        require(not game.players[seat].out, "nothing involves a player who is out")


def check_deeds(game: Game) -> None:
    board, level = game.board, game.level
    standing = [sum(pieces) for pieces in zip(*[PIECES[height] for height in level], strict=True)]
    stock = (game.houses, game.hotels, game.castles)
    require(min(stock) >= 0 and tuple(map(int.__add__, standing, stock)) == board.stock, "buildings are conserved")
    require(game.built == [sum([level[n] for n in members]) for members in board.members], "the groups' tallies")
    for built, members in zip(game.built, board.members, strict=True):
        if built:
            owners = {game.owner[square] for square in members}
            require(len(owners) == 1 and None not in owners, "a built group has one owner")
            require(not any(game.mortgaged[square] for square in members), "a built group has no mortgage")

    tallies = {seat: ([0] * len(board.members), list[int](), [0, 0]) for seat in (None, *range(len(game.players)))}
    for square in board.deeds:
        held, deeds, sums = tallies[game.owner[square]]
        held[board.group[square]] += 1
        deeds.append(square)
        sums[0] += board.price[square] - board.mortgage[square] * game.mortgaged[square]
        sums[0] += board.building_worth[square][level[square]] * (not game.pledged[square])
        sums[1] += game.mortgaged[square] + game.pledged[square]
        require(level[square] or not game.pledged[square], "only buildings are pledged")
    for seat, player in enumerate(game.players):
        require(tallies[seat] == (player.held, player.deeds, [player.worth, player.loans]), "a player's tallies")
        require(player.credit == sum(raisable_on(game, square) for square in player.deeds), "a player's credit")
        whole = [group for group in board.street_groups if player.held[group] == len(board.members[group])]
        require(whole == list(player.whole_groups), "a player's whole groups")
        require(not (player.out and (player.deeds or player.cash or player.jail_cards)), "the bankrupt own nothing")
    free = tallies[None][1]
    require(len(free) == game.free_deeds, "the tally of free deeds")
    waiting = [square for estate in game.estates for square in estate.deeds]
    require(all(square in waiting for square in free if game.mortgaged[square]), "the bank's own deeds are clear")
    require(all(square in free for square in waiting), "nobody owns a deed that waits for auction")


def check_cards(game: Game) -> None:
    for number, deck in enumerate(game.rules.decks):
        held = [card for player in game.players for home, card in player.jail_cards if home == number]
        cards = sorted(game.unseen[number] + game.used[number] + held)
        require(cards == list(range(len(deck.cards))), "cards are conserved")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=10_000, help="of each rule set")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--rules", action="append", choices=BUILT_IN)
    parser.add_argument("--bots", default="random", help="the levels that seats are drawn from, with commas")
    args = parser.parse_args()
    for name in args.rules or BUILT_IN:
        seen: Counter[str] = Counter()
        start = time.process_time()
        for seed in range(args.first, args.first + args.games):
            try:
                seen += play(name, seed, tuple(args.bots.split(",")))
            except Exception as error:
                error.add_note(f"To see it again: --rules {name} --first {seed} --games 1 --bots {args.bots}")
                raise
        print(f"{name}: {args.games} games, no broken invariant, {time.process_time() - start:.0f} CPU seconds")
        print("  " + ", ".join(f"{kind} {count}" for kind, count in sorted(seen.items())), flush=True)
    return 0


if __name__ == "__main__":
    sys.exit(main())
