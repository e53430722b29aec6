"""A rematch: the people of a finished game at a new table, with new keys.

Each old key signs a pass that names its new key and the new table. The passes go into the new set-up, so every node
can check every seat for itself, and nobody has to be admitted.
"""

from collections.abc import Collection, Iterable
from functools import lru_cache

from msgspec.structs import replace

from p2pgame.engine import LATEST_REVISION
from p2pgame.names import Names
from p2pgame.record.genesis import Genesis
from p2pgame.record.history import History
from p2pgame.record.setup import with_looks_assigned
from p2pgame.record.terms import Terms
from p2pgame_protocol.charter import Seat
from p2pgame_protocol.keys import Authored, Identity, unseal
from p2pgame_protocol.wire import Hash, Key, Malformed, TableId, digest, reader


class RematchPass(Authored, frozen=True):
    game: Hash  # The finished game.
    key: Key
    table: TableId


_read = reader(RematchPass)


@lru_cache(maxsize=64)  # The same passes come again with each listing and each change in a lobby.
def read_pass(raw: bytes) -> RematchPass | None:
    """Returns None unless it is a soundly signed pass."""
    try:
        found: RematchPass = unseal(raw, "rematch", _read).body
    except Malformed:
        return None
    return found


def table_of(opener: bytes, random: bytes) -> bytes:
    """Returns an id for a rematch's table that no other key can open a table under."""
    return random[:8] + digest("table", opener, random[:8])[:8]


def is_table_of(opener: bytes, table: bytes) -> bool:
    return table == table_of(opener, table)


class Rematch:
    """What one player's node knows of the finished game. `seats` have the keys that held them at the end."""

    def __init__(self, identity: Identity, genesis: Genesis, history: History, convicted: Collection[bytes]) -> None:
        self.game = history.chain.game
        self.convicted = frozenset(convicted)
        self.old_key = identity.key
        self._identity = identity
        seats = _seats_to_play_again(genesis, history)
        extras = with_looks_assigned(genesis.setup.extras, len(history.names))
        setup = genesis.setup.with_extras([extras[number] for number in seats])
        self.seats = tuple(seats.values())
        self.setup = replace(setup, rules=replace(setup.rules, revision=LATEST_REVISION), passes=(), is_revised=False)

    @property
    def own_names(self) -> Names:
        return self.names_of(self.old_key)

    @property
    def is_convicted(self) -> bool:
        return self.old_key in self.convicted

    @property
    def terms(self) -> Terms:
        """Returns what "play again" approves."""
        return replace(Terms.of(self.seats, self.setup), is_rematch=True)

    def names_of(self, old_key: bytes) -> Names:
        return tuple(seat.name for seat in self.seats if seat.key == old_key)

    def sign_pass(self, key: bytes, table: bytes) -> bytes:
        return self._identity.seal("rematch", RematchPass(self.old_key, self.game, key, table)).raw

    def old_keys(self, passes: Iterable[bytes], table: bytes) -> dict[bytes, bytes]:
        """Returns the old key of each new key that these passes bring to this table. Other passes are left out."""
        return {
            found.key: found.signer
            for found in map(read_pass, passes)
            if found and (found.game, found.table) == (self.game, table) and self.names_of(found.signer)
        }

    def known_as(self, passes: Iterable[bytes], table: bytes) -> dict[bytes, bytes]:
        """Returns who each key counts as in a table's terms. An old key that is seated itself counts as a stranger."""
        strangers = {seat.key: digest("no pass", seat.key) for seat in self.seats if seat.key}
        return strangers | self.old_keys(passes, table)


def _seats_to_play_again(genesis: Genesis, history: History) -> dict[int, Seat]:
    """Returns the seats by their numbers in the finished game, with one seat for each person.

    Someone who went out and took another seat gets their first one, at the computer where they played last. A bot
    gets its own back. A name alone does not show that it is the same person, so the same key must have taken it.
    """
    at_the_end = history.seating.seats
    seats = {number: replace(seat, name=history.names[number]) for number, seat in enumerate(at_the_end)}
    arrivals = {transfer.seat: transfer for transfer in history.transfers if transfer.name != transfer.former_name}
    for later, arrival in sorted(arrivals.items(), key=lambda entry: entry[1].round):
        same_person = [number for number in seats if history.people[number] == history.people[later]]
        first = min(same_person, key=lambda number: arrivals[number].round if number in arrivals else -1)
        if first != later and seats[first].key == arrival.receiver:
            seats[first] = replace(seats[first], key=at_the_end[later].key)
            if genesis.charter.seats[later].bot:
                seats[later] = genesis.charter.seats[later]
            else:
                del seats[later]
    return seats
