"""What the menu says about a saved game."""

import time
from collections.abc import Iterable
from functools import lru_cache

from p2pgame.data import differences
from p2pgame.record.setup import read_setup
from p2pgame.store.home import SavedGame
from p2pgame.text.amounts import money
from p2pgame.text.i18n import _, all_of
from p2pgame_protocol.wire import Malformed


def one_for_each_game(saves: Iterable[SavedGame]) -> list[SavedGame]:
    """A home may hold several seats of a game. This keeps the first of them, and the order."""
    games: dict[str, SavedGame] = {}
    for save in saves:
        games.setdefault(save.game, save)
    return list(games.values())


def resume_label(save: SavedGame) -> str:
    when = time.strftime("%Y-%m-%d %H:%M", time.localtime(save.played_at))
    if not save.is_readable:
        return _("Try a saved game that cannot be read ({when})").format(when=when)
    players = save.standings.names if save.standings else save.players  # Someone may have taken a bot's seat.
    return _("Resume the game of {players} ({when})").format(players=all_of(players), when=when)


def rematch_label(save: SavedGame) -> str:
    players = save.standings.names if save.standings else save.players
    others = [name for name in players if name not in save.mine]
    return _("Play again with {players}").format(players=all_of(others or players))


@lru_cache(maxsize=16)  # The menu asks at each redraw.
def rules_and_standings(save: SavedGame) -> tuple[str, ...]:
    """Returns the lines under a saved game. After a crash, or in a save of release 0.1.0, there are no standings."""
    try:
        rules = read_setup(save.setup).rules
    except Malformed:
        return ()  # Opening the game says what is wrong.
    title = _("Rules: {title}, with changes.") if differences(rules) else _("Rules: {title}.")
    lines = [title.format(title=rules.title)]
    if save.standings:
        places = []
        for place, seat, fortune in save.standings.places:
            result = _("out") if fortune is None else money(fortune, rules.currency)
            places.append(f"{place}. {save.standings.names[seat]}: {result}")
        lines.append("; ".join(places))
    return tuple(lines)
