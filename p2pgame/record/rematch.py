"""A rematch: the people of a finished game, in the same seats and under the same rules, with new keys.

Each old key signs a pass that names its new key and the new table. The passes go into the new set-up, so every node
can check every seat for itself, and nobody has to be admitted.
"""

from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from typing import Annotated

from msgspec import Meta
from msgspec.structs import replace

from p2pgame.names import Names
from p2pgame.record.genesis import Genesis
from p2pgame.record.history import History
from p2pgame.record.setup import Setup
from p2pgame_protocol.charter import Seat
from p2pgame_protocol.keys import Authored, Identity, unseal
from p2pgame_protocol.wire import MAX_SEATS, Hash, Key, Malformed, TableId, reader


class RematchPass(Authored, frozen=True):
    game: Hash  # The finished game.
    key: Key
    table: TableId
    # One who went out and took a bot's seat had several keys. Each earlier one signs a pass too, and they go here.
    former: Annotated[tuple[bytes, ...], Meta(max_length=MAX_SEATS - 1)] = ()


_read = reader(RematchPass)


def read_pass(raw: bytes) -> RematchPass:
    """Raises Malformed."""
    found: RematchPass = unseal(raw, "rematch", _read).body
    return found


def _with_former(found: RematchPass) -> list[RematchPass]:
    """Raises Malformed."""
    return [found, *(unseal(raw, "former key", _read).body for raw in found.former)]


def _old_keys_in(found: RematchPass) -> frozenset[bytes]:
    return frozenset(each.signer for each in _with_former(found))


class Rematch:
    """What one player's node knows of the finished game."""

    def __init__(
        self,
        identity: Identity,
        genesis: Genesis,
        history: History,
        convicted: Collection[bytes],
        former: Iterable[Identity] = (),
    ) -> None:
        """`former` are the keys that this player had earlier in the game."""
        self.game = history.chain.game
        self.convicted = frozenset(convicted)
        self._identity = identity
        self._setup = genesis.setup
        self._first_seats = genesis.charter.seats
        self._seats = [
            replace(seat, name=name) for seat, name in zip(history.seating.seats, history.names, strict=True)
        ]
        self._owners = frozenset(history.seating.owners)
        self._out = {key for key in self._owners - self.convicted if not history.seating.plays(key)}
        self._former = [each for each in former if each.key in self._out]
        own_seats = self._seats_kept_by({identity.key, *(each.key for each in self._former)})
        self.own_names: Names = tuple(self._seats[number].name for number in own_seats)

    @property
    def is_convicted(self) -> bool:
        return self._identity.key in self.convicted

    def sign_pass(self, key: bytes, table: bytes) -> bytes:
        former = [each.seal("former key", RematchPass(each.key, self.game, key, table)).raw for each in self._former]
        return self._identity.seal("rematch", RematchPass(self._identity.key, self.game, key, table, tuple(former))).raw

    def old_keys(self, raw: bytes, key: bytes, table: bytes) -> frozenset[bytes]:
        """Returns the old keys of the player whom this pass brings to this table under this new key.

        There are none if it is no such pass.
        """
        with suppress(Malformed):
            latest, *former = passes = _with_former(read_pass(raw))
            is_for_here = all((each.game, each.key, each.table) == (self.game, key, table) for each in passes)
            if is_for_here and latest.signer in self._owners and all(each.signer in self._out for each in former):
                return frozenset(each.signer for each in passes)
        return frozenset()

    def arrange(self, passes: Sequence[bytes]) -> tuple[tuple[Seat, ...], Setup]:
        """Returns the seats and the set-up for the bots and for those who have come. The passes must be good."""
        seats = {number: seat for number, seat in enumerate(self._seats) if seat.bot}
        for found in map(read_pass, passes):
            old_keys = _old_keys_in(found)
            seats |= {number: self._first_seats[number] for number in self._seats_of(old_keys)}  # A bot may be back.
            seats |= {number: replace(self._seats[number], key=found.key) for number in self._seats_kept_by(old_keys)}
        order = sorted(seats)
        setup = self._setup.with_extras([self._setup.extras_of(number) for number in order])
        return tuple(seats[number] for number in order), replace(setup, passes=tuple(passes))

    def awaited(self, passes: Iterable[bytes]) -> Names:
        """Returns those who have not come."""
        return tuple(self._seats[number].name for number in self._seats_of(self._lacking(passes)))

    def may_start(self, passes: Iterable[bytes]) -> bool:
        """Says whether everyone has come. Only a proven cheat may be left out."""
        return self._lacking(passes) <= self.convicted

    def is_the_same(self, seats: Sequence[Seat], setup: Setup, table: bytes) -> bool:
        """Checks a lobby or a charter: every seat, bot, handicap and rule must be as in the finished game."""
        try:
            new_keys = [read_pass(raw).key for raw in setup.passes]
        except Malformed:
            return False
        players = [self.old_keys(raw, key, table) for raw, key in zip(setup.passes, new_keys, strict=True)]
        old_keys = [key for keys in players for key in keys]
        is_one_to_one = all(players) and len(set(old_keys)) == len(old_keys) and len(set(new_keys)) == len(new_keys)
        return is_one_to_one and self.arrange(setup.passes) == (tuple(seats), setup)

    def _lacking(self, passes: Iterable[bytes]) -> frozenset[bytes]:
        return self._owners.difference(*(_old_keys_in(read_pass(raw)) for raw in passes))

    def _seats_of(self, old_keys: Collection[bytes]) -> list[int]:
        return [number for number, seat in enumerate(self._seats) if seat.key in old_keys]

    def _seats_kept_by(self, old_keys: Collection[bytes]) -> list[int]:
        """One who went out and took a bot's seat has only the seats that they began with, or the first they took."""
        seats = self._seats_of(old_keys)
        return [number for number in seats if not self._first_seats[number].bot] or seats[:1]
