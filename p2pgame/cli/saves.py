"""Making a node of a saved game, and putting the game away again."""

import time
from collections.abc import Callable
from contextlib import ExitStack, suppress

from p2pgame.node import Environment, GameStatus, KeepSeat, Node, NodeOptions
from p2pgame.record.genesis import Genesis
from p2pgame.store.errors import StoreError, Trouble
from p2pgame.store.home import Aftermath, Standings
from p2pgame.store.save import Save
from p2pgame.text.overview import standings
from p2pgame_protocol.keys import Identity
from p2pgame_protocol.replay import Diverged
from p2pgame_protocol.wire import Malformed, pack


def environment(new_save: Callable[[Identity, Genesis], Save], keep_seat: KeepSeat = lambda *_: None) -> Environment:
    return Environment(time.monotonic, time.time_ns() // 1_000_000, new_save, keep_seat)


def resume_node(save: Save, options: NodeOptions) -> Node:
    """Replays a save. If that fails, the save is closed unchanged and StoreError says why."""
    with ExitStack() as undo:
        undo.callback(save.close)
        try:
            genesis = Genesis(save.need("charter"))
            node = Node(Identity(save.need("seed")), genesis.charter.table, options, environment(lambda *_: save))
            node.resume(genesis, save)
        except Malformed as error:
            raise StoreError(Trouble.DAMAGED, save.path, error) from None
        except Diverged as error:
            raise StoreError(Trouble.OTHER_RULES, save.path, str(error.number)) from None
        undo.pop_all()
    return node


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
        if playing and not is_finished:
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
