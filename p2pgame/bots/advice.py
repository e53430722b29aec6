"""Moves that take no judgement: what Enter does, and how a debtor raises cash. Players and bots share them."""

from p2pgame.engine import Action, Buy, Claim, Decline, End, Game, Mortgage, Pass, Pay, Phase, Pledge, Roll, Sell, Tax

AVERAGE_THROW = 7


def obvious(game: Game, seat: int) -> Action | None:
    """Enter's move. It never trades, resigns or goes bankrupt."""
    if may_claim(game, seat):
        return Claim()
    if seat not in game.awaited():
        return None
    match game.phase:
        case Phase.AUCTION:
            return Pass()
        case Phase.DEBT:
            return debt_step(game, seat)
        case Phase.BUY:
            buy = Buy(game.players[seat].position)
            return Decline() if game.refusal(seat, buy) else buy
        case Phase.TAX:
            return cheaper_tax(game)
        case Phase.ROLL:
            return Roll()
    return End()


def may_claim(game: Game, seat: int) -> bool:
    return game.has_claim(seat) and not game.refusal(seat, Claim())


def cheaper_tax(game: Game) -> Tax:
    return Tax(game.tax_options.index(min(game.tax_options)))


def debt_step(game: Game, seat: int) -> Action | None:
    """The next move towards paying the seat's debt, or None if selling everything would not cover it."""
    debt = game.debt_of(seat)
    if debt is None or game.players[seat].cash >= debt.amount:
        return Pay()
    return least_loss(game, seat) if game.raisable(seat) >= debt.amount else None


def debt_plan(game: Game, seat: int) -> list[tuple[Action, int]]:
    """The moves that would cover the seat's debt, each with the cash it raises. Empty if none is needed, or enough."""
    game, plan = game.copy(), []
    player = game.players[seat]
    while game.phase is Phase.DEBT and (action := debt_step(game, seat)) and action != Pay():
        before = player.cash
        game.apply(seat, action)
        plan.append((action, player.cash - before))
    return plan


def least_loss(game: Game, seat: int) -> Action:
    """A debtor's best source of cash: a mortgage, else a pledge, which can be undone, and only then a sale."""
    board, player = game.board, game.players[seat]
    if deeds := mortgageable(game, seat):
        return Mortgage(deeds[0])

    def rent_lost(square: int) -> int:
        rents, level = board.rents[square], game.level[square]
        return (rents[level] - rents[level - 1]) * 1000 // (board.cost[square][level] or 1)

    built = sorted((square for square in player.deeds if game.level[square]), key=rent_lost)
    moves: list[Action] = [*map(Pledge, built), *map(Sell, built)]
    return next(move for move in moves if not game.refusal(seat, move))


def mortgageable(game: Game, seat: int) -> list[int]:
    """The deeds that can be mortgaged now: those that earn least for their loan first, and whole groups last."""
    board, player = game.board, game.players[seat]

    def earning(square: int) -> tuple[bool, int]:
        rent = game.rent(square, AVERAGE_THROW)
        return board.group[square] in player.whole_groups, rent * 1000 // (board.mortgage[square] or 1)

    return sorted((n for n in player.deeds if not (game.mortgaged[n] or game.built[board.group[n]])), key=earning)
