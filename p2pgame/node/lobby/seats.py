"""Who sits where in a lobby, and on what terms. The opener's node keeps this."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress

from msgspec import Struct, field
from msgspec.structs import replace

from p2pgame.engine import BadRules, Rules
from p2pgame.errors import TableCode, TableError
from p2pgame.names import distinct, name_key
from p2pgame.node.frames import JoinRequest
from p2pgame.node.limits import MAX_GUESTS
from p2pgame.record.rematch import Rematch
from p2pgame.record.setup import Extras, Setup, check_size, is_fair_handicap
from p2pgame.record.terms import Terms
from p2pgame_protocol.charter import Seat

BOT_NAMES = ("Robo", "Chip", "Gizmo", "Widget", "Bolt", "Pixel", "Dynamo", "Sprocket")


class Place(Struct, eq=False):
    """One seat, which keeps its piece and its handicap when others come and go."""

    name: str
    key: bytes | None
    level: str | None = None
    extras: Extras = field(default_factory=Extras)
    old_key: bytes | None = None  # At a rematch, a pass from this key gives the seat.
    first_old_key: bytes | None = None  # The seat was reserved for this key, even if another has come for it by name.

    @property
    def is_reserved(self) -> bool:
        return not (self.key or self.level)


class Seats:
    """People sit in the order that they came in, and the bots after them. A rematch begins in the last game's order."""

    def __init__(self, setup: Setup, places: Iterable[Place], start_at: int, looks: Mapping[str, Extras]) -> None:
        """`looks` has the piece and colour that each of some names is given on coming in."""
        self.setup = setup
        self.start_at = start_at
        self.places = list(places)
        for number, place in enumerate(self.places):
            place.extras = setup.extras_of(number)
        self._looks = {name_key(name): replace(extras, cash=0) for name, extras in looks.items()}
        self._gone: dict[bytes, list[Place]] = {}  # The parties whose links have broken most recently.
        self._rematch: Rematch | None = None
        self._table = b""
        self._passes: dict[bytes, bytes] = {}  # By new key.
        self._removed: set[bytes] = set()  # The old keys whose passes no longer let them in unasked.

    @classmethod
    def for_rematch(cls, rematch: Rematch, me: bytes, table: bytes, *, is_revised: bool) -> "Seats":
        """Fills a table in from a finished game, with each person's seat reserved until they come."""
        places = [Place(seat.name, None, seat.bot, old_key=seat.key, first_old_key=seat.key) for seat in rematch.seats]
        looks = {seat.name: rematch.setup.extras_of(number) for number, seat in enumerate(rematch.seats) if seat.key}
        start_at = 0 if is_revised else len(places)
        seats = cls(replace(rematch.setup, is_revised=is_revised), places, start_at, looks)
        seats._rematch, seats._table = rematch, table
        seats.seat(me, JoinRequest(rematch.own_names, True, rematch.sign_pass(me, table)))
        return seats

    @property
    def is_fixed(self) -> bool:
        """Says whether this is a rematch on the same terms, where only a pass gives a seat."""
        return self._rematch is not None and not self.setup.is_revised

    def terms_of(self, seats: Sequence[Seat], setup: Setup) -> Terms:
        if self._rematch is None:
            return Terms.of(seats, setup)
        return Terms.of(seats, setup, None, self._rematch.known_as(setup.passes, self._table), self._rematch.seats)

    @property
    def reserved(self) -> list[Place]:
        return [place for place in self.places if place.is_reserved]

    @property
    def free(self) -> int:
        return (self.start_at or most_players(self.setup.rules)) - len(self.places)

    def arrange(self) -> tuple[tuple[Seat, ...], Setup]:
        taken = {name_key(place.name) for place in self.places if not place.level}
        free_names = [name for name in BOT_NAMES if name_key(name) not in taken]
        for bot, name in zip(self._bots(), free_names, strict=False):
            bot.name = name
        seats = tuple(Seat(place.name, place.key, place.level) for place in self.places)
        setup = self.setup.with_extras([place.extras for place in self.places])
        return seats, replace(setup, passes=tuple(self._passes.values()))

    # People coming and going.

    def old_key_of(self, key: bytes, request: JoinRequest) -> bytes | None:
        raw = request.rematch_pass or self._passes.get(key)
        return self._rematch.old_keys([raw], self._table).get(key) if self._rematch and raw else None

    def without_unknown_pass(self, key: bytes, request: JoinRequest) -> JoinRequest:
        """A table with changes takes anyone. On the opener's fork, the last game may have had other keys."""
        is_unknown = self.setup.is_revised and self.old_key_of(key, request) is None
        return replace(request, rematch_pass=None) if is_unknown else request

    def fits(self, key: bytes, request: JoinRequest, me: bytes) -> bool:
        old_key = self.old_key_of(key, request)
        is_openers = key != me and self._rematch is not None and old_key == self._rematch.old_key
        if is_openers or (old_key is None and (request.rematch_pass or self.is_fixed)):
            return False
        if self.is_fixed:
            return not any(place.key == key and place.old_key != old_key for place in self.places)
        _kept, new_names, unused = self._match(key, request)
        return len(new_names) <= self.free + sum(self._may_give_up(place, old_key) for place in unused)

    def cut_to_fit(self, key: bytes, request: JoinRequest, me: bytes) -> JoinRequest:
        """A pass gives its own seats even if there is no room for the rest of the party that it had."""
        old_key = self.old_key_of(key, request)
        if old_key is None or not request.wants_seat or self.fits(key, request, me):
            return request
        own = tuple(place.name for place in self.places if place.old_key == old_key)
        return replace(request, names=own) if own else request

    def must_ask(self, key: bytes, request: JoinRequest) -> bool:
        old_key = self.old_key_of(key, request)
        if self._rematch and old_key:
            return old_key in self._rematch.convicted or old_key in self._removed
        return not self.setup.is_open

    def seat(self, key: bytes, request: JoinRequest) -> None:
        """Seats a party that fits, or changes who is in it.

        A player who has started their program again takes over their own seats, with a pass for another new key.
        """
        old_key = self.old_key_of(key, request)
        kept, new_names, unused = self._match(key, request)
        for place in kept:
            place.key, place.old_key = key, old_key
        earlier = {name_key(place.name): place.extras for place in self._gone.pop(key, [])}
        newcomers = []
        for name in new_names:
            extras = earlier.pop(name_key(name), None) or self._looks.get(name_key(name), Extras())
            newcomers.append(Place(name, key, None, extras, old_key))
        own = [number for number, place in enumerate(self.places) if place.key == key or place in unused]
        people = [number for number, place in enumerate(self.places) if not place.level]
        after = max(own or people, default=-1) + 1
        self.places[after:after] = newcomers
        for place in unused:
            if self._may_give_up(place, old_key):
                self.places.remove(place)
            else:
                place.key, place.old_key = None, place.first_old_key
        if request.rematch_pass and old_key:
            self._passes[key] = request.rematch_pass
        self._drop_unused_passes()

    def unseat(self, key: bytes) -> None:
        """A seat that a pass gave is reserved again. Any other is given up, and its choices are kept for a while."""
        party = [place for place in self.places if place.key == key]
        for place in party:
            place.key, place.old_key = None, place.old_key or place.first_old_key
        if leaving := [place for place in party if not place.old_key]:
            self._gone[key] = leaving
            self.remove(leaving)
        if len(self._gone) > MAX_GUESTS:
            del self._gone[next(iter(self._gone))]
        self._drop_unused_passes()

    def remove(self, places: Collection[Place]) -> None:
        self._removed |= {place.old_key for place in places if place.key and place.old_key}
        self.places = [place for place in self.places if place not in places]
        self._drop_unused_passes()

    # What the players choose.

    def change_rules(self, rules: Rules) -> None:
        """Handicaps are given up with the rule set, since another one counts its money differently."""
        rules.check_players(self.start_at or max(len(self.places), rules.min_players))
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

    def choose_look(self, seat: int, piece: int, colour: int) -> None:
        """A 0 leaves that choice as it is."""
        place = self.places[seat]
        place.extras = replace(place.extras, piece=piece or place.extras.piece, colour=colour or place.extras.colour)

    def add_bot(self, level: str) -> None:
        if self.free < 1:
            raise TableError(TableCode.FULL)
        self.places.append(Place("", None, level))

    def change_bot(self, seat: int, level: str) -> None:
        self._bot(seat).level = level

    def remove_bot(self, seat: int | None) -> None:
        self.places.remove(self._bot(seat))

    def _bots(self) -> list[Place]:
        return [place for place in self.places if place.level]

    def _bot(self, seat: int | None) -> Place:
        """Returns the bot in a seat, or else the last one."""
        bots = self._bots()
        if not bots or (seat is not None and self.places[seat] not in bots):
            raise TableError(TableCode.NO_BOT)
        return bots[-1] if seat is None else self.places[seat]

    def _match(self, key: bytes, request: JoinRequest) -> tuple[list[Place], list[str], list[Place]]:
        """Returns the seats that a party would keep, the names that need new ones, and the seats that it leaves."""
        unused = self._places_for(key, request)
        if self.is_fixed:
            return unused, [], []
        # A name that another player has too is shown with a number, and may be asked for under that.
        shown = dict(zip(self.places, distinct(place.name for place in self.places), strict=True))
        kept, new_names = [], []
        for name in request.names:
            place = next((each for each in unused if name_key(name) in map(name_key, (each.name, shown[each]))), None)
            if place:
                unused.remove(place)
                kept.append(place)
            else:
                new_names.append(name)
        return kept, new_names, unused

    def _places_for(self, key: bytes, request: JoinRequest) -> list[Place]:
        """Returns the seats that a party has, or that its pass gives.

        Someone who has changed computers has no pass for their seat. Once they are let in, their name gives it.
        """
        old_key = self.old_key_of(key, request)
        names = [] if self.is_fixed else [name_key(name) for name in request.names]
        return [
            place
            for place in self.places
            if place.key == key
            or (old_key and place.old_key == old_key)
            or (place.is_reserved and name_key(place.name) in names)
        ]

    def _may_give_up(self, place: Place, old_key: bytes | None) -> bool:
        """Only the opener can give up a seat that was reserved for someone else."""
        is_opener = self._rematch is not None and old_key == self._rematch.old_key
        return is_opener or place.first_old_key in (None, old_key)

    def _drop_unused_passes(self) -> None:
        keys = {place.key for place in self.places}
        self._passes = {key: raw for key, raw in self._passes.items() if key in keys}


def new_places(me: bytes, names: Sequence[str], bots: Sequence[str]) -> list[Place]:
    return [*(Place(name, me) for name in names), *(Place("", None, level) for level in bots)]


def most_players(rules: Rules) -> int:
    """Returns the rules' own maximum, or fewer if the deeds to be dealt would not go round."""
    for count in range(rules.max_players, rules.min_players, -1):
        with suppress(BadRules):
            rules.check_players(count)
            return count
    return rules.min_players
