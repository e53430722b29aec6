"""Who sits where in a lobby. At an open table the players decide that, and at a rematch the finished game does."""

from collections.abc import Sequence
from contextlib import suppress

from msgspec import Struct, field
from msgspec.structs import replace

from p2pgame.engine import BadRules, Rules
from p2pgame.errors import TableCode, TableError
from p2pgame.names import distinct
from p2pgame.node.frames import JoinRequest
from p2pgame.node.limits import MAX_GUESTS
from p2pgame.record.rematch import Rematch
from p2pgame.record.setup import Extras, Setup, check_size, is_fair_handicap
from p2pgame_protocol.charter import Seat

BOT_NAMES = ("Robo", "Chip", "Gizmo", "Widget", "Bolt", "Pixel", "Dynamo")


class Place(Struct):
    """One seat, which keeps its piece and its handicap when others come and go."""

    name: str
    key: bytes | None
    level: str | None = None
    extras: Extras = field(default_factory=Extras)


class OpenSeats:
    """The people sit in the order that they came in, and the bots after them."""

    def __init__(self, setup: Setup, me: bytes, names: Sequence[str], bots: Sequence[str], start_at: int) -> None:
        self.setup = setup
        self.start_at = start_at
        self._parties = {me: [Place(name, me) for name in names]}
        self._gone: dict[bytes, list[Place]] = {}  # The parties whose links have broken most recently.
        self._bots = [Place("", None, level) for level in bots]
        for number, place in enumerate(self.places):
            place.extras = setup.extras_of(number)

    @property
    def places(self) -> list[Place]:
        return [*(place for party in self._parties.values() for place in party), *self._bots]

    @property
    def free(self) -> int:
        return (self.start_at or most_players(self.setup.rules)) - len(self.places)

    @property
    def is_complete(self) -> bool:
        return len(self.places) == self.start_at

    @property
    def may_start(self) -> bool:
        return len(self.places) >= self.setup.rules.min_players

    def arrange(self) -> tuple[tuple[Seat, ...], Setup]:
        for bot, name in zip(self._bots, BOT_NAMES, strict=False):
            bot.name = name
        seats = tuple(Seat(place.name, place.key, place.level) for place in self.places)
        return seats, self.setup.with_extras([place.extras for place in self.places])

    def fits(self, key: bytes, request: JoinRequest) -> bool:
        return len(request.names) <= self.free + len(self._parties.get(key, ()))

    def must_ask(self, key: bytes, request: JoinRequest) -> bool:
        return not self.setup.is_open

    def seat(self, key: bytes, request: JoinRequest) -> None:
        """Seats a party, or changes who is in it."""
        earlier = self._parties.get(key) or self._gone.pop(key, [])
        extras = {place.name: place.extras for place in earlier}
        # A name that another player has too is shown with a number, and may be asked for under that.
        shown = distinct(place.name for place in self.places)
        extras |= {name: place.extras for name, place in zip(shown, self.places, strict=True) if place.key == key}
        self._parties[key] = [Place(name, key, None, extras.pop(name, Extras())) for name in request.names]

    def unseat(self, key: bytes) -> None:
        if key in self._parties:
            self._gone[key] = self._parties.pop(key)
        if len(self._gone) > MAX_GUESTS:
            del self._gone[next(iter(self._gone))]

    def change_rules(self, rules: Rules) -> None:
        """Handicaps are given up with the rule set, since another one counts its money differently."""
        rules.check_players(max(len(self.places), self.start_at, rules.min_players))
        check_size(rules)
        is_another_game = rules.name != self.setup.rules.name
        self.setup = replace(self.setup, rules=rules)
        for place in [*self.places, *(place for party in self._gone.values() for place in party)]:
            if is_another_game or not is_fair_handicap(rules, place.extras.cash):
                place.extras = replace(place.extras, cash=0)

    def change_handicap(self, seat: int, cash: int) -> None:
        if not is_fair_handicap(self.setup.rules, cash):
            raise TableError(TableCode.BAD_HANDICAP)
        place = self.places[seat]
        place.extras = replace(place.extras, cash=cash)

    def choose_look(self, key: bytes | None, seat: int, piece: int, colour: int) -> None:
        """Does nothing unless the seat is this key's. None stands for the bots. A 0 leaves that choice as it is."""
        for place in self.places[seat : seat + 1]:
            if place.key == key:
                place.extras = replace(
                    place.extras, piece=piece or place.extras.piece, colour=colour or place.extras.colour
                )

    def add_bot(self, level: str) -> None:
        if self.free < 1:
            raise TableError(TableCode.FULL)
        self._bots.append(Place("", None, level))

    def change_bot(self, seat: int, level: str) -> None:
        self._bots[self._bot_number(seat)].level = level

    def remove_bot(self, seat: int | None) -> None:
        if seat is None:
            seat = len(self.places) - 1
        del self._bots[self._bot_number(seat)]

    def _bot_number(self, seat: int) -> int:
        people = len(self.places) - len(self._bots)
        if seat < people:
            raise TableError(TableCode.NO_BOT)
        return seat - people


class RematchSeats:
    """Only a pass gives a seat here, and nothing can be changed."""

    free = 0
    start_at = 0

    def __init__(self, rematch: Rematch, me: bytes, table: bytes) -> None:
        self._rematch = rematch
        self._table = table
        self._passes: dict[frozenset[bytes], tuple[bytes, bytes]] = {}  # Each player's new key and pass, by old keys.
        self.seat(me, JoinRequest(rematch.own_names, True, rematch.sign_pass(me, table)))
        [self._own_old_keys] = self._passes

    def arrange(self) -> tuple[tuple[Seat, ...], Setup]:
        return self._arranged

    def fits(self, key: bytes, request: JoinRequest) -> bool:
        old_keys = self._old_keys(key, request)
        return bool(old_keys) and old_keys.isdisjoint(self._own_old_keys)

    def must_ask(self, key: bytes, request: JoinRequest) -> bool:
        return bool(self._old_keys(key, request) & self._rematch.convicted)

    def seat(self, key: bytes, request: JoinRequest) -> None:
        """A player who has started their program again takes over their own seat, with another new key."""
        old_keys = self._old_keys(key, request)
        assert old_keys and request.rematch_pass  # The request fits.
        self._passes = {old: entry for old, entry in self._passes.items() if entry[0] != key and not old & old_keys}
        self._passes[old_keys] = key, request.rematch_pass
        self._update()

    def unseat(self, key: bytes) -> None:
        self._passes = {old: entry for old, entry in self._passes.items() if entry[0] != key}
        self._update()

    def _update(self) -> None:
        """Checking the passes takes a while, so it is done only when they change."""
        passes = [raw for _, raw in self._passes.values()]
        self._arranged = seats, setup = self._rematch.arrange(passes)
        self.is_complete = not self._rematch.awaited(passes)
        self.may_start = self._rematch.may_start(passes) and len(seats) >= setup.rules.min_players

    def _old_keys(self, key: bytes, request: JoinRequest) -> frozenset[bytes]:
        return self._rematch.old_keys(request.rematch_pass or b"", key, self._table)


def most_players(rules: Rules) -> int:
    """Returns the rules' own maximum, or fewer if the deeds to be dealt would not go round."""
    for count in range(rules.max_players, rules.min_players, -1):
        with suppress(BadRules):
            rules.check_players(count)
            return count
    return rules.min_players
