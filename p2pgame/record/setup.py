"""The set-up: what a table agrees on before it starts. Its bytes are part of the charter, and so of the game's id."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import replace

from p2pgame.engine import MAX_AMOUNT, BadRules, Rules, read_rules
from p2pgame_protocol.wire import MAX_SEATS, Malformed, Packed, pack, reader

LONGEST_WAIT = 86_400  # The most seconds that `stand_in_after` or a time limit can be.
MAX_RULES = 128 * 1024  # bytes; the protocol allows a little more, for the additions
MAX_CHOICE = 32  # pieces, or colours
LOOKS = 9  # This release has this many pieces, and as many colours.

# The switches of release 0.1.0, which wrote them all. Never add to these: a later switch is written only when it is not
# at its default, so that the same rules keep the same bytes.
ALWAYS_WRITTEN = (
    "min-players", "max-players", "start-cash", "salary", "double-salary", "bail", "smallest-note", "dealt-deeds",
    "target", "turn-limit", "buildings-at-full-cost", "parking-pot", "pot-start", "buy-anywhere", "auctions",
    "tied-bids", "rent-claims", "houses", "hotels", "castles", "unlimited-buildings", "one-building-a-turn",
    "sell-whole-group", "pledging", "sell-to-bank", "rent-in-jail", "deals-in-jail", "jail-freezes-building",
    "offers-in-turn", "mortgaged-trade-percent", "creditor-takes-deeds",
)  # fmt: skip


Choice = Annotated[int, Meta(ge=0, le=MAX_CHOICE)]
RawPass = Annotated[bytes, Meta(max_length=2048)]


class Extras(Packed, frozen=True):
    """What is particular to one seat. A piece and a colour are numbered from 1, and 0 leaves them to be assigned."""

    piece: Choice = 0
    colour: Choice = 0
    cash: Annotated[int, Meta(ge=0, le=MAX_AMOUNT)] = 0  # The player starts with this much more than the others.


class Additions(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True, rename="kebab"):
    """What release 0.1.0 did not have. It is written only if some of it is used."""

    time_limit: Annotated[int, Meta(ge=0, le=LONGEST_WAIT)] = 0
    extras: Annotated[tuple[Extras, ...], Meta(max_length=MAX_SEATS)] = ()
    passes: Annotated[tuple[RawPass, ...], Meta(max_length=MAX_SEATS)] = ()
    revised: bool = False


class Setup(Struct, frozen=True):
    rules: Rules
    is_open: bool = False  # Anyone is admitted without asking.
    stand_in_after: int = 0  # The seconds until a stand-in steps in by itself, or 0 for never.
    time_limit: int = 0  # The seconds of play before the last round, or 0 for no limit.
    extras: tuple[Extras, ...] = ()  # These are in seat order. There are none if no seat has any.
    passes: tuple[bytes, ...] = ()  # At a rematch, each player's pass from the finished game.
    is_revised: bool = False  # The table was filled in from that game, but its terms can be changed.

    @property
    def is_plain_rematch(self) -> bool:
        return bool(self.passes) and not self.is_revised

    def extras_of(self, seat: int) -> Extras:
        return self.extras[seat] if seat < len(self.extras) else Extras()

    def with_extras(self, extras: Sequence[Extras]) -> "Setup":
        if all(each == Extras() for each in extras):
            extras = ()
        return replace(self, extras=tuple(extras))


class _WrittenSetup(Packed, frozen=True):
    rules: dict[str, Any]
    is_open: bool
    stand_in_after: Annotated[int, Meta(ge=0, le=LONGEST_WAIT)]
    additions: Additions = Additions()


_read = reader(_WrittenSetup)


def is_fair_handicap(rules: Rules, cash: int) -> bool:
    """Says whether a handicap can be paid in the game's notes, and does not win the game by itself."""
    switches = rules.switches
    wins = bool(cash) and 0 < switches.target <= switches.start_cash + cash
    return 0 <= cash <= MAX_AMOUNT - switches.start_cash and cash % switches.smallest_note == 0 and not wins


def with_looks_assigned(extras: Sequence[Extras], seats: int) -> list[Extras]:
    """Gives each seat a piece and a colour that no other seat has. Every node gets the same from the same set-up."""
    wishes = [*extras, *[Extras()] * seats][:seats]
    pieces = _share_out([wish.piece for wish in wishes])
    colours = _share_out([wish.colour for wish in wishes])
    return list(map(Extras, pieces, colours, (wish.cash for wish in wishes)))


def _share_out(wishes: Sequence[int]) -> list[int]:
    """Grants the wishes in seat order. A seat without one gets its own number, or else the first that is free."""
    given: dict[int, int] = {}
    candidates = [
        *((seat, wish) for seat, wish in enumerate(wishes) if 1 <= wish <= LOOKS),
        *((seat, seat + 1) for seat in range(len(wishes))),
        *((seat, choice) for seat in range(len(wishes)) for choice in range(1, LOOKS + 1)),
    ]
    for seat, choice in candidates:
        if seat not in given and choice not in given.values():
            given[seat] = choice
    return [given[seat] for seat in range(len(wishes))]


def pack_setup(setup: Setup) -> bytes:
    """Raises BadRules if the rules are too large to send."""
    check_size(setup.rules)
    return _pack(setup)


def check_size(rules: Rules) -> None:
    """Raises BadRules unless the rules fit in a set-up, whatever options the table is given."""
    size = len(_pack(Setup(rules, stand_in_after=LONGEST_WAIT)))
    if size > MAX_RULES:
        raise BadRules(
            "the rule set has too much text to send: {size:,} bytes, where the limit is {most:,}. Shorten the "
            "cards' texts, or remove some cards",
            size=size,
            most=MAX_RULES,
        )


def _pack(setup: Setup) -> bytes:
    rules = msgspec.to_builtins(setup.rules)
    for switch in msgspec.structs.fields(setup.rules.switches):
        name = switch.encode_name
        if name not in ALWAYS_WRITTEN and rules["switches"][name] == switch.default:
            del rules["switches"][name]
    written: list[object] = [rules, setup.is_open, setup.stand_in_after]
    additions = Additions(setup.time_limit, setup.extras, setup.passes, setup.is_revised)
    if additions != Additions():
        written.append(additions)
    return pack(written)


@lru_cache(maxsize=4)  # A joiner meets the same set-up in the listing, in the lobby and in the charter.
def read_setup(raw: bytes) -> Setup:
    """Reads a set-up that came from another node or from a file. Raises Malformed."""
    written: _WrittenSetup = _read(raw)
    added = written.additions
    try:
        rules = read_rules(written.rules)
        check_size(rules)
    except BadRules as error:
        printable = ascii(str(error))[1:-1]
        raise Malformed(f"the rules cannot be played: {printable[:300]}") from None
    if not all(is_fair_handicap(rules, extras.cash) for extras in added.extras if extras.cash):
        raise Malformed("a handicap that these rules do not allow")
    return Setup(
        rules, written.is_open, written.stand_in_after, added.time_limit, added.extras, added.passes, added.revised
    )
