"""Payments. All cash moves through `transfer`, so that each change has its event."""

from p2pgame.engine.events import DebtOpened, Paid, Reason
from p2pgame.engine.refusals import Code, Refused
from p2pgame.engine.state import Debt, State

POT_REASONS = ("tax", "bail", "card")


def transfer(
    game: State, payer: int | None, payee: int | None, amount: int, reason: Reason, square: int | None = None
) -> None:
    if not amount:
        return
    if payer is not None:
        game.players[payer].cash -= amount
    if payee is not None:
        game.players[payee].cash += amount
    elif game.switches.parking_pot and reason in POT_REASONS:
        game.pot += amount
    game.events.append(Paid(payer, payee, amount, reason, square))


def charge(game: State, payer: int, payee: int | None, amount: int, reason: Reason, square: int | None = None) -> bool:
    """Pays at once and returns True if the payer has the cash. Otherwise it queues a debt and returns False."""
    if game.players[payer].cash >= amount:
        transfer(game, payer, payee, amount, reason, square)
        return True
    game.debts += (Debt(game.next_serial(), payer, payee, amount, reason, square),)
    game.events.append(DebtOpened(payer, payee, amount, reason))
    return False


def check_cash(game: State, seat: int, amount: int) -> Refused | None:
    if game.players[seat].cash < amount:
        return Refused(Code.NOT_ENOUGH_CASH, player=seat, amount=amount)
    return None


def check_notes(game: State, amount: int) -> Refused | None:
    if amount <= 0 or amount % game.board.note:
        return Refused(Code.NOT_WHOLE_NOTES, amount=game.board.note)
    return None


def raisable(game: State, seat: int) -> int:
    """Returns the cash that a player would have after selling and mortgaging everything."""
    player = game.players[seat]
    return player.cash + player.credit


def owed_by(game: State, seat: int) -> int:
    """Returns the player's debts, and the rent that can still be claimed from them."""
    if not (game.debts or game.claims):
        return 0
    debts = sum(debt.amount for debt in game.debts if debt.debtor == seat)
    return debts + sum(claim.amount for claim in game.claims if claim.payer == seat)


def raisable_on(game: State, square: int) -> int:
    if game.mortgaged[square]:
        return 0
    buildings = 0 if game.pledged[square] else game.board.resale[square][game.level[square]]
    return game.board.mortgage[square] + buildings
