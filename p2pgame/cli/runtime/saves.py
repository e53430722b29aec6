"""Finding a saved game, making a node of it, and putting the game away again."""

import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path

from p2pgame.errors import UserError
from p2pgame.node import Environment, GameStatus, KeepSeat, Node, NodeOptions
from p2pgame.record.audit import shows_cheating
from p2pgame.record.genesis import Genesis
from p2pgame.store.errors import StoreError, Trouble
from p2pgame.store.home import Aftermath, Home, SavedGame, Standings
from p2pgame.store.pending import PendingSeat
from p2pgame.store.results import add_to_index
from p2pgame.store.save import Save
from p2pgame.text.i18n import _, all_of
from p2pgame.text.wording.overview import standings
from p2pgame_protocol.keys import Identity
from p2pgame_protocol.replay import Diverged
from p2pgame_protocol.wire import Malformed, pack


def find_saves(home: Home, wanted: str | None, *, unfinished: bool) -> list[SavedGame]:
    """Returns this home's seats in the game whose id begins with `wanted`, or else in the latest game."""
    saves = home.saved_games()
    if not saves:
        raise UserError(_("There is no saved game in {folder}.").format(folder=home.path))
    if wanted is None:
        found = [save for save in saves if not (unfinished and (save.is_finished or save.has_second_save))]
        found = found or [save for save in saves if save.aftermath.unaware]  # Someone has yet to hear how it ended.
        if not found:
            raise UserError(_("Every saved game is finished. Name one to open it: {games}").format(games=_list(saves)))
        return [save for save in found if save.game == found[0].game]
    name = Path(wanted.strip().lower()).stem  # The name of the save's file is taken too.
    found = [save for save in saves if save.path.stem.startswith(name)]
    if not found:
        raise UserError(
            _("No saved game is called {name!r}. There is {games}.").format(name=wanted, games=_list(saves))
        )
    if len({save.game for save in found}) > 1:
        raise UserError(_("{name!r} fits several games: {games}.").format(name=wanted, games=_list(found)))
    return found


def saves_before(home: Home, seat: PendingSeat) -> list[SavedGame]:
    """Returns the save of the game before a seat's rematch. If that is lost, it is a seat like any other."""
    if not seat.rematch_of:
        return []
    return [save for save in home.saved_games() if save.path.stem == seat.rematch_of and save.is_readable]


def _list(saves: list[SavedGame]) -> str:
    games = {save.game: f"{save.game} ({', '.join(save.players)})" for save in saves[:8]}
    return all_of(games.values())


def environment(
    new_save: Callable[[Identity, Genesis], Save], keep_seat: KeepSeat = lambda *_arguments: None
) -> Environment:
    return Environment(time.monotonic, time.time_ns() // 1_000_000, new_save, keep_seat)


def resume_node(save: Save, options: NodeOptions) -> Node:
    """Replays a save. If that fails, the save is closed unchanged and StoreError says why."""
    with ExitStack() as undo:
        undo.callback(save.close)
        try:
            genesis = Genesis(save.need("charter"))
            node = Node(
                Identity(save.need("seed")), genesis.charter.table, options, environment(lambda *_arguments: save)
            )
            node.resume(genesis, save)
        except Malformed as error:
            raise StoreError(Trouble.DAMAGED, save.path, error) from None
        except Diverged as error:
            raise StoreError(Trouble.OTHER_RULES, save.path, str(error.number)) from None
        undo.pop_all()
    return node


def keep_record(home: Home, save: Save, node: Node) -> Path:
    """Writes the record of a finished game, and notes its result so that `results` need not replay it."""
    path, playing = home.keep_record(save), node.status.playing
    assert playing  # A game that is over has started.
    is_marked = shows_cheating(playing.history, playing.moves_check, has_cheats=bool(playing.cheats))
    add_to_index(home, path, Genesis(save.need("charter")), playing.history, shows_cheating=is_marked)
    return path


def is_over(node: Node) -> bool:
    return bool(node.status.playing and node.status.playing.is_over)


def put_away(save: Save, node: Node, *, is_finished: bool) -> None:
    """Closes a save, with what the menu needs to know of it without a replay."""
    playing = node.status.playing
    aftermath = Aftermath()
    if playing and is_finished:
        unaware = node.unaware_of_ending()
        aftermath = Aftermath(unaware, tuple(name for name in playing.history.unconfirmed() if name in unaware))
    with suppress(StoreError):  # Without these the game is only listed as unfinished.
        save.put_alone("finished", bytes(is_finished))
        save.put_alone("aftermath", pack(aftermath))
        if playing:
            save.put_alone("standings", pack(_standings(playing)))
    save.close()


def _standings(playing: GameStatus) -> Standings:
    game, names = playing.game, playing.names
    places = [
        (place, seat, None if game.players[seat].out else game.fortune(seat))
        for place, seat, _result in standings(game)
    ]
    return Standings(
        playing.history.chain.height, tuple(names), tuple(names[seat] for seat in playing.own_seats), tuple(places)
    )
