"""Tax squares."""

from p2pgame.engine.actions import Tax
from p2pgame.engine.money import charge
from p2pgame.engine.refusals import Code, Refused
from p2pgame.engine.state import Phase, State, TaxOption


def assess(game: State, square: int) -> None:
    """Charges the active player the tax, or sets the amounts that they must choose between."""
    seat, tax = game.active, game.rules.squares[square]
    if len(tax.amounts) == 1 and not tax.percent:
        charge(game, seat, None, tax.amounts[0], "tax", square)
        return
    options = [TaxOption(amount, 0) for amount in tax.amounts]
    if tax.percent:
        options.append(TaxOption(game.board.percent(game.fortune(seat), tax.percent), tax.percent))
    if len(options) == 1:
        charge(game, seat, None, options[0].amount, "tax", square)
    else:
        game.choice, game.tax_options = Phase.TAX, tuple(options)


def check_tax(game: State, seat: int, action: Tax) -> Refused | None:
    if not game.tax_options:
        return Refused(Code.NO_TAX)
    if not 0 <= action.option < len(game.tax_options):
        return Refused(Code.NO_SUCH_TAX)
    return None


def tax(game: State, seat: int, action: Tax) -> None:
    amount = game.tax_options[action.option].amount
    game.choice, game.tax_options = None, ()
    charge(game, seat, None, amount, "tax", game.players[seat].position)
