"""Tells whether two simulated tables are in the same state, so that the search goes on from only one of them.

The fingerprint is a hash of everything that can be reached from the laptops and the referee. A field that is added to
the node therefore counts without anyone listing it here. This file lists only what is left out, and why.

A time counts by its age, if it is recent. Older times are all alike, since the search takes a fingerprint only when the
table has been at rest for longer than the node's timers run. The suite checks that merged states have the same future.
"""

import hashlib
from collections import deque
from enum import Enum
from functools import partial
from math import isfinite
from types import FunctionType, MethodType

from msgspec import Struct

from p2pgame.engine import Rules
from p2pgame.node import Environment, Node, TermsQuestion
from p2pgame.node.limits import TokenBucket
from p2pgame.node.notes import Notes
from p2pgame.record.adapter import EngineAdapter
from p2pgame.record.genesis import Genesis
from p2pgame.record.history import History
from p2pgame_protocol.chain import Chain
from p2pgame_protocol.keys import Identity, Signed
from p2pgame_protocol.notes import Rewind
from p2pgame_protocol.replica import Replica
from p2pgame_protocol.seating import Seating
from tests.cluster.consent import Consent
from tests.cluster.disk import Disk
from tests.cluster.referee import Referee
from tests.cluster.world import Cable, Laptop, World

RECENT = 10  # seconds. The table is at rest for longer than this, and no timer repeats more slowly.

# These never change, or follow from a chain's head. Notes holds only serial numbers, of which just the order matters.
# No step comes near a limit on rates.
LEFT_OUT_TYPES = (World, Environment, Genesis, Identity, EngineAdapter, Seating, Notes, Cable, TokenBucket)

LEFT_OUT_FIELDS = {
    Laptop: {"notices", "linked_at"},  # The referee has judged the notices already.
    Node: {"_status", "_last_lobby"},  # One is a cache, and the other never changes in a game.
    Replica: {"__orig_class__"},  # Python adds this to an instance of a generic class.
    Disk: {"charter", "facts"},  # The facts are added below, without the serial number.
    Referee: {"states", "bodies", "checked", "_last_frame"},  # These follow from what is on the disks.
    Consent: {"_checked"},
}


def fingerprint(world):
    links = [_is_linked_since_the_last_round(laptop) for laptop in world.laptops if laptop.playing]
    state = _Flattener(world.now).flatten([world.laptops, world.referee, world.blocked])
    return hashlib.blake2b(repr((state, links)).encode(), digest_size=16).digest()


def _is_linked_since_the_last_round(laptop):
    """This is the one place where a node compares two times that both lie long ago."""
    links = laptop.playing._context.links
    return sorted((key, link.since <= laptop.playing.log.advanced_at) for key, link in links.items())


class _Flattener:
    """Turns a graph of objects into nested lists of plain values."""

    def __init__(self, now):
        self._now = now
        self._numbers = {}  # Each object that has been met, by its id. A second reference to it is just its number.

    def flatten(self, value):
        match value:
            case None | int() | bytes() | str() | Enum():
                return value
            case float():
                return self._age(value) if isfinite(value) else value
            case Signed():
                return value.raw[:16]  # The start of the signature tells messages apart.
            case list() | tuple() | deque():
                return [self.flatten(item) for item in value]
            case set() | frozenset():
                return sorted(repr(self.flatten(item)) for item in value)
            case dict():
                return [(self.flatten(key), self.flatten(item)) for key, item in value.items()]
            case Rules():
                return value.name, repr(value.switches)
            case TermsQuestion():  # Its number only has to differ from the last one's.
                return self.flatten([value.changes, value.is_first, value.is_from_fellow_guest])
            case Chain():
                return value.head
            case History():
                return value.chain.head, self.flatten(vars(value.standing))
            case _ if isinstance(value, LEFT_OUT_TYPES):
                return None
            case Rewind():  # Its serial number is left out.
                return value.signer, value.head
            case Struct():
                return [self.flatten(getattr(value, name)) for name in value.__struct_fields__]
            case MethodType():
                return value.__qualname__
            case partial():
                return self.flatten(value.args)
            case FunctionType():  # A cheat keeps its state in a closure.
                return value.__qualname__, [self.flatten(cell.cell_contents) for cell in value.__closure__ or ()]
            case type():
                return value.__qualname__
        return self._flatten_object(value)

    def _age(self, time):
        age = round(self._now - time, 3)
        return age if age <= RECENT else "long ago"

    def _flatten_object(self, value):
        if id(value) in self._numbers:
            return self._numbers[id(value)]
        self._numbers[id(value)] = len(self._numbers)
        left_out = next((names for kind, names in LEFT_OUT_FIELDS.items() if isinstance(value, kind)), ())
        fields = {name: field for name, field in vars(value).items() if name not in left_out}
        if isinstance(value, Disk):
            fields["facts"] = sorted(fact for fact in value.facts.items() if fact[0] != "serial")
        return self.flatten(fields)
