"""A rematch: the people of a finished game, in the same seats and under the same rules, with new keys.

Each old key signs a pass that names its new key and the new table. The passes go into the new set-up, so every node
can check every seat for itself, and nobody has to be admitted.
"""

from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress

from msgspec.structs import replace

from p2pgame.names import Names, distinct
from p2pgame.record.genesis import Genesis
from p2pgame.record.history import History
from p2pgame.record.setup import Setup
from p2pgame_protocol.charter import Seat
from p2pgame_protocol.keys import Authored, Identity, unseal
from p2pgame_protocol.wire import Hash, Key, Malformed, TableId, reader


class RematchPass(Authored, frozen=True):
    game: Hash  # The finished game.
    key: Key
    table: TableId


_read = reader(RematchPass)


def read_pass(raw: bytes) -> RematchPass:
    """Raises Malformed."""
    found: RematchPass = unseal(raw, "rematch", _read).body
    return found


def _seats_to_fill(first_seats: Sequence[Seat], history: History) -> list[Seat]:
    """Returns the seats as the game ended. But one who went out and took a bot's seat has only their first one.

    The log cannot show that two keys are one person. It goes by the name, which is then numbered: Ola, Ola 2.
    """
    names = history.names
    seats = [replace(seat, name=name) for seat, name in zip(history.seating.seats, names, strict=True)]
    taken = [number for number, seat in enumerate(seats) if seat.key and first_seats[number].bot]
    out = [number for number, seat in enumerate(seats) if seat.key and history.game.players[number].out]
    for new in reversed(taken):  # Bots' seats are taken in order, so this undoes the latest change first.
        for old in out:
            if old != new and distinct([names[old]], names[:new] + names[new + 1 :]) == [names[new]]:
                seats[old], seats[new] = replace(seats[old], key=seats[new].key), first_seats[new]
                break
    return seats


class Rematch:
    """What one player's node knows of the finished game."""

    def __init__(self, identity: Identity, genesis: Genesis, history: History, convicted: Collection[bytes]) -> None:
        self.game = history.chain.game
        self.convicted = frozenset(convicted)
        self._identity = identity
        self._setup = genesis.setup
        self._seats = _seats_to_fill(genesis.charter.seats, history)
        self.own_names: Names = tuple(seat.name for seat in self._seats if seat.key == identity.key)

    @property
    def is_convicted(self) -> bool:
        return self._identity.key in self.convicted

    def sign_pass(self, key: bytes, table: bytes) -> bytes:
        return self._identity.seal("rematch", RematchPass(self._identity.key, self.game, key, table)).raw

    def old_key(self, raw: bytes, key: bytes, table: bytes) -> bytes | None:
        """Returns the player whom this pass brings to this table under this new key, if it is such a pass."""
        with suppress(Malformed):
            found = read_pass(raw)
            is_player = any(seat.key == found.signer for seat in self._seats)
            if is_player and (found.game, found.key, found.table) == (self.game, key, table):
                return found.signer
        return None

    def arrange(self, passes: Sequence[bytes]) -> tuple[tuple[Seat, ...], Setup]:
        """Returns the seats and the set-up for the bots and for those who have come. The passes must be good."""
        new_keys = {found.signer: found.key for found in map(read_pass, passes)}
        seats, extras = [], []
        for number, seat in enumerate(self._seats):
            if seat.key is None:
                seats.append(seat)
            elif seat.key in new_keys:
                seats.append(replace(seat, key=new_keys[seat.key]))
            else:
                continue
            extras.append(self._setup.extras_of(number))
        return tuple(seats), replace(self._setup.with_extras(extras), passes=tuple(passes))

    def awaited(self, passes: Iterable[bytes]) -> Names:
        """Returns those who have not come."""
        here = {read_pass(raw).signer for raw in passes}
        return tuple(seat.name for seat in self._seats if seat.key and seat.key not in here)

    def may_start(self, passes: Iterable[bytes]) -> bool:
        """Says whether everyone has come. Only a proven cheat may be left out."""
        here = {read_pass(raw).signer for raw in passes}
        return all(seat.key in here | self.convicted for seat in self._seats if seat.key)

    def is_the_same(self, seats: Sequence[Seat], setup: Setup, table: bytes) -> bool:
        """Checks a lobby or a charter: every seat, bot, handicap and rule must be as in the finished game."""
        try:
            new_keys = [read_pass(raw).key for raw in setup.passes]
        except Malformed:
            return False
        old_keys = [self.old_key(raw, key, table) for raw, key in zip(setup.passes, new_keys, strict=True)]
        is_one_to_one = len(set(old_keys) - {None}) == len(set(new_keys)) == len(setup.passes)
        return is_one_to_one and self.arrange(setup.passes) == (tuple(seats), setup)
