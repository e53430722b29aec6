"""Reaching a position in a test by writing it as a scenario."""

from p2pgame.data import load_rules
from p2pgame.scenario.runner import run_line
from p2pgame.scenario.table import Table


def load(name, settings):
    return load_rules(name or "classic", settings)


def position(lines, rules="classic", players="A B"):
    """The game after these lines, which have semicolons between them. A line that fails raises."""
    table = Table(load)
    for line in (f"rules {rules}", f"players {players}", *filter(None, lines.split("; "))):
        run_line(table, line)
    return table.game
