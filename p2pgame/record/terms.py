"""The terms of a new game, and how a table differs from the terms that a player has seen.

The terms are the rules, the table's options, the handicaps, the bots, and the key behind each name. Pieces and colours
are not terms. Nor are people who come and go, except in a rematch.
"""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence

from msgspec import Struct
from msgspec.structs import replace

from p2pgame.names import Names, is_same_name
from p2pgame.record.setup import Setup
from p2pgame_protocol.charter import Seat
from p2pgame_protocol.wire import Packed

KEY_BYTES = 32
MAX_PEOPLE = 64  # The terms follow this many names. Anyone who comes after that counts as a change.


class Player(Packed, frozen=True):
    """A seat and its handicap. One with neither a key nor a bot is reserved for someone who has not come."""

    name: str
    key: bytes | None
    bot: str | None
    cash: int

    @property
    def party(self) -> bytes | None:
        """Returns the key, or the old key if it has come with a pass. See `Terms.of`."""
        return self.key and self.key[:KEY_BYTES]


class Changes(Struct, frozen=True):
    """How a table differs from the terms. It is false if it does not."""

    earlier_setup: Setup | None = None  # The rules and options as they were, if they have changed.
    bots: tuple[Player, ...] | None = None  # The bots as they are now, if they have changed.
    handicaps: tuple[Player, ...] = ()  # These people have another handicap.
    replaced: tuple[Player, ...] = ()  # These names have another key behind them.
    come: Names = ()
    gone: Names = ()
    is_reordered: bool = False

    def __bool__(self) -> bool:
        return self != Changes()

    def with_party(self, asked_for: Names, seated: Names) -> "Changes":
        """Adds how the players who are seated at one keyboard differ from those whom it asked seats for."""
        come = Counter(self.come) | (Counter(seated) - Counter(asked_for))
        gone = Counter(self.gone) | (Counter(asked_for) - Counter(seated))
        return replace(self, come=tuple(come.elements()), gone=tuple(gone.elements()))


class Terms(Struct, frozen=True):
    setup: Setup  # This has only the rules and the table's options.
    players: tuple[Player, ...]  # Those who have left are kept, so that nobody else can take their names unnoticed.
    opener: bytes | None = None  # This key must have a seat.
    is_rematch: bool = False  # Everyone must come, to the same seats, and nobody else.
    visitors: tuple[Player, ...] = ()  # Others who have been seen at a rematch. Their names are not free either.

    @classmethod
    def of(
        cls,
        seats: Sequence[Seat],
        setup: Setup,
        opener: bytes | None = None,
        old_keys: Mapping[bytes, bytes] = {},
        old_seats: Sequence[Seat] = (),
    ) -> "Terms":
        """Reads the terms of a table. A key that has come with a pass counts as its old key.

        An old key can sign a pass for anyone. So behind a name that it did not have, the new key is added after it.
        """

        def known_as(seat: Seat) -> bytes | None:
            if seat.key is None or seat.key not in old_keys:
                return seat.key
            old_key = old_keys[seat.key]
            is_old_name = any(old.key == old_key and is_same_name(old.name, seat.name) for old in old_seats)
            return old_key if is_old_name else old_key + seat.key

        players = [
            Player(seat.name, known_as(seat), seat.bot, setup.extras_of(number).cash)
            for number, seat in enumerate(seats)
        ]
        opener = opener and old_keys.get(opener, opener)
        return cls(replace(setup, extras=(), passes=(), is_revised=False), tuple(players), opener)

    @property
    def people(self) -> list[Player]:
        return [player for player in self.players if not player.bot]

    @property
    def bots(self) -> tuple[Player, ...]:
        return tuple(player for player in self.players if player.bot)

    def changes_in(self, table: "Terms") -> Changes:
        parties = {player.party for player in table.people} - {None}
        newcomers = [player for player in table.people if not self._find(player.name)]
        known = [(player, seen) for player in table.players if (seen := self._find(player.name))]
        absent = [player for player in self.people if not table._find(player.name)]
        handicaps = [player for player, seen in known if not player.bot and player.cash != seen.cash]
        handicaps += [player for player in newcomers if player.cash]
        # A handicap must not be lost by giving its seat another name.
        handicaps += [replace(player, cash=0) for player in absent if player.cash and player.party in parties]
        replaced = [player for player, seen in known if self._is_another(player, seen)]
        replaced += [player for player in newcomers if not self._is_same_visitor(player)]
        gone = absent if self.is_rematch else []
        if self.opener and self.opener not in parties:
            gone = [player for player in self.people if player.party == self.opener]
        is_closed = self.is_rematch or len(self.people) + len(newcomers) > MAX_PEOPLE
        has_same_bots = [(bot.bot, bot.cash) for bot in self.bots] == [(bot.bot, bot.cash) for bot in table.bots]
        is_same_party = self.is_rematch and has_same_bots and not (newcomers or absent)
        return Changes(
            earlier_setup=None if self.setup == table.setup else self.setup,
            bots=None if has_same_bots else table.bots,
            handicaps=tuple(handicaps),
            replaced=tuple(replaced),
            come=tuple(player.name for player in newcomers if is_closed),
            gone=tuple(player.name for player in gone),
            is_reordered=is_same_party and self._order() != table._order(),
        )

    def with_people_of(self, table: "Terms") -> "Terms":
        """Returns these terms with the key behind each name that is seen for the first time."""
        if self.is_rematch:
            others = [player for player in table.people if player.key and not self._find(player.name)]
            new = [replace(player, cash=0) for player in others if not _find(self.visitors, player.name)]
            return replace(self, visitors=(*self.visitors, *new)[:MAX_PEOPLE])
        players = list(self.players)
        for player in table.people:
            seen = self._find(player.name)
            if seen is None and len(players) - len(self.bots) < MAX_PEOPLE:
                players.append(replace(player, cash=0))
            elif seen and seen.key is None:
                players[players.index(seen)] = replace(seen, key=player.key)
        return replace(self, players=tuple(players))

    def replaced_by(self, table: "Terms") -> "Terms":
        """Returns a table's terms, still with the keys that were seen earlier behind names that have none there."""
        absent = [replace(player, cash=0) for player in (*self.people, *self.visitors) if not table._find(player.name)]
        players = absent[len(table.people) - MAX_PEOPLE :]
        for player in table.players:
            seen = None if player.key or player.bot else _find((*self.players, *self.visitors), player.name)
            players.append(replace(player, key=seen.key) if seen else player)
        return replace(table, players=tuple(players))

    def without_handicaps_of(self, names: Collection[str]) -> "Terms":
        gone = [player for player in self.people if player.name in names]
        players = [replace(player, cash=0) if player in gone else player for player in self.players]
        return replace(self, players=tuple(players))

    def _find(self, name: str) -> Player | None:
        return _find(self.players, name)

    def _is_another(self, player: Player, seen: Player) -> bool:
        """Says whether a name that had a key now has another, or is a bot's and has not been approved as that."""
        if seen.key is None:
            return False
        if player.bot:
            return not any(is_same_name(bot.name, player.name) for bot in self.bots)
        return player.key not in (None, seen.key)

    def _is_same_visitor(self, player: Player) -> bool:
        seen = _find(self.visitors, player.name)
        return seen is None or player.key in (None, seen.key)

    def _order(self) -> list[str | None]:
        return [None if player.bot else player.name for player in self.players]


class Approval(Struct, frozen=True):
    """What a player has approved. A guest stores it with their key. Until it is given, it has the terms first seen."""

    terms: Terms
    is_given: bool = False

    def covers(self, table: Terms) -> bool:
        return self.is_given and not self.terms.changes_in(table)

    def after_seeing(self, table: Terms) -> "Approval":
        return Approval(self.terms.with_people_of(table), self.is_given)

    def given_to(self, table: Terms) -> "Approval":
        return Approval(self.terms.replaced_by(table), is_given=True)


def _find(players: Sequence[Player], name: str) -> Player | None:
    return next((player for player in players if not player.bot and is_same_name(player.name, name)), None)
